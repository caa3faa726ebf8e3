/* The cpu device's table for representations and fermion forces. */
#include "impls/cpu/lattice/sites.h"
#include "impls/lattice/clover_force.h"
#include "impls/lattice/hop_force.h"
#include "impls/lattice/representation.h"

BY_ORDER(HopLoops, GraftFermionJob, links)
BY_ORDER(AddCloverLoops, GraftFermionJob, links)

static GraftStatus Represent_CPU(const GraftRepresentJob *job)
{
  return GraftCpuForEach(RepresentLinks, job, GraftBoxCount(&job->box, GRAFT_ALL), (size_t)GRAFT_DIRECTIONS * job->represented.length);
}

static GraftStatus MultiplyGamma5_CPU(const GraftChiralityJob *job)
{
  return GraftCpuForEach(MultiplyGamma5, job, GraftBoxCount(&job->box, job->subset), job->spinor.length);
}

/* The work at a site is that of passing over some matrices. */
static GraftStatus OnSites(GraftItemTask *kernel, const GraftFermionJob *job, size_t matrices)
{
  return GraftCpuForEach(kernel, job, GraftBoxCount(&job->box, GRAFT_ALL), matrices * job->links.length);
}

static GraftStatus HopLoops_CPU(const GraftFermionJob *job)
{
  return OnSites(HopLoopsOfAnyOrder, job, (size_t)GRAFT_DIRECTIONS * GRAFT_SPINS);
}

static GraftStatus SpinorWeights_CPU(const GraftFermionJob *job)
{
  return OnSites(SpinorWeights, job, GRAFT_PLANES);
}

static GraftStatus DeterminantTerms_CPU(const GraftFermionJob *job)
{
  return OnSites(DeterminantTerm, job, 1);
}

static GraftStatus DeterminantWeights_CPU(const GraftFermionJob *job)
{
  return OnSites(DeterminantWeights, job, (size_t)GRAFT_PLANES * job->links.columns);
}

static GraftStatus AddCloverLoops_CPU(const GraftFermionJob *job)
{
  return OnSites(AddCloverLoopsOfAnyOrder, job, (size_t)GRAFT_DIRECTIONS * GRAFT_PLANES * job->links.columns);
}

static GraftStatus Kick_CPU(const GraftLoopsJob *job)
{
  return GraftCpuForEach(KickByLoops, job, GraftBoxCount(&job->box, GRAFT_ALL), (size_t)GRAFT_DIRECTIONS * job->loops.length);
}

const GraftFermionOps graft_cpu_fermion = {
    .represent           = Represent_CPU,
    .multiply_gamma5     = MultiplyGamma5_CPU,
    .hop_loops           = HopLoops_CPU,
    .spinor_weights      = SpinorWeights_CPU,
    .determinant_terms   = DeterminantTerms_CPU,
    .determinant_weights = DeterminantWeights_CPU,
    .add_clover_loops    = AddCloverLoops_CPU,
    .kick                = Kick_CPU,
};
