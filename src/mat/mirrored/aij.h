/* Between stock AIJ matrices and device matrices, through PETSc's public interface. */
#pragma once

#include <petsc/private/matimpl.h>
#include "mat/core/sparse.h"

/* The sequential blocks of an AIJ matrix. On one rank there is one, as in a GraftSparse. */
typedef struct {
  int             parts;
  Mat             blocks[2];
  const PetscInt *ghosts;
  bool            has_values; /* false with MAT_STRUCTURE_ONLY */
} GraftAIJParts;

bool           GraftIsAIJ(Mat);
bool           GraftHasMPIType(Mat);
PetscErrorCode GraftAIJGetParts(Mat, GraftAIJParts *);
/* A view of the arrays of one block, valid until that changes. */
PetscErrorCode GraftAIJGetCsr(const GraftAIJParts *, int part, GraftCsr *);

/* Collective. */
PetscErrorCode GraftAIJUpload(Mat, GraftDevice, PetscBool may_borrow, GraftSparse *);
/* Collective. A new MATSEQAIJ, or MATMPIAIJ if asked. */
PetscErrorCode GraftAIJCreate(GraftSparse, bool mpi, Mat *);
/* Into a matrix of the same pattern. */
PetscErrorCode GraftAIJDownloadValues(GraftSparse, Mat);
/* For a matrix on several ranks, a MATSEQAIJ of this rank's rows, with global columns. */
PetscErrorCode GraftAIJCreateLocalRows(GraftSparse, Mat *);
