/* Every operation of GraftArray against a plain loop. */
#include "mirror.h"

enum { TERMS = 35 }; /* more than one kernel takes */

static Mirror w, x, y;

static PetscErrorCode ForEachLength(PetscErrorCode (*check)(void))
{
  static const PetscCount lengths[] = {0, 1, 31, 33, 63, 65, 4097, 20011};

  PetscFunctionBeginUser;
  for (PetscInt l = 0; l < LENGTH(lengths); l++) {
    if (setting.slow && lengths[l] > 1 && lengths[l] != 65 && lengths[l] != 4097) continue;
    Describe("length %td", lengths[l]);
    PetscCall(MirrorCreate(lengths[l], 1, &w));
    PetscCall(MirrorCreate(lengths[l], 2, &x));
    PetscCall(MirrorCreate(lengths[l], 3, &y));
    PetscCall(check());
    PetscCall(MirrorDestroy(&w));
    PetscCall(MirrorDestroy(&x));
    PetscCall(MirrorDestroy(&y));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The call makes entry k of w equal to the formula. */
#define ExpectMap(formula, ...) \
  do { \
    PetscCall(MirrorUpload(&w)); \
    OnDevice(__VA_ARGS__); \
    for (PetscCount k = 0; k < w.length; k++) w.values[k] = Round(formula); \
    PetscCall(ExpectMirroredAt(HERE(#__VA_ARGS__), &w, 16)); \
  } while (0)
#define W (w.values[k])
#define X (x.values[k])
#define Y (y.values[k])

static PetscErrorCode CheckPointwise(void)
{
  PetscFunctionBeginUser;
  ExpectMap(conj(X), GraftArrayPointwise(w.array, GRAFT_POINTWISE_CONJUGATE, x.array, NULL));
  ExpectMap(Y == 0 ? 0 : 1 / Y, GraftArrayPointwise(w.array, GRAFT_POINTWISE_RECIPROCAL, y.array, NULL));
  ExpectMap(cabs(X), GraftArrayPointwise(w.array, GRAFT_POINTWISE_ABS, x.array, NULL));
  ExpectMap(sqrt(cabs(X)), GraftArrayPointwise(w.array, GRAFT_POINTWISE_SQRT_ABS, x.array, NULL));
  ExpectMap(X * Y, GraftArrayPointwise(w.array, GRAFT_POINTWISE_MULT, x.array, y.array));
  ExpectMap(Y == 0 ? 0 : X / Y, GraftArrayPointwise(w.array, GRAFT_POINTWISE_DIVIDE, x.array, y.array));
  ExpectMap(fmin(creal(X), creal(Y)), GraftArrayPointwise(w.array, GRAFT_POINTWISE_MIN, x.array, y.array));
  ExpectMap(fmax(creal(X), creal(Y)), GraftArrayPointwise(w.array, GRAFT_POINTWISE_MAX, x.array, y.array));
  ExpectMap(fmax(cabs(X), cabs(Y)), GraftArrayPointwise(w.array, GRAFT_POINTWISE_MAX_ABS, x.array, y.array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckMaps(void)
{
  const Number a = RandomNumber(4, 0), b = RandomNumber(4, 1), c = RandomNumber(4, 2), special[] = {0, 1, a};

  PetscFunctionBeginUser;
  if (w.length > 1) y.values[1] = 0;
  PetscCall(MirrorUpload(&y));
  ExpectMap(a * W, GraftArrayScale(w.array, a));
  ExpectMap(W + a, GraftArrayShift(w.array, a));
  ExpectMap(W + a * X, GraftArrayAXPY(w.array, a, x.array));
  ExpectMap(W + a * W, GraftArrayAXPY(w.array, a, w.array));
  ExpectMap(a, GraftArraySet(w.array, a));
  ExpectMap(X, GraftArrayCopy(x.array, w.array));
  for (int i = 0; i < 9; i++) {
    const Number p = special[i / 3], q = special[i % 3];

    ExpectMap(p * X + q * Y, GraftArrayWAXPBY(w.array, p, x.array, q, y.array));
  }
  for (int zero = 0; zero < 4; zero++) {
    const Number p = zero == 0 ? 0 : a, q = zero == 1 ? 0 : b, r = zero == 2 ? 0 : c;

    ExpectMap(p * X + q * Y + r * W, GraftArrayAXPBYPCZ(w.array, p, q, r, x.array, y.array));
  }
  PetscCall(CheckPointwise());

  PetscComplex factors[TERMS];
  GraftArray   terms[TERMS];
  Number       of_x = 0, of_y = 0;

  for (int j = 0; j < TERMS; j++) {
    factors[j] = RandomNumber(5, j) / 8;
    terms[j]   = j % 3 ? x.array : y.array;
    *(j % 3 ? &of_x : &of_y) += factors[j];
  }
  ExpectMap(W + of_x * X + of_y * Y, GraftArrayMAXPY(w.array, TERMS, factors, terms));
  PetscCall(GraftArraySwap(x.array, y.array));
  ExpectMap(X - 2 * Y, GraftArrayWAXPBY(w.array, 1, y.array, -2, x.array));
  PetscCall(GraftArraySet(x.array, NAN));
  ExpectMap(0, GraftArrayWAXPBY(w.array, 0, x.array, 0, x.array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSums(void)
{
  const Number a         = RandomNumber(4, 0);
  const double tolerance = 1e-14 * (double)x.length; /* whatever the type */
  Number       sum = 0, dot = 0, tdot = 0, updated = 0, product = 1;
  double       ones = 0, squares = 0, largest = 0, quotient = 0;
  PetscComplex found, dots[TERMS];
  PetscReal    norms[2];
  GraftArray   others[TERMS];

  PetscFunctionBeginUser;
  for (PetscCount k = 0; k < x.length; k++) {
    sum += X;
    dot += X * conj(Y);
    tdot += X * Y;
    ones += cabs(X);
    squares += creal(X * conj(X));
    largest  = fmax(largest, cabs(X));
    quotient = fmax(quotient, cabs(X / Y));
    W        = Round(1 + W / 1024);
    product *= W;
  }
  PetscCall(MirrorUpload(&w));
  const struct {
    GraftArrayReduction which;
    Number              expected;
  } reductions[] = {{GRAFT_ARRAY_SUM, sum}, {GRAFT_ARRAY_DOT, dot}, {GRAFT_ARRAY_TDOT, tdot}, {GRAFT_ARRAY_MAX_POINTWISE_DIVIDE, quotient}};

  for (PetscInt r = 0; r < LENGTH(reductions); r++) {
    OnDevice(GraftArrayReduce(x.array, reductions[r].which, y.array, &found));
    ExpectNear(found, reductions[r].expected, tolerance * fmax(1, cabs(reductions[r].expected) / 100));
  }
  PetscCall(GraftArrayReduce(w.array, GRAFT_ARRAY_PRODUCT, NULL, &found));
  ExpectNear(found, product, tolerance);
  PetscCall(GraftArrayNorm(x.array, NORM_1_AND_2, norms));
  ExpectNear(norms[0], ones, 10 * tolerance);
  ExpectNear(norms[1], sqrt(squares), tolerance);
  PetscCall(GraftArrayNorm(x.array, NORM_INFINITY, norms));
  ExpectNear(norms[0], largest, tolerance);

  for (int j = 0; j < TERMS; j++) others[j] = j % 3 ? y.array : x.array;
  for (int count = 1; count <= 9; count += setting.slow ? 4 : 1) {
    PetscCall(GraftArrayMDot(x.array, GRAFT_ARRAY_DOT, count, others, dots));
    for (int j = 0; j < count; j++) ExpectNear(dots[j], j % 3 ? dot : squares, 10 * tolerance);
  }
  PetscCall(GraftArrayMDot(x.array, GRAFT_ARRAY_TDOT, 2, others, dots));
  ExpectNear(dots[1], tdot, tolerance);

  for (PetscCount k = 0; k < x.length; k++) {
    W = Round(Times(a, X) + W);
    updated += W * conj(Y);
  }
  PetscCall(GraftArrayAXPYDot(w.array, a, x.array, y.array, &found));
  ExpectNear(found, updated, tolerance);
  ExpectMirrored(&w, 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckExtremes(void)
{
  PetscFunctionBeginUser;
  for (GraftArrayExtreme which = GRAFT_ARRAY_MAX; which <= GRAFT_ARRAY_ABS_MIN; which++) {
    const double sign  = which == GRAFT_ARRAY_MAX || which == GRAFT_ARRAY_ABS_MAX ? 1 : -1;
    double       best  = PETSC_MIN_REAL;
    PetscCount   where = -1, position;
    PetscReal    value;

    for (PetscCount k = 0; k < x.length; k++) {
      const double key = sign * (which >= GRAFT_ARRAY_ABS_MAX ? cabs(X) : creal(X));

      where = key > best ? k : where;
      best  = fmax(best, key);
    }
    PetscCall(GraftArrayFind(x.array, which, &position, &value));
    ExpectCount(position, where);
    ExpectNear(value, sign * best, 4 * tested.epsilon);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckRange(void)
{
  PetscReal norm;

  PetscFunctionBeginUser;
  for (int sign = -1; sign <= 1; sign += 2) {
    const double size = creal(Round(pow(tested.is_single ? 1e30 : 1e200, sign)));

    PetscCall(GraftArraySet(x.array, size));
    PetscCall(GraftArrayNorm(x.array, NORM_2, &norm));
    ExpectNear(norm / size, sqrt((double)x.length), 1e-11);
  }
  if (x.length == 0) PetscFunctionReturn(PETSC_SUCCESS);
  x.values[x.length / 2] = NAN;
  PetscCall(MirrorUpload(&x));
  PetscCall(GraftArrayNorm(x.array, NORM_2, &norm));
  Expect(isnan(norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckIndex(bool repeats, PetscInt positions[], Number sums[])
{
  const PetscInt  n = (PetscInt)x.length;
  GraftArrayIndex index;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < n; k++) positions[k] = k % 7 == 3 ? -1 : (repeats ? RandomBelow(6, k, n / 8 + 1) : n - 1 - k);
  PetscCall(GraftArrayIndexCreate(x.array, n, positions, &index));
  PetscCall(GraftArrayGetIndexed(x.array, index, w.array));
  for (PetscInt k = 0; k < n; k++) W = positions[k] < 0 ? W : x.values[positions[k]];
  ExpectMirrored(&w, 0);
  for (int scaled = 0; scaled < 2; scaled++) {
    const Number a = scaled ? RandomNumber(4, 0) : 1;

    PetscCall(GraftArrayAddIndexed(x.array, index, a, y.array));
    PetscCall(PetscArrayzero(sums, n));
    for (PetscInt k = 0; k < n; k++) {
      if (positions[k] >= 0) sums[positions[k]] = Round(sums[positions[k]] + Y);
    }
    for (PetscInt k = 0; k < n; k++) X = Round(X + Times(a, sums[k]));
    ExpectMirrored(&x, 0);
  }
  PetscCall(GraftArraySetIndexed(x.array, index, y.array));
  for (PetscInt k = 0; k < n; k++) {
    if (positions[k] >= 0) x.values[positions[k]] = Y;
  }
  ExpectMirrored(&x, 0);
  PetscCall(GraftArrayIndexDestroy(&index));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckIndexed(void)
{
  PetscInt *positions;
  Number   *sums;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc2(x.length, &positions, x.length, &sums));
  PetscCall(CheckIndex(false, positions, sums));
  PetscCall(CheckIndex(true, positions, sums));
  PetscCall(PetscFree2(positions, sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define EVERYWHERE(name, check) \
  static PetscErrorCode name##InOneType(void) \
  { \
    return ForEachLength(check); \
  } \
  static PetscErrorCode name(void) \
  { \
    return ForEachType(name##InOneType); \
  }

EVERYWHERE(Maps, CheckMaps)
EVERYWHERE(Sums, CheckSums)
EVERYWHERE(Extremes, CheckExtremes)
EVERYWHERE(Range, CheckRange)
EVERYWHERE(Indexed, CheckIndexed)

const Case arrays_cases[] = {
    {"maps", Maps, INDEPENDENT},   {"sums", Sums, INDEPENDENT},       {"extremes", Extremes, INDEPENDENT},
    {"range", Range, INDEPENDENT}, {"indexed", Indexed, INDEPENDENT}, {0},
};
