// What the symbolic phase knows about rows before it has their columns: bounds on their lengths, estimates, and totals.
#pragma once

#include "impls/gpu/product/product.hpp"

namespace graft
{

// A sum and a companion over all rows; each function below says what they mean.
struct Totals {
  unsigned long long sum, other;
};

// A row is crowded if it has more entries than this: more than its share, when A is dealt to all the blocks that a card can hold.
constexpr int mostCrowdedRows = 1024;

inline GraftInt crowdOf(const GraftCsr &a)
{
  return std::max<GraftInt>(a.entries / mostCrowdedRows + 1, 8 * blockThreads);
}

// A row of A with under two entries, or without products, gets its count and a bound of zero. Any other gets a bound on its count.
// The totals are the products and the largest bound.
GraftStatus findBounds(const Factors &, GraftInt *bounds, GraftInt *counts, Totals *, size_t *crowdedRows);

// The counts of sampled rows, in classes of similar bound. Without samples, a row is expected to reach its bound.
struct Estimator {
  struct Class {
    unsigned long long samples, sum, largest;
  };
  static constexpr int classCount = 128;

  Class *classes; // optional

  // Two to an octave.
  __device__ static int classOf(GraftInt bound)
  {
    const int top = 63 - __clzll(uint64_t(bound) | 2);

    return 2 * top + int(bound >> (top - 1) & 1);
  }

  __device__ Class    of(GraftInt bound) const { return classes ? classes[classOf(bound)] : Class{}; }
  __device__ GraftInt atMost(GraftInt bound) const { return of(bound).samples > 0 ? min(bound, GraftInt(of(bound).largest)) : bound; }
};

// Only rows whose bound is within the limit have been counted.
GraftStatus recordSamples(RowSample, GraftInt limit, const GraftInt *bounds, const GraftInt *counts, Estimator);

// Rooms are counted in units, so that their starts fit an index.
constexpr int roomUnit = 8;

// The totals are the units of all rooms, and the entries that the samples, or else the bounds, promise. `rooms` has a place past the last
// row.
GraftStatus sizeRooms(size_t rows, const GraftInt *bounds, Estimator, GraftInt *rooms, Totals *);

struct CountTotals {
  unsigned long long entries, longest;      // of the rows that have a count
  unsigned long long unwritten, overflowed; // rows that are not in the buffer, and those of them that have no count
};

GraftStatus sumCounts(size_t rows, const GraftInt *bounds, const Sink &buffer, CountTotals *);

// Copies the columns of rows that are in the buffer, or are one row of B, into C.
GraftStatus compact(const Factors &, const GraftInt *bounds, const Sink &buffer, size_t longest, const GraftCsr &c);

} // namespace graft
