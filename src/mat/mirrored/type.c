/* The mirrored types: their names, construction on top of stock AIJ, and conversion from and to it. */
#include "mat/mat.h"
#include "mat/mirrored/stock.h"

#define MATAIJCUDA "aijcusparse"
#define MATAIJHIP  "aijhipsparse"

static GraftStockAIJ sequential = {.prefix = "seq"}, parallel = {.prefix = "mpi"};

const GraftStockAIJ *GraftStockOf(Mat A)
{
  return GraftHasMPIType(A) ? &parallel : &sequential;
}

bool GraftMirrorIsNamed(Mat A)
{
  MatType type = ((PetscObject)A)->type_name;

  return strstr(type, MATAIJGRAFT) || strstr(type, MATAIJCUDA) || strstr(type, MATAIJHIP);
}

/* "aijgraft" for "mpiaijgraft", and for itself. */
static const char *RootOf(MatType type)
{
  return strstr(type, MATAIJ);
}

static PetscErrorCode Rename(Mat A, MatType root)
{
  char name[64];

  PetscFunctionBegin;
  PetscCall(PetscSNPrintf(name, sizeof(name), "%s%s", GraftStockOf(A)->prefix, root));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatConvert_AIJ_Mirrored(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  PetscFunctionBegin;
  if (reuse == MAT_REUSE_MATRIX) PetscFunctionReturn(MatCopy(A, *B, SAME_NONZERO_PATTERN));
  if (reuse == MAT_INITIAL_MATRIX) PetscCall(MatDuplicate(A, MAT_COPY_VALUES, B));
  PetscCall(strcmp(RootOf(type), MATAIJ) == 0 ? GraftMirrorRevert(*B) : GraftMirrorSubclass(*B, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc asks both the source and a matrix of the target type for a converter. */
static PetscErrorCode ComposeConverters(Mat A, const GraftStockAIJ *stock, bool present)
{
  static const char *const roots[] = {MATAIJGRAFT, MATAIJCUDA, MATAIJHIP};
  const char              *prefix  = stock->prefix;
  char                     name[64];

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(roots); k++) {
    if (present && strcmp(RootOf(((PetscObject)A)->type_name), roots[k]) != 0) continue;
    PetscCall(PetscSNPrintf(name, sizeof(name), "MatConvert_%saij_%s%s_C", prefix, prefix, roots[k]));
    PetscCall(PetscObjectComposeFunction((PetscObject)A, name, present ? MatConvert_AIJ_Mirrored : NULL));
    PetscCall(PetscSNPrintf(name, sizeof(name), "MatConvert_%s%s_%saij_C", prefix, roots[k], prefix));
    PetscCall(PetscObjectComposeFunction((PetscObject)A, name, present ? MatConvert_AIJ_Mirrored : NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Destroy(Mat A, const GraftStockAIJ *stock)
{
  PetscFunctionBegin;
  PetscCall(GraftMirrorDiscard(A));
  if (A->defaultvectype && strcmp(A->defaultvectype, VECGRAFT) == 0) PetscCall(MatSetVecType(A, VECSTANDARD));
  PetscCall(ComposeConverters(A, stock, false));
  PetscCall(GraftMatOfferProducts(A, false));
  PetscCall(stock->ops.destroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The destructor may run when the type's name is already gone, so each stock type has its own. */
static PetscErrorCode MatDestroy_MirroredSeq(Mat A)
{
  return Destroy(A, &sequential);
}

static PetscErrorCode MatDestroy_MirroredMPI(Mat A)
{
  return Destroy(A, &parallel);
}

static PetscErrorCode RememberStock(Mat A, GraftStockAIJ *stock)
{
  PetscFunctionBegin;
  stock->ops = *A->ops;
  PetscCall(PetscObjectQueryFunction((PetscObject)A, "MatRetrieveValues_C", &stock->retrieve_values));
  PetscCall(PetscObjectQueryFunction((PetscObject)A, "MatSetPreallocationCOO_C", &stock->preallocate_coo));
  PetscCall(PetscObjectQueryFunction((PetscObject)A, "MatSetValuesCOO_C", &stock->set_values_coo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorSubclass(Mat A, MatType type)
{
  const GraftStockAIJ *stock = GraftStockOf(A);

  PetscFunctionBegin;
  PetscCall(Rename(A, type ? RootOf(type) : MATAIJ));
  PetscCall(GraftMirrorSetOperations(A, true));
  A->ops->destroy = stock == &parallel ? MatDestroy_MirroredMPI : MatDestroy_MirroredSeq;
  if (!type) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ComposeConverters(A, stock, true));
  PetscCall(MatSetVecType(A, VECGRAFT));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorRevert(Mat A)
{
  const GraftStockAIJ *stock = GraftStockOf(A);

  PetscFunctionBegin;
  PetscCall(GraftMirrorDiscard(A));
  PetscCall(ComposeConverters(A, stock, false));
  PetscCall(Rename(A, MATAIJ));
  PetscCall(MatSetVecType(A, VECSTANDARD));
  PetscCall(GraftMirrorSetOperations(A, graft_settings.takeover));
  if (!graft_settings.takeover) A->ops->destroy = stock->ops.destroy;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorInherit(Mat from, Mat to)
{
  GraftMirror *mirror;
  PetscBool    is_stock;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)to, &is_stock, MATSEQAIJ, MATMPIAIJ, ""));
  if (is_stock && GraftMirrorIsNamed(from)) PetscCall(GraftMirrorSubclass(to, ((PetscObject)from)->type_name));
  PetscCall(GraftMirrorGet(from, &mirror));
  if (mirror->device && GraftIsMirrored(to)) PetscCall(GraftMirrorSetDevice(to, mirror->device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Create(Mat A, const GraftStockAIJ *stock, MatType root, GraftDeviceType required)
{
  GraftDevice device;

  PetscFunctionBegin;
  if (required) PetscCall(GraftDeviceGet(required, &device));
  PetscCall(stock->create(A));
  PetscCall(GraftMirrorSubclass(A, root));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_TakenSeqAIJ(Mat A)
{
  return Create(A, &sequential, NULL, NULL);
}

static PetscErrorCode MatCreate_TakenMPIAIJ(Mat A)
{
  return Create(A, &parallel, NULL, NULL);
}

/*MC
  MATAIJGRAFT - A stock AIJ matrix with a copy on a device: `MATSEQAIJGRAFT` on one rank, and `MATMPIAIJGRAFT` on several.

  Options Database Key:
. -mat_graft_device NAME - the device of this matrix, as for `GraftMatSetDevice()`

  Note:
  The host's arrays are always valid, so a sparse product of this type is downloaded. `MATGRAFT` avoids that.
M*/
static PetscErrorCode MatCreate_SeqAIJGraft(Mat A)
{
  return Create(A, &sequential, MATAIJGRAFT, NULL);
}

static PetscErrorCode MatCreate_MPIAIJGraft(Mat A)
{
  return Create(A, &parallel, MATAIJGRAFT, NULL);
}

static PetscErrorCode MatCreate_SeqAIJGraftCUDA(Mat A)
{
  return Create(A, &sequential, MATAIJCUDA, GRAFTCUDA);
}

static PetscErrorCode MatCreate_MPIAIJGraftCUDA(Mat A)
{
  return Create(A, &parallel, MATAIJCUDA, GRAFTCUDA);
}

static PetscErrorCode MatCreate_SeqAIJGraftHIP(Mat A)
{
  return Create(A, &sequential, MATAIJHIP, GRAFTHIP);
}

static PetscErrorCode MatCreate_MPIAIJGraftHIP(Mat A)
{
  return Create(A, &parallel, MATAIJHIP, GRAFTHIP);
}

/* The stock operations are read from a specimen, since a matrix that is converted later may have had them changed. */
static PetscErrorCode StudyStock(MatType type, GraftStockAIJ *stock)
{
  Mat specimen;

  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(MatList, type, &stock->create));
  PetscCall(MatCreate(PETSC_COMM_SELF, &specimen));
  PetscCall(MatSetType(specimen, type));
  PetscCall(RememberStock(specimen, stock));
  PetscCall(MatDestroy(&specimen));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorRegister(void)
{
  PetscFunctionBegin;
  PetscCall(StudyStock(MATSEQAIJ, &sequential));
  PetscCall(StudyStock(MATMPIAIJ, &parallel));
  PetscCall(GraftMatRegisterPair(MATAIJGRAFT, MatCreate_SeqAIJGraft, MatCreate_MPIAIJGraft));
  PetscCall(GraftMatRegisterPair(MATAIJCUDA, MatCreate_SeqAIJGraftCUDA, MatCreate_MPIAIJGraftCUDA));
  PetscCall(GraftMatRegisterPair(MATAIJHIP, MatCreate_SeqAIJGraftHIP, MatCreate_MPIAIJGraftHIP));
  if (!graft_settings.takeover) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatRegister(MATSEQAIJ, MatCreate_TakenSeqAIJ));
  PetscCall(MatRegister(MATMPIAIJ, MatCreate_TakenMPIAIJ));
  PetscFunctionReturn(PETSC_SUCCESS);
}
