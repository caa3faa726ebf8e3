// Rows of C that come from a few short rows of B. One thread merges those, which gives the columns in order with no table and no sort.
#include "impls/gpu/product/walk.hpp"

namespace graft
{
namespace
{

constexpr int mergeThreads = 128, fewWays = 5;

// Longer chunks write fewer parts of sectors, but leave less cache for the rows of B. The buffer's rooms begin with a sector.
constexpr int chunkOfColumns = 8, chunkOfValues = 16;

template <bool withValues, int ways>
class Merge {
public:
  __device__ __forceinline__ Merge(const Factors &f, GraftInt firstOfA, GraftInt endOfA) : b_(f.b)
  {
#pragma unroll
    for (int w = 0; w < ways; w++) {
      const Branch<withValues> branch = loadBranch<withValues>(f, size_t(firstOfA) + w, endOfA);

      if constexpr (withValues) factors_[w] = branch.factor;
      next_[w] = branch.first;
      end_[w]  = branch.first + branch.length;
    }
#pragma unroll
    for (int w = 0; w < ways; w++) advance(w, true);
    findLowest();
  }

  __device__ __forceinline__ bool isDone() const
  {
    return lowest_ == emptySlot;
  }

  // The next column, or its value.
  __device__ __forceinline__ auto take()
  {
    const Key                    column = lowest_;
    [[maybe_unused]] GraftScalar sum    = 0;

#pragma unroll
    for (int w = 0; w < ways; w++) {
      const bool has = heads_[w] == column;

      if (withValues && has) sum = sum + factors_[w] * values_[w];
      advance(w, has);
    }
    findLowest();
    if constexpr (withValues) return sum;
    else return GraftInt(column);
  }

private:
  // The tests are flat so that they become predicates. Nested ones become branches, at which the lanes part.
  __device__ __forceinline__ void advance(int w, bool moves)
  {
    const bool hasMore = next_[w] < end_[w], loads = moves && hasMore;

    if (moves) heads_[w] = emptySlot;
    if (loads) heads_[w] = Key(b_.indices[next_[w]]);
    if (loads && withValues) values_[w] = b_.values[next_[w]];
    if (loads) next_[w]++;
  }

  __device__ __forceinline__ void findLowest()
  {
    lowest_ = heads_[0];
#pragma unroll
    for (int w = 1; w < ways; w++) lowest_ = min(lowest_, heads_[w]);
  }

  const GraftCsr &b_;
  GraftInt        next_[ways], end_[ways];
  Key             heads_[ways], lowest_;
  GraftScalar     factors_[ways] = {}, values_[ways] = {}; // of A, and of the heads
};

// Each thread makes a chunk of its row in shared memory, and then the lanes of a group write each of their chunks together.
// Returns the length of the row, of which only what has room is written.
template <int chunk, class T, class Source>
__device__ __forceinline__ int drain(Source source, T *out, int room)
{
  const Group group(chunk);
  auto       *chunks = dynamicShared<T[chunk + 1]>() + (threadIdx.x - group.lane());
  int         length = 0;

  for (int done = 0; team().ballot(!source.isDone()); done += chunk) {
#pragma unroll 1
    for (; length < done + chunk && !source.isDone(); length++) chunks[group.lane()][length - done] = source.take();
    const int writable = min(length, room) - done;

    if (!team().ballot(writable > 0)) continue;
    team().sync();
#pragma unroll
    for (int owner = 0; owner < chunk; owner++) {
      const int lane = team().lane() - group.lane() + owner;
      T        *to   = team().shuffle(out, lane);

      if (group.lane() < team().shuffle(writable, lane)) to[done + group.lane()] = chunks[owner][group.lane()];
    }
    team().sync();
  }
  return length;
}

// A step costs as much as there are ways, so a team takes no more than it needs.
template <bool withValues, int chunk, class T>
__device__ __forceinline__ int mergeRow(const Factors &f, GraftInt row, T *out, int room)
{
  const GraftInt first = row < 0 ? 0 : f.a.starts[row], end = row < 0 ? 0 : f.a.starts[row + 1];

  if (!team().ballot(end - first > fewWays)) return drain<chunk>(Merge<withValues, fewWays>(f, first, end), out, room);
  return drain<chunk>(Merge<withValues, mergeWays>(f, first, end), out, room);
}

__global__ void __launch_bounds__(mergeThreads) mergeColumnsKernel(Factors f, RowSet rows, Sink sink)
{
  const GraftInt   row    = rows[threadInGrid()];
  const Sink::Room room   = row < 0 ? Sink::Room{} : sink.roomOf(row);
  const int        length = mergeRow<false, chunkOfColumns>(f, row, room.columns, int(min(room.size, size_t(longestMerged))));

  if (row >= 0 && sink.counts) sink.counts[row] = length;
}

__global__ void __launch_bounds__(mergeThreads) mergeValuesKernel(Factors f, RowSet rows, GraftCsr c)
{
  const GraftInt row = rows[threadInGrid()];

  mergeRow<true, chunkOfValues>(f, row, c.values + (row < 0 ? 0 : c.starts[row]), longestMerged);
}

template <int chunk, class T>
LaunchShape mergeShape(RowSet rows)
{
  return {divideUp(rows.visits, mergeThreads), mergeThreads, sizeof(T[chunk + 1]) * mergeThreads};
}

} // namespace

GraftStatus mergeColumns(const Factors &f, RowSet rows, const Sink &sink)
{
  return launch(mergeColumnsKernel, mergeShape<chunkOfColumns, GraftInt>(rows), f, rows, sink);
}

GraftStatus mergeValues(const Factors &f, RowSet rows, const GraftCsr &c)
{
  return launch(mergeValuesKernel, mergeShape<chunkOfValues, GraftScalar>(rows), f, rows, c);
}

} // namespace graft
