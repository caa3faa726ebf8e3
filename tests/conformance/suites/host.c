/* What Graft leaves to PETSc's own code, which a resident matrix reaches through a copy on the host. */
#include "conformance.h"

enum { SIDE = 8, N = SIDE * SIDE };

/* Runs a check twice, with a change on the device in between, which any copy on the host must follow. */
static PetscErrorCode BeforeAndAfterChange(PetscErrorCode (*check)(Mat, Vec, Vec))
{
  Mat A;
  Vec x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.25, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  for (int pass = 0; pass < 2; pass++) {
    Describe("pass %d", pass);
    PetscCall(FillOnDevice(x, 1));
    PetscCall(FillOnDevice(y, 2));
    PetscCall(check(A, x, y));
    PetscCall(MatShift(A, 1));
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckQueries(Mat A, Vec x, Vec y)
{
  const PetscScalar *values;
  PetscScalar        trace;
  PetscReal          norms[N];
  PetscInt           first, length;
  PetscBool          symmetric;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(A, &first, NULL));
  PetscCall(MatGetRow(A, first, &length, NULL, &values));
  RecordScalars(length, values);
  PetscCall(MatRestoreRow(A, first, &length, NULL, &values));
  PetscCall(MatGetRowMaxAbs(A, x, NULL));
  PetscCall(MatGetColumnVector(A, y, SIDE + 1));
  RecordVec(x);
  RecordVec(y);
  PetscCall(MatGetColumnNorms(A, NORM_2, norms));
  RecordScalar(norms[N - 1]);
  PetscCall(MatGetTrace(A, &trace));
  RecordScalar(trace);
  PetscCall(MatIsSymmetric(A, 0, &symmetric));
  RecordScalar(symmetric);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckRelaxation(Mat A, Vec x, Vec y)
{
  PetscFunctionBeginUser;
  PetscCall(StartCounting());
  PetscCall(MatSOR(A, x, 1, SOR_LOCAL_SYMMETRIC_SWEEP, 0, 2, 1, y));
  ExpectBetween(Counted(GRAFT_USAGE_HOST_FALLBACKS), 1, 10);
  PetscCall(VecScale(y, 2));
  RecordVec(y);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckFactor(Mat A, Vec x, Vec y)
{
  MatFactorInfo info;
  Mat           block, F;
  Vec           local[2];
  IS            rows, columns;

  PetscFunctionBeginUser;
  PetscCall(MatGetDiagonalBlock(A, &block));
  PetscCall(MatFactorInfoInitialize(&info));
  PetscCall(MatGetOrdering(block, MATORDERINGRCM, &rows, &columns));
  PetscCall(MatGetFactor(block, MATSOLVERPETSC, MAT_FACTOR_LU, &F));
  PetscCall(MatLUFactorSymbolic(F, block, rows, columns, &info));
  PetscCall(MatLUFactorNumeric(F, block, &info));
  PetscCall(MatCreateVecs(block, &local[0], &local[1]));
  PetscCall(VecGetLocalVectorRead(x, local[0]));
  PetscCall(VecGetLocalVector(y, local[1]));
  PetscCall(MatSolveTranspose(F, local[0], local[1]));
  PetscCall(VecRestoreLocalVector(y, local[1]));
  PetscCall(VecRestoreLocalVectorRead(x, local[0]));
  RecordVec(y);
  PetscCall(VecDestroy(&local[0]));
  PetscCall(VecDestroy(&local[1]));
  PetscCall(ISDestroy(&rows));
  PetscCall(ISDestroy(&columns));
  PetscCall(MatDestroy(&F));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckDense(Mat A, Vec x, Vec y)
{
  Mat B, C[2];
  Vec column;

  PetscFunctionBeginUser;
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, LocalSize(N), PETSC_DECIDE, N, 3, NULL, &B));
  PetscCall(Assemble(B));
  PetscCall(MatDenseGetColumnVecWrite(B, 1, &column));
  PetscCall(MatMult(A, x, column));
  PetscCall(MatDenseRestoreColumnVecWrite(B, 1, &column));
  PetscCall(MatMatMult(A, B, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C[0]));
  PetscCall(MatTransposeMatMult(A, B, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C[1]));
  for (int i = 0; i < 2; i++) {
    PetscCall(MatGetColumnVector(C[i], y, 1));
    RecordVec(y);
    PetscCall(MatDestroy(&C[i]));
  }
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Matrices that only refer to ours. */
static PetscErrorCode CheckWrappers(Mat A, Vec x, Vec y)
{
  Mat wrappers[3], nest;
  Vec long_x, long_y;

  PetscFunctionBeginUser;
  PetscCall(MatCreateTranspose(A, &wrappers[0]));
  PetscCall(MatCreateNormal(A, &wrappers[1]));
  PetscCall(MatCreateComposite(PETSC_COMM_WORLD, 2, (Mat[]){A, wrappers[0]}, &wrappers[2]));
  for (PetscInt i = 0; i < LENGTH(wrappers); i++) {
    PetscCall(MatMult(wrappers[i], x, y));
    RecordVec(y);
  }
  PetscCall(MatCreateNest(PETSC_COMM_WORLD, 2, NULL, 2, NULL, (Mat[]){A, wrappers[0], NULL, A}, &nest));
  PetscCall(CreateEmptyVec(KIND_OURS, 2 * LocalSize(N), &long_x));
  PetscCall(VecDuplicate(long_x, &long_y));
  PetscCall(FillOnDevice(long_x, 3));
  OnDeviceWithHalo(MatMult(nest, long_x, long_y));
  RecordVec(long_y);
  PetscCall(VecDestroy(&long_x));
  PetscCall(VecDestroy(&long_y));
  PetscCall(MatDestroy(&nest));
  for (PetscInt i = 0; i < LENGTH(wrappers); i++) PetscCall(MatDestroy(&wrappers[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Queries(void)
{
  return BeforeAndAfterChange(CheckQueries);
}

static PetscErrorCode Relaxation(void)
{
  return BeforeAndAfterChange(CheckRelaxation);
}

static PetscErrorCode Factor(void)
{
  return BeforeAndAfterChange(CheckFactor);
}

static PetscErrorCode Dense(void)
{
  return BeforeAndAfterChange(CheckDense);
}

static PetscErrorCode Wrappers(void)
{
  return BeforeAndAfterChange(CheckWrappers);
}

static PetscErrorCode ChangeAtRandom(Mat *A, Vec x, PetscInt step)
{
  const PetscInt row = RandomBelow(5, step, N), column = RandomBelow(6, step, N);
  Mat            B;

  PetscFunctionBeginUser;
  switch (RandomBelow(4, step, 9)) {
  case 0:
    PetscCall(MatScale(*A, -0.75));
    break;
  case 1:
    PetscCall(MatShift(*A, 0.5));
    break;
  case 2:
    PetscCall(MatDiagonalScale(*A, NULL, x));
    break;
  case 3:
    if (setting.rank == step % setting.size) PetscCall(MatSetValue(*A, row, column, 1.5, ADD_VALUES));
    PetscCall(Assemble(*A));
    break;
  case 4:
    PetscCall(MatSetOption(*A, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
    PetscCall(MatZeroRowsColumns(*A, 1, &row, 2, NULL, NULL));
    break;
  case 5:
    PetscCall(MatTranspose(*A, MAT_INPLACE_MATRIX, A));
    break;
  case 6:
    PetscCall(MatDuplicate(*A, MAT_COPY_VALUES, &B));
    PetscCall(MatDestroy(A));
    *A = B;
    break;
  case 7:
    PetscCall(MatDiagonalSet(*A, x, ADD_VALUES));
    break;
  default:
    PetscCall(InsertGrid(*A, SIDE, 0.125));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A seeded walk through changes on either side, with a look at one side or the other now and then. */
static PetscErrorCode RandomWalk(void)
{
  Mat A;
  Vec x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.25, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(FillOnDevice(x, 1));
  for (PetscInt step = 0; step < 120; step++) {
    const PetscInt look = RandomBelow(7, step, 6);

    Describe("step %" PetscInt_FMT, step);
    PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscCall(ChangeAtRandom(&A, x, step));
    if (look == 0) PetscCall(MatMult(A, x, y));
    if (look == 1) PetscCall(MatMultTranspose(A, x, y));
    if (look == 2) PetscCall(MatGetRowMaxAbs(A, y, NULL));
    if (look == 3) PetscCall(MatGetDiagonal(A, y));
    if (look <= 3) RecordVec(y);
  }
  RecordMatIgnoringZeros(A);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each block outgrows its arrays in turn, in both orders. */
static PetscErrorCode AddEntriesTo(Mat A, bool own_first)
{
  PetscInt first, end, n;

  PetscFunctionBeginUser;
  PetscCall(MatGetSize(A, NULL, &n));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  for (PetscInt k = 0; k < n; k++) PetscCall(MatSetValue(A, first, (k + (own_first ? first : end)) % n, 1, ADD_VALUES));
  PetscCall(Assemble(A));
  RecordMat(A);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The host arrays of these matrices were filled from the device. */
static PetscErrorCode GrowingDownloads(void)
{
  Mat A, made[2];

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(12, 0.5, &A));
  for (int own_first = 0; own_first < 2; own_first++) {
    PetscCall(MatMatMult(A, A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &made[0]));
    PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &made[1]));
    for (PetscInt i = 0; i < LENGTH(made); i++) {
      PetscCall(AddEntriesTo(made[i], own_first));
      PetscCall(MatDestroy(&made[i]));
    }
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* They are attached before the host copy exists, and outlast it. */
static PetscErrorCode NullSpaces(void)
{
  MatNullSpace constants, found[3];
  Mat          A;

  PetscFunctionBeginUser;
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
  PetscCall(CreateGridMat(5, 0, &A));
  PetscCall(MatSetNullSpace(A, constants));
  PetscCall(MatSetTransposeNullSpace(A, constants));
  PetscCall(MatSetNearNullSpace(A, constants));
  PetscCall(MatSeqAIJSetPreallocation(A, 5, NULL));
  PetscCall(MatMPIAIJSetPreallocation(A, 5, NULL, 5, NULL));
  PetscCall(InsertGrid(A, 5, 0.5));
  RecordMat(A);
  PetscCall(MatConvert(A, MATAIJ, MAT_INPLACE_MATRIX, &A));
  PetscCall(MatGetNullSpace(A, &found[0]));
  PetscCall(MatGetTransposeNullSpace(A, &found[1]));
  PetscCall(MatGetNearNullSpace(A, &found[2]));
  for (PetscInt i = 0; i < LENGTH(found); i++) Expect(found[i] == constants);
  PetscCall(MatNullSpaceDestroy(&constants));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A matrix made from another takes no reference to its numbering, and drops none. */
static PetscErrorCode MappingSurvives(void)
{
  ISLocalToGlobalMapping mapping;
  PetscInt               before, after;
  Mat                    A, made[3];

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(5, 0.5, &A));
  PetscCall(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, 1, 2, (PetscInt[]){0, 1}, PETSC_COPY_VALUES, &mapping));
  PetscCall(MatSetLocalToGlobalMapping(A, mapping, mapping));
  PetscCall(PetscObjectGetReference((PetscObject)mapping, &before));
  PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &made[0]));
  PetscCall(MatTranspose(A, MAT_INITIAL_MATRIX, &made[1]));
  PetscCall(MatMatMult(A, A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &made[2]));
  for (PetscInt i = 0; i < LENGTH(made); i++) PetscCall(MatDestroy(&made[i]));
  PetscCall(PetscObjectGetReference((PetscObject)mapping, &after));
  ExpectCount(after, before);
  PetscCall(ISLocalToGlobalMappingDestroy(&mapping));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Concatenation(void)
{
  Mat local, whole;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_SELF, &local));
  PetscCall(MatSetSizes(local, 2, 7, 2, 7));
  PetscCall(MatSetType(local, TestedMatType()));
  PetscCall(MatSeqAIJSetPreallocationCSR(local, (PetscInt[]){0, 2, 3}, (PetscInt[]){0, 6, 3}, (PetscScalar[]){1, 2, 3 + setting.rank}));
  PetscCall(MatCreateMPIMatConcatenateSeqMat(PETSC_COMM_WORLD, local, LocalSize(7), MAT_INITIAL_MATRIX, &whole));
  RecordMat(whole);
  PetscCall(MatDestroy(&local));
  PetscCall(MatDestroy(&whole));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A resident matrix has no host copy in the first pass, and one in the second. */
static PetscErrorCode WholeRows(void)
{
  PetscInt first, end;
  Mat      A;

  PetscFunctionBeginUser;
  PetscCall(CreateMatFromRows(20, 20, RowOfShape, &(Shape){"three a row", .rows = 20, .columns = 20, .length = 3}, &A));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (int pass = 0; pass < 2; pass++) {
    for (PetscInt row = first + pass; row < end; row += 3) PetscCall(MatSetValuesRow(A, row, (PetscScalar[]){row, 2, 3}));
    PetscCall(Assemble(A));
    RecordMat(A);
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case host_cases[] = {
    {"queries", Queries, EACH_MATRIX},
    {"relaxation", Relaxation, EACH_MATRIX},
    {"factor", Factor, EACH_MATRIX},
    {"dense", Dense, EACH_MATRIX},
    {"wrappers", Wrappers, EACH_MATRIX},
    {"random_walk", RandomWalk, EACH_MATRIX | EACH_LAYOUT},
    {"growing_downloads", GrowingDownloads, EACH_MATRIX},
    {"null_spaces", NullSpaces, EACH_MATRIX},
    {"mapping_survives", MappingSurvives, EACH_MATRIX},
    {"concatenation", Concatenation, EACH_MATRIX},
    {"whole_rows", WholeRows, EACH_MATRIX},
    {0},
};
