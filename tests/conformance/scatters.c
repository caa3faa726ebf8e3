/* What the suites on scatters share. */
#include "conformance.h"

const char *const whereabouts_names[WHEREABOUTS_COUNT] = {"on the device", "on the host", "on both", "read by the host", "uniform"};

/* ON_BOTH was last read on the device, and READ_BY_HOST on the host. */
PetscErrorCode FillAt(Vec x, Whereabouts where, PetscInt seed)
{
  const PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(FillOnDevice(x, seed));
  if (where == ON_HOST || where == ON_BOTH) PetscCall(FillOnHost(x, seed));
  if (where == UNIFORM) {
    PetscCallMPI(MPI_Bcast(&seed, 1, MPIU_INT, 0, PetscObjectComm((PetscObject)x))); /* VecSet() wants one value from all ranks */
    PetscCall(VecSet(x, RandomScalar(seed, 0)));
  }
  if (where == ON_BOTH && !setting.stock) {
    PetscCall(GraftVecGetDeviceArrayRead(x, &values));
    PetscCall(GraftVecRestoreDeviceArrayRead(x, &values));
  }
  if (where == READ_BY_HOST) PetscCall(ReadOnHost(x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void ExpectMovedAt(Place place, PetscInt to_host, PetscInt to_device)
{
  const PetscInt64 size = sizeof(PetscScalar);
  const PetscInt64 down = Counted(GRAFT_USAGE_BYTES_TO_HOST), up = Counted(GRAFT_USAGE_BYTES_TO_DEVICE);

  if (setting.stock || !setting.own_memory) return;
  if (Counted(GRAFT_USAGE_HOST_FALLBACKS) > 0) Fail(place, "fell back to the host");
  if (down != to_host * size) Fail(place, "to the host are %" PetscInt64_FMT ", not %" PetscInt64_FMT, down, to_host * size);
  if (up != to_device * size) Fail(place, "to the device are %" PetscInt64_FMT ", not %" PetscInt64_FMT, up, to_device * size);
}
