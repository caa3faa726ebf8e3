/* Which device a vector is on, and which one runs an operation on several. */
#include "sys/agree.h"
#include "sys/cleanup.h"
#include "vec/impl.h"

PetscErrorCode GraftVecChooseDevice(const Vec vectors[], GraftDevice *device)
{
  PetscFunctionBegin;
  for (*device = NULL; !*device && *vectors; vectors++) *device = GraftVecDevice(*vectors);
  if (!*device) PetscCall(GraftDeviceGet(GRAFTCPU, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftVecCheck(Vec vec)
{
  PetscFunctionBegin;
  GraftCheckObject(vec, VEC_CLASSID);
  PetscCheck(vec->data, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "A vector has no type or no size yet");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftVecCheckMatch(Vec x, Vec y)
{
  PetscFunctionBegin;
  PetscCall(GraftVecCheck(x));
  PetscCall(GraftVecCheck(y));
  PetscCheck(x->map->N == y->map->N && x->map->n == y->map->n, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "Vector lengths differ: %" PetscInt_FMT " (%" PetscInt_FMT " on this rank) and %" PetscInt_FMT " (%" PetscInt_FMT ")",
             x->map->N, x->map->n, y->map->N, y->map->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftVecMoveTo(Vec v, GraftDevice device)
{
  const Vec_Graft *state = GraftVecState(v);

  PetscFunctionBegin;
  if (state->unplaced.buffer) PetscCall(GraftBufferSetDevice(state->unplaced.buffer, device));
  PetscCall(GraftBufferSetDevice(state->range.buffer, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Converting a stock vector keeps only the entries that it shows. */
static PetscErrorCode CheckOwnEntriesShown(Vec v)
{
  const struct {
    VECHEADER
  } *stock = v->data;

  PetscFunctionBegin;
  PetscCheck(!v->petscnative || !stock->unplacedarray, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "Call VecResetArray() before moving a stock vector to a device");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ConvertStockVector(Vec v, GraftDevice device)
{
  const PetscScalar         *old_values;
  GraftAutoFree PetscScalar *values = NULL;
  GraftBuffer                buffer;
  Vec                        local_form;

  PetscFunctionBegin;
  if (!v->data) PetscFunctionReturn(VecSetType(v, VECGRAFT));
  PetscCall(VecGhostGetLocalForm(v, &local_form));
  const bool is_ghosted = local_form && local_form != v;

  PetscCall(VecGhostRestoreLocalForm(v, &local_form));
  PetscCheck(!is_ghosted, PetscObjectComm((PetscObject)v), PETSC_ERR_SUP, "A ghosted vector cannot move to a device");
  GraftCallAgreed(PetscObjectComm((PetscObject)v), CheckOwnEntriesShown(v));
  PetscCall(PetscCalloc1(v->map->n, &values));
  PetscCall(VecGetArrayRead(v, &old_values));
  if (old_values) PetscCall(PetscArraycpy(values, old_values, v->map->n));
  PetscCall(VecRestoreArrayRead(v, &old_values));
  PetscCall(GraftBufferCreateAround(device, v->map->n, values, PETSC_OWN_POINTER, &buffer));
  values = NULL;
  PetscCall(GraftVecRebuildAround(v, buffer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecSetDevice - Moves a vector to a device, keeping its values. A vector of another type, or of none, becomes `VECGRAFT`.

  Collective

  Options Database Key:
. -vec_graft_device NAME - the same for a `VECGRAFT` vector; it takes the vector's prefix

  Note:
  The vector's size must be set. A stock vector must have neither ghosts nor a placed array.
@*/
PetscErrorCode GraftVecSetDevice(Vec v, GraftDeviceType type)
{
  GraftDevice device;

  PetscFunctionBegin;
  GraftCheckObject(v, VEC_CLASSID);
  PetscCheck(v->map->n >= 0 || v->map->N >= 0, PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call VecSetSizes() before GraftVecSetDevice()");
  GraftCallAgreed(PetscObjectComm((PetscObject)v), GraftDeviceGet(type, &device));
  if (!GraftVecState(v)) PetscCall(ConvertStockVector(v, device));
  PetscCall(GraftVecMoveTo(v, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecGetDevice - Gives a vector's device, or NULL for a stock vector.
@*/
PetscErrorCode GraftVecGetDevice(Vec v, GraftDeviceType *type)
{
  PetscFunctionBegin;
  GraftCheckObject(v, VEC_CLASSID);
  GraftCheckPointer(type);
  *type = GraftVecDevice(v) ? GraftVecDevice(v)->name : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecGetStream - Gives the `cudaStream_t` or `hipStream_t` on which work on a vector is queued, or NULL if it is in host memory.
@*/
PetscErrorCode GraftVecGetStream(Vec v, void **stream)
{
  PetscFunctionBegin;
  GraftCheckObject(v, VEC_CLASSID);
  GraftCheckPointer(stream);
  *stream = GraftVecDevice(v) ? GraftVecDevice(v)->ops->runtime->stream() : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}
