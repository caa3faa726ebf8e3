/* Norms and maxima, of the entries of any kind of object. */
#pragma once

#include <petscvec.h>
#include "impls/table.h"
#include "sys/compat.h"

/* Collective. The largest of the ranks' values, or NaN if any is. */
PetscErrorCode GraftMaxOverRanks(MPI_Comm, PetscReal *);

/* Any norm, safe from overflow, of entries for which `reduce` gives GRAFT_REDUCE_SUM_ABS, _SUM_SQUARES and _MAX_ABS over all ranks. */
typedef PetscErrorCode GraftNormReduction(void *entries, GraftReduction, PetscReal factor, PetscReal *result);
PetscErrorCode         GraftComputeNorm(GraftNormReduction *reduce, void *entries, NormType, PetscReal norm[]);
