// Compressed rows, of coordinates or of a transpose, by a stable sort on keys that hold the row above the column.
#include "impls/gpu/post.hpp"
#include "impls/gpu/slots.hpp"

#include <algorithm>

namespace graft
{
namespace
{

struct KeyFormat {
  int      columnBits;
  uint64_t leftOut; // the key of a row past the last

  __device__ uint64_t key(GraftInt row, GraftInt column) const { return uint64_t(row) << columnBits | uint64_t(column); }
  __device__ GraftInt rowOf(uint64_t key) const { return GraftInt(key >> columnBits); }
  __device__ GraftInt columnOf(uint64_t key) const { return GraftInt(key & ((uint64_t(1) << columnBits) - 1)); }
};

int bitsFor(GraftInt largest)
{
  int bits = 0;

  while (uint64_t(largest) >> bits != 0) bits++;
  return bits;
}

GraftStatus chooseFormat(const GraftCsr &a, KeyFormat *format)
{
  const int columnBits = bitsFor(a.columns);

  if (!canCompress(a)) return fail(GRAFT_FAILED, "the local rows times the local columns of a matrix exceed 2^64");
  *format = {columnBits, uint64_t(a.rows) << columnBits};
  return GRAFT_OK;
}

__global__ void makeKeysKernel(GraftCoordinates in, GraftInt columns, KeyFormat format, uint64_t *keys, GraftInt *order)
{
  const size_t k = threadInGrid();

  if (k >= size_t(in.count)) return;
  const GraftInt row = in.rows ? in.rows[k] : 0, column = in.columns[k];
  const bool     kept = row >= 0 && column >= in.first_column && column - in.first_column < columns;

  keys[k]  = kept ? format.key(row, column - in.first_column) : format.leftOut;
  order[k] = GraftInt(k);
}

// The sorted keys, followed by one that is left out.
struct SortedKeys {
  size_t          count;
  const uint64_t *keys;
  KeyFormat       format;

  __device__ uint64_t operator[](size_t k) const { return k < count ? keys[k] : format.leftOut; }
  __device__ bool     beginsRun(size_t k) const { return k == 0 || (*this)[k] != (*this)[k - 1]; }
};

__global__ void markEntriesKernel(SortedKeys sorted, GraftInt *marks)
{
  const size_t k = threadInGrid();

  if (k <= sorted.count) marks[k] = sorted.beginsRun(k) && sorted[k] != sorted.format.leftOut;
}

// The run of keys that are left out ends the last group.
__global__ void writeEntriesKernel(SortedKeys sorted, const GraftInt *entryOf, GraftInt *indices, GraftInt *groupStarts)
{
  const size_t k = threadInGrid();

  if (k > sorted.count || !sorted.beginsRun(k)) return;
  groupStarts[entryOf[k]] = GraftInt(k);
  if (sorted[k] != sorted.format.leftOut) indices[entryOf[k]] = sorted.format.columnOf(sorted[k]);
}

__global__ void writeRowsKernel(SortedKeys sorted, const GraftInt *entryOf, size_t rows, GraftInt *starts)
{
  const size_t row = threadInGrid();

  if (row > rows) return;
  const uint64_t first = uint64_t(row) << sorted.format.columnBits;

  starts[row] = entryOf[partitionPoint(size_t(0), sorted.count, [&](size_t k) { return sorted.keys[k] < first; })];
}

__global__ void writeTransposeKernel(SortedKeys sorted, GraftCsr t)
{
  const size_t k = threadInGrid();

  if (k < sorted.count) t.indices[k] = sorted.format.rowOf(sorted.keys[k]);
  if (k > size_t(t.rows)) return;
  const auto isEarlier = [&](size_t e) { return size_t(sorted.format.columnOf(sorted.keys[e])) < k; };

  t.starts[k] = GraftInt(partitionPoint(size_t(0), sorted.count, isEarlier));
}

// Sorts on the low `bits` bits of the keys.
GraftStatus sortCoordinates(const GraftCoordinates &in, GraftInt columns, KeyFormat format, int bits, uint64_t *sortedKeys,
                            GraftInt *sortedOrder)
{
  DeviceArray<uint64_t> keys;
  DeviceArray<GraftInt> order;

  if (in.count == 0) return GRAFT_OK;
  GraftTry(keys.allocate(in.count));
  GraftTry(order.allocate(in.count));
  GraftTry(launchThreads(makeKeysKernel, in.count, in, columns, format, keys.get(), order.get()));
  return primitives.sortPairs(in.count, bits, keys.get(), order.get(), sortedKeys, sortedOrder);
}

} // namespace

bool canCompress(const GraftCsr &a)
{
  return bitsFor(a.columns) + bitsFor(a.rows | 1) <= 64;
}

GraftStatus compress(const GraftCoordinates *coordinates, GraftCsr *a, GraftGroups *groups)
{
  const size_t          count  = coordinates->count;
  KeyFormat             format = {};
  DeviceArray<uint64_t> keys;
  DeviceArray<GraftInt> members, entryOf, groupStarts, starts, indices;
  GraftInt              entries = 0;

  GraftTry(chooseFormat(*a, &format));
  GraftTry(keys.allocate(count));
  GraftTry(members.allocate(count));
  GraftTry(sortCoordinates(*coordinates, a->columns, format, format.columnBits + bitsFor(a->rows | 1), keys.get(), members.get()));
  const SortedKeys sorted = {count, keys.get(), format};

  GraftTry(entryOf.allocate(count + 1));
  GraftTry(launchThreads(markEntriesKernel, count + 1, sorted, entryOf.get()));
  GraftTry(primitives.exclusiveScan(count + 1, entryOf.get(), entryOf.get()));
  GraftTry(fetch(entryOf.get() + count, &entries));
  GraftTry(groupStarts.allocate(size_t(entries) + 1));
  GraftTry(indices.allocate(entries));
  GraftTry(starts.allocate(size_t(a->rows) + 1));
  GraftTry(launchThreads(writeEntriesKernel, count + 1, sorted, entryOf.get(), indices.get(), groupStarts.get()));
  GraftTry(launchThreads(writeRowsKernel, size_t(a->rows) + 1, sorted, entryOf.get(), a->rows, starts.get()));
  a->entries = entries;
  a->starts  = starts.disown();
  a->indices = indices.disown();
  *groups    = {entries, groupStarts.disown(), members.disown()};
  return GRAFT_OK;
}

// The rows are in order already, so only the columns' bits are sorted.
GraftStatus transpose(const GraftCsr *a, const GraftCsr *t, GraftInt *order)
{
  const size_t          count  = a->entries;
  KeyFormat             format = {};
  DeviceArray<uint64_t> keys;

  GraftTry(chooseFormat(*a, &format));
  GraftTry(keys.allocate(count));
  GraftTry(expandRows(a, t->indices));
  GraftTry(sortCoordinates({a->entries, t->indices, a->indices, 0}, a->columns, format, format.columnBits, keys.get(), order));
  return launchThreads(writeTransposeKernel, std::max(count, size_t(t->rows) + 1), SortedKeys{count, keys.get(), format}, *t);
}

} // namespace graft
