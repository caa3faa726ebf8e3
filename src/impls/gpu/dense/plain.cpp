// Dense products without a library. Where C alone has too few entries to fill the card, the sums over k are cut into slices, which a
// second kernel adds in order.
#include <algorithm>

#include "impls/gpu/dense/dense.hpp"

namespace graft
{
namespace
{

// A block is a square of threads.
constexpr int side = 16, mostEach = 4;
static_assert(side * side == blockThreads);

constexpr size_t shortestSlice = 512, wantedBlocksPerMultiprocessor = 4;

// A factor by the index that it shares with C, and the one that is summed.
struct Factor {
  Matrices matrices;
  size_t   outerStride, innerStride;
  bool     conjugate;

  __device__ Scalar at(const Scalar *matrix, size_t outer, size_t inner) const
  {
    const Scalar entry = matrix[outer * outerStride + inner * innerStride];

    return conjugate ? GraftConjugate(entry) : entry;
  }
};

// The share of one block.
struct Part {
  size_t item, slice;
  size_t row, column; // its first
  size_t first, last; // of the summed index
};

struct Product {
  size_t   m, n, k, ldc;
  Scalar   alpha, beta;
  Factor   a, b;
  Matrices c;
  unsigned down, across, slices; // the blocks of one product
  size_t   sliceLength;
  Scalar  *partials; // m by n for each slice of each product, or NULL for one slice

  __device__ Part part(int rows, int columns) const
  {
    const unsigned tile = blockIdx.x % (down * across), sum = blockIdx.x / (down * across);
    const size_t   first = sum % slices * sliceLength, last = first + sliceLength;

    return {sum / slices, sum % slices, size_t(tile % down) * rows, size_t(tile / down) * columns, first, last < k ? last : k};
  }

  __device__ void update(size_t item, size_t row, size_t column, Scalar term) const
  {
    Scalar &entry = matrixOf(c, item)[row + column * ldc];

    if (beta == Scalar(0)) entry = term;
    else entry = term + (beta == Scalar(1) ? entry : beta * entry);
  }

  __device__ void store(const Part &of, size_t row, size_t column, Scalar sum) const
  {
    if (partials) partials[((of.item * slices + of.slice) * n + column) * m + row] = sum;
    else update(of.item, row, column, alpha * sum);
  }
};

// Fused, which the compilers are told never to do of their own accord.
__device__ __forceinline__ Scalar multiplyAdd(Scalar x, Scalar y, Scalar sum)
{
#if defined(GRAFT_TYPE_IS_COMPLEX)
  return {std::fma(x.re, y.re, std::fma(-x.im, y.im, sum.re)), std::fma(x.re, y.im, std::fma(x.im, y.re, sum.im))};
#else
  return std::fma(x, y, sum);
#endif
}

// A piece of a factor on its way through registers to shared memory. Neighbouring threads load neighbouring entries in either form.
template <int width, int depth>
struct Piece {
  static constexpr int each = width * depth / blockThreads;
  using Shared              = Scalar[depth][width + 1];

  Scalar entries[each];

  __device__ static int outerOf(const Factor &factor, int place) { return factor.outerStride == 1 ? place % width : place / depth; }
  __device__ static int innerOf(const Factor &factor, int place) { return factor.outerStride == 1 ? place / width : place % depth; }

  __device__ void load(const Factor &factor, const Scalar *matrix, size_t outer, size_t outerEnd, size_t inner, size_t innerEnd)
  {
#pragma unroll
    for (int e = 0; e < each; e++) {
      const int    place = int(threadIdx.x) + e * blockThreads;
      const size_t i = outer + outerOf(factor, place), l = inner + innerOf(factor, place);

      entries[e] = i < outerEnd && l < innerEnd ? factor.at(matrix, i, l) : Scalar(0);
    }
  }

  __device__ void share(const Factor &factor, Shared &shared) const
  {
#pragma unroll
    for (int e = 0; e < each; e++) {
      const int place = int(threadIdx.x) + e * blockThreads;

      shared[innerOf(factor, place)][outerOf(factor, place)] = entries[e];
    }
  }
};

// A thread sums `rows` by `columns` entries of C, and loads the next pieces of the factors while it works on these.
template <int rows, int columns>
__global__ void __launch_bounds__(blockThreads) tileKernel(GRAFT_IN_PLACE const Product p)
{
  constexpr int depth = rows * columns == 1 ? 4 * side : side;
  using Left          = Piece<rows * side, depth>;
  using Right         = Piece<columns * side, depth>;

  __shared__ typename Left::Shared  sharedLeft;
  __shared__ typename Right::Shared sharedRight;
  const Part                        part = p.part(rows * side, columns * side);
  const Scalar                     *a = matrixOf(p.a.matrices, part.item), *b = matrixOf(p.b.matrices, part.item);
  const int                         x = int(threadIdx.x) % side, y = int(threadIdx.x) / side;
  Scalar                            sums[rows][columns] = {};
  Left                              left;
  Right                             right;

  left.load(p.a, a, part.row, p.m, part.first, part.last);
  right.load(p.b, b, part.column, p.n, part.first, part.last);
  for (size_t inner = part.first; inner < part.last; inner += depth) {
    left.share(p.a, sharedLeft);
    right.share(p.b, sharedRight);
    __syncthreads();
    left.load(p.a, a, part.row, p.m, inner + depth, part.last);
    right.load(p.b, b, part.column, p.n, inner + depth, part.last);
#pragma unroll 4
    for (int l = 0; l < depth; l++) {
#pragma unroll
      for (int i = 0; i < rows; i++) {
#pragma unroll
        for (int j = 0; j < columns; j++) sums[i][j] = multiplyAdd(sharedLeft[l][x + i * side], sharedRight[l][y + j * side], sums[i][j]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int j = 0; j < columns; j++) {
#pragma unroll
    for (int i = 0; i < rows; i++) {
      const size_t row = part.row + (x + i * side), column = part.column + (y + j * side);

      if (row < p.m && column < p.n) p.store(part, row, column, sums[i][j]);
    }
  }
}

// A matrix times a vector, with `lanes` threads to a row: one where the matrix is stored by columns, and a group where by rows.
template <int lanes>
__global__ void __launch_bounds__(blockThreads) vectorKernel(GRAFT_IN_PLACE const Product p)
{
  constexpr int inFlight = 8;
  const Part    part     = p.part(blockThreads / lanes, 1);
  const Scalar *a = matrixOf(p.a.matrices, part.item), *x = matrixOf(p.b.matrices, part.item);
  const size_t  row = part.row + threadIdx.x / lanes, last = row < p.m ? part.last : 0;
  size_t        inner = part.first + threadIdx.x % lanes;
  Scalar        sum   = 0;

  for (; inner + size_t(inFlight - 1) * lanes < last; inner += size_t(inFlight) * lanes) {
    Scalar ofA[inFlight], ofX[inFlight];

#pragma unroll
    for (size_t e = 0; e < inFlight; e++) {
      ofA[e] = p.a.at(a, row, inner + e * lanes);
      ofX[e] = p.b.at(x, 0, inner + e * lanes);
    }
#pragma unroll
    for (int e = 0; e < inFlight; e++) sum = multiplyAdd(ofA[e], ofX[e], sum);
  }
  for (; inner < last; inner += lanes) sum = multiplyAdd(p.a.at(a, row, inner), p.b.at(x, 0, inner), sum);
  if constexpr (lanes > 1) sum = sumGroup(Group(lanes), sum);
  if (row < p.m && threadIdx.x % lanes == 0) p.store(part, row, 0, sum);
}

// A thread for each entry of each C.
__global__ void __launch_bounds__(blockThreads) finishKernel(size_t entries, GRAFT_IN_PLACE const Product p)
{
  const size_t size = p.m * p.n, item = threadInGrid() / size, entry = threadInGrid() % size;
  Scalar       sum = 0;

  if (threadInGrid() >= entries) return;
#pragma unroll 8
  for (size_t slice = 0; slice < p.slices; slice++) sum = sum + p.partials[(item * p.slices + slice) * size + entry];
  p.update(item, entry % p.m, entry / p.m, p.slices > 0 ? p.alpha * sum : sum);
}

struct Tiling {
  void (*kernel)(Product);
  int rows, columns; // of C, for a block
};

template <int rows, int columns>
Tiling tiles()
{
  return {tileKernel<rows, columns>, rows * side, columns * side};
}

Tiling chooseTiling(const GraftGemm &g)
{
  const bool byRows = g.form_a != GRAFT_GEMM_PLAIN;

  if (g.n == 1 && byRows && g.k >= narrowestWave) return {vectorKernel<narrowestWave>, blockThreads / narrowestWave, 1};
  if (g.n == 1 && g.m > side) return {vectorKernel<1>, blockThreads, 1};
  if (g.m <= side) return g.n <= side ? tiles<1, 1>() : tiles<1, mostEach>();
  return g.n <= side ? tiles<mostEach, 1>() : tiles<mostEach, mostEach>();
}

Factor factorOf(const Matrices &matrices, GraftGemmForm form, size_t ld, bool outerIsContiguous)
{
  return {matrices, outerIsContiguous ? 1 : ld, outerIsContiguous ? ld : 1, form == GRAFT_GEMM_ADJOINT};
}

} // namespace

GraftStatus GRAFT_TYPED(multiplyPlainly)(const GemmBatch &batch)
{
  const GraftGemm    &g       = batch.gemm;
  const Tiling        tiling  = chooseTiling(g);
  const size_t        entries = batch.count * g.m * g.n;
  const size_t        down = divideUp(g.m, tiling.rows), across = divideUp(g.n, tiling.columns);
  const size_t        blocks = batch.count * down * across;
  const size_t        wanted = wantedBlocksPerMultiprocessor * card().multiprocessors;
  DeviceArray<Scalar> partials;
  Product             p = {};

  p.m     = g.m;
  p.n     = g.n;
  p.k     = g.k;
  p.ldc   = g.ldc;
  p.alpha = Narrow(g.alpha);
  p.beta  = Narrow(g.beta);
  p.a     = factorOf(batch.a, g.form_a, g.lda, g.form_a == GRAFT_GEMM_PLAIN);
  p.b     = factorOf(batch.b, g.form_b, g.ldb, g.form_b != GRAFT_GEMM_PLAIN);
  p.c     = batch.c;
  if (g.k == 0) return launchThreads(finishKernel, entries, entries, p);
  const size_t wantedSlices = divideUp(wanted, blocks);

  p.down        = unsigned(down);
  p.across      = unsigned(across);
  p.sliceLength = divideUp(divideUp(g.k, wantedSlices), shortestSlice) * shortestSlice;
  p.slices      = unsigned(divideUp(g.k, p.sliceLength));
  if (p.slices > 1) GraftTry(partials.allocate(entries * p.slices));
  p.partials = partials.get();
  GraftTry(launch(tiling.kernel, {blocks * p.slices, blockThreads}, p));
  return p.slices > 1 ? launchThreads(finishKernel, entries, entries, p) : GRAFT_OK;
}

} // namespace graft
