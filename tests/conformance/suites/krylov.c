/* The common Krylov methods move no vector between host and device while they iterate. */
#include "conformance.h"

enum { SIDE = 32, N = SIDE * SIDE, ITERATIONS = 8 };

static const char *const methods[] = {
    "-ksp_type richardson -pc_type jacobi", "-ksp_type chebyshev -pc_type jacobi -ksp_chebyshev_eigenvalues 0.05,2",
    "-ksp_type cg -pc_type jacobi",         "-ksp_type gmres -pc_type jacobi -ksp_gmres_restart 5",
    "-ksp_type bcgs -pc_type jacobi",
};

/* Set-up ends with the first iteration. An iteration has up to three products, with a halo each, and some scalars. */
static PetscErrorCode WatchIterations(KSP ksp, PetscInt iteration, PetscReal norm, void *checked)
{
  const PetscInt64 halo = setting.size > 1 ? 2 * SIDE : 0, allowed = (3 * halo + 32) * (PetscInt64)sizeof(PetscScalar);
  PetscBool        scatters;
  PC               pc;

  PetscFunctionBeginUser;
  (void)norm;
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCFIELDSPLIT, &scatters));
  if (iteration > 1) {
    ExpectBetween(Counted(GRAFT_USAGE_BYTES_TO_HOST), 0, allowed);
    ExpectBetween(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0, allowed);
    if (setting.own_memory || !scatters) ExpectCount(Counted(GRAFT_USAGE_HOST_FALLBACKS), 0); /* on the cpu, scatters are stock code */
    ++*(PetscInt *)checked;
  }
  PetscCall(StartCounting());
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The vectors are the caller's again afterwards. */
static PetscErrorCode SolveSystem(const char options[], Mat A, Vec b, Vec x)
{
  PetscInt checked = 0;
  KSP      ksp;
  Vec      solution, rhs;

  PetscFunctionBeginUser;
  PetscCall(CreateSolver(A, options, ITERATIONS, &ksp));
  PetscCall(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
  PetscCall(KSPMonitorSet(ksp, WatchIterations, &checked, NULL));
  PetscCall(FillOnHost(b, 1));
  PetscCall(FillOnHost(x, 2));
  PetscCall(KSPSolve(ksp, b, x));
  Expect(checked >= ITERATIONS - 2);
  RecordSolution(x);
  RecordVec(b);
  PetscCall(KSPGetSolution(ksp, &solution));
  PetscCall(KSPGetRhs(ksp, &rhs));
  Expect(solution == x && rhs == b);
  PetscCall(DestroySolver(&ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(const char options[], Vec b, Vec x)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0, &A));
  PetscCall(SolveSystem(options, A, b, x));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveWithEach(Vec *b, Vec *x)
{
  PetscFunctionBeginUser;
  for (PetscInt m = 0; m < LENGTH(methods); m++) PetscCall(Solve(methods[m], *b, *x));
  PetscCall(VecDestroy(b));
  PetscCall(VecDestroy(x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OurVectors(void)
{
  Vec b, x;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &b));
  PetscCall(VecDuplicate(b, &x));
  PetscCall(SolveWithEach(&b, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GhostedVectors(void)
{
  Vec b, x;

  PetscFunctionBeginUser;
  PetscCall(CreateGhostedVec(N, &b));
  PetscCall(VecDuplicate(b, &x));
  PetscCall(SolveWithEach(&b, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The null space has its own vector again afterwards. */
static PetscErrorCode GhostedNullSpace(void)
{
  MatNullSpace space;
  const Vec   *basis;
  Mat          A;
  Vec          b, x, mode;

  PetscFunctionBeginUser;
  PetscCall(CreateGhostedVec(N, &mode));
  PetscCall(VecDuplicate(mode, &b));
  PetscCall(VecDuplicate(mode, &x));
  PetscCall(FillOnHost(mode, 3));
  PetscCall(VecNormalize(mode, NULL));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, &mode, &space));
  PetscCall(CreateGridMat(SIDE, 0, &A));
  PetscCall(MatSetNullSpace(A, space));
  PetscCall(SolveSystem("-ksp_type gmres -pc_type jacobi", A, b, x));
  PetscCall(MatNullSpaceGetVecs(space, NULL, NULL, &basis));
  Expect(basis[0] == mode);
  PetscCall(MatNullSpaceDestroy(&space));
  PetscCall(MatDestroy(&A));
  PetscCall(VecDestroy(&mode));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NestOfGhostedVectors(void)
{
  Mat A, block;
  Vec b, x, parts[2];

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0, &block));
  PetscCall(MatCreateNest(PETSC_COMM_WORLD, 2, NULL, 2, NULL, (Mat[]){block, block, NULL, block}, &A));
  for (int k = 0; k < 2; k++) PetscCall(CreateGhostedVec(N, &parts[k]));
  PetscCall(VecCreateNest(PETSC_COMM_WORLD, 2, NULL, parts, &b));
  PetscCall(VecDuplicate(b, &x));
  PetscCall(SolveSystem("-ksp_type gmres -pc_type fieldsplit -pc_fieldsplit_type additive -fieldsplit_pc_type jacobi", A, b, x));
  for (int k = 0; k < 2; k++) PetscCall(VecDestroy(&parts[k]));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&block));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UserArrays(void)
{
  Vec b, x;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyVec(KIND_STOCK, LocalSize(N), &b));
  PetscCall(CreateEmptyVec(KIND_STOCK, LocalSize(N), &x));
  PetscCall(SolveWithEach(&b, &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The ranks differ in whether the host holds b. Afterwards they must still agree on the tags of their messages. */
static PetscErrorCode HeldOnOneRank(void)
{
  const PetscScalar *held;
  PetscMPIInt        tags[2];
  Vec                b, x;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &b));
  PetscCall(VecDuplicate(b, &x));
  if (setting.rank == 0) PetscCall(VecGetArrayRead(b, &held));
  PetscCall(Solve("-ksp_type cg -pc_type jacobi", b, x));
  if (setting.rank == 0) PetscCall(VecRestoreArrayRead(b, &held));
  PetscCall(PetscObjectGetNewTag((PetscObject)b, &tags[0]));
  PetscCallMPI(MPI_Allreduce(&tags[0], &tags[1], 1, MPI_INT, MPI_MIN, PETSC_COMM_WORLD));
  ExpectCount(tags[0], tags[1]);
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Block Jacobi works on local vectors, and pipelined methods on split-phase reductions. */
static PetscErrorCode LocalAndSplitPhase(void)
{
  Vec b, x;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &b));
  PetscCall(VecDuplicate(b, &x));
  PetscCall(Solve("-ksp_type cg -pc_type bjacobi -sub_pc_type jacobi", b, x));
  PetscCall(Solve("-ksp_type pipecg -pc_type jacobi", b, x));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case krylov_cases[] = {
    {"our_vectors", OurVectors, EACH_MATRIX},
    {"ghosted_vectors", GhostedVectors, MIRRORED | ONLY_TAKEOVER},
    {"ghosted_null_space", GhostedNullSpace, MIRRORED | ONLY_TAKEOVER},
    {"nest_of_ghosted_vectors", NestOfGhostedVectors, MIRRORED | ONLY_TAKEOVER},
    {"user_arrays", UserArrays, MIRRORED | ONLY_TAKEOVER},
    {"held_on_one_rank", HeldOnOneRank, EACH_MATRIX},
    {"local_and_split_phase", LocalAndSplitPhase, EACH_MATRIX},
    {0},
};
