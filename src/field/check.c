/* The checks of arguments that operations on lattices and fields share. */
#include "field/impl.h"

PetscErrorCode GraftCheckPrecision(GraftPrecision precision)
{
  PetscFunctionBegin;
  PetscCheck(precision == GRAFT_SINGLE || precision == GRAFT_DOUBLE, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Precision %d is neither GRAFT_SINGLE nor GRAFT_DOUBLE", (int)precision);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftCheckSubset(GraftSubset subset)
{
  PetscFunctionBegin;
  PetscCheck((unsigned)subset <= GRAFT_ALL, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Subset %d is not GRAFT_EVEN, GRAFT_ODD or GRAFT_ALL", (int)subset);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftCheckSameComm(PetscObject a, PetscObject b, const char both[])
{
  PetscMPIInt relation;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_compare(PetscObjectComm(a), PetscObjectComm(b), &relation));
  PetscCheck(relation == MPI_IDENT || relation == MPI_CONGRUENT, PETSC_COMM_SELF, PETSC_ERR_ARG_NOTSAMECOMM,
             "%s are on different communicators", both);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftCheckSameOnRanks(PetscObject object, int count, const int values[], const char what[])
{
  int  bounds[2 * GRAFT_MOST_COMPARED];
  bool same = true;

  PetscFunctionBegin;
  for (int k = 0; k < count; k++) {
    bounds[k]         = values[k];
    bounds[count + k] = -values[k];
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, bounds, 2 * count, MPI_INT, MPI_MAX, PetscObjectComm(object)));
  for (int k = 0; k < count; k++) same &= bounds[k] == -bounds[count + k];
  PetscCheck(same, PetscObjectComm(object), PETSC_ERR_ARG_INCOMP, "The ranks differ in the %s", what);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftCheckColors(const char what[], PetscInt count)
{
  PetscFunctionBegin;
  PetscCheck(count >= 1 && count <= GRAFT_MAX_COLORS, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The %s must be 1 to %d, not %" PetscInt_FMT, what, GRAFT_MAX_COLORS, count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldCheckSetUp(GraftField field)
{
  PetscFunctionBegin;
  GraftCheckObject(field, GRAFT_FIELD_CLASSID);
  PetscCheck(field->buffer, PETSC_COMM_SELF, PETSC_ERR_ORDER, "A field is not set up: call GraftFieldSetUp()");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldCheckHolds(GraftField field, GraftSubset subset)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldCheckSetUp(field));
  PetscCall(GraftCheckSubset(subset));
  PetscCheck(GraftSubsetHolds(field->shape.subset, subset), PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "A field holds only the %s sites, but %s sites are needed", graft_subsets[field->shape.subset], graft_subsets[subset]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldGetShape(GraftField field, GraftSubset subset, const GraftFieldShape **shape)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldCheckHolds(field, subset));
  *shape = &field->shape;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftCheckTogether(const GraftFieldShape *x, const GraftFieldShape *y)
{
  PetscFunctionBegin;
  PetscCall(GraftLatticeCheckMatch(x->lattice, y->lattice));
  PetscCheck(x->device == y->device, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP, "The fields differ in their device: %s and %s", x->device->name,
             y->device->name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldCheckAlike(GraftField x, GraftField y, GraftSubset subset)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldCheckHolds(x, subset));
  PetscCall(GraftFieldCheckHolds(y, subset));
  PetscCall(GraftLatticeCheckMatch(x->shape.lattice, y->shape.lattice));
  const GraftFieldArrays *a = &x->shape.arrays, *b = &y->shape.arrays;

  PetscCheck(a->elements == b->elements && a->length == b->length && a->is_complex == b->is_complex, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "The fields differ in their elements: %d of %d %s numbers, and %d of %d %s numbers", a->elements, a->length,
             a->is_complex ? "complex" : "real", b->elements, b->length, b->is_complex ? "complex" : "real");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFieldCheckMatch(GraftField x, GraftField y, GraftSubset subset)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldCheckAlike(x, y, subset));
  const GraftFieldShape *a = &x->shape, *b = &y->shape;

  PetscCall(GraftCheckTogether(a, b));
  PetscCheck(a->arrays.precision == b->arrays.precision, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "The fields differ in their precision: %s and %s", GraftPrecisionName(a->arrays.precision),
             GraftPrecisionName(b->arrays.precision));
  PetscFunctionReturn(PETSC_SUCCESS);
}
