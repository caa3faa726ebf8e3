/* Device memory, summed over ranks. */
#include "bench.h"

static PetscErrorCode SumOverRanks(PetscInt64 local, double *bytes)
{
  PetscFunctionBeginUser;
  *bytes = strcmp(bench.device, GRAFTCPU) != 0 ? (double)local : NAN;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, bytes, 1, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MemoryInUse(double *bytes)
{
  PetscInt64 local;

  PetscFunctionBeginUser;
  PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &local));
  PetscCall(SumOverRanks(local, bytes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MemoryWatchBegin(MemoryWatch *watch)
{
  PetscFunctionBeginUser;
  PetscCall(GraftResetPeakUsage());
  PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &watch->start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MemoryWatchEnd(MemoryWatch *watch, double *peak)
{
  PetscInt64 local;

  PetscFunctionBeginUser;
  PetscCall(GraftGetUsage(GRAFT_USAGE_PEAK_DEVICE_BYTES, &local));
  PetscCall(SumOverRanks(local - watch->start, peak));
  PetscFunctionReturn(PETSC_SUCCESS);
}
