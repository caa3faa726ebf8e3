/* A sparse product by a peer on the host. For P^T A P it forms R (A P), and is given R for nothing. */
#include "product.h"

/* partial[k] is the product of the factors from k on. */
typedef struct {
  const HostPeer *peer;
  int             count;
  HostMatrix      factors[MOST_FACTORS], partial[MOST_FACTORS];
  HostProduct    *products[MOST_FACTORS];
} Chain;

static Failure Form(Chain *chain)
{
  Failure failure = NULL;

  chain->partial[chain->count - 1] = chain->factors[chain->count - 1];
  for (int k = chain->count - 2; k >= 0 && !failure; k--) {
    failure = chain->peer->create(&chain->factors[k], &chain->partial[k + 1], &chain->partial[k], &chain->products[k]);
  }
  return failure;
}

static void Discard(Chain *chain)
{
  for (int k = 0; k < chain->count; k++) {
    chain->peer->destroy(chain->products[k]);
    chain->products[k] = NULL;
  }
}

static PetscErrorCode MultiplyAnew(void *context)
{
  PetscFunctionBeginUser;
  VendorCall(Form(context));
  Discard(context);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyAgain(void *context)
{
  const Chain *chain = context;

  PetscFunctionBeginUser;
  for (int k = chain->count - 2; k >= 0; k--) VendorCall(chain->peer->refill(chain->products[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(const Product *product, const HostPeer *peer, const HostMatrix *C, Outcome *outcome)
{
  const PetscScalar *x;
  PetscScalar       *sums;
  Vec                y;

  PetscFunctionBeginUser;
  outcome->entries = (double)C->starts[C->rows];
  outcome->spare   = peer->adds_diagonal ? (double)C->rows : 0;
  PetscCall(VecDuplicate(product->expected, &y));
  PetscCall(VecGetArrayRead(product->x, &x));
  PetscCall(VecGetArrayWrite(y, &sums));
  for (PetscInt row = 0; row < C->rows; row++) {
    sums[row] = 0;
    for (PetscInt e = C->starts[row]; e < C->starts[row + 1]; e++) sums[row] += C->values[e] * x[C->indices[e]];
  }
  PetscCall(VecRestoreArrayWrite(y, &sums));
  PetscCall(VecRestoreArrayRead(product->x, &x));
  PetscCall(Agrees(y, product->expected, &outcome->correct));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunPhases(const Product *product, Chain *chain, Outcome outcomes[PHASE_COUNT])
{
  const HostMatrix *C     = &chain->partial[0];
  Outcome          *first = &outcomes[PHASE_FIRST], *reuse = &outcomes[PHASE_REUSE];

  PetscFunctionBeginUser;
  first->failure = Form(chain);
  if (first->failure) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Check(product, chain->peer, C, first));
  if (chain->peer->refill) {
    /* Leaving the first product's values in place must not pass the check. */
    PetscCall(PetscArrayzero((PetscScalar *)C->values, C->starts[C->rows]));
    reuse->timing = (Contender){.run = MultiplyAgain, .context = chain};
    PetscCall(Measure(1, &reuse->timing));
    PetscCall(Check(product, chain->peer, C, reuse));
  }
  Discard(chain);
  first->timing = (Contender){.run = MultiplyAnew, .context = chain};
  PetscCall(Measure(1, &first->timing));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ProductByHostPeer(const Product *product, const HostPeer *peer, Outcome outcomes[PHASE_COUNT])
{
  Chain chain = {.peer = peer, .count = product->count};

  PetscFunctionBeginUser;
  for (int k = 0; k < chain.count; k++) PetscCall(GetHostMatrix(product->factors[k], &chain.factors[k]));
  PetscCall(RunPhases(product, &chain, outcomes));
  Discard(&chain);
  for (int k = 0; k < chain.count; k++) PetscCall(RestoreHostMatrix(product->factors[k], &chain.factors[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
