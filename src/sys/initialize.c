/* Start-up and shut-down, by a call or as a plugin. */
#include <dlfcn.h>
#include <sched.h>
#include <unistd.h>
#include "sys/device.h"
#include "sys/usage.h"

static const GraftSettings default_settings = {
    .min_size = 8192, .min_level_size = 1000, .scatter = PETSC_TRUE, .device = "auto", .share = {.threads = 1}};
static PetscBool initialized;

GraftSettings graft_settings = {.device = "auto", .share = {.threads = 1}};

bool GraftIsInitialized(void)
{
  return initialized;
}

PetscErrorCode GraftIsLargeEnough(MPI_Comm comm, PetscInt rows, PetscBool *large)
{
  PetscMPIInt size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  *large = (PetscBool)(rows / size >= graft_settings.min_size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void DescribeBuild(char text[], size_t size, int major, int minor, bool is_complex, size_t index_bytes, bool is_debug)
{
  (void)snprintf(text, size, "%d.%d (%s, %zu-bit indices, %s)", major, minor, is_complex ? "complex" : "real", 8 * index_bytes,
                 is_debug ? "debug" : "optimised");
}

static void DescribeOurBuild(char text[], size_t size)
{
  DescribeBuild(text, size, PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PetscDefined(USE_COMPLEX), sizeof(PetscInt), PetscDefined(USE_DEBUG));
}

/* Python keeps the symbols of its PETSc local. If that is another build, the loader gives us a second PETSc, which nobody has started
   and which cannot even report an error. */
static bool IsOurPetscRunning(void)
{
  char built[64];

  if (PETSC_COMM_WORLD != MPI_COMM_NULL) return true;
  DescribeOurBuild(built, sizeof(built));
  (void)fprintf(stderr, "Graft was built for PETSc %s, but this program has loaded another: build Graft against that one\n", built);
  return false;
}

/* We reach into PETSc's structures, whose layout depends on its version and configuration. */
static PetscErrorCode CheckPetscBuild(void)
{
  const bool    has_stack = dlsym(RTLD_DEFAULT, "petscstack") != NULL;
  const bool    is_debug  = PetscDefined(HAVE_THREADSAFETY) ? PetscDefined(USE_DEBUG) : has_stack;
  PetscInt64    major = 0, minor = 0; /* room for either size of PetscInt */
  PetscDataType scalar;
  PetscBool     found;
  size_t        index_bytes;
  char          built[64], running[64];

  PetscFunctionBegin;
  PetscCall(PetscGetVersionNumber((PetscInt *)&major, (PetscInt *)&minor, NULL, NULL));
  PetscCall(PetscDataTypeFromString("scalar", &scalar, &found));
  PetscCall(PetscDataTypeGetSize(PETSC_INT, &index_bytes));
  DescribeBuild(running, sizeof(running), (int)major, (int)minor, scalar == PETSC_COMPLEX, index_bytes, is_debug);
  DescribeOurBuild(built, sizeof(built));
  PetscCheck(strcmp(built, running) == 0, PETSC_COMM_SELF, PETSC_ERR_LIB,
             "Graft was built for PETSc %s, but this program uses PETSc %s: build Graft against that one", built, running);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadOptions(GraftSettings *s)
{
  PetscFunctionBegin;
  PetscOptionsBegin(PETSC_COMM_WORLD, NULL, "Graft options", "Graft");
  PetscCall(PetscOptionsBool("-graft", "Make the stock vector and AIJ types Graft's", NULL, s->takeover, &s->takeover, NULL));
  PetscCall(
      PetscOptionsString("-graft_device", "Default device: auto, cpu, cuda or hip", NULL, "auto", s->device, sizeof(s->device), NULL));
  PetscCall(PetscOptionsInt("-graft_min_size", "Rows a rank below which takeover leaves an object on the host", NULL, s->min_size,
                            &s->min_size, NULL));
  PetscCall(PetscOptionsInt("-graft_min_level_size", "Entries a dependency level below which ILU, ICC and SOR run on the host", NULL,
                            s->min_level_size, &s->min_level_size, NULL));
  PetscCall(PetscOptionsBool("-graft_scatter", "Move only the entries that a VecScatter needs, not whole arrays", NULL, s->scatter,
                             &s->scatter, NULL));
  PetscCall(PetscOptionsBool("-graft_gpu_aware_mpi", "Give MPI halos in device memory; by default, if it reports that it can take them",
                             NULL, s->gpu_aware_mpi, &s->gpu_aware_mpi, &s->gpu_aware_mpi_is_given));
  PetscCall(PetscOptionsBool("-graft_view", "Report device calls, host fallbacks and transfers at exit", NULL, s->view, &s->view, NULL));
  PetscCall(PetscOptionsString("-graft_view_json", "Write that report to a file", NULL, "", s->json_path, sizeof(s->json_path), NULL));
  PetscCall(PetscOptionsBool("-graft_synchronize", "Wait after each operation, so that -log_view times it", NULL, s->synchronize,
                             &s->synchronize, NULL));
  PetscCall(PetscOptionsBool("-graft_check_mirror", "Compare a mirrored matrix with its device copy on every use", NULL, s->check_mirror,
                             &s->check_mirror, NULL));
  PetscCall(PetscOptionsBool("-graft_tile_extents_only", "Compare the extents of tiles, and ignore their bounds", NULL,
                             s->tile_extents_only, &s->tile_extents_only, NULL));
  PetscOptionsEnd();
  PetscCheck(s->min_size >= 0, PETSC_COMM_WORLD, PETSC_ERR_ARG_OUTOFRANGE, "-graft_min_size is %" PetscInt_FMT ", but cannot be negative",
             s->min_size);
  PetscCheck(s->min_level_size >= 0, PETSC_COMM_WORLD, PETSC_ERR_ARG_OUTOFRANGE,
             "-graft_min_level_size is %" PetscInt_FMT ", but cannot be negative", s->min_level_size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Ranks that may run on the same cores divide them. */
static PetscErrorCode FindShare(GraftShare *share)
{
  const char *asked = getenv("OMP_NUM_THREADS");
  cpu_set_t   mine, all;
  MPI_Comm    node;
  PetscMPIInt ranks;

  PetscFunctionBegin;
  CPU_ZERO(&mine);
  (void)sched_getaffinity(0, sizeof(mine), &mine); /* without an answer, one thread */
  PetscCallMPI(MPI_Comm_split_type(PETSC_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  PetscCallMPI(MPI_Comm_rank(node, &share->rank));
  PetscCallMPI(MPI_Comm_size(node, &ranks));
  PetscCallMPI(MPI_Allreduce(&mine, &all, (int)sizeof(all), MPI_BYTE, MPI_BOR, node));
  PetscCallMPI(MPI_Comm_free(&node));
  share->threads = asked ? (int)strtol(asked, NULL, 10) : 0;
  if (share->threads < 1) share->threads = PetscMax(1, PetscMin(CPU_COUNT(&mine), CPU_COUNT(&all) / ranks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GraftFinalize(void)
{
  PetscFunctionBegin;
  initialized                = PETSC_FALSE;
  const PetscErrorCode error = GraftUsageReport();

  GraftTilesStop();
  GraftDevicesStop();
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What -dll_append calls, shortly before PetscInitialize() returns. */
GRAFT_EXTERN PetscErrorCode PetscDLLibraryRegister_graft(void);

PetscErrorCode PetscDLLibraryRegister_graft(void)
{
  if (!IsOurPetscRunning()) return PETSC_ERR_LIB;
  PetscFunctionBegin;
  if (initialized) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CheckPetscBuild());
  graft_settings = default_settings;
  PetscCall(ReadOptions(&graft_settings));
  PetscCall(FindShare(&graft_settings.share));
  PetscCall(GraftDeviceCheckDefault());
  PetscCall(GraftUsageStart());
  PetscCall(GraftVecRegisterAll());
  PetscCall(GraftScatterRegisterAll());
  PetscCall(GraftMatRegisterAll());
  PetscCall(GraftArrayRegisterAll());
  PetscCall(GraftBatchRegisterAll());
  PetscCall(GraftFieldRegisterAll());
  PetscCall(GraftGaugeRegisterEvents());
  PetscCall(GraftUpdateRegisterEvents());
  PetscCall(GraftFlowRegisterClass());
  PetscCall(GraftDiracRegisterAll());
  PetscCall(GraftCGRegisterAll());
  PetscCall(GraftTileRegisterAll());
  PetscCall(GraftSamplerRegisterAll());
  PetscCall(GraftSolversRegisterAll());
  PetscCall(PetscRegisterFinalize(GraftFinalize));
  initialized = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftInitialize - Reads Graft's options and registers its types. Call it after `PetscInitialize()`; further calls do nothing.

  Collective on `PETSC_COMM_WORLD`

  Note:
  A device named by `-graft_device` that cannot be used is an error. No GPU context is created until an object needs it.
@*/
PetscErrorCode GraftInitialize(void)
{
  PetscBool petsc_is_running;

  PetscFunctionBegin;
  PetscCall(PetscInitialized(&petsc_is_running));
  PetscCheck(petsc_is_running, PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call PetscInitialize() before GraftInitialize()");
  PetscCall(PetscDLLibraryRegister_graft());
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define TEXT_OF(number)                   #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

/*@C
  GraftGetVersion - Gives the version of the library in use, as in "0.1.0".
@*/
PetscErrorCode GraftGetVersion(const char *version[])
{
  PetscFunctionBegin;
  GraftCheckPointer(version);
  *version = VERSION_TEXT(GRAFT_VERSION_MAJOR, GRAFT_VERSION_MINOR, GRAFT_VERSION_PATCH);
  PetscFunctionReturn(PETSC_SUCCESS);
}
