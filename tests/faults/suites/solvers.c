/* Krylov methods and preconditioners: set-up, solves, and new values. */
#include "faults.h"

/* PETSc leaves the work vectors of a failed solve locked, where it has locks. */
static PetscErrorCode Recover(KSP ksp, Vec b, Vec x)
{
  Mat A;

  PetscFunctionBegin;
  if (PETSC_VERSION_LT(3, 19, 0) && !PetscDefined(USE_DEBUG)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(UnlockVecs(2, (Vec[]){b, x}));
  PetscCall(KSPGetOperators(ksp, &A, NULL));
  PetscCall(KSPReset(ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveTwice(KSPType method, PCType preconditioner)
{
  Mat A;
  Vec x, b;
  KSP ksp;
  PC  pc;

  PetscFunctionBegin;
  PetscCall(CreateWorkload("poisson5:3", &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  Plainly(FillVec(b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetTolerances(ksp, 0, 0, PETSC_DEFAULT, 3));
  PetscCall(KSPGetPC(ksp, &pc));
  Try(KSPSetType(ksp, method));
  Try(PCSetType(pc, preconditioner));
  PetscCall(KSPSetComputeSingularValues(ksp, (PetscBool)!strcmp(method, KSPGRAFTCG)));
  for (int round = 0; round < 2; round++) {
    Step(false, Recover(ksp, b, x), KSPSolve(ksp, b, x));
    PetscCall(KeepVec(x));
    PetscCall(MatShift(A, 1));
  }
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FusedCG(void)
{
  return SolveTwice(KSPGRAFTCG, PCJACOBI);
}

static PetscErrorCode PointBlocks(void)
{
  return SolveTwice(KSPCG, PCPBJACOBI);
}

static PetscErrorCode Relaxation(void)
{
  return SolveTwice(KSPCG, PCSOR);
}

static PetscErrorCode IncompleteLU(void)
{
  return setting.size == 1 ? SolveTwice(KSPBCGS, PCILU) : SolveTwice(KSPBCGS, PCBJACOBI);
}

/* Apart from a preconditioner, whose own leaks would hide Graft's. */
static PetscErrorCode Factors(void)
{
  MatFactorInfo info;
  Mat           A, F = NULL;
  Vec           x, b;
  IS            rows, columns;

  PetscFunctionBegin;
  PetscCall(CreateWorkload("poisson5:3", &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  Plainly(FillVec(b, 1));
  PetscCall(MatFactorInfoInitialize(&info));
  info.fill = 1;
  PetscCall(MatGetOrdering(A, MATORDERINGNATURAL, &rows, &columns));
  Try(MatGetFactor(A, MATSOLVERPETSC, MAT_FACTOR_ILU, &F));
  Try(MatILUFactorSymbolic(F, A, rows, columns, &info));
  Try(MatLUFactorNumeric(F, A, &info));
  Try(MatSolveTranspose(F, b, x));
  PetscCall(KeepVec(x));
  PetscCall(ISDestroy(&rows));
  PetscCall(ISDestroy(&columns));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&F));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SweepFactors(void)
{
  return setting.size == 1 ? Sweep(Factors) : Skip("factors are sequential");
}

static PetscErrorCode SetUpMultigrid(Mat A, int rounds)
{
  Vec v[2];
  PC  pc;

  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, &v[0], &v[1]));
  Plainly(FillVec(v[0], 1));
  PetscCall(PCCreate(PETSC_COMM_WORLD, &pc));
  PetscCall(PCSetOperators(pc, A, A));
  Try(PCSetType(pc, PCGRAFTAMG));
  PetscCall(PetscOptionsSetValue(NULL, "-pc_graftamg_coarse_rows", "12"));
  PetscCall(PCSetFromOptions(pc));
  for (int round = 0; round < rounds; round++) {
    TryAgreed(PCSetUp(pc));
    Step(false, UnlockVecs(1, v), PCApply(pc, v[0], v[1]));
    PetscCall(KeepVec(v[1]));
    PetscCall(MatScale(A, 4)); /* which scales a new hierarchy and a refreshed one alike */
  }
  PetscCall(PCDestroy(&pc));
  PetscCall(VecDestroy(&v[0]));
  PetscCall(VecDestroy(&v[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multigrid(void)
{
  Mat A;

  PetscFunctionBegin;
  PetscCall(CreateWorkload("poisson5:4", &A));
  PetscCall(SetUpMultigrid(A, 2));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultigridWithModes(void)
{
  MatNullSpace space;
  Mat          A;
  Vec          mode;
  PetscScalar  mean;

  PetscFunctionBegin;
  PetscCall(CreateWorkload("poisson5:4", &A));
  PetscCall(MatSetBlockSize(A, 2));
  PetscCall(MatCreateVecs(A, &mode, NULL));
  Plainly(FillVec(mode, 2));
  PetscCall(VecMean(mode, &mean));
  PetscCall(VecShift(mode, -mean));
  PetscCall(VecNormalize(mode, NULL));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 1, &mode, &space));
  PetscCall(MatSetNearNullSpace(A, space));
  PetscCall(SetUpMultigrid(A, 1));
  PetscCall(MatNullSpaceDestroy(&space));
  PetscCall(VecDestroy(&mode));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

SWEEP(FusedCG)
SWEEP(PointBlocks)
SWEEP(Relaxation)
SWEEP(IncompleteLU)
SWEEP(Multigrid)
SWEEP(MultigridWithModes)

const Case solvers_cases[] = {
    {"graftcg", SweepFusedCG, INDEPENDENT | EACH_MATRIX},
    {"pbjacobi", SweepPointBlocks, INDEPENDENT | MIRRORED},
    {"sor", SweepRelaxation, INDEPENDENT | RESIDENT},
    {"ilu", SweepIncompleteLU, INDEPENDENT | EACH_MATRIX},
    {"factors", SweepFactors, INDEPENDENT | RESIDENT},
    {"multigrid", SweepMultigrid, INDEPENDENT | RESIDENT},
    {"multigrid_modes", SweepMultigridWithModes, INDEPENDENT | RESIDENT},
    {0},
};
