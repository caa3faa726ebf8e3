/* Sparse matrices: assembly, products with vectors, algebra and conversion. */
#include "faults.h"

enum { N = 10, ENTRIES = 3 * N };

/* Every rank contributes to every row. */
static PetscErrorCode AddEntries(Mat A, PetscInt seed)
{
  PetscFunctionBegin;
  for (PetscInt k = 0; k < ENTRIES; k++) Try(MatSetValue(A, k % N, RandomBelow(seed, k, N), RandomScalar(seed, k), ADD_VALUES));
  TryAgreed(Assemble(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Insertion(void)
{
  Mat A;

  PetscFunctionBegin;
  PetscCall(CreateEmptyMat(N, N, &A));
  TryAgreed(MatSetUp(A));
  PetscCall(AddEntries(A, 1));
  PetscCall(KeepMat(A));
  Try(MatScale(A, 2));
  PetscCall(AddEntries(A, 2));
  PetscCall(KeepMat(A));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc may overwrite the lists. */
static PetscErrorCode SetCoordinates(Mat A)
{
  PetscInt rows[ENTRIES], columns[ENTRIES];

  for (PetscInt k = 0; k < ENTRIES; k++) {
    rows[k]    = k % N;
    columns[k] = RandomBelow(setting.rank, k, N);
  }
  return MatSetPreallocationCOO(A, ENTRIES, rows, columns);
}

static PetscErrorCode Coordinates(void)
{
  PetscScalar values[ENTRIES];
  Mat         A;

  PetscFunctionBegin;
  for (PetscInt k = 0; k < LENGTH(values); k++) values[k] = RandomScalar(setting.rank, k);
  Plainly(CreateEmptyMat(N, N, &A));
  TryAgreed(SetCoordinates(A));
  TryAgreed(MatSetValuesCOO(A, values, INSERT_VALUES));
  TryAgreed(MatSetValuesCOO(A, values, ADD_VALUES));
  PetscCall(KeepMat(A));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(AddEntries(A, 3));
  PetscCall(KeepMat(A));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A GPU builds its slices at the third product. */
static PetscErrorCode Multiplication(void)
{
  Mat A;
  Vec v[2] = {NULL, NULL};

  PetscFunctionBegin;
  PetscCall(CreateWorkload("poisson5:12", &A));
  Try(MatCreateVecs(A, &v[0], &v[1]));
  Plainly(FillVec(v[0], 1));
  for (int round = 0; round < 2; round++) {
    for (int k = 0; k < 4; k++) Step(false, UnlockVecs(2, v), MatMult(A, v[0], v[1]));
    Step(false, UnlockVecs(2, v), MatMultTransposeAdd(A, v[1], v[0], v[0]));
    Try(MatScale(A, 0.5));
  }
  PetscCall(KeepVec(v[0]));
  PetscCall(VecDestroy(&v[0]));
  PetscCall(VecDestroy(&v[1]));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateScattered(PetscInt seed, Mat *A)
{
  PetscFunctionBegin;
  PetscCall(CreateEmptyMat(N, N, A));
  PetscCall(MatSetUp(*A));
  PetscCall(AddEntries(*A, seed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Algebra(void)
{
  Mat       A, B = NULL, T = NULL;
  PetscReal norm;

  PetscFunctionBegin;
  Plainly(CreateScattered(1, &A));
  TryAgreed(MatDuplicate(A, MAT_COPY_VALUES, &B));
  TryAgreed(MatTranspose(A, MAT_INITIAL_MATRIX, &T));
  TryAgreed(MatAXPY(B, 2, T, DIFFERENT_NONZERO_PATTERN));
  TryAgreed(MatShift(B, 3));
  Try(MatNorm(B, NORM_1, &norm));
  KeepResult(norm);
  PetscCall(KeepMat(B));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&T));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Dirichlet(void)
{
  Mat A;
  Vec x, b;

  PetscFunctionBegin;
  PetscCall(CreateWorkload("poisson5:3", &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  Plainly(FillVec(x, 1));
  Try(MatGetDiagonal(A, b));
  PetscCall(MatSetOption(A, MAT_SYMMETRIC, PETSC_FALSE)); /* or a newer PETSc compares x with b after scaling, which cannot be repeated */
  Try(MatDiagonalScale(A, x, b));
  TryAgreed(MatZeroRowsColumns(A, 1, (PetscInt[]){4}, 2, x, b));
  TryAgreed(MatZeroRows(A, 2, (PetscInt[]){1, 7}, 3, x, b));
  PetscCall(KeepMat(A));
  PetscCall(KeepVec(b));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Conversion(void)
{
  Mat      A, stock = NULL, back = NULL;
  PetscInt first, length;

  PetscFunctionBegin;
  PetscCall(CreateWorkload("poisson5:3", &A));
  TryAgreed(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &stock));
  TryAgreed(MatConvert(stock, MATGRAFT, MAT_INITIAL_MATRIX, &back));
  PetscCall(MatGetOwnershipRange(back, &first, NULL));
  Try(MatGetRow(back, first, &length, NULL, NULL));
  KeepResult((double)length);
  PetscCall(MatRestoreRow(back, first, &length, NULL, NULL));
  PetscCall(MatScale(back, 2));
  TryAgreed(GraftMatSetDevice(back, GRAFTCPU));
  PetscCall(KeepMat(back));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&stock));
  PetscCall(MatDestroy(&back));
  PetscFunctionReturn(PETSC_SUCCESS);
}

SWEEP(Insertion)
SWEEP(Coordinates)
SWEEP(Multiplication)
SWEEP(Algebra)
SWEEP(Dirichlet)
SWEEP(Conversion)

const Case matrices_cases[] = {
    {"insertion", SweepInsertion, INDEPENDENT | RESIDENT},
    {"coo", SweepCoordinates, INDEPENDENT | RESIDENT},
    {"multiplication", SweepMultiplication, INDEPENDENT | EACH_MATRIX},
    {"algebra", SweepAlgebra, INDEPENDENT | RESIDENT},
    {"dirichlet", SweepDirichlet, INDEPENDENT | RESIDENT},
    {"conversion", SweepConversion, INDEPENDENT | RESIDENT},
    {0},
};
