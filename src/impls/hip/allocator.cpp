// HIP's memory. Its stream-ordered pool is not used: users of ROCm 6.3 and 7.2 report false out-of-memory errors, crashes and
// corrupted buffers from it. The runtime's list of spare blocks takes its place.
#include "impls/gpu/driver.hpp"

namespace graft
{

GraftStatus native::createPool(int /*index*/)
{
  return GRAFT_OK;
}

void native::destroyPool() {}

bool driver::hasPool()
{
  return false;
}

void driver::trim() {}

GraftStatus driver::allocate(size_t bytes, void **memory)
{
  return allocateUnpooled(bytes, memory);
}

void driver::release(void *memory)
{
  releaseUnpooled(memory);
}

// Only coherent memory shows the host what a kernel stores while it is still running.
GraftStatus driver::allocatePinned(size_t bytes, void **memory)
{
  return native::check(hipHostMalloc(memory, bytes, hipHostMallocMapped | hipHostMallocCoherent), "allocate pinned memory");
}

void driver::releasePinned(void *memory)
{
  (void)hipHostFree(memory);
}

// Ordinary host memory is an error to some versions, and "unregistered" to others.
bool driver::isDeviceMemory(const void *pointer)
{
  hipPointerAttribute_t attributes = {};

  if (hipPointerGetAttributes(&attributes, pointer) != hipSuccess) {
    (void)hipGetLastError();
    return false;
  }
#if HIP_VERSION_MAJOR >= 6
  return attributes.type == hipMemoryTypeDevice || attributes.type == hipMemoryTypeManaged;
#else
  return attributes.memoryType == hipMemoryTypeDevice || attributes.isManaged;
#endif
}

} // namespace graft
