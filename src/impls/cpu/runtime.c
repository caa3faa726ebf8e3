/* The cpu device's threads and runtime. Every slot finishes its work before it returns, so there is nothing to wait for. */
#include "impls/cpu/cpu.h"
#include "impls/team.h"

#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Starting and joining a team takes about as long as touching this many scalars. */
enum { WORK_PER_TEAM = 16384, WORK_PER_THREAD = 2048 };

static struct {
  int  threads;
  char error[256];
} state = {.threads = 1};

/* It is all threads or one: OpenMP runtimes end and recreate threads when the size of the team changes. */
void GraftCpuRun(GraftCpuTask *task, void *job, size_t count, size_t work)
{
  if (count == 0) return;
  if (state.threads == 1 || count == 1 || work < WORK_PER_TEAM + WORK_PER_THREAD * (size_t)state.threads) {
    task(job, 0, count);
    return;
  }
#pragma omp parallel num_threads(state.threads)
  {
    const size_t threads = (size_t)omp_get_num_threads(), thread = (size_t)omp_get_thread_num();
    const size_t first = count * thread / threads, last = count * (thread + 1) / threads;

    if (first < last) task(job, first, last);
  }
}

typedef struct {
  GraftItemTask *task;
  const void    *job;
} ItemsJob;

static void DoItems(void *context, size_t first, size_t last)
{
  const ItemsJob *items = context;

  for (size_t item = first; item < last; item++) items->task(items->job, item);
}

GraftStatus GraftCpuForEach(GraftItemTask *task, const void *job, size_t count, size_t work_per_item)
{
  GraftCpuRun(DoItems, &(ItemsJob){task, job}, count, count * work_per_item);
  return GRAFT_OK;
}

typedef struct {
  GraftRowTask *task;
  const void   *job;
} RowsJob;

static void DoRows(void *context, size_t first, size_t last)
{
  const RowsJob *rows = context;

  for (size_t row = first; row < last; row++) rows->task(rows->job, row, 0);
}

GraftStatus GraftCpuForEachRow(GraftRowTask *task, const void *job, size_t rows, size_t entries)
{
  GraftCpuRun(DoRows, &(RowsJob){task, job}, rows, rows + 2 * entries);
  return GRAFT_OK;
}

size_t GraftCpuThreads(void)
{
  return (size_t)state.threads;
}

GraftStatus GraftCpuFail(GraftStatus status, const char format[], ...)
{
  va_list arguments;

  va_start(arguments, format);
  (void)vsnprintf(state.error, sizeof(state.error), format, arguments);
  va_end(arguments);
  return status;
}

static bool Probe(char detail[], size_t size)
{
  const int cores = omp_get_num_procs();

  (void)snprintf(detail, size, "OpenMP on %d core%s", cores, cores == 1 ? "" : "s");
  return true;
}

static GraftStatus Start(GraftShare share)
{
  state.threads = share.threads > 1 ? share.threads : 1;
  return GRAFT_OK;
}

static const char *LastError(void)
{
  return state.error;
}

static GraftStatus Allocate(size_t bytes, void **memory)
{
  return GraftCpuAllocate(bytes, 1, (void *)memory);
}

static bool IsDeviceMemory(const void *pointer)
{
  return pointer != NULL;
}

typedef struct {
  char       *to;
  const char *from; /* NULL to set each byte to `value` */
  int         value;
} BytesJob;

static void WriteBytes(void *context, size_t first, size_t last)
{
  const BytesJob *job = context;

  if (job->from) memcpy(job->to + first, job->from + first, last - first);
  else memset(job->to + first, job->value, last - first);
}

static GraftStatus Copy(void *to, const void *from, size_t bytes)
{
  if (to != from) GraftCpuRun(WriteBytes, &(BytesJob){.to = to, .from = from}, bytes, 2 * (bytes / sizeof(GraftScalar)));
  return GRAFT_OK;
}

static GraftStatus SetBytes(void *to, int value, size_t bytes)
{
  GraftCpuRun(WriteBytes, &(BytesJob){.to = to, .value = value}, bytes, bytes / sizeof(GraftScalar));
  return GRAFT_OK;
}

static GraftStatus NothingQueued(void)
{
  return GRAFT_OK;
}

static void *Stream(void)
{
  return NULL;
}

static GraftStatus UseStream(int stream)
{
  (void)stream;
  return GRAFT_OK;
}

static GraftStatus CreateEvent(GraftStreamEvent *event)
{
  *event = NULL;
  return GRAFT_OK;
}

static void DestroyEvent(GraftStreamEvent event)
{
  (void)event;
}

static GraftStatus PassEvent(GraftStreamEvent event)
{
  (void)event;
  return GRAFT_OK;
}

static const GraftRuntimeOps runtime = {
    .probe            = Probe,
    .start            = Start,
    .stop             = GraftResetPeak_CPU, /* it keeps nothing else */
    .last_error       = LastError,
    .allocate         = Allocate,
    .release          = GraftCpuRelease,
    .allocate_pinned  = Allocate,
    .release_pinned   = GraftCpuRelease,
    .memory_in_use    = GraftMemoryInUse_CPU,
    .reset_peak       = GraftResetPeak_CPU,
    .is_device_memory = IsDeviceMemory,
    .upload           = Copy,
    .download         = Copy,
    .copy             = Copy,
    .set_bytes        = SetBytes,
    .mark             = NothingQueued,
    .wait_for_mark    = NothingQueued,
    .wait             = NothingQueued,
    .stream           = Stream,
    .use_stream       = UseStream,
    .create_event     = CreateEvent,
    .destroy_event    = DestroyEvent,
    .record_event     = PassEvent,
    .follow_event     = PassEvent,
    .wait_for_event   = PassEvent,
};

const GraftDeviceOps *GraftDeviceCPU(void)
{
  static const GraftDeviceOps ops = {
      .host_memory = true,
      .runtime     = &runtime,
      .vector      = &GRAFT_OF_PETSC_TYPE(graft_cpu_vector),
      .vector_of   = {GRAFT_EACH_TYPE(&graft_cpu_vector)},
      .index       = &GRAFT_OF_PETSC_TYPE(graft_cpu_index),
      .index_of    = {GRAFT_EACH_TYPE(&graft_cpu_index)},
      .dense       = &GRAFT_OF_PETSC_TYPE(graft_cpu_dense),
      .dense_of    = {GRAFT_EACH_TYPE(&graft_cpu_dense)},
      .sparse      = &graft_cpu_sparse,
      .product     = &graft_cpu_product,
      .multigrid   = &graft_cpu_multigrid,
      .cg          = &graft_cpu_cg,
      .batch_of    = {GRAFT_EACH_TYPE(&graft_cpu_batch)},
      .permute_of  = {GRAFT_EACH_TYPE(&graft_cpu_permute)},
      .dirac       = &graft_cpu_dirac,
      .field       = &graft_cpu_field,
      .gauge       = &graft_cpu_gauge,
      .update      = &graft_cpu_update,
      .fermion     = &graft_cpu_fermion,
      .spmm        = &graft_cpu_spmm,
  };

  return &ops;
}
