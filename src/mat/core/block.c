#include "mat/core/block.h"

static PetscInt64 NextStamp(void)
{
  static PetscInt64 stamp;

  return ++stamp;
}

void GraftBlockTouch(GraftBlock block)
{
  block->version = NextStamp();
}

PetscErrorCode GraftBlockCreate(GraftDevice device, PetscInt rows, PetscInt columns, GraftBlock *block)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(block));
  **block = (struct _n_GraftBlock){.device = device, .csr = {.rows = rows, .columns = columns}, .pattern = NextStamp(), .references = 1};
  GraftBlockTouch(*block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

GraftBlock GraftBlockReference(GraftBlock block)
{
  if (block) block->references++;
  return block;
}

void GraftBlockDropTranspose(GraftBlock block) // NOLINT(misc-no-recursion): one level deep
{
  GraftBlockDestroy(&block->transpose);
  GraftFree(block->device, &block->transpose_order);
}

void GraftBlockDestroy(GraftBlock *handle) // NOLINT(misc-no-recursion)
{
  GraftBlock block = *handle;

  *handle = NULL;
  if (!block || --block->references > 0) return;
  if (block->plan && block->device->started) block->device->ops->sparse->destroy_plan(block->plan);
  if (block->sweeps.plan && block->device->started) block->device->ops->sweep->destroy_plan(block->sweeps.plan);
  GraftFree(block->device, &block->sweeps.inverse);
  GraftBlockDropTranspose(block);
  GraftFree(block->device, &block->diagonal);
  if (!block->borrowed) {
    GraftFree(block->device, &block->csr.starts);
    GraftFree(block->device, &block->csr.indices);
    GraftFree(block->device, &block->csr.values);
  }
  (void)PetscFree(block);
}

PetscErrorCode GraftBlockUploadValues(GraftBlock block, const PetscScalar values[])
{
  PetscFunctionBegin;
  if (block->borrowed) block->csr.values = (PetscScalar *)values;
  else if (values) PetscCall(GraftUpload(block->device, block->csr.values, values, block->csr.entries));
  else PetscCall(GraftDeviceFill(block->device, block->csr.values, block->csr.entries, 1));
  GraftBlockTouch(block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockCreateFromHost(GraftDevice device, const GraftCsr *host, PetscBool may_borrow, GraftBlock *result)
{
  GraftAutoBlock block = NULL;

  PetscFunctionBegin;
  PetscCall(GraftBlockCreate(device, host->rows, host->columns, &block));
  block->borrowed    = (PetscBool)(may_borrow && device->ops->host_memory && host->values);
  block->csr.entries = host->entries;
  if (block->borrowed) {
    block->csr = *host;
  } else {
    PetscCall(GraftNewFromHost(device, &block->csr.starts, host->starts, (size_t)host->rows + 1));
    PetscCall(GraftNewFromHost(device, &block->csr.indices, host->indices, host->entries));
    PetscCall(GraftNew(device, host->entries, &block->csr.values));
    PetscCall(GraftBlockUploadValues(block, host->values));
  }
  *result = GraftBlockReference(block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockCreateFromCoordinates(GraftDevice device, PetscInt rows, PetscInt columns, const GraftCoordinates *coordinates,
                                               GraftBlock *result, GraftGroups *groups)
{
  GraftAutoBlock block = NULL;

  PetscFunctionBegin;
  PetscCall(GraftBlockCreate(device, rows, columns, &block));
  GraftCallDevice(device, sparse->compress, coordinates, &block->csr, groups);
  const PetscErrorCode error = GraftNew(device, block->csr.entries, &block->csr.values);

  if (error) GraftGroupsDestroy(device, groups);
  PetscCall(error);
  *result = GraftBlockReference(block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockDuplicate(GraftBlock original, PetscBool copy_values, GraftBlock *result)
{
  const GraftCsr *from   = &original->csr;
  GraftDevice     device = original->device;
  GraftAutoBlock  block  = NULL;

  PetscFunctionBegin;
  PetscCall(GraftBlockCreate(device, from->rows, from->columns, &block));
  block->pattern     = original->pattern;
  block->csr.entries = from->entries;
  PetscCall(GraftNewCopy(device, &block->csr.starts, from->starts, (size_t)from->rows + 1));
  PetscCall(GraftNewCopy(device, &block->csr.indices, from->indices, from->entries));
  PetscCall(GraftNew(device, from->entries, &block->csr.values));
  PetscCall(GraftBlockMap(block, copy_values ? GRAFT_MAP_COPY : GRAFT_MAP_FILL, 0, from->values));
  *result = GraftBlockReference(block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockMap(GraftBlock block, GraftMap map, PetscScalar a, const PetscScalar x[])
{
  PetscScalar           *values   = block->csr.values;
  const GraftMapOperands operands = {.a = a, .x = x ? x : values, .y = values};

  PetscFunctionBegin;
  GraftCallDevice(block->device, vector->map, map, (size_t)block->csr.entries, &operands, values);
  GraftBlockTouch(block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockGather(GraftBlock block, const GraftInt order[], const PetscScalar from[])
{
  PetscFunctionBegin;
  GraftCallDevice(block->device, index->gather, block->csr.entries, order, from, block->csr.values);
  GraftBlockTouch(block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockCombine(GraftBlock block, GraftCombine how, const GraftGroups *groups, const GraftValues *values)
{
  PetscFunctionBegin;
  GraftCallDevice(block->device, index->combine, how, groups, 1, values, NULL, block->csr.values);
  GraftBlockTouch(block);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockMakePlan(GraftBlock block)
{
  PetscFunctionBegin;
  if (!block->plan) GraftCallDevice(block->device, sparse->create_plan, &block->csr, block->is_lean, &block->plan);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockMultiply(GraftBlock block, const PetscScalar x[], const PetscScalar y[], PetscScalar z[])
{
  PetscFunctionBegin;
  if (block->csr.rows == 0 || (block->csr.entries == 0 && y == z)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftBlockMakePlan(block));
  GraftCallDevice(block->device, sparse->multiply, block->plan, &block->csr, block->version, x, y, z);
  PetscCall(PetscLogFlops(2.0 * block->csr.entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockCreateTranspose(GraftBlock block, GraftBlock *result, GraftInt **order)
{
  const GraftCsr *a         = &block->csr;
  GraftDevice     device    = block->device;
  GraftAutoBlock  transpose = NULL;

  PetscFunctionBegin;
  PetscCall(GraftBlockCreate(device, a->columns, a->rows, &transpose));
  transpose->csr.entries = a->entries;
  PetscCall(GraftNew(device, (size_t)a->columns + 1, &transpose->csr.starts));
  PetscCall(GraftNew(device, a->entries, &transpose->csr.indices));
  /* The new block keeps the order until nothing can fail, and its values wait for the sort's work space to be released. */
  PetscCall(GraftNew(device, a->entries, &transpose->transpose_order));
  GraftCallDevice(device, sparse->transpose, a, &transpose->csr, transpose->transpose_order);
  PetscCall(GraftNew(device, a->entries, &transpose->csr.values));
  *order                     = transpose->transpose_order;
  transpose->transpose_order = NULL;
  *result                    = GraftBlockReference(transpose);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockGetTranspose(GraftBlock block, GraftBlock *transpose)
{
  PetscFunctionBegin;
  if (!block->transpose) {
    PetscCall(GraftBlockCreateTranspose(block, &block->transpose, &block->transpose_order));
    block->transpose_version = 0;
  }
  if (block->transpose_version != block->version) PetscCall(GraftBlockGather(block->transpose, block->transpose_order, block->csr.values));
  block->transpose_version = block->version;
  *transpose               = block->transpose;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockFindDiagonal(GraftBlock block)
{
  PetscFunctionBegin;
  if (block->knows_diagonal) PetscFunctionReturn(PETSC_SUCCESS);
  if (!block->diagonal) PetscCall(GraftNew(block->device, block->csr.rows, &block->diagonal));
  GraftCallDevice(block->device, sparse->find_diagonal, &block->csr, block->diagonal, &block->missing);
  block->knows_diagonal = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ListCoordinates(GraftPiece piece, GraftInt rows[], GraftInt columns[])
{
  const GraftCsr *a      = &piece.block->csr;
  GraftDevice     device = piece.block->device;

  PetscFunctionBegin;
  GraftCallDevice(device, sparse->expand_rows, a, rows);
  PetscCall(GraftCopy(device, columns, a->indices, a->entries));
  if (piece.row_map) GraftCallDevice(device, index->renumber, a->entries, piece.row_map, rows);
  if (piece.column_map) GraftCallDevice(device, index->renumber, a->entries, piece.column_map, columns);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockMerge(PetscInt rows, PetscInt columns, GraftPiece first, GraftPiece second, GraftBlock *merged,
                               GraftGroups *groups)
{
  GraftScopeBegin(scope, first.block->device, "GraftBlockMerge");
  const PetscInt   split = first.block->csr.entries;
  const PetscCount count = (PetscCount)split + (second.block ? second.block->csr.entries : 0);
  GraftInt        *all_rows, *all_columns;

  PetscFunctionBegin;
  PetscCheck(count <= GRAFT_INT_MAX, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Merging %lld matrix entries on one rank needs a PETSc with 64-bit indices", (long long)count);
  PetscCall(GraftScopeNew(&scope, count, &all_rows));
  PetscCall(GraftScopeNew(&scope, count, &all_columns));
  PetscCall(ListCoordinates(first, all_rows, all_columns));
  if (count > split) PetscCall(ListCoordinates(second, all_rows + split, all_columns + split));
  const GraftCoordinates coordinates = {.count = (GraftInt)count, .rows = all_rows, .columns = all_columns};

  PetscCall(GraftBlockCreateFromCoordinates(scope.device, rows, columns, &coordinates, merged, groups));
  PetscFunctionReturn(PETSC_SUCCESS);
}
