/* graftcg against stock CG on a stock matrix, and against itself. */
#include <petsc/private/matimpl.h>
#include "conformance.h"

enum { MOST_STEPS = 400 };

typedef enum { PLAIN, INDEFINITE, NEGATIVE, SINGULAR, NAN_SOURCE, GUESS, TRANSPOSE, SHELL, OWN_PRODUCT, STOCK_TYPES, WATCHED } Twist;

typedef struct {
  const char        *options;
  Twist              twist;
  KSPConvergedReason reason; /* that the case is meant to reach, or 0 for whichever stock CG gives */
  PetscInt           rows;
} Trial;

typedef struct {
  KSPConvergedReason reason;
  PetscInt           iterations, logged;
  PetscReal          history[MOST_STEPS], seen[MOST_STEPS], extremes[2];
  Vec                x;
} Outcome;

/* A Hermitian band with an uneven diagonal, or the Laplacian of the same graph. */
static PetscErrorCode CreateBand(const Trial *trial, Mat *A)
{
  const PetscInt    n = trial->rows ? trial->rows : 203, offsets[] = {-9, -1, 1, 9};
  const PetscScalar link = trial->twist == SINGULAR ? -1 : RandomScalar(1, 0) / PetscAbsScalar(RandomScalar(1, 0));
  PetscInt          first, end, local = PETSC_DECIDE;

  PetscFunctionBeginUser;
  if (setting.empty_rank) local = setting.rank == 0 ? 0 : (n + setting.rank - 1) / (setting.size - 1);
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, local, local, n, n, 5, NULL, 4, NULL, A));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt i = first; i < end; i++) {
    PetscReal diagonal = trial->twist == SINGULAR ? 0 : 2 + RandomReal(2, i);

    for (PetscInt k = 0; k < LENGTH(offsets); k++) {
      if (i + offsets[k] < 0 || i + offsets[k] >= n) continue;
      PetscCall(MatSetValue(*A, i, i + offsets[k], offsets[k] > 0 ? link : PetscConj(link), INSERT_VALUES));
      diagonal++;
    }
    PetscCall(MatSetValue(*A, i, i, trial->twist == INDEFINITE && i % 7 == 0 ? -diagonal : diagonal, INSERT_VALUES));
  }
  PetscCall(Assemble(*A));
  if (trial->twist == NEGATIVE) PetscCall(MatScale(*A, -1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyAndAdd(Mat A, Vec x, Vec y)
{
  return MatMultAdd(A, x, x, y);
}

static PetscErrorCode Adapt(Twist twist, Mat P, Mat *A)
{
  MatNullSpace constants;

  PetscFunctionBeginUser;
  if (twist == SHELL) PetscFunctionReturn(MatCreateTranspose(P, A));
  *A = P;
  PetscCall(PetscObjectReference((PetscObject)P));
  if (twist == OWN_PRODUCT) P->ops->mult = MultiplyAndAdd;
  if (twist != SINGULAR) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constants));
  PetscCall(MatSetNullSpace(P, constants));
  PetscCall(MatSetTransposeNullSpace(P, constants));
  PetscCall(MatNullSpaceDestroy(&constants));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A user's test that reads the solution and the residual, and stops after nine iterations. */
static PetscErrorCode Inspect(KSP ksp, PetscInt iteration, PETSC_UNUSED PetscReal norm, KSPConvergedReason *reason, void *context)
{
  PetscReal *seen = (PetscReal *)context + 2 * (size_t)iteration;
  Vec        x, r;

  PetscFunctionBeginUser;
  PetscCall(KSPBuildSolution(ksp, NULL, &x));
  PetscCall(KSPBuildResidual(ksp, NULL, NULL, &r));
  PetscCall(VecNorm(x, NORM_2, &seen[0]));
  PetscCall(VecNorm(r, NORM_2, &seen[1]));
  PetscCall(VecDestroy(&r));
  *reason = iteration == 9 ? KSP_CONVERGED_ITS : KSP_CONVERGED_ITERATING;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateTrialSolver(const Trial *trial, KSPType type, Mat A, Mat P, KSP *ksp)
{
  PC pc;

  PetscFunctionBeginUser;
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(KSPSetOperators(*ksp, A, P));
  PetscCall(KSPSetType(*ksp, type));
  PetscCall(KSPSetTolerances(*ksp, 1e-7, PETSC_DEFAULT, PETSC_DEFAULT, MOST_STEPS - 1));
  PetscCall(KSPSetInitialGuessNonzero(*ksp, trial->twist == GUESS));
  PetscCall(KSPSetComputeSingularValues(*ksp, PETSC_TRUE));
  PetscCall(KSPGetPC(*ksp, &pc));
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(KSPSetOptionsPrefix(*ksp, "fused_"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The options hold for this solve alone. The outcome's solution is a stock vector. */
static PetscErrorCode SolveTrial(const Trial *trial, KSPType type, Mat P, Outcome *outcome)
{
  PetscOptions options;
  KSP          ksp;
  Mat          A;
  Vec          x, b;
  PetscInt     local;

  PetscFunctionBeginUser;
  *outcome = (Outcome){0};
  PetscCall(Adapt(trial->twist, P, &A));
  PetscCall(MatCreateVecs(P, &x, &b));
  PetscCall(FillOnHost(x, 3));
  PetscCall(FillOnHost(b, 4));
  if (trial->twist == NAN_SOURCE) PetscCall(SetEntry(b, 5, NAN));
  PetscCall(PetscOptionsCreate(&options));
  PetscCall(PetscOptionsPrefixPush(options, "fused_"));
  PetscCall(PetscOptionsInsertString(options, trial->options));
  PetscCall(PetscOptionsPrefixPop(options));
  PetscCall(PetscOptionsPush(options));
  PetscCall(CreateTrialSolver(trial, type, A, P, &ksp));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSetResidualHistory(ksp, outcome->history, MOST_STEPS, PETSC_TRUE));
  if (trial->twist == WATCHED) PetscCall(KSPSetConvergenceTest(ksp, Inspect, outcome->seen, NULL));
  PetscCall(trial->twist == TRANSPOSE ? KSPSolveTranspose(ksp, b, x) : KSPSolve(ksp, b, x));
  PetscCall(KSPGetConvergedReason(ksp, &outcome->reason));
  PetscCall(KSPGetIterationNumber(ksp, &outcome->iterations));
  PetscCall(KSPGetResidualHistory(ksp, NULL, &outcome->logged));
  if (outcome->reason > 0) PetscCall(KSPComputeExtremeSingularValues(ksp, &outcome->extremes[0], &outcome->extremes[1]));
  PetscCall(VecGetLocalSize(x, &local));
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, local, PETSC_DETERMINE, &outcome->x));
  PetscCall(VecCopy(x, outcome->x));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(PetscOptionsPop());
  PetscCall(PetscOptionsDestroy(&options));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Destroys the solution of the first. */
static PetscErrorCode ExpectOutcome(Outcome *found, const Outcome *expected, PetscReal tolerance)
{
  PetscReal difference, size, found_size;

  PetscFunctionBeginUser;
  ExpectCount(found->reason, expected->reason);
  ExpectCount(found->iterations, expected->iterations);
  ExpectCount(found->logged, expected->logged);
  for (int k = 0; k < MOST_STEPS; k++) ExpectNear(found->history[k], expected->history[k], tolerance * expected->history[0]);
  for (int k = 0; k < MOST_STEPS; k++) ExpectNear(found->seen[k], expected->seen[k], tolerance * expected->seen[k]);
  for (int k = 0; k < 2; k++) ExpectNear(found->extremes[k], expected->extremes[k], tolerance * PetscAbsReal(expected->extremes[k]));
  PetscCall(VecNorm(expected->x, NORM_1, &size));
  PetscCall(VecNorm(found->x, NORM_1, &found_size));
  PetscCall(VecAXPY(found->x, -1, expected->x));
  PetscCall(VecNorm(found->x, NORM_1, &difference));
  if (isfinite(size)) ExpectNear(difference, 0, tolerance * size);
  else Expect(!isfinite(found_size));
  PetscCall(VecDestroy(&found->x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreatePair(const Trial *trial, Mat *stock, Mat *tested)
{
  PetscFunctionBeginUser;
  Describe("\"%s\", twist %d", trial->options, (int)trial->twist);
  PetscCall(CreateBand(trial, stock));
  if (setting.takeover || trial->twist == STOCK_TYPES) PetscCall(MatDuplicate(*stock, MAT_COPY_VALUES, tested));
  else PetscCall(MatConvert(*stock, TestedMatType(), MAT_INITIAL_MATRIX, tested));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Compare(PetscInt count, const Trial trials[])
{
  PetscFunctionBeginUser;
  for (const Trial *trial = trials; trial < trials + count; trial++) {
    Outcome found, expected;
    Mat     stock, tested;

    PetscCall(CreatePair(trial, &stock, &tested));
    PetscCall(SolveTrial(trial, KSPCG, stock, &expected));
    PetscCall(SolveTrial(trial, KSPGRAFTCG, tested, &found));
    if (trial->reason) ExpectCount(found.reason, trial->reason);
    PetscCall(ExpectOutcome(&found, &expected, 1e-7));
    PetscCall(VecDestroy(&expected.x));
    PetscCall(MatDestroy(&stock));
    PetscCall(MatDestroy(&tested));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Norms(void)
{
  static const char *const norms[]           = {"preconditioned", "unpreconditioned", "natural", "none -ksp_max_it 6"};
  static const char *const preconditioners[] = {"jacobi", "none", "bjacobi -sub_pc_type jacobi"};
  char                     options[128];

  PetscFunctionBeginUser;
  for (PetscInt n = 0; n < LENGTH(norms); n++) {
    for (PetscInt p = 0; p < LENGTH(preconditioners); p++) {
      PetscCall(PetscSNPrintf(options, sizeof(options), "-ksp_rtol 1e-4 -ksp_norm_type %s -pc_type %s", norms[n], preconditioners[p]));
      PetscCall(Compare(1, &(Trial){.options = options}));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Systems(void)
{
  static const Trial trials[] = {
      {"", GUESS, KSP_CONVERGED_RTOL, 0},
      {"", TRANSPOSE, KSP_CONVERGED_RTOL, 0},
      {"", SHELL, KSP_CONVERGED_RTOL, 0},
      {"", OWN_PRODUCT, KSP_CONVERGED_RTOL, 0},
      {"", STOCK_TYPES, KSP_CONVERGED_RTOL, 0},
      {"", NEGATIVE, KSP_CONVERGED_RTOL, 0},
      {"-ksp_max_it 12", SINGULAR, KSP_DIVERGED_ITS, 0},
      {"-pc_jacobi_type rowmax", PLAIN, KSP_CONVERGED_RTOL, 0},
      {"", WATCHED, KSP_CONVERGED_ITS, 0},
      {"-pc_type bjacobi -ksp_norm_type unpreconditioned", WATCHED, KSP_CONVERGED_ITS, 0},
      {"-ksp_cg_type symmetric -ksp_max_it 4", PLAIN, 0, 0},
      {"-ksp_atol 1e-12", PLAIN, KSP_CONVERGED_ATOL, 1}, /* one row, whose residual may or may not round to zero */
  };

  return Compare(LENGTH(trials), trials);
}

static PetscErrorCode Endings(void)
{
  static const Trial trials[] = {
      {"-ksp_max_it 1", PLAIN, KSP_DIVERGED_ITS, 0},
      {"-ksp_max_it 3 -ksp_converged_maxits", PLAIN, KSP_CONVERGED_ITS, 0},
      {"-ksp_max_it 3 -ksp_convergence_test skip", PLAIN, KSP_CONVERGED_ITS, 0},
      {"-ksp_atol 1e-2", PLAIN, KSP_CONVERGED_ATOL, 0},
      {"-ksp_atol 1e9", PLAIN, KSP_CONVERGED_ATOL, 0},
      {"-ksp_rtol 1e-1 -ksp_min_it 7", PLAIN, KSP_CONVERGED_RTOL, 0},
      {"-pc_type none", INDEFINITE, KSP_DIVERGED_INDEFINITE_MAT, 0},
      {"-ksp_max_it 8", INDEFINITE, PetscDefined(USE_COMPLEX) ? 0 : KSP_DIVERGED_INDEFINITE_PC, 0},
      {"-pc_type none -ksp_divtol 1.01", INDEFINITE, KSP_DIVERGED_DTOL, 0},
      {"", NAN_SOURCE, KSP_DIVERGED_NANORINF, 0},
      {"-ksp_norm_type none", NAN_SOURCE, KSP_DIVERGED_NANORINF, 0},
      {"-pc_type bjacobi -sub_pc_factor_zeropivot 1e3 -sub_pc_factor_shift_type none", PLAIN, KSP_DIVERGED_PC_FAILED, 0},
  };

  return Compare(LENGTH(trials), trials);
}

/* The first solve changes from tiles to slices on its way, and a monitor makes the host steer. Past 2^17 rows, the curvature takes a
   kernel of its own. */
static PetscErrorCode SameBits(void)
{
  static const PetscInt sizes[] = {4133, (1 << 17) + 77};

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < (setting.size == 1 ? LENGTH(sizes) : 1); k++) {
    Trial   trial = {.options = k == 0 ? "-ksp_rtol 1e-3" : "-ksp_rtol 0.1", .rows = sizes[k]};
    Outcome first, later;
    Mat     stock, tested;
    char    watched[64];

    PetscCall(CreatePair(&trial, &stock, &tested));
    PetscCall(SolveTrial(&trial, KSPGRAFTCG, tested, &first));
    PetscCall(SolveTrial(&trial, KSPCG, stock, &later));
    PetscCall(ExpectOutcome(&later, &first, 1e-9));
    PetscCall(PetscSNPrintf(watched, sizeof(watched), "%s -ksp_monitor ascii:/dev/null", trial.options));
    trial.options = watched;
    PetscCall(SolveTrial(&trial, KSPGRAFTCG, tested, &later));
    PetscCall(ExpectOutcome(&later, &first, 0));
    PetscCall(VecDestroy(&first.x));
    PetscCall(MatDestroy(&stock));
    PetscCall(MatDestroy(&tested));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An iteration is one operation on a GPU and three on the cpu device, where stock CG has seven or more. */
static PetscErrorCode StaysOnDevice(void)
{
  const Trial trial = {.options = ""};
  PetscInt    iterations;
  KSP         ksp;
  Mat         stock, A;
  Vec         x, b;

  PetscFunctionBeginUser;
  PetscCall(CreatePair(&trial, &stock, &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecSet(b, 1));
  PetscCall(CreateTrialSolver(&trial, KSPGRAFTCG, A, A, &ksp));
  OnDeviceIfResident(KSPSolve(ksp, b, x));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  if (setting.size == 1) ExpectBetween(Counted(GRAFT_USAGE_DEVICE_CALLS), iterations, (setting.own_memory ? 1 : 3) * iterations + 20);
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&stock));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case fused_cg_cases[] = {
    {"norms", Norms, INDEPENDENT | RESIDENT},
    {"systems", Systems, INDEPENDENT | MIRRORED | EACH_LAYOUT},
    {"endings", Endings, INDEPENDENT | RESIDENT},
    {"same_bits", SameBits, INDEPENDENT | RESIDENT},
    {"stays_on_device", StaysOnDevice, INDEPENDENT | EACH_MATRIX},
    {0},
};
