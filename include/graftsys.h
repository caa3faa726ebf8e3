/* Start-up, devices and usage counters. */
#pragma once

#include <petscsys.h>

#define GRAFT_VERSION_MAJOR 0
#define GRAFT_VERSION_MINOR 1
#define GRAFT_VERSION_PATCH 0

#if defined(__cplusplus)
  #define GRAFT_EXTERN extern "C" __attribute__((visibility("default")))
#else
  #define GRAFT_EXTERN extern __attribute__((visibility("default")))
#endif

GRAFT_EXTERN PetscErrorCode GraftInitialize(void);
GRAFT_EXTERN PetscErrorCode GraftGetVersion(const char *version[]);

/* The name of a device. Where a function takes one, NULL means the default device (-graft_device). */
typedef const char *GraftDeviceType;
#define GRAFTCPU  "cpu"
#define GRAFTCUDA "cuda"
#define GRAFTHIP  "hip"

GRAFT_EXTERN PetscErrorCode GraftDeviceGetTypes(PetscInt *count, const GraftDeviceType *[]);
GRAFT_EXTERN PetscErrorCode GraftDeviceGetDefault(GraftDeviceType *);
GRAFT_EXTERN PetscErrorCode GraftDeviceQuery(GraftDeviceType, PetscBool *usable, const char *detail[]);
GRAFT_EXTERN PetscErrorCode GraftDeviceGetStream(GraftDeviceType, void **stream);
GRAFT_EXTERN PetscErrorCode GraftDeviceSynchronize(GraftDeviceType);

/* What one rank has done since GraftInitialize(). */
typedef enum {
  GRAFT_USAGE_DEVICE_CALLS,
  GRAFT_USAGE_HOST_FALLBACKS,
  GRAFT_USAGE_BYTES_TO_DEVICE,
  GRAFT_USAGE_BYTES_TO_HOST,
  GRAFT_USAGE_DEVICE_BYTES,     /* in use now, on all GPUs */
  GRAFT_USAGE_PEAK_DEVICE_BYTES /* the most that was in use at once, since GraftResetPeakUsage() if that was called */
} GraftUsageCounter;

GRAFT_EXTERN PetscErrorCode GraftGetUsage(GraftUsageCounter, PetscInt64 *value);
GRAFT_EXTERN PetscErrorCode GraftResetPeakUsage(void);
