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
  size_t   next[PANEL], end[PANEL];
  GraftInt heads[PANEL]; /* the columns of the next entries, or ENDED */
} Merge;

static const GraftInt ENDED = GRAFT_INT_MAX;

GRAFT_INLINE void MoveLane(const GraftCsr *a, Merge *merge, int lane, size_t entry)
{
  merge->next[lane]  = entry;
  merge->heads[lane] = entry < merge->end[lane] ? a->indices[entry] : ENDED;
}

GRAFT_INLINE void StartMerge(const GraftCsr *a, GraftInt row, Merge *merge)
{
  for (int j = 0; j < PANEL; j++) {
    merge->end[j] = a->starts[row + j + 1];
    MoveLane(a, merge, j, a->starts[row + j]);
  }
}

GRAFT_INLINE GraftInt LeastHead(const Merge *merge)
{
  GraftInt least = merge->heads[0];

  for (int j = 1; j < PANEL; j++) least = merge->heads[j] < least ? merge->heads[j] : least;
  return least;
}

bool GraftPanelsPay(const GraftCsr *a, const GraftCsr *b)
{
  const size_t step_alone = 3, step_together = 10; /* the cost of turning to a row of B, in products */
  size_t       alone = 0, together = 0;

  for (size_t row = 0; row + PANEL <= (size_t)a->rows; row += GraftGreater(a->rows / SAMPLES | 1, LEAST_STRIDE)) {
    Merge merge;

    StartMerge(a, (GraftInt)row, &merge);
    for (GraftInt source = LeastHead(&merge); source != ENDED; source = LeastHead(&merge)) {
      together += GraftRowLength(b, source) + step_together;
      for (int j = 0; j < PANEL; j++) {
        if (merge.heads[j] != source) continue;
        alone += GraftRowLength(b, source) + step_alone;
        MoveLane(a, &merge, j, merge.next[j] + 1);
      }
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

GRAFT_SIMD static void AddProducts(GraftCsr a, GraftCsr b, GraftInt row, Lanes *sums)
{
  const GraftInt  *columns = b.indices;
  const GraftReal *values  = b.values;
  Merge            merge;

  StartMerge(&a, row, &merge);
  for (GraftInt source = LeastHead(&merge); source != ENDED; source = LeastHead(&merge)) {
    const size_t end     = b.starts[source + 1];
    size_t       e       = b.starts[source];
    Lanes        factors = {0};
    LaneMask     present = {0}; /* factors of zero would not do: they make NaN of an infinite entry of B */

  #pragma GCC unroll 4
    for (int j = 0; j < PANEL; j++) {
      if (merge.heads[j] != source) continue;
      const GraftReal factor = a.values[merge.next[j]];
      const LaneMask  lane   = (LaneMask){0, 1, 2, 3} == j;

      factors = (Lanes)((LaneMask)factors | ((LaneMask)(Lanes){factor, factor, factor, factor} & lane));
      present |= lane;
      MoveLane(&a, &merge, j, merge.next[j] + 1);
    }
    for (; e + BATCH <= end; e += BATCH) AddBatch(BATCH, &factors, &present, columns + e, values + e, sums);
    if ((end - e) & 2) AddBatch(2, &factors, &present, columns + e, values + e, sums);
    if ((end - e) & 1) AddBatch(1, &factors, &present, columns + end - 1, values + end - 1, sums);
  }
}

bool GraftSumPanel(const GraftCsr *a, const GraftCsr *b, const GraftCsr *c, GraftInt row, size_t window, GraftScalar sums[])
{
  size_t low = SIZE_MAX, high = 0;

  for (GraftInt r = row; r < row + PANEL; r++) {
    if (GraftRowLength(c, r) == 0) return false;
    low  = GraftSmaller(low, c->indices[c->starts[r]]);
    high = GraftGreater(high, c->indices[c->starts[r + 1] - 1]);
  }
  if (high - low >= window / PANEL) return false;
  sums -= PANEL * low;
  GraftPrefetchRows(c, row, PANEL);
  AddProducts(*a, *b, row, (Lanes *)sums);
  for (int j = 0; j < PANEL; j++) GraftTakeSums(c, row + j, PANEL, sums + j);
  return true;
}
#endif
