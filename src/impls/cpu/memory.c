/* The cpu device's memory, which is aligned to a cache line and counted. */
#include "impls/cpu/cpu.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Each allocation follows a cache line that records its size. */
enum { HEADER_BYTES = CACHE_LINE };

static size_t held_bytes, peak_bytes;

/* Huge pages make the first touch of a large array several times cheaper. This is only a hint. */
static void AskForHugePages(char *block, size_t bytes)
{
#if defined(MADV_HUGEPAGE)
  const size_t page = 2 << 20, lead = -(uintptr_t)block % page;

  if (bytes >= lead + page) (void)madvise(block + lead, (bytes - lead) / page * page, MADV_HUGEPAGE);
#else
  (void)block, (void)bytes;
#endif
}

GraftStatus GraftCpuAllocate(size_t count, size_t size, void *array)
{
  const size_t bytes = count * size;
  void        *block = NULL, *memory = NULL;

  memcpy(array, (void *)&memory, sizeof(memory));
  if (count == 0) return GRAFT_OK;
  if (count > (PTRDIFF_MAX - HEADER_BYTES) / size || posix_memalign(&block, HEADER_BYTES, HEADER_BYTES + bytes) != 0) {
    return GraftCpuFail(GRAFT_OUT_OF_MEMORY, "out of host memory: %.0Lf bytes asked for", (long double)count * size);
  }
  AskForHugePages(block, bytes);
  *(size_t *)block = bytes;
  held_bytes += bytes;
  if (held_bytes > peak_bytes) peak_bytes = held_bytes;
  memory = (char *)block + HEADER_BYTES;
  memcpy(array, (void *)&memory, sizeof(memory));
  return GRAFT_OK;
}

void GraftCpuRelease(void *memory)
{
  if (!memory) return;
  void *block = (char *)memory - HEADER_BYTES;

  held_bytes -= *(size_t *)block;
  free(block);
}

void GraftMemoryInUse_CPU(size_t *now, size_t *peak)
{
  *now  = held_bytes;
  *peak = peak_bytes;
}

void GraftResetPeak_CPU(void)
{
  peak_bytes = held_bytes;
}
