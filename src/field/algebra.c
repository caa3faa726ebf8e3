/* Linear algebra on fields. The sites of a subset are one flat array, so the vector kernels do the work. */
#include "field/algebra.h"
#include "field/impl.h"
#include "vec/vec.h"

/* Some sites of a field, as the vector kernels see them. */
typedef struct {
  GraftField      field;
  GraftSubset     subset;
  GraftDevice     device;
  GraftScalarType type;
  size_t          count;
  bool            is_complex;
} Entries;

/* Where an operation treats real and imaginary parts alike, the real kernels do it in fewer flops. */
static PetscErrorCode GetEntries(GraftField field, GraftSubset subset, bool by_parts, Entries *entries)
{
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(field, subset, &shape));
  *entries = (Entries){field, subset, shape->device, .is_complex = shape->arrays.is_complex && !by_parts};
  (void)GraftFieldFlat(&shape->arrays, subset, &entries->count);
  if (shape->arrays.is_complex && by_parts) entries->count *= 2;
  entries->type = GraftScalarTypeOf(shape->arrays.precision, entries->is_complex);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Lends the same sites of any field that matches. */
static PetscErrorCode Open(GraftScope *scope, const Entries *entries, GraftField field, GraftAccess access, void **flat)
{
  GraftFieldArrays arrays;
  size_t           numbers;

  PetscFunctionBegin;
  if (field != entries->field) PetscCall(GraftFieldCheckMatch(field, entries->field, entries->subset));
  PetscCall(GraftFieldOpen(scope, field, entries->subset, access, &arrays));
  *flat = GraftFieldFlat(&arrays, entries->subset, &numbers);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LogFlops(const Entries *entries, int products, int sums)
{
  return PetscLogFlops((PetscLogDouble)entries->count * (entries->is_complex ? 6 * products + 2 * sums : products + sums));
}

static PetscErrorCode SumOverRanks(GraftField x, void *reals, PetscMPIInt count)
{
  PetscFunctionBegin;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, reals, count, MPIU_REAL, MPIU_SUM, PetscObjectComm((PetscObject)x)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckOperands(GraftField y, GraftSubset subset, PetscComplex a, PetscComplex b, GraftField x)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldCheckMatch(x, y, subset));
  PetscCheck(y->shape.arrays.is_complex || (GraftImaginaryPart(a) == 0 && GraftImaginaryPart(b) == 0), PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "A number for a real field has an imaginary part");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* y = f(a, b, x, y); see GraftMapEntry(). */
static PetscErrorCode Map(const char name[], GraftMap map, GraftField y, GraftSubset subset, PetscComplex a, PetscComplex b, GraftField x)
{
  GraftScopeBegin(scope, NULL, name);
  const bool is_real = GraftImaginaryPart(a) == 0 && GraftImaginaryPart(b) == 0;
  const int  inputs  = GraftMapInputs(map);
  Entries    entries;
  void      *from = NULL, *to;

  PetscFunctionBegin;
  PetscCall(GetEntries(y, subset, is_real && map != GRAFT_MAP_FILL, &entries));
  scope.device = entries.device;
  PetscCall(PetscLogEventBegin(graft_field_events.map, y, 0, 0, 0));
  if (inputs > 0) PetscCall(Open(&scope, &entries, x, GRAFT_READ, &from));
  PetscCall(Open(&scope, &entries, y, inputs > 1 || x == y ? GRAFT_UPDATE : GRAFT_WRITE, &to));
  GraftCallDevice(scope.device, vector_of[entries.type]->map, map, entries.count, &(GraftMapOperands){a, b, .x = from, .y = to}, to);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(LogFlops(&entries, map == GRAFT_MAP_AXPY ? 1 : inputs, inputs > 1));
  PetscCall(PetscLogEventEnd(graft_field_events.map, y, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* y = a x + b y. As in PETSc, a field whose factor is zero is not read, so it may hold NaN. */
static PetscErrorCode Combine(const char name[], GraftField y, GraftSubset subset, PetscComplex a, PetscComplex b, GraftField x)
{
  PetscFunctionBegin;
  if (a == 0 && b == 1) PetscFunctionReturn(PETSC_SUCCESS);
  if (a == 0 && b == 0) PetscCall(Map(name, GRAFT_MAP_FILL, y, subset, 0, 0, NULL));
  else if (a == 0) PetscCall(Map(name, GRAFT_MAP_SCALE, y, subset, b, 0, y));
  else if (b == 0) PetscCall(Map(name, GRAFT_MAP_SCALE, y, subset, a, 0, x));
  else PetscCall(Map(name, b == 1 ? GRAFT_MAP_AXPY : GRAFT_MAP_AXPBY, y, subset, a, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldSet - Sets every number of some sites to a. Here and as a factor, a complex number for a real field is an error.

  Logically Collective
@*/
PetscErrorCode GraftFieldSet(GraftField y, GraftSubset subset, PetscComplex a)
{
  PetscFunctionBegin;
  PetscCall(CheckOperands(y, subset, a, 0, y));
  PetscCall(Map("GraftFieldSet", GRAFT_MAP_FILL, y, subset, a, 0, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldScale - Computes y = a y on some sites. A factor of zero also clears NaN.

  Logically Collective
@*/
PetscErrorCode GraftFieldScale(GraftField y, GraftSubset subset, PetscComplex a)
{
  PetscFunctionBegin;
  PetscCall(CheckOperands(y, subset, a, 0, y));
  PetscCall(Combine("GraftFieldScale", y, subset, 0, a, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldAXPY - Computes y += a x on some sites. The fields agree in lattice, device, precision and elements, and may be the same.

  Logically Collective
@*/
PetscErrorCode GraftFieldAXPY(GraftField y, GraftSubset subset, PetscComplex a, GraftField x)
{
  return GraftFieldAXPBY(y, subset, a, 1, x);
}

/*@C
  GraftFieldAXPBY - Computes y = a x + b y on some sites. A field whose factor is zero is not read.

  Logically Collective
@*/
PetscErrorCode GraftFieldAXPBY(GraftField y, GraftSubset subset, PetscComplex a, PetscComplex b, GraftField x)
{
  PetscFunctionBegin;
  PetscCall(CheckOperands(y, subset, a, b, x));
  if (y->ops->axpby) PetscCall(y->ops->axpby(y, subset, a, b, x));
  else PetscCall(Combine("GraftFieldAXPBY", y, subset, a, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldAdvance(GraftField x, GraftSubset subset, PetscReal a, GraftField p, PetscReal b, PetscReal c, GraftField r)
{
  GraftScopeBegin(scope, NULL, "GraftFieldAdvance");
  Entries entries;
  void   *residual, *direction, *solution;

  PetscFunctionBegin;
  PetscCall(GetEntries(x, subset, true, &entries));
  scope.device = entries.device;
  PetscCall(PetscLogEventBegin(graft_field_events.map, x, 0, 0, 0));
  PetscCall(Open(&scope, &entries, r, GRAFT_READ, &residual));
  PetscCall(Open(&scope, &entries, p, GRAFT_UPDATE, &direction));
  PetscCall(Open(&scope, &entries, x, GRAFT_UPDATE, &solution));
  GraftCallDevice(scope.device, vector_of[entries.type]->advance, entries.count, a, b, c, residual, direction, solution);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(LogFlops(&entries, 3, 2));
  PetscCall(PetscLogEventEnd(graft_field_events.map, x, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Over all ranks. `y` is for reductions of two fields. */
static PetscErrorCode Reduce(const char name[], GraftReduction reduction, PetscReal factor, const Entries *x, GraftField y,
                             PetscComplex *result)
{
  GraftScopeBegin(scope, x->device, name);
  void *first, *second = NULL;

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(graft_field_events.reduce, x->field, 0, 0, 0));
  PetscCall(Open(&scope, x, x->field, GRAFT_READ, &first));
  if (y) PetscCall(Open(&scope, x, y, GRAFT_READ, &second));
  *result = 0; /* real kernels store the real part alone */
  GraftCallDevice(scope.device, vector_of[x->type]->reduce, reduction, x->count, factor, first, second, result);
  PetscCall(GraftScopeEnd(&scope));
  if (reduction == GRAFT_REDUCE_MAX_ABS) PetscCall(GraftMaxOverRanks(PetscObjectComm((PetscObject)x->field), (PetscReal *)result));
  else PetscCall(SumOverRanks(x->field, result, 2));
  PetscCall(LogFlops(x, y || reduction == GRAFT_REDUCE_SUM_SQUARES, 1));
  PetscCall(PetscLogEventEnd(graft_field_events.reduce, x->field, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldDot - Computes the sum of x conj(y) over some sites, in double precision.

  Collective
@*/
PetscErrorCode GraftFieldDot(GraftField x, GraftSubset subset, GraftField y, PetscComplex *dot)
{
  Entries entries;

  PetscFunctionBegin;
  PetscCall(GraftFieldCheckMatch(x, y, subset));
  GraftCheckPointer(dot);
  if (x->ops->dot) PetscFunctionReturn(x->ops->dot(x, subset, y, dot));
  PetscCall(GetEntries(x, subset, false, &entries));
  PetscCall(Reduce("GraftFieldDot", GRAFT_REDUCE_DOT, 1, &entries, y, dot));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldSum - Computes the sum of all numbers of some sites, in double precision.

  Collective
@*/
PetscErrorCode GraftFieldSum(GraftField x, GraftSubset subset, PetscComplex *sum)
{
  Entries entries;

  PetscFunctionBegin;
  PetscCall(GetEntries(x, subset, false, &entries));
  GraftCheckPointer(sum);
  PetscCall(Reduce("GraftFieldSum", GRAFT_REDUCE_SUM, 1, &entries, NULL, sum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReduceForNorm(void *sites, GraftReduction reduction, PetscReal factor, PetscReal *result)
{
  const Entries *given = sites;
  Entries        entries;
  PetscComplex   value;

  PetscFunctionBegin;
  PetscCall(GetEntries(given->field, given->subset, reduction == GRAFT_REDUCE_SUM_SQUARES, &entries));
  PetscCall(Reduce("GraftFieldNorm", reduction, factor, &entries, NULL, &value));
  *result = GraftRealPart(value);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldNorm - Computes a norm of all numbers of some sites, as `VecNorm()` does. The 2-norm neither overflows nor underflows.

  Collective
@*/
PetscErrorCode GraftFieldNorm(GraftField x, GraftSubset subset, NormType type, PetscReal *norm)
{
  PetscFunctionBegin;
  GraftCheckPointer(norm);
  PetscCheck((unsigned)type <= NORM_1_AND_2, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "%d is not a type of norm", (int)type);
  PetscCall(GraftComputeNorm(ReduceForNorm, &(Entries){.field = x, .subset = subset}, type, norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldSquare(GraftField x, GraftSubset subset, PetscReal *square)
{
  return ReduceForNorm(&(Entries){.field = x, .subset = subset}, GRAFT_REDUCE_SUM_SQUARES, 1, square);
}

PetscErrorCode GraftFieldAXPYSquare(GraftField y, GraftSubset subset, PetscReal a, GraftField x, PetscReal *square)
{
  GraftScopeBegin(scope, NULL, "GraftFieldAXPYSquare");
  Entries entries;
  void   *step, *sum;

  PetscFunctionBegin;
  PetscCall(GetEntries(y, subset, true, &entries));
  scope.device = entries.device;
  PetscCall(PetscLogEventBegin(graft_field_events.reduce, y, 0, 0, 0));
  PetscCall(Open(&scope, &entries, x, GRAFT_READ, &step));
  PetscCall(Open(&scope, &entries, y, GRAFT_UPDATE, &sum));
  GraftCallDevice(scope.device, vector_of[entries.type]->axpy_dot, entries.count, a, step, sum, sum, square);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(SumOverRanks(y, square, 1));
  PetscCall(LogFlops(&entries, 2, 2));
  PetscCall(PetscLogEventEnd(graft_field_events.reduce, y, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}
