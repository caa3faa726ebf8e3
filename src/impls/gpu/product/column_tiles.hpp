// Where the columns of B come in runs, as those of several unknowns at a node do, the symbolic phase works on tiles of 8 or 16 columns.
// A tile is one index: its number, and below that a mask of the columns that it has. Tiles sort as their columns do.
#pragma once

#include "impls/gpu/product/product.hpp"

namespace graft
{

class TiledPattern {
public:
  // Stays empty if B is too wide, or if tiles would not halve its entries.
  GraftStatus build(const GraftCsr &b);
  bool        empty() const { return !tiles_.get(); }
  Factors     after(const GraftCsr &a) const { return {a, pattern_, maskBits_}; }

  // Gives the columns of a product with these tiles. If there are too many for an index, it only counts them.
  GraftStatus expand(const GraftCsr &tiled, GraftCsr *c, int64_t *entries) const;

private:
  GraftCsr              pattern_  = {};
  GraftInt              columns_  = 0;
  int                   maskBits_ = 0;
  DeviceArray<GraftInt> starts_, tiles_;
};

} // namespace graft
