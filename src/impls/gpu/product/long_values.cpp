// The values of long rows. A block sums one segment of a row in shared memory, taking from each row of B the stretch that falls in it.
#include "impls/gpu/product/block_walk.hpp"
#include "impls/gpu/product/segments.hpp"
#include "impls/gpu/product/sums.hpp"

namespace graft
{
namespace
{

constexpr int                  productsPerLane           = 3;
[[maybe_unused]] constexpr int segmentsPerMultiprocessor = 8; // as many as their shared memory allows

struct Plan {
  const Segment  *segments;
  size_t          crowded;
  const GraftInt *order, *cuts;
  const Visit    *visits;

  __device__ Segment ofBlock() const { return segments[order && blockIdx.x < crowded ? size_t(order[blockIdx.x]) : blockIdx.x]; }
};

// Cuts are searched for anew if the plan has none.
__device__ __forceinline__ Branch<true> loadStretch(const Factors &f, const GraftCsr &c, const Plan &plan, const Segment &segment, size_t j)
{
  if (j >= size_t(segment.branches)) return {};
  if (segment.isListed) {
    const Visit visit = plan.visits[segment.firstOfA + j];

    return {visit.first, visit.length, f.a.values[visit.ofA]};
  }
  const Branch<true> branch = loadBranch<true>(f, segment.firstOfA + j, f.a.entries);

  if (!plan.cuts || blockIdx.x < plan.crowded) return findStretch(f.b, branch, segment, c);
  const GraftInt first = segment.hasCutBelow() ? plan.cuts[segment.cuts + j] : branch.first;
  const GraftInt end   = segment.hasCutAbove() ? plan.cuts[segment.cuts + segment.branches + j] : branch.first + branch.length;

  return {first, end - first, branch.factor};
}

// A few entries of A make a row of several segments when one has a dense row of B, which is then all that reaches most of them.
// Each team looks for itself, and so needs no barrier. The result is empty if several stretches may reach the segment.
__device__ __forceinline__ Branch<true> findSoleStretch(const Factors &f, const GraftCsr &c, const Plan &plan, const Segment &segment)
{
  if (segment.count == 1 || segment.branches > narrowestWave) return {};
  const Branch<true> mine     = loadStretch(f, c, plan, segment, team().lane());
  const auto         reaching = unsigned(team().ballot(mine.length > 0));

  return __popc(reaching) == 1 ? team().shuffle(mine, __ffs(int(reaching)) - 1) : Branch<true>{};
}

__device__ __forceinline__ void copyByTeams(const GraftCsr &b, Branch<true> stretch, GraftScalar *to)
{
  constexpr int  share = segmentLength / (segmentThreads / narrowestWave);
  const GraftInt first = GraftInt(threadIdx.x / narrowestWave) * share;

  if (first >= stretch.length) return;
  copyScaled(team(), b, {stretch.first + first, min(stretch.length - first, GraftInt(share)), stretch.factor}, to + first);
}

__global__ void __launch_bounds__(segmentThreads, segmentsPerMultiprocessor) segmentsKernel(Factors f, Plan plan, GraftCsr c)
{
  __shared__ BlockWalk<true, segmentThreads, productsPerLane> walk;
  auto                                                       &sums      = *dynamicShared<RowSums<segmentLength>>();
  const Segment                                               segment   = plan.ofBlock();
  const auto                                                  stretchAt = [&](size_t j) { return loadStretch(f, c, plan, segment, j); };
  const auto         begin = [&] { sums.begin<segmentThreads>(int(threadIdx.x), c.indices + segment.first, int(segment.length)); };
  const Branch<true> sole  = findSoleStretch(f, c, plan, segment);

  if (sole.length > 0) return copyByTeams(f.b, sole, c.values + segment.first);
  walk.run(f.b, segment.branches, stretchAt, begin, sums);
  sums.write<segmentThreads>(int(threadIdx.x), c.values + segment.first, int(segment.length));
}

} // namespace

GraftStatus Segments::sum(const Factors &f, const GraftCsr &c) const
{
  const Plan plan = {list_.get(), crowded_, order_.get(), cuts_.get(), visits_.get()};

  return launch(segmentsKernel, {count_, segmentThreads, sizeof(RowSums<segmentLength>)}, f, plan, c);
}

} // namespace graft
