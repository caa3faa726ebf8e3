#include <dlfcn.h>
#include "sys/message.h"
#include "sys/usage.h"

/* Extensions of Open MPI and MPICH. They are sought at run time, since a cluster may put another library in place of the build's. */
static const struct {
  GraftDeviceType device;
  const char     *function;
} queries[] = {{GRAFTCUDA, "MPIX_Query_cuda_support"}, {GRAFTHIP, "MPIX_Query_rocm_support"}, {GRAFTHIP, "MPIX_Query_hip_support"}};

bool GraftMpiReaches(GraftDeviceType device)
{
  if (graft_settings.gpu_aware_mpi_is_given) return graft_settings.gpu_aware_mpi;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(queries); k++) {
    void *query = strcmp(device, queries[k].device) == 0 ? dlsym(RTLD_DEFAULT, queries[k].function) : NULL;

    if (query && ((int (*)(void))query)() == 1) return true;
  }
  return false;
}

PetscErrorCode GraftMessageAllocate(GraftDevice device, size_t bytes, void *address)
{
  void *memory;

  PetscFunctionBegin;
  if (device->is_reached_by_mpi) GraftCallDevice(device, runtime->allocate_exported, bytes, &memory);
  else GraftCallDevice(device, runtime->allocate_pinned, bytes, &memory);
  memcpy(address, (void *)&memory, sizeof(memory));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftMessageRelease(GraftDevice device, void *memory)
{
  if (!memory || !device->started) return;
  if (device->is_reached_by_mpi) device->ops->runtime->release_exported(memory);
  else device->ops->runtime->release_pinned(memory);
}

void GraftMessageCount(GraftDevice device, size_t bytes_sent, size_t bytes_received)
{
  if (device->is_reached_by_mpi) return;
  GraftCount(GRAFT_USAGE_BYTES_TO_HOST, bytes_sent);
  GraftCount(GRAFT_USAGE_BYTES_TO_DEVICE, bytes_received);
}
