#include "impls/gpu/product/terms.hpp"

#include "impls/gpu/product/walk.hpp"
#include "impls/gpu/slots.hpp"

namespace graft
{
namespace
{

using Count = unsigned long long;
using Term  = Terms::Term;

constexpr int termsPerThread = 4, termsPerRound = termsPerThread * blockThreads;

// A block takes the entries of C that start among so many terms. Its last entry may reach further, but seldom past one round.
constexpr int termsPerBlock = termsPerRound * 7 / 8;

__global__ void countTermsKernel(Factors f, GraftInt *counts, Count *total)
{
  Count sum = 0;

  for (size_t e = threadInGrid(); e < size_t(f.a.entries); e += threadsInGrid()) {
    counts[e] = loadBranch<false>(f, e, f.a.entries).length;
    sum += counts[e];
  }
  addToTotal(total, sum);
}

// The terms in the order of A's entries, each with its place in C.
struct Expansion {
  GraftInt  count;
  Term     *terms;
  GraftInt *rows, *columns;
};

__global__ void expandTermsKernel(Factors f, const GraftInt *firsts, Expansion out)
{
  const size_t k = threadInGrid();

  if (k >= size_t(out.count)) return;
  const GraftInt ofA = partitionPoint(GraftInt(1), f.a.entries, [&](GraftInt e) { return size_t(firsts[e]) <= k; }) - 1;
  const GraftInt ofB = f.b.starts[f.a.indices[ofA]] + (GraftInt(k) - firsts[ofA]);

  out.terms[k]   = {ofA, ofB};
  out.rows[k]    = rowOfEntry(f.a, ofA);
  out.columns[k] = f.b.indices[ofB];
}

__global__ void orderTermsKernel(size_t count, const GraftInt *order, const Term *from, Term *to)
{
  if (threadInGrid() < count) to[threadInGrid()] = from[order[threadInGrid()]];
}

__global__ void shareEntriesKernel(GraftInt entries, const GraftInt *starts, size_t blocks, GraftInt *firstEntries)
{
  const size_t block = threadInGrid();

  if (block > blocks) return;
  firstEntries[block] = partitionPoint(GraftInt(0), entries, [&](GraftInt e) { return size_t(starts[e]) < block * termsPerBlock; });
}

// Places past `end` repeat the last term.
__device__ __forceinline__ void formProducts(const Factors &f, const Term *terms, size_t first, size_t end, GraftScalar *products)
{
  Term mine[termsPerThread];

#pragma unroll
  for (int j = 0; j < termsPerThread; j++) mine[j] = terms[min(first + size_t(j) * blockThreads + threadIdx.x, end - 1)];
#pragma unroll
  for (int j = 0; j < termsPerThread; j++) products[j * blockThreads + threadIdx.x] = f.a.values[mine[j].ofA] * f.b.values[mine[j].ofB];
}

// A block forms its products together, a round at a time, and then a thread for each entry adds its own in order.
__global__ void __launch_bounds__(blockThreads)
    sumTermsKernel(Factors f, const GraftInt *firstEntries, const GraftInt *starts, const Term *terms, GraftScalar *sums)
{
  __shared__ GraftScalar products[termsPerRound];

  const size_t firstEntry = firstEntries[blockIdx.x], endEntry = firstEntries[blockIdx.x + 1], endOfBlock = starts[endEntry];

  for (size_t done = starts[firstEntry]; done < endOfBlock; done += termsPerRound) {
    formProducts(f, terms, done, endOfBlock, products);
    __syncthreads();
    for (size_t entry = firstEntry + threadIdx.x; entry < endEntry; entry += blockThreads) {
      const size_t first = starts[entry], end = min(size_t(starts[entry + 1]), done + termsPerRound);
      GraftScalar  sum = first < done ? sums[entry] : GraftScalar(0);

      for (size_t k = max(first, done); k < end; k++) sum = sum + products[k - done];
      sums[entry] = sum;
    }
    __syncthreads();
  }
}

} // namespace

size_t Terms::blocks() const
{
  return divideUp(count_, termsPerBlock);
}

GraftStatus Terms::tryToBuild(const Factors &f, size_t most, GraftCsr *c)
{
  DeviceArray<GraftInt> firsts, rows, columns, order;
  DeviceArray<Term>     expanded;
  Count                 count = 0;

  GraftTry(firsts.allocate(f.a.entries));
  GraftTry(launchForTotals(&count, countTermsKernel, f.a.entries, f, firsts.get()));
  if (count == 0 || count > most) return GRAFT_OK;
  GraftTry(rows.allocate(count));
  GraftTry(columns.allocate(count));
  GraftTry(expanded.allocate(count));
  GraftTry(terms_.allocate(count));
  GraftTry(primitives.exclusiveScan(f.a.entries, firsts.get(), firsts.get()));
  GraftTry(launchThreads(expandTermsKernel, count, f, firsts.get(), Expansion{GraftInt(count), expanded.get(), rows.get(), columns.get()}));
  const GraftCoordinates coordinates = {GraftInt(count), rows.get(), columns.get(), 0};
  GraftGroups            groups      = {};

  GraftTry(compress(&coordinates, c, &groups));
  starts_.adopt(groups.starts);
  order.adopt(groups.members);
  count_ = count;
  GraftTry(firstEntries_.allocate(blocks() + 1));
  GraftTry(launchThreads(shareEntriesKernel, blocks() + 1, c->entries, starts_.get(), blocks(), firstEntries_.get()));
  return launchThreads(orderTermsKernel, count_, count_, order.get(), expanded.get(), terms_.get());
}

// B's mean row spares most large products the count.
GraftStatus Terms::build(const Factors &f, size_t most, GraftCsr *c, GraftProductSize *size)
{
  GraftCsr pattern = {f.a.rows, f.b.columns, 0, nullptr, nullptr, nullptr};

  if (f.a.entries == 0 || f.b.entries == 0 || size_t(f.a.entries) > most) return GRAFT_OK;
  if (double(f.a.entries) * double(f.b.entries) > double(most) * double(f.b.rows) || !canCompress(pattern)) return GRAFT_OK;
  const GraftStatus status = tryToBuild(f, std::min<size_t>(most, GRAFT_INT_MAX - 1), &pattern);

  if (status != GRAFT_OK || empty()) {
    releasePattern(pattern);
    starts_.reset();
    firstEntries_.reset();
    terms_.reset();
    count_ = 0;
    return status == GRAFT_OUT_OF_MEMORY ? GRAFT_OK : status;
  }
  *c    = pattern;
  *size = {pattern.entries, int64_t(count_)};
  return GRAFT_OK;
}

GraftStatus Terms::sum(const Factors &f, const GraftCsr &c) const
{
  return launch(sumTermsKernel, {blocks(), blockThreads}, f, firstEntries_.get(), starts_.get(), terms_.get(), c.values);
}

} // namespace graft
