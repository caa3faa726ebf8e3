#include "io/entries.h"

static PetscErrorCode Grow(void *array, size_t bytes)
{
  PetscFunctionBegin;
  PetscCall(PetscRealloc(bytes, array));
  GraftPreferHugePages(*(void **)array, bytes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reserve(GraftEntries *entries, const GraftRows *rows, size_t more)
{
  const size_t capacity = 2 * entries->count + more + 1;

  PetscFunctionBegin;
  PetscCall(GraftRowsCheckRoom(rows, (PetscInt64)entries->count));
  if (entries->count + more < entries->capacity) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Grow(&entries->rows, capacity * sizeof(PetscInt)));
  PetscCall(Grow(&entries->columns, capacity * sizeof(PetscInt)));
  PetscCall(Grow(&entries->values, capacity * sizeof(PetscScalar)));
  entries->capacity = capacity;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline void KeepIfLocal(GraftEntries *entries, PetscLayout layout, PetscInt row, PetscInt column, PetscScalar value)
{
  if (row < layout->rstart || row >= layout->rend) return;
  entries->rows[entries->count]    = row - layout->rstart;
  entries->columns[entries->count] = column;
  entries->values[entries->count]  = value;
  entries->count++;
}

static inline PetscScalar Mirror(GraftSymmetry symmetry, PetscScalar value)
{
  if (symmetry == GRAFT_SKEW_SYMMETRIC) return -value;
  return symmetry == GRAFT_HERMITIAN ? PetscConj(value) : value;
}

/* Keeps those of a batch and of its mirror image that lie in this rank's rows. The zeros of a dense matrix are not entries. */
PetscErrorCode GraftEntriesKeep(GraftEntries *entries, const GraftRows *rows, const GraftHeader *header, PetscInt count,
                                const GraftEntry batch[])
{
  PetscFunctionBegin;
  PetscCall(Reserve(entries, rows, 2 * (size_t)count));
  for (const GraftEntry *entry = batch; entry < batch + count; entry++) {
    if (header->dense && !rows->vector && entry->value == 0) continue;
    KeepIfLocal(entries, rows->layout, entry->row, entry->column, entry->value);
    if (header->symmetry != GRAFT_GENERAL && entry->row != entry->column) {
      KeepIfLocal(entries, rows->layout, entry->column, entry->row, Mirror(header->symmetry, entry->value));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A counting sort, which keeps the order within a row. Entries that came row by row are handed over as they lie. */
static PetscErrorCode SortByRow(GraftEntries *entries, GraftRows *rows)
{
  const PetscInt height = rows->layout->n, count = (PetscInt)entries->count;
  PetscBool      sorted;

  PetscFunctionBegin;
  PetscCall(GraftRowsCheckRoom(rows, (PetscInt64)entries->count));
  PetscCall(PetscSortedInt(count, entries->rows, &sorted));
  PetscCall(GraftRowsAllocate(rows, sorted ? 0 : count));
  for (PetscInt k = 0; k < count; k++) rows->offsets[entries->rows[k] + 1]++;
  for (PetscInt i = 0; i < height; i++) rows->offsets[i + 1] += rows->offsets[i];
  if (sorted) {
    PetscCall(PetscFree(rows->columns));
    PetscCall(PetscFree(rows->values));
    rows->columns    = entries->columns;
    rows->values     = entries->values;
    entries->columns = NULL;
    entries->values  = NULL;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (PetscInt k = 0; k < count; k++) {
    const PetscInt place = rows->offsets[entries->rows[k]]++;

    rows->columns[place] = entries->columns[k];
    rows->values[place]  = entries->values[k];
  }
  PetscCall(PetscArraymove(rows->offsets + 1, rows->offsets, height));
  rows->offsets[0] = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Sorts a row by column. Repeats of a column keep their order, so that a symmetric file's sums are symmetric too. */
static PetscErrorCode SortRow(PetscInt length, PetscInt columns[], PetscScalar values[], PetscInt order[], PetscScalar copy[])
{
  PetscFunctionBegin;
  for (PetscInt k = 0; k < length; k++) order[k] = k;
  PetscCall(PetscArraycpy(copy, values, length));
  PetscCall(PetscSortIntWithArray(length, columns, order));
  for (PetscInt first = 0, end = 0; first < length; first = end) {
    while (end < length && columns[end] == columns[first]) end++;
    if (end - first > 1) PetscCall(PetscSortInt(end - first, order + first));
  }
  for (PetscInt k = 0; k < length; k++) values[k] = copy[order[k]];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SortAndSumRows(GraftRows *rows)
{
  PetscInt    *offsets = rows->offsets, *columns = rows->columns, *order;
  PetscScalar *values  = rows->values, *copy;
  PetscInt     longest = 0, first = 0, kept = 0;

  PetscFunctionBegin;
  for (PetscInt i = 0; i < rows->layout->n; i++) longest = PetscMax(longest, offsets[i + 1] - offsets[i]);
  PetscCall(PetscMalloc2(longest, &order, longest, &copy));
  for (PetscInt i = 0; i < rows->layout->n; i++) {
    const PetscInt end = offsets[i + 1];
    PetscBool      sorted;

    PetscCall(PetscSortedInt(end - first, columns + first, &sorted));
    if (!sorted) PetscCall(SortRow(end - first, columns + first, values + first, order, copy));
    for (PetscInt k = first; k < end; k++) {
      if (k > first && columns[k] == columns[kept - 1]) values[kept - 1] += values[k];
      else {
        columns[kept]  = columns[k];
        values[kept++] = values[k];
      }
    }
    offsets[i + 1] = kept;
    first          = end;
  }
  PetscCall(PetscFree2(order, copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Uses up the entries. Repeated ones are summed in the order of their arrival. */
PetscErrorCode GraftEntriesToRows(GraftEntries *entries, GraftRows *rows)
{
  PetscFunctionBegin;
  PetscCall(Reserve(entries, rows, 0));
  PetscCall(SortByRow(entries, rows));
  PetscCall(GraftEntriesDestroy(entries));
  PetscCall(SortAndSumRows(rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftEntriesDestroy(GraftEntries *entries)
{
  PetscFunctionBegin;
  PetscCall(PetscFree(entries->rows));
  PetscCall(PetscFree(entries->columns));
  PetscCall(PetscFree(entries->values));
  entries->count = entries->capacity = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}
