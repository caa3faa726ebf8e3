/* What is measured site by site: plaquettes, clover leaves, link traces and norms. */
#include "lattice/gauge/links.h"

/* The mean of Re tr / order, over the plaquettes or over the links. */
static PetscErrorCode AverageTraces(GraftField links, const char name[], bool of_plaquettes, PetscReal *mean)
{
  const GraftFieldShape *shape;
  PetscReal              sum;

  PetscFunctionBegin;
  PetscCall(GraftLinksGetShape(links, &shape));
  GraftCheckPointer(mean);
  GraftTermsJob job   = {.box = *GraftLatticeBox(shape->lattice)};
  const int     sites = GraftBoxCount(&job.box, GRAFT_ALL), traces = of_plaquettes ? GRAFT_PLANES : GRAFT_DIRECTIONS;

  PetscCall(PetscLogEventBegin(graft_gauge_events.average, links, 0, 0, 0));
  GraftScopeBegin(scope, shape->device, name);
  GraftCallAgreed(PetscObjectComm((PetscObject)links), GraftScopeNew(&scope, sites, &job.terms));
  if (of_plaquettes) {
    PetscCall(GraftFieldOpenWithHalo(&scope, links, &job.field));
    GraftCallDevice(scope.device, gauge->plaquette_terms, &job);
    PetscCall(GraftLogProducts(shape, 2.0 * traces * sites));
  } else {
    PetscCall(GraftFieldOpen(&scope, links, GRAFT_ALL, GRAFT_READ, &job.field));
    GraftCallDevice(scope.device, gauge->trace_terms, &job);
    PetscCall(PetscLogFlops(1.0 * traces * sites * shape->arrays.columns));
  }
  PetscCall(GraftSumOverSites(&scope, shape->lattice, job.terms, &sum));
  PetscCall(GraftScopeEnd(&scope));
  *mean = sum / (GraftLatticeVolume(shape->lattice) * traces * shape->arrays.columns);
  PetscCall(PetscLogEventEnd(graft_gauge_events.average, links, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugePlaquette - Gives the mean of Re tr P / n over all plaquettes P of a field of links of order n.

  Collective

  Note:
  All six planes count, also those with a direction of extent 1. The bits do not depend on how the lattice is split.
@*/
PetscErrorCode GraftGaugePlaquette(GraftField links, PetscReal *mean)
{
  PetscFunctionBegin;
  PetscCall(AverageTraces(links, "GraftGaugePlaquette", true, mean));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeLinkTrace - Gives the mean of Re tr U / n over all links U of order n.

  Collective

  Note:
  The bits do not depend on how the lattice is split.
@*/
PetscErrorCode GraftGaugeLinkTrace(GraftField links, PetscReal *mean)
{
  PetscFunctionBegin;
  PetscCall(AverageTraces(links, "GraftGaugeLinkTrace", false, mean));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftGaugeCloverLeaves(GraftField links, GraftField leaves)
{
  const GraftFieldShape *shape, *of_leaves;

  PetscFunctionBegin;
  PetscCall(GraftLinksGetShape(links, &shape));
  PetscCall(GraftFieldGetShape(leaves, GRAFT_ALL, &of_leaves));
  PetscCall(GraftCheckTogether(shape, of_leaves));
  const int      order = shape->arrays.columns;
  GraftLeavesJob job   = {.box = *GraftLatticeBox(shape->lattice)};

  PetscCheck(of_leaves->arrays.elements == GRAFT_PLANES && of_leaves->arrays.length == order * order && of_leaves->arrays.is_complex,
             PetscObjectComm((PetscObject)links), PETSC_ERR_ARG_INCOMP, "Clover leaves need six complex matrices of order %d a site",
             order);
  PetscCall(PetscLogEventBegin(graft_gauge_events.leaves, links, leaves, 0, 0));
  GraftScopeBegin(scope, shape->device, "GraftGaugeCloverLeaves");
  PetscCall(GraftFieldOpenWithHalo(&scope, links, &job.links));
  PetscCall(GraftFieldOpen(&scope, leaves, GRAFT_ALL, GRAFT_WRITE, &job.leaves));
  job.leaves.columns = order; /* a user's elements have no rows */
  GraftCallDevice(scope.device, gauge->clover_leaves, &job);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(GraftLogProducts(shape, 12.0 * GRAFT_PLANES * GraftBoxCount(&job.box, GRAFT_ALL)));
  PetscCall(PetscLogEventEnd(graft_gauge_events.leaves, links, leaves, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each slice is summed by itself, so a tiny one keeps its relative accuracy. */
PetscErrorCode GraftFieldAddSliceNorms(GraftField x, PetscReal sums[])
{
  enum { TIME = GRAFT_DIRECTIONS - 1 };
  const GraftFieldShape *shape;
  PetscReal             *norms;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(x, GRAFT_ALL, &shape));
  GraftCheckPointer(sums);
  GraftTermsJob job    = {.box = *GraftLatticeBox(shape->lattice)};
  const int     slices = job.box.global_extents[TIME], sites = GraftBoxCount(&job.box, GRAFT_ALL);

  GraftScopeBegin(scope, shape->device, "GraftFieldAddSliceNorms");
  PetscCall(GraftScopeNewHost(&scope, slices, &norms));
  PetscCall(PetscArrayzero(norms, slices));
  GraftCallAgreed(PetscObjectComm((PetscObject)x), GraftScopeNew(&scope, sites, &job.terms));
  PetscCall(GraftFieldOpen(&scope, x, GRAFT_ALL, GRAFT_READ, &job.field));
  GraftCallDevice(scope.device, gauge->norm_terms, &job);
  for (int t = 0; t < job.box.extents[TIME] && sites > 0; t++) {
    const size_t of_slice = sites / job.box.extents[TIME];

    PetscCall(GraftSumTerms(&scope, of_slice, job.terms + t * of_slice, &norms[job.box.origin[TIME] + t]));
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, norms, slices, MPIU_REAL, MPI_SUM, PetscObjectComm((PetscObject)x)));
  for (int t = 0; t < slices; t++) sums[t] += norms[t];
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(PetscLogFlops(2.0 * sites * (shape->arrays.elements * shape->arrays.length << shape->arrays.is_complex)));
  PetscFunctionReturn(PETSC_SUCCESS);
}
