/* Runs contractions of one plan: stages the tiles that need it, multiplies, and moves staged results into place. */
#include "tile/contract.h"

/* A longer list goes in parts. */
enum { MOST_STAGED_BYTES = 1 << 28, MOST_PRODUCTS = 1 << 15, STAGE_ALIGNMENT = 256 };

typedef struct {
  const GraftLabels   *labels;
  GraftContractionPlan plan;
  GraftDevice          device;
  GraftScalarType      type;
  PetscComplex         a;
  bool                 accumulate;
} Job;

/* For each role, the arrays of some contractions' tiles, and those that the products use. They differ for a staged role. */
typedef struct {
  size_t count;
  void **own[TILE_ROLES], **used[TILE_ROLES];
} Arrays;

static size_t StagedBytes(const Job *job, int role)
{
  const size_t bytes = job->plan.roles[role].is_staged ? job->plan.roles[role].entries * GraftScalarBytes(job->type) : 0;

  return (bytes + STAGE_ALIGNMENT - 1) / STAGE_ALIGNMENT * STAGE_ALIGNMENT;
}

static PetscErrorCode OpenTiles(GraftTileWork *work, const Job *job, const GraftContraction list[], bool accumulate, Arrays *arrays)
{
  void **lists;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(&work->scope, arrays->count * 2 * TILE_ROLES, &lists));
  for (int role = 0; role < TILE_ROLES; role++) {
    const GraftAccess result_access = accumulate ? GRAFT_UPDATE : GRAFT_WRITE;
    const size_t      staged_bytes  = StagedBytes(job, role);
    char             *stage         = NULL;

    arrays->own[role]  = lists + arrays->count * 2 * (size_t)role;
    arrays->used[role] = arrays->own[role] + arrays->count;
    if (staged_bytes > 0) PetscCall(GraftScopeNew(&work->scope, arrays->count * staged_bytes, &stage));
    for (size_t k = 0; k < arrays->count; k++) {
      PetscCall(GraftTileOpen(work, list[k].tiles[role], role == TILE_W ? result_access : GRAFT_READ));
      arrays->own[role][k]  = list[k].tiles[role]->storage.on_device;
      arrays->used[role][k] = stage ? stage + k * staged_bytes : arrays->own[role][k];
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Move(const Job *job, const Arrays *arrays, int role, GraftPermuteTerms terms)
{
  void **from = role == TILE_W ? arrays->used[role] : arrays->own[role];
  void **to   = role == TILE_W ? arrays->own[role] : arrays->used[role];

  PetscFunctionBegin;
  if (!job->plan.roles[role].is_staged) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscLogEventBegin(graft_tile_events.permute, 0, 0, 0, 0));
  GraftCallDevice(job->device, permute_of[job->type]->permute, &job->plan.roles[role].move, &terms, arrays->count, (const void **)from, to);
  PetscCall(PetscLogEventEnd(graft_tile_events.permute, 0, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyEntries(const Job *job, const Arrays *arrays)
{
  PetscFunctionBegin;
  for (size_t k = 0; k < arrays->count; k++) {
    const GraftEntries w = {job->device, job->type, job->plan.products, arrays->used[TILE_W][k]};

    PetscCall(GraftEntriesMap(&w, GRAFT_MAP_MULTIPLY, &(GraftMapOperands){.x = arrays->used[TILE_X][k], .y = arrays->used[TILE_Y][k]}));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyListed(const Job *job, const GraftGemm *gemm, size_t count, void **const matrices[TILE_ROLES])
{
  const void **a = (const void **)matrices[job->plan.left], **b = (const void **)matrices[job->plan.right];

  PetscFunctionBegin;
  if (count == 1) GraftCallDevice(job->device, dense_of[job->type]->gemm, gemm, a[0], b[0], matrices[TILE_W][0]);
  else GraftCallDevice(job->device, dense_of[job->type]->gemm_batch, gemm, count, a, b, matrices[TILE_W]);
  PetscCall(GraftLogScalarFlops(job->type, count * gemm->m * gemm->n * gemm->k, 1, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyMatrices(GraftScope *scope, const Job *job, const Arrays *arrays, bool accumulate)
{
  const size_t products = job->plan.products, total = arrays->count * products, most = PetscMin(total, MOST_PRODUCTS);
  GraftGemm    gemm = job->plan.gemm;
  void       **matrices[TILE_ROLES];

  PetscFunctionBegin;
  gemm.alpha = job->a;
  gemm.beta  = accumulate && !job->plan.roles[TILE_W].is_staged;
  if (products == 1) PetscFunctionReturn(MultiplyListed(job, &gemm, total, arrays->used));
  for (int role = 0; role < TILE_ROLES; role++) PetscCall(GraftScopeNewHost(scope, most, &matrices[role]));
  for (size_t first = 0; first < total; first += most) {
    const size_t count = PetscMin(most, total - first);

    for (int role = 0; role < TILE_ROLES; role++) {
      for (size_t k = 0; k < count; k++) {
        const size_t offset = GraftWalkOffset(&job->plan.roles[role].matrices, (unsigned)((first + k) % products));

        matrices[role][k] = (char *)arrays->used[role][(first + k) / products] + offset * GraftScalarBytes(job->type);
      }
    }
    PetscCall(MultiplyListed(job, &gemm, count, matrices));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Run(const Job *job, size_t count, const GraftContraction list[])
{
  const GraftTile *first      = list[0].tiles;
  Arrays           arrays     = {.count = count};
  bool             accumulate = false;

  PetscFunctionBegin;
  for (size_t k = 0; k < count && job->accumulate && !accumulate; k++) accumulate = !GraftTileIsZero(list[k].tiles[TILE_W]);
  GraftTileWorkBegin(work, first[TILE_W], job->labels->operation);
  PetscCall(GraftTileWorkStart(&work, GraftTileChooseStream(first[TILE_X], first[TILE_Y], first[TILE_W])));
  PetscCall(OpenTiles(&work, job, list, accumulate, &arrays));
  PetscCall(Move(job, &arrays, TILE_X, (GraftPermuteTerms){.a = 1, .conjugate = job->labels->conjugate[TILE_X]}));
  PetscCall(Move(job, &arrays, TILE_Y, (GraftPermuteTerms){.a = 1, .conjugate = job->labels->conjugate[TILE_Y]}));
  if (job->plan.is_entrywise) PetscCall(MultiplyEntries(job, &arrays));
  else PetscCall(MultiplyMatrices(&work.scope, job, &arrays, accumulate));
  PetscCall(Move(job, &arrays, TILE_W, (GraftPermuteTerms){.a = job->plan.is_entrywise ? job->a : 1, .accumulate = accumulate}));
  for (size_t k = 0; k < count; k++) GraftTileWritten(list[k].tiles[TILE_W]);
  PetscCall(GraftTileWorkEnd(&work));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftContractAlike(const GraftLabels *labels, PetscComplex a, bool accumulate, size_t count, const GraftContraction list[])
{
  GraftTile x = list[0].tiles[TILE_X];
  GraftTile y = list[0].tiles[TILE_Y];
  size_t    extents[MOST_LABELS];
  size_t    staged_bytes = 1; /* it is a divisor */
  Job       job;

  PetscFunctionBegin;
  if (a == 0 || x->count == 0 || y->count == 0) {
    for (size_t k = 0; k < count && !accumulate; k++) GraftTileSetToZero(list[k].tiles[TILE_W]);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  job = (Job){.labels = labels, .device = x->device, .type = x->type, .a = a, .accumulate = accumulate};
  GraftLabelsGetExtents(labels, x, y, extents);
  PetscCall(GraftPlanContraction(labels, extents, x->type, GraftResultIsOperand(list), &job.plan));
  for (int role = 0; role < TILE_ROLES; role++) staged_bytes += StagedBytes(&job, role);
  const size_t most = PetscMax(1, MOST_STAGED_BYTES / staged_bytes);

  for (size_t first = 0; first < count; first += most) PetscCall(Run(&job, PetscMin(most, count - first), list + first));
  PetscFunctionReturn(PETSC_SUCCESS);
}
