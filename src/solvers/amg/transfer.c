/* From a level's aggregates to its prolongator and restrictor.

   To gather a coarse level, the first of each run of ranks owns the aggregates of all. They keep their global numbers, and for the
   others the tentative prolongator is simply the off-diagonal block. The products then move everything else. */
#include "solvers/amg/amg.h"

/* A coarse level must have less than this part of the rows. */
static const PetscReal least_progress = 0.8;

PetscErrorCode GraftTentativeFill(GraftDevice device, GraftTentativeJob *job, GraftCsr *t)
{
  PetscFunctionBegin;
  PetscCheck(t->rows <= GRAFT_INT_MAX / job->count, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "%" PetscInt_FMT " rows on one rank, with %" PetscInt_FMT " modes, need a PETSc with 64-bit indices", t->rows, job->count);
  PetscCall(GraftNew(device, (size_t)t->rows + 1, &t->starts));
  job->tentative = *t;
  GraftCallDevice(device, multigrid->count_tentative, job);
  GraftCallDevice(device, sparse->sum_lengths, t->rows, t->starts, &t->entries);
  PetscCall(GraftNew(device, t->entries, &t->indices));
  PetscCall(GraftNew(device, t->entries, &t->values));
  job->tentative = *t;
  GraftCallDevice(device, multigrid->fill_tentative, job);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The coarse rows that this rank's aggregates make, and who owns them. */
typedef struct {
  PetscLayout layout;
  PetscInt    first, count;
  bool        is_owner;
} Share;

static void ShareDestroy(Share *share)
{
  (void)PetscLayoutDestroy(&share->layout);
}

/* Aggregates that stall may find partners once their ranks are merged. Without a layout, coarsening has ended. */
static PetscErrorCode ShareOut(const GraftLevel *level, const GraftMultigridOptions *options, GraftLevel *next, Share *share)
{
  GraftScopeBegin(scope, level->a->device, "PCSetUp");
  PetscLayout fine  = level->a->rows;
  PetscInt64  total = 0, owned = 0;
  PetscInt   *counts;
  PetscMPIInt rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(fine->comm, &rank));
  GraftCallAgreed(fine->comm, GraftScopeNewHost(&scope, fine->size, &counts));
  PetscCallMPI(MPI_Allgather(&share->count, 1, MPIU_INT, counts, 1, MPIU_INT, fine->comm));
  for (PetscMPIInt other = 0; other < fine->size; other++) total += counts[other];
  const bool stalls = (PetscReal)total > least_progress * fine->N;

  if (total == 0 || total > GRAFT_INT_MAX || (stalls && level->stride >= fine->size)) PetscFunctionReturn(PETSC_SUCCESS);
  next->stride = stalls ? 2 * level->stride : level->stride;
  while (next->stride < fine->size && total < (PetscInt64)options->rank_rows * ((fine->size - 1) / next->stride + 1)) next->stride *= 2;
  share->is_owner = rank % next->stride == 0;
  for (PetscMPIInt other = 0; other < fine->size; other++) {
    if (other < rank) share->first += counts[other];
    if (other / next->stride * next->stride == rank) owned += counts[other];
  }
  PetscCall(PetscLayoutCreateFromSizes(fine->comm, (PetscInt)owned, (PetscInt)total, 1, &share->layout));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool NeedsCoarseModes(const GraftLevel *level)
{
  return level->modes.count > 1 && level->modes.are_given;
}

/* Local. A rank that does not own its coarse rows still holds their modes, for a while. */
static PetscErrorCode CreateOwnBlock(const GraftLevel *level, const GraftInt aggregates[], const Share *share, GraftModes *coarse,
                                     GraftBlock *block)
{
  GraftDevice       device = level->a->device;
  const GraftModes *modes  = &level->modes;
  const PetscInt    rows = level->a->rows->n, columns = share->is_owner ? share->layout->n : share->count;
  GraftTentativeJob job = {.aggregates = aggregates, .block_size = modes->block_size, .count = modes->count, .modes = modes->values};
  GraftGrouping     grouping;

  PetscFunctionBegin;
  *coarse = (GraftModes){.block_size = modes->count, .count = modes->count, .are_given = NeedsCoarseModes(level)};
  PetscCall(GraftBlockCreate(device, rows, columns, block));
  PetscCall(GraftTentativeFill(device, &job, &(*block)->csr));
  if (!coarse->are_given) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftNew(device, (size_t)columns * modes->count, &coarse->values));
  PetscCall(GraftDeviceFill(device, coarse->values, (PetscCount)columns * modes->count, 0));
  PetscCall(GraftGroupingCreate(device, rows / modes->block_size, aggregates, share->count / modes->count, &grouping));
  job.members              = grouping.groups;
  job.coarse_modes         = coarse->values;
  job.coarse_rows          = columns;
  const GraftStatus status = device->ops->multigrid->orthogonalize(&job);

  GraftGroupingDestroy(device, &grouping);
  GraftCheckStatus(device, status);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateGhosts(GraftDevice device, const Share *share, GraftGhosts *ghosts)
{
  GraftScopeBegin(scope, device, "PCSetUp");
  const PetscInt count = share->is_owner ? 0 : share->count;
  PetscInt      *columns;

  PetscFunctionBegin;
  GraftCallAgreed(share->layout->comm, GraftScopeNewHost(&scope, count, &columns));
  for (PetscInt k = 0; k < count; k++) columns[k] = share->first + k;
  PetscCall(GraftGhostsCreate(device, share->layout, count, columns, ghosts));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateEmptyBlock(GraftDevice device, PetscInt rows, GraftBlock *block)
{
  PetscFunctionBegin;
  PetscCall(GraftBlockCreate(device, rows, 0, block));
  PetscCall(GraftNew(device, (size_t)rows + 1, &(*block)->csr.starts));
  GraftCallDevice(device, runtime->set_bytes, (*block)->csr.starts, 0, ((size_t)rows + 1) * sizeof(GraftInt));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SendModesToOwners(GraftHalo halo, const Share *share, GraftModes *modes)
{
  const size_t rows = share->is_owner ? share->layout->n : share->count;

  PetscFunctionBegin;
  GraftCallAgreed(halo->comm, GraftHaloPrepareReturn(halo));
  for (PetscInt k = 0; k < modes->count; k++) {
    PetscScalar *mode = rows > 0 ? modes->values + k * rows : NULL;

    PetscCall(GraftCopy(halo->device, halo->ghosts.values, mode, halo->ghosts.count));
    PetscCall(GraftHaloReturnBegin(halo));
    PetscCall(GraftHaloReturnEnd(halo, mode));
    GraftCallDevice(halo->device, runtime->wait, );
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateTentative(const GraftLevel *level, const GraftInt aggregates[], const Share *share, GraftModes *coarse_modes,
                                      GraftSparse *tentative)
{
  GraftSparse     a      = level->a;
  GraftAutoBlock  own    = NULL;
  GraftAutoBlock  empty  = NULL;
  GraftAutoGhosts ghosts = NULL;

  PetscFunctionBegin;
  GraftCallAgreed(a->comm, CreateOwnBlock(level, aggregates, share, coarse_modes, &own));
  if (a->ghosts) {
    GraftCallAgreed(a->comm, CreateEmptyBlock(a->device, a->rows->n, &empty));
    PetscCall(CreateGhosts(a->device, share, &ghosts));
    if (coarse_modes->are_given) PetscCall(SendModesToOwners(ghosts->halo, share, coarse_modes));
  }
  PetscCall(GraftSparseCreate(a->rows, share->layout, share->is_owner ? own : empty, share->is_owner ? empty : own, ghosts, tentative));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateProlongator(GraftLevel *level, const GraftMultigridOptions *options, GraftLevel *next)
{
  GraftScopeBegin(scope, level->a->device, "PCSetUp");
  __attribute__((cleanup(ShareDestroy))) Share               share      = {0};
  __attribute__((cleanup(GraftProductDestroy))) GraftProduct product    = {0};
  GraftAutoSparse                                            filtered   = NULL;
  GraftAutoSparse                                            tentative  = NULL;
  GraftInt                                                  *aggregates = NULL;

  PetscFunctionBegin;
  PetscCall(GraftLevelFilter(level, options->threshold, &filtered));
  PetscCall(GraftSparseCountEntries(filtered, &level->strong_entries));
  GraftCallAgreed(level->a->comm, GraftLevelAggregate(&scope, level, options->threshold, filtered, &aggregates, &share.count));
  share.count *= level->modes.count;
  PetscCall(ShareOut(level, options, next, &share));
  if (!share.layout) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CreateTentative(level, aggregates, &share, &next->modes, &tentative));
  PetscCall(GraftProductCreate(filtered, tentative, &level->products, &product, &level->prolongator));
  GraftCallAgreed(level->a->comm, GraftProductApply(&product, filtered, tentative, level->prolongator));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftLevelCoarsen(GraftLevel *level, const GraftMultigridOptions *options, GraftLevel *next)
{
  __attribute__((cleanup(GraftTranspositionDestroy))) GraftTransposition transposition = {0};

  PetscFunctionBegin;
  PetscCall(CreateProlongator(level, options, next));
  if (!level->prolongator) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftTranspositionCreate(level->prolongator, &transposition, &level->restrictor));
  PetscCall(GraftTranspositionApply(&transposition, level->prolongator, level->restrictor));
  if (PetscDefined(USE_COMPLEX)) PetscCall(GraftSparseMap(level->restrictor, GRAFT_MAP_CONJUGATE, 0, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}
