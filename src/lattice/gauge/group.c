/* Fields of group elements: unit and random ones, and gauge transformations. */
#include "lattice/gauge/links.h"
#include "lattice/streams.h"

static PetscErrorCode SetMatrices(GraftField field, const char name[], bool random, PetscInt64 seed)
{
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(field, GRAFT_ALL, &shape));
  const bool     is_links = GraftKindIsLinks(shape->kind);
  const uint32_t stream   = is_links ? GRAFT_STREAM_OF_LINKS : GRAFT_STREAM_OF_TRANSFORMATIONS;
  GraftStartJob  job      = {.box = *GraftLatticeBox(shape->lattice), .seed = (uint64_t)seed, .stream = stream};

  PetscCheck(is_links || shape->kind == GRAFT_FIELD_TRANSFORMATION, PetscObjectComm((PetscObject)field), PETSC_ERR_ARG_WRONG,
             "%s() needs a field of links or a gauge transformation", name);
  PetscCall(PetscLogEventBegin(graft_gauge_events.set, field, 0, 0, 0));
  GraftScopeBegin(scope, shape->device, name);
  PetscCall(GraftFieldOpen(&scope, field, GRAFT_ALL, GRAFT_WRITE, &job.matrices));
  if (random) GraftCallDevice(scope.device, gauge->set_random, &job);
  else GraftCallDevice(scope.device, gauge->set_unit, &job);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(PetscLogEventEnd(graft_gauge_events.set, field, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeSetUnit - Makes every matrix of a field of links, or of a gauge transformation, the unit matrix.

  Logically Collective
@*/
PetscErrorCode GraftGaugeSetUnit(GraftField field)
{
  PetscFunctionBegin;
  PetscCall(SetMatrices(field, "GraftGaugeSetUnit", false, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeSetRandom - Draws every matrix of a field of links, or of a gauge transformation, uniformly from a group.

  Logically Collective

  Note:
  The group is SU(n) for complex matrices of order n, except that those of order 1 are phases in U(1). For real ones it is SO(n).
  A seed gives the same bits on any number of ranks, and the same matrices to rounding on any device and in either precision.
@*/
PetscErrorCode GraftGaugeSetRandom(GraftField field, PetscInt64 seed)
{
  PetscFunctionBegin;
  PetscCall(SetMatrices(field, "GraftGaugeSetRandom", true, seed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckTransformable(const GraftFieldShape *g, const GraftFieldShape *field)
{
  MPI_Comm   comm       = PetscObjectComm((PetscObject)g->lattice);
  const bool is_vectors = field->kind == GRAFT_FIELD_SPINOR || field->kind == GRAFT_FIELD_COLOR_VECTOR;

  PetscFunctionBegin;
  PetscCheck(g->kind == GRAFT_FIELD_TRANSFORMATION, comm, PETSC_ERR_ARG_WRONG, "The first field must be a gauge transformation");
  PetscCheck(is_vectors || field->kind == GRAFT_FIELD_GAUGE || field->kind == GRAFT_FIELD_FERMION_LINKS, comm, PETSC_ERR_ARG_WRONG,
             "A gauge transformation acts only on complex links, spinors and colour vectors");
  PetscCall(GraftCheckTogether(g, field));
  PetscCheck(field->colors == g->colors, comm, PETSC_ERR_ARG_INCOMP, "The transformation has %d colours, but the field has %d", g->colors,
             field->colors);
  PetscCheck(field->kind == GRAFT_FIELD_GAUGE || field->dimension == g->colors, comm, PETSC_ERR_SUP,
             "Only fermions in the fundamental representation can be transformed: these have dimension %d, not %d", field->dimension,
             g->colors);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeTransform - Applies a gauge transformation to a field, in place.

  Collective

  Note:
  A link U_mu(x) becomes g(x) U_mu(x) g(x + mu)^+, and a spinor or colour vector psi(x) becomes g(x) psi(x). Fermion fields must be complex
  and in the fundamental representation. The field may hold one parity only, and the two may differ in precision.
@*/
PetscErrorCode GraftGaugeTransform(GraftField g, GraftField field)
{
  const GraftFieldShape *of_g, *shape;
  GraftTransformJob      job = {0};

  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(g, GRAFT_ALL, &of_g));
  PetscCall(GraftFieldGetSubset(field, &job.subset));
  PetscCall(GraftFieldGetShape(field, job.subset, &shape));
  PetscCall(CheckTransformable(of_g, shape));
  job.box                    = *GraftLatticeBox(shape->lattice);
  const PetscLogDouble sites = GraftBoxCount(&job.box, job.subset);

  PetscCall(PetscLogEventBegin(graft_gauge_events.transform, g, field, 0, 0));
  GraftScopeBegin(scope, shape->device, "GraftGaugeTransform");
  if (GraftKindIsLinks(shape->kind)) {
    PetscCall(GraftFieldOpenWithHalo(&scope, g, &job.g));
    PetscCall(GraftFieldOpen(&scope, field, job.subset, GRAFT_UPDATE, &job.field));
    GraftCallDevice(scope.device, gauge->transform_links, &job);
    PetscCall(GraftLogProducts(shape, 2 * GRAFT_DIRECTIONS * sites));
  } else {
    PetscCall(GraftFieldOpen(&scope, g, GRAFT_ALL, GRAFT_READ, &job.g));
    PetscCall(GraftFieldOpen(&scope, field, job.subset, GRAFT_UPDATE, &job.field));
    GraftCallDevice(scope.device, gauge->transform_vectors, &job);
    PetscCall(GraftLogProducts(shape, sites));
  }
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(PetscLogEventEnd(graft_gauge_events.transform, g, field, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}
