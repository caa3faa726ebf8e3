// The table for Dirac operators.
#include "impls/gpu/lattice/dirac.hpp"
#include "impls/gpu/slots.hpp"
#include "impls/lattice/dirac_setup.h"

GraftDiracOps graft::diracOps = {
    .hop_single     = hopSingle,
    .hop_double     = hopDouble,
    .make_clover    = [](const GraftCloverJob *job) { return forEach<MakeClover>(job, GraftBoxCount(&job->box, GRAFT_ALL)); },
    .factor_clover  = [](const GraftCloverFactorJob *job) { return forEach<FactorClover>(job, GraftBoxCount(&job->box, job->parity)); },
    .compress_links = [](const GraftCompressJob *job) { return forEach<CompressLinks>(job, GraftBoxCount(&job->box, GRAFT_ALL)); },
};
