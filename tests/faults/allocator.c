#include "allocator.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

/* These run before a sanitizer has started. */
#define EARLY     __attribute__((no_sanitize("address", "undefined")))
#define INTERPOSE __attribute__((visibility("default"))) EARLY

/* What PETSc is asked for in place of a refused size, so that it fails as it would in earnest. */
static const size_t absurd = (size_t)1 << 60;

enum { BUCKETS = 8191, BUCKET_SIZE = 12 };

typedef struct {
  const void *address;
  size_t      bytes;
  const char *origin;
  int         line;
  int         opening; /* of the ledger */
} Block;

typedef struct {
  uintptr_t start, end;
} Span;

static struct {
  Block                      blocks[BUCKETS][BUCKET_SIZE];
  PetscInt64                 bytes;
  int                        openings;
  Refuser                   *refuses;
  Span                       library, module;
  __typeof__(PetscTrMalloc)  petsc_malloc;
  __typeof__(PetscTrRealloc) petsc_realloc;
  __typeof__(PetscTrFree)    petsc_free;
} ledger;

static _Thread_local bool is_watched, is_open;

static Block *Find(const void *address, const void *wanted)
{
  Block *bucket = ledger.blocks[(uintptr_t)address / 16 % BUCKETS];

  for (Block *block = bucket; block < bucket + BUCKET_SIZE; block++) {
    if (block->address == wanted) return block;
  }
  return NULL;
}

static void Enter(Block block)
{
  if (!block.address) return;
  Block *room = Find(block.address, NULL);

  if (!room) abort();
  block.opening = ledger.openings;
  *room         = block;
  ledger.bytes += (PetscInt64)block.bytes;
}

static void Strike(const void *address)
{
  Block *block = address ? Find(address, address) : NULL;

  if (!block) return;
  ledger.bytes -= (PetscInt64)block->bytes;
  *block = (Block){0};
}

static bool Holds(Span span, const void *address)
{
  return (uintptr_t)address >= span.start && (uintptr_t)address < span.end;
}

EARLY static bool IsOurs(const void *address)
{
  return is_open && (Holds(ledger.library, address) || Holds(ledger.module, address));
}

/* A debugging PETSc's allocator pops a function too many when it fails. With that undone, PETSc checks that Graft keeps count. */
static PetscErrorCode FailInPetsc(int line, const char function[], const char file[], void **result)
{
#if defined(PETSC_USE_DEBUG) && !defined(PETSC_HAVE_THREADSAFETY)
  const PetscStack     before = petscstack;
  const PetscErrorCode error  = ledger.petsc_malloc(absurd, PETSC_FALSE, line, function, file, result);

  petscstack = before;
  return error;
#else
  return ledger.petsc_malloc(absurd, PETSC_FALSE, line, function, file, result);
#endif
}

static PetscErrorCode PetscMallocWatched(size_t bytes, PetscBool clear, int line, const char function[], const char file[], void **result)
{
  if (bytes > 0 && IsOurs(file) && ledger.refuses(clear ? HOST_RECORD : HOST_ARRAY, bytes))
    return FailInPetsc(line, function, file, result);
  const PetscErrorCode error = ledger.petsc_malloc(bytes, clear, line, function, file, result);

  if (!error) Enter((Block){*result, bytes, file, line, 0});
  return error;
}

static PetscErrorCode PetscReallocWatched(size_t bytes, int line, const char function[], const char file[], void **result)
{
  const void *old = *result;

  /* The list that a debugging PETSc keeps of its blocks does not survive a failure here. */
  if (!PetscDefined(USE_DEBUG) && bytes > 0 && IsOurs(file) && ledger.refuses(HOST_ARRAY, bytes)) bytes = absurd;
  const PetscErrorCode error = ledger.petsc_realloc(bytes, line, function, file, result);

  if (error) return error;
  Strike(old);
  Enter((Block){*result, bytes, file, line, 0});
  return error;
}

static PetscErrorCode PetscFreeWatched(void *address, int line, const char function[], const char file[])
{
  Strike(address);
  return ledger.petsc_free(address, line, function, file);
}

/* The definitions that this program's own hide. Looking them up may allocate, which then fails harmlessly. */
static struct {
  __typeof__(malloc)         *malloc;
  __typeof__(calloc)         *calloc;
  __typeof__(realloc)        *realloc;
  __typeof__(posix_memalign) *posix_memalign;
  __typeof__(free)           *free;
} next;

EARLY static bool FindNext(void)
{
  static bool has_begun;

  if (!has_begun) {
    has_begun                      = true;
    *(void **)&next.malloc         = dlsym(RTLD_NEXT, "malloc");
    *(void **)&next.calloc         = dlsym(RTLD_NEXT, "calloc");
    *(void **)&next.realloc        = dlsym(RTLD_NEXT, "realloc");
    *(void **)&next.posix_memalign = dlsym(RTLD_NEXT, "posix_memalign");
    *(void **)&next.free           = dlsym(RTLD_NEXT, "free");
  }
  return next.free;
}

EARLY static bool IsGranted(const void *caller, MemoryKind kind, size_t bytes)
{
  return FindNext() && bytes < absurd && !(IsOurs(caller) && ledger.refuses(kind, bytes));
}

EARLY static void *Grant(const void *caller, void *address, size_t bytes, const char allocator[])
{
  if (IsOurs(caller)) Enter((Block){address, bytes, allocator, 0, 0});
  return address;
}

#define CALLER __builtin_return_address(0)

/* The cpu device and the simulated cards take their memory from here, and nothing else of Graft's does. */
INTERPOSE int posix_memalign(void **memptr, size_t alignment, size_t size)
{
  if (!IsGranted(CALLER, DEVICE_MEMORY, size) || next.posix_memalign(memptr, alignment, size)) return ENOMEM;
  (void)Grant(CALLER, *memptr, size, "the device");
  return 0;
}

INTERPOSE void *malloc(size_t size)
{
  return IsGranted(CALLER, HOST_RECORD, size) ? Grant(CALLER, next.malloc(size), size, "malloc()") : NULL;
}

INTERPOSE void *calloc(size_t nmemb, size_t size)
{
  return IsGranted(CALLER, HOST_RECORD, nmemb * size) ? Grant(CALLER, next.calloc(nmemb, size), nmemb * size, "calloc()") : NULL;
}

INTERPOSE void *realloc(void *ptr, size_t size)
{
  if (!IsGranted(CALLER, HOST_RECORD, size)) return NULL;
  if (is_watched) Strike(ptr);
  return Grant(CALLER, next.realloc(ptr, size), size, "realloc()");
}

INTERPOSE void free(void *ptr)
{
  if (is_watched) Strike(ptr);
  if (FindNext()) next.free(ptr);
}

/* operator new(size_t, const std::nothrow_t &), which makes the plans of a GPU. The C++ library frees by free(), but a sanitizer's not. */
#if !defined(__SANITIZE_ADDRESS__)
INTERPOSE void *NewWithoutThrow(size_t size, const void *tag) __asm__("_ZnwmRKSt9nothrow_t");

INTERPOSE void *NewWithoutThrow(size_t size, PETSC_UNUSED const void *tag)
{
  return IsGranted(CALLER, HOST_RECORD, size) ? Grant(CALLER, next.malloc(size), size, "operator new") : NULL;
}
#endif

static int NoteSpan(struct dl_phdr_info *file, PETSC_UNUSED size_t size, PETSC_UNUSED void *context)
{
  Span span = {file->dlpi_addr, file->dlpi_addr};

  for (int k = 0; k < file->dlpi_phnum; k++) {
    if (file->dlpi_phdr[k].p_type != PT_LOAD) continue;
    span.end = PetscMax(span.end, file->dlpi_addr + file->dlpi_phdr[k].p_vaddr + file->dlpi_phdr[k].p_memsz);
  }
  if (strstr(file->dlpi_name, "libgraft.so")) ledger.library = span;
  if (strstr(file->dlpi_name, "/graft/sim")) ledger.module = span;
  return 0;
}

PetscErrorCode OpenLedger(Refuser *refuses)
{
  PetscFunctionBegin;
  if (!ledger.library.end) (void)dl_iterate_phdr(NoteSpan, NULL);
  ledger.openings++;
  ledger.bytes         = 0;
  ledger.refuses       = refuses;
  ledger.petsc_malloc  = PetscTrMalloc;
  ledger.petsc_realloc = PetscTrRealloc;
  ledger.petsc_free    = PetscTrFree;
  PetscTrMalloc        = PetscMallocWatched;
  PetscTrRealloc       = PetscReallocWatched;
  PetscTrFree          = PetscFreeWatched;
  is_watched = is_open = true;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CloseLedger(void)
{
  PetscFunctionBegin;
  PetscCall(GraftDeviceSynchronize(NULL)); /* a card frees in its stream's order */
  PetscTrMalloc  = ledger.petsc_malloc;
  PetscTrRealloc = ledger.petsc_realloc;
  PetscTrFree    = ledger.petsc_free;
  is_open        = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscInt64 LedgerBytes(void)
{
  return ledger.bytes;
}

const char *DescribeLedger(void)
{
  static char  text[512];
  const Block *chosen = NULL;

  for (int bucket = 0; bucket < BUCKETS; bucket++) {
    for (const Block *block = ledger.blocks[bucket]; block < ledger.blocks[bucket] + BUCKET_SIZE; block++) {
      if (block->opening == ledger.openings && (!chosen || Holds(ledger.library, block->origin))) chosen = block;
    }
  }
  if (!chosen) return "nothing";
  (void)snprintf(text, sizeof(text), "%" PetscInt64_FMT " bytes, among them %zu from %s:%d", ledger.bytes, chosen->bytes, chosen->origin,
                 chosen->line);
  return text;
}
