/* Whole fields as plain arrays. */
#include "lattice.h"

PetscErrorCode CreatePlain(const int extents[GRAFT_DIRECTIONS], int elements, int length, Plain *plain)
{
  PetscFunctionBeginUser;
  *plain = (Plain){.sites = 1, .elements = elements, .length = length};
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    plain->extents[mu] = extents[mu];
    plain->sites *= extents[mu];
  }
  PetscCall(PetscCalloc1(PlainCount(plain), &plain->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ClonePlain(const Plain *model, Plain *clone)
{
  PetscFunctionBeginUser;
  PetscCall(CreatePlain(model->extents, model->elements, model->length, clone));
  PetscCall(PetscArraycpy(clone->values, model->values, PlainCount(model)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DestroyPlain(Plain *plain)
{
  PetscFunctionBeginUser;
  PetscCall(PetscFree(plain->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

double complex *PlainAt(const Plain *plain, int site, int element)
{
  return plain->values + ((size_t)site * plain->elements + element) * plain->length;
}

int PlainCount(const Plain *plain)
{
  return plain->sites * plain->elements * plain->length;
}

void PlainCoordinates(const Plain *plain, int site, int x[GRAFT_DIRECTIONS])
{
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    x[mu] = site % plain->extents[mu];
    site /= plain->extents[mu];
  }
}

int PlainSite(const Plain *plain, const int x[GRAFT_DIRECTIONS])
{
  int site = 0;

  for (int mu = GRAFT_DIRECTIONS - 1; mu >= 0; mu--) {
    const int extent = plain->extents[mu];

    site = site * extent + (x[mu] % extent + extent) % extent;
  }
  return site;
}

int PlainNeighbor(const Plain *plain, int site, int mu, int steps)
{
  int x[GRAFT_DIRECTIONS];

  PlainCoordinates(plain, site, x);
  x[mu] += steps;
  return PlainSite(plain, x);
}

bool PlainIsIn(const Plain *plain, int site, GraftSubset subset)
{
  int x[GRAFT_DIRECTIONS];

  PlainCoordinates(plain, site, x);
  return subset == GRAFT_ALL || (x[0] + x[1] + x[2] + x[3]) % 2 == (subset == GRAFT_ODD);
}

GraftSubset OtherParity(GraftSubset parity)
{
  return parity == GRAFT_EVEN ? GRAFT_ODD : GRAFT_EVEN;
}

void PlainSetRandom(Plain *plain, PetscInt seed, bool is_complex)
{
  for (PetscInt64 i = 0; i < PlainCount(plain); i++) {
    plain->values[i] = (float)RandomReal(seed, 2 * i);
    if (is_complex) plain->values[i] += I * (float)RandomReal(seed, 2 * i + 1);
  }
}

void PlainKeep(Plain *plain, GraftSubset subset)
{
  for (int site = 0; site < plain->sites; site++) {
    if (PlainIsIn(plain, site, subset)) continue;
    for (int k = 0; k < plain->elements * plain->length; k++) PlainAt(plain, site, 0)[k] = 0;
  }
}

void PlainAXPBY(Plain *y, double complex a, double complex b, const Plain *x)
{
  for (int i = 0; i < PlainCount(y); i++) y->values[i] = a * x->values[i] + b * y->values[i];
}

double complex PlainDot(const Plain *x, const Plain *y)
{
  double complex sum = 0;

  for (int i = 0; i < PlainCount(x); i++) sum += conj(y->values[i]) * x->values[i];
  return sum;
}

double PlainNorm(const Plain *plain)
{
  return sqrt(creal(PlainDot(plain, plain)));
}

void MultiplyMatrices(int n, const double complex a[], bool adjoint_a, const double complex b[], bool adjoint_b, double complex product[])
{
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      double complex sum = 0;

      for (int k = 0; k < n; k++) sum += (adjoint_a ? conj(a[k * n + i]) : a[i * n + k]) * (adjoint_b ? conj(b[j * n + k]) : b[k * n + j]);
      product[i * n + j] = sum;
    }
  }
}

double complex PlainTrace(int n, const double complex matrix[])
{
  double complex trace = 0;

  for (int k = 0; k < n * n; k += n + 1) trace += matrix[k];
  return trace;
}

void ExpectPlainAt(Place place, const Plain *found, GraftSubset subset, const Plain *expected, double tolerance)
{
  const int numbers = expected->elements * expected->length;
  double    scale   = 1;

  if (PlainCount(found) != PlainCount(expected)) {
    Fail(place, "has %d numbers, not %d", PlainCount(found), PlainCount(expected));
    return;
  }
  for (int i = 0; i < PlainCount(expected); i++) scale = fmax(scale, fabs(creal(expected->values[i])) + fabs(cimag(expected->values[i])));
  for (int i = 0; i < PlainCount(expected); i++) {
    const double complex value = found->values[i], wanted = expected->values[i];
    int                  x[GRAFT_DIRECTIONS];

    if (value == wanted || cabs(value - wanted) <= tolerance * scale || !PlainIsIn(expected, i / numbers, subset)) continue;
    PlainCoordinates(expected, i / numbers, x);
    Fail(place, "number %d at (%d, %d, %d, %d) is %.17g%+.17gi, not %.17g%+.17gi", i % numbers, x[0], x[1], x[2], x[3], creal(value),
         cimag(value), creal(wanted), cimag(wanted));
    return;
  }
}
