// Released memory is reused without a wait: from a list of spare blocks, or for small ones by the vendor's pool, if there is one.
// Each stream has its own list, so a block's next user runs after its last. A stream that takes another's block follows that stream.
#include "impls/gpu/memory.hpp"
#include "impls/gpu/driver.hpp"
#include "impls/gpu/streams.hpp"

#include <algorithm>
#include <map>

namespace graft::memory
{
namespace
{

// The vendor's pool takes up to a millisecond a gigabyte to join its pieces into a large block, so those are kept whole.
constexpr size_t largeBytes = 4 << 20;

struct Block {
  size_t bytes, capacity;
};

std::map<const void *, Block> held;
std::multimap<size_t, void *> spares[GRAFT_STREAMS]; // by capacity
size_t                        heldBytes, peakBytes, spareBytes;
size_t                        earlierPeakBytes; // before resetPeak()

// Returns all unused memory to the card.
void trim()
{
  (void)driver::wait();
  for (auto &list : spares) {
    for (const auto &spare : list) driver::release(spare.second);
    list.clear();
  }
  spareBytes = 0;
  driver::trim();
}

// Takes a spare block that is at most a quarter too large, if possible the current stream's.
bool takeSpare(Block *block, void **memory)
{
  for (int step = 0; step < GRAFT_STREAMS; step++) {
    const int  stream = (streams::current() + step) % GRAFT_STREAMS;
    const auto spare  = spares[stream].lower_bound(block->bytes);

    if (spare == spares[stream].end() || spare->first - block->bytes > block->bytes / 4) continue;
    if (step > 0 && streams::follow(stream) != GRAFT_OK) return false;
    block->capacity = spare->first;
    *memory         = spare->second;
    spareBytes -= spare->first;
    spares[stream].erase(spare);
    return true;
  }
  return false;
}

GraftStatus refuse(size_t bytes)
{
  return fail(GRAFT_OUT_OF_MEMORY, "out of device memory: %zu bytes asked for, with %zu of the card's %zu held by this rank", bytes,
              heldBytes, card().memoryBytes);
}

GraftStatus takeFresh(GraftStatus (*source)(size_t, void **), size_t bytes, void **memory)
{
  if (spareBytes > 2 * std::max(peakBytes, earlierPeakBytes)) trim();
  GraftStatus status = source(bytes, memory);

  if (status == GRAFT_OUT_OF_MEMORY) {
    trim();
    status = source(bytes, memory);
  }
  if (status == GRAFT_OK) return status;
  *memory = nullptr;
  if (status != GRAFT_OUT_OF_MEMORY) return status;
  trim(); // a pool keeps what it gathered for a request that failed
  return refuse(bytes);
}

} // namespace

GraftStatus allocate(size_t bytes, void **memory)
{
  Block block = {bytes, bytes};

  *memory = nullptr;
  if (bytes == 0) return GRAFT_OK;
  if (bytes > card().memoryBytes) return refuse(bytes);
  if (!takeSpare(&block, memory)) GraftTry(takeFresh(driver::allocate, bytes, memory));
  held[*memory] = block;
  heldBytes += bytes;
  peakBytes = std::max(peakBytes, heldBytes);
  return GRAFT_OK;
}

void release(void *memory)
{
  const auto found = held.find(memory);

  if (found == held.end()) return;
  const Block block = found->second;

  held.erase(found);
  heldBytes -= block.bytes;
  if (driver::hasPool() && block.capacity < largeBytes) {
    driver::release(memory);
    return;
  }
  if (poisonStale) (void)driver::setBytes(memory, 0xff, block.capacity);
  spares[streams::current()].emplace(block.capacity, memory);
  spareBytes += block.capacity;
}

GraftStatus allocateUncounted(size_t bytes, void **memory)
{
  return takeFresh(driver::allocate, bytes, memory);
}

bool inOneBlock(const void *first, const void *last)
{
  auto block = held.upper_bound(first);

  if (block == held.begin()) return false;
  --block;
  return first <= last && uintptr_t(last) - uintptr_t(block->first) < block->second.bytes;
}

GraftStatus allocatePinned(size_t bytes, void **memory)
{
  *memory = nullptr;
  if (bytes == 0) return GRAFT_OK;
  const GraftStatus status = driver::allocatePinned(bytes, memory);

  if (status != GRAFT_OK) *memory = nullptr;
  return status == GRAFT_OUT_OF_MEMORY ? fail(status, "out of pinned host memory: %zu bytes asked for", bytes) : status;
}

void releasePinned(void *memory)
{
  if (!memory) return;
  (void)driver::wait();
  driver::releasePinned(memory);
}

GraftStatus allocateExported(size_t bytes, void **memory)
{
  *memory = nullptr;
  return bytes == 0 ? GRAFT_OK : takeFresh(driver::allocateUnpooled, bytes, memory);
}

void releaseExported(void *memory)
{
  if (!memory) return;
  (void)driver::wait();
  driver::releaseUnpooled(memory);
}

void inUse(size_t *now, size_t *peak)
{
  *now  = heldBytes;
  *peak = peakBytes;
}

void resetPeak()
{
  earlierPeakBytes = std::max(earlierPeakBytes, peakBytes);
  peakBytes        = heldBytes;
}

void stop()
{
  trim();
  peakBytes = earlierPeakBytes = heldBytes;
}

} // namespace graft::memory
