#include "impls/gpu/product/column_tiles.hpp"

#include "impls/gpu/product/walk.hpp"

namespace graft
{
namespace
{

using Count = unsigned long long;

constexpr int widestTile = 16, narrowestTile = 8, expandThreads = 128;

struct Tiling {
  int maskBits, shift; // the columns of a tile, and their logarithm

  explicit Tiling(int columns) : maskBits(columns), shift(log2Up(columns)) {}

  GRAFT_ANYWHERE GraftInt tileOf(GraftInt column) const { return column >> shift; }
  __device__ GraftInt     bitOf(GraftInt column) const { return GraftInt(1) << (column & (maskBits - 1)); }
  __device__ unsigned     maskOf(GraftInt tile) const { return unsigned(tile) & ((1U << maskBits) - 1); }
  __device__ GraftInt     firstColumnOf(GraftInt tile) const { return tile >> maskBits << shift; }

  bool fits(GraftInt columns) const { return tileOf(columns) < GraftInt(GRAFT_INT_MAX) >> maskBits; }
};

struct OpensTile {
  const GraftInt *columns;
  Tiling          tiling;

  __device__ int operator()(size_t e, GraftInt first) const
  {
    return e == size_t(first) || tiling.tileOf(columns[e]) != tiling.tileOf(columns[e - 1]);
  }
};

struct ColumnsInTile {
  const GraftInt *tiles;
  Tiling          tiling;

  __device__ int operator()(size_t e, GraftInt /*first*/) const { return __popc(tiling.maskOf(tiles[e])); }
};

template <class Weight>
__global__ void weighRowsKernel(GraftCsr m, int width, Weight weight, GraftInt *sums, Count *total)
{
  const Group group(width);
  Count       all = 0;

  for (size_t row = threadInGrid() / width; row < size_t(m.rows); row += threadsInGrid() / width) {
    const GraftInt first = m.starts[row], end = m.starts[row + 1];
    GraftInt       sum = 0;

#pragma unroll 4
    for (size_t e = size_t(first) + group.lane(); e < size_t(end); e += width) sum += weight(e, first);
    all += sum;
    sum = sumGroup(group, sum);
    if (group.lane() == 0) sums[row] = sum;
  }
  addToTotal(total, all);
}

// Gives each row the sum of its entries' weights, with a zero past the last.
template <class Weight>
GraftStatus weighRows(const GraftCsr &m, Weight weight, DeviceArray<GraftInt> &sums, Count *total)
{
  const int width = widthFor(divideUp(m.entries / m.rows, size_t(2) * walkAhead));

  GraftTry(sums.allocateZeroed(size_t(m.rows) + 1));
  return launchForTotals(total, weighRowsKernel<Weight>, size_t(m.rows) * width, m, width, weight, sums.get());
}

__global__ void tileKernel(GraftCsr b, int width, Tiling tiling, GraftCsr tiled)
{
  const Group     group(width);
  const OpensTile opensTile = {b.indices, tiling};
  const size_t    row       = threadInGrid() / width;

  if (row >= size_t(b.rows)) return;
  const GraftInt first = b.starts[row], end = b.starts[row + 1];
  GraftInt      *out = tiled.indices + tiled.starts[row];

  for (size_t e = size_t(first) + group.lane(); e - group.lane() < size_t(end); e += width) {
    const bool opens   = e < size_t(end) && opensTile(e, first);
    const auto openers = unsigned(group.ballot(opens));

    if (opens) {
      const GraftInt number = tiling.tileOf(b.indices[e]);
      GraftInt       tile   = number << tiling.maskBits;

      for (size_t k = e; k < size_t(end) && tiling.tileOf(b.indices[k]) == number; k++) tile |= tiling.bitOf(b.indices[k]);
      out[__popc(openers & ((1U << group.lane()) - 1))] = tile;
    }
    out += __popc(openers);
  }
}

// The tiles of adjacent rows follow each other, and so do their columns. A team therefore takes a run of rows as if it were one.
__global__ void __launch_bounds__(expandThreads) expandKernel(GraftCsr tiled, int rowsPerTeam, Tiling tiling, GraftCsr c)
{
  const size_t firstRow = threadInGrid() / narrowestWave * rowsPerTeam;
  const int    lane     = team().lane();
  GraftInt    *staged   = dynamicShared<GraftInt>() + size_t(threadIdx.x - lane) * tiling.maskBits;

  if (firstRow >= size_t(c.rows)) return;
  const size_t end  = tiled.starts[min(firstRow + rowsPerTeam, size_t(c.rows))];
  size_t       e    = size_t(tiled.starts[firstRow]) + lane;
  GraftInt    *out  = c.indices + c.starts[firstRow];
  GraftInt     next = e < end ? loadOnce(tiled.indices + e) : 0;

  while (e - lane < end) {
    const GraftInt tile = next;
    unsigned       mask = tiling.maskOf(tile);

    e += narrowestWave;
    next               = e < end ? loadOnce(tiled.indices + e) : 0;
    const int upToMine = scanGroup(team(), int(__popc(mask))), count = team().shuffle(upToMine, narrowestWave - 1);

    for (int k = upToMine - __popc(mask); mask != 0; mask &= mask - 1) staged[k++] = tiling.firstColumnOf(tile) + __ffs(int(mask)) - 1;
    team().sync();
    for (int k = lane; k < count; k += narrowestWave) out[k] = staged[k];
    team().sync();
    out += count;
  }
}

} // namespace

GraftStatus TiledPattern::build(const GraftCsr &b)
{
  const Tiling tiling(Tiling(widestTile).fits(b.columns) ? widestTile : narrowestTile);
  Count        count = 0;

  if (!tiling.fits(b.columns)) return GRAFT_OK;
  GraftTry(weighRows(b, OpensTile{b.indices, tiling}, starts_, &count));
  if (count > Count(b.entries) / 2) return GRAFT_OK;
  GraftTry(tiles_.allocate(count));
  GraftTry(primitives.exclusiveScan(size_t(b.rows) + 1, starts_.get(), starts_.get()));
  columns_        = b.columns;
  maskBits_       = tiling.maskBits;
  pattern_        = {b.rows, GRAFT_INT_MAX, GraftInt(count), starts_.get(), tiles_.get(), nullptr};
  const int width = widthFor(divideUp(b.entries / b.rows, 2));

  return launchThreads(tileKernel, size_t(b.rows) * width, b, width, tiling, pattern_);
}

GraftStatus TiledPattern::expand(const GraftCsr &tiled, GraftCsr *c, int64_t *entries) const
{
  constexpr size_t      tilesPerTeam = 256;
  const Tiling          tiling(maskBits_);
  DeviceArray<GraftInt> starts, indices;
  Count                 count = 0;

  GraftTry(weighRows(tiled, ColumnsInTile{tiled.indices, tiling}, starts, &count));
  *entries = int64_t(count);
  if (count > GRAFT_INT_MAX) return GRAFT_OK;
  GraftTry(indices.allocate(count));
  GraftTry(primitives.exclusiveScan(size_t(tiled.rows) + 1, starts.get(), starts.get()));
  const GraftCsr    result      = {tiled.rows, columns_, GraftInt(count), starts.get(), indices.get(), nullptr};
  const auto        rowsPerTeam = int(divideUp(tilesPerTeam, tiled.entries / tiled.rows + 1));
  const size_t      threads     = divideUp(tiled.rows, rowsPerTeam) * narrowestWave;
  const LaunchShape shape       = {divideUp(threads, expandThreads), expandThreads, sizeof(GraftInt) * expandThreads * maskBits_};

  GraftTry(launch(expandKernel, shape, tiled, rowsPerTeam, tiling, result));
  *c = result;
  starts.disown();
  indices.disown();
  return GRAFT_OK;
}

} // namespace graft
