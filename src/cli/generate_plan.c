/* graft gauge generate: its options, and the links that it starts from. */
#include <unistd.h>
#include "generate.h"

#define CheckUsage(condition, ...) PetscCheck(condition, PETSC_COMM_WORLD, ERROR_USAGE, __VA_ARGS__)

static PetscErrorCode IsGiven(const char name[], bool *isGiven)
{
  PetscBool found;

  PetscFunctionBegin;
  PetscCall(PetscOptionsHasName(NULL, NULL, name, &found));
  *isGiven = found;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The library's name for an option would contradict the command's, or be lost to it. */
static PetscErrorCode RefuseSecondSpelling(const char prefix[], const char name[])
{
  char option[64];
  bool isGiven = false;

  PetscFunctionBegin;
  (void)snprintf(option, sizeof(option), "%s%s", prefix, name);
  PetscCall(IsGiven(option, &isGiven));
  CheckUsage(!isGiven, "this command takes -%s, not %s", name, option);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RefuseSecondSpellings(void)
{
  static const char *const names[] = {"algorithm", "beta", "seed", "thermalize",    "trajectory_length",
                                      "md_steps",  "mass", "csw",  "representation"};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(names); k++) PetscCall(RefuseSecondSpelling("-graft_sampler_", names[k]));
  PetscCall(RefuseSecondSpelling("-graft_lattice_", "extents"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool StartsFromFile(const Plan *plan)
{
  return strcmp(plan->start, "hot") != 0 && strcmp(plan->start, "cold") != 0;
}

static PetscErrorCode ReadFermions(GraftSampler sampler, const Plan *plan, bool *hasFermions)
{
  GraftRepresentation representation = GRAFT_FUNDAMENTAL;
  PetscReal           mass = 0, csw = 0;
  bool                hasClover, hasRepresentation;

  PetscFunctionBegin;
  PetscCall(IsGiven("-mass", hasFermions));
  PetscCall(IsGiven("-csw", &hasClover));
  PetscCall(IsGiven("-representation", &hasRepresentation));
  CheckUsage(*hasFermions || !(hasClover || hasRepresentation), "%s needs -mass", hasClover ? "-csw" : "-representation");
  if (!*hasFermions) PetscFunctionReturn(PETSC_SUCCESS);
  CheckUsage(plan->algorithm == GRAFT_HMC, "-mass needs -algorithm hmc: the heat bath has no fermions");
  PetscCall(GetRealOption("-mass", true, &mass));
  PetscCall(GetRealOption("-csw", false, &csw));
  PetscCall(GetRepresentationOption(&representation));
  PetscCall(GraftSamplerSetFermions(sampler, representation, mass, csw));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadTrajectory(GraftSampler sampler)
{
  PetscReal  length = NAN;
  PetscInt64 steps  = PETSC_DEFAULT;

  PetscFunctionBegin;
  PetscCall(GetRealOption("-trajectory_length", false, &length));
  CheckUsage(isnan(length) || length > 0, "-trajectory_length must be positive, not %g", length);
  PetscCall(GetIntegerOption("-md_steps", false, 1, INT_MAX, &steps));
  PetscCall(GraftSamplerSetTrajectory(sampler, isnan(length) ? PETSC_DEFAULT : length, (PetscInt)steps));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadChain(GraftSampler sampler, Plan *plan)
{
  char      algorithm[64] = "";
  PetscReal beta          = 0;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-algorithm", algorithm, sizeof(algorithm), NULL));
  CheckUsage(*algorithm, "-algorithm heatbath|hmc is missing");
  CheckUsage(!strcmp(algorithm, "heatbath") || !strcmp(algorithm, "hmc"), "-algorithm must be heatbath or hmc, not '%s'", algorithm);
  plan->algorithm = strcmp(algorithm, "hmc") == 0 ? GRAFT_HMC : GRAFT_HEAT_BATH;
  PetscCall(GetRealOption("-beta", true, &beta));
  CheckUsage(beta >= 0, "-beta cannot be negative, as %g is", beta);
  PetscCall(GetIntegerOption("-thermalize", true, 0, INT_MAX / 2, &plan->thermalize));
  PetscCall(GetIntegerOption("-updates", true, 0, INT_MAX / 2, &plan->updates));
  PetscCall(GetIntegerOption("-seed", false, 0, INT64_MAX, &plan->seed));

  PetscCall(GraftSamplerSetSeed(sampler, plan->seed));
  PetscCall(GraftSamplerSetBeta(sampler, beta));
  PetscCall(GraftSamplerSetAlgorithm(sampler, plan->algorithm));
  PetscCall(GraftSamplerSetThermalization(sampler, (PetscInt)plan->thermalize));
  if (plan->algorithm == GRAFT_HMC) PetscCall(ReadTrajectory(sampler));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A cold start settles sooner, but on the way from it light fermions would pass through zero mass. */
static PetscErrorCode ReadStart(Plan *plan, bool hasFermions)
{
  PetscBool hasExtents;

  PetscFunctionBegin;
  PetscCall(GetPathOption("-start", plan->start));
  if (!*plan->start) PetscCall(PetscStrncpy(plan->start, hasFermions ? "hot" : "cold", sizeof(plan->start)));
  PetscCall(GetIntegerOption("-colors", !StartsFromFile(plan), 2, GRAFT_MAX_COLORS, &plan->colors));
  PetscCall(GetExtentsOption(plan->extents, &hasExtents));
  CheckUsage(hasExtents || StartsFromFile(plan), "-extents is missing");
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective. */
static bool Exists(const char path[], const char suffix[])
{
  char name[PETSC_MAX_PATH_LEN + 16];

  (void)snprintf(name, sizeof(name), "%s%s", path, suffix);
  return OfFirstRank(IsFirstRank() && !access(name, F_OK));
}

/* With -checkpoint FILE -resume, one command serves for a run's first job and all later ones. */
static PetscErrorCode ReadCheckpoint(Plan *plan)
{
  char      source[PETSC_MAX_PATH_LEN] = "";
  PetscBool mayResume;
  bool      isNamed;

  PetscFunctionBegin;
  PetscCall(GetPathOption("-checkpoint", plan->checkpoint));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-resume", source, sizeof(source), &mayResume));
  isNamed = *plan->checkpoint;
  CheckUsage(!mayResume || isNamed || *source, "-resume needs a file, or -checkpoint FILE");
  CheckUsage(!isNamed || !*source || !strcmp(source, plan->checkpoint), "-resume and -checkpoint name different files");
  if (!isNamed) PetscCall(PetscStrncpy(plan->checkpoint, source, sizeof(plan->checkpoint)));
  if (!*plan->checkpoint) PetscFunctionReturn(PETSC_SUCCESS);

  plan->resumes = !isNamed || Exists(plan->checkpoint, "") || Exists(plan->checkpoint, ".state");
  PetscCheck(mayResume || !plan->resumes, PETSC_COMM_WORLD, PETSC_ERR_FILE_WRITE,
             "%s: a checkpoint is already there: give -resume to go on from it, or remove it and its .state file", plan->checkpoint);
  PetscCall(CheckGaugeWritable(plan->checkpoint));
  if (mayResume && !plan->resumes) Note("%s does not exist yet, so the run starts from its beginning", plan->checkpoint);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A run may end by replacing the configuration that it started from. */
static PetscErrorCode RefuseClashes(const Plan *plan)
{
  char state[PETSC_MAX_PATH_LEN + 16] = "";
  const struct {
    const char *role, *path;
  } files[] = {{"-o", plan->output}, {"-history", plan->history}, {"-checkpoint", plan->checkpoint}, {"the checkpoint's state", state}};

  PetscFunctionBegin;
  if (*plan->checkpoint) (void)snprintf(state, sizeof(state), "%s.state", plan->checkpoint);
  for (size_t k = 1; k < PETSC_STATIC_ARRAY_LENGTH(files); k++) {
    for (size_t j = 0; j < k; j++) PetscCall(CheckDistinct(files[j].role, files[j].path, files[k].role, files[k].path));
  }
  if (StartsFromFile(plan)) PetscCall(CheckDistinct("-start", plan->start, "-history", plan->history));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadOutputs(Plan *plan)
{
  PetscFunctionBegin;
  PetscCall(GetGaugeOutputOption(plan->output));
  PetscCall(GetFormatOption(false, &plan->format));
  PetscCall(GetPathOption("-history", plan->history));
  if (*plan->history) PetscCall(CheckWritable(plan->history));
  PetscCall(GetIntegerOption("-save_every", false, 1, INT_MAX, &plan->saveEvery));
  PetscCall(ReadCheckpoint(plan));
  CheckUsage(!plan->saveEvery || *plan->output || *plan->checkpoint, "-save_every needs -o or -checkpoint");
  PetscCall(RefuseClashes(plan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MakePlan(GraftSampler sampler, Plan *plan)
{
  bool hasFermions = false;

  PetscFunctionBegin;
  *plan = (Plan){.seed = 1, .format = GRAFTHIREP};
  PetscCall(RefuseSecondSpellings());
  PetscCall(ReadChain(sampler, plan));
  PetscCall(ReadFermions(sampler, plan, &hasFermions));
  PetscCall(GraftSamplerSetFromOptions(sampler));
  PetscCall(ReadStart(plan, hasFermions));
  PetscCall(ReadOutputs(plan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A run that resumes needs only the shape, which the checkpoint has too. */
static PetscErrorCode LoadStart(const Plan *plan, GraftField *links)
{
  const char *path = plan->resumes ? plan->checkpoint : plan->start;
  GaugeFile   file;
  bool        hasSeed = false;

  PetscFunctionBegin;
  PetscCall(LoadGaugeFile(path, &file));
  *links = file.links;
  PetscCheck(!plan->colors || plan->colors == file.colors, PETSC_COMM_WORLD, PETSC_ERR_ARG_INCOMP,
             "%s: has %" PetscInt_FMT " colours, but -colors asks for %" PetscInt64_FMT, path, file.colors, plan->colors);
  PetscCall(IsGiven("-seed", &hasSeed));
  if (!hasSeed && !plan->resumes) Note("warning: runs with one seed draw the same numbers: if Graft made %s, give a new -seed", path);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On the host, so that every device starts from the same bits. */
static PetscErrorCode DrawHotStart(GraftField links, PetscInt64 seed)
{
  GraftDeviceType device;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetDevice(links, &device));
  PetscCall(GraftFieldSetType(links, GRAFTCPU));
  PetscCall(GraftGaugeSetRandom(links, seed));
  PetscCall(GraftFieldSetType(links, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateStart(const Plan *plan, GraftField *links)
{
  GraftLattice lattice;

  PetscFunctionBegin;
  if (StartsFromFile(plan)) PetscFunctionReturn(LoadStart(plan, links));
  PetscCall(GraftLatticeCreate(PETSC_COMM_WORLD, &lattice));
  PetscCall(GraftLatticeSetExtents(lattice, GRAFT_DIRECTIONS, plan->extents));
  PetscCall(GraftLatticeSetFromOptions(lattice));
  PetscCall(GraftLatticeSetUp(lattice));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, (PetscInt)plan->colors, GRAFT_DOUBLE, links));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscCall(GraftFieldSetFromOptions(*links));
  if (strcmp(plan->start, "hot") == 0 && !plan->resumes) PetscCall(DrawHotStart(*links, plan->seed));
  else PetscCall(GraftGaugeSetUnit(*links));
  PetscFunctionReturn(PETSC_SUCCESS);
}
