// CUDA's keywords and built-in functions for a host compiler. One simulated thread runs at a time, so atomics and fences are trivial.
#pragma once

#include "impls/sim/shared.hpp"

#include <type_traits>

#define __global__
#define __device__
#define __host__
#define __forceinline__ inline __attribute__((always_inline))
#define __launch_bounds__(...)
// This gathers all static shared memory in the module's thread-local segment, where the simulator can find and poison it.
#define __shared__ \
  graft::sim::isStaticSharedUsed = true; \
  static thread_local

struct SimulatedIndex {
  unsigned x;
};

inline SimulatedIndex threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads(int line = __builtin_LINE());

inline void __threadfence() {}
inline void __threadfence_system() {}

inline int __popc(unsigned bits)
{
  return __builtin_popcount(bits);
}

inline int __popcll(unsigned long long bits)
{
  return __builtin_popcountll(bits);
}

inline int __ffs(int bits)
{
  return __builtin_ffs(bits);
}

inline int __ffsll(unsigned long long bits)
{
  return __builtin_ffsll(static_cast<long long>(bits));
}

inline int __clz(unsigned bits)
{
  return bits ? __builtin_clz(bits) : 32;
}

inline int __clzll(unsigned long long bits)
{
  return bits ? __builtin_clzll(bits) : 64;
}

// Mixed types are ambiguous under CUDA or HIP, so they do not compile here either.
template <class T>
std::enable_if_t<std::is_arithmetic_v<T>, T> min(T a, T b)
{
  if constexpr (std::is_floating_point_v<T>) return fmin(a, b);
  else return b < a ? b : a;
}

template <class T>
std::enable_if_t<std::is_arithmetic_v<T>, T> max(T a, T b)
{
  if constexpr (std::is_floating_point_v<T>) return fmax(a, b);
  else return a < b ? b : a;
}

// The types for which both vendors have every atomic. Floating point is left out, as its sums would depend on timing.
template <class T>
using AtomicWord = std::enable_if_t<std::is_same_v<T, int> || std::is_same_v<T, unsigned> || std::is_same_v<T, unsigned long long>, T>;

template <class T>
T atomicExch(T *place, AtomicWord<T> value)
{
  const T old = *place;

  *place = value;
  return old;
}

template <class T>
T atomicAdd(T *place, AtomicWord<T> value)
{
  using Unsigned = std::make_unsigned_t<T>;
  return atomicExch(place, T(Unsigned(*place) + Unsigned(value)));
}

template <class T>
T atomicOr(T *place, AtomicWord<T> value)
{
  return atomicExch(place, *place | value);
}

template <class T>
T atomicMin(T *place, AtomicWord<T> value)
{
  return atomicExch(place, min(*place, value));
}

template <class T>
T atomicMax(T *place, AtomicWord<T> value)
{
  return atomicExch(place, max(*place, value));
}

template <class T>
T atomicCAS(T *place, AtomicWord<T> expected, AtomicWord<T> value)
{
  return atomicExch(place, *place == expected ? value : *place);
}
