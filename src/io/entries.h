/* Collects entries in any order, and turns them into rows. It grows with what arrives, never with what a header claims. */
#pragma once

#include "io/reader.h"
#include "io/rows.h"

typedef struct {
  size_t       count, capacity;
  PetscInt    *rows, *columns; /* rows are local, columns global */
  PetscScalar *values;
} GraftEntries;

PetscErrorCode GraftEntriesKeep(GraftEntries *, const GraftRows *, const GraftHeader *, PetscInt count, const GraftEntry[]);
PetscErrorCode GraftEntriesToRows(GraftEntries *, GraftRows *);
PetscErrorCode GraftEntriesDestroy(GraftEntries *);
