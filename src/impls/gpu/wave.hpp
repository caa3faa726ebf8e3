// Group and loadOnce() for any type, from the operations on words that a device's vendor.hpp defines before it includes this:
//   lanes::sync(width), lanes::ballot(predicate, width), lanes::shuffle<how>(word, operand, width), loadWordOnce(pointer)
#pragma once

#include <type_traits>

namespace graft
{

class Group {
public:
  __device__ __forceinline__ explicit Group(int width) : width_(width) {}

  __device__ __forceinline__ int      width() const { return width_; }
  __device__ __forceinline__ int      lane() const { return int(threadIdx.x) & (width_ - 1); }
  __device__ __forceinline__ void     sync() const { lanes::sync(width_); }
  __device__ __forceinline__ LaneMask ballot(bool predicate) const { return lanes::ballot(predicate, width_); }

  // The source is taken modulo the width.
  template <class T>
  __device__ __forceinline__ T shuffle(T value, int source) const
  {
    return exchange<Shuffle::from>(value, source);
  }

  // A lane whose source would lie outside the group keeps its own value.
  template <class T>
  __device__ __forceinline__ T shuffleUp(T value, int distance) const
  {
    return exchange<Shuffle::up>(value, distance);
  }

  // The mask is below the width.
  template <class T>
  __device__ __forceinline__ T shuffleXor(T value, int mask) const
  {
    return exchange<Shuffle::butterfly>(value, mask);
  }

private:
  template <Shuffle how, class T>
  __device__ __forceinline__ T exchange(T value, int operand) const
  {
    static_assert(std::is_trivially_copyable_v<T>);
    using Word = std::conditional_t<sizeof(T) % sizeof(unsigned long long) == 0, unsigned long long, unsigned>;
    Word words[(sizeof(T) + sizeof(Word) - 1) / sizeof(Word)] = {};

    __builtin_memcpy(words, &value, sizeof(T));
    for (Word &word : words) word = lanes::shuffle<how>(word, operand, width_);
    __builtin_memcpy(static_cast<void *>(&value), words, sizeof(T));
    return value;
  }

  int width_;
};

// The widest word that an address of this alignment can load.
template <size_t alignment>
using AlignedWord = std::conditional_t<
    alignment >= 16, WideWord,
    std::conditional_t<alignment == 8, unsigned long long,
                       std::conditional_t<alignment == 4, unsigned, std::conditional_t<alignment == 2, unsigned short, unsigned char>>>>;

template <class T>
__device__ __forceinline__ T loadOnce(const T *pointer)
{
  static_assert(std::is_trivially_copyable_v<T>);
  using Word          = AlignedWord<alignof(T)>;
  constexpr int count = sizeof(T) / sizeof(Word);
  Word          words[count];
  T             value;

  for (int k = 0; k < count; k++) words[k] = loadWordOnce(reinterpret_cast<const Word *>(pointer) + k);
  __builtin_memcpy(static_cast<void *>(&value), words, sizeof(T));
  return value;
}

} // namespace graft
