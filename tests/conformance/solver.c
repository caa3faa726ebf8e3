/* Solvers set up from a string of options. They stop after a few iterations: an unfinished iterate shows a fault that
   convergence would hide, and is cheap on a simulated device. */
#include "conformance.h"

/* Inner solvers read their options late, so these stay in force until DestroySolver(). */
static PetscOptions database;

static PetscErrorCode DropOptions(void)
{
  PetscFunctionBeginUser;
  if (!database) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscOptionsPop());
  PetscCall(PetscOptionsDestroy(&database));
  database = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateSolver(Mat A, const char options[], PetscInt iterations, KSP *ksp)
{
  char *given;

  PetscFunctionBeginUser;
  Describe("%s", options);
  PetscCall(DropOptions());
  PetscCall(PetscOptionsGetAll(NULL, &given));
  PetscCall(PetscOptionsCreate(&database));
  PetscCall(PetscOptionsInsertString(database, given));
  PetscCall(PetscOptionsInsertString(database, options));
  PetscCall(PetscOptionsPush(database));
  PetscCall(PetscFree(given));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, ksp));
  PetscCall(KSPSetOperators(*ksp, A, A));
  PetscCall(KSPSetTolerances(*ksp, ROUNDING, 0, 1e30, iterations));
  PetscCall(KSPSetFromOptions(*ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DestroySolver(KSP *ksp)
{
  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(ksp));
  PetscCall(DropOptions());
  PetscFunctionReturn(PETSC_SUCCESS);
}
