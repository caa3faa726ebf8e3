static const char help[] = "Uses fields in two runs of PETSc within one process.\n\n";

#include <graft.h>
#include <string.h>

static PetscErrorCode Create_Plain(GraftField field)
{
  return GraftFieldSetImplementation(field, NULL, NULL, 0, NULL);
}

static PetscErrorCode Fails(PetscErrorCode error, const char words[], const char what[])
{
  char *message;

  PetscFunctionBeginUser;
  PetscCall(PetscPopErrorHandler());
  PetscCheck(error, PETSC_COMM_SELF, PETSC_ERR_PLIB, "%s did not fail", what);
  PetscCall(PetscErrorMessage(error, NULL, (void *)&message));
  PetscCheck(strstr(message, words), PETSC_COMM_SELF, PETSC_ERR_PLIB, "The error of %s does not say \"%s\"", what, words);
  PetscFunctionReturn(0);
}

#define ExpectFailure(words, call) \
  do { \
    PetscCall(PetscPushErrorHandler(PetscReturnErrorHandler, NULL)); \
    PetscCall(Fails(call, words, #call)); \
  } while (0)

static PetscErrorCode Run(void)
{
  GraftLattice lattice;
  GraftField   field;
  PetscComplex value;

  PetscFunctionBeginUser;
  ExpectFailure("GraftInitialize", GraftLatticeCreate(PETSC_COMM_WORLD, &lattice));
  PetscCall(GraftInitialize());
  PetscCall(GraftLatticeCreate(PETSC_COMM_WORLD, &lattice));
  PetscCall(GraftLatticeSetFromOptions(lattice));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_SCALAR, 1, GRAFT_DOUBLE, &field));
  ExpectFailure("plain", GraftFieldSetType(field, "plain")); /* an earlier run's types are gone */
  PetscCall(GraftFieldRegister("plain", Create_Plain));
  PetscCall(GraftFieldSetType(field, "plain"));
  PetscCall(GraftFieldSetValue(field, (PetscInt[]){0, 0, 0, 0}, 0, 5));
  PetscCall(GraftFieldShift(field, 0, -2, field));
  PetscCall(GraftFieldGetValue(field, (PetscInt[]){2, 0, 0, 0}, 0, &value));
  PetscCheck(value == 5, PETSC_COMM_SELF, PETSC_ERR_PLIB, "The shifted value is %g", PetscRealPartComplex(value));
  PetscCall(GraftFieldDestroy(&field));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  if (MPI_Init(&argc, &argv) != MPI_SUCCESS) return EXIT_FAILURE;
  for (int run = 0; run < 2; run++) {
    PetscCall(PetscInitialize(&argc, &argv, NULL, help));
    PetscCall(Run());
    PetscCall(PetscFinalize());
  }
  return MPI_Finalize();
}
