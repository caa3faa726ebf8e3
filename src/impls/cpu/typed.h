/* What the files of the cpu device that are compiled once for each type share. */
#pragma once

#include "impls/cpu/cpu.h"
#include "impls/formulas.h"

/* A stream is a vector that is asked for ahead, a run of entries at a time. */
enum {
  STREAM_RUN_LINES = 4,
  STREAM_RUN       = STREAM_RUN_LINES * (CACHE_LINE / sizeof(Scalar)),
  STREAM_DISTANCE  = 16 * STREAM_RUN,
  SHORTEST_STREAM  = 1 << 19
};

/* That draws more from a Xeon's memory, but a fifth less from an EPYC's. For a vector that fits the cache it only costs. */
GRAFT_INLINE bool GraftStreamPays(size_t n)
{
#if defined(__x86_64__)
  if (__builtin_cpu_is("amd")) return false;
#endif
  return n >= SHORTEST_STREAM;
}

GRAFT_INLINE void GraftPrefetchStream(const Scalar *now)
{
  GraftPrefetch(GRAFT_SECOND_CACHE, now + STREAM_DISTANCE, STREAM_RUN_LINES);
}

GraftStatus GRAFT_TYPED(GraftMap_CPU)(GraftMap map, size_t n, const GraftMapOperands *operands, void *w);
GraftStatus GRAFT_TYPED(GraftSwap_CPU)(size_t n, void *x, void *y);
GraftStatus GRAFT_TYPED(GraftMaxpy_CPU)(size_t n, int count, const void *a, const void *const x[], void *y);
GraftStatus GRAFT_TYPED(GraftAdvance_CPU)(size_t n, GraftNumber a, GraftNumber b, GraftNumber c, const void *r, void *p, void *x);
