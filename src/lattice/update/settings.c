/* GraftSampler: the functions that set it. */
#include "lattice/update/sampler.h"

#define CheckSettable(sampler) \
  do { \
    GraftCheckObject(sampler, graft_sampler_class); \
    PetscCheck(!(sampler)->is_set_up, PETSC_COMM_SELF, PETSC_ERR_ORDER, "The sampler is set up, so its settings are fixed"); \
  } while (0)

#define CheckRange(condition, ...) PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, __VA_ARGS__)

/*@C
  GraftSamplerSetLinks - Sets the gauge field that is updated, in double precision. The sampler keeps a reference to it.

  Collective
@*/
PetscErrorCode GraftSamplerSetLinks(GraftSampler sampler, GraftField links)
{
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  CheckSettable(sampler);
  PetscCall(GraftFieldGetShape(links, GRAFT_ALL, &shape));
  PetscCall(GraftCheckSameComm((PetscObject)sampler, (PetscObject)links, "The sampler and the links"));
  PetscCheck(shape->kind == GRAFT_FIELD_GAUGE && shape->arrays.precision == GRAFT_DOUBLE, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG,
             "A sampler needs a gauge field in double precision");
  CheckRange(shape->colors >= 2, "A sampler needs at least 2 colours, not %d", shape->colors);
  PetscCall(PetscObjectReference((PetscObject)links));
  PetscCall(GraftFieldDestroy(&sampler->links));
  sampler->links = links;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetBeta - Sets the coupling. The gauge action is beta times the sum over plaquettes of 1 - Re tr P / N.

  Logically Collective
@*/
PetscErrorCode GraftSamplerSetBeta(GraftSampler sampler, PetscReal beta)
{
  PetscFunctionBegin;
  CheckSettable(sampler);
  CheckRange(beta >= 0 && isfinite(beta), "beta is %g, but must be finite and not negative", beta);
  sampler->settings.beta = beta;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetFermions - Adds two flavours of Wilson or clover fermions, antiperiodic in t, to the action of HMC.

  Logically Collective
@*/
PetscErrorCode GraftSamplerSetFermions(GraftSampler sampler, GraftRepresentation representation, PetscReal mass, PetscReal csw)
{
  PetscFunctionBegin;
  CheckSettable(sampler);
  CheckRange((unsigned)representation <= GRAFT_ANTISYMMETRIC, "Unknown representation %d", (int)representation);
  CheckRange(isfinite(mass) && isfinite(csw), "The mass %g and the clover coefficient %g must be finite", mass, csw);
  sampler->settings.has_fermions            = true;
  sampler->settings.fermions.representation = representation;
  sampler->settings.fermions.mass           = mass;
  sampler->settings.fermions.csw            = csw;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetHasenbusch - Splits the fermions' determinant at up to six twisted masses mu, which are positive and rise.

  Logically Collective

  Note:
  With M the even-odd operator, they shift M^+ M by mu^2. The ratios of determinants are on the coarsest time scale, and the determinant
  at the last mass is on the next.
@*/
PetscErrorCode GraftSamplerSetHasenbusch(GraftSampler sampler, PetscInt count, const PetscReal twisted_masses[])
{
  PetscFunctionBegin;
  CheckSettable(sampler);
  CheckRange(count >= 0 && count <= GRAFT_MOST_SPLITS, "There can be up to %d Hasenbusch masses, not %" PetscInt_FMT, GRAFT_MOST_SPLITS,
             count);
  if (count) GraftCheckPointer(twisted_masses);
  for (PetscInt k = 0; k < count; k++) {
    CheckRange(isfinite(twisted_masses[k]) && twisted_masses[k] > (k ? twisted_masses[k - 1] : 0),
               "Hasenbusch masses must be positive and rise, unlike %g", twisted_masses[k]);
  }
  for (PetscInt k = 0; k < count; k++) sampler->settings.fermions.twisted_masses[k] = twisted_masses[k];
  sampler->settings.fermions.splits = count;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetAlgorithm - Chooses between the heat bath, which is the default, and hybrid Monte Carlo.

  Logically Collective
@*/
PetscErrorCode GraftSamplerSetAlgorithm(GraftSampler sampler, GraftAlgorithm algorithm)
{
  PetscFunctionBegin;
  CheckSettable(sampler);
  CheckRange(algorithm == GRAFT_HEAT_BATH || algorithm == GRAFT_HMC, "Unknown algorithm %d", (int)algorithm);
  sampler->settings.algorithm = algorithm;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetOverrelaxation - Sets the sweeps of overrelaxation that precede each of the heat bath; 3 by default.

  Logically Collective
@*/
PetscErrorCode GraftSamplerSetOverrelaxation(GraftSampler sampler, PetscInt sweeps)
{
  PetscFunctionBegin;
  CheckSettable(sampler);
  CheckRange(sweeps >= 0, "The sweeps of overrelaxation are %" PetscInt_FMT ", but cannot be negative", sweeps);
  sampler->settings.overrelaxations = sweeps;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetTrajectory - Sets the length of a trajectory, and its steps on the coarsest time scale.

  Logically Collective

  Note:
  They start as 1 and `PETSC_DECIDE`, which has thermalisation find the steps for about 80% acceptance. `PETSC_DEFAULT` leaves one as it is.
@*/
PetscErrorCode GraftSamplerSetTrajectory(GraftSampler sampler, PetscReal length, PetscInt steps)
{
  PetscFunctionBegin;
  CheckSettable(sampler);
  if (length == PETSC_DEFAULT) length = sampler->settings.length;
  if (steps == PETSC_DEFAULT) steps = sampler->settings.steps;
  CheckRange(length > 0 && isfinite(length), "The length of a trajectory is %g, but must be finite and positive", length);
  CheckRange(steps == PETSC_DECIDE || (steps >= 1 && steps <= GRAFT_MOST_STEPS), "A trajectory has from 1 to %d steps, not %" PetscInt_FMT,
             GRAFT_MOST_STEPS, steps);
  sampler->settings.length = length;
  sampler->settings.steps  = steps;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetIntegrator - Sets the integrator of all time scales, and the steps that a finer one takes for each drift of that above.

  Logically Collective

  Note:
  They start as `GRAFT_OMELYAN`, 1 for the heaviest Hasenbusch term, and 2 for the gauge action under fermions. `PETSC_DEFAULT` leaves a
  count as it is. A leapfrog step has one drift, and an Omelyan step two.
@*/
PetscErrorCode GraftSamplerSetIntegrator(GraftSampler sampler, GraftIntegrator integrator, PetscInt heavy_substeps, PetscInt gauge_substeps)
{
  PetscFunctionBegin;
  CheckSettable(sampler);
  if (heavy_substeps == PETSC_DEFAULT) heavy_substeps = sampler->settings.heavy_substeps;
  if (gauge_substeps == PETSC_DEFAULT) gauge_substeps = sampler->settings.gauge_substeps;
  CheckRange(integrator == GRAFT_LEAPFROG || integrator == GRAFT_OMELYAN, "Unknown integrator %d", (int)integrator);
  CheckRange(heavy_substeps >= 1 && gauge_substeps >= 1, "The substeps are %" PetscInt_FMT " and %" PetscInt_FMT ", but must be positive",
             heavy_substeps, gauge_substeps);
  sampler->settings.integrator     = integrator;
  sampler->settings.heavy_substeps = heavy_substeps;
  sampler->settings.gauge_substeps = gauge_substeps;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetThermalization - Sets how many of the chain's first updates serve to reach equilibrium; none by default.

  Logically Collective

  Note:
  HMC omits the Metropolis test in the first half of them, and tunes its steps in the second. Later updates are exact.
@*/
PetscErrorCode GraftSamplerSetThermalization(GraftSampler sampler, PetscInt updates)
{
  PetscFunctionBegin;
  CheckSettable(sampler);
  CheckRange(updates >= 0, "The updates of thermalisation are %" PetscInt_FMT ", but cannot be negative", updates);
  sampler->settings.thermalization = updates;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetSeed - Sets the seed, 1 by default. An update's random numbers depend on it, the update's number and the site alone.

  Logically Collective
@*/
PetscErrorCode GraftSamplerSetSeed(GraftSampler sampler, PetscInt64 seed)
{
  PetscFunctionBegin;
  CheckSettable(sampler);
  sampler->settings.seed = seed;
  PetscFunctionReturn(PETSC_SUCCESS);
}
