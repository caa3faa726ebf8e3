#include <sys/mman.h>
#include "mat/mirrored/aij.h"
#include "sys/agree.h"
#include "sys/context.h"

PetscErrorCode GraftIsAIJ(Mat A, PetscBool *is_aij)
{
  const char *type = ((PetscObject)A)->type_name;

  PetscFunctionBegin;
  *is_aij = (PetscBool)(type && (strncmp(type, MATSEQAIJ, strlen(MATSEQAIJ)) == 0 || strncmp(type, MATMPIAIJ, strlen(MATMPIAIJ)) == 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool GraftHasMPIType(Mat A)
{
  return strncmp(((PetscObject)A)->type_name, "mpi", strlen("mpi")) == 0;
}

PetscErrorCode GraftAIJGetParts(Mat A, GraftAIJParts *parts)
{
  PetscFunctionBegin;
  *parts = (GraftAIJParts){.parts = A->rmap->size > 1 ? 2 : 1, .blocks = {A}};
  if (GraftHasMPIType(A)) PetscCall(MatMPIAIJGetSeqAIJ(A, &parts->blocks[0], &parts->blocks[1], &parts->ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For these arguments PETSc gives its own arrays, which therefore outlast the calls that restore them. */
PetscErrorCode GraftAIJGetCsr(Mat block, GraftCsr *csr)
{
  const PetscInt    *starts, *indices;
  const PetscScalar *values = NULL;
  PetscInt           rows;
  PetscBool          done;

  PetscFunctionBegin;
  PetscCall(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &starts, &indices, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "A matrix of type %s does not give its rows", ((PetscObject)block)->type_name);
  if (!block->structure_only) PetscCall(MatSeqAIJGetArrayRead(block, &values));
  *csr = (GraftCsr){rows, block->cmap->n, starts[rows], (GraftInt *)starts, (GraftInt *)indices, (GraftScalar *)values};
  if (!block->structure_only) PetscCall(MatSeqAIJRestoreArrayRead(block, &values));
  PetscCall(MatRestoreRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &starts, &indices, &done));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UploadBlocks(const GraftAIJParts *parts, GraftDevice device, PetscBool may_borrow, GraftBlock *diagonal,
                                   GraftBlock *off_diagonal)
{
  PetscFunctionBegin;
  for (int part = 0; part < parts->parts; part++) {
    GraftCsr csr;

    PetscCall(GraftAIJGetCsr(parts->blocks[part], &csr));
    PetscCall(GraftBlockCreateFromHost(device, &csr, may_borrow, part == GRAFT_DIAGONAL ? diagonal : off_diagonal));
  }
  for (PetscInt k = 1; parts->parts > 1 && k < (*off_diagonal)->csr.columns; k++) {
    PetscCheck(parts->ghosts[k - 1] < parts->ghosts[k], PETSC_COMM_SELF, PETSC_ERR_SUP, "The ghost columns of an AIJ matrix do not ascend");
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftAIJUpload(Mat A, GraftDevice device, PetscBool may_borrow, GraftSparse *a)
{
  GraftAutoBlock  diagonal     = NULL;
  GraftAutoBlock  off_diagonal = NULL;
  GraftAutoGhosts ghosts       = NULL;
  GraftAIJParts   parts;

  PetscFunctionBegin;
  PetscCall(GraftAIJGetParts(A, &parts));
  GraftCallAgreed(A->rmap->comm, UploadBlocks(&parts, device, may_borrow, &diagonal, &off_diagonal));
  if (off_diagonal) PetscCall(GraftGhostsCreate(device, A->cmap, off_diagonal->csr.columns, parts.ghosts, &ghosts));
  PetscCall(GraftSparseCreate(A->rmap, A->cmap, diagonal, off_diagonal, ghosts, a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Page faults take most of the time of a download into fresh memory, and large pages make fewer. */
static PetscErrorCode AllocateFresh(size_t bytes, void *address)
{
  const size_t large_page = (size_t)1 << 21;
  char        *memory;

  PetscFunctionBegin;
  PetscCall(PetscMalloc(PetscMax(bytes, 1), &memory));
  const size_t skipped = -(uintptr_t)memory % large_page;

  if (bytes >= skipped + large_page) (void)madvise(memory + skipped, (bytes - skipped) / large_page * large_page, MADV_HUGEPAGE);
  memcpy(address, (void *)&memory, sizeof(memory));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode HostCsrCreate(PetscInt rows, PetscInt entries, GraftCsr **csr)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(csr));
  **csr = (GraftCsr){.rows = rows, .entries = entries};
  PetscCall(AllocateFresh(((size_t)rows + 1) * sizeof(GraftInt), (void *)&(*csr)->starts));
  PetscCall(AllocateFresh((size_t)entries * sizeof(GraftInt), (void *)&(*csr)->indices));
  PetscCall(AllocateFresh((size_t)entries * sizeof(GraftScalar), (void *)&(*csr)->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void HostCsrDestroy(GraftCsr **csr)
{
  if (!*csr) return;
  (void)PetscFree((*csr)->starts);
  (void)PetscFree((*csr)->indices);
  (void)PetscFree((*csr)->values);
  (void)PetscFree(*csr);
}

#define AutoHostCsr __attribute__((cleanup(HostCsrDestroy))) GraftCsr

static PetscErrorCode FreeArrays(GraftContainerArgument argument)
{
  GraftCsr *csr = GraftContainerContext(argument);

  HostCsrDestroy(&csr);
  return PETSC_SUCCESS;
}

/* A matrix made around arrays does not free them. */
static PetscErrorCode GiveArrays(Mat block, GraftCsr **csr)
{
  PetscFunctionBegin;
  PetscCall(GraftComposeContext((PetscObject)block, "GraftHostArrays", *csr, FreeArrays));
  *csr = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The off-diagonal block gets global columns, and is empty on one rank. */
static PetscErrorCode DownloadBlock(GraftSparse a, int part, bool with_values, GraftCsr **host)
{
  const GraftCsr *csr = part < a->parts ? &a->blocks[part]->csr : NULL;

  PetscFunctionBegin;
  PetscCall(HostCsrCreate(a->rows->n, csr ? csr->entries : 0, host));
  if (!csr) PetscFunctionReturn(PetscArrayzero((*host)->starts, a->rows->n + 1));
  PetscCall(GraftDownload(a->device, (*host)->starts, csr->starts, (size_t)csr->rows + 1));
  PetscCall(GraftDownload(a->device, (*host)->indices, csr->indices, csr->entries));
  if (with_values) PetscCall(GraftDownload(a->device, (*host)->values, csr->values, csr->entries));
  else PetscCall(PetscArrayzero((*host)->values, csr->entries));
  for (PetscInt e = 0; part == GRAFT_OFF_DIAGONAL && e < csr->entries; e++) (*host)->indices[e] = a->ghosts->columns[(*host)->indices[e]];
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftAIJCreate(GraftSparse a, bool mpi, bool with_values, Mat *A)
{
  AutoHostCsr  *own = NULL;
  AutoHostCsr  *off = NULL;
  GraftAIJParts parts;

  PetscFunctionBegin;
  GraftCallAgreed(a->comm, DownloadBlock(a, GRAFT_DIAGONAL, with_values, &own));
  if (mpi) {
    GraftCallAgreed(a->comm, DownloadBlock(a, GRAFT_OFF_DIAGONAL, with_values, &off));
    PetscCall(MatCreateMPIAIJWithSplitArrays(a->comm, a->rows->n, a->columns->n, a->rows->N, a->columns->N, own->starts, own->indices,
                                             own->values, off->starts, off->indices, off->values, A));
  } else PetscCall(MatCreateSeqAIJWithArrays(a->comm, a->rows->n, a->columns->n, own->starts, own->indices, own->values, A));
  PetscCall(GraftAIJGetParts(*A, &parts));
  PetscCall(GiveArrays(parts.blocks[GRAFT_DIAGONAL], &own));
  if (mpi) PetscCall(GiveArrays(parts.blocks[GRAFT_OFF_DIAGONAL], &off));
  PetscCall(MatSetOption(*A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftAIJDownloadValues(GraftSparse a, Mat A)
{
  GraftAIJParts parts;
  PetscScalar  *values;

  PetscFunctionBegin;
  PetscCall(GraftAIJGetParts(A, &parts));
  for (int part = 0; part < a->parts; part++) {
    PetscCall(MatSeqAIJGetArrayWrite(parts.blocks[part], &values));
    PetscCall(GraftDownload(a->device, values, a->blocks[part]->csr.values, a->blocks[part]->csr.entries));
    PetscCall(MatSeqAIJRestoreArrayWrite(parts.blocks[part], &values));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void AppendEntry(GraftCsr *to, const GraftCsr *from, PetscInt e, PetscInt column_offset)
{
  to->indices[to->entries]  = from->indices[e] + column_offset;
  to->values[to->entries++] = from->values[e];
}

PetscErrorCode GraftAIJCreateLocalRows(GraftSparse a, Mat *A)
{
  const PetscInt first = a->columns->rstart;
  AutoHostCsr   *own   = NULL;
  AutoHostCsr   *off   = NULL;
  AutoHostCsr   *all   = NULL;
  PetscInt       entries;

  PetscFunctionBegin;
  PetscCall(DownloadBlock(a, GRAFT_DIAGONAL, true, &own));
  PetscCall(DownloadBlock(a, GRAFT_OFF_DIAGONAL, true, &off));
  PetscCall(PetscIntSumError(own->entries, off->entries, &entries));
  PetscCall(HostCsrCreate(own->rows, entries, &all));
  all->entries = all->starts[0] = 0;
  for (PetscInt row = 0; row < all->rows; row++) {
    PetscInt e = off->starts[row];

    for (; e < off->starts[row + 1] && off->indices[e] < first; e++) AppendEntry(all, off, e, 0);
    for (PetscInt d = own->starts[row]; d < own->starts[row + 1]; d++) AppendEntry(all, own, d, first);
    for (; e < off->starts[row + 1]; e++) AppendEntry(all, off, e, 0);
    all->starts[row + 1] = all->entries;
  }
  PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, all->rows, a->columns->N, all->starts, all->indices, all->values, A));
  PetscCall(GiveArrays(*A, &all));
  PetscFunctionReturn(PETSC_SUCCESS);
}
