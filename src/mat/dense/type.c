/* The lifecycle of densegraft: its names and devices, and conversion to and from other types. */
#include "mat/dense/impl.h"
#include "mat/mat.h"
#include "sys/cleanup.h"

static GraftStockDense sequential, parallel;

/* The last two are for a PETSc that lacks them. */
static const struct {
  MatType         root, seq_name, mpi_name;
  GraftDeviceType device;
} families[] = {
    {MATDENSEGRAFT, MATSEQDENSEGRAFT, MATMPIDENSEGRAFT, NULL},
    {"densecuda", "seqdensecuda", "mpidensecuda", GRAFTCUDA},
    {"densehip", "seqdensehip", "mpidensehip", GRAFTHIP},
};

static size_t FamilyOf(MatType type)
{
  size_t k = PETSC_STATIC_ARRAY_LENGTH(families) - 1;

  while (k > 0 && !strstr(type, families[k].root)) k--;
  return k;
}

static PetscErrorCode MatDestroy_DenseGraft(Mat);

bool GraftIsDense(Mat A)
{
  return A->ops->destroy == MatDestroy_DenseGraft;
}

PetscErrorCode GraftIsAnyDense(Mat A, PetscBool *is_dense)
{
  return PetscObjectBaseTypeCompareAny((PetscObject)A, is_dense, MATSEQDENSE, MATMPIDENSE, "");
}

/* Stock code makes the local part of an MPI matrix, and its products may make it a stock matrix again. */
PetscErrorCode GraftDenseLocal(Mat A, Mat *local)
{
  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(A, local));
  PetscCheck(*local, PETSC_COMM_SELF, PETSC_ERR_ORDER, "The matrix has no array yet: call MatSetUp() first");
  if (!GraftIsDense(*local)) PetscCall(GraftDenseSubclass(*local, ((PetscObject)A)->type_name, GraftDenseState(A)->device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseGetDevice(Mat A, GraftDevice *device)
{
  Mat local;

  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  GraftBuffer buffer = local && GraftIsDense(local) ? GraftDenseState(local)->range.buffer : NULL;

  *device = buffer ? buffer->device : GraftDenseState(A)->device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseSetDevice(Mat A, GraftDevice device)
{
  Mat local;

  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  if (local && GraftIsDense(local)) {
    Mat_DenseGraft *state = GraftDenseState(local);

    if (state->range.buffer) PetscCall(GraftBufferSetDevice(state->range.buffer, device));
    if (state->unplaced.buffer) PetscCall(GraftBufferSetDevice(state->unplaced.buffer, device));
    state->device = device;
  }
  GraftDenseState(A)->device = device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseSetTypeLike(Mat A, Mat model)
{
  GraftDevice device = NULL;

  PetscFunctionBegin;
  PetscCall(GraftDenseGetDevice(model, &device));
  PetscCall(MatSetType(A, GraftDenseState(model)->is_mpi ? MATMPIDENSE : MATSEQDENSE));
  PetscCall(GraftDenseSubclass(A, ((PetscObject)model)->type_name, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseOverride(Mat A, const char name[], void (*method)(void), bool present)
{
  PetscFunctionBegin;
  if (!present) PetscCall(PetscFunctionListFind(GraftDenseState(A)->stock->methods, name, &method));
  PetscCall(PetscObjectComposeFunction((PetscObject)A, name, method));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The object's own option comes first, then the device that its type names, then the default. */
static PetscErrorCode ChooseDevice(Mat A, MatType type, GraftDevice *device)
{
  PetscFunctionBegin;
  *device = NULL;
  PetscCall(GraftDeviceGetFromOption((PetscObject)A, "-mat_graft_device", device));
  if (!*device) PetscCall(GraftDeviceGet(families[FamilyOf(type)].device, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc finds its converters by the name of the source's type, so they are given a stock matrix. */
static PetscErrorCode MatConvert_DenseGraft(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  PetscBool    is_dense = PETSC_FALSE;
  GraftAutoMat stock    = NULL;

  PetscFunctionBegin;
  if (reuse == MAT_REUSE_MATRIX) PetscCall(GraftIsAnyDense(*B, &is_dense));
  if (is_dense) PetscFunctionReturn(GraftDenseCopy(A, *B));
  if (reuse == MAT_INPLACE_MATRIX) {
    PetscCall(GraftDenseRevert(A));
    PetscFunctionReturn(MatConvert(A, type, reuse, B));
  }
  PetscCall(MatCreate(PetscObjectComm((PetscObject)A), &stock));
  PetscCall(GraftLayoutCopy(A->rmap, &stock->rmap));
  PetscCall(GraftLayoutCopy(A->cmap, &stock->cmap));
  PetscCall(MatSetType(stock, GraftDenseState(A)->is_mpi ? MATMPIDENSE : MATSEQDENSE));
  PetscCall(MatSetUp(stock));
  PetscCall(GraftDenseCopy(A, stock));
  if (reuse == MAT_INITIAL_MATRIX && (strcmp(type, MATDENSE) == 0 || strcmp(type, ((PetscObject)stock)->type_name) == 0)) {
    *B = GraftTake(&stock);
  } else PetscCall(MatConvert(stock, type, reuse, B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatConvertFrom_DenseGraft(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  GraftDevice  device = NULL;
  PetscBool    is_dense;
  GraftAutoMat stock = NULL;

  PetscFunctionBegin;
  if (reuse != MAT_REUSE_MATRIX) {
    PetscCall(ChooseDevice(A, type, &device));
    if (!families[FamilyOf(type)].device && GraftMatIsNamed(A)) PetscCall(GraftMatDevice(A, &device));
    PetscCall(MatConvert(A, MATDENSE, reuse, B));
    PetscFunctionReturn(GraftDenseSubclass(*B, type, device));
  }
  PetscCall(GraftIsAnyDense(A, &is_dense));
  if (is_dense) PetscFunctionReturn(GraftDenseCopy(A, *B));
  PetscCall(MatConvert(A, MATDENSE, MAT_INITIAL_MATRIX, &stock));
  PetscCall(GraftDenseCopy(stock, *B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetFromOptions_DenseGraft(Mat A, PETSC_UNUSED GraftOptionItems items)
{
  return GraftMatSetDeviceFromOptions(A);
}

static PetscErrorCode SetOperations(Mat A, bool present)
{
  PetscFunctionBegin;
  GraftDenseSetOp(A, destroy, MatDestroy_DenseGraft, present);
  GraftDenseSetOp(A, convert, MatConvert_DenseGraft, present);
  GraftDenseSetOp(A, convertfrom, MatConvertFrom_DenseGraft, present);
  GraftDenseSetOp(A, setfromoptions, MatSetFromOptions_DenseGraft, present);
  GraftDenseSetOp(A, getvecs, MatCreateVecs_Graft, present);
  GraftDenseSetOp(A, productsetfromoptions, MatProductSetFromOptions_Graft, present);
  GraftDenseSetAlgebraOps(A, present);
  GraftDenseSetMultiplyOps(A, present);
  PetscCall(GraftDenseSetStorageOps(A, present));
  PetscCall(GraftDenseSetAccessOps(A, present));
  PetscCall(GraftDenseSetViewOps(A, present));
  PetscCall(GraftDenseSetHostOps(A, present));
  PetscCall(GraftMatOfferProducts(A, present));
  PetscCall(MatSetVecType(A, present ? VECGRAFT : VECSTANDARD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Attach(Mat A, bool is_mpi, MatType type, GraftDevice device)
{
  Mat_DenseGraft *state;

  PetscFunctionBegin;
  PetscCall(PetscNew(&state));
  *state                     = (Mat_DenseGraft){.stock = is_mpi ? &parallel : &sequential, .is_mpi = is_mpi, .device = device};
  A->spptr                   = state;
  const PetscErrorCode error = !is_mpi && A->preallocated ? GraftDenseTakeArray(A) : PETSC_SUCCESS;

  if (error) PetscCall(PetscFree(A->spptr));
  PetscCall(error);
  PetscCall(SetOperations(A, true));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, is_mpi ? families[FamilyOf(type)].mpi_name : families[FamilyOf(type)].seq_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseSubclass(Mat A, MatType type, GraftDevice device)
{
  Mat local;

  PetscFunctionBegin;
  PetscCall(MatDenseGetLocalMatrix(A, &local));
  if (local) PetscCall(Attach(local, false, type, device));
  if (local != A) PetscCall(Attach(A, true, type, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Detach(Mat A)
{
  Mat_DenseGraft *state = GraftDenseState(A);

  PetscFunctionBegin;
  PetscCall(SetOperations(A, false));
  PetscCall(GraftDenseReleaseFactors(A));
  PetscCall(VecDestroy(&state->column));
  PetscCall(MatDestroy(&state->submatrix));
  PetscCall(MatDestroy(&state->diagonal_block));
  PetscCall(GraftRowExchangeDestroy(&state->exchange));
  PetscCall(GraftBufferDestroy(&state->range.buffer));
  PetscCall(GraftBufferDestroy(&state->unplaced.buffer));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, state->is_mpi ? MATMPIDENSE : MATSEQDENSE));
  PetscCall(PetscFree(A->spptr));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseRevert(Mat A)
{
  Mat local;

  PetscFunctionBegin;
  PetscCall(GraftDenseCheckNotLent(A));
  PetscCall(GraftDenseLocal(A, &local));
  PetscCall(GraftDenseReturnArray(local));
  PetscCall(Detach(local));
  if (local != A) PetscCall(Detach(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDestroy_DenseGraft(Mat A)
{
  PetscFunctionBegin;
  PetscCall(Detach(A));
  PetscUseTypeMethod(A, destroy);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  MATDENSEGRAFT - A stock dense matrix whose array moves between the host and a device as it is needed: `MATSEQDENSEGRAFT` on one rank,
  and `MATMPIDENSEGRAFT` on several.

  Options Database Key:
. -mat_graft_device NAME - the device of this matrix, as for `GraftMatSetDevice()`

  Note:
  `GraftMatDenseGetDeviceArray()` gives the entries to a kernel of your own.
M*/
static PetscErrorCode Create(Mat A, const GraftStockDense *stock, size_t family)
{
  GraftDevice device = NULL;

  PetscFunctionBegin;
  PetscCall(ChooseDevice(A, families[family].root, &device));
  PetscCall(stock->create(A));
  PetscCall(GraftDenseSubclass(A, families[family].root, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc does not tell a constructor which type it makes, so each has its own. */
#define DEFINE_CONSTRUCTORS(name, family) \
  static PetscErrorCode MatCreate_Seq##name(Mat A) \
  { \
    return Create(A, &sequential, family); \
  } \
  static PetscErrorCode MatCreate_MPI##name(Mat A) \
  { \
    return Create(A, &parallel, family); \
  }
DEFINE_CONSTRUCTORS(DenseGraft, 0)
DEFINE_CONSTRUCTORS(DenseGraftCUDA, 1)
DEFINE_CONSTRUCTORS(DenseGraftHIP, 2)

static PetscErrorCode StudyStock(MatType type, GraftStockDense *stock)
{
  Mat specimen;

  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(MatList, type, &stock->create));
  PetscCall(MatCreate(PETSC_COMM_SELF, &specimen));
  PetscCall(MatSetType(specimen, type));
  stock->ops = *specimen->ops;
  PetscCall(PetscFunctionListDuplicate(((PetscObject)specimen)->qlist, &stock->methods));
  PetscCall(MatDestroy(&specimen));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GraftDenseFinalize(void)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListDestroy(&sequential.methods));
  PetscCall(PetscFunctionListDestroy(&parallel.methods));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseRegister(void)
{
  PetscFunctionBegin;
  PetscCall(StudyStock(MATSEQDENSE, &sequential));
  PetscCall(StudyStock(MATMPIDENSE, &parallel));
  PetscCall(PetscRegisterFinalize(GraftDenseFinalize));
  PetscCall(GraftMatRegisterPair(families[0].root, MatCreate_SeqDenseGraft, MatCreate_MPIDenseGraft));
  PetscCall(GraftMatRegisterPair(families[1].root, MatCreate_SeqDenseGraftCUDA, MatCreate_MPIDenseGraftCUDA));
  PetscCall(GraftMatRegisterPair(families[2].root, MatCreate_SeqDenseGraftHIP, MatCreate_MPIDenseGraftHIP));
  PetscFunctionReturn(PETSC_SUCCESS);
}
