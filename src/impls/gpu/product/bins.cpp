#include "impls/gpu/product/bins.hpp"

namespace graft
{
namespace
{

// A block's rows stay together in each list, since neighbouring rows read the same rows of B.
__global__ void listKernel(RowSample rows, const uint8_t *binOf, int unlisted, BinCounts firsts, BinCounts *taken, GraftInt *list)
{
  __shared__ unsigned           inBlock[binCount];
  __shared__ unsigned long long firstOfBlock[binCount];
  const size_t                  k      = threadInGrid();
  const int                     bin    = k < rows.count ? binOf[k] : int(noBin);
  const bool                    listed = bin != noBin && bin != unlisted;

  if (threadIdx.x < binCount) inBlock[threadIdx.x] = 0;
  __syncthreads();
  const unsigned rank = listed ? atomicAdd(&inBlock[bin], 1U) : 0;

  __syncthreads();
  if (threadIdx.x < binCount && inBlock[threadIdx.x] > 0) {
    firstOfBlock[threadIdx.x] = firsts.of[threadIdx.x] + atomicAdd(&taken->of[threadIdx.x], inBlock[threadIdx.x] + 0ULL);
  }
  __syncthreads();
  if (listed) list[firstOfBlock[bin] + rank] = rows[k];
}

} // namespace

GraftStatus Bins::list(RowSample rows)
{
  DeviceArray<BinCounts> taken;
  size_t                 listed = 0;

  total_    = rows.count;
  unlisted_ = noBin;
  for (int bin = 0; bin < noBin; bin++) {
    firsts_.of[bin] = listed;
    if (rows.stride == 1 && 4 * count(bin) > 3 * total_) unlisted_ = bin;
    else listed += count(bin);
  }
  GraftTry(list_.allocate(listed));
  if (listed == 0) return GRAFT_OK;
  GraftTry(taken.allocateZeroed(1));
  return launchThreads(listKernel, rows.count, rows, binOf_.get(), unlisted_, firsts_, taken.get(), list_.get());
}

RowSet Bins::rows(int bin) const
{
  if (bin == unlisted_) return {total_, nullptr, count(bin) == total_ ? nullptr : binOf_.get(), bin};
  return {count(bin), list_.get() + firsts_.of[bin], nullptr, bin};
}

} // namespace graft
