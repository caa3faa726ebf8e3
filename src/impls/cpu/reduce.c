/* Reductions and searches. A vector is cut into chunks of a fixed size, each chunk is reduced in a fixed number of lanes, and
   lanes and chunks are combined in a fixed order. So the bits depend on neither the threads nor the instruction set. */
#include "impls/cpu/typed.h"

/* The lanes fill eight AVX2 registers, which hides the latency of an addition. */
enum { CHUNK = 4096, LANES = 256 / sizeof(WideScalar), MDOT_WIDTH = 4, MDOT_LANES = LANES / 4 };

enum { PARTIALS_ON_STACK = 256 };

typedef struct {
  GraftReduction     reduction;
  size_t             n;
  double             a;
  const Scalar      *x;
  int                count; /* of vectors in y, and of results */
  const void *const *y;
  WideScalar        *partials; /* `count` for each chunk */
  /* For axpy_dot: x is first updated by this multiple of this vector. */
  Scalar        factor, *updated;
  const Scalar *addend;
} ReduceJob;

GRAFT_INLINE WideScalar Accumulate(GraftReduction reduction, WideScalar total, double a, const Scalar *x, const Scalar *y, size_t i)
{
  return GraftReductionCombine(reduction, total, GraftReductionTerm(reduction, a, x[i], GraftReductionInputs(reduction) > 1 ? y[i] : 0));
}

/* By halves, which vectorises. */
GRAFT_INLINE WideScalar FoldLanes(GraftReduction reduction, size_t lanes, WideScalar totals[])
{
#pragma GCC unroll 5
  for (size_t half = lanes / 2; half > 0; half /= 2) {
    for (size_t lane = 0; lane < half; lane++) totals[lane] = GraftReductionCombine(reduction, totals[lane], totals[lane + half]);
  }
  return totals[0];
}

/* Reduces one chunk of x with each of `width` vectors of y, starting with y[from]. */
GRAFT_INLINE void ReduceChunk(GraftReduction reduction, int width, const ReduceJob *job, int from, size_t chunk)
{
  const size_t  lanes = width == 1 ? LANES : MDOT_LANES, last = GraftSmaller((chunk + 1) * CHUNK, job->n);
  const Scalar *x = job->x;
  const Scalar *y[MDOT_WIDTH];
  const double  a          = job->a;
  const bool    asks_ahead = width == 1 && GraftStreamPays(job->n) && job->n - last >= STREAM_DISTANCE;
  WideScalar    totals[MDOT_WIDTH][LANES];
  size_t        i = chunk * CHUNK;

  for (int j = 0; j < width; j++) {
    y[j] = job->y[from + j];
    for (size_t lane = 0; lane < lanes; lane++) totals[j][lane] = GraftReductionStart(reduction);
  }
  for (; i + lanes <= last; i += lanes) {
    if (asks_ahead) GraftPrefetchStream(x + i);
    if (asks_ahead && GraftReductionInputs(reduction) > 1) GraftPrefetchStream(y[0] + i);
#pragma GCC unroll 4
    for (int j = 0; j < width; j++) {
#pragma omp simd
      for (size_t lane = 0; lane < lanes; lane++) totals[j][lane] = Accumulate(reduction, totals[j][lane], a, x, y[j], i + lane);
    }
  }
  for (int j = 0; j < width; j++) {
    WideScalar total = FoldLanes(reduction, lanes, totals[j]);

    for (size_t rest = i; rest < last; rest++) total = Accumulate(reduction, total, a, x, y[j], rest);
    job->partials[chunk * (size_t)job->count + (size_t)(from + j)] = total;
  }
}

/* The chunk of x stays in the cache while the vectors of y pass by, a few at a time. */
GRAFT_INLINE void DotChunk(GraftReduction reduction, const ReduceJob *job, size_t chunk)
{
  int j = 0;

  for (; job->count - j >= MDOT_WIDTH; j += MDOT_WIDTH) ReduceChunk(reduction, MDOT_WIDTH, job, j, chunk);
  if (job->count - j == 3) ReduceChunk(reduction, 3, job, j, chunk);
  else if (job->count - j == 2) ReduceChunk(reduction, 2, job, j, chunk);
  else if (job->count - j == 1) ReduceChunk(reduction, 1, job, j, chunk);
}

GRAFT_INLINE void UpdateChunk(const ReduceJob *job, size_t chunk)
{
  const size_t last   = GraftSmaller((chunk + 1) * CHUNK, job->n);
  const Scalar factor = job->factor, *addend = job->addend;
  Scalar      *updated = job->updated;

#pragma omp simd
  for (size_t i = chunk * CHUNK; i < last; i++) updated[i] = GraftMapEntry(GRAFT_MAP_AXPY, factor, 0, 0, addend[i], updated[i], 0);
}

/* The switch has no default, so the compiler reports a reduction that is left out. */
#define REDUCE_CASE(reduction) \
  case reduction: \
    ReduceChunk(reduction, 1, job, 0, chunk); \
    break

GRAFT_SIMD static void ReduceTask(void *context, size_t first, size_t last)
{
  const ReduceJob *job = context;

  for (size_t chunk = first; chunk < last; chunk++) {
    if (job->updated) UpdateChunk(job, chunk);
    switch (job->reduction) {
      REDUCE_CASE(GRAFT_REDUCE_SUM);
      REDUCE_CASE(GRAFT_REDUCE_PRODUCT);
      REDUCE_CASE(GRAFT_REDUCE_SUM_ABS);
      REDUCE_CASE(GRAFT_REDUCE_SUM_SQUARES);
      REDUCE_CASE(GRAFT_REDUCE_MAX_ABS);
      REDUCE_CASE(GRAFT_REDUCE_MAX_QUOTIENT);
    case GRAFT_REDUCE_DOT:
      DotChunk(GRAFT_REDUCE_DOT, job, chunk);
      break;
    case GRAFT_REDUCE_TDOT:
      DotChunk(GRAFT_REDUCE_TDOT, job, chunk);
      break;
    case GRAFT_REDUCE_COUNT:
      break;
    }
  }
}

static GraftStatus RunReduction(ReduceJob job, WideScalar results[])
{
  const size_t chunks = GraftDivideUp(job.n, CHUNK), count = (size_t)job.count;
  WideScalar   on_stack[PARTIALS_ON_STACK];
  WideScalar  *allocated = NULL;

  if (chunks * count > PARTIALS_ON_STACK) GraftTry(GraftCpuNew(chunks * count, &allocated));
  job.partials = allocated ? allocated : on_stack;
  GraftCpuRun(ReduceTask, &job, chunks, job.n * (count + 1));
  for (size_t j = 0; j < count; j++) {
    WideScalar total = GraftReductionStart(job.reduction);

    for (size_t chunk = 0; chunk < chunks; chunk++) total = GraftReductionCombine(job.reduction, total, job.partials[chunk * count + j]);
    results[j] = total;
  }
  if (allocated) GraftCpuRelease(allocated);
  return GRAFT_OK;
}

static GraftStatus Reduce(GraftReduction reduction, size_t n, double a, const void *x, const void *y, void *result)
{
  return RunReduction((ReduceJob){.reduction = reduction, .n = n, .a = a, .x = x, .count = 1, .y = &y}, result);
}

static GraftStatus Mdot(bool conjugate, size_t n, const void *x, int count, const void *const y[], void *results)
{
  const GraftReduction reduction = conjugate ? GRAFT_REDUCE_DOT : GRAFT_REDUCE_TDOT;

  return RunReduction((ReduceJob){.reduction = reduction, .n = n, .x = x, .count = count, .y = y}, results);
}

static GraftStatus AxpyDot(size_t n, GraftNumber a, const void *x, void *y, const void *w, void *result)
{
  const ReduceJob job = {
      .reduction = GRAFT_REDUCE_DOT, .n = n, .x = y, .count = 1, .y = &w, .factor = Narrow(a), .updated = y, .addend = x};

  return RunReduction(job, result);
}

typedef struct {
  GraftSearch   search;
  const Scalar *x;
  GraftFound    found;
} SearchJob;

GRAFT_INLINE Real LargestKey(GraftSearch search, const Scalar *x, size_t first, size_t last)
{
  Real   keys[LANES], largest = -INFINITY;
  size_t i = first;

  for (size_t lane = 0; lane < LANES; lane++) keys[lane] = largest;
  for (; i + LANES <= last; i += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) keys[lane] = GraftLarger(keys[lane], GraftSearchKey(search, x[i + lane]));
  }
  for (size_t lane = 0; lane < LANES; lane++) largest = GraftLarger(largest, keys[lane]);
  for (; i < last; i++) largest = GraftLarger(largest, GraftSearchKey(search, x[i]));
  return largest;
}

/* Positions would slow the loop down, so it finds the chunk that holds the largest key, and only that one is read again. */
GRAFT_INLINE GraftFound SearchRange(GraftSearch search, const Scalar *x, size_t first, size_t last)
{
  Real   largest = -INFINITY;
  size_t best    = first;

  for (size_t start = first; start < last; start += CHUNK) {
    const Real key = LargestKey(search, x, start, GraftSmaller(start + CHUNK, last));

    if (key > largest) {
      largest = key;
      best    = start;
    }
  }
  for (size_t i = best; i < last; i++) {
    const Real key = GraftSearchKey(search, x[i]);

    if (key == largest) return (GraftFound){key, (int64_t)i};
  }
  return (GraftFound){.position = -1};
}

GRAFT_SIMD static void SearchTask(void *context, size_t first, size_t last)
{
  SearchJob *job = context;
  GraftFound found;

  if (job->search == GRAFT_SEARCH_MAX) found = SearchRange(GRAFT_SEARCH_MAX, job->x, first, last);
  else if (job->search == GRAFT_SEARCH_MIN) found = SearchRange(GRAFT_SEARCH_MIN, job->x, first, last);
  else if (job->search == GRAFT_SEARCH_MAX_ABS) found = SearchRange(GRAFT_SEARCH_MAX_ABS, job->x, first, last);
  else found = SearchRange(GRAFT_SEARCH_MIN_ABS, job->x, first, last);
#pragma omp critical(graft_search) /* the order of arrival does not matter, since positions break ties */
  job->found = GraftSearchCombine(job->found, found);
}

static GraftStatus Search(GraftSearch search, size_t n, const void *x, GraftFound *found)
{
  SearchJob job = {search, x, {.position = -1}};

  GraftCpuRun(SearchTask, &job, n, n);
  *found = job.found;
  return GRAFT_OK;
}

const GraftVectorOps GRAFT_TYPED(graft_cpu_vector) = {
    .map      = GRAFT_TYPED(GraftMap_CPU),
    .swap     = GRAFT_TYPED(GraftSwap_CPU),
    .maxpy    = GRAFT_TYPED(GraftMaxpy_CPU),
    .advance  = GRAFT_TYPED(GraftAdvance_CPU),
    .reduce   = Reduce,
    .mdot     = Mdot,
    .axpy_dot = AxpyDot,
    .search   = Search,
};
