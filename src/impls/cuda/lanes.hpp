// Waves and streaming loads on NVIDIA cards, under CUDA or HIP.
#pragma once

namespace graft
{

__device__ constexpr int waveWidth()
{
  return 32;
}

using WideWord = uint4;

template <class Word>
__device__ __forceinline__ Word loadWordOnce(const Word *pointer)
{
  return __ldcs(pointer);
}

namespace lanes
{

__device__ __forceinline__ unsigned first(int width)
{
  return threadIdx.x & (waveWidth() - width);
}

__device__ __forceinline__ unsigned members(int width)
{
  return (~0U >> (waveWidth() - width)) << first(width);
}

__device__ __forceinline__ void sync(int width)
{
  __syncwarp(members(width));
}

__device__ __forceinline__ LaneMask ballot(bool predicate, int width)
{
  return (__ballot_sync(members(width), predicate) & members(width)) >> first(width);
}

template <Shuffle how, class Word>
__device__ __forceinline__ Word shuffle(Word word, int operand, int width)
{
  if constexpr (how == Shuffle::from) return __shfl_sync(members(width), word, operand, width);
  else if constexpr (how == Shuffle::up) return __shfl_up_sync(members(width), word, operand, width);
  else return __shfl_xor_sync(members(width), word, operand, width);
}

} // namespace lanes
} // namespace graft
