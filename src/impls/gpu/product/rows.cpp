#include "impls/gpu/product/rows.hpp"

#include "impls/gpu/product/walk.hpp"

namespace graft
{
namespace
{

using Count = unsigned long long;

__device__ __forceinline__ Count countProducts(const Factors &f, size_t first, GraftInt end, int stride)
{
  Count products = 0;

#pragma unroll 8
  for (size_t e = first; e < size_t(end); e += stride) products += f.b.starts[f.a.indices[e] + 1] - f.b.starts[f.a.indices[e]];
  return products;
}

struct Bounds {
  GraftInt *bounds, *counts;

  // Returns the bound.
  __device__ GraftInt set(const Factors &f, size_t row, GraftInt entries, Count products) const
  {
    counts[row]        = GraftInt(min(products, Count(f.b.columns)));
    return bounds[row] = entries > 1 ? GraftInt(min(products, Count(f.b.columns))) : 0;
  }
};

struct BoundTotals {
  Totals totals;
  Count  crowdedRows;
};

struct CrowdedRow {
  Count    products;
  GraftInt row;
};

__device__ __forceinline__ void raiseTo(Count *largest, Count mine)
{
  const Group group(narrowestWave);

  mine = maxGroup(group, mine);
  if (group.lane() == 0) atomicMax(largest, mine);
}

// A lane counts its own row, unless that is long: then its whole group does. A crowded row is only listed.
__global__ void boundsKernel(Factors f, int rowsPerGroup, GraftInt crowd, Bounds out, CrowdedRow *crowded, BoundTotals *totals)
{
  const Group  group(narrowestWave);
  const size_t stride      = threadsInGrid() / narrowestWave * rowsPerGroup;
  Count        allProducts = 0, largest = 0;

  for (size_t row = threadInGrid() / narrowestWave * rowsPerGroup + group.lane(); row - group.lane() < size_t(f.a.rows); row += stride) {
    const bool     exists = group.lane() < rowsPerGroup && row < size_t(f.a.rows);
    const GraftInt first = exists ? f.a.starts[row] : 0, end = exists ? f.a.starts[row + 1] : 0;
    const bool     isLong = end - first > narrowestWave, isCrowded = end - first > crowd;
    Count          products = isLong ? 0 : countProducts(f, first, end, 1);

    for (LaneMask waiting = group.ballot(isLong && !isCrowded); waiting != 0; waiting &= waiting - 1) {
      const int   lane  = __ffsll(waiting) - 1;
      const Count share = countProducts(f, size_t(group.shuffle(first, lane)) + group.lane(), group.shuffle(end, lane), narrowestWave);
      const Count sum   = sumGroup(group, share);

      if (lane == group.lane()) products = sum;
    }
    if (isCrowded) crowded[atomicAdd(&totals->crowdedRows, 1ULL)] = {0, GraftInt(row)};
    else if (exists) largest = max(largest, Count(out.set(f, row, end - first, products)));
    allProducts += products;
  }
  addToTotal(&totals->totals.sum, allProducts);
  raiseTo(&totals->totals.other, largest);
}

__global__ void countCrowdedKernel(Factors f, unsigned parts, CrowdedRow *crowded)
{
  CrowdedRow  &mine  = crowded[blockIdx.x / parts];
  const size_t first = size_t(f.a.starts[mine.row]) + size_t(blockIdx.x % parts) * blockThreads + threadIdx.x;

  addToTotal(&mine.products, countProducts(f, first, f.a.starts[mine.row + 1], int(parts * blockThreads)));
}

__global__ void boundCrowdedKernel(Factors f, size_t count, const CrowdedRow *crowded, Bounds out, Totals *totals)
{
  Count products = 0, largest = 0;

  for (size_t k = threadInGrid(); k < count; k += threadsInGrid()) {
    const GraftInt row = crowded[k].row;

    products += crowded[k].products;
    largest = max(largest, Count(out.set(f, row, f.a.starts[row + 1] - f.a.starts[row], crowded[k].products)));
  }
  addToTotal(&totals->sum, products);
  raiseTo(&totals->other, largest);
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
  addToTotal(&totals->sum, units);
  addToTotal(&totals->other, expected);
}

__global__ void sumCountsKernel(size_t rows, const GraftInt *bounds, Sink buffer, CountTotals *out)
{
  Count entries = 0, unwritten = 0, overflowed = 0, longest = 0;

  for (size_t row = threadInGrid(); row < rows; row += threadsInGrid()) {
    const GraftInt count = buffer.counts[row];

    if (count == Sink::overflowed) overflowed++;
    else entries += count;
    if (count != Sink::overflowed) longest = max(longest, Count(count));
    unwritten += bounds[row] > 0 && (count == Sink::overflowed || !buffer.roomFor(GraftInt(row), count));
  }
  addToTotal(&out->entries, entries);
  addToTotal(&out->unwritten, unwritten);
  addToTotal(&out->overflowed, overflowed);
  raiseTo(&out->longest, longest);
}

struct Compaction {
  Factors         f;
  const GraftInt *bounds;
  Sink            buffer;
  GraftCsr        c;
  size_t          piece; // the most that one group copies

  // The row's columns from `first` on, up to `end` at most.
  __device__ __forceinline__ void copy(Group group, GraftInt row, size_t first, size_t end) const
  {
    const GraftInt  count = c.starts[row + 1] - c.starts[row];
    const GraftInt *from  = buffer.roomFor(row, count);

    if (first >= size_t(count)) return;
    if (bounds[row] == 0) from = f.b.indices + f.b.starts[f.a.indices[f.a.starts[row]]];
    if (!from) return;
    copyByGroup(group, min(end, size_t(count)) - first, from + first, c.indices + c.starts[row] + first,
                [](GraftInt column) { return column; });
  }
};

__global__ void compactHeadsKernel(Compaction job, int width)
{
  const size_t row = threadInGrid() / width;

  if (row < size_t(job.c.rows)) job.copy(Group(width), GraftInt(row), 0, job.piece);
}

// Of the rows that meet a piece of C's entries, only the first can have more than its head there.
__global__ void compactTailsKernel(Compaction job)
{
  const size_t first = threadInGrid() / narrowestWave * job.piece;

  if (first >= size_t(job.c.entries)) return;
  const GraftInt row    = rowOfEntry(job.c, first);
  const size_t   passed = first - job.c.starts[row];

  job.copy(team(), row, max(passed, job.piece), passed + job.piece);
}

} // namespace

// A group counts its long rows one after the other, so it gets few rows unless there are plenty.
GraftStatus findBounds(const Factors &f, GraftInt *bounds, GraftInt *counts, Totals *totals, size_t *crowdedRows)
{
  const size_t            rowsPerGroup = std::clamp<size_t>(size_t(f.a.rows) / card().multiprocessors / 200, 1, narrowestWave);
  const Bounds            out          = {bounds, counts};
  DeviceArray<CrowdedRow> crowded;
  BoundTotals             found = {};

  GraftTry(crowded.allocate(f.a.entries / crowdOf(f.a)));
  GraftTry(launchForTotals(&found, boundsKernel, divideUp(f.a.rows, rowsPerGroup) * narrowestWave, f, int(rowsPerGroup), crowdOf(f.a), out,
                           crowded.get()));
  *totals      = found.totals;
  *crowdedRows = found.crowdedRows;
  if (found.crowdedRows == 0) return GRAFT_OK;
  const unsigned parts = partsOfCrowded(found.crowdedRows);

  GraftTry(launch(countCrowdedKernel, {found.crowdedRows * parts, blockThreads}, f, parts, crowded.get()));
  GraftTry(launchForTotals(totals, boundCrowdedKernel, found.crowdedRows, f, found.crowdedRows, crowded.get(), out));
  *totals = {totals->sum + found.totals.sum, std::max(totals->other, found.totals.other)};
  return GRAFT_OK;
}

GraftStatus recordSamples(RowSample rows, GraftInt limit, const GraftInt *bounds, const GraftInt *counts, Estimator estimator)
{
  return launchThreads(recordKernel, rows.count, rows, limit, bounds, counts, estimator);
}

GraftStatus sizeRooms(size_t rows, const GraftInt *bounds, Estimator estimator, GraftInt *rooms, Totals *totals)
{
  return launchForTotals(totals, roomsKernel, rows, rows, bounds, estimator, rooms);
}

GraftStatus sumCounts(size_t rows, const GraftInt *bounds, const Sink &buffer, CountTotals *totals)
{
  return launchForTotals(totals, sumCountsKernel, rows, rows, bounds, buffer);
}

GraftStatus compact(const Factors &f, const GraftInt *bounds, const Sink &buffer, size_t longest, const GraftCsr &c)
{
  constexpr size_t columnsPerLane = 128;

  if (c.entries == 0) return GRAFT_OK;
  const int        width = widthFor(divideUp(c.entries / c.rows, walkAhead));
  const Compaction job   = {f, bounds, buffer, c, width * columnsPerLane};

  GraftTry(launchThreads(compactHeadsKernel, size_t(c.rows) * width, job, width));
  return longest > job.piece ? launchThreads(compactTailsKernel, divideUp(c.entries, job.piece) * narrowestWave, job) : GRAFT_OK;
}

} // namespace graft
