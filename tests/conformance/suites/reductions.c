/* Dots, norms, sums and searches. */
#include "conformance.h"

#define Reduce(result, ...) \
  do { \
    Watch(native, false, __VA_ARGS__); \
    PetscCall(RecordScalarsAt(HERE(#__VA_ARGS__), 1, (PetscScalar[]){result}, ROUNDING)); \
  } while (0)

static PetscErrorCode ReduceOne(Vec x, PetscInt n)
{
  const bool  native = true;
  PetscScalar sum;
  PetscReal   value, both[2];
  PetscInt    where;

  PetscFunctionBeginUser;
  Reduce(value, VecNorm(x, NORM_1, &value));
  Reduce(value, VecNorm(x, NORM_2, &value));
  Reduce(value, VecNorm(x, NORM_INFINITY, &value));
  Reduce(both[0], VecNorm(x, NORM_1_AND_2, both));
  RecordScalar(both[1]);
  Reduce(sum, VecSum(x, &sum));
  Reduce(value, VecMax(x, NULL, &value));
  Reduce(value, VecMin(x, NULL, &value));
  if (n == 0) PetscFunctionReturn(PETSC_SUCCESS);
  Reduce(where, VecMax(x, &where, &value));
  Reduce(where, VecMin(x, &where, &value));
  Reduce(value, VecNormalize(x, &value));
  RecordVec(x);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReduceTwo(Vec x, Vec y, bool native)
{
  PetscScalar dot, dots[2];
  PetscReal   value;

  PetscFunctionBeginUser;
  Reduce(dot, VecDot(x, y, &dot));
  Reduce(dot, VecTDot(x, y, &dot));
  Reduce(value, VecDotRealPart(x, y, &value));
  Reduce(dot, VecDotNorm2(x, y, &dot, &value));
  RecordScalar(value);
  Reduce(value, VecMaxPointwiseDivide(x, y, &value));
  Reduce(dots[0], VecMDot(x, 2, (Vec[]){y, x}, dots));
  RecordScalar(dots[1]);
  Reduce(dots[0], VecMTDot(x, 2, (Vec[]){y, x}, dots));
  RecordScalar(dots[1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReduceSplit(Vec x, Vec y, bool native)
{
  const NormType types[] = {NORM_1, NORM_2, NORM_INFINITY};
  Vec            both[]  = {y, x};
  PetscScalar    dots[6];
  PetscReal      norms[3];

  PetscFunctionBeginUser;
  Watch(native, false, VecDotBegin(x, y, &dots[0]));
  Watch(native, false, VecTDotBegin(x, y, &dots[1]));
  Watch(native, false, VecMDotBegin(x, 2, both, &dots[2]));
  Watch(native, false, VecMTDotBegin(x, 2, both, &dots[4]));
  for (PetscInt t = 0; t < LENGTH(types); t++) Watch(native, false, VecNormBegin(x, types[t], &norms[t]));
  PetscCall(VecDotEnd(x, y, &dots[0]));
  PetscCall(VecTDotEnd(x, y, &dots[1]));
  PetscCall(VecMDotEnd(x, 2, both, &dots[2]));
  PetscCall(VecMTDotEnd(x, 2, both, &dots[4]));
  RecordScalars(LENGTH(dots), dots);
  for (PetscInt t = 0; t < LENGTH(types); t++) {
    PetscCall(VecNormEnd(x, types[t], &norms[t]));
    RecordScalar(norms[t]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StockAXPYDot(Vec y, PetscScalar a, Vec x, Vec w, PetscScalar *dot)
{
  PetscFunctionBeginUser;
  PetscCall(x == y ? VecScale(y, 1 + a) : VecAXPY(y, a, x));
  PetscCall(VecDot(y, w, dot));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReduceFused(Vec y, Vec x, Vec w, bool native)
{
  const PetscScalar a = RandomScalar(9, 0);
  PetscScalar       dot;

  PetscFunctionBeginUser;
  Reduce(dot, setting.stock ? StockAXPYDot(y, a, x, w, &dot) : GraftVecAXPYDot(y, a, x, w, &dot));
  RecordVec(y);
  PetscCall(MoveToDevice(y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Lengths(void)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(edge_lengths); i++) {
    Vec x, y, w;

    Describe("length %" PetscInt_FMT, edge_lengths[i]);
    PetscCall(CreateVec(edge_lengths[i], 1, &x));
    PetscCall(CreateVec(edge_lengths[i], 2, &y));
    PetscCall(CreateVec(edge_lengths[i], 3, &w));
    PetscCall(ReduceTwo(x, y, true));
    PetscCall(ReduceSplit(x, y, true));
    PetscCall(ReduceFused(y, x, w, true));
    PetscCall(ReduceOne(w, edge_lengths[i]));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&y));
    PetscCall(VecDestroy(&w));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Aliased(void)
{
  Vec x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(1025, 1, &x));
  PetscCall(CreateVec(1025, 2, &y));
  PetscCall(ReduceTwo(x, x, true));
  PetscCall(ReduceSplit(x, x, true));
  PetscCall(ReduceFused(y, x, y, true));
  PetscCall(ReduceFused(y, x, x, true));
  PetscCall(ReduceFused(y, y, x, true));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Mixed(void)
{
  PetscFunctionBeginUser;
  for (Kind kind = KIND_STOCK; kind < KIND_COUNT; kind++) {
    Vec ours, other;

    Describe("with %s", kind_names[kind]);
    PetscCall(CreateVec(65, 1, &ours));
    PetscCall(CreateEmptyVec(kind, LocalSize(65), &other));
    PetscCall(FillOnDevice(other, 2));
    PetscCall(ReduceFused(ours, other, other, false));
    PetscCall(ReduceFused(other, ours, ours, false));
    PetscCall(ReduceFused(other, other, other, false));
    if (kind != KIND_STOCK || TypeNamesMayMix()) {
      PetscCall(ReduceTwo(ours, other, false));
      PetscCall(ReduceTwo(other, ours, false));
      PetscCall(ReduceSplit(ours, other, false));
      PetscCall(ReduceSplit(other, ours, false));
    }
    PetscCall(VecDestroy(&ours));
    PetscCall(VecDestroy(&other));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Vectors are taken in groups of eight. */
static PetscErrorCode ManyVectors(void)
{
  const PetscInt counts[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 35};
  PetscScalar    dots[35];
  Vec            x, y[35];

  PetscFunctionBeginUser;
  PetscCall(CreateVec(517, 99, &x));
  for (PetscInt j = 0; j < LENGTH(y); j++) PetscCall(CreateVec(517, j, &y[j]));
  for (PetscInt i = 0; i < LENGTH(counts); i++) {
    Describe("%" PetscInt_FMT " vectors", counts[i]);
    OnDevice(i % 3 ? VecMDot(x, counts[i], y, dots) : VecMTDot(x, counts[i], y, dots));
    RecordScalars(counts[i], dots);
  }
  for (PetscInt j = 0; j < LENGTH(y); j++) PetscCall(VecDestroy(&y[j]));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Entries of magnitude near 1 keep the product in range. */
static PetscScalar NearOne(PetscInt i)
{
  return (RandomBelow(1, i, 2) ? 1 : -1) * (1 + RandomScalar(2, i) / 64);
}

static PetscErrorCode CheckGraftsOwn(Kind kind, PetscInt n)
{
  PetscScalar product = 1, found;
  PetscInt    least = 0, most = 0, where;
  PetscReal   value;
  Vec         x;

  PetscFunctionBeginUser;
  Describe("length %" PetscInt_FMT ", %s", n, kind_names[kind]);
  PetscCall(CreateEmptyVec(kind, LocalSize(n), &x));
  for (PetscInt i = 0; i < n; i++) {
    PetscCall(SetEntry(x, i, NearOne(i)));
    product *= NearOne(i);
    if (PetscAbsScalar(NearOne(i)) < PetscAbsScalar(NearOne(least))) least = i;
    if (PetscAbsScalar(NearOne(i)) > PetscAbsScalar(NearOne(most))) most = i;
  }
  PetscCall(MoveToDevice(x));
  Watch(kind == KIND_OURS, false, GraftVecProduct(x, &found));
  ExpectClose(found, product);
  Watch(kind == KIND_OURS, false, GraftVecAbsMin(x, &where, &value));
  ExpectCount(where, n ? least : -1);
  if (n) ExpectClose(value, PetscAbsScalar(NearOne(least)));
  Watch(kind == KIND_OURS, false, GraftVecAbsMax(x, &where, &value));
  ExpectCount(where, n ? most : -1);
  PetscCall(GraftVecAbsMax(x, NULL, &value));
  if (n) ExpectClose(value, PetscAbsScalar(NearOne(most)));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ProductAndMagnitudes(void)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(edge_lengths); i++) PetscCall(CheckGraftsOwn(KIND_OURS, edge_lengths[i]));
  PetscCall(CheckGraftsOwn(KIND_STOCK, 65));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first of equal entries is found, whichever lane, block or rank holds it. */
static PetscErrorCode Ties(void)
{
  const PetscInt n = 9001, firsts[] = {0, 37, 63, 300, 4100, 8999};
  PetscReal      value;
  PetscInt       where;
  Vec            x;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(n, 1, &x));
  for (PetscInt i = 0; i < LENGTH(firsts); i++) {
    const PetscReal peak = i % 2 ? 5 : -5;

    Describe("first at %" PetscInt_FMT, firsts[i]);
    PetscCall(FillOnHost(x, 1));
    for (PetscInt k = firsts[i]; k < n; k += 1 + k % 97) PetscCall(SetEntry(x, k, peak));
    PetscCall(peak > 0 ? VecMax(x, &where, &value) : VecMin(x, &where, &value));
    ExpectCount(where, firsts[i]);
    ExpectClose(value, peak);
    PetscCall(GraftVecAbsMax(x, &where, &value));
    ExpectCount(where, firsts[i]);
  }
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Here stock PETSc may overflow or underflow. */
static PetscErrorCode ExtremeNorms(void)
{
  const PetscReal scales[] = {PetscPowReal(PETSC_MAX_REAL, 0.65), PetscPowReal(PETSC_MAX_REAL, -0.65)}; /* near 1e200 and 1e-200 */
  const PetscInt  n        = 1500;
  PetscReal       squares  = 0, norm;
  Vec             x;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < n; i++) squares += PetscSqr(PetscAbsScalar(RandomScalar(1, i)));
  PetscCall(CreateVec(n, 1, &x));
  for (PetscInt s = 0; s < LENGTH(scales); s++) {
    Describe("entries near %g", (double)scales[s]);
    PetscCall(FillOnHost(x, 1));
    PetscCall(VecScale(x, scales[s]));
    OnDevice(VecNorm(x, NORM_2, &norm));
    ExpectClose(norm / scales[s], PetscSqrtReal(squares));
    PetscCall(VecZeroEntries(x));
    PetscCall(SetEntry(x, n - 1, scales[s]));
    PetscCall(VecNorm(x, NORM_2, &norm));
    ExpectClose(norm / scales[s], 1);
  }
  PetscCall(SetEntry(x, 3, INFINITY));
  PetscCall(VecNorm(x, NORM_2, &norm));
  Expect(PetscIsInfReal(norm));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NanIsCarried(void)
{
  const NormType types[]  = {NORM_1, NORM_2, NORM_INFINITY};
  const PetscInt places[] = {0, 40, 2500, 4096};
  PetscScalar    sum;
  PetscReal      norm;
  Vec            x;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(4097, 1, &x));
  for (PetscInt i = 0; i < LENGTH(places); i++) {
    PetscCall(FillOnHost(x, 1));
    PetscCall(SetEntry(x, places[i], NAN));
    for (PetscInt t = 0; t < LENGTH(types); t++) {
      Describe("NaN at %" PetscInt_FMT ", norm %s", places[i], NormTypes[types[t]]);
      PetscCall(VecNorm(x, types[t], &norm));
      Expect(PetscIsNanReal(norm));
    }
    PetscCall(VecSum(x, &sum));
    Expect(PetscIsNanScalar(sum));
    PetscCall(VecDot(x, x, &sum));
    Expect(PetscIsNanScalar(sum));
  }
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case reductions_cases[] = {
    {"lengths", Lengths, EACH_LAYOUT},
    {"aliased", Aliased, 0},
    {"mixed", Mixed, 0},
    {"many_vectors", ManyVectors, 0},
    {"product_and_magnitudes", ProductAndMagnitudes, INDEPENDENT | EACH_LAYOUT},
    {"ties", Ties, INDEPENDENT},
    {"extreme_norms", ExtremeNorms, INDEPENDENT | EACH_LAYOUT},
    {"nan_is_carried", NanIsCarried, INDEPENDENT},
    {0},
};
