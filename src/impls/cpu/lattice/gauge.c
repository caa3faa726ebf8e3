/* The cpu device's table for gauge fields. */
#include "impls/cpu/lattice/sites.h"
#include "impls/lattice/gauge_group.h"
#include "impls/lattice/gauge_loops.h"

BY_ORDER(PlaquetteTerm, GraftTermsJob, field)
BY_ORDER(CloverLeaves, GraftLeavesJob, links)

/* For kernels that multiply matrices. */
static size_t ProductsOfSite(const GraftFieldArrays *field)
{
  return NumbersOfSite(field) * field->columns;
}

static GraftStatus SetUnit_CPU(const GraftStartJob *job)
{
  return GraftCpuForEach(SetUnit, job, GraftBoxCount(&job->box, GRAFT_ALL), NumbersOfSite(&job->matrices));
}

static GraftStatus SetRandom_CPU(const GraftStartJob *job)
{
  return GraftCpuForEach(SetRandom, job, GraftBoxCount(&job->box, GRAFT_ALL), ProductsOfSite(&job->matrices));
}

static GraftStatus TransformLinks_CPU(const GraftTransformJob *job)
{
  return GraftCpuForEach(TransformLinks, job, GraftBoxCount(&job->box, job->subset), ProductsOfSite(&job->field));
}

static GraftStatus TransformVectors_CPU(const GraftTransformJob *job)
{
  return GraftCpuForEach(TransformVectors, job, GraftBoxCount(&job->box, job->subset), ProductsOfSite(&job->field));
}

static GraftStatus PlaquetteTerms_CPU(const GraftTermsJob *job)
{
  return GraftCpuForEach(PlaquetteTermOfAnyOrder, job, GraftBoxCount(&job->box, GRAFT_ALL), GRAFT_PLANES * ProductsOfSite(&job->field));
}

static GraftStatus TraceTerms_CPU(const GraftTermsJob *job)
{
  return GraftCpuForEach(TraceTerm, job, GraftBoxCount(&job->box, GRAFT_ALL), NumbersOfSite(&job->field));
}

static GraftStatus NormTerms_CPU(const GraftTermsJob *job)
{
  return GraftCpuForEach(NormTerm, job, GraftBoxCount(&job->box, GRAFT_ALL), NumbersOfSite(&job->field));
}

static GraftStatus CloverLeaves_CPU(const GraftLeavesJob *job)
{
  return GraftCpuForEach(CloverLeavesOfAnyOrder, job, GraftBoxCount(&job->box, GRAFT_ALL), GRAFT_PLANES * ProductsOfSite(&job->leaves));
}

static GraftStatus MultiplyLines_CPU(const GraftLinesJob *job)
{
  return GraftCpuForEach(MultiplyLine, job, job->lines, job->box.extents[job->mu] * NumbersOfSite(&job->links));
}

static GraftStatus JoinLines_CPU(const GraftLinesJob *job)
{
  return GraftCpuForEach(JoinLine, job, job->lines, NumbersOfSite(&job->links));
}

static GraftStatus TraceLines_CPU(const GraftLinesJob *job)
{
  return GraftCpuForEach(TraceLine, job, job->lines, job->links.columns);
}

const GraftGaugeOps graft_cpu_gauge = {
    .set_unit          = SetUnit_CPU,
    .set_random        = SetRandom_CPU,
    .transform_links   = TransformLinks_CPU,
    .transform_vectors = TransformVectors_CPU,
    .plaquette_terms   = PlaquetteTerms_CPU,
    .trace_terms       = TraceTerms_CPU,
    .norm_terms        = NormTerms_CPU,
    .clover_leaves     = CloverLeaves_CPU,
    .multiply_lines    = MultiplyLines_CPU,
    .join_lines        = JoinLines_CPU,
    .trace_lines       = TraceLines_CPU,
};
