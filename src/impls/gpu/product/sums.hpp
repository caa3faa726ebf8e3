// The sums of a known row of C, or of a segment of one, in shared memory.
//
// A product finds its place in a complete search tree of the row's columns, stored level by level so that lanes seldom meet in a bank.
// Unlike a hash table, the tree costs next to nothing to build, and all lanes take equally long to search it.
#pragma once

#include "impls/gpu/product/hashing.hpp"

namespace graft
{

template <int capacity>
class RowSums {
public:
  // By all threads, and before a barrier.
  template <int threads>
  __device__ __forceinline__ void begin(int thread, const GraftInt *columns, int length)
  {
    constexpr int batch = capacity / threads < 8 ? capacity / threads : 8;

#pragma unroll 1
    for (int first = thread; first < capacity; first += batch * threads) {
      Key loaded[batch];

#pragma unroll
      for (int j = 0; j < batch; j++)
        loaded[j] = first + j * threads < length ? Key(loadOnce(columns + first + size_t(j) * threads)) : emptySlot;
#pragma unroll
      for (int j = 0; j < batch; j++) {
        nodes_[nodeOf(first + j * threads)] = loaded[j];
        sums_[first + j * threads]          = 0;
      }
    }
  }

  // Among the places below a node of that level. A column that is not in the row gets any.
  template <int firstLevel = 0>
  __device__ __forceinline__ int find(GraftInt column, unsigned firstNode = 1) const
  {
    constexpr int levels = log2Up(capacity);
    unsigned      offset = firstNode * sizeof(Key); // in bytes

#pragma unroll
    for (int level = firstLevel; level < levels; level++) {
      const Key node = *reinterpret_cast<const Key *>(reinterpret_cast<const char *>(nodes_) + offset);

      offset *= 2;
      if (node < Key(column)) offset += sizeof(Key);
    }
    return int(offset / sizeof(Key)) - capacity;
  }

  __device__ __forceinline__ Key node(int number) const
  {
    return nodes_[number];
  }

  __device__ __forceinline__ GraftScalar &operator[](int position)
  {
    return sums_[position];
  }

  template <int threads>
  __device__ __forceinline__ void write(int thread, GraftScalar *out, int length) const
  {
#pragma unroll
    for (int k = 0; k < capacity; k += threads) {
      if (k + thread < length) out[k + thread] = sums_[k + thread];
    }
  }

private:
  // The last position needs no node, and lands in the unused node 0.
  __device__ static int nodeOf(int position)
  {
    return (capacity + position + 1) >> __ffs(capacity + position + 1);
  }

  GraftScalar sums_[capacity];
  Key         nodes_[capacity];
};

// One thread's access to the sums, with the top of the tree in its registers, as reading shared memory is what bounds a search.
template <int capacity>
class HeldTop {
public:
  // After the barrier that follows begin().
  __device__ __forceinline__ explicit HeldTop(RowSums<capacity> &sums) : sums_(sums)
  {
#pragma unroll
    for (int k = 1; k < 1 << levels; k++) top_.nodes[k] = sums.node(k);
  }

  __device__ __forceinline__ int find(GraftInt column) const
  {
    Tree     tree = top_;
    unsigned node = 1;

#pragma unroll
    for (int level = 0; level < levels; level++) {
      const bool goesRight = tree.nodes[1] < Key(column);

      node = 2 * node + goesRight;
      tree.keepSubtree(goesRight);
    }
    return sums_.template find<levels>(column, node);
  }

  __device__ __forceinline__ GraftScalar &operator[](int position)
  {
    return sums_[position];
  }

private:
  static constexpr int levels = 3;

  // Registers cannot be indexed, so a descent moves the nodes instead.
  struct Tree {
    Key nodes[1 << levels];

    __device__ __forceinline__ void keepSubtree(bool right)
    {
#pragma unroll
      for (int level = 0; level + 1 < levels; level++) {
#pragma unroll
        for (int k = 1 << level; k < 2 << level; k++) nodes[k] = right ? nodes[k + (2 << level)] : nodes[k + (1 << level)];
      }
    }
  };

  RowSums<capacity> &sums_;
  Tree               top_ = {};
};

} // namespace graft
