/* The run state of a checkpoint: lines of text, as docs/simulation.md describes them. Every later release must read version 1. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <zlib.h>
#include "sys/agree.h"
#include "sys/number.h"
#include "sys/output.h"
#include "lattice/update/sampler.h"

#define TITLE        "graft_run_state "
#define LINKS        "links_checksum "
#define HISTORY      "history plaquette delta_h accepted md_steps\n"
#define LAST_LINE    "crc32 %08lx\n"
#define LENGTH(text) (sizeof(text) - 1)

enum { VERSION = 1, LAST_LINE_LENGTH = LENGTH("crc32 01234567\n") };

#define CheckState(condition, path, format, ...) \
  PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_FILE_UNEXPECTED, "%s: " format, path, ##__VA_ARGS__)

static char *PutWord(char text[], const char name[], const char word[])
{
  return text + snprintf(text, GRAFT_LINE_LENGTH, "%s %s\n", name, word);
}

static char *PutInteger(char text[], const char name[], PetscInt64 value)
{
  return text + snprintf(text, GRAFT_LINE_LENGTH, "%s %" PetscInt64_FMT "\n", name, value);
}

static char *PutReals(char text[], const char name[], PetscInt count, const PetscReal values[])
{
  char list[GRAFT_MOST_SPLITS * (GRAFT_NUMBER_LENGTH + 1)];

  (void)GraftFormatReals(list, count, values, ',');
  return PutWord(text, name, count ? list : "none");
}

void GraftFormatSettings(const GraftChainSettings *settings, char text[GRAFT_SETTINGS_LENGTH])
{
  const GraftFermionParameters *fermions = &settings->fermions;

  text = PutWord(text, "algorithm", graft_algorithm_names[settings->algorithm]);
  text = PutReals(text, "beta", !isnan(settings->beta), &settings->beta);
  text = PutInteger(text, "seed", settings->seed);
  text = PutInteger(text, "thermalize", settings->thermalization);
  if (settings->algorithm == GRAFT_HEAT_BATH) {
    (void)PutInteger(text, "overrelax", settings->overrelaxations);
    return;
  }
  text = PutWord(text, "integrator", graft_integrator_names[settings->integrator]);
  text = PutReals(text, "trajectory_length", 1, &settings->length);
  text = settings->steps == PETSC_DECIDE ? PutWord(text, "md_steps", "tuned") : PutInteger(text, "md_steps", settings->steps);
  text = PutReals(text, "mass", settings->has_fermions, &fermions->mass);
  if (!settings->has_fermions) return;
  text = PutReals(text, "csw", 1, &fermions->csw);
  text = PutWord(text, "representation", GraftRepresentations[fermions->representation]);
  text = PutReals(text, "hasenbusch", fermions->splits, fermions->twisted_masses);
  text = PutInteger(text, "heavy_substeps", settings->heavy_substeps);
  text = PutInteger(text, "gauge_substeps", settings->gauge_substeps);
  text = PutReals(text, "action_rtol", 1, &fermions->action_tolerance);
  (void)PutReals(text, "force_rtol", 1, &fermions->force_tolerance);
}

typedef struct {
  GraftSampler sampler;
  uint64_t     links_checksum;
  uLong        crc; /* of the text so far */
} Writing;

static PetscErrorCode WriteText(GraftOutput *output, Writing *writing, const char text[])
{
  writing->crc = crc32_z(writing->crc, (const Bytef *)text, strlen(text));
  return GraftOutputWrite(output, text, strlen(text));
}

static PetscErrorCode WriteLines(GraftOutput *output, void *context)
{
  Writing     *writing = context;
  GraftSampler sampler = writing->sampler;
  char         text[GRAFT_SETTINGS_LENGTH];
  PetscMPIInt  rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm((PetscObject)sampler), &rank));
  if (rank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  (void)snprintf(text, sizeof(text), TITLE "%d\n" LINKS "%016" PRIx64 "\n", VERSION, writing->links_checksum);
  PetscCall(WriteText(output, writing, text));
  GraftFormatSettings(&sampler->settings, text);
  PetscCall(WriteText(output, writing, text));
  PetscCall(WriteText(output, writing, HISTORY));
  for (PetscInt update = 0; update < sampler->updates; update++) {
    PetscReal record[GRAFT_HISTORIES];

    for (int k = 0; k < GRAFT_HISTORIES; k++) record[k] = sampler->history[k][update];
    (void)GraftFormatReals(text, GRAFT_HISTORIES, record, ' ');
    PetscCall(WriteText(output, writing, text));
    PetscCall(WriteText(output, writing, "\n"));
  }
  (void)snprintf(text, sizeof(text), LAST_LINE, writing->crc);
  PetscCall(WriteText(output, writing, text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftRunStateWrite(GraftSampler sampler, uint64_t links_checksum, const char path[])
{
  return GraftWriteFile((PetscObject)sampler, path, WriteLines, &(Writing){.sampler = sampler, .links_checksum = links_checksum});
}

static PetscErrorCode ReadText(const char path[], FILE *file, char **text)
{
  struct stat status;

  PetscFunctionBegin;
  PetscCheck(file && !fstat(fileno(file), &status), PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "%s: cannot open: %s", path, strerror(errno));
  CheckState(S_ISREG(status.st_mode) && status.st_size < INT_MAX, path, "is not a run state");
  PetscCall(PetscCalloc1(status.st_size + 1, text));
  CheckState(fread(*text, 1, (size_t)status.st_size, file) == (size_t)status.st_size, path, "cannot be read to its end");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadOnFirstRank(const char path[], char **text)
{
  FILE                *file  = fopen(path, "rbe");
  const PetscErrorCode error = ReadText(path, file, text);

  if (file) (void)fclose(file);
  return error;
}

/* Moves past some words, if they come next. */
static bool Skip(char **text, const char words[])
{
  const bool is_next = !strncmp(*text, words, strlen(words));

  if (is_next) *text += strlen(words);
  return is_next;
}

/* Cuts off the last line, once it has vouched for the others. */
static PetscErrorCode Verify(const char path[], GraftRunState *state)
{
  const size_t length = strlen(state->text), body = length - PetscMin(length, LAST_LINE_LENGTH);
  char         last_line[32];
  long         version;

  PetscFunctionBegin;
  state->next = state->text;
  CheckState(Skip(&state->next, TITLE), path, "is not a run state");
  version = strtol(state->next, &state->next, 10);
  CheckState(version <= VERSION, path, "has format version %ld, but this release of Graft reads only up to %d", version, VERSION);
  (void)snprintf(last_line, sizeof(last_line), LAST_LINE, crc32_z(0, (const Bytef *)state->text, body));
  CheckState(!strcmp(state->text + body, last_line), path, "is cut or corrupt: it does not end with the checksum of its text");
  state->text[body] = '\0';
  CheckState(version == VERSION && Skip(&state->next, "\n" LINKS), path, "is corrupt: it does not begin as a run state does");
  state->links_checksum = strtoull(state->next, &state->next, 16);
  CheckState(Skip(&state->next, "\n"), path, "is corrupt: its checksum of the links is not a number");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftRunStateRead(MPI_Comm comm, const char path[], GraftRunState *state)
{
  PetscMPIInt rank, size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  GraftCallAgreed(comm, rank == 0 ? ReadOnFirstRank(path, &state->text) : PETSC_SUCCESS);
  size = rank == 0 ? (PetscMPIInt)strlen(state->text) + 1 : 0;
  PetscCallMPI(MPI_Bcast(&size, 1, MPI_INT, 0, comm));
  GraftCallAgreed(comm, rank != 0 ? PetscMalloc1(size, &state->text) : PETSC_SUCCESS);
  PetscCallMPI(MPI_Bcast(state->text, size, MPI_CHAR, 0, comm));
  GraftCallAgreed(comm, Verify(path, state));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatchSettings(GraftRunState *state, const char path[], const GraftChainSettings *settings)
{
  char text[GRAFT_SETTINGS_LENGTH];

  PetscFunctionBegin;
  GraftFormatSettings(settings, text);
  for (const char *wanted = text; *wanted;) {
    const int length = (int)strcspn(wanted, "\n"), found = (int)strcspn(state->next, "\n");

    PetscCheck(!strncmp(state->next, wanted, (size_t)length + 1), PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
               "%s: is of a run with %.*s, but this one has %.*s", path, PetscMin(found, GRAFT_LINE_LENGTH), state->next, length, wanted);
    wanted += length + 1;
    state->next += length + 1;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool ParseRecord(char **text, GraftAlgorithm algorithm, PetscReal record[GRAFT_HISTORIES])
{
  for (int k = 0; k < GRAFT_HISTORIES; k++) {
    *text = GraftParseReal(*text, &record[k]);
    if (!*text || !Skip(text, k + 1 < GRAFT_HISTORIES ? " " : "\n")) return false;
  }
  return record[GRAFT_HISTORY_STEPS] >= (algorithm == GRAFT_HMC) && record[GRAFT_HISTORY_STEPS] <= GRAFT_MOST_STEPS;
}

PetscErrorCode GraftRunStateApply(GraftRunState *state, const char path[], GraftSampler sampler)
{
  PetscFunctionBegin;
  PetscCall(MatchSettings(state, path, &sampler->settings));
  CheckState(Skip(&state->next, HISTORY), path, "is corrupt: no history follows its settings");
  while (*state->next) {
    PetscReal record[GRAFT_HISTORIES];

    CheckState(ParseRecord(&state->next, sampler->settings.algorithm, record), path, "is corrupt at update %" PetscInt_FMT,
               sampler->updates + 1);
    PetscCall(GraftSamplerRecord(sampler, record));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
