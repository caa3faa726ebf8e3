/* The heat bath with overrelaxation. Links of one direction and parity share no plaquette, so they change together. */
#include "lattice/update/sweep.h"

static PetscErrorCode HeatPart(GraftField links, GraftHeatJob job, int mu, GraftSubset parity, GraftField *staples)
{
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(links, GRAFT_ALL, &shape));
  GraftScopeBegin(scope, shape->device, "GraftGaugeHeatBath");
  PetscCall(GraftSweepBegin(&scope, links, true, staples, &job.sweep));
  job.sweep.subset     = parity;
  job.sweep.first_mu   = mu;
  job.sweep.directions = 1;
  job.stream           = GRAFT_STREAM_OF_HEAT_BATH + mu;
  PetscCall(GraftFieldHaloBegin(links));
  PetscCall(GraftFieldHaloEnd(links));
  PetscCall(GraftFieldOpen(&scope, links, GRAFT_ALL, GRAFT_UPDATE, &job.sweep.links));
  GraftCallDevice(scope.device, update->heat, &job);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(GraftLogProducts(shape, 15.0 * GraftBoxCount(&job.sweep.box, parity)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Sweep(GraftField links, GraftHeatJob job, PetscInt sweeps)
{
  GraftAutoField staples = NULL;

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(graft_update_events.heat, links, 0, 0, 0));
  for (PetscInt sweep = 0; sweep < sweeps; sweep++) {
    for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
      PetscCall(HeatPart(links, job, mu, GRAFT_EVEN, &staples));
      PetscCall(HeatPart(links, job, mu, GRAFT_ODD, &staples));
    }
  }
  PetscCall(PetscLogEventEnd(graft_update_events.heat, links, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetEvenShape(GraftField links, const GraftFieldShape **shape)
{
  PetscFunctionBegin;
  PetscCall(GraftUpdateGetShape(links, shape));
  const int *extents = GraftLatticeBox((*shape)->lattice)->global_extents;

  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    PetscCheck(extents[mu] % 2 == 0, PetscObjectComm((PetscObject)links), PETSC_ERR_SUP,
               "The heat bath and overrelaxation need four even extents, but that in %c is %d", GraftDirectionName(mu), extents[mu]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeHeatBath - Draws every link anew, given the others, for the action beta sum (1 - Re tr P / N).

  Collective

  Note:
  The links must be doubles in SU(N), on a lattice with four even extents. The numbers drawn depend only on the seed, the update and the
  global site, so give each call another update.
@*/
PetscErrorCode GraftGaugeHeatBath(GraftField links, PetscReal beta, PetscInt64 seed, PetscInt64 update)
{
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  PetscCall(GetEvenShape(links, &shape));
  PetscCheck(beta >= 0 && isfinite(beta), PetscObjectComm((PetscObject)links), PETSC_ERR_ARG_OUTOFRANGE,
             "The heat bath needs a finite beta that is not negative, not %g", (double)beta);
  PetscCall(Sweep(links, (GraftHeatJob){.coupling = beta / shape->colors, .seed = GraftSeedOfUpdate((GraftDraw){seed, update})}, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeOverrelax - Sweeps over the links, and moves each far without changing the plaquette.

  Collective

  Note:
  It asks the same of the links as `GraftGaugeHeatBath()`.
@*/
PetscErrorCode GraftGaugeOverrelax(GraftField links, PetscInt sweeps)
{
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  PetscCall(GetEvenShape(links, &shape));
  PetscCheck(sweeps >= 0, PetscObjectComm((PetscObject)links), PETSC_ERR_ARG_OUTOFRANGE,
             "The number of overrelaxation sweeps must not be negative: %" PetscInt_FMT, sweeps);
  PetscCall(Sweep(links, (GraftHeatJob){.overrelaxes = true}, sweeps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Devices differ in the last bit of the heat bath's logarithms and cosines. It comes last, so that no other sweep amplifies that. */
PetscErrorCode GraftLinksHeatBath(GraftField links, PetscReal beta, PetscInt overrelaxations, GraftDraw draw)
{
  PetscFunctionBegin;
  PetscCall(GraftGaugeOverrelax(links, overrelaxations));
  PetscCall(GraftGaugeHeatBath(links, beta, draw.seed, draw.update));
  PetscFunctionReturn(PETSC_SUCCESS);
}
