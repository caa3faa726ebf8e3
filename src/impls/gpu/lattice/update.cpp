// A GPU's table for changing gauge links.
#include <algorithm>

#include "impls/gpu/lattice/sites.hpp"
#include "impls/gpu/lattice/force.hpp"
#include "impls/gpu/slots.hpp"
#include "impls/lattice/update_heat.h"
#include "impls/lattice/update_strength.h"

namespace graft
{
namespace
{

constexpr int sweepThreads = 128;

template <LinkTask *task, LinkForm form, class Job>
__global__ void __launch_bounds__(sweepThreads) sweepKernel(size_t count, GRAFT_IN_PLACE const Job job)
{
  if (threadInGrid() < count) GRAFT_ON_LINKS_OF_SITE(task, form, &job, threadInGrid());
}

// A thread for each site.
template <LinkTask *task, LinkForm form, class Job>
GraftStatus sweepInForm(const Job *job)
{
  const auto  *sweep = reinterpret_cast<const GraftLinkSweep *>(job);
  const size_t count = GraftBoxCount(&sweep->box, sweep->subset);

  return count == 0 ? GRAFT_OK : launch(sweepKernel<task, form, Job>, {divideUp(count, sweepThreads), sweepThreads}, count, *job);
}

template <LinkTask *task, class Job>
GraftStatus sweepByForm(const Job *job)
{
  switch (FormOf(reinterpret_cast<const GraftLinkSweep *>(job))) {
  case LINKS_SU2:
    return sweepInForm<task, LINKS_SU2>(job);
  case LINKS_SU3:
    return sweepInForm<task, LINKS_SU3>(job);
  default:
    return sweepInForm<task, LINKS_OF_ANY_ORDER>(job);
  }
}

bool isWhole(const GraftBox &box)
{
  return std::equal(box.extents, box.extents + GRAFT_DIRECTIONS, box.global_extents);
}

// Each has as many resident blocks as leave a thread the registers for its matrices.
GraftStatus force(const GraftForceJob *job)
{
  const LinkForm form = FormOf(&job->sweep);

  if (form == LINKS_SU3 && job->sweep.is_regular && isWhole(job->sweep.box)) return forceInTiles<LINKS_SU3, true, 5, 3>(*job);
  if (form == LINKS_SU3) return forceInTiles<LINKS_SU3, false, 5, 3>(*job);
  if (form == LINKS_SU2) return forceInTiles<LINKS_SU2, false, 6, 2>(*job);
  if (form == LINKS_OF_ORDER_3) return forceInTiles<LINKS_OF_ORDER_3, false, 5, 2>(*job);
  return sweepInForm<Force, LINKS_OF_ANY_ORDER>(job);
}

} // namespace

GraftUpdateOps updateOps = {
    .force          = force,
    .drift          = sweepByForm<Drift>,
    .project        = sweepByForm<Project>,
    .heat           = sweepByForm<Heat>,
    .draw_momenta   = onSites<DrawMomenta>,
    .strength_terms = onSites<StrengthTerms>,
};

} // namespace graft
