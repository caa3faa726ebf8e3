// What the two ways of visiting the products of a row of A B share: group_walk.hpp, for a group of lanes, and block_walk.hpp.
//
// Without values, a walk calls target.insert(column) for each product, in no order. With values, it adds each product to
// target[target.find(column)]. The additions to one sum come in the order of A's entries, with a barrier between any two, so no atomics
// are needed. The products of one entry have distinct columns.
#pragma once

#include "impls/gpu/product/product.hpp"

namespace graft
{

// Products that a thread loads before it uses the first.
constexpr int walkAhead = 4;

static_assert(narrowestGroup % walkAhead == 0);

__device__ __forceinline__ Group team()
{
  return Group(narrowestWave);
}

// The sum up to and including this lane.
template <class T>
__device__ __forceinline__ T scanGroup(Group group, T value)
{
#pragma unroll
  for (int distance = 1; distance < group.width(); distance *= 2) {
    const T before = group.shuffleUp(value, distance);

    if (group.lane() >= distance) value = value + before;
  }
  return value;
}

// An entry of A, and its row of B.
template <bool withValues>
struct Branch;

template <>
struct alignas(2 * sizeof(GraftInt)) Branch<false> {
  GraftInt first, length;
};

template <>
struct alignas(16) Branch<true> {
  GraftInt    first, length;
  GraftScalar factor;
};

// Empty from `end` on.
template <bool withValues>
__device__ __forceinline__ Branch<withValues> loadBranch(const Factors &f, size_t e, GraftInt end)
{
  Branch<withValues> branch = {};

  if (e >= size_t(end)) return branch;
  const GraftInt k = f.a.indices[e];

  if constexpr (withValues) branch.factor = f.a.values[e];
  branch.first  = f.b.starts[k];
  branch.length = f.b.starts[k + 1] - branch.first;
  return branch;
}

// to[k] = change(from[k])
template <class T, class Change>
__device__ __forceinline__ void copyByGroup(Group group, size_t count, const T *from, T *to, Change change)
{
  const size_t stride = group.width();

  for (size_t done = group.lane(); done < count; done += walkAhead * stride) {
    T loaded[walkAhead] = {};

#pragma unroll
    for (int j = 0; j < walkAhead; j++) {
      if (done + j * stride < count) loaded[j] = from[done + j * stride];
    }
#pragma unroll
    for (int j = 0; j < walkAhead; j++) {
      if (done + j * stride < count) to[done + j * stride] = change(loaded[j]);
    }
  }
}

// The sums of a branch that meets no other. Adding to zero gives a zero the sign that any sum would.
__device__ __forceinline__ void copyScaled(Group group, const GraftCsr &b, Branch<true> branch, GraftScalar *to)
{
  copyByGroup(group, branch.length, b.values + branch.first, to, [&](GraftScalar value) { return GraftScalar(0) + branch.factor * value; });
}

// One lane's product, as loaded.
struct Step {
  GraftInt    column; // negative for a lane that has none
  GraftScalar factor, value;
};

template <bool withValues>
__device__ __forceinline__ Step loadStep(const GraftCsr &b, Branch<withValues> branch, GraftInt at, bool exists)
{
  Step step = {-1, 0, 0};

  if (exists) step.column = b.indices[branch.first + at];
  if constexpr (withValues) {
    if (exists) step.value = b.values[branch.first + at];
    step.factor = branch.factor;
  }
  return step;
}

} // namespace graft
