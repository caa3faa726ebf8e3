static const char help[] = "Solves a tridiagonal system on the default device, asking for Graft's types by name.\n\n";

#include <graft.h>
#include <petscksp.h>

int main(int argc, char **argv)
{
  const PetscInt  n = 1000;
  GraftDeviceType device;
  PetscInt        first, end;
  PetscReal       error;
  KSP             ksp;
  PC              pc;
  Mat             A;
  Vec             x, b;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(GraftInitialize());

  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetSizes(A, PETSC_DECIDE, PETSC_DECIDE, n, n));
  PetscCall(MatSetType(A, MATGRAFT));
  PetscCall(MatSeqAIJSetPreallocation(A, 3, NULL));
  PetscCall(MatMPIAIJSetPreallocation(A, 3, NULL, 2, NULL));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt    columns[] = {row - 1, row, row + 1 < n ? row + 1 : -1}; // PETSc skips negative indices
    const PetscScalar values[]  = {-1, 4, -1};

    PetscCall(MatSetValues(A, 1, &row, 3, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));

  // The vectors are on the matrix's device. The solution is to be all ones.
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecSet(x, 1));
  PetscCall(MatMult(A, x, b));

  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetType(ksp, KSPCG));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, PCJACOBI));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, x));

  PetscCall(VecShift(x, -1));
  PetscCall(VecNorm(x, NORM_INFINITY, &error));
  PetscCall(GraftVecGetDevice(x, &device));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "Solved on %s with an error of %.1e\n", device, (double)error));
  PetscCheck(error < 1e-3, PETSC_COMM_WORLD, PETSC_ERR_NOT_CONVERGED, "The solution is wrong");

  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscCall(PetscFinalize());
  return 0;
}
