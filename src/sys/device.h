/* A started device, and calls into its tables that return PETSc errors. */
#pragma once

#include "sys/check.h"
#include "sys/settings.h"

typedef struct _n_GraftDevice *GraftDevice;
struct _n_GraftDevice {
  const char           *name;
  const GraftDeviceOps *ops;
  PetscBool             started;
  bool                  is_reached_by_mpi; /* for a GPU, whether MPI takes pointers to its memory */
};

/* Finds a device, or the default one for NULL, and starts it. */
PetscErrorCode GraftDeviceGet(GraftDeviceType, GraftDevice *);
/* The same for the device that an option of the object names; without the option, `device` stays as it is. */
PetscErrorCode GraftDeviceGetFromOption(PetscObject, const char option[], GraftDevice *device);
/* Collective on PETSC_COMM_WORLD. Fails if -graft_device names a device that cannot be used. */
PetscErrorCode GraftDeviceCheckDefault(void);
void           GraftDevicesStop(void);
/* The memory of all GPUs that this rank uses. */
void GraftDevicesGetMemory(size_t *now, size_t *peak);
void GraftDevicesResetPeak(void);

#define GraftCheckStatus(device, status) \
  PetscCheck((status) == GRAFT_OK, PETSC_COMM_SELF, (status) == GRAFT_OUT_OF_MEMORY ? PETSC_ERR_MEM : PETSC_ERR_LIB, "Device %s: %s", \
             (device)->name, (device)->ops->runtime->last_error())

#define GraftCallDevice(device, slot, ...) \
  do { \
    const GraftStatus status_ = (device)->ops->slot(__VA_ARGS__); \
    GraftCheckStatus(device, status_); \
  } while (0)

/* Memory and transfers. These count and log the bytes that cross between host and device. */
PetscErrorCode GraftDeviceAllocate(GraftDevice, size_t bytes, void *address);
void           GraftDeviceRelease(GraftDevice, void *address);
PetscErrorCode GraftDeviceUpload(GraftDevice, void *to, const void *from, size_t bytes);
PetscErrorCode GraftDeviceDownload(GraftDevice, void *to, const void *from, size_t bytes);
PetscErrorCode GraftDeviceCopy(GraftDevice, void *to, const void *from, size_t bytes);
/* A failure leaves the pointer at `address` as it was, so an array that exists is filled. */
PetscErrorCode GraftDeviceAllocateUpload(GraftDevice, void *address, const void *from, size_t bytes);
PetscErrorCode GraftDeviceAllocateCopy(GraftDevice, void *address, const void *from, size_t bytes);

/* The same for typed arrays of `count` entries. GraftFree() clears the pointer. */
#define GraftNew(device, count, array)         GraftDeviceAllocate(device, (size_t)(count) * sizeof(**(array)), (void *)(array))
#define GraftFree(device, array)               GraftDeviceRelease(device, (void *)(array))
#define GraftUpload(device, to, from, count)   GraftDeviceUpload(device, to, from, (size_t)(count) * sizeof(*(from)))
#define GraftDownload(device, to, from, count) GraftDeviceDownload(device, to, from, (size_t)(count) * sizeof(*(from)))
#define GraftCopy(device, to, from, count)     GraftDeviceCopy(device, to, from, (size_t)(count) * sizeof(*(from)))
#define GraftNewFromHost(device, array, from, count) \
  GraftDeviceAllocateUpload(device, (void *)(array), from, (size_t)(count) * sizeof(*(from)))
#define GraftNewCopy(device, array, from, count) GraftDeviceAllocateCopy(device, (void *)(array), from, (size_t)(count) * sizeof(*(from)))

PetscErrorCode GraftDeviceFill(GraftDevice, PetscScalar *array, PetscCount count, PetscScalar value);
