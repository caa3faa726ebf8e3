/* What a dense matrix does on the device: products with vectors, algebra, and views of its array. */
#include "conformance.h"

typedef struct {
  PetscInt rows, columns, gap;
} Size;

static const Size sizes[] = {{0, 0, 0}, {1, 0, 0}, {0, 5, 0}, {1, 1, 0}, {33, 7, 0}, {9, 65, 3}, {1, 5000, 0}, {5000, 1, 2}};

static PetscErrorCode ForEachSize(PetscErrorCode (*check)(Mat, Size))
{
  Mat A;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(sizes); k++) {
    DescribeScene("%" PetscInt_FMT " by %" PetscInt_FMT, sizes[k].rows, sizes[k].columns);
    PetscCall(CreateDense(sizes[k].rows, sizes[k].columns, sizes[k].gap, 1, &A));
    PetscCall(check(A, sizes[k]));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  PetscErrorCode (*multiply)(Mat, Vec, Vec);
  PetscErrorCode (*multiply_add)(Mat, Vec, Vec, Vec);
} Direction;

/* Stock PETSc may leave the output of an empty product as it was, so only ours starts as NaN. */
static PetscErrorCode CheckDirection(Mat A, Direction direction, Vec x, Vec y)
{
  Vec z;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(y, &z));
  PetscCall(FillOnDevice(x, 2));
  PetscCall(direction.multiply(A, x, z));
  PetscCall(VecSet(y, 0));
  if (!setting.stock) PetscCall(VecShift(y, NAN));
  OnDeviceWithHalo(direction.multiply(A, x, y));
  ExpectSameBits(y, z);
  RecordVec(y);
  PetscCall(FillOnDevice(y, 3));
  OnDeviceWithHalo(direction.multiply_add(A, x, y, z));
  OnDeviceWithHalo(direction.multiply_add(A, x, y, y));
  ExpectSameBits(y, z);
  RecordVec(z);
  PetscCall(VecDestroy(&z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckMultiply(Mat A, PETSC_UNUSED Size size)
{
  Vec x, y;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &y));
  ExpectDevice(x, setting.device);
  PetscCall(CheckDirection(A, (Direction){MatMult, MatMultAdd}, x, y));
  PetscCall(CheckDirection(A, (Direction){MatMultTranspose, MatMultTransposeAdd}, y, x));
  PetscCall(CheckDirection(A, (Direction){MatMultHermitianTranspose, MatMultHermitianTransposeAdd}, y, x));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(void)
{
  return ForEachSize(CheckMultiply);
}

static PetscErrorCode CheckAlgebra(Mat A, Size size)
{
  const NormType types[] = {NORM_1, NORM_FROBENIUS, NORM_INFINITY};
  PetscReal      norm;
  Mat            B, C;

  PetscFunctionBeginUser;
  PetscCall(CreateDense(size.rows, size.columns, 2 * size.gap, 2, &B));
  OnDevice(MatScale(A, RandomScalar(3, 0)));
  OnDevice(MatAXPY(A, RandomScalar(3, 1), B, SAME_NONZERO_PATTERN));
  OnDevice(MatConjugate(A));
  OnDevice(MatDuplicate(A, MAT_COPY_VALUES, &C));
  RecordDense(C);
  for (PetscInt k = 0; k < LENGTH(types); k++) {
    OnDeviceWithHalo(MatNorm(A, types[k], &norm));
    RecordScalar(norm);
  }
  PetscCall(FillDenseWithNan(B));
  OnDevice(MatCopy(C, B, SAME_NONZERO_PATTERN));
  RecordDense(B);
  PetscCall(FillDenseWithNan(B));
  OnDevice(MatZeroEntries(B));
  RecordDense(B);
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Algebra(void)
{
  return ForEachSize(CheckAlgebra);
}

static PetscErrorCode UseColumns(Mat A, Mat B, PetscReal *norm)
{
  Vec x, y;

  PetscFunctionBeginUser;
  PetscCall(MatDenseGetColumnVecRead(A, 1, &x));
  PetscCall(VecNorm(x, NORM_2, norm));
  PetscCall(MatDenseGetColumnVecWrite(B, 2, &y));
  PetscCall(VecSet(y, 0));
  PetscCall(MatDenseRestoreColumnVecWrite(B, 2, &y));
  PetscCall(MatDenseGetColumnVec(B, 4, &y));
  PetscCall(VecAXPY(y, 3, x));
  PetscCall(MatDenseRestoreColumnVec(B, 4, &y));
  PetscCall(MatDenseRestoreColumnVecRead(A, 1, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Columns(void)
{
  PetscReal norm;
  Mat       A, B;
  Vec       x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateDense(37, 3, 0, 1, &A));
  PetscCall(CreateDense(37, 5, 2, 2, &B));
  OnDevice(UseColumns(A, B, &norm));
  RecordScalar(norm);
  RecordDense(B);
  PetscCall(MatDenseGetColumnVec(B, 3, &x));
  PetscCall(FillOnHost(x, 3));
  if (!setting.stock) ExpectError("MatDenseRestoreColumnVec", MatDenseGetColumnVec(B, 0, &y));
  if (!setting.stock) ExpectError("replacearray", VecReplaceArray(x, NULL));
  PetscCall(MatDenseRestoreColumnVec(B, 3, &x));
  PetscCall(MatScale(B, 2));
  RecordDense(B);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Submatrices(void)
{
  Mat      A, B, part, other;
  PetscInt own_columns;

  PetscFunctionBeginUser;
  PetscCall(CreateDense(20, 9, 1, 1, &A));
  PetscCall(CreateDense(20, 9, 0, 2, &B));
  OnDevice(MatDenseGetSubMatrix(A, 2, 9, 3, 7, &part));
  OnDevice(MatDenseGetSubMatrix(B, 2, 9, 3, 7, &other));
  PetscCall(MatGetLocalSize(part, NULL, &own_columns));
  RecordScalar(own_columns);
  OnDevice(MatAXPY(part, 2, other, SAME_NONZERO_PATTERN));
  OnDevice(MatZeroEntries(other));
  RecordDense(part);
  OnDevice(MatDenseRestoreSubMatrix(A, &part));
  OnDevice(MatDenseRestoreSubMatrix(B, &other));
  RecordDense(A);
  RecordDense(B);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Devices(void)
{
  Mat A, B, C;
  Vec x;

  PetscFunctionBeginUser;
  PetscCall(CreateDense(12, 12, 0, 1, &A));
  PetscCall(MatConvert(A, MATDENSE, MAT_INITIAL_MATRIX, &B));
  ExpectMatDevice(B, NULL);
  PetscCall(GraftMatSetDevice(B, GRAFTCPU));
  PetscCall(MatTranspose(B, MAT_INITIAL_MATRIX, &C));
  PetscCall(MatCreateVecs(C, &x, NULL));
  ExpectDevice(x, GRAFTCPU);
  PetscCall(GraftMatSetDevice(B, setting.device));
  ExpectMatDevice(B, setting.device);
  OnDevice(MatScale(B, 2));
  PetscCall(MatTranspose(C, MAT_INPLACE_MATRIX, &C));
  PetscCall(MatAXPY(A, 1, C, SAME_NONZERO_PATTERN));
  ExpectSameDenseBits(A, B);
  PetscCall(PetscOptionsSetValue(NULL, "-block_mat_graft_device", GRAFTCPU));
  PetscCall(MatSetOptionsPrefix(A, "block_"));
  PetscCall(MatSetFromOptions(A));
  PetscCall(PetscOptionsClearValue(NULL, "-block_mat_graft_device"));
  ExpectMatDevice(A, GRAFTCPU);
  ExpectSameDenseBits(A, B);
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case dense_cases[] = {
    {"multiply", Multiply, EACH_LAYOUT},       {"algebra", Algebra, EACH_LAYOUT}, {"columns", Columns, EACH_LAYOUT},
    {"submatrices", Submatrices, EACH_LAYOUT}, {"devices", Devices, INDEPENDENT}, {0},
};
