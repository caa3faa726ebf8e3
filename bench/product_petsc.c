/* A sparse product through PETSc's interface, on stock matrices or on Graft's. */
#include "product.h"

typedef struct {
  Mat  left, right, C;
  bool isGalerkin; /* and then `left` is in the middle */
} Matrices;

static PetscErrorCode Multiply(Matrices *m, MatReuse reuse)
{
  return (m->isGalerkin ? MatPtAP : MatMatMult)(m->left, m->right ? m->right : m->left, reuse, PETSC_DEFAULT, &m->C);
}

static PetscErrorCode MultiplyAnew(void *context)
{
  Matrices *m = context;

  PetscFunctionBeginUser;
  PetscCall(Multiply(m, MAT_INITIAL_MATRIX));
  PetscCall(MatDestroy(&m->C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyAgain(void *context)
{
  return Multiply(context, MAT_REUSE_MATRIX);
}

static PetscErrorCode Check(const Product *product, Mat C, Outcome *outcome)
{
  Vec x, y;

  PetscFunctionBeginUser;
  PetscCall(CountEntries(C, &outcome->entries));
  PetscCall(MatCreateVecs(C, &x, &y));
  PetscCall(VecCopy(product->x, x));
  PetscCall(MatMult(C, x, y));
  PetscCall(Agrees(y, product->expected, &outcome->correct));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunFirst(const Product *product, Matrices *m, Outcome *outcome)
{
  MemoryWatch watch;

  PetscFunctionBeginUser;
  PetscCall(MemoryWatchBegin(&watch));
  PetscCall(Multiply(m, MAT_INITIAL_MATRIX));
  PetscCall(MemoryWatchEnd(&watch, &outcome->bytes));
  PetscCall(Check(product, m->C, outcome));
  PetscCall(MatDestroy(&m->C));
  outcome->timing = (Contender){.run = MultiplyAnew, .context = m};
  PetscCall(Measure(1, &outcome->timing));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunReuse(const Product *product, Matrices *m, Outcome *outcome)
{
  double before, after;

  PetscFunctionBeginUser;
  PetscCall(MemoryInUse(&before));
  PetscCall(Multiply(m, MAT_INITIAL_MATRIX));
  outcome->timing = (Contender){.run = MultiplyAgain, .context = m};
  PetscCall(Measure(1, &outcome->timing));
  PetscCall(MemoryInUse(&after));
  outcome->bytes = after - before;
  /* Leaving the first product's values in place must not pass the check. */
  PetscCall(MatZeroEntries(m->C));
  PetscCall(MultiplyAgain(m));
  PetscCall(Check(product, m->C, outcome));
  PetscCall(MatDestroy(&m->C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProductByPetsc(const Product *product, MatType type, Outcome outcomes[PHASE_COUNT])
{
  Matrices m = {.isGalerkin = product->count == 3};

  PetscFunctionBeginUser;
  PetscCall(MatConvert(product->A ? product->A : product->R, type, MAT_INITIAL_MATRIX, &m.left));
  if (product->P) PetscCall(MatConvert(product->P, type, MAT_INITIAL_MATRIX, &m.right));
  PetscCall(RunFirst(product, &m, &outcomes[PHASE_FIRST]));
  PetscCall(RunReuse(product, &m, &outcomes[PHASE_REUSE]));
  PetscCall(MatDestroy(&m.left));
  PetscCall(MatDestroy(&m.right));
  PetscFunctionReturn(PETSC_SUCCESS);
}
