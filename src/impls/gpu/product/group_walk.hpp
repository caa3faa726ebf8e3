// Visiting the products of a short row.
#pragma once

#include "impls/gpu/product/walk.hpp"

namespace graft
{

// The places of a lane's latest columns. Where a node has several unknowns, adjacent rows of B have the same columns.
class RecentPlaces {
public:
  // Rows of B that take two to four steps meet a column again after that many.
  template <class Target>
  __device__ __forceinline__ int find(int step, GraftInt column, const Target &target)
  {
    int place = -1;

#pragma unroll
    for (int j = 0; j < walkAhead - 1; j++) {
      if (columns_[(step + j) % walkAhead] == column) place = places_[(step + j) % walkAhead];
    }
    if (place < 0 && column >= 0) place = target.find(column);
    columns_[step]       = column;
    return places_[step] = place;
  }

private:
  GraftInt columns_[walkAhead] = {-1, -1, -1, -1};
  int      places_[walkAhead]  = {};
};

// The lanes of a group lie across one row of B at a time, or two short ones. The groups of a team keep in step, as collectives are
// cheapest among all lanes. Constructing this starts the loads, which other work may then overlap.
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
      const bool inPairs = withValues && width == narrowestWave && !team().ballot(mine_.length > width / 2);

      staged[lane()] = mine_;
      next_ += count;
      mine_ = loadMine(f);
      team().sync();
      if (anyLong) visitLongBranches(f.b, staged, count, target);
      else if (inPairs) visitShortBranches<2>(f.b, staged, count, target);
      else visitShortBranches<1>(f.b, staged, count, target);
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

  // The branches of a step search together, but add in turn. The barrier also brings lanes that have probed a table for different times
  // together again.
  template <int atOnce, class Target, class Find>
  __device__ __forceinline__ static void take(const Step (&steps)[walkAhead], Target &target, Find find)
  {
    [[maybe_unused]] int places[walkAhead];

#pragma unroll
    for (int j = 0; j < walkAhead; j++) {
      if constexpr (withValues) places[j] = find(j, steps[j].column, target);
    }
#pragma unroll
    for (int j = 0; j < walkAhead; j++) {
#pragma unroll
      for (int turn = 0; turn < atOnce; turn++) {
        if (steps[j].column >= 0 && lane() / (width / atOnce) == turn) {
          if constexpr (withValues) addTo(target[places[j]], steps[j].factor * steps[j].value);
          else target.insert(steps[j].column);
        }
        team().sync();
      }
    }
  }

  template <int atOnce, class Target>
  __device__ __forceinline__ static void visitShortBranches(const GraftCsr &b, const Branch<withValues> *staged, int count, Target &target)
  {
    constexpr int across = width / atOnce;

#pragma unroll 1
    for (int j = 0; team().ballot(j < count); j += walkAhead * atOnce) {
      const Branch<withValues> *mine = staged + j + lane() / across;
      Step                      steps[walkAhead];

#pragma unroll
      for (int ahead = 0; ahead < walkAhead; ahead++) steps[ahead] = load(b, mine[size_t(ahead) * atOnce], lane() % across);
      take<atOnce>(steps, target, [](int, GraftInt column, const auto &sums) { return sums.find(column); });
    }
  }

  template <class Target>
  __device__ __forceinline__ static void visitLongBranches(const GraftCsr &b, const Branch<withValues> *staged, int count, Target &target)
  {
    GraftInt     passed = 0; // entries of the present row of B
    RecentPlaces recent;

#pragma unroll 1
    for (int j = 0; team().ballot(j < count);) {
      Step steps[walkAhead];

#pragma unroll
      for (Step &step : steps) {
        Branch<withValues> branch = staged[unsigned(j) % width];

        if (j >= count) branch.length = 0;
        step            = load(b, branch, passed + lane());
        const bool ends = branch.length - passed <= width;

        passed = ends ? 0 : passed + width;
        j += ends;
      }
      take<1>(steps, target, [&](int step, GraftInt column, const auto &sums) {
        return width == narrowestWave ? recent.find(step, column, sums) : sums.find(column);
      });
    }
  }

  GraftInt           next_, end_;
  Branch<withValues> mine_;
};

} // namespace graft
