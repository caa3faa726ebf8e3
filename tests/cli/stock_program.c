/* A PETSc program that knows nothing of Graft. It prints the sum of 100 threes, and the value of -text. */
#include <petscvec.h>

int main(int argc, char *argv[])
{
  char        text[256] = "";
  Vec         x;
  PetscScalar sum;

  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetString(NULL, NULL, "-text", text, sizeof(text), NULL));
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, PETSC_DECIDE, 100, &x));
  PetscCall(VecSet(x, 1));
  PetscCall(VecShift(x, 2));
  PetscCall(VecSum(x, &sum));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "sum %d\ntext %s\n", (int)PetscRealPart(sum), text));
  PetscCall(VecDestroy(&x));
  PetscCall(PetscFinalize());
  return 0;
}
