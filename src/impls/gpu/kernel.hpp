// What all kernels and their launchers share.
#pragma once

#include <utility>

#include "impls/gpu/runtime.hpp"

// For a large parameter whose address is taken, which nvcc might otherwise copy to the stack of every thread.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  #define GRAFT_IN_PLACE __grid_constant__
#else
  #define GRAFT_IN_PLACE
#endif

namespace graft
{

constexpr int blockThreads = 256;

GRAFT_ANYWHERE constexpr size_t divideUp(size_t count, size_t size)
{
  return (count + size - 1) / size;
}

__device__ __forceinline__ size_t threadInGrid()
{
  return size_t(blockIdx.x) * blockDim.x + threadIdx.x;
}

// Launches at least `count` threads, or nothing for none.
template <class Kernel, class... Arguments>
GraftStatus launchThreads(Kernel kernel, size_t count, Arguments... arguments)
{
  return count == 0 ? GRAFT_OK : launch(kernel, {divideUp(count, blockThreads), blockThreads}, arguments...);
}

template <void (*task)(const void *, size_t), class Job>
__global__ void __launch_bounds__(blockThreads) itemKernel(size_t count, GRAFT_IN_PLACE const Job job)
{
  if (threadInGrid() < count) task(&job, threadInGrid());
}

// Gives each item of a site kernel, which the cpu device runs too, a thread.
template <void (*task)(const void *, size_t), class Job>
GraftStatus forEach(const Job *job, size_t count)
{
  return launchThreads(itemKernel<task, Job>, count, count, *job);
}

// Calls function(std::integral_constant<int, value>) for a value below `limit`, so that it can choose a template.
template <int limit, class Function>
GraftStatus withConstant(int value, Function function)
{
  if constexpr (limit == 0) return fail(GRAFT_FAILED, "no kernel for case %d", value);
  else return value == limit - 1 ? function(std::integral_constant<int, limit - 1>()) : withConstant<limit - 1>(value, function);
}

// Every lane gets the same bits, provided that `combine` commutes.
template <class T, class Combine>
__device__ __forceinline__ T reduceGroup(Group group, T value, Combine combine)
{
#pragma unroll
  for (int mask = group.width() / 2; mask > 0; mask /= 2) value = combine(value, group.shuffleXor(value, mask));
  return value;
}

template <class T>
__device__ __forceinline__ T sumGroup(Group group, T value)
{
  return reduceGroup(group, value, [](T p, T q) { return p + q; });
}

template <class T>
__device__ __forceinline__ T maxGroup(Group group, T value)
{
  return reduceGroup(group, value, [](T p, T q) { return p < q ? q : p; });
}

template <class T>
__device__ __forceinline__ T minGroup(Group group, T value)
{
  return reduceGroup(group, value, [](T p, T q) { return q < p ? q : p; });
}

// The caller's place if the block's rows go longest first, and otherwise as they were. By all `blockThreads` threads, once in a kernel.
__device__ __forceinline__ int placeByLength(int length)
{
  __shared__ int keys[blockThreads];
  const int      key   = length * blockThreads - int(threadIdx.x);
  int            place = 0;

  keys[threadIdx.x] = key;
  __syncthreads();
  for (const int other : keys) place += other > key;
  return place;
}

// The first position in [low, high) at which `isBefore` fails, or high.
template <class Index, class Predicate>
__device__ __forceinline__ Index partitionPoint(Index low, Index high, Predicate isBefore)
{
  while (low < high) {
    const Index middle = low + (high - low) / 2;

    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

__device__ __forceinline__ GraftInt rowOfEntry(const GraftCsr &a, size_t e)
{
  return partitionPoint(GraftInt(0), a.rows, [&](GraftInt row) { return size_t(a.starts[row + 1]) <= e; });
}

// An array from the device's pool.
template <class T>
class DeviceArray {
public:
  DeviceArray()                               = default;
  DeviceArray(const DeviceArray &)            = delete;
  DeviceArray &operator=(const DeviceArray &) = delete;
  ~DeviceArray() { reset(); }

  GraftStatus allocate(size_t count)
  {
    void *memory = nullptr;

    reset();
    GraftTry(runtimeOps.allocate(count * sizeof(T), &memory));
    data_ = static_cast<T *>(memory);
    return GRAFT_OK;
  }

  GraftStatus allocateZeroed(size_t count)
  {
    GraftTry(allocate(count));
    return runtimeOps.set_bytes(data_, 0, count * sizeof(T));
  }

  void adopt(T *data) { runtimeOps.release(std::exchange(data_, data)); }
  void reset() { adopt(nullptr); }
  T   *disown() { return std::exchange(data_, nullptr); }
  T   *get() const { return data_; }

private:
  T *data_ = nullptr;
};

} // namespace graft
