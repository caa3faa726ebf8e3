/* How HMC thermalises. The steps of a trajectory follow from the history, and stay the same once thermalisation is over.

   Far from equilibrium the error in energy has one sign and grows with the volume, so the Metropolis test would reject everything.
   The first half of thermalisation therefore omits it, and adds steps only after an unstable trajectory. */
#include "lattice/update/sampler.h"

enum { LEAST_SAMPLES = 4, MOST_SAMPLES = 200 };

/* A little under 80%, since the steps are rounded up. */
static const PetscReal least_acceptance = 0.78;

static PetscInt UntestedUpdates(GraftSampler sampler)
{
  return sampler->settings.thermalization - sampler->settings.thermalization / 2;
}

bool GraftSamplerSkipsMetropolis(GraftSampler sampler)
{
  return sampler->updates < UntestedUpdates(sampler);
}

/* At equal acceptance the steps grow as the fourth root of the volume. This guess grows more slowly, as it need only be stable. */
static PetscInt GuessSteps(GraftSampler sampler)
{
  const PetscReal per_length = sampler->settings.integrator == GRAFT_OMELYAN ? 3 : 8;
  GraftLattice    lattice;

  (void)GraftFieldGetLattice(sampler->links, &lattice);
  const PetscReal growth = pow(fmax(GraftLatticeVolume(lattice), 256), 0.125);

  return (PetscInt)fmin(ceil(per_length * sampler->settings.length * growth), GRAFT_MOST_STEPS);
}

/* From the last third of the history, with each error scaled as the step squared. By detailed balance the acceptance is the mean of
   2 / (1 + exp |dH|), which a rare spike cannot dominate. */
static PetscReal PredictAcceptance(GraftSampler sampler, PetscInt steps)
{
  const PetscInt samples = PetscMin(sampler->updates, PetscClipInterval(sampler->updates / 3, LEAST_SAMPLES, MOST_SAMPLES));
  PetscReal      sum     = 0;

  for (PetscInt k = sampler->updates - samples; k < sampler->updates; k++) {
    const PetscReal ratio = sampler->history[GRAFT_HISTORY_STEPS][k] / (PetscReal)steps;

    sum += 1 - tanh(fabs(sampler->history[GRAFT_HISTORY_DELTA_H][k]) / 2 * ratio * ratio);
  }
  return sum / (PetscReal)samples;
}

PetscInt GraftSamplerChooseSteps(GraftSampler sampler)
{
  const PetscInt last = sampler->updates - 1;
  PetscInt       previous, most, steps;

  if (sampler->settings.steps != PETSC_DECIDE) return sampler->settings.steps;
  if (last < 0) return GuessSteps(sampler);
  previous = (PetscInt)sampler->history[GRAFT_HISTORY_STEPS][last];
  most     = PetscMin(2 * previous, GRAFT_MOST_STEPS);
  if (sampler->updates > sampler->settings.thermalization) return previous;
  if (GraftSamplerSkipsMetropolis(sampler)) return sampler->history[GRAFT_HISTORY_ACCEPTED][last] > 0 ? previous : most;
  steps = PetscMax(3 * previous / 4, 1);
  while (steps < most && PredictAcceptance(sampler, steps) < least_acceptance) steps++;
  return steps;
}
