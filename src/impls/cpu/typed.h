/* What the files of the cpu device that are compiled once for each type share. */
#pragma once

#include "impls/cpu/cpu.h"
#include "impls/formulas.h"

/* One core draws more from memory if it asks ahead, a run of entries at a time. For a vector that fits the cache this only costs. */
enum {
  STREAM_RUN_LINES = 4,
  STREAM_RUN       = STREAM_RUN_LINES * (CACHE_LINE / sizeof(Scalar)),
  STREAM_DISTANCE  = 16 * STREAM_RUN,
  SHORTEST_STREAM  = 1 << 19
};

GRAFT_INLINE void GraftPrefetchStream(const Scalar *now)
{
  GraftPrefetch(GRAFT_SECOND_CACHE, now + STREAM_DISTANCE, STREAM_RUN_LINES);
}

GraftStatus GRAFT_TYPED(GraftMap_CPU)(GraftMap map, size_t n, const GraftMapOperands *operands, void *w);
GraftStatus GRAFT_TYPED(GraftSwap_CPU)(size_t n, void *x, void *y);
GraftStatus GRAFT_TYPED(GraftMaxpy_CPU)(size_t n, int count, const void *a, const void *const x[], void *y);
GraftStatus GRAFT_TYPED(GraftAdvance_CPU)(size_t n, GraftNumber a, GraftNumber b, GraftNumber c, const void *r, void *p, void *x);
