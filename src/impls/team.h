/* Kernels that work row by row, written once for the CPU and the GPUs. A team does one row: one thread of the CPU, or some lanes of a
   wave, which take its entries in turn. All members call the reductions together, and all get the result. */
#pragma once

#include "impls/table.h"

#if defined(__cplusplus)
  #include "impls/gpu/kernel.hpp"

  #define GRAFT_TEAM_INLINE static __device__ __forceinline__
typedef graft::Group Team;

  #define TeamLane(team)             (team).lane()
  #define TeamWidth(team)            (team).width()
  #define TeamSum(team, value)       graft::sumGroup(team, value)
  #define TeamMax(team, value)       graft::maxGroup(team, value)
  #define TeamVotes(team, predicate) (team).ballot(predicate)
  #define TeamCountVotes(votes)      __popcll(votes)
#else
  #define GRAFT_TEAM_INLINE GRAFT_INLINE
typedef int Team;

  #define TeamLane(team)             ((void)(team), 0)
  #define TeamWidth(team)            1
  #define TeamSum(team, value)       (value)
  #define TeamMax(team, value)       (value)
  #define TeamVotes(team, predicate) (predicate)
  #define TeamCountVotes(votes)      ((int)(votes))
#endif

typedef void GraftRowTask(const void *job, size_t row, Team);

/* Some entries, of which ForShare() visits those that fall to this member. */
typedef struct {
  GraftInt first, end;
} Span;

/* A matrix without entries need have no arrays, and rows past its last are empty. */
GRAFT_TEAM_INLINE Span RowOf(const GraftCsr *a, size_t row)
{
  Span span = {0, 0};

  if (a->entries == 0 || row >= (size_t)a->rows) return span;
  span.first = a->starts[row];
  span.end   = a->starts[row + 1];
  return span;
}

#define ForShare(e, span, team) for (int64_t e = (int64_t)(span).first + TeamLane(team); (e) < (span).end; (e) += TeamWidth(team))

#if defined(__cplusplus)
namespace graft
{

template <GraftRowTask *task, int width, class Job>
__global__ void __launch_bounds__(blockThreads) teamKernel(size_t first, size_t end, GRAFT_IN_PLACE const Job job)
{
  const size_t row = first + threadInGrid() / width;

  if (row < end) task(&job, row, Team(width));
}

constexpr size_t longestNarrowRead = 40;

// Gives each row a team that suits their mean length. A launch stays within the 2^32 threads that AMD cards allow.
template <GraftRowTask *task, size_t longestNarrowRow = longestNarrowRead, class Job>
GraftStatus forEachRow(const Job *job, size_t rows, size_t entries)
{
  constexpr size_t narrow = 4, wide = 16, rowsPerLaunch = size_t(1) << 27;
  const bool       isNarrow = entries <= longestNarrowRow * rows;

  for (size_t first = 0; first < rows; first += rowsPerLaunch) {
    const size_t count = rows - first < rowsPerLaunch ? rows - first : rowsPerLaunch;

    GraftTry(launchThreads(isNarrow ? teamKernel<task, narrow, Job> : teamKernel<task, wide, Job>, count * (isNarrow ? narrow : wide),
                           first, first + count, *job));
  }
  return GRAFT_OK;
}

} // namespace graft
#else
/* In impls/cpu/runtime.c. */
GraftStatus GraftCpuForEachRow(GraftRowTask *task, const void *job, size_t rows, size_t entries);
#endif
