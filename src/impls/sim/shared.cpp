// Static shared memory is the module's whole thread-local segment, so nothing else in the module may be thread_local.
#include "impls/sim/shared.hpp"
#include "impls/sim/machine.hpp"

#include <link.h>

#include <new>

namespace graft::sim
{
namespace
{

constexpr std::align_val_t alignment{16};

// An address by which to recognise the segment.
thread_local unsigned landmark;

struct Segment {
  char  *start;
  size_t bytes;

  bool holds(const void *pointer) const { return uintptr_t(pointer) - uintptr_t(start) < bytes; }
} segment;

int findSegment(dl_phdr_info *object, size_t /*size*/, void *address)
{
  for (int k = 0; k < object->dlpi_phnum; k++) {
    const Segment candidate = {static_cast<char *>(object->dlpi_tls_data), object->dlpi_phdr[k].p_memsz};

    if (object->dlpi_phdr[k].p_type == PT_TLS && candidate.holds(address)) {
      segment = candidate;
      return 1;
    }
  }
  return 0;
}

} // namespace

// The dynamic part has its exact size, so that AddressSanitizer sees an overrun.
SharedMemory::SharedMemory(size_t dynamicBytes) : dynamicBytes_(dynamicBytes)
{
  dynamicShared = dynamicBytes > 0 ? operator new(dynamicBytes, alignment) : nullptr;
  if (segment.holds(&landmark)) return;
  segment            = {};
  isStaticSharedUsed = true;
  dl_iterate_phdr(findSegment, &landmark);
}

SharedMemory::~SharedMemory()
{
  operator delete(dynamicShared, alignment);
  dynamicShared = nullptr;
}

void SharedMemory::poisonAll() const
{
  if (isStaticSharedUsed) poison(segment.start, segment.bytes);
  isStaticSharedUsed = false;
  poison(dynamicShared, dynamicBytes_);
}

} // namespace graft::sim
