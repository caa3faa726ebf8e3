/* The strong entries of a level, and the aggregates that they give. An aggregate never spans ranks. */
#include "solvers/amg/amg.h"

/* Of the step that smooths the prolongator, times the estimate of the spectrum, which errs on the high side. */
static const PetscReal damping = 1.5;

static PetscErrorCode DescribeStrength(const GraftLevel *level, PetscReal threshold, GraftStrengthJob *job)
{
  PetscFunctionBegin;
  *job = (GraftStrengthJob){
      .inverse = level->inverse, .is_signed = GraftLevelIsScalar(level), .threshold = GraftLevelIsScalar(level) ? threshold : 0};
  job->damping = damping / level->largest;
  GraftSparseGetBlocks(level->a, job->blocks);
  if (GraftLevelIsScalar(level) && level->modes.are_given) PetscCall(GraftSparseFetchColumns(level->a, level->modes.values, job->mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Local. Blocks that have only their starts, unless they are to be filled. */
static PetscErrorCode KeepStrong(GraftDevice device, GraftStrengthJob job, int parts, bool fill, GraftBlock kept[])
{
  GraftScopeBegin(scope, device, "PCSetUp");
  const PetscInt rows = job.blocks[0].rows;

  PetscFunctionBegin;
  PetscCall(GraftScopeNew(&scope, rows, &job.cutoffs));
  for (int part = 0; part < parts; part++) {
    PetscCall(GraftBlockCreate(device, rows, job.blocks[part].columns, &kept[part]));
    PetscCall(GraftNew(device, (size_t)rows + 1, &kept[part]->csr.starts));
    job.kept[part] = kept[part]->csr;
  }
  GraftCallDevice(device, multigrid->count_strong, &job);
  for (int part = 0; part < parts; part++) {
    GraftCsr *csr = &kept[part]->csr;

    GraftCallDevice(device, sparse->sum_lengths, rows, csr->starts, &csr->entries);
    if (fill) PetscCall(GraftNew(device, csr->entries, &csr->indices));
    if (fill && job.inverse) PetscCall(GraftNew(device, csr->entries, &csr->values));
    job.kept[part] = *csr;
  }
  if (fill) GraftCallDevice(device, multigrid->filter, &job);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void DestroyBlocks(GraftBlock (*blocks)[2])
{
  for (int part = 0; part < 2; part++) GraftBlockDestroy(&(*blocks)[part]);
}

static PetscErrorCode FindStrong(const GraftLevel *level, PetscReal threshold, bool fill, GraftSparse *strong)
{
  __attribute__((cleanup(DestroyBlocks))) GraftBlock kept[2] = {NULL, NULL};
  GraftSparse                                        a       = level->a;
  GraftStrengthJob                                   job;

  PetscFunctionBegin;
  PetscCall(DescribeStrength(level, threshold, &job));
  GraftCallAgreed(a->comm, KeepStrong(a->device, job, a->parts, fill, kept));
  PetscCall(GraftSparseCreate(a->rows, a->columns, kept[0], kept[1], a->ghosts, strong));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftLevelFilter(const GraftLevel *level, PetscReal threshold, GraftSparse *filtered)
{
  return FindStrong(level, threshold, true, filtered);
}

PetscErrorCode GraftLevelCountStrong(const GraftLevel *level, PetscReal threshold, PetscInt64 *count)
{
  GraftAutoSparse strong = NULL;

  PetscFunctionBegin;
  PetscCall(FindStrong(level, threshold, false, &strong));
  PetscCall(GraftSparseCountEntries(strong, count));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Local. The matrix with a one in each row, in the column of its node. */
static PetscErrorCode CreateNodeMap(GraftDevice device, PetscInt rows, PetscInt block_size, GraftBlock *map)
{
  GraftTentativeJob job = {.block_size = block_size, .count = 1};

  PetscFunctionBegin;
  PetscCall(GraftBlockCreate(device, rows, rows / block_size, map));
  PetscCall(GraftTentativeFill(device, &job, &(*map)->csr));
  PetscCall(GraftBlockMap(*map, GRAFT_MAP_FILL, 1, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Local. For each pair of nodes, the sum of |a_ij|^2 / |a_ii a_jj| over their block, which no scaling of the unknowns changes. */
static PetscErrorCode MeasureBlocks(const GraftLevel *level, GraftBlock *measures)
{
  GraftScopeBegin(scope, level->a->device, "PCSetUp");
  GraftBlock     block   = level->a->blocks[GRAFT_DIAGONAL];
  GraftAutoBlock squares = NULL;
  GraftAutoBlock map     = NULL;
  GraftAutoBlock halves  = NULL;
  GraftBlock     transpose;

  PetscFunctionBegin;
  GraftCallDevice(scope.device, vector->map, GRAFT_MAP_SQRT_ABS, (size_t)block->csr.rows, &(GraftMapOperands){.x = level->inverse},
                  level->work);
  PetscCall(GraftBlockDuplicate(block, PETSC_FALSE, &squares));
  PetscCall(GraftBlockMap(squares, GRAFT_MAP_ABS, 0, block->csr.values));
  GraftCallDevice(scope.device, sparse->scale, &squares->csr, level->work, level->work);
  PetscCall(GraftBlockMap(squares, GRAFT_MAP_MULTIPLY, 0, NULL));
  PetscCall(CreateNodeMap(scope.device, block->csr.rows, level->modes.block_size, &map));
  PetscCall(GraftBlockCreateProduct(squares, map, &level->products, &halves));
  GraftBlockDestroy(&squares);
  PetscCall(GraftBlockGetTranspose(map, &transpose));
  PetscCall(GraftBlockCreateProduct(transpose, halves, &level->products, measures));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateNodeGraph(const GraftLevel *level, PetscReal threshold, GraftBlock *graph)
{
  GraftAutoBlock measures = NULL;

  PetscFunctionBegin;
  PetscCall(MeasureBlocks(level, &measures));
  PetscCall(KeepStrong(measures->device, (GraftStrengthJob){.blocks = {measures->csr}, .threshold = PetscSqr(threshold)}, 1, true, graph));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChooseRoots(GraftDevice device, const GraftAggregateJob *job)
{
  PetscScalar some_undecided = job->graph.rows > 0;

  PetscFunctionBegin;
  GraftCallDevice(device, multigrid->draw_keys, job);
  while (some_undecided != 0) {
    GraftCallDevice(device, multigrid->choose_roots, job);
    GraftCallDevice(device, vector->reduce, GRAFT_REDUCE_SUM, 1, 1, job->some_undecided, NULL, &some_undecided);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftLevelAggregate(GraftScope *outer, const GraftLevel *level, PetscReal threshold, GraftSparse filtered,
                                   GraftInt **aggregates, PetscInt *count)
{
  GraftScopeBegin(scope, outer->device, "PCSetUp");
  GraftBlock     strong = filtered->blocks[GRAFT_DIAGONAL];
  GraftAutoBlock graph  = GraftLevelIsScalar(level) ? GraftBlockReference(strong) : NULL;
  const size_t   nodes  = strong->csr.rows / level->modes.block_size;

  PetscFunctionBegin;
  PetscCheck(nodes < INT32_MAX, PETSC_COMM_SELF, PETSC_ERR_SUP, "Multigrid allows 2^31 nodes a rank, not %zu: use more ranks", nodes);
  if (!graph) PetscCall(CreateNodeGraph(level, threshold, &graph));
  GraftAggregateJob job = {.graph = graph->csr, .row_starts = strong->csr.starts, .block_size = level->modes.block_size};

  PetscCall(GraftScopeNew(&scope, nodes, &job.keys));
  PetscCall(GraftScopeNew(&scope, nodes, &job.nearby));
  PetscCall(GraftScopeNew(&scope, nodes + 1, &job.roots));
  PetscCall(GraftScopeNew(&scope, nodes, &job.near));
  PetscCall(GraftScopeNew(&scope, 1, &job.some_undecided));
  PetscCall(GraftScopeNew(outer, nodes, &job.all));
  PetscCall(ChooseRoots(scope.device, &job));
  GraftCallDevice(scope.device, sparse->sum_lengths, (GraftInt)nodes, job.roots, count);
  GraftCallDevice(scope.device, multigrid->join_roots, &job);
  *aggregates = job.all;
  PetscFunctionReturn(PETSC_SUCCESS);
}
