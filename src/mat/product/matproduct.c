/* The symbolic and numeric phases of a product on a device. */
#include "mat/product/matproduct.h"
#include "mat/mirrored/mirror.h"
#include "mat/product/product.h"
#include "mat/resident/resident.h"

typedef struct {
  GraftProductOptions options;
  PetscBool           pattern_only;
  PetscBool           is_fresh; /* the symbolic phase has computed the values too */
  GraftChain          chain;
  GraftMirror         copies[3]; /* of the operands that are not on the device */
} Context;

static PetscErrorCode ContextDestroy(Context *context)
{
  GraftChainDestroy(&context->chain);
  for (int k = 0; k < 3; k++) GraftSparseDestroy(&context->copies[k].sparse);
  return PetscFree(context);
}

static PetscErrorCode MatProductDataDestroy_Graft(void *argument)
{
  return ContextDestroy(GraftProductContext(argument));
}

static PetscErrorCode ReadOptions(Mat C, Context *context)
{
  static const char *const probings[] = {"linear", "quadratic", "double"}, *const countings[] = {"exact", "bound", "estimate"};
  PetscInt  probing = GRAFT_PROBE_QUADRATIC, counting = GRAFT_COUNT_ESTIMATE, terms = GRAFT_LISTED_TERMS;
  PetscReal cap = (PetscReal)SIZE_MAX;

  PetscFunctionBegin;
  context->pattern_only = C->structure_only;
  PetscOptionsBegin(PetscObjectComm((PetscObject)C), ((PetscObject)C)->prefix, "Graft's sparse products", "Mat");
  PetscCall(PetscOptionsEList("-matproduct_graft_probing", "Where a hash table looks next", NULL, probings, 3, probings[probing], &probing,
                              NULL));
  PetscCall(
      PetscOptionsEList("-matproduct_graft_counting", "How rows get their room", NULL, countings, 3, countings[counting], &counting, NULL));
  PetscCall(PetscOptionsReal("-matproduct_graft_work_bytes", "Cap on the work space of a rank", NULL, cap, &cap, NULL));
  PetscCall(PetscOptionsInt("-matproduct_graft_listed_terms", "The most terms of which a GPU keeps a list", NULL, terms, &terms, NULL));
  PetscCall(PetscOptionsBool("-matproduct_graft_pattern_only", "Compute no values: every entry is one", NULL, context->pattern_only,
                             &context->pattern_only, NULL));
  PetscOptionsEnd();
  PetscCheck(cap >= 0, PetscObjectComm((PetscObject)C), PETSC_ERR_ARG_OUTOFRANGE,
             "-matproduct_graft_work_bytes is %g, but cannot be negative", (double)cap);
  PetscCheck(terms >= 0, PetscObjectComm((PetscObject)C), PETSC_ERR_ARG_OUTOFRANGE,
             "-matproduct_graft_listed_terms is %" PetscInt_FMT ", but cannot be negative", terms);
  context->options = (GraftProductOptions){(GraftProbing)probing, (GraftCounting)counting,
                                           cap < (PetscReal)SIZE_MAX ? (size_t)cap : SIZE_MAX, context->pattern_only ? 0 : (size_t)terms};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftProductDevice(Mat C, GraftDevice *device)
{
  const GraftOperands operands = GraftOperandsOf(C);

  PetscFunctionBegin;
  *device = NULL;
  for (const Mat *A = operands.list; *A && !*device; A++) {
    if (GraftIsResident(*A)) PetscCall(GraftMatDevice(*A, device));
  }
  for (const Mat *A = operands.list; *A && !*device; A++) PetscCall(GraftMatDevice(*A, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetOperands(Mat C, GraftDevice device, GraftSparse sparse[3])
{
  const GraftOperands operands = GraftOperandsOf(C);
  Context            *context  = C->product->data;

  PetscFunctionBegin;
  for (int k = 0; operands.list[k]; k++) {
    GraftDevice home;

    PetscCheck(operands.list[k]->assembled, PetscObjectComm((PetscObject)C), PETSC_ERR_ARG_WRONGSTATE, "An operand is not assembled");
    PetscCall(GraftMatDevice(operands.list[k], &home));
    if (home == device) {
      PetscCall(GraftMatGetSparse(operands.list[k], &sparse[k]));
    } else if (k > 0 && operands.list[k] == operands.list[k - 1]) {
      sparse[k] = sparse[k - 1];
    } else {
      PetscCall(GraftMirrorOther(operands.list[k], device, &context->copies[k]));
      sparse[k] = context->copies[k].sparse;
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* MAT_FORCE_DIAGONAL_ENTRIES asks for zeros where the product has no diagonal entry. C then gets a new pattern each time. */
static PetscErrorCode Deliver(Mat C, GraftSparse product)
{
  GraftAutoSparse result = GraftSparseReference(product);
  PetscBool       square = PETSC_FALSE;

  PetscFunctionBegin;
  if (C->force_diagonals) PetscCall(PetscLayoutCompare(result->rows, result->columns, &square));
  if (C->force_diagonals && (square || !result->ghosts)) PetscCall(GraftSparseAddToDiagonal(&result, result->rows->n, NULL, 0));
  PetscCall(GraftProductDeliver(C, result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The pattern is found again if that of an operand has changed, where stock PETSc would go wrong. */
static PetscErrorCode Compute(Mat C, bool with_values)
{
  GraftScopeBegin(scope, NULL, "MatProduct");
  Context    *context     = C->product->data;
  GraftChain *chain       = &context->chain;
  GraftSparse operands[3] = {NULL, NULL, NULL};
  bool        fits;

  PetscFunctionBegin;
  PetscCall(GraftProductDevice(C, &scope.device));
  if (!scope.device) PetscCall(GraftDeviceGet(NULL, &scope.device));
  PetscCall(GetOperands(C, scope.device, operands));
  PetscCall(GraftChainFits(chain, operands, &fits));
  if (!fits) {
    GraftChainDestroy(chain);
    const PetscErrorCode error = GraftChainCreate(C->product->type, operands, &context->options, chain);

    if (error) GraftChainDestroy(chain);
    PetscCall(error);
  }
  if (with_values && !context->pattern_only) PetscCall(GraftChainApply(chain, operands));
  else PetscCall(GraftSparseMap(chain->result, GRAFT_MAP_FILL, context->pattern_only ? 1 : 0, NULL));
  PetscCall(Deliver(C, chain->result));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductNumeric_Graft(Mat C)
{
  Context *context = C->product->data;

  PetscFunctionBegin;
  PetscCheck(context, PetscObjectComm((PetscObject)C), PETSC_ERR_ORDER, "Call MatProductSymbolic() before MatProductNumeric()");
  if (!context->is_fresh) PetscCall(Compute(C, true));
  context->is_fresh = PETSC_FALSE;
  if (GraftIsMirrored(C)) PetscCall(GraftMirrorExpectStateIncrease(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Under MatMatMult() and its kin the numeric phase follows at once, so a mirrored result need come to the host only once. */
PetscErrorCode MatProductSymbolic_Graft(Mat C)
{
  Mat_Product *product = C->product;
  Context     *context;

  PetscFunctionBegin;
  PetscCall(PetscNew(&context));
  product->data        = context;
  PetscErrorCode error = ReadOptions(C, context);

  if (!error) error = Compute(C, product->api_user);
  C->ops->productsymbolic = MatProductSymbolic_Graft; /* setting a type has cleared it */
  if (error) {                                        /* PETSc allows another try only without data */
    product->data = NULL;
    PetscCall(ContextDestroy(context));
  }
  PetscCall(error);
  product->destroy       = MatProductDataDestroy_Graft;
  context->is_fresh      = product->api_user;
  C->ops->productnumeric = MatProductNumeric_Graft;
  PetscFunctionReturn(PETSC_SUCCESS);
}
