// The two ways to compute z = A x + y. Both sum a short row from left to right, so they give the same bits.
#pragma once

#include "impls/gpu/kernel.hpp"

namespace graft
{

constexpr int longestShortRow = 128, sliceRows = narrowestWave;

struct Operands {
  const GraftScalar *x, *y;
  GraftScalar       *z;
};

// For any matrix, on its own arrays: each block takes an equal share of rows plus entries.
class Tiles {
public:
  struct Corner {
    GraftInt row, entry;
  };

  GraftStatus build(const GraftCsr &);
  GraftStatus multiply(const GraftCsr &, Operands) const;
  GraftInt    longestRow() const { return longestRow_; }

private:
  size_t                   count_      = 0;
  GraftInt                 longestRow_ = 0;
  DeviceArray<Corner>      corners_;
  DeviceArray<GraftScalar> carries_; // these two only if a row may be cut
  DeviceArray<unsigned>    arrivals_;
};

// For short rows: a private copy in slices of rows, stored by columns, with offsets of one or two bytes in place of indices.
class Slices {
public:
  struct View {
    const GraftInt *starts;  // the first column of each slice
    GraftInt       *bases;   // of each column's offsets
    void           *offsets; // for each row of each column
    GraftScalar    *values;
    const uint8_t  *order; // optional: for each place, its row among those of its block
  };

  // Stays empty if the copy would not pay, or there is no memory for it.
  GraftStatus build(const GraftCsr &);
  bool        empty() const { return !values_.get(); }
  GraftStatus copyValues(const GraftCsr &) const;
  GraftStatus multiply(const GraftCsr &, Operands) const;
  // As the function of that name below.
  GraftStatus multiplyWithDots(const GraftCsr &, Operands, double *dots) const;
  // The same dots, bit for bit, of a product by any method.
  static GraftStatus formDots(const GraftCsr &, Operands, double *dots);

private:
  template <class Offset>
  GraftStatus buildWithin(const GraftCsr &, size_t allowedBytes);
  GraftStatus tryToBuild(const GraftCsr &);
  View        view() const { return {starts_.get(), bases_.get(), offsets_.get(), values_.get(), order_.get()}; }

  DeviceArray<GraftInt>    starts_, bases_;
  DeviceArray<char>        offsets_;
  DeviceArray<GraftScalar> values_;
  DeviceArray<uint8_t>     order_;
  bool                     hasByteOffsets_ = false;
};

// z = A x for a square matrix with rows, and dots[s] = the real part of x.z over slice s.
GraftStatus multiplyWithDots(GraftSpmvPlan &, const GraftCsr &, int64_t version, const GraftScalar *x, GraftScalar *z, double *dots);

} // namespace graft
