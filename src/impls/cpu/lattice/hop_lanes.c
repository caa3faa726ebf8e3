/* A GraftHopJob of a tuned shape, vectorised across sites. The build compiles this once for each precision and width of vector.
   Each lane does just what hop_site.h does, so the bits are the same.

   A batch of sites is taken through one term after another, while its sums stay in the nearest cache and the next batch is asked for. */
#include "impls/cpu/lattice/dirac.h"
#include "impls/cpu/lattice/view.h"
#include "impls/lattice/clover.h"

/* What a thread works in. */
typedef struct {
  View               spinor, matrix;
  Rows               sums[GROUPS];
  Pair               weights[BATCH];
  const GraftHopJob *job;
  const Batch       *batch, *next;
} Work;

static __attribute__((noinline)) void OpenHop(Work *work, int hop)
{
  const GraftHopJob *job   = work->job;
  const Batch       *batch = work->batch, *next = work->next;
  const int          mu = hop / 2, numbers = job->links.elements * job->links.length / GRAFT_DIRECTIONS;
  const int          end  = (hop % 2 ? 0 : job->box.global_extents[mu] - 1) - job->box.origin[mu];
  const Lane         wrap = job->antiperiodic[mu] ? -1 : 1;
  const Range        link = {mu * numbers, (mu + 1) * numbers};

  for (int k = 0; k < BATCH; k++) work->weights[k] = (Pair){batch->x[mu][k] == end ? wrap : 1, 0};
  OpenView(&job->in, &batch->neighbors[hop], &next->neighbors[hop], (Range){0, job->in.length}, &work->spinor);
  if (hop % 2) OpenView(&job->links, &batch->neighbors[hop], &next->neighbors[hop], link, &work->matrix);
  else OpenView(&job->links, &batch->sites, &next->sites, link, &work->matrix);
}

/* The spinors of hops in x and y have just been read for a hop in z, and so need not be asked for. */
GRAFT_INLINE void AddBatchHop(HopShape shape, Work *work, int number)
{
  const int  mu         = number / 2;
  const bool from_below = number % 2;

  OpenHop(work, number);
  const Real sign = Broadcast(from_below != work->job->adjoint ? 1 : -1);

  for (size_t g = 0; g < (size_t)work->batch->groups; g++) {
    const Source weights = {.halves = {&work->weights[g * LANES], &work->weights[g * LANES + HALF]}};
    const Hop    hop     = {mu, from_below, sign, Load(weights, 0).re, GroupOf(&work->spinor, g, mu >= 2), GroupOf(&work->matrix, g, true)};

    AddHop(shape, &hop, &work->sums[g]);
  }
}

GRAFT_INLINE void SumHops(HopShape shape, Work *work)
{
  for (int g = 0; g < GROUPS; g++) ClearRows(shape, 0, &work->sums[g]);
  if (!work->job->in.elements) return;
  GRAFT_UNROLL
  for (int hop = 0; hop < HOPS; hop++) AddBatchHop(shape, work, hop);
  for (int g = 0; g < GROUPS; g++) ScaleRows(shape, Broadcast(work->job->hop_factor), &work->sums[g]);
}

/* At the batch's own sites. Returns whether the job has that field. */
static bool OpenField(const Work *work, const GraftFieldArrays *field, View *view)
{
  if (!field->elements) return false;
  OpenView(field, &work->batch->sites, &work->next->sites, (Range){0, field->elements * field->length}, view);
  return true;
}

GRAFT_INLINE void Finish(HopShape shape, Work *work)
{
  const GraftHopJob *job    = work->job;
  const int          groups = work->batch->groups;
  Rows *const        sums   = work->sums;
  View *const        spinor = &work->spinor;
  View *const        matrix = &work->matrix;

  if (OpenField(work, &job->addend, spinor)) {
    for (int g = 0; g < groups; g++) AddSpinor(shape, Broadcast(job->addend_factor), GroupOf(spinor, g, true), &sums[g]);
    if (OpenField(work, &job->clover, matrix)) {
      for (int g = 0; g < groups; g++) AddClover(shape, GroupOf(matrix, g, true), GroupOf(spinor, g, false), &sums[g]);
    }
  }
  if (OpenField(work, &job->factors, matrix)) {
    for (int g = 0; g < groups; g++) SolveRows(shape, GroupOf(matrix, g, true), &sums[g]);
  }
  OpenView(&job->out, &work->batch->sites, &work->next->sites, (Range){0, 0}, spinor);
  for (int g = 0; g < groups; g++) {
    const Source out = GroupOf(spinor, g, true);

    for (int spin = 0; spin < GRAFT_SPINS; spin++) {
      for (int r = 0; r < shape.dimension; r++) Store(out, spin * shape.dimension + r, sums[g].of[r][spin]);
    }
  }
  ScatterView(spinor, &work->batch->sites, groups, &job->out);
}

/* One function for all shapes would take far longer to compile. */
#define FOR_SHAPE(Stage, number) \
  static void Stage##_##number(Work *work) \
  { \
    Stage(ShapeOf(number, work->job), work); \
  }

FOR_SHAPE(SumHops, SHAPE_2)
FOR_SHAPE(SumHops, SHAPE_3)
FOR_SHAPE(SumHops, SHAPE_3_TWO_ROWS)
FOR_SHAPE(SumHops, SHAPE_3_REAL)
FOR_SHAPE(SumHops, SHAPE_4)
FOR_SHAPE(Finish, SHAPE_2)
FOR_SHAPE(Finish, SHAPE_3)
FOR_SHAPE(Finish, SHAPE_4)

static void HopBatch(Work *work)
{
  static const struct {
    void (*sum_hops)(Work *);
    void (*finish)(Work *);
  } stages[SHAPE_GENERIC] = {
      [SHAPE_2]          = {SumHops_SHAPE_2, Finish_SHAPE_2},
      [SHAPE_3]          = {SumHops_SHAPE_3, Finish_SHAPE_3},
      [SHAPE_3_TWO_ROWS] = {SumHops_SHAPE_3_TWO_ROWS, Finish_SHAPE_3},
      [SHAPE_3_REAL]     = {SumHops_SHAPE_3_REAL, Finish_SHAPE_3},
      [SHAPE_4]          = {SumHops_SHAPE_4, Finish_SHAPE_4},
  };
  const int shape = ShapeNumber(work->job);

  stages[shape].sum_hops(work);
  stages[shape].finish(work);
}

static size_t BatchCount(const GraftHopJob *job, int parity)
{
  return GraftDivideUp((size_t)CandidateCount(job, parity), BATCH);
}

/* Each batch is done once the one after it is known. */
static void HopBatches(void *context, size_t first, size_t last)
{
  const GraftHopJob *job  = context;
  const size_t       even = BatchCount(job, GRAFT_EVEN);
  Batch              batches[2];
  Work               work;

  work.job   = job;
  work.batch = NULL;
  for (size_t item = first; item < last; item++) {
    const int    parity = item >= even;
    Batch *const next   = &batches[work.batch == &batches[0]];

    if (!ChooseBatch(job, parity, (int)(item - parity * even) * BATCH, next)) continue;
    work.next = next;
    if (work.batch) HopBatch(&work);
    work.batch = next;
  }
  if (work.batch) HopBatch(&work);
}

void GRAFT_HOP_LANES(LANE_REAL_BYTES, LANE_BYTES)(const GraftHopJob *job)
{
  const size_t count = BatchCount(job, GRAFT_EVEN) + BatchCount(job, GRAFT_ODD);

  GraftCpuRun(HopBatches, (void *)job, count, count * BATCH * HOPS * job->out.length);
}
