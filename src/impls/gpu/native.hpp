// What CUDA and HIP share in kernels. Their vendor.hpp includes it, having defined GRAFT_NATIVE(Name) as cudaName or hipName.
#pragma once

#include "impls/gpu/wave.hpp"

namespace graft
{

constexpr bool poisonStale = false;

template <class T>
__device__ __forceinline__ T *dynamicShared()
{
  extern __shared__ WideWord dynamicSharedWords[];
  return reinterpret_cast<T *>(dynamicSharedWords);
}

namespace native
{

using Error  = GRAFT_NATIVE(Error_t);
using Stream = GRAFT_NATIVE(Stream_t);

// Turns the vendor's error into ours. `action` completes "cannot ...".
GraftStatus check(Error error, const char *action);
GraftStatus launch(const void *kernel, const LaunchShape &shape, void *arguments[]);

template <class T>
struct Exactly {
  using Type = T;
};

// Each vendor's own part of starting, stopping and launching. The card is current.
GraftStatus measureCard(int index, Card *card);
GraftStatus createPool(int index);
void        destroyPool();
GraftStatus allowSharedBytes(const void *kernel, size_t bytes);

} // namespace native

template <class... Parameters>
GraftStatus launch(void (*kernel)(Parameters...), const LaunchShape &shape, typename native::Exactly<Parameters>::Type... arguments)
{
  void *addresses[] = {&arguments..., nullptr};

  return native::launch(reinterpret_cast<const void *>(kernel), shape, addresses);
}

} // namespace graft
