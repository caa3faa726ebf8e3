/* The life of a batch: its vectors, and how they pair. */
#include "batch/batch.h"
#include "sys/agree.h"
#include "sys/class.h"

PetscClassId     graft_batch_class;
GraftBatchEvents graft_batch_events;

static const GraftBatchVectors no_vectors = {.stride = 1};

PetscErrorCode GraftBatchRegisterAll(void)
{
  PetscFunctionBegin;
  PetscCall(PetscClassIdRegister("Vector Batch", &graft_batch_class));
  PetscCall(PetscLogEventRegister("BatchPlan", graft_batch_class, &graft_batch_events.plan));
  PetscCall(PetscLogEventRegister("BatchAXPY", graft_batch_class, &graft_batch_events.axpy));
  PetscCall(PetscLogEventRegister("BatchReduce", graft_batch_class, &graft_batch_events.reduce));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckRange(const char side[], const char what[], PetscCount value, PetscCount least, PetscCount most)
{
  PetscFunctionBegin;
  PetscCheck(value >= least && value <= most, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "The %s of %s is %td, not from %td to %td", what,
             side, value, least, most);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateSide(const char name[], const GraftBatchVectors *given, bool of_vecs, GraftBatchSide *side)
{
  PetscFunctionBegin;
  PetscCheck(given, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "Argument %s is NULL", name);
  PetscCall(CheckRange(name, "count", given->count, 0, GRAFT_MOST_BATCH_VECTORS));
  PetscCall(CheckRange(name, "start", given->start, 0, GRAFT_MOST_ENTRIES));
  PetscCall(CheckRange(name, "stride", given->stride, 1, GRAFT_MOST_ENTRIES));
  PetscCall(CheckRange(name, "distance", given->distance, 0, GRAFT_MOST_ENTRIES / PetscMax(given->count, 1)));
  if (of_vecs) {
    PetscCheck((given->vecs || given->count == 0) && !given->pointers && !given->base, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "For a batch of Vecs, %s needs `vecs`, and neither `pointers` nor `base`", name);
  } else {
    PetscCheck(!given->vecs && !(given->pointers && given->base), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
               "For a batch of arrays, %s needs either `pointers` or `base`, and no `vecs`", name);
  }
  PetscCall(PetscCalloc1(given->count, &side->lengths));
  PetscCall(PetscCalloc1(given->count, &side->addresses));
  side->count  = (int)given->count;
  side->start  = (size_t)given->start;
  side->stride = (size_t)given->stride;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroySide(GraftBatchSide *side)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(side->lengths));
  PetscCall(PetscFree(side->addresses));
  PetscCall(PetscFree(side->uses));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeArrays(GraftBatch batch, const char name[], PetscCount length, const GraftBatchVectors *given,
                                 GraftBatchSide *side)
{
  const size_t size = GraftScalarBytes(batch->type);

  PetscFunctionBegin;
  PetscCall(CreateSide(name, given, false, side));
  PetscCall(CheckRange(name, "length", length, 0, GRAFT_MOST_ENTRIES / PetscMax(given->stride, given->count)));
  if (length == 0 || side->count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (given->pointers && batch->device->ops->runtime->is_device_memory(given->pointers)) {
    PetscCall(GraftDownload(batch->device, side->addresses, given->pointers, side->count));
  } else if (given->pointers) PetscCall(PetscArraycpy(side->addresses, given->pointers, side->count));
  for (int k = 0; k < side->count; k++) {
    char *array = given->pointers ? side->addresses[k] : given->base;

    PetscCheck(array, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "Array %d of %s is NULL", k, name);
    array += (side->start + (given->pointers ? 0 : (size_t)k * (size_t)given->distance)) * size;
    if (given->pointers || k == 0 || k == side->count - 1) {
      PetscCall(GraftCheckAddress(batch->device, batch->type, array));
      PetscCall(GraftCheckAddress(batch->device, batch->type, array + (size_t)(length - 1) * side->stride * size));
    }
    side->addresses[k] = array;
    side->lengths[k]   = (size_t)length;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckPairs(GraftBatch batch, int offset)
{
  PetscFunctionBegin;
  for (int k = 0; k < batch->x.count && batch->y.count > 0 && !batch->is_uniform; k++) {
    const int slot = (offset + k) % batch->y.count;

    PetscCheck(batch->x.lengths[k] == batch->y.lengths[slot], PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
               "Lengths differ: source %d has %zu entries on this rank, and destination %d has %zu", k, batch->x.lengths[k], slot,
               batch->y.lengths[slot]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpArrays(GraftBatch batch, GraftDeviceType device, PetscCount length, const GraftBatchVectors *x,
                                  const GraftBatchVectors *y)
{
  PetscFunctionBegin;
  PetscCall(GraftCheckScalarType(batch->type));
  PetscCall(GraftDeviceGet(device, &batch->device));
  PetscCall(TakeArrays(batch, "x", length, x, &batch->x));
  PetscCall(TakeArrays(batch, "y", length, y, &batch->y));
  batch->entries    = (size_t)length * (size_t)batch->x.count;
  batch->is_uniform = true;
  PetscCall(GraftBatchPlanTargets(batch));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpVecsLocally(GraftBatch batch, const GraftBatchVectors *x, const GraftBatchVectors *y)
{
  PetscMPIInt size;

  PetscFunctionBegin;
  PetscCall(CreateSide("x", x, true, &batch->x));
  PetscCall(CreateSide("y", y, true, &batch->y));
  PetscCall(GraftBatchTakeVecs(batch, x, y));
  batch->is_uniform = batch->x.count > 0;
  for (int k = 0; k < batch->x.count; k++) {
    batch->entries += batch->x.lengths[k];
    batch->is_uniform &= batch->x.lengths[k] == batch->x.lengths[0];
  }
  for (int slot = 0; slot < batch->y.count && batch->is_uniform; slot++) batch->is_uniform = batch->y.lengths[slot] == batch->x.lengths[0];
  PetscCall(CheckPairs(batch, 0));
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)batch), &size));
  if (size > 1) PetscCall(PetscMalloc1(batch->x.count, &batch->tallies));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpVecs(GraftBatch batch, const GraftBatchVectors *x, const GraftBatchVectors *y)
{
  PetscFunctionBegin;
  GraftCallAgreed(PetscObjectComm((PetscObject)batch), SetUpVecsLocally(batch, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateEmpty(MPI_Comm comm, GraftScalarType type, GraftBatch *batch)
{
  PetscFunctionBegin;
  GraftCheckPointer(batch);
  GraftHeaderCreate(*batch, graft_batch_class, "GraftBatch", "Batch of vectors", comm, GraftBatchDestroy, GraftBatchView);
  (*batch)->type = type;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftBatchCreate - Plans a batch on this rank's arrays, which are in the memory of a device. Each vector has `length` entries.

  Notes:
  The lists are copied; the arrays must outlast the batch's work. Destinations may repeat. For norms alone, y may be NULL.
@*/
PetscErrorCode GraftBatchCreate(GraftDeviceType device, GraftScalarType type, PetscCount length, const GraftBatchVectors *x,
                                const GraftBatchVectors *y, GraftBatch *batch)
{
  PetscFunctionBegin;
  PetscCall(CreateEmpty(PETSC_COMM_SELF, type, batch));
  const PetscErrorCode error = SetUpArrays(*batch, device, length, x, y ? y : &no_vectors);

  if (error) PetscCall(GraftBatchDestroy(batch));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftBatchCreateFromVecs - Plans a batch on Vecs, to which it keeps references. Their lengths may differ from pair to pair.

  Collective

  Notes:
  The Vecs are on the ranks of `comm`. The batch runs on the device of the first destination, or else source, that is one of Graft's,
  and follows the Vecs if their storage moves. Destinations may repeat. For norms alone, y may be NULL.
@*/
PetscErrorCode GraftBatchCreateFromVecs(MPI_Comm comm, const GraftBatchVectors *x, const GraftBatchVectors *y, GraftBatch *batch)
{
  PetscFunctionBegin;
  PetscCall(CreateEmpty(comm, GraftScalarTypeOf(GRAFT_DOUBLE, PetscDefined(USE_COMPLEX)), batch));
  const PetscErrorCode error = SetUpVecs(*batch, x, y ? y : &no_vectors);

  if (error) PetscCall(GraftBatchDestroy(batch));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftBatchSetOffset - Pairs source k with destination (offset + k) mod W from now on. It touches no device. The first offset is 0.

  Logically Collective
@*/
PetscErrorCode GraftBatchSetOffset(GraftBatch batch, PetscInt offset)
{
  PetscFunctionBegin;
  GraftCheckObject(batch, graft_batch_class);
  const int slots   = PetscMax(batch->y.count, 1);
  const int reduced = (int)(offset % slots + slots) % slots; /* also of a negative offset */

  PetscCall(CheckPairs(batch, reduced));
  batch->offset = reduced;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftBatchView - Prints the shape of a batch.

  Collective
@*/
PetscErrorCode GraftBatchView(GraftBatch batch, PetscViewer viewer)
{
  PetscFunctionBegin;
  GraftCheckObject(batch, graft_batch_class);
  PetscCall(PetscObjectChangeTypeName((PetscObject)batch, batch->device->name));
  PetscCall(GraftViewHeader((PetscObject)batch, &viewer));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  %s: %d sources of stride %zu, %d destinations of stride %zu, offset %d\n",
                                   GraftScalarTypeName(batch->type), batch->x.count, batch->x.stride, batch->y.count, batch->y.stride,
                                   batch->offset));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftBatchDestroy - Frees a batch, if there is one, and clears the handle. Its queued work still runs.

  Collective
@*/
PetscErrorCode GraftBatchDestroy(GraftBatch *batch)
{
  PetscFunctionBegin;
  GraftHeaderRelease(batch, graft_batch_class);
  GraftBatchDropPlan(*batch);
  for (int v = 0; v < (*batch)->vec_count; v++) PetscCall(VecDestroy(&(*batch)->vecs[v].vec));
  PetscCall(PetscFree((*batch)->vecs));
  PetscCall(PetscFree((*batch)->tallies));
  PetscCall(DestroySide(&(*batch)->x));
  PetscCall(DestroySide(&(*batch)->y));
  PetscCall(PetscHeaderDestroy(batch));
  PetscFunctionReturn(PETSC_SUCCESS);
}
