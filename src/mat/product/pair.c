/* The product of two distributed matrices. */
#include "mat/product/product.h"
#include "sys/agree.h"

static PetscErrorCode CreateBlock(GraftProduct *product, int part, GraftBlock a, GraftBlock b, const GraftProductOptions *options,
                                  GraftBlock *c)
{
  GraftProductSize size;

  PetscFunctionBegin;
  PetscCall(GraftBlockCreate(product->device, a->csr.rows, b->csr.columns, c));
  GraftCallDevice(product->device, product->symbolic, &a->csr, &b->csr, options, &(*c)->csr, &size, &product->plans[part]);
  PetscCheck(size.entries <= GRAFT_INT_MAX, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The product has %lld entries on one rank, but this PETSc's indices allow %lld: use more ranks or 64-bit indices",
             (long long)size.entries, (long long)GRAFT_INT_MAX);
  PetscCall(GraftNew(product->device, size.entries, &(*c)->csr.values));
  product->products += size.products;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On the device: the numbers that A's ghosts get, after the columns that the rank owns. */
static PetscErrorCode NumberGhosts(GraftScope *scope, GraftSparse a, const GraftInt **numbers)
{
  PetscInt *on_host;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(scope, a->ghosts->count, &on_host));
  for (PetscInt k = 0; k < a->ghosts->count; k++) on_host[k] = a->columns->n + k;
  PetscCall(GraftScopeRead(scope, on_host, a->ghosts->count, numbers));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The remote rows with the columns of one block of C. Entries of the other block get column -1, which a merge leaves out. */
static PetscErrorCode CreateRemoteBlock(GraftScope *scope, const GraftRemoteRows *remote, PetscInt rows, PetscLayout columns,
                                        GraftGhosts ghosts, GraftBlock *block)
{
  GraftCsr host = {.rows = rows, .entries = remote->starts[rows], .starts = remote->starts};

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(scope, host.entries, &host.indices));
  if (ghosts) PetscCall(GraftGhostsLocate(ghosts, host.entries, remote->columns, host.indices));
  for (PetscInt e = 0; !ghosts && e < host.entries; e++) {
    host.indices[e] =
        remote->columns[e] >= columns->rstart && remote->columns[e] < columns->rend ? remote->columns[e] - columns->rstart : -1;
  }
  PetscCall(GraftBlockCreateFromHost(scope->device, &host, PETSC_FALSE, block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `ghosts` are C's, for its off-diagonal block, and NULL for its diagonal block. */
static PetscErrorCode Stack(GraftScope *scope, GraftProduct *product, GraftSparse a, GraftSparse b, GraftGhosts ghosts,
                            const GraftInt row_map[])
{
  const int      part    = ghosts ? GRAFT_OFF_DIAGONAL : GRAFT_DIAGONAL;
  GraftUnion    *stacked = &product->stacked[part];
  GraftPiece     own     = {.block = b->blocks[part]};
  GraftAutoBlock remote  = NULL;

  PetscFunctionBegin;
  if (ghosts) PetscCall(GraftSparseOffDiagonalPiece(scope, b, ghosts, &own));
  PetscCall(CreateRemoteBlock(scope, &product->remote, a->ghosts->count, b->columns, ghosts, &remote));
  PetscCall(GraftBlockMerge(a->columns->n + a->ghosts->count, ghosts ? ghosts->count : b->columns->n, own,
                            (GraftPiece){.block = remote, .row_map = row_map}, &stacked->block, &stacked->groups));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateLocalFactors(GraftProduct *product, GraftSparse a, GraftSparse b, GraftGhosts ghosts)
{
  GraftScopeBegin(scope, product->device, "MatProductSymbolic");
  GraftPiece outside = {.block = a->blocks[GRAFT_OFF_DIAGONAL]};

  PetscFunctionBegin;
  PetscCall(NumberGhosts(&scope, a, &outside.column_map));
  PetscCall(GraftBlockMerge(a->rows->n, a->columns->n + a->ghosts->count, (GraftPiece){.block = a->blocks[GRAFT_DIAGONAL]}, outside,
                            &product->joined.block, &product->joined.groups));
  PetscCall(Stack(&scope, product, a, b, NULL, outside.column_map));
  PetscCall(Stack(&scope, product, a, b, ghosts, outside.column_map));
  PetscCall(PetscFree(product->remote.columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static GraftBlock LeftFactor(const GraftProduct *product, GraftSparse a)
{
  return a->ghosts ? product->joined.block : a->blocks[GRAFT_DIAGONAL];
}

static GraftBlock RightFactor(const GraftProduct *product, GraftSparse b, int part)
{
  return b->ghosts ? product->stacked[part].block : b->blocks[GRAFT_DIAGONAL];
}

static PetscErrorCode CheckLayouts(GraftSparse a, GraftSparse b)
{
  PetscFunctionBegin;
  PetscCheck(a->columns->N == b->rows->N && a->columns->n == b->rows->n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "Cannot multiply a %" PetscInt_FMT "x%" PetscInt_FMT " matrix with %" PetscInt_FMT " local columns by a %" PetscInt_FMT
             "x%" PetscInt_FMT " matrix with %" PetscInt_FMT " local rows",
             a->rows->N, a->columns->N, a->columns->n, b->rows->N, b->columns->N, b->rows->n);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftProductCreate(GraftSparse a, GraftSparse b, const GraftProductOptions *options, GraftProduct *product, GraftSparse *c)
{
  GraftAutoBlock  diagonal     = NULL;
  GraftAutoBlock  off_diagonal = NULL;
  GraftAutoGhosts ghosts       = NULL;

  PetscFunctionBegin;
  *product = (GraftProduct){.device = a->device};
  GraftCallAgreed(a->comm, CheckLayouts(a, b));
  if (a->ghosts) {
    PetscCall(GraftRemoteRowsCreate(a, b, &product->remote));
    PetscCall(GraftGhostsUnite(b, product->remote.halo->ghosts.count, product->remote.columns, &ghosts));
    GraftCallAgreed(a->comm, CreateLocalFactors(product, a, b, ghosts));
  }
  for (int part = 0; part < a->parts; part++) {
    GraftBlock *block = part == GRAFT_DIAGONAL ? &diagonal : &off_diagonal;

    GraftCallAgreed(a->comm, CreateBlock(product, part, LeftFactor(product, a), RightFactor(product, b, part), options, block));
  }
  PetscCall(GraftSparseCreate(a->rows, b->columns, diagonal, off_diagonal, ghosts, c));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FillUnion(GraftUnion *whole, GraftBlock head, const PetscScalar tail[])
{
  return GraftBlockCombine(whole->block, GRAFT_COMBINE_LAST, &whole->groups, &(GraftValues){head->csr.values, tail, head->csr.entries});
}

PetscErrorCode GraftProductApply(GraftProduct *product, GraftSparse a, GraftSparse b, GraftSparse c)
{
  GraftHalo halo = product->remote.halo;

  PetscFunctionBegin;
  if (halo) {
    PetscCall(GraftRemoteRowsFetchBegin(&product->remote, b));
    PetscCall(FillUnion(&product->joined, a->blocks[GRAFT_DIAGONAL], a->blocks[GRAFT_OFF_DIAGONAL]->csr.values));
    PetscCall(GraftHaloFetchEnd(halo));
  }
  for (int part = 0; part < c->parts; part++) {
    if (halo) PetscCall(FillUnion(&product->stacked[part], b->blocks[part], halo->ghosts.values));
    GraftCallDevice(product->device, product->numeric, product->plans[part], &LeftFactor(product, a)->csr,
                    &RightFactor(product, b, part)->csr, &c->blocks[part]->csr);
    GraftBlockTouch(c->blocks[part]);
  }
  PetscCall(PetscLogFlops(2.0 * (PetscLogDouble)product->products));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void UnionDestroy(GraftDevice device, GraftUnion *whole)
{
  GraftBlockDestroy(&whole->block);
  GraftGroupsDestroy(device, &whole->groups);
}

void GraftProductDestroy(GraftProduct *product)
{
  for (int part = 0; part < 2; part++) {
    if (product->plans[part] && product->device->started) product->device->ops->product->destroy_plan(product->plans[part]);
    UnionDestroy(product->device, &product->stacked[part]);
  }
  UnionDestroy(product->device, &product->joined);
  GraftRemoteRowsDestroy(&product->remote);
  *product = (GraftProduct){0};
}
