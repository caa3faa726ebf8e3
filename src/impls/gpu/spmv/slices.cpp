// SpMV on slices. A column of a slice holds an entry of each of its rows, side by side, so a thread for each row reads in step with its
// neighbours. Their indices are usually close together, and are kept as a base and short offsets: 9 or 10 bytes an entry, not 12.
// If padding would take too much, the rows of each block are first sorted by length.
#include "impls/cg.h"
#include "impls/gpu/post.hpp"
#include "impls/gpu/spmv/methods.hpp"

namespace graft
{
namespace
{

using Count = unsigned long long;

// The offset of a row that has no entry in a column.
template <class Offset>
constexpr auto padding = Offset(-1);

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

// Deals the entries of a slice to columns, and returns how many it takes. A row waits while its next index is too far above the lowest.
template <class Offset, class Visit>
__device__ __forceinline__ GraftInt dealEntries(const GraftCsr &a, Row row, Visit visit)
{
  const Group group(sliceRows);
  GraftInt    width = 0;

  for (GraftInt j = 0; group.ballot(j < row.length); width++) {
    const GraftInt index = j < row.length ? a.indices[row.first + j] : GraftInt(GRAFT_INT_MAX);
    const GraftInt base  = minGroup(group, index);
    const bool     fits  = j < row.length && index - base < padding<Offset>;

    visit(width, base, fits ? Offset(index - base) : padding<Offset>);
    j += fits;
  }
  return width;
}

// Places past the matrix have no length, and so stay last.
__global__ void __launch_bounds__(blockThreads) sortKernel(GraftCsr a, uint8_t *order)
{
  const int place = placeByLength(int(Row(a, {}).length));

  if (threadInGrid() < size_t(a.rows)) order[threadInGrid() - threadIdx.x + place] = uint8_t(threadIdx.x);
}

// The rest of a matrix takes about as long as a slice that is this wide.
__device__ __forceinline__ GraftInt widestSlice(const GraftCsr &a)
{
  return longestShortRow + (a.entries >> 16);
}

// It gives up once the total is over `most`, as a slice that is too wide makes it.
template <class Offset>
__global__ void measureKernel(GraftCsr a, Slices::View slices, size_t most, GraftInt *widths, Count *total)
{
  const Group group(sliceRows);
  const Row   row(a, slices);

  if (!row.sliceExists(a) || group.ballot(*total > most)) return;
  const GraftInt width = dealEntries<Offset>(a, row, [](GraftInt, GraftInt, Offset) {});

  if (group.lane() != 0) return;
  widths[row.slice] = width;
  atomicAdd(total, width > widestSlice(a) ? Count(most) + 1 : Count(width));
}

template <class Offset>
__global__ void copyIndicesKernel(GraftCsr a, Slices::View slices)
{
  const Row row(a, slices);

  if (!row.sliceExists(a)) return;
  const GraftInt first = slices.starts[row.slice];

  dealEntries<Offset>(a, row, [&](GraftInt j, GraftInt base, Offset offset) {
    if (threadIdx.x % sliceRows == 0) slices.bases[first + j] = base;
    static_cast<Offset *>(slices.offsets)[slotOf(first + j)] = offset;
  });
}

// A thread reads whole sectors of its row at once, before the rows of other threads drive them from the cache.
template <class Offset>
__global__ void copyValuesKernel(GraftCsr a, Slices::View slices)
{
  constexpr int ahead = 16;
  const Row     row(a, slices);
  const auto   *offsets = static_cast<const Offset *>(slices.offsets);
  GraftInt      next    = row.first;

  if (!row.sliceExists(a)) return;
  const GraftInt first = slices.starts[row.slice], width = slices.starts[row.slice + 1] - first;

  for (int done = 0; done < width; done += ahead) {
    GraftScalar values[ahead];
    bool        present[ahead];

#pragma unroll
    for (int j = 0; j < ahead; j++) present[j] = done + j < width && offsets[slotOf(first + done + j)] != padding<Offset>;
#pragma unroll
    for (int j = 0; j < ahead; j++) values[j] = present[j] ? a.values[next++] : GraftScalar(0);
#pragma unroll
    for (int j = 0; j < ahead; j++) {
      if (done + j < width) slices.values[slotOf(first + done + j)] = values[j];
    }
  }
}

// The entries of a row in some adjacent columns of its slice, all loaded before any is used.
template <class Offset>
struct Batch {
  static constexpr int size = 8;

  GraftScalar values[size];
  GraftInt    bases[size];
  Offset      offsets[size];

  __device__ __forceinline__ Batch(const Slices::View &slices, GraftInt column, int left)
  {
    const size_t slot = slotOf(column);

#pragma unroll
    for (int j = 0; j < size; j++) {
      offsets[j] = j < left ? loadOnce(static_cast<const Offset *>(slices.offsets) + slot + size_t(j) * sliceRows) : padding<Offset>;
      bases[j]   = j < left ? slices.bases[column + j] : 0;
      values[j]  = j < left ? loadOnce(slices.values + slot + size_t(j) * sliceRows) : GraftScalar(0);
    }
  }

  __device__ __forceinline__ GraftScalar addProducts(GraftScalar sum, const GraftScalar *vector) const
  {
    GraftScalar x[size];

#pragma unroll
    for (int j = 0; j < size; j++) x[j] = offsets[j] != padding<Offset> ? vector[bases[j] + offsets[j]] : GraftScalar(0);
#pragma unroll
    for (int j = 0; j < size; j++) sum = sum + values[j] * x[j];
    return sum;
  }
};

template <class Offset>
__device__ __forceinline__ GraftScalar sumRow(const Slices::View &slices, const GraftScalar *x)
{
  const GraftInt first = slices.starts[threadInGrid() / sliceRows];
  const int      width = int(slices.starts[threadInGrid() / sliceRows + 1] - first);
  GraftScalar    sum   = 0;

  for (int done = 0; done < width; done += Batch<Offset>::size) sum = Batch<Offset>(slices, first + done, width - done).addProducts(sum, x);
  return sum;
}

template <class Offset>
__global__ void __launch_bounds__(blockThreads) slicesKernel(GraftCsr a, Slices::View slices, Operands v)
{
  if (threadInGrid() >= size_t(a.rows)) return;
  const size_t      row = rowOfThread(slices);
  const GraftScalar sum = sumRow<Offset>(slices, v.x);

  v.z[row] = v.y ? sum + v.y[row] : sum;
}

// x[row] is read last: the diagonal has just brought it into the cache, and it holds no register meanwhile.
template <bool multiplies, class Offset = uint8_t>
__global__ void __launch_bounds__(blockThreads) dotsKernel(GraftCsr a, Slices::View slices, Operands v, double *dots)
{
  const Group  group(sliceRows);
  const size_t row  = threadInGrid();
  double       term = 0;

  if (row < size_t(a.rows)) {
    const GraftScalar z = multiplies ? sumRow<Offset>(slices, v.x) : v.z[row];

    term = GraftCGProduct(v.x[row], z);
    if (multiplies) v.z[row] = z;
  }
  term = sumGroup(group, term);
  if (group.lane() == 0 && row < size_t(a.rows)) dots[row / sliceRows] = term;
}

} // namespace

// Stays empty if it would take more.
template <class Offset>
GraftStatus Slices::buildWithin(const GraftCsr &a, size_t allowedBytes)
{
  const size_t       count = divideUp(a.rows, sliceRows);
  const size_t       most  = allowedBytes / (sliceRows * (sizeof(GraftScalar) + sizeof(Offset)) + sizeof(GraftInt));
  DeviceArray<Count> total;
  Count              columns = 0;

  GraftTry(starts_.allocateZeroed(count + 1));
  GraftTry(total.allocateZeroed(1));
  GraftTry(launchThreads(measureKernel<Offset>, a.rows, a, view(), most, starts_.get(), total.get()));
  GraftTry(fetch(total.get(), &columns));
  if (columns > most) return GRAFT_OK;
  hasByteOffsets_ = sizeof(Offset) == 1;
  GraftTry(primitives.exclusiveScan(count + 1, starts_.get(), starts_.get()));
  GraftTry(bases_.allocate(columns));
  GraftTry(offsets_.allocate(columns * sliceRows * sizeof(Offset)));
  GraftTry(values_.allocate(columns * sliceRows));
  return launchThreads(copyIndicesKernel<Offset>, a.rows, a, view());
}

// Offsets of a byte must beat the best that those of two could do. With the tiles and the diagonal's positions, a matrix is to take no
// more than twice its own bytes.
GraftStatus Slices::tryToBuild(const GraftCsr &a)
{
  const size_t allowedBytes = size_t(a.entries) * (sizeof(GraftScalar) + sizeof(GraftInt));

  GraftTry(buildWithin<uint8_t>(a, size_t(a.entries) * (sizeof(GraftScalar) + sizeof(uint16_t))));
  if (empty()) GraftTry(buildWithin<uint16_t>(a, allowedBytes));
  if (!empty()) return GRAFT_OK;
  GraftTry(order_.allocate(a.rows));
  GraftTry(launchThreads(sortKernel, a.rows, a, order_.get()));
  return buildWithin<uint16_t>(a, allowedBytes - a.rows);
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
  return launchThreads(hasByteOffsets_ ? copyValuesKernel<uint8_t> : copyValuesKernel<uint16_t>, a.rows, a, view());
}

GraftStatus Slices::multiply(const GraftCsr &a, Operands v) const
{
  return launchThreads(hasByteOffsets_ ? slicesKernel<uint8_t> : slicesKernel<uint16_t>, a.rows, a, view(), v);
}

GraftStatus Slices::multiplyWithDots(const GraftCsr &a, Operands v, double *dots) const
{
  const auto kernel = hasByteOffsets_ ? dotsKernel<true, uint8_t> : dotsKernel<true, uint16_t>;

  if (!order_.get()) return launchThreads(kernel, a.rows, a, view(), v, dots);
  GraftTry(multiply(a, v));
  return formDots(a, v, dots);
}

GraftStatus Slices::formDots(const GraftCsr &a, Operands v, double *dots)
{
  return launchThreads(dotsKernel<false>, a.rows, a, View{}, v, dots);
}

} // namespace graft
