/* GraftCG. Each true residual is worked out again with the plain operator. */
#include "operators.h"

typedef struct {
  Operator   op;
  GraftField b, x;
  GraftCG    cg;
} Problem;

typedef PetscErrorCode ProblemCheck(Problem *);

static const Model easy = {GRAFT_FIELD_GAUGE, 2, .mass = 0.1, .twists = TWIST_T};

static PetscErrorCode WithProblem(Grids grids, Model model, GraftPrecision precision, ProblemCheck *check)
{
  GraftLattice lattice;
  Problem      p;

  PetscFunctionBeginUser;
  PetscCall(CreateLattice(&grids.at[0], &lattice));
  PetscCall(CreateOperator(lattice, model, &p.op));
  PetscCall(CreateSource(&p.op, precision, GRAFT_ALL, 2, &p.b, NULL));
  PetscCall(GraftFieldDuplicate(p.b, &p.x));
  PetscCall(GraftFieldSet(p.x, GRAFT_ALL, NAN));
  PetscCall(GraftCGCreate(PETSC_COMM_WORLD, &p.cg));
  PetscCall(GraftCGSetOperator(p.cg, p.op.dirac));
  PetscCall(check(&p));
  PetscCall(GraftCGDestroy(&p.cg));
  PetscCall(GraftFieldDestroy(&p.x));
  PetscCall(GraftFieldDestroy(&p.b));
  PetscCall(DestroyOperator(&p.op));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WithSmallProblem(ProblemCheck *check)
{
  return WithProblem(OneGrid(2, 2, 2, 4), easy, GRAFT_DOUBLE, check);
}

/* Relative to b, by which both are first divided so that plain sums stay in range. */
static PetscErrorCode FindResidual(const Problem *p, GraftDiracForm form, GraftSubset subset, double shift, GraftField solution,
                                   double *residual)
{
  Plain  b, x, product;
  double largest = 0;

  PetscFunctionBeginUser;
  PetscCall(GatherField(p->b, &b));
  PetscCall(GatherField(solution, &x));
  PlainKeep(&b, subset);
  PlainKeep(&x, subset);
  for (int k = 0; k < PlainCount(&b); k++) largest = fmax(largest, cabs(b.values[k]));
  PlainAXPBY(&b, 0, 1 / largest, &b);
  PlainAXPBY(&x, 0, 1 / largest, &x);
  PetscCall(ClonePlain(&b, &product));
  PetscCall(PlainApply(&p->op.plain, form, subset, &x, &product));
  PlainAXPBY(&product, shift, 1, &x);
  PlainAXPBY(&product, -1, 1, &b);
  *residual = PlainNorm(&product) / PlainNorm(&b);
  PetscCall(DestroyPlain(&product));
  PetscCall(DestroyPlain(&x));
  PetscCall(DestroyPlain(&b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  KSPConvergedReason reason;
  PetscInt           iterations;
  PetscReal          residual;
} Outcome;

static Outcome OutcomeOf(const Problem *p)
{
  Outcome outcome;

  PetscCallAbort(PETSC_COMM_SELF, GraftCGGetConvergedReason(p->cg, &outcome.reason));
  PetscCallAbort(PETSC_COMM_SELF, GraftCGGetIterationNumber(p->cg, &outcome.iterations));
  PetscCallAbort(PETSC_COMM_SELF, GraftCGGetResidualNorm(p->cg, &outcome.residual));
  return outcome;
}

/* The solve ended so, with a residual of at most `bound`, and reports that residual. */
static PetscErrorCode ExpectOutcome(const Problem *p, GraftDiracForm form, GraftSubset subset, KSPConvergedReason reason, double bound)
{
  GraftPrecision precision;
  double         residual;

  PetscFunctionBeginUser;
  PetscCall(GraftFieldGetPrecision(p->x, &precision));
  PetscCall(FindResidual(p, form, subset, 0, p->x, &residual));
  ExpectName(KSPConvergedReasons[OutcomeOf(p).reason], KSPConvergedReasons[reason]);
  ExpectNear(OutcomeOf(p).residual, 0, bound);
  ExpectNear(OutcomeOf(p).residual, residual, Tolerance(precision) / 20);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSolves(const Problem *p, KSPConvergedReason reason, double bound)
{
  PetscFunctionBeginUser;
  PetscCall(GraftCGSolve(p->cg, p->b, p->x));
  PetscCall(ExpectOutcome(p, GRAFT_DIRAC_DIRECT, GRAFT_ALL, reason, bound));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSolve(Problem *p)
{
  PetscFunctionBeginUser;
  PetscCall(GraftCGSetTolerances(p->cg, 1e-13, PETSC_DEFAULT));
  PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-13));
  const PetscInt mixed = OutcomeOf(p).iterations;

  PetscCall(GraftCGSetPrecision(p->cg, GRAFT_DOUBLE));
  PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-13));
  ExpectBetween(mixed, 5, OutcomeOf(p).iterations + 2);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Solve(void)
{
  PetscFunctionBeginUser;
  PetscCall(WithProblem(OneGrid(4, 2, 2, 4), (Model){GRAFT_FIELD_GAUGE, 3, .mass = 0.1, .csw = 1}, GRAFT_DOUBLE, CheckSolve));
  PetscCall(WithProblem(OneGrid(3, 2, 2, 3), easy, GRAFT_DOUBLE, CheckSolve));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Keeping the direction across updates is what makes single precision cost few more iterations than double. */
static PetscErrorCode CheckNearlySingular(Problem *p)
{
  PetscFunctionBeginUser;
  PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-10));
  const PetscInt mixed = OutcomeOf(p).iterations;

  PetscCall(GraftCGSetPrecision(p->cg, GRAFT_DOUBLE));
  PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-10));
  ExpectBetween(mixed, 200, 3 * OutcomeOf(p).iterations / 2);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NearlySingular(void)
{
  if (setting.slow || setting.size > 1) return Skip("it takes hundreds of iterations, so it is for one rank of a real device");
  return WithProblem(OneGrid(4, 4, 4, 4), (Model){GRAFT_FIELD_GAUGE, 2, .mass = -1.75}, GRAFT_DOUBLE, CheckNearlySingular);
}

static PetscErrorCode CheckNormal(Problem *p)
{
  PetscFunctionBeginUser;
  for (GraftSubset subset = GRAFT_EVEN; subset <= GRAFT_ALL; subset++) {
    Describe("subset %d", (int)subset);
    OnDeviceWithHalo(GraftCGSolveNormal(p->cg, subset, p->b, p->x));
    PetscCall(ExpectOutcome(p, GRAFT_DIRAC_NORMAL, subset, KSP_CONVERGED_RTOL, 1e-10));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Normal(void)
{
  return WithSmallProblem(CheckNormal);
}

/* All shifts together take the iterations of the smallest alone, but for what polishing adds. */
static PetscErrorCode ExpectShifted(Problem *p, double tolerance, PetscInt polishing)
{
  const PetscReal shifts[] = {3, 0.01, 1e6, 0, 3, 40};
  GraftField      x[LENGTH(shifts)];
  GraftPrecision  precision;
  double          residual, largest = 0;

  PetscFunctionBeginUser;
  PetscCall(GraftFieldGetPrecision(p->b, &precision));
  PetscCall(GraftCGSetTolerances(p->cg, tolerance, PETSC_DEFAULT));
  PetscCall(GraftCGSolveNormal(p->cg, GRAFT_ODD, p->b, p->x));
  const PetscInt alone = OutcomeOf(p).iterations;

  for (int k = 0; k < LENGTH(shifts); k++) PetscCall(GraftDiracCreateSpinor(p->op.dirac, precision, GRAFT_ODD, &x[k]));
  PetscCall(GraftFieldSet(x[1], GRAFT_ODD, NAN));
  PetscCall(GraftCGSolveShifted(p->cg, GRAFT_ODD, p->b, LENGTH(shifts), shifts, x));
  Expect(OutcomeOf(p).reason == KSP_CONVERGED_RTOL);
  ExpectBetween(OutcomeOf(p).iterations, alone - 2, alone + polishing);
  for (int k = 0; k < LENGTH(shifts); k++) {
    PetscCall(FindResidual(p, GRAFT_DIRAC_NORMAL, GRAFT_ODD, shifts[k], x[k], &residual));
    ExpectNear(residual, 0, tolerance + Tolerance(precision) / 50);
    largest = fmax(largest, residual);
    PetscCall(GraftFieldDestroy(&x[k]));
  }
  ExpectNear(OutcomeOf(p).residual, largest, Tolerance(precision) / 50);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShifted(Problem *p)
{
  PetscFunctionBeginUser;
  PetscCall(ExpectShifted(p, 1e-11, 1));
  PetscCall(ExpectShifted(p, 3e-16, 20)); /* so near the rounding that the shared iterations fall short */
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Shifted(void)
{
  return WithSmallProblem(CheckShifted);
}

static PetscErrorCode CheckSingleFields(Problem *p)
{
  PetscFunctionBeginUser;
  PetscCall(ExpectSolves(p, KSP_DIVERGED_BREAKDOWN, 1e-6));
  PetscCall(GraftFieldScale(p->b, GRAFT_ALL, 1e30));
  PetscCall(ExpectShifted(p, 1e-5, 1));
  PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-5));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SingleFields(void)
{
  return WithProblem(OneGrid(2, 2, 2, 4), easy, GRAFT_SINGLE, CheckSingleFields);
}

static PetscErrorCode CheckSources(Problem *p)
{
  const double sizes[] = {1e-30, 1e30, 1e-250, 1e250};
  PetscReal    norm;

  PetscFunctionBeginUser;
  for (int k = 0; k < LENGTH(sizes); k++) {
    Describe("a source of size %g", sizes[k]);
    PetscCall(FillField(p->b, 2, NULL));
    PetscCall(GraftFieldScale(p->b, GRAFT_ALL, sizes[k]));
    PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-10));
  }
  Describe("the solution as a guess");
  PetscCall(GraftCGSetInitialGuessNonzero(p->cg, PETSC_TRUE));
  PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-10));
  ExpectCount(OutcomeOf(p).iterations, 0);
  Describe("a source of zero");
  PetscCall(GraftFieldSet(p->b, GRAFT_ALL, 0));
  PetscCall(GraftCGSolve(p->cg, p->b, p->x));
  PetscCall(GraftFieldNorm(p->x, GRAFT_ALL, NORM_INFINITY, &norm));
  Expect(norm == 0 && OutcomeOf(p).residual == 0 && OutcomeOf(p).reason == KSP_CONVERGED_ATOL);
  Describe("a poor guess");
  PetscCall(FillField(p->b, 3, NULL));
  PetscCall(GraftFieldSet(p->x, GRAFT_ALL, 1e6));
  PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-10));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Sources(void)
{
  return WithSmallProblem(CheckSources);
}

static PetscErrorCode CheckFailures(Problem *p)
{
  PetscReal correlator[4];

  PetscFunctionBeginUser;
  Describe("too few iterations");
  PetscCall(GraftCGSetTolerances(p->cg, PETSC_DEFAULT, 3));
  PetscCall(ExpectSolves(p, KSP_DIVERGED_ITS, 0.5));
  ExpectCount(OutcomeOf(p).iterations, 3);
  ExpectError("DIVERGED_ITS", GraftPionCorrelator(p->cg, correlator));
  Describe("a tolerance of zero");
  PetscCall(GraftCGSetTolerances(p->cg, 0, 1000));
  PetscCall(ExpectSolves(p, KSP_DIVERGED_BREAKDOWN, 1e-15));
  Describe("a negative operator");
  PetscCall(GraftCGSolveShifted(p->cg, GRAFT_EVEN, p->b, 1, (PetscReal[]){-1000}, &p->x));
  Expect(OutcomeOf(p).reason == KSP_DIVERGED_INDEFINITE_MAT);
  Describe("an operator past the range of single precision, which double precision then solves");
  p->op.plain.mass = 1e25;
  PetscCall(GraftDiracSetMass(p->op.dirac, p->op.plain.mass));
  PetscCall(GraftCGSetTolerances(p->cg, 1e-10, PETSC_DEFAULT));
  PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-10));
  Describe("NaN");
  PetscCall(GraftFieldSetValue(p->op.links, (PetscInt[]){1, 0, 1, 3}, 0, NAN));
  PetscCall(GraftCGSolveNormal(p->cg, GRAFT_EVEN, p->b, p->x));
  Expect(OutcomeOf(p).reason == KSP_DIVERGED_NANORINF);
  PetscCall(GraftGaugeSetUnit(p->op.links));
  PetscCall(GraftFieldSetValue(p->b, (PetscInt[]){1, 0, 1, 3}, 0, NAN));
  PetscCall(GraftCGSolve(p->cg, p->b, p->x));
  Expect(OutcomeOf(p).reason == KSP_DIVERGED_NANORINF);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Failures(void)
{
  return WithSmallProblem(CheckFailures);
}

static PetscErrorCode CheckSettings(Problem *p)
{
  GraftCG    bare;
  GraftField single;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsInsertString(NULL, "-quark_graft_cg_rtol 1e-3 -quark_graft_cg_precision double"));
  PetscCall(GraftCGSetOptionsPrefix(p->cg, "quark_"));
  PetscCall(GraftCGSetFromOptions(p->cg));
  PetscCall(PetscOptionsClearValue(NULL, "-quark_graft_cg_rtol"));
  PetscCall(PetscOptionsClearValue(NULL, "-quark_graft_cg_precision"));
  PetscCall(ExpectSolves(p, KSP_CONVERGED_RTOL, 1e-3));
  Expect(OutcomeOf(p).residual > 1e-5);

  PetscCall(GraftCGCreate(PETSC_COMM_WORLD, &bare));
  PetscCall(GraftDiracCreateSpinor(p->op.dirac, GRAFT_SINGLE, GRAFT_ALL, &single));
  ExpectError("GraftCGSetOperator", GraftCGSolve(bare, p->b, p->x));
  ExpectError("wrong kind", GraftCGSetOperator(bare, (GraftDirac)p->b));
  ExpectError("tolerance", GraftCGSetTolerances(p->cg, NAN, 10));
  ExpectError("negative", GraftCGSetTolerances(p->cg, 1e-5, -7));
  ExpectError("different fields", GraftCGSolve(p->cg, p->x, p->x));
  ExpectError("precision", GraftCGSolve(p->cg, single, p->x));
  ExpectError("of its own", GraftCGSolveShifted(p->cg, GRAFT_ALL, p->b, 2, (PetscReal[]){1, 2}, (GraftField[]){p->x, p->x}));
  ExpectError("not finite", GraftCGSolveShifted(p->cg, GRAFT_ALL, p->b, 1, (PetscReal[]){NAN}, &p->x));
  PetscCall(ExpectOutcome(p, GRAFT_DIRAC_DIRECT, GRAFT_ALL, KSP_CONVERGED_RTOL, 1e-3));
  PetscCall(GraftFieldDestroy(&single));
  PetscCall(GraftCGDestroy(&bare));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Settings(void)
{
  return WithSmallProblem(CheckSettings);
}

const Case cg_cases[] = {
    {"solve", Solve, INDEPENDENT},
    {"nearly_singular", NearlySingular, INDEPENDENT},
    {"normal", Normal, INDEPENDENT},
    {"shifted", Shifted, INDEPENDENT},
    {"single_fields", SingleFields, INDEPENDENT},
    {"sources", Sources, INDEPENDENT},
    {"failures", Failures, INDEPENDENT},
    {"settings", Settings, INDEPENDENT},
    {0},
};
