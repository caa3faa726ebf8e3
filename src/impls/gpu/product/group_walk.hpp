// Visiting the products of a short row.
#pragma once

#include "impls/gpu/product/walk.hpp"

namespace graft
{

// The lanes of a group lie across one row of B at a time. The groups of a team keep in step, as collectives are cheapest among all lanes.
// Constructing this starts the loads, which other work may then overlap.
template <bool withValues, int width>
class GroupWalk {
public:
  // A group without a row, which is negative, walks along with the others.
  __device__ __forceinline__ GroupWalk(const Factors &f, GraftInt row)
      : next_(row < 0 ? 0 : f.a.starts[row]), end_(row < 0 ? 0 : f.a.starts[row + 1]), mine_(loadMine(f))
  {
  }

  // `staged` has a branch for each lane, in shared memory.
  template <class Target>
  __device__ __forceinline__ void run(const Factors &f, Branch<withValues> *staged, Target &target)
  {
    while (team().ballot(next_ < end_)) {
      const int  count   = end_ - next_ < width ? int(end_ - next_) : width;
      const bool anyLong = team().ballot(mine_.length > width);

      staged[lane()] = mine_;
      next_ += count;
      mine_ = loadMine(f);
      team().sync();
      if (anyLong) visitLongBranches(f.b, staged, count, target);
      else visitShortBranches(f.b, staged, count, target);
    }
  }

private:
  __device__ __forceinline__ static int lane() { return Group(width).lane(); }

  __device__ __forceinline__ Branch<withValues> loadMine(const Factors &f) const
  {
    return loadBranch<withValues>(f, size_t(next_) + lane(), end_);
  }

  __device__ __forceinline__ static Step load(const GraftCsr &b, Branch<withValues> branch, GraftInt at)
  {
    return loadStep(b, branch, at, at < branch.length);
  }

  __device__ __forceinline__ static void addTo(GraftScalar &sum, GraftScalar term) { sum = sum + term; }

  // The barrier also brings lanes that have probed a table for different times together again.
  template <class Target>
  __device__ __forceinline__ static void take(const Step (&steps)[walkAhead], Target &target)
  {
#pragma unroll
    for (const Step &step : steps) {
      if (step.column >= 0) {
        if constexpr (withValues) addTo(target[target.find(step.column)], step.factor * step.value);
        else target.insert(step.column);
      }
      team().sync();
    }
  }

  template <class Target>
  __device__ __forceinline__ static void visitShortBranches(const GraftCsr &b, const Branch<withValues> *staged, int count, Target &target)
  {
#pragma unroll 1
    for (int j = 0; team().ballot(j < count); j += walkAhead) {
      Step steps[walkAhead];

#pragma unroll
      for (int ahead = 0; ahead < walkAhead; ahead++) steps[ahead] = load(b, staged[j + ahead], lane());
      take(steps, target);
    }
  }

  template <class Target>
  __device__ __forceinline__ static void visitLongBranches(const GraftCsr &b, const Branch<withValues> *staged, int count, Target &target)
  {
    GraftInt passed = 0; // entries of the present row of B

#pragma unroll 1
    for (int j = 0; team().ballot(j < count);) {
      Step steps[walkAhead];

#pragma unroll
      for (Step &step : steps) {
        Branch<withValues> branch = staged[j % width];

        if (j >= count) branch.length = 0;
        step            = load(b, branch, passed + lane());
        const bool ends = branch.length - passed <= width;

        passed = ends ? 0 : passed + width;
        j += ends;
      }
      take(steps, target);
    }
  }

  GraftInt           next_, end_;
  Branch<withValues> mine_;
};

} // namespace graft
