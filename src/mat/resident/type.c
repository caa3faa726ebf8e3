/* The lifecycle of a resident matrix. */
#include "mat/mirrored/mirror.h"
#include "mat/resident/resident.h"
#include "sys/agree.h"
#include "sys/cleanup.h"

static PetscErrorCode MatDestroy_Graft(Mat A)
{
  Mat_Graft *a = GraftResidentOf(A);

  PetscFunctionBegin;
  PetscCall(GraftResidentDropHost(A));
  PetscCall(MatDestroy(&a->local_rows));
  PetscCall(MatDestroy(&a->diagonal_block));
  GraftSparseDestroy(&a->sparse);
  GraftAssemblyDestroy(&a->coo);
  GraftTranspositionDestroy(&a->transposition);
  PetscCall(GraftResidentSetInsertionOps(A, false));
  PetscCall(GraftResidentSetForwardedOps(A, false));
  PetscCall(GraftMatOfferProducts(A, false));
  PetscCall(MatSetVecType(A, VECSTANDARD));
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, NULL));
  PetscCall(PetscFree(A->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool GraftIsResident(Mat A)
{
  return A->ops->destroy == MatDestroy_Graft;
}

PetscErrorCode GraftResidentGetDevice(Mat A, GraftDevice *device)
{
  Mat_Graft *a = GraftResidentOf(A);

  PetscFunctionBegin;
  if (!a->device) PetscCall(GraftDeviceGet(NULL, &a->device));
  *device = a->device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftResidentSetDevice(Mat A, GraftDevice device)
{
  Mat_Graft  *a        = GraftResidentOf(A);
  GraftDevice previous = a->device;
  Mat         host;

  PetscFunctionBegin;
  if (device == previous) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(!a->sparse || A->assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "Assemble the matrix before moving it to another device");
  if (a->sparse) PetscCall(GraftResidentGetHost(A, NULL, &host));
  a->device                  = device;
  const PetscErrorCode error = a->sparse ? GraftResidentTakeHost(A) : PETSC_SUCCESS;

  if (error) {
    a->device = previous;
    PetscCall(GraftResidentDropHost(A));
  }
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftResidentGetSparse(Mat A, GraftSparse *sparse)
{
  PetscFunctionBegin;
  *sparse = GraftResidentOf(A)->sparse;
  PetscCheck(*sparse, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "The matrix has not been assembled");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Local. A sequential matrix around the diagonal block, so that it shares the values. */
static PetscErrorCode WrapDiagonalBlock(Mat A, GraftSparse *wrapped)
{
  Mat        block_matrix = GraftResidentOf(A)->diagonal_block;
  GraftBlock block        = GraftResidentOf(A)->sparse->blocks[GRAFT_DIAGONAL];

  PetscFunctionBegin;
  *wrapped = GraftSparseReference(GraftResidentOf(block_matrix)->sparse);
  if (*wrapped && (*wrapped)->blocks[GRAFT_DIAGONAL] == block) PetscFunctionReturn(PETSC_SUCCESS);
  GraftSparseDestroy(wrapped);
  PetscCall(GraftSparseCreate(block_matrix->rmap, block_matrix->cmap, block, NULL, NULL, wrapped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Install(Mat A, GraftSparse sparse)
{
  Mat_Graft   *a      = GraftResidentOf(A);
  GraftMirror *mirror = NULL;

  PetscFunctionBegin;
  if (a->host) PetscCall(GraftMirrorGet(a->host, &mirror));
  if (sparse != a->sparse) {
    if (!mirror || mirror->sparse != sparse) PetscCall(GraftResidentDropHost(A));
    GraftSparseReplace(&a->sparse, sparse);
    a->device             = sparse->device;
    a->local_rows_version = 0;
    A->nonzerostate++;
  } else if (a->host) PetscCall(GraftMirrorNoteDeviceChange(a->host));
  PetscCall(MatDestroy(&a->local_rows));
  A->preallocated = A->assembled = PETSC_TRUE;
  PetscCall(PetscObjectStateIncrease((PetscObject)A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateDiagonalBlock(Mat A)
{
  GraftAutoSparse wrapped = NULL;

  PetscFunctionBegin;
  PetscCall(WrapDiagonalBlock(A, &wrapped));
  PetscCall(Install(GraftResidentOf(A)->diagonal_block, wrapped));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftResidentSetSparse(Mat A, GraftSparse sparse)
{
  PetscFunctionBegin;
  PetscCall(Install(A, sparse));
  if (GraftResidentOf(A)->diagonal_block) PetscCall(UpdateDiagonalBlock(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateDiagonalBlock(Mat A)
{
  Mat        *block = &GraftResidentOf(A)->diagonal_block;
  GraftSparse sparse;

  PetscFunctionBegin;
  PetscCall(GraftResidentGetSparse(A, &sparse));
  PetscCall(MatCreate(PETSC_COMM_SELF, block));
  PetscCall(MatSetSizes(*block, A->rmap->n, A->cmap->n, A->rmap->n, A->cmap->n));
  PetscCall(MatSetBlockSizesFromMats(*block, A, A));
  PetscCall(MatSetType(*block, MATSEQGRAFT));
  PetscCall(PetscLayoutSetUp((*block)->rmap));
  PetscCall(PetscLayoutSetUp((*block)->cmap));
  PetscCall(UpdateDiagonalBlock(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonalBlock_Graft(Mat A, Mat *block)
{
  Mat_Graft *a = GraftResidentOf(A);

  PetscFunctionBegin;
  const PetscErrorCode error = a->diagonal_block ? PETSC_SUCCESS : CreateDiagonalBlock(A);

  if (error) PetscCall(MatDestroy(&a->diagonal_block));
  PetscCall(error);
  if (A->rmap->N == A->cmap->N && A->rmap->n == A->cmap->n) PetscCall(MatPropagateSymmetryOptions(A, a->diagonal_block));
  *block = a->diagonal_block;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftResidentCreate(PetscLayout rows, PetscLayout columns, bool mpi, GraftSparse sparse, Mat *result)
{
  GraftAutoMat A = NULL;

  PetscFunctionBegin;
  PetscCall(MatCreate(rows->comm, &A));
  PetscCall(GraftLayoutCopy(rows, &A->rmap));
  PetscCall(GraftLayoutCopy(columns, &A->cmap));
  PetscCall(MatSetType(A, mpi ? MATMPIGRAFT : MATSEQGRAFT));
  PetscCall(GraftResidentSetSparse(A, sparse));
  *result = GraftTake(&A);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDuplicate_Graft(Mat A, MatDuplicateOption option, Mat *B)
{
  Mat_Graft      *a    = GraftResidentOf(A);
  GraftAutoSparse copy = NULL;
  GraftSparse     sparse;

  PetscFunctionBegin;
  PetscCall(GraftResidentGetSparse(A, &sparse));
  GraftCallAgreed(sparse->comm, GraftSparseDuplicate(sparse, (PetscBool)(option == MAT_COPY_VALUES), &copy));
  PetscCall(GraftResidentCreate(A->rmap, A->cmap, GraftHasMPIType(A), copy, B));
  PetscCall(PetscLayoutReference(A->rmap, &(*B)->rmap));
  PetscCall(PetscLayoutReference(A->cmap, &(*B)->cmap));
  PetscCall(PetscArraycpy(GraftResidentOf(*B)->options, a->options, PETSC_STATIC_ARRAY_LENGTH(a->options)));
  GraftResidentOf(*B)->coo = GraftAssemblyReference(a->coo);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatConvertFrom_Graft(Mat A, MatType type, MatReuse reuse, Mat *B)
{
  GraftAutoSparse sparse = NULL;
  GraftDevice     device;
  GraftAutoMat    converted = NULL;

  PetscFunctionBegin;
  PetscCheck(reuse != MAT_REUSE_MATRIX || GraftIsResident(*B), PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_WRONG,
             "The matrix to reuse is not of type %s", type);
  PetscCall(GraftMatDevice(reuse == MAT_REUSE_MATRIX ? *B : A, &device));
  if (!device) PetscCall(GraftDeviceGet(NULL, &device));
  PetscCall(GraftSparseCreateFromMat(A, device, &sparse));
  if (reuse == MAT_REUSE_MATRIX) PetscFunctionReturn(GraftResidentAssign(*B, sparse, UNKNOWN_NONZERO_PATTERN));
  PetscCall(GraftResidentCreate(A->rmap, A->cmap, A->rmap->size > 1 || strcmp(type, MATMPIGRAFT) == 0, sparse, &converted));
  if (reuse == MAT_INPLACE_MATRIX) PetscCall(GraftMatReplace(A, &converted));
  else *B = GraftTake(&converted);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetFromOptions_Graft(Mat A, PETSC_UNUSED GraftOptionItems items)
{
  return GraftMatSetDeviceFromOptions(A);
}

static PetscErrorCode Create(Mat A, MatType type)
{
  Mat_Graft *a;

  PetscFunctionBegin;
  PetscCall(PetscNew(&a));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(a->options); k++) a->options[k] = PETSC_BOOL3_UNKNOWN;
  A->data                       = a;
  A->ops->destroy               = MatDestroy_Graft;
  A->ops->duplicate             = MatDuplicate_Graft;
  A->ops->convert               = MatConvertViaStock_Graft;
  A->ops->convertfrom           = MatConvertFrom_Graft;
  A->ops->setfromoptions        = MatSetFromOptions_Graft;
  A->ops->sor                   = MatSOR_Graft;
  A->ops->getvecs               = MatCreateVecs_Graft;
  A->ops->productsetfromoptions = MatProductSetFromOptions_Graft;
  PetscCall(PetscObjectChangeTypeName((PetscObject)A, type));
  if (GraftHasMPIType(A)) A->ops->getdiagonalblock = MatGetDiagonalBlock_Graft;
  GraftResidentSetDeviceOps(A->ops);
  PetscCall(GraftResidentSetInsertionOps(A, true));
  PetscCall(GraftResidentSetForwardedOps(A, true));
  PetscCall(GraftMatOfferProducts(A, true));
  PetscCall(MatSetVecType(A, VECGRAFT));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  MATGRAFT - A sparse matrix that lives on a device: `MATSEQGRAFT` on one rank, and `MATMPIGRAFT` on several.

  Options Database Key:
. -mat_graft_device NAME - the device of this matrix, as for `GraftMatSetDevice()`

  Note:
  `MatSetValues()`, and operations that the device lacks, use a hidden AIJ copy on the host. Its sparse products stay on the device.
M*/
static PetscErrorCode MatCreate_SeqGraft(Mat A)
{
  PetscFunctionBegin;
  PetscCheck(A->rmap->size == 1, PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_WRONG, "A %s matrix needs a communicator of one rank",
             MATSEQGRAFT);
  PetscCall(Create(A, MATSEQGRAFT));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_MPIGraft(Mat A)
{
  return Create(A, MATMPIGRAFT);
}

PetscErrorCode GraftResidentRegister(void)
{
  PetscFunctionBegin;
  PetscCall(MatRegisterRootName(MATGRAFT, MATSEQGRAFT, MATMPIGRAFT));
  PetscCall(MatRegister(MATSEQGRAFT, MatCreate_SeqGraft));
  PetscCall(MatRegister(MATMPIGRAFT, MatCreate_MPIGraft));
  PetscCall(GraftResidentRegisterFactors());
  PetscFunctionReturn(PETSC_SUCCESS);
}
