// The columns of long rows, a block for each. A bitmap over the row's span gives them in order; where that span is too wide, a hash
// table is sorted. Either lies in shared memory if it fits, and otherwise in global memory.
#include "impls/gpu/product/block_walk.hpp"

namespace graft
{
namespace
{

constexpr size_t sharedTableBytes = 32 << 10;
constexpr int    bitsPerWord      = 32;

// Sweeping a bitmap is so much cheaper than sorting that it may be this many times longer than the hash table.
constexpr int wordsPerSlot = 8;

GRAFT_ANYWHERE constexpr int hashBits(GraftInt bound)
{
  return log2Up(size_t(bound) + bound / 4 + 2);
}

struct Span {
  GraftInt first, last;

  GRAFT_ANYWHERE size_t words() const { return size_t(last - first) / bitsPerWord + 1; }
};

GRAFT_ANYWHERE Span allOf(const GraftCsr &b)
{
  return {0, b.columns - 1};
}

struct Shared {
  BlockWalk<false, blockThreads, walkAhead> walk;
  Span                                      spans[blockThreads / narrowestWave];
  GraftInt                                  counts[blockThreads / narrowestWave];
};

__device__ __forceinline__ Span findSpan(const Factors &f, GraftInt row, Shared &shared)
{
  const Group group(narrowestWave);
  const auto  unite = [](Span p, Span q) { return Span{min(p.first, q.first), max(p.last, q.last)}; };
  Span        span  = {f.b.columns - 1, 0};

  for (size_t e = size_t(f.a.starts[row]) + threadIdx.x; e < size_t(f.a.starts[row + 1]); e += blockThreads) {
    const Branch<false> branch = loadBranch<false>(f, e, f.a.entries);

    if (branch.length > 0) span = unite(span, {f.b.indices[branch.first], f.b.indices[branch.first + branch.length - 1]});
  }
  span = reduceGroup(group, span, unite);
  if (group.lane() == 0) shared.spans[threadIdx.x / narrowestWave] = span;
  __syncthreads();
  for (const Span &other : shared.spans) span = unite(span, other);
  return span;
}

// Over a range of A's entries.
template <class Clear, class Set>
__device__ __forceinline__ void walkColumns(const Factors &f, GraftInt first, GraftInt end, Shared &shared, Clear clear, Set set)
{
  const auto branchAt = [&](size_t j) { return loadBranch<false>(f, first + j, end); };

  shared.walk.run(f.b, end - first, branchAt, clear, set);
}

struct ColumnBits {
  unsigned *words;
  GraftInt  first;

  __device__ void insert(GraftInt column) const
  {
    atomicOr(words + Key(column - first) / bitsPerWord, 1U << Key(column - first) % bitsPerWord);
  }
};

// Each group sweeps one stretch of the bitmap, first to count and then to write.
__device__ __forceinline__ void sweepBitmap(GraftInt row, Span span, const unsigned *bitmap, Shared &shared, const Sink &sink)
{
  const Group  group(narrowestWave);
  const size_t words = span.words(), stretch = divideUp(words, blockThreads) * narrowestWave;
  const size_t first = threadIdx.x / narrowestWave * stretch, end = first + stretch < words ? first + stretch : words;
  GraftInt     mine = 0, count = 0;

  for (size_t w = first + group.lane(); w < end; w += narrowestWave) mine += __popc(bitmap[w]);
  GraftInt  written = group.shuffle(scanBlock(mine, shared.counts, &count) - mine, 0);
  GraftInt *out     = sink.roomFor(row, count);

  if (sink.counts && threadIdx.x == 0) sink.counts[row] = count;
  for (size_t w = first + group.lane(); out && w - group.lane() < end; w += narrowestWave) {
    unsigned  word     = w < end ? bitmap[w] : 0;
    const int upToMine = scanGroup(group, int(__popc(word)));

    for (GraftInt *next = out + written + (upToMine - __popc(word)); word != 0; word &= word - 1) {
      *next++ = span.first + GraftInt(w) * bitsPerWord + (__ffs(int(word)) - 1);
    }
    written += group.shuffle(upToMine, narrowestWave - 1);
  }
}

__device__ __forceinline__ void collectInBitmap(const Factors &f, GraftInt row, Span span, unsigned *bitmap, Shared &shared,
                                                const Sink &sink)
{
  const auto clear = [&] {
    for (size_t w = threadIdx.x; w < span.words(); w += blockThreads) bitmap[w] = 0;
  };

  walkColumns(f, f.a.starts[row], f.a.starts[row + 1], shared, clear, ColumnBits{bitmap, span.first});
  sweepBitmap(row, span, bitmap, shared, sink);
}

// A bitonic network in which every comparison ascends. Empty slots end up last.
__device__ __forceinline__ void sortTable(Key *table, size_t slots)
{
  for (size_t run = 2; run <= slots; run *= 2) {
    for (size_t half = run / 2; half > 0; half /= 2) {
      for (size_t pair = threadIdx.x; pair < slots / 2; pair += blockThreads) {
        const size_t low = 2 * pair - (pair & (half - 1)), high = low ^ (half == run / 2 ? run - 1 : half);
        const Key    p = table[low], q = table[high];

        if (q < p) table[low] = q;
        if (q < p) table[high] = p;
      }
      __syncthreads();
    }
  }
}

__device__ __forceinline__ void collectInTable(const Factors &f, GraftInt row, int bits, Probing probing, Key *table, Shared &shared,
                                               const Sink &sink)
{
  const size_t slots = size_t(1) << bits;
  GraftInt     mine = 0, count = 0;
  const auto   clear = [&] {
    for (size_t slot = threadIdx.x; slot < slots; slot += blockThreads) table[slot] = emptySlot;
  };

  walkColumns(f, f.a.starts[row], f.a.starts[row + 1], shared, clear, ColumnSet(table, bits, probing, f.maskBits));
  for (size_t slot = threadIdx.x; slot < slots; slot += blockThreads) mine += table[slot] != emptySlot;
  scanBlock(mine, shared.counts, &count);
  GraftInt *out = sink.roomFor(row, count);

  if (sink.counts && threadIdx.x == 0) sink.counts[row] = count;
  if (!out) return;
  sortTable(table, slots);
  for (size_t k = threadIdx.x; k < size_t(count); k += blockThreads) out[k] = GraftInt(table[k]);
}

GRAFT_ANYWHERE bool allColumnsFitShared(const GraftCsr &b)
{
  return allOf(b).words() * sizeof(unsigned) <= sharedTableBytes;
}

// The calls for shared and for global memory are apart so that the compiler knows which it addresses.
__global__ void __launch_bounds__(blockThreads)
    longColumnsKernel(Factors f, Probing probing, RowSet rows, const GraftInt *bounds, Scratch scratch, Sink sink)
{
  __shared__ Shared shared;
  char             *global = scratch.memory + blockIdx.x * scratch.bytesPerShare;

  for (size_t k = blockIdx.x; k < rows.visits; k += gridDim.x) {
    const GraftInt row = rows[k];

    if (row < 0) continue;
    const bool   mayUseBitmap = f.maskBits == 0;
    const Span   span         = !mayUseBitmap || allColumnsFitShared(f.b) ? allOf(f.b) : findSpan(f, row, shared);
    const int    bits         = hashBits(bounds[row]);
    const size_t slots        = size_t(1) << bits;
    const bool   bitmapFits   = span.words() * sizeof(unsigned) <= sharedTableBytes;
    const bool   tableFits    = slots * sizeof(Key) <= sharedTableBytes;

    if (bitmapFits) collectInBitmap(f, row, span, dynamicShared<unsigned>(), shared, sink);
    else if (tableFits) collectInTable(f, row, bits, probing, dynamicShared<Key>(), shared, sink);
    else if (mayUseBitmap && span.words() / wordsPerSlot <= slots)
      collectInBitmap(f, row, span, reinterpret_cast<unsigned *>(global), shared, sink);
    else collectInTable(f, row, bits, probing, reinterpret_cast<Key *>(global), shared, sink);
    __syncthreads();
  }
}

// Each of `parts` blocks marks the columns of its share of a row's entries.
__global__ void __launch_bounds__(blockThreads)
    markCrowdedKernel(Factors f, RowSet rows, size_t firstVisit, unsigned parts, unsigned *bitmaps)
{
  __shared__ Shared shared;
  const size_t      turn = blockIdx.x / parts, part = blockIdx.x % parts;
  const GraftInt    row = rows[firstVisit + turn];

  if (row < 0) return;
  const size_t     first = f.a.starts[row], entries = f.a.starts[row + 1] - first;
  const ColumnBits bits = {bitmaps + turn * allOf(f.b).words(), 0};

  walkColumns(
      f, GraftInt(first + entries * part / parts), GraftInt(first + entries * (part + 1) / parts), shared, [] {}, bits);
}

__global__ void __launch_bounds__(blockThreads)
    sweepCrowdedKernel(Span span, RowSet rows, size_t firstVisit, const unsigned *bitmaps, Sink sink)
{
  __shared__ Shared shared;
  const GraftInt    row = rows[firstVisit + blockIdx.x];

  if (row >= 0) sweepBitmap(row, span, bitmaps + blockIdx.x * span.words(), shared, sink);
}

} // namespace

GraftInt largestSharedBound(const GraftCsr &b)
{
  constexpr GraftInt bound = (sharedTableBytes / sizeof(Key) - 2) * 4 / 5;

  static_assert(sizeof(Key) << hashBits(bound) <= sharedTableBytes);
  return allColumnsFitShared(b) ? GRAFT_INT_MAX : bound;
}

size_t scratchBytesPerShare(const GraftCsr &b, GraftInt largestBound)
{
  const size_t words = std::min(allOf(b).words(), (size_t(wordsPerSlot) << hashBits(largestBound)) + wordsPerSlot);

  return largestBound > largestSharedBound(b) ? divideUp(words * sizeof(unsigned), sizeof(Key)) * sizeof(Key) : 0;
}

GraftStatus collectLongRows(const Factors &f, Method method, RowSet rows, const GraftInt *bounds, Scratch scratch, const Sink &sink)
{
  constexpr size_t mostBlocks = 1 << 22; // AMD allows a grid under 2^32 threads
  const size_t     blocks     = std::min(rows.visits, scratch.memory ? scratch.shares : mostBlocks);
  const size_t     bytes      = std::min(sharedTableBytes, allOf(f.b).words() * sizeof(unsigned));

  return launch(longColumnsKernel, {blocks, blockThreads, bytes}, f, method.probing, rows, bounds, scratch, sink);
}

size_t bitmapBytes(const GraftCsr &b)
{
  return allOf(b).words() * sizeof(unsigned);
}

GraftStatus collectCrowdedRows(const Factors &f, RowSet rows, size_t rowsAtOnce, const Sink &sink)
{
  for (size_t done = 0; done < rows.visits; done += rowsAtOnce) {
    const size_t          count = std::min(rowsAtOnce, rows.visits - done);
    const unsigned        parts = partsOfCrowded(count);
    DeviceArray<unsigned> bitmaps;

    GraftTry(bitmaps.allocateZeroed(count * allOf(f.b).words()));
    GraftTry(launch(markCrowdedKernel, {count * parts, blockThreads}, f, rows, done, parts, bitmaps.get()));
    GraftTry(launch(sweepCrowdedKernel, {count, blockThreads}, allOf(f.b), rows, done, bitmaps.get(), sink));
  }
  return GRAFT_OK;
}

} // namespace graft
