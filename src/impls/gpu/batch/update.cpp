// y += a[k] x[k] for a batch. One thread owns each entry of a destination: it reads it once, adds its terms in order and writes it once.
#include "impls/gpu/batch/teams.hpp"

namespace graft
{
namespace
{

struct Job {
  GraftBatchOperands operands;
  GraftBatchTargets  targets;
  const Scalar      *a;
};

// What one source adds to a piece. After the last source, `x` is null and the factor zero.
template <class Word>
struct Term {
  const Word *x;
  Scalar      a;

  __device__ __forceinline__ static Term at(const Job &job, GraftBatchPiece piece, int turn)
  {
    const int k = GraftBatchSource(&job.operands, &job.targets, piece, turn);

    if (k < 0) return {nullptr, Scalar(0)};
    return {static_cast<const Word *>(job.operands.x[k]) + piece.first * job.operands.x_stride, job.a[k]};
  }

  __device__ bool counts() const { return !(a == Scalar(0)); }
};

template <class Word>
__device__ __forceinline__ Word *destination(const Job &job, GraftBatchPiece piece)
{
  return static_cast<Word *>(job.operands.y[GraftBatchMember(&job.targets, piece.begin)]) + piece.first * job.operands.y_stride;
}

// For destinations that have enough entries to fill the card. The next `ahead` sources are looked up while the present ones load.
template <class Word, int ahead>
__global__ void __launch_bounds__(blockThreads) wideKernel(GRAFT_IN_PLACE const Job job, Team team)
{
  if (team.number() >= job.targets.pieces.count) return;
  const GraftBatchPiece piece = job.targets.pieces.list[team.number()];
  const size_t          xStep = team.width * job.operands.x_stride, yStep = team.width * job.operands.y_stride;
  const int             left             = piece.length - team.lane();
  Word                 *y                = destination<Word>(job, piece) + team.lane() * job.operands.y_stride;
  int                   turn             = GraftBatchFirstTurn(&job.operands, &job.targets, piece);
  Word                  sums[batchItems] = {};
  Term<Word>            terms[ahead];

#pragma unroll
  for (Term<Word> &term : terms) term = Term<Word>::at(job, piece, turn++);
  if (!terms[0].x) return;
#pragma unroll
  for (int item = 0; item < batchItems; item++) {
    if (item * team.width < left) sums[item] = y[item * yStep];
  }
  while (terms[0].x) {
    Word       loaded[ahead][batchItems] = {};
    Term<Word> next[ahead];

#pragma unroll
    for (int k = 0; k < ahead * batchItems; k++) {
      const int j = k / batchItems, item = k % batchItems;

      if (terms[j].x && item * team.width < left) loaded[j][item] = terms[j].x[team.lane() * job.operands.x_stride + item * xStep];
    }
#pragma unroll
    for (Term<Word> &term : next) term = Term<Word>::at(job, piece, turn++);
#pragma unroll
    for (int k = 0; k < ahead * batchItems; k++) {
      const int j = k / batchItems, item = k % batchItems;

      if (terms[j].counts()) sums[item].value = terms[j].a * loaded[j][item].value + sums[item].value;
    }
#pragma unroll
    for (int j = 0; j < ahead; j++) terms[j] = next[j];
  }
#pragma unroll
  for (int item = 0; item < batchItems; item++) {
    if (item * team.width < left) y[item * yStep] = sums[item];
  }
}

constexpr int deepColumns = narrowestWave, deepRows = blockThreads / deepColumns;
constexpr int deepItems = sizeof(Scalar) > sizeof(double) ? 8 : 16, deepSources = deepRows * deepItems;

// For few entries with many terms each. A block takes a few columns of a piece. All its rows of threads load and scale sources, and the
// first row adds the products in order.
template <class Word>
__global__ void __launch_bounds__(blockThreads) deepKernel(GRAFT_IN_PLACE const Job job, unsigned blocksPerPiece)
{
  __shared__ Term<Word> terms[blockThreads];
  __shared__ Entry<sizeof(Scalar)> products[deepSources][deepColumns];
  const GraftBatchPiece            piece = job.targets.pieces.list[blockIdx.x / blocksPerPiece];
  const int                        row = threadIdx.x / deepColumns, column = threadIdx.x % deepColumns,
            position  = blockIdx.x % blocksPerPiece * deepColumns + column;
  const bool   inside = position < piece.length, owns = inside && row == 0;
  const size_t offset  = position * job.operands.x_stride;
  const Scalar nothing = Narrow(GraftNumber(-0.0, -0.0)); // adding it changes no bit

  if (position - column >= piece.length) return;
  Word  *y   = destination<Word>(job, piece) + position * job.operands.y_stride;
  Scalar sum = owns ? y->value : nothing;

  for (int turn = GraftBatchFirstTurn(&job.operands, &job.targets, piece), first = 0;; turn += deepSources) {
    if (first == 0) {
      terms[threadIdx.x] = Term<Word>::at(job, piece, turn + int(threadIdx.x));
      __syncthreads();
    }
    if (!terms[first].x) break;
    const Term<Word> *mine              = terms + first + row;
    Word              loaded[deepItems] = {};

#pragma unroll
    for (int item = 0; item < deepItems; item++) {
      if (inside && mine[size_t(item) * deepRows].x) loaded[item] = mine[size_t(item) * deepRows].x[offset];
    }
    __syncthreads();
#pragma unroll
    for (int item = 0; item < deepItems; item++) {
      const Term<Word> term = mine[size_t(item) * deepRows];

      products[item * deepRows + row][column].value = term.counts() ? term.a * loaded[item].value : nothing;
    }
    __syncthreads();
    if (owns) {
#pragma unroll 16
      for (int j = 0; j < deepSources; j++) sum = products[j][column].value + sum;
    }
    first = (first + deepSources) % blockThreads;
  }
  if (owns) y->value = sum;
}

enum class Method { wide, wideInPairs, deep };

// Memory is kept busy by about 64 KB in flight on each multiprocessor, and the wide kernel has one source's worth of each destination.
Method choose(const GraftBatchOperands &operands, const GraftBatchTargets &targets)
{
  const size_t multiprocessors = card().multiprocessors, inFlight = targets.pieces.entries * sizeof(Scalar) / multiprocessors;
  const size_t mostTerms = divideUp(operands.sources, operands.slots) * targets.most_members;

  if (mostTerms < deepSources / 4 || inFlight >= 64 << 10 || targets.pieces.count >= multiprocessors * 32) return Method::wide;
  return inFlight < 24 << 10 ? Method::deep : Method::wideInPairs;
}

} // namespace

GraftStatus GRAFT_TYPED(batchAxpy)(const GraftBatchOperands *operands, const GraftBatchTargets *targets, const void *a)
{
  const Job               job    = {*operands, *targets, scalars(a)};
  const GraftBatchPieces &pieces = targets->pieces;

  if (pieces.count == 0) return GRAFT_OK;
  return withEntry(*operands, [&](auto entry) {
    using Word                    = decltype(entry);
    const Team     team           = {teamWidth(pieces.span, batchItems)};
    const unsigned blocksPerPiece = unsigned(divideUp(pieces.span, deepColumns));
    const Method   method         = choose(*operands, *targets);

    if (method == Method::deep) return launch(deepKernel<Word>, {pieces.count * blocksPerPiece, blockThreads}, job, blocksPerPiece);
    return launchThreads(method == Method::wide ? wideKernel<Word, 1> : wideKernel<Word, 2>, pieces.count * team.width, job, team);
  });
}

} // namespace graft
