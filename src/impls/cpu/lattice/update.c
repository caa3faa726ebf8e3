/* The cpu device's table for changing gauge links. It rounds as a GPU does, since overrelaxation would amplify any difference. */
#define GRAFT_MULTIPLY_ADD fma

#include "impls/cpu/lattice/sites.h"
#include "impls/lattice/update_heat.h"
#include "impls/lattice/update_motion.h"
#include "impls/lattice/update_strength.h"

/* Makes a site kernel of one for links. Those of order 3 that are not in the group take the general path. */
#define BY_FORM(task) \
  GRAFT_FUSING static void task##AtSite(const void *job, size_t item) \
  { \
    const LinkForm form = FormOf(job); \
\
    if (form == LINKS_SU2) GRAFT_ON_LINKS_OF_SITE(task, LINKS_SU2, job, item); \
    else if (form == LINKS_SU3) GRAFT_ON_LINKS_OF_SITE(task, LINKS_SU3, job, item); \
    else GRAFT_ON_LINKS_OF_SITE(task, LINKS_OF_ANY_ORDER, job, item); \
  }

BY_FORM(Force)
BY_FORM(Drift)
BY_FORM(Project)
BY_FORM(Heat)

GRAFT_FUSING static void StrengthAtSite(const void *job, size_t item)
{
  StrengthTerms(job, item);
}

/* `products` is about the number of matrix products for a link. */
static GraftStatus Sweep(GraftItemTask *task, const GraftLinkSweep *sweep, size_t products)
{
  return GraftCpuForEach(task, sweep, GraftBoxCount(&sweep->box, sweep->subset),
                         products * sweep->directions * sweep->links.length * sweep->links.columns);
}

static GraftStatus Force_CPU(const GraftForceJob *job)
{
  return Sweep(ForceAtSite, &job->sweep, 13);
}

static GraftStatus Drift_CPU(const GraftDriftJob *job)
{
  return Sweep(DriftAtSite, &job->sweep, 4);
}

static GraftStatus Project_CPU(const GraftLinkSweep *sweep)
{
  return Sweep(ProjectAtSite, sweep, 1);
}

static GraftStatus Heat_CPU(const GraftHeatJob *job)
{
  return Sweep(HeatAtSite, &job->sweep, 20);
}

static GraftStatus DrawMomenta_CPU(const GraftMomentaJob *job)
{
  return GraftCpuForEach(DrawMomenta, job, GraftBoxCount(&job->box, GRAFT_ALL), (size_t)64 * job->momenta.length);
}

static GraftStatus StrengthTerms_CPU(const GraftFieldStrengthJob *job)
{
  return GraftCpuForEach(StrengthAtSite, job, GraftBoxCount(&job->box, GRAFT_ALL), NumbersOfSite(&job->leaves));
}

const GraftUpdateOps graft_cpu_update = {
    .force          = Force_CPU,
    .drift          = Drift_CPU,
    .project        = Project_CPU,
    .heat           = Heat_CPU,
    .draw_momenta   = DrawMomenta_CPU,
    .strength_terms = StrengthTerms_CPU,
};
