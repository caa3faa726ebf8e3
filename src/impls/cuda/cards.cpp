// Finding NVIDIA cards and learning their limits, under CUDA or HIP.
#include "impls/gpu/driver.hpp"

#include <algorithm>
#include <cstdio>
#include <unordered_map>

namespace graft
{
namespace
{

// The dynamic shared memory that each kernel has been allowed.
std::unordered_map<const void *, size_t> allowedBytes;

GraftStatus checkCuda(cudaError_t error, const char *action)
{
  if (error == cudaSuccess) return GRAFT_OK;
  (void)cudaGetLastError();
  return fail(GRAFT_FAILED, "cannot %s: %s", action, cudaGetErrorString(error));
}

} // namespace

int driver::countCards(char detail[], size_t size)
{
  int               count = 0, version = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);

  if (error == cudaSuccess && count > 0) return count;
  (void)cudaDriverGetVersion(&version);
  (void)cudaGetLastError();
  if (version == 0 || error == cudaErrorStubLibrary) (void)snprintf(detail, size, "no NVIDIA driver is installed");
  else if (error == cudaErrorInsufficientDriver)
    (void)snprintf(detail, size, "the NVIDIA driver supports CUDA %d.%d, but Graft was built with CUDA %d.%d", version / 1000,
                   version % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
  else if (error == cudaSuccess || error == cudaErrorNoDevice) (void)snprintf(detail, size, "no NVIDIA card is visible");
  else (void)snprintf(detail, size, "the NVIDIA driver cannot start: %s", cudaGetErrorString(error));
  return 0;
}

// The driver compiles our code for a card newer than the build's, but not for an older one.
bool driver::describeCard(int index, char detail[], size_t size)
{
  constexpr int     oldest = std::min({__CUDA_ARCH_LIST__}) / 10;
  cudaDeviceProp    properties;
  const cudaError_t error = cudaGetDeviceProperties(&properties, index);

  if (error != cudaSuccess) {
    (void)snprintf(detail, size, "card %d does not answer: %s", index, cudaGetErrorString(error));
    return false;
  }
  const int architecture = 10 * properties.major + properties.minor;

  if (architecture < oldest) {
    (void)snprintf(detail, size, "no code for %.100s: built for sm_%d, it needs -DCMAKE_CUDA_ARCHITECTURES=%d", properties.name, oldest,
                   architecture);
    return false;
  }
  (void)snprintf(detail, size, "%.100s (sm_%d, %zu GiB)", properties.name, architecture, properties.totalGlobalMem >> 30);
  return true;
}

GraftStatus native::measureCard(int index, Card *card)
{
  cudaDeviceProp properties;

  GraftTry(checkCuda(cudaGetDeviceProperties(&properties, index), "read the card's properties"));
  *card = {properties.warpSize, properties.multiProcessorCount, properties.sharedMemPerBlockOptin, properties.totalGlobalMem};
  allowedBytes.clear();
  return GRAFT_OK;
}

// A kernel gets more than 48 KB only on request.
GraftStatus native::allowSharedBytes(const void *kernel, size_t bytes)
{
  size_t &allowed = allowedBytes[kernel];

  if (bytes <= allowed) return GRAFT_OK;
  GraftTry(checkCuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(bytes)), "reserve shared memory"));
  allowed = bytes;
  return GRAFT_OK;
}

} // namespace graft
