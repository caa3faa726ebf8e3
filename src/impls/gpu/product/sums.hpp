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

  // The column must be in the row.
  __device__ __forceinline__ int find(GraftInt column) const
  {
    constexpr int levels = log2Up(capacity);
    unsigned      offset = sizeof(Key); // of the root, in bytes

#pragma unroll
    for (int level = 0; level < levels; level++) {
      const Key node = *reinterpret_cast<const Key *>(reinterpret_cast<const char *>(nodes_) + offset);

      offset *= 2;
      if (node < Key(column)) offset += sizeof(Key);
    }
    return int(offset / sizeof(Key)) - capacity;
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

} // namespace graft
