/* Vector operations in which each entry of the result depends only on the same entry of the inputs. */
#include "impls/cpu/cpu.h"

typedef struct {
  GraftMap                map;
  const GraftMapOperands *operands;
  GraftScalar            *w;
} MapJob;

GRAFT_INLINE void MapEntries(GraftMap map, const MapJob *job, size_t first, size_t last)
{
  const GraftScalar  a = job->operands->a, b = job->operands->b, c = job->operands->c;
  const GraftScalar *x = job->operands->x, *y = job->operands->y, *z = job->operands->z;
  GraftScalar       *w      = job->w;
  const int          inputs = GraftMapInputs(map);

#pragma omp simd
  for (size_t i = first; i < last; i++) {
    w[i] = GraftMapEntry(map, a, b, c, inputs > 0 ? x[i] : 0, inputs > 1 ? y[i] : 0, inputs > 2 ? z[i] : 0);
  }
}

GRAFT_INLINE void MapRange(GraftMap map, const MapJob *job, size_t first, size_t last)
{
  const GraftMapOperands operands = *job->operands; /* a copy, which no store to w can change */
  const MapJob           local    = {map, &operands, job->w};
  const int              inputs   = GraftMapInputs(map);
  const bool             is_long  = last - first >= SHORTEST_STREAM;

  for (; is_long && last - first >= STREAM_DISTANCE + STREAM_RUN; first += STREAM_RUN) {
    if (inputs > 0) GraftRequestRun(operands.x + first);
    if (inputs > 1) GraftRequestRun(operands.y + first);
    if (inputs > 2) GraftRequestRun(operands.z + first);
    GraftRequestRun(local.w + first);
    MapEntries(map, &local, first, first + STREAM_RUN);
  }
  MapEntries(map, &local, first, last);
}

/* The switch has no default, so the compiler reports a map that is left out. */
#define MAP_CASE(map) \
  case map: \
    MapRange(map, job, first, last); \
    break

GRAFT_SIMD static void MapPart(const MapJob *job, size_t first, size_t last)
{
  switch (job->map) {
    MAP_CASE(GRAFT_MAP_FILL);
    MAP_CASE(GRAFT_MAP_SCALE);
    MAP_CASE(GRAFT_MAP_SHIFT);
    MAP_CASE(GRAFT_MAP_CONJUGATE);
    MAP_CASE(GRAFT_MAP_RECIPROCAL);
    MAP_CASE(GRAFT_MAP_ABS);
    MAP_CASE(GRAFT_MAP_SQRT_ABS);
    MAP_CASE(GRAFT_MAP_ADD);
    MAP_CASE(GRAFT_MAP_AXPY);
    MAP_CASE(GRAFT_MAP_AXPBY);
    MAP_CASE(GRAFT_MAP_MULTIPLY);
    MAP_CASE(GRAFT_MAP_DIVIDE);
    MAP_CASE(GRAFT_MAP_MIN);
    MAP_CASE(GRAFT_MAP_MAX);
    MAP_CASE(GRAFT_MAP_MAX_ABS);
    MAP_CASE(GRAFT_MAP_AXPBYPCZ);
  case GRAFT_MAP_COPY:
  case GRAFT_MAP_COUNT:
    break;
  }
}

/* PETSc aligns to 16 bytes only. The entries before the first whole cache line go apart, so that no wide store straddles two. */
static void MapTask(void *context, size_t first, size_t last)
{
  const MapJob *job     = context;
  const size_t  lead    = -(uintptr_t)(job->w + first) % CACHE_LINE / sizeof(GraftScalar);
  const size_t  aligned = GraftSmaller(first + lead, last);

  if (first < aligned) MapPart(job, first, aligned);
  MapPart(job, aligned, last);
}

static bool HasOnlyZeroBits(GraftScalar a)
{
  return a == 0 && !signbit(GraftRealPart(a)) && !signbit(__imag__ a);
}

GraftStatus GraftMap_CPU(GraftMap map, size_t n, const GraftMapOperands *operands, GraftScalar *w)
{
  /* The C library can overwrite memory without first reading it into the cache. */
  if (map == GRAFT_MAP_COPY) return GraftDeviceCPU()->runtime->copy(w, operands->x, n * sizeof(*w));
  if (map == GRAFT_MAP_FILL && HasOnlyZeroBits(operands->a)) return GraftDeviceCPU()->runtime->set_bytes(w, 0, n * sizeof(*w));
  GraftCpuRun(MapTask, &(MapJob){map, operands, w}, n, n * (size_t)(GraftMapInputs(map) + 1));
  return GRAFT_OK;
}

typedef struct {
  GraftScalar *x, *y;
} SwapJob;

GRAFT_SIMD static void SwapTask(void *context, size_t first, size_t last)
{
  const SwapJob job = *(SwapJob *)context;

#pragma omp simd
  for (size_t i = first; i < last; i++) {
    const GraftScalar kept = job.x[i];

    job.x[i] = job.y[i];
    job.y[i] = kept;
  }
}

GraftStatus GraftSwap_CPU(size_t n, GraftScalar *x, GraftScalar *y)
{
  GraftCpuRun(SwapTask, &(SwapJob){x, y}, n, 4 * n);
  return GRAFT_OK;
}

/* A block of y stays in the cache while all the vectors are added to it, a few at a time. */
enum { MAXPY_BLOCK = 8192, MAXPY_WIDTH = 4 };

typedef struct {
  int                       count;
  const GraftScalar        *a;
  const GraftScalar *const *x;
  GraftScalar              *y;
} MaxpyJob;

GRAFT_INLINE void AddMultiples(int width, const MaxpyJob *job, int from, size_t first, size_t last)
{
  GraftScalar        a[MAXPY_WIDTH], *y = job->y;
  const GraftScalar *x[MAXPY_WIDTH];

  for (int j = 0; j < width; j++) {
    a[j] = job->a[from + j];
    x[j] = job->x[from + j];
  }
#pragma omp simd
  for (size_t i = first; i < last; i++) {
    GraftScalar sum = y[i];

    for (int j = 0; j < width; j++) sum += a[j] * x[j][i];
    y[i] = sum;
  }
}

GRAFT_SIMD static void MaxpyTask(void *context, size_t first, size_t last)
{
  const MaxpyJob *job = context;

  for (size_t start = first; start < last; start += MAXPY_BLOCK) {
    const size_t end = GraftSmaller(start + MAXPY_BLOCK, last);
    int          j   = 0;

    for (; job->count - j >= MAXPY_WIDTH; j += MAXPY_WIDTH) AddMultiples(MAXPY_WIDTH, job, j, start, end);
    if (job->count - j == 3) AddMultiples(3, job, j, start, end);
    else if (job->count - j == 2) AddMultiples(2, job, j, start, end);
    else if (job->count - j == 1) AddMultiples(1, job, j, start, end);
  }
}

GraftStatus GraftMaxpy_CPU(size_t n, int count, const GraftScalar a[], const GraftScalar *const x[], GraftScalar *y)
{
  GraftCpuRun(MaxpyTask, &(MaxpyJob){count, a, x, y}, n, n * ((size_t)count + 2));
  return GRAFT_OK;
}
