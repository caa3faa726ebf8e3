/* Vector operations in which each entry of the result depends only on the same entry of the inputs. */
#include "impls/cpu/typed.h"

typedef struct {
  GraftMap      map;
  Scalar        a, b, c;
  const Scalar *x, *y, *z;
  Scalar       *w;
} MapJob;

GRAFT_INLINE void MapEntries(GraftMap map, const MapJob *job, size_t first, size_t last)
{
  const Scalar  a = job->a, b = job->b, c = job->c;
  const Scalar *x = job->x, *y = job->y, *z = job->z;
  Scalar       *w      = job->w;
  const int     inputs = GraftMapInputs(map);

#pragma omp simd
  for (size_t i = first; i < last; i++) {
    w[i] = GraftMapEntry(map, a, b, c, inputs > 0 ? x[i] : 0, inputs > 1 ? y[i] : 0, inputs > 2 ? z[i] : 0);
  }
}

GRAFT_INLINE void MapRange(GraftMap map, const MapJob *job, size_t first, size_t last)
{
  const MapJob local      = *job; /* a copy, which no store to w can change */
  const int    inputs     = GraftMapInputs(map);
  const bool   asks_ahead = GraftStreamPays(last - first);

  for (; asks_ahead && last - first >= STREAM_DISTANCE + STREAM_RUN; first += STREAM_RUN) {
    if (inputs > 0) GraftPrefetchStream(local.x + first);
    if (inputs > 1) GraftPrefetchStream(local.y + first);
    if (inputs > 2) GraftPrefetchStream(local.z + first);
    GraftPrefetchStream(local.w + first);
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
  const size_t  lead    = -(uintptr_t)(job->w + first) % CACHE_LINE / sizeof(Scalar);
  const size_t  aligned = GraftSmaller(first + lead, last);

  if (first < aligned) MapPart(job, first, aligned);
  MapPart(job, aligned, last);
}

static bool HasOnlyZeroBits(Scalar a)
{
  return a == 0 && !signbit(GraftRealPart(a)) && !signbit(GraftImaginaryPart(a));
}

GraftStatus GRAFT_TYPED(GraftMap_CPU)(GraftMap map, size_t n, const GraftMapOperands *operands, void *w)
{
  MapJob job = {map, Narrow(operands->a), Narrow(operands->b), Narrow(operands->c), operands->x, operands->y, operands->z, w};

  /* The C library can overwrite memory without first reading it into the cache. */
  if (map == GRAFT_MAP_COPY) return GraftDeviceCPU()->runtime->copy(w, operands->x, n * sizeof(Scalar));
  if (map == GRAFT_MAP_FILL && HasOnlyZeroBits(job.a)) return GraftDeviceCPU()->runtime->set_bytes(w, 0, n * sizeof(Scalar));
  GraftCpuRun(MapTask, &job, n, n * (size_t)(GraftMapInputs(map) + 1));
  return GRAFT_OK;
}

typedef struct {
  Scalar *x, *y;
} SwapJob;

GRAFT_SIMD static void SwapTask(void *context, size_t first, size_t last)
{
  const SwapJob job = *(SwapJob *)context;

#pragma omp simd
  for (size_t i = first; i < last; i++) {
    const Scalar kept = job.x[i];

    job.x[i] = job.y[i];
    job.y[i] = kept;
  }
}

GraftStatus GRAFT_TYPED(GraftSwap_CPU)(size_t n, void *x, void *y)
{
  GraftCpuRun(SwapTask, &(SwapJob){x, y}, n, 4 * n);
  return GRAFT_OK;
}

/* A block of y stays in the cache while all the vectors are added to it, a few at a time. */
enum { MAXPY_BLOCK = 8192, MAXPY_WIDTH = 4 };

typedef struct {
  int                count;
  const WideScalar  *a;
  const void *const *x;
  Scalar            *y;
} MaxpyJob;

GRAFT_INLINE void AddMultiples(int width, const MaxpyJob *job, int from, size_t first, size_t last)
{
  Scalar        a[MAXPY_WIDTH], *y = job->y;
  const Scalar *x[MAXPY_WIDTH];

  for (int j = 0; j < width; j++) {
    a[j] = Narrow(job->a[from + j]);
    x[j] = job->x[from + j];
  }
#pragma omp simd
  for (size_t i = first; i < last; i++) {
    Scalar sum = y[i];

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

GraftStatus GRAFT_TYPED(GraftMaxpy_CPU)(size_t n, int count, const void *a, const void *const x[], void *y)
{
  GraftCpuRun(MaxpyTask, &(MaxpyJob){count, a, x, y}, n, n * ((size_t)count + 2));
  return GRAFT_OK;
}

typedef struct {
  Scalar        a, b, c;
  const Scalar *r;
  Scalar       *p, *x;
} AdvanceJob;

GRAFT_SIMD static void AdvanceTask(void *context, size_t first, size_t last)
{
  const AdvanceJob job = *(AdvanceJob *)context;

#pragma omp simd
  for (size_t i = first; i < last; i++) {
    const Scalar direction = job.p[i];

    job.x[i] = job.a * direction + job.x[i];
    job.p[i] = job.b * direction + job.c * job.r[i];
  }
}

GraftStatus GRAFT_TYPED(GraftAdvance_CPU)(size_t n, GraftNumber a, GraftNumber b, GraftNumber c, const void *r, void *p, void *x)
{
  GraftCpuRun(AdvanceTask, &(AdvanceJob){Narrow(a), Narrow(b), Narrow(c), r, p, x}, n, 5 * n);
  return GRAFT_OK;
}
