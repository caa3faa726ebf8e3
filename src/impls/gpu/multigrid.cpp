// The table for algebraic multigrid.
#include "impls/gpu/slots.hpp"
#include "impls/multigrid/aggregate.h"
#include "impls/multigrid/strength.h"
#include "impls/multigrid/tentative.h"

namespace graft
{
namespace
{

// A narrow team reads well, but its writes fill no sector.
constexpr size_t longestNarrowWrite = 12;

template <GraftRowTask *task, size_t longestNarrowRow = longestNarrowRead, class Job>
GraftStatus onRows(const Job *job)
{
  return forEachRow<task, longestNarrowRow>(job, job->blocks[0].rows, size_t(job->blocks[0].entries) + job->blocks[1].entries);
}

template <GraftRowTask *first, GraftRowTask *second>
GraftStatus twiceOnNodes(const GraftAggregateJob *job)
{
  GraftTry(forEachRow<first>(job, job->graph.rows, job->graph.entries));
  return forEachRow<second>(job, job->graph.rows, job->graph.entries);
}

} // namespace

GraftMultigridOps multigridOps = {
    .invert_diagonal = onRows<InvertDiagonal>,
    .restrict_sizes  = onRows<RestrictSizes>,
    .count_strong    = onRows<CountStrong>,
    .filter          = onRows<Filter, longestNarrowWrite>,
    .draw_keys       = [](const GraftAggregateJob *job) { return forEach<DrawKey>(job, job->graph.rows); },
    .choose_roots    = twiceOnNodes<SpreadKeys, Decide>,
    .join_roots      = twiceOnNodes<JoinNearRoot, JoinNeighbors>,
    .count_tentative = [](const GraftTentativeJob *job) { return forEach<CountTentative>(job, job->tentative.rows); },
    .fill_tentative  = [](const GraftTentativeJob *job) { return forEach<FillTentative>(job, job->tentative.rows); },
    .orthogonalize   = [](const GraftTentativeJob *job) { return forEachRow<Orthogonalize>(job, job->members.count, job->tentative.rows); },
    .relax           = [](const GraftRelaxJob *job) { return forEach<Relax>(job, job->rows); },
    .lanczos         = [](const GraftLanczosJob *job) { return forEach<Lanczos>(job, job->rows); },
};

} // namespace graft
