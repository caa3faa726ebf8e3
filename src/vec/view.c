/* Vectors that show other memory: placed arrays, subvectors and local vectors. The last two alias the device array. */
#include "sys/agree.h"
#include "sys/cleanup.h"
#include "sys/context.h"
#include "vec/impl.h"

static GraftRange ShareRange(Vec v, PetscInt offset)
{
  const GraftRange *range = &GraftVecState(v)->range;

  return (GraftRange){GraftBufferReference(range->buffer), range->offset + offset};
}

/* Another array would cut the vector off from the object that it is a part of. VecLoad() sees the gap in the table, and copies. */
static void KeepAttached(Vec part)
{
  part->ops->replacearray = NULL;
}

PetscErrorCode GraftVecCreateOnBuffer(PetscLayout layout, GraftBuffer buffer, PetscCount offset, Vec *v)
{
  PetscFunctionBegin;
  PetscCall(GraftVecCreate(layout, buffer->device, PETSC_TRUE, v));
  GraftRange *range = &GraftVecState(*v)->range;

  PetscCall(GraftBufferDestroy(&range->buffer));
  *range = (GraftRange){GraftBufferReference(buffer), offset};
  KeepAttached(*v);
  PetscFunctionReturn(PETSC_SUCCESS);
}

GraftBuffer GraftVecBuffer(Vec v)
{
  const Vec_Graft *state = GraftVecState(v);

  return state ? state->range.buffer : NULL;
}

/* Shows another range, whose reference it takes, until VecResetArray(). */
static PetscErrorCode PlaceRange(Vec v, GraftRange range)
{
  Vec_Graft *state = GraftVecState(v);

  PetscFunctionBegin;
  if (!state->unplaced.buffer) {
    state->unplaced = state->range;
  } else {
    /* Stock PETSc allows placing again if the vector had no array of its own. */
    const bool had_array = state->unplaced.buffer->on_host || state->unplaced.buffer->on_device;

    if (had_array) PetscCall(GraftBufferDestroy(&range.buffer));
    PetscCheck(!had_array, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "VecPlaceArray() was already called, without VecResetArray()");
    PetscCall(GraftBufferDestroy(&state->range.buffer));
  }
  state->range = range;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecPlaceArray_Graft(Vec v, const PetscScalar array[])
{
  GraftRange range = {0};

  PetscFunctionBegin;
  PetscCall(GraftBufferCreateAround(GraftVecDevice(v), v->map->n, (PetscScalar *)array, PETSC_USE_POINTER, &range.buffer));
  PetscCall(PlaceRange(v, range));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecResetArray_Graft(Vec v)
{
  Vec_Graft *state = GraftVecState(v);

  PetscFunctionBegin;
  if (!state->unplaced.buffer) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftBufferDestroy(&state->range.buffer));
  state->range    = state->unplaced;
  state->unplaced = (GraftRange){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecReplaceArray_Graft(Vec v, const PetscScalar array[])
{
  Vec_Graft *state = GraftVecState(v);
  GraftRange range = {0};

  PetscFunctionBegin;
  PetscCall(GraftBufferCreateAround(GraftVecDevice(v), v->map->n, (PetscScalar *)array, PETSC_OWN_POINTER, &range.buffer));
  PetscCall(GraftBufferDestroy(&state->range.buffer));
  state->range = range;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Block Jacobi and its kin make their local vectors as stock ones without an array. */
static PetscErrorCode IsEmptyShell(Vec w, PetscBool *is_shell)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)w, VECSEQ, is_shell));
  *is_shell = (PetscBool)(*is_shell && w->petscnative && w->map->n > 0 && !*(PetscScalar **)w->data);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetLocalVector(Vec v, Vec w, GraftAccess access)
{
  PetscScalar *array;
  PetscBool    is_shell;

  PetscFunctionBegin;
  PetscCall(IsEmptyShell(w, &is_shell));
  if (is_shell) PetscCall(GraftVecAdopt(w, GraftVecDevice(v)));
  if (GraftVecState(w)) PetscFunctionReturn(PlaceRange(w, ShareRange(v, 0)));
  PetscCall(access == GRAFT_READ ? VecGetArrayRead(v, (const PetscScalar **)&array) : VecGetArray(v, &array));
  PetscCall(VecPlaceArray(w, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreLocalVector(Vec v, Vec w, GraftAccess access)
{
  PetscFunctionBegin;
  if (!GraftVecState(w)) PetscCall(GraftBufferCloseOnHost(GraftVecState(v)->range.buffer, access));
  PetscCall(VecResetArray(w));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetLocalVector_Graft(Vec v, Vec w)
{
  return GetLocalVector(v, w, GRAFT_UPDATE);
}

static PetscErrorCode VecRestoreLocalVector_Graft(Vec v, Vec w)
{
  return RestoreLocalVector(v, w, GRAFT_UPDATE);
}

static PetscErrorCode VecGetLocalVectorRead_Graft(Vec v, Vec w)
{
  return GetLocalVector(v, w, GRAFT_READ);
}

static PetscErrorCode VecRestoreLocalVectorRead_Graft(Vec v, Vec w)
{
  return RestoreLocalVector(v, w, GRAFT_READ);
}

/* Collective. The layout of a subvector, by PETSc's rule for its block size, and whether every rank takes one run of its own entries. */
static PetscErrorCode DescribeSubvector(Vec v, IS is, PetscLayout *layout, PetscBool *contiguous, PetscInt *start)
{
  enum { IS_CONTIGUOUS, HAS_WHOLE_BLOCKS, CONDITIONS };
  MPI_Comm    comm = PetscObjectComm((PetscObject)v);
  PetscInt    n, total, block, vector_block;
  PetscMPIInt holds[CONDITIONS];

  PetscFunctionBegin;
  PetscCall(ISGetLocalSize(is, &n));
  PetscCall(ISGetSize(is, &total));
  PetscCall(ISGetBlockSize(is, &block));
  PetscCall(VecGetBlockSize(v, &vector_block));
  PetscCall(ISContiguousLocal(is, v->map->rstart, v->map->rend, start, contiguous));
  holds[IS_CONTIGUOUS]    = *contiguous;
  holds[HAS_WHOLE_BLOCKS] = n % vector_block == 0;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, holds, CONDITIONS, MPI_INT, MPI_LAND, comm));
  *contiguous = (PetscBool)holds[IS_CONTIGUOUS];
  if (n == 0) *start = 0;
  if (block == 1 && holds[IS_CONTIGUOUS] && holds[HAS_WHOLE_BLOCKS]) block = vector_block;
  PetscCall(PetscLayoutCreateFromSizes(comm, n, total, block, layout));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What a subvector remembers until it is restored. */
typedef struct {
  GraftIndex       index; /* if it is a copy */
  PetscObjectState state;
} Origin;

static const char origin_key[] = "GraftSubvectorOrigin";

static PetscErrorCode OriginDestroy(GraftContainerArgument argument)
{
  Origin *origin = GraftContainerContext(argument);

  PetscFunctionBegin;
  PetscCall(GraftIndexDestroy(&origin->index));
  PetscCall(PetscFree(origin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecGetSubVector_Graft(Vec v, IS is, Vec *result)
{
  GraftAutoLayout layout = NULL;
  GraftAutoVec    sub    = NULL;
  PetscBool       contiguous;
  PetscInt        start;
  Origin         *origin;

  PetscFunctionBegin;
  PetscCall(DescribeSubvector(v, is, &layout, &contiguous, &start));
  PetscCall(GraftVecCreate(layout, GraftVecDevice(v), GraftVecState(v)->named, &sub));
  PetscCall(PetscNew(&origin));
  PetscCall(GraftComposeContext((PetscObject)sub, origin_key, origin, OriginDestroy));
  if (contiguous) {
    PetscCall(PlaceRange(sub, ShareRange(v, start)));
    KeepAttached(sub);
    PetscCall(PetscObjectStateIncrease((PetscObject)sub));
  } else {
    PetscCall(GraftIndexCreate(v, is, &origin->index));
    PetscCall(GraftVecGetIndexed(v, origin->index, sub));
  }
  PetscCall(PetscObjectStateGet((PetscObject)sub, &origin->state));
  *result = GraftTake(&sub);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecRestoreSubVector_Graft(Vec v, PETSC_UNUSED IS is, Vec *sub)
{
  Origin *origin;
  bool    changed;

  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)*sub, origin_key, &origin));
  PetscCheck(origin, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "The vector did not come from VecGetSubVector()");
  changed = ((PetscObject)*sub)->state != origin->state;
  if (origin->index) PetscCall(GraftOnAnyRank(PetscObjectComm((PetscObject)v), changed, &changed));
  if (changed && origin->index) PetscCall(GraftVecSetIndexed(v, origin->index, *sub));
  if (changed) PetscCall(PetscObjectStateIncrease((PetscObject)v));
  PetscCall(GraftIndexDestroy(&origin->index)); /* duplicates of the subvector keep `origin` alive */
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftVecSetViewOps(struct _VecOps *ops)
{
  ops->placearray             = VecPlaceArray_Graft;
  ops->resetarray             = VecResetArray_Graft;
  ops->replacearray           = VecReplaceArray_Graft;
  ops->getlocalvector         = VecGetLocalVector_Graft;
  ops->restorelocalvector     = VecRestoreLocalVector_Graft;
  ops->getlocalvectorread     = VecGetLocalVectorRead_Graft;
  ops->restorelocalvectorread = VecRestoreLocalVectorRead_Graft;
  ops->getsubvector           = VecGetSubVector_Graft;
  ops->restoresubvector       = VecRestoreSubVector_Graft;
}
