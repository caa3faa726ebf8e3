// The simulated card and its memory, which holds NaN when it is fresh and once it is released.
#include "impls/gpu/driver.hpp"
#include "impls/sim/stream.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <map>
#include <mutex>

namespace graft
{
namespace
{

constexpr size_t defaultCapacity = size_t(4) << 30;
constexpr size_t alignment       = 256;

struct Allocation {
  size_t bytes;
  bool   pinned;
};

std::mutex                      allocationLock;
std::map<uintptr_t, Allocation> allocations;
size_t                          capacity, usedBytes;

// The allocation that holds the range, or NULL.
const Allocation *find(const volatile void *pointer, size_t bytes)
{
  const std::lock_guard<std::mutex> guard(allocationLock);
  auto                              entry = allocations.upper_bound(uintptr_t(pointer));

  if (entry == allocations.begin()) return nullptr;
  --entry;
  const size_t offset = uintptr_t(pointer) - entry->first;

  return offset <= entry->second.bytes && bytes <= entry->second.bytes - offset ? &entry->second : nullptr;
}

GraftStatus create(const Allocation &allocation, void **memory)
{
  if (allocation.bytes > PTRDIFF_MAX || posix_memalign(memory, alignment, allocation.bytes) != 0)
    return fail(GRAFT_OUT_OF_MEMORY, "out of host memory: %zu bytes asked for", allocation.bytes);
  const std::lock_guard<std::mutex> guard(allocationLock);

  sim::poison(*memory, allocation.bytes);
  allocations[uintptr_t(*memory)] = allocation;
  return GRAFT_OK;
}

// Returns the size.
size_t forget(void *memory)
{
  const std::lock_guard<std::mutex> guard(allocationLock);

  return allocations.extract(uintptr_t(memory)).mapped().bytes;
}

void destroy(void *memory, size_t bytes)
{
  sim::poison(memory, bytes);
  free(memory);
}

GraftStatus readCapacity()
{
  const char *name = "GRAFT_SIM_MEMORY_BYTES", *text = getenv(name);
  char       *end = nullptr;

  capacity = defaultCapacity;
  if (!text) return GRAFT_OK;
  errno    = 0;
  capacity = strtoull(text, &end, 10);
  if (*text < '0' || *text > '9' || *end || errno) return fail(GRAFT_FAILED, "%s must be a number of bytes, not \"%s\"", name, text);
  return GRAFT_OK;
}

} // namespace

void sim::poison(void *memory, size_t bytes)
{
  static_assert(sizeof(wchar_t) == sizeof(uint32_t));
  if (bytes > 0) wmemset(static_cast<wchar_t *>(memory), wchar_t(uint32_t(poisonWord)), bytes / sizeof(wchar_t));
}

bool sim::isReachable(const volatile void *pointer, size_t bytes)
{
  return find(pointer, bytes) != nullptr;
}

int driver::countCards(char /*detail*/[], size_t /*size*/)
{
  return 1;
}

bool driver::describeCard(int /*index*/, char detail[], size_t size)
{
  (void)snprintf(detail, size, "a simulated GPU with waves of %d lanes, for tests", sim::waveWidth);
  return true;
}

GraftStatus driver::open(int /*index*/, Card *card)
{
  GraftTry(readCapacity());
  *card = {sim::waveWidth, sim::multiprocessors, sim::maxSharedBytes, capacity};
  return GRAFT_OK;
}

void driver::close() {}

GraftStatus driver::attachThread()
{
  return GRAFT_OK;
}

// As under CUDA and HIP, so that both ways of reusing memory are tested.
bool driver::hasPool()
{
  return sim::waveWidth == 32;
}

void driver::trim() {}

GraftStatus driver::allocate(size_t bytes, void **memory)
{
  if (bytes > capacity || usedBytes > capacity - bytes)
    return fail(GRAFT_OUT_OF_MEMORY, "out of device memory: %zu bytes asked for, of the card's %zu", bytes, capacity);
  GraftTry(create({bytes, false}, memory));
  usedBytes += bytes;
  return GRAFT_OK;
}

void driver::release(void *memory)
{
  const size_t bytes = forget(memory);

  sim::enqueue([=] {
    destroy(memory, bytes);
    usedBytes -= bytes;
  });
  if (!hasPool()) (void)wait();
}

GraftStatus driver::allocatePinned(size_t bytes, void **memory)
{
  return create({bytes, true}, memory);
}

void driver::releasePinned(void *memory)
{
  destroy(memory, forget(memory));
}

GraftStatus driver::allocateUnpooled(size_t bytes, void **memory)
{
  return allocate(bytes, memory);
}

void driver::releaseUnpooled(void *memory)
{
  release(memory);
}

bool driver::isDeviceMemory(const void *pointer)
{
  const Allocation *allocation = find(pointer, 1);

  return allocation && !allocation->pinned;
}

} // namespace graft
