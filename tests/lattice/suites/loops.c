/* Plaquettes, link traces and Polyakov loops, against plain products. The links are arbitrary matrices, so that nothing cancels. */
#include "lattice.h"

static double PlainPlaquette(const Plain *U, int n)
{
  double complex upper[MOST_ENTRIES], lower[MOST_ENTRIES];
  double         sum = 0;

  for (int site = 0; site < U->sites; site++) {
    for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
      for (int nu = 0; nu < mu; nu++) {
        MultiplyMatrices(n, PlainAt(U, site, mu), false, PlainAt(U, PlainNeighbor(U, site, mu, 1), nu), false, lower);
        MultiplyMatrices(n, PlainAt(U, site, nu), false, PlainAt(U, PlainNeighbor(U, site, nu, 1), mu), false, upper);
        for (int k = 0; k < n * n; k++) sum += creal(lower[k] * conj(upper[k]));
      }
    }
  }
  return sum / (6.0 * n * U->sites);
}

static double PlainLinkTrace(const Plain *U, int n)
{
  double sum = 0;

  for (int link = 0; link < GRAFT_DIRECTIONS * U->sites; link++) sum += creal(PlainTrace(n, PlainAt(U, 0, link)));
  return sum / (4.0 * n * U->sites);
}

/* `size` becomes that of the largest product. */
static double complex PlainPolyakovLoop(const Plain *U, int n, int mu, double *size)
{
  double complex product[MOST_ENTRIES], next[MOST_ENTRIES], sum = 0;

  *size = 0;
  for (int site = 0; site < U->sites; site++) {
    int x[GRAFT_DIRECTIONS];

    PlainCoordinates(U, site, x);
    if (x[mu] > 0) continue;
    memcpy(product, PlainAt(U, site, mu), sizeof(*product) * n * n);
    for (int steps = 1; steps < U->extents[mu]; steps++) {
      MultiplyMatrices(n, product, false, PlainAt(U, PlainNeighbor(U, site, mu, steps), mu), false, next);
      memcpy(product, next, sizeof(*product) * n * n);
    }
    sum += PlainTrace(n, product);
    for (int k = 0; k < n * n; k++) *size = fmax(*size, cabs(product[k]));
  }
  return sum * U->extents[mu] / (n * U->sites);
}

/* Single precision holds these links exactly, and the arithmetic is in double. */
static PetscErrorCode CheckLoops(GraftField links, int n, PETSC_UNUSED GraftPrecision precision)
{
  const double tolerance = Tolerance(GRAFT_DOUBLE);
  Plain        U;
  PetscReal    plaquette, trace;

  PetscFunctionBeginUser;
  PetscCall(FillField(links, n, &U));
  PetscCall(GraftGaugePlaquette(links, &plaquette));
  ExpectNear(plaquette, PlainPlaquette(&U, n), n * tolerance);
  PetscCall(GraftGaugeLinkTrace(links, &trace));
  ExpectNear(trace, PlainLinkTrace(&U, n), tolerance);
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    double               size;
    const double complex expected = PlainPolyakovLoop(&U, n, mu, &size);
    PetscComplex         loop;

    PetscCall(GraftGaugePolyakovLoop(links, mu, &loop));
    ExpectNear(loop, expected, size * tolerance);
  }
  PetscCall(DestroyPlain(&U));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEveryKind(GraftLattice lattice)
{
  const GraftFieldKind kinds[] = {GRAFT_FIELD_GAUGE, GRAFT_FIELD_FERMION_LINKS, GRAFT_FIELD_REAL_FERMION_LINKS};

  PetscFunctionBeginUser;
  for (int n = 1; n <= 5; n++) {
    for (int i = 0; i < LENGTH(kinds); i++) PetscCall(WithMatrices(lattice, kinds[i], n, precisions[(n + i) % 2], CheckLoops));
  }
  PetscCall(WithMatrices(lattice, GRAFT_FIELD_GAUGE, GRAFT_MAX_COLORS, GRAFT_DOUBLE, CheckLoops));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckTwoOrders(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  PetscCall(WithMatrices(lattice, GRAFT_FIELD_GAUGE, 3, GRAFT_DOUBLE, CheckLoops));
  PetscCall(WithMatrices(lattice, GRAFT_FIELD_REAL_FERMION_LINKS, 5, GRAFT_SINGLE, CheckLoops));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Kinds(void)
{
  return ForEachLattice(OneGrid(3, 2, 3, 4), CheckEveryKind);
}

static PetscErrorCode Splits(void)
{
  return ForEachLattice(SplitGrids(5, 3, 4, 3), CheckTwoOrders);
}

static PetscErrorCode Shapes(void)
{
  return ForEachLattice(AwkwardGrids(), CheckTwoOrders);
}

static PetscErrorCode MeasureRandomLinks(GraftLattice lattice, PetscReal *plaquette, PetscReal *trace)
{
  GraftField links;

  PetscFunctionBeginUser;
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, 3, GRAFT_DOUBLE, &links));
  PetscCall(GraftGaugeSetRandom(links, 1));
  PetscCall(GraftGaugePlaquette(links, plaquette));
  PetscCall(GraftGaugeLinkTrace(links, trace));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Files record these means in full, and must not depend on the ranks that wrote them. */
static PetscErrorCode CheckBits(GraftLattice lattice)
{
  GraftLattice whole;
  PetscReal    plaquettes[2], traces[2];

  PetscFunctionBeginUser;
  PetscCall(CreateWholeLattice(lattice, &whole));
  PetscCall(MeasureRandomLinks(lattice, &plaquettes[0], &traces[0]));
  PetscCall(MeasureRandomLinks(whole, &plaquettes[1], &traces[1]));
  ExpectNear(plaquettes[0], plaquettes[1], 0);
  ExpectNear(traces[0], traces[1], 0);
  PetscCall(GraftLatticeDestroy(&whole));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Bits(void)
{
  return setting.size == 1 ? Skip("needs several ranks") : ForEachLattice(SplitGrids(5, 3, 4, 3), CheckBits);
}

static PetscErrorCode CheckExtremes(GraftField links, int n, PETSC_UNUSED GraftPrecision precision)
{
  const double entries[] = {1e-310, 1e-200, 1e200, 1e307, NAN};
  Plain        U;
  PetscReal    trace;

  PetscFunctionBeginUser;
  PetscCall(GatherField(links, &U));
  for (int i = 0; i < LENGTH(entries); i++) {
    U.values[PlainCount(&U) - 1] = entries[i];
    PetscCall(ScatterField(&U, links));
    PetscCall(GraftGaugeLinkTrace(links, &trace));
    if (isnan(entries[i])) Expect(isnan(trace));
    else ExpectNear(trace, PlainLinkTrace(&U, n), 0);
  }
  PetscCall(DestroyPlain(&U));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckOneEntry(GraftLattice lattice)
{
  return WithMatrices(lattice, GRAFT_FIELD_GAUGE, 2, GRAFT_DOUBLE, CheckExtremes);
}

static PetscErrorCode Extremes(void)
{
  return ForEachLattice(OneGrid(2, 2, 2, 4), CheckOneEntry);
}

/* Phases with one unit of flux through the xy torus, and a constant potential in time, have known loops. */
static PetscErrorCode CheckFlux(GraftField links, PETSC_UNUSED int order, PETSC_UNUSED GraftPrecision precision)
{
  const double potential = 0.3;
  Plain        U;
  PetscReal    plaquette;
  PetscComplex loop;

  PetscFunctionBeginUser;
  PetscCall(GraftGaugeSetUnit(links));
  PetscCall(GatherField(links, &U));
  const double flux = 2 * PETSC_PI / (U.extents[0] * U.extents[1]);

  for (int site = 0; site < U.sites; site++) {
    int x[GRAFT_DIRECTIONS];

    PlainCoordinates(&U, site, x);
    if (x[0] == U.extents[0] - 1) *PlainAt(&U, site, 0) = cexp(-I * flux * U.extents[0] * x[1]);
    *PlainAt(&U, site, 1) = cexp(I * flux * x[0]);
    *PlainAt(&U, site, 3) = cexp(I * potential);
  }
  PetscCall(ScatterField(&U, links));
  OnDeviceWithHalo(GraftGaugePlaquette(links, &plaquette));
  ExpectNear(plaquette, (5 + cos(flux)) / 6, 1e-14);
  OnDeviceWithHalo(GraftGaugePolyakovLoop(links, 3, &loop));
  ExpectNear(loop, cexp(I * potential * U.extents[3]), 1e-14);
  PetscCall(DestroyPlain(&U));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckPhases(GraftLattice lattice)
{
  return WithMatrices(lattice, GRAFT_FIELD_GAUGE, 1, GRAFT_DOUBLE, CheckFlux);
}

static PetscErrorCode Flux(void)
{
  return ForEachLattice(OneGrid(4, 3, 2, 6), CheckPhases);
}

static PetscErrorCode CheckErrors(GraftLattice lattice)
{
  GraftField   links, g;
  PetscReal    mean;
  PetscComplex loop;

  PetscFunctionBeginUser;
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, 2, GRAFT_DOUBLE, &links));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_TRANSFORMATION, 2, GRAFT_DOUBLE, &g));
  ExpectError("must hold gauge links", GraftGaugePlaquette(g, &mean));
  ExpectError("must hold gauge links", GraftGaugeLinkTrace(g, &mean));
  ExpectError("must hold gauge links", GraftGaugePolyakovLoop(g, 0, &loop));
  ExpectError("NULL", GraftGaugePlaquette(NULL, &mean));
  ExpectError("NULL", GraftGaugeLinkTrace(links, NULL));
  ExpectError("NULL", GraftGaugePolyakovLoop(links, 0, NULL));
  ExpectError("direction is 4", GraftGaugePolyakovLoop(links, 4, &loop));
  ExpectError("direction is -1", GraftGaugePolyakovLoop(links, -1, &loop));
  PetscCall(GraftFieldDestroy(&g));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Errors(void)
{
  return ForEachLattice(OneGrid(2, 2, 2, 4), CheckErrors);
}

const Case loops_cases[] = {
    {"kinds", Kinds, INDEPENDENT},       {"splits", Splits, INDEPENDENT}, {"shapes", Shapes, INDEPENDENT}, {"bits", Bits, INDEPENDENT},
    {"extremes", Extremes, INDEPENDENT}, {"flux", Flux, INDEPENDENT},     {"errors", Errors, INDEPENDENT}, {0},
};
