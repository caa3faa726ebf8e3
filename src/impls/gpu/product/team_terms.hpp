// Consecutive products of a row, `ahead` in each lane of a team, and adding them to their sums in order.
#pragma once

#include "impls/gpu/product/walk.hpp"

namespace graft
{

template <int ahead>
class TeamTerms {
public:
  // `owners` numbers the branches that the steps belong to.
  template <class Target>
  __device__ __forceinline__ void prepare(const Step (&steps)[ahead], const int (&owners)[ahead], const Target &target)
  {
    const int firstOwner = team().shuffle(owners[0], 0);

    branches_ = team().shuffle(owners[ahead - 1], narrowestWave - 1) - firstOwner + 1;
#pragma unroll
    for (int j = 0; j < ahead; j++) {
      values_[j]    = steps[j].factor * steps[j].value;
      positions_[j] = target.find(max(steps[j].column, GraftInt(0)));
      turns_[j]     = steps[j].column < 0 ? -1 : owners[j] - firstOwner;
    }
    if (hasFewBranches()) return;
#pragma unroll
    for (int j = 0; j < ahead; j++) {
      const int rivals = countEarlierRivals(positions_[j]);

      if (turns_[j] >= 0) turns_[j] = rivals;
    }
  }

  template <class Target>
  __device__ __forceinline__ void addInOrder(Target &target) const
  {
    if (hasFewBranches()) addByBranches(target);
    else addByRivals(target);
  }

private:
  // A turn for each branch is then cheaper than finding which products meet.
  __device__ __forceinline__ bool hasFewBranches() const
  {
    return branches_ <= 3 * ahead;
  }

  // The lanes below this one whose positions end in the same bits. That they may differ in others only costs a turn.
  __device__ __forceinline__ static int countEarlierRivals(int position)
  {
    constexpr int comparedBits = 7;
    unsigned      rivals       = (1U << team().lane()) - 1;

#pragma unroll
    for (int bit = 0; bit < comparedBits; bit++) {
      const auto everywhere = unsigned(int(unsigned(position) << (31 - bit)) >> 31);

      rivals &= ~(unsigned(team().ballot(everywhere != 0)) ^ everywhere);
    }
    return __popc(rivals);
  }

  // The products of one branch have distinct positions, so all their sums can be read before any is written.
  template <class Target>
  __device__ __forceinline__ void addByBranches(Target &target) const
  {
#pragma unroll 1
    for (int turn = 0; turn < branches_; turn++) {
      GraftScalar sums[ahead];

#pragma unroll
      for (int j = 0; j < ahead; j++) sums[j] = turns_[j] == turn ? target[positions_[j]] : values_[j];
#pragma unroll
      for (int j = 0; j < ahead; j++) {
        if (turns_[j] == turn) target[positions_[j]] = sums[j] + values_[j];
      }
      team().sync();
    }
  }

  template <class Target>
  __device__ __forceinline__ void addByRivals(Target &target) const
  {
#pragma unroll
    for (int j = 0; j < ahead; j++) {
      int waits = turns_[j];

#pragma unroll 1
      do {
        if (waits == 0) target[positions_[j]] = target[positions_[j]] + values_[j];
        team().sync();
      } while (team().ballot(--waits >= 0));
    }
  }

  GraftScalar values_[ahead];
  int         positions_[ahead], turns_[ahead]; // a turn is negative where there is no product
  int         branches_;                        // in the whole team
};

} // namespace graft
