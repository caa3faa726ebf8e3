/* What the device needs for a batch: the addresses, the distinct destinations, and the vectors cut into pieces. */
#include "batch/batch.h"

void GraftBatchDropPlan(GraftBatch batch)
{
  GraftFree(batch->device, &batch->plan.targets.pieces.list);
  GraftFree(batch->device, &batch->plan.targets.members);
  GraftFree(batch->device, &batch->plan.terms.pieces.list);
  GraftFree(batch->device, &batch->plan.terms.starts);
  GraftFree(batch->device, &batch->plan.terms.partials);
  GraftFree(batch->device, &batch->plan.operands.x);
  GraftFree(batch->device, &batch->plan.operands.y);
  GraftFree(batch->device, &batch->plan.numbers);
  batch->plan = (GraftBatchPlan){0};
}

static bool IsAligned(const GraftBatchSide *side, size_t size)
{
  for (int k = 0; k < side->count; k++) {
    if ((uintptr_t)side->addresses[k] % size != 0) return false;
  }
  return true;
}

static PetscErrorCode PlanOperands(GraftBatch batch)
{
  const GraftBatchSide *x = &batch->x, *y = &batch->y;
  const size_t          size = GraftScalarBytes(batch->type);
  GraftBatchPlan       *plan = &batch->plan;

  PetscFunctionBegin;
  plan->operands = (GraftBatchOperands){
      .sources    = x->count,
      .slots      = y->count,
      .x_stride   = x->stride,
      .y_stride   = y->stride,
      .is_aligned = IsAligned(x, size) && IsAligned(y, size),
  };
  PetscCall(GraftNewFromHost(batch->device, &plan->operands.x, x->addresses, x->count));
  PetscCall(GraftNewFromHost(batch->device, &plan->operands.y, y->addresses, y->count));
  PetscCall(GraftDeviceAllocate(batch->device, (size_t)x->count * sizeof(GraftTally), (void *)&plan->numbers));
  plan->has_operands = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A vector to be cut, with what its pieces are to say of it. */
typedef struct {
  size_t length;
  int    begin, end;
} Whole;

static size_t CountPieces(size_t length, int span)
{
  return (length + (size_t)span - 1) / (size_t)span;
}

/* The span just covers the mean length. So however the lengths vary, the pieces have room for less than three times the entries. */
static PetscErrorCode Cut(GraftScope *scope, int count, const Whole wholes[], int longest_span, GraftBatchPieces *pieces)
{
  GraftBatchPiece *list;

  PetscFunctionBegin;
  *pieces = (GraftBatchPieces){.span = 1};
  for (int v = 0; v < count; v++) pieces->entries += wholes[v].length;
  while (pieces->span < longest_span && (size_t)pieces->span * (size_t)count < pieces->entries) pieces->span *= 2;
  for (int v = 0; v < count; v++) pieces->count += CountPieces(wholes[v].length, pieces->span);
  PetscCall(GraftScopeNewHost(scope, pieces->count, &list));
  GraftBatchPiece *next = list;
  const size_t     span = (size_t)pieces->span;

  for (int v = 0; v < count; v++) {
    for (size_t first = 0; first < wholes[v].length; first += span) {
      *next++ = (GraftBatchPiece){first, (int)PetscMin(span, wholes[v].length - first), wholes[v].begin, wholes[v].end};
    }
  }
  PetscCall(GraftNewFromHost(scope->device, &pieces->list, list, pieces->count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  uintptr_t address;
  size_t    length;
  int       number;
} Slot;

static int CompareVectors(const Slot *p, const Slot *q)
{
  if (p->address != q->address) return p->address < q->address ? -1 : 1;
  return (p->length > q->length) - (p->length < q->length);
}

static int CompareSlots(const void *left, const void *right)
{
  const Slot *p = left, *q = right;
  const int   order = CompareVectors(p, q);

  return order != 0 ? order : p->number - q->number;
}

static PetscErrorCode PlanTargets(GraftScope *scope, GraftBatch batch)
{
  const GraftBatchSide *y       = &batch->y;
  GraftBatchTargets    *targets = &batch->plan.targets;
  Slot                 *slots;
  Whole                *wholes;
  int                  *members, *leaders, used = 0, distinct = 0;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(scope, y->count, &slots));
  PetscCall(GraftScopeNewHost(scope, y->count, &wholes));
  PetscCall(GraftScopeNewHost(scope, y->count, &members));
  PetscCall(GraftScopeNewHost(scope, y->count, &leaders));
  for (int slot = 0; slot < y->count; slot++) {
    if (y->lengths[slot] > 0) slots[used++] = (Slot){(uintptr_t)y->addresses[slot], y->lengths[slot], slot};
  }
  if (used > 0) qsort(slots, (size_t)used, sizeof(*slots), CompareSlots);
  for (int m = 0; m < used; m++) {
    if (m == 0 || CompareVectors(&slots[m - 1], &slots[m]) != 0) {
      leaders[distinct]  = slots[m].number;
      wholes[distinct++] = (Whole){slots[m].length, .begin = m};
    }
    members[m]               = slots[m].number;
    wholes[distinct - 1].end = m + 1;
    targets->most_members    = PetscMax(targets->most_members, m + 1 - wholes[distinct - 1].begin);
  }
  PetscCall(GraftBatchFindOverlap(batch, distinct, leaders, &batch->plan.overlap));
  if (distinct < used) PetscCall(GraftNewFromHost(batch->device, &targets->members, members, used));
  /* Without a list of members, a piece names its one slot itself. */
  for (int v = 0; v < distinct && !targets->members; v++) wholes[v] = (Whole){wholes[v].length, leaders[v], leaders[v] + 1};
  PetscCall(Cut(scope, distinct, wholes, batch->device->ops->batch_of[batch->type]->update_span, &targets->pieces));
  batch->plan.has_targets = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PlanTerms(GraftScope *scope, GraftBatch batch)
{
  const GraftBatchSide *x     = &batch->x;
  GraftBatchTerms      *terms = &batch->plan.terms;
  Whole                *wholes;
  size_t               *starts;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(scope, x->count, &wholes));
  PetscCall(GraftScopeNewHost(scope, x->count + 1, &starts));
  for (int k = 0; k < x->count; k++) wholes[k] = (Whole){x->lengths[k], k, k + 1};
  PetscCall(Cut(scope, x->count, wholes, batch->device->ops->batch_of[batch->type]->reduce_span, &terms->pieces));
  starts[0] = 0;
  for (int k = 0; k < x->count; k++) {
    starts[k + 1]      = starts[k] + CountPieces(x->lengths[k], terms->pieces.span);
    terms->most_pieces = PetscMax(terms->most_pieces, starts[k + 1] - starts[k]);
  }
  PetscCall(GraftNewFromHost(batch->device, &terms->starts, starts, x->count + 1));
  PetscCall(GraftNew(batch->device, terms->pieces.count, &terms->partials));
  batch->plan.has_terms = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A failure leaves no plan, so that a later call starts afresh. */
static PetscErrorCode Plan(GraftBatch batch, PetscErrorCode (*part)(GraftScope *, GraftBatch))
{
  GraftScopeBegin(scope, batch->device, "GraftBatchPlan");
  PetscErrorCode error = PETSC_SUCCESS;

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(graft_batch_events.plan, batch, 0, 0, 0));
  if (!batch->plan.has_operands) error = PlanOperands(batch);
  if (!error) error = part(&scope, batch);
  if (error) GraftBatchDropPlan(batch);
  PetscCall(PetscLogEventEnd(graft_batch_events.plan, batch, 0, 0, 0));
  PetscCall(error);
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBatchPlanTargets(GraftBatch batch)
{
  return batch->plan.has_targets ? PETSC_SUCCESS : Plan(batch, PlanTargets);
}

PetscErrorCode GraftBatchPlanTerms(GraftBatch batch)
{
  return batch->plan.has_terms ? PETSC_SUCCESS : Plan(batch, PlanTerms);
}
