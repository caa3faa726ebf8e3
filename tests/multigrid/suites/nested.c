/* Multigrid inside fieldsplit, SNES and TS. */
#include <petscts.h>
#include "multigrid.h"

static const Problem plane = {"Poisson", .dimensions = 2};

static PetscErrorCode FieldSplit(void)
{
  PetscInt count;
  System   s;
  KSP     *splits;
  PC       inner;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(&(Problem){"elasticity", .dimensions = 2, .elasticity = true}, Sized(50, 12), &s));
  PetscCall(PCSetType(s.pc, PCFIELDSPLIT));
  PetscCall(PCFieldSplitSetType(s.pc, PC_COMPOSITE_ADDITIVE));
  PetscCall(KSPSetUp(s.ksp));
  PetscCall(PCFieldSplitGetSubKSP(s.pc, &count, &splits));
  ExpectCount(count, 2);
  for (PetscInt k = 0; k < count; k++) {
    PetscCall(KSPGetPC(splits[k], &inner));
    PetscCall(PCSetType(inner, PCGRAFTAMG));
  }
  PetscCall(ExpectSolved(&s, 70, NULL));
  ExpectView(s.pc, "grid complexity");
  PetscCall(PetscFree(splits));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const PetscReal reaction = 1e-3;

/* A u + reaction u^2 */
static PetscErrorCode Function(PETSC_UNUSED SNES snes, Vec u, Vec f, void *context)
{
  const System *s = context;

  PetscFunctionBeginUser;
  PetscCall(VecPointwiseMult(f, u, u));
  PetscCall(VecScale(f, reaction));
  PetscCall(MatMultAdd(s->A, u, f, f));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Jacobian(PETSC_UNUSED SNES snes, Vec u, Mat J, PETSC_UNUSED Mat P, void *context)
{
  const System *s = context;
  Vec           slope;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(u, &slope));
  PetscCall(GraftVecWAX(slope, 2 * reaction, u));
  PetscCall(MatCopy(s->A, J, SAME_NONZERO_PATTERN));
  PetscCall(MatDiagonalSet(J, slope, ADD_VALUES));
  PetscCall(VecDestroy(&slope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Newton(void)
{
  PetscInt  steps, iterations;
  PetscReal residual, scale;
  System    s;
  SNES      snes;
  Mat       J;
  Vec       f;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(&plane, Sized(80, 16), &s));
  PetscCall(MatDuplicate(s.A, MAT_COPY_VALUES, &J));
  PetscCall(VecDuplicate(s.b, &f));
  PetscCall(SNESCreate(PETSC_COMM_WORLD, &snes));
  PetscCall(SNESSetKSP(snes, s.ksp));
  PetscCall(SNESSetFunction(snes, f, Function, &s));
  PetscCall(SNESSetJacobian(snes, J, J, Jacobian, &s));
  PetscCall(SNESSolve(snes, s.b, s.x));
  PetscCall(SNESGetIterationNumber(snes, &steps));
  PetscCall(SNESGetLinearSolveIterations(snes, &iterations));
  ExpectBetween(iterations, steps, 20 * (PetscInt64)steps);
  ExpectView(s.pc, "reused");
  PetscCall(Function(snes, s.x, f, &s));
  PetscCall(VecAXPY(f, -1, s.b));
  PetscCall(VecNorm(f, NORM_2, &residual));
  PetscCall(VecNorm(s.b, NORM_2, &scale));
  ExpectNear(residual / scale, 0, 1e-7);
  PetscCall(SNESDestroy(&snes));
  PetscCall(VecDestroy(&f));
  PetscCall(MatDestroy(&J));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each backward Euler step of u' = -A u divides the lowest sine by 1 + step lambda. */
static PetscErrorCode Heat(void)
{
  const PetscInt  side = Sized(80, 16), steps = 3;
  const PetscReal angle = PETSC_PI / (side + 1), lambda = 4 - 4 * PetscCosReal(angle), step = 0.5 / lambda;
  PetscScalar    *entries;
  PetscReal       error;
  PetscInt        first, end;
  System          s;
  TS              ts;
  SNES            snes;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(&plane, side, &s));
  PetscCall(VecGetOwnershipRange(s.b, &first, &end));
  PetscCall(VecGetArrayWrite(s.b, &entries));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt i = row % side + 1, j = row / side + 1;

    entries[row - first] = PetscSinReal(angle * i) * PetscSinReal(angle * j);
  }
  PetscCall(VecRestoreArrayWrite(s.b, &entries));
  PetscCall(VecCopy(s.b, s.x));
  PetscCall(MatScale(s.A, -1));
  PetscCall(TSCreate(PETSC_COMM_WORLD, &ts));
  PetscCall(TSSetProblemType(ts, TS_LINEAR));
  PetscCall(TSGetSNES(ts, &snes));
  PetscCall(SNESSetKSP(snes, s.ksp));
  PetscCall(TSSetType(ts, TSBEULER));
  PetscCall(TSSetRHSFunction(ts, NULL, TSComputeRHSFunctionLinear, NULL));
  PetscCall(TSSetRHSJacobian(ts, s.A, s.A, TSComputeRHSJacobianConstant, NULL));
  PetscCall(TSSetTimeStep(ts, step));
  PetscCall(TSSetMaxSteps(ts, steps));
  PetscCall(TSSetExactFinalTime(ts, TS_EXACTFINALTIME_STEPOVER));
  PetscCall(TSSolve(ts, s.x));
  ExpectView(s.pc, "grid complexity");
  PetscCall(VecAXPY(s.x, -PetscPowRealInt(1 + step * lambda, -steps), s.b));
  PetscCall(VecNorm(s.x, NORM_INFINITY, &error));
  ExpectNear(error, 0, 1e-7);
  PetscCall(TSDestroy(&ts));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case nested_cases[] = {
    {"fieldsplit", FieldSplit, INDEPENDENT | EACH_MATRIX},
    {"newton", Newton, INDEPENDENT | EACH_MATRIX},
    {"heat", Heat, INDEPENDENT | EACH_MATRIX},
    {0},
};
