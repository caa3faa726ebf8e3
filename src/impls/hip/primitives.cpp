// Scans and sorts by rocPRIM.
#include "impls/gpu/workspace.hpp"

#include <cstring> // rocPRIM 5 forgets it
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_scan.hpp>

namespace graft
{
namespace
{

GraftStatus exclusiveScan(size_t n, const GraftInt *in, GraftInt *out)
{
  if (n == 0) return GRAFT_OK;
  return native::runWithWorkSpace("scan", [=](void *work, size_t &bytes, hipStream_t stream) {
    return rocprim::exclusive_scan(work, bytes, in, out, GraftInt(0), n, rocprim::plus<GraftInt>(), stream);
  });
}

// Sorting to and fro between the inputs and the outputs needs no third pair of arrays.
GraftStatus sortPairs(size_t n, int bits, uint64_t *keys, GraftInt *values, uint64_t *sortedKeys, GraftInt *sortedValues)
{
  rocprim::double_buffer<uint64_t> keyArrays(keys, sortedKeys);
  rocprim::double_buffer<GraftInt> valueArrays(values, sortedValues);

  if (n == 0) return GRAFT_OK;
  if (bits > 0) {
    GraftTry(native::runWithWorkSpace("sort", [&](void *work, size_t &bytes, hipStream_t stream) {
      return rocprim::radix_sort_pairs(work, bytes, keyArrays, valueArrays, n, 0, bits, stream);
    }));
  }
  GraftTry(runtimeOps.copy(sortedKeys, keyArrays.current(), n * sizeof(*keys)));
  return runtimeOps.copy(sortedValues, valueArrays.current(), n * sizeof(*values));
}

} // namespace

PrimitiveOps primitives = {exclusiveScan, sortPairs};

} // namespace graft
