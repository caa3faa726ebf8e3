/* A sparse product by the vendor's library. For P^T A P it forms R (A P), and is given R for nothing. */
#include "product.h"

/* partial[k] is the product of the factors from k on. The last factor has none. */
typedef struct {
  int           count;
  VendorMatrix *factors[MOST_FACTORS], *partial[MOST_FACTORS];
} Chain;

static Failure Form(Chain *chain, PetscBool reusable)
{
  const VendorMatrix *right   = chain->factors[chain->count - 1];
  Failure             failure = NULL;

  for (int k = chain->count - 2; k >= 0 && !failure; k--) {
    failure = bench.vendor->product(chain->factors[k], right, reusable, &chain->partial[k]);
    right   = chain->partial[k];
  }
  return failure;
}

static void Discard(Chain *chain)
{
  for (int k = 0; k < chain->count; k++) {
    bench.vendor->destroy_matrix(chain->partial[k]);
    chain->partial[k] = NULL;
  }
}

static PetscErrorCode MultiplyAnew(void *context)
{
  PetscFunctionBeginUser;
  VendorCall(Form(context, PETSC_FALSE));
  Discard(context);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Failure Refill(const Chain *chain)
{
  Failure failure = NULL;

  for (int k = chain->count - 2; k >= 0 && !failure; k--) failure = bench.vendor->refill(chain->partial[k]);
  return failure;
}

static PetscErrorCode MultiplyAgain(void *context)
{
  PetscFunctionBeginUser;
  VendorCall(Refill(context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(const Product *product, const VendorMatrix *C, Outcome *outcome)
{
  VendorSpmv *spmv;
  PetscInt    length;
  Vec         x, y;

  PetscFunctionBeginUser;
  outcome->entries = (double)bench.vendor->count_entries(C);
  PetscCall(VecGetSize(product->x, &length));
  PetscCall(CreateVector(VECGRAFT, length, &x));
  PetscCall(VecDuplicate(x, &y));
  PetscCall(VecCopy(product->x, x));
  VendorCall(bench.vendor->create_spmv(C, 0, &spmv));
  PetscCall(VendorMultiply(spmv, x, y));
  PetscCall(Agrees(y, product->expected, &outcome->correct));
  bench.vendor->destroy_spmv(spmv);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunPhase(const Product *product, Chain *chain, Phase phase, Outcome *outcome)
{
  const PetscBool reuse = phase == PHASE_REUSE ? PETSC_TRUE : PETSC_FALSE;
  double          before, after, peak;

  PetscFunctionBeginUser;
  bench.vendor->memory_in_use(&before, &peak);
  outcome->failure = Form(chain, reuse);
  if (reuse && !outcome->failure) outcome->failure = Refill(chain);
  bench.vendor->memory_in_use(&after, &peak);
  if (!outcome->failure) {
    outcome->bytes = (reuse ? after : peak) - before;
    PetscCall(Check(product, chain->partial[0], outcome));
    if (!reuse) Discard(chain);
    outcome->timing = (Contender){.run = reuse ? MultiplyAgain : MultiplyAnew, .context = chain};
    PetscCall(Measure(1, &outcome->timing));
  }
  Discard(chain);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProductByVendor(const Product *product, Outcome outcomes[PHASE_COUNT])
{
  const int distinct = product->P ? product->count : 1;
  Chain     chain    = {.count = product->count};

  PetscFunctionBeginUser;
  for (int k = 0; k < distinct; k++) PetscCall(VendorUpload(product->factors[k], &chain.factors[k]));
  if (!product->P) chain.factors[1] = chain.factors[0];
  for (Phase phase = 0; phase < PHASE_COUNT; phase++) PetscCall(RunPhase(product, &chain, phase, &outcomes[phase]));
  for (int k = 0; k < distinct; k++) bench.vendor->destroy_matrix(chain.factors[k]);
  bench.vendor->trim();
  PetscFunctionReturn(PETSC_SUCCESS);
}
