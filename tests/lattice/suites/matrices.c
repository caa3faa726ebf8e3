/* GraftGamma() and GraftGenerator() against their algebra. */
#include "lattice.h"

enum { SPIN_ENTRIES = GRAFT_SPINS * GRAFT_SPINS };

typedef void EntryOf(int which, int row, int column, double value[2]);

static void Tabulate(EntryOf *entry, int which, int n, double complex matrix[])
{
  for (int k = 0; k < n * n; k++) entry(which, k / n, k % n, (double *)&matrix[k]);
  for (int k = 0; k < n * n; k++) ExpectNear(matrix[k], conj(matrix[k % n * n + k / n]), 0);
}

static PetscErrorCode Gamma(void)
{
  double complex gamma[GRAFT_DIRECTIONS + 1][SPIN_ENTRIES], left[SPIN_ENTRIES], right[SPIN_ENTRIES], product[SPIN_ENTRIES];

  PetscFunctionBeginUser;
  for (int mu = 0; mu <= GRAFT_DIRECTIONS; mu++) {
    Describe("gamma %d", mu);
    Tabulate(GraftGamma, mu, GRAFT_SPINS, gamma[mu]);
    for (int k = 0; k < SPIN_ENTRIES; k++) ExpectNear(gamma[mu][k], plain_gamma[mu][k / GRAFT_SPINS][k % GRAFT_SPINS], 0);
    for (int nu = 0; nu <= mu; nu++) {
      MultiplyMatrices(GRAFT_SPINS, gamma[mu], false, gamma[nu], false, left);
      MultiplyMatrices(GRAFT_SPINS, gamma[nu], false, gamma[mu], false, right);
      for (int k = 0; k < SPIN_ENTRIES; k++) ExpectNear(left[k] + right[k], mu == nu && k / GRAFT_SPINS == k % GRAFT_SPINS ? 2 : 0, 0);
    }
  }
  MultiplyMatrices(GRAFT_SPINS, gamma[0], false, gamma[1], false, left);
  MultiplyMatrices(GRAFT_SPINS, gamma[2], false, gamma[3], false, right);
  MultiplyMatrices(GRAFT_SPINS, left, false, right, false, product);
  for (int k = 0; k < SPIN_ENTRIES; k++) ExpectNear(product[k], gamma[GRAFT_DIRECTIONS][k], 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* N^2 - 1 orthogonal, traceless Hermitian matrices span the algebra. */
static PetscErrorCode Generators(void)
{
  const int colors[] = {2, 3, 4, 5, GRAFT_MAX_COLORS};
  double    complex(*T)[MOST_ENTRIES];

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(MOST_ENTRIES, &T));
  for (int i = 0; i < LENGTH(colors); i++) {
    const int n = colors[i];

    for (int a = 0; a < n * n - 1; a++) {
      const Plain first = {.sites = 1, .elements = 1, .length = n * n, .values = T[a]};
      Plain       other = first;

      Describe("generator %d of SU(%d)", a, n);
      Tabulate(GraftGenerator, a, n, T[a]);
      ExpectNear(PlainTrace(n, T[a]), 0, 1e-15);
      for (int b = 0; b <= a; b++) {
        other.values = T[b];
        ExpectNear(PlainDot(&first, &other), a == b ? 0.5 : 0, 1e-15);
      }
    }
  }
  PetscCall(PetscFree(T));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Signs and order: the structure constants of SU(3) are the tabulated ones, which count from 1. */
static PetscErrorCode GellMann(void)
{
  const struct {
    int    a, b, c;
    double f;
  } constants[] = {{1, 2, 3, 1},   {1, 4, 7, 0.5},  {1, 5, 6, -0.5},        {2, 4, 6, 0.5},        {2, 5, 7, 0.5},
                   {3, 4, 5, 0.5}, {3, 6, 7, -0.5}, {4, 5, 8, sqrt(3) / 2}, {6, 7, 8, sqrt(3) / 2}};
  double complex T[9][9], product[9];

  PetscFunctionBeginUser;
  for (int a = 1; a <= 8; a++) Tabulate(GraftGenerator, a - 1, 3, T[a]);
  for (int i = 0; i < LENGTH(constants); i++) {
    double complex trace = 0;

    Describe("f_%d%d%d", constants[i].a, constants[i].b, constants[i].c);
    MultiplyMatrices(3, T[constants[i].a], false, T[constants[i].b], false, product);
    for (int k = 0; k < 9; k++) trace += product[k] * conj(T[constants[i].c][k]);
    ExpectNear(4 * cimag(trace), constants[i].f, 1e-15);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case matrices_cases[] = {
    {"gamma", Gamma, INDEPENDENT},
    {"generators", Generators, INDEPENDENT},
    {"gell_mann", GellMann, INDEPENDENT},
    {0},
};
