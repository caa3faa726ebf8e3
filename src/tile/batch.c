/* Contractions, alone or in a batch. A batch is checked as a whole, and then sorted into rounds in which nothing depends on anything else.
   The contractions of a round that are alike go together. */
#include "tile/contract.h"

/* It destroys new results that were not handed over. */
typedef struct {
  GraftContraction *list, only;
  PetscInt          count, new_results;
} Batch;

static void Abandon(Batch *batch)
{
  for (PetscInt k = 0; k < batch->new_results; k++) (void)GraftTileDestroy(&batch->list[k].tiles[TILE_W]);
  if (batch->list != &batch->only) (void)PetscFree(batch->list);
}

/* All tiles of a batch have the device and type of its first. */
static PetscErrorCode Enlist(Batch *batch, const GraftLabels *labels, GraftTile x, GraftTile y, GraftTileMode mode, const GraftTile *w)
{
  GraftContraction *added = &batch->list[batch->count];
  GraftTile         model = batch->count > 0 ? batch->list[0].tiles[TILE_X] : x;
  GraftShape        shape = {0};

  PetscFunctionBegin;
  PetscCall(GraftTileCheck(labels->operation, x, GRAFT_READ, model));
  PetscCall(GraftTileCheck(labels->operation, y, GRAFT_READ, model));
  PetscCall(GraftLabelsMatch(labels, x, y, &shape));
  *added = (GraftContraction){.tiles = {x, y}, .position = batch->count++};
  if (mode == GRAFT_TILE_NEW) {
    PetscCall(GraftTileCreateLike(x, &shape, &added->tiles[TILE_W]));
    batch->new_results++;
  } else {
    PetscCall(GraftTileCheckResult(labels->operation, *w, x, &shape));
    added->tiles[TILE_W] = *w;
  }
  for (int role = 0; role < TILE_ROLES; role++) added->tiles[role]->rounds.read = added->tiles[role]->rounds.write = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each goes in the first round after the writes of its operands, and after all uses of its result. */
static void AssignRounds(Batch *batch)
{
  for (GraftContraction *next = batch->list; next < batch->list + batch->count; next++) {
    GraftTile x = next->tiles[TILE_X], y = next->tiles[TILE_Y], w = next->tiles[TILE_W];

    next->round     = 1 + PetscMax(PetscMax(x->rounds.write, y->rounds.write), PetscMax(w->rounds.write, w->rounds.read));
    x->rounds.read  = PetscMax(x->rounds.read, next->round);
    y->rounds.read  = PetscMax(y->rounds.read, next->round);
    w->rounds.write = next->round;
  }
}

/* Zero for two that can go together. */
static int CompareKinds(const GraftContraction *p, const GraftContraction *q)
{
  if (p->round != q->round) return p->round < q->round ? -1 : 1;
  for (int role = TILE_X; role <= TILE_Y; role++) {
    const GraftShape *first = &p->tiles[role]->shape, *second = &q->tiles[role]->shape;

    for (PetscInt d = 0; d < first->rank; d++) {
      const size_t of_p = GraftShapeExtent(first, d), of_q = GraftShapeExtent(second, d);

      if (of_p != of_q) return of_p < of_q ? -1 : 1;
    }
  }
  return GraftResultIsOperand(p) - GraftResultIsOperand(q);
}

static int Compare(const void *first, const void *second)
{
  const GraftContraction *p = first, *q = second;
  const int               order = CompareKinds(p, q);

  return order != 0 ? order : (p->position > q->position) - (p->position < q->position);
}

static PetscInt CountAlike(const Batch *batch, PetscInt first)
{
  PetscInt last = first + 1;

  while (last < batch->count && CompareKinds(&batch->list[first], &batch->list[last]) == 0) last++;
  return last - first;
}

static PetscErrorCode Run(Batch *batch, const GraftLabels *labels, PetscComplex a, bool accumulate)
{
  PetscFunctionBegin;
  AssignRounds(batch);
  if (CountAlike(batch, 0) == batch->count) {
    PetscFunctionReturn(GraftContractAlike(labels, a, accumulate, (size_t)batch->count, batch->list));
  }
  qsort(batch->list, (size_t)batch->count, sizeof(*batch->list), Compare);
  for (PetscInt first = 0, count; first < batch->count; first += count) {
    count = CountAlike(batch, first);
    PetscCall(GraftContractAlike(labels, a, accumulate, (size_t)count, batch->list + first));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Contract(const char name[], const char text[], PetscComplex a, PetscInt count, const GraftTile x[],
                               const GraftTile y[], GraftTileMode mode, GraftTile w[])
{
  Batch       batch __attribute__((cleanup(Abandon))) = {0};
  GraftLabels labels;

  PetscFunctionBegin;
  PetscCall(GraftLabelsParse(name, text, 2, &labels));
  PetscCall(GraftTileCheckMode(mode));
  PetscCheck(count >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "%s: the count is negative, %" PetscInt_FMT, name, count);
  if (count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  GraftCheckPointer(x);
  GraftCheckPointer(y);
  GraftCheckPointer(w);
  if (count == 1) batch.list = &batch.only;
  else PetscCall(PetscMalloc1(count, &batch.list));
  for (PetscInt k = 0; k < count; k++) PetscCall(Enlist(&batch, &labels, x[k], y[k], mode, &w[k]));
  PetscCall(GraftCheckFactor(x[0]->type, a));
  PetscCall(PetscLogEventBegin(graft_tile_events.contract, 0, 0, 0, 0));
  PetscCall(Run(&batch, &labels, a, mode == GRAFT_TILE_ACCUMULATE));
  PetscCall(PetscLogEventEnd(graft_tile_events.contract, 0, 0, 0, 0));
  for (PetscInt k = 0; k < batch.new_results; k++) w[batch.list[k].position] = batch.list[k].tiles[TILE_W];
  batch.new_results = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftTileContract - Computes a times the product of two tiles, summed over the labels that the result lacks.

  Not Collective

  Input Parameters:
+ labels - a letter for each index of x, of y and of the result, as in "abij,ijcd->abcd"; a star after an operand's conjugates it
. a      - the factor, which for real tiles has no imaginary part
. x      - the first operand
. y      - the second operand
- mode   - `GRAFT_TILE_NEW` makes `*w`, `GRAFT_TILE_OVERWRITE` replaces its values, and `GRAFT_TILE_ACCUMULATE` adds to them

  Input/Output Parameter:
. w - the result, which may be an operand

  Note:
  Each label belongs to two tiles or to all three, and to none twice. A tile is permuted, through a temporary, only if GEMM cannot use it
  as it is. Sums are taken in the tiles' own precision.
@*/
PetscErrorCode GraftTileContract(const char labels[], PetscComplex a, GraftTile x, GraftTile y, GraftTileMode mode, GraftTile *w)
{
  return Contract(__func__, labels, a, 1, &x, &y, mode, w);
}

/*@C
  GraftTileContractBatch - Does what `GraftTileContract()` would for each k in turn, on tiles of one device and scalar type.

  Not Collective

  Note:
  Contractions of equal extents that do not depend on each other go as one batched GEMM, whose rounding may differ from a single one's.
  Shapes may differ, results may repeat, and a result may be a later operand. If any argument is wrong, nothing is done.
@*/
PetscErrorCode GraftTileContractBatch(const char labels[], PetscComplex a, PetscInt count, const GraftTile x[], const GraftTile y[],
                                      GraftTileMode mode, GraftTile w[])
{
  return Contract(__func__, labels, a, count, x, y, mode, w);
}
