/* Updates and reductions of a batch. */
#include "batch/batch.h"

static PetscErrorCode CheckCall(GraftBatch batch, bool needs_y, const void *numbers)
{
  PetscFunctionBegin;
  GraftCheckObject(batch, graft_batch_class);
  if (batch->x.count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(numbers, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The array for the batch's %d numbers is NULL", batch->x.count);
  PetscCheck(!needs_y || batch->y.count > 0, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "The batch has no destinations");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whether kernels can use the caller's numbers, one for each source, in place. */
static PetscErrorCode IsOnDevice(GraftBatch batch, GraftScalarType type, const void *numbers, bool *on_device)
{
  PetscFunctionBegin;
  *on_device = batch->device->ops->runtime->is_device_memory(numbers);
  if (*on_device) PetscCall(GraftCheckAddress(batch->device, type, (const char *)numbers + (batch->x.count - 1) * GraftScalarBytes(type)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static GraftBatchOperands Operands(GraftBatch batch)
{
  GraftBatchOperands operands = batch->plan.operands;

  operands.offset = batch->offset;
  return operands;
}

/*@C
  GraftBatchAXPY - Adds a[k] x[k] to its destination, for each source in turn. A source whose factor is zero adds nothing, not even NaN.

  Logically Collective

  Notes:
  The factors are in the batch's type. On the host they may be overwritten as soon as the call returns; on the device they are read in
  place, and lie in no destination.

  It is an error if a source shares an entry with any destination, or if two destinations share some of their entries but not all.
@*/
PetscErrorCode GraftBatchAXPY(GraftBatch batch, const void *a)
{
  GraftScopeBegin(scope, NULL, "GraftBatchAXPY");
  bool on_device;

  PetscFunctionBegin;
  PetscCall(CheckCall(batch, true, a));
  if (batch->x.count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftBatchOpen(&scope, batch, GRAFT_UPDATE));
  PetscCall(GraftBatchPlanTargets(batch));
  const GraftBatchPlan    *plan     = &batch->plan;
  const GraftBatchOperands operands = Operands(batch);

  PetscCheck(plan->overlap.kind == GRAFT_NO_OVERLAP, PETSC_COMM_SELF, PETSC_ERR_ARG_IDN, "%s %d of the batch overlaps destination %d",
             plan->overlap.kind == GRAFT_OVERLAP_OF_SOURCE ? "Source" : "Destination", plan->overlap.vector, plan->overlap.destination);
  PetscCall(IsOnDevice(batch, batch->type, a, &on_device));
  PetscCall(PetscLogEventBegin(graft_batch_events.axpy, batch, 0, 0, 0));
  if (!on_device) PetscCall(GraftDeviceUpload(batch->device, plan->numbers, a, (size_t)batch->x.count * GraftScalarBytes(batch->type)));
  GraftCallDevice(batch->device, batch_of[batch->type]->axpy, &operands, &plan->targets, on_device ? a : plan->numbers);
  PetscCall(GraftBatchClose(&scope, batch, GRAFT_UPDATE));
  PetscCall(GraftLogScalarFlops(batch->type, batch->entries, 1, 1));
  PetscCall(PetscLogEventEnd(graft_batch_events.axpy, batch, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Turns this rank's tallies, which are on the device, into all ranks' results. Only Vecs span ranks, so those are doubles. */
static PetscErrorCode CombineRanks(GraftBatch batch, GraftBatchReduction which, int parts, bool on_device, void *results)
{
  const int count  = batch->x.count;
  double   *packed = on_device ? (double *)batch->tallies : results;

  PetscFunctionBegin;
  PetscCall(GraftDownload(batch->device, batch->tallies, (GraftTally *)batch->plan.numbers, count));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, batch->tallies, count * (int)(sizeof(GraftTally) / sizeof(double)), MPI_DOUBLE,
                             which == GRAFT_BATCH_NORM_MAX ? MPI_MAX : MPI_SUM, PetscObjectComm((PetscObject)batch)));
  for (int k = 0; k < count; k++) {
    GraftTally tally = batch->tallies[k];

    if (!GraftBatchReadsBoth(which)) tally.part[0] = GraftTallyNorm(which, tally);
    for (int j = 0; j < parts; j++) packed[k * parts + j] = tally.part[j];
  }
  if (on_device) PetscCall(GraftUpload(batch->device, results, packed, count * parts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reduce(const char name[], GraftBatch batch, GraftBatchReduction which, void *results)
{
  GraftScopeBegin(scope, NULL, name);
  const bool        reads_y = GraftBatchReadsBoth(which);
  const GraftAccess access  = reads_y ? GRAFT_READ : 0;
  bool              on_device;

  PetscFunctionBegin;
  PetscCall(CheckCall(batch, reads_y, results));
  if (batch->x.count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftBatchOpen(&scope, batch, access));
  PetscCall(GraftBatchPlanTerms(batch));
  const GraftBatchOperands operands    = Operands(batch);
  const GraftScalarType    type        = reads_y ? batch->type : GraftScalarTypeOf(GraftScalarPrecision(batch->type), false);
  const bool               spans_ranks = batch->tallies;

  PetscCall(IsOnDevice(batch, type, results, &on_device));
  void *output = on_device && !spans_ranks ? results : batch->plan.numbers;

  PetscCall(PetscLogEventBegin(graft_batch_events.reduce, batch, 0, 0, 0));
  GraftCallDevice(batch->device, batch_of[batch->type]->reduce, which, &operands, &batch->plan.terms, spans_ranks, output);
  PetscCall(GraftBatchClose(&scope, batch, access));
  if (spans_ranks) PetscCall(CombineRanks(batch, which, GraftScalarIsComplex(type) ? 2 : 1, on_device, results));
  else if (!on_device) PetscCall(GraftDeviceDownload(batch->device, results, output, (size_t)batch->x.count * GraftScalarBytes(type)));
  PetscCall(GraftLogScalarFlops(batch->type, batch->entries, reads_y || which == GRAFT_BATCH_NORM_2, 1));
  PetscCall(PetscLogEventEnd(graft_batch_events.reduce, batch, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftBatchDot - Computes the sum of x conj(y) for each source and its destination. The vectors may overlap in any way.

  Collective

  Note:
  Sums are taken in double precision and rounded to the batch's type. If `dots` is in the device's memory and the batch is on one rank,
  the host does not wait.
@*/
PetscErrorCode GraftBatchDot(GraftBatch batch, void *dots)
{
  return Reduce("GraftBatchDot", batch, GRAFT_BATCH_DOT, dots);
}

/*@C
  GraftBatchTDot - Computes the sum of x y for each source and its destination, like `GraftBatchDot()`.

  Collective
@*/
PetscErrorCode GraftBatchTDot(GraftBatch batch, void *dots)
{
  return Reduce("GraftBatchTDot", batch, GRAFT_BATCH_TDOT, dots);
}

/*@C
  GraftBatchNorm - Computes a norm of each source, as a real of the batch's precision, like `GraftBatchDot()`.

  Collective

  Note:
  The 2-norm neither overflows nor underflows.
@*/
PetscErrorCode GraftBatchNorm(GraftBatch batch, NormType type, void *norms)
{
  PetscFunctionBegin;
  if (type == NORM_1) PetscCall(Reduce("GraftBatchNorm", batch, GRAFT_BATCH_NORM_1, norms));
  else if (type == NORM_2 || type == NORM_FROBENIUS) PetscCall(Reduce("GraftBatchNorm", batch, GRAFT_BATCH_NORM_2, norms));
  else if (type == NORM_INFINITY) PetscCall(Reduce("GraftBatchNorm", batch, GRAFT_BATCH_NORM_MAX, norms));
  else SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "A batch has NORM_1, NORM_2 and NORM_INFINITY, but no norm %d", (int)type);
  PetscFunctionReturn(PETSC_SUCCESS);
}
