/* Operations that work entry by entry. */
#include "vec/impl.h"

/* w = f(a, b, c, x, y, z); see GraftMapEntry(). */
typedef struct {
  const char *name;
  GraftMap    map;
  PetscScalar a, b, c;
  Vec         x, y, z;
  int         flops; /* for each entry */
} Formula;

static PetscErrorCode Apply(Vec w, Formula f)
{
  GraftScopeBegin(scope, NULL, f.name);
  const PetscScalar *x = NULL, *y = NULL, *z = NULL;
  PetscScalar       *out;

  PetscFunctionBegin;
  PetscCall(GraftVecChooseDevice((Vec[]){w, f.x, f.y, f.z, NULL}, &scope.device));
  if (f.x) PetscCall(GraftVecRead(&scope, f.x, &x));
  if (f.y) PetscCall(GraftVecRead(&scope, f.y, &y));
  if (f.z) PetscCall(GraftVecRead(&scope, f.z, &z));
  PetscCall(GraftVecWrite(&scope, w, &out));
  GraftCallDevice(scope.device, vector->map, f.map, (size_t)w->map->n, &(GraftMapOperands){f.a, f.b, f.c, x, y, z}, out);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(PetscLogFlops((PetscLogDouble)f.flops * w->map->n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecSet_Graft(Vec x, PetscScalar a)
{
  GraftBuffer buffer = GraftVecState(x)->range.buffer;
  GraftScopeBegin(scope, buffer->device, "VecSet");

  PetscFunctionBegin;
  if (x->map->n != buffer->count) PetscFunctionReturn(Apply(x, (Formula){"VecSet", GRAFT_MAP_FILL, .a = a}));
  PetscCall(GraftBufferFill(buffer, a));
  PetscCall(PetscObjectStateIncrease((PetscObject)x)); /* VecSetInf() does not, and the cached norms would stand */
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* w = a x + b y. As in PETSc, a vector whose factor is zero is not read, so it may hold NaN. */
static PetscErrorCode Combine(const char name[], Vec w, PetscScalar a, Vec x, PetscScalar b, Vec y)
{
  if (a == 0 && b == 0) return Apply(w, (Formula){name, GRAFT_MAP_FILL, .a = 0});
  if (a == 0) return b == 1 ? GraftVecCopy(y, w) : Apply(w, (Formula){name, GRAFT_MAP_SCALE, .a = b, .x = y, .flops = 1});
  if (b == 0) return a == 1 ? GraftVecCopy(x, w) : Apply(w, (Formula){name, GRAFT_MAP_SCALE, .a = a, .x = x, .flops = 1});
  if (a == 1 && b == 1) return Apply(w, (Formula){name, GRAFT_MAP_ADD, .x = x, .y = y, .flops = 1});
  if (b == 1) return Apply(w, (Formula){name, GRAFT_MAP_AXPY, .a = a, .x = x, .y = y, .flops = 2});
  if (a == 1) return Apply(w, (Formula){name, GRAFT_MAP_AXPY, .a = b, .x = y, .y = x, .flops = 2});
  return Apply(w, (Formula){name, GRAFT_MAP_AXPBY, .a = a, .b = b, .x = x, .y = y, .flops = 3});
}

static PetscErrorCode VecScale_Graft(Vec x, PetscScalar a)
{
  return Combine("VecScale", x, a, x, 0, NULL);
}

static PetscErrorCode VecAXPY_Graft(Vec y, PetscScalar a, Vec x)
{
  return Combine("VecAXPY", y, a, x, 1, y);
}

static PetscErrorCode VecAYPX_Graft(Vec y, PetscScalar b, Vec x)
{
  return Combine("VecAYPX", y, 1, x, b, y);
}

static PetscErrorCode VecAXPBY_Graft(Vec y, PetscScalar a, PetscScalar b, Vec x)
{
  return Combine("VecAXPBY", y, a, x, b, y);
}

static PetscErrorCode VecWAXPY_Graft(Vec w, PetscScalar a, Vec x, Vec y)
{
  return Combine("VecWAXPY", w, a, x, 1, y);
}

static PetscErrorCode VecAXPBYPCZ_Graft(Vec z, PetscScalar a, PetscScalar b, PetscScalar c, Vec x, Vec y)
{
  if (c == 0) return Apply(z, (Formula){"VecAXPBYPCZ", GRAFT_MAP_AXPBY, .a = a, .b = b, .x = x, .y = y, .flops = 3});
  return Apply(z, (Formula){"VecAXPBYPCZ", GRAFT_MAP_AXPBYPCZ, a, b, c, x, y, z, .flops = 5});
}

static PetscErrorCode VecShift_Graft(Vec x, PetscScalar a)
{
  return Apply(x, (Formula){"VecShift", GRAFT_MAP_SHIFT, .a = a, .x = x, .flops = 1});
}

static PetscErrorCode VecConjugate_Graft(Vec x)
{
  return Apply(x, (Formula){"VecConjugate", GRAFT_MAP_CONJUGATE, .x = x});
}

static PetscErrorCode VecReciprocal_Graft(Vec x)
{
  return Apply(x, (Formula){"VecReciprocal", GRAFT_MAP_RECIPROCAL, .x = x, .flops = 1});
}

static PetscErrorCode VecAbs_Graft(Vec x)
{
  return Apply(x, (Formula){"VecAbs", GRAFT_MAP_ABS, .x = x});
}

static PetscErrorCode VecSqrtAbs_Graft(Vec x)
{
  return Apply(x, (Formula){"VecSqrtAbs", GRAFT_MAP_SQRT_ABS, .x = x, .flops = 1});
}

static PetscErrorCode VecPointwiseMult_Graft(Vec w, Vec x, Vec y)
{
  return Apply(w, (Formula){"VecPointwiseMult", GRAFT_MAP_MULTIPLY, .x = x, .y = y, .flops = 1});
}

static PetscErrorCode VecPointwiseDivide_Graft(Vec w, Vec x, Vec y)
{
  return Apply(w, (Formula){"VecPointwiseDivide", GRAFT_MAP_DIVIDE, .a = 0, .b = GRAFT_ZERO_BY_ZERO, .x = x, .y = y, .flops = 1});
}

static PetscErrorCode VecPointwiseMin_Graft(Vec w, Vec x, Vec y)
{
  return Apply(w, (Formula){"VecPointwiseMin", GRAFT_MAP_MIN, .x = x, .y = y, .flops = 1});
}

static PetscErrorCode VecPointwiseMax_Graft(Vec w, Vec x, Vec y)
{
  return Apply(w, (Formula){"VecPointwiseMax", GRAFT_MAP_MAX, .x = x, .y = y, .flops = 1});
}

static PetscErrorCode VecPointwiseMaxAbs_Graft(Vec w, Vec x, Vec y)
{
  return Apply(w, (Formula){"VecPointwiseMaxAbs", GRAFT_MAP_MAX_ABS, .x = x, .y = y, .flops = 1});
}

static PetscErrorCode VecSwap_Graft(Vec x, Vec y)
{
  GraftScopeBegin(scope, GraftVecDevice(x), "VecSwap");
  PetscScalar *first, *second;

  PetscFunctionBegin;
  if (x == y) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftVecUpdate(&scope, x, &first));
  PetscCall(GraftVecUpdate(&scope, y, &second));
  GraftCallDevice(scope.device, vector->swap, (size_t)x->map->n, first, second);
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecMAXPY_Graft(Vec y, PetscInt count, const PetscScalar a[], Vec x[])
{
  GraftScopeBegin(scope, GraftVecDevice(y), "VecMAXPY");
  const PetscScalar *term;
  const void       **terms;
  PetscScalar       *sum;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(&scope, count, &terms));
  for (PetscInt j = 0; j < count; j++) {
    PetscCall(GraftVecRead(&scope, x[j], &term));
    terms[j] = term;
  }
  PetscCall(GraftVecUpdate(&scope, y, &sum));
  GraftCallDevice(scope.device, vector->maxpy, (size_t)y->map->n, (int)count, a, terms, sum);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(PetscLogFlops(2.0 * count * y->map->n));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftVecSetMapOps(struct _VecOps *ops)
{
  ops->set             = VecSet_Graft;
  ops->copy            = GraftVecCopy;
  ops->swap            = VecSwap_Graft;
  ops->scale           = VecScale_Graft;
  ops->shift           = VecShift_Graft;
  ops->conjugate       = VecConjugate_Graft;
  ops->reciprocal      = VecReciprocal_Graft;
  ops->abs             = VecAbs_Graft;
  ops->sqrt            = VecSqrtAbs_Graft;
  ops->axpy            = VecAXPY_Graft;
  ops->aypx            = VecAYPX_Graft;
  ops->axpby           = VecAXPBY_Graft;
  ops->waxpy           = VecWAXPY_Graft;
  ops->axpbypcz        = VecAXPBYPCZ_Graft;
  ops->maxpy           = VecMAXPY_Graft;
  ops->pointwisemult   = VecPointwiseMult_Graft;
  ops->pointwisedivide = VecPointwiseDivide_Graft;
  ops->pointwisemin    = VecPointwiseMin_Graft;
  ops->pointwisemax    = VecPointwiseMax_Graft;
  ops->pointwisemaxabs = VecPointwiseMaxAbs_Graft;
  GraftVecClearMAXPBY(ops);
}

static PetscErrorCode CheckOutput(Vec w, Vec x, Vec y)
{
  PetscFunctionBegin;
  PetscCall(GraftVecCheckMatch(w, x));
  PetscCall(GraftVecCheckMatch(w, y));
  PetscCall(VecSetErrorIfLocked(w, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecWAXPBY - Computes w = a x + b y. Any of the vectors may be the same; one whose factor is zero is not read.

  Logically Collective
@*/
PetscErrorCode GraftVecWAXPBY(Vec w, PetscScalar a, Vec x, PetscScalar b, Vec y)
{
  PetscFunctionBegin;
  PetscCall(CheckOutput(w, x, y));
  PetscCall(Combine("GraftVecWAXPBY", w, a, x, b, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecWAX - Computes w = a x.

  Logically Collective
@*/
PetscErrorCode GraftVecWAX(Vec w, PetscScalar a, Vec x)
{
  return GraftVecWAXPBY(w, a, x, 0, x);
}

/*@C
  GraftVecAdd - Computes y += x.

  Logically Collective
@*/
PetscErrorCode GraftVecAdd(Vec y, Vec x)
{
  return GraftVecWAXPBY(y, 1, x, 1, y);
}

/*@C
  GraftVecSubtract - Computes y -= x.

  Logically Collective
@*/
PetscErrorCode GraftVecSubtract(Vec y, Vec x)
{
  return GraftVecWAXPBY(y, -1, x, 1, y);
}

/*@C
  GraftVecAXPBYPZ - Computes z += a x + b y. Any of the vectors may be the same.

  Logically Collective
@*/
PetscErrorCode GraftVecAXPBYPZ(Vec z, PetscScalar a, Vec x, PetscScalar b, Vec y)
{
  PetscFunctionBegin;
  PetscCall(CheckOutput(z, x, y));
  PetscCall(VecAXPBYPCZ_Graft(z, a, b, 1, x, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}
