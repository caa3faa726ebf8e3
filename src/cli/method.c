/* Chooses methods to suit a matrix: first those that iterate wholly on the device, then factorisations on the host. */
#include <math.h>
#include "method.h"

enum { DIRECT_ITERATIONS = 30, USER_ITERATIONS = 10000, SMALL_ENTRIES = 1000000 };
enum { MULTIGRID_ROWS = 100000, MULTIGRID_ITERATIONS = 150 };

/* Best first. All pivot, which PETSc's own LU does not. */
static const MatSolverType serialPackages[]   = {MATSOLVERUMFPACK, MATSOLVERMUMPS, MATSOLVERSUPERLU, MATSOLVERKLU, NULL};
static const MatSolverType parallelPackages[] = {MATSOLVERMUMPS, MATSOLVERSUPERLU_DIST, NULL};

/* Whether -pc_type names one of the types, or is not given. */
static PetscErrorCode PreconditionerIsAmong(const char *const types[], PetscBool *given, PetscBool *among)
{
  char type[64];

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-pc_type", type, sizeof(type), given));
  while (*given && *types && strcmp(*types, type) != 0) types++;
  *among = *types ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Resident, unless the user's preconditioner reads the matrix on the host. */
PetscErrorCode ChooseMatrixType(MatType *type)
{
  static const char *const resident[] = {PCNONE, PCJACOBI, PCGRAFTAMG, NULL};
  PetscBool                given, among = PETSC_FALSE;

  PetscFunctionBegin;
  PetscCall(PreconditionerIsAmong(resident, &given, &among));
  *type = among ? MATGRAFT : MATAIJGRAFT;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Entries spread over (0, 1) in no pattern that a matrix is likely to share. */
static PetscErrorCode FillProbe(Vec x)
{
  const double golden = 0.6180339887498949;
  PetscScalar *values;
  PetscInt     first, end;

  PetscFunctionBegin;
  PetscCall(VecGetOwnershipRange(x, &first, &end));
  PetscCall(VecGetArrayWrite(x, &values));
  for (PetscInt i = first; i < end; i++) {
    const double position = golden * (double)(i + 1) * sqrt((double)(i + 1));

    values[i - first] = position - floor(position);
  }
  PetscCall(VecRestoreArrayWrite(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* For a Hermitian matrix, (A x, y) = (x, A y). Two products test that without the cost of a transpose. */
static PetscErrorCode Probe(Mat A, const char source[], bool *hermitian)
{
  Vec         x, y, product;
  PetscScalar forward, backward;
  PetscReal   scale;

  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, &x, &product));
  PetscCall(VecDuplicate(x, &y));
  PetscCall(FillProbe(x));
  PetscCall(VecPointwiseMult(y, x, x));
  PetscCall(MatMult(A, x, product));
  PetscCall(VecDot(product, y, &forward));
  PetscCheck(!PetscIsInfOrNanScalar(forward), PETSC_COMM_WORLD, PETSC_ERR_FP, "%s: has entries that are NaN or infinite, or that overflow",
             source);
  PetscCall(VecNorm(product, NORM_2, &scale));
  PetscCall(MatMult(A, y, product));
  PetscCall(VecDot(x, product, &backward));
  *hermitian = PetscAbsScalar(forward - backward) <= PETSC_SQRT_MACHINE_EPSILON * scale;
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&product));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InspectDiagonal(Mat A, bool *zeroFree, bool *oneSign)
{
  Vec       diagonal;
  PetscReal least, greatest, nearestZero;

  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, NULL, &diagonal));
  PetscCall(MatGetDiagonal(A, diagonal));
  PetscCall(VecMin(diagonal, NULL, &least));
  PetscCall(VecMax(diagonal, NULL, &greatest));
  PetscCall(GraftVecAbsMin(diagonal, NULL, &nearestZero));
  PetscCall(VecDestroy(&diagonal));
  *zeroFree = nearestZero > 0;
  *oneSign  = least > 0 || greatest < 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Multigrid repays its set-up on a large matrix that nearly annihilates constants, as one from diffusion or elasticity does.
   Where the diagonal dominates, Jacobi needs few iterations anyway. */
static PetscErrorCode SuitsMultigrid(Mat A, bool *suits)
{
  const PetscReal largestShare = 0.1;
  Vec             ones, v;
  PetscReal       rowSums, diagonal;
  PetscInt        rows;

  PetscFunctionBegin;
  PetscCall(MatGetSize(A, &rows, NULL));
  *suits = false;
  if (rows < MULTIGRID_ROWS) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreateVecs(A, &ones, &v));
  PetscCall(VecSet(ones, 1));
  PetscCall(MatMult(A, ones, v));
  PetscCall(VecNorm(v, NORM_1, &rowSums));
  PetscCall(MatGetDiagonal(A, v));
  PetscCall(VecNorm(v, NORM_1, &diagonal));
  PetscCall(VecDestroy(&ones));
  PetscCall(VecDestroy(&v));
  *suits = rowSums <= largestShare * diagonal;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first of the packages that this PETSc has for the type of matrix, or NULL. */
static PetscErrorCode FindPackage(const MatSolverType packages[], MatType type, MatSolverType *package)
{
  PetscBool found = PETSC_FALSE;

  PetscFunctionBegin;
  for (; *packages; packages++) {
    PetscCall(MatSolverTypeGet(*packages, type, MAT_FACTOR_LU, NULL, &found, NULL));
    if (found) break;
  }
  *package = *packages;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* GMRES refines the factors' solution. The serial packages cope best with hard matrices, so each rank factors the whole of a small
   one, and of a large one as the last resort. */
static PetscErrorCode AddDirectMethods(Mat A, int *count, Method methods[])
{
  MatSolverType package = NULL;
  PetscMPIInt   ranks;
  MatInfo       info;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  if (ranks > 1 && info.nz_used > SMALL_ENTRIES) PetscCall(FindPackage(parallelPackages, MATMPIAIJ, &package));
  if (package) methods[(*count)++] = (Method){KSPGMRES, PCLU, package, true, DIRECT_ITERATIONS};
  PetscCall(FindPackage(serialPackages, MATSEQAIJ, &package));
  methods[(*count)++] = (Method){KSPGMRES, ranks > 1 ? PCREDUNDANT : PCLU, package ? package : MATSOLVERPETSC, true, DIRECT_ITERATIONS};
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* If the user names a method or limits its iterations, there is just one, and the options complete it in CreateSolver(). */
PetscErrorCode ChooseMethods(Mat A, const char source[], int *count, Method methods[MAX_METHODS])
{
  static const char *const keepDefinite[] = {PCNONE, PCJACOBI, PCPBJACOBI, PCICC, PCGAMG, PCGRAFTAMG, NULL};
  PetscBool                kspGiven, pcGiven, limitGiven, suitsCG = PETSC_FALSE;
  PetscInt                 rows, limit;
  bool                     hermitian = false, zeroFree = false, oneSign = false, multigrid = false;

  PetscFunctionBegin;
  PetscCall(PetscOptionsHasName(NULL, NULL, "-ksp_type", &kspGiven));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-ksp_max_it", &limitGiven));
  PetscCall(PreconditionerIsAmong(keepDefinite, &pcGiven, &suitsCG));
  PetscCall(Probe(A, source, &hermitian));
  PetscCall(InspectDiagonal(A, &zeroFree, &oneSign));
  PetscCall(MatGetSize(A, &rows, NULL));
  limit = 2000 + 10 * (PetscInt)sqrt((double)rows); /* a plane grid needs a few iterations for each point along its side */

  *count = 0;
  if (kspGiven || pcGiven) {
    methods[(*count)++] =
        (Method){hermitian && oneSign && suitsCG ? KSPGRAFTCG : KSPGMRES, PCJACOBI, NULL, false, PetscMax(limit, USER_ITERATIONS)};
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  if (oneSign && !limitGiven) PetscCall(SuitsMultigrid(A, &multigrid));
  if (multigrid) methods[(*count)++] = (Method){hermitian ? KSPGRAFTCG : KSPGMRES, PCGRAFTAMG, NULL, false, MULTIGRID_ITERATIONS};
  if (zeroFree) {
    methods[(*count)++] = (Method){hermitian && oneSign ? KSPGRAFTCG : KSPBCGS, PCJACOBI, NULL, false, limit};
    methods[(*count)++] = (Method){KSPGMRES, PCBJACOBI, NULL, true, limit / 4};
  } else Note("the diagonal has zeros, which rules out Jacobi on the device; falling back to LU on the host");
  PetscCall(AddDirectMethods(A, count, methods));
  if (limitGiven) *count = 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetPackage(PC pc, const Method *method)
{
  PetscFunctionBegin;
  if (!strcmp(method->pc, PCREDUNDANT)) {
    KSP inner;

    PetscCall(PCRedundantGetKSP(pc, &inner));
    PetscCall(KSPGetPC(inner, &pc));
  }
  PetscCall(PCFactorSetMatSolverType(pc, method->package));
  if (!strcmp(method->package, MATSOLVERPETSC)) {
    PetscCall(PCFactorReorderForNonzeroDiagonal(pc, PETSC_SMALL));
    PetscCall(PCFactorSetShiftType(pc, MAT_SHIFT_INBLOCKS));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Where it costs nothing, the solver watches the residual that will judge it. */
static PetscErrorCode PreferTrueNorm(KSP ksp)
{
  PetscBool able, normGiven, sideGiven;

  PetscFunctionBegin;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp, &able, KSPGRAFTCG, KSPCG, KSPBCGS, KSPGMRES, ""));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-ksp_norm_type", &normGiven));
  PetscCall(PetscOptionsHasName(NULL, NULL, "-ksp_pc_side", &sideGiven));
  if (able && !normGiven && !sideGiven) PetscCall(KSPSetNormType(ksp, KSP_NORM_UNPRECONDITIONED));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateSolver(Mat A, const Method *method, KSP *ksp)
{
  const PetscReal tolerance = 1e-8;
  Mat             copy      = NULL;
  PC              pc;

  PetscFunctionBegin;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  if (method->onHost) PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &copy));
  PetscCall(KSPSetOperators(*ksp, A, copy ? copy : A));
  PetscCall(MatDestroy(&copy));
  PetscCall(KSPSetType(*ksp, method->ksp));
  PetscCall(KSPSetTolerances(*ksp, tolerance, 0, PETSC_DEFAULT, method->iterations));
  PetscCall(KSPGetPC(*ksp, &pc));
  PetscCall(PCSetType(pc, method->pc));
  if (method->package) PetscCall(SetPackage(pc, method));
  PetscCall(KSPSetFromOptions(*ksp));
  PetscCall(PreferTrueNorm(*ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DescribeSolver(KSP ksp, const Method *method, size_t size, char description[])
{
  KSPType kspType;
  PCType  pcType;
  PC      pc;

  PetscFunctionBegin;
  PetscCall(KSPGetType(ksp, &kspType));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCGetType(pc, &pcType));
  if (method->package) PetscCall(PetscSNPrintf(description, size, "%s with lu (%s) on the host", kspType, method->package));
  else PetscCall(PetscSNPrintf(description, size, "%s with %s%s", kspType, pcType, method->onHost ? " on the host" : ""));
  PetscFunctionReturn(PETSC_SUCCESS);
}
