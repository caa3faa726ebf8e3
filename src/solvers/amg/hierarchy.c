/* Building the levels, and bringing them up to date with new values. */
#include "solvers/amg/amg.h"
#include "vec/vec.h"

/* New values that change the count of strong entries by more than this part need new aggregates. */
static const PetscReal strength_drift = 0.25;
/* So do those that scale one diagonal entry this many times as much as another, if they leave any entry weak. */
static const PetscReal most_contrast = 30;

/* From here on aggregates differ so much in size that the full threshold would leave many nodes alone. */
enum { FIRST_LOOSE_LEVEL = 2 };

static void DropPlans(GraftLevel *level)
{
  GraftProductDestroy(&level->inner);
  GraftProductDestroy(&level->outer);
  GraftSparseDestroy(&level->partial);
}

void GraftHierarchyClear(GraftHierarchy *hierarchy)
{
  for (GraftLevel *level = hierarchy->levels; level < hierarchy->levels + GRAFT_MOST_LEVELS; level++) {
    PetscScalar **arrays[] = {&level->modes.values, &level->inverse, &level->work, &level->b, &level->x};
    GraftSparse  *sparse[] = {&level->a, &level->prolongator, &level->restrictor, &level->direct};

    DropPlans(level);
    for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(arrays); k++) GraftFree(hierarchy->device, arrays[k]);
    for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(sparse); k++) GraftSparseDestroy(sparse[k]);
    *level = (GraftLevel){0};
  }
  GraftFree(hierarchy->device, &hierarchy->sizes);
  hierarchy->count   = 0;
  hierarchy->failure = NULL;
}

/* Local. */
static PetscErrorCode AllocateVectors(GraftLevel *level, bool finest)
{
  PetscScalar **arrays[] = {&level->inverse, &level->work, &level->b, &level->x};

  PetscFunctionBegin;
  for (int k = 0; k < (finest ? 2 : 4); k++) PetscCall(GraftNew(level->a->device, level->a->rows->n, arrays[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void MakeLean(GraftSparse a)
{
  for (int part = 0; part < a->parts; part++) a->blocks[part]->is_lean = PETSC_TRUE;
}

/* Local. */
static PetscErrorCode AllocateValues(GraftSparse a)
{
  PetscFunctionBegin;
  for (int part = 0; part < a->parts; part++) PetscCall(GraftNew(a->device, a->blocks[part]->csr.entries, &a->blocks[part]->csr.values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* R A P, making the plans if there are none. */
static PetscErrorCode FormProduct(GraftLevel *level, GraftSparse *coarse)
{
  GraftSparse a = level->a;

  PetscFunctionBegin;
  if (*coarse) GraftCallAgreed(a->comm, AllocateValues(level->partial));
  else PetscCall(GraftProductCreate(a, level->prolongator, &level->products, &level->inner, &level->partial));
  GraftCallAgreed(a->comm, GraftProductApply(&level->inner, a, level->prolongator, level->partial));
  GraftProductShed(&level->inner);
  if (!*coarse) PetscCall(GraftProductCreate(level->restrictor, level->partial, &level->products, &level->outer, coarse));
  GraftCallAgreed(a->comm, GraftProductApply(&level->outer, level->restrictor, level->partial, *coarse));
  GraftProductShed(&level->outer);
  for (int part = 0; part < a->parts; part++) GraftFree(a->device, &level->partial->blocks[part]->csr.values);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The sizes of a coarse level wait in its right-hand side. */
static PetscErrorCode FormCoarse(GraftLevel *level, const PetscScalar sizes[], GraftLevel *next)
{
  const bool    is_new = !next->a;
  GraftSizesJob job    = {0};

  PetscFunctionBegin;
  PetscCall(FormProduct(level, &next->a));
  if (is_new) GraftCallAgreed(level->a->comm, AllocateVectors(next, false));
  job.coarse = next->b;
  GraftSparseGetBlocks(level->restrictor, job.blocks);
  PetscCall(GraftSparseFetchColumns(level->restrictor, sizes, job.fine));
  GraftCallDevice(level->a->device, multigrid->restrict_sizes, &job);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsSmall(const GraftHierarchy *hierarchy, const GraftLevel *level)
{
  return level->a->rows->N <= hierarchy->options.coarse_rows;
}

static PetscReal ThresholdOf(const GraftHierarchy *hierarchy, PetscInt index)
{
  return hierarchy->options.threshold / (index < FIRST_LOOSE_LEVEL ? 1 : 2);
}

static PetscErrorCode SetUpSolver(GraftHierarchy *hierarchy, PetscInt index, PetscScalar sizes[])
{
  GraftLevel    *level  = &hierarchy->levels[index];
  const PetscInt degree = hierarchy->options.degree;

  PetscFunctionBegin;
  PetscCall(GraftLevelSetUpSmoother(level, IsSmall(hierarchy, level) ? 0 : degree, index == 0, sizes));
  if (PetscIsInfOrNanReal(level->largest)) hierarchy->failure = "the matrix has a zero on its diagonal, or an entry that is not finite";
  else if (IsSmall(hierarchy, level)) PetscCall(GraftLevelInvert(level, sizes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only products that are small beside the finest matrix may list their terms, so the lists add little to the memory held. */
static GraftProductOptions ChooseProducts(GraftSparse finest)
{
  const size_t terms = PetscMin(finest->blocks[GRAFT_DIAGONAL]->csr.entries / 16, GRAFT_LISTED_TERMS / 2);

  return (GraftProductOptions){GRAFT_PROBE_QUADRATIC, GRAFT_COUNT_ESTIMATE, SIZE_MAX, terms};
}

PetscErrorCode GraftHierarchyBuild(GraftHierarchy *hierarchy, GraftSparse a)
{
  GraftScopeBegin(scope, a->device, "PCSetUp");
  GraftMultigridOptions options = hierarchy->options;
  GraftLevel           *level   = hierarchy->levels;
  PetscScalar          *sizes;

  PetscFunctionBegin;
  hierarchy->pattern = GraftSparsePattern(a);
  level->a           = GraftSparseReference(a);
  level->stride      = 1;
  GraftCallAgreed(a->comm, AllocateVectors(level, true));
  GraftCallAgreed(a->comm, GraftNew(a->device, a->rows->n, &hierarchy->sizes));
  sizes = hierarchy->sizes;
  for (PetscInt index = 0;; index++, level++) {
    hierarchy->count = index + 1;
    level->products  = ChooseProducts(a);
    PetscCall(SetUpSolver(hierarchy, index, sizes));
    if (hierarchy->failure || level->direct || hierarchy->count == GRAFT_MOST_LEVELS) break;
    options.threshold = ThresholdOf(hierarchy, index);
    PetscCall(GraftLevelCoarsen(level, &options, level + 1));
    if (index > 0 || level->modes.count > 1) GraftFree(a->device, &level->modes.values);
    if (!level->prolongator) break;
    PetscCall(FormCoarse(level, sizes, level + 1));
    if (!hierarchy->options.reuse) DropPlans(level);
    MakeLean(level->prolongator);
    MakeLean(level->restrictor);
    MakeLean(level[1].a);
    sizes = level[1].b;
  }
  if (!hierarchy->levels[0].partial) GraftFree(a->device, &hierarchy->sizes);
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The largest of some numbers over others. */
static PetscErrorCode FindLargestQuotient(GraftSparse a, const PetscScalar x[], const PetscScalar y[], PetscReal *largest)
{
  PetscScalar local;

  PetscFunctionBegin;
  GraftCallDevice(a->device, vector->reduce, GRAFT_REDUCE_MAX_QUOTIENT, (size_t)a->rows->n, 1, x, y, &local);
  *largest = PetscRealPart(local);
  PetscCall(GraftMaxOverRanks(a->comm, largest));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A jump that appears or moves turns few entries weak, but spoils the aggregates that straddle it. It shows in the diagonal. */
static PetscErrorCode CheckFinest(const GraftHierarchy *hierarchy, const PetscScalar sizes[], bool *serves)
{
  const GraftLevel *level = hierarchy->levels;
  PetscInt64        strong, entries;
  PetscReal         growth, shrinkage;

  PetscFunctionBegin;
  PetscCall(GraftLevelCountStrong(level, ThresholdOf(hierarchy, 0), &strong));
  PetscCall(GraftSparseCountEntries(level->a, &entries));
  *serves =
      PetscAbsReal((PetscReal)(strong - level->strong_entries)) <= strength_drift * (PetscReal)PetscMax(strong, level->strong_entries);
  if (!*serves || (strong == entries && GraftLevelIsScalar(level))) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(FindLargestQuotient(level->a, sizes, hierarchy->sizes, &growth));
  PetscCall(FindLargestQuotient(level->a, hierarchy->sizes, sizes, &shrinkage));
  *serves = growth * shrinkage <= most_contrast;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Rows that the smoother solved alone have no aggregate, and may need one once their diagonal dominates less, as when a time step grows.
   That changes the spectrum. */
static PetscErrorCode RefreshCoarse(GraftHierarchy *hierarchy, PetscInt index, const PetscScalar finer_sizes[], bool *serves)
{
  GraftLevel     *level   = &hierarchy->levels[index];
  const PetscReal largest = level->largest;
  PetscInt64      strong;

  PetscFunctionBegin;
  PetscCall(FormCoarse(level - 1, finer_sizes, level));
  PetscCall(SetUpSolver(hierarchy, index, level->b));
  *serves = !hierarchy->failure;
  if (!*serves || level->direct || level->largest <= 1.001 * largest) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftLevelCountStrong(level, ThresholdOf(hierarchy, index), &strong));
  *serves = (PetscReal)(strong - level->strong_entries) <= strength_drift * (PetscReal)strong;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The prolongators stay as they are. */
PetscErrorCode GraftHierarchyRefresh(GraftHierarchy *hierarchy, GraftSparse a, bool *done)
{
  GraftScopeBegin(scope, a->device, "PCSetUp");
  GraftLevel  *level = hierarchy->levels;
  PetscScalar *sizes;
  bool         differs;

  PetscFunctionBegin;
  *done = false;
  if (hierarchy->count < 2 || hierarchy->failure || !level->partial) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftOnAnyRank(a->comm, GraftSparsePattern(a) != hierarchy->pattern, &differs));
  if (differs) PetscFunctionReturn(PETSC_SUCCESS);
  GraftSparseReplace(&level->a, a);
  GraftCallAgreed(a->comm, GraftScopeNew(&scope, a->rows->n, &sizes));
  PetscCall(SetUpSolver(hierarchy, 0, sizes));
  if (hierarchy->failure) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CheckFinest(hierarchy, sizes, done));
  for (PetscInt index = 1; index < hierarchy->count && *done; index++) {
    PetscCall(RefreshCoarse(hierarchy, index, index == 1 ? sizes : hierarchy->levels[index - 1].b, done));
  }
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}
