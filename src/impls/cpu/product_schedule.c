/* Shares the rows of a sparse product among threads. No result depends on which thread takes a row. */
#include "impls/cpu/product.h"

#include <stdatomic.h>

enum { CHUNKS_PER_THREAD = 32, SAMPLES = 64 };

/* Whether most rows start far from the row before. */
static bool IsScattered(const GraftCsr *a)
{
  const GraftInt near  = 16;
  int            votes = 0;

  for (size_t row = 1; row < (size_t)a->rows && a->starts[row] < a->entries; row += (a->rows / SAMPLES) | 1) {
    const GraftInt distance = a->indices[a->starts[row]] - a->indices[a->starts[row - 1]];

    votes += distance < -near || distance > near ? 1 : -1;
  }
  return votes > 0;
}

GraftSchedule GraftScheduleRows(const GraftCsr *a, GraftProbing probing)
{
  const size_t rows = a->rows, threads = GraftCpuThreads();
  const size_t rows_per_chunk = (rows / (CHUNKS_PER_THREAD * threads) / 8 + 1) * 8;

  return (GraftSchedule){
      .rows           = rows,
      .rows_per_chunk = rows_per_chunk,
      .chunks         = GraftDivideUp(rows, rows_per_chunk),
      .workers        = threads,
      .work           = rows + 2 * (size_t)a->entries,
      .scattered      = IsScattered(a),
      .probing        = probing,
  };
}

typedef struct {
  const GraftSchedule *schedule;
  GraftChunkTask      *task;
  void                *job;
  atomic_size_t        next;
} Queue;

static void TakeChunks(void *context, size_t worker, size_t last_worker)
{
  Queue               *queue    = context;
  const GraftSchedule *schedule = queue->schedule;

  (void)last_worker; /* a thread that stands for several just takes more chunks */
  for (size_t number = queue->next++; number < schedule->chunks; number = queue->next++) {
    const size_t first = number * schedule->rows_per_chunk, last = GraftSmaller(first + schedule->rows_per_chunk, schedule->rows);

    queue->task(queue->job, (GraftChunk){number, worker, (GraftInt)first, (GraftInt)last});
  }
}

void GraftRunChunks(const GraftSchedule *schedule, GraftChunkTask *task, void *job)
{
  GraftCpuRun(TakeChunks, &(Queue){.schedule = schedule, .task = task, .job = job}, schedule->workers, schedule->work);
}
