#include "mat/mirrored/aij.h"
#include "sys/agree.h"
#include "sys/cleanup.h"
#include "sys/pages.h"

bool GraftIsAIJ(Mat A)
{
  const char *type = ((PetscObject)A)->type_name;

  return type && (strncmp(type, MATSEQAIJ, strlen(MATSEQAIJ)) == 0 || strncmp(type, MATMPIAIJ, strlen(MATMPIAIJ)) == 0);
}

bool GraftHasMPIType(Mat A)
{
  return strncmp(((PetscObject)A)->type_name, "mpi", strlen("mpi")) == 0;
}

PetscErrorCode GraftAIJGetParts(Mat A, GraftAIJParts *parts)
{
  PetscFunctionBegin;
  *parts = (GraftAIJParts){.parts = A->rmap->size > 1 ? 2 : 1, .blocks = {A}, .has_values = !A->structure_only};
  if (GraftHasMPIType(A)) PetscCall(MatMPIAIJGetSeqAIJ(A, &parts->blocks[0], &parts->blocks[1], &parts->ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For these arguments PETSc gives its own arrays, which therefore outlast the calls that restore them. */
static PetscErrorCode ViewArrays(Mat block, bool with_values, GraftCsr *csr)
{
  const PetscInt    *starts, *indices;
  const PetscScalar *values = NULL;
  PetscInt           rows;
  PetscBool          done;

  PetscFunctionBegin;
  PetscCall(MatGetRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &starts, &indices, &done));
  PetscCheck(done, PETSC_COMM_SELF, PETSC_ERR_SUP, "A matrix of type %s does not give its rows", ((PetscObject)block)->type_name);
  if (with_values) PetscCall(MatSeqAIJGetArrayRead(block, &values));
  *csr = (GraftCsr){rows, block->cmap->n, starts[rows], (GraftInt *)starts, (GraftInt *)indices, (GraftScalar *)values};
  if (with_values) PetscCall(MatSeqAIJRestoreArrayRead(block, &values));
  PetscCall(MatRestoreRowIJ(block, 0, PETSC_FALSE, PETSC_FALSE, &rows, &starts, &indices, &done));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftAIJGetCsr(const GraftAIJParts *parts, int part, GraftCsr *csr)
{
  return ViewArrays(parts->blocks[part], parts->has_values, csr);
}

static PetscErrorCode UploadBlocks(const GraftAIJParts *parts, GraftDevice device, PetscBool may_borrow, GraftBlock *diagonal,
                                   GraftBlock *off_diagonal)
{
  PetscFunctionBegin;
  for (int part = 0; part < parts->parts; part++) {
    GraftCsr csr;

    PetscCall(GraftAIJGetCsr(parts, part, &csr));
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

/* PETSc cannot safely enlarge a matrix that was made around the caller's arrays. So a block gets an exact preallocation, and is
   written in place between these two calls. */
static PetscErrorCode BeginFilling(Mat block, GraftCsr *csr)
{
  PetscFunctionBegin;
  PetscCall(ViewArrays(block, true, csr));
  GraftPreferHugePages(csr->indices, (size_t)csr->entries * sizeof(GraftInt));
  GraftPreferHugePages(csr->values, (size_t)csr->entries * sizeof(GraftScalar));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Inserting sorted, full rows from the place where they belong copies nothing, and only records their length. In a matrix that was
   assembled before, PETSc does not look at their columns, so one call serves a run of rows that are equally long. */
static PetscErrorCode EndFilling(Mat block, const GraftCsr *csr)
{
  PetscInt run[128];

  PetscFunctionBegin;
  PetscCall(MatSetOption(block, MAT_SORTED_FULL, PETSC_TRUE));
  block->was_assembled = PETSC_TRUE;
  for (PetscInt row = 0; row < csr->rows;) {
    const PetscInt first = csr->starts[row], length = csr->starts[row + 1] - first;
    const PetscInt most  = PetscMin((PetscInt)PETSC_STATIC_ARRAY_LENGTH(run), csr->rows - row);
    PetscInt       count = 0;

    while (count < most && csr->starts[row + 1] - csr->starts[row] == length) run[count++] = row++;
    if (length > 0) PetscUseTypeMethod(block, setvalues, count, run, length, csr->indices + first, csr->values + first, INSERT_VALUES);
  }
  block->was_assembled = PETSC_FALSE;
  PetscCall(MatSetOption(block, MAT_SORTED_FULL, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DownloadRowLengths(GraftScope *scope, GraftSparse a, PetscInt *lengths[2])
{
  const PetscInt rows = a->rows->n;

  PetscFunctionBegin;
  for (int part = 0; part < a->parts; part++) {
    PetscCall(GraftScopeNewHost(scope, (size_t)rows + 1, &lengths[part]));
    PetscCall(GraftDownload(a->device, lengths[part], a->blocks[part]->csr.starts, (size_t)rows + 1));
    for (PetscInt row = 0; row < rows; row++) lengths[part][row] = lengths[part][row + 1] - lengths[part][row];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The off-diagonal block gets global columns. */
static PetscErrorCode DownloadEntries(GraftSparse a, int part, GraftInt indices[], GraftScalar values[])
{
  const GraftCsr *csr = &a->blocks[part]->csr;

  PetscFunctionBegin;
  PetscCall(GraftDownload(a->device, indices, csr->indices, csr->entries));
  PetscCall(GraftDownload(a->device, values, csr->values, csr->entries));
  for (PetscInt e = 0; part == GRAFT_OFF_DIAGONAL && e < csr->entries; e++) indices[e] = a->ghosts->columns[indices[e]];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FillBlocks(GraftSparse a, Mat A)
{
  GraftAIJParts parts;
  GraftCsr      host;

  PetscFunctionBegin;
  PetscCall(GraftAIJGetParts(A, &parts));
  for (int part = 0; part < a->parts; part++) {
    PetscCall(BeginFilling(parts.blocks[part], &host));
    PetscCall(DownloadEntries(a, part, host.indices, host.values));
    PetscCall(EndFilling(parts.blocks[part], &host));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Assemble(Mat A)
{
  PetscFunctionBegin;
  PetscCall(MatSetOption(A, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatSetOption(A, MAT_NO_OFF_PROC_ENTRIES, PETSC_FALSE));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftAIJCreate(GraftSparse a, bool mpi, Mat *result)
{
  GraftScopeBegin(scope, a->device, "MatConvert");
  GraftAutoMat A          = NULL;
  PetscInt    *lengths[2] = {NULL, NULL};

  PetscFunctionBegin;
  GraftCallAgreed(a->comm, DownloadRowLengths(&scope, a, lengths));
  PetscCall(MatCreate(a->comm, &A));
  PetscCall(MatSetSizes(A, a->rows->n, a->columns->n, a->rows->N, a->columns->N));
  PetscCall(MatSetType(A, mpi ? MATMPIAIJ : MATSEQAIJ));
  PetscCall(MatSeqAIJSetPreallocation(A, 0, lengths[GRAFT_DIAGONAL]));
  PetscCall(MatMPIAIJSetPreallocation(A, 0, lengths[GRAFT_DIAGONAL], 0, lengths[GRAFT_OFF_DIAGONAL]));
  GraftCallAgreed(a->comm, FillBlocks(a, A));
  PetscCall(Assemble(A));
  *result = GraftTake(&A);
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

/* Moves the next entry of one list to another; `entries` counts those that each has passed. */
static void MoveEntry(GraftCsr *from, PetscInt column_offset, GraftCsr *to)
{
  to->indices[to->entries]  = from->indices[from->entries] + column_offset;
  to->values[to->entries++] = from->values[from->entries++];
}

static PetscErrorCode FillWithBothBlocks(GraftScope *scope, GraftSparse a, const PetscInt lengths[], const PetscInt off_lengths[], Mat A)
{
  const PetscInt first   = a->columns->rstart;
  GraftCsr       from[2] = {{0}, {0}}, *off = &from[GRAFT_OFF_DIAGONAL], all;

  PetscFunctionBegin;
  for (int part = 0; part < 2; part++) {
    PetscCall(GraftScopeNewHost(scope, a->blocks[part]->csr.entries, &from[part].indices));
    PetscCall(GraftScopeNewHost(scope, a->blocks[part]->csr.entries, &from[part].values));
    PetscCall(DownloadEntries(a, part, from[part].indices, from[part].values));
  }
  PetscCall(BeginFilling(A, &all));
  all.entries = 0;
  for (PetscInt row = 0; row < all.rows; row++) {
    const PetscInt off_end = off->entries + off_lengths[row];

    while (off->entries < off_end && off->indices[off->entries] < first) MoveEntry(off, 0, &all);
    for (PetscInt k = off_lengths[row]; k < lengths[row]; k++) MoveEntry(&from[GRAFT_DIAGONAL], first, &all);
    while (off->entries < off_end) MoveEntry(off, 0, &all);
  }
  PetscCall(EndFilling(A, &all));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftAIJCreateLocalRows(GraftSparse a, Mat *result)
{
  GraftScopeBegin(scope, a->device, "MatGetRow");
  GraftAutoMat A          = NULL;
  PetscInt    *lengths[2] = {NULL, NULL};

  PetscFunctionBegin;
  PetscCall(DownloadRowLengths(&scope, a, lengths));
  for (PetscInt row = 0; row < a->rows->n; row++) lengths[GRAFT_DIAGONAL][row] += lengths[GRAFT_OFF_DIAGONAL][row];
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, a->rows->n, a->columns->N, 0, lengths[GRAFT_DIAGONAL], &A));
  PetscCall(FillWithBothBlocks(&scope, a, lengths[GRAFT_DIAGONAL], lengths[GRAFT_OFF_DIAGONAL], A));
  PetscCall(Assemble(A));
  *result = GraftTake(&A);
  PetscFunctionReturn(PETSC_SUCCESS);
}
