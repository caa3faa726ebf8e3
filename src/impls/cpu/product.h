/* What the files of the cpu device's sparse product share. product.c finds the pattern, with product_columns.c for each row of it.
   product_values.c fills it row by row, or with product_panels.c several rows at once. */
#pragma once

#include "impls/cpu/cpu.h"

/* The number of columns from the first of a row to its last. */
GRAFT_INLINE size_t GraftSpan(const GraftInt columns[], size_t length)
{
  return (size_t)(columns[length - 1] - columns[0]) + 1;
}

/* Takes `bytes` out of a budget, if it has them. */
GRAFT_INLINE bool GraftSpend(size_t *budget, size_t bytes)
{
  if (bytes > *budget) return false;
  *budget -= bytes;
  return true;
}

/* A hash table has 2^bits slots and is at most half full. */
GRAFT_INLINE int GraftHashBits(size_t keys)
{
  return keys < 2 ? 1 : 65 - __builtin_clzll(keys - 1);
}

/* Returns the slot that holds `key`, or else the free slot, holding -1, where it belongs. Each probing reaches every slot. */
GRAFT_INLINE size_t GraftHashFind(GraftProbing probing, int bits, const GraftInt slots[], GraftInt key)
{
  const uint64_t hash = (uint64_t)key * 0x9e3779b97f4a7c15;
  size_t         slot = hash >> (64 - bits), step = probing == GRAFT_PROBE_DOUBLE ? hash >> 20 | 1 : 1;

  while (slots[slot] != key && slots[slot] >= 0) {
    slot = (slot + step) & (((size_t)1 << bits) - 1);
    step += probing == GRAFT_PROBE_QUADRATIC;
  }
  return slot;
}

/* How to go through the rows of A. They differ in cost, so workers take them in chunks, each the next that nobody has.
   Every worker has work space of its own. */
typedef struct {
  size_t       rows, rows_per_chunk, chunks, workers;
  size_t       work;      /* as for GraftCpuRun() */
  bool         scattered; /* neighbouring rows use distant rows of B, which are then prefetched, LOOK_AHEAD entries early */
  GraftProbing probing;
} GraftSchedule;

enum { LOOK_AHEAD = 4 };

typedef struct {
  size_t   number, worker;
  GraftInt first, last; /* rows `first` to `last` - 1 */
} GraftChunk;

typedef void GraftChunkTask(void *job, GraftChunk chunk);

/* product_schedule.c */
GraftSchedule GraftScheduleRows(const GraftCsr *a, GraftProbing probing);
void          GraftRunChunks(const GraftSchedule *schedule, GraftChunkTask *task, void *job);

/* product_columns.c */
typedef struct GraftColumnFinder GraftColumnFinder;

/* The least memory that one worker needs, if no row has more than `most_products`. */
size_t GraftColumnFinderBytes(const GraftCsr *b, size_t most_products);
/* Spends of `budget`, which has that much at least, what makes it faster. It may lower the number of workers to fit.
   The finder is to be destroyed even on failure. */
GraftStatus GraftColumnFinderCreate(const GraftCsr *a, const GraftCsr *b, size_t most_products, GraftSchedule *schedule, size_t *budget,
                                    GraftColumnFinder **result);
void        GraftColumnFinderDestroy(GraftColumnFinder *finder);
/* Returns the number of columns in a row, and writes them in ascending order if there is room for all. It may use all the room. */
GraftInt GraftFindColumns(const GraftColumnFinder *finder, size_t worker, GraftInt row, size_t room, GraftInt columns[]);

/* Bounds on the rows of C that merge several rows of B. */
typedef struct {
  size_t length, span;
} GraftRowBounds;

/* product_values.c. A plan holds at most GRAFT_PLAN_BYTES plus its `budget`, which may be zero. */
enum { GRAFT_PLAN_BYTES = 128 };

GraftStatus GraftCreateProductPlan_CPU(const GraftCsr *a, const GraftCsr *b, GraftRowBounds bounds, GraftSchedule schedule, size_t budget,
                                       GraftProductPlan **plan);
GraftStatus GraftProductNumeric_CPU(GraftProductPlan *plan, const GraftCsr *a, const GraftCsr *b, const GraftCsr *c);
void        GraftDestroyProductPlan_CPU(GraftProductPlan *plan);
