#include "impls/gpu/product/rows.hpp"

#include "impls/gpu/product/walk.hpp"

namespace graft
{
namespace
{

using Count = unsigned long long;

__device__ __forceinline__ void addTo(Count *total, Count mine)
{
  const Group group(narrowestWave);

  mine = sumGroup(group, mine);
  if (group.lane() == 0 && mine > 0) atomicAdd(total, mine);
}

// Launches a kernel whose last parameter receives the totals, and returns them.
template <class Result, class Kernel, class... Arguments>
GraftStatus total(Result *result, Kernel kernel, size_t rows, Arguments... arguments)
{
  DeviceArray<Result> onDevice;

  GraftTry(onDevice.allocateZeroed(1));
  GraftTry(launch(kernel, loopingShape(rows), arguments..., onDevice.get()));
  return fetch(onDevice.get(), result);
}

__device__ __forceinline__ Count countProducts(const Factors &f, size_t first, GraftInt end, int stride)
{
  Count products = 0;

#pragma unroll 8
  for (size_t e = first; e < size_t(end); e += stride) products += f.b.starts[f.a.indices[e] + 1] - f.b.starts[f.a.indices[e]];
  return products;
}

// A lane counts its own row, unless that is long: then its whole group does.
__global__ void boundsKernel(Factors f, GraftInt *bounds, GraftInt *counts, Totals *totals)
{
  const Group group(narrowestWave);
  Count       allProducts = 0, largest = 0;

  for (size_t row = threadInGrid(); row - group.lane() < size_t(f.a.rows); row += threadsInGrid()) {
    const bool     exists = row < size_t(f.a.rows);
    const GraftInt first = exists ? f.a.starts[row] : 0, end = exists ? f.a.starts[row + 1] : 0;
    const bool     isLong   = end - first > narrowestWave;
    Count          products = isLong ? 0 : countProducts(f, first, end, 1);

    for (LaneMask waiting = group.ballot(isLong); waiting != 0; waiting &= waiting - 1) {
      const int   lane  = __ffsll(waiting) - 1;
      const Count share = countProducts(f, size_t(group.shuffle(first, lane)) + group.lane(), group.shuffle(end, lane), narrowestWave);
      const Count sum   = sumGroup(group, share);

      if (lane == group.lane()) products = sum;
    }
    const auto bound = GraftInt(min(products, Count(f.b.columns)));

    if (exists) bounds[row] = end - first > 1 ? bound : 0;
    if (exists) counts[row] = bound;
    if (end - first > 1) largest = max(largest, Count(bound));
    allProducts += products;
  }
  addTo(&totals->sum, allProducts);
  largest = maxGroup(group, largest);
  if (group.lane() == 0) atomicMax(&totals->other, largest);
}

__global__ void recordKernel(RowSample rows, GraftInt limit, const GraftInt *bounds, const GraftInt *counts, Estimator estimator)
{
  if (threadInGrid() >= rows.count) return;
  const GraftInt row = rows[threadInGrid()];

  if (bounds[row] == 0 || bounds[row] > limit) return;
  Estimator::Class &found = estimator.classes[Estimator::classOf(bounds[row])];

  atomicAdd(&found.samples, 1ULL);
  atomicAdd(&found.sum, Count(counts[row]));
  atomicMax(&found.largest, Count(counts[row]));
}

__global__ void roomsKernel(size_t rows, const GraftInt *bounds, Estimator estimator, GraftInt *rooms, Totals *totals)
{
  Count units = 0, expected = 0;

  for (size_t row = threadInGrid(); row <= rows; row += threadsInGrid()) {
    const GraftInt         bound  = row < rows ? bounds[row] : 0;
    const Estimator::Class found  = estimator.of(bound);
    const Count            likely = estimator.atMost(bound);

    rooms[row] = GraftInt(divideUp(min(Count(bound), likely + likely / 8), roomUnit));
    units += rooms[row];
    if (!estimator.classes) expected += bound;
    if (found.samples > 0) expected += min(Count(bound), Count(float(found.sum) / float(found.samples)));
  }
  addTo(&totals->sum, units);
  addTo(&totals->other, expected);
}

struct CountTotals {
  Totals totals;
  Count  overflowed;
};

__global__ void sumCountsKernel(size_t rows, const GraftInt *bounds, Sink buffer, CountTotals *out)
{
  Count entries = 0, unwritten = 0, overflowed = 0;

  for (size_t row = threadInGrid(); row < rows; row += threadsInGrid()) {
    const GraftInt count = buffer.counts[row];

    if (count == Sink::overflowed) overflowed++;
    else entries += count;
    unwritten += bounds[row] > 0 && (count == Sink::overflowed || !buffer.roomFor(GraftInt(row), count));
  }
  addTo(&out->totals.sum, entries);
  addTo(&out->totals.other, unwritten);
  addTo(&out->overflowed, overflowed);
}

__global__ void compactKernel(Factors f, int width, const GraftInt *bounds, Sink buffer, GraftCsr c)
{
  const size_t row = threadInGrid() / width;

  if (row >= size_t(c.rows)) return;
  const GraftInt  count = c.starts[row + 1] - c.starts[row];
  GraftInt       *to    = c.indices + c.starts[row];
  const GraftInt *from  = buffer.roomFor(GraftInt(row), count);

  if (count > 0 && bounds[row] == 0) from = f.b.indices + f.b.starts[f.a.indices[f.a.starts[row]]];
  if (from) copyByGroup(Group(width), count, from, to, [](GraftInt column) { return column; });
}

} // namespace

GraftStatus findBounds(const Factors &f, GraftInt *bounds, GraftInt *counts, Totals *totals)
{
  return total(totals, boundsKernel, f.a.rows, f, bounds, counts);
}

GraftStatus recordSamples(RowSample rows, GraftInt limit, const GraftInt *bounds, const GraftInt *counts, Estimator estimator)
{
  return launchThreads(recordKernel, rows.count, rows, limit, bounds, counts, estimator);
}

GraftStatus sizeRooms(size_t rows, const GraftInt *bounds, Estimator estimator, GraftInt *rooms, Totals *totals)
{
  return total(totals, roomsKernel, rows, rows, bounds, estimator, rooms);
}

GraftStatus sumCounts(size_t rows, const GraftInt *bounds, const Sink &buffer, Totals *totals, bool *anyOverflowed)
{
  CountTotals result = {};

  GraftTry(total(&result, sumCountsKernel, rows, rows, bounds, buffer));
  *totals        = result.totals;
  *anyOverflowed = result.overflowed > 0;
  return GRAFT_OK;
}

GraftStatus compact(const Factors &f, const GraftInt *bounds, const Sink &buffer, const GraftCsr &c)
{
  if (c.entries == 0) return GRAFT_OK;
  const int width =
      std::clamp(1 << log2Up(std::min<size_t>(divideUp(c.entries / c.rows, walkAhead), narrowestWave)), narrowestGroup, narrowestWave);

  return launchThreads(compactKernel, size_t(c.rows) * width, f, width, bounds, buffer, c);
}

} // namespace graft
