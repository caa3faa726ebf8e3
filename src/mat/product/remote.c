/* Fetching the rows of B that a rank needs from others. Only their pattern, which is of the size of the halo, is handled on the host. */
#include "mat/product/product.h"
#include "sys/agree.h"

/* The rows of B that other ranks have asked for, one after another. */
typedef struct {
  PetscInt  rows, entries;
  PetscInt *lengths;
  PetscInt *positions[2]; /* of each entry in either block, or -1 */
  PetscInt *columns;
} Parcel;

static PetscErrorCode FindPositions(GraftScope *scope, GraftHalo wanted, GraftSparse b, Parcel *parcel)
{
  PetscInt  *rows, *starts[2];
  PetscCount entries = 0;

  PetscFunctionBegin;
  parcel->rows = wanted->shared.count;
  PetscCall(GraftScopeNewHost(scope, parcel->rows, &rows));
  PetscCall(GraftScopeNewHost(scope, parcel->rows, &parcel->lengths));
  PetscCall(GraftDownload(b->device, rows, wanted->shared_index, parcel->rows));
  for (int part = 0; part < 2; part++) {
    PetscCall(GraftScopeNewHost(scope, (size_t)b->rows->n + 1, &starts[part]));
    PetscCall(GraftDownload(b->device, starts[part], b->blocks[part]->csr.starts, parcel->rows > 0 ? (size_t)b->rows->n + 1 : 0));
  }
  for (PetscInt k = 0; k < parcel->rows; k++) {
    parcel->lengths[k] = starts[0][rows[k] + 1] - starts[0][rows[k]] + (starts[1][rows[k] + 1] - starts[1][rows[k]]);
    entries += parcel->lengths[k];
  }
  PetscCheck(entries <= GRAFT_INT_MAX, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "A product would send %lld entries from one rank, which needs a PETSc with 64-bit indices", (long long)entries);
  for (int part = 0; part < 2; part++) PetscCall(GraftScopeNewHost(scope, entries, &parcel->positions[part]));
  for (PetscInt k = 0; k < parcel->rows; k++) {
    for (int part = 0; part < 2; part++) {
      for (PetscInt e = starts[part][rows[k]]; e < starts[part][rows[k] + 1]; e++, parcel->entries++) {
        parcel->positions[part][parcel->entries]     = e;
        parcel->positions[1 - part][parcel->entries] = -1;
      }
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FindColumns(GraftScope *scope, GraftSparse b, int part, Parcel *parcel)
{
  const PetscInt *positions = parcel->positions[part];
  PetscInt       *packed, count = 0;
  GraftInt       *on_device;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(scope, parcel->entries, &packed));
  for (PetscInt k = 0; k < parcel->entries; k++) {
    if (positions[k] >= 0) packed[count++] = positions[k];
  }
  PetscCall(GraftScopeNew(scope, count, &on_device));
  PetscCall(GraftUpload(b->device, on_device, packed, count));
  GraftCallDevice(b->device, index->renumber, count, b->blocks[part]->csr.indices, on_device);
  PetscCall(GraftDownload(b->device, packed, on_device, count));
  for (PetscInt k = 0; k < parcel->entries; k++) {
    if (positions[k] < 0) continue;
    parcel->columns[k] = part == GRAFT_DIAGONAL ? *packed + b->columns->rstart : b->ghosts->columns[*packed];
    packed++;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Pack(GraftScope *scope, GraftHalo wanted, GraftSparse b, Parcel *parcel, GraftRemoteRows *remote)
{
  PetscFunctionBegin;
  PetscCall(FindPositions(scope, wanted, b, parcel));
  PetscCall(GraftScopeNewHost(scope, parcel->entries, &parcel->columns));
  for (int part = 0; part < 2; part++) PetscCall(FindColumns(scope, b, part, parcel));
  PetscCall(GraftNewFromHost(b->device, &remote->off_diagonal, parcel->positions[GRAFT_OFF_DIAGONAL], parcel->entries));
  PetscCall(PetscCalloc1(wanted->ghosts.count + 1, &remote->starts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On entry `starts` holds the lengths, one place on. */
static PetscErrorCode PrepareToReceive(GraftHalo wanted, const Parcel *parcel, GraftRemoteRows *remote)
{
  const PetscInt rows = wanted->ghosts.count;

  PetscFunctionBegin;
  PetscCall(GraftHaloCreateExpanded(wanted, parcel->lengths, remote->starts + 1, parcel->positions[GRAFT_DIAGONAL], &remote->halo));
  for (PetscInt row = 0; row < rows; row++) remote->starts[row + 1] += remote->starts[row];
  PetscCall(PetscMalloc1(remote->starts[rows], &remote->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftRemoteRowsCreate(GraftSparse a, GraftSparse b, GraftRemoteRows *remote)
{
  GraftScopeBegin(scope, b->device, "MatProductSymbolic");
  GraftHalo wanted = a->ghosts->halo;
  Parcel    parcel = {0};

  PetscFunctionBegin;
  remote->device = b->device;
  GraftCallAgreed(a->comm, Pack(&scope, wanted, b, &parcel, remote));
  PetscCall(GraftHaloFetchIntegers(wanted, parcel.lengths, remote->starts + 1));
  GraftCallAgreed(a->comm, PrepareToReceive(wanted, &parcel, remote));
  PetscCall(GraftHaloFetchIntegers(remote->halo, parcel.columns, remote->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftRemoteRowsFetchBegin(const GraftRemoteRows *remote, GraftSparse b)
{
  const GraftHaloSide *sent = &remote->halo->shared;

  PetscFunctionBegin;
  GraftCallDevice(b->device, index->gather, sent->count, remote->off_diagonal, b->blocks[GRAFT_OFF_DIAGONAL]->csr.values, sent->message);
  PetscCall(GraftHaloFetchBegin(remote->halo, b->blocks[GRAFT_DIAGONAL]->csr.values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftRemoteRowsDestroy(GraftRemoteRows *remote)
{
  GraftFree(remote->device, &remote->off_diagonal);
  (void)GraftHaloDestroy(&remote->halo);
  (void)PetscFree(remote->starts);
  (void)PetscFree(remote->columns);
}
