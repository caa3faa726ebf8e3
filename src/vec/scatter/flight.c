/* One scatter: chooses where each vector is read or written, and does the device's share of the work around the stock forest's. */
#include "sys/usage.h"
#include "vec/scatter/scatter.h"

static GraftBuffer BufferOf(const GraftScatterOperand *operand)
{
  return operand->vec ? GraftVecBuffer(operand->vec) : NULL;
}

static bool Adds(const GraftFlight *flight)
{
  return flight->call.op == MPIU_SUM;
}

static bool SharesBuffer(const GraftFlight *flight)
{
  return BufferOf(&flight->source) == BufferOf(&flight->target);
}

static PetscErrorCode UpdatePlan(GraftForest *forest, MPI_Datatype unit)
{
  PetscMPIInt bytes;

  PetscFunctionBegin;
  if (GraftForestTakeRemapped(forest->sf)) PetscCall(GraftScatterPlanDestroy(&forest->plan));
  if (forest->plan) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Type_size(unit, &bytes));
  PetscCall(PetscNew(&forest->plan));
  const PetscErrorCode error = GraftScatterPlanCreate(forest->sf, bytes / (PetscInt)sizeof(PetscScalar), forest->plan);

  if (error) PetscCall(GraftScatterPlanDestroy(&forest->plan));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckLength(const GraftScatterOperand *operand)
{
  PetscFunctionBegin;
  PetscCheck(!operand->vec || operand->side->extent <= operand->vec->map->n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The scatter needs %" PetscInt_FMT " entries on this rank, but the vector has %" PetscInt_FMT, operand->side->extent,
             operand->vec->map->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Whether local edges read what others write. Only stock code, which takes them in turn, then gives the stock result. */
static bool EdgesConflict(const GraftScatterPlan *plan, const GraftFlight *flight)
{
  const GraftScatterOperand *source = &flight->source, *target = &flight->target;

  if (!SharesBuffer(flight) || target->side->local_count == 0) return false;
  const PetscCount distance = GraftVecState(target->vec)->range.offset - GraftVecState(source->vec)->range.offset;

  if (distance != 0) return distance < source->side->extent && -distance < target->side->extent;
  return Adds(flight) ? plan->adding_conflicts : plan->inserting_conflicts[flight->call.reverse];
}

/* Whether the local edges could run on the target's device with no upload of the source. A uniform source that has a host copy
   may not be uniform at all: PETSc's GASM writes to it through a pointer that it has restored. */
static bool IsFedOnDevice(const GraftFlight *flight)
{
  GraftBuffer source = BufferOf(&flight->source), target = BufferOf(&flight->target);

  if (!source || source->device != target->device || flight->target.side->local_count == 0) return false;
  return source->device_is_valid || (source->is_uniform && !source->host_is_valid);
}

/* A target is written where it was last used, unless that alone would move it. One that only scatters use follows its source. */
static bool WritesOnDevice(const GraftScatterPlan *plan, const GraftFlight *flight)
{
  GraftBuffer             source = BufferOf(&flight->source), target = BufferOf(&flight->target);
  const GraftScatterSide *side = flight->target.side;

  if (!target || !(Adds(flight) || flight->call.op == MPI_REPLACE) || EdgesConflict(plan, flight)) return false;
  const bool is_overwritten = flight->target.access == GRAFT_WRITE;
  const bool is_fed         = IsFedOnDevice(flight);

  if (is_overwritten && !is_fed) return false;
  if (!is_overwritten && !target->host_is_valid && !target->is_uniform) return true;
  if (target->last_use == GRAFT_USED_ON_HOST) return false;
  if (target->last_use == GRAFT_USED_ON_DEVICE) return is_fed || !target->host_is_valid;
  return is_fed && !(source->host_is_valid && target->host_is_valid) && side->local_count >= side->remote.count;
}

/* A source of which the host needs every entry is fetched whole, since that copy then serves later readers too. */
static bool ReadsOnDevice(const GraftFlight *flight)
{
  GraftBuffer source = BufferOf(&flight->source);

  if (!source) return false;
  if (SharesBuffer(flight)) return flight->target.selection;
  if (source->host_is_valid) return false;
  return flight->local_on_device || (!source->is_uniform && flight->source.side->all.count < source->count);
}

static GraftSelection *Crossing(const GraftFlight *flight, GraftScatterSide *side)
{
  return flight->local_on_device ? &side->remote : &side->all;
}

static void Choose(const GraftScatterPlan *plan, GraftFlight *flight)
{
  GraftScatterOperand *source = &flight->source, *target = &flight->target;
  const bool           is_covered = target->vec && target->side->all.count == BufferOf(target)->count;

  source->access = GRAFT_READ;
  target->access = is_covered && flight->call.op == MPI_REPLACE && !SharesBuffer(flight) ? GRAFT_WRITE : GRAFT_UPDATE;
  if (WritesOnDevice(plan, flight)) {
    flight->local_on_device = IsFedOnDevice(flight);
    target->selection       = Crossing(flight, target->side);
  }
  if (ReadsOnDevice(flight)) source->selection = Crossing(flight, source->side);
}

static bool Crosses(const GraftScatterOperand *operand)
{
  return operand->selection && operand->selection->count > 0;
}

static PetscErrorCode ReserveOperand(const GraftFlight *flight, const GraftScatterOperand *operand)
{
  PetscScalar *array;

  PetscFunctionBegin;
  if (!flight->local_on_device && !Crosses(operand)) PetscFunctionReturn(PETSC_SUCCESS);
  GraftScatterSideSetDevice(operand->side, BufferOf(operand)->device);
  if (operand->selection) PetscCall(GraftSelectionReserve(operand->side, operand->selection));
  PetscCall(GraftBufferOpenOnDevice(BufferOf(operand), operand->access, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reserve(const GraftFlight *flight)
{
  PetscFunctionBegin;
  PetscCall(ReserveOperand(flight, &flight->source));
  PetscCall(ReserveOperand(flight, &flight->target));
  if (flight->local_on_device) PetscCall(GraftLocalEdgesReserve(flight->source.side, flight->target.side, Adds(flight)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Other ranks wait for this one's messages, so a full device is no reason to fail: whole host arrays serve. */
static PetscErrorCode ReserveOrRetreat(GraftFlight *flight)
{
  PetscFunctionBegin;
  if (!flight->source.selection && !flight->target.selection) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  const PetscErrorCode error = Reserve(flight);

  PetscCall(PetscPopErrorHandler());
  if (!error) PetscFunctionReturn(PETSC_SUCCESS);
  GraftCountFallback("VecScatterBegin without memory");
  flight->local_on_device  = false;
  flight->source.selection = flight->target.selection = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The scatter has locked the vectors, so their operations are called directly. */
static PetscErrorCode OpenOnHost(GraftScatterOperand *operand)
{
  Vec v = operand->vec;

  PetscFunctionBegin;
  if (operand->selection) operand->host_array = operand->side->sparse;
  if (!v || operand->selection) PetscFunctionReturn(PETSC_SUCCESS);
  if (operand->access == GRAFT_READ) PetscUseTypeMethod(v, getarrayread, (const PetscScalar **)&operand->host_array);
  else if (operand->access == GRAFT_WRITE) PetscUseTypeMethod(v, getarraywrite, &operand->host_array);
  else PetscUseTypeMethod(v, getarray, &operand->host_array);
  operand->is_open = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CloseOnHost(GraftFlight *flight)
{
  PetscFunctionBegin;
  if (flight->source.is_open) PetscCall(GraftBufferCloseOnHost(BufferOf(&flight->source), GRAFT_READ));
  if (flight->target.is_open) PetscCall(GraftBufferCloseOnHost(BufferOf(&flight->target), GRAFT_UPDATE));
  flight->source.is_open = flight->target.is_open = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Download(const GraftScatterOperand *source)
{
  GraftScopeBegin(scope, source->side->device, "VecScatterBegin");
  const PetscScalar *entries;

  PetscFunctionBegin;
  PetscCall(GraftVecRead(&scope, source->vec, &entries));
  PetscCall(GraftSelectionDownload(source->side, source->selection, entries));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyLocalEdges(const GraftFlight *flight)
{
  GraftScopeBegin(scope, flight->target.side->device, "VecScatterBegin");
  const PetscScalar *source;
  PetscScalar       *target;

  PetscFunctionBegin;
  PetscCall(GraftVecRead(&scope, flight->source.vec, &source));
  PetscCall(GraftVecOpen(&scope, flight->target.vec, flight->target.access, &target));
  PetscCall(GraftLocalEdgesApply(flight->source.side, flight->target.side, Adds(flight), source, target));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Upload(const GraftFlight *flight)
{
  GraftScopeBegin(scope, flight->target.side->device, "VecScatterEnd");
  PetscScalar *entries;

  PetscFunctionBegin;
  PetscCall(GraftVecUpdate(&scope, flight->target.vec, &entries));
  PetscCall(GraftSelectionUpload(flight->target.side, flight->target.selection, Adds(flight), entries));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The device works on the local edges while the messages travel. */
static PetscErrorCode Launch(const GraftForest *forest, GraftFlight *flight)
{
  GraftScatterOperand *source = &flight->source, *target = &flight->target;

  PetscFunctionBegin;
  PetscCall(ReserveOrRetreat(flight));
  if (Crosses(source)) PetscCall(Download(source));
  if (Crosses(target) && Adds(flight)) GraftSelectionZero(target->side, target->selection);
  PetscCall(OpenOnHost(source));
  PetscCall(OpenOnHost(target));
  if (source->vec) flight->call.source = source->host_array;
  if (target->vec) flight->call.target = target->host_array;
  PetscCall(GraftForestBeginStock(forest, &flight->call, !flight->local_on_device));
  flight->is_under_way = true;
  if (flight->local_on_device) PetscCall(ApplyLocalEdges(flight));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Land(const GraftForest *forest, GraftFlight *flight)
{
  PetscFunctionBegin;
  PetscCall(GraftForestEndStock(forest, &flight->call));
  flight->is_under_way = false;
  PetscCall(CloseOnHost(flight));
  if (Crosses(&flight->target)) PetscCall(Upload(flight));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A scatter's own accesses do not count as uses, or a work vector that once went to the host would stay there. */
static PetscErrorCode RunKeepingUses(PetscErrorCode (*step)(const GraftForest *, GraftFlight *), const GraftForest *forest,
                                     GraftFlight *flight)
{
  GraftBuffer          source = BufferOf(&flight->source), target = BufferOf(&flight->target);
  const GraftUse       of_source = source ? source->last_use : GRAFT_NOT_USED;
  const GraftUse       of_target = target ? target->last_use : GRAFT_NOT_USED;
  const PetscErrorCode error     = step(forest, flight);

  if (source) source->last_use = of_source;
  if (target) target->last_use = of_target;
  return error;
}

PetscErrorCode GraftFlightBegin(GraftForest *forest, GraftFlight *flight)
{
  PetscFunctionBegin;
  PetscCall(UpdatePlan(forest, flight->call.unit));
  flight->source.side = flight->call.reverse ? &forest->plan->leaves : &forest->plan->roots;
  flight->target.side = flight->call.reverse ? &forest->plan->roots : &forest->plan->leaves;
  PetscCall(CheckLength(&flight->source));
  PetscCall(CheckLength(&flight->target));
  Choose(forest->plan, flight);
  const PetscErrorCode error = RunKeepingUses(Launch, forest, flight);

  if (!flight->is_under_way) PetscCall(CloseOnHost(flight));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFlightEnd(const GraftForest *forest, GraftFlight *flight)
{
  return RunKeepingUses(Land, forest, flight);
}
