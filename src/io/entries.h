/* Collects entries in any order, and turns them into rows. It grows with what arrives, never with what a header claims. */
#pragma once

#include "io/reader.h"
#include "io/rows.h"

typedef struct {
  size_t       count, capacity;
  PetscInt64   places;         /* how many they fill in this rank's rows */
  PetscInt    *rows, *columns; /* global, as in the file: mirror images are made later */
  PetscScalar *values;
} GraftEntries;

PetscErrorCode GraftEntriesKeep(GraftEntries *, const GraftRows *, const GraftHeader *, PetscInt count, const GraftEntry[]);
PetscErrorCode GraftEntriesToRows(GraftEntries *, GraftSymmetry, GraftRows *);
PetscErrorCode GraftEntriesDestroy(GraftEntries *);
