/* Assembly from coordinates, and the transpose, whose off-diagonal block is such an assembly. */
#include "mat/core/sparse.h"
#include "sys/agree.h"

/* The coordinates that have reached this rank, on the host: local rows, or -1, and global columns. */
typedef struct {
  PetscInt        count;
  const PetscInt *rows, *columns;
} Arrivals;

/* Those of them in the off-diagonal block, and where they stand among all. */
typedef struct {
  PetscInt count, *rows, *columns, *positions;
} Outliers;

static PetscErrorCode CheckColumns(PetscLayout layout, PetscCount count, const PetscInt i[], const PetscInt j[])
{
  PetscFunctionBegin;
  PetscCheck(j || count == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The list of column indices is NULL");
  for (PetscCount k = 0; k < count; k++) {
    PetscCheck(j[k] < layout->N || i[k] < 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
               "Entry %lld has column index %" PetscInt_FMT ", out of range for size %" PetscInt_FMT, (long long)k, j[k], layout->N);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Receive(GraftScope *scope, const GraftRoute *route, PetscLayout layout, const PetscInt i[], const PetscInt j[],
                              Arrivals *arrivals)
{
  PetscInt *rows, *columns;

  PetscFunctionBegin;
  *arrivals = (Arrivals){GraftRouteArrivals(route), i, j};
  if (layout->size == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftRouteLocalize(scope, route, layout, i, &rows));
  PetscCall(GraftRouteSendIntegers(scope, route, j, &columns));
  *arrivals = (Arrivals){arrivals->count, rows, columns};
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsOutlier(const Arrivals *arrivals, PetscLayout columns, PetscInt k)
{
  const PetscInt column = arrivals->columns[k];

  return arrivals->rows[k] >= 0 && column >= 0 && !GraftLayoutOwns(columns, column);
}

static PetscErrorCode ListOutliers(GraftScope *scope, const Arrivals *arrivals, PetscLayout columns, Outliers *outliers)
{
  PetscInt count = 0;

  PetscFunctionBegin;
  for (PetscInt k = 0; k < arrivals->count; k++) count += IsOutlier(arrivals, columns, k);
  PetscCall(GraftScopeNewHost(scope, count, &outliers->rows));
  PetscCall(GraftScopeNewHost(scope, count, &outliers->columns));
  PetscCall(GraftScopeNewHost(scope, count, &outliers->positions));
  for (PetscInt k = 0; outliers->count < count; k++) {
    if (!IsOutlier(arrivals, columns, k)) continue;
    outliers->rows[outliers->count]        = arrivals->rows[k];
    outliers->columns[outliers->count]     = arrivals->columns[k];
    outliers->positions[outliers->count++] = k;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The coordinates are on the host. */
static PetscErrorCode Compress(GraftDevice device, PetscInt rows, PetscInt columns, GraftCoordinates coordinates, GraftBlock *block,
                               GraftGroups *groups)
{
  GraftScopeBegin(scope, device, "MatSetPreallocationCOO");

  PetscFunctionBegin;
  PetscCall(GraftScopeRead(&scope, coordinates.rows, coordinates.count, &coordinates.rows));
  PetscCall(GraftScopeRead(&scope, coordinates.columns, coordinates.count, &coordinates.columns));
  PetscCall(GraftBlockCreateFromCoordinates(device, rows, columns, &coordinates, block, groups));
  PetscCall(GraftBlockMap(*block, GRAFT_MAP_FILL, 0, NULL));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CompressOutliers(GraftScope *scope, PetscInt rows, GraftGhosts ghosts, Outliers *outliers, GraftBlock *block,
                                       GraftGroups *groups)
{
  const GraftCoordinates coordinates = {.count = outliers->count, .rows = outliers->rows, .columns = outliers->columns};
  const GraftInt        *positions;

  PetscFunctionBegin;
  PetscCall(GraftGhostsLocate(ghosts, outliers->count, outliers->columns, outliers->columns));
  PetscCall(Compress(scope->device, rows, ghosts->count, coordinates, block, groups));
  PetscCall(GraftScopeRead(scope, outliers->positions, outliers->count, &positions));
  GraftCallDevice(scope->device, index->renumber, outliers->count, positions, groups->members);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftAssemblyCreate(GraftDevice device, PetscLayout rows, PetscLayout columns, PetscCount count, const PetscInt i[],
                                   const PetscInt j[], PetscBool local_only, GraftAssembly *result, GraftSparse *a)
{
  GraftScopeBegin(scope, device, "MatSetPreallocationCOO");
  GraftAutoAssembly assembly     = NULL;
  GraftAutoBlock    diagonal     = NULL;
  GraftAutoBlock    off_diagonal = NULL;
  GraftAutoGhosts   ghosts       = NULL;
  Arrivals          arrivals;
  Outliers          outliers = {0};

  PetscFunctionBegin;
  PetscCall(PetscNew(&assembly));
  assembly->references = 1;
  PetscCall(GraftRouteCreate(device, rows, count, i, local_only, "row", &assembly->route));
  GraftCallAgreed(rows->comm, CheckColumns(columns, count, i, j));
  PetscCall(Receive(&scope, &assembly->route, rows, i, j, &arrivals));
  const GraftCoordinates all = {arrivals.count, arrivals.rows, arrivals.columns, columns->rstart};

  GraftCallAgreed(rows->comm, Compress(device, rows->n, columns->n, all, &diagonal, &assembly->groups[GRAFT_DIAGONAL]));
  if (rows->size > 1) {
    GraftCallAgreed(rows->comm, ListOutliers(&scope, &arrivals, columns, &outliers));
    PetscCall(GraftGhostsCreate(device, columns, outliers.count, outliers.columns, &ghosts));
    GraftCallAgreed(rows->comm, CompressOutliers(&scope, rows->n, ghosts, &outliers, &off_diagonal, &assembly->groups[GRAFT_OFF_DIAGONAL]));
  }
  PetscCall(GraftSparseCreate(rows, columns, diagonal, off_diagonal, ghosts, a));
  assembly->pattern = GraftSparsePattern(*a);
  *result           = GraftAssemblyReference(assembly);
  PetscFunctionReturn(PETSC_SUCCESS);
}

GraftAssembly GraftAssemblyReference(GraftAssembly assembly)
{
  if (assembly) assembly->references++;
  return assembly;
}

void GraftAssemblyDestroy(GraftAssembly *handle)
{
  GraftAssembly assembly = *handle;

  *handle = NULL;
  if (!assembly || --assembly->references > 0) return;
  GraftGroupsDestroy(assembly->route.device, &assembly->groups[GRAFT_DIAGONAL]);
  GraftGroupsDestroy(assembly->route.device, &assembly->groups[GRAFT_OFF_DIAGONAL]);
  (void)GraftRouteDestroy(&assembly->route);
  (void)PetscFree(assembly);
}

PetscErrorCode GraftAssemblyApply(GraftAssembly assembly, const PetscScalar values[], InsertMode mode, GraftSparse a)
{
  const GraftCombine how = mode == ADD_VALUES ? GRAFT_COMBINE_ADD : GRAFT_COMBINE_SUM;
  GraftValues        arrived;

  PetscFunctionBegin;
  PetscCall(GraftRouteSend(&assembly->route, values, &arrived));
  for (int part = 0; part < a->parts; part++) PetscCall(GraftBlockCombine(a->blocks[part], how, &assembly->groups[part], &arrived));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ListOffDiagonal(GraftScope *scope, GraftSparse a, PetscInt *rows[], PetscInt *columns[])
{
  const GraftCsr *csr = &a->blocks[GRAFT_OFF_DIAGONAL]->csr;
  GraftInt       *rows_on_device;

  PetscFunctionBegin;
  PetscCall(GraftScopeNew(scope, csr->entries, &rows_on_device));
  PetscCall(GraftScopeNewHost(scope, csr->entries, rows));
  PetscCall(GraftScopeNewHost(scope, csr->entries, columns));
  GraftCallDevice(a->device, sparse->expand_rows, csr, rows_on_device);
  PetscCall(GraftDownload(a->device, *rows, rows_on_device, csr->entries));
  PetscCall(GraftDownload(a->device, *columns, csr->indices, csr->entries));
  for (PetscInt e = 0; e < csr->entries; e++) {
    (*rows)[e] += a->rows->rstart;
    (*columns)[e] = a->ghosts->columns[(*columns)[e]];
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The pattern of the off-diagonal block goes by way of the host; it is of the size of the halo. */
static PetscErrorCode TransposeOffDiagonal(GraftSparse a, GraftAssembly *assembly, GraftSparse *transpose)
{
  GraftScopeBegin(scope, a->device, "MatTranspose");
  const PetscInt count = a->blocks[GRAFT_OFF_DIAGONAL]->csr.entries;
  PetscInt      *rows = NULL, *columns = NULL;

  PetscFunctionBegin;
  GraftCallAgreed(a->comm, ListOffDiagonal(&scope, a, &rows, &columns));
  PetscCall(GraftAssemblyCreate(a->device, a->columns, a->rows, count, columns, rows, PETSC_FALSE, assembly, transpose));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftTranspositionCreate(GraftSparse a, GraftTransposition *plan, GraftSparse *transpose)
{
  GraftAutoBlock  diagonal = NULL;
  GraftAutoSparse rest     = NULL;

  PetscFunctionBegin;
  *plan = (GraftTransposition){.device = a->device};
  GraftCallAgreed(a->comm, GraftBlockCreateTranspose(a->blocks[GRAFT_DIAGONAL], &diagonal, &plan->order));
  if (a->ghosts) PetscCall(TransposeOffDiagonal(a, &plan->off_diagonal, &rest));
  PetscCall(GraftSparseCreate(a->columns, a->rows, diagonal, rest ? rest->blocks[GRAFT_OFF_DIAGONAL] : NULL, rest ? rest->ghosts : NULL,
                              transpose));
  plan->patterns[0] = GraftSparsePattern(a);
  plan->patterns[1] = GraftSparsePattern(*transpose);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftTranspositionApply(const GraftTransposition *plan, GraftSparse a, GraftSparse transpose)
{
  GraftAssembly assembly = plan->off_diagonal;
  GraftValues   arrived;

  PetscFunctionBegin;
  PetscCall(GraftBlockGather(transpose->blocks[GRAFT_DIAGONAL], plan->order, a->blocks[GRAFT_DIAGONAL]->csr.values));
  if (!assembly) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftRouteSend(&assembly->route, a->blocks[GRAFT_OFF_DIAGONAL]->csr.values, &arrived));
  PetscCall(GraftBlockCombine(transpose->blocks[GRAFT_OFF_DIAGONAL], GRAFT_COMBINE_LAST, &assembly->groups[GRAFT_OFF_DIAGONAL], &arrived));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftTranspositionDestroy(GraftTransposition *plan)
{
  GraftFree(plan->device, &plan->order);
  GraftAssemblyDestroy(&plan->off_diagonal);
  *plan = (GraftTransposition){0};
}
