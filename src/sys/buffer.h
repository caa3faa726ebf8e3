/* An array of scalars with a host copy and a device copy, each made when first needed. Only buffer.c changes which is valid.

   While host code holds a pointer, the buffer behaves like plain memory: device results are downloaded at once, and the host's
   values are uploaded before each device read. On the cpu device both copies are one array. */
#pragma once

#include "sys/scope.h"

typedef struct _n_GraftBuffer *GraftBuffer;
struct _n_GraftBuffer {
  GraftDevice  device;
  PetscInt     count;
  PetscScalar *on_host, *on_device;
  PetscBool    host_is_valid, device_is_valid;
  PetscBool    is_uniform; /* every entry is `fill`, so that neither copy need be valid */
  PetscScalar  fill;
  PetscBool    host_is_borrowed;
  PetscInt     readers, writers; /* host pointers that are checked out */
  PetscInt     references;
};

/* A new buffer reads as zeros. */
PetscErrorCode GraftBufferCreate(GraftDevice, PetscInt count, GraftBuffer *);
/* A buffer around a host array, which it either frees in the end or borrows, holding it all the while. */
PetscErrorCode GraftBufferCreateAround(GraftDevice, PetscInt count, PetscScalar array[], PetscCopyMode, GraftBuffer *);
GraftBuffer    GraftBufferReference(GraftBuffer);
PetscErrorCode GraftBufferDestroy(GraftBuffer *);
PetscErrorCode GraftBufferSetDevice(GraftBuffer, GraftDevice);
PetscErrorCode GraftBufferFill(GraftBuffer, PetscScalar);

/* GRAFT_WRITE promises to overwrite every entry. */
PetscErrorCode GraftBufferOpenOnHost(GraftBuffer, GraftAccess, PetscScalar **);
PetscErrorCode GraftBufferCloseOnHost(GraftBuffer, GraftAccess);
PetscErrorCode GraftBufferOpenOnDevice(GraftBuffer, GraftAccess, PetscScalar **);
PetscErrorCode GraftBufferCloseOnDevice(GraftBuffer, GraftAccess);
