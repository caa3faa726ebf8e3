// Waves and streaming loads on AMD cards. The lanes of a wave run in step, so a collective needs no mask.
#pragma once

namespace graft
{

// ROCm 7 has neither a constant warpSize nor a macro for the width. GFX9, which includes the Instinct cards, has 64 lanes, and HIP
// runs later families with 32. The host's pass sees 32 whatever the card: host code asks card().
__device__ constexpr int waveWidth()
{
#if defined(__GFX9__) || defined(__GFX8__)
  return 64;
#else
  return 32;
#endif
}

#if defined(__HIP_DEVICE_COMPILE__) && HIP_VERSION_MAJOR < 6
static_assert(waveWidth() == __AMDGCN_WAVEFRONT_SIZE);
#endif

using WideWord = unsigned __attribute__((ext_vector_type(4)));

template <class Word>
__device__ __forceinline__ Word loadWordOnce(const Word *pointer)
{
  return __builtin_nontemporal_load(pointer);
}

namespace lanes
{

// Only the compiler's reordering of memory accesses needs stopping.
__device__ __forceinline__ void sync(int /*width*/)
{
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__device__ __forceinline__ LaneMask ballot(bool predicate, int width)
{
  const unsigned first = threadIdx.x & (waveWidth() - width);

  return (__ballot(predicate) >> first) & (~LaneMask(0) >> (8 * sizeof(LaneMask) - width));
}

template <Shuffle how, class Word>
__device__ __forceinline__ Word shuffle(Word word, int operand, int width)
{
  if constexpr (how == Shuffle::from) return __shfl(word, operand & (width - 1), width);
  else if constexpr (how == Shuffle::up) return __shfl_up(word, operand, width);
  else return __shfl_xor(word, operand, width);
}

} // namespace lanes
} // namespace graft
