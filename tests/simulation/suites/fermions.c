/* Fermion terms: forces against finite differences, and values against the noise and a dense determinant. */
#include "lattice.h"
#include "lattice/update/fermions.h"

typedef struct {
  GraftRepresentation representation;
  int                 colors;
  PetscReal           csw;
  PetscInt            splits;
} Theory;

typedef struct {
  int         colors;
  GraftField  links;
  PetscInt    count;
  GraftAction terms[GRAFT_MOST_FERMION_TERMS];
} System;

static const GraftDraw draw = {5, 7};

static GraftFermionParameters ParametersOf(Theory theory)
{
  GraftFermionParameters parameters = GraftFermionDefaults();

  parameters.representation    = theory.representation;
  parameters.mass              = 0.3;
  parameters.csw               = theory.csw;
  parameters.boundaries[1]     = GRAFT_ANTIPERIODIC;
  parameters.splits            = theory.splits;
  parameters.twisted_masses[0] = 0.7;
  parameters.twisted_masses[1] = 2;
  parameters.action_tolerance  = 1e-9;
  parameters.force_tolerance   = 1e-9;
  return parameters;
}

static PetscErrorCode CreateSystem(GraftLattice lattice, Theory theory, System *system)
{
  const GraftFermionParameters parameters = ParametersOf(theory);

  PetscFunctionBegin;
  system->colors = theory.colors;
  PetscCall(CreateFieldOfKind(lattice, GRAFT_FIELD_GAUGE, theory.colors, theory.colors, GRAFT_DOUBLE, &system->links));
  PetscCall(GraftActionCreateFermions(system->links, &parameters, &system->count, system->terms));
  PetscCall(GraftGaugeSetRandom(system->links, 11));
  ExpectCount(system->count, theory.splits + 1 + (theory.csw != 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroySystem(System *system)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldDestroy(&system->links));
  for (PetscInt k = 0; k < system->count; k++) PetscCall(system->terms[k]->ops->destroy(system->terms[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* u = (1 + i step w + (i step w)^2 / 2) u, which is exact enough for a central difference. */
static void MoveLink(int n, double step, const double complex w[], double complex u[])
{
  double complex generator[MOST_ENTRIES] = {0}, once[MOST_ENTRIES], twice[MOST_ENTRIES];

  for (int a = 0; a < n * n - 1; a++) {
    for (int k = 0; k < n * n; k++) {
      double entry[2];

      GraftGenerator(a, k / n, k % n, entry);
      generator[k] += I * step * w[a] * (entry[0] + I * entry[1]);
    }
  }
  MultiplyMatrices(n, generator, false, u, false, once);
  MultiplyMatrices(n, generator, false, once, false, twice);
  for (int k = 0; k < n * n; k++) u[k] += once[k] + twice[k] / 2;
}

static PetscErrorCode EvaluateMoved(const System *system, const Plain *start, double step, const Plain *direction, PetscReal values[])
{
  Plain moved;

  PetscFunctionBegin;
  PetscCall(ClonePlain(start, &moved));
  for (int site = 0; site < moved.sites; site++) {
    for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) MoveLink(system->colors, step, PlainAt(direction, site, mu), PlainAt(&moved, site, mu));
  }
  PetscCall(ScatterField(&moved, system->links));
  for (PetscInt k = 0; k < system->count; k++) OnDeviceWithHalo(system->terms[k]->ops->evaluate(system->terms[k], &values[k]));
  PetscCall(DestroyPlain(&moved));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The momenta begin as the direction, so that a kick must add to them. */
static PetscErrorCode FindSlope(GraftAction term, GraftField momenta, const Plain *direction, double *slope)
{
  const double step = -0.5;
  Plain        kicked;

  PetscFunctionBegin;
  PetscCall(ScatterField(direction, momenta));
  OnDeviceWithHalo(term->ops->kick(term, step, momenta));
  PetscCall(GatherField(momenta, &kicked));
  PlainAXPBY(&kicked, -1, 1, direction);
  *slope = -creal(PlainDot(&kicked, direction)) / step;
  PetscCall(DestroyPlain(&kicked));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckForces(GraftLattice lattice, Theory theory)
{
  const double step = 2e-5;
  PetscReal    slopes[GRAFT_MOST_FERMION_TERMS], ahead[LENGTH(slopes)], behind[LENGTH(slopes)], drawn, found;
  const char  *name = GraftRepresentations[theory.representation];
  System       system;
  GraftField   momenta;
  Plain        start, direction;

  PetscFunctionBegin;
  PetscCall(CreateSystem(lattice, theory, &system));
  PetscCall(GraftFieldCreateLike(system.links, GRAFT_FIELD_ALGEBRA, GRAFT_DOUBLE, GRAFT_ALL, &momenta));
  PetscCall(FillField(momenta, 2, &direction));
  PetscCall(GatherField(system.links, &start));
  for (PetscInt k = 0; k < system.count; k++) {
    GraftAction term = system.terms[k];

    Describe("%s of SU(%d), csw %g, %s", name, theory.colors, theory.csw, term->name);
    OnDeviceWithHalo(term->ops->refresh(term, draw, &drawn));
    PetscCall(term->ops->evaluate(term, &found));
    ExpectNear(found, drawn, 1e-9 * fabs(drawn));
    PetscCall(FindSlope(term, momenta, &direction, &slopes[k]));
  }
  PetscCall(EvaluateMoved(&system, &start, step, &direction, ahead));
  PetscCall(EvaluateMoved(&system, &start, -step, &direction, behind));
  for (PetscInt k = 0; k < system.count; k++) {
    const double rounding = 1e-14 * fabs(ahead[k]) / step;

    Describe("%s of SU(%d), csw %g, %s", name, theory.colors, theory.csw, system.terms[k]->name);
    ExpectNear(slopes[k], (ahead[k] - behind[k]) / (2 * step), 1e-6 * fabs(slopes[k]) + rounding);
    /* Antisymmetric fermions of SU(2) are singlets, and feel no force. */
    Expect((fabs(slopes[k]) < 100 * rounding) == (theory.representation == GRAFT_ANTISYMMETRIC && theory.colors == 2));
  }
  PetscCall(DestroyPlain(&start));
  PetscCall(DestroyPlain(&direction));
  PetscCall(GraftFieldDestroy(&momenta));
  PetscCall(DestroySystem(&system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEachTheory(GraftLattice lattice)
{
  PetscFunctionBegin;
  for (GraftRepresentation representation = GRAFT_FUNDAMENTAL; representation <= GRAFT_ANTISYMMETRIC; representation++) {
    for (int colors = 2; colors <= 3; colors++) {
      PetscCall(CheckForces(lattice, (Theory){representation, colors, 0, 0}));
      PetscCall(CheckForces(lattice, (Theory){representation, colors, 1.3, 1}));
    }
  }
  PetscCall(CheckForces(lattice, (Theory){GRAFT_ANTISYMMETRIC, 4, 1.3, 1}));
  PetscCall(CheckForces(lattice, (Theory){GRAFT_FUNDAMENTAL, 4, 1.3, 0}));
  PetscCall(CheckForces(lattice, (Theory){GRAFT_FUNDAMENTAL, 3, 0, 2}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckOneTheory(GraftLattice lattice)
{
  return CheckForces(lattice, (Theory){GRAFT_ADJOINT, 2, 1.3, 0});
}

/* One with kernels of its own, and one without. */
static PetscErrorCode CheckTwoTheories(GraftLattice lattice)
{
  PetscFunctionBegin;
  PetscCall(CheckForces(lattice, (Theory){GRAFT_FUNDAMENTAL, 2, 1.3, 1}));
  PetscCall(CheckForces(lattice, (Theory){GRAFT_SYMMETRIC, 3, 1.3, 0}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ForcesOfEachTheory(void)
{
  return ForEachLattice(OneGrid(2, 2, 2, 4), setting.slow ? CheckTwoTheories : CheckEachTheory);
}

static PetscErrorCode ForcesOnEachSplit(void)
{
  return ForEachLattice(setting.slow ? OneGrid(2, 2, 4, 4) : SplitGrids(4, 4, 4, 4), CheckOneTheory);
}

/* By elimination, which needs no pivoting for a positive matrix. */
static double LogDeterminant(int n, double complex a[])
{
  double sum = 0;

  for (int k = 0; k < n; k++) {
    sum += log(cabs(a[k * n + k]));
    for (int i = k + 1; i < n; i++) {
      for (int j = k + 1; j < n; j++) a[i * n + j] -= a[i * n + k] * a[k * n + j] / a[k * n + k];
    }
  }
  return sum;
}

/* D applied to one component on all odd sites gives there a column of each block. */
static PetscErrorCode FindOddBlocks(const PlainDirac *dirac, int order, Plain *blocks)
{
  Plain unit, column;

  PetscFunctionBegin;
  PetscCall(CreatePlain(dirac->links->extents, order, order, blocks));
  PetscCall(CreatePlain(blocks->extents, 1, order, &column));
  for (int j = 0; j < order; j++) {
    PetscCall(CreatePlain(blocks->extents, 1, order, &unit));
    for (int site = 0; site < unit.sites; site++) PlainAt(&unit, site, 0)[j] = PlainIsIn(&unit, site, GRAFT_ODD);
    PetscCall(PlainApply(dirac, GRAFT_DIRAC_DIRECT, GRAFT_ALL, &unit, &column));
    for (int site = 0; site < unit.sites; site++) PetscCall(PetscArraycpy(PlainAt(blocks, site, j), PlainAt(&column, site, 0), order));
    PetscCall(DestroyPlain(&unit));
  }
  PetscCall(DestroyPlain(&column));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckDeterminant(GraftLattice lattice)
{
  const Theory theory = {GRAFT_FUNDAMENTAL, 3, 1.3, 0};
  const int    order  = GRAFT_SPINS * theory.colors;
  PetscReal    found, expected = 0;
  System       system;
  Plain        links, blocks;

  PetscFunctionBegin;
  PetscCall(CreateSystem(lattice, theory, &system));
  PetscCall(system.terms[1]->ops->evaluate(system.terms[1], &found));
  PetscCall(GatherField(system.links, &links));
  PetscCall(FindOddBlocks(&(PlainDirac){.links = &links, .mass = ParametersOf(theory).mass, .csw = theory.csw}, order, &blocks));
  for (int site = 0; site < blocks.sites; site++) {
    if (PlainIsIn(&blocks, site, GRAFT_ODD)) expected -= 2 * LogDeterminant(order, PlainAt(&blocks, site, 0));
  }
  ExpectNear(found, expected, 1e-13 * fabs(expected));
  PetscCall(DestroyPlain(&blocks));
  PetscCall(DestroyPlain(&links));
  PetscCall(DestroySystem(&system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Determinant(void)
{
  return ForEachLattice(OneGrid(2, 4, 2, 2), CheckDeterminant);
}

/* Each complex component adds 1 to the mean and to the variance. */
static PetscErrorCode CheckNoise(GraftLattice lattice)
{
  const double    components = 32 * GRAFT_SPINS * 2;
  const GraftDraw draws[]    = {draw, draw, draw, {draw.seed + 1, draw.update}, {draw.seed, draw.update + 1}};
  PetscReal       values[LENGTH(draws)];
  System          system;

  PetscFunctionBegin;
  PetscCall(CreateSystem(lattice, (Theory){GRAFT_FUNDAMENTAL, 2, 0, 1}, &system));
  for (int k = 0; k < LENGTH(draws); k++) {
    GraftAction term = system.terms[k == 2 ? 0 : 1];

    PetscCall(term->ops->refresh(term, draws[k], &values[k]));
    ExpectNear(values[k], components, 4 * sqrt(components));
    Expect(k < 2 ? values[k] == values[0] : fabs(values[k] - values[0]) > 1e-6);
  }
  PetscCall(DestroySystem(&system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Noise(void)
{
  return ForEachLattice(OneGrid(2, 2, 4, 4), CheckNoise);
}

static PetscErrorCode CheckFailures(GraftLattice lattice)
{
  GraftFermionParameters parameters = ParametersOf((Theory){GRAFT_FUNDAMENTAL, 2, 0, 2});
  System                 system;
  PetscReal              value;

  PetscFunctionBegin;
  PetscCall(CreateFieldOfKind(lattice, GRAFT_FIELD_GAUGE, 2, 2, GRAFT_DOUBLE, &system.links));
  PetscCall(GraftGaugeSetRandom(system.links, 1));
  parameters.twisted_masses[1] = 0.5;
  ExpectError("0.5 follows 0.7", GraftActionCreateFermions(system.links, &parameters, &system.count, system.terms));
  parameters.splits = 0;
  parameters.mass   = INFINITY;
  ExpectError("must be finite", GraftActionCreateFermions(system.links, &parameters, &system.count, system.terms));
  parameters.mass            = 0;
  parameters.most_iterations = 2;
  PetscCall(GraftActionCreateFermions(system.links, &parameters, &system.count, system.terms));
  PetscCall(system.terms[0]->ops->refresh(system.terms[0], draw, &value));
  ExpectError("action of the term 'fermions' did not converge", system.terms[0]->ops->evaluate(system.terms[0], &value));
  ExpectCount(GraftFermionIterations(system.terms[0]), 2);
  PetscCall(DestroySystem(&system));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Failures(void)
{
  return ForEachLattice(OneGrid(2, 2, 2, 2), CheckFailures);
}

const Case fermions_cases[] = {
    {"forces in each representation", ForcesOfEachTheory, INDEPENDENT},
    {"forces on each split", ForcesOnEachSplit, INDEPENDENT},
    {"the determinant", Determinant, INDEPENDENT},
    {"the noise of each seed, update and term", Noise, INDEPENDENT},
    {"failures", Failures, INDEPENDENT},
    {0},
};
