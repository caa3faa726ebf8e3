/* Moves the entries that a plan names: between a device and the host, and along local edges within a device. */
#include "sys/scope.h"
#include "vec/scatter/plan.h"

static PetscErrorCode ListSelection(const GraftScatterSide *side, GraftSelection *selection)
{
  PetscInt listed = 0;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(selection->count, &selection->index));
  for (PetscInt end = 0; listed < selection->count; end++) {
    if (!(side->kinds[end] & selection->kinds)) continue;
    for (PetscInt k = 0; k < side->block; k++) selection->index[listed++] = end * side->block + k;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSelectionReserve(GraftScatterSide *side, GraftSelection *selection)
{
  const PetscInt count = selection->count;

  PetscFunctionBegin;
  if (count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (!side->sparse) PetscCall(PetscMalloc1(side->extent, &side->sparse));
  if (!selection->index) PetscCall(ListSelection(side, selection));
  if (!selection->packed) PetscCall(PetscMalloc1(count, &selection->packed));
  if (!selection->packed_on_device) PetscCall(GraftNew(side->device, count, &selection->packed_on_device));
  if (!selection->index_on_device) PetscCall(GraftNewFromHost(side->device, &selection->index_on_device, selection->index, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSelectionDownload(GraftScatterSide *side, const GraftSelection *selection, const PetscScalar source[])
{
  PetscFunctionBegin;
  GraftCallDevice(side->device, index->gather, selection->count, selection->index_on_device, source, selection->packed_on_device);
  PetscCall(GraftDownload(side->device, selection->packed, selection->packed_on_device, selection->count));
  for (PetscInt k = 0; k < selection->count; k++) side->sparse[selection->index[k]] = selection->packed[k];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSelectionUpload(const GraftScatterSide *side, const GraftSelection *selection, bool add, PetscScalar target[])
{
  PetscFunctionBegin;
  for (PetscInt k = 0; k < selection->count; k++) selection->packed[k] = side->sparse[selection->index[k]];
  PetscCall(GraftUpload(side->device, selection->packed_on_device, selection->packed, selection->count));
  GraftCallDevice(side->device, index->scatter, selection->count, selection->index_on_device, add, selection->packed_on_device, target);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftSelectionZero(GraftScatterSide *side, const GraftSelection *selection)
{
  for (PetscInt k = 0; k < selection->count; k++) side->sparse[selection->index[k]] = 0;
}

/* Where one side is a run of entries, as for a grid or a field, the other side's list is enough and nothing need be sorted. */
typedef enum { BY_SCATTER, BY_GATHER, BY_GROUPS } Method;

static Method ChooseMethod(const GraftScatterSide *from, const GraftScatterSide *to, bool add)
{
  if (from->local_is_run && !to->local_repeats) return BY_SCATTER;
  return to->local_is_run && !add ? BY_GATHER : BY_GROUPS;
}

static PetscErrorCode ReserveLocalEnds(GraftScatterSide *side)
{
  GraftScopeBegin(scope, side->device, "VecScatterBegin");
  PetscInt *entries;

  PetscFunctionBegin;
  if (side->local_on_device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftScopeNewHost(&scope, side->local_count, &entries));
  for (PetscInt edge = 0; edge < side->local_count / side->block; edge++) {
    for (PetscInt k = 0; k < side->block; k++) entries[edge * side->block + k] = side->local[edge] * side->block + k;
  }
  PetscCall(GraftNewFromHost(side->device, &side->local_on_device, entries, side->local_count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GroupLocalEdges(const GraftScatterSide *from, GraftScatterSide *to)
{
  PetscFunctionBegin;
  PetscCall(GraftGroupingCreate(to->device, to->local_count, to->local_on_device, to->extent, &to->grouping));
  const GraftStatus status = to->device->ops->index->renumber(to->local_count, from->local_on_device, to->grouping.groups.members);

  if (status != GRAFT_OK) GraftGroupingDestroy(to->device, &to->grouping);
  GraftCheckStatus(to->device, status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftLocalEdgesReserve(GraftScatterSide *from, GraftScatterSide *to, bool add)
{
  const Method method = ChooseMethod(from, to, add);

  PetscFunctionBegin;
  if (method != BY_SCATTER) PetscCall(ReserveLocalEnds(from));
  if (method != BY_GATHER) PetscCall(ReserveLocalEnds(to));
  if (method == BY_GROUPS && !to->grouping.targets) PetscCall(GroupLocalEdges(from, to));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftLocalEdgesApply(const GraftScatterSide *from, const GraftScatterSide *to, bool add, const PetscScalar source[],
                                    PetscScalar target[])
{
  PetscFunctionBegin;
  switch (ChooseMethod(from, to, add)) {
  case BY_SCATTER:
    source += (ptrdiff_t)from->local[0] * from->block;
    GraftCallDevice(to->device, index->scatter, to->local_count, to->local_on_device, add, source, target);
    break;
  case BY_GATHER:
    target += (ptrdiff_t)to->local[0] * to->block;
    GraftCallDevice(to->device, index->gather, to->local_count, from->local_on_device, source, target);
    break;
  case BY_GROUPS:
    GraftCallDevice(to->device, index->combine, add ? GRAFT_COMBINE_ADD : GRAFT_COMBINE_LAST, &to->grouping.groups, 1,
                    &(GraftValues){.tail = source}, to->grouping.targets, target);
    break;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
