/* Permutation of a tensor's indices. The stage keeps a box in the first cache, where rows a power of two apart would evict each other. */
#include <string.h>
#include "impls/cpu/typed.h"

enum { BOX_ENTRIES = GRAFT_BOX_ENTRIES(sizeof(Scalar)) };

typedef struct {
  const GraftPermutation *plan;
  Scalar                  a;
  bool                    conjugate, accumulate;
  const void *const      *x;
  void *const            *w;
  size_t                  rows_from[GRAFT_BOX_ROWS], rows_to[GRAFT_BOX_ROWS];
  int                     staged_rows[GRAFT_BOX_ROWS], staged_runs[BOX_ENTRIES];
} PermuteJob;

GRAFT_INLINE void StageRun(const PermuteJob *job, size_t n, const Scalar *restrict x, Scalar *restrict stage)
{
  const Scalar a = job->a;

  if (job->conjugate) {
    for (size_t k = 0; k < n; k++) stage[k] = GraftConjugate(x[k]);
  } else memcpy(stage, x, n * sizeof(Scalar));
  if (a == 1) return;
#pragma omp simd
  for (size_t k = 0; k < n; k++) stage[k] = a * stage[k];
}

GRAFT_INLINE void WriteRun(const PermuteJob *job, size_t n, const Scalar *restrict stage, Scalar *restrict w)
{
  if (job->accumulate) {
    for (size_t k = 0; k < n; k++) w[k] += stage[job->staged_runs[k]];
  } else {
    for (size_t k = 0; k < n; k++) w[k] = stage[job->staged_runs[k]];
  }
}

/* Runs are too short for the processor to foresee, so all those of a box are asked for at once. */
GRAFT_INLINE void PrefetchRun(const Scalar *run, size_t n)
{
  GraftPrefetch(GRAFT_SECOND_CACHE, run, GraftDivideUp(n * sizeof(Scalar), CACHE_LINE));
}

GRAFT_SIMD static void PermuteTask(void *context, size_t first, size_t last)
{
  const PermuteJob   *job  = context;
  const GraftBoxSide *from = &job->plan->from, *to = &job->plan->to;
  Scalar              stage[BOX_ENTRIES + GRAFT_BOX_ROWS];

  for (size_t item = first; item < last; item++) {
    const size_t   tensor    = item / job->plan->box_count;
    const unsigned box       = (unsigned)(item % job->plan->box_count);
    const Scalar  *x         = (const Scalar *)job->x[tensor] + GraftWalkOffset(&from->boxes, box);
    Scalar        *w         = (Scalar *)job->w[tensor] + GraftWalkOffset(&to->boxes, box);
    const size_t   rows_from = GraftLengthInBox(&from->row_count, box), run_from = GraftLengthInBox(&from->run, box);
    const size_t   rows_to = GraftLengthInBox(&to->row_count, box), run_to = GraftLengthInBox(&to->run, box);

    for (size_t row = 0; row < rows_from; row++) PrefetchRun(x + job->rows_from[row], run_from);
    for (size_t row = 0; row < rows_to; row++) PrefetchRun(w + job->rows_to[row], run_to);
    for (size_t row = 0; row < rows_from; row++) StageRun(job, run_from, x + job->rows_from[row], stage + row * job->plan->pitch);
    for (size_t row = 0; row < rows_to; row++) WriteRun(job, run_to, stage + job->staged_rows[row], w + job->rows_to[row]);
  }
}

static GraftStatus Permute(const GraftPermutation *plan, const GraftPermuteTerms *terms, size_t count, const void *const x[],
                           void *const w[])
{
  PermuteJob job = {.plan = plan, .a = Narrow(terms->a), .conjugate = terms->conjugate, .accumulate = terms->accumulate, .x = x, .w = w};

  for (unsigned row = 0; row < plan->from.row_count.whole; row++) job.rows_from[row] = GraftWalkOffset(&plan->from.rows, row);
  for (unsigned row = 0; row < plan->to.row_count.whole; row++) {
    job.rows_to[row]     = GraftWalkOffset(&plan->to.rows, row);
    job.staged_rows[row] = (int)GraftWalkOffset(&plan->staged_rows, row);
  }
  for (unsigned k = 0; k < plan->to.run.whole; k++) job.staged_runs[k] = (int)GraftWalkOffset(&plan->staged_runs, k);
  GraftCpuRun(PermuteTask, &job, count * plan->box_count, 2 * count * plan->entries);
  return GRAFT_OK;
}

const GraftPermuteOps GRAFT_TYPED(graft_cpu_permute) = {.permute = Permute};
