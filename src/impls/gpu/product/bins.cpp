#include "impls/gpu/product/bins.hpp"

#include "impls/gpu/streams.hpp"

namespace graft
{
namespace
{

// A block's rows stay together in each list, since neighbouring rows read the same rows of B.
__global__ void listKernel(RowSample rows, const uint8_t *binOf, BinMask unlisted, GRAFT_IN_PLACE const BinCounts firsts, BinCounts *taken,
                           GraftInt *list)
{
  __shared__ unsigned           inBlock[binCount];
  __shared__ unsigned long long firstOfBlock[binCount];
  const size_t                  k      = threadInGrid();
  const int                     bin    = k < rows.count ? binOf[k] : int(noBin);
  const bool                    listed = !(unlisted >> bin & 1);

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

size_t Bins::count(int bin) const
{
  size_t sum = 0;

  for (int member = 0; member < noBin; member++) sum += members_[bin] >> member & 1 ? counts_.of[member] : 0;
  return sum;
}

// A kernel for a few rows takes as long as one for a wave of them, so those go along with many more of a larger capacity.
void Bins::joinRareBins()
{
  constexpr size_t rarity = 16;
  const size_t     few    = size_t(card().multiprocessors) * 32;

  for (int bin = 0; bin < noBin; bin++) members_[bin] = 1U << bin;
  for (int bin = 0; bin < noBin; bin++) {
    if (counts_.of[bin] > few) continue;
    int home = bin == mergeBin ? binOfLength(longestMerged) : bin + 1;

    while (home < longBin && (members_[home] == 0 || counts_.of[home] < rarity * count(bin))) home++;
    if (home < longBin) members_[home] |= std::exchange(members_[bin], 0);
  }
}

GraftStatus Bins::list(RowSample rows)
{
  DeviceArray<BinCounts> taken;
  BinCounts              places = {};
  size_t                 listed = 0;

  total_    = rows.count;
  unlisted_ = noBin;
  for (int bin = 0; bin < noBin; bin++) {
    firsts_.of[bin] = listed;
    if (rows.stride == 1 && 4 * count(bin) > 3 * total_) unlisted_ = bin;
    for (int member = 0; member < noBin && bin != unlisted_; member++) {
      if (members_[bin] >> member & 1) places.of[member] = std::exchange(listed, listed + counts_.of[member]);
    }
  }
  GraftTry(list_.allocate(listed));
  if (listed == 0) return GRAFT_OK;
  GraftTry(taken.allocateZeroed(1));
  return launchThreads(listKernel, rows.count, rows, binOf_.get(), members_[unlisted_] | 1U << noBin, places, taken.get(), list_.get());
}

RowSet Bins::rows(int bin) const
{
  if (bin == unlisted_) return {total_, nullptr, count(bin) == total_ ? nullptr : binOf_.get(), bin, members_[bin]};
  return {count(bin), list_.get() + firsts_.of[bin], nullptr, bin, members_[bin]};
}

// The longest rows start first. Merges depend on the cache, which shrinks where other kernels take shared memory; so if there are enough to
// fill the card, they run alone.
GraftStatus Bins::launchEach(const std::function<GraftStatus(RowSet)> &launchBin) const
{
  const bool mergesAlone      = count(mergeBin) > blocksToFillCard() * blockThreads;
  int        filled[binCount] = {}, jobs = 0;

  for (int bin = crowdedBin; bin >= firstShortBin; bin--) {
    if (count(bin) > 0) filled[jobs++] = bin;
  }
  for (int bin = crowdedBin + 1; bin < noBin; bin++) {
    if (count(bin) > 0 && !(mergesAlone && bin == mergeBin)) filled[jobs++] = bin;
  }
  GraftTry(streams::abreast(jobs, [&](int job) { return launchBin(rows(filled[job])); }));
  return mergesAlone ? launchBin(rows(mergeBin)) : GRAFT_OK;
}

} // namespace graft
