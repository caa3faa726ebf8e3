/* Sparse matrix times vector, on the matrix's own arrays. Every method sums a row from left to right, so all give the same bits. */
#include "impls/cpu/cpu.h"

#include <string.h>

enum { MOST_TWINS = 4 };

/* Short rows of a matrix that no cache holds are faster with one prefetch each. Longer rows, and small matrices, are slower. */
enum { SHORT_ROW = CACHE_LINE / sizeof(GraftScalar), UNCACHED_ENTRIES = 1 << 21 };

struct GraftSpmvPlan {
  /* If most rows are empty, as in an off-diagonal block: the others. */
  bool      mostly_empty;
  GraftInt  filled_count;
  GraftInt *filled;
  /* If most rows have the columns of a neighbour, as with several unknowns to a node: how many rows from each one on share its
     columns, up to MOST_TWINS. They are multiplied together, reading the columns and x once. */
  uint8_t *twins;
};

typedef struct {
  const GraftSpmvPlan *plan;
  GraftCsr             a;
  const GraftScalar   *x, *y;
  GraftScalar         *z;
} SpmvJob;

static GraftStatus ListFilledRows(const GraftCsr *a, GraftSpmvPlan *plan)
{
  GraftInt count = 0;

  for (GraftInt row = 0; row < a->rows; row++) count += GraftRowLength(a, row) > 0;
  plan->mostly_empty = count <= a->rows / 2;
  if (!plan->mostly_empty) return GRAFT_OK;
  GraftTry(GraftCpuNew(count, &plan->filled));
  for (GraftInt row = 0; plan->filled_count < count; row++) {
    if (GraftRowLength(a, row) > 0) plan->filled[plan->filled_count++] = row;
  }
  return GRAFT_OK;
}

static bool HasColumnsOfNextRow(const GraftCsr *a, GraftInt row)
{
  const GraftInt length = GraftRowLength(a, row);

  if (length == 0 || row + 1 == a->rows || length != GraftRowLength(a, row + 1)) return false;
  const GraftInt *columns = a->indices + a->starts[row];

  return columns[0] == columns[length] && memcmp(columns, columns + length, (size_t)length * sizeof(*columns)) == 0;
}

static GraftStatus FindTwins(const GraftCsr *a, GraftSpmvPlan *plan)
{
  GraftInt repeats = 0;

  GraftTry(GraftCpuNew(a->rows, &plan->twins));
  for (GraftInt row = 0; row < a->rows; row++) {
    plan->twins[row] = HasColumnsOfNextRow(a, row);
    repeats += plan->twins[row];
  }
  if (repeats < a->rows / 4) {
    GraftCpuRelease(plan->twins);
    plan->twins = NULL;
    return GRAFT_OK;
  }
  for (GraftInt row = a->rows - 1; row >= 0; row--) {
    plan->twins[row] = plan->twins[row] ? (uint8_t)GraftSmaller(plan->twins[row + 1] + 1U, MOST_TWINS) : 1;
  }
  return GRAFT_OK;
}

void GraftDestroySpmvPlan_CPU(GraftSpmvPlan *plan)
{
  if (!plan) return;
  GraftCpuRelease(plan->filled);
  GraftCpuRelease(plan->twins);
  GraftCpuRelease(plan);
}

GraftStatus GraftCreateSpmvPlan_CPU(const GraftCsr *a, bool lean, GraftSpmvPlan **plan)
{
  (void)lean; /* all are */
  GraftTry(GraftCpuNew(1, plan));
  **plan             = (GraftSpmvPlan){0};
  GraftStatus status = ListFilledRows(a, *plan);

  if (status == GRAFT_OK && !(*plan)->mostly_empty) status = FindTwins(a, *plan);
  if (status != GRAFT_OK) {
    GraftDestroySpmvPlan_CPU(*plan);
    *plan = NULL;
  }
  return status;
}

GRAFT_INLINE void PrefetchAfter(const void *position)
{
  const uintptr_t distance = 3072;

  GraftPrefetch(GRAFT_FIRST_CACHE, (const void *)((uintptr_t)position + distance), 1);
}

/* Multiplies `count` rows that have the same columns. */
GRAFT_INLINE void MultiplyRows(int count, const SpmvJob *job, GraftInt row)
{
  const size_t start = (size_t)job->a.starts[row], end = (size_t)job->a.starts[row + 1], length = end - start;
  GraftScalar  sums[MOST_TWINS] = {0};

  for (size_t e = start; e < end; e++) {
    const GraftScalar x = job->x[job->a.indices[e]];

    /* The hardware's prefetcher loses track when several rows are read by turns. */
    if (count > 1) PrefetchAfter(job->a.values + start + (size_t)count * (e - start));
    for (int j = 0; j < count; j++) sums[j] += job->a.values[e + (size_t)j * length] * x;
  }
  for (int j = 0; j < count; j++) job->z[row + j] = job->y ? sums[j] + job->y[row + j] : sums[j];
}

static void FilledRowsTask(void *context, size_t first, size_t last)
{
  const SpmvJob job = *(SpmvJob *)context;

  for (size_t k = first; k < last; k++) MultiplyRows(1, &job, job.plan->filled[k]);
}

GraftInt GraftRowAtCost_CPU(const GraftCsr *a, size_t cost)
{
  GraftInt low = 0, high = a->rows;

  while (low < high) {
    const GraftInt middle = low + (high - low) / 2;

    if ((size_t)middle + (size_t)a->starts[middle] < cost) low = middle + 1;
    else high = middle;
  }
  return low;
}

static void MultiplyPlainRows(const SpmvJob job, GraftInt first, GraftInt end)
{
  for (GraftInt row = first; row < end; row++) MultiplyRows(1, &job, row);
}

static void MultiplyShortRows(const SpmvJob job, GraftInt first, GraftInt end)
{
  for (GraftInt row = first; row < end; row++) {
    PrefetchAfter(job.a.values + job.a.starts[row]);
    PrefetchAfter(job.a.indices + job.a.starts[row]);
    MultiplyRows(1, &job, row);
  }
}

static void MultiplyTwins(const SpmvJob job, GraftInt first, GraftInt end)
{
  for (GraftInt row = first, count = 0; row < end; row += count) {
    count = (GraftInt)GraftSmaller(job.plan->twins[row], (size_t)(end - row));
    if (count == MOST_TWINS) MultiplyRows(MOST_TWINS, &job, row);
    else if (count == 3) MultiplyRows(3, &job, row);
    else if (count == 2) MultiplyRows(2, &job, row);
    else MultiplyRows(1, &job, row);
  }
}

static void MultiplyRange(const SpmvJob *job, GraftInt first, GraftInt end)
{
  if (job->plan->twins) MultiplyTwins(*job, first, end);
  else if (job->a.entries >= UNCACHED_ENTRIES && job->a.entries / SHORT_ROW <= job->a.rows) MultiplyShortRows(*job, first, end);
  else MultiplyPlainRows(*job, first, end);
}

static void RowsTask(void *context, size_t first, size_t last)
{
  const SpmvJob *job = context;

  MultiplyRange(job, GraftRowAtCost_CPU(&job->a, first), GraftRowAtCost_CPU(&job->a, last));
}

void GraftMultiplyRows_CPU(const GraftSpmvPlan *plan, const GraftCsr *a, GraftInt first, GraftInt end, const GraftScalar *x, GraftScalar *z)
{
  MultiplyRange(&(SpmvJob){plan, *a, x, NULL, z}, first, end);
}

GraftStatus GraftMultiply_CPU(GraftSpmvPlan *plan, const GraftCsr *a, int64_t version, const GraftScalar *x, const GraftScalar *y,
                              GraftScalar *z)
{
  SpmvJob      job  = {plan, *a, x, y, z};
  const size_t rows = (size_t)a->rows, entries = (size_t)a->entries;

  (void)version; /* the plan holds no values */
  if (plan->mostly_empty) {
    GraftTry(GraftDeviceCPU()->vector->map(y ? GRAFT_MAP_COPY : GRAFT_MAP_FILL, rows, &(GraftMapOperands){.x = y}, z));
    GraftCpuRun(FilledRowsTask, &job, (size_t)plan->filled_count, 3 * entries);
  } else GraftCpuRun(RowsTask, &job, rows + entries, rows + 3 * entries);
  return GRAFT_OK;
}
