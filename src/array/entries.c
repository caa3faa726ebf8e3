#include "array/entries.h"
#include "sys/norm.h"

const char *GraftScalarTypeName(GraftScalarType type)
{
  static const char *const names[GRAFT_SCALAR_TYPES] = {"real single", "real double", "complex single", "complex double"};

  return names[type];
}

PetscErrorCode GraftCheckScalarType(GraftScalarType type)
{
  PetscFunctionBegin;
  PetscCheck((unsigned)type < GRAFT_SCALAR_TYPES, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "%d is not a GraftScalarType", (int)type);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftCheckFactor(GraftScalarType type, PetscComplex a)
{
  PetscFunctionBegin;
  PetscCheck(GraftScalarIsComplex(type) || GraftImaginaryPart(a) == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "A number for %s entries has an imaginary part, %g", GraftScalarTypeName(type), GraftImaginaryPart(a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftCheckAddress(GraftDevice device, GraftScalarType type, const void *address)
{
  const size_t part      = GraftScalarPrecision(type);
  const size_t alignment = GraftScalarIsComplex(type) && !device->ops->host_memory ? sizeof(double) : part;

  PetscFunctionBegin;
  PetscCheck(address, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "An array of %s entries is NULL", GraftScalarTypeName(type));
  PetscCheck((uintptr_t)address % alignment == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_BADPTR, "Address %p is not aligned to %zu bytes", address,
             alignment);
  PetscCheck(device->ops->runtime->is_device_memory(address), PETSC_COMM_SELF, PETSC_ERR_ARG_BADPTR,
             "Address %p is not in the memory of device %s", address, device->name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftLogScalarFlops(GraftScalarType type, size_t count, int products, int sums)
{
  return PetscLogFlops((PetscLogDouble)count * (GraftScalarIsComplex(type) ? 6 * products + 2 * sums : products + sums));
}

PetscErrorCode GraftEntriesMap(const GraftEntries *w, GraftMap map, const GraftMapOperands *operands)
{
  static const struct {
    int products, sums;
  } work[GRAFT_MAP_COUNT] = {
      [GRAFT_MAP_SCALE] = {1, 0},    [GRAFT_MAP_SHIFT] = {0, 1},  [GRAFT_MAP_RECIPROCAL] = {1, 0},
      [GRAFT_MAP_ADD] = {0, 1},      [GRAFT_MAP_AXPY] = {1, 1},   [GRAFT_MAP_AXPBY] = {2, 1},
      [GRAFT_MAP_MULTIPLY] = {1, 0}, [GRAFT_MAP_DIVIDE] = {1, 0}, [GRAFT_MAP_AXPBYPCZ] = {3, 2},
  };

  PetscFunctionBegin;
  GraftCallDevice(w->device, vector_of[w->type]->map, map, w->count, operands, w->data);
  PetscCall(GraftLogScalarFlops(w->type, w->count, work[map].products, work[map].sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftEntriesCombine(const GraftEntries *w, PetscComplex a, const void *x, PetscComplex b, const void *y)
{
  GraftMapOperands operands = {a, b, .x = x, .y = y};
  GraftMap         map      = GRAFT_MAP_AXPBY;

  PetscFunctionBegin;
  /* The cheaper maps want a factor of 0, or else one of 1, to be the second. */
  if (b != 0 && (b != 1 || a == 0)) operands = (GraftMapOperands){b, a, .x = y, .y = x};
  if (operands.a == 0) map = GRAFT_MAP_FILL;
  else if (operands.b == 0) map = operands.a == 1 ? GRAFT_MAP_COPY : GRAFT_MAP_SCALE;
  else if (operands.b == 1) map = operands.a == 1 ? GRAFT_MAP_ADD : GRAFT_MAP_AXPY;
  if (map != GRAFT_MAP_COPY || operands.x != w->data) PetscCall(GraftEntriesMap(w, map, &operands));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Reduce(const GraftEntries *x, GraftReduction reduction, PetscReal factor, const void *y, PetscComplex *result)
{
  PetscFunctionBegin;
  *result = 0; /* real kernels store the real part alone */
  GraftCallDevice(x->device, vector_of[x->type]->reduce, reduction, x->count, factor, x->data, y, result);
  PetscCall(GraftLogScalarFlops(x->type, x->count, y || reduction == GRAFT_REDUCE_SUM_SQUARES, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftEntriesReduce(const GraftEntries *x, GraftReduction reduction, const void *y, PetscComplex *result)
{
  return Reduce(x, reduction, 1, y, result);
}

static PetscErrorCode ReduceForNorm(void *entries, GraftReduction reduction, PetscReal factor, PetscReal *result)
{
  PetscComplex value;

  PetscFunctionBegin;
  PetscCall(Reduce(entries, reduction, factor, NULL, &value));
  *result = GraftRealPart(value);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftEntriesNorm(const GraftEntries *x, NormType type, PetscReal norm[])
{
  GraftEntries entries = *x;

  PetscFunctionBegin;
  PetscCheck((unsigned)type <= NORM_1_AND_2, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "%d is not a type of norm", (int)type);
  PetscCall(GraftComputeNorm(ReduceForNorm, &entries, type, norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftEntriesSearch(const GraftEntries *x, GraftSearch search, PetscCount *position, PetscReal *value)
{
  GraftFound found;

  PetscFunctionBegin;
  GraftCallDevice(x->device, vector_of[x->type]->search, search, x->count, x->data, &found);
  if (found.position < 0) found = x->count > 0 ? (GraftFound){NAN, 0} : (GraftFound){PETSC_MIN_REAL, -1};
  if (position) *position = (PetscCount)found.position;
  if (value) *value = GraftSearchIsForMinimum(search) ? -found.key : found.key;
  PetscFunctionReturn(PETSC_SUCCESS);
}
