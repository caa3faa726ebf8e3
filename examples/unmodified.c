static const char help[] = "Takes an implicit step of heat flow on an -n by -n grid. It knows nothing of Graft; to run it on a GPU:\n"
                           "  graft run -graft_view -- ./unmodified -n 1000 -ksp_type cg -pc_type jacobi\n\n";

#include <petscksp.h>

static PetscErrorCode CreateOperator(PetscInt n, Mat *A)
{
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, PETSC_DECIDE, PETSC_DECIDE, n * n, n * n));
  PetscCall(MatSetFromOptions(*A));
  PetscCall(MatSeqAIJSetPreallocation(*A, 5, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*A, 5, NULL, 4, NULL));
  PetscCall(MatSetUp(*A));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt    i = row % n, j = row / n;
    const PetscInt    columns[] = {j > 0 ? row - n : -1, i > 0 ? row - 1 : -1, row, i < n - 1 ? row + 1 : -1, j < n - 1 ? row + n : -1};
    const PetscScalar values[]  = {-1, -1, 5, -1, -1};

    PetscCall(MatSetValues(*A, 1, &row, 5, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  PetscInt  n = 32, iterations;
  PetscReal norm;
  KSP       ksp;
  Mat       A;
  Vec       before, after;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-n", &n, NULL));
  PetscCall(CreateOperator(n, &A));
  PetscCall(MatCreateVecs(A, &after, &before));
  PetscCall(VecSet(before, 1));

  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, before, after));
  PetscCall(KSPGetIterationNumber(ksp, &iterations));
  PetscCall(VecNorm(after, NORM_2, &norm));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%" PetscInt_FMT " iterations, norm %.6e\n", iterations, (double)norm));

  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&before));
  PetscCall(VecDestroy(&after));
  PetscCall(MatDestroy(&A));
  PetscCall(PetscFinalize());
  return 0;
}
