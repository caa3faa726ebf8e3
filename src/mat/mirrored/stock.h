/* The stock type beneath a mirrored matrix. */
#pragma once

#include "mat/mirrored/mirror.h"

typedef struct {
  const char *prefix; /* "seq" or "mpi" */
  PetscErrorCode (*create)(Mat);
  struct _MatOps ops;
  PetscErrorCode (*retrieve_values)(Mat);
  PetscErrorCode (*preallocate_coo)(Mat, PetscCount, PetscInt[], PetscInt[]);
  PetscErrorCode (*set_values_coo)(Mat, const PetscScalar[], InsertMode);
} GraftStockAIJ;

const GraftStockAIJ *GraftStockOf(Mat);

/* Puts our operations in the place of the stock ones, or the stock ones back. */
PetscErrorCode GraftMirrorSetOperations(Mat, bool ours);
