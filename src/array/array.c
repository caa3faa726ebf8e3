/* The life of an array, and access to its entries. */
#include "array/array.h"
#include "sys/class.h"
#include "sys/cleanup.h"

PetscClassId  graft_array_class;
PetscLogEvent graft_array_event;

PetscErrorCode GraftArrayRegisterAll(void)
{
  PetscFunctionBegin;
  PetscCall(PetscClassIdRegister("Typed Array", &graft_array_class));
  PetscCall(PetscLogEventRegister("ArrayOperation", graft_array_class, &graft_array_event));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static size_t Bytes(const GraftEntries *entries)
{
  return entries->count * GraftScalarBytes(entries->type);
}

static PetscErrorCode Describe(GraftDeviceType device, GraftScalarType type, PetscCount length, GraftEntries *entries)
{
  PetscFunctionBegin;
  PetscCheck(GraftIsInitialized(), PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call GraftInitialize() before creating a GraftArray");
  PetscCall(GraftCheckScalarType(type));
  PetscCheck(length >= 0 && length <= GRAFT_MOST_ENTRIES, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "An array has from 0 to 2^48 entries, not %td", length);
  *entries = (GraftEntries){.type = type, .count = (size_t)length};
  PetscCall(GraftDeviceGet(device, &entries->device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

GRAFT_DEFINE_AUTO(GraftArray, GraftArrayDestroy)

static PetscErrorCode CreateAround(const GraftEntries *entries, bool is_borrowed, GraftArray *x)
{
  PetscFunctionBegin;
  GraftHeaderCreate(*x, graft_array_class, "GraftArray", "Typed array", PETSC_COMM_SELF, GraftArrayDestroy, GraftArrayView);
  (*x)->entries     = *entries;
  (*x)->is_borrowed = is_borrowed;
  PetscCall(PetscObjectChangeTypeName((PetscObject)*x, entries->device->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArrayCreate - Creates an array of zeros on a device, or on the default device for NULL.
@*/
PetscErrorCode GraftArrayCreate(GraftDeviceType device, GraftScalarType type, PetscCount length, GraftArray *x)
{
  GraftAuto(GraftArray) array = NULL;
  GraftEntries entries;

  PetscFunctionBegin;
  GraftCheckPointer(x);
  *x = NULL;
  PetscCall(Describe(device, type, length, &entries));
  PetscCall(CreateAround(&entries, false, &array));
  PetscCall(GraftDeviceAllocate(entries.device, Bytes(&entries), (void *)&array->entries.data));
  PetscCall(GraftEntriesMap(&array->entries, GRAFT_MAP_FILL, &(GraftMapOperands){.a = 0}));
  *x = GraftTake(&array);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArrayCreateWithPointer - Creates an array whose entries are the caller's, in the device's memory.

  Note:
  The memory must outlast the array and the work that is queued on it.
@*/
PetscErrorCode GraftArrayCreateWithPointer(GraftDeviceType device, GraftScalarType type, PetscCount length, void *pointer, GraftArray *x)
{
  GraftEntries entries;

  PetscFunctionBegin;
  GraftCheckPointer(x);
  *x = NULL;
  PetscCall(Describe(device, type, length, &entries));
  if (length > 0) {
    PetscCall(GraftCheckAddress(entries.device, type, pointer));
    PetscCall(GraftCheckAddress(entries.device, type, (char *)pointer + Bytes(&entries) - GraftScalarBytes(type)));
    entries.data = pointer;
  }
  PetscCall(CreateAround(&entries, true, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArrayDestroy - Frees an array, if there is one, and clears the handle.
@*/
PetscErrorCode GraftArrayDestroy(GraftArray *x)
{
  PetscFunctionBegin;
  GraftHeaderRelease(x, graft_array_class);
  if (!(*x)->is_borrowed) GraftFree((*x)->entries.device, &(*x)->entries.data);
  PetscCall(PetscHeaderDestroy(x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopyAcross(const GraftEntries *from, const GraftEntries *to)
{
  GraftScopeBegin(scope, from->device, "GraftArraySetType");
  void *on_host = from->device->ops->host_memory ? from->data : to->data;

  PetscFunctionBegin;
  if (!from->device->ops->host_memory && !to->device->ops->host_memory) {
    PetscCall(GraftScopeAllocateHost(&scope, Bytes(from), (void *)&on_host));
  }
  PetscCall(GraftDeviceDownload(from->device, on_host, from->data, Bytes(from)));
  PetscCall(GraftDeviceUpload(to->device, to->data, on_host, Bytes(from)));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArraySetType - Moves an array to a device, keeping its values. Its pointer changes; after a failure it is as it was.
@*/
PetscErrorCode GraftArraySetType(GraftArray x, GraftDeviceType device)
{
  PetscFunctionBegin;
  GraftCheckObject(x, graft_array_class);
  GraftEntries moved = x->entries;

  PetscCall(GraftDeviceGet(device, &moved.device));
  if (moved.device == x->entries.device) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(!x->is_borrowed, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "An array around the caller's pointer cannot leave device %s",
             x->entries.device->name);
  PetscCall(GraftDeviceAllocate(moved.device, Bytes(&moved), (void *)&moved.data));
  const PetscErrorCode error = CopyAcross(&x->entries, &moved);

  if (error) GraftFree(moved.device, &moved.data);
  PetscCall(error);
  GraftFree(x->entries.device, &x->entries.data);
  x->entries = moved;
  PetscCall(PetscObjectChangeTypeName((PetscObject)x, moved.device->name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArrayGetType - Gives the name of an array's device.
@*/
PetscErrorCode GraftArrayGetType(GraftArray x, GraftDeviceType *device)
{
  PetscFunctionBegin;
  GraftCheckObject(x, graft_array_class);
  GraftCheckPointer(device);
  *device = x->entries.device->name;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArrayGetShape - Gives the type and the number of an array's entries. Either may be NULL.
@*/
PetscErrorCode GraftArrayGetShape(GraftArray x, GraftScalarType *type, PetscCount *length)
{
  PetscFunctionBegin;
  GraftCheckObject(x, graft_array_class);
  if (type) *type = x->entries.type;
  if (length) *length = (PetscCount)x->entries.count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArrayView - Prints an array's device and shape.
@*/
PetscErrorCode GraftArrayView(GraftArray x, PetscViewer viewer)
{
  PetscFunctionBegin;
  GraftCheckObject(x, graft_array_class);
  PetscCall(GraftViewHeader((PetscObject)x, &viewer));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  %zu %s entries\n", x->entries.count, GraftScalarTypeName(x->entries.type)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Transfer(GraftArray x, GraftAccess access, PetscCount first, PetscCount count, void *values)
{
  PetscFunctionBegin;
  GraftCheckObject(x, graft_array_class);
  PetscCheck(first >= 0 && count >= 0 && count <= (PetscCount)x->entries.count - first, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "An array of length %zu has no %td entries from position %td on", x->entries.count, count, first);
  if (count == 0) PetscFunctionReturn(PETSC_SUCCESS);
  GraftCheckPointer(values);
  GraftDevice  device = x->entries.device;
  const size_t size   = GraftScalarBytes(x->entries.type);
  const size_t bytes  = (size_t)count * size;
  char        *range  = (char *)x->entries.data + (size_t)first * size;
  void        *to     = access == GRAFT_READ ? values : range;
  void        *from   = access == GRAFT_READ ? range : values;

  if (device->ops->runtime->is_device_memory(values)) PetscCall(GraftDeviceCopy(device, to, from, bytes));
  else if (access == GRAFT_READ) PetscCall(GraftDeviceDownload(device, to, from, bytes));
  else PetscCall(GraftDeviceUpload(device, to, from, bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftArraySetValues - Sets a range of entries from values of the array's type, which are on the host or on its device.
@*/
PetscErrorCode GraftArraySetValues(GraftArray x, PetscCount first, PetscCount count, const void *values)
{
  return Transfer(x, GRAFT_WRITE, first, count, (void *)values);
}

/*@C
  GraftArrayGetValues - Copies a range of entries, in the array's type, to the host or to other memory of its device.
@*/
PetscErrorCode GraftArrayGetValues(GraftArray x, PetscCount first, PetscCount count, void *values)
{
  return Transfer(x, GRAFT_READ, first, count, values);
}

/*@C
  GraftArrayGetPointer - Gives the entries in the device's memory, for batches and for kernels queued on `GraftDeviceGetStream()`.

  Note:
  There is nothing to restore. The pointer is valid until the array is destroyed or changes its device.
@*/
PetscErrorCode GraftArrayGetPointer(GraftArray x, void **pointer)
{
  PetscFunctionBegin;
  GraftCheckObject(x, graft_array_class);
  GraftCheckPointer(pointer);
  *pointer = x->entries.data;
  PetscFunctionReturn(PETSC_SUCCESS);
}
