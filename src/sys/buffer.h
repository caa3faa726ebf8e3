/* An array of scalars with a host copy and a device copy, each made when first needed. Only buffer.c changes which is valid.

   While host code holds a pointer, the buffer behaves like plain memory: device results are downloaded at once, and the host's
   values are uploaded before each device read. On the cpu device both copies are one array. */
#pragma once

#include "sys/scope.h"

enum { GRAFT_BUFFER_WATCHERS = 3 };

typedef enum { GRAFT_NOT_USED, GRAFT_USED_ON_HOST, GRAFT_USED_ON_DEVICE } GraftUse;

typedef struct _n_GraftBuffer *GraftBuffer;
struct _n_GraftBuffer {
  GraftDevice  device;
  PetscCount   count;
  PetscScalar *on_host, *on_device;
  PetscBool    host_is_valid, device_is_valid;
  PetscBool    is_uniform; /* every entry is `fill`, so that neither copy need be valid */
  PetscScalar  fill;
  PetscBool    host_is_borrowed;
  PetscInt     readers, writers; /* host pointers that are checked out */
  PetscInt     references;
  GraftUse     last_use;       /* where it was last opened, as a guess at where it is wanted next */
  GraftDevice  host_allocator; /* if the host copy is not from PetscMalloc() */
  PetscInt64   version;
  PetscObject  watchers[GRAFT_BUFFER_WATCHERS]; /* optional: their state grows with each write, which ends their cached norms */
};

/* A new buffer reads as zeros. */
PetscErrorCode GraftBufferCreate(GraftDevice, PetscCount count, GraftBuffer *);
/* The same, with a host copy that begins on a cache line and may have huge pages. */
PetscErrorCode GraftBufferCreateAligned(GraftDevice, PetscCount count, GraftBuffer *);
/* A buffer around a host array, which it either frees in the end or borrows, holding it all the while. */
PetscErrorCode GraftBufferCreateAround(GraftDevice, PetscCount count, PetscScalar array[], PetscCopyMode, GraftBuffer *);
GraftBuffer    GraftBufferReference(GraftBuffer);
PetscErrorCode GraftBufferDestroy(GraftBuffer *);
PetscErrorCode GraftBufferSetDevice(GraftBuffer, GraftDevice);
/* Takes the device's memory at once, and frees a host copy that nobody holds. The values outlive a failure. */
PetscErrorCode GraftBufferMoveNow(GraftBuffer, GraftDevice);
PetscErrorCode GraftBufferFill(GraftBuffer, PetscScalar);
/* Whether host code has a pointer to the entries: one that it has not restored, or the array that it lent. */
bool GraftBufferIsHeldOnHost(GraftBuffer);
/* Grows whenever the values may have changed, so with each call while host code holds a pointer for writing. */
PetscInt64 GraftBufferVersion(GraftBuffer);

/* GRAFT_WRITE promises to overwrite every entry. */
PetscErrorCode GraftBufferOpenOnHost(GraftBuffer, GraftAccess, PetscScalar **);
PetscErrorCode GraftBufferCloseOnHost(GraftBuffer, GraftAccess);
PetscErrorCode GraftBufferOpenOnDevice(GraftBuffer, GraftAccess, PetscScalar **);
PetscErrorCode GraftBufferCloseOnDevice(GraftBuffer, GraftAccess);
