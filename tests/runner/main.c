static const char help[] = "Checks one of Graft's devices against stock PETSc or plain arithmetic.\n"
                           "  -graft_device NAME        the device; if it is absent, the exit status is 77\n"
                           "  -suite NAME,...           the suites to run; by default all that need no special setting\n"
                           "  -case NAME                only the cases of this name\n"
                           "  -slow                     takes the small sizes of a simulated device, as suits a sanitizer\n"
                           "  -graft -graft_min_size 0  runs the cases under takeover instead of with named types\n\n";

#include "running.h"
#include <string.h>

enum { EXIT_SKIPPED = 77, MOST_SUITES = 64, MOST_RUNS = 1024, NAME_SIZE = 128 };

/* One case on one layout. */
typedef struct {
  const Suite *suite;
  const Case  *test;
  bool         empty_rank;
  Record      *transcript;
} Run;

Setting setting;

static Run runs[MOST_RUNS];
static int run_count, tally[OUTCOME_COUNT];

MatType TestedMatType(void)
{
  if (setting.stock || setting.takeover) return MATAIJ;
  return setting.resident ? MATGRAFT : MATAIJGRAFT;
}

static bool SuitsProcess(unsigned flags, PetscInt min_size)
{
  if (!setting.takeover) return !(flags & (ONLY_TAKEOVER | ONLY_MIN_SIZE));
  if (min_size != 0) return flags & ONLY_MIN_SIZE;
  return !(flags & (ONLY_NAMED | ONLY_MIN_SIZE)) && (flags & EACH_MATRIX) != RESIDENT;
}

static PetscErrorCode PlanSuite(const Suite *suite, bool asked)
{
  char     only[NAME_SIZE] = "";
  PetscInt min_size        = -1;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-case", only, sizeof(only), NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-graft_min_size", &min_size, NULL));
  for (const Case *test = suite->cases; test->name; test++) {
    if (only[0] && strcmp(only, test->name) != 0) continue;
    if (!SuitsProcess(test->flags, min_size) || (test->flags & ONLY_IF_ASKED && !asked)) continue;
    PetscCheck(run_count + 2 <= MOST_RUNS, PETSC_COMM_WORLD, PETSC_ERR_SUP, "More than %d cases", MOST_RUNS);
    runs[run_count++] = (Run){suite, test, false, NULL};
    if (test->flags & EACH_LAYOUT && setting.size > 1) runs[run_count++] = (Run){suite, test, true, NULL};
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Plan(void)
{
  char    *names[MOST_SUITES];
  PetscInt count = MOST_SUITES;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetStringArray(NULL, NULL, "-suite", names, &count, NULL));
  for (PetscInt s = 0; count == 0 && s < suite_count; s++) PetscCall(PlanSuite(&suites[s], false));
  for (PetscInt i = 0; i < count; i++) {
    PetscInt s = 0;

    while (s < suite_count && strcmp(suites[s].name, names[i]) != 0) s++;
    PetscCheck(s < suite_count, PETSC_COMM_WORLD, PETSC_ERR_ARG_UNKNOWN_TYPE, "There is no suite named %s", names[i]);
    PetscCall(PlanSuite(&suites[s], true));
    PetscCall(PetscFree(names[i]));
  }
  PetscCheck(run_count > 0, PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG, "No case suits these options");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Execute(Run *run, Outcome *outcome)
{
  const bool     matrices = run->test->flags & EACH_MATRIX;
  char           title[2 * NAME_SIZE];
  PetscErrorCode returned;

  PetscFunctionBeginUser;
  setting.empty_rank = run->empty_rank;
  PetscCall(PetscSNPrintf(title, sizeof(title), "%s.%s%s%s%s%s", run->suite->name, run->test->name, matrices ? ", " : "",
                          matrices ? TestedMatType() : "", run->empty_rank ? ", empty rank" : "", setting.stock ? ", on stock PETSc" : ""));
  if (!setting.stock) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s\n", title));
  BeginCase(title);
  BeginTranscript(&run->transcript);
  returned = run->test->run();
  if (!returned) EndTranscript();
  PetscCall(EndCase(returned, outcome));
  if (!setting.stock || *outcome == FAILED) tally[*outcome]++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunOnStock(void)
{
  PetscFunctionBeginUser;
  setting.stock = true;
  for (Run *run = runs; run < runs + run_count; run++) {
    Outcome outcome = PASSED;

    if (!(run->test->flags & INDEPENDENT)) PetscCall(Execute(run, &outcome));
    if (outcome == FAILED) run->test = NULL;
  }
  setting.stock = false;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunOnGraft(Run *run)
{
  const unsigned matrices = run->test->flags & EACH_MATRIX;
  Outcome        outcome;

  PetscFunctionBeginUser;
  setting.resident = true;
  if (matrices & RESIDENT && !setting.takeover) PetscCall(Execute(run, &outcome));
  setting.resident = false;
  if (matrices != RESIDENT) PetscCall(Execute(run, &outcome));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunAll(void)
{
  PetscFunctionBeginUser;
#if PETSC_VERSION_GE(3, 21, 0)
  /* Stock VecMDot() would give BLAS an illegal size on a rank without entries. */
  PetscCall(PetscOptionsSetValue(NULL, "-vec_mdot_use_gemv", "false"));
#endif
  PetscCall(Plan());
  PetscCall(StartChecks());
  PetscCall(RunOnStock());
  PetscCall(GraftInitialize());
  for (Run *run = runs; run < runs + run_count; run++) {
    if (run->test) PetscCall(RunOnGraft(run));
    PetscCall(DestroyTranscript(&run->transcript));
  }
  PetscCall(StopChecks());
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s: %d passed, %d skipped, %d failed\n", setting.device, tally[PASSED], tally[SKIPPED],
                        tally[FAILED]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  static char device[NAME_SIZE];
  const char *detail;
  PetscBool   named, present, takeover = PETSC_FALSE, slow = PETSC_FALSE;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-graft_device", device, sizeof(device), &named));
  PetscCheck(named && strcmp(device, "auto") != 0, PETSC_COMM_WORLD, PETSC_ERR_ARG_WRONG, "Name the device to check with -graft_device");
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-graft", &takeover, NULL));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-slow", &slow, NULL));
  setting           = (Setting){.takeover = takeover, .device = device, .own_memory = strcmp(device, GRAFTCPU) != 0};
  setting.simulated = strncmp(device, "sim", 3) == 0;
  setting.slow      = setting.simulated || slow;
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-graft_gpu_aware_mpi", &setting.gpu_aware_mpi, NULL));
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &setting.rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &setting.size));
  PetscCall(GraftDeviceQuery(device, &present, &detail));
  if (present) PetscCall(RunAll());
  else PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%s is absent: %s\n", device, detail));
  if (!tally[PASSED] && !tally[FAILED]) PetscCall(PetscPrintf(PETSC_COMM_WORLD, "GRAFT_SKIP: nothing was checked\n"));
  PetscCall(PetscFinalize());
  if (tally[FAILED]) return EXIT_FAILURE;
  return tally[PASSED] ? EXIT_SUCCESS : EXIT_SKIPPED;
}
