/* Sums in a window: an array, all zero between rows, whose address is shifted so that the columns of a row index it directly. */
#pragma once

#include "impls/cpu/product.h"

/* The columns of a row differ, which neither compiler nor processor knows. So batches of them do all loads before any store. */
enum { BATCH = 4 };

/* Rows of C are written in bursts, which the hardware's prefetcher does not foresee. */
GRAFT_INLINE void GraftPrefetchRows(const GraftCsr *c, GraftInt row, GraftInt count)
{
  const size_t most = 1024, start = c->starts[row], length = GraftSmaller(c->starts[row + count] - start, most);

  GraftPrefetch(GRAFT_FIRST_CACHE, c->indices + start, length * sizeof(GraftInt) / CACHE_LINE);
  GraftPrefetch(GRAFT_FIRST_CACHE, c->values + start, length * sizeof(GraftScalar) / CACHE_LINE);
}

/* Moves the sums of a row into C, leaving zeros. That of column j is sums[j * stride]. */
GRAFT_INLINE void GraftTakeSums(const GraftCsr *c, GraftInt row, size_t stride, GraftScalar *sums)
{
  const GraftInt *columns = c->indices;
  GraftScalar    *values  = c->values;
  const size_t    end     = c->starts[row + 1];
  size_t          e       = c->starts[row];

  for (; e + BATCH <= end; e += BATCH) {
    GraftScalar *places[BATCH], results[BATCH];

    for (int j = 0; j < BATCH; j++) places[j] = sums + columns[e + j] * stride;
    for (int j = 0; j < BATCH; j++) results[j] = *places[j];
    for (int j = 0; j < BATCH; j++) *places[j] = 0;
    for (int j = 0; j < BATCH; j++) values[e + j] = results[j];
  }
  for (; e < end; e++) {
    values[e]                 = sums[columns[e] * stride];
    sums[columns[e] * stride] = 0;
  }
}

/* product_panels.c. A panel is so many consecutive rows, summed together. */
enum { PANEL = 4 };

/* Whether the rows of A share enough columns with their neighbours. */
bool GraftPanelsPay(const GraftCsr *a, const GraftCsr *b);
/* Sets the values of the panel that starts at `row`, or declines, as it does if `window` sums are too few. */
bool GraftSumPanel(const GraftCsr *a, const GraftCsr *b, const GraftCsr *c, GraftInt row, size_t window, GraftScalar sums[]);
