/* The list of devices: loading, probing, choosing and starting them. */
#include <dlfcn.h>
#include <unistd.h>
#include "sys/agree.h"
#include "sys/message.h"

typedef struct {
  struct _n_GraftDevice device;
  const char           *build_option; /* that makes its module; a device without one is part of the library */
  PetscBool             for_tests;    /* never chosen by "auto", and unknown unless it was built */
  PetscBool             probed, usable;
  char                  detail[512];
} Entry;

/* "auto" takes the first that is usable. */
static Entry entries[] = {
    {.device.name = GRAFTCUDA, .build_option = "-DGRAFT_CUDA=ON"},
    {.device.name = GRAFTHIP, .build_option = "-DGRAFT_HIP=ON"},
    {.device.name = GRAFTCPU},
    {.device.name = "sim32", .build_option = "-DGRAFT_TESTS=ON", .for_tests = PETSC_TRUE},
    {.device.name = "sim64", .build_option = "-DGRAFT_TESTS=ON", .for_tests = PETSC_TRUE},
};

enum { ENTRY_COUNT = sizeof(entries) / sizeof(entries[0]) };

static char library_folder[PATH_MAX];

/* Runs at load time, since the library may be named relative to a directory that the program then leaves. */
__attribute__((constructor)) static void FindLibraryFolder(void)
{
  Dl_info library;

  if (dladdr(entries, &library) && realpath(library.dli_fname, library_folder)) *strrchr(library_folder, '/') = '\0';
}

static bool FindModule(const Entry *entry, char path[], size_t size)
{
  return (size_t)snprintf(path, size, "%s/graft/%s.so", library_folder, entry->device.name) < size && access(path, F_OK) == 0;
}

static bool IsListed(const Entry *entry)
{
  char path[PATH_MAX];

  return !entry->for_tests || FindModule(entry, path, sizeof(path));
}

/* Modules stay loaded: vendors' runtimes do not survive being unloaded. */
static const GraftDeviceOps *LoadModule(Entry *entry)
{
  char path[PATH_MAX];

  if (!FindModule(entry, path, sizeof(path))) {
    (void)snprintf(entry->detail, sizeof(entry->detail),
                   "there is no graft/%s.so beside libgraft.so; configure Graft with %s and run cmake --build", entry->device.name,
                   entry->build_option);
    return NULL;
  }
  void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *symbol = module ? dlsym(module, "GraftDeviceModule") : NULL;

  if (symbol) return ((const GraftDeviceOps *(*)(void))symbol)();
  (void)snprintf(entry->detail, sizeof(entry->detail), "its module does not load: %s", dlerror());
  return NULL;
}

static bool IsUsable(Entry *entry)
{
  if (!entry->probed) {
    entry->device.ops = entry->build_option ? LoadModule(entry) : GraftDeviceCPU();
    entry->usable     = (PetscBool)(entry->device.ops && entry->device.ops->runtime->probe(entry->detail, sizeof(entry->detail)));
    entry->probed     = PETSC_TRUE;
  }
  return entry->usable;
}

static PetscErrorCode Find(GraftDeviceType name, Entry **found)
{
  char known[128] = "auto";

  PetscFunctionBegin;
  if (!name) name = graft_settings.device;
  const bool automatic = strcmp(name, "auto") == 0;

  for (Entry *entry = entries; entry < entries + ENTRY_COUNT; entry++) {
    *found = entry;
    if (automatic ? IsUsable(entry) : strcmp(name, entry->device.name) == 0) PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (const Entry *entry = entries; entry < entries + ENTRY_COUNT; entry++) {
    if (!IsListed(entry)) continue;
    PetscCall(PetscStrlcat(known, ", ", sizeof(known)));
    PetscCall(PetscStrlcat(known, entry->device.name, sizeof(known)));
  }
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE, "Unknown device \"%s\": choose from %s", name, known);
}

static PetscErrorCode FindUsable(GraftDeviceType name, Entry **entry)
{
  PetscFunctionBegin;
  PetscCall(Find(name, entry));
  PetscCheck(IsUsable(*entry), PETSC_COMM_SELF, PETSC_ERR_SUP_SYS, "Device %s is unavailable: %s", (*entry)->device.name, (*entry)->detail);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDeviceCheckDefault(void)
{
  Entry *entry;

  PetscFunctionBegin;
  /* Probing wakes the GPU driver, which a program of small objects should not pay for. */
  if (strcmp(graft_settings.device, "auto") != 0) GraftCallAgreed(PETSC_COMM_WORLD, FindUsable(NULL, &entry));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StartDevice(GraftDevice device)
{
  PetscFunctionBegin;
  GraftCallDevice(device, runtime->start, graft_settings.share);
  device->is_reached_by_mpi = !device->ops->host_memory && GraftMpiReaches(device->name);
  PetscCall(PetscInfo(NULL, "Device %s: halos travel in %s memory\n", device->name, device->is_reached_by_mpi ? "device" : "host"));
  /* The answer may take loading a large library. */
  if (PetscLogPrintInfo) PetscCall(PetscInfo(NULL, "Device %s: dense products by %s\n", device->name, device->ops->dense->describe()));
  device->started = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDeviceGet(GraftDeviceType name, GraftDevice *device)
{
  Entry *entry;

  PetscFunctionBegin;
  PetscCall(FindUsable(name, &entry));
  if (!entry->device.started) PetscCall(StartDevice(&entry->device));
  *device = &entry->device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDeviceGetFromOption(PetscObject object, const char option[], GraftDevice *device)
{
  char      name[sizeof(graft_settings.device)];
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(object->options, object->prefix, option, name, sizeof(name), &given));
  if (given) PetscCall(GraftDeviceGet(name, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftDevicesStop(void)
{
  for (Entry *entry = entries; entry < entries + ENTRY_COUNT; entry++) {
    if (entry->device.started) entry->device.ops->runtime->stop();
    entry->device.started = PETSC_FALSE;
  }
}

void GraftDevicesGetMemory(size_t *now, size_t *peak)
{
  *now = *peak = 0;
  for (const Entry *entry = entries; entry < entries + ENTRY_COUNT; entry++) {
    size_t device_now, device_peak;

    if (!entry->device.started || entry->device.ops->host_memory) continue;
    entry->device.ops->runtime->memory_in_use(&device_now, &device_peak);
    *now += device_now;
    *peak += device_peak;
  }
}

void GraftDevicesResetPeak(void)
{
  for (const Entry *entry = entries; entry < entries + ENTRY_COUNT; entry++) {
    if (entry->device.started) entry->device.ops->runtime->reset_peak();
  }
}

/*@C
  GraftDeviceGetTypes - Lists the devices that Graft knows, usable or not. The list belongs to Graft.
@*/
PetscErrorCode GraftDeviceGetTypes(PetscInt *count, const GraftDeviceType *types[])
{
  static GraftDeviceType names[ENTRY_COUNT];

  PetscFunctionBegin;
  GraftCheckPointer(count);
  GraftCheckPointer(types);
  *count = 0;
  *types = names;
  for (const Entry *entry = entries; entry < entries + ENTRY_COUNT; entry++) {
    if (IsListed(entry)) names[(*count)++] = entry->device.name;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDeviceGetDefault - Gives the device that `-graft_device` selects, with "auto" resolved.
@*/
PetscErrorCode GraftDeviceGetDefault(GraftDeviceType *type)
{
  Entry *entry;

  PetscFunctionBegin;
  GraftCheckPointer(type);
  PetscCall(Find(NULL, &entry));
  *type = entry->device.name;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDeviceQuery - Says whether a device can be used, without starting it. It may be called before `GraftInitialize()`.

  Output Parameters:
+ usable - the answer
- detail - the hardware's name, or why the device cannot be used; may be NULL
@*/
PetscErrorCode GraftDeviceQuery(GraftDeviceType type, PetscBool *usable, const char *detail[])
{
  Entry *entry;

  PetscFunctionBegin;
  GraftCheckPointer(usable);
  PetscCall(Find(type, &entry));
  *usable = (PetscBool)IsUsable(entry);
  if (detail) *detail = entry->detail;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDeviceGetStream - Gives the `cudaStream_t` or `hipStream_t` that orders all work on a device but that of tiles, or NULL for the CPU.
@*/
PetscErrorCode GraftDeviceGetStream(GraftDeviceType type, void **stream)
{
  GraftDevice device = NULL;

  PetscFunctionBegin;
  GraftCheckPointer(stream);
  PetscCall(GraftDeviceGet(type, &device));
  *stream = device->ops->runtime->stream();
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDeviceSynchronize - Waits for the work queued on a device. Only timing needs it: Graft waits whenever a value reaches the host.
@*/
PetscErrorCode GraftDeviceSynchronize(GraftDeviceType type)
{
  GraftDevice device = NULL;

  PetscFunctionBegin;
  PetscCall(GraftDeviceGet(type, &device));
  GraftCallDevice(device, runtime->wait, );
  PetscFunctionReturn(PETSC_SUCCESS);
}
