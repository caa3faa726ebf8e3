#include "sys/buffer.h"
#include "sys/usage.h"

/* A byte that makes a NaN of every scalar. */
enum { POISON = 0xff };

static size_t Bytes(GraftBuffer buffer)
{
  return (size_t)buffer->count * sizeof(PetscScalar);
}

static bool IsOneArray(GraftBuffer buffer)
{
  return buffer->device->ops->host_memory;
}

PetscErrorCode GraftBufferCreate(GraftDevice device, PetscCount count, GraftBuffer *buffer)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(buffer));
  **buffer = (struct _n_GraftBuffer){.device = device, .count = count, .is_uniform = PETSC_TRUE, .references = 1};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBufferCreateAligned(GraftDevice device, PetscCount count, GraftBuffer *buffer)
{
  PetscFunctionBegin;
  PetscCall(GraftBufferCreate(device, count, buffer));
  PetscCall(GraftDeviceGet(GRAFTCPU, &(*buffer)->host_allocator));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBufferCreateAround(GraftDevice device, PetscCount count, PetscScalar array[], PetscCopyMode mode, GraftBuffer *buffer)
{
  PetscFunctionBegin;
  PetscCall(GraftBufferCreate(device, count, buffer));
  if (!array) PetscFunctionReturn(PETSC_SUCCESS);
  (*buffer)->on_host          = array;
  (*buffer)->host_is_valid    = PETSC_TRUE;
  (*buffer)->is_uniform       = PETSC_FALSE;
  (*buffer)->host_is_borrowed = (PetscBool)(mode == PETSC_USE_POINTER);
  PetscFunctionReturn(PETSC_SUCCESS);
}

GraftBuffer GraftBufferReference(GraftBuffer buffer)
{
  buffer->references++;
  return buffer;
}

static void DropDeviceCopy(GraftBuffer buffer)
{
  if (!IsOneArray(buffer)) GraftFree(buffer->device, &buffer->on_device);
  buffer->on_device       = NULL;
  buffer->device_is_valid = PETSC_FALSE;
}

static PetscErrorCode DropHostCopy(GraftBuffer buffer)
{
  PetscFunctionBegin;
  if (buffer->host_allocator) GraftFree(buffer->host_allocator, &buffer->on_host);
  else if (!buffer->host_is_borrowed) PetscCall(PetscFree(buffer->on_host));
  buffer->host_is_valid = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBufferDestroy(GraftBuffer *buffer)
{
  PetscFunctionBegin;
  if (*buffer && --(*buffer)->references == 0) {
    DropDeviceCopy(*buffer);
    PetscCall(DropHostCopy(*buffer));
    PetscCall(PetscFree(*buffer));
  }
  *buffer = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool HostMayWrite(GraftBuffer buffer)
{
  return buffer->writers > 0 || buffer->host_is_borrowed;
}

bool GraftBufferIsHeldOnHost(GraftBuffer buffer)
{
  return buffer->readers > 0 || HostMayWrite(buffer);
}

PetscInt64 GraftBufferVersion(GraftBuffer buffer)
{
  if (HostMayWrite(buffer)) buffer->version++;
  return buffer->version;
}

static PetscErrorCode NoteWrite(GraftBuffer buffer)
{
  PetscFunctionBegin;
  buffer->version++;
  for (int k = 0; k < GRAFT_BUFFER_WATCHERS; k++) {
    if (buffer->watchers[k]) PetscCall(PetscObjectStateIncrease(buffer->watchers[k]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AllocateOnHost(GraftBuffer buffer)
{
  PetscFunctionBegin;
  if (buffer->on_host) PetscFunctionReturn(PETSC_SUCCESS);
  if (buffer->host_allocator) PetscCall(GraftNew(buffer->host_allocator, buffer->count, &buffer->on_host));
  else PetscCall(PetscMalloc1(buffer->count, &buffer->on_host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ValidateHost(GraftBuffer buffer)
{
  PetscFunctionBegin;
  if (buffer->host_is_valid) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(AllocateOnHost(buffer));
  if (!buffer->is_uniform) {
    PetscCall(GraftDownload(buffer->device, buffer->on_host, buffer->on_device, buffer->count));
  } else if (!IsOneArray(buffer) || !buffer->device_is_valid) {
    for (PetscCount k = 0; k < buffer->count; k++) buffer->on_host[k] = buffer->fill;
  }
  buffer->host_is_valid = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NoteHostWrite(GraftBuffer buffer)
{
  PetscFunctionBegin;
  if (buffer->device_is_valid && buffer->device->ops->poison_stale) {
    GraftCallDevice(buffer->device, runtime->set_bytes, buffer->on_device, POISON, Bytes(buffer));
  }
  buffer->host_is_valid   = PETSC_TRUE;
  buffer->device_is_valid = PETSC_FALSE;
  buffer->is_uniform      = PETSC_FALSE;
  PetscCall(NoteWrite(buffer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A uniform buffer is filled even for GRAFT_WRITE: PETSc's hypre interface zeroes a vector and then reads it through such a pointer. */
PetscErrorCode GraftBufferOpenOnHost(GraftBuffer buffer, GraftAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  if (access == GRAFT_WRITE && !buffer->is_uniform) {
    PetscCall(AllocateOnHost(buffer));
  } else {
    if (!buffer->host_is_valid && !buffer->is_uniform && buffer->count > 0) GraftCountHostAccess();
    PetscCall(ValidateHost(buffer));
  }
  if (access == GRAFT_READ) {
    buffer->readers++;
  } else {
    PetscCall(NoteHostWrite(buffer));
    buffer->writers++;
  }
  buffer->last_use = GRAFT_USED_ON_HOST;
  *array           = buffer->on_host;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBufferCloseOnHost(GraftBuffer buffer, GraftAccess access)
{
  PetscInt *holders = access == GRAFT_READ ? &buffer->readers : &buffer->writers;

  PetscFunctionBegin;
  if (*holders > 0) --*holders;
  if (access != GRAFT_READ && buffer->host_is_valid) PetscCall(NoteHostWrite(buffer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBufferOpenOnDevice(GraftBuffer buffer, GraftAccess access, PetscScalar **array)
{
  PetscFunctionBegin;
  if (IsOneArray(buffer)) {
    PetscCall(AllocateOnHost(buffer));
    buffer->on_device = buffer->on_host;
  } else if (!buffer->on_device) PetscCall(GraftNew(buffer->device, buffer->count, &buffer->on_device));
  buffer->last_use = GRAFT_USED_ON_DEVICE;
  *array           = buffer->on_device;
  if (access == GRAFT_WRITE || (buffer->device_is_valid && !HostMayWrite(buffer))) PetscFunctionReturn(PETSC_SUCCESS);
  if (buffer->is_uniform) PetscCall(GraftDeviceFill(buffer->device, buffer->on_device, buffer->count, buffer->fill));
  else PetscCall(GraftUpload(buffer->device, buffer->on_device, buffer->on_host, buffer->count));
  buffer->device_is_valid = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBufferCloseOnDevice(GraftBuffer buffer, GraftAccess access)
{
  PetscFunctionBegin;
  if (access == GRAFT_READ) PetscFunctionReturn(PETSC_SUCCESS);
  if (buffer->host_is_valid && buffer->on_host && buffer->device->ops->poison_stale) memset(buffer->on_host, POISON, Bytes(buffer));
  buffer->host_is_valid   = PETSC_FALSE;
  buffer->device_is_valid = PETSC_TRUE;
  buffer->is_uniform      = PETSC_FALSE;
  PetscCall(NoteWrite(buffer));
  if (!GraftBufferIsHeldOnHost(buffer)) PetscFunctionReturn(PETSC_SUCCESS);
  if (!IsOneArray(buffer) && buffer->count > 0) GraftCountFallback("write to a held or placed array");
  PetscCall(ValidateHost(buffer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Filling allocates nothing. A buffer that is on the host alone is filled there at once, since PETSc's GASM goes on writing through
   pointers that it has restored. */
PetscErrorCode GraftBufferFill(GraftBuffer buffer, PetscScalar value)
{
  PetscFunctionBegin;
  if (buffer->on_device) PetscCall(GraftDeviceFill(buffer->device, buffer->on_device, buffer->count, value));
  buffer->host_is_valid   = PETSC_FALSE;
  buffer->device_is_valid = (PetscBool)(buffer->on_device != NULL);
  buffer->is_uniform      = PETSC_TRUE;
  buffer->fill            = value;
  PetscCall(NoteWrite(buffer));
  if (GraftBufferIsHeldOnHost(buffer) || (buffer->on_host && (!buffer->on_device || IsOneArray(buffer)))) PetscCall(ValidateHost(buffer));
  if (HostMayWrite(buffer)) PetscCall(NoteHostWrite(buffer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBufferSetDevice(GraftBuffer buffer, GraftDevice device)
{
  PetscFunctionBegin;
  if (device == buffer->device) PetscFunctionReturn(PETSC_SUCCESS);
  if (!buffer->is_uniform) PetscCall(ValidateHost(buffer));
  DropDeviceCopy(buffer);
  buffer->device = device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftBufferMoveNow(GraftBuffer buffer, GraftDevice device)
{
  PetscScalar *array;

  PetscFunctionBegin;
  PetscCall(GraftBufferSetDevice(buffer, device));
  PetscCall(GraftBufferOpenOnDevice(buffer, GRAFT_READ, &array));
  if (!IsOneArray(buffer) && !GraftBufferIsHeldOnHost(buffer)) PetscCall(DropHostCopy(buffer));
  PetscFunctionReturn(PETSC_SUCCESS);
}
