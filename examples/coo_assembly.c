static const char help[] = "Assembles the mass matrix of a rod on the device: the pattern once, and new values for each density.\n\n";

#include <graft.h>

int main(int argc, char **argv)
{
  PetscInt     elements = 1000, mine = PETSC_DECIDE, end, *rows, *columns;
  PetscScalar *values;
  Mat          M;
  Vec          ones, lumped;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(GraftInitialize());
  PetscCall(PetscSplitOwnership(PETSC_COMM_WORLD, &mine, &elements));
  PetscCallMPI(MPI_Scan(&mine, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));

  // Element e couples nodes e and e + 1. Coordinates may repeat, and may lie in another rank's rows.
  PetscCall(PetscMalloc3(4 * mine, &rows, 4 * mine, &columns, 4 * mine, &values));
  for (PetscInt k = 0; k < 4 * mine; k++) {
    const PetscInt element = end - mine + k / 4;

    rows[k]    = element + k / 2 % 2;
    columns[k] = element + k % 2;
  }
  PetscCall(MatCreate(PETSC_COMM_WORLD, &M));
  PetscCall(MatSetSizes(M, PETSC_DECIDE, PETSC_DECIDE, elements + 1, elements + 1));
  PetscCall(MatSetType(M, MATGRAFT));
  PetscCall(MatSetPreallocationCOO(M, 4 * (PetscCount)mine, rows, columns));
  PetscCall(MatCreateVecs(M, &ones, &lumped));
  PetscCall(VecSet(ones, 1));

  for (int density = 1; density <= 3; density++) {
    const PetscReal element_mass = density / (PetscReal)elements;
    PetscScalar     mass;

    // The values could as well be in device memory, written by a kernel.
    for (PetscInt k = 0; k < 4 * mine; k++) values[k] = element_mass / (k % 4 == 0 || k % 4 == 3 ? 3 : 6);
    PetscCall(MatSetValuesCOO(M, values, INSERT_VALUES));
    PetscCall(MatMult(M, ones, lumped));
    PetscCall(VecSum(lumped, &mass));
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "A rod of length 1 and density %d has mass %g\n", density, (double)PetscRealPart(mass)));
    PetscCheck(PetscAbsScalar(mass - density) < PETSC_SMALL, PETSC_COMM_WORLD, PETSC_ERR_LIB, "The mass is wrong");
  }

  PetscCall(PetscFree3(rows, columns, values));
  PetscCall(VecDestroy(&ones));
  PetscCall(VecDestroy(&lumped));
  PetscCall(MatDestroy(&M));
  PetscCall(PetscFinalize());
  return 0;
}
