// Scans and sorts by CUB, under CUDA or HIP.
#include "impls/gpu/workspace.hpp"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

namespace graft
{
namespace
{

GraftStatus exclusiveScan(size_t n, const GraftInt *in, GraftInt *out)
{
  if (n == 0) return GRAFT_OK;
  return native::runWithWorkSpace("scan", [=](void *work, size_t &bytes, cudaStream_t stream) {
    return native::fromCuda(cub::DeviceScan::ExclusiveSum(work, bytes, in, out, n, stream));
  });
}

// Sorting to and fro between the inputs and the outputs needs no third pair of arrays.
GraftStatus sortPairs(size_t n, int bits, uint64_t *keys, GraftInt *values, uint64_t *sortedKeys, GraftInt *sortedValues)
{
  cub::DoubleBuffer<uint64_t> keyArrays(keys, sortedKeys);
  cub::DoubleBuffer<GraftInt> valueArrays(values, sortedValues);

  if (n == 0) return GRAFT_OK;
  if (bits > 0) {
    GraftTry(native::runWithWorkSpace("sort", [&](void *work, size_t &bytes, cudaStream_t stream) {
      return native::fromCuda(cub::DeviceRadixSort::SortPairs(work, bytes, keyArrays, valueArrays, n, 0, bits, stream));
    }));
  }
  GraftTry(runtimeOps.copy(sortedKeys, keyArrays.Current(), n * sizeof(*keys)));
  return runtimeOps.copy(sortedValues, valueArrays.Current(), n * sizeof(*values));
}

} // namespace

PrimitiveOps primitives = {exclusiveScan, sortPairs};

} // namespace graft
