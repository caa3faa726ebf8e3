/* Batched dot products and norms of arrays. */
#include "mirror.h"

typedef struct {
  PetscInt   sources, slots;
  PetscCount length, x_stride, y_stride;
} Shape;

enum { OFFSET = 2 };

static double RealAt(const void *raw, PetscInt k)
{
  return tested.is_single ? ((const float *)raw)[k] : ((const double *)raw)[k];
}

static PetscErrorCode CreateBatch(Shape shape, const Mirror *x, const Mirror *y, GraftBatch *batch)
{
  const GraftBatchVectors first  = {shape.sources, .base = x->pointer, .distance = shape.length * shape.x_stride, .stride = shape.x_stride};
  const GraftBatchVectors second = {shape.slots, .base = y->pointer, .distance = shape.length * shape.y_stride, .stride = shape.y_stride};

  return GraftBatchCreate(NULL, tested.type, shape.length, &first, &second, batch);
}

static PetscErrorCode CheckShape(Shape shape)
{
  const double tolerance = 4 * tested.epsilon + 1e-15 * (double)shape.length;
  Mirror       x, y, on_device;
  GraftBatch   batch;
  Number      *dots, *tdots, *ones, *twos, *maxima;

  PetscFunctionBeginUser;
  Describe("%d sources, %d slots, length %td", (int)shape.sources, (int)shape.slots, shape.length);
  PetscCall(MirrorCreate(shape.sources * shape.length * shape.x_stride, 1, &x));
  PetscCall(MirrorCreate(shape.slots * shape.length * shape.y_stride, 2, &y));
  PetscCall(MirrorCreate(shape.sources, 3, &on_device));
  PetscCall(PetscMalloc5(shape.sources, &dots, shape.sources, &tdots, shape.sources, &ones, shape.sources, &twos, shape.sources, &maxima));
  PetscCall(CreateBatch(shape, &x, &y, &batch));
  PetscCall(GraftBatchSetOffset(batch, OFFSET));
  PetscCall(GraftBatchDot(batch, dots));
  PetscCall(GraftBatchTDot(batch, tdots));
  PetscCall(GraftBatchNorm(batch, NORM_1, ones));
  PetscCall(GraftBatchNorm(batch, NORM_2, twos));
  PetscCall(GraftBatchNorm(batch, NORM_INFINITY, maxima));
  for (PetscInt k = 0; k < shape.sources; k++) {
    Number dot = 0, tdot = 0;
    double sum = 0, squares = 0, largest = 0;

    for (PetscCount i = 0; i < shape.length; i++) {
      const Number p = x.values[(k * shape.length + i) * shape.x_stride];
      const Number q = y.values[((k + OFFSET) % shape.slots * shape.length + i) * shape.y_stride];

      dot += p * conj(q);
      tdot += p * q;
      sum += cabs(p);
      squares += creal(p * conj(p));
      largest = fmax(largest, cabs(p));
    }
    ExpectNear(Load(dots, k), dot, tolerance * (1 + cabs(dot)));
    ExpectNear(Load(tdots, k), tdot, tolerance * (1 + cabs(tdot)));
    ExpectNear(RealAt(ones, k), sum, tolerance * sum);
    ExpectNear(RealAt(twos, k), sqrt(squares), tolerance * sqrt(squares));
    ExpectNear(RealAt(maxima, k), largest, 4 * tested.epsilon);
    on_device.values[k] = Load(dots, k);
  }
  PetscCall(StartCounting());
  PetscCall(GraftBatchDot(batch, on_device.pointer));
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_HOST) + Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0);
  ExpectMirrored(&on_device, 0);
  PetscCall(GraftBatchDestroy(&batch));
  PetscCall(PetscFree5(dots, tdots, ones, twos, maxima));
  PetscCall(MirrorDestroy(&x));
  PetscCall(MirrorDestroy(&y));
  PetscCall(MirrorDestroy(&on_device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShapes(void)
{
  static const Shape shapes[] = {
      {0, 1, 4, 1, 1},  {3, 3, 0, 1, 1},  {300, 7, 1, 1, 1},  {70, 70, 3, 1, 2},  {9, 4, 31, 1, 1},
      {9, 9, 33, 2, 1}, {5, 9, 65, 1, 1}, {5, 2, 1500, 1, 1}, {3, 3, 4097, 3, 2}, {2, 1, 41000, 1, 1},
  };

  PetscFunctionBeginUser;
  for (PetscInt s = 0; s < LENGTH(shapes); s++) PetscCall(CheckShape(shapes[s]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckRange(void)
{
  enum { N = 100 };
  const double huge = tested.is_single ? 1e30 : 1e200;
  /* Each vector has one entry of the first size, and the others of the second. Some straddle the bounds between the three sums. */
  const double sizes[][2] = {{huge, huge}, {1 / huge, 1 / huge}, {huge, 1 / huge}, {1e-151, 4e-151}, {2e144, 4e144},
                             {0, 0},       {INFINITY, 1},        {NAN, huge}};
  const Shape  shape      = {LENGTH(sizes), 1, N, 1, 1};
  Mirror       x;
  GraftBatch   batch;
  double       twos[LENGTH(sizes)], maxima[LENGTH(sizes)];

  PetscFunctionBeginUser;
  PetscCall(MirrorCreate((PetscCount)shape.sources * N, 1, &x));
  for (PetscCount i = 0; i < x.length; i++) x.values[i] = Round(sizes[i / N][i % N != N / 2]);
  PetscCall(MirrorUpload(&x));
  PetscCall(CreateBatch(shape, &x, &x, &batch));
  PetscCall(GraftBatchNorm(batch, NORM_2, twos));
  PetscCall(GraftBatchNorm(batch, NORM_INFINITY, maxima));
  for (PetscInt k = 0; k < shape.sources; k++) {
    const double expected = hypot(creal(Round(sizes[k][0])), sqrt(N - 1) * creal(Round(sizes[k][1])));

    Describe("vector %d", (int)k);
    if (isnan(expected)) Expect(isnan(RealAt(twos, k)) && isnan(RealAt(maxima, k)));
    else if (isinf(expected)) Expect(isinf(RealAt(twos, k)));
    else ExpectNear(RealAt(twos, k), expected, 16 * tested.epsilon * expected);
  }
  PetscCall(GraftBatchDestroy(&batch));
  PetscCall(MirrorDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Shapes(void)
{
  return ForEachType(CheckShapes);
}

static PetscErrorCode Range(void)
{
  return ForEachType(CheckRange);
}

/* Enough pieces for a whole block to combine, and work for every thread. */
static PetscErrorCode CheckSameBits(void)
{
  enum { N = 5000000 };
  Mirror     period;
  GraftArray x;
  GraftBatch batch;
  void      *base;
  Number     first = 0, again = 0;
  double     squares = 0;
  uint64_t   bits;

  PetscFunctionBeginUser;
  PetscCall(MirrorCreate(N / 100, 1, &period));
  for (PetscCount i = 0; i < period.length; i++) squares += 100 * creal(period.values[i] * conj(period.values[i]));
  PetscCall(GraftArrayCreate(NULL, tested.type, N, &x));
  for (PetscCount at = 0; at < N; at += period.length) PetscCall(GraftArraySetValues(x, at, period.length, period.pointer));
  PetscCall(GraftArrayGetPointer(x, &base));
  const GraftBatchVectors whole = {1, .base = base, .stride = 1};

  PetscCall(GraftBatchCreate(NULL, tested.type, N, &whole, &whole, &batch));
  PetscCall(GraftBatchDot(batch, &first));
  ExpectNear(Load(&first, 0), squares, (tested.epsilon + 1e-12) * squares);
  for (int repeat = 0; repeat < 5; repeat++) {
    PetscCall(GraftBatchDot(batch, &again));
    Expect(Load(&again, 0) == Load(&first, 0));
  }
  memcpy(&bits, &first, sizeof(bits));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "digest %llx\n", (unsigned long long)bits));
  PetscCall(GraftBatchDestroy(&batch));
  PetscCall(GraftArrayDestroy(&x));
  PetscCall(MirrorDestroy(&period));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SameBits(void)
{
  return setting.slow ? Skip("too long for a slow device") : ForEachType(CheckSameBits);
}

const Case tallies_cases[] = {
    {"shapes", Shapes, INDEPENDENT},
    {"range", Range, INDEPENDENT},
    {"same_bits", SameBits, INDEPENDENT},
    {0},
};
