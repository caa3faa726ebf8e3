/* A program whose PETSc seems to be the release after the one that Graft was built for. Graft must refuse it, and register nothing. */
#include <graft.h>
#include <stdbool.h>
#include <string.h>

PetscErrorCode PetscGetVersionNumber(PetscInt *major, PetscInt *minor, PetscInt *subminor, PetscInt *release)
{
  if (major) *major = PETSC_VERSION_MAJOR;
  if (minor) *minor = PETSC_VERSION_MINOR + 1;
  if (subminor) *subminor = 0;
  if (release) *release = 1;
  return (PetscErrorCode)0;
}

int main(int argc, char **argv)
{
  char *message, expected[64];
  Vec   x;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscSNPrintf(expected, sizeof(expected), "this program uses PETSc %d.%d (", PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR + 1));
  PetscCall(VecCreate(PETSC_COMM_WORLD, &x));
  PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL));
  const PetscErrorCode refusal = GraftInitialize();

  PetscCall(PetscErrorMessage(refusal, NULL, (void *)&message));
  const bool names_the_cause = refusal && strstr(message, expected);
  const bool is_registered   = !VecSetType(x, VECGRAFT);

  PetscCall(PetscPopErrorHandler());
  PetscCheck(names_the_cause, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "Expected an error that says \"%s\"", expected);
  PetscCheck(!is_registered, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "Graft has registered its types");
  PetscCall(VecDestroy(&x));
  PetscCall(PetscFinalize());
  return 0;
}
