// A simulated device, as kernels see it. The contract is in impls/gpu/runtime.hpp. GRAFT_SIM_WAVE is 32 or 64.
#pragma once

#include "impls/sim/builtins.hpp"
#include "impls/sim/machine.hpp"

#include <cstring>

namespace graft
{

constexpr bool poisonStale = true;

constexpr int waveWidth()
{
  return sim::waveWidth;
}

struct alignas(16) WideWord {
  unsigned long long low, high;
};

template <class Word>
Word loadWordOnce(const Word *pointer)
{
  Word word;

  if (reinterpret_cast<uintptr_t>(pointer) % sizeof(Word) != 0) sim::trap("a load from a misaligned address");
  memcpy(&word, pointer, sizeof(word));
  return word;
}

template <class T>
T *dynamicShared()
{
  return static_cast<T *>(sim::dynamicShared);
}

namespace lanes
{

inline void sync(int width)
{
  sim::meet(sim::Collective::sync, width, 0, 0);
}

inline LaneMask ballot(bool predicate, int width)
{
  return sim::meet(sim::Collective::ballot, width, predicate, 0);
}

template <Shuffle how, class Word>
Word shuffle(Word word, int operand, int width)
{
  const int lane   = int(threadIdx.x) & (width - 1);
  int       source = lane ^ operand;

  if (how == Shuffle::from) source = operand & (width - 1);
  if (how == Shuffle::up) source = lane - operand;
  return Word(sim::meet(sim::Collective::shuffle, width, word, source >= 0 && source < width ? source : lane));
}

} // namespace lanes

namespace sim
{

template <class T>
struct Exactly {
  using Type = T;
};

template <class T>
bool isReachableArgument(const T &argument)
{
  if constexpr (std::is_pointer_v<T>) return !argument || isReachable(argument, 0);
  else return true;
}

} // namespace sim

template <class... Parameters>
GraftStatus launch(void (*kernel)(Parameters...), const LaunchShape &shape, typename sim::Exactly<Parameters>::Type... arguments)
{
  static_assert((std::is_trivially_copyable_v<Parameters> && ...), "a kernel's arguments are copied as bytes");
  static_assert((sizeof(Parameters) + ... + 0) <= sim::maxArgumentBytes, "a kernel's arguments must fit in 4 KB");
  if (!(sim::isReachableArgument(arguments) && ...))
    return fail(GRAFT_FAILED, "cannot launch a kernel with a pointer that is in neither device nor pinned memory");
  return sim::launch(shape, [=] { kernel(arguments...); });
}

} // namespace graft

#include "impls/gpu/wave.hpp"
