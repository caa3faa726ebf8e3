// The values of short rows, which a group of lanes sums in shared memory, and of rows that are a multiple of one row of B.
#include "impls/gpu/product/walk.hpp"

namespace graft
{
namespace
{

// A group's shared memory holds its branches, its sums and its table. The padding keeps the groups of a wave on different banks.
template <int width, class Word>
GRAFT_ANYWHERE constexpr size_t bytesPerGroup(int slots)
{
  return width * sizeof(Branch<true>) + slots / 2 * sizeof(GraftScalar) + slots * sizeof(Word) + width % 16 * sizeof(GraftScalar);
}

template <int width, class Word>
__global__ void __launch_bounds__(blockThreads) shortValuesKernel(Factors f, Hashing hashing, RowSet rows, GraftCsr c)
{
  const Group    group(width);
  const GraftInt row = rows[threadInGrid() / width];

  if (row < 0) return;
  const int                 slots  = int(hashing.slots());
  const GraftInt            first  = c.starts[row];
  const int                 length = int(c.starts[row + 1] - first);
  char                     *memory = dynamicShared<char>() + threadIdx.x / width * unsigned(bytesPerGroup<width, Word>(slots));
  auto                     *staged = reinterpret_cast<Branch<true> *>(memory);
  auto                     *sums   = reinterpret_cast<GraftScalar *>(staged + width);
  const PositionTable<Word> table  = {reinterpret_cast<Word *>(sums + slots / 2), hashing};
  GroupWalk<true, width>    walk(f, row);

  for (int slot = group.lane(); slot < slots; slot += width) table.words[slot] = emptySlot<Word>;
  group.sync();
  for (int done = group.lane(); done < length; done += walkAhead * width) {
    GraftInt columns[walkAhead];

#pragma unroll
    for (int j = 0; j < walkAhead; j++) columns[j] = done + j * width < length ? loadOnce(c.indices + first + done + j * width) : -1;
#pragma unroll
    for (int j = 0; j < walkAhead; j++) {
      if (columns[j] < 0) continue;
      table.insert(columns[j], done + j * width);
      sums[done + j * width] = 0;
    }
  }
  walk.run(
      f, staged, [&](GraftInt column) { return table.find(column); },
      [&](int position, GraftScalar value) { sums[position] = sums[position] + value; });
  for (int k = group.lane(); k < length; k += width) c.values[first + k] = sums[k];
}

__global__ void singleValuesKernel(Factors f, int width, RowSet rows, GraftCsr c)
{
  const GraftInt row = rows[threadInGrid() / width];

  if (row < 0) return;
  const Branch<true> branch = loadBranch<true>(f, f.a.starts[row], f.a.entries);
  GraftScalar       *out    = c.values + c.starts[row];

  for (size_t k = Group(width).lane(); k < size_t(branch.length); k += width)
    out[k] = GraftScalar(0) + branch.times(f.b, branch.first + GraftInt(k));
}

template <class Word>
GraftStatus launchShort(const Factors &f, Hashing hashing, int lanes, RowSet rows, const GraftCsr &c)
{
  return withGroupWidth(groupWidth(rows.bin, lanes), [&](auto constant) {
    constexpr int width = decltype(constant)::value;

    return launch(shortValuesKernel<width, Word>, groupsShape(rows.visits, width, bytesPerGroup<width, Word>(1 << hashing.bits)), f,
                  hashing, rows, c);
  });
}

} // namespace

GraftStatus sumShortRows(const Factors &f, Method method, RowSet rows, const GraftCsr &c)
{
  const Hashing hashing = {method.probing, log2Up(size_t(2 * smallestCapacity) << rows.bin)};

  if (rows.visits == 0) return GRAFT_OK;
  if (uint64_t(c.columns) >> (32 - hashing.bits) == 0) return launchShort<unsigned>(f, hashing, method.lanesPerRowOfB, rows, c);
  return launchShort<unsigned long long>(f, hashing, method.lanesPerRowOfB, rows, c);
}

GraftStatus copySingleRows(const Factors &f, Method method, RowSet rows, const GraftCsr &c)
{
  return launchThreads(singleValuesKernel, rows.visits * method.lanesPerRowOfB, f, method.lanesPerRowOfB, rows, c);
}

} // namespace graft
