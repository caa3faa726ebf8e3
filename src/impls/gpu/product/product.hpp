// C = A B, row by row. The symbolic phase collects each row's columns in a hash table or a bitmap and sorts them. The numeric phase
// finds each product's place in the known row, and adds in the order of A's entries, so it needs no floating-point atomics.
#pragma once

#include "impls/gpu/product/bins.hpp"

namespace graft
{

struct Factors {
  GraftCsr a, b;
};

// How the kernels of one product work.
struct Method {
  Probing probing;
  int     lanesPerRowOfB;
};

// The lanes that a short row gets: enough for a row of B, and for its share of the table.
constexpr int narrowestGroup = 4;

template <int rowCapacity, int lanes, int mostPerLane>
struct Shape {
  static constexpr int capacity = rowCapacity;
  static constexpr int width    = std::min({std::max(lanes, capacity / mostPerLane), capacity, narrowestWave});
};

// Calls function(Shape) for a short bin.
template <int mostPerLane, class Function>
GraftStatus withShape(int bin, Method method, Function function)
{
  constexpr int widthCount = log2Up(narrowestWave / narrowestGroup) + 1;

  return withConstant<shortBinCount * widthCount>(bin * widthCount + log2Up(method.lanesPerRowOfB / narrowestGroup), [&](auto constant) {
    constexpr int choice = decltype(constant)::value;

    return function(Shape<(smallestCapacity << choice / widthCount), (narrowestGroup << choice % widthCount), mostPerLane>());
  });
}

// A group for each visit, in blocks small enough that several fit a multiprocessor.
inline LaunchShape groupsShape(size_t visits, int width, size_t bytesPerGroup)
{
  constexpr size_t comfortableBytes = 24 << 10;
  int              threads          = blockThreads / 2;

  while (threads > card().waveWidth && threads / width * bytesPerGroup > comfortableBytes) threads /= 2;
  return {divideUp(visits, threads / width), threads, threads / width * bytesPerGroup};
}

// Where the symbolic kernels leave a row: its count, and its sorted columns if there is room for them.
struct Sink {
  static constexpr GraftInt overflowed = -1; // the count of a row whose table was too small

  GraftInt       *counts; // optional
  const GraftInt *starts; // of the rooms, in units; optional
  int             unit;
  size_t          capacity;
  GraftInt       *columns;

  __device__ __forceinline__ GraftInt *roomFor(GraftInt row, GraftInt count) const
  {
    if (!starts) return nullptr;
    const size_t first = size_t(starts[row]) * unit, end = first + count;

    return end <= size_t(starts[row + 1]) * unit && end <= capacity ? columns + first : nullptr;
  }
};

// short_columns.cpp
GraftStatus collectShortRows(const Factors &, Method, RowSet, const Sink &);

// long_columns.cpp. bounds[row] is at least the row's count. Huge rows need scratch memory, of which each block takes one share.
struct Scratch {
  size_t shares, bytesPerShare;
  char  *memory;
};

// A row with a larger bound is huge, unless all of B's columns fit a bitmap in shared memory.
GraftInt    largestSharedBound(const GraftCsr &b);
size_t      scratchBytesPerShare(const GraftCsr &b, GraftInt largestBound);
GraftStatus collectLongRows(const Factors &, Method, RowSet, const GraftInt *bounds, Scratch, const Sink &);

// short_values.cpp
GraftStatus sumShortRows(const Factors &, Method, RowSet, const GraftCsr &c);
GraftStatus copySingleRows(const Factors &, Method, RowSet, const GraftCsr &c);

// long_values.cpp. A long row is cut by columns into segments, which are independent.
struct Segment {
  GraftInt first, length; // in C's entries
  GraftInt firstOfA, endOfA;
  bool     hasCutBelow, hasCutAbove;
  size_t   cuts; // where its lower cuts begin: for each entry of A, the first entry of B's row that reaches the segment
};

class Segments {
public:
  GraftStatus build(const Factors &, RowSet, const GraftCsr &c, size_t spareBytes);
  GraftStatus sum(const Factors &, const GraftCsr &c) const;

private:
  size_t                count_ = 0;
  DeviceArray<Segment>  list_;
  DeviceArray<GraftInt> cuts_;
};

// pattern.cpp. As the table's symbolic slot, but for the plan.
GraftStatus findPattern(const Factors &, const GraftProductOptions &, GraftCsr *c, GraftProductSize *, Method *);

} // namespace graft
