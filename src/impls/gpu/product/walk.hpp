// Visiting the products of one row of A B, by a group of lanes or by a block.
//
// visit(column, value) is called once for each. With values, the visits come in the order of A's entries, with a barrier between two
// entries; the products of one entry have distinct columns, so a visit may add to its column's sum without atomics.
// locate(column) turns a column into whatever visit() wants instead. It runs ahead, outside that order.
#pragma once

#include "impls/gpu/product/product.hpp"

namespace graft
{

// Products that a thread loads before it uses the first.
constexpr int walkAhead = 4;

// An entry of A, and its row of B.
template <bool withValues>
struct Branch;

template <>
struct alignas(2 * sizeof(GraftInt)) Branch<false> {
  GraftInt first, length;

  __device__ GraftScalar times(const GraftCsr &, GraftInt) const { return 0; }
};

template <>
struct alignas(16) Branch<true> {
  GraftInt    first, length;
  GraftScalar factor;

  __device__ GraftScalar times(const GraftCsr &b, GraftInt e) const { return factor * b.values[e]; }
};

// Empty from `end` on.
template <bool withValues>
__device__ __forceinline__ Branch<withValues> loadBranch(const Factors &f, size_t e, GraftInt end)
{
  Branch<withValues> branch = {};

  if (e >= size_t(end)) return branch;
  const GraftInt k = f.a.indices[e];

  if constexpr (withValues) branch.factor = f.a.values[e];
  branch.first  = f.b.starts[k];
  branch.length = f.b.starts[k + 1] - branch.first;
  return branch;
}

// The lanes lie across one row of B at a time. Constructing this starts the loads, which other work may then overlap.
template <bool withValues, int width>
class GroupWalk {
public:
  __device__ __forceinline__ GroupWalk(const Factors &f, GraftInt row)
      : next_(f.a.starts[row]), end_(f.a.starts[row + 1]), mine_(loadBranch<withValues>(f, size_t(next_) + Group(width).lane(), end_))
  {
  }

  // `staged` has a branch for each lane, in shared memory.
  template <class Locate, class Visit>
  __device__ __forceinline__ void run(const Factors &f, Branch<withValues> *staged, Locate locate, Visit visit)
  {
    const Group group(width);

    while (next_ < end_) {
      const int count = end_ - next_ < width ? int(end_ - next_) : width;

      staged[group.lane()] = mine_;
      next_ += count;
      mine_ = loadBranch<withValues>(f, size_t(next_) + group.lane(), end_);
      group.sync();
      visitStaged(f.b, staged, count, locate, visit);
      group.sync();
    }
  }

private:
  template <class Locate, class Visit>
  __device__ __forceinline__ static void visitStaged(const GraftCsr &b, const Branch<withValues> *staged, int count, Locate locate,
                                                     Visit visit)
  {
    const Group group(width);
    GraftInt    passed = 0; // entries of the present row of B

    for (int j = 0; j < count;) {
      GraftInt    columns[walkAhead];
      GraftScalar factors[walkAhead] = {}, values[walkAhead] = {};

#pragma unroll
      for (int ahead = 0; ahead < walkAhead; ahead++) {
        const Branch<withValues> branch = staged[j < count ? j : 0];
        const GraftInt           left   = j < count ? branch.length - passed : 0;
        const size_t             e      = size_t(branch.first + passed) + group.lane();

        columns[ahead] = group.lane() < left ? b.indices[e] : -1;
        if constexpr (withValues) {
          if (group.lane() < left) values[ahead] = b.values[e];
          factors[ahead] = branch.factor;
        }
        passed = left > width ? passed + width : 0;
        j += left <= width;
      }
#pragma unroll
      for (int ahead = 0; ahead < walkAhead; ahead++) {
        if (columns[ahead] >= 0) visit(locate(columns[ahead]), factors[ahead] * values[ahead]);
        if (withValues) group.sync();
      }
    }
  }

  GraftInt           next_, end_;
  Branch<withValues> mine_;
};

constexpr int groupsPerBlock = blockThreads / narrowestWave;

template <class T>
__device__ __forceinline__ T scanGroup(Group group, T value)
{
#pragma unroll
  for (int distance = 1; distance < group.width(); distance *= 2) {
    const T before = group.shuffleUp(value, distance);

    if (group.lane() >= distance) value = value + before;
  }
  return value;
}

// The sum up to and including this thread. `ofGroups` is in shared memory, and free again after the caller's next barrier.
template <class T>
__device__ __forceinline__ T scanBlock(T value, T ofGroups[], T *total)
{
  const Group group(narrowestWave);
  const int   mine = int(threadIdx.x) / narrowestWave;

  value = scanGroup(group, value);
  if (group.lane() == narrowestWave - 1) ofGroups[mine] = value;
  __syncthreads();
  *total = T{};
#pragma unroll
  for (int g = 0; g < groupsPerBlock; g++) {
    if (g == mine) value = value + *total;
    *total = *total + ofGroups[g];
  }
  return value;
}

// The threads take consecutive products, whatever the lengths of B's rows. An object of this class is in shared memory.
template <bool withValues>
class BlockWalk {
public:
  // narrow(branch) may shorten a branch before it is walked.
  template <class Narrow, class Locate, class Visit>
  __device__ __forceinline__ void run(const Factors &f, GraftInt row, Narrow narrow, Locate locate, Visit visit)
  {
    const GraftInt end = f.a.starts[row + 1];

    for (size_t next = f.a.starts[row]; next < size_t(end); next += blockThreads) {
      const Tally total = stage(narrow(loadBranch<withValues>(f, next + threadIdx.x, end)));

      visitStaged(f.b, total, locate, visit);
      __syncthreads();
    }
  }

private:
  struct Tally {
    GraftInt products;
    int      branches;

    __device__ Tally operator+(Tally other) const { return {products + other.products, branches + other.branches}; }
  };

  // Keeps the branches that have products. In each, `first` becomes the distance from a product's number to its entry in B.
  __device__ __forceinline__ Tally stage(Branch<withValues> branch)
  {
    Tally       total;
    const Tally upToMine = scanBlock(Tally{branch.length, branch.length > 0}, ofGroups_, &total);

    if (branch.length > 0) {
      branch.first -= upToMine.products - branch.length;
      staged_[upToMine.branches - 1] = branch;
      ends_[upToMine.branches - 1]   = upToMine.products;
    }
    __syncthreads();
    return total;
  }

  template <class Locate, class Visit>
  __device__ __forceinline__ void visitStaged(const GraftCsr &b, Tally total, Locate locate, Visit visit)
  {
    int turn = 0, owner = 0;

    for (size_t done = 0; done < size_t(total.products); done += size_t(walkAhead) * blockThreads) {
      GraftInt    places[walkAhead] = {};
      GraftScalar values[walkAhead] = {};
      int         owners[walkAhead];

#pragma unroll
      for (int ahead = 0; ahead < walkAhead; ahead++) {
        const size_t p = done + size_t(ahead) * blockThreads + threadIdx.x;

        owners[ahead] = -1;
        if (p >= size_t(total.products)) continue;
        if (ends_[owner] <= GraftInt(p))
          owner = partitionPoint(owner + 1, total.branches - 1, [&](int j) { return ends_[j] <= GraftInt(p); });
        const Branch<withValues> branch = staged_[owner];

        owners[ahead] = owner;
        places[ahead] = b.indices[branch.first + GraftInt(p)];
        values[ahead] = branch.times(b, branch.first + GraftInt(p));
      }
#pragma unroll
      for (int ahead = 0; ahead < walkAhead; ahead++) {
        if (owners[ahead] >= 0) places[ahead] = locate(places[ahead]);
      }
#pragma unroll
      for (int ahead = 0; ahead < walkAhead; ahead++) {
        if (!withValues && owners[ahead] >= 0) visit(places[ahead], values[ahead]);
        for (; withValues && turn < total.branches; turn++) {
          if (owners[ahead] == turn) visit(places[ahead], values[ahead]);
          if (size_t(ends_[turn]) > done + size_t(ahead + 1) * blockThreads) break;
          __syncthreads();
        }
      }
    }
  }

  Branch<withValues> staged_[blockThreads];
  GraftInt           ends_[blockThreads];
  Tally              ofGroups_[groupsPerBlock];
};

struct Unchanged {
  template <class T>
  __device__ T operator()(T value) const
  {
    return value;
  }
};

} // namespace graft
