/* The same input gives the same bits. Magnitudes lie far apart, so that any change in the order of a sum shows. */
#include "conformance.h"

/* A simulated device has no races to find, and is slow. */
static PetscInt Repeats(void)
{
  return setting.slow ? 4 : 50;
}

static PetscErrorCode FillWidely(Vec x, PetscInt seed)
{
  PetscScalar *values;
  PetscInt     n;

  PetscFunctionBeginUser;
  PetscCall(FillOnHost(x, seed));
  PetscCall(VecGetLocalSize(x, &n));
  PetscCall(VecGetArray(x, &values));
  for (PetscInt i = 0; i < n; i++) values[i] *= PetscPowRealInt(10, RandomBelow(seed + 1, i, 13) - 6);
  PetscCall(VecRestoreArray(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reduce(Vec x, Vec y, PetscScalar results[6])
{
  PetscReal norms[2];

  PetscFunctionBeginUser;
  PetscCall(MoveToDevice(x));
  PetscCall(VecDot(x, y, &results[0]));
  PetscCall(VecSum(x, &results[1]));
  PetscCall(VecMDot(x, 2, (Vec[]){x, y}, &results[2]));
  PetscCall(VecNorm(x, NORM_1_AND_2, norms));
  results[4] = norms[0];
  results[5] = norms[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The later rounds use a subvector, whose entries are aligned differently. */
static PetscErrorCode Reductions(void)
{
  const PetscInt local = setting.slow ? 5001 : 300001;
  PetscScalar    first[6], again[6];
  PetscInt       start;
  Vec            x, y, longer, shifted;
  IS             is;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyVec(KIND_OURS, local, &x));
  PetscCall(CreateEmptyVec(KIND_OURS, local + 2, &longer));
  PetscCall(VecDuplicate(x, &y));
  PetscCall(VecGetOwnershipRange(longer, &start, NULL));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, local, start + 1, 1, &is));
  PetscCall(VecGetSubVector(longer, is, &shifted));
  PetscCall(FillWidely(x, 1));
  PetscCall(FillWidely(y, 3));
  PetscCall(VecCopy(x, shifted));
  PetscCall(Reduce(x, y, first));
  for (PetscInt i = 1; i < Repeats(); i++) {
    PetscCall(Reduce(i < Repeats() / 2 ? x : shifted, y, again));
    ExpectScalarsAt(HERE("the reductions"), LENGTH(first), again, first, 0);
  }
  PetscCall(VecRestoreSubVector(longer, is, &shifted));
  PetscCall(ISDestroy(&is));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&longer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RepeatedIndices(void)
{
  const PetscInt n = 40, count = 4000;
  PetscInt      *indices;
  Vec            first, x, y;
  IS             is;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(count, &indices));
  for (PetscInt k = 0; k < count; k++) indices[k] = RandomBelow(setting.rank, k, n);
  PetscCall(ISCreateGeneral(PETSC_COMM_WORLD, count, indices, PETSC_OWN_POINTER, &is));
  PetscCall(CreateVec(n, 1, &first));
  PetscCall(CreateVec(n, 1, &x));
  PetscCall(CreateEmptyVec(KIND_OURS, count, &y));
  PetscCall(FillWidely(y, 3));
  for (PetscInt i = 0; i < Repeats(); i++) {
    GraftIndex index;

    PetscCall(GraftIndexCreate(x, is, &index));
    PetscCall(FillOnHost(x, 1));
    PetscCall(GraftVecAddIndexed(i ? x : first, index, 1, y));
    if (i) ExpectSameBits(x, first);
    PetscCall(GraftIndexDestroy(&index));
  }
  PetscCall(ISDestroy(&is));
  PetscCall(VecDestroy(&first));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateDenseLike(PetscInt n, Mat *A)
{
  const Shape shape = {"60% fill", .rows = n, .columns = n, .length = 6 * n / 10};
  Vec         scales;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&shape, A));
  PetscCall(MatCreateVecs(*A, &scales, NULL));
  PetscCall(FillWidely(scales, 5));
  PetscCall(MatDiagonalScale(*A, scales, scales));
  PetscCall(VecDestroy(&scales));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Half way, the matrix is built anew. */
static PetscErrorCode MatrixTimesVector(void)
{
  const PetscInt n = setting.slow ? 220 : 1000;
  Mat            A;
  Vec            x, y, first[2];

  PetscFunctionBeginUser;
  PetscCall(CreateDenseLike(n, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(MatCreateVecs(A, &first[0], &first[1]));
  PetscCall(FillWidely(x, 1));
  PetscCall(MatMult(A, x, first[0]));
  PetscCall(MatMultTranspose(A, x, first[1]));
  for (PetscInt i = 1; i < Repeats(); i++) {
    if (i == Repeats() / 2) {
      PetscCall(MatDestroy(&A));
      PetscCall(CreateDenseLike(n, &A));
    }
    PetscCall(MatMult(A, x, y));
    ExpectSameBits(y, first[0]);
    PetscCall(MatMultTranspose(A, x, y));
    ExpectSameBits(y, first[1]);
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&first[0]));
  PetscCall(VecDestroy(&first[1]));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Products are compared through their effect on a vector. Every second one reuses the last. */
static PetscErrorCode MatrixSquared(void)
{
  Mat A, C = NULL;
  Vec x, y, first;

  PetscFunctionBeginUser;
  PetscCall(CreateDenseLike(setting.slow ? 60 : setting.own_memory ? 1000 : 200, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecDuplicate(y, &first));
  PetscCall(FillOnHost(x, 1));
  for (PetscInt i = 0; i < Repeats(); i++) {
    if (i % 2 == 0) PetscCall(MatDestroy(&C));
    PetscCall(MatMatMult(A, A, C ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
    PetscCall(MatMult(C, x, i ? y : first));
    if (i) ExpectSameBits(y, first);
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&first));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case repeat_cases[] = {
    {"reductions", Reductions, INDEPENDENT},
    {"repeated_indices", RepeatedIndices, INDEPENDENT},
    {"matrix_times_vector", MatrixTimesVector, INDEPENDENT | EACH_MATRIX},
    {"matrix_squared", MatrixSquared, INDEPENDENT | EACH_MATRIX | ONLY_NAMED},
    {0},
};
