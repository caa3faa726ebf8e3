/* A matrix that changes between solves. */
#include "multigrid.h"

static const Problem plane = {"Poisson", .dimensions = 2};

static PetscErrorCode Assign(System *s, const Problem *problem, PetscInt side)
{
  Mat other;

  PetscFunctionBeginUser;
  PetscCall(AssembleProblem(problem, side, &other));
  PetscCall(MatCopy(other, s->stock, SAME_NONZERO_PATTERN));
  PetscCall(MatCopy(other, s->A, SAME_NONZERO_PATTERN));
  PetscCall(MatDestroy(&other));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Four times the matrix has a quarter of the cycle. */
static PetscErrorCode NewValues(void)
{
  const PetscInt side = Sized(100, 24);
  PetscReal      difference;
  System         s;
  Vec            before;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(&plane, side, &s));
  PetscCall(VecDuplicate(s.x, &before));
  PetscCall(PCApply(s.pc, s.b, before));
  PetscCall(MatScale(s.A, 4));
  PetscCall(PCApply(s.pc, s.b, s.x));
  ExpectView(s.pc, "reused 1 times");
  PetscCall(VecAXPY(before, -4, s.x));
  PetscCall(VecNorm(before, NORM_INFINITY, &difference));
  ExpectNear(difference, 0, 1e-9);

  PetscCall(Assign(&s, &(Problem){"mild jumps", .dimensions = 2, .jump = 2}, side));
  PetscCall(ExpectSolved(&s, 20, NULL));
  ExpectView(s.pc, "reused 2 times");

  PetscCall(Assign(&s, &(Problem){"anisotropy", .dimensions = 2, .weak = 1e-3}, side));
  PetscCall(ExpectSolved(&s, 20, NULL));
  ExpectNotInView(s.pc, "reused");
  PetscCall(VecDestroy(&before));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Few entries turn weak, but aggregates that straddle them would take several times the iterations. */
static PetscErrorCode NewJumps(void)
{
  const PetscInt side = Sized(100, 32);
  System         s;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(&plane, side, &s));
  PetscCall(PCSetUp(s.pc));
  PetscCall(Assign(&s, &(Problem){"jumps", .dimensions = 2, .jump = 1e5}, side));
  PetscCall(ExpectSolved(&s, 20, NULL));
  PetscCall(MatScale(s.A, 1e3));
  PetscCall(PCSetUp(s.pc));
  ExpectView(s.pc, "reused 1 times");
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As when a time step grows. With the shift, many coarse rows need no aggregate. */
static PetscErrorCode VanishingShift(void)
{
  System s;

  PetscFunctionBeginUser;
  if (setting.slow && setting.size > 1) PetscFunctionReturn(Skip("it takes too long"));
  PetscCall(SystemCreateProblem(&plane, Sized(100, 40), &s));
  PetscCall(MatShift(s.A, 8));
  PetscCall(PCSetUp(s.pc));
  PetscCall(MatShift(s.A, 0.5));
  PetscCall(PCSetUp(s.pc));
  ExpectView(s.pc, "reused 1 times");
  PetscCall(MatShift(s.A, -8.5));
  PetscCall(ExpectSolved(&s, 20, NULL));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Set-up does not notice that some fixed rows, which have no aggregates, were freed. One slow solve does. */
static PetscErrorCode FreedRows(void)
{
  const PetscInt side = 100, fixed = side * side / 5;
  System         s;
  IS             rows;

  PetscFunctionBeginUser;
  if (setting.slow) PetscFunctionReturn(Skip("no device takes part in this decision"));
  PetscCall(SystemCreateProblem(&plane, side, &s));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, setting.rank == 0 ? fixed : 0, 0, 1, &rows));
  PetscCall(MatZeroRowsColumnsIS(s.A, rows, 4, NULL, NULL));
  PetscCall(KSPSolve(s.ksp, s.b, s.x));
  PetscCall(Assign(&s, &plane, side));
  PetscCall(KSPSolve(s.ksp, s.b, s.x));
  ExpectView(s.pc, "reused 1 times");
  for (int k = 0; k < 3; k++) {
    PetscCall(Assign(&s, &plane, side));
    PetscCall(ExpectSolved(&s, 20, NULL));
  }
  ExpectView(s.pc, "reused 2 times");
  PetscCall(ISDestroy(&rows));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NewOptions(void)
{
  static const char *const options[][2] = {{"-m_pc_graftamg_coarse_rows", "300"},
                                           {"-m_pc_graftamg_coarse_rows", "4"},
                                           {"-m_pc_graftamg_threshold", "0.2"},
                                           {"-m_pc_graftamg_rank_rows", "0"},
                                           {"-m_pc_graftamg_reuse", "false"}};
  System                   s;

  PetscFunctionBeginUser;
  if (setting.slow) PetscFunctionReturn(Skip("no device takes part in this decision"));
  PetscCall(SystemCreateProblem(&plane, 40, &s));
  PetscCall(PCSetUp(s.pc));
  for (PetscInt k = 0; k < LENGTH(options); k++) {
    Describe("%s %s", options[k][0], options[k][1]);
    PetscCall(PetscOptionsSetValue(NULL, options[k][0], options[k][1]));
    PetscCall(PCSetFromOptions(s.pc));
    PetscCall(PetscOptionsClearValue(NULL, options[k][0]));
    PetscCall(Assign(&s, &plane, 40));
    PetscCall(k == 0 ? ExpectSolved(&s, 20, NULL) : PCSetUp(s.pc));
    ExpectNotInView(s.pc, "reused");
  }
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode NewNearNullSpace(void)
{
  MatNullSpace constant, rigid;
  System       s;

  PetscFunctionBeginUser;
  if (setting.slow) PetscFunctionReturn(Skip("no device takes part in this decision"));
  PetscCall(SystemCreateProblem(&(Problem){"elasticity", .dimensions = 2, .elasticity = true}, 12, &s));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &constant));
  PetscCall(MatSetNearNullSpace(s.A, constant));
  PetscCall(PCSetUp(s.pc));
  ExpectView(s.pc, "modes 1");
  PetscCall(MatGetNearNullSpace(s.stock, &rigid));
  PetscCall(MatSetNearNullSpace(s.A, rigid));
  PetscCall(MatScale(s.A, 2));
  PetscCall(PCSetUp(s.pc));
  ExpectView(s.pc, "modes 3");
  PetscCall(MatNullSpaceDestroy(&constant));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Couple(Mat A, PetscInt i, PetscInt j)
{
  PetscFunctionBeginUser;
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  if (setting.rank == 0)
    PetscCall(MatSetValues(A, 2, (PetscInt[]){i, j}, 2, (PetscInt[]){i, j}, (PetscScalar[]){1, -1, -1, 1}, ADD_VALUES));
  PetscCall(Assemble(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* First with the old levels kept, and then with new ones. */
static PetscErrorCode NewPattern(void)
{
  System s;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(&plane, 20, &s));
  PetscCall(ExpectSolved(&s, 20, NULL));
  PetscCall(Couple(s.A, 25, 370));
  PetscCall(Couple(s.stock, 25, 370));
  PetscCall(KSPSetReusePreconditioner(s.ksp, PETSC_TRUE));
  PetscCall(ExpectSolved(&s, 30, NULL));
  PetscCall(KSPSetReusePreconditioner(s.ksp, PETSC_FALSE));
  PetscCall(ExpectSolved(&s, 20, NULL));
  ExpectNotInView(s.pc, "reused");
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Matrices that are not Graft's are copied to the default device. */
static PetscErrorCode StockMatrices(void)
{
  System s;
  Mat    blocked;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(&(Problem){"elasticity", .dimensions = 2, .elasticity = true}, 12, &s));
  PetscCall(KSPSetOperators(s.ksp, s.stock, s.stock));
  PetscCall(ExpectSolved(&s, 25, NULL));
  PetscCall(MatScale(s.stock, 3));
  PetscCall(ExpectSolved(&s, 25, NULL));
  ExpectView(s.pc, "reused 1 times");
  PetscCall(MatConvert(s.stock, MATBAIJ, MAT_INITIAL_MATRIX, &blocked));
  PetscCall(KSPSetOperators(s.ksp, s.stock, blocked));
  PetscCall(ExpectSolved(&s, 25, NULL));
  PetscCall(MatDestroy(&blocked));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case updates_cases[] = {
    {"new_values", NewValues, INDEPENDENT | EACH_MATRIX},
    {"new_jumps", NewJumps, INDEPENDENT | RESIDENT},
    {"vanishing_shift", VanishingShift, INDEPENDENT | RESIDENT},
    {"freed_rows", FreedRows, INDEPENDENT | RESIDENT},
    {"new_options", NewOptions, INDEPENDENT | RESIDENT},
    {"new_near_null_space", NewNearNullSpace, INDEPENDENT | RESIDENT},
    {"new_pattern", NewPattern, INDEPENDENT | EACH_MATRIX},
    {"stock_matrices", StockMatrices, INDEPENDENT | MIRRORED},
    {0},
};
