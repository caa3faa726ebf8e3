// Scans and sorts by the standard library, queued like kernels.
#include "impls/gpu/runtime.hpp"
#include "impls/sim/stream.hpp"

#include <algorithm>
#include <vector>

namespace graft
{
namespace
{

template <class... Entries>
bool areReachable(size_t n, const Entries *...arrays)
{
  return (sim::isReachable(arrays, n * sizeof(Entries)) && ...);
}

GraftStatus exclusiveScan(size_t n, const GraftInt *in, GraftInt *out)
{
  if (n == 0) return GRAFT_OK;
  if (!areReachable(n, in, out)) return fail(GRAFT_FAILED, "cannot scan %zu entries that are not within device memory", n);
  sim::enqueue([=] {
    uint64_t sum = 0; // it wraps, as on a card

    for (size_t k = 0; k < n; k++) {
      const GraftInt entry = in[k];

      out[k] = GraftInt(sum);
      sum += entry;
    }
  });
  return GRAFT_OK;
}

GraftStatus sortPairs(size_t n, int bits, uint64_t *keys, GraftInt *values, uint64_t *sortedKeys, GraftInt *sortedValues)
{
  if (n == 0) return GRAFT_OK;
  if (bits < 0 || bits > 64) return fail(GRAFT_FAILED, "cannot sort on %d bits", bits);
  if (keys == sortedKeys || values == sortedValues) return fail(GRAFT_FAILED, "cannot sort in place");
  if (!areReachable(n, keys, values, sortedKeys, sortedValues))
    return fail(GRAFT_FAILED, "cannot sort %zu entries that are not within device memory", n);
  sim::enqueue([=] {
    const uint64_t                           mask = bits == 64 ? ~uint64_t(0) : (uint64_t(1) << bits) - 1;
    std::vector<std::pair<uint64_t, size_t>> order(n);

    for (size_t k = 0; k < n; k++) order[k] = {keys[k] & mask, k};
    std::sort(order.begin(), order.end());
    for (size_t k = 0; k < n; k++) {
      sortedKeys[k]   = keys[order[k].second];
      sortedValues[k] = values[order[k].second];
    }
    sim::poison(keys, n * sizeof(*keys));
    sim::poison(values, n * sizeof(*values));
  });
  return GRAFT_OK;
}

} // namespace

PrimitiveOps primitives = {exclusiveScan, sortPairs};

} // namespace graft
