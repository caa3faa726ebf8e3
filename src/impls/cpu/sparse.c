/* Operations on the rows of a sparse matrix, other than products. */
#include "impls/cpu/cpu.h"
#include "impls/join.h"

#include <string.h>

typedef struct {
  GraftCsr           a;
  const GraftScalar *by_row, *by_column;
  GraftInt          *indices;
  GraftScalar       *sums;
} RowJob;

static GraftStatus RunOnRows(GraftCpuTask *task, RowJob job)
{
  GraftCpuRun(task, &job, (size_t)job.a.rows, (size_t)job.a.rows + 2 * (size_t)job.a.entries);
  return GRAFT_OK;
}

static void ExpandRowsTask(void *context, size_t first, size_t last)
{
  const RowJob job = *(RowJob *)context;

  for (size_t row = first; row < last; row++) {
    for (GraftInt e = job.a.starts[row]; e < job.a.starts[row + 1]; e++) job.indices[e] = (GraftInt)row;
  }
}

static GraftStatus ExpandRows(const GraftCsr *a, GraftInt *rows)
{
  return RunOnRows(ExpandRowsTask, (RowJob){.a = *a, .indices = rows});
}

/* A counting sort by column. Filling backwards keeps the order, and turns the end of each row into its start. */
static GraftStatus Transpose(const GraftCsr *a, const GraftCsr *t, GraftInt *order)
{
  GraftInt *const starts = t->starts;

  memset(starts, 0, ((size_t)t->rows + 1) * sizeof(*starts));
  for (GraftInt e = 0, entries = a->entries; e < entries; e++) starts[a->indices[e]]++;
  for (GraftInt row = 0; row < t->rows; row++) starts[row + 1] += starts[row];
  for (GraftInt row = a->rows - 1; row >= 0; row--) {
    for (GraftInt e = a->starts[row + 1] - 1, first = a->starts[row]; e >= first; e--) {
      const GraftInt place = --starts[a->indices[e]];

      t->indices[place] = row;
      order[place]      = e;
    }
  }
  return GRAFT_OK;
}

static GraftInt FindEntry(const GraftCsr *a, GraftInt row, GraftInt column)
{
  GraftInt low = a->starts[row], high = a->starts[row + 1];

  while (low < high) {
    const GraftInt middle = low + (high - low) / 2;

    if (a->indices[middle] == column) return middle;
    if (a->indices[middle] < column) low = middle + 1;
    else high = middle;
  }
  return -1;
}

static void FindDiagonalTask(void *context, size_t first, size_t last)
{
  const RowJob job = *(RowJob *)context;

  for (size_t row = first; row < last; row++) job.indices[row] = FindEntry(&job.a, (GraftInt)row, (GraftInt)row);
}

static GraftStatus FindDiagonal(const GraftCsr *a, GraftInt *positions, GraftInt *missing)
{
  GraftTry(RunOnRows(FindDiagonalTask, (RowJob){.a = *a, .indices = positions}));
  if (!missing) return GRAFT_OK;
  *missing = 0;
  for (GraftInt row = 0; row < a->rows && row < a->columns; row++) *missing += positions[row] < 0;
  return GRAFT_OK;
}

static void ScaleTask(void *context, size_t first, size_t last)
{
  const RowJob job = *(RowJob *)context;

  for (size_t row = first; row < last; row++) {
    for (GraftInt e = job.a.starts[row]; e < job.a.starts[row + 1]; e++) {
      GraftScalar value = job.a.values[e];

      if (job.by_row) value *= job.by_row[row];
      if (job.by_column) value *= job.by_column[job.a.indices[e]];
      job.a.values[e] = value;
    }
  }
}

static GraftStatus Scale(const GraftCsr *a, const GraftScalar *left, const GraftScalar *right)
{
  return RunOnRows(ScaleTask, (RowJob){.a = *a, .by_row = left, .by_column = right});
}

static void ClearTask(void *context, size_t first, size_t last)
{
  const RowJob job = *(RowJob *)context;

  for (size_t row = first; row < last; row++) {
    const bool whole_row = job.by_row && job.by_row[row] != 0;

    if (!whole_row && !job.by_column) continue;
    for (GraftInt e = job.a.starts[row]; e < job.a.starts[row + 1]; e++) {
      if (whole_row || job.by_column[job.a.indices[e]] != 0) job.a.values[e] = 0;
    }
  }
}

static GraftStatus Clear(const GraftCsr *a, const GraftScalar *row_mask, const GraftScalar *column_mask)
{
  return RunOnRows(ClearTask, (RowJob){.a = *a, .by_row = row_mask, .by_column = column_mask});
}

static void AddRowNormsTask(void *context, size_t first, size_t last)
{
  const RowJob job = *(RowJob *)context;

  for (size_t row = first; row < last; row++) {
    GraftReal norm = 0;

    for (GraftInt e = job.a.starts[row]; e < job.a.starts[row + 1]; e++) norm += GraftAbs(job.a.values[e]);
    job.sums[row] += norm;
  }
}

static GraftStatus AddRowNorms(const GraftCsr *a, GraftScalar *sums)
{
  return RunOnRows(AddRowNormsTask, (RowJob){.a = *a, .sums = sums});
}

static GraftStatus Join(const GraftJoin *job)
{
  return GraftCpuForEachRow(JoinRow, job, (size_t)job->whole.rows + 1, job->whole.entries);
}

static GraftStatus SumLengths(GraftInt n, GraftInt *starts, GraftInt *total)
{
  GraftInt sum = 0;

  for (GraftInt row = 0; row < n; row++) {
    const GraftInt length = starts[row];

    starts[row] = sum;
    sum += length;
  }
  *total = starts[n] = sum;
  return GRAFT_OK;
}

const GraftSparseOps graft_cpu_sparse = {
    .compress      = GraftCompress_CPU,
    .transpose     = Transpose,
    .expand_rows   = ExpandRows,
    .find_diagonal = FindDiagonal,
    .scale         = Scale,
    .clear         = Clear,
    .add_row_norms = AddRowNorms,
    .join          = Join,
    .sum_lengths   = SumLengths,
    .create_plan   = GraftCreateSpmvPlan_CPU,
    .destroy_plan  = GraftDestroySpmvPlan_CPU,
    .multiply      = GraftMultiply_CPU,
};
