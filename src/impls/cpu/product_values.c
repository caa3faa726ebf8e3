/* The values of C = A B, in a known pattern. Every method sums an entry from zero in the order of A's row, so all give the same bits. */
#include "impls/cpu/product.h"

#include <string.h>

struct GraftProductPlan {
  GraftSchedule schedule;
  GraftProbing  probing;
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

GRAFT_INLINE size_t Span(const GraftCsr *c, GraftInt row)
{
  return (size_t)(c->indices[c->starts[row + 1] - 1] - c->indices[c->starts[row]]) + 1;
}

/* Keeps the work space of different workers on different cache lines. */
static size_t Padded(size_t count)
{
  return (count + 15) / 16 * 16;
}

void GraftDestroyProductPlan_CPU(GraftProductPlan *plan)
{
  if (!plan) return;
  GraftCpuRelease(plan->sums);
  GraftCpuRelease(plan->keys);
  GraftCpuRelease(plan);
}

static GraftStatus AllocateWorkSpace(const GraftCsr *a, const GraftCsr *c, size_t budget, GraftProductPlan *plan)
{
  const size_t workers = plan->schedule.workers, share = budget / workers;
  size_t       widest = 0, longest = 0;

  for (GraftInt row = 0; row < c->rows; row++) {
    const size_t length = GraftRowLength(c, row);

    if (length == 0 || GraftRowLength(a, row) == 1) continue;
    if (length > longest) longest = length;
    if (Span(c, row) > widest) widest = Span(c, row);
  }
  plan->window = Padded(widest);
  if (plan->window > share / sizeof(GraftScalar)) {
    plan->slots = Padded((size_t)2 << GraftHashBits(longest));
    while (plan->slots > share / (sizeof(GraftScalar) + sizeof(GraftInt))) plan->slots /= 2;
    plan->window = plan->slots;
  }
  GraftTry(GraftCpuNew(workers * plan->window, &plan->sums));
  GraftTry(GraftCpuNew(workers * plan->slots, &plan->keys));
  for (size_t k = 0; k < workers * plan->window; k++) plan->sums[k] = 0;
  return GRAFT_OK;
}

GraftStatus GraftCreateProductPlan_CPU(const GraftCsr *a, const GraftCsr *c, GraftProbing probing, GraftSchedule schedule, size_t budget,
                                       GraftProductPlan **plan)
{
  GraftTry(GraftCpuNew(1, plan));
  **plan                   = (GraftProductPlan){.schedule = schedule, .probing = probing};
  const GraftStatus status = AllocateWorkSpace(a, c, budget, *plan);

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

GRAFT_INLINE void SumInWindow(const Job *job, GraftInt row, GraftScalar *sums)
{
  const GraftCsr *a = &job->a, *b = &job->b, *c = &job->c;
  const ptrdiff_t low = c->indices[c->starts[row]];

  for (size_t k = a->starts[row], last = a->starts[row + 1]; k < last; k++) {
    const GraftScalar factor = a->values[k];

    for (size_t e = b->starts[a->indices[k]], end = b->starts[a->indices[k] + 1]; e < end; e++) {
      sums[b->indices[e] - low] += factor * b->values[e];
    }
  }
  for (size_t e = c->starts[row], end = c->starts[row + 1]; e < end; e++) {
    c->values[e]              = sums[c->indices[e] - low];
    sums[c->indices[e] - low] = 0;
  }
}

static void SumInTable(const Job *job, GraftInt row, GraftInt *keys, GraftScalar *sums)
{
  const GraftCsr    *a = &job->a, *b = &job->b, *c = &job->c;
  const GraftProbing probing = job->plan->probing;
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

static void ValuesTask(void *context, GraftChunk chunk)
{
  const Job               job  = *(Job *)context;
  const GraftProductPlan *plan = job.plan;

  for (GraftInt row = chunk.first; row < chunk.last; row++) {
    const size_t length = GraftRowLength(&job.c, row);

    if (length == 0) continue;
    if (GraftRowLength(&job.a, row) == 1) CopyScaled(&job, row);
    else if (Span(&job.c, row) <= plan->window) SumInWindow(&job, row, plan->sums + chunk.worker * plan->window);
    else if (2 * length <= plan->slots)
      SumInTable(&job, row, plan->keys + chunk.worker * plan->slots, plan->sums + chunk.worker * plan->window);
    else SumInPlace(&job, row);
  }
}

GraftStatus GraftProductNumeric_CPU(GraftProductPlan *plan, const GraftCsr *a, const GraftCsr *b, const GraftCsr *c)
{
  GraftRunChunks(&plan->schedule, ValuesTask, &(Job){plan, *a, *b, *c});
  return GRAFT_OK;
}
