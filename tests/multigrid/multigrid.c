#include "multigrid.h"

PetscErrorCode SystemCreate(Mat stock, KSPType method, System *s)
{
  MatNullSpace space;
  Vec          source;

  PetscFunctionBeginUser;
  *s = (System){.stock = stock};
  if (setting.takeover) PetscCall(MatDuplicate(stock, MAT_COPY_VALUES, &s->A));
  else PetscCall(MatConvert(stock, TestedMatType(), MAT_INITIAL_MATRIX, &s->A));
  PetscCall(MatGetNullSpace(stock, &space));
  PetscCall(MatSetNullSpace(s->A, space));
  PetscCall(MatGetNearNullSpace(stock, &space));
  PetscCall(MatSetNearNullSpace(s->A, space));
  PetscCall(MatCreateVecs(s->A, &s->x, &s->b));
  PetscCall(CreateSource(stock, &source));
  PetscCall(VecCopy(source, s->b));
  PetscCall(VecDestroy(&source));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &s->ksp));
  PetscCall(KSPSetOptionsPrefix(s->ksp, "m_"));
  PetscCall(KSPSetOperators(s->ksp, s->A, s->A));
  PetscCall(KSPSetType(s->ksp, method));
  PetscCall(KSPSetNormType(s->ksp, KSP_NORM_UNPRECONDITIONED));
  PetscCall(KSPSetTolerances(s->ksp, 1e-8, 0, 1e10, 120));
  PetscCall(KSPGetPC(s->ksp, &s->pc));
  PetscCall(PCSetType(s->pc, PCGRAFTAMG));
  PetscCall(KSPSetFromOptions(s->ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SystemCreateProblem(const Problem *problem, PetscInt side, System *s)
{
  Mat stock;

  PetscFunctionBeginUser;
  Describe("%s, %" PetscInt_FMT " a side", problem->name, side);
  PetscCall(AssembleProblem(problem, side, &stock));
  PetscCall(SystemCreate(stock, problem->wind > 0 || problem->boundary == BOUNDARY_IDENTITY_ROWS ? KSPGMRES : KSPCG, s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SystemDestroy(System *s)
{
  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(&s->ksp));
  PetscCall(VecDestroy(&s->x));
  PetscCall(VecDestroy(&s->b));
  PetscCall(MatDestroy(&s->A));
  PetscCall(MatDestroy(&s->stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectSolved(System *s, PetscInt most_iterations, PetscInt *iterations)
{
  KSPConvergedReason reason;
  PetscReal          residual;
  PetscInt           count;

  PetscFunctionBeginUser;
  PetscCall(KSPSolve(s->ksp, s->b, s->x));
  PetscCall(KSPGetConvergedReason(s->ksp, &reason));
  PetscCall(KSPGetIterationNumber(s->ksp, &count));
  PetscCall(TrueResidual(s->stock, s->b, s->x, &residual));
  Expect(reason > 0);
  ExpectBetween(count, 1, most_iterations);
  ExpectNear(residual, 0, 3e-8);
  if (iterations) *iterations = count;
  PetscFunctionReturn(PETSC_SUCCESS);
}
