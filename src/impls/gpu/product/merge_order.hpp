// A team merges until its longest row is done. So where neighbouring rows differ much, each window of rows is taken in order of length.
#pragma once

#include "impls/gpu/product/product.hpp"

namespace graft
{

class MergeOrder {
public:
  GraftStatus build(RowSet, const GraftCsr &c);

  // The rows that build() was given, which it may have left as they were.
  RowSet apply(RowSet) const;

private:
  DeviceArray<GraftInt> list_;
};

} // namespace graft
