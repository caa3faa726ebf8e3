/* graft gauge generate: averages over the updates that follow thermalisation. */
#include "generate.h"

static const PetscReal lowAcceptance = 0.3;

static PetscErrorCode GetSeries(GraftSampler sampler, const Plan *plan, GraftHistory quantity, PetscInt *count, const PetscReal *values[])
{
  PetscInt updates;

  PetscFunctionBegin;
  PetscCall(GraftSamplerGetHistory(sampler, quantity, &updates, values));
  *count = (PetscInt)PetscMax(updates - plan->thermalize, 0);
  if (*count) *values += plan->thermalize;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReportPlaquette(GraftSampler sampler, const Plan *plan)
{
  const PetscReal *values;
  PetscReal        mean, error, tau;
  PetscInt         count = 0;
  PetscBool        isReliable;

  PetscFunctionBegin;
  PetscCall(GetSeries(sampler, plan, GRAFT_HISTORY_PLAQUETTE, &count, &values));
  PetscCall(GraftSeriesMean(count, values, &mean, &error, &tau, &isReliable));
  ReportInteger("updates", count);
  ReportMeasurement("plaquette", mean);
  ReportReal("plaquette_error", error);
  ReportReal("plaquette_tau", tau);
  if (count && !isReliable)
    Note("warning: %" PetscInt_FMT " updates are too few to tell the error, which may be larger than it seems", count);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReportTrajectories(GraftSampler sampler, const Plan *plan)
{
  const PetscReal *values;
  PetscReal       *weights, mean, error;
  PetscInt         count = 0;

  PetscFunctionBegin;
  PetscCall(GetSeries(sampler, plan, GRAFT_HISTORY_ACCEPTED, &count, &values));
  PetscCall(GraftSeriesMean(count, values, &mean, &error, NULL, NULL));
  ReportReal("acceptance", mean);
  if (mean < lowAcceptance) Note("warning: only %.0f%% of the trajectories were accepted: raise -thermalize or -md_steps", 100 * mean);

  PetscCall(GetSeries(sampler, plan, GRAFT_HISTORY_DELTA_H, &count, &values));
  PetscCall(PetscMalloc1(count, &weights));
  for (PetscInt k = 0; k < count; k++) weights[k] = exp(-values[k]);
  PetscCall(GraftSeriesMean(count, weights, &mean, &error, NULL, NULL));
  PetscCall(PetscFree(weights));
  ReportReal("exp_minus_dh", mean);
  ReportReal("exp_minus_dh_error", error);

  PetscCall(GraftSamplerGetHistory(sampler, GRAFT_HISTORY_STEPS, &count, &values));
  if (count) ReportInteger("md_steps", (PetscInt64)values[count - 1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReportChain(GraftSampler sampler, const Plan *plan, GraftField links)
{
  GraftDeviceType device;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetDevice(links, &device));
  ReportText("device", device);
  PetscCall(ReportPlaquette(sampler, plan));
  if (plan->algorithm == GRAFT_HMC) PetscCall(ReportTrajectories(sampler, plan));
  PetscFunctionReturn(PETSC_SUCCESS);
}
