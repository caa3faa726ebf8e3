#include <float.h>
#include "sys/norm.h"

/* MPI does not say what its maximum makes of NaN. */
PetscErrorCode GraftMaxOverRanks(MPI_Comm comm, PetscReal *value)
{
  PetscReal value_and_flag[2] = {isnan(*value) ? 0 : *value, isnan(*value) ? 1 : 0};

  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, value_and_flag, 2, MPIU_REAL, MPIU_MAX, comm));
  *value = value_and_flag[1] > 0 ? NAN : value_and_flag[0];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* If the squares overflow or lose digits, they are summed again, scaled by a power of two. */
static PetscErrorCode Norm2(GraftNormReduction *reduce, void *entries, PetscReal *norm)
{
  PetscReal sum, factor = 1;

  PetscFunctionBegin;
  PetscCall(reduce(entries, GRAFT_REDUCE_SUM_SQUARES, factor, &sum));
  if (isinf(sum) || sum < DBL_MIN / DBL_EPSILON / DBL_EPSILON) {
    PetscCall(reduce(entries, GRAFT_REDUCE_MAX_ABS, 1, norm));
    if (*norm == 0 || isinf(*norm)) PetscFunctionReturn(PETSC_SUCCESS);
    factor = ldexp(1, -PetscMax(ilogb(*norm), DBL_MIN_EXP));
    PetscCall(reduce(entries, GRAFT_REDUCE_SUM_SQUARES, factor, &sum));
  }
  *norm = PetscSqrtReal(sum) / factor;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftComputeNorm(GraftNormReduction *reduce, void *entries, NormType type, PetscReal norm[])
{
  PetscFunctionBegin;
  if (type == NORM_INFINITY) PetscFunctionReturn(reduce(entries, GRAFT_REDUCE_MAX_ABS, 1, norm));
  if (type == NORM_1 || type == NORM_1_AND_2) PetscCall(reduce(entries, GRAFT_REDUCE_SUM_ABS, 1, norm++));
  if (type != NORM_1) PetscCall(Norm2(reduce, entries, norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}
