// The symbolic phase. Every row is collected once, which gives its count, and is written to a buffer if it has room there. The buffer
// is then compacted into C, and rows that had no room are collected again, straight into C. The three ways of counting differ only in
// the room that they give: none, the bound, or an estimate.
#include "impls/gpu/product/column_tiles.hpp"
#include "impls/gpu/product/rows.hpp"

namespace graft
{
namespace
{

constexpr size_t sampledRows = 2048, shortestStride = 8;

// Only short rows are sized by an estimate; a block's table follows the bound.
struct Sizer {
  const GraftInt *startsOfA, *bounds;
  GraftInt        mergedBound, sharedBound, crowd;

  __device__ int binFor(GraftInt row, GraftInt length) const
  {
    const GraftInt entries = startsOfA[row + 1] - startsOfA[row];
    const int      bin     = binOfLength(length);

    if (entries > crowd) return crowdedBin;
    if (entries <= mergeWays && bounds[row] <= mergedBound) return mergeBin;
    return bin == longBin && bounds[row] > sharedBound ? hugeBin : bin;
  }
};

struct ByEstimate {
  Sizer     sizer;
  Estimator estimator;

  __device__ int operator()(GraftInt row) const
  {
    return sizer.bounds[row] == 0 ? noBin : sizer.binFor(row, estimator.atMost(sizer.bounds[row]));
  }
};

// The sample would wait for its longest row, so it leaves out those far above the mean.
struct SampleByBound {
  Sizer    sizer;
  GraftInt limit;

  __device__ int operator()(GraftInt row) const { return sizer.bounds[row] > limit ? noBin : ByEstimate{sizer, {}}(row); }
};

struct OverflowedByBound {
  Sizer           sizer;
  const GraftInt *counts;

  __device__ int operator()(GraftInt row) const { return counts[row] == Sink::overflowed ? sizer.binFor(row, sizer.bounds[row]) : noBin; }
};

struct UnwrittenByCount {
  Sizer           sizer;
  Sink            buffer;
  const GraftInt *starts;

  __device__ int operator()(GraftInt row) const
  {
    const GraftInt count = starts[row + 1] - starts[row];

    return sizer.bounds[row] == 0 || buffer.roomFor(row, count) ? noBin : sizer.binFor(row, count);
  }
};

// Very short rows of B are better taken in two steps, with twice as many rows of C under way.
// A mean up to a quarter past a power of two is rounded down too, as many rows of B still take one step.
int lanesFor(size_t products, size_t entriesOfA)
{
  const size_t meanLength = std::min<size_t>(divideUp(products, std::max<size_t>(entriesOfA, 1)), narrowestWave);

  return meanLength <= 2 * size_t(narrowestGroup) ? narrowestGroup : 1 << log2Up(meanLength - meanLength / 5);
}

class Symbolic {
public:
  Symbolic(const Factors &f, const GraftProductOptions &options) : f_(f), options_(options), rows_(f.a.rows) {}

  GraftStatus measure()
  {
    constexpr size_t smallArrayBytes = 32 << 10; // totals, samples and the work space of a scan
    Totals           totals          = {};

    GraftTry(reserve(rows_ * (2 * sizeof(GraftInt) + Bins::bytesPerRow + 1) + smallArrayBytes));
    GraftTry(bounds_.allocate(rows_));
    GraftTry(starts_.allocateZeroed(rows_ + 1));
    GraftTry(findBounds(f_, bounds_.get(), starts_.get(), &totals, &crowdedRows_));
    products_     = totals.sum;
    largestBound_ = GraftInt(totals.other);
    method_       = {Probing(options_.probing), lanesFor(totals.sum, f_.a.entries)};
    buffer_       = {starts_.get(), nullptr, roomUnit, 0, nullptr};
    return reserveScratch();
  }

  size_t products() const { return products_; }
  Method method() const { return method_; }

  // Tiles cost a pass over B, and long rows are quicker in a bitmap.
  bool suitsTiles() const
  {
    constexpr size_t leastUsesOfB = 8, largestBound = 16384;

    return hasAmpleSpace(options_) && products_ > leastUsesOfB * f_.b.entries &&
           size_t(largestBound_) < std::min<size_t>(largestBound, f_.b.columns);
  }

  // If there are too many entries for an index, it only counts them.
  GraftStatus find(GraftCsr *c, int64_t *entries)
  {
    CountTotals found = {};

    GraftTry(count(&found));
    *entries = int64_t(found.entries);
    return *entries > GRAFT_INT_MAX ? GRAFT_OK : write(found, c);
  }

private:
  size_t crowdedAtOnce() const { return hasAmpleSpace(options_) && f_.maskBits == 0 ? bytesOf(f_.a) / bitmapBytes(f_.b) : 0; }

  Sizer sizer() const
  {
    return {f_.a.starts, bounds_.get(), f_.maskBits == 0 ? longestMerged : 0, largestSharedBound(f_.b),
            crowdedAtOnce() > 0 ? crowdOf(f_.a) : GraftInt(GRAFT_INT_MAX)};
  }

  GraftStatus reserve(size_t bytes)
  {
    reserved_ += bytes;
    if (reserved_ <= options_.work_bytes) return GRAFT_OK;
    return fail(GRAFT_OUT_OF_MEMORY, "the product needs %zu bytes of work space, but is limited to %zu", reserved_, options_.work_bytes);
  }

  size_t spareBytes() const { return options_.work_bytes - reserved_; }

  // With less of it, huge rows take more turns.
  GraftStatus reserveScratch()
  {
    scratch_.bytesPerShare = scratchBytesPerShare(f_.b, largestBound_);
    if (scratch_.bytesPerShare == 0) return GRAFT_OK;
    const size_t affordable = std::min(spareBytes() / 2, bytesOf(f_.a)) / scratch_.bytesPerShare;

    scratch_.shares = std::clamp<size_t>(affordable, 1, size_t(card().multiprocessors) * 4);
    return reserve(scratch_.shares * scratch_.bytesPerShare);
  }

  template <class Classify>
  GraftStatus collect(RowSample rows, Classify classify, const Sink &sink) const
  {
    DeviceArray<char> memory;
    Scratch           scratch = scratch_;
    Bins              bins;

    GraftTry(bins.build(rows, classify));
    const size_t sharers = bins.count(hugeBin) > 0 && bins.count(crowdedBin) > 0 ? 2 : 1; // of the space that either may take

    scratch.shares = std::min(divideUp(scratch.shares, sharers), bins.count(hugeBin));
    GraftTry(memory.allocate(scratch.shares * scratch.bytesPerShare));
    scratch.memory = memory.get();
    return bins.launchEach([&](RowSet set) {
      if (set.bin == crowdedBin) return collectCrowdedRows(f_, set, divideUp(crowdedAtOnce(), sharers), sink);
      if (set.bin == hugeBin) return collectLongRows(f_, method_, set, bounds_.get(), scratch, sink);
      if (set.bin == longBin) return collectLongRows(f_, method_, set, bounds_.get(), {}, sink);
      return set.bin == mergeBin ? mergeColumns(f_, set, sink) : collectShortRows(f_, method_, set, sink);
    });
  }

  GraftStatus takeSample()
  {
    const size_t    stride = std::max(rows_ / sampledRows, shortestStride);
    const RowSample sample = {rows_ / stride, stride};

    const auto limit = GraftInt(std::clamp<size_t>(products_ / std::max<size_t>(rows_, 1) * 4, 4096, GRAFT_INT_MAX));

    GraftTry(classes_.allocateZeroed(Estimator::classCount));
    GraftTry(collect(sample, SampleByBound{sizer(), limit}, buffer_));
    return recordSamples(sample, limit, bounds_.get(), starts_.get(), {classes_.get()});
  }

  // Tables in global memory and the buffer share the size of A.
  size_t bytesBesideTables() const
  {
    const size_t tables = scratch_.shares * scratch_.bytesPerShare + std::min(crowdedRows_, crowdedAtOnce()) * bitmapBytes(f_.b);

    return bytesOf(f_.a) - std::min(tables, bytesOf(f_.a));
  }

  // The buffer is freed before C gets its values, so it may also take what those will, and as much again as C's indices.
  GraftStatus makeBuffer()
  {
    Totals totals = {};

    GraftTry(roomStarts_.allocate(rows_ + 1));
    GraftTry(sizeRooms(rows_, bounds_.get(), {classes_.get()}, roomStarts_.get(), &totals));
    if (totals.sum > GRAFT_INT_MAX) return GRAFT_OK;
    const size_t allowedBytes = bytesBesideTables() + totals.other * (sizeof(GraftScalar) + sizeof(GraftInt));
    const size_t capacity     = std::min<size_t>(totals.sum * roomUnit, std::min(allowedBytes, spareBytes()) / sizeof(GraftInt));
    const auto   status       = buffered_.allocate(capacity);

    if (status != GRAFT_OK || capacity == 0) return status == GRAFT_OUT_OF_MEMORY ? GRAFT_OK : status;
    buffer_ = {starts_.get(), roomStarts_.get(), roomUnit, capacity, buffered_.get()};
    return primitives.exclusiveScan(rows_ + 1, roomStarts_.get(), roomStarts_.get());
  }

  GraftStatus count(CountTotals *found)
  {
    if (options_.counting == GRAFT_COUNT_ESTIMATE) GraftTry(takeSample());
    if (options_.counting != GRAFT_COUNT_EXACT) GraftTry(makeBuffer());
    GraftTry(collect({rows_}, ByEstimate{sizer(), {classes_.get()}}, buffer_));
    GraftTry(sumCounts(rows_, bounds_.get(), buffer_, found));
    if (found->overflowed == 0) return GRAFT_OK;
    GraftTry(collect({rows_}, OverflowedByBound{sizer(), starts_.get()}, buffer_));
    return sumCounts(rows_, bounds_.get(), buffer_, found);
  }

  GraftStatus write(const CountTotals &found, GraftCsr *c)
  {
    const auto            entries      = GraftInt(found.entries);
    bool                  anyUnwritten = found.unwritten > 0;
    DeviceArray<GraftInt> indices;
    GraftStatus           status = indices.allocate(entries);

    if (status == GRAFT_OUT_OF_MEMORY && buffer_.starts) { // C matters more than the buffer
      buffered_.reset();
      buffer_      = {};
      anyUnwritten = true;
      status       = indices.allocate(entries);
    }
    GraftTry(status);
    const GraftCsr result = {f_.a.rows, f_.b.columns, entries, starts_.get(), indices.get(), nullptr};
    const Sink     inC    = {nullptr, result.starts, 1, size_t(entries), result.indices};

    GraftTry(primitives.exclusiveScan(rows_ + 1, result.starts, result.starts));
    GraftTry(compact(f_, bounds_.get(), buffer_, found.longest, result));
    if (anyUnwritten) GraftTry(collect({rows_}, UnwrittenByCount{sizer(), buffer_, result.starts}, inC));
    *c = result;
    starts_.disown();
    indices.disown();
    return GRAFT_OK;
  }

  const Factors                 f_;
  const GraftProductOptions     options_;
  const size_t                  rows_;
  size_t                        reserved_ = 0, products_ = 0, crowdedRows_ = 0;
  GraftInt                      largestBound_ = 0;
  Method                        method_       = {};
  Scratch                       scratch_      = {};
  Sink                          buffer_       = {};
  DeviceArray<GraftInt>         bounds_, roomStarts_, buffered_;
  DeviceArray<GraftInt>         starts_; // of C's rows; their counts at first
  DeviceArray<Estimator::Class> classes_;
};

// Leaves `entries` alone if tiles do not serve.
GraftStatus findByTiles(const Factors &f, const GraftProductOptions &options, GraftCsr *c, int64_t *entries)
{
  TiledPattern b;
  GraftCsr     tiled = {};
  int64_t      tiles = 0;

  GraftTry(b.build(f.b));
  if (b.empty()) return GRAFT_OK;
  {
    Symbolic symbolic(b.after(f.a), options);

    GraftTry(symbolic.measure());
    GraftTry(symbolic.find(&tiled, &tiles));
  }
  const GraftStatus status = tiles > GRAFT_INT_MAX ? GRAFT_OK : b.expand(tiled, c, entries);

  releasePattern(tiled);
  return status;
}

} // namespace

GraftStatus findPattern(const Factors &f, const GraftProductOptions &options, GraftCsr *c, GraftProductSize *size, Method *method)
{
  Symbolic symbolic(f, options);

  GraftTry(symbolic.measure());
  size->products           = int64_t(symbolic.products());
  size->entries            = -1;
  *method                  = symbolic.method();
  const GraftStatus status = symbolic.suitsTiles() ? findByTiles(f, options, c, &size->entries) : GRAFT_OK;

  if (status != GRAFT_OUT_OF_MEMORY) GraftTry(status); // columns may need less than tiles
  return status == GRAFT_OK && size->entries >= 0 ? GRAFT_OK : symbolic.find(c, &size->entries);
}

} // namespace graft
