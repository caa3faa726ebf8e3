/* The columns of one row of A B. They are gathered as tiles: a tile is 64 adjacent columns, with a bit for each. A worker keeps a
   mask for every tile of the width of B or, where that would take too much memory, a hash table of the row's tiles. */
#include "impls/cpu/product.h"

#include <stdlib.h>
#include <string.h>

enum { TILE = 64, SHORT_LIST = 12, SLACK = 4 };

struct GraftColumnFinder {
  const GraftCsr *a, *b;
  GraftProbing    probing;
  bool            scattered;
  /* B as tiles, if that shortens its rows enough */
  GraftInt *tile_starts, *tile_numbers;
  uint64_t *tile_masks;
  /* The sets of all workers, all clear between rows */
  int    hash_bits; /* zero without a hash table */
  size_t slots, listed, set_bytes;
  char  *sets;
};

typedef struct {
  uint64_t *masks;   /* by slot */
  uint64_t *summary; /* without a hash table: a bit for each tile, to sort them */
  GraftInt *list;    /* the tiles of this row */
  GraftInt *keys;    /* with a hash table: the tile in each slot */
} Set;

static size_t CountTiles(size_t columns)
{
  return columns / TILE + 1;
}

static GraftColumnFinder LayOutSets(const GraftCsr *b, size_t most_products, bool hashed)
{
  const size_t      width = CountTiles(b->columns), most_tiles = GraftSmaller(most_products, width);
  GraftColumnFinder finder = {.b = b, .hash_bits = hashed ? GraftHashBits(most_tiles) : 0, .listed = most_tiles + 1};

  finder.slots       = hashed ? (size_t)1 << finder.hash_bits : width;
  const size_t extra = hashed ? finder.slots * sizeof(GraftInt) : CountTiles(width) * sizeof(uint64_t);

  finder.set_bytes = ((finder.slots * sizeof(uint64_t) + extra + finder.listed * sizeof(GraftInt)) / CACHE_LINE + 1) * CACHE_LINE;
  return finder;
}

GRAFT_INLINE Set GetSet(const GraftColumnFinder *finder, bool hashed, size_t worker)
{
  uint64_t *masks = (uint64_t *)(finder->sets + worker * finder->set_bytes), *rest = masks + finder->slots;

  if (hashed) return (Set){.masks = masks, .keys = (GraftInt *)rest, .list = (GraftInt *)rest + finder->slots};
  return (Set){.masks = masks, .summary = rest, .list = (GraftInt *)(rest + CountTiles(finder->slots))};
}

size_t GraftColumnFinderBytes(const GraftCsr *b, size_t most_products)
{
  return sizeof(GraftColumnFinder) +
         GraftSmaller(LayOutSets(b, most_products, false).set_bytes, LayOutSets(b, most_products, true).set_bytes);
}

static void CountTilesTask(void *context, size_t first, size_t last)
{
  const GraftColumnFinder *finder = context;
  const GraftCsr           b      = *finder->b;

  for (size_t row = first; row < last; row++) {
    GraftInt count = b.starts[row] < b.starts[row + 1];

    for (GraftInt e = b.starts[row] + 1; e < b.starts[row + 1]; e++) count += (b.indices[e] ^ b.indices[e - 1]) >= TILE;
    finder->tile_starts[row + 1] = count;
  }
}

static void WriteTilesTask(void *context, size_t first, size_t last)
{
  const GraftColumnFinder finder = *(GraftColumnFinder *)context;
  const GraftCsr          b      = *finder.b;

  for (size_t row = first; row < last; row++) {
    GraftInt position = finder.tile_starts[row] - 1, previous = -1;
    uint64_t mask = 0;

    for (GraftInt e = b.starts[row], end = b.starts[row + 1]; e < end; e++) {
      const size_t   column = b.indices[e];
      const GraftInt tile   = (GraftInt)(column / TILE);

      position += tile != previous;
      mask &= -(uint64_t)(tile == previous); /* a new tile starts empty, without a branch */
      mask |= (uint64_t)1 << column % TILE;
      finder.tile_numbers[position] = tile;
      finder.tile_masks[position]   = mask;
      previous                      = tile;
    }
  }
}

/* It pays if each row of B is used several times, and has many fewer tiles than entries. */
static GraftStatus TileB(GraftColumnFinder *finder, size_t work, size_t *budget)
{
  const size_t rows = finder->b->rows, entries = finder->b->entries, start_bytes = (rows + 1) * sizeof(GraftInt);

  if (work / 4 <= rows + entries || start_bytes > *budget) return GRAFT_OK;
  GraftTry(GraftCpuNew(rows + 1, &finder->tile_starts));
  GraftCpuRun(CountTilesTask, finder, rows, entries);
  finder->tile_starts[0] = 0;
  for (size_t row = 0; row < rows; row++) finder->tile_starts[row + 1] += finder->tile_starts[row];
  const size_t tiles = finder->tile_starts[rows];

  if (tiles > entries / 4 * 3 || !GraftSpend(budget, start_bytes + tiles * (sizeof(GraftInt) + sizeof(uint64_t)))) {
    GraftCpuRelease(finder->tile_starts);
    finder->tile_starts = NULL;
    return GRAFT_OK;
  }
  GraftTry(GraftCpuNew(tiles, &finder->tile_numbers));
  GraftTry(GraftCpuNew(tiles, &finder->tile_masks));
  GraftCpuRun(WriteTilesTask, finder, rows, 2 * entries);
  return GRAFT_OK;
}

GraftStatus GraftColumnFinderCreate(const GraftCsr *a, const GraftCsr *b, size_t most_products, GraftSchedule *schedule, size_t *budget,
                                    GraftColumnFinder **result)
{
  const GraftColumnFinder direct = LayOutSets(b, most_products, false), hashed = LayOutSets(b, most_products, true);

  GraftTry(GraftCpuNew(1, result));
  GraftColumnFinder *finder = *result;

  *budget -= sizeof(*finder);
  *finder           = direct.set_bytes <= hashed.set_bytes || direct.set_bytes <= *budget / schedule->workers ? direct : hashed;
  finder->a         = a;
  finder->probing   = schedule->probing;
  finder->scattered = schedule->scattered;
  schedule->workers = GraftSmaller(schedule->workers, *budget / finder->set_bytes);
  *budget -= schedule->workers * finder->set_bytes;
  GraftTry(GraftCpuNew(schedule->workers * finder->set_bytes, &finder->sets));
  memset(finder->sets, 0, schedule->workers * finder->set_bytes);
  for (size_t worker = 0; finder->hash_bits && worker < schedule->workers; worker++) {
    memset(GetSet(finder, true, worker).keys, -1, finder->slots * sizeof(GraftInt));
  }
  return TileB(finder, schedule->work, budget);
}

void GraftColumnFinderDestroy(GraftColumnFinder *finder)
{
  if (!finder) return;
  GraftCpuRelease(finder->tile_starts);
  GraftCpuRelease(finder->tile_numbers);
  GraftCpuRelease(finder->tile_masks);
  GraftCpuRelease(finder->sets);
  GraftCpuRelease(finder);
}

GRAFT_INLINE size_t FindSlot(const GraftColumnFinder *finder, bool hashed, Set set, GraftInt tile)
{
  return hashed ? GraftHashFind(finder->probing, finder->hash_bits, set.keys, tile) : (size_t)tile;
}

/* Returns the number of tiles listed. */
GRAFT_INLINE size_t Gather(const GraftColumnFinder *finder, bool hashed, bool tiled, Set set, GraftInt row)
{
  const GraftCsr *a      = finder->a;
  const GraftInt *starts = tiled ? finder->tile_starts : finder->b->starts, *indices = tiled ? finder->tile_numbers : finder->b->indices;
  const uint64_t *masks     = finder->tile_masks;
  const bool      scattered = finder->scattered;
  size_t          count     = 0;

  for (size_t k = a->starts[row], last = a->starts[row + 1]; k < last; k++) {
    if (scattered && k + LOOK_AHEAD < (size_t)a->entries) {
      const GraftInt ahead = starts[a->indices[k + LOOK_AHEAD]];

      GraftPrefetch(GRAFT_FIRST_CACHE, indices + ahead, 2);
      if (tiled) GraftPrefetch(GRAFT_FIRST_CACHE, masks + ahead, 3);
    }
    for (size_t e = starts[a->indices[k]], end = starts[a->indices[k] + 1]; e < end; e++) {
      const size_t   index = indices[e];
      const GraftInt tile  = (GraftInt)(tiled ? index : index / TILE);
      const size_t   slot  = FindSlot(finder, hashed, set, tile);
      const uint64_t mask  = set.masks[slot];

      if (hashed) set.keys[slot] = tile;
      set.list[count] = tile;
      count += mask == 0;
      set.masks[slot] = mask | (tiled ? masks[e] : (uint64_t)1 << index % TILE);
    }
  }
  return count;
}

/* Writes the positions of the bits that are set, counted from `first`, and returns the end of what it wrote. */
GRAFT_INLINE GraftInt *ListBits(uint64_t mask, size_t first, GraftInt *to)
{
  for (; mask; mask &= mask - 1) *to++ = (GraftInt)(first + __builtin_ctzll(mask));
  return to;
}

/* The same without a branch for each bit, which is hard to predict. It may write SLACK places too many. */
GRAFT_INLINE GraftInt *ListBitsLoosely(uint64_t mask, size_t first, GraftInt *to)
{
  GraftInt *const end = to + __builtin_popcountll(mask);

  do {
    for (int j = 0; j < SLACK; j++, mask &= mask - 1) *to++ = (GraftInt)(first + __builtin_ctzll(mask | (uint64_t)1 << 63));
  } while (mask);
  return end;
}

static int CompareTiles(const void *left, const void *right)
{
  const GraftInt p = *(const GraftInt *)left, q = *(const GraftInt *)right;

  return (p > q) - (p < q);
}

GRAFT_INLINE void SortByInsertion(GraftInt list[], size_t count)
{
  for (size_t k = 1; k < count; k++) {
    const GraftInt tile  = list[k];
    size_t         place = k;

    for (; place > 0 && list[place - 1] > tile; place--) list[place] = list[place - 1];
    list[place] = tile;
  }
}

/* By insertion if they are few, and otherwise through the summary, unless they lie too far apart to scan it. */
GRAFT_INLINE void SortTiles(Set set, size_t count)
{
  size_t low = SIZE_MAX, high = 0;

  if (count <= SHORT_LIST) {
    SortByInsertion(set.list, count);
    return;
  }
  for (size_t k = 0; k < count; k++) {
    const size_t word = (size_t)set.list[k] / TILE;

    low  = GraftSmaller(low, word);
    high = GraftGreater(high, word);
  }
  if (!set.summary || high - low > TILE * count) {
    qsort(set.list, count, sizeof(GraftInt), CompareTiles);
    return;
  }
  for (size_t k = 0; k < count; k++) set.summary[(size_t)set.list[k] / TILE] |= (uint64_t)1 << (size_t)set.list[k] % TILE;
  for (size_t word = low; word <= high; word++) {
    set.list          = ListBits(set.summary[word], word * TILE, set.list);
    set.summary[word] = 0;
  }
}

/* Most rows of a banded product lie within 64 adjacent tiles, so that one word can list them, in order. This guesses where those
   are from the ends of the row, and returns zero, with the set untouched, if they do not hold it. */
GRAFT_INLINE size_t GatherNearby(const GraftColumnFinder *finder, bool tiled, Set set, GraftInt row)
{
  const GraftInt *sources = finder->a->indices;
  const GraftInt *starts = tiled ? finder->tile_starts : finder->b->starts, *indices = tiled ? finder->tile_numbers : finder->b->indices;
  const uint64_t *masks = finder->tile_masks;
  const size_t    first = finder->a->starts[row], last = finder->a->starts[row + 1], unit = tiled ? 1 : TILE;
  const GraftInt  from = starts[sources[first]], to = starts[sources[last - 1] + 1];

  if (from >= to) return 0;
  const size_t low = (size_t)indices[from] / unit, high = (size_t)indices[to - 1] / unit;

  if (high - low >= TILE) return 0;
  const size_t base = low - GraftSmaller(low, (TILE - 1 - (high - low)) / 2);
  uint64_t     seen = 0, *near = set.masks + base;

  for (size_t k = first; k < last;) {
    size_t source = sources[k], e = starts[source];

    /* Consecutive rows of B are read as one. */
    do {
      source++;
      k++;
    } while (k < last && (size_t)sources[k] == source);
    for (const size_t end = starts[source]; e < end; e++) {
      const size_t index = indices[e], offset = index / unit - base;

      if (offset >= TILE) {
        for (; seen; seen &= seen - 1) near[__builtin_ctzll(seen)] = 0;
        return 0;
      }
      seen |= (uint64_t)1 << offset;
      near[offset] |= tiled ? masks[e] : (uint64_t)1 << index % TILE;
    }
  }
  return (size_t)(ListBits(seen, base, set.list) - set.list);
}

GRAFT_INLINE size_t ListTiles(const GraftColumnFinder *finder, bool hashed, bool sorted, Set set, GraftInt row)
{
  const bool tiled = finder->tile_starts != NULL;
  size_t     count = 0;

  if (!hashed && !finder->scattered) count = tiled ? GatherNearby(finder, true, set, row) : GatherNearby(finder, false, set, row);
  if (count > 0) return count;
  count = tiled ? Gather(finder, hashed, true, set, row) : Gather(finder, hashed, false, set, row);
  if (sorted) SortTiles(set, count);
  return count;
}

GRAFT_INLINE GraftInt FindColumns(const GraftColumnFinder *finder, bool hashed, size_t worker, GraftInt row, size_t room, GraftInt *columns)
{
  const Set    set    = GetSet(finder, hashed, worker);
  const size_t count  = ListTiles(finder, hashed, room > 0, set, row);
  size_t       length = 0;

  for (size_t k = 0; k < count; k++) {
    const size_t tile = set.list[k], slot = FindSlot(finder, hashed, set, set.list[k]);

    length += __builtin_popcountll(set.masks[slot]);
    if (length + SLACK <= room) columns = ListBitsLoosely(set.masks[slot], tile * TILE, columns);
    else if (length <= room) columns = ListBits(set.masks[slot], tile * TILE, columns);
    set.masks[slot] = 0;
    if (hashed) set.list[k] = (GraftInt)slot;
  }
  /* Freeing a slot any earlier would hide the keys that probed past it. */
  for (size_t k = 0; hashed && k < count; k++) set.keys[set.list[k]] = -1;
  return (GraftInt)length;
}

GRAFT_SIMD static GraftInt MergeRows(const GraftColumnFinder *finder, size_t worker, GraftInt row, size_t room, GraftInt columns[])
{
  if (finder->hash_bits) return FindColumns(finder, true, worker, row, room, columns);
  return FindColumns(finder, false, worker, row, room, columns);
}

GraftInt GraftFindColumns(const GraftColumnFinder *finder, size_t worker, GraftInt row, size_t room, GraftInt columns[])
{
  const GraftCsr *a = finder->a, *b = finder->b;

  if (GraftRowLength(a, row) == 0) return 0; /* GatherNearby() needs an entry */
  if (GraftRowLength(a, row) > 1) return MergeRows(finder, worker, row, room, columns);
  const GraftInt source = a->indices[a->starts[row]], length = GraftRowLength(b, source);

  if (length > 0 && (size_t)length <= room) memcpy(columns, b->indices + b->starts[source], length * sizeof(GraftInt));
  return length;
}
