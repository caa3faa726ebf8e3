/* Nearly all lines of a coordinate file are plain: two indices and a value, with nothing to forgive or refuse. Threads parse those. */
#pragma once

#include "io/reader.h"
#include "io/text.h"

typedef struct {
  PetscInt64 height, width;
  int        reals;                    /* after the indices: none, one, or the two of a complex number */
  bool       below, onDiagonal, above; /* where an entry may lie */
  bool       hasRealDiagonal;
} GraftPlainLine;

/* From the end of a line, reads up to `most` of the buffer's next lines, and returns how many. It stops before one that is not plain,
   and then gives in `passed` how many lines it looked at in vain. */
PetscInt GraftReadPlainLines(GraftText *, const GraftPlainLine *, PetscInt most, GraftEntry[], PetscInt *passed);
