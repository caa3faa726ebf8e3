/* The inputs of sparse products, and what is known of the results without forming them. */
#include "product.h"

static PetscErrorCode ApplyFactors(Product *product)
{
  Vec next;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(product->factors[product->count - 1], &product->x, NULL));
  PetscCall(FillVector(product->x, 1));
  PetscCall(PetscObjectReference((PetscObject)product->x));
  product->expected = product->x;
  for (int k = product->count - 1; k >= 0; k--) {
    PetscCall(MatCreateVecs(product->factors[k], NULL, &next));
    PetscCall(MatMult(product->factors[k], product->expected, next));
    PetscCall(VecDestroy(&product->expected));
    product->expected = next;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProductCreateSquare(const char source[], Product *product)
{
  PetscInt rows, columns;
  Mat      A, R;

  PetscFunctionBeginUser;
  PetscCall(LoadStockMatrix(source, GRAFT_VALUES_RANDOM, &A));
  PetscCall(MatGetSize(A, &rows, &columns));
  if (rows == columns) {
    *product = (Product){.A = A, .count = 2, .factors = {A, A}};
  } else {
    PetscCall(MatTranspose(A, MAT_INITIAL_MATRIX, &R));
    *product = (Product){.P = A, .R = R, .count = 2, .factors = {R, A}};
  }
  PetscCall(ApplyFactors(product));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Maps each point of a cubic grid to its aggregate of 3 x 3 x 3 points. */
static PetscErrorCode CreateAggregates(Mat A, PetscInt side, Mat *aggregates)
{
  const PetscInt width = 3, coarse = (side + width - 1) / width;
  PetscInt       first, last;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(A, &first, &last));
  PetscCall(
      MatCreateAIJ(PETSC_COMM_WORLD, last - first, PETSC_DECIDE, PETSC_DETERMINE, coarse * coarse * coarse, 1, NULL, 1, NULL, aggregates));
  for (PetscInt row = first; row < last; row++) {
    const PetscInt x = row % side / width, y = row / side % side / width, z = row / side / side / width;

    PetscCall(MatSetValue(*aggregates, row, (z * coarse + y) * coarse + x, 1, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*aggregates, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*aggregates, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A is a 27-point operator, and P has the pattern of its smoothed-aggregation prolongator. */
PetscErrorCode ProductCreateGalerkin(PetscInt side, Product *product)
{
  char source[64];
  Mat  A, aggregates, P, R;

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(source, sizeof(source), "poisson27:%" PetscInt_FMT, side));
  PetscCall(LoadStockMatrix(source, GRAFT_VALUES_RANDOM, &A));
  PetscCall(CreateAggregates(A, side, &aggregates));
  PetscCall(MatMatMult(A, aggregates, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &P));
  PetscCall(MatProductClear(P));
  PetscCall(MatDestroy(&aggregates));
  PetscCall(MatTranspose(P, MAT_INITIAL_MATRIX, &R));
  *product = (Product){.A = A, .P = P, .R = R, .count = 3, .factors = {R, A, P}};
  PetscCall(ApplyFactors(product));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One factor's pattern, and the columns that a row of the product has reached through it. */
typedef struct {
  PetscInt        rows;
  const PetscInt *starts, *indices;
  PetscInt       *reached, *visitor; /* a list, and for each column the latest row to reach it, plus one */
} Step;

static PetscInt Advance(const Step *step, PetscInt row, PetscInt count, const PetscInt from[])
{
  PetscInt reached = 0;

  for (PetscInt k = 0; k < count; k++) {
    for (PetscInt e = step->starts[from[k]], end = step->starts[from[k] + 1]; e < end; e++) {
      const PetscInt column = step->indices[e];

      step->reached[reached] = column;
      reached += step->visitor[column] != row + 1;
      step->visitor[column] = row + 1;
    }
  }
  return reached;
}

/* On one rank, counts the entries of the result on the host. That is many times quicker than a stock product. */
PetscErrorCode ProductCountEntries(const Product *product, double *entries)
{
  Step      steps[MOST_FACTORS] = {{0}};
  PetscInt  columns;
  PetscBool done;

  PetscFunctionBeginUser;
  for (int k = 0; k < product->count; k++) {
    PetscCall(MatGetSize(product->factors[k], NULL, &columns));
    PetscCall(MatGetRowIJ(product->factors[k], 0, PETSC_FALSE, PETSC_FALSE, &steps[k].rows, &steps[k].starts, &steps[k].indices, &done));
    PetscCall(PetscCalloc2(columns + 1, &steps[k].reached, columns, &steps[k].visitor));
  }
  *entries = 0;
  for (PetscInt row = 0; row < steps[0].rows; row++) {
    PetscInt count = 1;

    for (int k = 0; k < product->count; k++) count = Advance(&steps[k], row, count, k ? steps[k - 1].reached : &row);
    *entries += (double)count;
  }
  for (int k = 0; k < product->count; k++) {
    PetscCall(PetscFree2(steps[k].reached, steps[k].visitor));
    PetscCall(
        MatRestoreRowIJ(product->factors[k], 0, PETSC_FALSE, PETSC_FALSE, &steps[k].rows, &steps[k].starts, &steps[k].indices, &done));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProductDestroy(Product *product)
{
  PetscFunctionBeginUser;
  PetscCall(VecDestroy(&product->x));
  PetscCall(VecDestroy(&product->expected));
  PetscCall(MatDestroy(&product->A));
  PetscCall(MatDestroy(&product->P));
  PetscCall(MatDestroy(&product->R));
  PetscFunctionReturn(PETSC_SUCCESS);
}
