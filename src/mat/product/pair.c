/* The product of two distributed matrices. */
#include "mat/product/product.h"
#include "sys/agree.h"

static PetscErrorCode CreateBlock(GraftProduct *product, int part, const GraftCsr *a, const GraftCsr *b, const GraftProductOptions *options,
                                  GraftBlock *c)
{
  GraftProductSize size;

  PetscFunctionBegin;
  PetscCall(GraftBlockCreate(product->device, a->rows, b->columns, c));
  GraftCallDevice(product->device, product->symbolic, a, b, options, &(*c)->csr, &size, &product->plans[part]);
  PetscCheck(size.entries <= GRAFT_INT_MAX, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The product has %lld entries on one rank, but this PETSc's indices allow %lld: use more ranks or 64-bit indices",
             (long long)size.entries, (long long)GRAFT_INT_MAX);
  PetscCall(GraftNew(product->device, size.entries, &(*c)->csr.values));
  product->products += size.products;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBlockCreateProduct(GraftBlock a, GraftBlock b, const GraftProductOptions *options, GraftBlock *c)
{
  __attribute__((cleanup(GraftProductDestroy))) GraftProduct product = {.device = a->device};

  PetscFunctionBegin;
  PetscCall(CreateBlock(&product, GRAFT_DIAGONAL, &a->csr, &b->csr, options, c));
  GraftCallDevice(a->device, product->numeric, product.plans[GRAFT_DIAGONAL], &a->csr, &b->csr, &(*c)->csr);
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
    host.indices[e] = GraftLayoutOwns(columns, remote->columns[e]) ? remote->columns[e] - columns->rstart : -1;
  }
  PetscCall(GraftBlockCreateFromHost(scope->device, &host, PETSC_FALSE, block));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* `ghosts` are C's. */
static PetscErrorCode ArrangeRemoteRows(GraftProduct *product, GraftSparse a, GraftSparse b, GraftGhosts ghosts)
{
  GraftScopeBegin(scope, product->device, "MatProductSymbolic");
  const PetscInt  rows = a->columns->n + a->ghosts->count;
  const GraftInt *row_map;
  GraftPiece      own;

  PetscFunctionBegin;
  PetscCall(NumberGhosts(&scope, a, &row_map));
  PetscCall(GraftSparseOffDiagonalPiece(&scope, b, ghosts, &own));
  PetscCall(GraftNewCopy(scope.device, &product->ghost_numbers, own.column_map, b->ghosts->count));
  for (int part = 0; part < 2; part++) {
    GraftRemoteBlock *arranged = &product->remote_blocks[part];
    GraftAutoBlock    remote   = NULL;

    PetscCall(CreateRemoteBlock(&scope, &product->remote, a->ghosts->count, b->columns, part == GRAFT_DIAGONAL ? NULL : ghosts, &remote));
    PetscCall(GraftBlockMerge(rows, part == GRAFT_DIAGONAL ? b->columns->n : ghosts->count,
                              (GraftPiece){.block = remote, .row_map = row_map}, (GraftPiece){0}, &arranged->block, &arranged->groups));
    PetscCall(GraftBlockMap(arranged->block, GRAFT_MAP_FILL, 0, NULL));
  }
  PetscCall(PetscFree(product->remote.columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void FreeCopy(GraftDevice device, GraftCsr *copy)
{
  GraftFree(device, &copy->starts);
  GraftFree(device, &copy->indices);
  GraftFree(device, &copy->values);
}

/* Fills a copy, after making it if there is none. It has the right block's rows. */
static PetscErrorCode Join(GraftDevice device, GraftJoin job, GraftCsr *copy)
{
  const PetscCount entries = (PetscCount)job.left.entries + job.right.entries;

  PetscFunctionBegin;
  PetscCheck(entries <= GRAFT_INT_MAX, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Joining %lld matrix entries on one rank needs a PETSc with 64-bit indices", (long long)entries);
  job.with_pattern = !copy->starts;
  if (job.with_pattern) {
    FreeCopy(device, copy);
    *copy = (GraftCsr){.rows = job.right.rows, .columns = job.first_right_column + job.right.columns, .entries = (GraftInt)entries};
    PetscCall(GraftNew(device, entries, &copy->indices));
    PetscCall(GraftNew(device, entries, &copy->values));
    PetscCall(GraftNew(device, (size_t)copy->rows + 1, &copy->starts));
  }
  job.whole = *copy;
  GraftCallDevice(device, sparse->join, &job);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode JoinLeft(GraftProduct *product, GraftSparse a)
{
  const GraftJoin job = {
      .left = a->blocks[GRAFT_DIAGONAL]->csr, .right = a->blocks[GRAFT_OFF_DIAGONAL]->csr, .first_right_column = a->columns->n};

  return Join(product->device, job, &product->joined);
}

static PetscErrorCode StackRight(GraftProduct *product, GraftSparse b, int part)
{
  GraftJoin job = {.left = b->blocks[part]->csr, .right = product->remote_blocks[part].block->csr};

  if (part == GRAFT_OFF_DIAGONAL) job.left_columns = product->ghost_numbers;
  return Join(product->device, job, &product->stacked[part]);
}

static PetscErrorCode CreateLocalFactors(GraftProduct *product, GraftSparse a, GraftSparse b, GraftGhosts ghosts)
{
  PetscFunctionBegin;
  PetscCall(ArrangeRemoteRows(product, a, b, ghosts));
  PetscCall(JoinLeft(product, a));
  for (int part = 0; part < 2; part++) PetscCall(StackRight(product, b, part));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const GraftCsr *LeftFactor(const GraftProduct *product, GraftSparse a)
{
  return a->ghosts ? &product->joined : &a->blocks[GRAFT_DIAGONAL]->csr;
}

static const GraftCsr *RightFactor(const GraftProduct *product, GraftSparse b, int part)
{
  return b->ghosts ? &product->stacked[part] : &b->blocks[GRAFT_DIAGONAL]->csr;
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

PetscErrorCode GraftProductApply(GraftProduct *product, GraftSparse a, GraftSparse b, GraftSparse c)
{
  GraftHalo halo = product->remote.halo;

  PetscFunctionBegin;
  if (halo) {
    PetscCall(GraftRemoteRowsFetchBegin(&product->remote, b));
    const PetscErrorCode error = JoinLeft(product, a);

    PetscCall(GraftHaloFetchEnd(halo));
    PetscCall(error);
  }
  for (int part = 0; part < c->parts; part++) {
    const GraftRemoteBlock *remote = &product->remote_blocks[part];

    if (halo) {
      PetscCall(GraftBlockCombine(remote->block, GRAFT_COMBINE_LAST, &remote->groups, &(GraftValues){.tail = halo->ghosts.values}));
      PetscCall(StackRight(product, b, part));
    }
    GraftCallDevice(product->device, product->numeric, product->plans[part], LeftFactor(product, a), RightFactor(product, b, part),
                    &c->blocks[part]->csr);
    GraftBlockTouch(c->blocks[part]);
  }
  PetscCall(PetscLogFlops(2.0 * (PetscLogDouble)product->products));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftProductShed(GraftProduct *product)
{
  FreeCopy(product->device, &product->joined);
  for (int part = 0; part < 2; part++) FreeCopy(product->device, &product->stacked[part]);
}

void GraftProductDestroy(GraftProduct *product)
{
  for (int part = 0; part < 2; part++) {
    if (product->plans[part] && product->device->started) product->device->ops->product->destroy_plan(product->plans[part]);
    GraftBlockDestroy(&product->remote_blocks[part].block);
    GraftGroupsDestroy(product->device, &product->remote_blocks[part].groups);
  }
  GraftProductShed(product);
  GraftFree(product->device, &product->ghost_numbers);
  GraftRemoteRowsDestroy(&product->remote);
  *product = (GraftProduct){0};
}
