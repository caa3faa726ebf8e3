/* GraftSampler: its integrators, its equilibrium, and what it does when it is stopped or fails. */
#include "lattice.h"

typedef struct {
  GraftField   links;
  GraftSampler sampler;
} Chain;

#define HMC    "-graft_sampler_algorithm hmc "
#define NESTED HMC "-graft_sampler_mass 0.5 -graft_sampler_csw 1 -graft_sampler_hasenbusch 0.7 -graft_sampler_gauge_substeps 1 "

/* From a hot start. */
static PetscErrorCode CreateChain(MPI_Comm comm, PetscInt colors, PetscInt side, PetscReal beta, const char options[], Chain *chain)
{
  GraftLattice lattice;

  PetscFunctionBeginUser;
  Describe("SU(%d), %s", (int)colors, options);
  PetscCall(GraftLatticeCreate(comm, &lattice));
  PetscCall(GraftLatticeSetExtents(lattice, GRAFT_DIRECTIONS, (PetscInt[]){side, side, side, PetscMax(side, 4)}));
  PetscCall(GraftLatticeSetUp(lattice));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, colors, GRAFT_DOUBLE, &chain->links));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscCall(GraftGaugeSetRandom(chain->links, 5));
  PetscCall(GraftSamplerCreate(comm, &chain->sampler));
  PetscCall(GraftSamplerSetLinks(chain->sampler, chain->links));
  PetscCall(GraftSamplerSetBeta(chain->sampler, beta));
  PetscCall(UseOptions((PetscObject)chain->sampler, options));
  PetscCall(GraftSamplerSetFromOptions(chain->sampler));
  PetscCall(UseOptions((PetscObject)chain->sampler, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyChain(Chain *chain)
{
  PetscFunctionBeginUser;
  PetscCall(GraftSamplerDestroy(&chain->sampler));
  PetscCall(GraftFieldDestroy(&chain->links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const PetscReal *History(const Chain *chain, GraftHistory quantity)
{
  const PetscReal *values = NULL;

  Expect(!GraftSamplerGetHistory(chain->sampler, quantity, NULL, &values));
  return values;
}

static PetscErrorCode CheckIntegrator(GraftIntegrator integrator, const char options[])
{
  PetscReal changes[2], link_error, energy_error;
  Chain     chain;

  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    PetscCall(CreateChain(PETSC_COMM_WORLD, 2, 2, 2.3, options, &chain));
    PetscCall(GraftSamplerSetIntegrator(chain.sampler, integrator, PETSC_DEFAULT, PETSC_DEFAULT));
    PetscCall(GraftSamplerSetTrajectory(chain.sampler, 0.4, 4 << k));
    if (k == 0) PetscCall(GraftSamplerCheckReversibility(chain.sampler, &link_error, &energy_error));
    PetscCall(GraftSamplerRun(chain.sampler, 1));
    changes[k] = History(&chain, GRAFT_HISTORY_DELTA_H)[0];
    PetscCall(DestroyChain(&chain));
  }
  ExpectNear(link_error, 0, 1e-10);
  ExpectNear(energy_error, 0, 1e-9);
  ExpectNear(changes[0] / changes[1], 4, 0.2);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Integrators(void)
{
  PetscFunctionBeginUser;
  for (GraftIntegrator integrator = GRAFT_LEAPFROG; integrator <= GRAFT_OMELYAN; integrator++) {
    PetscCall(CheckIntegrator(integrator, HMC));
    if (!setting.slow) PetscCall(CheckIntegrator(integrator, NESTED "-graft_sampler_heavy_substeps 2"));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OptionsPrefix(void)
{
  PetscReal changes[2];
  Chain     chain;

  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    PetscCall(CreateChain(PETSC_COMM_WORLD, 2, 2, 2.3, HMC, &chain));
    if (k == 0) PetscCall(GraftSamplerSetBeta(chain.sampler, 1.5));
    else PetscCall(GraftSamplerSetOptionsPrefix(chain.sampler, "hot_"));
    PetscCall(UseOptions((PetscObject)chain.sampler, "-hot_graft_sampler_beta 1.5"));
    PetscCall(GraftSamplerSetFromOptions(chain.sampler));
    PetscCall(UseOptions((PetscObject)chain.sampler, NULL));
    PetscCall(GraftSamplerRun(chain.sampler, 1));
    changes[k] = History(&chain, GRAFT_HISTORY_DELTA_H)[0];
    PetscCall(DestroyChain(&chain));
  }
  Expect(changes[0] != 0 && changes[0] == changes[1]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The mean of exp(-dH) is 1. */
static PetscErrorCode ExpectExactWeights(const Chain *chain, PetscInt first, PetscInt count)
{
  PetscReal *weights, mean, error;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(count, &weights));
  for (PetscInt k = 0; k < count; k++) weights[k] = exp(-History(chain, GRAFT_HISTORY_DELTA_H)[first + k]);
  PetscCall(GraftSeriesMean(count, weights, &mean, &error, NULL, NULL));
  PetscCall(PetscFree(weights));
  Expect(error < 0.1);
  ExpectNear(mean, 1, 3 * error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The published values are for large lattices. The small volume of 4^4 is allowed 3e-3 more than the errors. */
static PetscErrorCode CheckEquilibrium(PetscInt colors, PetscReal beta, const char options[], PetscReal published)
{
  enum { THERMALIZATION = 40, UPDATES = 150 };
  PetscReal mean, error;
  Chain     chain;

  PetscFunctionBeginUser;
  PetscCall(CreateChain(PETSC_COMM_WORLD, colors, 4, beta, options, &chain));
  PetscCall(GraftSamplerSetThermalization(chain.sampler, THERMALIZATION));
  PetscCall(GraftSamplerRun(chain.sampler, THERMALIZATION + UPDATES));
  PetscCall(GraftSeriesMean(UPDATES, History(&chain, GRAFT_HISTORY_PLAQUETTE) + THERMALIZATION, &mean, &error, NULL, NULL));
  Expect(error < 5e-3);
  ExpectNear(mean, published, 3 * error + 3e-3);
  if (*options) {
    const PetscReal *steps = History(&chain, GRAFT_HISTORY_STEPS) + THERMALIZATION;

    for (int k = 0; k < UPDATES; k++) ExpectNear(steps[k], steps[0], 0);
    PetscCall(ExpectExactWeights(&chain, THERMALIZATION, UPDATES));
    PetscCall(GraftSeriesMean(UPDATES, History(&chain, GRAFT_HISTORY_ACCEPTED) + THERMALIZATION, &mean, &error, NULL, NULL));
    ExpectNear(mean, 0.84, 0.14);
  }
  PetscCall(DestroyChain(&chain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Equilibrium(void)
{
  PetscFunctionBeginUser;
  if (setting.slow || setting.size > 1) PetscFunctionReturn(Skip("long chains run on one rank of a real device"));
  PetscCall(CheckEquilibrium(2, 2.5, "", 0.65196));
  PetscCall(CheckEquilibrium(2, 2.5, HMC, 0.65196));
  PetscCall(CheckEquilibrium(3, 6.0, "", 0.59368));
  PetscCall(CheckEquilibrium(3, 6.0, HMC, 0.59368));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EquilibriumWithFermions(void)
{
  enum { THERMALIZATION = 20, UPDATES = 80 };
  Chain chain;

  PetscFunctionBeginUser;
  if (setting.slow || setting.size > 1) PetscFunctionReturn(Skip("long chains run on one rank of a real device"));
  PetscCall(CreateChain(PETSC_COMM_WORLD, 2, 2, 2.3, NESTED "-graft_sampler_mass -0.3 -graft_sampler_md_steps 2", &chain));
  PetscCall(GraftSamplerSetThermalization(chain.sampler, THERMALIZATION));
  PetscCall(GraftSamplerRun(chain.sampler, THERMALIZATION + UPDATES));
  PetscCall(ExpectExactWeights(&chain, THERMALIZATION, UPDATES));
  PetscCall(DestroyChain(&chain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Against one rank of the cpu device. */
static PetscErrorCode OneUpdateEverywhere(void)
{
  const char *const options[] = {"", HMC, NESTED "-graft_sampler_md_steps 1 -graft_sampler_trajectory_length 0.1"};

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(options); k++) {
    Chain chains[2];
    Plain expected;

    for (int alone = 0; alone < 2; alone++) {
      PetscCall(CreateChain(alone ? PETSC_COMM_SELF : PETSC_COMM_WORLD, 3, 2, 5.7, options[k], &chains[alone]));
      if (alone) PetscCall(GraftFieldSetType(chains[alone].links, GRAFTCPU));
      PetscCall(GraftSamplerSetThermalization(chains[alone].sampler, 1));
      PetscCall(StartCounting());
      PetscCall(GraftSamplerRun(chains[alone].sampler, 1));
      ExpectCount(Counted(GRAFT_USAGE_HOST_FALLBACKS), 0);
      if (setting.size == 1) ExpectBetween(Counted(GRAFT_USAGE_BYTES_TO_HOST), 0, 32 * 4 * 18 * 8 - 1); /* less than the links once */
      ExpectNear(History(&chains[alone], GRAFT_HISTORY_ACCEPTED)[0], 1, 0);
    }
    PetscCall(GatherField(chains[0].links, &expected));
    PetscCall(GraftFieldExport(chains[1].links, GRAFT_ORDER_SITE_MAJOR, GRAFT_DOUBLE, expected.values));
    ExpectField(chains[0].links, GRAFT_ALL, &expected, 1e-10);
    PetscCall(DestroyPlain(&expected));
    ExpectNear(History(&chains[0], GRAFT_HISTORY_PLAQUETTE)[0], History(&chains[1], GRAFT_HISTORY_PLAQUETTE)[0], 1e-10);
    for (int alone = 0; alone < 2; alone++) PetscCall(DestroyChain(&chains[alone]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Overrelaxation leaves unit links as they are, but would move those of the heat bath, and amplify their rounding. */
static PetscErrorCode HeatBathComesLast(void)
{
  Chain chain;
  Plain expected;

  PetscFunctionBeginUser;
  PetscCall(CreateChain(PETSC_COMM_WORLD, 2, 2, 2.3, "-graft_sampler_seed 4294967299", &chain));
  PetscCall(GraftGaugeSetUnit(chain.links));
  PetscCall(GraftGaugeHeatBath(chain.links, 2.3, 4294967299, 0));
  PetscCall(GatherField(chain.links, &expected));
  PetscCall(GraftGaugeSetUnit(chain.links));
  PetscCall(GraftSamplerRun(chain.sampler, 1));
  ExpectField(chain.links, GRAFT_ALL, &expected, 1e-12);
  PetscCall(DestroyPlain(&expected));
  PetscCall(DestroyChain(&chain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Of the links along t in the first time slice. */
static void ScaleBoundary(Plain *links, double complex factor)
{
  for (int site = 0; site < links->sites / links->extents[3]; site++) {
    for (int k = 0; k < links->length; k++) PlainAt(links, site, 3)[k] *= factor;
  }
}

static PetscErrorCode CheckStart(PetscInt colors, double complex factor, bool is_refused)
{
  Chain chain;
  Plain start, scaled;

  PetscFunctionBeginUser;
  PetscCall(CreateChain(PETSC_COMM_WORLD, colors, 2, 1, HMC "-graft_sampler_trajectory_length 1e-9", &chain));
  PetscCall(GatherField(chain.links, &start));
  PetscCall(ClonePlain(&start, &scaled));
  ScaleBoundary(&scaled, factor);
  PetscCall(ScatterField(&scaled, chain.links));
  if (is_refused) ExpectError("must start from links in SU(N)", GraftSamplerRun(chain.sampler, 1));
  else PetscCall(GraftSamplerRun(chain.sampler, 1));
  ExpectField(chain.links, GRAFT_ALL, is_refused ? &scaled : &start, 1e-7);
  PetscCall(DestroyPlain(&scaled));
  PetscCall(DestroyPlain(&start));
  PetscCall(DestroyChain(&chain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Starts(void)
{
  PetscFunctionBeginUser;
  PetscCall(CheckStart(3, -1, false));
  PetscCall(CheckStart(5, -1, false));
  PetscCall(CheckStart(3, 1 + 1e-6, false));
  PetscCall(CheckStart(3, I, true));
  PetscCall(CheckStart(2, 1.1, true));
  PetscCall(CheckStart(2, 0, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StopOnLastRank(GraftSampler sampler, PetscInt updates, void *calls)
{
  ++*(int *)calls;
  ExpectCount(updates, *(int *)calls);
  if (updates % 2 == 0 && setting.rank == setting.size - 1) GraftSamplerStop(sampler);
  return PETSC_SUCCESS;
}

static PetscErrorCode StopsAndErrors(void)
{
  Chain chain;
  Plain before;
  int   calls = 0;

  PetscFunctionBeginUser;
  PetscCall(CreateChain(PETSC_COMM_WORLD, 2, 2, 2.3, "", &chain));
  PetscCall(GraftSamplerSetMonitor(chain.sampler, StopOnLastRank, &calls));
  PetscCall(GraftSamplerRun(chain.sampler, 5));
  ExpectCount(calls, 2);
  PetscCall(GraftSamplerRun(chain.sampler, 1));
  ExpectView(chain.sampler, "3 updates so far");
  PetscCall(GraftSamplerRun(chain.sampler, 1)); /* its request comes too late, and stops the next */
  PetscCall(GraftSamplerRun(chain.sampler, 1));
  ExpectCount(calls, 4);
  ExpectError("settings are fixed", GraftSamplerSetBeta(chain.sampler, 2));
  PetscCall(DestroyChain(&chain));

  PetscCall(CreateChain(PETSC_COMM_WORLD, 2, 2, 2.3, HMC "-graft_sampler_mass 0.5 -graft_sampler_max_it 2", &chain));
  PetscCall(GatherField(chain.links, &before));
  ExpectError("converge", GraftSamplerRun(chain.sampler, 1));
  ExpectField(chain.links, GRAFT_ALL, &before, 0);
  ExpectView(chain.sampler, "0 updates so far");
  PetscCall(DestroyPlain(&before));
  PetscCall(DestroyChain(&chain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* x' = a x + noise has the autocorrelation time (1 + a) / (2 - 2 a), and its mean the variance of the noise over n (1 - a)^2. */
static PetscErrorCode SeriesErrors(void)
{
  enum { COUNT = 40000 };
  static PetscReal values[COUNT];
  PetscReal        mean, error, tau;
  PetscBool        is_reliable;

  PetscFunctionBeginUser;
  for (int memory = 0; memory < 2; memory++) {
    const PetscReal a = 0.9 * memory;

    for (int k = 1; k < COUNT; k++) values[k] = a * values[k - 1] + RandomReal(3, k);
    PetscCall(GraftSeriesMean(COUNT, values, &mean, &error, &tau, &is_reliable));
    ExpectNear(tau * (2 - 2 * a) / (1 + a), 1, 0.2);
    ExpectNear(error * (1 - a) * sqrt(3.0 * COUNT), 1, 0.1);
    ExpectNear(mean, 0, 4 * error);
    Expect(is_reliable);
  }
  PetscCall(GraftSeriesMean(60, values, &mean, &error, NULL, &is_reliable));
  Expect(!is_reliable);
  PetscCall(GraftSeriesMean(1, values, &mean, &error, NULL, &is_reliable));
  Expect(isnan(error) && !is_reliable);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case chains_cases[] = {{"integrators", Integrators, INDEPENDENT},
                             {"options prefix", OptionsPrefix, INDEPENDENT},
                             {"equilibrium", Equilibrium, INDEPENDENT},
                             {"equilibrium with fermions", EquilibriumWithFermions, INDEPENDENT},
                             {"one update everywhere", OneUpdateEverywhere, INDEPENDENT},
                             {"the heat bath comes last, and a long seed is kept", HeatBathComesLast, INDEPENDENT},
                             {"starts outside the group", Starts, INDEPENDENT},
                             {"stops and errors", StopsAndErrors, INDEPENDENT},
                             {"series errors", SeriesErrors, INDEPENDENT},
                             {0}};
