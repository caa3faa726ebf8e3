// The host side of a GPU device, as the shared kernels see it.
//
// "vendor.hpp" comes from the folder of the device being built (cuda, hip or sim). For kernels it provides CUDA's spelling of
// __global__, __device__, __shared__, __launch_bounds__, threadIdx.x and its kin, __syncthreads(), the __threadfence() family,
// integer atomics and bit counts, and in namespace graft:
//   waveWidth()           the lanes of a wave, a constant in device code
//   Group(width)          the aligned lanes around this one, for a power of two up to waveWidth(); groups may diverge
//     .width() .lane() .sync() .ballot(p) .shuffle(v, lane) .shuffleUp(v, d) .shuffleXor(v, mask)
//                         ballot gives a LaneMask (64 bits) whose bit 0 is the group's lane 0; v is any trivially copyable type
//   loadOnce(pointer)     a load of data that this kernel will not read again
//   dynamicShared<T>()    the block's dynamic shared memory
//   launch(kernel, LaunchShape, arguments...)
//   poisonStale           true on a simulated device
#pragma once

#include "impls/table.h"

namespace graft
{

// A group of this many lanes fits in a wave of every device.
constexpr int narrowestWave = 32;

using LaneMask = unsigned long long;

enum class Shuffle { from, up, butterfly };

struct LaunchShape {
  size_t blocks;
  int    threads;
  size_t sharedBytes = 0;
};

struct Card {
  int    waveWidth;
  int    multiprocessors;
  size_t sharedBytes; // the most that one block can have
  size_t memoryBytes;
};

// Valid once the device has started.
const Card &card();

// Records the cause for last_error(), and returns `status`.
GraftStatus fail(GraftStatus status, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Waits until a queued kernel has stored `value` in pinned memory. It is quicker than waiting for the stream.
GraftStatus poll(const volatile unsigned *flag, unsigned value);

// Memory through which reductions return their results. Each stream has its own, which lasts until stop().
struct Mailbox {
  static constexpr size_t partialBytes = 1 << 18, resultBytes = 1 << 12, lateBytes = 1 << 9;

  void     *partials; // on the device
  unsigned *arrivals; // on the device; zero between kernels
  void     *results;  // pinned; resultBytes, and then lateBytes that are zero at first
  unsigned  ticket;   // of the latest request
  unsigned  lateTicket;
};

// That of the current stream.
Mailbox &mailbox();

// Device-wide algorithms from the vendor's library. They are queued, and take their work space from the pool.
struct PrimitiveOps {
  // out[k] = in[0] + ... + in[k - 1]; in may be out
  GraftStatus (*exclusiveScan)(size_t n, const GraftInt *in, GraftInt *out);
  // A stable sort on the low `bits` bits of the keys. The inputs may be overwritten.
  GraftStatus (*sortPairs)(size_t n, int bits, uint64_t *keys, GraftInt *values, uint64_t *sortedKeys, GraftInt *sortedValues);
};

// A table at namespace scope is never const: HIP would copy it to the card, and fail to link its host functions there.
extern PrimitiveOps    primitives;
extern GraftRuntimeOps runtimeOps;

} // namespace graft

#include "vendor.hpp"
