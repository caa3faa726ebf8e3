/* Access to the entries of a vector: by host code, by a user's kernel, and by our own operations. */
#include "sys/foreign.h"
#include "vec/impl.h"

static bool IsWhole(Vec v, const GraftRange *range)
{
  return v->map->n == range->buffer->count;
}

/* Overwriting a part of a buffer keeps the rest. */
static GraftAccess AccessToBuffer(Vec v, const GraftRange *range, GraftAccess access)
{
  return access == GRAFT_WRITE && !IsWhole(v, range) ? GRAFT_UPDATE : access;
}

static PetscErrorCode OpenOnHost(Vec v, GraftAccess access, PetscScalar **array)
{
  const GraftRange *range = &GraftVecState(v)->range;

  PetscFunctionBegin;
  PetscCall(GraftBufferOpenOnHost(range->buffer, AccessToBuffer(v, range, access), array));
  if (*array) *array += range->offset;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenOnDevice(Vec v, const GraftRange *range, GraftAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  PetscCall(GraftBufferOpenOnDevice(range->buffer, AccessToBuffer(v, range, access), array));
  if (*array) *array += range->offset;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetArray_Graft(Vec v, PetscScalar **array)
{
  return OpenOnHost(v, GRAFT_UPDATE, array);
}

static PetscErrorCode VecGetArrayWrite_Graft(Vec v, PetscScalar **array)
{
  return OpenOnHost(v, GRAFT_WRITE, array);
}

static PetscErrorCode VecGetArrayRead_Graft(Vec v, const PetscScalar **array)
{
  return OpenOnHost(v, GRAFT_READ, (PetscScalar **)array);
}

/* A NumPy view restores its array when it is collected, which may be after PetscFinalize(). */
static PetscErrorCode CloseOnHost(Vec v, GraftAccess access)
{
  const Vec_Graft *state = GraftVecState(v);

  return state ? GraftBufferCloseOnHost(state->range.buffer, access) : PETSC_SUCCESS;
}

static PetscErrorCode VecRestoreArray_Graft(Vec v, PETSC_UNUSED PetscScalar **array)
{
  return CloseOnHost(v, GRAFT_UPDATE);
}

static PetscErrorCode VecRestoreArrayRead_Graft(Vec v, PETSC_UNUSED const PetscScalar **array)
{
  return CloseOnHost(v, GRAFT_READ);
}

void GraftVecSetAccessOps(struct _VecOps *ops)
{
  ops->getarray          = VecGetArray_Graft;
  ops->getarraywrite     = VecGetArrayWrite_Graft;
  ops->getarrayread      = VecGetArrayRead_Graft;
  ops->restorearray      = VecRestoreArray_Graft;
  ops->restorearraywrite = VecRestoreArray_Graft;
  ops->restorearrayread  = VecRestoreArrayRead_Graft;
}

/* PETSc does not increase the state of every output, and would then trust a norm that it has cached. */
static PetscErrorCode CloseOnDevice(Vec v, GraftAccess access)
{
  PetscFunctionBegin;
  PetscCall(GraftBufferCloseOnDevice(GraftVecState(v)->range.buffer, access));
  if (access != GRAFT_READ) PetscCall(PetscObjectStateIncrease((PetscObject)v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetHostArray(void *v, GraftAccess access, PetscScalar **array)
{
  if (access == GRAFT_READ) return VecGetArrayRead(v, (const PetscScalar **)array);
  return access == GRAFT_WRITE ? VecGetArrayWrite(v, array) : VecGetArray(v, array);
}

static PetscErrorCode RestoreHostArray(void *v, GraftAccess access, PetscScalar **array)
{
  if (access == GRAFT_READ) return VecRestoreArrayRead(v, (const PetscScalar **)array);
  return access == GRAFT_WRITE ? VecRestoreArrayWrite(v, array) : VecRestoreArray(v, array);
}

static const GraftForeignKind any_vector = {"vector", GetHostArray, RestoreHostArray};

static PetscErrorCode SettleOurs(PETSC_UNUSED GraftDevice device, GraftLoan *loan, PetscBool completed)
{
  return completed ? CloseOnDevice(loan->lender, loan->access) : PETSC_SUCCESS;
}

PetscErrorCode GraftVecOpen(GraftScope *scope, Vec v, GraftAccess access, PetscScalar **array)
{
  const Vec_Graft *state = GraftVecState(v);
  GraftLoan       *loan;

  PetscFunctionBegin;
  if (!state || state->range.buffer->device != scope->device) {
    PetscFunctionReturn(GraftForeignOpen(scope, &any_vector, v, v->map->n, access, array));
  }
  PetscCall(OpenOnDevice(v, &state->range, access, array));
  if (access == GRAFT_READ) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftScopeLend(scope, &loan));
  *loan = (GraftLoan){.settle = SettleOurs, .lender = v, .access = access};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftVecCopy(Vec x, Vec y)
{
  GraftDevice from = GraftVecDevice(x), to = GraftVecDevice(y);
  GraftScopeBegin(scope, from ? from : to, "VecCopy");
  PetscScalar *source = NULL, *target = NULL;

  PetscFunctionBegin;
  if (x == y) PetscFunctionReturn(PETSC_SUCCESS);
  if (!scope.device) PetscFunctionReturn(VecCopy(x, y));
  if (from) PetscCall(GraftVecRead(&scope, x, &source));
  if (to == scope.device) PetscCall(GraftVecWrite(&scope, y, &target));
  if (!from) PetscCall(GraftForeignTransfer(to, &any_vector, x, x->map->n, GRAFT_READ, target));
  else if (from != to) PetscCall(GraftForeignTransfer(from, &any_vector, y, y->map->n, GRAFT_WRITE, source));
  else GraftCallDevice(from, vector->map, GRAFT_MAP_COPY, (size_t)x->map->n, &(GraftMapOperands){.x = source}, target);
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscBool GraftVecIsHostBound(Vec v)
{
  GraftBuffer buffer = GraftVecBuffer(v);

  return (PetscBool)(!buffer || GraftBufferIsHeldOnHost(buffer));
}

static PetscErrorCode GetDeviceArray(Vec v, GraftAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  GraftCheckObject(v, VEC_CLASSID);
  GraftCheckPointer(array);
  const Vec_Graft *state = GraftVecState(v);

  if (access != GRAFT_READ) PetscCall(VecSetErrorIfLocked(v, 1));
  PetscCall(state ? OpenOnDevice(v, &state->range, access, array) : GetHostArray(v, access, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreDeviceArray(Vec v, GraftAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  GraftCheckObject(v, VEC_CLASSID);
  const Vec_Graft *state = GraftVecState(v);

  PetscCheck(!state || state->range.buffer->on_device || state->range.buffer->count == 0, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "A device array is restored that was not got");
  PetscCall(state ? CloseOnDevice(v, access) : RestoreHostArray(v, access, array));
  if (array) *array = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecGetDeviceArray - Gives the local entries in the memory of the vector's device, to read and write.

  Notes:
  Queue kernels that use the array on `GraftVecGetStream()`, and call `GraftVecRestoreDeviceArray()` before using the vector again;
  there is no need to wait for the kernels. For a stock vector, or one on the `cpu` device, the array is in host memory.
@*/
PetscErrorCode GraftVecGetDeviceArray(Vec v, PetscScalar *array[])
{
  return GetDeviceArray(v, GRAFT_UPDATE, array);
}

/*@C
  GraftVecRestoreDeviceArray - Ends the access that `GraftVecGetDeviceArray()` began.
@*/
PetscErrorCode GraftVecRestoreDeviceArray(Vec v, PetscScalar *array[])
{
  return RestoreDeviceArray(v, GRAFT_UPDATE, array);
}

/*@C
  GraftVecGetDeviceArrayRead - Like `GraftVecGetDeviceArray()`, for reading only.
@*/
PetscErrorCode GraftVecGetDeviceArrayRead(Vec v, const PetscScalar *array[])
{
  return GetDeviceArray(v, GRAFT_READ, (PetscScalar **)array);
}

/*@C
  GraftVecRestoreDeviceArrayRead - Ends the access that `GraftVecGetDeviceArrayRead()` began.
@*/
PetscErrorCode GraftVecRestoreDeviceArrayRead(Vec v, const PetscScalar *array[])
{
  return RestoreDeviceArray(v, GRAFT_READ, (PetscScalar **)array);
}

/*@C
  GraftVecGetDeviceArrayWrite - Like `GraftVecGetDeviceArray()`, for overwriting every entry: the old values are not uploaded.
@*/
PetscErrorCode GraftVecGetDeviceArrayWrite(Vec v, PetscScalar *array[])
{
  return GetDeviceArray(v, GRAFT_WRITE, array);
}

/*@C
  GraftVecRestoreDeviceArrayWrite - Ends the access that `GraftVecGetDeviceArrayWrite()` began.
@*/
PetscErrorCode GraftVecRestoreDeviceArrayWrite(Vec v, PetscScalar *array[])
{
  return RestoreDeviceArray(v, GRAFT_WRITE, array);
}
