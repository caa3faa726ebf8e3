/* Indexed reads and writes of arrays. */
#include "array/array.h"
#include "sys/grouping.h"

struct _n_GraftArrayIndex {
  GraftDevice   device;
  size_t        length;      /* of the arrays that it points into */
  PetscInt      count, used; /* positions, and those that are not negative */
  PetscInt      bound;       /* above them all */
  GraftInt     *positions;   /* on the device */
  GraftGrouping grouping;    /* of the positions, made at the first write */
};

/*@C
  GraftArrayIndexCreate - Puts a host list of positions on the device of x, for use with arrays of its length and of any scalar type.
@*/
PetscErrorCode GraftArrayIndexCreate(GraftArray x, PetscInt count, const PetscInt positions[], GraftArrayIndex *index)
{
  PetscFunctionBegin;
  GraftCheckPointer(index);
  *index = NULL;
  GraftCheckObject(x, graft_array_class);
  PetscCheck(count >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "An index cannot have %" PetscInt_FMT " positions", count);
  if (count > 0) GraftCheckPointer(positions);
  struct _n_GraftArrayIndex made = {
      .device = x->entries.device,
      .length = x->entries.count,
      .count  = count,
      .bound  = (PetscInt)PetscMin(x->entries.count, GRAFT_INT_MAX),
  };

  for (PetscInt k = 0; k < count; k++) {
    PetscCheck(positions[k] < made.bound, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
               "Position %" PetscInt_FMT ", number %" PetscInt_FMT " of the index, is not below %" PetscInt_FMT, positions[k], k,
               made.bound);
    made.used += positions[k] >= 0;
  }
  PetscCall(PetscNew(index));
  **index                    = made;
  const PetscErrorCode error = GraftNewFromHost(made.device, &(*index)->positions, positions, count);

  if (error) PetscCall(GraftArrayIndexDestroy(index));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArrayIndexDestroy - Frees an index, if there is one, and clears the handle.
@*/
PetscErrorCode GraftArrayIndexDestroy(GraftArrayIndex *index)
{
  PetscFunctionBegin;
  GraftCheckPointer(index);
  if (!*index) PetscFunctionReturn(PETSC_SUCCESS);
  GraftFree((*index)->device, &(*index)->positions);
  GraftGroupingDestroy((*index)->device, &(*index)->grouping);
  PetscCall(PetscFree(*index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckOperands(GraftArray x, GraftArrayIndex index, GraftArray y)
{
  PetscFunctionBegin;
  PetscCall(GraftArrayCheckAlike(x, y));
  PetscCall(GraftArrayCheckApart(x, y));
  GraftCheckPointer(index);
  PetscCheck(x->entries.count == index->length && x->entries.device == index->device, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "The index was made for arrays of length %zu on %s, not %zu on %s", index->length, index->device->name, x->entries.count,
             x->entries.device->name);
  PetscCheck(y->entries.count == (size_t)index->count, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "The index has %" PetscInt_FMT " positions, but there are %zu entries to pair with them", index->count, y->entries.count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArrayGetIndexed - Computes y[k] = x[index[k]].
@*/
PetscErrorCode GraftArrayGetIndexed(GraftArray x, GraftArrayIndex index, GraftArray y)
{
  PetscFunctionBegin;
  PetscCall(CheckOperands(x, index, y));
  GraftArrayBegin(scope, x);
  GraftCallDevice(scope.device, index_of[x->entries.type]->gather, index->count, index->positions, x->entries.data, y->entries.data);
  PetscCall(GraftArrayEnd(&scope, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteIndexed(GraftCombine how, GraftArray x, GraftArrayIndex index, PetscComplex a, GraftArray y)
{
  PetscFunctionBegin;
  PetscCall(CheckOperands(x, index, y));
  const GraftScalarType type     = x->entries.type;
  const GraftValues     values   = {.head = y->entries.data, .split = index->count};
  const bool            adds     = how == GRAFT_COMBINE_ADD;
  GraftGrouping        *grouping = &index->grouping;

  PetscCall(GraftCheckFactor(type, a));
  if (!grouping->groups.starts) PetscCall(GraftGroupingCreate(index->device, index->count, index->positions, index->bound, grouping));
  GraftArrayBegin(scope, x);
  if (grouping->groups.count == index->used && a == 1) { /* no position repeats */
    GraftCallDevice(scope.device, index_of[type]->scatter, index->count, index->positions, adds, values.head, x->entries.data);
  } else GraftCallDevice(scope.device, index_of[type]->combine, how, &grouping->groups, a, &values, grouping->targets, x->entries.data);
  PetscCall(GraftLogScalarFlops(type, (size_t)index->used, a != 1, adds));
  PetscCall(GraftArrayEnd(&scope, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArraySetIndexed - Computes x[index[k]] = y[k]. Of several entries with one position the last wins.
@*/
PetscErrorCode GraftArraySetIndexed(GraftArray x, GraftArrayIndex index, GraftArray y)
{
  return WriteIndexed(GRAFT_COMBINE_LAST, x, index, 1, y);
}

/*@C
  GraftArrayAddIndexed - Computes x[index[k]] += a y[k]. Entries with one position are summed in the order of the index, and then scaled.
@*/
PetscErrorCode GraftArrayAddIndexed(GraftArray x, GraftArrayIndex index, PetscComplex a, GraftArray y)
{
  return WriteIndexed(GRAFT_COMBINE_ADD, x, index, a, y);
}
