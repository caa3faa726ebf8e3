// Plans the segments of long rows. Each segment visits all entries of its row of A, with the cuts that bound its stretch in each row of B.
// For a crowded row that would take the square of its length, so its segments get lists of just the entries that reach them.
#include "impls/gpu/product/segments.hpp"

namespace graft
{
namespace
{

using Count = unsigned long long;

constexpr size_t bytesPerSorted = 3 * (sizeof(uint64_t) + sizeof(GraftInt)); // a pair, its sorted copy and the sort's own

// The order of the list. Segments with many branches take longest, and would otherwise keep the card waiting at the end.
enum Weight : int { crowded, heavy, light, weightCount };

struct Tally {
  Count segments[weightCount], cuts, crowdedBranches;
};

__device__ __forceinline__ Weight weigh(GraftInt branches, GraftInt segments)
{
  constexpr int mostBranches = 4 * segmentLength, fewSegments = 2;

  if (branches > mostBranches && segments > fewSegments) return crowded;
  return branches > segmentThreads ? heavy : light;
}

// Without a list it only counts. Rows take their places as they come, which changes no result.
// In a crowded row, `cuts` is where the row begins when the branches of all such rows are numbered.
__global__ void listSegmentsKernel(GraftCsr a, RowSet rows, GraftCsr c, Tally *taken, GRAFT_IN_PLACE const Tally firsts, Segment *list)
{
  const GraftInt row = rows[threadInGrid()];

  if (row < 0) return;
  const GraftInt length = c.starts[row + 1] - c.starts[row], branches = a.starts[row + 1] - a.starts[row];
  const auto     count = GraftInt(divideUp(length, segmentLength)), each = GraftInt(divideUp(length, count));
  const Weight   weight = weigh(branches, count);
  const size_t   first  = firsts.segments[weight] + atomicAdd(&taken->segments[weight], Count(count));
  size_t         cuts   = 0;

  if (weight == crowded) cuts = atomicAdd(&taken->crowdedBranches, Count(branches));
  else if (count > 1) cuts = atomicAdd(&taken->cuts, Count(count - 1) * branches) - branches;
  for (GraftInt s = 0; list && s < count; s++) {
    list[first + s] = {c.starts[row] + s * each, min(each, length - s * each), s, count, a.starts[row], branches, false, cuts};
    if (weight != crowded) cuts += branches;
  }
}

__global__ void findCutsKernel(Factors f, const Segment *segments, GraftCsr c, GraftInt *cuts)
{
  const Segment segment = segments[blockIdx.x];

  for (size_t j = threadIdx.x; segment.hasCutBelow() && j < size_t(segment.branches); j += blockDim.x) {
    const Branch<false> branch = loadBranch<false>(f, segment.firstOfA + j, f.a.entries);

    cuts[segment.cuts + j] = findCut(f.b, branch.first, branch.first + branch.length, c.indices[segment.first]);
  }
}

// Calls visit(s) for each segment of a row that a branch reaches. A branch so long that it must reach a good part of them visits all, as
// one thread's search for them would keep the card waiting.
template <class Function>
__device__ __forceinline__ void forEachReached(const GraftCsr &b, Branch<false> branch, const Segment *ofRow, const GraftCsr &c,
                                               Function visit)
{
  constexpr int  mostVisitsPerReached = 16;
  const GraftInt end = branch.first + branch.length, count = ofRow->count;
  GraftInt       next = 0;

  if (branch.length / (segmentLength / mostVisitsPerReached) >= count) {
    for (GraftInt s = 0; s < count; s++) visit(s);
    return;
  }
  for (GraftInt e = branch.first; e < end;) {
    next = partitionPoint(next + 1, count, [&](GraftInt s) { return c.indices[ofRow[s].first] <= b.indices[e]; });
    visit(next - 1);
    e = next < count ? findCut(b, e + 1, end, c.indices[ofRow[next].first]) : end;
  }
}

// Pairs of a segment and an entry of A that reaches it.
struct Pairs {
  GraftInt *starts; // for each branch of a crowded row; its count at first
  Count    *total;
  uint64_t *segments;
  GraftInt *entries;
};

// Without `segments` it only counts. The blocks of a row's segments share its branches.
__global__ void findPairsKernel(Factors f, const Segment *segments, GraftCsr c, Pairs pairs)
{
  const Segment segment = segments[blockIdx.x];
  const size_t  first = blockIdx.x - size_t(segment.number), stride = size_t(segment.count) * blockDim.x;
  Count         total = 0;

  for (size_t j = size_t(segment.number) * blockDim.x + threadIdx.x; j < size_t(segment.branches); j += stride) {
    const auto entry = GraftInt(segment.firstOfA + j);
    GraftInt   at    = pairs.segments ? pairs.starts[segment.cuts + j] : 0;

    forEachReached(f.b, loadBranch<false>(f, entry, f.a.entries), segments + first, c, [&](GraftInt s) {
      if (pairs.segments) pairs.segments[at] = first + s;
      if (pairs.segments) pairs.entries[at] = entry;
      at++;
    });
    if (!pairs.segments) total += pairs.starts[segment.cuts + j] = at;
  }
  addToTotal(pairs.total, total);
}

__global__ void findStretchesKernel(Factors f, const Segment *segments, GraftCsr c, size_t count, const uint64_t *segmentOf,
                                    const GraftInt *entries, Visit *visits)
{
  const size_t k = threadInGrid();

  if (k >= count) return;
  const Branch<false> stretch = findStretch(f.b, loadBranch<false>(f, entries[k], f.a.entries), segments[segmentOf[k]], c);

  visits[k] = {entries[k], stretch.first, stretch.length};
}

__global__ void adoptVisitsKernel(size_t count, Segment *segments, GraftInt visits, const uint64_t *segmentOf)
{
  const size_t s = threadInGrid();

  if (s >= count) return;
  const GraftInt first = partitionPoint(GraftInt(0), visits, [&](GraftInt k) { return segmentOf[k] < s; });
  const GraftInt end   = partitionPoint(first, visits, [&](GraftInt k) { return segmentOf[k] == s; });

  segments[s].firstOfA = first;
  segments[s].branches = end - first;
  segments[s].isListed = true;
}

__global__ void findFirstColumnsKernel(size_t count, const Segment *segments, GraftCsr c, uint64_t *columns, GraftInt *numbers)
{
  const size_t s = threadInGrid();

  if (s >= count) return;
  columns[s] = c.indices[segments[s].first];
  numbers[s] = GraftInt(s);
}

} // namespace

// Segments of different crowded rows that have like columns read like rows of B, which they find in the cache if they run together.
GraftStatus Segments::orderCrowded(const GraftCsr &c)
{
  DeviceArray<uint64_t> columns, sortedColumns;
  DeviceArray<GraftInt> numbers;

  GraftTry(columns.allocate(crowded_));
  GraftTry(sortedColumns.allocate(crowded_));
  GraftTry(numbers.allocate(crowded_));
  GraftTry(order_.allocate(crowded_));
  GraftTry(launchThreads(findFirstColumnsKernel, crowded_, crowded_, list_.get(), c, columns.get(), numbers.get()));
  return primitives.sortPairs(crowded_, log2Up(c.columns), columns.get(), numbers.get(), sortedColumns.get(), order_.get());
}

// The sort is stable, so each segment meets its entries in the order of A.
GraftStatus Segments::listVisits(const Factors &f, const GraftCsr &c, size_t branches, size_t spareBytes)
{
  const LaunchShape     shape = {crowded_, segmentThreads};
  DeviceArray<GraftInt> starts, entries, sortedEntries;
  DeviceArray<uint64_t> segments, sortedSegments;
  DeviceArray<Count>    totalOnDevice;
  Count                 total = 0;

  if (branches * sizeof(GraftInt) > spareBytes) return GRAFT_OK;
  GraftTry(starts.allocate(branches));
  GraftTry(totalOnDevice.allocateZeroed(1));
  GraftTry(launch(findPairsKernel, shape, f, list_.get(), c, Pairs{starts.get(), totalOnDevice.get(), nullptr, nullptr}));
  GraftTry(fetch(totalOnDevice.get(), &total));
  if (total > GRAFT_INT_MAX || total * bytesPerSorted + branches * sizeof(GraftInt) > spareBytes) return GRAFT_OK;
  GraftTry(segments.allocate(total));
  GraftTry(entries.allocate(total));
  GraftTry(sortedSegments.allocate(total));
  GraftTry(sortedEntries.allocate(total));
  GraftTry(primitives.exclusiveScan(branches, starts.get(), starts.get()));
  GraftTry(launch(findPairsKernel, shape, f, list_.get(), c, Pairs{starts.get(), nullptr, segments.get(), entries.get()}));
  GraftTry(primitives.sortPairs(total, log2Up(crowded_), segments.get(), entries.get(), sortedSegments.get(), sortedEntries.get()));
  segments.reset();
  entries.reset();
  GraftTry(visits_.allocate(total));
  GraftTry(launchThreads(findStretchesKernel, total, f, list_.get(), c, size_t(total), sortedSegments.get(), sortedEntries.get(),
                         visits_.get()));
  return launchThreads(adoptVisitsKernel, crowded_, crowded_, list_.get(), GraftInt(total), sortedSegments.get());
}

GraftStatus Segments::build(const Factors &f, RowSet rows, const GraftCsr &c, size_t spareBytes)
{
  DeviceArray<Tally> taken;
  Tally              total = {}, firsts = {};

  if (rows.visits == 0) return GRAFT_OK;
  GraftTry(taken.allocateZeroed(2));
  GraftTry(launchThreads(listSegmentsKernel, rows.visits, f.a, rows, c, taken.get(), firsts, nullptr));
  GraftTry(fetch(taken.get(), &total));
  for (int weight = 0; weight < weightCount; weight++) firsts.segments[weight] = std::exchange(count_, count_ + total.segments[weight]);
  crowded_ = total.segments[crowded];
  GraftTry(list_.allocate(count_));
  GraftTry(launchThreads(listSegmentsKernel, rows.visits, f.a, rows, c, taken.get() + 1, firsts, list_.get()));
  size_t bytes = count_ * sizeof(Segment);

  if (total.cuts > 0 && total.cuts <= size_t(c.entries) / 2 && bytes + total.cuts * sizeof(GraftInt) <= spareBytes) {
    bytes += total.cuts * sizeof(GraftInt);
    GraftTry(cuts_.allocate(total.cuts));
    GraftTry(launch(findCutsKernel, {count_ - crowded_, segmentThreads}, f, list_.get() + crowded_, c, cuts_.get()));
  }
  // C has no values yet, so the work space may take what they will.
  const size_t allowedBytes = std::min(spareBytes, bytesOf(f.a) + bytesOf(c) + size_t(c.entries) * sizeof(GraftScalar));

  if (crowded_ == 0 || bytes + crowded_ * bytesPerSorted >= allowedBytes) return GRAFT_OK;
  GraftTry(orderCrowded(c));
  return listVisits(f, c, total.crowdedBranches, allowedBytes - bytes - crowded_ * sizeof(GraftInt));
}

} // namespace graft
