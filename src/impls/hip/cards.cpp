// Finding AMD cards and learning their limits.
#include "impls/gpu/driver.hpp"

#include <unistd.h>

#include <cstdio>
#include <string>

#define GRAFT_QUOTE(...) #__VA_ARGS__
#define GRAFT_TEXT(...)  GRAFT_QUOTE(__VA_ARGS__)

namespace graft
{
namespace
{

// The build's targets, between commas.
constexpr const char *architectures = GRAFT_TEXT(GRAFT_HIP_ARCHITECTURES);

// A name may carry features, as in gfx90a:xnack-. Which cards a generic target covers is left for the runtime to judge.
bool isBuiltFor(const std::string &architecture)
{
  const std::string built = "," + std::string(architectures) + ",";

  for (const std::string &pattern : {"," + architecture + ",", "," + architecture + ":", std::string("generic")}) {
    if (built.find(pattern) != std::string::npos) return true;
  }
  return false;
}

} // namespace

int driver::countCards(char detail[], size_t size)
{
  const char      *node  = "/dev/kfd";
  int              count = 0;
  const hipError_t error = hipGetDeviceCount(&count);

  if (error == hipSuccess && count > 0) return count;
  (void)hipGetLastError();
  if (access(node, F_OK) != 0) (void)snprintf(detail, size, "no AMD driver is loaded (there is no %s)", node);
  else if (access(node, R_OK | W_OK) != 0) (void)snprintf(detail, size, "no permission to use %s: join the group that owns it", node);
  else if (error == hipSuccess || error == hipErrorNoDevice) (void)snprintf(detail, size, "no AMD card is visible");
  else (void)snprintf(detail, size, "the AMD driver cannot start: %s", hipGetErrorString(error));
  return 0;
}

bool driver::describeCard(int index, char detail[], size_t size)
{
  hipDeviceProp_t  properties;
  const hipError_t error = hipGetDeviceProperties(&properties, index);

  if (error != hipSuccess) {
    (void)snprintf(detail, size, "card %d does not answer: %s", index, hipGetErrorString(error));
    return false;
  }
  const std::string target       = properties.gcnArchName;
  const std::string architecture = target.substr(0, target.find(':'));

  if (!isBuiltFor(architecture)) {
    (void)snprintf(detail, size, "no code for %.100s: built for %s, it needs -DCMAKE_HIP_ARCHITECTURES=%s", properties.name, architectures,
                   architecture.c_str());
    return false;
  }
  (void)snprintf(detail, size, "%.100s (%s, %zu GiB)", properties.name, architecture.c_str(), properties.totalGlobalMem >> 30);
  return true;
}

GraftStatus native::measureCard(int index, Card *card)
{
  hipDeviceProp_t properties;

  GraftTry(check(hipGetDeviceProperties(&properties, index), "read the card's properties"));
  *card = {properties.warpSize, properties.multiProcessorCount, properties.sharedMemPerBlock, properties.totalGlobalMem};
  return GRAFT_OK;
}

// A kernel may have all of the shared memory without asking.
GraftStatus native::allowSharedBytes(const void * /*kernel*/, size_t /*bytes*/)
{
  return GRAFT_OK;
}

} // namespace graft
