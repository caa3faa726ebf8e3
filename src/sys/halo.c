#include <petscsf.h>
#include "sys/agree.h"
#include "sys/halo.h"
#include "sys/message.h"
#include "sys/scope.h"
#include "sys/usage.h"

static PetscErrorCode SideCreate(GraftDevice device, GraftRankCount peers, const PetscMPIInt ranks[], const PetscInt starts[],
                                 GraftHaloSide *side)
{
  PetscFunctionBegin;
  PetscCall(PetscMalloc2(peers, &side->ranks, peers + 1, &side->starts));
  PetscCall(PetscArraycpy(side->ranks, ranks, peers));
  PetscCall(PetscArraycpy(side->starts, starts, peers + 1));
  side->peers = (PetscMPIInt)peers;
  side->count = starts[peers];
  PetscCall(GraftMessageAllocate(device, (size_t)side->count * sizeof(PetscScalar), (void *)&side->message));
  if (device->ops->host_memory) side->values = side->message;
  else PetscCall(GraftNew(device, side->count, &side->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SideDestroy(GraftDevice device, GraftHaloSide *side)
{
  PetscFunctionBegin;
  if (!device->ops->host_memory) GraftFree(device, &side->values);
  GraftMessageRelease(device, side->message);
  PetscCall(PetscFree2(side->ranks, side->starts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Finish(GraftHalo halo, const PetscInt shared_index[])
{
  PetscFunctionBegin;
  PetscCall(GraftNewFromHost(halo->device, &halo->shared_index, shared_index, halo->shared.count));
  PetscCall(PetscMalloc1(halo->ghosts.peers + halo->shared.peers, &halo->requests));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The star forest has worked out who sends what to whom, with the ranks of both sides in ascending order. */
static PetscErrorCode CopyPlan(PetscSF forest, GraftHalo halo)
{
  GraftRankCount     peers;
  const PetscMPIInt *ranks;
  const PetscInt    *starts, *shared;

  PetscFunctionBegin;
  PetscCall(PetscSFGetRootRanks(forest, &peers, &ranks, &starts, NULL, NULL));
  PetscCall(SideCreate(halo->device, peers, ranks, starts, &halo->ghosts));
  PetscCall(PetscSFGetLeafRanks(forest, &peers, &ranks, &starts, &shared));
  PetscCall(SideCreate(halo->device, peers, ranks, starts, &halo->shared));
  PetscCall(Finish(halo, shared));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Plan(PetscSF forest, PetscLayout layout, PetscInt count, const PetscInt ghosts[], GraftHalo halo)
{
  PetscFunctionBegin;
  PetscCall(PetscSFSetType(forest, PETSCSFBASIC));
  PetscCall(PetscSFSetGraphLayout(forest, layout, count, NULL, PETSC_OWN_POINTER, ghosts));
  PetscCall(PetscSFSetUp(forest));
  GraftCallAgreed(layout->comm, CopyPlan(forest, halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftHaloCreate(GraftDevice device, PetscLayout layout, PetscInt count, const PetscInt ghosts[], GraftHalo *halo)
{
  PetscMPIInt size;
  PetscSF     forest;

  PetscFunctionBegin;
  PetscCall(PetscNew(halo));
  **halo = (struct _n_GraftHalo){.comm = MPI_COMM_NULL, .device = device, .owned = layout->n};
  PetscCallMPI(MPI_Comm_size(layout->comm, &size));
  if (size == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscCommDuplicate(layout->comm, &(*halo)->comm, &(*halo)->tag));
  PetscCall(PetscSFCreate(layout->comm, &forest));
  const PetscErrorCode error = Plan(forest, layout, count, ghosts, *halo);

  PetscCall(PetscSFDestroy(&forest));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SideExpand(GraftDevice device, const GraftHaloSide *runs, const PetscInt lengths[], GraftHaloSide *side)
{
  GraftScopeBegin(scope, device, "GraftHaloCreateExpanded");
  PetscInt *starts;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(&scope, runs->peers + 1, &starts));
  starts[0] = 0;
  for (PetscMPIInt p = 0; p < runs->peers; p++) {
    starts[p + 1] = starts[p];
    for (PetscInt k = runs->starts[p]; k < runs->starts[p + 1]; k++) PetscCall(PetscIntSumError(starts[p + 1], lengths[k], &starts[p + 1]));
  }
  PetscCall(SideCreate(device, runs->peers, runs->ranks, starts, side));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftHaloCreateExpanded(GraftHalo runs, const PetscInt shared_lengths[], const PetscInt ghost_lengths[],
                                       const PetscInt shared_index[], GraftHalo *halo)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(halo));
  **halo = (struct _n_GraftHalo){.comm = MPI_COMM_NULL, .device = runs->device};
  PetscCall(PetscCommDuplicate(runs->comm, &(*halo)->comm, &(*halo)->tag));
  PetscCall(SideExpand(runs->device, &runs->ghosts, ghost_lengths, &(*halo)->ghosts));
  PetscCall(SideExpand(runs->device, &runs->shared, shared_lengths, &(*halo)->shared));
  PetscCall(Finish(*halo, shared_index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftHaloDestroy(GraftHalo *halo)
{
  PetscFunctionBegin;
  if (!*halo) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SideDestroy((*halo)->device, &(*halo)->ghosts));
  PetscCall(SideDestroy((*halo)->device, &(*halo)->shared));
  GraftFree((*halo)->device, &(*halo)->shared_index);
  GraftGroupingDestroy((*halo)->device, &(*halo)->returning);
  PetscCall(PetscFree((*halo)->requests));
  if ((*halo)->comm != MPI_COMM_NULL) PetscCall(PetscCommDestroy(&(*halo)->comm));
  PetscCall(PetscFree(*halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Post(GraftHalo halo, MPI_Datatype type, const GraftHaloSide *from, const void *sent, const GraftHaloSide *to,
                           void *received)
{
  MPI_Request *request = halo->requests;
  PetscMPIInt  bytes, length;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Type_size(type, &bytes));
  for (PetscMPIInt p = 0; p < to->peers; p++) {
    PetscCall(PetscMPIIntCast(to->starts[p + 1] - to->starts[p], &length));
    PetscCallMPI(MPI_Irecv((char *)received + (size_t)to->starts[p] * bytes, length, type, to->ranks[p], halo->tag, halo->comm, request++));
  }
  for (PetscMPIInt p = 0; p < from->peers; p++) {
    PetscCall(PetscMPIIntCast(from->starts[p + 1] - from->starts[p], &length));
    PetscCallMPI(
        MPI_Isend((const char *)sent + (size_t)from->starts[p] * bytes, length, type, from->ranks[p], halo->tag, halo->comm, request++));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscMPIInt Peers(GraftHalo halo)
{
  return halo->ghosts.peers + halo->shared.peers;
}

static PetscErrorCode Wait(GraftHalo halo)
{
  PetscFunctionBegin;
  if (Peers(halo) > 0) PetscCallMPI(MPI_Waitall(Peers(halo), halo->requests, MPI_STATUSES_IGNORE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The CPU has packed by now, and sends before it works on. A GPU is first given its other work, which runs while the host sends. */
static PetscErrorCode Begin(GraftHalo halo, const GraftHaloSide *from, GraftHaloSide *to)
{
  PetscFunctionBegin;
  if (halo->device->ops->host_memory) PetscCall(Post(halo, MPIU_SCALAR, from, from->message, to, to->message));
  else GraftCallDevice(halo->device, runtime->mark, );
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode End(GraftHalo halo, const GraftHaloSide *from, GraftHaloSide *to)
{
  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(graft_events.halo, 0, 0, 0, 0));
  if (!halo->device->ops->host_memory) {
    GraftCallDevice(halo->device, runtime->wait_for_mark, );
    PetscCall(Post(halo, MPIU_SCALAR, from, from->message, to, to->message));
    GraftMessageCount(halo->device, (size_t)from->count * sizeof(PetscScalar), (size_t)to->count * sizeof(PetscScalar));
  }
  PetscCall(Wait(halo));
  PetscCall(GraftCopy(halo->device, to->values, to->message, to->count));
  PetscCall(PetscLogEventEnd(graft_events.halo, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftHaloFetchBegin(GraftHalo halo, const PetscScalar owned[])
{
  PetscFunctionBegin;
  if (Peers(halo) == 0) PetscFunctionReturn(PETSC_SUCCESS);
  GraftCallDevice(halo->device, index->gather, halo->shared.count, halo->shared_index, owned, halo->shared.message);
  PetscCall(Begin(halo, &halo->shared, &halo->ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftHaloFetchEnd(GraftHalo halo)
{
  PetscFunctionBegin;
  if (Peers(halo) > 0) PetscCall(End(halo, &halo->shared, &halo->ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftHaloReturnBegin(GraftHalo halo)
{
  PetscFunctionBegin;
  if (Peers(halo) == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftCopy(halo->device, halo->ghosts.message, halo->ghosts.values, halo->ghosts.count));
  PetscCall(Begin(halo, &halo->ghosts, &halo->shared));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftHaloPrepareReturn(GraftHalo halo)
{
  if (halo->returning.targets || halo->shared.count == 0) return PETSC_SUCCESS;
  return GraftGroupingCreate(halo->device, halo->shared.count, halo->shared_index, halo->owned, &halo->returning);
}

PetscErrorCode GraftHaloReturnEnd(GraftHalo halo, PetscScalar owned[])
{
  GraftGrouping *returning = &halo->returning;

  PetscFunctionBegin;
  if (Peers(halo) > 0) PetscCall(End(halo, &halo->ghosts, &halo->shared));
  if (!owned || halo->shared.count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftHaloPrepareReturn(halo));
  GraftCallDevice(halo->device, index->combine, GRAFT_COMBINE_ADD, &returning->groups, 1, &(GraftValues){.tail = halo->shared.values},
                  returning->targets, owned);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftHaloFetchIntegers(GraftHalo halo, const PetscInt shared[], PetscInt ghosts[])
{
  PetscFunctionBegin;
  PetscCall(Post(halo, MPIU_INT, &halo->shared, shared, &halo->ghosts, ghosts));
  PetscCall(Wait(halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftHaloReturnIntegers(GraftHalo halo, const PetscInt ghosts[], PetscInt shared[])
{
  PetscFunctionBegin;
  PetscCall(Post(halo, MPIU_INT, &halo->ghosts, ghosts, &halo->shared, shared));
  PetscCall(Wait(halo));
  PetscFunctionReturn(PETSC_SUCCESS);
}
