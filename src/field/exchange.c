/* Fills a halo. What a rank sends is packed in the order of the halo itself, so each message lands in place. */
#include "field/impl.h"
#include "sys/agree.h"
#include "sys/message.h"
#include "sys/usage.h"

struct _n_GraftExchange {
  GraftLattice     lattice;
  GraftDevice      device;
  GraftReach       reach;
  GraftSubset      room, moving; /* the parities that the halo has room for, and those of the latest Begin */
  GraftFieldArrays shape;
  PetscMPIInt      tag;
  MPI_Datatype     site_type;
  const int       *sent_sites;
  char            *sent, *received; /* as message.h says */
  char            *halo;            /* on the device; it is `received` if that is the host */
  int              posted;
  MPI_Request      requests[4 * GRAFT_REGIONS];
};

static size_t Bytes(GraftExchange exchange, GraftSubset subset)
{
  const size_t slots = exchange->lattice->halo_slots[exchange->reach];

  return (subset == GRAFT_ALL ? 2 : 1) * slots * GraftSiteBytes(&exchange->shape);
}

/* Of a subset's part of the three arrays. */
static size_t Offset(GraftExchange exchange, GraftSubset subset)
{
  return subset == GRAFT_ODD && exchange->room == GRAFT_ALL ? Bytes(exchange, GRAFT_EVEN) : 0;
}

static PetscErrorCode Allocate(GraftExchange exchange)
{
  GraftDevice  device = exchange->device;
  const size_t bytes  = Bytes(exchange, exchange->room);

  PetscFunctionBegin;
  if (bytes == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Type_contiguous((int)GraftSiteBytes(&exchange->shape), MPI_BYTE, &exchange->site_type));
  PetscCallMPI(MPI_Type_commit(&exchange->site_type));
  PetscCall(GraftLatticeGetSentSites(exchange->lattice, device, &exchange->sent_sites));
  if (!device->ops->host_memory) PetscCall(GraftNew(device, bytes, &exchange->halo));
  PetscCall(GraftMessageAllocate(device, bytes, (void *)&exchange->sent));
  PetscCall(GraftMessageAllocate(device, bytes, (void *)&exchange->received));
  if (device->ops->host_memory) exchange->halo = exchange->received;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUp(GraftExchange exchange)
{
  PetscFunctionBegin;
  if (!GraftLatticeIsSplit(exchange->lattice)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscObjectGetNewTag((PetscObject)exchange->lattice, &exchange->tag));
  GraftCallAgreed(PetscObjectComm((PetscObject)exchange->lattice), Allocate(exchange));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftExchangeCreateOnSubset(GraftLattice lattice, GraftDevice device, const GraftFieldArrays *shape, GraftReach reach,
                                           GraftSubset room, GraftExchange *exchange)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(exchange));
  PetscCall(PetscObjectReference((PetscObject)lattice));
  **exchange = (struct _n_GraftExchange){
      .lattice = lattice, .device = device, .reach = reach, .room = room, .shape = *shape, .site_type = MPI_DATATYPE_NULL};
  const PetscErrorCode error = SetUp(*exchange);

  if (error) PetscCall(GraftExchangeDestroy(exchange));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftExchangeCreate(GraftLattice lattice, GraftDevice device, const GraftFieldArrays *shape, GraftReach reach,
                                   GraftExchange *exchange)
{
  return GraftExchangeCreateOnSubset(lattice, device, shape, reach, GRAFT_ALL, exchange);
}

static PetscErrorCode Wait(GraftExchange exchange)
{
  PetscFunctionBegin;
  if (exchange->posted > 0) PetscCallMPI(MPI_Waitall(exchange->posted, exchange->requests, MPI_STATUSES_IGNORE));
  exchange->posted = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftExchangeDestroy(GraftExchange *address)
{
  GraftExchange exchange = *address;

  PetscFunctionBegin;
  if (!exchange) PetscFunctionReturn(PETSC_SUCCESS);
  GraftDevice device = exchange->device;

  PetscCall(Wait(exchange));
  if (!device->ops->host_memory) GraftFree(device, &exchange->halo);
  GraftMessageRelease(device, exchange->sent);
  GraftMessageRelease(device, exchange->received);
  if (exchange->site_type != MPI_DATATYPE_NULL) PetscCallMPI(MPI_Type_free(&exchange->site_type));
  PetscCall(GraftLatticeDestroy(&exchange->lattice));
  PetscCall(PetscFree(*address));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftExchangePoint(GraftExchange exchange, GraftFieldArrays *arrays)
{
  for (GraftSubset parity = GRAFT_EVEN; parity <= GRAFT_ODD; parity++) {
    arrays->halo[parity] = exchange->halo && GraftSubsetHolds(exchange->room, parity) ? exchange->halo + Offset(exchange, parity) : NULL;
  }
}

/* Two ranks may meet in many regions. Both go through them in one order, which MPI keeps. */
static PetscErrorCode Post(GraftExchange exchange)
{
  GraftLattice lattice = exchange->lattice;
  MPI_Comm     comm    = PetscObjectComm((PetscObject)lattice);

  PetscFunctionBegin;
  for (GraftSubset parity = GRAFT_EVEN; parity <= GRAFT_ODD; parity++) {
    if (!GraftSubsetHolds(exchange->moving, parity)) continue;
    for (int r = 0; r < lattice->region_counts[exchange->reach]; r++) {
      const GraftRegion *region = &lattice->regions[r];
      const size_t       at     = Offset(exchange, parity) + region->start * GraftSiteBytes(&exchange->shape);

      PetscCallMPI(MPI_Irecv(exchange->received + at, region->slots, exchange->site_type, region->source, exchange->tag, comm,
                             &exchange->requests[exchange->posted]));
      PetscCallMPI(MPI_Isend(exchange->sent + at, region->slots, exchange->site_type, region->destination, exchange->tag, comm,
                             &exchange->requests[exchange->posted + 1]));
      exchange->posted += 2;
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckParityIsKept(GraftLattice lattice)
{
  PetscFunctionBegin;
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    PetscCheck(GraftLatticeOccupiedRanks(lattice, mu) == 1 || lattice->extents[mu] % 2 == 0, PetscObjectComm((PetscObject)lattice),
               PETSC_ERR_SUP, "A halo of one parity needs an even extent where the lattice is split, but direction %c has %d",
               GraftDirectionName(mu), lattice->extents[mu]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The CPU has packed by the end, and sends before it works on. A GPU is first given its other work, which runs while the host sends. */
PetscErrorCode GraftExchangeBegin(GraftExchange exchange, GraftSubset subset, GraftFieldArrays *arrays)
{
  GraftLattice lattice = exchange->lattice;
  const int    slots   = lattice->halo_slots[exchange->reach];

  PetscFunctionBegin;
  if (subset != GRAFT_ALL) PetscCall(CheckParityIsKept(lattice));
  GraftExchangePoint(exchange, arrays);
  if (!exchange->halo) PetscFunctionReturn(PETSC_SUCCESS);
  const GraftTransferJob job = {
      .field       = *arrays,
      .subset      = subset,
      .order       = GRAFT_ARRAY_LISTED,
      .lists       = {exchange->sent_sites, exchange->sent_sites + lattice->halo_slots[GRAFT_REACH_CORNERS]},
      .list_length = slots,
      .count       = (subset == GRAFT_ALL ? 2 : 1) * (size_t)slots,
      .precision   = exchange->shape.precision,
      .array       = exchange->sent + Offset(exchange, subset),
  };

  PetscCall(Wait(exchange)); /* for an exchange that an error cut short */
  exchange->moving = subset;
  GraftCallDevice(exchange->device, field->transfer, &job);
  if (exchange->device->ops->host_memory) PetscCall(Post(exchange));
  else GraftCallDevice(exchange->device, runtime->mark, );
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The mark also follows the previous exchange's copy, so nothing reads `received` when MPI gets it. */
PetscErrorCode GraftExchangeEnd(GraftExchange exchange)
{
  const size_t at = Offset(exchange, exchange->moving), bytes = Bytes(exchange, exchange->moving);

  PetscFunctionBegin;
  if (!exchange->halo) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscLogEventBegin(graft_events.halo, 0, 0, 0, 0));
  if (!exchange->device->ops->host_memory) {
    GraftCallDevice(exchange->device, runtime->wait_for_mark, );
    PetscCall(Post(exchange));
    GraftMessageCount(exchange->device, bytes, bytes);
  }
  PetscCall(Wait(exchange));
  PetscCall(GraftDeviceCopy(exchange->device, exchange->halo + at, exchange->received + at, bytes));
  PetscCall(PetscLogEventEnd(graft_events.halo, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}
