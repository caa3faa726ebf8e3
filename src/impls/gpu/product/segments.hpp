// A long row of C is cut by columns into segments, whose values are independent. segments.cpp plans them, and long_values.cpp sums them.
#pragma once

#include "impls/gpu/product/walk.hpp"

namespace graft
{

// A block adds one team at a time, so the speed comes from many small blocks at once.
constexpr int segmentLength = 2048, segmentThreads = 128;

struct Segment {
  GraftInt first, length;      // in C's entries
  GraftInt number, count;      // among those of its row
  GraftInt firstOfA, branches; // the entries of A that it visits; if `isListed`, a range of the list of visits
  bool     isListed;
  size_t   cuts; // where its lower cuts begin: for each entry of A, the first entry of B's row that reaches the segment

  __device__ bool hasCutBelow() const { return number > 0; }
  __device__ bool hasCutAbove() const { return number + 1 < count; }
};

// An entry of A, and the stretch of its row of B that falls in a segment.
struct Visit {
  GraftInt ofA, first, length;
};

// The first entry of a row of B that is at or beyond a segment's first column.
__device__ __forceinline__ GraftInt findCut(const GraftCsr &b, GraftInt first, GraftInt end, GraftInt column)
{
  return partitionPoint(first, end, [&](GraftInt e) { return b.indices[e] < column; });
}

template <bool withValues>
__device__ __forceinline__ Branch<withValues> findStretch(const GraftCsr &b, Branch<withValues> branch, const Segment &segment,
                                                          const GraftCsr &c)
{
  GraftInt end = branch.first + branch.length;

  if (segment.hasCutBelow()) branch.first = findCut(b, branch.first, end, c.indices[segment.first]);
  if (segment.hasCutAbove()) end = findCut(b, branch.first, end, c.indices[segment.first + segment.length]);
  branch.length = end - branch.first;
  return branch;
}

class Segments {
public:
  GraftStatus build(const Factors &, RowSet, const GraftCsr &c, size_t spareBytes);
  GraftStatus sum(const Factors &, const GraftCsr &c) const;

private:
  GraftStatus orderCrowded(const GraftCsr &c);
  GraftStatus listVisits(const Factors &, const GraftCsr &c, size_t branches, size_t spareBytes);

  size_t                count_ = 0, crowded_ = 0; // the segments of crowded rows come first, and keep no cuts
  DeviceArray<Segment>  list_;
  DeviceArray<GraftInt> order_; // in which the crowded ones run; optional
  DeviceArray<GraftInt> cuts_;
  DeviceArray<Visit>    visits_;
};

} // namespace graft
