/* Access to a field's memory and its halo, by our own operations and by a user's kernels. */
#include "field/impl.h"
#include "sys/agree.h"

/* No version is negative. */
enum { NEVER_SENT = -1 };

PetscInt64 GraftFieldVersion(GraftField field)
{
  if (field->writers > 0) field->buffer->version++;
  return GraftBufferVersion(field->buffer);
}

static PetscErrorCode OpenArrays(GraftField field, GraftAccess access, GraftFieldArrays *arrays)
{
  PetscScalar *memory;

  PetscFunctionBegin;
  PetscCall(GraftBufferSetDevice(field->buffer, field->shape.device)); /* a vector of the field may have taken it elsewhere */
  PetscCall(GraftBufferOpenOnDevice(field->buffer, access, &memory));
  *arrays = field->shape.arrays;
  GraftFieldPoint(arrays, field->shape.subset, memory);
  if (field->exchange) GraftExchangePoint(field->exchange, arrays);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An operation that failed may still have written. */
static PetscErrorCode Settle(PETSC_UNUSED GraftDevice device, GraftLoan *loan, PetscBool completed)
{
  GraftBuffer buffer = loan->lender;

  return completed || buffer->device_is_valid ? GraftBufferCloseOnDevice(buffer, loan->access) : PETSC_SUCCESS;
}

PetscErrorCode GraftFieldOpen(GraftScope *scope, GraftField field, GraftSubset subset, GraftAccess access, GraftFieldArrays *arrays)
{
  GraftLoan *loan;

  PetscFunctionBegin;
  PetscCall(GraftFieldCheckHolds(field, subset));
  PetscCheck(scope->device == field->shape.device, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP, "%s runs on device %s, but a field is on %s",
             scope->name, scope->device->name, field->shape.device->name);
  if (access == GRAFT_WRITE && subset != field->shape.subset) access = GRAFT_UPDATE;
  PetscCall(GraftScopeLend(scope, &loan));
  PetscCall(OpenArrays(field, access, arrays));
  *loan = (GraftLoan){.settle = Settle, .lender = field->buffer, .access = access};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldOpenWithHalo(GraftScope *scope, GraftField field, GraftFieldArrays *arrays)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldHaloBegin(field));
  PetscCall(GraftFieldHaloEnd(field));
  PetscCall(GraftFieldOpen(scope, field, field->shape.subset, GRAFT_READ, arrays));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetArrays(GraftField field, GraftAccess access, GraftFieldArrays *arrays)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldCheckSetUp(field));
  GraftCheckPointer(arrays);
  PetscCall(OpenArrays(field, access, arrays));
  if (access == GRAFT_READ) field->readers++;
  else field->writers++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreArrays(GraftField field, GraftAccess access, GraftFieldArrays *arrays)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldCheckSetUp(field));
  PetscInt *holders = access == GRAFT_READ ? &field->readers : &field->writers;

  PetscCheck(*holders > 0, PETSC_COMM_SELF, PETSC_ERR_ORDER, "A field's arrays are restored that were not got for %s",
             access == GRAFT_READ ? "reading" : "writing");
  --*holders;
  PetscCall(GraftBufferCloseOnDevice(field->buffer, access));
  if (arrays) *arrays = field->shape.arrays;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldGetArrays - Gives a field's memory on its device, to read and write through graftsite.h.

  Notes:
  Queue kernels on the stream that `GraftDeviceGetStream()` gives for `GraftFieldGetDevice()`, and call `GraftFieldRestoreArrays()`; there
  is no need to wait for them. The arrays have a halo if they are got after the field's first `GraftFieldHaloBegin()`.
@*/
PetscErrorCode GraftFieldGetArrays(GraftField field, GraftFieldArrays *arrays)
{
  return GetArrays(field, GRAFT_UPDATE, arrays);
}

/*@C
  GraftFieldRestoreArrays - Ends the access that `GraftFieldGetArrays()` began, and clears the pointers.
@*/
PetscErrorCode GraftFieldRestoreArrays(GraftField field, GraftFieldArrays *arrays)
{
  return RestoreArrays(field, GRAFT_UPDATE, arrays);
}

/*@C
  GraftFieldGetArraysRead - As `GraftFieldGetArrays()`, for kernels that only read.

  Note:
  The halo, and what was derived from the field, stay valid.
@*/
PetscErrorCode GraftFieldGetArraysRead(GraftField field, GraftFieldArrays *arrays)
{
  return GetArrays(field, GRAFT_READ, arrays);
}

/*@C
  GraftFieldRestoreArraysRead - Ends the access that `GraftFieldGetArraysRead()` began, and clears the pointers.
@*/
PetscErrorCode GraftFieldRestoreArraysRead(GraftField field, GraftFieldArrays *arrays)
{
  return RestoreArrays(field, GRAFT_READ, arrays);
}

static PetscErrorCode SendIfChanged(GraftField field, GraftHaloState *state)
{
  const GraftFieldShape *shape = &field->shape;
  GraftScopeBegin(scope, shape->device, "GraftFieldHaloBegin");
  GraftFieldArrays arrays;

  PetscFunctionBegin;
  if (!field->exchange) {
    PetscCall(
        GraftExchangeCreateOnSubset(shape->lattice, shape->device, &shape->arrays, GRAFT_REACH_CORNERS, shape->subset, &field->exchange));
    field->halo_version = NEVER_SENT;
  }
  const PetscInt64 version = GraftFieldVersion(field);
  bool             changed = version != field->halo_version;

  PetscCall(GraftOnAnyRank(PetscObjectComm((PetscObject)field), changed, &changed));
  if (!changed) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftFieldOpen(&scope, field, shape->subset, GRAFT_READ, &arrays));
  PetscCall(GraftExchangeBegin(field->exchange, shape->subset, &arrays));
  PetscCall(GraftScopeEnd(&scope));
  field->halo_version = version;
  *state              = GRAFT_HALO_MOVING;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldHaloBegin - Starts to bring a field's halo up to date, with its edges and corners. Nothing is sent if no rank has written since.

  Collective

  Note:
  Until `GraftFieldHaloEnd()`, kernels may use the field's own sites but not its halo. The first call allocates the halo.
@*/
PetscErrorCode GraftFieldHaloBegin(GraftField field)
{
  GraftHaloState state = GRAFT_HALO_KEPT;

  PetscFunctionBegin;
  PetscCall(GraftFieldCheckSetUp(field));
  PetscCheck(field->halo_state == GRAFT_HALO_IDLE, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "A field's halo is being exchanged already: call GraftFieldHaloEnd()");
  if (GraftLatticeIsSplit(field->shape.lattice)) PetscCall(SendIfChanged(field, &state));
  field->halo_state = state;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldHaloEnd - Ends the exchange that `GraftFieldHaloBegin()` began. Kernels that are queued from now on may read the halo.

  Collective
@*/
PetscErrorCode GraftFieldHaloEnd(GraftField field)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldCheckSetUp(field));
  const GraftHaloState state = field->halo_state;

  PetscCheck(state != GRAFT_HALO_IDLE, PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call GraftFieldHaloBegin() before GraftFieldHaloEnd()");
  field->halo_state = GRAFT_HALO_IDLE;
  if (state == GRAFT_HALO_MOVING) PetscCall(GraftExchangeEnd(field->exchange));
  PetscFunctionReturn(PETSC_SUCCESS);
}
