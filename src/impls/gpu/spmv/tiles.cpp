// SpMV on compressed rows. The path through rows and entries is cut into tiles of about equal length. A block streams its tile's
// products into shared memory and then sums them by row. Only a very long row is cut, and the last of its blocks to finish adds
// its pieces in order.
#include "impls/gpu/post.hpp"
#include "impls/gpu/spmv/methods.hpp"

namespace graft
{
namespace
{

using Corner = Tiles::Corner;

constexpr int itemsPerThread = 8, capacity = itemsPerThread * blockThreads;
constexpr int longestWholeRow = 512, tileLength = capacity - longestWholeRow;

// Both have a place for each tile. Counts are zero between kernels.
struct Cuts {
  GraftScalar *carries;
  unsigned    *arrivals;
};

__global__ void findCornersKernel(GraftCsr a, size_t tiles, Corner *corners)
{
  const size_t tile = threadInGrid();

  if (tile > tiles) return;
  const size_t   distance = tile * tileLength;
  const GraftInt row = partitionPoint(GraftInt(0), a.rows, [&](GraftInt r) { return size_t(r) + 1 + size_t(a.starts[r + 1]) <= distance; });
  const bool     cut = row < a.rows && a.starts[row + 1] - a.starts[row] > longestWholeRow;

  corners[tile] = {row, cut ? GraftInt(distance - size_t(row)) : a.starts[row]};
}

__global__ void longestRowKernel(GraftCsr a, unsigned long long *longest)
{
  const Group        wave(waveWidth());
  const size_t       row    = threadInGrid();
  unsigned long long length = row < size_t(a.rows) ? a.starts[row + 1] - a.starts[row] : 0;

  length = maxGroup(wave, length);
  if (wave.lane() == 0 && length > *longest) atomicMax(longest, length);
}

// Padding keeps threads that walk rows of even length off each other's banks.
GRAFT_ANYWHERE constexpr int padded(int position)
{
  return position + position / 16;
}

// A row's entries within a tile, counted from the tile's first.
struct Piece {
  int first, end;
};

struct Tile {
  Corner from, to;

  __device__ int entries() const { return int(to.entry - from.entry); }
  __device__ int rows() const { return int(to.row - from.row); }

  // Row rows() is the one that the next tile finishes.
  __device__ Piece pieceOf(const GraftCsr &a, int row) const
  {
    const GraftInt first = a.starts[from.row + row] - from.entry;

    return {first > 0 ? int(first) : 0, row < rows() ? int(a.starts[from.row + row + 1] - from.entry) : entries()};
  }
};

__device__ __forceinline__ void formProducts(const GraftCsr &a, const Tile &tile, const GraftScalar *__restrict__ x, GraftScalar *products)
{
  const GraftInt    *indices                 = a.indices + tile.from.entry;
  const GraftScalar *values                  = a.values + tile.from.entry;
  GraftInt           columns[itemsPerThread] = {};
  GraftScalar        factors[itemsPerThread] = {};

#pragma unroll
  for (int item = 0; item < itemsPerThread; item++) {
    const int k = item * blockThreads + int(threadIdx.x);

    if (k < tile.entries()) columns[item] = loadOnce(indices + k);
    if (k < tile.entries()) factors[item] = loadOnce(values + k);
  }
#pragma unroll
  for (int item = 0; item < itemsPerThread; item++) {
    if (item * blockThreads + int(threadIdx.x) < tile.entries()) factors[item] = factors[item] * x[columns[item]];
  }
#pragma unroll
  for (int item = 0; item < itemsPerThread; item++) {
    const int k = item * blockThreads + int(threadIdx.x);

    if (k < tile.entries()) products[padded(k)] = factors[item];
  }
}

__device__ __forceinline__ void deliver(const Tile &tile, int row, GraftScalar sum, const Operands &v, GraftScalar *carries)
{
  const GraftInt r = tile.from.row + row;

  if (row == tile.rows()) carries[blockIdx.x] = sum;
  else v.z[r] = v.y ? sum + v.y[r] : sum;
}

// By one group, once its block has delivered a piece of a cut row. The tile in which the row ends has left its own in z.
__device__ __forceinline__ void joinPieces(Group group, const GraftCsr &a, GraftInt row, const Cuts &cuts, GraftScalar *z)
{
  const size_t first = (size_t(row) + a.starts[row]) / tileLength, last = (size_t(row) + a.starts[row + 1]) / tileLength;
  GraftScalar  sum = 0;

  __threadfence();
  if (!group.ballot(group.lane() == 0 && atomicAdd(&cuts.arrivals[last], 1U) == last - first)) return;
  __threadfence();
  for (size_t tile = first + group.lane(); tile < last; tile += group.width()) sum = sum + cuts.carries[tile];
  sum = sumGroup(group, sum);
  if (group.lane() != 0) return;
  z[row]              = z[row] + sum;
  cuts.arrivals[last] = 0;
}

// By the whole block. Its first group sees to a row that the tile ends, and its second to one that the next tile goes on with.
__device__ __forceinline__ void joinCutRows(Group group, const GraftCsr &a, const Tile &tile, const Cuts &cuts, GraftScalar *z)
{
  const int  mine      = int(threadIdx.x) / group.width();
  const bool endsCut   = mine == 0 && tile.rows() > 0 && tile.from.entry > a.starts[tile.from.row];
  const bool carriesOn = mine == 1 && tile.to.entry > a.starts[tile.to.row];

  __syncthreads();
  if (endsCut || carriesOn) joinPieces(group, a, endsCut ? tile.from.row : tile.to.row, cuts, z);
}

template <bool hasLongRows>
__global__ void __launch_bounds__(blockThreads) tilesKernel(GraftCsr a, const Corner *corners, Operands v, Cuts cuts)
{
  __shared__ GraftScalar products[padded(capacity)];
  __shared__ int         longRows[capacity / longestShortRow], longRowCount;
  const Tile             tile  = {corners[blockIdx.x], corners[blockIdx.x + 1]};
  const int              rows  = tile.rows() + (hasLongRows && cuts.carries);
  Piece                  piece = int(threadIdx.x) < rows ? tile.pieceOf(a, int(threadIdx.x)) : Piece{};

  if (hasLongRows && threadIdx.x == 0) longRowCount = 0;
  formProducts(a, tile, v.x, products);
  __syncthreads();
  for (int row = int(threadIdx.x); row < rows; row += blockThreads) {
    GraftScalar sum = 0;

    if (row >= blockThreads) piece = tile.pieceOf(a, row);
    if (hasLongRows && piece.end - piece.first > longestShortRow) {
      longRows[atomicAdd(&longRowCount, 1)] = row;
    } else if (piece.end > piece.first || v.y != v.z || row == tile.rows()) {
      for (int k = piece.first; k < piece.end; k++) sum = sum + products[padded(k)];
      deliver(tile, row, sum, v, cuts.carries);
    }
  }
  if (!hasLongRows) return;
  const Group group(narrowestWave);

  __syncthreads();
  for (int j = int(threadIdx.x) / group.width(); j < longRowCount; j += blockThreads / group.width()) {
    GraftScalar sum = 0;

    piece = tile.pieceOf(a, longRows[j]);
    for (int k = piece.first + group.lane(); k < piece.end; k += group.width()) sum = sum + products[padded(k)];
    sum = sumGroup(group, sum);
    if (group.lane() == 0) deliver(tile, longRows[j], sum, v, cuts.carries);
  }
  if (cuts.arrivals) joinCutRows(group, a, tile, cuts, v.z);
}

} // namespace

GraftStatus Tiles::build(const GraftCsr &a)
{
  DeviceArray<unsigned long long> longestOnDevice;
  unsigned long long              longest = 0;

  count_ = divideUp(size_t(a.rows) + size_t(a.entries), tileLength);
  GraftTry(corners_.allocate(count_ + 1));
  GraftTry(longestOnDevice.allocateZeroed(1));
  GraftTry(launchThreads(findCornersKernel, count_ + 1, a, count_, corners_.get()));
  GraftTry(launchThreads(longestRowKernel, a.rows, a, longestOnDevice.get()));
  GraftTry(fetch(longestOnDevice.get(), &longest));
  longestRow_ = GraftInt(longest);
  if (longestRow_ <= longestWholeRow) return GRAFT_OK;
  GraftTry(carries_.allocate(count_));
  return arrivals_.allocateZeroed(count_);
}

GraftStatus Tiles::multiply(const GraftCsr &a, Operands v) const
{
  const auto kernel = longestRow_ > longestShortRow ? tilesKernel<true> : tilesKernel<false>;

  return launch(kernel, {count_, blockThreads}, a, corners_.get(), v, Cuts{carries_.get(), arrivals_.get()});
}

} // namespace graft
