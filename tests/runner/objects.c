/* Steps that many cases take with PETSc's objects. */
#include "runner.h"

PetscErrorCode FillOnHost(Vec x, PetscInt seed)
{
  PetscScalar *values;
  PetscInt     first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(x, &first, &end));
  PetscCall(VecGetArrayWrite(x, &values));
  for (PetscInt i = first; i < end; i++) values[i - first] = RandomScalar(seed, i);
  PetscCall(VecRestoreArrayWrite(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Assemble(Mat A)
{
  PetscFunctionBeginUser;
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Scatter(VecScatter scatter, Vec x, Vec y, InsertMode how, ScatterMode mode)
{
  PetscFunctionBeginUser;
  PetscCall(VecScatterBegin(scatter, x, y, how, mode));
  PetscCall(VecScatterEnd(scatter, x, y, how, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}
