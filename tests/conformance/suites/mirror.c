/* Changes to the host copy of a mirrored matrix, which its copy on the device must follow. */
#include "conformance.h"

static const Shape shape = {"band", .rows = 800, .columns = 800, .length = 4, .band = 60, .diagonal = true};

/* PETSc 3.18 does not mark the matrix as changed here. */
static PetscErrorCode RetrieveValues(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateUsedMat(&shape, &A));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  PetscCall(MatStoreValues(A));
  PetscCall(MatScale(A, 3));
  RecordMat(A);
  PetscCall(MatRetrieveValues(A));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only the first rank writes, and only a block is told of it. */
static PetscErrorCode WriteIntoBlocks(void)
{
  Mat A, blocks[2] = {NULL, NULL};

  PetscFunctionBeginUser;
  PetscCall(CreateUsedMat(&shape, &A));
  if (setting.size == 1) blocks[0] = A;
  else PetscCall(MatMPIAIJGetSeqAIJ(A, &blocks[0], &blocks[1], NULL));
  for (int b = 0; b < 2 && blocks[b]; b++) {
    PetscScalar *values;

    if (setting.rank == 0) {
      PetscCall(MatSeqAIJGetArray(blocks[b], &values));
      values[0] = 7;
      PetscCall(MatSeqAIJRestoreArray(blocks[b], &values));
    }
    RecordMat(A);
    PetscCall(MatScale(blocks[b], 2));
    RecordMat(A);
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StockChanges(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateUsedMat(&shape, &A));
  PetscCall(MatConjugate(A));
  RecordMat(A);
  PetscCall(MatRealPart(A));
  RecordMat(A);
  PetscCall(MatImaginaryPart(A));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Preallocation makes new blocks with other ghost columns, while the count of pattern changes may repeat. */
static PetscErrorCode FreshPreallocation(void)
{
  Shape scattered = {"scattered", .rows = 60, .columns = 300, .length = 2};
  Mat   A;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(TestedMatType(), scattered.rows, scattered.columns, &A));
  for (scattered.seed = 0; scattered.seed < 30; scattered.seed += 10) {
    Describe("seed %" PetscInt_FMT, scattered.seed);
    PetscCall(MatSeqAIJSetPreallocation(A, 2, NULL));
    PetscCall(MatMPIAIJSetPreallocation(A, 2, NULL, 2, NULL));
    PetscCall(InsertShape(A, &scattered, 1, INSERT_VALUES));
    RecordMat(A);
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One rank gains a ghost column, and the others must rebuild their halos with it. */
static PetscErrorCode OneRankGrows(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateUsedMat(&shape, &A));
  if (setting.rank == 0) PetscCall(MatSetValue(A, 0, shape.columns - 1, 7, INSERT_VALUES));
  PetscCall(Assemble(A));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode HeaderReplace(void)
{
  Shape other = shape;
  Mat   A, B;

  PetscFunctionBeginUser;
  other.seed = 10;
  PetscCall(CreateUsedMat(&shape, &A));
  PetscCall(CreateUsedMat(&other, &B));
  PetscCall(MatHeaderReplace(A, &B));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With -graft_check_mirror, a write that nothing announces is an error. */
static PetscErrorCode HiddenWrite(void)
{
  const PetscScalar *values;
  PetscBool          checking;
  Mat                A, block;
  Vec                x, y;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsHasName(NULL, NULL, "-graft_check_mirror", &checking));
  if (!checking || !setting.own_memory) PetscFunctionReturn(Skip("it needs -graft_check_mirror, and a device with its own memory"));
  PetscCall(CreateUsedMat(&shape, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(MatGetDiagonalBlock(A, &block));
  PetscCall(MatSeqAIJGetArrayRead(block, &values));
  ((PetscScalar *)values)[0] = 7;
  PetscCall(MatSeqAIJRestoreArrayRead(block, &values));
  ExpectError("without PETSc being told", MatMult(A, x, y));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* After the first step, only values are uploaded, once a step. Ghosted vectors are for takeover, and add one copy each. */
static PetscErrorCode NewtonSteps(void)
{
  const PetscInt   side = 24, n = side * side, iterations = 2;
  const PetscInt64 scalar = setting.own_memory ? sizeof(PetscScalar) : 0, halo = setting.size > 1 ? 2 * scalar * side : 0;
  MatInfo          info;
  KSP              ksp;
  Mat              A;
  Vec              x, b, probe, result;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(side, 0, &A));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  PetscCall(MatCreateVecs(A, &probe, &result));
  PetscCall(FillOnDevice(probe, 1));
  PetscCall(setting.takeover ? CreateGhostedVec(n, &x) : VecDuplicate(probe, &x));
  PetscCall(VecDuplicate(x, &b));
  PetscCall(CreateSolver(A, "-ksp_type gmres -pc_type jacobi", iterations, &ksp));
  for (PetscInt step = 0; step < 10; step++) {
    const PetscInt64 values = (PetscInt64)info.nz_used * scalar;

    Describe("step %" PetscInt_FMT, step);
    PetscCall(StartCounting());
    PetscCall(MatZeroEntries(A));
    PetscCall(InsertGrid(A, side, (PetscReal)step / 16));
    PetscCall(MatMult(A, probe, result));
    if (step > 0) ExpectBetween(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), values, values + halo);
    PetscCall(FillOnHost(b, step));
    PetscCall(StartCounting());
    PetscCall(KSPSolve(ksp, b, x));
    if (step > 0) ExpectBetween(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0, 3 * scalar * LocalSize(n) + (iterations + 1) * halo);
    RecordSolution(x);
  }
  PetscCall(DestroySolver(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&probe));
  PetscCall(VecDestroy(&result));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case mirror_cases[] = {
    {"retrieve_values", RetrieveValues, MIRRORED},
    {"write_into_blocks", WriteIntoBlocks, MIRRORED},
    {"stock_changes", StockChanges, MIRRORED},
    {"fresh_preallocation", FreshPreallocation, EACH_MATRIX | EACH_LAYOUT},
    {"one_rank_grows", OneRankGrows, EACH_MATRIX},
    {"header_replace", HeaderReplace, EACH_MATRIX},
    {"hidden_write", HiddenWrite, MIRRORED | INDEPENDENT},
    {"newton_steps", NewtonSteps, EACH_MATRIX},
    {0},
};
