// The columns of short rows: a group of lanes gathers them in a hash table, packs them, and sorts them in its registers.
#include "impls/gpu/product/group_walk.hpp"

namespace graft
{
namespace
{

constexpr int mostKeysPerLane = 16;

template <int width, int capacity>
struct Workbench {
  Branch<false> staged[width];
  Key           table[2 * capacity];
  Key           padding[width % narrowestWave + 2]; // keeps the groups of a wave on different banks
};

// Moves the keys to the front of the table, and returns their count.
template <int width, int slots>
__device__ __forceinline__ int pack(Key *table)
{
  const int      lane  = Group(width).lane();
  const unsigned mine  = (~0U >> (narrowestWave - width)) << (team().lane() - lane);
  const unsigned below = mine & ((1U << team().lane()) - 1);
  int            count = 0;

#pragma unroll 8
  for (int slot = 0; slot < slots; slot += width) {
    const Key  key   = table[slot + lane];
    const auto taken = unsigned(team().ballot(key != emptySlot));

    team().sync();
    if (key != emptySlot) table[count + __popc(taken & below)] = key;
    count += __popc(taken & mine);
  }
  team().sync();
  return count;
}

__device__ __forceinline__ void order(Key &low, Key &high)
{
  const Key smaller = min(low, high);

  high = max(low, high);
  low  = smaller;
}

// Compares each key with the one whose number differs by `mask`. Lane l holds the keys numbered from l * perLane.
template <int width, int perLane, int mask>
__device__ __forceinline__ void compareAndSwap(Key (&keys)[perLane])
{
  if constexpr (mask < perLane) {
#pragma unroll
    for (int k = 0; k < perLane; k++) {
      if (k < (k ^ mask)) order(keys[k], keys[k ^ mask]);
    }
  } else {
    const Group group(width);
    const bool  isLow = group.lane() < (group.lane() ^ mask / perLane);
    Key         others[perLane];

#pragma unroll
    for (int k = 0; k < perLane; k++) others[k] = team().shuffleXor(keys[k ^ mask % perLane], mask / perLane);
#pragma unroll
    for (int k = 0; k < perLane; k++) keys[k] = isLow ? min(keys[k], others[k]) : max(keys[k], others[k]);
  }
}

// A bitonic network in which every comparison ascends: two sorted runs are first compared as mirror images.
template <int width, int perLane, int run = 2, int mask = 1>
__device__ __forceinline__ void sortKeys(Key (&keys)[perLane])
{
  constexpr int nextMask = mask == run - 1 ? run / 4 : mask / 2;

  compareAndSwap<width, perLane, mask>(keys);
  if constexpr (nextMask > 0) sortKeys<width, perLane, run, nextMask>(keys);
  else if constexpr (run < width * perLane) sortKeys<width, perLane, 2 * run, 2 * run - 1>(keys);
}

template <int width, int capacity>
__device__ __forceinline__ void writeSorted(Key *table, int count, GraftInt *out)
{
  constexpr int perLane = capacity / width;
  const Group   group(width);
  Key           keys[perLane];

#pragma unroll
  for (int k = 0; k < perLane; k++) keys[k] = k * width + group.lane() < count ? table[k * width + group.lane()] : emptySlot;
  sortKeys<width>(keys);
  team().sync();
#pragma unroll
  for (int k = 0; k < perLane; k++) table[group.lane() * (perLane + 1) + k] = keys[k];
  team().sync();
  for (int k = group.lane(); k < count; k += width) out[k] = GraftInt(table[k + k / perLane]);
}

template <int width, int capacity, bool isTiled>
__global__ void __launch_bounds__(blockThreads) shortColumnsKernel(Factors f, Probing probing, RowSet rows, Sink sink)
{
  constexpr int  slots = 2 * capacity, bits = log2Up(slots);
  const Group    group(width);
  const GraftInt row = rows[threadInGrid() / width];

  if (!team().ballot(row >= 0)) return;
  auto                   &bench = dynamicShared<Workbench<width, capacity>>()[threadIdx.x / width];
  GroupWalk<false, width> walk(f, row);
  ColumnSet               set(bench.table, bits, probing, isTiled ? f.maskBits : 0);

#pragma unroll
  for (int slot = 0; slot < slots; slot += width) bench.table[slot + group.lane()] = emptySlot;
  walk.run(f, bench.staged, set);
  const int count = pack<width, slots>(bench.table); // a full table is over capacity too

  if (row >= 0 && sink.counts && group.lane() == 0) sink.counts[row] = count <= capacity ? count : Sink::overflowed;
  GraftInt *out = row >= 0 && count <= capacity ? sink.roomFor(row, count) : nullptr;

  if (team().ballot(out)) writeSorted<width, capacity>(bench.table, out ? count : 0, out);
}

} // namespace

GraftStatus collectShortRows(const Factors &f, Method method, RowSet rows, const Sink &sink)
{
  return withShape<mostKeysPerLane>(rows.bin, method, [&](auto shape) {
    constexpr int width = decltype(shape)::width, capacity = decltype(shape)::capacity;
    const auto    kernel = f.maskBits > 0 ? shortColumnsKernel<width, capacity, true> : shortColumnsKernel<width, capacity, false>;

    return launch(kernel, groupsShape(rows.visits, width, sizeof(Workbench<width, capacity>)), f, method.probing, rows, sink);
  });
}

} // namespace graft
