/* From coordinates to compressed rows: a counting sort by row, then a sort of each row by column. */
#include "impls/cpu/cpu.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_INSERTION_SORT = 128 };

typedef struct {
  GraftInt column, position; /* in the list of coordinates */
} Item;

/* The coordinates that are kept, by row. */
typedef struct {
  GraftInt *starts;
  Item     *items;
  GraftInt *distinct; /* distinct[r + 1] counts the columns of row r */
} Buckets;

/* Negative for a coordinate that is left out. */
static GraftInt RowOf(const GraftCoordinates *coordinates, const GraftCsr *a, GraftInt k)
{
  const GraftInt column = coordinates->columns[k], row = coordinates->rows ? coordinates->rows[k] : 0;

  return column >= coordinates->first_column && column - coordinates->first_column < a->columns && row < a->rows ? row : -1;
}

static GraftStatus FillBuckets(const GraftCoordinates *coordinates, const GraftCsr *a, Buckets *buckets)
{
  GraftInt *starts = buckets->starts;

  memset(starts, 0, ((size_t)a->rows + 1) * sizeof(*starts));
  for (GraftInt k = 0; k < coordinates->count; k++) {
    const GraftInt row = RowOf(coordinates, a, k);

    if (row >= 0) starts[row]++;
  }
  for (GraftInt row = 0; row < a->rows; row++) starts[row + 1] += starts[row];
  GraftTry(GraftCpuNew(starts[a->rows], &buckets->items));
  /* Filling backwards keeps the order, and turns the end of each row into its start. */
  for (GraftInt k = coordinates->count - 1; k >= 0; k--) {
    const GraftInt row = RowOf(coordinates, a, k);

    if (row >= 0) buckets->items[--starts[row]] = (Item){coordinates->columns[k] - coordinates->first_column, k};
  }
  return GRAFT_OK;
}

static int CompareItems(const void *left, const void *right)
{
  const Item *p = left, *q = right;

  if (p->column != q->column) return p->column < q->column ? -1 : 1;
  return (p->position > q->position) - (p->position < q->position);
}

/* Positions ascend on entry, and still do within each column on return. */
static void SortByColumn(Item items[], GraftInt count)
{
  GraftInt sorted = 1;

  while (sorted < count && items[sorted - 1].column <= items[sorted].column) sorted++;
  if (sorted < count && count > LONGEST_INSERTION_SORT) {
    qsort(items, (size_t)count, sizeof(*items), CompareItems);
    return;
  }
  for (; sorted < count; sorted++) {
    const Item item  = items[sorted];
    GraftInt   place = sorted;

    for (; place > 0 && items[place - 1].column > item.column; place--) items[place] = items[place - 1];
    items[place] = item;
  }
}

static bool OpensEntry(const Buckets *buckets, size_t row, GraftInt k)
{
  return k == buckets->starts[row] || buckets->items[k].column != buckets->items[k - 1].column;
}

static void SortTask(void *context, size_t first, size_t last)
{
  const Buckets *buckets = context;

  for (size_t row = first; row < last; row++) {
    const GraftInt start = buckets->starts[row], end = buckets->starts[row + 1];
    GraftInt       distinct = 0;

    if (start < end) SortByColumn(buckets->items + start, end - start);
    for (GraftInt k = start; k < end; k++) distinct += OpensEntry(buckets, row, k);
    buckets->distinct[row + 1] = distinct;
  }
}

typedef struct {
  const Buckets     *buckets;
  const GraftCsr    *a;
  const GraftGroups *groups;
} WriteJob;

static void WriteTask(void *context, size_t first, size_t last)
{
  const WriteJob *job     = context;
  const Buckets  *buckets = job->buckets;
  GraftInt        entry   = job->a->starts[first];

  for (size_t row = first; row < last; row++) {
    for (GraftInt k = buckets->starts[row]; k < buckets->starts[row + 1]; k++) {
      job->groups->members[k] = buckets->items[k].position;
      if (!OpensEntry(buckets, row, k)) continue;
      job->a->indices[entry]     = buckets->items[k].column;
      job->groups->starts[entry] = k;
      entry++;
    }
  }
}

/* Leaves what it has allocated to the caller, also on failure. */
static GraftStatus Compress(const GraftCoordinates *coordinates, Buckets *buckets, GraftCsr *a, GraftGroups *groups)
{
  const size_t rows = (size_t)a->rows, work = rows + 4 * (size_t)coordinates->count;

  GraftTry(GraftCpuNew(rows + 1, &a->starts));
  GraftTry(GraftCpuNew(rows + 1, &buckets->starts));
  GraftTry(FillBuckets(coordinates, a, buckets));
  buckets->distinct = a->starts;
  GraftCpuRun(SortTask, buckets, rows, work);
  a->starts[0] = 0;
  for (size_t row = 0; row < rows; row++) a->starts[row + 1] += a->starts[row];

  a->entries = groups->count = a->starts[rows];
  GraftTry(GraftCpuNew(a->entries, &a->indices));
  GraftTry(GraftCpuNew((size_t)a->entries + 1, &groups->starts));
  GraftTry(GraftCpuNew(buckets->starts[rows], &groups->members));
  GraftCpuRun(WriteTask, &(WriteJob){buckets, a, groups}, rows, work);
  groups->starts[groups->count] = buckets->starts[rows];
  return GRAFT_OK;
}

GraftStatus GraftCompress_CPU(const GraftCoordinates *coordinates, GraftCsr *a, GraftGroups *groups)
{
  Buckets           buckets     = {0};
  GraftCsr          pattern     = {.rows = a->rows, .columns = a->columns, .values = a->values};
  GraftGroups       made_groups = {0};
  const GraftStatus status      = Compress(coordinates, &buckets, &pattern, &made_groups);

  GraftCpuRelease(buckets.starts);
  GraftCpuRelease(buckets.items);
  if (status == GRAFT_OK) {
    *a      = pattern;
    *groups = made_groups;
  } else {
    GraftCpuRelease(pattern.starts);
    GraftCpuRelease(pattern.indices);
    GraftCpuRelease(made_groups.starts);
    GraftCpuRelease(made_groups.members);
  }
  return status;
}
