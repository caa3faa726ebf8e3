/* How much memory objects take, on the device and on the host. */
#include "conformance.h"

static const char no_device_memory[] = "the cpu device has no memory of its own";

/* Gives the most device memory that the solve held beyond what was in use before. */
static PetscErrorCode MeasureSolve(PetscInt side, PetscInt64 *most, PetscInt64 *matrix)
{
  MatInfo info;
  KSP     ksp;
  Mat     A;
  Vec     x, b;

  PetscFunctionBeginUser;
  PetscCall(StartCounting());
  PetscCall(CreateGridMat(side, 0, &A));
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  *matrix = (PetscInt64)(info.nz_used * (sizeof(PetscScalar) + sizeof(PetscInt))) + LocalSize(side * side) * (PetscInt64)sizeof(PetscInt);
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(FillOnHost(b, 1));
  PetscCall(CreateSolver(A, "-ksp_type cg -pc_type jacobi", 5, &ksp));
  PetscCall(KSPSolve(ksp, b, x));
  *most = Counted(GRAFT_USAGE_PEAK_DEVICE_BYTES);
  PetscCall(DestroySolver(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* About 100 rows a rank, with whatever the device keeps for itself. */
static PetscErrorCode SmallProblem(void)
{
  PetscInt64 most, matrix;

  PetscFunctionBeginUser;
  if (!setting.own_memory) PetscFunctionReturn(Skip(no_device_memory));
  PetscCall(MeasureSolve((PetscInt)(10 * PetscSqrtReal(setting.size)), &most, &matrix));
  ExpectBetween(most, 1, 1 << 20);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* CG with Jacobi has six vectors: the solution, the right-hand side, the diagonal and three for its work. */
static PetscErrorCode TwiceTheMatrix(void)
{
  const PetscInt side = setting.slow ? 120 : 600;
  PetscInt64     most, matrix, vectors;

  PetscFunctionBeginUser;
  if (!setting.own_memory) PetscFunctionReturn(Skip(no_device_memory));
  PetscCall(MeasureSolve(4, &most, &matrix));
  PetscCall(MeasureSolve(side, &most, &matrix));
  vectors = 6 * (PetscInt64)sizeof(PetscScalar) * LocalSize(side * side);
  ExpectBetween(most, matrix / 2, 2 * matrix + vectors);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseAndDestroy(void)
{
  const Shape shape = {"band", .rows = 800, .columns = 800, .length = 4, .band = 60};
  GraftIndex  index;
  Mat         A, T, B;
  Vec         x;
  IS          is;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&shape, &A));
  PetscCall(ApplyRepeatedly(A));
  PetscCall(MatTranspose(A, MAT_INITIAL_MATRIX, &T));
  PetscCall(MatDuplicate(T, MAT_COPY_VALUES, &B));
  PetscCall(MatAXPY(A, 2, B, DIFFERENT_NONZERO_PATTERN));
  PetscCall(MatTranspose(A, MAT_INPLACE_MATRIX, &A));
  PetscCall(MatSetPreallocationCOO(T, 1, (PetscInt[]){0}, (PetscInt[]){799}));
  PetscCall(MatSetValuesCOO(T, (PetscScalar[]){1}, INSERT_VALUES));
  PetscCall(CreateVec(shape.rows, 1, &x));
  PetscCall(MatGetDiagonal(A, x));
  PetscCall(VecSetPreallocationCOO(x, 1, (PetscInt[]){0}));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, 50, 0, 16, &is));
  PetscCall(GraftIndexCreate(x, is, &index));
  PetscCall(GraftIndexDestroy(&index));
  PetscCall(ISDestroy(&is));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&T));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first round may leave the device some work space. */
static PetscErrorCode NothingLeaks(void)
{
  PetscFunctionBeginUser;
  if (!setting.own_memory) PetscFunctionReturn(Skip(no_device_memory));
  PetscCall(UseAndDestroy());
  PetscCall(StartCounting());
  PetscCall(UseAndDestroy());
  ExpectCount(Counted(GRAFT_USAGE_DEVICE_BYTES), 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Neither copy of a vector exists before it is needed. On a GPU, working on it needs no host copy. */
static PetscErrorCode LazyVectors(void)
{
  const PetscInt local = 1 << 22;
  const bool     gpu   = setting.own_memory && !setting.simulated;
  PetscLogDouble before, after;
  Vec            x, *copies;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyVec(KIND_OURS, local, &x));
  if (gpu) PetscCall(VecShift(x, 1));
  PetscCall(StartCounting());
  PetscCall(PetscMemoryGetCurrentUsage(&before));
  PetscCall(VecDuplicateVecs(x, 10, &copies));
  ExpectCount(Counted(GRAFT_USAGE_DEVICE_BYTES), 0);
  for (int i = 0; gpu && i < 10; i++) PetscCall(VecShift(copies[i], 1));
  PetscCall(PetscMemoryGetCurrentUsage(&after));
  Expect(before > 0 && after - before < 2.0 * local * sizeof(PetscScalar));
  PetscCall(VecDestroyVecs(10, &copies));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PeakIsReset(void)
{
  Vec x;

  PetscFunctionBeginUser;
  if (!setting.own_memory) PetscFunctionReturn(Skip(no_device_memory));
  for (PetscInt local = 4000; local >= 1000; local /= 2) {
    PetscCall(StartCounting());
    PetscCall(CreateEmptyVec(KIND_OURS, local, &x));
    PetscCall(VecShift(x, 1));
    PetscCall(VecDestroy(&x));
    ExpectCount(Counted(GRAFT_USAGE_PEAK_DEVICE_BYTES), local * (PetscInt64)sizeof(PetscScalar));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A simulated card has 4 GiB. */
static PetscErrorCode Exhaustion(void)
{
  PetscScalar sum;
  Vec         x;

  PetscFunctionBeginUser;
  if (!setting.simulated) PetscFunctionReturn(Skip("only a simulated device has a known size"));
  PetscCall(VecCreate(PETSC_COMM_SELF, &x));
  PetscCall(VecSetSizes(x, (PetscInt)(4800000000 / sizeof(PetscScalar)), PETSC_DETERMINE));
  PetscCall(VecSetType(x, VECGRAFT));
  for (int attempt = 0; attempt < 2; attempt++) ExpectError("4800000000", VecShift(x, 1));
  PetscCall(VecDestroy(&x));
  PetscCall(CreateEmptyVec(KIND_OURS, LocalSize(65), &x));
  PetscCall(VecShift(x, 1));
  PetscCall(VecSum(x, &sum));
  ExpectClose(sum, 65);
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case memory_cases[] = {
    {"small_problem", SmallProblem, INDEPENDENT | EACH_MATRIX},
    {"twice_the_matrix", TwiceTheMatrix, INDEPENDENT | EACH_MATRIX},
    {"nothing_leaks", NothingLeaks, INDEPENDENT | EACH_MATRIX},
    {"lazy_vectors", LazyVectors, INDEPENDENT},
    {"peak_is_reset", PeakIsReset, INDEPENDENT},
    {"exhaustion", Exhaustion, INDEPENDENT},
    {0},
};
