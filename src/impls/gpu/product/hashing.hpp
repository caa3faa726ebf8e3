// A set of columns by open addressing, in a table whose size is a power of two.
#pragma once

#include "impls/gpu/kernel.hpp"

namespace graft
{

// The integer of a column's size that has atomics.
using Key = std::conditional_t<sizeof(GraftInt) == sizeof(unsigned), unsigned, unsigned long long>;

constexpr Key emptySlot = ~Key(0);

GRAFT_ANYWHERE constexpr int log2Up(size_t count)
{
  int bits = 0;

  while (size_t(1) << bits < count) bits++;
  return bits;
}

// The three schemes in one form, so that choosing costs no branch. Each reaches every slot of a table within as many steps.
struct Probing {
  unsigned stepFactor; // hashes a column to its first step
  unsigned growth;     // of the step

  Probing() = default;
  explicit Probing(GraftProbing scheme)
      : stepFactor(scheme == GRAFT_PROBE_DOUBLE ? 0x85ebca6bU : 0), growth(scheme == GRAFT_PROBE_QUADRATIC)
  {
  }
};

// One thread's access to a table of at least two slots. Once it has found the table full, it stops probing.
// Columns that differ only in their lowest `maskBits` share a slot, which gets the union of those bits.
class ColumnSet {
public:
  __device__ ColumnSet(Key *table, int bits, Probing probing, int maskBits)
      : table_(table), bits_(bits), maskBits_(maskBits), probing_(probing), patience_(1U << bits)
  {
  }

  __device__ __forceinline__ void insert(GraftInt column)
  {
    const auto name   = uint64_t(Key(column) >> maskBits_);
    const auto folded = unsigned(name ^ name >> 32);
    unsigned   slot   = folded * 0x9e3779b1U >> (32 - bits_);

    if (claim(slot, column)) return;
    unsigned step = folded * probing_.stepFactor >> (32 - bits_) | 1;

#pragma unroll 2
    for (unsigned left = patience_; left > 0; left--, step += probing_.growth) {
      slot = (slot + step) & ((1U << bits_) - 1);
      if (claim(slot, column)) return;
    }
    patience_ = 0;
  }

private:
  __device__ __forceinline__ bool claim(unsigned slot, GraftInt column) const
  {
    const Key found = atomicCAS(table_ + slot, emptySlot, Key(column));

    if ((found ^ Key(column)) >= Key(1) << maskBits_) return found == emptySlot;
    if (Key(column) & ~found) atomicOr(table_ + slot, Key(column));
    return true;
  }

  Key     *table_;
  int      bits_, maskBits_;
  Probing  probing_;
  unsigned patience_;
};

} // namespace graft
