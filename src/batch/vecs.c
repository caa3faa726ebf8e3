/* Vecs as the vectors of a batch. Each is opened once a call, however often it is named, and its address may differ from last time. */
#include "batch/batch.h"
#include "sys/hashmap.h"
#include "vec/vec.h"

/* From a Vec to its place in the batch's list. */
GRAFT_HASH_MAP(HMapVecPlace, void *, int, PetscHashPointer, PetscHashEqual, -1) // NOLINT: PETSc's own code

static PetscErrorCode CheckVec(GraftBatch batch, Vec vec)
{
  PetscMPIInt relation;

  PetscFunctionBegin;
  PetscCall(GraftVecCheck(vec));
  PetscCallMPI(MPI_Comm_compare(PetscObjectComm((PetscObject)batch), PetscObjectComm((PetscObject)vec), &relation));
  PetscCheck(relation == MPI_IDENT || relation == MPI_CONGRUENT, PETSC_COMM_SELF, PETSC_ERR_ARG_NOTSAMECOMM,
             "A vector is not on the ranks of the batch's communicator");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeSide(GraftBatch batch, const Vec given[], PetscHMapVecPlace places, GraftBatchSide *side)
{
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(side->count, &side->uses));
  for (int k = 0; k < side->count; k++) {
    PetscCall(CheckVec(batch, given[k]));
    const size_t n = (size_t)given[k]->map->n;

    side->lengths[k] = n > side->start ? (n - side->start - 1) / side->stride + 1 : 0;
    GraftHashMapReserve(HMapVecPlace, places);
    PetscCall(PetscHMapVecPlaceGet(places, given[k], &side->uses[k]));
    if (side->uses[k] < 0) {
      PetscCall(PetscObjectReference((PetscObject)given[k]));
      side->uses[k]                   = batch->vec_count;
      batch->vecs[batch->vec_count++] = (GraftBatchVec){.vec = given[k]};
      PetscCall(PetscHMapVecPlaceSet(places, given[k], side->uses[k]));
    }
    if (side == &batch->x) batch->vecs[side->uses[k]].is_source = true;
    else batch->vecs[side->uses[k]].is_destination = true;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChooseDevice(GraftBatch batch)
{
  GraftDevice device = NULL;

  PetscFunctionBegin;
  for (int v = 0; v < batch->vec_count && !device; v++) device = GraftVecDevice(batch->vecs[v].vec);
  if (!device) PetscCall(GraftDeviceGet(GRAFTCPU, &device));
  if (device != batch->device) GraftBatchDropPlan(batch);
  batch->device = device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBatchTakeVecs(GraftBatch batch, const GraftBatchVectors *x, const GraftBatchVectors *y)
{
  PetscHMapVecPlace places;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(batch->x.count + batch->y.count, &batch->vecs));
  GraftHashMapCreate(HMapVecPlace, places);
  PetscErrorCode error = TakeSide(batch, y->vecs, places, &batch->y);

  if (!error) error = TakeSide(batch, x->vecs, places, &batch->x);
  PetscCall(PetscHMapVecPlaceDestroy(&places));
  PetscCall(error);
  PetscCall(ChooseDevice(batch));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsWritten(const GraftBatchVec *use, GraftAccess access)
{
  return use->is_destination && access == GRAFT_UPDATE;
}

static void Follow(GraftBatch batch, GraftBatchSide *side)
{
  for (int k = 0; k < side->count; k++) {
    void *address = side->lengths[k] > 0 ? batch->vecs[side->uses[k]].array + side->start : NULL;

    if (address != side->addresses[k] && batch->plan.has_operands) GraftBatchDropPlan(batch);
    side->addresses[k] = address;
  }
}

/* Destinations on the device bypass the scope, which would allocate a loan for each. */
PetscErrorCode GraftBatchOpen(GraftScope *scope, GraftBatch batch, GraftAccess access)
{
  PetscFunctionBegin;
  if (batch->vec_count > 0) PetscCall(ChooseDevice(batch));
  scope->device = batch->device;
  if (batch->vec_count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  for (int v = 0; v < batch->vec_count; v++) {
    GraftBatchVec *use = &batch->vecs[v];

    if (!access && !use->is_source) continue;
    if (!IsWritten(use, access)) PetscCall(GraftVecRead(scope, use->vec, &use->array));
    else if (GraftVecDevice(use->vec) == batch->device) PetscCall(GraftVecGetDeviceArray(use->vec, &use->array));
    else {
      PetscCall(VecSetErrorIfLocked(use->vec, 1));
      PetscCall(GraftVecUpdate(scope, use->vec, &use->array));
    }
  }
  Follow(batch, &batch->x);
  if (access) Follow(batch, &batch->y);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBatchClose(GraftScope *scope, GraftBatch batch, GraftAccess access)
{
  PetscFunctionBegin;
  for (int v = 0; v < batch->vec_count; v++) {
    GraftBatchVec *use = &batch->vecs[v];

    if (IsWritten(use, access) && GraftVecDevice(use->vec) == batch->device) PetscCall(GraftVecRestoreDeviceArray(use->vec, &use->array));
  }
  PetscCall(GraftScopeEnd(scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}
