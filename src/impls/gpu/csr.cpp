// Simple operations on compressed rows. Those that give a thread to each entry are indifferent to the lengths of rows.
#include "impls/gpu/post.hpp"
#include "impls/gpu/slots.hpp"
#include "impls/join.h"

namespace graft
{
namespace
{

__global__ void expandRowsKernel(GraftCsr a, GraftInt *rows)
{
  const size_t e = threadInGrid();

  if (e < size_t(a.entries)) rows[e] = rowOfEntry(a, e);
}

__global__ void scaleKernel(GraftCsr a, const GraftScalar *left, const GraftScalar *right)
{
  const size_t e = threadInGrid();

  if (e >= size_t(a.entries)) return;
  GraftScalar value = a.values[e];

  if (left) value = value * left[rowOfEntry(a, e)];
  if (right) value = value * right[a.indices[e]];
  a.values[e] = value;
}

__global__ void clearKernel(GraftCsr a, const GraftScalar *rowMask, const GraftScalar *columnMask)
{
  const size_t      e    = threadInGrid();
  const GraftScalar zero = 0;

  if (e >= size_t(a.entries)) return;
  const bool keepRow    = !rowMask || rowMask[rowOfEntry(a, e)] == zero;
  const bool keepColumn = !columnMask || columnMask[a.indices[e]] == zero;

  if (!keepRow || !keepColumn) a.values[e] = zero;
}

__global__ void findDiagonalKernel(GraftCsr a, GraftInt *positions, unsigned long long *missing)
{
  const size_t row = threadInGrid();

  if (row >= size_t(a.rows)) return;
  const GraftInt end   = a.starts[row + 1];
  const GraftInt e     = partitionPoint(a.starts[row], end, [&](GraftInt k) { return size_t(a.indices[k]) < row; });
  const bool     found = e < end && size_t(a.indices[e]) == row;

  positions[row] = found ? e : -1;
  if (!found && row < size_t(a.columns)) atomicAdd(missing, 1ULL);
}

constexpr int lanesPerRow = 8;

__global__ void addRowNormsKernel(GraftCsr a, GraftScalar *sums)
{
  const Group  group(lanesPerRow);
  const size_t row = threadInGrid() / lanesPerRow;
  GraftReal    sum = 0;

  if (row >= size_t(a.rows)) return;
  for (size_t e = size_t(a.starts[row]) + group.lane(); e < size_t(a.starts[row + 1]); e += lanesPerRow) sum += GraftAbs(a.values[e]);
  sum = sumGroup(group, sum);
  if (group.lane() == 0) sums[row] = sums[row] + sum;
}

} // namespace

GraftStatus expandRows(const GraftCsr *a, GraftInt *rows)
{
  return launchThreads(expandRowsKernel, a->entries, *a, rows);
}

GraftStatus scale(const GraftCsr *a, const GraftScalar *left, const GraftScalar *right)
{
  return launchThreads(scaleKernel, a->entries, *a, left, right);
}

GraftStatus clear(const GraftCsr *a, const GraftScalar *rowMask, const GraftScalar *columnMask)
{
  return launchThreads(clearKernel, a->entries, *a, rowMask, columnMask);
}

GraftStatus findDiagonal(const GraftCsr *a, GraftInt *positions, GraftInt *missing)
{
  DeviceArray<unsigned long long> counter;
  unsigned long long              count = 0;

  GraftTry(counter.allocateZeroed(1));
  GraftTry(launchThreads(findDiagonalKernel, a->rows, *a, positions, counter.get()));
  if (!missing) return GRAFT_OK;
  GraftTry(fetch(counter.get(), &count));
  *missing = GraftInt(count);
  return GRAFT_OK;
}

GraftStatus addRowNorms(const GraftCsr *a, GraftScalar *sums)
{
  return launchThreads(addRowNormsKernel, size_t(a->rows) * lanesPerRow, *a, sums);
}

GraftStatus join(const GraftJoin *job)
{
  return forEachRow<JoinRow>(job, size_t(job->whole.rows) + 1, job->whole.entries);
}

GraftStatus sumLengths(GraftInt n, GraftInt *starts, GraftInt *total)
{
  GraftTry(runtimeOps.set_bytes(starts + n, 0, sizeof(GraftInt)));
  GraftTry(primitives.exclusiveScan(size_t(n) + 1, starts, starts));
  return fetch(starts + n, total);
}

} // namespace graft
