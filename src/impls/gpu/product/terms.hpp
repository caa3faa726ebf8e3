// A small product as a list of its terms. It cannot fill the card, so launches and waits are its cost, and one sort needs fewer of them
// than bins and tables do. The sort also leaves each entry of C with its terms, so new values take one kernel and no search.
#pragma once

#include "impls/gpu/product/product.hpp"

namespace graft
{

class Terms {
public:
  // Entries of the two factors.
  struct alignas(2 * sizeof(GraftInt)) Term {
    GraftInt ofA, ofB;
  };

  // As the table's symbolic slot. It may stay empty and leave C alone, as it does if the terms are, or look, more than `most`.
  GraftStatus build(const Factors &, size_t most, GraftCsr *c, GraftProductSize *);
  bool        empty() const { return count_ == 0; }
  GraftStatus sum(const Factors &, const GraftCsr &c) const;

private:
  GraftStatus tryToBuild(const Factors &, size_t most, GraftCsr *c);
  size_t      blocks() const;

  size_t                count_ = 0;
  DeviceArray<GraftInt> starts_;       // of each entry's terms
  DeviceArray<GraftInt> firstEntries_; // of each block
  DeviceArray<Term>     terms_;
};

} // namespace graft
