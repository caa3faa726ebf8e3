/* Energy densities, the topological charge and t0. */
#include "lattice/flow/flow.h"

static PetscErrorCode MeasureClover(GraftFlowFields *fields, const GraftFieldShape *shape, GraftFlowMeasurement *found)
{
  MPI_Comm              comm   = PetscObjectComm((PetscObject)fields->links);
  GraftFieldStrengthJob job    = {.box = *GraftLatticeBox(shape->lattice)};
  const int             sites  = GraftBoxCount(&job.box, GRAFT_ALL);
  GraftFieldShape       planes = *shape;

  PetscFunctionBegin;
  planes.kind      = GRAFT_FIELD_CLOVER_FORCE;
  planes.dimension = shape->colors;
  if (!fields->leaves) PetscCall(GraftFieldCreateWithShape(&planes, shape->device->name, &fields->leaves));
  PetscCall(GraftGaugeCloverLeaves(fields->links, fields->leaves));
  GraftScopeBegin(scope, shape->device, "GraftFlowMeasure");
  GraftCallAgreed(comm, GraftScopeNew(&scope, 2 * (size_t)sites, &job.actions));
  job.charges = job.actions + sites;
  PetscCall(GraftFieldOpen(&scope, fields->leaves, GRAFT_ALL, GRAFT_READ, &job.leaves));
  GraftCallDevice(scope.device, update->strength_terms, &job);
  PetscCall(GraftSumOverSites(&scope, shape->lattice, job.actions, &found->clover_action));
  PetscCall(GraftSumOverSites(&scope, shape->lattice, job.charges, &found->charge));
  PetscCall(GraftScopeEnd(&scope));
  found->charge /= 4 * PETSC_PI * PETSC_PI;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* t^2 E is nearly straight around t0. */
static void FindCrossing(PetscReal reference, PetscReal before, PetscReal density_before, PetscReal now, PetscReal density, PetscReal *t0)
{
  const PetscReal low = before * before * density_before, high = now * now * density;

  if (isnan(*t0) && low < reference && high >= reference) *t0 = before + (now - before) * (reference - low) / (high - low);
}

static PetscErrorCode MeasureAnew(GraftFlow flow)
{
  const GraftFieldShape *shape;
  GraftFlowMeasurement   now = {.time = GraftFlowTime(flow)}, last = {0};
  PetscReal              plaquette;

  PetscFunctionBegin;
  PetscCall(GraftUpdateGetShape(flow->fields.links, &shape));
  const PetscReal volume = GraftLatticeVolume(shape->lattice), n = shape->colors;
  const PetscReal reference = flow->reference > 0 ? flow->reference : 0.1125 * (n * n - 1) / n;

  PetscCall(GraftGaugePlaquette(flow->fields.links, &plaquette));
  PetscCall(MeasureClover(&flow->fields, shape, &now));
  now.plaquette_density = 2 * n * GRAFT_PLANES * (1 - plaquette);
  now.plaquette_action  = now.plaquette_density * volume;
  now.clover_density    = now.clover_action / volume;
  if (flow->measurements > 0) last = flow->history[flow->measurements - 1];
  GraftCallAgreed(PetscObjectComm((PetscObject)flow), GraftFlowRecord(flow, &now));
  FindCrossing(reference, last.time, last.clover_density, now.time, now.clover_density, &flow->t0_of_clover);
  FindCrossing(reference, last.time, last.plaquette_density, now.time, now.plaquette_density, &flow->t0_of_plaquette);
  flow->is_measured = true;
  if (flow->monitor) PetscCall(flow->monitor(flow, &now, flow->context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowMeasure - Measures the links at the time reached, unless that has been done, and gives the result if it is wanted.

  Collective

  Note:
  The bits do not depend on how the lattice is split.
@*/
PetscErrorCode GraftFlowMeasure(GraftFlow flow, GraftFlowMeasurement *measurement)
{
  PetscFunctionBegin;
  PetscCall(GraftFlowCheckReady(flow));
  if (!flow->is_measured) PetscCall(MeasureAnew(flow));
  if (measurement) *measurement = flow->history[flow->measurements - 1];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowGetT0 - Gives the time at which t^2 E first reached the reference value, for each energy density E.

  Not Collective

  Note:
  It is interpolated linearly between two measurements, and is NaN until one has passed it. Either pointer may be NULL.
@*/
PetscErrorCode GraftFlowGetT0(GraftFlow flow, PetscReal *of_clover, PetscReal *of_plaquette)
{
  PetscFunctionBegin;
  PetscCall(GraftFlowCheckReady(flow));
  if (of_clover) *of_clover = flow->t0_of_clover;
  if (of_plaquette) *of_plaquette = flow->t0_of_plaquette;
  PetscFunctionReturn(PETSC_SUCCESS);
}
