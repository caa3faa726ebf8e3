/* The options that all suites obey. */
#include "bench.h"

Bench bench;

static PetscErrorCode ReadNames(const char option[], NameList *list)
{
  PetscBool given;

  PetscFunctionBeginUser;
  list->count = MOST_NAMES;
  PetscCall(PetscOptionsGetStringArray(NULL, NULL, option, list->names, &list->count, &given));
  PetscCheck(!given || (list->count > 0 && list->count < MOST_NAMES), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "%s takes from 1 to %d names, separated by commas", option, MOST_NAMES - 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSize(void)
{
  const char *const names[SIZE_COUNT] = {"full", "reduced", "tiny"};
  PetscInt          size              = SIZE_FULL;

  PetscFunctionBeginUser;
  if (!strcmp(bench.device, GRAFTCPU)) size = SIZE_REDUCED;
  else if (!strncmp(bench.device, "sim", strlen("sim"))) size = SIZE_TINY;
  PetscCall(PetscOptionsGetEList(NULL, NULL, "-size", names, SIZE_COUNT, &size, NULL));
  bench.size = (Size)size;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChoosePeers(void)
{
  PetscBool   alone = PETSC_FALSE;
  PetscMPIInt ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-no_peers", &alone, NULL));
  if (!alone && !strcmp(bench.device, GRAFTCPU)) bench.stock = PETSC_TRUE;
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-stock", &bench.stock, NULL));
#if defined(BENCH_HAVE_CUDA)
  /* A vendor's libraries know nothing of MPI. */
  if (!alone && ranks == 1 && !strcmp(bench.device, vendor_cuda.device)) bench.vendor = &vendor_cuda;
#endif
  if (alone || ranks > 1 || !bench.stock) PetscFunctionReturn(PETSC_SUCCESS);
#if defined(BENCH_HAVE_HYPRE)
  bench.host_peers[bench.host_peer_count++] = &peer_hypre;
#endif
#if defined(BENCH_HAVE_KOKKOS)
  bench.host_peers[bench.host_peer_count++] = &peer_kokkos;
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OptionsRead(void)
{
  PetscBool takeover = PETSC_FALSE, given;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetBool(NULL, NULL, "-graft", &takeover, NULL));
  PetscCheck(!takeover, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "-graft would replace the stock types, which check the results");
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-samples", &bench.samples, &given));
  PetscCheck(!given || (bench.samples >= 1 && bench.samples <= MOST_SAMPLES), PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT,
             "-samples takes a number from 1 to %d, not %" PetscInt_FMT, MOST_SAMPLES, bench.samples);
  PetscCall(ReadNames("-only", &bench.only));
  PetscCall(ReadNames("-matrix", &bench.matrices));
  PetscCall(GraftDeviceGetDefault(&bench.device));
  PetscCall(ReadSize());
  PetscCall(ChoosePeers());
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A name selects the row of that name, with or without a size after a colon. */
PetscBool IsSelected(const char row[])
{
  PetscBool selected = bench.only.count == 0 ? PETSC_TRUE : PETSC_FALSE;

  for (PetscInt k = 0; k < bench.only.count; k++) {
    const size_t length = strlen(bench.only.names[k]);

    if (!strncmp(row, bench.only.names[k], length) && (row[length] == '\0' || row[length] == ':')) selected = bench.matched[k] = PETSC_TRUE;
  }
  return selected;
}

/* Tells of the names and options that had no effect. */
PetscErrorCode OptionsFinish(PetscBool *all_matched)
{
  PetscInt unused;
  char   **names, **values;

  PetscFunctionBeginUser;
  *all_matched = PETSC_TRUE;
  for (PetscInt k = 0; k < bench.only.count; k++) {
    if (!bench.matched[k]) {
      *all_matched = PETSC_FALSE;
      PetscCall(PetscFPrintf(PETSC_COMM_WORLD, PETSC_STDERR, "graft-bench: -only: there is no row '%s'\n", bench.only.names[k]));
    }
    PetscCall(PetscFree(bench.only.names[k]));
  }
  for (PetscInt k = 0; k < bench.matrices.count; k++) PetscCall(PetscFree(bench.matrices.names[k]));
  PetscCall(PetscOptionsLeftGet(NULL, &unused, &names, &values));
  for (PetscInt k = 0; k < unused; k++) {
    /* PETSc reads some of its options only as it ends. */
    if (strstr(names[k], "_view") || !strncmp(names[k], "options_", strlen("options_"))) continue;
    PetscCall(PetscFPrintf(PETSC_COMM_WORLD, PETSC_STDERR, "graft-bench: warning: the option -%s was not used\n", names[k]));
  }
  PetscCall(PetscOptionsLeftRestore(NULL, &unused, &names, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}
