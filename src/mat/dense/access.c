/* Access to the entries of a dense matrix: by host code, by our own operations, and by a user's kernel. */
#include "mat/dense/impl.h"
#include "sys/foreign.h"

PetscErrorCode GraftDenseDescribe(Mat A, GraftDenseArray *shape)
{
  PetscFunctionBegin;
  *shape = (GraftDenseArray){.rows = A->rmap->n, .columns = A->cmap->N};
  PetscCall(MatDenseGetLDA(A, &shape->lda));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseCheckNotLent(Mat A)
{
  PetscFunctionBegin;
  PetscCheck(!GraftDenseState(A)->column, PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call MatDenseRestoreColumnVec() first");
  PetscCheck(!GraftDenseState(A)->submatrix, PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call MatDenseRestoreSubMatrix() first");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseNoteWrite(Mat A)
{
  Mat local;

  PetscFunctionBegin;
  PetscCall(GraftDenseLocal(A, &local));
  PetscCall(PetscObjectStateIncrease((PetscObject)local));
  PetscCall(PetscObjectStateIncrease((PetscObject)A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Overwriting a part of a buffer keeps the rest. */
static GraftAccess AccessToPart(GraftDenseArray shape, PetscCount count, GraftAccess access)
{
  return access == GRAFT_WRITE && (PetscCount)shape.rows * shape.columns != count ? GRAFT_UPDATE : access;
}

static PetscErrorCode OpenBuffer(Mat A, PetscErrorCode (*open)(GraftBuffer, GraftAccess, PetscScalar **), GraftAccess access,
                                 PetscScalar **array)
{
  const GraftDenseRange range = GraftDenseState(A)->range;
  GraftDenseArray       shape;

  PetscFunctionBegin;
  *array = NULL;
  if (!range.buffer) PetscFunctionReturn(PETSC_SUCCESS);
  if (A->factortype == MAT_FACTOR_NONE) PetscCall(GraftDenseReleaseFactors(A));
  PetscCall(GraftDenseDescribe(A, &shape));
  PetscCheck(range.offset + GraftDenseExtent(shape) <= range.buffer->count, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The leading dimension, %" PetscInt_FMT ", is too large for the matrix's array", shape.lda);
  PetscCall(open(range.buffer, AccessToPart(shape, range.buffer->count, access), array));
  if (*array) *array += range.offset;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseOpenOnHost(Mat A, GraftAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  PetscCall(OpenBuffer(A, GraftBufferOpenOnHost, access, array));
  *GraftDenseStockArray(A) = *array;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseCloseOnHost(Mat A, GraftAccess access)
{
  GraftBuffer buffer = GraftDenseState(A)->range.buffer;

  return buffer ? GraftBufferCloseOnHost(buffer, access) : PETSC_SUCCESS;
}

static PetscErrorCode MatDenseGetArray_DenseGraft(Mat A, PetscScalar **array)
{
  return GraftDenseOpenOnHost(A, GRAFT_UPDATE, array);
}

static PetscErrorCode MatDenseGetArrayRead_DenseGraft(Mat A, PetscScalar **array)
{
  return GraftDenseOpenOnHost(A, GRAFT_READ, array);
}

static PetscErrorCode MatDenseGetArrayWrite_DenseGraft(Mat A, PetscScalar **array)
{
  return GraftDenseOpenOnHost(A, GRAFT_WRITE, array);
}

static PetscErrorCode MatDenseRestoreArray_DenseGraft(Mat A, PETSC_UNUSED PetscScalar **array)
{
  return GraftDenseCloseOnHost(A, GRAFT_UPDATE);
}

static PetscErrorCode MatDenseRestoreArrayRead_DenseGraft(Mat A, PETSC_UNUSED PetscScalar **array)
{
  return GraftDenseCloseOnHost(A, GRAFT_READ);
}

/* The stock methods of an MPI matrix pass these on to its local part. */
PetscErrorCode GraftDenseSetAccessOps(Mat A, bool present)
{
  PetscFunctionBegin;
  if (GraftDenseState(A)->is_mpi) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftDenseSetMethod(A, "MatDenseGetArray", MatDenseGetArray_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseGetArrayRead", MatDenseGetArrayRead_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseGetArrayWrite", MatDenseGetArrayWrite_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseRestoreArray", MatDenseRestoreArray_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseRestoreArrayRead", MatDenseRestoreArrayRead_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseRestoreArrayWrite", MatDenseRestoreArray_DenseGraft, present));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenOnDevice(Mat A, GraftAccess access, PetscScalar **array)
{
  Mat local;

  PetscFunctionBegin;
  PetscCheck(A->preallocated, PETSC_COMM_SELF, PETSC_ERR_ORDER, "The matrix has no array yet: call MatSetUp() first");
  PetscCall(GraftDenseLocal(A, &local));
  PetscCall(OpenBuffer(local, GraftBufferOpenOnDevice, access, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CloseOnDevice(Mat A, GraftAccess access)
{
  Mat local;

  PetscFunctionBegin;
  if (access == GRAFT_READ) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftDenseLocal(A, &local));
  GraftBuffer buffer = GraftDenseState(local)->range.buffer;

  PetscCheck(buffer && (buffer->on_device || buffer->count == 0), PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "A device array is restored that was not got");
  PetscCall(GraftBufferCloseOnDevice(buffer, access));
  PetscCall(GraftDenseNoteWrite(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetHostArray(void *A, GraftAccess access, PetscScalar **array)
{
  if (access == GRAFT_READ) return MatDenseGetArrayRead(A, (const PetscScalar **)array);
  return access == GRAFT_WRITE ? MatDenseGetArrayWrite(A, array) : MatDenseGetArray(A, array);
}

static PetscErrorCode RestoreHostArray(void *A, GraftAccess access, PetscScalar **array)
{
  if (access == GRAFT_READ) return MatDenseRestoreArrayRead(A, (const PetscScalar **)array);
  return access == GRAFT_WRITE ? MatDenseRestoreArrayWrite(A, array) : MatDenseRestoreArray(A, array);
}

static const GraftForeignKind any_matrix = {"matrix", GetHostArray, RestoreHostArray};

static PetscErrorCode SettleOurs(PETSC_UNUSED GraftDevice device, GraftLoan *loan, PetscBool completed)
{
  return completed ? CloseOnDevice(loan->lender, loan->access) : PETSC_SUCCESS;
}

/* The gaps between columns travel with the entries. */
PetscErrorCode GraftDenseOpen(GraftScope *scope, Mat A, GraftAccess access, GraftDenseArray *array)
{
  GraftDevice home = NULL;
  GraftLoan  *loan;

  PetscFunctionBegin;
  if (GraftIsDense(A)) PetscCall(GraftDenseGetDevice(A, &home));
  PetscCall(GraftDenseDescribe(A, array));
  const PetscCount extent = GraftDenseExtent(*array);

  if (home != scope->device) {
    PetscFunctionReturn(GraftForeignOpen(scope, &any_matrix, A, extent, AccessToPart(*array, extent, access), &array->values));
  }
  PetscCall(GraftScopeLend(scope, &loan));
  PetscCall(OpenOnDevice(A, access, &array->values));
  *loan = (GraftLoan){.settle = SettleOurs, .lender = A, .access = access};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckDense(Mat A)
{
  PetscBool is_dense;

  PetscFunctionBegin;
  GraftCheckObject(A, MAT_CLASSID);
  PetscCall(GraftIsAnyDense(A, &is_dense));
  PetscCheck(is_dense, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "Only a dense matrix has an array of its entries");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetDeviceArray(Mat A, GraftAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  PetscCall(CheckDense(A));
  GraftCheckPointer(array);
  PetscCall(GraftIsDense(A) ? OpenOnDevice(A, access, array) : GetHostArray(A, access, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreDeviceArray(Mat A, GraftAccess access, PetscScalar **array)
{
  PetscScalar *unused = NULL;

  PetscFunctionBegin;
  PetscCall(CheckDense(A));
  PetscCall(GraftIsDense(A) ? CloseOnDevice(A, access) : RestoreHostArray(A, access, array ? array : &unused));
  if (array) *array = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftMatDenseGetDeviceArray - Gives the local rows of a dense matrix in the memory of its device, to read and write.

  Notes:
  The array is stored by columns, `MatDenseGetLDA()` apart. Queue kernels that use it on the `GraftVecGetStream()` of a vector from
  `MatCreateVecs()`, and call `GraftMatDenseRestoreDeviceArray()` before using the matrix again; there is no need to wait for the
  kernels. For a stock matrix, or one on the `cpu` device, the array is in host memory.
@*/
PetscErrorCode GraftMatDenseGetDeviceArray(Mat A, PetscScalar *array[])
{
  return GetDeviceArray(A, GRAFT_UPDATE, array);
}

/*@C
  GraftMatDenseRestoreDeviceArray - Ends the access that `GraftMatDenseGetDeviceArray()` began.
@*/
PetscErrorCode GraftMatDenseRestoreDeviceArray(Mat A, PetscScalar *array[])
{
  return RestoreDeviceArray(A, GRAFT_UPDATE, array);
}

/*@C
  GraftMatDenseGetDeviceArrayRead - Like `GraftMatDenseGetDeviceArray()`, for reading only.
@*/
PetscErrorCode GraftMatDenseGetDeviceArrayRead(Mat A, const PetscScalar *array[])
{
  return GetDeviceArray(A, GRAFT_READ, (PetscScalar **)array);
}

/*@C
  GraftMatDenseRestoreDeviceArrayRead - Ends the access that `GraftMatDenseGetDeviceArrayRead()` began.
@*/
PetscErrorCode GraftMatDenseRestoreDeviceArrayRead(Mat A, const PetscScalar *array[])
{
  return RestoreDeviceArray(A, GRAFT_READ, (PetscScalar **)array);
}

/*@C
  GraftMatDenseGetDeviceArrayWrite - Like `GraftMatDenseGetDeviceArray()`, for overwriting every entry: the old ones need not be uploaded.
@*/
PetscErrorCode GraftMatDenseGetDeviceArrayWrite(Mat A, PetscScalar *array[])
{
  return GetDeviceArray(A, GRAFT_WRITE, array);
}

/*@C
  GraftMatDenseRestoreDeviceArrayWrite - Ends the access that `GraftMatDenseGetDeviceArrayWrite()` began.
@*/
PetscErrorCode GraftMatDenseRestoreDeviceArrayWrite(Mat A, PetscScalar *array[])
{
  return RestoreDeviceArray(A, GRAFT_WRITE, array);
}
