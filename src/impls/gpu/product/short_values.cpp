// The values of short rows, which a group of lanes sums in shared memory, and of rows that are a multiple of one row of B.
#include "impls/gpu/product/sums.hpp"
#include "impls/gpu/product/group_walk.hpp"

namespace graft
{
namespace
{

constexpr int mostSumsPerLane = 8;

template <int width, int capacity>
struct Workbench {
  Branch<true>      staged[width];
  RowSums<capacity> sums;
  GraftScalar       padding[width % narrowestWave / 2 + 2]; // keeps the groups of a team on different banks
};

template <int width, int capacity>
__global__ void __launch_bounds__(blockThreads) shortValuesKernel(Factors f, RowSet rows, GraftCsr c)
{
  const int      lane = Group(width).lane();
  const GraftInt row  = rows[threadInGrid() / width];

  if (!team().ballot(row >= 0)) return;
  const GraftInt         first  = row < 0 ? 0 : c.starts[row];
  const int              length = row < 0 ? 0 : int(c.starts[row + 1] - first);
  auto                  &bench  = dynamicShared<Workbench<width, capacity>>()[threadIdx.x / width];
  GroupWalk<true, width> walk(f, row);

  bench.sums.template begin<width>(lane, c.indices + first, length);
  team().sync();
  HeldTop<capacity> sums(bench.sums);

  walk.run(f, bench.staged, sums);
  bench.sums.template write<width>(lane, c.values + first, length);
}

__global__ void singleValuesKernel(Factors f, int width, RowSet rows, GraftCsr c)
{
  const GraftInt row = rows[threadInGrid() / width];

  if (row >= 0) copyScaled(Group(width), f.b, loadBranch<true>(f, f.a.starts[row], f.a.entries), c.values + c.starts[row]);
}

} // namespace

GraftStatus sumShortRows(const Factors &f, Method method, RowSet rows, const GraftCsr &c)
{
  return withShape<mostSumsPerLane>(rows.bin, method, [&](auto shape) {
    constexpr int width = decltype(shape)::width, capacity = decltype(shape)::capacity;

    return launch(shortValuesKernel<width, capacity>, groupsShape(rows.visits, width, sizeof(Workbench<width, capacity>)), f, rows, c);
  });
}

GraftStatus copySingleRows(const Factors &f, Method method, RowSet rows, const GraftCsr &c)
{
  return launchThreads(singleValuesKernel, rows.visits * method.lanesPerRowOfB, f, method.lanesPerRowOfB, rows, c);
}

} // namespace graft
