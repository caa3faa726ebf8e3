/* The pattern of C = A B. A first pass counts the columns of each row, and drafts as many rows of each chunk as it was given room
   for. A second pass copies the drafts into C and finds the other rows again. The countings differ only in the room they give. */
#include "impls/cpu/product.h"

#include <stdatomic.h>
#include <string.h>

enum { CHUNKS_PER_THREAD = 32, ROWS_PER_SAMPLE = 101 };

/* Work space of this size is never worth saving, unless a cap says so. */
enum { SMALL_BYTES = 4096 };

typedef struct {
  size_t   products, most_products; /* of all rows, and of one */
  size_t   fewest_entries;          /* no row of C is shorter than a row of B that goes into it */
  size_t   sampled_products, sampled_entries;
  size_t   entries, start;    /* in C */
  size_t   room, draft_start; /* in the drafts */
  GraftInt drafted_rows;
} Tally;

typedef struct {
  const GraftCsr    *a, *b;
  GraftCsr          *c;
  GraftSchedule      schedule;
  Tally             *tallies; /* one for each chunk */
  GraftColumnFinder *finder;
  GraftInt          *drafts;
} Pattern;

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

  (void)last_worker; /* one that stands for several just takes more chunks */
  for (size_t number = queue->next++; number < schedule->chunks; number = queue->next++) {
    const size_t first = number * schedule->rows_per_chunk, last = GraftSmaller(first + schedule->rows_per_chunk, schedule->rows);

    queue->task(queue->job, (GraftChunk){number, worker, (GraftInt)first, (GraftInt)last});
  }
}

void GraftRunChunks(const GraftSchedule *schedule, GraftChunkTask *task, void *job)
{
  GraftCpuRun(TakeChunks, &(Queue){.schedule = schedule, .task = task, .job = job}, schedule->workers, schedule->work);
}

static GraftSchedule ScheduleRows(const GraftCsr *a)
{
  const size_t rows = a->rows, threads = GraftCpuThreads(), length = rows / (CHUNKS_PER_THREAD * threads) + 1;

  return (GraftSchedule){(rows + length - 1) / length, threads, a->rows, (GraftInt)length, rows + 2 * (size_t)a->entries};
}

static size_t CsrBytes(GraftInt rows, size_t entries)
{
  return ((size_t)rows + 1) * sizeof(GraftInt) + GraftSmaller(entries, PTRDIFF_MAX / 64) * (sizeof(GraftInt) + sizeof(GraftScalar));
}

/* What may be spent, out of `cap`, if C has so many entries. */
static size_t Budget(const GraftCsr *a, size_t entries, size_t cap)
{
  const size_t bytes = CsrBytes(a->rows, a->entries) + CsrBytes(a->rows, entries);

  return GraftSmaller(cap, bytes > SMALL_BYTES ? bytes : SMALL_BYTES);
}

static size_t CountProducts(const GraftCsr *a, const GraftCsr *b, GraftInt row, size_t *longest)
{
  size_t products = 0;

  *longest = 0;
  for (GraftInt e = a->starts[row]; e < a->starts[row + 1]; e++) {
    const size_t length = GraftRowLength(b, a->indices[e]);

    products += length;
    if (length > *longest) *longest = length;
  }
  return products;
}

static void SurveyTask(void *context, GraftChunk chunk)
{
  const Pattern *pattern = context;
  Tally          tally   = {0};

  for (GraftInt row = chunk.first; row < chunk.last; row++) {
    size_t       longest;
    const size_t products = CountProducts(pattern->a, pattern->b, row, &longest);

    tally.products += products;
    tally.fewest_entries += longest;
    if (products > tally.most_products) tally.most_products = products;
  }
  pattern->tallies[chunk.number] = tally;
}

static void SampleTask(void *context, GraftChunk chunk)
{
  const Pattern *pattern = context;
  Tally         *tally   = &pattern->tallies[chunk.number];
  size_t         longest;

  for (size_t sample = ((size_t)chunk.first + ROWS_PER_SAMPLE - 1) / ROWS_PER_SAMPLE; sample * ROWS_PER_SAMPLE < (size_t)chunk.last;
       sample++) {
    const GraftInt row = (GraftInt)(sample * ROWS_PER_SAMPLE);

    tally->sampled_products += CountProducts(pattern->a, pattern->b, row, &longest);
    tally->sampled_entries += GraftFindColumns(pattern->finder, chunk.worker, row, 0, NULL);
  }
}

/* Leaves the length of each row where its end will be. */
static void DraftTask(void *context, GraftChunk chunk)
{
  const Pattern *pattern = context;
  Tally          tally   = pattern->tallies[chunk.number];

  for (GraftInt row = chunk.first; row < chunk.last; row++) {
    const size_t room = tally.room > tally.entries ? tally.room - tally.entries : 0;
    GraftInt    *to   = room ? pattern->drafts + tally.draft_start + tally.entries : NULL;

    pattern->c->starts[row + 1] = GraftFindColumns(pattern->finder, chunk.worker, row, room, to);
    tally.entries += pattern->c->starts[row + 1];
    tally.drafted_rows += tally.entries <= tally.room;
  }
  pattern->tallies[chunk.number] = tally;
}

static void FinishTask(void *context, GraftChunk chunk)
{
  const Pattern  *pattern = context;
  const Tally    *tally   = &pattern->tallies[chunk.number];
  const GraftCsr *c       = pattern->c;
  size_t          start = tally->start, drafted = 0;

  for (GraftInt row = chunk.first; row < chunk.last; row++) {
    const size_t length = c->starts[row + 1];

    if (row - chunk.first < tally->drafted_rows) drafted += length;
    else if (length > 0) GraftFindColumns(pattern->finder, chunk.worker, row, length, c->indices + start);
    start += length;
    c->starts[row + 1] = (GraftInt)start;
  }
  if (drafted > 0) memcpy(c->indices + tally->start, pattern->drafts + tally->draft_start, drafted * sizeof(GraftInt));
}

/* Runs a pass, and returns the tallies of all chunks as one. */
static Tally RunPass(Pattern *pattern, GraftChunkTask *task)
{
  Tally total = {0};

  GraftRunChunks(&pattern->schedule, task, pattern);
  for (size_t k = 0; k < pattern->schedule.chunks; k++) {
    Tally *tally = &pattern->tallies[k];

    tally->start = total.entries;
    total.entries += tally->entries;
    total.products += tally->products;
    total.fewest_entries += tally->fewest_entries;
    total.sampled_products += tally->sampled_products;
    total.sampled_entries += tally->sampled_entries;
    if (tally->most_products > total.most_products) total.most_products = tally->most_products;
  }
  return total;
}

/* `spent` bytes of work space are held already. */
static GraftStatus MakeRoomForDrafts(Pattern *pattern, const GraftProductOptions *options, size_t spent)
{
  const Tally  total    = RunPass(pattern, SampleTask);
  const double yield    = total.sampled_products ? (double)total.sampled_entries / total.sampled_products : 0;
  const double estimate = fmax(yield * total.products, total.fewest_entries), margin = 1.25;
  size_t       length = 0;

  if (estimate > (double)GRAFT_INT_MAX) return GRAFT_OK;
  /* The budget allows for an estimate that is twice too high. */
  size_t budget = Budget(pattern->a, (size_t)fmax(estimate / 2, total.fewest_entries), options->work_bytes);

  if (!GraftSpend(&budget, spent)) return GRAFT_OK;
  for (size_t k = 0; k < pattern->schedule.chunks; k++) {
    Tally *tally = &pattern->tallies[k];

    tally->room = tally->products;
    if (options->counting == GRAFT_COUNT_ESTIMATE) tally->room = GraftSmaller(tally->room, (size_t)(margin * yield * tally->products));
    tally->room        = GraftSmaller(tally->room, budget / sizeof(GraftInt) - length);
    tally->draft_start = length;
    length += tally->room;
  }
  return GraftCpuNew(length, &pattern->drafts);
}

static GraftStatus FindPattern(Pattern *pattern, const GraftProductOptions *options, GraftProductSize *size)
{
  GraftCsr *c = pattern->c;

  GraftTry(GraftCpuNew(pattern->schedule.chunks, &pattern->tallies));
  const Tally  survey = RunPass(pattern, SurveyTask);
  const size_t held   = pattern->schedule.chunks * sizeof(Tally) + GRAFT_PLAN_BYTES;
  const size_t needed = held + GraftColumnFinderBytes(pattern->b, survey.most_products);

  if (needed > options->work_bytes) return GraftCpuRefuse(needed, options->work_bytes);
  const size_t allowed = Budget(pattern->a, survey.fewest_entries, options->work_bytes), budget = allowed > needed ? allowed : needed;
  size_t       left = budget - held;

  pattern->schedule.work += survey.products;
  GraftTry(
      GraftColumnFinderCreate(pattern->a, pattern->b, options->probing, survey.most_products, &pattern->schedule, &left, &pattern->finder));
  if (options->counting != GRAFT_COUNT_EXACT) GraftTry(MakeRoomForDrafts(pattern, options, budget - left));
  GraftTry(GraftCpuNew((size_t)c->rows + 1, &c->starts));
  *size = (GraftProductSize){.entries = (int64_t)RunPass(pattern, DraftTask).entries, .products = (int64_t)survey.products};
  if (size->entries > GRAFT_INT_MAX) return GRAFT_OK;
  c->entries   = (GraftInt)size->entries;
  c->starts[0] = 0;
  GraftTry(GraftCpuNew(c->entries, &c->indices));
  GraftRunChunks(&pattern->schedule, FinishTask, pattern);
  return GRAFT_OK;
}

static GraftStatus Symbolic(const GraftCsr *a, const GraftCsr *b, const GraftProductOptions *options, GraftCsr *c, GraftProductSize *size,
                            GraftProductPlan **plan)
{
  Pattern pattern = {.a = a, .b = b, .c = c, .schedule = ScheduleRows(a)};

  *c                 = (GraftCsr){.rows = a->rows, .columns = b->columns};
  *size              = (GraftProductSize){0};
  *plan              = NULL;
  GraftStatus status = FindPattern(&pattern, options, size);

  GraftCpuRelease(pattern.tallies);
  GraftCpuRelease(pattern.drafts);
  GraftColumnFinderDestroy(pattern.finder);
  if (status == GRAFT_OK && size->entries <= GRAFT_INT_MAX) {
    const size_t budget = Budget(a, c->entries, options->work_bytes) - GRAFT_PLAN_BYTES;

    status = GraftCreateProductPlan_CPU(a, c, options->probing, pattern.schedule, budget, plan);
  }
  if (!*plan) {
    GraftCpuRelease(c->starts);
    GraftCpuRelease(c->indices);
    *c = (GraftCsr){.rows = a->rows, .columns = b->columns};
  }
  return status;
}

const GraftProductOps graft_cpu_product = {
    .symbolic     = Symbolic,
    .numeric      = GraftProductNumeric_CPU,
    .destroy_plan = GraftDestroyProductPlan_CPU,
};
