/* The values of PANEL rows of A B at once. Neighbouring rows of a mesh share most of their columns, so each row of B is read once
   for them all, and each row is a lane of a vector. A lane that lacks the column adds zero, which changes no bit of its sum. */
#include "impls/cpu/product_window.h"

#if defined(PETSC_USE_COMPLEX)
/* A complex number fills much of a vector by itself. */
bool GraftPanelsPay(const GraftCsr *a, const GraftCsr *b)
{
  (void)a, (void)b;
  return false;
}

bool GraftSumPanel(const GraftCsr *a, const GraftCsr *b, const GraftCsr *c, GraftInt row, size_t window, GraftScalar sums[])
{
  (void)a, (void)b, (void)c, (void)row, (void)window, (void)sums;
  return false;
}
#else
/* The least distance between samples is out of step with grids and blocks. */
enum { SAMPLES = 32, LEAST_STRIDE = 101 };

/* The rows of a panel of A, merged in the order of their columns. */
typedef struct {
  size_t next[PANEL], end[PANEL];
} Merge;

/* Lanes that have ended still read an entry, so one must follow the panel. */
GRAFT_INLINE bool StartMerge(const GraftCsr *a, GraftInt row, Merge *merge)
{
  for (int j = 0; j < PANEL; j++) {
    merge->next[j] = a->starts[row + j];
    merge->end[j]  = a->starts[row + j + 1];
  }
  return a->starts[row + PANEL] < a->entries;
}

/* Returns the next column, or GRAFT_INT_MAX after the last, and sets a bit for each lane that has it. */
GRAFT_INLINE GraftInt Advance(const GraftCsr *a, Merge *merge, unsigned *lanes)
{
  GraftInt heads[PANEL], column = GRAFT_INT_MAX;

  for (int j = 0; j < PANEL; j++) {
    heads[j] = merge->next[j] < merge->end[j] ? a->indices[merge->next[j]] : GRAFT_INT_MAX;
    column   = heads[j] < column ? heads[j] : column;
  }
  *lanes = 0;
  for (int j = 0; j < PANEL; j++) {
    merge->next[j] += heads[j] == column;
    *lanes |= (unsigned)(heads[j] == column) << j;
  }
  return column;
}

bool GraftPanelsPay(const GraftCsr *a, const GraftCsr *b)
{
  const size_t step_alone = 3, step_together = 12; /* the cost of turning to a row of B, in products */
  size_t       alone = 0, together = 0;

  for (size_t row = 0; row + PANEL <= (size_t)a->rows; row += GraftGreater(a->rows / SAMPLES | 1, LEAST_STRIDE)) {
    Merge    merge;
    unsigned lanes;

    if (!StartMerge(a, (GraftInt)row, &merge)) break;
    for (GraftInt column; (column = Advance(a, &merge, &lanes)) != GRAFT_INT_MAX;) {
      alone += __builtin_popcount(lanes) * (GraftRowLength(b, column) + step_alone);
      together += GraftRowLength(b, column) + step_together;
    }
  }
  return together + together / 4 < alone;
}

typedef GraftReal Lanes __attribute__((vector_size(PANEL * sizeof(GraftReal)), may_alias));
typedef int64_t   LaneMask __attribute__((vector_size(sizeof(Lanes))));

GRAFT_INLINE void AddBatch(int count, const Lanes *factors, const LaneMask *present, const GraftInt columns[], const GraftReal values[],
                           Lanes *sums)
{
  Lanes *places[BATCH], results[BATCH];

  for (int j = 0; j < count; j++) places[j] = sums + columns[j];
  for (int j = 0; j < count; j++) results[j] = *places[j] + (Lanes)((LaneMask)(*factors * values[j]) & *present);
  for (int j = 0; j < count; j++) *places[j] = results[j];
}

GRAFT_SIMD static void AddProducts(const GraftCsr *a, const GraftCsr *b, Merge merge, Lanes *sums)
{
  const GraftInt  *columns = b->indices;
  const GraftReal *values  = b->values;
  const GraftCsr   left    = *a;

  for (;;) {
    const Lanes factors = {left.values[merge.next[0]], left.values[merge.next[1]], left.values[merge.next[2]], left.values[merge.next[3]]};
    unsigned    lanes;
    const GraftInt source = Advance(&left, &merge, &lanes);

    if (source == GRAFT_INT_MAX) return;
    /* A factor of zero would not do: it makes NaN of an infinite entry of B. */
    const LaneMask present = ((LaneMask){1, 2, 4, 8} & lanes) != 0;
    size_t         e       = b->starts[source];
    const size_t   end     = b->starts[source + 1];

    for (; e + BATCH <= end; e += BATCH) AddBatch(BATCH, &factors, &present, columns + e, values + e, sums);
    if ((end - e) & 2) AddBatch(2, &factors, &present, columns + e, values + e, sums);
    if ((end - e) & 1) AddBatch(1, &factors, &present, columns + end - 1, values + end - 1, sums);
  }
}

bool GraftSumPanel(const GraftCsr *a, const GraftCsr *b, const GraftCsr *c, GraftInt row, size_t window, GraftScalar sums[])
{
  size_t low = SIZE_MAX, high = 0;
  Merge  merge;

  for (GraftInt r = row; r < row + PANEL; r++) {
    if (GraftRowLength(c, r) == 0) return false;
    low  = GraftSmaller(low, c->indices[c->starts[r]]);
    high = GraftGreater(high, c->indices[c->starts[r + 1] - 1]);
  }
  if (high - low >= window / PANEL || !StartMerge(a, row, &merge)) return false;
  sums -= PANEL * low;
  GraftPrefetchRows(c, row, PANEL);
  AddProducts(a, b, merge, (Lanes *)sums);
  for (int j = 0; j < PANEL; j++) GraftTakeSums(c, row + j, PANEL, sums + j);
  return true;
}
#endif
