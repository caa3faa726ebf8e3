/* What the subcommands that work on matrices share. */
#include "command.h"

/* The type is the one to use unless -mat_type gives another. */
PetscErrorCode LoadMatrix(const char source[], MatType type, GraftWorkloadValues values, Mat *A)
{
  PetscFunctionBegin;
  ShowProgress("loading %s", source);
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetType(*A, type));
  PetscCall(MatSetFromOptions(*A));
  PetscCall(GraftMatLoad(*A, source, values));
  ClearProgress();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetDevice(Mat A, GraftDeviceType *device)
{
  PetscFunctionBegin;
  PetscCall(GraftMatGetDevice(A, device));
  if (!*device) *device = GRAFTCPU;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReportDevice(Mat A)
{
  GraftDeviceType device;

  PetscFunctionBegin;
  PetscCall(GetDevice(A, &device));
  ReportText("device", device);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReportNonzeros(Mat A)
{
  MatInfo info;

  PetscFunctionBegin;
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  ReportInteger("nonzeros", (PetscInt64)info.nz_used);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The time, once every rank's work on the matrix's device is done. */
PetscErrorCode ReadClock(Mat A, double *seconds)
{
  GraftDeviceType device;

  PetscFunctionBegin;
  PetscCall(GetDevice(A, &device));
  PetscCall(GraftDeviceSynchronize(device));
  PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
  *seconds = MPI_Wtime();
  PetscFunctionReturn(PETSC_SUCCESS);
}
