// The values of long rows. A block sums one segment of a row in shared memory, taking from each row of B the stretch that falls in it.
#include "impls/gpu/product/walk.hpp"

namespace graft
{
namespace
{

constexpr int segmentLength = (16 << 10) / sizeof(GraftScalar), tableSlots = 2 * segmentLength;

using Word = unsigned long long;

// From columns to positions, for a segment whose span is narrow: which of 32 columns are present, and where the first of them is.
class PositionBitmap {
public:
  struct alignas(Word) Cell {
    unsigned present;
    int      position;
  };

  static constexpr int cellColumns = 32;

  __device__ PositionBitmap(Cell *cells, GraftInt firstColumn) : cells_(cells), firstColumn_(firstColumn) {}

  // Cells without a column are never read, so they are not cleared.
  __device__ __forceinline__ void build(const GraftInt *columns, int length) const
  {
    for (int k = int(threadIdx.x); k < length; k += blockThreads) {
      if (k == 0 || &cellOf(columns[k]) != &cellOf(columns[k - 1])) cellOf(columns[k]) = {0, k};
    }
    __syncthreads();
    for (int k = int(threadIdx.x); k < length; k += blockThreads) atomicOr(&cellOf(columns[k]).present, bitOf(columns[k]));
  }

  __device__ __forceinline__ int find(GraftInt column) const
  {
    const Cell cell = cellOf(column);

    return cell.position + __popc(cell.present & (bitOf(column) - 1));
  }

private:
  __device__ Cell    &cellOf(GraftInt column) const { return cells_[unsigned(column - firstColumn_) / cellColumns]; }
  __device__ unsigned bitOf(GraftInt column) const { return 1U << unsigned(column - firstColumn_) % cellColumns; }

  Cell    *cells_;
  GraftInt firstColumn_;
};

// The columns of a segment. At an end of the row there is nothing to cut off.
struct Window {
  GraftInt first, last;
  bool     cutsBelow, cutsAbove;

  __device__ __forceinline__ Branch<true> narrow(const GraftCsr &b, Branch<true> branch) const
  {
    GraftInt low = branch.first, high = branch.first + branch.length;

    if (cutsBelow) low = partitionPoint(low, high, [&](GraftInt e) { return b.indices[e] < first; });
    if (high - low > segmentLength && cutsAbove) high = low + segmentLength;
    if (cutsAbove) high = partitionPoint(low, high, [&](GraftInt e) { return b.indices[e] <= last; });
    return {low, high - low, branch.factor};
  }
};

__global__ void __launch_bounds__(blockThreads) segmentsKernel(Factors f, GraftProbing probing, const Segment *segments, GraftCsr c)
{
  __shared__ BlockWalk<true> walk;
  __shared__ GraftScalar     sums[segmentLength];
  const Segment              segment = segments[blockIdx.x];
  const GraftInt             left    = c.starts[segment.row + 1] - segment.first;
  const int                  length  = left < segmentLength ? int(left) : segmentLength;
  const GraftInt            *columns = c.indices + segment.first;
  const Window               window  = {columns[0], columns[length - 1], segment.first > c.starts[segment.row], left > length};
  const auto                 narrow  = [&](Branch<true> branch) { return window.narrow(f.b, branch); };
  const auto                 add     = [&](GraftInt position, GraftScalar value) { sums[position] = sums[position] + value; };

  for (int k = int(threadIdx.x); k < length; k += blockThreads) sums[k] = 0;
  if ((window.last - window.first) / PositionBitmap::cellColumns < tableSlots) {
    const PositionBitmap bitmap(dynamicShared<PositionBitmap::Cell>(), window.first);

    bitmap.build(columns, length);
    walk.run(
        f, segment.row, narrow, [&](GraftInt column) { return bitmap.find(column); }, add);
  } else {
    const PositionTable<Word> table = {dynamicShared<Word>(), {probing, log2Up(2 * size_t(length))}};

    for (unsigned slot = threadIdx.x; slot < table.hashing.slots(); slot += blockThreads) table.words[slot] = emptySlot<Word>;
    __syncthreads();
    for (int k = int(threadIdx.x); k < length; k += blockThreads) table.insert(columns[k], k);
    walk.run(
        f, segment.row, narrow, [&](GraftInt column) { return table.find(column); }, add);
  }
  for (int k = int(threadIdx.x); k < length; k += blockThreads) c.values[segment.first + k] = sums[k];
}

__global__ void countSegmentsKernel(RowSet rows, GraftCsr c, GraftInt *counts)
{
  const size_t   k   = threadInGrid();
  const GraftInt row = rows[k];

  if (k <= rows.visits) counts[k] = row < 0 ? 0 : GraftInt(divideUp(c.starts[row + 1] - c.starts[row], segmentLength));
}

__global__ void listSegmentsKernel(RowSet rows, GraftCsr c, const GraftInt *firsts, Segment *segments)
{
  const size_t   k   = threadInGrid();
  const GraftInt row = rows[k];

  if (row < 0) return;
  for (GraftInt s = firsts[k]; s < firsts[k + 1]; s++) segments[s] = {row, c.starts[row] + (s - firsts[k]) * segmentLength};
}

} // namespace

GraftStatus cutIntoSegments(RowSet rows, const GraftCsr &c, DeviceArray<Segment> &segments, size_t *count)
{
  DeviceArray<GraftInt> firsts;
  GraftInt              total = 0;

  *count = 0;
  if (rows.visits == 0) return GRAFT_OK;
  GraftTry(firsts.allocate(rows.visits + 1));
  GraftTry(launchThreads(countSegmentsKernel, rows.visits + 1, rows, c, firsts.get()));
  GraftTry(primitives.exclusiveScan(rows.visits + 1, firsts.get(), firsts.get()));
  GraftTry(fetch(firsts.get() + rows.visits, &total));
  GraftTry(segments.allocate(total));
  *count = total;
  return launchThreads(listSegmentsKernel, rows.visits, rows, c, firsts.get(), segments.get());
}

GraftStatus sumSegments(const Factors &f, Method method, size_t count, const Segment *segments, const GraftCsr &c)
{
  const size_t bytes = std::min<size_t>(tableSlots, divideUp(c.columns, PositionBitmap::cellColumns)) * sizeof(Word);

  return count == 0 ? GRAFT_OK : launch(segmentsKernel, {count, blockThreads, bytes}, f, method.probing, segments, c);
}

} // namespace graft
