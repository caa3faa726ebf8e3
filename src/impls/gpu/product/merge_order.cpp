#include "impls/gpu/product/merge_order.hpp"

#include "impls/gpu/product/walk.hpp"

namespace graft
{
namespace
{

constexpr int mostSampledTeams = 1024;

// The steps of merges, over all lanes.
struct Steps {
  unsigned long long useful, taken;
};

__device__ __forceinline__ int lengthOf(const GraftCsr &c, GraftInt row)
{
  return row < 0 ? 0 : int(c.starts[row + 1] - c.starts[row]);
}

__global__ void sampleStepsKernel(RowSample teams, RowSet rows, GraftCsr c, Steps *total)
{
  Steps mine = {};

  for (size_t k = threadInGrid() / narrowestWave; k < teams.count; k += threadsInGrid() / narrowestWave) {
    const int length = lengthOf(c, rows[size_t(teams[k]) * narrowestWave + team().lane()]);

    mine.useful += length;
    mine.taken += maxGroup(team(), length);
  }
  addToTotal(&total->useful, mine.useful);
  addToTotal(&total->taken, mine.taken);
}

// A window is a block's rows. A wider one evens the teams out further, but they then share fewer rows of B in the cache.
__global__ void __launch_bounds__(blockThreads) sortWindowKernel(RowSet rows, GraftCsr c, GraftInt *list)
{
  const GraftInt row   = rows[threadInGrid()];
  const int      place = placeByLength(lengthOf(c, row));

  if (threadInGrid() < rows.visits) list[threadInGrid() - threadIdx.x + place] = row;
}

} // namespace

GraftStatus MergeOrder::build(RowSet rows, const GraftCsr &c)
{
  if (rows.visits < size_t(blockThreads)) return GRAFT_OK;
  const size_t    teams = rows.visits / narrowestWave, stride = divideUp(teams, mostSampledTeams);
  const RowSample sample = {teams / stride, stride};
  Steps           steps  = {};

  GraftTry(launchForTotals(&steps, sampleStepsKernel, sample.count * narrowestWave, sample, rows, c));
  if (3 * steps.useful >= 2 * steps.taken) return GRAFT_OK; // too few idle lanes to repay a sort
  GraftTry(list_.allocate(rows.visits));
  return launchThreads(sortWindowKernel, rows.visits, rows, c, list_.get());
}

RowSet MergeOrder::apply(RowSet rows) const
{
  if (list_.get()) rows.list = list_.get();
  return rows;
}

} // namespace graft
