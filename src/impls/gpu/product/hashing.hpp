// Open addressing in tables whose size is a power of two.
#pragma once

#include "impls/gpu/kernel.hpp"

namespace graft
{

// The integer of the same size that has atomics.
using Key = std::conditional_t<sizeof(GraftInt) == sizeof(unsigned), unsigned, unsigned long long>;

template <class Word>
constexpr Word emptySlot = ~Word(0);

GRAFT_ANYWHERE constexpr int log2Up(size_t count)
{
  int bits = 0;

  while (size_t(1) << bits < count) bits++;
  return bits;
}

struct Hashing {
  GraftProbing probing;
  int          bits; // at least 1

  __device__ unsigned slots() const { return 1U << bits; }

  // Offers slots until one is accepted. Each scheme reaches every slot within slots() steps; after that, this gives up.
  template <bool mayFail, class Accept>
  __device__ __forceinline__ bool probe(GraftInt column, Accept accept) const
  {
    const auto folded = unsigned(uint64_t(Key(column)) ^ uint64_t(Key(column)) >> 32);
    unsigned   slot   = folded * 0x9e3779b1U >> (32 - bits);

    if (accept(slot)) return true;
    const unsigned growth = probing == GRAFT_PROBE_QUADRATIC;
    unsigned       step   = probing == GRAFT_PROBE_DOUBLE ? folded * 0x85ebca6bU >> (32 - bits) | 1 : 1;

    for (unsigned tried = 1; !mayFail || tried < slots(); tried++, step += growth) {
      slot = (slot + step) & (slots() - 1);
      if (accept(slot)) return true;
    }
    return false;
  }
};

// A set of columns. Returns false if it is full.
__device__ __forceinline__ bool insertColumn(Key *table, Hashing hashing, GraftInt column)
{
  return hashing.probe<true>(column, [&](unsigned slot) {
    const Key found = atomicCAS(table + slot, emptySlot<Key>, Key(column));

    return found == emptySlot<Key> || found == Key(column);
  });
}

// From the columns of a row to their positions in it. A word holds the column above the position; the table is at most half full.
template <class Word>
struct PositionTable {
  Word   *words;
  Hashing hashing;

  __device__ __forceinline__ void insert(GraftInt column, int position) const
  {
    const Word word = Word(column) << hashing.bits | Word(position);

    hashing.probe<false>(column, [&](unsigned slot) { return atomicCAS(words + slot, emptySlot<Word>, word) == emptySlot<Word>; });
  }

  // The column must be there.
  __device__ __forceinline__ int find(GraftInt column) const
  {
    const Word wanted   = Word(column) << hashing.bits;
    Word       position = 0;

    hashing.probe<false>(column, [&](unsigned slot) {
      position = words[slot] ^ wanted;
      return position < hashing.slots();
    });
    return int(position);
  }
};

} // namespace graft
