// Batched dot products and norms: one kernel tallies each piece, and another combines the pieces of each source.
// The order of every sum depends on the lengths alone.
#include "impls/gpu/batch/teams.hpp"

namespace graft
{
namespace
{

constexpr int entriesPerThread = 4 * batchItems;

// Every thread of the block calls it, once. Lane 0 of each team gets the result.
template <GraftBatchReduction which>
__device__ __forceinline__ GraftTally combineTeam(Team team, GraftTally tally)
{
  __shared__ GraftTally ofGroups[blockThreads / narrowestWave];
  const Group           group(team.width < narrowestWave ? team.width : narrowestWave);

  // Unlike reduceGroup(), this takes a width that is not a constant.
  for (int mask = group.width() / 2; mask > 0; mask /= 2) {
    GraftTally other = {};

#pragma unroll
    for (int j = 0; j < GraftTallyParts(which); j++) other.part[j] = group.shuffleXor(tally.part[j], mask);
    tally = GraftTallyCombine(which, tally, other);
  }
  if (team.width <= narrowestWave) return tally;
  const int mine = threadIdx.x / narrowestWave;

  if (group.lane() == 0) ofGroups[mine] = tally;
  __syncthreads();
  if (team.lane() == 0) {
    for (int other = 1; other < team.width / narrowestWave; other++) tally = GraftTallyCombine(which, tally, ofGroups[mine + other]);
  }
  return tally;
}

template <GraftBatchReduction which, class Word>
__device__ __forceinline__ GraftTally tallyPiece(const GraftBatchOperands &operands, GraftBatchPiece piece, Team team)
{
  const bool   readsBoth = GraftBatchReadsBoth(which);
  const size_t first = piece.first + team.lane(), xStep = team.width * operands.x_stride, yStep = team.width * operands.y_stride;
  const Word  *x = static_cast<const Word *>(operands.x[piece.begin]) + first * operands.x_stride, *y = x;
  GraftTally   tally = {};

  if (readsBoth) y = static_cast<const Word *>(operands.y[GraftBatchSlot(&operands, piece.begin)]) + first * operands.y_stride;
  for (int left = piece.length - team.lane(); left > 0; left -= batchItems * team.width) {
    Word ofX[batchItems] = {}, ofY[batchItems] = {};

#pragma unroll
    for (int item = 0; item < batchItems; item++, x += xStep, y += yStep) {
      if (item * team.width < left) ofX[item] = *x;
      if (item * team.width < left && readsBoth) ofY[item] = *y;
    }
#pragma unroll
    for (int item = 0; item < batchItems; item++) {
      tally = GraftTallyCombine(which, tally, GraftTallyOf(which, Widen(ofX[item].value), Widen(ofY[item].value)));
    }
  }
  return tally;
}

template <GraftBatchReduction which, class Word>
__global__ void __launch_bounds__(blockThreads)
    piecesKernel(GRAFT_IN_PLACE const GraftBatchOperands operands, GraftBatchTerms terms, Team team)
{
  const bool exists = team.number() < terms.pieces.count;
  GraftTally tally  = {};

  if (exists) tally = tallyPiece<which, Word>(operands, terms.pieces.list[team.number()], team);
  tally = combineTeam<which>(team, tally);
  if (exists && team.lane() == 0) terms.partials[team.number()] = tally;
}

template <GraftBatchReduction which>
__global__ void __launch_bounds__(blockThreads)
    sourcesKernel(size_t sources, GraftBatchTerms terms, Team team, bool asTallies, void *results)
{
  const size_t k     = team.number();
  GraftTally   tally = {};

  if (k < sources) {
    const size_t end = terms.starts[k + 1];

    for (size_t p = terms.starts[k] + team.lane(); p < end; p += team.width) tally = GraftTallyCombine(which, tally, terms.partials[p]);
  }
  tally = combineTeam<which>(team, tally);
  if (k < sources && team.lane() == 0) GraftTallyStore(which, tally, asTallies, results, k);
}

GraftStatus reduce(GraftBatchReduction reduction, const GraftBatchOperands *operands, const GraftBatchTerms *terms, bool asTallies,
                   void *results)
{
  const size_t sources   = operands->sources;
  const Team   forPiece  = {teamWidth(terms->pieces.span, entriesPerThread)};
  Team         forSource = {1};

  while (forSource.width < blockThreads && size_t(forSource.width) * 4 < terms->most_pieces) forSource.width *= 2;
  return withConstant<GRAFT_BATCH_REDUCTIONS>(reduction, [&](auto constant) {
    using Which = std::integral_constant<GraftBatchReduction, GraftBatchReduction(decltype(constant)::value)>;

    GraftTry(withEntry(*operands, [&](auto entry) {
      return launchThreads(piecesKernel<Which::value, decltype(entry)>, terms->pieces.count * forPiece.width, *operands, *terms, forPiece);
    }));
    return launchThreads(sourcesKernel<Which::value>, sources * forSource.width, sources, *terms, forSource, asTallies, results);
  });
}

} // namespace

GraftBatchOps GRAFT_TYPED(batchOps) = {
    .update_span = blockThreads * batchItems,
    .reduce_span = blockThreads * entriesPerThread,
    .axpy        = GRAFT_TYPED(batchAxpy),
    .reduce      = reduce,
};

} // namespace graft
