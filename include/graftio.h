/* Matrix Market files, PETSc binary files and generated workloads. */
#pragma once

#include <graftmat.h>

/* How a generated workload gets its values. Files are not affected. */
typedef enum {
  GRAFT_VALUES_LAPLACIAN, /* -1 off the diagonal, and a diagonal that makes the system solvable */
  GRAFT_VALUES_RANDOM     /* uniform in (-1, 1), the same on any number of ranks */
} GraftWorkloadValues;

GRAFT_EXTERN PetscErrorCode GraftMatLoad(Mat, const char source[], GraftWorkloadValues);
GRAFT_EXTERN PetscErrorCode GraftMatSave(Mat, const char path[]);
GRAFT_EXTERN PetscErrorCode GraftVecLoad(Vec, const char path[]);
GRAFT_EXTERN PetscErrorCode GraftVecSave(Vec, const char path[]);
