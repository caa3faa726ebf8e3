/* Steps of the flow, by Luescher's Runge-Kutta scheme of third order (2010). */
#include "lattice/flow/flow.h"

enum { STAGES = 3 };

/* Stage k multiplies by exp(X), where X = carries[k] X + weights[k] Z. */
static const PetscReal carries[STAGES] = {0, -17.0 / 9, -1}, weights[STAGES] = {1.0 / 4, 8.0 / 9, 3.0 / 4};

/* A stage reads its neighbours' old links, so it writes to another field. The last writes to the user's. */
static PetscErrorCode Step(GraftFlow flow)
{
  GraftFlowFields *fields           = &flow->fields;
  const GraftField path[STAGES + 1] = {fields->links, fields->stages[0], fields->stages[1], fields->links};

  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(graft_update_events.flow, flow, 0, 0, 0));
  for (int k = 0; k < STAGES; k++) {
    const GraftForceUse use = {
        .carry = carries[k], .weight = 2 * weights[k] * flow->step_size, .keeps = k + 1 < STAGES, .in_group = flow->in_group};

    PetscCall(GraftLinksApplyForce(path[k], use, fields->exponent, path[k + 1], &fields->staples));
  }
  flow->steps++;
  flow->is_measured = false;
  PetscCall(PetscLogEventEnd(graft_update_events.flow, flow, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeSteps(GraftFlow flow, PetscInt steps, bool measures)
{
  PetscFunctionBegin;
  PetscCall(GraftFlowCheckReady(flow));
  PetscCheck(steps >= 0, PetscObjectComm((PetscObject)flow), PETSC_ERR_ARG_OUTOFRANGE,
             "The number of steps must not be negative: %" PetscInt_FMT, steps);
  if (measures) PetscCall(GraftFlowMeasure(flow, NULL));
  for (PetscInt k = 0; k < steps; k++) {
    PetscCall(Step(flow));
    if (measures) PetscCall(GraftFlowMeasure(flow, NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowAdvance - Takes some steps without measuring.

  Collective
@*/
PetscErrorCode GraftFlowAdvance(GraftFlow flow, PetscInt steps)
{
  return TakeSteps(flow, steps, false);
}

/*@C
  GraftFlowRun - Takes some steps, and measures before the first and after each.

  Collective
@*/
PetscErrorCode GraftFlowRun(GraftFlow flow, PetscInt steps)
{
  return TakeSteps(flow, steps, true);
}
