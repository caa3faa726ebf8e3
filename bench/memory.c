/* Device memory, summed over ranks. Graft's peak is that of the whole run. To see the peak of one piece of work, ballast first
   raises the memory in use to the old peak. */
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

static PetscErrorCode CreateBallast(PetscInt length, Vec *ballast)
{
  PetscScalar *array;

  PetscFunctionBeginUser;
  PetscCall(VecCreate(PETSC_COMM_SELF, ballast));
  PetscCall(VecSetSizes(*ballast, length, length));
  PetscCall(VecSetType(*ballast, VECGRAFT));
  PetscCall(GraftVecGetDeviceArrayWrite(*ballast, &array));
  PetscCall(GraftVecRestoreDeviceArrayWrite(*ballast, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MemoryWatchBegin(MemoryWatch *watch)
{
  const PetscInt64 longest = 1 << 30;
  PetscInt64       now, peak, missing;

  PetscFunctionBeginUser;
  PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &now));
  PetscCall(GraftGetUsage(GRAFT_USAGE_PEAK_DEVICE_BYTES, &peak));
  missing = strcmp(bench.device, GRAFTCPU) != 0 ? (peak - now) / (PetscInt64)sizeof(PetscScalar) : 0;
  for (watch->count = 0; missing > 0 && watch->count < MOST_NAMES; missing -= longest) {
    PetscCall(CreateBallast((PetscInt)PetscMin(missing, longest), &watch->ballast[watch->count++]));
  }
  PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &watch->start));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MemoryWatchEnd(MemoryWatch *watch, double *peak)
{
  PetscInt64 local;

  PetscFunctionBeginUser;
  PetscCall(GraftGetUsage(GRAFT_USAGE_PEAK_DEVICE_BYTES, &local));
  PetscCall(SumOverRanks(local - watch->start, peak));
  while (watch->count > 0) PetscCall(VecDestroy(&watch->ballast[--watch->count]));
  PetscFunctionReturn(PETSC_SUCCESS);
}
