/* Conjugate gradients. Sums are formed in chunks and lanes of fixed sizes, so their bits do not depend on the threads. */
#include "impls/cg.h"
#include "impls/cpu/cpu.h"

enum { CHUNK = 2048, ROWS_PER_CHUNK = 2 * GRAFT_CG_ROWS_PER_PARTIAL, LANES = 8 };

typedef struct {
  GraftCGVectors       v;
  double               alpha, beta;
  const GraftCGMatrix *a;
} Job;

GRAFT_INLINE double FoldLanes(const double lanes[LANES])
{
  double sum = 0;

  for (int lane = 0; lane < LANES; lane++) sum += lanes[lane];
  return sum;
}

static GraftStatus AddPartials(size_t count, const double partials[], double *sum)
{
  return GraftDeviceCPU()->vector_of[GRAFT_REAL_DOUBLE]->reduce(GRAFT_REDUCE_SUM, count, 1, partials, NULL, sum);
}

/* Here and below, the flags are constants at each call, so that the loops vectorise. */
GRAFT_INLINE void TurnRange(bool is_scaled, bool owes, const Job *job, size_t first, size_t last)
{
  const GraftCGVectors v     = job->v;
  const double         alpha = job->alpha, beta = job->beta;

#pragma omp simd
  for (size_t i = first; i < last; i++) {
    const GraftScalar p = v.p[i], z = is_scaled ? v.inverse[i] * v.r[i] : v.r[i];

    if (owes) v.x[i] = alpha * p + v.x[i];
    v.p[i] = beta * p + z;
  }
}

GRAFT_SIMD static void TurnTask(void *context, size_t first, size_t last)
{
  const Job *job = context;

  if (job->v.inverse && job->v.x) TurnRange(true, true, job, first, last);
  else if (job->v.inverse) TurnRange(true, false, job, first, last);
  else if (job->v.x) TurnRange(false, true, job, first, last);
  else TurnRange(false, false, job, first, last);
}

static GraftStatus Turn(const GraftCGVectors *v, double alpha, double beta)
{
  if (v->is_first) GraftTry(GraftDeviceCPU()->vector->map(GRAFT_MAP_FILL, v->n, &(GraftMapOperands){0}, v->p));
  GraftCpuRun(TurnTask, &(Job){.v = *v, .alpha = alpha, .beta = beta}, v->n, 6 * v->n);
  return GRAFT_OK;
}

GRAFT_INLINE double Curvature(const GraftScalar p[], const GraftScalar w[], size_t first, size_t last)
{
  double lanes[LANES] = {0};
  size_t i            = first;

  for (; i + LANES <= last; i += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) lanes[lane] += GraftCGProduct(p[i + lane], w[i + lane]);
  }
  for (; i < last; i++) lanes[0] += GraftCGProduct(p[i], w[i]);
  return FoldLanes(lanes);
}

/* A thread takes the chunks that begin in its share of the cost, and sums each while it is in the cache. */
GRAFT_SIMD static void MultiplyTask(void *context, size_t first_cost, size_t last_cost)
{
  const Job            *job = context;
  const GraftCGVectors *v   = &job->v;
  const size_t          end = GraftDivideUp((size_t)GraftRowAtCost_CPU(job->a->csr, last_cost), ROWS_PER_CHUNK);

  for (size_t chunk = GraftDivideUp((size_t)GraftRowAtCost_CPU(job->a->csr, first_cost), ROWS_PER_CHUNK); chunk < end; chunk++) {
    const size_t first = chunk * ROWS_PER_CHUNK, last = GraftSmaller(first + ROWS_PER_CHUNK, v->n);

    GraftMultiplyRows_CPU(job->a->plan, job->a->csr, (GraftInt)first, (GraftInt)last, v->p, v->w);
    v->partials[chunk] = Curvature(v->p, v->w, first, last);
  }
}

static GraftStatus Multiply(const GraftCGVectors *v, const GraftCGMatrix *a, double *curvature)
{
  const size_t entries = (size_t)a->csr->entries;

  GraftCpuRun(MultiplyTask, &(Job){.v = *v, .a = a}, v->n + entries, v->n + 3 * entries);
  return AddPartials(GraftDivideUp(v->n, ROWS_PER_CHUNK), v->partials, curvature);
}

GRAFT_INLINE void DescendEntry(bool is_scaled, bool moves, const Job *job, size_t i, double *rz, double *squares)
{
  const GraftCGVectors *v     = &job->v;
  const GraftScalar     r     = moves ? v->r[i] - job->alpha * v->w[i] : v->r[i];
  const GraftCGSums     terms = GraftCGTerms(v->norm, r, is_scaled ? v->inverse[i] * r : r);

  if (moves) v->r[i] = r;
  *rz += terms.rz;
  *squares += terms.squares;
}

GRAFT_INLINE void DescendChunk(bool is_scaled, bool moves, GraftCGNorm norm, Job job, size_t chunk)
{
  const size_t last      = GraftSmaller((chunk + 1) * CHUNK, job.v.n);
  double       rz[LANES] = {0}, squares[LANES] = {0};
  size_t       i = chunk * CHUNK;

  job.v.norm = norm;
  for (; i + LANES <= last; i += LANES) {
#pragma omp simd
    for (size_t lane = 0; lane < LANES; lane++) DescendEntry(is_scaled, moves, &job, i + lane, &rz[lane], &squares[lane]);
  }
  for (; i < last; i++) DescendEntry(is_scaled, moves, &job, i, &rz[0], &squares[0]);
  job.v.partials[chunk]                                 = FoldLanes(rz);
  job.v.partials[GraftDivideUp(job.v.n, CHUNK) + chunk] = FoldLanes(squares);
}

GRAFT_SIMD static void DescendTask(void *context, size_t first, size_t last)
{
  const Job job = *(Job *)context;

  for (size_t chunk = first; chunk < last; chunk++) {
    if (!job.v.w) DescendChunk(job.v.inverse, false, job.v.norm, job, chunk);
    else if (!job.v.inverse) DescendChunk(false, true, GRAFT_CG_UNPRECONDITIONED, job, chunk);
    else if (job.v.norm == GRAFT_CG_PRECONDITIONED) DescendChunk(true, true, GRAFT_CG_PRECONDITIONED, job, chunk);
    else DescendChunk(true, true, GRAFT_CG_UNPRECONDITIONED, job, chunk);
  }
}

static GraftStatus Descend(const GraftCGVectors *v, double alpha, GraftCGSums *sums)
{
  const size_t chunks = GraftDivideUp(v->n, CHUNK);

  GraftCpuRun(DescendTask, &(Job){.v = *v, .alpha = alpha}, chunks, 4 * v->n);
  GraftTry(AddPartials(chunks, v->partials, &sums->rz));
  return AddPartials(chunks, v->partials + chunks, &sums->squares);
}

const GraftCGOps graft_cpu_cg = {.turn = Turn, .multiply = Multiply, .descend = Descend};
