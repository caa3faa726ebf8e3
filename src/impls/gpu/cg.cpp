// Conjugate gradients. Each kernel takes its scalars from the host, or from the kernel before it.
#include "impls/cg.h"
#include "impls/gpu/reduce.hpp"
#include "impls/gpu/slots.hpp"
#include "impls/gpu/spmv/methods.hpp"

namespace graft
{
namespace
{

static_assert(sliceRows == GRAFT_CG_ROWS_PER_PARTIAL && Post::lateRequests >= GRAFT_CG_TICKETS);
static_assert(sizeof(GraftCGScalars) <= Post::lateCapacityBytes);

// The entries of each vector that a thread loads at once.
constexpr int cgItems = 4 * sizeof(double) / sizeof(GraftScalar);

// The scalars that the iteration before left.
struct Before {
  GraftCGScalars        given;
  const GraftCGScalars *onDevice; // overrides them

  // Member by member, as a copy would also read the padding, which nothing has written.
  __device__ GraftCGScalars read() const
  {
    if (!onDevice) return given;
    return {onDevice->curvature, onDevice->alpha, onDevice->beta, onDevice->sums, onDevice->is_halted};
  }
};

__global__ void __launch_bounds__(blockThreads) turnKernel(GraftCGVectors v, Before before)
{
  const GraftCGScalars scalars    = before.read();
  const size_t         first      = size_t(blockIdx.x) * cgItems * blockThreads + threadIdx.x;
  GraftScalar          r[cgItems] = {}, inverse[cgItems] = {}, p[cgItems] = {}, x[cgItems] = {};

#pragma unroll
  for (int item = 0; item < cgItems; item++) {
    const size_t k = first + size_t(item) * blockThreads;

    if (k < v.n) r[item] = v.r[k];
    if (k < v.n && v.inverse) inverse[item] = v.inverse[k];
    if (k < v.n && !v.is_first) p[item] = v.p[k];
    if (k < v.n && v.x) x[item] = v.x[k];
  }
  const size_t n = scalars.is_halted ? 0 : v.n; // only now, so that the loads need not wait for the scalars

#pragma unroll
  for (int item = 0; item < cgItems; item++) {
    const size_t k = first + size_t(item) * blockThreads;

    if (k < n && v.x) v.x[k] = scalars.alpha * p[item] + x[item];
    if (k < n) v.p[k] = scalars.beta * p[item] + (v.inverse ? inverse[item] * r[item] : r[item]);
  }
}

// Numbers whose sum is the curvature.
struct Partials {
  using Value                = double;
  static constexpr int items = 8;

  const double *of;

  __device__ static Value start() { return 0; }
  __device__ static Value combine(Value p, Value q) { return p + q; }
  __device__ double       load(size_t k) const { return of[k]; }
  __device__ Value        term(size_t, double partial) const { return partial; }
};

struct Descent {
  struct Loaded {
    GraftScalar r, w, inverse;
  };
  using Value                = GraftCGSums;
  static constexpr int items = cgItems;

  GraftCGVectors v;
  double         alpha;

  __device__ static Value start() { return {}; }
  __device__ static Value combine(Value p, Value q) { return {p.rz + q.rz, p.squares + q.squares}; }
  __device__ Loaded load(size_t k) const { return {v.r[k], v.w ? v.w[k] : GraftScalar(0), v.inverse ? v.inverse[k] : GraftScalar(1)}; }

  __device__ Value term(size_t k, Loaded in) const
  {
    const GraftScalar r = -alpha * in.w + in.r;

    if (v.w) v.r[k] = r;
    return GraftCGTerms(v.norm, r, in.inverse * r);
  }
};

struct Store {
  double *to;

  __device__ void send(double value) const { *to = value; }
};

// Every block adds up the partial sums for itself. The last to finish, which no longer has readers to fear, renews the scalars.
__global__ void __launch_bounds__(reduceThreads, blocksPerMultiprocessor)
    steerKernel(GraftCGVectors v, size_t count, Partials partials, Before before, GraftCGCourse course, Meeting meeting, Post post)
{
  __shared__ double ofWaves[reduceThreads / narrowestWave], sharedCurvature;
  GraftCGScalars    scalars = before.read();
  const double      total   = reduceBlock<Partials>(reduceEntries(count, partials, 0, 1), ofWaves);

  if (threadIdx.x == 0) sharedCurvature = total;
  __syncthreads();
  const double curvature = sharedCurvature, rz = scalars.sums.rz, alpha = rz / curvature;
  const bool   moves = !scalars.is_halted && GraftCGKeepsSign(curvature, scalars.curvature);
  GraftCGSums  sums;

  if (!reduceGrid(moves ? v.n : 0, Descent{v, alpha}, meeting, sums)) return;
  const double norm      = GraftCGNormOf(v.norm, sums);
  const bool   continues = moves && GraftCGKeepsSign(sums.rz, rz) && norm > course.lower && norm < course.upper;

  scalars         = {curvature, alpha, sums.rz / rz, sums, !continues};
  *course.scalars = scalars;
  post.send(scalars);
}

GraftStatus launchTurn(const GraftCGVectors &v, Before before)
{
  return launchThreads(turnKernel, divideUp(v.n, cgItems), v, before);
}

GraftStatus turn(const GraftCGVectors *v, double alpha, double beta)
{
  Before before = {};

  before.given.alpha = alpha;
  before.given.beta  = beta;
  return launchTurn(*v, before);
}

GraftStatus multiplyForHost(const GraftCGVectors *v, const GraftCGMatrix *a, double *curvature)
{
  GraftTry(multiplyWithDots(*a->plan, *a->csr, a->version, v->p, v->w, v->partials));
  return runReduction(divideUp(v->n, sliceRows), Partials{v->partials}, curvature);
}

GraftStatus descend(const GraftCGVectors *v, double alpha, GraftCGSums *sums)
{
  return runReduction(v->n, Descent{*v, alpha}, sums);
}

GraftStatus queue(const GraftCGVectors *v, const GraftCGMatrix *a, const GraftCGCourse *course, unsigned *ticket)
{
  Before   before   = {};
  size_t   count    = divideUp(v->n, sliceRows);
  Partials partials = {v->partials};

  before.given.sums.rz = course->first_rz;
  if (!v->is_first) before.onDevice = course->scalars;
  GraftTry(launchTurn(*v, before));
  GraftTry(multiplyWithDots(*a->plan, *a->csr, a->version, v->p, v->w, v->partials));
  if (reductionBlocks<Partials>(count) > 1) { // too many for every block to read
    GraftTry(queueReduction(count, partials, Store{v->partials + count}));
    partials.of += count;
    count = 1;
  }
  *ticket = Post::drawLateTicket();
  return launch(steerKernel, {reductionBlocks<Descent>(v->n), reduceThreads}, *v, count, partials, before, *course, Meeting(),
                Post::late(*ticket));
}

GraftStatus receive(unsigned ticket, GraftCGScalars *scalars)
{
  return Post::late(ticket).receive(scalars);
}

} // namespace

GraftCGOps cgOps = {.turn = turn, .multiply = multiplyForHost, .descend = descend, .queue = queue, .receive = receive};

} // namespace graft
