/* What every source of a matrix or vector produces: this rank's rows in CSR form, with ascending, distinct columns. */
#pragma once

#include <graftio.h>
#include "sys/agree.h"
#include "sys/pages.h"

/* What the source guarantees about the matrix. */
typedef struct {
  PetscBool symmetric, hermitian, definite;
} GraftTraits;

typedef struct {
  /* Set by the caller. */
  MPI_Comm    comm;
  const char *source;
  PetscBool   vector;    /* one column is wanted */
  PetscInt    blockSize; /* ranks own whole blocks of rows */
  PetscLayout layout;    /* of the rows: a reference to the one to fit, or NULL to take the size from the source */

  PetscInt     width;
  PetscInt64   onMachine; /* the rows of all ranks that share this one's memory */
  GraftTraits  traits;
  PetscInt    *offsets, *columns;
  PetscScalar *values;
} GraftRows;

PetscErrorCode GraftRowsSetSizes(GraftRows *, PetscInt height, PetscInt width);
PetscErrorCode GraftRowsAllocate(GraftRows *, PetscInt64 entries);
PetscErrorCode GraftRowsCheckRoom(const GraftRows *, PetscInt64 entries);
PetscErrorCode GraftRowsDestroy(GraftRows *);

PetscBool      GraftIsWorkload(const char source[]);
PetscErrorCode GraftRowsGenerate(GraftRows *, GraftWorkloadValues);
PetscErrorCode GraftRowsRead(GraftRows *);
