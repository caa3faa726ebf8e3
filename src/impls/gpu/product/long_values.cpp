// The values of long rows. A block sums one segment of a row in shared memory, taking from each row of B the stretch that falls in it.
// The plan keeps the cuts between those stretches.
#include "impls/gpu/product/block_walk.hpp"
#include "impls/gpu/product/sums.hpp"

namespace graft
{
namespace
{

// A block adds one team at a time, so the speed comes from many small blocks at once. Their shared memory limits them to eight.
constexpr int                  segmentLength = 2048, segmentThreads = 128, productsPerLane = 3;
[[maybe_unused]] constexpr int segmentsPerMultiprocessor = 8;

// The first entry of a row of B that is at or beyond a segment's first column.
__device__ __forceinline__ GraftInt findCut(const GraftCsr &b, GraftInt first, GraftInt end, GraftInt column)
{
  return partitionPoint(first, end, [&](GraftInt e) { return b.indices[e] < column; });
}

// Cuts are searched for anew if the plan has none.
__device__ __forceinline__ Branch<true> loadStretch(const Factors &f, const GraftCsr &c, const Segment &segment, const GraftInt *cuts,
                                                    size_t j)
{
  const size_t branches = segment.endOfA - segment.firstOfA;
  Branch<true> branch   = loadBranch<true>(f, segment.firstOfA + j, segment.endOfA);
  GraftInt     first = branch.first, end = branch.first + branch.length;

  if (j >= branches) return branch;
  if (segment.hasCutBelow) first = cuts ? cuts[segment.cuts + j] : findCut(f.b, first, end, c.indices[segment.first]);
  if (segment.hasCutAbove)
    end = cuts ? cuts[segment.cuts + branches + j] : findCut(f.b, first, end, c.indices[segment.first + segment.length]);
  return {first, end - first, branch.factor};
}

__global__ void __launch_bounds__(segmentThreads, segmentsPerMultiprocessor)
    segmentsKernel(Factors f, const Segment *segments, const GraftInt *cuts, GraftCsr c)
{
  __shared__ BlockWalk<true, segmentThreads, productsPerLane> walk;
  auto                                                       &sums      = *dynamicShared<RowSums<segmentLength>>();
  const Segment                                               segment   = segments[blockIdx.x];
  const auto                                                  stretchAt = [&](size_t j) { return loadStretch(f, c, segment, cuts, j); };
  const auto begin = [&] { sums.begin<segmentThreads>(int(threadIdx.x), c.indices + segment.first, int(segment.length)); };

  walk.run(f.b, segment.endOfA - segment.firstOfA, stretchAt, begin, sums);
  sums.write<segmentThreads>(int(threadIdx.x), c.values + segment.first, int(segment.length));
}

struct Tally {
  unsigned long long heavy, light, cuts; // the first two count segments
};

// Without a list it only counts. Rows take their places as they come, which changes no result, but those with many branches come first:
// their segments take longest, and would otherwise keep the card waiting at the end.
__global__ void listSegmentsKernel(GraftCsr a, RowSet rows, GraftCsr c, Tally *taken, size_t firstLight, Segment *list)
{
  const GraftInt row = rows[threadInGrid()];

  if (row < 0) return;
  const GraftInt length = c.starts[row + 1] - c.starts[row], branches = a.starts[row + 1] - a.starts[row];
  const auto     count = GraftInt(divideUp(length, segmentLength)), each = GraftInt(divideUp(length, count));
  const size_t   first =
      branches > segmentThreads ? atomicAdd(&taken->heavy, count + 0ULL) : firstLight + atomicAdd(&taken->light, count + 0ULL);
  const size_t cuts = count > 1 ? atomicAdd(&taken->cuts, (count - 1ULL) * branches) : 0;

  for (GraftInt s = 0; list && s < count; s++) {
    const GraftInt done = s * each;

    list[first + s] = {c.starts[row] + done, min(each, length - done),         a.starts[row], a.starts[row + 1], s > 0,
                       s + 1 < count,        cuts + (s - size_t(1)) * branches};
  }
}

__global__ void findCutsKernel(Factors f, const Segment *segments, GraftCsr c, GraftInt *cuts)
{
  const Segment segment = segments[blockIdx.x];

  for (size_t j = threadIdx.x; segment.hasCutBelow && j < size_t(segment.endOfA - segment.firstOfA); j += blockDim.x) {
    const Branch<false> branch = loadBranch<false>(f, segment.firstOfA + j, segment.endOfA);

    cuts[segment.cuts + j] = findCut(f.b, branch.first, branch.first + branch.length, c.indices[segment.first]);
  }
}

} // namespace

GraftStatus Segments::build(const Factors &f, RowSet rows, const GraftCsr &c, size_t spareBytes)
{
  DeviceArray<Tally> taken;
  Tally              total = {};

  if (rows.visits == 0) return GRAFT_OK;
  GraftTry(taken.allocateZeroed(2));
  GraftTry(launchThreads(listSegmentsKernel, rows.visits, f.a, rows, c, taken.get(), 0, nullptr));
  GraftTry(fetch(taken.get(), &total));
  count_ = total.heavy + total.light;
  GraftTry(list_.allocate(count_));
  GraftTry(launchThreads(listSegmentsKernel, rows.visits, f.a, rows, c, taken.get() + 1, total.heavy, list_.get()));
  const size_t bytes = count_ * sizeof(Segment) + total.cuts * sizeof(GraftInt);

  if (total.cuts == 0 || total.cuts > size_t(c.entries) / 2 || bytes > spareBytes) return GRAFT_OK;
  GraftTry(cuts_.allocate(total.cuts));
  return launch(findCutsKernel, {count_, segmentThreads}, f, list_.get(), c, cuts_.get());
}

GraftStatus Segments::sum(const Factors &f, const GraftCsr &c) const
{
  return count_ == 0 ? GRAFT_OK
                     : launch(segmentsKernel, {count_, segmentThreads, sizeof(RowSums<segmentLength>)}, f, list_.get(), cuts_.get(), c);
}

} // namespace graft
