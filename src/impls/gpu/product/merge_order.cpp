#include "impls/gpu/product/merge_order.hpp"

#include "impls/gpu/product/block_walk.hpp"

namespace graft
{
namespace
{

// A wider window evens the teams out further, but they then share fewer rows of B in the cache.
constexpr int windowRows = blockThreads, mostSampledTeams = 1024;

static_assert(longestMerged < windowRows);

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

// A counting sort, from the longest rows to the places that have none. Equal rows come in any order, which changes no result.
__global__ void __launch_bounds__(windowRows) sortWindowKernel(RowSet rows, GraftCsr c, GraftInt *list)
{
  __shared__ int ofClass[windowRows], ofTeams[windowRows / narrowestWave];
  const GraftInt row  = rows[threadInGrid()];
  const int      mine = longestMerged - lengthOf(c, row);
  int            total;

  ofClass[threadIdx.x] = 0;
  __syncthreads();
  const int rank = atomicAdd(&ofClass[mine], 1);

  __syncthreads();
  const int count = ofClass[threadIdx.x];

  ofClass[threadIdx.x] = scanBlock(count, ofTeams, &total) - count;
  __syncthreads();
  const size_t place = size_t(blockIdx.x) * windowRows + ofClass[mine] + rank;

  if (place < rows.visits) list[place] = row;
}

} // namespace

GraftStatus MergeOrder::build(RowSet rows, const GraftCsr &c)
{
  if (rows.visits < size_t(windowRows)) return GRAFT_OK;
  const size_t    teams = rows.visits / narrowestWave, stride = divideUp(teams, mostSampledTeams);
  const RowSample sample = {teams / stride, stride};
  Steps           steps  = {};

  GraftTry(launchForTotals(&steps, sampleStepsKernel, sample.count * narrowestWave, sample, rows, c));
  if (3 * steps.useful >= 2 * steps.taken) return GRAFT_OK; // too few idle lanes to repay a sort
  GraftTry(list_.allocate(rows.visits));
  return launch(sortWindowKernel, {divideUp(rows.visits, windowRows), windowRows}, rows, c, list_.get());
}

RowSet MergeOrder::apply(RowSet rows) const
{
  if (list_.get()) rows.list = list_.get();
  return rows;
}

} // namespace graft
