/* The Dirac operator with whole gamma matrices and whole loops of links. It shares no code and no trick with the kernels. */
#include "lattice.h"

enum { MOST_ORDER = GRAFT_SPINS * GRAFT_MAX_COLORS };

const double complex plain_gamma[GRAFT_DIRECTIONS + 1][GRAFT_SPINS][GRAFT_SPINS] = {
    {{0, 0, 0, -I}, {0, 0, -I, 0}, {0, I, 0, 0}, {I, 0, 0, 0}}, /* x */
    {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}}, /* y */
    {{0, 0, -I, 0}, {0, 0, 0, I}, {I, 0, 0, 0}, {0, -I, 0, 0}}, /* z */
    {{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}},   /* t */
    {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}, {0, 0, 0, -1}}, /* 5 */
};

static int Dimension(const Plain *spinor)
{
  return spinor->length / GRAFT_SPINS;
}

/* y += factor (1 + sign gamma_mu) U x, or the same with the adjoint of U. */
static void AddHop(int n, double factor, double sign, int mu, const double complex U[], bool adjoint, const double complex x[],
                   double complex y[])
{
  for (int from = 0; from < GRAFT_SPINS; from++) {
    for (int i = 0; i < n; i++) {
      double complex sum = 0;

      for (int j = 0; j < n; j++) sum += (adjoint ? conj(U[j * n + i]) : U[i * n + j]) * x[from * n + j];
      for (int to = 0; to < GRAFT_SPINS; to++) y[to * n + i] += factor * ((to == from) + sign * plain_gamma[mu][to][from]) * sum;
    }
  }
}

/* Each link joins two sites, and H^+ has the same two blocks as H, adjoint and exchanged. */
PetscErrorCode PlainHop(const PlainDirac *dirac, GraftDiracForm form, GraftSubset subset, const Plain *x, Plain *y)
{
  const double sign = form == GRAFT_DIRAC_ADJOINT ? -1 : 1;

  PetscFunctionBeginUser;
  PetscCall(PetscArrayzero(y->values, PlainCount(y)));
  for (int site = 0; site < x->sites; site++) {
    int at[GRAFT_DIRECTIONS];

    PlainCoordinates(x, site, at);
    for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
      const double complex *U        = PlainAt(dirac->links, site, mu);
      const double          boundary = dirac->antiperiodic[mu] && at[mu] == x->extents[mu] - 1 ? -1 : 1;
      const int             up       = PlainNeighbor(x, site, mu, 1);

      AddHop(Dimension(x), boundary, -sign, mu, U, false, PlainAt(x, up, 0), PlainAt(y, site, 0));
      AddHop(Dimension(x), boundary, sign, mu, U, true, PlainAt(x, site, 0), PlainAt(y, up, 0));
    }
  }
  PlainKeep(y, subset);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The four leaves are one walk (+mu, +nu, -mu, -nu), begun at each of its steps. */
static void FieldStrength(const Plain *links, int n, int site, int mu, int nu, double complex F[])
{
  memset(F, 0, sizeof(*F) * n * n);
  for (int leaf = 0; leaf < 4; leaf++) {
    double complex loop[MOST_ENTRIES], longer[MOST_ENTRIES];
    int            here = site;

    for (int k = 0; k < n * n; k++) loop[k] = k / n == k % n;
    for (int step = leaf; step < leaf + 4; step++) {
      const int  direction = step % 2 == 0 ? mu : nu;
      const bool backward  = step % 4 >= 2;
      const int  next      = PlainNeighbor(links, here, direction, backward ? -1 : 1);

      MultiplyMatrices(n, loop, false, PlainAt(links, backward ? next : here, direction), backward, longer);
      memcpy(loop, longer, sizeof(*loop) * n * n);
      here = next;
    }
    for (int k = 0; k < n * n; k++) F[k] += (loop[k] - conj(loop[k % n * n + k / n])) / 8;
  }
}

/* 4 + m and the clover term at one site, as a Hermitian matrix of order 4n. */
static void Diagonal(const PlainDirac *dirac, int n, int site, double complex A[][MOST_ORDER])
{
  const int order = GRAFT_SPINS * n;

  for (int k = 0; k < order * order; k++) A[k / order][k % order] = k / order == k % order ? 4 + dirac->mass : 0;
  for (int nu = 0; nu < GRAFT_DIRECTIONS && dirac->csw != 0; nu++) {
    for (int mu = 0; mu < nu; mu++) {
      double complex F[MOST_ENTRIES], spin[GRAFT_SPINS * GRAFT_SPINS];

      FieldStrength(dirac->links, n, site, mu, nu, F);
      MultiplyMatrices(GRAFT_SPINS, (const double complex *)plain_gamma[mu], false, (const double complex *)plain_gamma[nu], false, spin);
      for (int s = 0; s < GRAFT_SPINS * GRAFT_SPINS; s++) {
        for (int k = 0; k < n * n && spin[s] != 0; k++) {
          A[s / GRAFT_SPINS * n + k / n][s % GRAFT_SPINS * n + k % n] -= dirac->csw / 2 * spin[s] * F[k];
        }
      }
    }
  }
}

static void Swap(double complex *a, double complex *b)
{
  const double complex kept = *a;

  *a = *b;
  *b = kept;
}

/* Gauss-Jordan elimination with row exchanges. */
static void Solve(int order, double complex A[][MOST_ORDER], double complex x[])
{
  for (int k = 0; k < order; k++) {
    int pivot = k;

    for (int i = k + 1; i < order; i++) pivot = cabs(A[i][k]) > cabs(A[pivot][k]) ? i : pivot;
    for (int j = k; j < order; j++) Swap(&A[k][j], &A[pivot][j]);
    Swap(&x[k], &x[pivot]);
    for (int i = 0; i < order; i++) {
      if (i == k || A[i][k] == 0) continue;
      const double complex factor = A[i][k] / A[k][k];

      for (int j = k; j < order; j++) A[i][j] -= factor * A[k][j];
      x[i] -= factor * x[k];
    }
  }
  for (int k = 0; k < order; k++) x[k] /= A[k][k];
}

PetscErrorCode PlainSolveDiagonal(const PlainDirac *dirac, GraftSubset subset, Plain *x)
{
  double complex A[MOST_ORDER][MOST_ORDER];

  PetscFunctionBeginUser;
  PlainKeep(x, subset);
  for (int site = 0; site < x->sites; site++) {
    if (!PlainIsIn(x, site, subset)) continue;
    Diagonal(dirac, Dimension(x), site, A);
    Solve(x->length, A, PlainAt(x, site, 0));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* y = D x or D^+ x on some sites. */
static PetscErrorCode ApplyWhole(const PlainDirac *dirac, GraftDiracForm form, GraftSubset subset, const Plain *x, Plain *y)
{
  double complex A[MOST_ORDER][MOST_ORDER];

  PetscFunctionBeginUser;
  PetscCall(PlainHop(dirac, form, subset, x, y));
  for (int site = 0; site < x->sites; site++) {
    const double complex *in  = PlainAt(x, site, 0);
    double complex       *out = PlainAt(y, site, 0);

    if (!PlainIsIn(x, site, subset)) continue;
    Diagonal(dirac, Dimension(x), site, A);
    for (int i = 0; i < x->length; i++) {
      out[i] /= -2;
      for (int j = 0; j < x->length; j++) out[i] += (form == GRAFT_DIRAC_ADJOINT ? conj(A[j][i]) : A[i][j]) * in[j];
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The Schur complement is D on the extension of x to the other parity that makes D x vanish there. */
PetscErrorCode PlainApply(const PlainDirac *dirac, GraftDiracForm form, GraftSubset subset, const Plain *x, Plain *y)
{
  Plain work;

  PetscFunctionBeginUser;
  PetscCall(ClonePlain(x, &work));
  if (form == GRAFT_DIRAC_NORMAL) {
    PetscCall(PlainApply(dirac, GRAFT_DIRAC_DIRECT, subset, x, &work));
    form = GRAFT_DIRAC_ADJOINT;
  }
  if (subset != GRAFT_ALL) {
    const GraftSubset other = OtherParity(subset);

    PlainKeep(&work, subset);
    PetscCall(PlainHop(dirac, form, other, &work, y));
    PetscCall(PlainSolveDiagonal(dirac, other, y));
    PlainAXPBY(&work, 0.5, 1, y);
  }
  PetscCall(ApplyWhole(dirac, form, subset, &work, y));
  PetscCall(DestroyPlain(&work));
  PetscFunctionReturn(PETSC_SUCCESS);
}
