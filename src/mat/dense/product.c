/* Products with a densegraft operand, behind PETSc's MatProduct. */
#include "mat/dense/impl.h"
#include "mat/product/matproduct.h"
#include "mat/resident/resident.h"
#include "sys/cleanup.h"
#include "sys/usage.h"

typedef struct {
  GraftRowExchange exchange;
  PetscLayout      b_rows; /* that the exchange was made for */
  GraftSpmmPlans   plans;
} Context;

static PetscErrorCode MatProductDataDestroy_DenseGraft(void *argument)
{
  Context *context = GraftProductContext(argument);

  PetscFunctionBegin;
  GraftSpmmPlansDestroy(&context->plans);
  PetscCall(GraftRowExchangeDestroy(&context->exchange));
  PetscCall(PetscLayoutDestroy(&context->b_rows));
  PetscCall(PetscFree(context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The layouts of op(A) and op(B). */
typedef struct {
  PetscLayout rows, left_inner, right_inner, columns;
} Layouts;

static Layouts LayoutsOf(const Mat_Product *product)
{
  Mat A = product->A, B = product->B;

  if (product->type == MATPRODUCT_AtB) return (Layouts){A->cmap, A->rmap, B->rmap, B->cmap};
  if (product->type == MATPRODUCT_ABt) return (Layouts){A->rmap, A->cmap, B->cmap, B->rmap};
  return (Layouts){A->rmap, A->cmap, B->rmap, B->cmap};
}

/* PETSc does not check the operands of a product that is reused. Every rank has all columns, so their layout does not matter. */
static PetscErrorCode CheckShapes(Mat C)
{
  const Mat_Product *product = C->product;
  const Layouts      layouts = LayoutsOf(product);
  Mat                A = product->A, B = product->B;
  MPI_Comm           comm = PetscObjectComm((PetscObject)C);
  char               shapes[160];

  PetscFunctionBegin;
  PetscCheck(C != A && C != B, comm, PETSC_ERR_ARG_IDN, "A product cannot overwrite one of its operands");
  PetscCall(PetscSNPrintf(shapes, sizeof(shapes), "%s with A %" PetscInt_FMT "x%" PetscInt_FMT " and B %" PetscInt_FMT "x%" PetscInt_FMT,
                          MatProductTypes[product->type], A->rmap->N, A->cmap->N, B->rmap->N, B->cmap->N));
  PetscCheck(layouts.left_inner->N == layouts.right_inner->N, comm, PETSC_ERR_ARG_SIZ, "The shapes do not fit in %s", shapes);
  PetscCheck(C->rmap->N == layouts.rows->N && C->cmap->N == layouts.columns->N, comm, PETSC_ERR_ARG_SIZ,
             "A result of %" PetscInt_FMT "x%" PetscInt_FMT " does not fit %s", C->rmap->N, C->cmap->N, shapes);
  const bool inner_fits = product->type == MATPRODUCT_ABt || GraftLayoutsAreSplitAlike(layouts.left_inner, layouts.right_inner);

  PetscCheck(inner_fits && GraftLayoutsAreSplitAlike(C->rmap, layouts.rows), comm, PETSC_ERR_ARG_SIZ,
             "The matrices are split differently among the ranks in %s", shapes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A result may be reused for operands of another inner size. Given the result, the rows of B settle who exchanges what. */
static PetscErrorCode DropOutdatedExchange(Context *context, Mat B)
{
  PetscFunctionBegin;
  if (context->b_rows && GraftLayoutsAreSplitAlike(context->b_rows, B->rmap)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftRowExchangeDestroy(&context->exchange));
  PetscCall(GraftLayoutCopy(B->rmap, &context->b_rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyOnDevice(Mat C, GraftDevice device, GraftSparse sparse)
{
  GraftScopeBegin(scope, device, "MatProduct");
  const Mat_Product *product    = C->product;
  Context           *context    = product->data;
  const bool         transposes = product->type == MATPRODUCT_AtB;
  GraftDenseProduct  dense      = {.device = device, .type = product->type, .exchanged = transposes ? C->rmap : product->B->rmap};

  PetscFunctionBegin;
  PetscCall(DropOutdatedExchange(context, product->B));
  if (!sparse) PetscCall(GraftDenseOpen(&scope, product->A, GRAFT_READ, &dense.a));
  PetscCall(GraftDenseOpen(&scope, product->B, GRAFT_READ, &dense.b));
  PetscCall(GraftDenseOpen(&scope, C, GRAFT_WRITE, &dense.c));
  if (sparse) PetscCall(GraftSparseMultiplyDense(sparse, transposes, dense.b, dense.c, &context->plans, &context->exchange));
  else PetscCall(GraftDenseMultiply(&dense, &context->exchange));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetStockOperand(Mat A, Mat *stock)
{
  PetscFunctionBegin;
  if (GraftIsDense(A)) PetscFunctionReturn(MatConvert(A, MATDENSE, MAT_INITIAL_MATRIX, stock));
  PetscCall(PetscObjectReference((PetscObject)A));
  *stock = A;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyOnHost(Mat C)
{
  GraftAutoMat a = NULL;
  GraftAutoMat b = NULL;
  GraftAutoMat c = NULL;

  PetscFunctionBegin;
  GraftCountFallback("MatProduct");
  PetscCall(GetStockOperand(C->product->A, &a));
  PetscCall(GetStockOperand(C->product->B, &b));
  PetscCall(MatProductCreate(a, b, NULL, &c));
  PetscCall(MatProductSetType(c, C->product->type));
  PetscCall(MatProductSetFromOptions(c));
  PetscCall(MatProductSymbolic(c));
  PetscCall(MatProductNumeric(c));
  PetscCall(GraftIsDense(C) ? GraftDenseCopy(c, C) : MatCopy(c, C, SAME_NONZERO_PATTERN));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductNumeric_DenseGraft(Mat C)
{
  const Mat_Product *product = C->product;
  GraftSparse        sparse  = NULL;
  GraftDevice        device  = NULL;
  PetscBool          a_is_dense, b_is_dense;

  PetscFunctionBegin;
  PetscCheck(product->data, PetscObjectComm((PetscObject)C), PETSC_ERR_ORDER, "Call MatProductSymbolic() before MatProductNumeric()");
  PetscCall(CheckShapes(C));
  PetscCall(GraftIsAnyDense(product->A, &a_is_dense));
  PetscCall(GraftIsAnyDense(product->B, &b_is_dense));
  if (a_is_dense && b_is_dense) PetscCall(GraftMatDevice(GraftIsDense(product->A) ? product->A : product->B, &device));
  else if (b_is_dense && product->type != MATPRODUCT_ABt) PetscCall(GraftMatGetSparse(product->A, &sparse));
  if (sparse) device = sparse->device;
  PetscCall(device ? MultiplyOnDevice(C, device, sparse) : MultiplyOnHost(C));
  C->assembled = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first densegraft operand, or NULL. */
static Mat DenseOperand(Mat C)
{
  const GraftOperands operands = GraftOperandsOf(C);
  const Mat          *A        = operands.list;

  while (*A && !GraftIsDense(*A)) A++;
  return *A;
}

PetscErrorCode GraftDenseSetUpResult(Mat C, PetscLayout rows, PetscLayout columns)
{
  PetscErrorCode (*const symbolic)(Mat) = C->ops->productsymbolic;
  PetscBool is_dense;

  PetscFunctionBegin;
  PetscCall(GraftIsAnyDense(C, &is_dense));
  if (is_dense && C->preallocated) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftLayoutCopy(rows, &C->rmap));
  PetscCall(GraftLayoutCopy(columns, &C->cmap));
  const PetscErrorCode error = is_dense ? PETSC_SUCCESS : GraftDenseSetTypeLike(C, DenseOperand(C));

  C->ops->productsymbolic = symbolic; /* setting a type clears it, even if that fails */
  PetscCall(error);
  PetscCall(MatSetUp(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatProductSymbolic_DenseGraft(Mat C)
{
  Mat_Product  *product = C->product;
  const Layouts layouts = LayoutsOf(product);
  Context      *context;

  PetscFunctionBegin;
  PetscCall(GraftDenseSetUpResult(C, layouts.rows, layouts.columns));
  PetscCall(PetscNew(&context));
  product->data          = context;
  product->destroy       = MatProductDataDestroy_DenseGraft;
  C->ops->productnumeric = MatProductNumeric_DenseGraft;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsSparse(Mat A)
{
  return GraftIsAIJ(A) || GraftIsResident(A);
}

/* With a sparse operand, these are the products that stock PETSc has. It multiplies any other matrix by one column after another. */
static PetscErrorCode IsSupported(const Mat_Product *product, bool *is_supported)
{
  PetscBool a_is_dense, b_is_dense;

  PetscFunctionBegin;
  PetscCall(GraftIsAnyDense(product->A, &a_is_dense));
  PetscCall(GraftIsAnyDense(product->B, &b_is_dense));
  if (IsSparse(product->A)) *is_supported = product->type != MATPRODUCT_ABt || product->A->rmap->size == 1;
  else if (IsSparse(product->B)) *is_supported = product->type == MATPRODUCT_AB;
  else *is_supported = a_is_dense && b_is_dense;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseProductSetFromOptions(Mat C)
{
  const MatProductType type         = C->product->type;
  bool                 is_supported = false;

  PetscFunctionBegin;
  if (!DenseOperand(C)) PetscFunctionReturn(PETSC_SUCCESS);
  if (type == MATPRODUCT_PtAP || type == MATPRODUCT_RARt || type == MATPRODUCT_ABC) {
    C->ops->productsymbolic = MatProductSymbolic_DenseTriple;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(IsSupported(C->product, &is_supported));
  if (is_supported) C->ops->productsymbolic = MatProductSymbolic_DenseGraft;
  PetscFunctionReturn(PETSC_SUCCESS);
}
