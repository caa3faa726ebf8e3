/* Device memory, and counted transfers to and from it. */
#include "sys/device.h"
#include "sys/usage.h"

PetscErrorCode GraftDeviceAllocate(GraftDevice device, size_t bytes, void *address)
{
  void *memory;

  PetscFunctionBegin;
  GraftCallDevice(device, runtime->allocate, bytes, &memory);
  memcpy(address, (void *)&memory, sizeof(memory));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftDeviceRelease(GraftDevice device, void *address)
{
  void *memory;

  memcpy((void *)&memory, address, sizeof(memory));
  if (memory && device->started) device->ops->runtime->release(memory);
  memset(address, 0, sizeof(memory));
}

PetscErrorCode GraftDeviceCopy(GraftDevice device, void *to, const void *from, size_t bytes)
{
  PetscFunctionBegin;
  if (bytes > 0 && to != from) GraftCallDevice(device, runtime->copy, to, from, bytes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDeviceUpload(GraftDevice device, void *to, const void *from, size_t bytes)
{
  PetscFunctionBegin;
  if (device->ops->host_memory || bytes == 0) PetscFunctionReturn(GraftDeviceCopy(device, to, from, bytes));
  PetscCall(PetscLogEventBegin(graft_events.to_device, 0, 0, 0, 0));
  GraftCallDevice(device, runtime->upload, to, from, bytes);
  PetscCall(PetscLogEventEnd(graft_events.to_device, 0, 0, 0, 0));
  GraftCount(GRAFT_USAGE_BYTES_TO_DEVICE, bytes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDeviceDownload(GraftDevice device, void *to, const void *from, size_t bytes)
{
  PetscFunctionBegin;
  if (device->ops->host_memory || bytes == 0) PetscFunctionReturn(GraftDeviceCopy(device, to, from, bytes));
  PetscCall(PetscLogEventBegin(graft_events.to_host, 0, 0, 0, 0));
  GraftCallDevice(device, runtime->download, to, from, bytes);
  PetscCall(PetscLogEventEnd(graft_events.to_host, 0, 0, 0, 0));
  GraftCount(GRAFT_USAGE_BYTES_TO_HOST, bytes);
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef PetscErrorCode Transfer(GraftDevice, void *to, const void *from, size_t bytes);

static PetscErrorCode AllocateFrom(GraftDevice device, Transfer *transfer, void *address, const void *from, size_t bytes)
{
  void *memory = NULL;

  PetscFunctionBegin;
  PetscCall(GraftDeviceAllocate(device, bytes, (void *)&memory));
  const PetscErrorCode error = transfer(device, memory, from, bytes);

  if (error) GraftFree(device, &memory);
  PetscCall(error);
  memcpy(address, (void *)&memory, sizeof(memory));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDeviceAllocateUpload(GraftDevice device, void *address, const void *from, size_t bytes)
{
  return AllocateFrom(device, GraftDeviceUpload, address, from, bytes);
}

PetscErrorCode GraftDeviceAllocateCopy(GraftDevice device, void *address, const void *from, size_t bytes)
{
  return AllocateFrom(device, GraftDeviceCopy, address, from, bytes);
}

PetscErrorCode GraftDeviceFill(GraftDevice device, PetscScalar *array, PetscCount count, PetscScalar value)
{
  PetscFunctionBegin;
  GraftCallDevice(device, vector->map, GRAFT_MAP_FILL, (size_t)count, &(GraftMapOperands){.a = value}, array);
  PetscFunctionReturn(PETSC_SUCCESS);
}
