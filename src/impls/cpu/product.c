/* The pattern of C = A B. A first pass counts the columns of each row, and drafts as many rows of each chunk as it was given room
   for. A second pass copies the drafts into C and finds the other rows again. The countings differ only in the room they give. */
#include "impls/cpu/product.h"

#include <string.h>

enum { ROWS_PER_SAMPLE = 101 }; /* a prime, to be out of step with any grid */

/* The size of C limits the work space, but is not known at first. So the chunks are drafted in waves, each of which raises the limit. */
enum { WAVES = 4 };

/* Work space of this size is never worth saving, unless a cap says so. */
enum { SMALL_BYTES = 4096 };

typedef struct {
  size_t         products, most_products; /* of all rows, and of one */
  size_t         fewest_entries;          /* until counted, a row of C is at least as long as each of its rows of B */
  size_t         sampled_products, sampled_entries;
  size_t         entries, start;    /* in C */
  size_t         room, draft_start; /* in the drafts of its wave */
  size_t         drafted;           /* entries, in whole rows */
  GraftRowBounds bounds;
} Tally;

typedef struct {
  const GraftCsr    *a, *b;
  GraftCsr          *c;
  GraftSchedule      schedule;
  Tally             *tallies; /* one for each chunk */
  GraftColumnFinder *finder;
  size_t             wave, spent; /* the current wave, and the bytes of work space held */
  GraftInt          *drafts[WAVES];
  GraftRowBounds     bounds;
} Pattern;

static size_t CsrBytes(GraftInt rows, size_t entries)
{
  return ((size_t)rows + 1) * sizeof(GraftInt) + GraftSmaller(entries, PTRDIFF_MAX / 64) * (sizeof(GraftInt) + sizeof(GraftScalar));
}

/* What may be spent, out of `cap`, if C has so many entries. */
static size_t Budget(const GraftCsr *a, size_t entries, size_t cap)
{
  const size_t bytes = CsrBytes(a->rows, a->entries) + CsrBytes(a->rows, entries);

  return GraftSmaller(cap, GraftGreater(bytes, SMALL_BYTES));
}

static size_t CountProducts(const GraftCsr *a, const GraftCsr *b, GraftInt row, size_t *longest)
{
  size_t products = 0;

  *longest = 0;
  for (GraftInt e = a->starts[row]; e < a->starts[row + 1]; e++) {
    const size_t length = GraftRowLength(b, a->indices[e]);

    products += length;
    *longest = GraftGreater(*longest, length);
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
    tally.most_products = GraftGreater(tally.most_products, products);
  }
  pattern->tallies[chunk.number] = tally;
}

static void SampleTask(void *context, GraftChunk chunk)
{
  const Pattern *pattern = context;
  Tally         *tally   = &pattern->tallies[chunk.number];
  size_t         longest;

  for (GraftInt row = chunk.first; row < chunk.last; row++) {
    if (row % ROWS_PER_SAMPLE != 0) continue;
    tally->sampled_products += CountProducts(pattern->a, pattern->b, row, &longest);
    tally->sampled_entries += GraftFindColumns(pattern->finder, chunk.worker, row, 0, NULL);
  }
}

/* Leaves the length of each row where its end will be. */
static void DraftTask(void *context, GraftChunk chunk)
{
  const Pattern *pattern = context;
  Tally          tally   = pattern->tallies[chunk.number];

  if (chunk.number % WAVES != pattern->wave) return;
  for (GraftInt row = chunk.first; row < chunk.last; row++) {
    const size_t room = tally.room > tally.entries ? tally.room - tally.entries : 0;
    GraftInt    *to   = room ? pattern->drafts[pattern->wave] + tally.draft_start + tally.entries : NULL;

    pattern->c->starts[row + 1] = GraftFindColumns(pattern->finder, chunk.worker, row, room, to);
    tally.entries += pattern->c->starts[row + 1];
    if (tally.entries <= tally.room) tally.drafted = tally.entries;
  }
  tally.fewest_entries           = tally.entries;
  pattern->tallies[chunk.number] = tally;
}

static void Widen(GraftRowBounds *bounds, GraftRowBounds row)
{
  *bounds = (GraftRowBounds){GraftGreater(bounds->length, row.length), GraftGreater(bounds->span, row.span)};
}

static void FinishTask(void *context, GraftChunk chunk)
{
  const Pattern  *pattern = context;
  const GraftCsr *c       = pattern->c;
  Tally           tally   = pattern->tallies[chunk.number];
  const GraftInt *drafts  = pattern->drafts[chunk.number % WAVES];
  size_t          start   = tally.start;

  if (tally.drafted > 0) memcpy(c->indices + start, drafts + tally.draft_start, tally.drafted * sizeof(GraftInt));
  for (GraftInt row = chunk.first; row < chunk.last; row++) {
    const size_t length = c->starts[row + 1];

    c->starts[row + 1] = (GraftInt)(start + length);
    if (length == 0) continue;
    if (start >= tally.start + tally.drafted) GraftFindColumns(pattern->finder, chunk.worker, row, length, c->indices + start);
    if (GraftRowLength(pattern->a, row) > 1) Widen(&tally.bounds, (GraftRowBounds){length, GraftSpan(c->indices + start, length)});
    start += length;
  }
  pattern->tallies[chunk.number] = tally;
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
    total.most_products = GraftGreater(total.most_products, tally->most_products);
    Widen(&total.bounds, tally->bounds);
  }
  return total;
}

static GraftStatus MakeRoomForDrafts(Pattern *pattern, const GraftProductOptions *options, const Tally *total)
{
  const double margin = 1.25;
  const double yield  = total->sampled_products ? (double)total->sampled_entries / total->sampled_products : 1;
  const double share  = options->counting == GRAFT_COUNT_ESTIMATE ? fmin(margin * yield, 1) : 1;
  size_t       budget = Budget(pattern->a, total->fewest_entries, options->work_bytes), length = 0;

  /* A result that looks too large is only counted. */
  if (fmax(yield * total->products, total->fewest_entries) > (double)GRAFT_INT_MAX) return GRAFT_OK;
  if (!GraftSpend(&budget, pattern->spent)) return GRAFT_OK;
  for (size_t k = pattern->wave; k < pattern->schedule.chunks; k += WAVES) {
    Tally *tally = &pattern->tallies[k];

    tally->room        = GraftSmaller((size_t)(share * tally->products), budget / sizeof(GraftInt) - length);
    tally->draft_start = length;
    length += tally->room;
  }
  pattern->spent += length * sizeof(GraftInt);
  return GraftCpuNew(length, &pattern->drafts[pattern->wave]);
}

static GraftStatus CreateFinder(Pattern *pattern, size_t cap, const Tally *total)
{
  const size_t held   = pattern->schedule.chunks * sizeof(Tally) + GRAFT_PLAN_BYTES;
  const size_t needed = held + GraftColumnFinderBytes(pattern->b, total->most_products);
  const size_t budget = GraftGreater(Budget(pattern->a, total->fewest_entries, cap), needed);
  size_t       left   = budget - held;

  if (needed > cap) {
    return GraftCpuFail(GRAFT_OUT_OF_MEMORY, "the product needs %zu bytes of work space, but is limited to %zu", needed, cap);
  }
  GraftTry(GraftColumnFinderCreate(pattern->a, pattern->b, total->most_products, &pattern->schedule, &left, &pattern->finder));
  pattern->spent = budget - left;
  return GRAFT_OK;
}

static GraftStatus FindPattern(Pattern *pattern, const GraftProductOptions *options, GraftProductSize *size)
{
  const bool drafting = options->counting != GRAFT_COUNT_EXACT;
  GraftCsr  *c        = pattern->c;

  GraftTry(GraftCpuNew(pattern->schedule.chunks, &pattern->tallies));
  Tally total = RunPass(pattern, SurveyTask);

  pattern->schedule.work += total.products;
  GraftTry(CreateFinder(pattern, options->work_bytes, &total));
  GraftTry(GraftCpuNew((size_t)c->rows + 1, &c->starts));
  if (drafting) total = RunPass(pattern, SampleTask);
  for (pattern->wave = 0; pattern->wave < WAVES; pattern->wave++) {
    if (drafting) GraftTry(MakeRoomForDrafts(pattern, options, &total));
    total = RunPass(pattern, DraftTask);
  }
  *size = (GraftProductSize){.entries = (int64_t)total.entries, .products = (int64_t)total.products};
  if (size->entries > GRAFT_INT_MAX) return GRAFT_OK;
  c->entries   = (GraftInt)size->entries;
  c->starts[0] = 0;
  GraftTry(GraftCpuNew(c->entries, &c->indices));
  pattern->bounds = RunPass(pattern, FinishTask).bounds;
  return GRAFT_OK;
}

static GraftStatus Symbolic(const GraftCsr *a, const GraftCsr *b, const GraftProductOptions *options, GraftCsr *c, GraftProductSize *size,
                            GraftProductPlan **plan)
{
  Pattern pattern = {.a = a, .b = b, .c = c, .schedule = GraftScheduleRows(a, options->probing)};

  *c                 = (GraftCsr){.rows = a->rows, .columns = b->columns};
  *size              = (GraftProductSize){0};
  *plan              = NULL;
  GraftStatus status = FindPattern(&pattern, options, size);

  GraftCpuRelease(pattern.tallies);
  for (int wave = 0; wave < WAVES; wave++) GraftCpuRelease(pattern.drafts[wave]);
  GraftColumnFinderDestroy(pattern.finder);
  if (status == GRAFT_OK && size->entries <= GRAFT_INT_MAX) {
    const size_t budget = Budget(a, c->entries, options->work_bytes) - GRAFT_PLAN_BYTES;

    status = GraftCreateProductPlan_CPU(a, b, pattern.bounds, pattern.schedule, budget, plan);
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
