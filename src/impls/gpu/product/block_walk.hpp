// Visiting the products of a long row.
#pragma once

#include "impls/gpu/product/team_terms.hpp"

namespace graft
{

// The sum up to and including this thread. `ofTeams` is in shared memory, and free again after the caller's next barrier.
template <class T, int teams>
__device__ __forceinline__ T scanBlock(T value, T (&ofTeams)[teams], T *total)
{
  const Group group(narrowestWave);
  const int   mine = int(threadIdx.x) / narrowestWave;

  value = scanGroup(group, value);
  if (group.lane() == narrowestWave - 1) ofTeams[mine] = value;
  __syncthreads();
  *total = T{};
#pragma unroll
  for (int g = 0; g < teams; g++) {
    if (g == mine) value = value + *total;
    *total = *total + ofTeams[g];
  }
  return value;
}

// Each team takes a run of consecutive products, whatever the lengths of B's rows. An object of this class is in shared memory.
template <bool withValues, int threads, int ahead>
class BlockWalk {
public:
  // branchAt(j) gives branch j of `count`, and an empty one beyond. prepare() runs while the first are on their way.
  template <class BranchAt, class Prepare, class Target>
  __device__ __forceinline__ void run(const GraftCsr &b, GraftInt count, BranchAt branchAt, Prepare prepare, Target &target)
  {
    Branch<withValues> mine = branchAt(threadIdx.x);

    prepare();
    for (size_t done = 0; done < size_t(count); done += threads) {
      const Tally total = stage(mine);

      mine = branchAt(done + threads + threadIdx.x);
      if constexpr (withValues) addStaged(b, total, target);
      else insertStaged(b, total, target);
      __syncthreads();
    }
  }

private:
  static constexpr int teams = threads / narrowestWave, perTeam = ahead * narrowestWave, perRound = teams * perTeam;

  struct Tally {
    GraftInt products;
    int      branches;

    __device__ Tally operator+(Tally other) const { return {products + other.products, branches + other.branches}; }
  };

  // A lane's products in one round, and the branches that they belong to.
  struct Batch {
    Step steps[ahead];
    int  owners[ahead];
  };

  // Keeps the branches that have products. In each, `first` becomes the distance from a product's number to its entry in B.
  __device__ __forceinline__ Tally stage(Branch<withValues> branch)
  {
    Tally       total;
    const Tally upToMine = scanBlock(Tally{branch.length, branch.length > 0}, ofTeams_, &total);

    if (branch.length > 0) {
      branch.first -= upToMine.products - branch.length;
      staged_[upToMine.branches - 1] = branch;
      ends_[upToMine.branches - 1]   = Key(upToMine.products);
    }
    __syncthreads();
    return total;
  }

  // The lanes look at a stretch of the ends together. `owner` is not past the answer.
  __device__ __forceinline__ int findOwner(Tally total, Key product, int owner) const
  {
    for (;; owner += narrowestWave) {
      const int  mine   = owner + team().lane();
      const auto passed = unsigned(team().ballot(mine < total.branches && ends_[mine] <= product));

      if (~passed != 0) return owner + __popc(passed);
    }
  }

  // The first product of the caller's team in a round.
  __device__ __forceinline__ static Key firstOfTeam(Key done) { return done + threadIdx.x / narrowestWave * perTeam; }

  // `owner` is that of an earlier product of this team, and moves on.
  __device__ __forceinline__ Batch load(const GraftCsr &b, Tally total, Key first, int &owner) const
  {
    const Key last  = Key(total.products) - 1;
    Batch     batch = {};

    if (first >= Key(total.products)) return batch;
    int mine = owner = findOwner(total, first, owner);

#pragma unroll
    for (int j = 0; j < ahead; j++) {
      const Key product = first + j * narrowestWave + team().lane();

#pragma unroll 1
      while (ends_[mine] <= min(product, last)) mine++;
      team().sync();
      batch.owners[j] = mine;
      batch.steps[j]  = loadStep(b, staged_[mine], GraftInt(product), product <= last);
    }
    return batch;
  }

  template <class Target>
  __device__ __forceinline__ static void takeTurns(const TeamTerms<ahead> &terms, Key products, Target &target)
  {
    const int busyTeams = int(min(Key(teams), (products - 1) / perTeam + 1));

#pragma unroll 1
    for (int turn = 0; turn < busyTeams; turn++) {
      if (turn == int(threadIdx.x) / narrowestWave) terms.addInOrder(target);
      __syncthreads();
    }
  }

  // The teams must take turns, so all that can be done before is, and the next round's loads are on their way meanwhile.
  template <class Target>
  __device__ __forceinline__ void addStaged(const GraftCsr &b, Tally total, Target &target) const
  {
    int   owner = 0;
    Batch batch = load(b, total, firstOfTeam(0), owner);

    for (Key done = 0; done < Key(total.products); done += perRound) {
      TeamTerms<ahead> terms = {};

      if (firstOfTeam(done) < Key(total.products)) terms.prepare(batch.steps, batch.owners, target);
      batch = load(b, total, firstOfTeam(done + perRound), owner);
      takeTurns(terms, total.products - done, target);
    }
  }

  template <class Target>
  __device__ __forceinline__ void insertStaged(const GraftCsr &b, Tally total, Target &target) const
  {
    int owner = 0;

    for (Key first = firstOfTeam(0); first < Key(total.products); first += perRound) {
      const Batch batch = load(b, total, first, owner);

#pragma unroll
      for (const Step &step : batch.steps) {
        if (step.column >= 0) target.insert(step.column);
        team().sync();
      }
    }
  }

  Branch<withValues> staged_[threads];
  Key                ends_[threads];
  Tally              ofTeams_[teams];
};

} // namespace graft
