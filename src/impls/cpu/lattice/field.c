/* Moving and filling the numbers of fields. */
#include "impls/cpu/cpu.h"
#include "impls/lattice/field_sites.h"

/* A normal draw takes about as long as touching this many scalars. */
enum { WORK_PER_DRAW = 32 };

typedef struct {
  const void *from;
  void       *to;
} ConvertJob;

GRAFT_SIMD static void ToSingleTask(void *context, size_t first, size_t last)
{
  const double *from = ((ConvertJob *)context)->from;
  float        *to   = ((ConvertJob *)context)->to;

#pragma omp simd
  for (size_t k = first; k < last; k++) to[k] = (float)from[k];
}

GRAFT_SIMD static void ToDoubleTask(void *context, size_t first, size_t last)
{
  const float *from = ((ConvertJob *)context)->from;
  double      *to   = ((ConvertJob *)context)->to;

#pragma omp simd
  for (size_t k = first; k < last; k++) to[k] = from[k];
}

static GraftStatus ToSingle(size_t n, const double *from, float *to)
{
  GraftCpuRun(ToSingleTask, &(ConvertJob){from, to}, n, 2 * n);
  return GRAFT_OK;
}

static GraftStatus ToDouble(size_t n, const float *from, double *to)
{
  GraftCpuRun(ToDoubleTask, &(ConvertJob){from, to}, n, 2 * n);
  return GRAFT_OK;
}

static void TransferSites(void *context, size_t first, size_t last)
{
  const GraftTransferJob job = *(GraftTransferJob *)context; /* a copy, which no store can alias */

  for (size_t item = first; item < last; item++) TransferReals(&job, item, 0, GraftSiteReals(&job.field));
}

static GraftStatus Transfer(const GraftTransferJob *job)
{
  GraftCpuRun(TransferSites, (void *)job, job->count, 2 * job->count * GraftSiteReals(&job->field));
  return GRAFT_OK;
}

static GraftStatus Shift(const GraftShiftJob *job)
{
  return GraftCpuForEach(ShiftSite, job, GraftBoxCount(&job->box, GRAFT_ALL), 2 * (size_t)GraftSiteReals(&job->y));
}

static GraftStatus SetRandom(const GraftRandomFieldJob *job)
{
  return GraftCpuForEach(RandomizeSite, job, GraftBoxCount(&job->box, job->subset), WORK_PER_DRAW * (size_t)GraftSiteReals(&job->field));
}

const GraftFieldOps graft_cpu_field = {
    .to_single  = ToSingle,
    .to_double  = ToDouble,
    .transfer   = Transfer,
    .shift      = Shift,
    .set_random = SetRandom,
};
