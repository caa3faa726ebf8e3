/* Gauge transformations, against plain products, and what they leave unchanged. */
#include "lattice.h"

static void TransformLinks(int n, const Plain *g, const Plain *U)
{
  double complex product[MOST_ENTRIES];

  for (int site = 0; site < U->sites; site++) {
    for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
      MultiplyMatrices(n, PlainAt(g, site, 0), false, PlainAt(U, site, mu), false, product);
      MultiplyMatrices(n, product, false, PlainAt(g, PlainNeighbor(g, site, mu, 1), 0), true, PlainAt(U, site, mu));
    }
  }
}

static void TransformVectors(int n, const Plain *g, const Plain *psi)
{
  for (int first = 0; first < PlainCount(psi); first += n) {
    const double complex *matrix                    = PlainAt(g, first / psi->length, 0);
    double complex        product[GRAFT_MAX_COLORS] = {0};

    for (int k = 0; k < n * n; k++) product[k / n] += matrix[k] * psi->values[first + k % n];
    memcpy(psi->values + first, product, sizeof(*product) * n);
  }
}

static PetscErrorCode CheckAction(GraftField g, int n, PETSC_UNUSED GraftPrecision of_g)
{
  const struct {
    GraftFieldKind kind;
    GraftPrecision precision;
    GraftSubset    subset;
  } targets[] = {{GRAFT_FIELD_GAUGE, GRAFT_DOUBLE, GRAFT_ALL},
                 {GRAFT_FIELD_FERMION_LINKS, GRAFT_SINGLE, GRAFT_ALL},
                 {GRAFT_FIELD_SPINOR, GRAFT_DOUBLE, GRAFT_ALL},
                 {GRAFT_FIELD_SPINOR, GRAFT_SINGLE, GRAFT_ODD},
                 {GRAFT_FIELD_COLOR_VECTOR, GRAFT_DOUBLE, GRAFT_EVEN}};
  Plain plain_g;

  PetscFunctionBeginUser;
  PetscCall(FillField(g, 1, &plain_g));
  for (int i = 0; i < LENGTH(targets); i++) {
    GraftField field;
    Plain      expected;

    Describe("order %d, target %d", n, i);
    PetscCall(GraftFieldCreateLike(g, targets[i].kind, targets[i].precision, targets[i].subset, &field));
    PetscCall(FillField(field, 2 + i, &expected));
    PetscCall(GraftGaugeTransform(g, field));
    if (expected.elements == GRAFT_DIRECTIONS) TransformLinks(n, &plain_g, &expected);
    else TransformVectors(n, &plain_g, &expected);
    ExpectField(field, targets[i].subset, &expected, Tolerance(targets[i].precision));
    PetscCall(DestroyPlain(&expected));
    PetscCall(GraftFieldDestroy(&field));
  }
  PetscCall(DestroyPlain(&plain_g));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEveryOrder(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  for (int n = 1; n <= 5; n++) PetscCall(WithMatrices(lattice, GRAFT_FIELD_TRANSFORMATION, n, precisions[n % 2], CheckAction));
  PetscCall(WithMatrices(lattice, GRAFT_FIELD_TRANSFORMATION, GRAFT_MAX_COLORS, GRAFT_DOUBLE, CheckAction));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Orders(void)
{
  return ForEachLattice(OneGrid(3, 2, 3, 4), CheckEveryOrder);
}

static PetscErrorCode CheckThreeColors(GraftLattice lattice)
{
  return WithMatrices(lattice, GRAFT_FIELD_TRANSFORMATION, 3, GRAFT_DOUBLE, CheckAction);
}

static PetscErrorCode Shapes(void)
{
  return ForEachLattice(AwkwardGrids(), CheckThreeColors);
}

typedef struct {
  PetscReal    plaquette, trace;
  PetscComplex loops[GRAFT_DIRECTIONS];
} Means;

static PetscErrorCode Measure(GraftField links, Means *means)
{
  PetscFunctionBeginUser;
  PetscCall(GraftGaugePlaquette(links, &means->plaquette));
  PetscCall(GraftGaugeLinkTrace(links, &means->trace));
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) PetscCall(GraftGaugePolyakovLoop(links, mu, &means->loops[mu]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each measurement follows a change of the links, so a stale halo would show. */
static PetscErrorCode CheckInvariance(GraftField links, PETSC_UNUSED int order, GraftPrecision precision)
{
  GraftField g;
  Means      before, after;

  PetscFunctionBeginUser;
  PetscCall(GraftFieldCreateLike(links, GRAFT_FIELD_TRANSFORMATION, precision, GRAFT_ALL, &g));
  PetscCall(GraftGaugeSetRandom(g, 1));
  PetscCall(GraftGaugeSetRandom(links, 1));
  PetscCall(Measure(links, &before));
  PetscCall(GraftGaugeTransform(g, links));
  PetscCall(Measure(links, &after));
  ExpectNear(after.plaquette, before.plaquette, Tolerance(precision));
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) ExpectNear(after.loops[mu], before.loops[mu], Tolerance(precision));
  Expect(fabs(after.trace - before.trace) > Tolerance(precision));
  PetscCall(GraftFieldDestroy(&g));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEveryGroup(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  for (int n = 2; n <= 5; n++) PetscCall(WithMatrices(lattice, GRAFT_FIELD_GAUGE, n, GRAFT_DOUBLE, CheckInvariance));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Invariance(void)
{
  return ForEachLattice(SplitGrids(2, 3, 2, 4), CheckEveryGroup);
}

static PetscErrorCode ExpectRefusal(GraftField g, GraftLattice lattice, GraftFieldKind kind, int colors, int dimension, const char words[])
{
  GraftField field;

  PetscFunctionBeginUser;
  PetscCall(CreateFieldOfKind(lattice, kind, colors, dimension, GRAFT_DOUBLE, &field));
  ExpectError(words, GraftGaugeTransform(g, field));
  PetscCall(GraftFieldDestroy(&field));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckErrors(GraftLattice lattice)
{
  const Grid   grid = {.extents = {2, 2, 4, 2}};
  GraftLattice other;
  GraftField   g, spinor;

  PetscFunctionBeginUser;
  PetscCall(CreateLattice(&grid, &other));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_TRANSFORMATION, 2, GRAFT_DOUBLE, &g));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_SPINOR, 2, GRAFT_DOUBLE, &spinor));
  PetscCall(ExpectRefusal(g, lattice, GRAFT_FIELD_REAL_FERMION_LINKS, 2, 2, "only on complex links"));
  PetscCall(ExpectRefusal(g, lattice, GRAFT_FIELD_GAUGE, 3, 3, "2 colours, but the field has 3"));
  PetscCall(ExpectRefusal(g, lattice, GRAFT_FIELD_SPINOR, 2, 3, "dimension 3, not 2"));
  PetscCall(ExpectRefusal(g, other, GRAFT_FIELD_GAUGE, 2, 2, "differ in their extents"));
  ExpectError("only on complex links", GraftGaugeTransform(g, g));
  ExpectError("must be a gauge transformation", GraftGaugeTransform(spinor, g));
  ExpectError("NULL", GraftGaugeTransform(g, NULL));
  ExpectError("needs a field of links", GraftGaugeSetUnit(spinor));
  ExpectError("needs a field of links", GraftGaugeSetRandom(spinor, 1));
  if (setting.own_memory) {
    PetscCall(GraftFieldSetType(spinor, "cpu"));
    ExpectError("differ in their device", GraftGaugeTransform(g, spinor));
  }
  PetscCall(GraftFieldDestroy(&spinor));
  PetscCall(GraftFieldDestroy(&g));
  PetscCall(GraftLatticeDestroy(&other));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Errors(void)
{
  return ForEachLattice(OneGrid(2, 2, 2, 4), CheckErrors);
}

const Case transform_cases[] = {
    {"orders", Orders, INDEPENDENT},
    {"shapes", Shapes, INDEPENDENT},
    {"invariance", Invariance, INDEPENDENT},
    {"errors", Errors, INDEPENDENT},
    {0},
};
