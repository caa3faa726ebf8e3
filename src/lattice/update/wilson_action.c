/* Wilson's gauge action, as a term of molecular dynamics. */
#include "lattice/update/sweep.h"

typedef struct {
  struct _n_GraftAction base;
  GraftField            links;
  PetscReal             beta;
} WilsonAction;

/*@C
  GraftGaugeAddForce - Adds the force of the action beta sum (1 - Re tr P / N) to a field of algebra vectors.

  Collective

  Note:
  Component a is minus the derivative with respect to w, where the link U becomes exp(i w T_a) U with T_a of `GraftGenerator()`. Both fields
  must hold doubles, and the links must lie in SU(N).
@*/
PetscErrorCode GraftGaugeAddForce(GraftField links, PetscReal beta, GraftField momenta)
{
  const GraftFieldShape *shape;
  GraftAutoField         staples = NULL;

  PetscFunctionBegin;
  PetscCall(GraftUpdateGetShape(links, &shape));
  const GraftForceUse use = {.carry = 1, .weight = beta / shape->colors, .keeps = true, .in_group = true};

  PetscCall(GraftLinksApplyForce(links, use, momenta, NULL, &staples));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Evaluate(GraftAction action, PetscReal *value)
{
  const WilsonAction *wilson = (WilsonAction *)action;
  GraftLattice        lattice;
  PetscReal           plaquette;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetLattice(wilson->links, &lattice));
  PetscCall(GraftGaugePlaquette(wilson->links, &plaquette));
  *value = wilson->beta * GRAFT_PLANES * GraftLatticeVolume(lattice) * (1 - plaquette);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Refresh(GraftAction action, PETSC_UNUSED GraftDraw draw, PetscReal *value)
{
  return Evaluate(action, value);
}

static PetscErrorCode Kick(GraftAction action, PetscReal step, GraftField momenta)
{
  const WilsonAction *wilson = (WilsonAction *)action;

  return GraftGaugeAddForce(wilson->links, step * wilson->beta, momenta);
}

static PetscErrorCode Destroy(GraftAction action)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldDestroy(&((WilsonAction *)action)->links));
  PetscCall(PetscFree(action));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftActionCreateGauge(GraftField links, PetscReal beta, GraftAction *action)
{
  static const GraftActionOps ops = {.refresh = Refresh, .evaluate = Evaluate, .kick = Kick, .destroy = Destroy};
  const GraftFieldShape      *shape;
  WilsonAction               *wilson;

  PetscFunctionBegin;
  PetscCall(GraftUpdateGetShape(links, &shape));
  PetscCheck(isfinite(beta), PetscObjectComm((PetscObject)links), PETSC_ERR_ARG_OUTOFRANGE, "Beta must be finite, not %g", (double)beta);
  PetscCall(PetscNew(&wilson));
  PetscCall(PetscObjectReference((PetscObject)links));
  *wilson = (WilsonAction){.base = {.ops = &ops, .name = "gauge"}, .links = links, .beta = beta};
  *action = &wilson->base;
  PetscFunctionReturn(PETSC_SUCCESS);
}
