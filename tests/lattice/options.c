/* Options for one PETSc object alone. */
#include "lattice.h"

PetscErrorCode UseOptions(PetscObject object, const char text[])
{
  static PetscOptions options;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsDestroy(&options));
  if (text) {
    PetscCall(PetscOptionsCreate(&options));
    PetscCall(PetscOptionsInsertString(options, text));
  }
  PetscCall(PetscObjectSetOptions(object, options));
  PetscFunctionReturn(PETSC_SUCCESS);
}
