// The device-wide scan and sort, against the standard library's.
#include "check.hpp"

#include <algorithm>
#include <numeric>

namespace graft::test
{
namespace
{

constexpr size_t lengths[] = {0, 1, 65, 100003};

void scansMatchTheHost()
{
  for (const size_t n : lengths) {
    const auto                  counts = tabulate<GraftInt>(n, [](size_t k) { return scramble(k) % 100; });
    const DeviceArray<GraftInt> in(counts), out(n);
    std::vector<GraftInt>       sums(n);

    std::exclusive_scan(counts.begin(), counts.end(), sums.begin(), GraftInt(0));
    CHECK_OK(primitives.exclusiveScan(n, in.data(), out.data()));
    CHECK_OK(primitives.exclusiveScan(n, in.data(), in.data()));
    CHECK(out.download() == sums);
    CHECK(in.download() == sums);
  }
}

void sortsAreStableOnTheLowBits()
{
  for (const size_t n : lengths) {
    for (const int bits : {0, 3, 13, 41, 64}) {
      const uint64_t              mask  = bits == 64 ? ~uint64_t(0) : (uint64_t(1) << bits) - 1;
      auto                        order = tabulate<GraftInt>(n, [](size_t k) { return k; });
      const DeviceArray<uint64_t> keys(tabulate<uint64_t>(n, scramble)), sortedKeys(n);
      const DeviceArray<GraftInt> values(order), sortedValues(n);

      std::stable_sort(order.begin(), order.end(), [=](GraftInt a, GraftInt b) { return (scramble(a) & mask) < (scramble(b) & mask); });
      CHECK_OK(primitives.sortPairs(n, bits, keys.data(), values.data(), sortedKeys.data(), sortedValues.data()));
      CHECK(sortedValues.download() == order);
      CHECK(sortedKeys.download() == tabulate<uint64_t>(n, [&](size_t k) { return scramble(order[k]); }));
    }
  }
}

} // namespace

Tests primitiveTests()
{
  return {
      {"scans match the host", scansMatchTheHost},
      {"sorts are stable on the low bits", sortsAreStableOnTheLowBits},
  };
}

} // namespace graft::test
