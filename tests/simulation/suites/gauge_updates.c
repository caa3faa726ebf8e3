/* The gauge force, momenta, and the motion of links. */
#include "lattice.h"
#include "lattice/update/action.h"

static PetscErrorCode CreateHotLinks(GraftLattice lattice, PetscInt colors, GraftField *links)
{
  PetscFunctionBegin;
  Describe("%" PetscInt_FMT " colours", colors);
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, colors, GRAFT_DOUBLE, links));
  PetscCall(GraftGaugeSetRandom(*links, colors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateMomenta(GraftField links, PetscInt64 update, GraftField *momenta)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldCreateLike(links, GRAFT_FIELD_ALGEBRA, GRAFT_DOUBLE, GRAFT_ALL, momenta));
  PetscCall(GraftMomentaRefresh(*momenta, (GraftDraw){7, update}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A difference of fourth order, along random momenta. The force is added to other momenta. */
static PetscErrorCode CheckForce(GraftLattice lattice)
{
  const double h = 1e-3, steps[] = {-2 * h, h, 2 * h, h};

  PetscFunctionBegin;
  for (PetscInt colors = 2; colors <= 5; colors++) {
    GraftField   links, direction, momenta;
    GraftAction  action;
    PetscComplex before, after;
    PetscReal    values[LENGTH(steps)];

    PetscCall(CreateHotLinks(lattice, colors, &links));
    PetscCall(CreateMomenta(links, 0, &direction));
    PetscCall(CreateMomenta(links, 1, &momenta));
    PetscCall(GraftActionCreateGauge(links, 2.5, &action));
    PetscCall(GraftFieldDot(momenta, GRAFT_ALL, direction, &before));
    OnDeviceWithHalo(action->ops->kick(action, 0.5, momenta));
    PetscCall(GraftFieldDot(momenta, GRAFT_ALL, direction, &after));
    for (int k = 0; k < LENGTH(steps); k++) {
      OnDevice(GraftLinksDrift(links, steps[k], direction));
      PetscCall(action->ops->evaluate(action, &values[k]));
    }
    ExpectNear(after - before, -0.5 * (8 * (values[2] - values[1]) - (values[3] - values[0])) / (12 * h), 1e-7);
    PetscCall(action->ops->destroy(action));
    PetscCall(GraftFieldDestroy(&momenta));
    PetscCall(GraftFieldDestroy(&direction));
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Force(void)
{
  PetscFunctionBegin;
  PetscCall(ForEachLattice(SplitGrids(4, 3, 2, 5), CheckForce));
  PetscCall(ForEachLattice(OneGrid(16, 2, 6, 2), CheckForce));
  if (!setting.own_memory) PetscCall(ForEachLattice(AwkwardGrids(), CheckForce));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* u = exp(i step P) u, as many short steps by the series. */
static void PlainDrift(int n, double step, const double complex p[], double complex u[])
{
  const int      parts           = 1 + (int)(4 * n * fabs(step));
  double complex x[MOST_ENTRIES] = {0}, term[MOST_ENTRIES], next[MOST_ENTRIES];

  for (int a = 0; a < n * n - 1; a++) {
    for (int k = 0; k < n * n; k++) {
      double entry[2];

      GraftGenerator(a, k / n, k % n, entry);
      x[k] += I * step / parts * p[a] * (entry[0] + I * entry[1]);
    }
  }
  for (int part = 0; part < parts; part++) {
    memcpy(term, u, sizeof(*u) * n * n);
    for (int power = 1; power <= 14; power++) {
      MultiplyMatrices(n, x, false, term, false, next);
      for (int k = 0; k < n * n; k++) term[k] = next[k] / power;
      for (int k = 0; k < n * n; k++) u[k] += term[k];
    }
  }
}

static PetscErrorCode CheckDriftOfLinks(GraftField links, int colors, double step)
{
  GraftField momenta;
  Plain      start, expected, p;

  PetscFunctionBegin;
  PetscCall(CreateMomenta(links, 0, &momenta));
  PetscCall(GatherField(momenta, &p));
  PetscCall(GatherField(links, &start));
  PetscCall(ClonePlain(&start, &expected));
  for (int k = 0; k < GRAFT_DIRECTIONS * p.sites; k++)
    PlainDrift(colors, step, PlainAt(&p, k / 4, k % 4), PlainAt(&expected, k / 4, k % 4));
  PetscCall(GraftLinksDrift(links, step, momenta));
  ExpectField(links, GRAFT_ALL, &expected, 1e-13);
  PetscCall(GraftLinksDrift(links, 1000 * step, momenta));
  PetscCall(GraftLinksDrift(links, -1001 * step, momenta));
  ExpectField(links, GRAFT_ALL, &start, 1e-10);
  PetscCall(DestroyPlain(&expected));
  PetscCall(DestroyPlain(&start));
  PetscCall(DestroyPlain(&p));
  PetscCall(GraftFieldDestroy(&momenta));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A phase and a length leave a multiple of the links. Projection undoes the length, and puts a phase on the last row. */
static PetscErrorCode CheckProjectionOfLinks(GraftField links, int colors)
{
  const double angle = 0.01;
  Plain        expected;

  PetscFunctionBegin;
  PetscCall(GraftLinksProject(links));
  PetscCall(GatherField(links, &expected));
  for (int k = 0; k < PlainCount(&expected); k++) {
    expected.values[k] *= cexp(I * angle * (k / colors % colors < colors - 1 ? 1 : 1 - colors));
  }
  PetscCall(GraftFieldScale(links, GRAFT_ALL, 1.01 * cexp(I * angle)));
  OnDevice(GraftLinksProject(links));
  ExpectField(links, GRAFT_ALL, &expected, 1e-14);
  PetscCall(DestroyPlain(&expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckMotion(GraftLattice lattice)
{
  const int    orders[] = {2, 3, 4, GRAFT_MAX_COLORS};
  const double steps[]  = {0, 1e-5, 0.1, -0.7};

  PetscFunctionBegin;
  for (int k = 0; k < LENGTH(orders); k++) {
    GraftField links;

    PetscCall(CreateHotLinks(lattice, orders[k], &links));
    for (int s = 0; s < LENGTH(steps); s++) PetscCall(CheckDriftOfLinks(links, orders[k], steps[s]));
    PetscCall(CheckProjectionOfLinks(links, orders[k]));
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Motion(void)
{
  return ForEachLattice(OneGrid(1, 1, 1, 3), CheckMotion);
}

static PetscErrorCode CheckMomenta(GraftLattice lattice)
{
  const double count = 256 * GRAFT_DIRECTIONS * 8;
  GraftField   links, first, later;
  PetscComplex square, overlap;

  PetscFunctionBegin;
  PetscCall(CreateHotLinks(lattice, 3, &links));
  PetscCall(CreateMomenta(links, 1, &first));
  PetscCall(CreateMomenta(links, 1 + ((PetscInt64)1 << 32), &later));
  PetscCall(GraftFieldDot(first, GRAFT_ALL, first, &square));
  PetscCall(GraftFieldDot(first, GRAFT_ALL, later, &overlap));
  ExpectNear(square / count, 1, 4 * sqrt(2 / count));
  ExpectNear(overlap / count, 0, 4 * sqrt(1 / count));
  PetscCall(GraftFieldDestroy(&later));
  PetscCall(GraftFieldDestroy(&first));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Momenta(void)
{
  return ForEachLattice(OneGrid(4, 4, 4, 4), CheckMomenta);
}

static PetscErrorCode CheckRefusals(GraftLattice lattice)
{
  GraftField links, single;

  PetscFunctionBegin;
  PetscCall(CreateHotLinks(lattice, 3, &links));
  PetscCall(GraftFieldCreateLike(links, GRAFT_FIELD_GAUGE, GRAFT_SINGLE, GRAFT_ALL, &single));
  ExpectError("that in z is 3", GraftGaugeHeatBath(links, 1, 0, 0));
  ExpectError("that in z is 3", GraftGaugeOverrelax(links, 1));
  ExpectError("double precision", GraftGaugeHeatBath(single, 1, 0, 0));
  ExpectError("algebra vectors", GraftGaugeAddForce(links, 1, links));
  PetscCall(GraftFieldDestroy(&single));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Refusals(void)
{
  return ForEachLattice(OneGrid(2, 2, 3, 2), CheckRefusals);
}

const Case gauge_updates_cases[] = {
    {"the force is the action's derivative", Force, INDEPENDENT},
    {"links drift by the exponential, return, and are projected", Motion, INDEPENDENT},
    {"momenta are normal, and new after 2^32 updates", Momenta, INDEPENDENT},
    {"refusals", Refusals, INDEPENDENT},
    {0},
};
