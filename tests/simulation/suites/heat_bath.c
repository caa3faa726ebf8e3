/* The heat bath and overrelaxation. */
#include "lattice.h"

static PetscErrorCode CreateColdLinks(GraftLattice lattice, PetscInt colors, GraftField *links)
{
  PetscFunctionBegin;
  Describe("%" PetscInt_FMT " colours", colors);
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, colors, GRAFT_DOUBLE, links));
  PetscCall(GraftGaugeSetUnit(*links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Update(GraftField links, PetscReal beta, PetscInt64 update)
{
  PetscFunctionBegin;
  PetscCall(GraftGaugeHeatBath(links, beta, 11, update));
  PetscCall(GraftGaugeOverrelax(links, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckOverrelaxation(GraftLattice lattice)
{
  PetscFunctionBegin;
  for (PetscInt colors = 2; colors <= 4; colors++) {
    GraftField links, old;
    PetscReal  before, after, distance;

    PetscCall(CreateColdLinks(lattice, colors, &links));
    OnDeviceWithHalo(GraftGaugeHeatBath(links, 5, 1, 0));
    PetscCall(GraftFieldDuplicate(links, &old));
    PetscCall(GraftFieldCopy(links, GRAFT_ALL, old));
    PetscCall(GraftGaugePlaquette(links, &before));
    OnDeviceWithHalo(GraftGaugeOverrelax(links, 2));
    PetscCall(GraftGaugePlaquette(links, &after));
    PetscCall(GraftFieldAXPY(old, GRAFT_ALL, -1, links));
    PetscCall(GraftFieldNorm(old, GRAFT_ALL, NORM_INFINITY, &distance));
    ExpectNear(after, before, 1e-13);
    Expect(distance > 0.5);
    PetscCall(GraftFieldDestroy(&old));
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Overrelaxation(void)
{
  return ForEachLattice(SplitGrids(2, 6, 2, 4), CheckOverrelaxation);
}

/* The moments of x = cos(angle) under sin^2(angle) exp(alpha x), for which the midpoint rule is exact to rounding. */
static double ExactMoment(double alpha, int power)
{
  double sum = 0, total = 0;

  for (int k = 0; k < 1000; k++) {
    const double x = cos(M_PI * (k + 0.5) / 1000), weight = (1 - x * x) * exp(alpha * (x - 1));

    sum += weight * pow(x, power);
    total += weight;
  }
  return sum / total;
}

/* From unit links, the even ones along x are drawn first, each in the field of six unit staples. */
static PetscErrorCode CheckSingleLinks(GraftLattice lattice)
{
  const double alphas[] = {0, 0.7, 1.9, 2.1, 30};

  PetscFunctionBegin;
  for (int k = 0; k < LENGTH(alphas); k++) {
    GraftField     links;
    Plain          u;
    double complex mean = 0, off_diagonal = 0;
    double         height = 0;

    PetscCall(CreateColdLinks(lattice, 2, &links));
    Describe("alpha %g", alphas[k]);
    PetscCall(GraftGaugeHeatBath(links, alphas[k] / 6, 3, k));
    PetscCall(GatherField(links, &u));
    const double count = u.sites / 2.0, first = ExactMoment(alphas[k], 1), second = ExactMoment(alphas[k], 2);

    for (int site = 0; site < u.sites; site++) {
      const double complex *link = PlainAt(&u, site, 0);

      if (!PlainIsIn(&u, site, GRAFT_EVEN)) continue;
      mean += link[0] / count;
      off_diagonal += link[1] / count;
      height += cimag(link[0]) * cimag(link[0]) / count;
    }
    ExpectNear(creal(mean), first, 4 * sqrt((second - first * first) / count));
    ExpectNear(cabs(off_diagonal) + fabs(cimag(mean)), 0, 4 * sqrt((1 - second) / count));
    ExpectNear(height, (1 - second) / 3, 2 * (1 - second) / sqrt(count));
    PetscCall(DestroyPlain(&u));
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SingleLinks(void)
{
  return ForEachLattice(OneGrid(8, 8, 8, setting.slow ? 4 : 32), CheckSingleLinks);
}

/* The series at strong coupling, and equipartition at weak. Tolerances are about four standard errors. */
static PetscErrorCode CheckMeans(GraftLattice lattice)
{
  enum { DISCARDED = 20, KEPT = 60 };
  const struct {
    int    colors;
    double beta, plaquette, tolerance;
  } rows[] = {
      {2, 0.5, 0.5 / 4 - 0.125 / 96, 7e-3}, {3, 1, 1.0 / 18 + 1.0 / 216, 3e-3}, {4, 3, 3.0 / 32, 3e-3},
      {3, 1000, 1 - 8.0 / 4000, 2e-5},      {4, 1000, 1 - 15.0 / 4000, 4e-5},   {3, 1e300, 1, 1e-13},
  };

  PetscFunctionBegin;
  for (int k = 0; k < LENGTH(rows); k++) {
    GraftField links;
    PetscReal  plaquette, mean = 0;

    PetscCall(CreateColdLinks(lattice, rows[k].colors, &links));
    for (int update = -DISCARDED; update < KEPT; update++) {
      PetscCall(Update(links, rows[k].beta, update));
      PetscCall(GraftGaugePlaquette(links, &plaquette));
      if (update >= 0) mean += plaquette / KEPT;
    }
    ExpectNear(mean, rows[k].plaquette, rows[k].tolerance);
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Means(void)
{
  if (setting.slow || setting.size > 1) return Skip("too slow here");
  return ForEachLattice(OneGrid(4, 4, 4, 4), CheckMeans);
}

/* Overrelaxation of a random field amplifies rounding by up to 1000 a sweep, so this agrees only if it rounds alike everywhere. */
static PetscErrorCode Evolve(GraftField links, PetscInt colors)
{
  GraftSampler sampler;

  PetscFunctionBegin;
  PetscCall(GraftSamplerCreate(PetscObjectComm((PetscObject)links), &sampler));
  PetscCall(GraftSamplerSetLinks(sampler, links));
  PetscCall(GraftSamplerSetBeta(sampler, 0.6 * colors * colors));
  PetscCall(GraftSamplerRun(sampler, 1));
  PetscCall(GraftSamplerDestroy(&sampler));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The same on the cpu device of this rank alone. */
static PetscErrorCode EvolveAlone(GraftLattice model, PetscInt colors, Plain *plain)
{
  GraftLattice lattice;
  GraftField   links;

  PetscFunctionBegin;
  PetscCall(CreateWholeLattice(model, &lattice));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, colors, GRAFT_DOUBLE, &links));
  PetscCall(GraftFieldSetType(links, GRAFTCPU));
  PetscCall(GraftFieldImport(links, GRAFT_ORDER_SITE_MAJOR, GRAFT_DOUBLE, plain->values));
  PetscCall(Evolve(links, colors));
  PetscCall(GraftFieldExport(links, GRAFT_ORDER_SITE_MAJOR, GRAFT_DOUBLE, plain->values));
  PetscCall(GraftFieldDestroy(&links));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckAgreement(GraftLattice lattice)
{
  PetscFunctionBegin;
  for (PetscInt colors = 2; colors <= 4; colors++) {
    GraftField links;
    Plain      alone, first;

    PetscCall(CreateColdLinks(lattice, colors, &links));
    PetscCall(GraftGaugeSetRandom(links, 1));
    PetscCall(GatherField(links, &alone));
    PetscCall(Evolve(links, colors));
    PetscCall(GatherField(links, &first));
    PetscCall(ScatterField(&alone, links));
    PetscCall(Evolve(links, colors));
    ExpectField(links, GRAFT_ALL, &first, 0);
    PetscCall(EvolveAlone(lattice, colors, &alone));
    ExpectField(links, GRAFT_ALL, &alone, 1e-10);
    ExpectError("not negative", GraftGaugeHeatBath(links, -1, 0, 0));
    PetscCall(DestroyPlain(&first));
    PetscCall(DestroyPlain(&alone));
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Agreement(void)
{
  return ForEachLattice(SplitGrids(4, 2, 6, 2), CheckAgreement);
}

const Case heat_bath_cases[] = {
    {"overrelaxation moves links and keeps the action", Overrelaxation, INDEPENDENT},
    {"single links have the exact distribution", SingleLinks, INDEPENDENT},
    {"mean plaquettes at strong and weak coupling", Means, INDEPENDENT},
    {"a seed gives one field on any device and split", Agreement, INDEPENDENT},
    {0},
};
