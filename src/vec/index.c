/* Indexed reads and writes, and COO assembly, which is one of them. */
#include "sys/agree.h"
#include "sys/route.h"
#include "vec/impl.h"

struct _n_GraftIndex {
  PetscLayout   layout;
  GraftRoute    route;
  GraftInt     *local;    /* on the device: the local index of each arrival, or -1 */
  GraftGrouping grouping; /* of `local`, made at the first write */
};

static PetscErrorCode IndexSetUp(Vec x, PetscCount count, const PetscInt indices[], PetscBool local_only, GraftIndex index)
{
  GraftScopeBegin(scope, NULL, "GraftIndexCreate");
  PetscInt *local;

  PetscFunctionBegin;
  PetscCall(GraftVecChooseDevice((Vec[]){x, NULL}, &scope.device));
  PetscCall(PetscLayoutReference(x->map, &index->layout));
  PetscCall(GraftRouteCreate(scope.device, x->map, count, indices, local_only, "vector", &index->route));
  PetscCall(GraftRouteLocalize(&scope, &index->route, x->map, indices, &local));
  GraftCallAgreed(x->map->comm, GraftNewFromHost(scope.device, &index->local, local, GraftRouteArrivals(&index->route)));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode IndexCreate(Vec x, PetscCount count, const PetscInt indices[], PetscBool local_only, GraftIndex *index)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(index));
  const PetscErrorCode error = IndexSetUp(x, count, indices, local_only, *index);

  if (error) PetscCall(GraftIndexDestroy(index));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftIndexCreate - Puts an index set on the device of x, for use with any vector of its layout.

  Collective

  Note:
  Each rank's part of `is` lists global indices of x. They may repeat and belong to any rank; a negative one skips its entry.
@*/
PetscErrorCode GraftIndexCreate(Vec x, IS is, GraftIndex *index)
{
  const PetscInt *indices;
  PetscInt        count;

  PetscFunctionBegin;
  PetscCall(GraftVecCheck(x));
  GraftCheckObject(is, IS_CLASSID);
  GraftCheckPointer(index);
  PetscCall(ISGetLocalSize(is, &count));
  PetscCall(ISGetIndices(is, &indices));
  const PetscErrorCode error = IndexCreate(x, count, indices, PETSC_FALSE, index);

  PetscCall(ISRestoreIndices(is, &indices));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftIndexDestroy - Frees an index, if there is one, and clears the handle.

  Collective
@*/
PetscErrorCode GraftIndexDestroy(GraftIndex *index)
{
  PetscFunctionBegin;
  GraftCheckPointer(index);
  if (!*index) PetscFunctionReturn(PETSC_SUCCESS);
  GraftFree((*index)->route.device, &(*index)->local);
  GraftGroupingDestroy((*index)->route.device, &(*index)->grouping);
  PetscCall(GraftRouteDestroy(&(*index)->route));
  PetscCall(PetscLayoutDestroy(&(*index)->layout));
  PetscCall(PetscFree(*index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckOperands(Vec x, GraftIndex index, Vec y)
{
  PetscFunctionBegin;
  PetscCall(GraftVecCheck(x));
  PetscCall(GraftVecCheck(y));
  GraftCheckPointer(index);
  PetscCheck(x != y, PETSC_COMM_SELF, PETSC_ERR_ARG_IDN, "An indexed operation needs two different vectors");
  PetscCheck(x->map->N == index->layout->N && x->map->n == index->layout->n, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "The index was made for vectors of length %" PetscInt_FMT " (%" PetscInt_FMT " on this rank), not %" PetscInt_FMT
             " (%" PetscInt_FMT ")",
             index->layout->N, index->layout->n, x->map->N, x->map->n);
  PetscCheck(y->map->n == index->route.count, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "This rank has %" PetscInt_FMT " indices, but %" PetscInt_FMT " entries to pair with them", index->route.count, y->map->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecGetIndexed - Computes y[k] = x[index[k]], where k runs over this rank's entries of y.

  Collective
@*/
PetscErrorCode GraftVecGetIndexed(Vec x, GraftIndex index, Vec y)
{
  GraftScopeBegin(scope, NULL, "GraftVecGetIndexed");
  const PetscScalar *from;
  PetscScalar       *to;

  PetscFunctionBegin;
  PetscCall(CheckOperands(x, index, y));
  PetscCall(VecSetErrorIfLocked(y, 3));
  const GraftRoute *route = &index->route;

  scope.device = route->device;
  PetscCall(GraftVecRead(&scope, x, &from));
  PetscCall(GraftVecUpdate(&scope, y, &to));
  PetscCall(GraftHaloFetchBegin(route->halo, from));
  GraftCallDevice(scope.device, index->gather, route->count, index->local, from, to);
  PetscCall(GraftHaloFetchEnd(route->halo));
  GraftCallDevice(scope.device, index->scatter, route->halo->ghosts.count, route->remote_on_device, false, route->halo->ghosts.values, to);
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Deliver(GraftScope *scope, GraftIndex index, GraftCombine how, PetscScalar a, const PetscScalar items[], Vec x)
{
  GraftGrouping *grouping = &index->grouping;
  GraftValues    arrived;
  PetscScalar   *to;

  PetscFunctionBegin;
  PetscCall(GraftRouteSend(&index->route, items, &arrived));
  if (!grouping->groups.starts) {
    PetscCall(GraftGroupingCreate(scope->device, GraftRouteArrivals(&index->route), index->local, x->map->n, grouping));
  }
  PetscCall(GraftVecUpdate(scope, x, &to));
  GraftCallDevice(scope->device, index->combine, how, &grouping->groups, a, &arrived, grouping->targets, to);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteIndexed(const char name[], GraftCombine how, Vec x, GraftIndex index, PetscScalar a, Vec y)
{
  GraftScopeBegin(scope, NULL, name);
  const PetscScalar *items;

  PetscFunctionBegin;
  PetscCall(CheckOperands(x, index, y));
  PetscCall(VecSetErrorIfLocked(x, 1));
  scope.device = index->route.device;
  PetscCall(GraftVecRead(&scope, y, &items));
  PetscCall(Deliver(&scope, index, how, a, items, x));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecSetIndexed - Computes x[index[k]] = y[k].

  Collective

  Note:
  Of several entries with one index the last wins, counting the owner's entries first and then the other ranks' in order.
@*/
PetscErrorCode GraftVecSetIndexed(Vec x, GraftIndex index, Vec y)
{
  return WriteIndexed("GraftVecSetIndexed", GRAFT_COMBINE_LAST, x, index, 1, y);
}

/*@C
  GraftVecAddIndexed - Computes x[index[k]] += a y[k]. Entries with one index are summed in the order of `GraftVecSetIndexed()`.

  Collective
@*/
PetscErrorCode GraftVecAddIndexed(Vec x, GraftIndex index, PetscScalar a, Vec y)
{
  return WriteIndexed("GraftVecAddIndexed", GRAFT_COMBINE_ADD, x, index, a, y);
}

static PetscErrorCode RefuseNegative(PetscCount count, const PetscInt indices[])
{
  PetscFunctionBegin;
  for (PetscCount k = 0; k < count && indices; k++) {
    PetscCheck(indices[k] >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
               "Index %" PetscInt_FMT " is negative: set VEC_IGNORE_NEGATIVE_INDICES to skip such entries", indices[k]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecSetPreallocationCOO_Graft(Vec x, PetscCount count, const PetscInt indices[])
{
  Vec_Graft *state = GraftVecState(x);
  GraftIndex index;

  PetscFunctionBegin;
  GraftCallAgreed(x->map->comm, RefuseNegative(x->stash.ignorenegidx ? 0 : count, indices));
  PetscCall(IndexCreate(x, count, indices, x->stash.donotstash, &index));
  PetscCall(GraftIndexDestroy(&state->coo));
  state->coo = index;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecSetValuesCOO_Graft(Vec x, const PetscScalar values[], InsertMode mode)
{
  GraftIndex index = GraftVecState(x)->coo;
  GraftScopeBegin(scope, NULL, "VecSetValuesCOO");
  const PetscScalar *items;

  PetscFunctionBegin;
  PetscCheck(index, PetscObjectComm((PetscObject)x), PETSC_ERR_ORDER, "Call VecSetPreallocationCOO() before VecSetValuesCOO()");
  scope.device = index->route.device;
  PetscCall(GraftScopeRead(&scope, values, index->route.count, &items));
  if (mode == INSERT_VALUES) PetscUseTypeMethod(x, set, 0);
  PetscCall(Deliver(&scope, index, GRAFT_COMBINE_ADD, 1, items, x));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftVecSetCOOOps(struct _VecOps *ops)
{
  ops->setpreallocationcoo = VecSetPreallocationCOO_Graft;
  ops->setvaluescoo        = VecSetValuesCOO_Graft;
}
