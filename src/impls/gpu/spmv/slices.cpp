// SpMV on slices. Column j of a slice holds entry j of each of its rows, side by side, so a thread for each row reads in step with its
// neighbours. Their column indices are usually close together, and are kept as a base and 16-bit offsets: 10 bytes an entry, not 12.
// If padding would take too much, the rows of each block are first sorted by length.
#include "impls/cg.h"
#include "impls/gpu/post.hpp"
#include "impls/gpu/spmv/methods.hpp"

namespace graft
{
namespace
{

constexpr uint16_t padding = UINT16_MAX; // the offset where a row has ended
constexpr GraftInt wide    = -1;         // the base of a column whose indices are read from the matrix itself

static_assert(blockThreads <= UINT8_MAX + 1);

__device__ __forceinline__ size_t rowOfThread(const Slices::View &slices)
{
  return slices.order ? threadInGrid() - threadIdx.x + slices.order[threadInGrid()] : threadInGrid();
}

// One thread's row, in a slice that may reach past the matrix.
struct Row {
  size_t   slice;
  GraftInt first, length;

  __device__ Row(const GraftCsr &a, const Slices::View &slices) : slice(threadInGrid() / sliceRows), first(0), length(0)
  {
    if (threadInGrid() >= size_t(a.rows)) return;
    const size_t row = rowOfThread(slices);

    first  = a.starts[row];
    length = a.starts[row + 1] - first;
  }

  __device__ bool sliceExists(const GraftCsr &a) const { return slice * sliceRows < size_t(a.rows); }
};

__device__ __forceinline__ size_t slotOf(GraftInt column)
{
  return size_t(column) * sliceRows + threadIdx.x % sliceRows;
}

__device__ __forceinline__ GraftInt baseOf(Group group, bool present, GraftInt index)
{
  const GraftInt lowest = minGroup(group, present ? index : GraftInt(GRAFT_INT_MAX));

  return group.ballot(present && index - lowest >= padding) ? wide : lowest;
}

// Longest first, and otherwise as they were. Places past the matrix therefore stay last.
__global__ void __launch_bounds__(blockThreads) sortKernel(GraftCsr a, uint8_t *order)
{
  __shared__ int keys[blockThreads];
  const int      key   = int(Row(a, {}).length) * blockThreads - int(threadIdx.x);
  int            place = 0;

  keys[threadIdx.x] = key;
  __syncthreads();
  for (const int other : keys) place += other > key;
  if (threadInGrid() < size_t(a.rows)) order[threadInGrid() - threadIdx.x + place] = uint8_t(threadIdx.x);
}

__global__ void measureKernel(GraftCsr a, Slices::View slices, GraftInt *widths, unsigned long long *wideColumns)
{
  const Group group(sliceRows);
  const Row   row(a, slices);
  unsigned    count = 0;

  if (!row.sliceExists(a)) return;
  const GraftInt width = maxGroup(group, row.length);

  for (GraftInt j = 0; j < width; j++) count += baseOf(group, j < row.length, j < row.length ? a.indices[row.first + j] : 0) == wide;
  if (group.lane() == 0) widths[row.slice] = width;
  if (group.lane() == 0 && count > 0) atomicAdd(wideColumns, static_cast<unsigned long long>(count));
}

__global__ void copyIndicesKernel(GraftCsr a, Slices::View slices)
{
  const Group group(sliceRows);
  const Row   row(a, slices);

  if (!row.sliceExists(a)) return;
  for (GraftInt j = 0, column = slices.starts[row.slice]; column < slices.starts[row.slice + 1]; j++, column++) {
    const GraftInt index = j < row.length ? a.indices[row.first + j] : 0;
    const GraftInt base  = baseOf(group, j < row.length, index);

    if (group.lane() == 0) slices.bases[column] = base;
    slices.offsets[slotOf(column)] = j < row.length ? uint16_t(base == wide ? 0 : index - base) : padding;
  }
}

// A thread reads whole sectors of its row at once, before the rows of other threads drive them from the cache.
__global__ void copyValuesKernel(GraftCsr a, Slices::View slices)
{
  constexpr int ahead = 16;
  const Row     row(a, slices);

  if (!row.sliceExists(a)) return;
  const GraftInt first = slices.starts[row.slice], width = slices.starts[row.slice + 1] - first;

  for (int done = 0; done < width; done += ahead) {
    GraftScalar values[ahead];

#pragma unroll
    for (int j = 0; j < ahead; j++) values[j] = done + j < row.length ? a.values[row.first + done + j] : GraftScalar(0);
#pragma unroll
    for (int j = 0; j < ahead; j++) {
      if (done + j < width) slices.values[slotOf(first + done + j)] = values[j];
    }
  }
}

// The entries of a row in some adjacent columns of its slice, all loaded before any is used.
struct Batch {
  static constexpr int size = 8;

  GraftScalar values[size];
  GraftInt    bases[size];
  uint16_t    offsets[size];

  __device__ __forceinline__ Batch(const Slices::View &slices, GraftInt column, int left)
  {
    const size_t slot = slotOf(column);

#pragma unroll
    for (int j = 0; j < size; j++) {
      offsets[j] = j < left ? loadOnce(slices.offsets + slot + size_t(j) * sliceRows) : padding;
      bases[j]   = j < left ? slices.bases[column + j] : 0;
      values[j]  = j < left ? loadOnce(slices.values + slot + size_t(j) * sliceRows) : GraftScalar(0);
    }
  }

  __device__ __forceinline__ bool hasWideColumn() const
  {
    GraftInt anyBase = 0;

#pragma unroll
    for (const GraftInt base : bases) anyBase |= base;
    return anyBase < 0;
  }

  __device__ __forceinline__ void readWideColumns(const GraftInt *indices)
  {
#pragma unroll
    for (int j = 0; j < size; j++) {
      if (bases[j] == wide && offsets[j] != padding) bases[j] = indices[j];
    }
  }

  __device__ __forceinline__ GraftScalar addProducts(GraftScalar sum, const GraftScalar *vector) const
  {
    GraftScalar x[size];

#pragma unroll
    for (int j = 0; j < size; j++) x[j] = offsets[j] != padding ? vector[bases[j] + offsets[j]] : GraftScalar(0);
#pragma unroll
    for (int j = 0; j < size; j++) sum = sum + values[j] * x[j];
    return sum;
  }
};

__device__ __forceinline__ GraftScalar sumRow(const GraftCsr &a, const Slices::View &slices, size_t row, const GraftScalar *x)
{
  const GraftInt first = slices.starts[threadInGrid() / sliceRows];
  const int      width = int(slices.starts[threadInGrid() / sliceRows + 1] - first);
  GraftScalar    sum   = 0;

  for (int done = 0; done < width; done += Batch::size) {
    Batch batch(slices, first + done, width - done);

    if (batch.hasWideColumn()) batch.readWideColumns(a.indices + a.starts[row] + done);
    sum = batch.addProducts(sum, x);
  }
  return sum;
}

__global__ void __launch_bounds__(blockThreads) slicesKernel(GraftCsr a, Slices::View slices, Operands v)
{
  if (threadInGrid() >= size_t(a.rows)) return;
  const size_t      row = rowOfThread(slices);
  const GraftScalar sum = sumRow(a, slices, row, v.x);

  v.z[row] = v.y ? sum + v.y[row] : sum;
}

// x[row] is read last: the diagonal has just brought it into the cache, and it holds no register meanwhile.
template <bool multiplies>
__global__ void __launch_bounds__(blockThreads) dotsKernel(GraftCsr a, Slices::View slices, Operands v, double *dots)
{
  const Group  group(sliceRows);
  const size_t row  = threadInGrid();
  double       term = 0;

  if (row < size_t(a.rows)) {
    const GraftScalar z = multiplies ? sumRow(a, slices, row, v.x) : v.z[row];

    term = GraftCGProduct(v.x[row], z);
    if (multiplies) v.z[row] = z;
  }
  term = sumGroup(group, term);
  if (group.lane() == 0 && row < size_t(a.rows)) dots[row / sliceRows] = term;
}

} // namespace

GraftStatus Slices::measure(const GraftCsr &a, Measures *measures)
{
  const size_t                    count = divideUp(a.rows, sliceRows);
  DeviceArray<unsigned long long> wideColumns;

  GraftTry(starts_.allocateZeroed(count + 1));
  GraftTry(wideColumns.allocateZeroed(1));
  GraftTry(launchThreads(measureKernel, a.rows, a, view(), starts_.get(), wideColumns.get()));
  GraftTry(primitives.exclusiveScan(count + 1, starts_.get(), starts_.get()));
  GraftTry(fetch(starts_.get() + count, &measures->columns));
  return fetch(wideColumns.get(), &measures->wideColumns);
}

GraftStatus Slices::tryToBuild(const GraftCsr &a)
{
  // With the tiles and the diagonal's positions, a matrix is to take no more than twice its own bytes.
  constexpr size_t columnBytes  = sliceRows * (sizeof(GraftScalar) + sizeof(uint16_t)) + sizeof(GraftInt);
  const size_t     allowedBytes = size_t(a.entries) * (sizeof(GraftScalar) + sizeof(GraftInt));
  Measures         measures     = {};
  const auto       isNarrow     = [&] { return measures.wideColumns <= size_t(measures.columns) / 8; };
  const auto       fits         = [&] { return size_t(measures.columns) * columnBytes + (order_.get() ? a.rows : 0) <= allowedBytes; };

  GraftTry(measure(a, &measures));
  if (isNarrow() && !fits()) {
    GraftTry(order_.allocate(a.rows));
    GraftTry(launchThreads(sortKernel, a.rows, a, order_.get()));
    GraftTry(measure(a, &measures));
  }
  if (!isNarrow() || !fits()) return GRAFT_OK;
  const GraftInt columns = measures.columns;

  GraftTry(bases_.allocate(columns));
  GraftTry(offsets_.allocate(size_t(columns) * sliceRows));
  GraftTry(values_.allocate(size_t(columns) * sliceRows));
  return launchThreads(copyIndicesKernel, a.rows, a, view());
}

GraftStatus Slices::build(const GraftCsr &a)
{
  const GraftStatus status = tryToBuild(a);

  if (status != GRAFT_OK) values_.reset();
  if (empty()) {
    starts_.reset();
    bases_.reset();
    offsets_.reset();
    order_.reset();
  }
  return status == GRAFT_OUT_OF_MEMORY ? GRAFT_OK : status;
}

GraftStatus Slices::copyValues(const GraftCsr &a) const
{
  return launchThreads(copyValuesKernel, a.rows, a, view());
}

GraftStatus Slices::multiply(const GraftCsr &a, Operands v) const
{
  return launchThreads(slicesKernel, a.rows, a, view(), v);
}

GraftStatus Slices::multiplyWithDots(const GraftCsr &a, Operands v, double *dots) const
{
  if (!order_.get()) return launchThreads(dotsKernel<true>, a.rows, a, view(), v, dots);
  GraftTry(multiply(a, v));
  return formDots(a, v, dots);
}

GraftStatus Slices::formDots(const GraftCsr &a, Operands v, double *dots)
{
  return launchThreads(dotsKernel<false>, a.rows, a, View{}, v, dots);
}

} // namespace graft
