/* The values of C = A B, in a known pattern. Every method sums an entry from zero in the order of A's row, so all give the same bits. */
#include "impls/cpu/product_window.h"

#include <string.h>

struct GraftProductPlan {
  GraftSchedule schedule;
  bool          panels, holds_all; /* whether to try panels, and whether every row fits the window */
  /* Each worker has `window` sums, all zero between rows, and `slots` keys. A row whose columns span no more than that indexes the
     sums directly; for any other they are the values of a hash table. */
  size_t       window, slots;
  GraftScalar *sums;
  GraftInt    *keys;
};

_Static_assert(sizeof(GraftProductPlan) <= GRAFT_PLAN_BYTES, "the plan must fit what is set aside for it");

typedef struct {
  const GraftProductPlan *plan;
  GraftCsr                a, b, c;
} Job;

/* Keeps the work space of different workers on different cache lines. */
static size_t Padded(size_t count)
{
  return GraftDivideUp(count, 16) * 16;
}

void GraftDestroyProductPlan_CPU(GraftProductPlan *plan)
{
  if (!plan) return;
  GraftCpuRelease(plan->sums);
  GraftCpuRelease(plan->keys);
  GraftCpuRelease(plan);
}

static GraftStatus AllocateWorkSpace(GraftRowBounds bounds, size_t budget, GraftProductPlan *plan)
{
  const size_t workers = plan->schedule.workers, share = budget / workers;

  /* A panel spans a little more than any of its rows. */
  plan->window = Padded(PANEL * (bounds.span + bounds.span / 4 + PANEL));
  if (plan->window > share / sizeof(GraftScalar)) plan->panels = false;
  if (!plan->panels) plan->window = Padded(bounds.span);
  plan->holds_all = plan->window <= share / sizeof(GraftScalar);
  if (!plan->holds_all) {
    plan->slots = Padded((size_t)2 << GraftHashBits(bounds.length));
    while (plan->slots > share / (sizeof(GraftScalar) + sizeof(GraftInt))) plan->slots /= 2;
    plan->window = plan->slots;
  }
  GraftTry(GraftCpuNew(workers * plan->window, &plan->sums));
  GraftTry(GraftCpuNew(workers * plan->slots, &plan->keys));
  return GraftDeviceCPU()->vector->map(GRAFT_MAP_FILL, workers * plan->window, &(GraftMapOperands){.a = 0}, plan->sums);
}

GraftStatus GraftCreateProductPlan_CPU(const GraftCsr *a, const GraftCsr *b, GraftRowBounds bounds, GraftSchedule schedule, size_t budget,
                                       GraftProductPlan **plan)
{
  GraftTry(GraftCpuNew(1, plan));
  **plan                   = (GraftProductPlan){.schedule = schedule, .panels = GraftPanelsPay(a, b)};
  const GraftStatus status = AllocateWorkSpace(bounds, budget, *plan);

  if (status != GRAFT_OK) {
    GraftDestroyProductPlan_CPU(*plan);
    *plan = NULL;
  }
  return status;
}

/* For a row of A with one entry. Adding to zero turns -0 into 0, as in any other row. */
GRAFT_INLINE void CopyScaled(const Job *job, GraftInt row)
{
  const GraftInt     k      = job->a.starts[row];
  const GraftScalar  factor = job->a.values[k], zero = 0;
  const GraftScalar *from = job->b.values + job->b.starts[job->a.indices[k]];
  GraftScalar       *to   = job->c.values + job->c.starts[row];

  for (GraftInt e = 0; e < GraftRowLength(&job->c, row); e++) to[e] = zero + factor * from[e];
}

GRAFT_INLINE void AddBatch(int count, GraftScalar factor, const GraftInt columns[], const GraftScalar values[], GraftScalar *sums)
{
  GraftScalar *places[BATCH], results[BATCH];

  for (int j = 0; j < count; j++) places[j] = sums + columns[j];
  for (int j = 0; j < count; j++) results[j] = *places[j] + factor * values[j];
  for (int j = 0; j < count; j++) *places[j] = results[j];
}

GRAFT_INLINE void SumInWindow(const Job *job, bool scattered, GraftInt row, GraftScalar *sums)
{
  const GraftCsr *a = &job->a, *b = &job->b, *c = &job->c;

  GraftPrefetchRows(c, row, 1);
  sums -= c->indices[c->starts[row]];
  for (size_t k = a->starts[row], last = a->starts[row + 1]; k < last; k++) {
    const GraftScalar factor = a->values[k];
    const size_t      source = a->indices[k], end = b->starts[source + 1];
    size_t            e = b->starts[source];

    if (scattered && k + LOOK_AHEAD < (size_t)a->entries) {
      const GraftInt ahead = b->starts[a->indices[k + LOOK_AHEAD]];

      GraftPrefetch(GRAFT_FIRST_CACHE, b->indices + ahead, 2);
      GraftPrefetch(GRAFT_FIRST_CACHE, b->values + ahead, 4);
    }
    for (; e + BATCH <= end; e += BATCH) AddBatch(BATCH, factor, b->indices + e, b->values + e, sums);
    if ((end - e) & 2) AddBatch(2, factor, b->indices + e, b->values + e, sums);
    if ((end - e) & 1) AddBatch(1, factor, b->indices + end - 1, b->values + end - 1, sums);
  }
  GraftTakeSums(c, row, 1, sums);
}

static void SumInTable(const Job *job, GraftInt row, GraftInt *keys, GraftScalar *sums)
{
  const GraftCsr    *a = &job->a, *b = &job->b, *c = &job->c;
  const GraftProbing probing = job->plan->schedule.probing;
  const int          bits    = GraftHashBits(GraftSmaller(2 * (size_t)GraftRowLength(c, row), job->plan->slots / 2));

  memset(keys, -1, sizeof(GraftInt) << bits);
  for (GraftInt k = a->starts[row]; k < a->starts[row + 1]; k++) {
    const GraftScalar factor = a->values[k];

    for (GraftInt e = b->starts[a->indices[k]], end = b->starts[a->indices[k] + 1]; e < end; e++) {
      const size_t slot = GraftHashFind(probing, bits, keys, b->indices[e]);

      keys[slot] = b->indices[e];
      sums[slot] += factor * b->values[e];
    }
  }
  for (GraftInt e = c->starts[row]; e < c->starts[row + 1]; e++) {
    const size_t slot = GraftHashFind(probing, bits, keys, c->indices[e]);

    c->values[e] = sums[slot];
    sums[slot]   = 0;
  }
}

/* For a row that a cap leaves no table for: each product finds its entry by bisection. */
static void SumInPlace(const Job *job, GraftInt row)
{
  const GraftCsr *a = &job->a, *b = &job->b, *c = &job->c;

  for (GraftInt e = c->starts[row]; e < c->starts[row + 1]; e++) c->values[e] = 0;
  for (GraftInt k = a->starts[row]; k < a->starts[row + 1]; k++) {
    for (GraftInt e = b->starts[a->indices[k]]; e < b->starts[a->indices[k] + 1]; e++) {
      GraftInt entry = c->starts[row];

      for (GraftInt count = GraftRowLength(c, row); count > 1; count -= count / 2) {
        if (c->indices[entry + count / 2] <= b->indices[e]) entry += count / 2;
      }
      c->values[entry] += a->values[k] * b->values[e];
    }
  }
}

GRAFT_INLINE void SumRow(const Job *job, bool scattered, size_t worker, GraftInt row, GraftScalar *sums)
{
  const GraftProductPlan *plan   = job->plan;
  const size_t            length = GraftRowLength(&job->c, row);

  if (length == 0) return;
  if (GraftRowLength(&job->a, row) == 1) CopyScaled(job, row);
  else if (plan->holds_all || GraftSpan(job->c.indices + job->c.starts[row], length) <= plan->window)
    SumInWindow(job, scattered, row, sums);
  else if (2 * length <= plan->slots) SumInTable(job, row, plan->keys + worker * plan->slots, sums);
  else SumInPlace(job, row);
}

GRAFT_INLINE void SumChunk(const Job *job, bool scattered, bool panels, GraftChunk chunk)
{
  const size_t window = job->plan->window;
  GraftScalar *sums   = window ? job->plan->sums + chunk.worker * window : NULL;

  for (GraftInt row = chunk.first; row < chunk.last;) {
    if (panels && chunk.last - row >= PANEL && GraftSumPanel(&job->a, &job->b, &job->c, row, window, sums)) row += PANEL;
    else SumRow(job, scattered, chunk.worker, row++, sums);
  }
}

/* Each case gets a loop of its own, which short rows repay. */
static void ValuesTask(void *context, GraftChunk chunk)
{
  const Job *job = context;

  if (job->plan->panels) SumChunk(job, false, true, chunk);
  else if (job->plan->schedule.scattered) SumChunk(job, true, false, chunk);
  else SumChunk(job, false, false, chunk);
}

GraftStatus GraftProductNumeric_CPU(GraftProductPlan *plan, const GraftCsr *a, const GraftCsr *b, const GraftCsr *c)
{
  GraftRunChunks(&plan->schedule, ValuesTask, &(Job){plan, *a, *b, *c});
  return GRAFT_OK;
}
