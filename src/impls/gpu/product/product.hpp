// C = A B, row by row. The symbolic phase collects each row's columns in a hash table or a bitmap and sorts them. The numeric phase
// looks each product's column up in the known row, and adds in the order of A's entries, so it needs no floating-point atomics.
#pragma once

#include "impls/gpu/product/bins.hpp"

namespace graft
{

struct Factors {
  GraftCsr a, b;
};

// How the kernels of one product work.
struct Method {
  GraftProbing probing;
  int          lanesPerRowOfB;
};

// The lanes that a short row gets: enough for a row of B, and for its share of the table.
constexpr int narrowestGroup = 4, mostColumnsPerLane = 16;

constexpr int groupWidth(int bin, int lanesPerRowOfB)
{
  const int capacity = smallestCapacity << bin;

  return std::clamp(lanesPerRowOfB, std::max(narrowestGroup, capacity / mostColumnsPerLane), std::min(capacity, narrowestWave));
}

// Calls function(std::integral_constant<int, width>).
template <class Function>
GraftStatus withGroupWidth(int width, Function function)
{
  return withConstant<log2Up(narrowestWave / narrowestGroup) + 1>(log2Up(width / narrowestGroup), [&](auto exponent) {
    return function(std::integral_constant<int, (narrowestGroup << decltype(exponent)::value)>());
  });
}

// A group for each visit, in blocks small enough that several fit a multiprocessor.
inline LaunchShape groupsShape(size_t visits, int width, size_t bytesPerGroup)
{
  constexpr size_t comfortableBytes = 24 << 10;
  int              threads          = blockThreads;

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
  GraftInt row, first; // its first entry in C
};

GraftStatus cutIntoSegments(RowSet, const GraftCsr &c, DeviceArray<Segment> &, size_t *count);
GraftStatus sumSegments(const Factors &, Method, size_t count, const Segment *, const GraftCsr &c);

// pattern.cpp. As the table's symbolic slot, but for the plan.
GraftStatus findPattern(const Factors &, const GraftProductOptions &, GraftCsr *c, GraftProductSize *, Method *);

} // namespace graft
