/* GraftSampler: its options. They pass through the functions that check them. One that would have no effect is not read, so that it
   shows as unused. */
#include <errno.h>
#include "lattice/update/sampler.h"

const char *const graft_algorithm_names[2]  = {"heatbath", "hmc"};
const char *const graft_integrator_names[2] = {"leapfrog", "omelyan"};

/*@C
  GraftSamplerSetOptionsPrefix - Sets the prefix of the sampler's options.

  Logically Collective
@*/
PetscErrorCode GraftSamplerSetOptionsPrefix(GraftSampler sampler, const char prefix[])
{
  PetscFunctionBegin;
  GraftCheckObject(sampler, graft_sampler_class);
  PetscCall(PetscObjectSetOptionsPrefix((PetscObject)sampler, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's own integers may be too short for a seed, and it would cut one in silence. */
static PetscErrorCode SetSeedFromText(GraftSampler sampler, const char text[])
{
  char *end;

  PetscFunctionBegin;
  errno                 = 0;
  const PetscInt64 seed = strtoll(text, &end, 10);

  PetscCheck(*text && !*end && !errno, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "The seed must be a whole number of 64 bits, not '%s'",
             text);
  PetscCall(GraftSamplerSetSeed(sampler, seed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadChainOptions(GraftSampler sampler)
{
  GraftChainSettings read      = sampler->settings;
  PetscInt           algorithm = read.algorithm;
  PetscBool          has_beta, has_seed;
  char               old_seed[64], seed[64] = "";

  PetscFunctionBegin;
  (void)snprintf(old_seed, sizeof(old_seed), "%" PetscInt64_FMT, read.seed);
  PetscObjectOptionsBegin((PetscObject)sampler);
  PetscCall(PetscOptionsEList("-graft_sampler_algorithm", "Kind of update", "GraftSamplerSetAlgorithm", graft_algorithm_names, 2,
                              graft_algorithm_names[algorithm], &algorithm, NULL));
  PetscCall(PetscOptionsReal("-graft_sampler_beta", "Coupling", "GraftSamplerSetBeta", read.beta, &read.beta, &has_beta));
  PetscCall(PetscOptionsString("-graft_sampler_seed", "Seed", "GraftSamplerSetSeed", old_seed, seed, sizeof(seed), &has_seed));
  PetscCall(PetscOptionsInt("-graft_sampler_thermalize", "Updates to reach equilibrium", "GraftSamplerSetThermalization",
                            read.thermalization, &read.thermalization, NULL));
  if (algorithm == GRAFT_HEAT_BATH) {
    PetscCall(PetscOptionsInt("-graft_sampler_overrelax", "Sweeps of overrelaxation in an update", "GraftSamplerSetOverrelaxation",
                              read.overrelaxations, &read.overrelaxations, NULL));
  }
  PetscCall(PetscOptionsBool("-graft_sampler_monitor", "Print each update", NULL, sampler->prints_updates, &sampler->prints_updates, NULL));
  PetscOptionsEnd();
  PetscCall(GraftSamplerSetAlgorithm(sampler, (GraftAlgorithm)algorithm));
  if (has_beta) PetscCall(GraftSamplerSetBeta(sampler, read.beta));
  if (has_seed) PetscCall(SetSeedFromText(sampler, seed));
  PetscCall(GraftSamplerSetThermalization(sampler, read.thermalization));
  PetscCall(GraftSamplerSetOverrelaxation(sampler, read.overrelaxations));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadTrajectoryOptions(GraftSampler sampler)
{
  GraftChainSettings read       = sampler->settings;
  PetscInt           integrator = read.integrator;

  PetscFunctionBegin;
  PetscObjectOptionsBegin((PetscObject)sampler);
  PetscCall(PetscOptionsReal("-graft_sampler_trajectory_length", "Length of a trajectory", "GraftSamplerSetTrajectory", read.length,
                             &read.length, NULL));
  PetscCall(
      PetscOptionsInt("-graft_sampler_md_steps", "Steps of a trajectory", "GraftSamplerSetTrajectory", read.steps, &read.steps, NULL));
  PetscCall(PetscOptionsEList("-graft_sampler_integrator", "Integrator", "GraftSamplerSetIntegrator", graft_integrator_names, 2,
                              graft_integrator_names[integrator], &integrator, NULL));
  if (read.fermions.splits > 0) {
    PetscCall(PetscOptionsInt("-graft_sampler_heavy_substeps", "Steps of the heaviest Hasenbusch term for each drift above",
                              "GraftSamplerSetIntegrator", read.heavy_substeps, &read.heavy_substeps, NULL));
  }
  if (read.has_fermions) {
    PetscCall(PetscOptionsInt("-graft_sampler_gauge_substeps", "Steps of the gauge action for each drift above",
                              "GraftSamplerSetIntegrator", read.gauge_substeps, &read.gauge_substeps, NULL));
  }
  PetscOptionsEnd();
  PetscCall(GraftSamplerSetTrajectory(sampler, read.length, read.steps));
  PetscCall(GraftSamplerSetIntegrator(sampler, (GraftIntegrator)integrator, read.heavy_substeps, read.gauge_substeps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadFermionOptions(GraftSampler sampler)
{
  GraftFermionParameters *fermions                      = &sampler->settings.fermions;
  GraftFermionParameters  read                          = *fermions;
  const bool              had_fermions                  = sampler->settings.has_fermions;
  PetscReal               masses[GRAFT_MOST_SPLITS + 1] = {0}; /* PETSc drops in silence what does not fit */
  PetscInt                count = PETSC_STATIC_ARRAY_LENGTH(masses), representation = read.representation;
  PetscBool               has_mass, has_csw, has_representation, has_masses;

  PetscFunctionBegin;
  PetscObjectOptionsBegin((PetscObject)sampler);
  PetscCall(
      PetscOptionsReal("-graft_sampler_mass", "Bare mass of two flavours", "GraftSamplerSetFermions", read.mass, &read.mass, &has_mass));
  PetscCall(PetscOptionsReal("-graft_sampler_csw", "Clover coefficient", "GraftSamplerSetFermions", read.csw, &read.csw, &has_csw));
  PetscCall(PetscOptionsEList("-graft_sampler_representation", "Representation of the fermions", "GraftSamplerSetFermions",
                              GraftRepresentations, 4, GraftRepresentations[representation], &representation, &has_representation));
  PetscCall(PetscOptionsRealArray("-graft_sampler_hasenbusch", "Twisted masses at which to split the determinant",
                                  "GraftSamplerSetHasenbusch", masses, &count, &has_masses));
  if (has_mass || had_fermions) {
    PetscCall(PetscOptionsReal("-graft_sampler_action_rtol", "Residual of the solves for the energy", NULL, read.action_tolerance,
                               &read.action_tolerance, NULL));
    PetscCall(PetscOptionsReal("-graft_sampler_force_rtol", "Residual of the solves for forces", NULL, read.force_tolerance,
                               &read.force_tolerance, NULL));
    PetscCall(PetscOptionsBoundedInt("-graft_sampler_max_it", "Most iterations of a solve", NULL, read.most_iterations,
                                     &read.most_iterations, NULL, 1));
  }
  PetscOptionsEnd();
  PetscCheck(has_mass || had_fermions || !(has_csw || has_representation), PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "A clover coefficient or a representation needs -graft_sampler_mass");
  PetscCheck(read.action_tolerance > 0 && read.action_tolerance < 1 && read.force_tolerance > 0 && read.force_tolerance < 1,
             PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "The solves' tolerances are %g and %g, but must lie between 0 and 1",
             read.action_tolerance, read.force_tolerance);
  if (has_mass || had_fermions) PetscCall(GraftSamplerSetFermions(sampler, (GraftRepresentation)representation, read.mass, read.csw));
  if (has_masses) PetscCall(GraftSamplerSetHasenbusch(sampler, count, masses));
  fermions->action_tolerance = read.action_tolerance;
  fermions->force_tolerance  = read.force_tolerance;
  fermions->most_iterations  = read.most_iterations;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSetFromOptions - Reads the sampler's options, which docs/simulation.md lists. All begin with -graft_sampler_.

  Collective

  Note:
  It reads only those that apply to the algorithm and the fermions, so call it after setting these.
@*/
PetscErrorCode GraftSamplerSetFromOptions(GraftSampler sampler)
{
  PetscFunctionBegin;
  GraftCheckObject(sampler, graft_sampler_class);
  PetscCall(ReadChainOptions(sampler));
  PetscCall(ReadFermionOptions(sampler));
  if (sampler->settings.algorithm == GRAFT_HMC) PetscCall(ReadTrajectoryOptions(sampler));
  PetscFunctionReturn(PETSC_SUCCESS);
}
