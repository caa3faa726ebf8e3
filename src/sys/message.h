/* The memory in which halos travel between ranks. Kernels can address it. It is on the device if MPI can reach that, and else pinned. */
#pragma once

#include "sys/device.h"

/* Whether the MPI library reports that it takes pointers to a device's memory, unless -graft_gpu_aware_mpi says otherwise. */
bool GraftMpiReaches(GraftDeviceType);

PetscErrorCode GraftMessageAllocate(GraftDevice, size_t bytes, void *address);
void           GraftMessageRelease(GraftDevice, void *memory);
/* Adds an exchange to the usage report, if it passes through the host. */
void GraftMessageCount(GraftDevice, size_t bytes_sent, size_t bytes_received);
