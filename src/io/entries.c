#include "io/entries.h"

static PetscErrorCode Grow(void *array, size_t bytes)
{
  PetscFunctionBegin;
  PetscCall(GraftResize(bytes, array));
  GraftPreferHugePages(*(void **)array, bytes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each growth copies into fresh pages. A rank that keeps all that is `promised` can grow fast, as it knows where to stop. */
static PetscErrorCode Reserve(GraftEntries *entries, const GraftRows *rows, size_t more, size_t promised)
{
  const size_t growth   = rows->layout->n == rows->layout->N ? 8 : 2;
  const size_t capacity = PetscMax(PetscMin(growth * entries->count + more, promised), entries->count + more) + 1;

  PetscFunctionBegin;
  PetscCall(GraftRowsCheckRoom(rows, entries->places));
  if (entries->count + more < entries->capacity) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(Grow(&entries->rows, capacity * sizeof(PetscInt)));
  PetscCall(Grow(&entries->columns, capacity * sizeof(PetscInt)));
  PetscCall(Grow(&entries->values, capacity * sizeof(PetscScalar)));
  entries->capacity = capacity;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscBool Owns(PetscLayout layout, PetscInt row)
{
  return row >= layout->rstart && row < layout->rend ? PETSC_TRUE : PETSC_FALSE;
}

static inline PetscBool OwnsImage(PetscLayout layout, GraftSymmetry symmetry, PetscInt row, PetscInt column)
{
  return symmetry != GRAFT_GENERAL && row != column && Owns(layout, column) ? PETSC_TRUE : PETSC_FALSE;
}

static inline PetscScalar Mirror(GraftSymmetry symmetry, PetscScalar value)
{
  if (symmetry == GRAFT_SKEW_SYMMETRIC) return -value;
  return symmetry == GRAFT_HERMITIAN ? PetscConj(value) : value;
}

/* Keeps those of a batch that lie in this rank's rows, or whose mirror images do. The zeros of a dense matrix are not entries. */
PetscErrorCode GraftEntriesKeep(GraftEntries *entries, const GraftRows *rows, const GraftHeader *header, PetscInt count,
                                const GraftEntry batch[])
{
  PetscFunctionBegin;
  PetscCall(Reserve(entries, rows, (size_t)count, (size_t)header->entries));
  for (const GraftEntry *entry = batch; entry < batch + count; entry++) {
    const int places = Owns(rows->layout, entry->row) + OwnsImage(rows->layout, header->symmetry, entry->row, entry->column);

    if (!places || (header->dense && !rows->vector && entry->value == 0)) continue;
    entries->rows[entries->count]    = entry->row;
    entries->columns[entries->count] = entry->column;
    entries->values[entries->count]  = entry->value;
    entries->count++;
    entries->places += places;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void FindOffsets(const GraftEntries *entries, GraftSymmetry symmetry, GraftRows *rows)
{
  const PetscInt first   = rows->layout->rstart;
  PetscInt      *lengths = rows->offsets + 1;

  for (size_t k = 0; k < entries->count; k++) {
    const PetscInt row = entries->rows[k], column = entries->columns[k];

    if (Owns(rows->layout, row)) lengths[row - first]++;
    if (OwnsImage(rows->layout, symmetry, row, column)) lengths[column - first]++;
  }
  for (PetscInt i = 0; i < rows->layout->n; i++) rows->offsets[i + 1] += rows->offsets[i];
}

/* Uses a row's offset as its cursor. */
static inline void Place(GraftRows *rows, PetscInt row, PetscInt column, PetscScalar value)
{
  const PetscInt place = rows->offsets[row - rows->layout->rstart]++;

  rows->columns[place] = column;
  rows->values[place]  = value;
}

/* A counting sort, which keeps the order within a row. Entries that came row by row are handed over as they lie. */
static PetscErrorCode SortByRow(GraftEntries *entries, GraftSymmetry symmetry, GraftRows *rows)
{
  PetscBool sorted = PETSC_FALSE;

  PetscFunctionBegin;
  if (symmetry == GRAFT_GENERAL) PetscCall(PetscSortedInt((PetscInt)entries->count, entries->rows, &sorted));
  PetscCall(GraftRowsAllocate(rows, sorted ? 0 : entries->places));
  FindOffsets(entries, symmetry, rows);
  if (sorted) {
    PetscCall(PetscFree(rows->columns));
    PetscCall(PetscFree(rows->values));
    rows->columns    = entries->columns;
    rows->values     = entries->values;
    entries->columns = NULL;
    entries->values  = NULL;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (size_t k = 0; k < entries->count; k++) {
    const PetscInt row = entries->rows[k], column = entries->columns[k];

    if (Owns(rows->layout, row)) Place(rows, row, column, entries->values[k]);
    if (OwnsImage(rows->layout, symmetry, row, column)) Place(rows, column, row, Mirror(symmetry, entries->values[k]));
  }
  PetscCall(PetscArraymove(rows->offsets + 1, rows->offsets, rows->layout->n));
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
PetscErrorCode GraftEntriesToRows(GraftEntries *entries, GraftSymmetry symmetry, GraftRows *rows)
{
  PetscFunctionBegin;
  PetscCall(Reserve(entries, rows, 0, 0));
  PetscCall(SortByRow(entries, symmetry, rows));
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
  *entries = (GraftEntries){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}
