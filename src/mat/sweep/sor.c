/* MatSOR() for both matrix types. Ranks exchange ghosts on the device between iterations, and each decides alone where it sweeps. */
#include "mat/mirrored/stock.h"
#include "mat/resident/resident.h"
#include "mat/sweep/sweep.h"
#include "sys/cleanup.h"
#include "vec/vec.h"

/* Steps on one rank's diagonal block. */
typedef struct {
  PetscReal omega, shift;
  bool      forward, backward, from_zero;
  PetscInt  steps;
} Relaxation;

/* Without a factor or a shift, PETSc solves with the diagonal blocks of inodes: runs of rows with equal columns. It looks for them
   unless told not to, and uses them only if they save a fifth of the rows. A resident matrix goes to the host if they might. */
static PetscErrorCode HasInodes(Mat A, GraftBlock block, bool *has_inodes)
{
  GraftSweeps  *sweeps = &block->sweeps;
  GraftAIJParts parts;
  PetscInt     *sizes   = NULL;
  PetscBool     refused = PETSC_FALSE;

  PetscFunctionBegin;
  if (GraftIsMirrored(A)) {
    PetscCall(GraftAIJGetParts(A, &parts));
    PetscCall(MatInodeGetInodeSizes(parts.blocks[GRAFT_DIAGONAL], NULL, &sizes, NULL));
    *has_inodes = sizes != NULL;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (!sweeps->knows_repeats) GraftCallDevice(block->device, sweep->count_repeated_rows, &block->csr, &sweeps->repeats);
  sweeps->knows_repeats = PETSC_TRUE;
  *has_inodes = 5 * (PetscInt64)sweeps->repeats >= block->csr.rows && *GraftResidentOption(A, MAT_USE_INODES) != PETSC_BOOL3_FALSE;
  if (*has_inodes) PetscCall(PetscOptionsGetBool(((PetscObject)A)->options, ((PetscObject)A)->prefix, "-mat_no_inode", &refused, NULL));
  if (refused) *has_inodes = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Without a factor, PETSc takes a negative shift only as leave to meet a zero on the diagonal. */
static PetscErrorCode Prepare(Mat A, GraftBlock block, const Relaxation *r, const char **obstacle)
{
  const PetscReal shift      = r->omega == 1 && r->shift < 0 ? 0 : r->shift;
  GraftSweeps    *sweeps     = &block->sweeps;
  bool            has_inodes = false;

  PetscFunctionBegin;
  *obstacle = NULL;
  if (block->csr.rows == 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (r->omega == 1 && r->shift == 0) PetscCall(HasInodes(A, block, &has_inodes));
  if (has_inodes) *obstacle = "inodes";
  else PetscCall(GraftBlockPlanSweeps(block, false, obstacle));
  if (*obstacle) PetscFunctionReturn(PETSC_SUCCESS);
  if (!sweeps->inverse) PetscCall(GraftNew(block->device, block->csr.rows, &sweeps->inverse));
  if (sweeps->version != block->version || sweeps->omega != r->omega || sweeps->shift != shift) {
    GraftCallDevice(block->device, sweep->invert_diagonal, &block->csr, block->diagonal, r->omega, shift, sweeps->inverse, &sweeps->zeros);
    sweeps->version = block->version;
    sweeps->omega   = r->omega;
    sweeps->shift   = shift;
  }
  if (sweeps->zeros > 0) *obstacle = "zero on the diagonal";
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A sweep cannot work in place, so the iterate goes back and forth between x and a spare array, and ends in x.
   A backward sweep takes the sums over the lower triangle from a forward one before it. */
static PetscErrorCode RelaxOnDevice(GraftBlock block, const Relaxation *r, Vec b, Vec x)
{
  GraftScopeBegin(scope, block->device, "MatSOR");
  const PetscInt     rows      = block->csr.rows;
  const bool         symmetric = r->forward && r->backward;
  const PetscInt64   count     = (PetscInt64)r->steps * (symmetric ? 2 : 1);
  const PetscScalar *source, *old          = NULL;
  PetscScalar       *iterates[2], *partial = NULL;

  PetscFunctionBegin;
  if (rows == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftVecRead(&scope, b, &source));
  PetscCall(GraftVecOpen(&scope, x, r->from_zero ? GRAFT_WRITE : GRAFT_UPDATE, &iterates[0]));
  PetscCall(GraftScopeNew(&scope, rows, &iterates[1]));
  if (symmetric) PetscCall(GraftScopeNew(&scope, rows, &partial));
  if (!r->from_zero) old = iterates[count % 2];
  if (old == iterates[1]) PetscCall(GraftCopy(scope.device, iterates[1], iterates[0], rows));
  for (PetscInt64 left = count; left > 0; left--) {
    const bool    is_return = symmetric && left % 2 == 1;
    GraftSweepJob job       = {.keep = 1 - r->omega, .inverse = block->sweeps.inverse, .old = old, .x = iterates[(left - 1) % 2]};

    job.direction  = r->forward && !is_return ? GRAFT_FORWARD : GRAFT_BACKWARD;
    job.both_sides = !is_return;
    job.b          = is_return ? partial : source;
    job.partial    = is_return ? NULL : partial;
    PetscCall(GraftBlockSweep(block, job));
    old = job.x;
  }
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As in PETSc's parallel SOR, the block is given the vectors of the whole. */
static PetscErrorCode RelaxOnHost(Mat A, const Relaxation *r, Vec b, Vec x)
{
  const int type =
      (r->forward ? SOR_FORWARD_SWEEP : 0) | (r->backward ? SOR_BACKWARD_SWEEP : 0) | (r->from_zero ? SOR_ZERO_INITIAL_GUESS : 0);
  Mat block = A;

  PetscFunctionBegin;
  if (GraftHasMPIType(A)) PetscCall(MatGetDiagonalBlock(A, &block));
  PetscCall(GraftMatAsAIJ(block, "MatSOR", &block));
  PetscCall(GraftStockOf(block)->ops.sor(block, b, r->omega, (MatSORType)type, r->shift, r->steps, 1, x));
  A->factorerrortype = block->factorerrortype;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Relax(Mat A, GraftBlock block, const Relaxation *r, Vec b, Vec x)
{
  const char *obstacle;

  PetscFunctionBegin;
  PetscCall(Prepare(A, block, r, &obstacle));
  if (obstacle) GraftCountObstacle("MatSOR", obstacle);
  PetscCall(obstacle ? RelaxOnHost(A, r, b, x) : RelaxOnDevice(block, r, b, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective. rest = b - (the off-diagonal block) x */
static PetscErrorCode SubtractGhosts(GraftSparse a, Vec b, Vec x, Vec rest)
{
  GraftScopeBegin(scope, a->device, "MatSOR");
  GraftHalo          halo = a->ghosts->halo;
  const PetscScalar *source, *iterate;
  PetscScalar       *result;

  PetscFunctionBegin;
  PetscCall(GraftVecRead(&scope, b, &source));
  PetscCall(GraftVecRead(&scope, x, &iterate));
  PetscCall(GraftVecWrite(&scope, rest, &result));
  PetscCall(GraftHaloFetchBegin(halo, iterate));
  PetscCall(GraftHaloFetchEnd(halo));
  GraftCallDevice(a->device, vector->map, GRAFT_MAP_SCALE, (size_t)halo->ghosts.count,
                  &(GraftMapOperands){.a = -1, .x = halo->ghosts.values}, halo->ghosts.values);
  PetscCall(GraftBlockMultiply(a->blocks[GRAFT_OFF_DIAGONAL], halo->ghosts.values, source, result));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Iterate(Mat A, GraftSparse a, Relaxation r, PetscInt iterations, Vec b, Vec rest, Vec x)
{
  PetscFunctionBegin;
  for (PetscInt k = 0; k < iterations; k++) {
    const bool sees_ghosts = a->ghosts && !r.from_zero;

    if (sees_ghosts) PetscCall(SubtractGhosts(a, b, x, rest));
    PetscCall(Relax(A, a->blocks[GRAFT_DIAGONAL], &r, sees_ghosts ? rest : b, x));
    r.from_zero = false;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The rest is Eisenstat's trick, and what PETSc refuses. */
static bool IsPlainSweep(Mat A, MatSORType type)
{
  const int sweeps  = (int)type & ~SOR_ZERO_INITIAL_GUESS;
  const int allowed = SOR_LOCAL_SYMMETRIC_SWEEP | (GraftHasMPIType(A) ? 0 : SOR_SYMMETRIC_SWEEP);

  return sweeps != 0 && (sweeps & ~allowed) == 0 && GraftMatHasSquareBlocks(A);
}

PetscErrorCode MatSOR_Graft(Mat A, Vec b, PetscReal omega, MatSORType type, PetscReal shift, PetscInt iterations, PetscInt local_steps,
                            Vec x)
{
  const Relaxation r = {
      .omega     = omega,
      .shift     = shift,
      .forward   = type & (SOR_FORWARD_SWEEP | SOR_LOCAL_FORWARD_SWEEP),
      .backward  = type & (SOR_BACKWARD_SWEEP | SOR_LOCAL_BACKWARD_SWEEP),
      .from_zero = type & SOR_ZERO_INITIAL_GUESS,
      .steps     = local_steps,
  };
  GraftDevice  device;
  GraftSparse  a;
  GraftAutoVec rest = NULL;
  Mat          host;

  PetscFunctionBegin;
  PetscCall(GraftMatSweepDevice(A, &device));
  if (!device || !IsPlainSweep(A, type)) {
    if (device) GraftCountObstacle("MatSOR", "no plain sweep");
    PetscCall(GraftMatAsAIJ(A, "MatSOR", &host));
    PetscCall(GraftStockOf(host)->ops.sor(host, b, omega, type, shift, iterations, local_steps, x));
    A->factorerrortype = host->factorerrortype;
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(GraftMatGetSparse(A, &a));
  if (a->ghosts && (iterations > 1 || !r.from_zero)) PetscCall(GraftVecCreate(a->rows, device, PETSC_TRUE, &rest));
  PetscCall(Iterate(A, a, r, iterations, b, rest, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}
