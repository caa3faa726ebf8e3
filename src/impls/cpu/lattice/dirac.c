/* The table for Dirac operators. */
#include "impls/cpu/lattice/dirac.h"
#include "impls/cpu/lattice/sites.h"
#include "impls/lattice/dirac_setup.h"

int GraftCpuLaneBytes(void)
{
#if defined(GRAFT_HAVE_WIDE_LANES)
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) return 64;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 32;
#endif
  return 16;
}

static GraftStatus HopSingle_CPU(const GraftHopJob *job)
{
  return GraftHopSingle_CPU(job, GraftCpuLaneBytes());
}

static GraftStatus HopDouble_CPU(const GraftHopJob *job)
{
  return GraftHopDouble_CPU(job, GraftCpuLaneBytes());
}

static GraftStatus MakeClover_CPU(const GraftCloverJob *job)
{
  return GraftCpuForEach(MakeClover, job, GraftBoxCount(&job->box, GRAFT_ALL), NumbersOfSite(&job->leaves));
}

static GraftStatus FactorClover_CPU(const GraftCloverFactorJob *job)
{
  return GraftCpuForEach(FactorClover, job, GraftBoxCount(&job->box, job->parity), NumbersOfSite(&job->factors));
}

static GraftStatus CompressLinks_CPU(const GraftCompressJob *job)
{
  return GraftCpuForEach(CompressLinks, job, GraftBoxCount(&job->box, GRAFT_ALL), NumbersOfSite(&job->links));
}

const GraftDiracOps graft_cpu_dirac = {
    .hop_single     = HopSingle_CPU,
    .hop_double     = HopDouble_CPU,
    .make_clover    = MakeClover_CPU,
    .factor_clover  = FactorClover_CPU,
    .compress_links = CompressLinks_CPU,
};
