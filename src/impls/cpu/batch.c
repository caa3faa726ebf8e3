/* Batches. Threads share out the pieces, whose bounds do not depend on the number of threads. */
#include "impls/batch_formulas.h"
#include "impls/cpu/typed.h"

/* A piece of a destination stays in the first-level cache while its sources stream past. */
enum { UPDATE_SPAN = 16384 / sizeof(Scalar), REDUCE_SPAN = 8192, LANES = 8 };

typedef struct {
  const GraftBatchOperands *operands;
  const GraftBatchTargets  *targets;
  const Scalar             *a;
} UpdateJob;

GRAFT_INLINE void AddScaled(size_t n, Scalar a, const Scalar *x, size_t x_stride, Scalar *y, size_t y_stride)
{
#pragma omp simd
  for (size_t i = 0; i < n; i++) y[i * y_stride] = GraftMapEntry(GRAFT_MAP_AXPY, a, 0, 0, x[i * x_stride], y[i * y_stride], 0);
}

GRAFT_SIMD static void UpdateTask(void *context, size_t first, size_t last)
{
  const UpdateJob          *job      = context;
  const GraftBatchOperands *operands = job->operands;
  const size_t              x_stride = operands->x_stride, y_stride = operands->y_stride;

  for (size_t p = first; p < last; p++) {
    const GraftBatchPiece piece = job->targets->pieces.list[p];
    Scalar               *y     = (Scalar *)operands->y[GraftBatchMember(job->targets, piece.begin)] + piece.first * y_stride;

    for (int turn = GraftBatchFirstTurn(operands, job->targets, piece);; turn++) {
      const int k = GraftBatchSource(operands, job->targets, piece, turn);

      if (k < 0) break;
      if (job->a[k] == 0) continue;
      const Scalar *x = (const Scalar *)operands->x[k] + piece.first * x_stride;

      if (x_stride == 1 && y_stride == 1) AddScaled((size_t)piece.length, job->a[k], x, 1, y, 1);
      else AddScaled((size_t)piece.length, job->a[k], x, x_stride, y, y_stride);
    }
  }
}

static GraftStatus Axpy(const GraftBatchOperands *operands, const GraftBatchTargets *targets, const void *a)
{
  const size_t rounds = GraftDivideUp((size_t)operands->sources, (size_t)operands->slots);
  const size_t work   = targets->pieces.entries * (2 + rounds * (size_t)targets->most_members);

  GraftCpuRun(UpdateTask, &(UpdateJob){operands, targets, a}, targets->pieces.count, work);
  return GRAFT_OK;
}

typedef struct {
  GraftBatchReduction       which;
  const GraftBatchOperands *operands;
  const GraftBatchTerms    *terms;
  bool                      as_tallies;
  void                     *results;
} ReduceJob;

GRAFT_INLINE GraftTally TallyEntries(GraftBatchReduction which, size_t n, const Scalar *x, size_t x_stride, const Scalar *y,
                                     size_t y_stride)
{
  GraftTally total = {{0}};
  size_t     i     = 0;

  if (n >= LANES) {
    double parts[3][LANES] = {{0}};

    for (; i + LANES <= n; i += LANES) {
#pragma GCC unroll 1 /* unrolled, it would not vectorise */
      for (size_t lane = 0; lane < LANES; lane++) {
        const GraftTally term = GraftTallyOf(which, x[(i + lane) * x_stride], y[(i + lane) * y_stride]);

        for (int j = 0; j < GraftTallyParts(which); j++) parts[j][lane] = GraftTallyCombinePart(which, parts[j][lane], term.part[j]);
      }
    }
    for (size_t lane = 0; lane < LANES; lane++) {
      total = GraftTallyCombine(which, total, (GraftTally){{parts[0][lane], parts[1][lane], parts[2][lane]}});
    }
  }
  for (; i < n; i++) total = GraftTallyCombine(which, total, GraftTallyOf(which, x[i * x_stride], y[i * y_stride]));
  return total;
}

GRAFT_INLINE GraftTally TallyPiece(GraftBatchReduction which, const GraftBatchOperands *operands, GraftBatchPiece piece)
{
  const size_t  x_stride = operands->x_stride, y_stride = GraftBatchReadsBoth(which) ? operands->y_stride : x_stride;
  const Scalar *x = (const Scalar *)operands->x[piece.begin] + piece.first * x_stride, *y = x;

  if (GraftBatchReadsBoth(which)) y = (const Scalar *)operands->y[GraftBatchSlot(operands, piece.begin)] + piece.first * y_stride;
  if (x_stride == 1 && y_stride == 1) return TallyEntries(which, (size_t)piece.length, x, 1, y, 1);
  return TallyEntries(which, (size_t)piece.length, x, x_stride, y, y_stride);
}

#define TALLY_CASE(which) \
  case which: \
    job->terms->partials[p] = TallyPiece(which, job->operands, job->terms->pieces.list[p]); \
    break

GRAFT_SIMD static void TallyTask(void *context, size_t first, size_t last)
{
  const ReduceJob *job = context;

  for (size_t p = first; p < last; p++) {
    switch (job->which) {
      TALLY_CASE(GRAFT_BATCH_DOT);
      TALLY_CASE(GRAFT_BATCH_TDOT);
      TALLY_CASE(GRAFT_BATCH_NORM_1);
      TALLY_CASE(GRAFT_BATCH_NORM_2);
      TALLY_CASE(GRAFT_BATCH_NORM_MAX);
    case GRAFT_BATCH_REDUCTIONS:
      break;
    }
  }
}

static void FinishSource(const void *context, size_t k)
{
  const ReduceJob       *job   = context;
  const GraftBatchTerms *terms = job->terms;
  GraftTally             total = {{0}};

  for (size_t p = terms->starts[k]; p < terms->starts[k + 1]; p++) total = GraftTallyCombine(job->which, total, terms->partials[p]);
  GraftTallyStore(job->which, total, job->as_tallies, job->results, k);
}

static GraftStatus Reduce(GraftBatchReduction which, const GraftBatchOperands *operands, const GraftBatchTerms *terms, bool as_tallies,
                          void *results)
{
  ReduceJob job = {which, operands, terms, as_tallies, results};

  GraftCpuRun(TallyTask, &job, terms->pieces.count, terms->pieces.entries * (1 + GraftBatchReadsBoth(which)));
  return GraftCpuForEach(FinishSource, &job, (size_t)operands->sources, sizeof(GraftTally) / sizeof(double));
}

const GraftBatchOps GRAFT_TYPED(graft_cpu_batch) = {.update_span = UPDATE_SPAN, .reduce_span = REDUCE_SPAN, .axpy = Axpy, .reduce = Reduce};
