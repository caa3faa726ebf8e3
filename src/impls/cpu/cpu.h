/* What the files of the cpu device share. */
#pragma once

#include "impls/permutation.h"
#include "impls/table.h"

/* Compiles a function for AVX2 as well, and lets the loader choose. Neither version fuses or reorders, so the bits are the same. */
#if defined(__x86_64__) && defined(__GLIBC__)
  #define GRAFT_SIMD __attribute__((target_clones("avx2", "default")))
  /* The same for one that calls fma(), which is exact without the instruction too, but slow. */
  #define GRAFT_FUSING __attribute__((target_clones("fma", "default")))
#else
  #define GRAFT_SIMD
  #define GRAFT_FUSING
#endif

enum { CACHE_LINE = 64 };

GRAFT_INLINE size_t GraftSmaller(size_t m, size_t n)
{
  return m < n ? m : n;
}

GRAFT_INLINE size_t GraftGreater(size_t m, size_t n)
{
  return m > n ? m : n;
}

GRAFT_INLINE size_t GraftDivideUp(size_t count, size_t size)
{
  return (count + size - 1) / size;
}

GRAFT_INLINE GraftInt GraftRowLength(const GraftCsr *a, GraftInt row)
{
  return a->starts[row + 1] - a->starts[row];
}

typedef enum { GRAFT_FIRST_CACHE, GRAFT_SECOND_CACHE } GraftCache;

/* Asks for cache lines. They may lie past the end of an array, since a prefetch never faults. Callers pass a constant cache. */
GRAFT_INLINE void GraftPrefetch(GraftCache cache, const void *position, size_t lines)
{
  for (size_t k = 0; k < lines; k++) {
    const void *line = (const void *)((uintptr_t)position + k * CACHE_LINE);

    if (cache == GRAFT_FIRST_CACHE) __builtin_prefetch(line, 0, 3);
    else __builtin_prefetch(line, 0, 2);
  }
}

/* Does items `first` to `last` - 1 of a job. */
typedef void GraftCpuTask(void *job, size_t first, size_t last);

/* Gives each thread an equal range of `count` items, unless `work`, the number of scalars touched, is too small to repay that. */
void GraftCpuRun(GraftCpuTask *task, void *job, size_t count, size_t work);
/* The same for a site kernel, which does one item a call. */
typedef void GraftItemTask(const void *job, size_t item);
GraftStatus  GraftCpuForEach(GraftItemTask *task, const void *job, size_t count, size_t work_per_item);
/* The same for a task that calls BLAS, which is kept from starting threads of its own. */
void GraftCpuRunBlas(GraftCpuTask *task, void *job, size_t count, size_t work);
/* The number of threads that it may use. */
size_t GraftCpuThreads(void);

/* The runtime's allocate() and release(), for arrays. */
GraftStatus GraftCpuAllocate(size_t count, size_t size, void *array);
void        GraftCpuRelease(void *memory);
#define GraftCpuNew(count, array) GraftCpuAllocate((size_t)(count), sizeof(**(array)), (void *)(array))

/* Records the cause for last_error(), and returns `status`. */
GraftStatus GraftCpuFail(GraftStatus status, const char format[], ...) __attribute__((format(printf, 2, 3)));

/* The tables, and those of their slots that are defined in another file. */
extern const GraftVectorOps           GRAFT_EACH_TYPE(graft_cpu_vector);
extern const GraftIndexOps            GRAFT_EACH_TYPE(graft_cpu_index);
extern const GraftDenseOps            GRAFT_EACH_TYPE(graft_cpu_dense);
extern const GraftPermuteOps          GRAFT_EACH_TYPE(graft_cpu_permute);
extern const GraftSparseOps           graft_cpu_sparse;
extern const GraftProductOps          graft_cpu_product;
extern const struct GraftMultigridOps graft_cpu_multigrid;
extern const struct GraftCGOps        graft_cpu_cg;
extern const struct GraftDiracOps     graft_cpu_dirac;
extern const struct GraftFermionOps   graft_cpu_fermion;
extern const struct GraftFieldOps     graft_cpu_field;
extern const struct GraftGaugeOps     graft_cpu_gauge;
extern const struct GraftUpdateOps    graft_cpu_update;
extern const struct GraftSpmmOps      graft_cpu_spmm;
extern const struct GraftBatchOps     GRAFT_EACH_TYPE(graft_cpu_batch);

void        GraftMemoryInUse_CPU(size_t *now, size_t *peak);
void        GraftResetPeak_CPU(void);
const char *GraftDescribeBlas_CPU(void);
GraftStatus GraftCompress_CPU(const GraftCoordinates *coordinates, GraftCsr *a, GraftGroups *groups);
GraftStatus GraftCreateSpmvPlan_CPU(const GraftCsr *a, bool lean, GraftSpmvPlan **plan);
void        GraftDestroySpmvPlan_CPU(GraftSpmvPlan *plan);
GraftStatus GraftMultiply_CPU(GraftSpmvPlan *plan, const GraftCsr *a, int64_t version, const GraftScalar *x, const GraftScalar *y,
                              GraftScalar *z);

/* For a task that multiplies and does more. Threads share the cost, which is one for each row and each entry: the first function gives
   the first row that has at least `cost` before it. The second forms rows `first` to `end` - 1 of z = A x. */
GraftInt GraftRowAtCost_CPU(const GraftCsr *a, size_t cost);
void     GraftMultiplyRows_CPU(const GraftSpmvPlan *plan, const GraftCsr *a, GraftInt first, GraftInt end, const GraftScalar *x,
                               GraftScalar *z);
