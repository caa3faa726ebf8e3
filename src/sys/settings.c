#include <sched.h>
#include "sys/settings.h"

static const GraftSettings default_settings = {
    .min_size = 8192, .min_level_size = 1000, .scatter = PETSC_TRUE, .device = "auto", .share = {.threads = 1}};

/* Until start-up, only what finding and starting a device needs. */
GraftSettings graft_settings = {.device = "auto", .share = {.threads = 1}};

static bool initialized;

bool GraftIsInitialized(void)
{
  return initialized;
}

void GraftSetInitialized(bool is_initialized)
{
  initialized = is_initialized;
}

PetscErrorCode GraftIsLargeEnough(MPI_Comm comm, PetscInt rows, PetscBool *large)
{
  PetscMPIInt size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(comm, &size));
  *large = (PetscBool)(rows / size >= graft_settings.min_size);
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

PetscErrorCode GraftSettingsRead(void)
{
  PetscFunctionBegin;
  graft_settings = default_settings;
  PetscCall(ReadOptions(&graft_settings));
  PetscCall(FindShare(&graft_settings.share));
  PetscFunctionReturn(PETSC_SUCCESS);
}
