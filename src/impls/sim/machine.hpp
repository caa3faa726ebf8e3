// The simulated card. At width 32 it follows an H100, and at width 64 an MI250X.
#pragma once

#include "impls/table.h"

#include <cstddef>
#include <cstdint>
#include <functional>

namespace graft
{
struct LaunchShape;
}

namespace graft::sim
{

constexpr int    waveWidth        = GRAFT_SIM_WAVE;
constexpr int    multiprocessors  = 3;
constexpr int    maxThreads       = 1024;
constexpr size_t maxSharedBytes   = size_t(waveWidth == 32 ? 227 : 64) << 10;
constexpr size_t maxArgumentBytes = 4096;

// Either half is NaN as a float and a huge index as an integer, and the whole is NaN as a double.
constexpr uint64_t poisonWord = 0x7ffa5a5a7ffa5a5a;

void poison(void *memory, size_t bytes);
// Whether a range lies within one allocation of device or pinned memory.
bool isReachable(const volatile void *pointer, size_t bytes);

// The body of a kernel, which is called once for each thread.
using Kernel = std::function<void()>;

// Checks the shape and queues the kernel.
GraftStatus launch(const LaunchShape &shape, Kernel kernel);
// Runs a kernel to its end. Returns why it was stopped, or NULL.
const char *run(const LaunchShape &shape, const Kernel &kernel);

// The rest is for a running kernel.
inline void *dynamicShared;

// Returns when every live lane of the group has come: with the word of lane `source`, or with the ballot of the words.
enum class Collective { sync, ballot, shuffle };
uint64_t meet(Collective collective, int width, uint64_t word, int source);

// Stops the kernel.
[[noreturn]] void trap(const char *cause);

} // namespace graft::sim
