// C = A B, row by row. The symbolic phase collects each row's columns by a merge, or in a hash table or a bitmap. The numeric phase
// finds each product's place in the known row, and adds in the order of A's entries, so it needs no floating-point atomics.
#pragma once

#include "impls/gpu/product/bins.hpp"

namespace graft
{

struct Factors {
  GraftCsr a, b;
  int      maskBits = 0; // if not zero, the columns of b and of the product are tiles: see column_tiles.hpp
};

inline size_t bytesOf(const GraftCsr &a)
{
  return size_t(a.entries) * (sizeof(GraftInt) + sizeof(GraftScalar)) + size_t(a.rows) * sizeof(GraftInt);
}

inline void releasePattern(const GraftCsr &a)
{
  runtimeOps.release(a.starts);
  runtimeOps.release(a.indices);
}

// Whether methods that take work space of their own are welcome.
inline bool hasAmpleSpace(const GraftProductOptions &options)
{
  return options.work_bytes == SIZE_MAX && options.counting != GRAFT_COUNT_EXACT;
}

// How the kernels of one product work.
struct Method {
  Probing probing;
  int     lanesPerRowOfB;
};

// The lanes that a short row gets: enough for a row of B, and for its share of the table.
constexpr int narrowestGroup = 4;

inline int widthFor(size_t items)
{
  return std::max(1 << log2Up(std::min<size_t>(items, narrowestWave)), narrowestGroup);
}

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

  struct Room {
    GraftInt *columns;
    size_t    size;
  };

  __device__ __forceinline__ Room roomOf(GraftInt row) const
  {
    if (!starts) return {};
    const size_t first = size_t(starts[row]) * unit, end = min(size_t(starts[row + 1]) * unit, capacity);

    return first <= end ? Room{columns + first, end - first} : Room{};
  }

  __device__ __forceinline__ GraftInt *roomFor(GraftInt row, GraftInt count) const
  {
    const Room room = roomOf(row);

    return size_t(count) <= room.size ? room.columns : nullptr;
  }
};

// merge.cpp, for rows of A with at most `mergeWays` entries, and of C with at most `longestMerged`.
constexpr int mergeWays = 8;

GraftStatus mergeColumns(const Factors &, RowSet, const Sink &);
GraftStatus mergeValues(const Factors &, RowSet, const GraftCsr &c);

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

// A crowded row takes a bitmap over all of B's columns.
size_t      bitmapBytes(const GraftCsr &b);
GraftStatus collectCrowdedRows(const Factors &, RowSet, size_t rowsAtOnce, const Sink &);

// short_values.cpp
GraftStatus sumShortRows(const Factors &, Method, RowSet, const GraftCsr &c);
GraftStatus copySingleRows(const Factors &, Method, RowSet, const GraftCsr &c);

// pattern.cpp. As the table's symbolic slot, but for the plan.
GraftStatus findPattern(const Factors &, const GraftProductOptions &, GraftCsr *c, GraftProductSize *, Method *);

} // namespace graft
