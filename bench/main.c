/* graft-bench: checks and times Graft beside its peers. It uses the public interface alone. */
#include "bench.h"

enum { EXIT_USAGE = 2 };

typedef struct {
  const char *name;
  PetscErrorCode (*run)(void);
  const char *time_unit, *summary;
} Suite;

static const Suite suites[] = {
    {"vec", SuiteVec, "us", "streaming operations and reductions"},
    {"spmv", SuiteSpmv, "us", "sparse matrix times vector"},
    {"spgemm", SuiteSpgemm, "ms", "A A (A^T A if A is not square) and a multigrid P^T A P, from nothing and with new values"},
    {"solve", SuiteSolve, "ms", "PETSc's CG and GMRES on aijgraft and graft matrices; graftcg and graftamg"},
    {"dense", SuiteDense, "us", "sparse times dense, and contractions and permutations of tiles"},
    {"batch", SuiteBatch, "us", "batched updates, dot products and norms"},
    {"dslash", SuiteDslash, "us", "the Wilson hopping term, Dirac operators, and solves in mixed precision"},
    {"gauge", SuiteGauge, "us", "the heat bath, the gauge force, the Wilson flow and a clover trajectory"},
};

enum { SUITE_COUNT = PETSC_STATIC_ARRAY_LENGTH(suites) };

static void PrintHelp(void)
{
  puts("Usage: graft-bench [SUITE...] [OPTIONS]\n\n"
       "Checks each result, then prints Graft's time beside its peers' and beside the floor: the time that a copy on the device\n"
       "takes to move the bytes that the work must move, with matrices as plain CSR. Times are warm medians.\n\n"
       "Suites (all, if none is named):");
  for (int k = 0; k < SUITE_COUNT; k++) printf("  %-8s%s\n", suites[k].name, suites[k].summary);
  puts("\nOptions, beside PETSc's:\n"
       "  -graft_device DEVICE      the device to measure: auto, cpu, cuda or hip\n"
       "  -json                     print one JSON object, in seconds and bytes\n"
       "  -only NAME[,NAME]         only these rows; a name may be cut short at a colon\n"
       "  -matrix SOURCE[,SOURCE]   for spmv, spgemm and dense: files or workloads in place of the usual ones\n"
       "  -length N                 for vec: the length of the long vectors\n"
       "  -graft_lattice_extents X,Y,Z,T\n"
       "                            for dslash: the lattice in place of the usual one\n"
       "  -size full|reduced|tiny   by default full on a GPU, reduced on cpu, and tiny on a simulated device\n"
       "  -samples N                the most timings to take a median of\n"
       "  -stock                    also time stock PETSc on the host, as is the default on cpu; on one rank spgemm then\n"
       "                            adds hypre and Kokkos Kernels, if the build found them; they need not sort rows\n"
       "  -no_peers                 time Graft alone\n\n"
       "Exit status: 0 done, 1 a failure or a wrong result, 2 wrong usage.");
}

static PetscBool AsksForHelp(int argc, char **argv)
{
  for (int k = 1; k < argc; k++) {
    if (!strcmp(argv[k], "-help") || !strcmp(argv[k], "--help") || !strcmp(argv[k], "-h")) return PETSC_TRUE;
  }
  return PETSC_FALSE;
}

/* Suites are named before the first option. */
static PetscBool ChooseSuites(int argc, char **argv, PetscBool chosen[])
{
  for (int k = 0; k < SUITE_COUNT; k++) chosen[k] = argc == 1 || argv[1][0] == '-' ? PETSC_TRUE : PETSC_FALSE;
  for (int word = 1; word < argc && argv[word][0] != '-'; word++) {
    int k = 0;

    while (k < SUITE_COUNT && strcmp(argv[word], suites[k].name) != 0) k++;
    if (k == SUITE_COUNT) {
      (void)fprintf(stderr, "graft-bench: there is no suite '%s'; see -help\n", argv[word]);
      return PETSC_FALSE;
    }
    chosen[k] = PETSC_TRUE;
  }
  return PETSC_TRUE;
}

static PetscErrorCode PrintErrorLine(MPI_Comm comm, int line, const char *function, const char *file, PetscErrorCode error,
                                     PetscErrorType type, const char *message, void *context)
{
  PetscMPIInt rank = 0;

  (void)line, (void)file, (void)context;
  MPI_Comm_rank(comm, &rank);
  if (type == PETSC_ERROR_INITIAL && rank == 0) (void)fprintf(stderr, "graft-bench: %s (in %s)\n", message, function);
  return error;
}

static PetscErrorCode Run(const PetscBool chosen[], int *status)
{
  PetscBool json = PETSC_FALSE, all_correct, all_matched;
  void     *stream;

  PetscFunctionBeginUser;
  PetscCall(GraftInitialize());
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-json", &json, NULL));
  PetscCall(OptionsRead());
  if (bench.vendor) {
    PetscCall(GraftDeviceGetStream(bench.device, &stream));
    VendorCall(bench.vendor->start(stream));
  }
  PetscCall(MeasureBandwidth());
  PetscCall(ReportBegin(json));
  for (int k = 0; k < SUITE_COUNT; k++) {
    if (!chosen[k]) continue;
    ReportBeginSuite(suites[k].name, suites[k].time_unit);
    PetscCall(suites[k].run());
    ReportEndSuite();
  }
  PetscCall(ReportEnd(&all_correct));
  if (bench.vendor) bench.vendor->stop();
  PetscCall(OptionsFinish(&all_matched));
  if (!all_correct) *status = EXIT_FAILURE;
  else if (!all_matched) *status = EXIT_USAGE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

int main(int argc, char **argv)
{
  PetscBool      chosen[SUITE_COUNT];
  PetscMPIInt    ranks;
  PetscErrorCode error;
  int            status = EXIT_SUCCESS;

  if (AsksForHelp(argc, argv)) {
    PrintHelp();
    return EXIT_SUCCESS;
  }
  if (!ChooseSuites(argc, argv, chosen)) return EXIT_USAGE;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(PetscPushErrorHandler(PrintErrorLine, NULL));
  error = Run(chosen, &status);
  PetscCall(PetscPopErrorHandler());
  if (error) {
    status = error == PETSC_ERR_USER_INPUT ? EXIT_USAGE : EXIT_FAILURE;
    /* The other ranks may be waiting for this one. */
    if (ranks > 1) MPI_Abort(PETSC_COMM_WORLD, status);
  }
  PetscCall(PetscFinalize());
  return status;
}
