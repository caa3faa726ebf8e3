/* What is common to resident, mirrored and dense matrices: devices, vectors, conversion to other types, and registration. */
#include "mat/mat.h"
#include "mat/dense/dense.h"
#include "mat/mirrored/mirror.h"
#include "mat/resident/resident.h"
#include "sys/agree.h"
#include "sys/cleanup.h"
#include "sys/usage.h"
#include "vec/vec.h"

PetscErrorCode GraftMatDevice(Mat A, GraftDevice *device)
{
  PetscFunctionBegin;
  *device = NULL;
  if (GraftIsResident(A)) PetscCall(GraftResidentGetDevice(A, device));
  else if (GraftIsMirrored(A)) PetscCall(GraftMirrorGetDevice(A, device));
  else if (GraftIsDense(A)) PetscCall(GraftDenseGetDevice(A, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMatGetSparse(Mat A, GraftSparse *sparse)
{
  PetscFunctionBegin;
  *sparse = NULL;
  if (GraftIsResident(A)) PetscCall(GraftResidentGetSparse(A, sparse));
  else if (GraftIsMirrored(A)) PetscCall(GraftMirrorGetSparse(A, sparse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool GraftMatMultipliesBySparse(Mat A)
{
  return A->ops->mult == MatMult_Graft || A->ops->mult == MatMult_Mirrored;
}

bool GraftMatIsNamed(Mat A)
{
  return GraftIsResident(A) || GraftIsDense(A) || (GraftIsMirrored(A) && GraftMirrorIsNamed(A));
}

PetscErrorCode GraftMatAsAIJ(Mat A, const char name[], Mat *aij)
{
  PetscFunctionBegin;
  *aij = A;
  if (GraftIsResident(A)) PetscCall(GraftResidentGetHost(A, name, aij));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An AIJ matrix that equals any matrix. If one had to be made, it is also `converted`, for the caller to destroy. */
static PetscErrorCode GetUploadSource(Mat A, Mat *aij, Mat *converted)
{
  PetscFunctionBegin;
  PetscCall(GraftMatAsAIJ(A, "Change of device", aij));
  if (GraftIsAIJ(*aij)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, converted));
  *aij = *converted;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSparseCreateFromMat(Mat A, GraftDevice device, GraftSparse *copy)
{
  GraftDevice  present;
  GraftSparse  sparse;
  GraftAutoMat converted = NULL;

  PetscFunctionBegin;
  PetscCall(GraftMatDevice(A, &present));
  if (GraftIsResident(A) && present == device) {
    PetscCall(GraftResidentGetSparse(A, &sparse));
    GraftCallAgreed(sparse->comm, GraftSparseDuplicate(sparse, PETSC_TRUE, copy));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(GetUploadSource(A, &A, &converted));
  PetscCall(GraftAIJUpload(A, device, PETSC_FALSE, copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A stock matrix does not report every change, so its values are uploaded each time. */
PetscErrorCode GraftMirrorOther(Mat A, GraftDevice device, GraftMirror *copy)
{
  GraftAutoMat converted = NULL;

  PetscFunctionBegin;
  PetscCall(GetUploadSource(A, &A, &converted));
  if (copy->device != device) GraftSparseDestroy(&copy->sparse);
  if (converted) copy->must_own = PETSC_TRUE;
  copy->device = device;
  copy->owner  = NULL;
  PetscCall(GraftMirrorUpdate(A, copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The mapping is hidden, since only some versions of PETSc take a reference to it. */
PetscErrorCode GraftLayoutCopy(PetscLayout from, PetscLayout *to)
{
  struct _n_PetscLayout unmapped = *from;
  PetscLayout           copy     = NULL;

  PetscFunctionBegin;
  unmapped.mapping = NULL;
  PetscCall(PetscLayoutDuplicate(&unmapped, &copy));
  PetscCall(PetscLayoutDestroy(to));
  *to = copy;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateVec(Mat A, GraftDevice device, PetscLayout layout, Vec *v)
{
  const PetscBool named  = (PetscBool)GraftMatIsNamed(A);
  PetscBool       wanted = named;

  PetscFunctionBegin;
  if (!named) PetscCall(GraftIsLargeEnough(layout->comm, layout->N, &wanted));
  if (device && wanted && strcmp(A->defaultvectype, named ? VECGRAFT : VECSTANDARD) == 0) {
    PetscFunctionReturn(GraftVecCreate(layout, device, named, v));
  }
  PetscCall(VecCreate(layout->comm, v));
  PetscCall(VecSetLayout(*v, layout));
  PetscCall(VecSetType(*v, A->defaultvectype));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MatCreateVecs_Graft(Mat A, Vec *right, Vec *left)
{
  GraftAutoVec first = NULL;
  GraftDevice  device;

  PetscFunctionBegin;
  PetscCheck((!right || A->cmap->n >= 0) && (!left || A->rmap->n >= 0), PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_WRONGSTATE,
             "The layout of the matrix is not set up yet: call MatSetUp() first");
  PetscCall(GraftMatDevice(A, &device));
  if (right) PetscCall(CreateVec(A, device, A->cmap, &first));
  if (left) PetscCall(CreateVec(A, device, A->rmap, left));
  if (right) *right = GraftTake(&first);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateStockCopy(Mat A, Mat *stock)
{
  GraftSparse sparse;

  PetscFunctionBegin;
  if (GraftIsResident(A)) {
    PetscCall(GraftResidentGetSparse(A, &sparse));
    PetscCall(GraftAIJCreate(sparse, GraftHasMPIType(A), stock));
    PetscCall(MatSetBlockSizesFromMats(*stock, A, A));
  } else {
    PetscCall(MatDuplicate(A, MAT_COPY_VALUES, stock));
    PetscCall(GraftMirrorRevert(*stock));
  }
  PetscCall(MatPropagateSymmetryOptions(A, *stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc finds its converters by the name of the source's type, so they are given a stock matrix. */
PetscErrorCode MatConvertViaStock_Graft(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  GraftDevice  device;
  GraftAutoMat stock = NULL;

  PetscFunctionBegin;
  if (strcmp(type, MATSAME) == 0) type = ((PetscObject)A)->type_name;
  PetscCall(CreateStockCopy(A, &stock));
  if (reuse == MAT_REUSE_MATRIX) {
    if (GraftIsDense(*B)) type = ((PetscObject)*B)->type_name; /* the converter to stock dense refuses it */
    PetscCall(GraftIsAIJ(*B) ? MatCopy(stock, *B, DIFFERENT_NONZERO_PATTERN) : MatConvert(stock, type, MAT_REUSE_MATRIX, B));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(MatConvert(stock, type, MAT_INPLACE_MATRIX, &stock));
  PetscCall(GraftMatDevice(A, &device));
  if (device && strstr(type, MATAIJGRAFT)) PetscCall(GraftMirrorSetDevice(stock, device));
  if (reuse == MAT_INPLACE_MATRIX) PetscCall(GraftMatReplace(A, &stock));
  else *B = GraftTake(&stock);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* MatHeaderReplace() alone would drop what the user has attached. */
PetscErrorCode GraftMatReplace(Mat A, Mat *by)
{
  PetscObject dm;

  PetscFunctionBegin;
  PetscCall(PetscObjectSetOptionsPrefix((PetscObject)*by, ((PetscObject)A)->prefix));
  if (((PetscObject)A)->name) PetscCall(PetscObjectSetName((PetscObject)*by, ((PetscObject)A)->name));
  PetscCall(PetscObjectQuery((PetscObject)A, "__PETSc_dm", &dm));
  PetscCall(PetscObjectCompose((PetscObject)*by, "__PETSc_dm", dm));
  if (A->rmap->mapping && A->cmap->mapping) PetscCall(MatSetLocalToGlobalMapping(*by, A->rmap->mapping, A->cmap->mapping));
  PetscCall(GraftMatCopyProperties(A, *by));
  (*by)->nonzerostate = PetscMax((*by)->nonzerostate, A->nonzerostate + 1);
  PetscCall(MatHeaderReplace(A, by));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* MatSetNearNullSpace() would insist on a matrix that is set up. */
static PetscErrorCode ReferenceNullSpace(MatNullSpace from, MatNullSpace *to)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)from));
  PetscCall(MatNullSpaceDestroy(to));
  *to = from;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMatCopyProperties(Mat from, Mat to)
{
  PetscFunctionBegin;
  PetscCall(MatPropagateSymmetryOptions(from, to));
  PetscCall(ReferenceNullSpace(from->nullsp, &to->nullsp));
  PetscCall(ReferenceNullSpace(from->transnullsp, &to->transnullsp));
  PetscCall(ReferenceNullSpace(from->nearnullsp, &to->nearnullsp));
  to->erroriffailure    = from->erroriffailure;
  to->nooffprocentries  = from->nooffprocentries;
  to->nooffproczerorows = from->nooffproczerorows;
  to->force_diagonals   = from->force_diagonals;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMatRestoreShift(Mat A, MatFactorInfo *info)
{
  PetscObject mark;

  PetscFunctionBegin;
  PetscCall(PetscObjectQuery((PetscObject)A, GRAFT_NONZERO_SHIFT_KEY, &mark));
  if (mark) info->shifttype = MAT_SHIFT_NONZERO;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetDevice(Mat A, GraftDevice device)
{
  if (GraftIsDense(A)) return GraftDenseSetDevice(A, device);
  return GraftIsResident(A) ? GraftResidentSetDevice(A, device) : GraftMirrorSetDevice(A, device);
}

PetscErrorCode GraftMatSetDeviceFromOptions(Mat A)
{
  GraftDevice device = NULL;

  PetscFunctionBegin;
  PetscCall(GraftDeviceGetFromOption((PetscObject)A, "-mat_graft_device", &device));
  if (device) PetscCall(SetDevice(A, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftMatSetDevice - Moves a matrix to a device, keeping its values.

  Collective

  Options Database Key:
. -mat_graft_device NAME - the same for one of Graft's types; it takes the matrix's prefix

  Notes:
  A matrix without a type becomes `MATGRAFT`, a stock AIJ matrix `MATAIJGRAFT`, and a stock dense one `MATDENSEGRAFT`.
  A resident matrix that moves forgets its `MatSetPreallocationCOO()`.
@*/
PetscErrorCode GraftMatSetDevice(Mat A, GraftDeviceType type)
{
  GraftDevice device;
  PetscBool   is_stock;

  PetscFunctionBegin;
  GraftCheckObject(A, MAT_CLASSID);
  GraftCallAgreed(PetscObjectComm((PetscObject)A), GraftDeviceGet(type, &device));
  if (!((PetscObject)A)->type_name) PetscCall(MatSetType(A, MATGRAFT));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_stock, MATSEQAIJ, MATMPIAIJ, ""));
  if (is_stock) PetscCall(GraftMirrorSubclass(A, MATAIJGRAFT));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_stock, MATSEQDENSE, MATMPIDENSE, ""));
  if (is_stock) PetscCall(GraftDenseSubclass(A, MATDENSEGRAFT, device));
  PetscCheck(GraftMatIsNamed(A), PetscObjectComm((PetscObject)A), PETSC_ERR_SUP,
             "A matrix of type %s cannot move to a device: convert it to AIJ", ((PetscObject)A)->type_name);
  PetscCall(SetDevice(A, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftMatGetDevice - Gives a matrix's device, or NULL for one that stays on the host.
@*/
PetscErrorCode GraftMatGetDevice(Mat A, GraftDeviceType *type)
{
  GraftDevice device;

  PetscFunctionBegin;
  GraftCheckObject(A, MAT_CLASSID);
  GraftCheckPointer(type);
  PetscCall(GraftMatDevice(A, &device));
  *type = device ? device->name : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMatRegisterPair(MatType root, PetscErrorCode (*create_seq)(Mat), PetscErrorCode (*create_mpi)(Mat))
{
  PetscErrorCode (*existing)(Mat);
  char seq_name[64], mpi_name[64];

  PetscFunctionBegin;
  PetscCall(PetscSNPrintf(seq_name, sizeof(seq_name), "seq%s", root));
  PetscCall(PetscSNPrintf(mpi_name, sizeof(mpi_name), "mpi%s", root));
  PetscCall(PetscFunctionListFind(MatList, seq_name, &existing));
  if (existing) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatRegisterRootName(root, seq_name, mpi_name));
  PetscCall(MatRegister(seq_name, create_seq));
  PetscCall(MatRegister(mpi_name, create_mpi));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMatRegisterAll(void)
{
  PetscFunctionBegin;
  PetscCall(MatInitializePackage());
  PetscCall(GraftMirrorRegister());
  PetscCall(GraftResidentRegister());
  PetscCall(GraftDenseRegister());
  PetscCall(GraftWrapFactors());
  if (graft_settings.takeover) PetscCall(GraftWatchBlockedTypes());
  PetscFunctionReturn(PETSC_SUCCESS);
}
