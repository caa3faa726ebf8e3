// The dense table. It brings a batch into the terms of BLAS, for the vendor's library or else the plain kernels.
#include <algorithm>
#include <vector>

#include "impls/gemm.h"
#include "impls/gpu/dense/dense.hpp"
#include "impls/gpu/memory.hpp"

namespace graft
{
namespace
{

constexpr bool isComplex = sizeof(Scalar) > sizeof(Real);

// The lists of this many products are a small upload, for which the host does not wait.
constexpr size_t mostProducts = 4096;

// What the libraries need of listed matrices, whose addresses they cannot see.
constexpr size_t listedAlignment = 16;

// One operand of each product, as the host knows it.
class HostList {
public:
  HostList(const void *const list[], size_t count) : list_(list), count_(count) {}

  // Separate allocations never count as equally spaced: where they lie may depend on timing, and the bits on the routine that is called.
  bool areEquallySpaced() const
  {
    if (strideBytes() % sizeof(Scalar) != 0) return false;
    for (size_t item = 2; item < count_; item++) {
      if (address(item) - address(item - 1) != strideBytes()) return false;
    }
    return count_ == 1 || memory::inOneBlock(list_[0], list_[count_ - 1]);
  }

  bool areAligned(size_t bytes) const
  {
    return std::all_of(list_, list_ + count_, [=](const void *matrix) { return uintptr_t(matrix) % bytes == 0; });
  }

  bool areTheSame() const { return std::count(list_, list_ + count_, list_[0]) == ptrdiff_t(count_); }

  Matrices spaced() const { return {const_cast<void *>(list_[0]), strideBytes() / sizeof(Scalar), nullptr}; }

  void appendTo(std::vector<const void *> &all) const { all.insert(all.end(), list_, list_ + count_); }

private:
  uintptr_t address(size_t item) const { return uintptr_t(list_[item]); }
  size_t    strideBytes() const { return count_ > 1 ? address(1) - address(0) : 0; }

  const void *const *list_;
  size_t             count_;
};

__global__ void __launch_bounds__(blockThreads)
    conjugateKernel(size_t entries, size_t rows, size_t columns, Matrices from, size_t ldFrom, Matrices to, size_t ldTo)
{
  const size_t k = threadInGrid();

  if (k >= entries) return;
  const size_t row = k % rows, column = k / rows % columns, item = k / rows / columns;

  matrixOf(to, item)[row + column * ldTo] = GraftConjugate(matrixOf(from, item)[row + column * ldFrom]);
}

GraftStatus conjugate(size_t count, size_t rows, size_t columns, const Matrices &from, size_t ldFrom, const Matrices &to, size_t ldTo)
{
  const size_t entries = count * rows * columns;

  return launchThreads(conjugateKernel, entries, entries, rows, columns, from, ldFrom, to, ldTo);
}

// Plain copies of the factors that are just conjugated, which last until the products are queued.
class PlainCopies {
public:
  GraftStatus replace(size_t count, size_t rows, size_t columns, bool areTheSame, Matrices &factors, GraftGemmForm &form, size_t &ld)
  {
    const size_t stride = divideUp(rows * columns * sizeof(Scalar), listedAlignment) * listedAlignment / sizeof(Scalar);
    const size_t copies = areTheSame ? 1 : count;

    GraftTry(entries_.allocate(copies * stride));
    Matrices plain = {entries_.get(), areTheSame ? 0 : stride, nullptr};

    GraftTry(conjugate(copies, rows, columns, factors, ld, plain, rows));
    if (factors.list) {
      std::vector<void *> list(count);

      for (size_t item = 0; item < count; item++) list[item] = matrixOf(plain, item);
      GraftTry(list_.allocate(count));
      GraftTry(runtimeOps.upload(list_.get(), list.data(), count * sizeof(void *)));
      plain.list = list_.get();
    }
    factors = plain;
    form    = GRAFT_GEMM_PLAIN;
    ld      = rows;
    return GRAFT_OK;
  }

private:
  DeviceArray<Scalar> entries_;
  DeviceArray<void *> list_;
};

GraftStatus multiplyInBlasForms(const GemmBatch &batch, bool isAligned)
{
  // Adding zero removes the sign of a zero, with which cuBLAS would read a complex C that it is to overwrite.
  alignas(sizeof(Scalar)) const Scalar alpha = Narrow(batch.gemm.alpha);
  alignas(sizeof(Scalar)) const Scalar beta  = Narrow(batch.gemm.beta) + Scalar(0);

  if (batch.gemm.k == 0 || !isAligned || !blas::isAvailable()) return GRAFT_TYPED(multiplyPlainly)(batch);
  return blas::multiply(GraftScalarTypeOf(GraftPrecision(sizeof(Real)), isComplex), batch, &alpha, &beta);
}

GraftStatus multiplyConjugates(GemmBatch batch, const HostList &a, const HostList &b, bool isAligned)
{
  GraftGemm  &g     = batch.gemm;
  const bool  whole = GraftGemmPrefersConjugate(&g);
  PlainCopies ofA, ofB;

  if (whole) g = GraftGemmConjugated(g);
  if (g.form_a == GRAFT_GEMM_CONJUGATE) GraftTry(ofA.replace(batch.count, g.m, g.k, a.areTheSame(), batch.a, g.form_a, g.lda));
  if (g.form_b == GRAFT_GEMM_CONJUGATE) GraftTry(ofB.replace(batch.count, g.k, g.n, b.areTheSame(), batch.b, g.form_b, g.ldb));
  if (whole && !(Narrow(g.beta) == Scalar(0))) GraftTry(conjugate(batch.count, g.m, g.n, batch.c, g.ldc, batch.c, g.ldc));
  GraftTry(multiplyInBlasForms(batch, isAligned));
  return whole ? conjugate(batch.count, g.m, g.n, batch.c, g.ldc, batch.c, g.ldc) : GRAFT_OK;
}

GraftStatus multiplySome(const GraftGemm &g, size_t count, const HostList &a, const HostList &b, const HostList &c)
{
  const bool          isSpaced  = a.areEquallySpaced() && b.areEquallySpaced() && c.areEquallySpaced();
  const size_t        alignment = isSpaced ? sizeof(Scalar) : listedAlignment;
  const bool          isAligned = a.areAligned(alignment) && b.areAligned(alignment) && c.areAligned(alignment);
  GemmBatch           batch     = {g, count, a.spaced(), b.spaced(), c.spaced()};
  DeviceArray<void *> lists;

  if (!isSpaced) {
    std::vector<const void *> all;

    for (const HostList *operands : {&a, &b, &c}) operands->appendTo(all);
    GraftTry(lists.allocate(all.size()));
    GraftTry(runtimeOps.upload(lists.get(), all.data(), all.size() * sizeof(void *)));
    batch.a.list = lists.get();
    batch.b.list = lists.get() + count;
    batch.c.list = lists.get() + 2 * count;
  }
  if (g.form_a == GRAFT_GEMM_CONJUGATE || g.form_b == GRAFT_GEMM_CONJUGATE) return multiplyConjugates(batch, a, b, isAligned);
  return multiplyInBlasForms(batch, isAligned);
}

GraftStatus gemmBatch(const GraftGemm *asked, size_t count, const void *const a[], const void *const b[], void *const c[])
{
  GraftGemm g = *asked;
  char      cause[256];

  if (!GraftGemmIsValid(&g, cause, sizeof(cause))) return fail(GRAFT_FAILED, "%s", cause);
  if (Narrow(g.alpha) == Scalar(0)) g.k = 0;
  if (g.m == 0 || g.n == 0 || (g.k == 0 && Narrow(g.beta) == Scalar(1))) return GRAFT_OK;
  if (!isComplex || g.k == 0) g = GraftGemmWithoutConjugates(g);
  for (size_t first = 0; first < count; first += mostProducts) {
    const size_t some = std::min(count - first, mostProducts);

    GraftTry(multiplySome(g, some, {a + first, some}, {b + first, some}, {c + first, some}));
  }
  return GRAFT_OK;
}

GraftStatus gemm(const GraftGemm *g, const void *a, const void *b, void *c)
{
  return gemmBatch(g, 1, &a, &b, &c);
}

} // namespace

GraftDenseOps GRAFT_TYPED(denseOps) = {.gemm = gemm, .gemm_batch = gemmBatch, .describe = blas::describe};

} // namespace graft
