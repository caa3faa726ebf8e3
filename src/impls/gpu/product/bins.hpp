// Rows sorted into bins by the room that they need, so that each bin gets a kernel of the right size.
#pragma once

#include <algorithm>
#include <functional>

#include "impls/gpu/post.hpp"
#include "impls/gpu/product/hashing.hpp"

namespace graft
{

// A short row goes to a group of lanes, and a long one to a block. Short bins double in capacity.
constexpr int smallestCapacity = 16, shortBinCount = 6, largestCapacity = smallestCapacity << (shortBinCount - 1);

enum Bin : int {
  firstShortBin,
  longBin = shortBinCount,
  hugeBin,    // long, and in need of a table in global memory
  crowdedBin, // from so many entries of A that blocks must share them
  mergeBin,   // from a few short rows of B
  singleBin,  // a scaled copy of one row of B
  noBin,
  binCount
};

using BinMask = unsigned;

// The longest row of C in the bin for merges.
constexpr int longestMerged = 64;

GRAFT_ANYWHERE constexpr int binOfLength(GraftInt length)
{
  int bin = firstShortBin;

  while (bin < longBin && length > smallestCapacity << bin) bin++;
  return bin;
}

// The rows of a bin. One that has most rows is not listed: its kernel visits all rows and passes over the others.
struct RowSet {
  size_t          visits;
  const GraftInt *list;
  const uint8_t  *binOf;
  int             bin;
  BinMask         members; // the bin, and those that have joined it

  // Negative if there is none.
  __device__ __forceinline__ GraftInt operator[](size_t k) const
  {
    if (k >= visits) return -1;
    if (list) return list[k];
    return !binOf || members >> binOf[k] & 1 ? GraftInt(k) : -1;
  }
};

// All rows, or one from each run of `stride`, at a place that does not fall in step with a grid.
struct RowSample {
  size_t count;
  size_t stride = 1;

  __device__ GraftInt operator[](size_t k) const
  {
    return GraftInt(stride == 1 ? k : k * stride + (k * 0x9e3779b97f4a7c15U >> 33) % stride);
  }
};

struct BinCounts {
  unsigned long long of[binCount];
};

inline size_t blocksToFillCard()
{
  return size_t(card().multiprocessors) * 8;
}

// Enough blocks to fill the card, for kernels that loop over their items so as to make few atomic additions.
inline LaunchShape loopingShape(size_t items)
{
  return {std::clamp<size_t>(divideUp(items, blockThreads), 1, blocksToFillCard()), blockThreads};
}

// The blocks that each of so many rows gets, when together they are to fill the card.
inline unsigned partsOfCrowded(size_t rows)
{
  return unsigned(divideUp(blocksToFillCard(), rows));
}

__device__ __forceinline__ size_t threadsInGrid()
{
  return size_t(gridDim.x) * blockDim.x;
}

// By all lanes of a wave.
__device__ __forceinline__ void addToTotal(unsigned long long *total, unsigned long long mine)
{
  const Group group(narrowestWave);

  mine = sumGroup(group, mine);
  if (group.lane() == 0 && mine > 0) atomicAdd(total, mine);
}

// Launches a looping kernel whose last parameter receives totals, and returns them.
template <class Result, class Kernel, class... Arguments>
GraftStatus launchForTotals(Result *result, Kernel kernel, size_t items, Arguments... arguments)
{
  DeviceArray<Result> onDevice;

  GraftTry(onDevice.allocateZeroed(1));
  GraftTry(launch(kernel, loopingShape(items), arguments..., onDevice.get()));
  return fetch(onDevice.get(), result);
}

template <class Classify>
__global__ void classifyKernel(RowSample rows, Classify classify, uint8_t *binOf, BinCounts *counts)
{
  __shared__ unsigned inBlock[binCount];

  if (threadIdx.x < binCount) inBlock[threadIdx.x] = 0;
  __syncthreads();
  for (size_t k = threadInGrid(); k < rows.count; k += threadsInGrid()) {
    const int bin = classify(rows[k]);

    binOf[k] = uint8_t(bin);
    atomicAdd(&inBlock[bin], 1U);
  }
  __syncthreads();
  if (threadIdx.x < binCount && inBlock[threadIdx.x] > 0) atomicAdd(&counts->of[threadIdx.x], inBlock[threadIdx.x] + 0ULL);
}

class Bins {
public:
  static constexpr size_t bytesPerRow = sizeof(uint8_t) + sizeof(GraftInt);

  template <class Classify>
  GraftStatus build(RowSample rows, Classify classify)
  {
    GraftTry(binOf_.allocate(rows.count));
    GraftTry(launchForTotals(&counts_, classifyKernel<Classify>, rows.count, rows, classify, binOf_.get()));
    joinRareBins();
    return list(rows);
  }

  size_t count(int bin) const;
  RowSet rows(int bin) const;

  // For each bin that has rows. The kernels overlap, so only the call for crowded rows may do more than launch one.
  GraftStatus launchEach(const std::function<GraftStatus(RowSet)> &launchBin) const;

private:
  void        joinRareBins();
  GraftStatus list(RowSample);

  BinCounts             counts_ = {}, firsts_ = {};
  BinMask               members_[binCount] = {};
  int                   unlisted_          = noBin;
  size_t                total_             = 0;
  DeviceArray<uint8_t>  binOf_;
  DeviceArray<GraftInt> list_;
};

} // namespace graft
