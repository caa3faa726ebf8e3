/* What MatGetFactor() gives for PETSc's own ILU and ICC of a matrix on a GPU. It holds a factor on the device where that is the same as
   PETSc's, and otherwise PETSc's own, which is not computed before it is needed. */
#include "mat/resident/resident.h"
#include "mat/sweep/sweep.h"
#include "sys/cleanup.h"

typedef PetscErrorCode Factory(Mat, MatFactorType, Mat *);

typedef struct {
  GraftFactor   on_device;
  Mat           on_host;
  const char   *obstacle;     /* why the host's factor is the one in use */
  bool          is_ruled_out; /* the obstacle lasts as long as the pattern */
  bool          host_has_pattern;
  IS            rows, columns; /* these three are the arguments of the symbolic phase */
  MatFactorInfo info;
} Mat_Factor;

static Factory *stock_factory, *resident_factory;
static PetscErrorCode (*stock_natural_ordering)(Mat, MatOrderingType, IS *, IS *);

static Mat_Factor *FactorOf(Mat F)
{
  return (Mat_Factor *)F->data;
}

static void CopyError(Mat from, Mat to)
{
  to->factorerrortype             = from->factorerrortype;
  to->factorerror_zeropivot_value = from->factorerror_zeropivot_value;
  to->factorerror_zeropivot_row   = from->factorerror_zeropivot_row;
}

/* The host's operations are called directly, so that PETSc logs each once. */
static PetscErrorCode AnalyzeOnHost(Mat F, Mat A)
{
  Mat_Factor *f = FactorOf(F);

  PetscFunctionBegin;
  if (f->host_has_pattern) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftMatAsAIJ(A, "Factorization", &A));
  PetscCall(MatSetErrorIfFailure(f->on_host, F->erroriffailure));
  if (f->on_device.symmetric) PetscUseTypeMethod(f->on_host, iccfactorsymbolic, A, f->rows, &f->info);
  else PetscUseTypeMethod(f->on_host, ilufactorsymbolic, A, f->rows, f->columns, &f->info);
  f->host_has_pattern = true;
  CopyError(f->on_host, F);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FactorOnHost(Mat F, Mat A, const MatFactorInfo *info)
{
  Mat_Factor     *f                = FactorOf(F);
  const PetscBool error_if_failure = A->erroriffailure;

  PetscFunctionBegin;
  PetscCall(AnalyzeOnHost(F, A));
  PetscCall(GraftMatAsAIJ(A, "Factorization", &A));
  PetscCall(MatSetErrorIfFailure(A, error_if_failure));
  CopyError(F, f->on_host);
  if (f->on_device.symmetric) PetscUseTypeMethod(f->on_host, choleskyfactornumeric, A, info);
  else PetscUseTypeMethod(f->on_host, lufactornumeric, A, info);
  CopyError(f->on_host, F);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatFactorNumeric_Graft(Mat F, Mat A, const MatFactorInfo *given)
{
  MatFactorInfo info = *given;
  Mat_Factor   *f    = FactorOf(F);
  GraftDevice   device;

  PetscFunctionBegin;
  F->assembled = PETSC_FALSE;
  PetscCall(GraftMatRestoreShift(A, &info));
  PetscCall(GraftMatSweepDevice(A, &device));
  if (!f->is_ruled_out && !device) f->obstacle = "matrix on the host";
  if (!f->is_ruled_out && device) {
    PetscCall(GraftFactorCompute(&f->on_device, device, A, &info, &f->obstacle));
    f->is_ruled_out = !f->on_device.sparse->blocks[GRAFT_DIAGONAL]->sweeps.plan;
  }
  if (f->obstacle) {
    GraftFactorEmpty(&f->on_device);
    PetscCall(PetscInfo(F, "Factoring on the host: %s\n", f->obstacle));
    PetscCall(FactorOnHost(F, A, &info));
  }
  F->assembled = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KeepOrdering(IS ordering, IS *kept, PetscBool *is_natural)
{
  PetscFunctionBegin;
  PetscCall(PetscObjectReference((PetscObject)ordering));
  PetscCall(ISDestroy(kept));
  *kept       = ordering;
  *is_natural = PETSC_FALSE;
  if (ordering) PetscCall(ISIdentity(ordering, is_natural));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatILUFactorSymbolic_Graft(Mat F, Mat A, IS rows, IS columns, const MatFactorInfo *info)
{
  Mat_Factor *f = FactorOf(F);
  PetscBool   natural_rows, natural_columns;

  PetscFunctionBegin;
  GraftFactorEmpty(&f->on_device);
  PetscCall(KeepOrdering(rows, &f->rows, &natural_rows));
  PetscCall(KeepOrdering(columns, &f->columns, &natural_columns));
  if (f->host_has_pattern) {
    PetscCall(MatDestroy(&f->on_host));
    PetscCall(stock_factory(A, F->factortype, &f->on_host));
  }
  f->info             = *info;
  f->host_has_pattern = false;
  f->obstacle         = NULL;
  if (!natural_rows || !natural_columns) f->obstacle = "reordered";
  if (info->levels > 0) f->obstacle = "levels of fill";
  if (A->rmap->n != A->cmap->n) f->obstacle = "not square";
  f->is_ruled_out = f->obstacle != NULL;
  if (f->is_ruled_out) PetscCall(AnalyzeOnHost(F, A));
  F->assembled                  = PETSC_FALSE;
  F->ops->lufactornumeric       = f->on_device.symmetric ? NULL : MatFactorNumeric_Graft;
  F->ops->choleskyfactornumeric = f->on_device.symmetric ? MatFactorNumeric_Graft : NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatICCFactorSymbolic_Graft(Mat F, Mat A, IS order, const MatFactorInfo *info)
{
  return MatILUFactorSymbolic_Graft(F, A, order, order, info);
}

/* Returns from an operation that falls to the host's factor. */
#define RETURN_IF_ON_HOST(F, name, operation, ...) \
  do { \
    PetscCheck((F)->assembled, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "%s() needs the numeric factorization first", name); \
    if (FactorOf(F)->obstacle) { \
      GraftCountObstacle(name, FactorOf(F)->obstacle); \
      PetscUseTypeMethod(FactorOf(F)->on_host, operation, __VA_ARGS__); \
      PetscFunctionReturn(PETSC_SUCCESS); \
    } \
  } while (0)

static PetscErrorCode MatSolve_Graft(Mat F, Vec b, Vec x)
{
  PetscFunctionBegin;
  RETURN_IF_ON_HOST(F, "MatSolve", solve, b, x);
  PetscCall(GraftFactorSolve(&FactorOf(F)->on_device, false, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSolveTranspose_Graft(Mat F, Vec b, Vec x)
{
  PetscFunctionBegin;
  RETURN_IF_ON_HOST(F, "MatSolveTranspose", solvetranspose, b, x);
  PetscCall(GraftFactorSolve(&FactorOf(F)->on_device, true, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatForwardSolve_Graft(Mat F, Vec b, Vec x)
{
  PetscFunctionBegin;
  RETURN_IF_ON_HOST(F, "MatForwardSolve", forwardsolve, b, x);
  PetscCall(GraftFactorSolveHalf(&FactorOf(F)->on_device, GRAFT_FORWARD, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatBackwardSolve_Graft(Mat F, Vec b, Vec x)
{
  PetscFunctionBegin;
  RETURN_IF_ON_HOST(F, "MatBackwardSolve", backwardsolve, b, x);
  PetscCall(GraftFactorSolveHalf(&FactorOf(F)->on_device, GRAFT_BACKWARD, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonal_GraftFactor(Mat F, Vec pivots)
{
  PetscFunctionBegin;
  RETURN_IF_ON_HOST(F, "MatGetDiagonal", getdiagonal, pivots);
  PetscCall(GraftSparseGetDiagonal(FactorOf(F)->on_device.sparse, pivots));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A symmetric factor counts one triangle, as PETSc's does. */
static PetscErrorCode MatGetInfo_GraftFactor(Mat F, MatInfoType type, MatInfo *info)
{
  const Mat_Factor *f = FactorOf(F);

  PetscFunctionBegin;
  if (f->obstacle && f->host_has_pattern) PetscFunctionReturn(MatGetInfo(f->on_host, type, info));
  const PetscLogDouble entries = f->on_device.sparse ? (PetscLogDouble)f->on_device.sparse->blocks[GRAFT_DIAGONAL]->csr.entries : 0;

  *info         = (MatInfo){.block_size = 1, .fill_ratio_given = f->info.fill, .fill_ratio_needed = 1};
  info->nz_used = info->nz_allocated = f->on_device.symmetric && entries > 0 ? (entries + (PetscLogDouble)F->rmap->n) / 2 : entries;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc shows only a summary of a factor. */
static PetscErrorCode MatView_GraftFactor(Mat F, PetscViewer viewer)
{
  const Mat_Factor *f = FactorOf(F);

  PetscFunctionBegin;
  if (!F->assembled) PetscFunctionReturn(PETSC_SUCCESS);
  if (f->obstacle) PetscFunctionReturn(PetscViewerASCIIPrintf(viewer, "on the host: %s\n", f->obstacle));
  GraftBlock           block = f->on_device.sparse->blocks[GRAFT_DIAGONAL];
  const GraftSweepOps *ops   = block->device->ops->sweep;

  PetscCall(PetscViewerASCIIPrintf(viewer, "on device %s: %" PetscInt_FMT " dependency levels forward, %" PetscInt_FMT " backward\n",
                                   block->device->name, ops->count_levels(block->sweeps.plan, GRAFT_FORWARD),
                                   ops->count_levels(block->sweeps.plan, GRAFT_BACKWARD)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatFactorGetSolverType_Graft(PETSC_UNUSED Mat F, MatSolverType *type)
{
  *type = MATSOLVERPETSC;
  return PETSC_SUCCESS;
}

static PetscErrorCode MatDestroy_GraftFactor(Mat F)
{
  Mat_Factor *f = FactorOf(F);

  PetscFunctionBegin;
  GraftFactorEmpty(&f->on_device);
  PetscCall(MatDestroy(&f->on_host));
  PetscCall(ISDestroy(&f->rows));
  PetscCall(ISDestroy(&f->columns));
  PetscCall(PetscObjectComposeFunction((PetscObject)F, "MatFactorGetSolverType_C", NULL));
  PetscCall(PetscFree(F->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void SetOperations(Mat F, bool symmetric)
{
  F->ops->destroy        = MatDestroy_GraftFactor;
  F->ops->solve          = MatSolve_Graft;
  F->ops->solvetranspose = MatSolveTranspose_Graft;
  F->ops->getdiagonal    = MatGetDiagonal_GraftFactor;
  F->ops->getinfo        = MatGetInfo_GraftFactor;
  F->ops->view           = MatView_GraftFactor;
  if (symmetric) {
    F->ops->iccfactorsymbolic = MatICCFactorSymbolic_Graft;
    F->ops->forwardsolve      = MatForwardSolve_Graft;
    F->ops->backwardsolve     = MatBackwardSolve_Graft;
  } else {
    F->ops->ilufactorsymbolic = MatILUFactorSymbolic_Graft;
  }
}

static PetscErrorCode GetHostFactor(Mat A, MatFactorType type, Mat *result)
{
  GraftAutoMat F = NULL;

  PetscFunctionBegin;
  if (GraftIsResident(A)) PetscFunctionReturn(resident_factory(A, type, result));
  PetscCall(stock_factory(A, type, &F));
  if (F && GraftMatIsNamed(A)) PetscCall(GraftInterceptFactor(F));
  *result = GraftTake(&F);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Takes a reference to the stock factor. */
static PetscErrorCode CreateAround(Mat on_host, Mat A, MatFactorType type, Mat *result)
{
  GraftAutoMat F = NULL;
  Mat_Factor  *f;

  PetscFunctionBegin;
  PetscCall(MatCreate(PetscObjectComm((PetscObject)A), &F));
  PetscCall(PetscNew(&f));
  *f                = (Mat_Factor){.on_device = {.symmetric = type == MAT_FACTOR_ICC}, .on_host = on_host};
  F->data           = f;
  F->factortype     = type;
  F->preallocated   = PETSC_TRUE;
  F->canuseordering = PETSC_TRUE;
  SetOperations(F, f->on_device.symmetric);
  PetscCall(PetscObjectReference((PetscObject)on_host));
  PetscCall(PetscObjectChangeTypeName((PetscObject)F, GRAFT_FACTOR_TYPE));
  PetscCall(GraftLayoutCopy(A->rmap, &F->rmap));
  PetscCall(GraftLayoutCopy(A->cmap->n == A->rmap->n ? A->cmap : A->rmap, &F->cmap));
  PetscCall(MatSetVecType(F, A->defaultvectype));
  PetscCall(PetscStrallocpy(MATORDERINGNATURAL, (char **)&F->preferredordering[type]));
  PetscCall(PetscFree(F->solvertype));
  PetscCall(PetscStrallocpy(MATSOLVERPETSC, &F->solvertype));
  PetscCall(PetscObjectComposeFunction((PetscObject)F, "MatFactorGetSolverType_C", MatFactorGetSolverType_Graft));
  *result = GraftTake(&F);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's factory reads only sizes and properties, so it takes a resident matrix too. It may decline a matrix. */
static PetscErrorCode MatGetFactor_Graft(Mat A, MatFactorType type, Mat *F)
{
  GraftDevice  device;
  GraftAutoMat on_host = NULL;

  PetscFunctionBegin;
  PetscCall(GraftMatSweepDevice(A, &device));
  if (!device) PetscFunctionReturn(GetHostFactor(A, type, F));
  *F = NULL;
  PetscCall(stock_factory(A, type, &on_host));
  if (on_host) PetscCall(CreateAround(on_host, A, type, F));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's own would ask for the rows of a resident matrix, and so copy it to the host. */
static PetscErrorCode MatGetOrdering_GraftNatural(Mat A, MatOrderingType type, IS *rows, IS *columns)
{
  PetscFunctionBegin;
  if (!GraftIsResident(A) || GraftHasMPIType(A)) PetscFunctionReturn(stock_natural_ordering(A, type, rows, columns));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, A->rmap->n, 0, 1, rows));
  PetscCall(ISToGeneral(*rows));
  PetscCall(ISDuplicate(*rows, columns));
  PetscCall(ISSetIdentity(*rows));
  PetscCall(ISSetIdentity(*columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftWrapFactors(void)
{
  static const MatFactorType types[] = {MAT_FACTOR_ILU, MAT_FACTOR_ICC};

  PetscFunctionBegin;
  PetscCall(MatSolverTypeGet(MATSOLVERPETSC, MATSEQAIJ, MAT_FACTOR_ILU, NULL, NULL, &stock_factory));
  PetscCall(MatSolverTypeGet(MATSOLVERPETSC, MATSEQGRAFT, MAT_FACTOR_ILU, NULL, NULL, &resident_factory));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(types); k++) {
    PetscCall(MatSolverTypeRegister(MATSOLVERPETSC, MATSEQAIJ, types[k], MatGetFactor_Graft));
    PetscCall(MatSolverTypeRegister(MATSOLVERPETSC, MATSEQGRAFT, types[k], MatGetFactor_Graft));
  }
  PetscCall(MatOrderingRegisterAll());
  PetscCall(PetscFunctionListFind(MatOrderingList, MATORDERINGNATURAL, &stock_natural_ordering));
  PetscCall(MatOrderingRegister(MATORDERINGNATURAL, MatGetOrdering_GraftNatural));
  PetscFunctionReturn(PETSC_SUCCESS);
}
