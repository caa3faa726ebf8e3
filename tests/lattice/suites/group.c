/* Unit and random matrices: that they lie in their group, and fill it uniformly. */
#include <float.h>
#include "lattice.h"

static const GraftFieldKind kinds[] = {GRAFT_FIELD_GAUGE, GRAFT_FIELD_FERMION_LINKS, GRAFT_FIELD_REAL_FERMION_LINKS,
                                       GRAFT_FIELD_TRANSFORMATION};

/* By elimination with pivoting. */
static double complex Determinant(int n, const double complex matrix[])
{
  double complex a[GRAFT_MAX_COLORS][GRAFT_MAX_COLORS], determinant = 1;

  for (int k = 0; k < n * n; k++) a[k / n][k % n] = matrix[k];
  for (int k = 0; k < n; k++) {
    int pivot = k;

    for (int i = k + 1; i < n; i++) pivot = cabs(a[i][k]) > cabs(a[pivot][k]) ? i : pivot;
    for (int j = k; j < n; j++) {
      const double complex kept = a[k][j];

      a[k][j]     = a[pivot][j];
      a[pivot][j] = kept;
    }
    determinant *= pivot == k ? a[k][k] : -a[k][k];
    for (int i = k + 1; i < n; i++) {
      const double complex factor = a[i][k] / a[k][k];

      for (int j = k; j < n; j++) a[i][j] -= factor * a[k][j];
    }
  }
  return determinant;
}

static double DistanceFromUnit(int n, const double complex matrix[])
{
  double distance = 0;

  for (int k = 0; k < n * n; k++) distance += cabs(matrix[k] - (k % (n + 1) == 0));
  return distance / n;
}

static PetscErrorCode CheckMembership(GraftField field, int n, GraftPrecision precision)
{
  const double   tolerance = 8 * n * (precision == GRAFT_SINGLE ? FLT_EPSILON : DBL_EPSILON);
  double complex product[MOST_ENTRIES];
  PetscBool      is_complex;
  Plain          random, unit;

  PetscFunctionBeginUser;
  PetscCall(GraftFieldGetElements(field, NULL, NULL, &is_complex));
  OnDevice(GraftGaugeSetRandom(field, n));
  PetscCall(GatherField(field, &random));
  OnDevice(GraftGaugeSetUnit(field));
  PetscCall(GatherField(field, &unit));
  for (int k = setting.rank; k < random.sites * random.elements; k += setting.size) {
    const double complex *U = PlainAt(&random, 0, k);

    ExpectNear(DistanceFromUnit(n, PlainAt(&unit, 0, k)), 0, 0);
    MultiplyMatrices(n, U, false, U, true, product);
    ExpectNear(DistanceFromUnit(n, product), 0, tolerance);
    if (n > 1 || !is_complex) ExpectNear(Determinant(n, U), 1, tolerance);
  }
  PetscCall(DestroyPlain(&unit));
  PetscCall(DestroyPlain(&random));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEveryKind(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  for (int n = 1; n <= 5; n++) {
    for (int i = 0; i < LENGTH(kinds); i++) PetscCall(WithMatrices(lattice, kinds[i], n, precisions[(n + i) % 2], CheckMembership));
  }
  PetscCall(WithMatrices(lattice, GRAFT_FIELD_TRANSFORMATION, GRAFT_MAX_COLORS, GRAFT_DOUBLE, CheckMembership));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Membership(void)
{
  return ForEachLattice(OneGrid(3, 2, 3, 4), CheckEveryKind);
}

typedef struct {
  double complex sum;
  double         squares;
  int            count;
} Sample;

static void Record(Sample *sample, double complex value)
{
  sample->sum += value;
  sample->squares += creal(value * conj(value));
  sample->count++;
}

/* Five standard errors, taken about zero so that they are never too small. */
#define ExpectMean(sample, expected) ExpectNear((sample).sum / (sample).count, expected, 5 * sqrt((sample).squares) / (sample).count)

/* The mean of tr(U)^k counts the singlets in k copies of the representation. Up to k = 3, there is one if k = n, or if k = 2 in SO(n). */
static PetscErrorCode CheckMoments(GraftField links, int n, PETSC_UNUSED GraftPrecision precision)
{
  Sample    entries[MOST_ENTRIES] = {{0}}, squares[MOST_ENTRIES] = {{0}}, norms = {0}, seconds = {0}, thirds = {0}, pairs = {0};
  PetscBool is_complex;
  Plain     U;

  PetscFunctionBeginUser;
  PetscCall(GraftFieldGetElements(links, NULL, NULL, &is_complex));
  PetscCall(GraftGaugeSetRandom(links, 7));
  PetscCall(GatherField(links, &U));
  for (int link = 1; link < U.sites * U.elements; link++) {
    const double complex *matrix = PlainAt(&U, 0, link), trace = PlainTrace(n, matrix);

    for (int k = 0; k < n * n; k++) {
      Record(&entries[k], matrix[k]);
      Record(&squares[k], matrix[k] * conj(matrix[k]));
    }
    Record(&norms, trace * conj(trace));
    Record(&seconds, trace * trace);
    Record(&thirds, trace * trace * trace);
    Record(&pairs, trace * conj(PlainTrace(n, PlainAt(&U, 0, link - 1))));
  }
  for (int k = 0; k < n * n; k++) {
    ExpectMean(entries[k], 0);
    ExpectMean(squares[k], 1.0 / n);
  }
  ExpectMean(norms, 1);
  ExpectMean(seconds, n == 2 || !is_complex);
  ExpectMean(thirds, n == 3);
  ExpectMean(pairs, 0);
  PetscCall(DestroyPlain(&U));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckGroups(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  for (int n = 1; n <= 5; n++) PetscCall(WithMatrices(lattice, GRAFT_FIELD_GAUGE, n, GRAFT_DOUBLE, CheckMoments));
  for (int n = 3; n <= 5; n++) PetscCall(WithMatrices(lattice, GRAFT_FIELD_REAL_FERMION_LINKS, n, GRAFT_SINGLE, CheckMoments));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Moments(void)
{
  return ForEachLattice(OneGrid(6, 6, 6, 6), CheckGroups);
}

/* The links that one rank draws by itself, site after site. */
static PetscErrorCode DrawAlone(GraftLattice model, GraftDeviceType device, PetscInt64 seed, Plain *plain)
{
  GraftLattice lattice;
  GraftBox     box;
  GraftField   links;

  PetscFunctionBeginUser;
  PetscCall(CreateWholeLattice(model, &lattice));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, 3, GRAFT_DOUBLE, &links));
  PetscCall(GraftFieldSetType(links, device));
  PetscCall(GraftGaugeSetRandom(links, seed));
  PetscCall(GraftLatticeGetBox(lattice, &box));
  PetscCall(CreatePlain(box.global_extents, GRAFT_DIRECTIONS, 9, plain));
  PetscCall(GraftFieldExport(links, GRAFT_ORDER_SITE_MAJOR, GRAFT_DOUBLE, plain->values));
  PetscCall(GraftFieldDestroy(&links));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSeed(GraftLattice lattice)
{
  const PetscInt64 seed = -5;
  GraftField       links, g;
  Plain            alone, on_cpu, other, of_g;

  PetscFunctionBeginUser;
  PetscCall(DrawAlone(lattice, setting.device, seed, &alone));
  PetscCall(DrawAlone(lattice, "cpu", seed, &on_cpu));
  PetscCall(DrawAlone(lattice, "cpu", seed + ((PetscInt64)1 << 40), &other));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, 3, GRAFT_DOUBLE, &links));
  PetscCall(GraftGaugeSetRandom(links, seed));
  ExpectField(links, GRAFT_ALL, &alone, 0);
  ExpectPlain(&alone, GRAFT_ALL, &on_cpu, Tolerance(GRAFT_DOUBLE));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_TRANSFORMATION, 3, GRAFT_DOUBLE, &g));
  PetscCall(GraftGaugeSetRandom(g, seed));
  PetscCall(GatherField(g, &of_g));
  Expect(cabs(other.values[0] - alone.values[0]) > 1e-3 && cabs(of_g.values[0] - alone.values[0]) > 1e-3);
  PetscCall(DestroyPlain(&of_g));
  PetscCall(DestroyPlain(&other));
  PetscCall(DestroyPlain(&on_cpu));
  PetscCall(DestroyPlain(&alone));
  PetscCall(GraftFieldDestroy(&g));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Seeds(void)
{
  return ForEachLattice(AwkwardGrids(), CheckSeed);
}

const Case group_cases[] = {
    {"membership", Membership, INDEPENDENT},
    {"moments", Moments, INDEPENDENT},
    {"seeds", Seeds, INDEPENDENT},
    {0},
};
