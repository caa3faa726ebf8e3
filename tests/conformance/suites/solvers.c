/* PETSc's solvers and preconditioners take the same steps on Graft's types as on its own. */
#include "conformance.h"

enum { SIDE = 12, ITERATIONS = 3 };

static const char *const methods[] = {
    "cg",     "cr",    "minres", "symmlq", "groppcg",  "pipecg", "pipecr", "fcg",   "cgne",  "gmres", "fgmres", "lgmres",    "pgmres",
    "gcr",    "bcgs",  "bcgsl",  "fbcgs",  "pipebcgs", "bicg",   "cgs",    "tfqmr", "tcqmr", "lsqr",  "lcd",    "chebyshev", "richardson",
#if !defined(PETSC_USE_COMPLEX)
    "fbcgsr", "ibcgs",
#endif
};

static const char *const simple[] = {
    "-pc_type none",
    "-pc_type jacobi -pc_jacobi_type rowmax",
    "-pc_type jacobi -pc_jacobi_type rowsum -ksp_pc_side right",
    "-pc_type jacobi -ksp_diagonal_scale -ksp_diagonal_scale_fix",
    "-pc_type pbjacobi",
    "-pc_type sor",
    "-pc_type ksp -ksp_ksp_type chebyshev -ksp_ksp_max_it 2 -ksp_ksp_chebyshev_eigenvalues 0.1,2 -ksp_pc_type jacobi",
};

static const char *const blocks[] = {
    "-pc_type bjacobi -sub_pc_type ilu",
    "-pc_type bjacobi -sub_pc_type icc",
    "-pc_type bjacobi -pc_bjacobi_local_blocks 2 -sub_pc_type lu",
    "-pc_type asm -sub_pc_type ilu",
    "-pc_type gasm -sub_pc_type ilu",
    "-pc_type composite -pc_composite_type multiplicative -pc_composite_pcs jacobi,bjacobi",
    "-pc_type fieldsplit -pc_fieldsplit_block_size 2 -pc_fieldsplit_type multiplicative",
    ("-pc_type fieldsplit -pc_fieldsplit_block_size 2 -pc_fieldsplit_type schur -pc_fieldsplit_schur_precondition selfp "
     "-fieldsplit_0_ksp_type preonly -fieldsplit_1_ksp_type preonly"),
};

static const char *const direct[] = {
    "-ksp_type preonly -pc_type redundant -redundant_pc_type lu",
    "-ksp_type preonly -pc_type redundant -redundant_pc_type cholesky",
#if defined(PETSC_HAVE_MUMPS)
    "-ksp_type preonly -pc_type lu -pc_factor_mat_solver_type mumps",
#endif
};

static const char *const multigrid[] = {
    "-pc_type gamg -pc_gamg_coarse_eq_limit 20 -mg_levels_pc_type jacobi -pc_gamg_reuse_interpolation true",
    /* An estimate of the eigenvalues that iterates on past convergence would magnify rounding. */
    "-pc_type gamg -pc_gamg_coarse_eq_limit 20 -mg_levels_pc_type sor -mg_levels_esteig_ksp_max_it 5 -pc_gamg_reuse_interpolation false",
    "-pc_type gamg -pc_gamg_coarse_eq_limit 20 -pc_gamg_agg_nsmooths 0 -pc_mg_cycle_type w",
#if defined(PETSC_HAVE_HYPRE) && !defined(PETSC_USE_COMPLEX)
    "-pc_type hypre",
#endif
};

/* The second solve has new values in the same pattern, so factors and coarse levels are reused. */
static PetscErrorCode Solve(const char options[], int solves)
{
  KSP ksp;
  Mat A;
  Vec x, b;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0, &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(CreateSolver(A, options, ITERATIONS, &ksp));
  for (int i = 0; i < solves; i++) {
    PetscInt  iterations;
    PetscReal norm;

    if (i > 0) PetscCall(MatShift(A, 0.5));
    PetscCall(FillOnDevice(b, i));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(VecNorm(x, NORM_2, &norm));
    Expect(norm > 0 && !PetscIsInfOrNanReal(norm));
    RecordScalar(iterations);
    RecordSolution(x);
  }
  PetscCall(DestroySolver(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveWithEach(PetscInt count, const char *const options[])
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < count; i++) PetscCall(Solve(options[i], 2));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Methods(void)
{
  PetscFunctionBeginUser;
  for (PetscInt m = 0; m < LENGTH(methods); m++) {
    char options[64];

    PetscCall(PetscSNPrintf(options, sizeof(options), "-ksp_type %s -pc_type jacobi", methods[m]));
    PetscCall(Solve(options, 1));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Simple(void)
{
  return SolveWithEach(LENGTH(simple), simple);
}

static PetscErrorCode Blocks(void)
{
  return SolveWithEach(LENGTH(blocks), blocks);
}

static PetscErrorCode Direct(void)
{
  return SolveWithEach(LENGTH(direct), direct);
}

static PetscErrorCode Multigrid(void)
{
  return SolveWithEach(LENGTH(multigrid), multigrid);
}

/* PETSc's Jacobi puts 1 for a zero on the diagonal, which appears here only before the second solve. */
static PetscErrorCode ZeroOnDiagonal(void)
{
  KSP ksp;
  Mat A;
  Vec x, b;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.25, &A));
  PetscCall(MatSetOption(A, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(FillOnDevice(b, 1));
  PetscCall(CreateSolver(A, "-ksp_type richardson -pc_type jacobi", ITERATIONS, &ksp));
  for (int i = 0; i < 2; i++) {
    PetscCall(KSPSolve(ksp, b, x));
    RecordSolution(x);
    PetscCall(MatZeroRows(A, 1, (PetscInt[]){SIDE * SIDE - 1}, 0, NULL, NULL));
  }
  PetscCall(DestroySolver(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RecordIterate(KSP ksp, PetscInt iteration, PetscReal norm, void *context)
{
  Vec iterate;

  PetscFunctionBeginUser;
  (void)iteration;
  (void)norm;
  (void)context;
  PetscCall(KSPBuildSolution(ksp, NULL, &iterate));
  RecordSolution(iterate);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One solver, with a null space and a monitor, serves our vectors, stock ones, a transposed system, and a solve in place. */
static PetscErrorCode OneSolverManyUses(void)
{
  MatNullSpace constants;
  KSP          ksp;
  Mat          A;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.25, &A));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
  PetscCall(MatSetNullSpace(A, constants));
  PetscCall(CreateSolver(A, "-ksp_type gmres -pc_type jacobi", ITERATIONS, &ksp));
  PetscCall(KSPMonitorSet(ksp, RecordIterate, NULL, NULL));
  for (int i = 0; i < 3; i++) {
    const Kind kind = i != 1 && TypeNamesMayMix() ? KIND_STOCK : KIND_OURS;
    Vec        x, b;

    Describe("vectors %s", kind_names[kind]);
    PetscCall(CreateEmptyVec(kind, LocalSize(SIDE * SIDE), &x));
    PetscCall(CreateEmptyVec(kind, LocalSize(SIDE * SIDE), &b));
    PetscCall(FillOnDevice(b, i));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(KSPSolveTranspose(ksp, x, b));
    PetscCall(KSPSolve(ksp, b, b));
    RecordSolution(b);
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
  }
  PetscCall(DestroySolver(&ksp));
  PetscCall(MatNullSpaceDestroy(&constants));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With no options: GMRES with ILU, in blocks on several ranks. */
static PetscErrorCode Default(void)
{
  return Solve("", 2);
}

const Case solvers_cases[] = {
    {"methods", Methods, EACH_MATRIX},
    {"default", Default, EACH_MATRIX | EACH_LAYOUT},
    {"simple", Simple, EACH_MATRIX},
    {"blocks", Blocks, EACH_MATRIX},
    {"direct", Direct, EACH_MATRIX},
    {"multigrid", Multigrid, EACH_MATRIX},
    {"zero_on_diagonal", ZeroOnDiagonal, EACH_MATRIX},
    {"one_solver_many_uses", OneSolverManyUses, EACH_MATRIX},
    {0},
};
