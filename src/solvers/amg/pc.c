/* PCGRAFTAMG: what PETSc sees of the multigrid hierarchy. */
#include <petsc/private/pcimpl.h>
#include <petscdm.h>
#include "mat/mat.h"
#include "mat/mirrored/mirror.h"
#include "solvers/amg/amg.h"
#include "solvers/solvers.h"
#include "sys/cleanup.h"
#include "sys/context.h"
#include "vec/vec.h"

enum { MOST_MODES = 32 };

/* Building the levels takes about as long as this many cycles. */
enum { CYCLES_PER_BUILD = 15 };

/* What the levels depend on, beside the matrix's entries. */
typedef struct {
  GraftMultigridOptions options;
  PetscInt              block_size;
  PetscObjectId         space; /* 0 for none */
} Recipe;

typedef struct {
  GraftHierarchy hierarchy;
  GraftMirror    copy;        /* of a matrix that is not on a device */
  MatNullSpace   rigid_modes; /* from PCSetCoordinates() */
  PetscInt       dimension;   /* of those coordinates */
  Recipe         recipe;
  PetscInt       refreshes;
  PetscInt64     cycles, first_cycles; /* since the latest set-up, and after the first that had any with these prolongators */
} PC_GraftAMG;

/* A matrix that takeover leaves on the host is small, and stays there. Any other host matrix is copied to the default device. */
static PetscErrorCode GetSparse(PC pc, GraftSparse *a)
{
  PC_GraftAMG *amg    = pc->data;
  GraftDevice  device = NULL;

  PetscFunctionBegin;
  PetscCall(GraftMatGetSparse(pc->pmat, a));
  if (*a) PetscFunctionReturn(PETSC_SUCCESS);
  GraftCallAgreed(PetscObjectComm((PetscObject)pc), GraftDeviceGet(GraftIsMirrored(pc->pmat) ? GRAFTCPU : NULL, &device));
  amg->copy.must_own = PETSC_TRUE;
  PetscCall(GraftMirrorOther(pc->pmat, device, &amg->copy));
  *a = amg->copy.sparse;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Where stock GAMG looks too. */
static PetscErrorCode GetSpaceOfField(PC pc, MatNullSpace *space)
{
  DM          dm     = pc->dm;
  PetscInt    fields = 0, count = 0;
  const Vec  *vectors = NULL;
  PetscObject field   = NULL;

  PetscFunctionBegin;
  if (!dm) PetscCall(MatGetDM(pc->pmat, &dm));
  if (dm) PetscCall(DMGetNumFields(dm, &fields));
  if (fields == 1) PetscCall(DMGetField(dm, 0, NULL, &field));
  if (field) PetscCall(PetscObjectQuery(field, "nearnullspace", (PetscObject *)space));
  if (*space) PetscCall(MatNullSpaceGetVecs(*space, NULL, &count, &vectors));
  if (count > 0 && vectors[0]->map->N != pc->pmat->rmap->N) *space = NULL; /* the meshes of a hierarchy share their field */
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetNearNullSpace(PC pc, PetscInt block_size, MatNullSpace *space)
{
  const PC_GraftAMG *amg = pc->data;

  PetscFunctionBegin;
  PetscCall(MatGetNearNullSpace(pc->pmat, space));
  if (!*space) PetscCall(MatGetNearNullSpace(pc->mat, space));
  if (!*space && block_size == amg->dimension) *space = amg->rigid_modes;
  if (!*space) PetscCall(GetSpaceOfField(pc, space));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Local. PETSc's vectors have length one. These get entries near one, as the constant has. */
static PetscErrorCode UploadModes(GraftSparse a, bool has_constant, const Vec vectors[], GraftModes *modes)
{
  GraftScopeBegin(scope, a->device, "PCSetUp");
  const size_t rows = a->rows->n;

  PetscFunctionBegin;
  PetscCall(GraftNew(a->device, rows * modes->count, &modes->values));
  if (has_constant) PetscCall(GraftDeviceFill(a->device, modes->values, a->rows->n, 1));
  for (PetscInt k = has_constant; k < modes->count; k++) {
    GraftMapOperands scaling = {.a = PetscSqrtReal((PetscReal)a->rows->N)};
    Vec              mode    = vectors[k - has_constant];

    PetscCheck(mode->map->n == a->rows->n, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
               "A vector of the near-null space has %" PetscInt_FMT " local entries, but the matrix has %" PetscInt_FMT " local rows",
               mode->map->n, a->rows->n);
    PetscCall(GraftVecRead(&scope, mode, &scaling.x));
    if (rows > 0) GraftCallDevice(a->device, vector->map, GRAFT_MAP_SCALE, rows, &scaling, modes->values + k * rows);
  }
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Build(PC pc, GraftSparse a, MatNullSpace space)
{
  GraftHierarchy *hierarchy    = &((PC_GraftAMG *)pc->data)->hierarchy;
  GraftModes     *modes        = &hierarchy->levels[0].modes;
  PetscBool       has_constant = PETSC_FALSE;
  PetscInt        count        = 0;
  const Vec      *vectors      = NULL;

  PetscFunctionBegin;
  GraftHierarchyClear(hierarchy);
  hierarchy->device = a->device;
  PetscCall(MatGetBlockSize(pc->pmat, &modes->block_size));
  if (space) PetscCall(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
  modes->are_given = count > 0 || (has_constant && modes->block_size > 1);
  modes->count     = modes->are_given ? count + (PetscInt)has_constant : modes->block_size;
  PetscCheck(modes->count <= MOST_MODES, a->comm, PETSC_ERR_SUP,
             "Multigrid allows %d near-null vectors, or that block size without any, not %" PetscInt_FMT, MOST_MODES, modes->count);
  if (modes->are_given) GraftCallAgreed(a->comm, UploadModes(a, has_constant, vectors, modes));
  PetscCall(GraftHierarchyBuild(hierarchy, a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The smoothers are set up afresh in any case. */
static bool GiveSameLevels(const Recipe *p, const Recipe *q)
{
  return p->block_size == q->block_size && p->space == q->space && p->options.threshold == q->options.threshold &&
         p->options.coarse_rows == q->options.coarse_rows && p->options.rank_rows == q->options.rank_rows &&
         p->options.reuse == q->options.reuse;
}

/* Not every change that spoils the prolongators can be seen in the values, but each shows in the cycles that solves take. */
static bool HasSlowed(const PC_GraftAMG *amg)
{
  return amg->refreshes > 0 && amg->cycles > 2 * amg->first_cycles + CYCLES_PER_BUILD;
}

static PetscErrorCode SetUp(PC pc)
{
  PC_GraftAMG *amg    = pc->data;
  Recipe       recipe = {.options = amg->hierarchy.options};
  MatNullSpace space;
  GraftSparse  a;
  PetscBool    is_square;
  bool         refreshed = false;

  PetscFunctionBegin;
  PetscCall(MatHasCongruentLayouts(pc->pmat, &is_square));
  PetscCheck(is_square, PetscObjectComm((PetscObject)pc), PETSC_ERR_ARG_SIZ,
             "Multigrid needs a square matrix with rows and columns split alike");
  PetscCall(GetSparse(pc, &a));
  PetscCall(MatGetBlockSize(pc->pmat, &recipe.block_size));
  PetscCall(GetNearNullSpace(pc, recipe.block_size, &space));
  if (space) PetscCall(PetscObjectGetId((PetscObject)space, &recipe.space));
  if (amg->first_cycles == 0) amg->first_cycles = amg->cycles;
  if (GiveSameLevels(&amg->recipe, &recipe) && !HasSlowed(amg)) PetscCall(GraftHierarchyRefresh(&amg->hierarchy, a, &refreshed));
  if (!refreshed) PetscCall(Build(pc, a, space));
  amg->recipe       = recipe;
  amg->refreshes    = refreshed ? amg->refreshes + 1 : 0;
  amg->first_cycles = refreshed ? amg->first_cycles : 0;
  amg->cycles       = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetUp_GraftAMG(PC pc)
{
  GraftHierarchy      *hierarchy = &((PC_GraftAMG *)pc->data)->hierarchy;
  const PetscErrorCode error     = GraftPCRedoIfFailed(pc, SetUp(pc));

  PetscFunctionBegin;
  if (error) GraftHierarchyClear(hierarchy);
  PetscCall(error);
  pc->failedreason = hierarchy->failure ? PC_FACTOR_NUMERIC_ZEROPIVOT : PC_NOERROR;
  if (!hierarchy->failure) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscInfo(pc, "Multigrid fails: %s\n", hierarchy->failure));
  PetscCheck(!pc->erroriffailure, PetscObjectComm((PetscObject)pc), PETSC_ERR_MAT_LU_ZRPVT, "Multigrid fails: %s", hierarchy->failure);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A preconditioner that is kept for a changed matrix smooths with that matrix, whose old arrays may be gone. */
static PetscErrorCode Apply(PC pc, bool transpose, Vec b, Vec x)
{
  GraftScopeBegin(scope, NULL, "PCApply");
  PC_GraftAMG       *amg       = pc->data;
  GraftHierarchy    *hierarchy = &amg->hierarchy;
  const PetscScalar *from;
  PetscScalar       *to;
  GraftSparse        a;

  PetscFunctionBegin;
  PetscCall(GraftMatGetSparse(pc->pmat, &a));
  if (hierarchy->count == 0 || (a ? a->device != hierarchy->device : !amg->copy.sparse)) PetscCall(PCSetUp_GraftAMG(pc));
  if (hierarchy->failure) PetscFunctionReturn(VecSet(x, INFINITY));
  GraftSparseReplace(&hierarchy->levels[0].a, a ? a : amg->copy.sparse);
  scope.device = hierarchy->device;
  PetscCall(GraftVecRead(&scope, b, &from));
  PetscCall(GraftVecWrite(&scope, x, &to));
  PetscCall(GraftHierarchyCycle(hierarchy, transpose, from, to));
  amg->cycles++;
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCApply_GraftAMG(PC pc, Vec b, Vec x)
{
  return Apply(pc, false, b, x);
}

static PetscErrorCode PCApplyTranspose_GraftAMG(PC pc, Vec b, Vec x)
{
  return Apply(pc, true, b, x);
}

/* The matrix may come later. The motions serve if its block size is the dimension. */
static PetscErrorCode PCSetCoordinates_GraftAMG(PC pc, PetscInt dimension, PetscInt nodes, PetscReal coordinates[])
{
  PC_GraftAMG *amg        = pc->data;
  PetscInt     block_size = dimension;
  PetscScalar *entries;
  GraftAutoVec positions = NULL;
  bool         are_missing;

  PetscFunctionBegin;
  PetscCall(MatNullSpaceDestroy(&amg->rigid_modes));
  amg->dimension = dimension;
  if (pc->pmat && pc->pmat->assembled) PetscCall(MatGetBlockSize(pc->pmat, &block_size));
  PetscCall(GraftOnAnyRank(PetscObjectComm((PetscObject)pc), nodes > 0 && !coordinates, &are_missing));
  if (are_missing || block_size != dimension || dimension < 2 || dimension > 3) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecCreate(PetscObjectComm((PetscObject)pc), &positions));
  PetscCall(VecSetSizes(positions, nodes * dimension, PETSC_DETERMINE));
  PetscCall(VecSetBlockSize(positions, dimension));
  PetscCall(VecSetType(positions, VECSTANDARD));
  PetscCall(VecGetArrayWrite(positions, &entries));
  for (PetscInt k = 0; k < nodes * dimension; k++) entries[k] = coordinates[k];
  PetscCall(VecRestoreArrayWrite(positions, &entries));
  PetscCall(MatNullSpaceCreateRigidBody(positions, &amg->rigid_modes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCSetFromOptions_GraftAMG(PC pc, GraftOptionItems PetscOptionsObject)
{
  GraftMultigridOptions *kept = &((PC_GraftAMG *)pc->data)->hierarchy.options, o = *kept;

  PetscFunctionBegin;
  PetscOptionsHeadBegin(PetscOptionsObject, "Graft's multigrid");
  PetscCall(
      PetscOptionsReal("-pc_graftamg_threshold", "Part of a row's largest entry that is strong", NULL, o.threshold, &o.threshold, NULL));
  PetscCall(
      PetscOptionsRangeInt("-pc_graftamg_degree", "Degree of the smoother", NULL, o.degree, &o.degree, NULL, 1, GRAFT_HIGHEST_DEGREE));
  PetscCall(PetscOptionsRangeInt("-pc_graftamg_coarse_rows", "Most rows that are solved directly", NULL, o.coarse_rows, &o.coarse_rows,
                                 NULL, 1, GRAFT_LARGEST_DENSE));
  PetscCall(PetscOptionsBoundedInt("-pc_graftamg_rank_rows", "Rows a rank below which a coarse level is gathered", NULL, o.rank_rows,
                                   &o.rank_rows, NULL, 0));
  PetscCall(PetscOptionsBool("-pc_graftamg_reuse", "Keep prolongators and plans for new values", NULL, o.reuse, &o.reuse, NULL));
  PetscOptionsHeadEnd();
  PetscCheck(o.threshold >= 0 && o.threshold <= 1, PetscObjectComm((PetscObject)pc), PETSC_ERR_ARG_OUTOFRANGE,
             "-pc_graftamg_threshold is %g, but must be from 0 to 1", (double)o.threshold);
  *kept = o;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCView_GraftAMG(PC pc, PetscViewer viewer)
{
  const PC_GraftAMG *amg = pc->data;
  PetscBool          is_ascii;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
  if (!is_ascii) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftHierarchyView(&amg->hierarchy, viewer));
  if (amg->refreshes > 0) PetscCall(PetscViewerASCIIPrintf(viewer, "  prolongators reused %" PetscInt_FMT " times\n", amg->refreshes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCReset_GraftAMG(PC pc)
{
  PC_GraftAMG *amg = pc->data;

  PetscFunctionBegin;
  GraftHierarchyClear(&amg->hierarchy);
  GraftSparseDestroy(&amg->copy.sparse);
  amg->copy = (GraftMirror){0};
  PetscCall(MatNullSpaceDestroy(&amg->rigid_modes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PCDestroy_GraftAMG(PC pc)
{
  PetscFunctionBegin;
  PetscCall(PCReset_GraftAMG(pc));
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", NULL));
  PetscCall(PetscFree(pc->data));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  PCGRAFTAMG - Algebraic multigrid by smoothed aggregation, set up and applied on the device of its matrix.

  Options Database Keys:
+ -pc_graftamg_threshold T - the part of a row's largest entry from which another is strong
. -pc_graftamg_degree N - the degree of the smoother
. -pc_graftamg_coarse_rows N - the most rows that are solved directly
. -pc_graftamg_rank_rows N - the rows a rank below which a coarse level is gathered onto fewer ranks
- -pc_graftamg_reuse BOOL - whether to keep the prolongators, and plans, for new values in the same pattern

  Note:
  It uses the matrix's block size and near-null space, or the rigid motions of `PCSetCoordinates()`.
M*/
PetscErrorCode PCCreate_GraftAMG(PC pc)
{
  PC_GraftAMG *amg;

  PetscFunctionBegin;
  PetscCall(GraftForgetTypeIfFailed((PetscObject)pc, PetscNew(&amg)));
  amg->hierarchy.options =
      (GraftMultigridOptions){.threshold = 0.3, .degree = 2, .coarse_rows = 96, .rank_rows = 2000, .reuse = PETSC_TRUE};
  pc->data                = amg;
  pc->ops->setup          = PCSetUp_GraftAMG;
  pc->ops->apply          = PCApply_GraftAMG;
  pc->ops->applytranspose = PCApplyTranspose_GraftAMG;
  pc->ops->setfromoptions = PCSetFromOptions_GraftAMG;
  pc->ops->view           = PCView_GraftAMG;
  pc->ops->reset          = PCReset_GraftAMG;
  pc->ops->destroy        = PCDestroy_GraftAMG;
  PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", PCSetCoordinates_GraftAMG));
  PetscFunctionReturn(PETSC_SUCCESS);
}
