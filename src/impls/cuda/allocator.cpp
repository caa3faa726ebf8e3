// CUDA's memory. The pool is our own, which leaves the settings of the card's default pool to the user.
#include "impls/gpu/driver.hpp"

namespace graft
{
namespace
{

using native::check;

cudaMemPool_t pool;

cudaStream_t queue()
{
  return static_cast<cudaStream_t>(driver::stream());
}

} // namespace

GraftStatus native::createPool(int index)
{
  cudaMemPoolProps properties = {};
  uint64_t         keptBytes  = UINT64_MAX;
  int              supported  = 0;

  GraftTry(check(cudaDeviceGetAttribute(&supported, cudaDevAttrMemoryPoolsSupported, index), "read the card's properties"));
  if (!supported) return GRAFT_OK;
  properties.allocType     = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id   = index;
  GraftTry(check(cudaMemPoolCreate(&pool, &properties), "create a memory pool"));
  return check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keptBytes), "set up the memory pool");
}

void native::destroyPool()
{
  if (pool) (void)cudaMemPoolDestroy(pool);
  pool = nullptr;
}

bool driver::hasPool()
{
  return pool != nullptr;
}

GraftStatus driver::allocate(size_t bytes, void **memory)
{
  return pool ? check(cudaMallocFromPoolAsync(memory, bytes, pool, queue()), "allocate device memory") : allocateUnpooled(bytes, memory);
}

void driver::release(void *memory)
{
  if (pool) (void)cudaFreeAsync(memory, queue());
  else releaseUnpooled(memory);
}

void driver::trim()
{
  if (pool) (void)cudaMemPoolTrimTo(pool, 0);
}

GraftStatus driver::allocatePinned(size_t bytes, void **memory)
{
  return check(cudaHostAlloc(memory, bytes, cudaHostAllocMapped), "allocate pinned memory");
}

void driver::releasePinned(void *memory)
{
  (void)cudaFreeHost(memory);
}

bool driver::isDeviceMemory(const void *pointer)
{
  cudaPointerAttributes attributes;

  if (cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess)
    return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged;
  (void)cudaGetLastError();
  return false;
}

} // namespace graft
