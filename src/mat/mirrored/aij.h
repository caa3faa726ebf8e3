/* Between stock AIJ matrices and device matrices, through PETSc's public interface. */
#pragma once

#include <petsc/private/matimpl.h>
#include "mat/core/sparse.h"

/* The sequential blocks of an AIJ matrix. On one rank there is one, as in a GraftSparse. */
typedef struct {
  int             parts;
  Mat             blocks[2];
  const PetscInt *ghosts;
} GraftAIJParts;

PetscErrorCode GraftIsAIJ(Mat, PetscBool *);
bool           GraftHasMPIType(Mat);
PetscErrorCode GraftAIJGetParts(Mat, GraftAIJParts *);
/* A view of the arrays of a sequential AIJ matrix, valid until that changes. */
PetscErrorCode GraftAIJGetCsr(Mat block, GraftCsr *);

/* Collective. */
PetscErrorCode GraftAIJUpload(Mat, GraftDevice, PetscBool may_borrow, GraftSparse *);
/* Collective. A new MATSEQAIJ, or MATMPIAIJ if asked. Without `with_values` it holds zeros. */
PetscErrorCode GraftAIJCreate(GraftSparse, bool mpi, bool with_values, Mat *);
/* Into a matrix of the same pattern. */
PetscErrorCode GraftAIJDownloadValues(GraftSparse, Mat);
/* A MATSEQAIJ of this rank's rows, with global columns. */
PetscErrorCode GraftAIJCreateLocalRows(GraftSparse, Mat *);
