/* Products of sparse and of dense matrices. */
#include "faults.h"

enum { SIDE = 3, ROWS = SIDE * SIDE, COLUMNS = 2 };

/* The symbolic phase of a sparse product agrees on errors. */
static PetscErrorCode Form(MatProductType type, Mat A, Mat B, bool is_sparse)
{
  Mat C;

  PetscFunctionBegin;
  PetscCall(MatProductCreate(A, B, NULL, &C));
  PetscCall(MatProductSetType(C, type));
  Try(MatProductSetFromOptions(C));
  Step(is_sparse, PETSC_SUCCESS, MatProductSymbolic(C));
  Try(MatProductNumeric(C));
  PetscCall(KeepMat(C));
  PetscCall(MatScale(B, 2));
  Try(MatProductNumeric(C));
  PetscCall(KeepMat(C));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FormSparse(MatProductType type)
{
  Mat A;

  PetscFunctionBegin;
  PetscCall(CreateWorkload("poisson5:3", &A));
  PetscCall(Form(type, A, A, true));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Square(void)
{
  return FormSparse(MATPRODUCT_AB);
}

static PetscErrorCode Triple(void)
{
  return FormSparse(MATPRODUCT_PtAP);
}

/* A GPU has other kernels for rows of over 512 entries. */
static PetscErrorCode LongRows(void)
{
  const PetscInt sizes[] = {2, 2, 600};
  Mat            factors[2];

  PetscFunctionBegin;
  for (int k = 0; k < 2; k++) {
    Plainly(CreateEmptyMat(sizes[k], sizes[k + 1], &factors[k]));
    PetscCall(MatSeqAIJSetPreallocation(factors[k], sizes[k + 1], NULL));
    PetscCall(MatMPIAIJSetPreallocation(factors[k], sizes[k + 1], NULL, sizes[k + 1], NULL));
    for (PetscInt j = 0; setting.rank == 0 && j < sizes[k + 1]; j++) {
      PetscCall(MatSetValue(factors[k], j % 2, j, RandomScalar(k, j), INSERT_VALUES));
      PetscCall(MatSetValue(factors[k], 1, j, 1, INSERT_VALUES));
    }
    PetscCall(Assemble(factors[k]));
  }
  PetscCall(Form(MATPRODUCT_AB, factors[0], factors[1], true));
  for (int k = 0; k < 2; k++) PetscCall(MatDestroy(&factors[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateDense(PetscInt seed, Mat *X)
{
  PetscScalar *entries;
  PetscInt     rows;

  PetscFunctionBegin;
  PetscCall(MatCreate(PETSC_COMM_WORLD, X));
  PetscCall(MatSetSizes(*X, PETSC_DECIDE, PETSC_DECIDE, ROWS, COLUMNS));
  Try(MatSetType(*X, MATDENSEGRAFT));
  Try(MatSetUp(*X));
  PetscCall(MatGetLocalSize(*X, &rows, NULL));
  Try(MatDenseGetArrayWrite(*X, &entries));
  for (PetscInt k = 0; k < rows * COLUMNS; k++) entries[k] = RandomScalar(seed, k);
  PetscCall(MatDenseRestoreArrayWrite(*X, &entries));
  PetscCall(Assemble(*X));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DenseAlgebra(void)
{
  PetscScalar placed[ROWS * COLUMNS] = {1, 2, 3};
  Mat         X, Y = NULL, T = NULL, stock = NULL, part;
  Vec         column;
  PetscReal   norm;

  PetscFunctionBegin;
  PetscCall(CreateDense(1, &X));
  Try(MatDuplicate(X, MAT_COPY_VALUES, &Y));
  Try(MatDensePlaceArray(X, placed));
  Try(MatAXPY(Y, 2, X, SAME_NONZERO_PATTERN));
  Try(MatDenseResetArray(X));
  Try(MatDenseGetSubMatrix(Y, 1, 4, 0, 1, &part));
  Try(MatScale(part, 5));
  PetscCall(MatDenseRestoreSubMatrix(Y, &part));
  Try(MatDenseGetColumnVec(Y, 1, &column));
  Try(VecScale(column, 3));
  Try(MatDenseRestoreColumnVec(Y, 1, &column));
  Try(MatNorm(Y, NORM_1, &norm));
  Try(MatTranspose(Y, MAT_INITIAL_MATRIX, &T));
  Try(MatConvert(T, MATDENSE, MAT_INITIAL_MATRIX, &stock));
  Try(GraftMatSetDevice(stock, NULL));
  KeepResult(norm);
  PetscCall(KeepMat(stock));
  PetscCall(MatDestroy(&X));
  PetscCall(MatDestroy(&Y));
  PetscCall(MatDestroy(&T));
  PetscCall(MatDestroy(&stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DenseProducts(void)
{
  Mat A, X;

  PetscFunctionBegin;
  PetscCall(CreateWorkload("poisson5:3", &A));
  Plainly(CreateDense(1, &X));
  PetscCall(Form(MATPRODUCT_AB, A, X, false));
  PetscCall(Form(MATPRODUCT_AtB, X, X, false));
  PetscCall(Form(MATPRODUCT_PtAP, A, X, false));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&X));
  PetscFunctionReturn(PETSC_SUCCESS);
}

SWEEP(Square)
SWEEP(Triple)
SWEEP(LongRows)
SWEEP(DenseAlgebra)
SWEEP(DenseProducts)

const Case products_cases[] = {
    {"square", SweepSquare, INDEPENDENT | MIRRORED},
    {"triple", SweepTriple, INDEPENDENT | RESIDENT},
    {"long_rows", SweepLongRows, INDEPENDENT | RESIDENT},
    {"dense_algebra", SweepDenseAlgebra, INDEPENDENT | ONLY_NAMED},
    {"dense_products", SweepDenseProducts, INDEPENDENT | RESIDENT},
    {0},
};
