/* Faulting in fresh memory a small page at a time can take longer than parsing or downloading what goes into it. */
#pragma once

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void GraftPreferHugePages(void *array, size_t bytes)
{
  const size_t huge_page = (size_t)1 << 21, into_page = (uintptr_t)array % (size_t)sysconf(_SC_PAGESIZE);

  if (bytes >= huge_page) (void)madvise((char *)array - into_page, into_page + bytes, MADV_HUGEPAGE);
}
