/* Dot products, norms and the other reductions. */
#include "sys/norm.h"
#include "vec/impl.h"

static PetscErrorCode ReduceOverRanks(Vec x, void *values, PetscInt count, MPI_Datatype type, MPI_Op op)
{
  PetscFunctionBegin;
  if (x->map->size > 1) PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, values, (PetscMPIInt)count, type, op, PetscObjectComm((PetscObject)x)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SumOverRanks(Vec x, PetscScalar values[], PetscInt count)
{
  return ReduceOverRanks(x, values, count, MPIU_SCALAR, MPIU_SUM);
}

static PetscErrorCode ReduceLocal(const char name[], GraftReduction reduction, PetscReal factor, Vec x, Vec y, PetscScalar *result)
{
  GraftScopeBegin(scope, NULL, name);
  const PetscScalar *first, *second = NULL;

  PetscFunctionBegin;
  PetscCall(GraftVecChooseDevice((Vec[]){x, NULL}, &scope.device));
  PetscCall(GraftVecRead(&scope, x, &first));
  if (y) PetscCall(GraftVecRead(&scope, y, &second));
  GraftCallDevice(scope.device, vector->reduce, reduction, (size_t)x->map->n, factor, first, second, result);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(PetscLogFlops((y || reduction == GRAFT_REDUCE_SUM_SQUARES ? 2.0 : 1.0) * x->map->n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReduceLocalReal(const char name[], GraftReduction reduction, PetscReal factor, Vec x, Vec y, PetscReal *result)
{
  PetscScalar value;

  PetscFunctionBegin;
  PetscCall(ReduceLocal(name, reduction, factor, x, y, &value));
  *result = PetscRealPart(value);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MDotLocal(bool conjugate, Vec x, PetscInt count, const Vec y[], PetscScalar dots[])
{
  GraftScopeBegin(scope, GraftVecDevice(x), "VecMDot");
  const PetscScalar *first, *other;
  const void       **others;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(&scope, count, &others));
  PetscCall(GraftVecRead(&scope, x, &first));
  for (PetscInt j = 0; j < count; j++) {
    PetscCall(GraftVecRead(&scope, y[j], &other));
    others[j] = other;
  }
  GraftCallDevice(scope.device, vector->mdot, conjugate, (size_t)x->map->n, first, (int)count, others, dots);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(PetscLogFlops(2.0 * count * x->map->n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDotLocal_Graft(Vec x, Vec y, PetscScalar *dot)
{
  return ReduceLocal("VecDot", GRAFT_REDUCE_DOT, 1, x, y, dot);
}

static PetscErrorCode VecTDotLocal_Graft(Vec x, Vec y, PetscScalar *dot)
{
  return ReduceLocal("VecTDot", GRAFT_REDUCE_TDOT, 1, x, y, dot);
}

static PetscErrorCode VecMDotLocal_Graft(Vec x, PetscInt count, const Vec y[], PetscScalar dots[])
{
  return MDotLocal(true, x, count, y, dots);
}

static PetscErrorCode VecMTDotLocal_Graft(Vec x, PetscInt count, const Vec y[], PetscScalar dots[])
{
  return MDotLocal(false, x, count, y, dots);
}

static PetscErrorCode VecDot_Graft(Vec x, Vec y, PetscScalar *dot)
{
  PetscFunctionBegin;
  PetscCall(VecDotLocal_Graft(x, y, dot));
  PetscCall(SumOverRanks(x, dot, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecTDot_Graft(Vec x, Vec y, PetscScalar *dot)
{
  PetscFunctionBegin;
  PetscCall(VecTDotLocal_Graft(x, y, dot));
  PetscCall(SumOverRanks(x, dot, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMDot_Graft(Vec x, PetscInt count, const Vec y[], PetscScalar dots[])
{
  PetscFunctionBegin;
  PetscCall(MDotLocal(true, x, count, y, dots));
  PetscCall(SumOverRanks(x, dots, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMTDot_Graft(Vec x, PetscInt count, const Vec y[], PetscScalar dots[])
{
  PetscFunctionBegin;
  PetscCall(MDotLocal(false, x, count, y, dots));
  PetscCall(SumOverRanks(x, dots, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The dot product is the conjugate of t . s, so that both results come from one pass over t. */
static PetscErrorCode VecDotNorm2_Graft(Vec s, Vec t, PetscScalar *dot, PetscScalar *square)
{
  PetscScalar dots[2];

  PetscFunctionBegin;
  if (GraftVecDevice(t)) {
    PetscCall(VecMDot_Graft(t, 2, (Vec[]){s, t}, dots));
    dots[0] = PetscConj(dots[0]);
  } else {
    PetscCall(VecDotLocal_Graft(s, t, &dots[0]));
    PetscCall(VecDotLocal_Graft(t, t, &dots[1]));
    PetscCall(SumOverRanks(s, dots, 2));
  }
  *dot    = dots[0];
  *square = dots[1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecNormLocal_Graft(Vec x, NormType type, PetscReal norm[])
{
  PetscFunctionBegin;
  if (type == NORM_INFINITY) PetscFunctionReturn(ReduceLocalReal("VecNorm", GRAFT_REDUCE_MAX_ABS, 1, x, NULL, norm));
  if (type == NORM_1 || type == NORM_1_AND_2) PetscCall(ReduceLocalReal("VecNorm", GRAFT_REDUCE_SUM_ABS, 1, x, NULL, norm++));
  if (type == NORM_1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(ReduceLocalReal("VecNorm", GRAFT_REDUCE_SUM_SQUARES, 1, x, NULL, norm));
  *norm = PetscSqrtReal(*norm);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReduceForNorm(void *entries, GraftReduction reduction, PetscReal factor, PetscReal *result)
{
  Vec x = entries;

  PetscFunctionBegin;
  PetscCall(ReduceLocalReal("VecNorm", reduction, factor, x, NULL, result));
  if (reduction == GRAFT_REDUCE_MAX_ABS) PetscCall(GraftMaxOverRanks(x->map->comm, result));
  else PetscCall(ReduceOverRanks(x, result, 1, MPIU_REAL, MPIU_SUM));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecNorm_Graft(Vec x, NormType type, PetscReal norm[])
{
  return GraftComputeNorm(ReduceForNorm, x, type, norm);
}

/* VecSum() adds the ranks' results itself. */
static PetscErrorCode VecSumLocal_Graft(Vec x, PetscScalar *sum)
{
  return ReduceLocal("VecSum", GRAFT_REDUCE_SUM, 1, x, NULL, sum);
}

static PetscErrorCode VecMaxPointwiseDivide_Graft(Vec x, Vec y, PetscReal *max)
{
  PetscFunctionBegin;
  PetscCall(ReduceLocalReal("VecMaxPointwiseDivide", GRAFT_REDUCE_MAX_QUOTIENT, 1, x, y, max));
  PetscCall(GraftMaxOverRanks(x->map->comm, max));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Search(const char name[], GraftSearch search, Vec x, PetscInt *location, PetscReal *value)
{
  GraftScopeBegin(scope, NULL, name);
  const PetscScalar *entries;
  GraftFound         found;

  PetscFunctionBegin;
  PetscCall(GraftVecChooseDevice((Vec[]){x, NULL}, &scope.device));
  PetscCall(GraftVecRead(&scope, x, &entries));
  GraftCallDevice(scope.device, vector->search, search, (size_t)x->map->n, entries, &found);
  PetscCall(GraftScopeEnd(&scope));
  PetscReal best = found.position < 0 ? -INFINITY : found.key;

  PetscCall(ReduceOverRanks(x, &best, 1, MPIU_REAL, MPIU_MAX));
  PetscInt first = found.position >= 0 && found.key == best ? x->map->rstart + (PetscInt)found.position : x->map->N;

  if (location || isinf(best)) PetscCall(ReduceOverRanks(x, &first, 1, MPIU_INT, MPI_MIN));
  if (isinf(best) && first == x->map->N) { /* no entry is a number: these are PETSc's answers */
    best  = x->map->N > 0 ? NAN : PETSC_MIN_REAL;
    first = x->map->N > 0 ? 0 : -1;
  }
  if (location) *location = first;
  *value = GraftSearchIsForMinimum(search) ? -best : best;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMax_Graft(Vec x, PetscInt *location, PetscReal *value)
{
  return Search("VecMax", GRAFT_SEARCH_MAX, x, location, value);
}

static PetscErrorCode VecMin_Graft(Vec x, PetscInt *location, PetscReal *value)
{
  return Search("VecMin", GRAFT_SEARCH_MIN, x, location, value);
}

void GraftVecSetReductionOps(struct _VecOps *ops)
{
  ops->dot                = VecDot_Graft;
  ops->tdot               = VecTDot_Graft;
  ops->mdot               = VecMDot_Graft;
  ops->mtdot              = VecMTDot_Graft;
  ops->norm               = VecNorm_Graft;
  ops->dot_local          = VecDotLocal_Graft;
  ops->tdot_local         = VecTDotLocal_Graft;
  ops->mdot_local         = VecMDotLocal_Graft;
  ops->mtdot_local        = VecMTDotLocal_Graft;
  ops->norm_local         = VecNormLocal_Graft;
  ops->dotnorm2           = VecDotNorm2_Graft;
  ops->sum                = VecSumLocal_Graft;
  ops->max                = VecMax_Graft;
  ops->min                = VecMin_Graft;
  ops->maxpointwisedivide = VecMaxPointwiseDivide_Graft;
}

/*@C
  GraftVecAXPYDot - Computes y += a x and then `VecDot(y, w, dot)`, in one pass. Any of the vectors may be the same.

  Collective
@*/
PetscErrorCode GraftVecAXPYDot(Vec y, PetscScalar a, Vec x, Vec w, PetscScalar *dot)
{
  GraftScopeBegin(scope, NULL, "GraftVecAXPYDot");
  const PetscScalar *step, *weights = NULL;
  PetscScalar       *sum;

  PetscFunctionBegin;
  PetscCall(GraftVecCheckMatch(y, x));
  PetscCall(GraftVecCheckMatch(y, w));
  GraftCheckPointer(dot);
  PetscCall(VecSetErrorIfLocked(y, 1));
  if (a == 0) PetscFunctionReturn(VecDot(y, w, dot));
  PetscCall(GraftVecChooseDevice((Vec[]){y, x, w, NULL}, &scope.device));
  PetscCall(GraftVecRead(&scope, x, &step));
  if (w != y) PetscCall(GraftVecRead(&scope, w, &weights));
  PetscCall(GraftVecUpdate(&scope, y, &sum));
  GraftCallDevice(scope.device, vector->axpy_dot, (size_t)y->map->n, a, step, sum, w == y ? sum : weights, dot);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(SumOverRanks(y, dot, 1));
  PetscCall(PetscLogFlops(4.0 * y->map->n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecProduct - Computes the product of all entries, which is 1 for an empty vector.

  Collective
@*/
PetscErrorCode GraftVecProduct(Vec x, PetscScalar *product)
{
  PetscFunctionBegin;
  PetscCall(GraftVecCheck(x));
  GraftCheckPointer(product);
  PetscCall(ReduceLocal("GraftVecProduct", GRAFT_REDUCE_PRODUCT, 1, x, NULL, product));
  PetscCall(ReduceOverRanks(x, product, 1, MPIU_SCALAR, MPI_PROD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecAbsMin - Finds the smallest absolute value, and optionally the first global index that has it, as `VecMin()` does for values.

  Collective
@*/
PetscErrorCode GraftVecAbsMin(Vec x, PetscInt *location, PetscReal *value)
{
  PetscFunctionBegin;
  PetscCall(GraftVecCheck(x));
  GraftCheckPointer(value);
  PetscCall(Search("GraftVecAbsMin", GRAFT_SEARCH_MIN_ABS, x, location, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecAbsMax - Finds the largest absolute value, and optionally the first global index that has it, as `VecMax()` does for values.

  Collective
@*/
PetscErrorCode GraftVecAbsMax(Vec x, PetscInt *location, PetscReal *value)
{
  PetscFunctionBegin;
  PetscCall(GraftVecCheck(x));
  GraftCheckPointer(value);
  PetscCall(Search("GraftVecAbsMax", GRAFT_SEARCH_MAX_ABS, x, location, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}
