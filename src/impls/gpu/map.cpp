// Streaming vector operations. Each thread issues all its loads before it uses one, which also lets the output be an input.
#include "impls/gpu/slots.hpp"

namespace graft
{
namespace
{

template <int items>
__device__ __forceinline__ size_t itemPosition(int item)
{
  return (size_t(blockIdx.x) * items + item) * blockThreads + threadIdx.x;
}

template <int items, class Kernel, class... Arguments>
GraftStatus launchItems(Kernel kernel, size_t n, Arguments... arguments)
{
  return launchThreads(kernel, divideUp(n, items), n, arguments...);
}

constexpr int mapItems = 4;

template <GraftMap which>
__global__ void __launch_bounds__(blockThreads) mapKernel(size_t n, GraftMapOperands in, GraftScalar *w)
{
  const int   inputs      = GraftMapInputs(which);
  GraftScalar x[mapItems] = {}, y[mapItems] = {}, z[mapItems] = {};

#pragma unroll
  for (int item = 0; item < mapItems; item++) {
    const size_t k = itemPosition<mapItems>(item);

    if (k < n && inputs > 0) x[item] = in.x[k];
    if (k < n && inputs > 1) y[item] = in.y[k];
    if (k < n && inputs > 2) z[item] = in.z[k];
  }
#pragma unroll
  for (int item = 0; item < mapItems; item++) {
    const size_t k = itemPosition<mapItems>(item);

    if (k < n) w[k] = GraftMapEntry(which, in.a, in.b, in.c, x[item], y[item], z[item]);
  }
}

__global__ void __launch_bounds__(blockThreads) swapKernel(size_t n, GraftScalar *x, GraftScalar *y)
{
  GraftScalar first[mapItems] = {}, second[mapItems] = {};

#pragma unroll
  for (int item = 0; item < mapItems; item++) {
    const size_t k = itemPosition<mapItems>(item);

    if (k < n) first[item] = x[k];
    if (k < n) second[item] = y[k];
  }
#pragma unroll
  for (int item = 0; item < mapItems; item++) {
    const size_t k = itemPosition<mapItems>(item);

    if (k < n) x[k] = second[item];
    if (k < n) y[k] = first[item];
  }
}

// As many as a restart of GMRES has, so that y is read and written once.
struct Terms {
  static constexpr int capacity = 32;

  int                count;
  GraftScalar        factors[capacity];
  const GraftScalar *vectors[capacity];
};

__global__ void __launch_bounds__(blockThreads) maxpyKernel(size_t n, Terms terms, GraftScalar *y)
{
  constexpr int batch = 8;
  const size_t  k     = threadInGrid();

  if (k >= n) return;
  GraftScalar sum = y[k];

  for (int first = 0; first < terms.count; first += batch) {
    GraftScalar x[batch] = {};

#pragma unroll
    for (int j = 0; j < batch; j++) {
      if (first + j < terms.count) x[j] = terms.vectors[first + j][k];
    }
#pragma unroll
    for (int j = 0; j < batch; j++) {
      if (first + j < terms.count) sum = sum + terms.factors[first + j] * x[j];
    }
  }
  y[k] = sum;
}

} // namespace

GraftStatus map(GraftMap which, size_t n, const GraftMapOperands *operands, GraftScalar *w)
{
  return withConstant<GRAFT_MAP_COUNT>(
      which, [&](auto constant) { return launchItems<mapItems>(mapKernel<GraftMap(decltype(constant)::value)>, n, *operands, w); });
}

GraftStatus swap(size_t n, GraftScalar *x, GraftScalar *y)
{
  return launchItems<mapItems>(swapKernel, n, x, y);
}

GraftStatus maxpy(size_t n, int count, const GraftScalar a[], const GraftScalar *const x[], GraftScalar *y)
{
  for (int done = 0; done < count;) {
    Terms terms = {};

    for (; done < count && terms.count < Terms::capacity; done++, terms.count++) {
      terms.factors[terms.count] = a[done];
      terms.vectors[terms.count] = x[done];
    }
    GraftTry(launchThreads(maxpyKernel, n, n, terms, y));
  }
  return GRAFT_OK;
}

} // namespace graft
