/* GraftBatchAXPY() on arrays, bit for bit against a loop over the sources. */
#include "mirror.h"

typedef struct {
  PetscInt   sources, slots;
  PetscInt   distinct; /* the slots are a list of random picks from so many arrays; or for 0, a base and a distance */
  PetscCount length, x_stride, y_stride;
} Shape;

static PetscCount Destination(Shape shape, PetscInt slot)
{
  return (shape.distinct ? RandomBelow(7, slot, shape.distinct) : slot) * (shape.length * shape.y_stride + 1);
}

static void UpdatePlainly(Shape shape, PetscInt offset, const void *a, const Mirror *x, Mirror *y)
{
  for (PetscInt k = 0; k < shape.sources; k++) {
    const Number *from   = x->values + k * shape.length * shape.x_stride;
    Number       *to     = y->values + 1 + Destination(shape, ((offset + k) % shape.slots + shape.slots) % shape.slots);
    const Number  factor = Load(a, k);

    for (PetscCount i = 0; i < shape.length && factor != 0; i++) {
      to[i * shape.y_stride] = Round(Times(factor, from[i * shape.x_stride]) + to[i * shape.y_stride]);
    }
  }
}

/* The calls follow each other with no wait, and reuse one host array of factors. The last has its factors on the device. */
static PetscErrorCode Repeat(Shape shape, GraftBatch batch, const Mirror *x, Mirror *y)
{
  const PetscInt offsets[] = {0, shape.slots + 2, -1};
  Mirror         a;
  Number        *factors;
  PetscInt64     held, peak;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(shape.sources, &factors));
  PetscCall(MirrorCreate(shape.sources, 3, &a));
  if (shape.sources > 1) a.values[1] = 0;
  PetscCall(MirrorUpload(&a));
  PetscCall(GraftResetPeakUsage());
  PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &held));
  for (PetscInt call = 0; call < LENGTH(offsets); call++) {
    const bool in_place = call == LENGTH(offsets) - 1;

    for (PetscInt k = 0; k < shape.sources; k++) Store(factors, k, a.values[k] * (in_place ? 1 : call + 2));
    PetscCall(StartCounting());
    PetscCall(GraftBatchSetOffset(batch, offsets[call]));
    PetscCall(GraftBatchAXPY(batch, in_place ? (void *)a.pointer : factors));
    ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), setting.own_memory && !in_place ? shape.sources * (PetscInt64)tested.size : 0);
    ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_HOST), 0);
    UpdatePlainly(shape, offsets[call], factors, x, y);
  }
  PetscCall(GraftGetUsage(GRAFT_USAGE_PEAK_DEVICE_BYTES, &peak));
  ExpectCount(peak, held);
  PetscCall(MirrorDestroy(&a));
  PetscCall(PetscFree(factors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShape(Shape shape)
{
  const PetscCount x_distance = shape.length * shape.x_stride, y_distance = shape.length * shape.y_stride + 1;
  Mirror           x, y;
  GraftBatch       batch;
  void           **list;

  PetscFunctionBeginUser;
  Describe("%d sources, %d slots, %d distinct, length %td", (int)shape.sources, (int)shape.slots, (int)shape.distinct, shape.length);
  PetscCall(MirrorCreate(shape.sources * x_distance, 1, &x));
  PetscCall(MirrorCreate((shape.distinct ? shape.distinct : shape.slots) * y_distance, 2, &y));
  if (shape.sources > 1 && shape.length > 0) x.values[x_distance] = NAN; /* its factor is zero */
  PetscCall(MirrorUpload(&x));
  PetscCall(PetscMalloc1(shape.slots, &list));
  for (PetscInt slot = 0; slot < shape.slots; slot++) list[slot] = MirrorAt(&y, Destination(shape, slot));
  const GraftBatchVectors sources = {shape.sources, .base = x.pointer, .distance = x_distance, .stride = shape.x_stride};
  const GraftBatchVectors listed  = {shape.slots, .pointers = list, .start = 1, .stride = shape.y_stride};
  const GraftBatchVectors spaced  = {shape.slots, .base = y.pointer, .distance = y_distance, .start = 1, .stride = shape.y_stride};

  PetscCall(GraftBatchCreate(NULL, tested.type, shape.length, &sources, shape.distinct ? &listed : &spaced, &batch));
  PetscCall(PetscFree(list));
  PetscCall(Repeat(shape, batch, &x, &y));
  PetscCall(GraftBatchDestroy(&batch));
  ExpectMirrored(&y, 0);
  PetscCall(MirrorDestroy(&x));
  PetscCall(MirrorDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShapes(void)
{
  static const Shape shapes[] = {
      {0, 3, 0, 5, 1, 1},       {3, 3, 0, 0, 1, 1},     {1, 1, 0, 1, 1, 1},     {5, 5, 0, 4097, 1, 1},  {4, 4, 0, 2500, 2, 3},
      {2, 7, 0, 65, 1, 1},      {23, 5, 0, 63, 1, 2},   {40, 40, 9, 33, 3, 1},  {31, 12, 7, 31, 1, 1},  {700, 1, 0, 3, 1, 1},
      {600, 3, 0, 70, 2, 2},    {256, 1, 0, 33, 1, 1},  {900, 11, 3, 40, 1, 1}, {530, 530, 2, 5, 1, 1}, {70, 2, 0, 300, 1, 1},
      {9000, 9000, 0, 1, 1, 1}, {65, 2, 0, 5000, 1, 1},
  };

  PetscFunctionBeginUser;
  for (PetscInt s = 0; s < LENGTH(shapes); s++) PetscCall(CheckShape(shapes[s]));
  for (PetscCount length = 2; length <= 30; length++) PetscCall(CheckShape((Shape){70, 37, 0, length, 1, 1}));
  if (!setting.slow) PetscCall(CheckShape((Shape){6, 3, 0, 70001, 1, 1}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Shapes(void)
{
  return ForEachType(CheckShapes);
}

/* Complex doubles between multiples of 16 bytes, from a list of pointers that is itself on the device. */
static PetscErrorCode Unaligned(void)
{
  enum { N = 50, REALS = 4 * N + 1 };
  double     values[REALS], found[REALS];
  char      *reals;
  void      *list, *pointers[2];
  GraftArray storage, list_storage;
  GraftBatch batch;
  Number     dot, expected = 0;

  PetscFunctionBeginUser;
  for (int k = 0; k < REALS; k++) values[k] = k % 17;
  PetscCall(GraftArrayCreate(NULL, GRAFT_REAL_DOUBLE, REALS, &storage));
  PetscCall(GraftArraySetValues(storage, 0, REALS, values));
  PetscCall(GraftArrayGetPointer(storage, (void **)&reals));
  pointers[0] = reals + sizeof(double);
  pointers[1] = reals + (2 * N + 1) * sizeof(double);
  PetscCall(GraftArrayCreate(NULL, GRAFT_REAL_DOUBLE, 2, &list_storage));
  PetscCall(GraftArraySetValues(list_storage, 0, 2, pointers));
  PetscCall(GraftArrayGetPointer(list_storage, &list));
  PetscCall(GraftBatchCreate(NULL, GRAFT_COMPLEX_DOUBLE, N, &(GraftBatchVectors){1, .pointers = list, .stride = 1},
                             &(GraftBatchVectors){1, .pointers = (void **)list + 1, .stride = 1}, &batch));
  PetscCall(GraftBatchAXPY(batch, (Number[]){2 * I}));
  PetscCall(GraftBatchDot(batch, &dot));
  PetscCall(GraftArrayGetValues(storage, 0, REALS, found));
  for (int i = 0; i < N; i++) {
    const Number x = ((Number *)(values + 1))[i], y = ((Number *)(values + 1))[N + i] + 2 * I * x;

    ExpectNear(((Number *)(found + 1))[N + i], y, 0);
    expected += x * conj(y);
  }
  ExpectNear(dot, expected, 0);
  PetscCall(GraftBatchDestroy(&batch));
  PetscCall(GraftArrayDestroy(&storage));
  PetscCall(GraftArrayDestroy(&list_storage));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case updates_cases[] = {
    {"shapes", Shapes, INDEPENDENT},
    {"unaligned", Unaligned, INDEPENDENT},
    {0},
};
