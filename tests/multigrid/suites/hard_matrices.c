/* Matrices that multigrid was not made for. Each is solved, or ends in a reason or an error. */
#include "multigrid.h"

/* Gives entry k of a row, and says whether there is one. */
typedef bool Filler(PetscInt size, PetscInt row, PetscInt k, PetscInt *column, PetscScalar *value);

/* On several ranks, the first has no rows. */
static PetscErrorCode CreateSystem(Filler *fill, PetscInt size, KSPType method, System *s)
{
  const PetscInt holders = PetscMax(1, setting.size - 1), holder = setting.size > 1 ? setting.rank - 1 : 0;
  const PetscInt first = holder < 0 ? 0 : size * holder / holders, end = size * (holder + 1) / holders;
  PetscScalar    value;
  PetscInt       column;
  Mat            A;

  PetscFunctionBeginUser;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, end - first, end - first, size, size, 5, NULL, 5, NULL, &A));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  for (PetscInt row = first; row < end; row++) {
    for (PetscInt k = 0; fill(size, row, k, &column, &value); k++) PetscCall(MatSetValue(A, row, column, value, ADD_VALUES));
  }
  PetscCall(Assemble(A));
  PetscCall(SystemCreate(A, method, s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool Diagonal(PETSC_UNUSED PetscInt size, PetscInt row, PetscInt k, PetscInt *column, PetscScalar *value)
{
  *column = row;
  *value  = 1 + row % 1000;
  return k == 0;
}

static bool Ring(PetscInt size, PetscInt row, PetscInt k, PetscInt *column, PetscScalar *value)
{
  *column = (row + size + k - 1) % size;
  *value  = k == 1 ? 2.001 : -1;
  return k < 3;
}

static bool Negative(PetscInt size, PetscInt row, PetscInt k, PetscInt *column, PetscScalar *value)
{
  const bool exists = Ring(size, row, k, column, value);

  *value *= -1e-150;
  return exists;
}

static bool Star(PetscInt size, PetscInt row, PetscInt k, PetscInt *column, PetscScalar *value)
{
  *column = row == 0 || k == 0 ? k : row;
  *value  = *column != row ? -1 : 0.01 + (row == 0 ? size : 1);
  return k < (row == 0 ? size : 2);
}

/* Every neighbour is on another rank. */
static bool Distant(PetscInt size, PetscInt row, PetscInt k, PetscInt *column, PetscScalar *value)
{
  *column = (row + size + (k - 1) * (size / 2 + 1)) % size;
  *value  = k == 1 ? 2.001 : -1;
  return k < 3;
}

static bool NoDiagonal(PetscInt size, PetscInt row, PetscInt k, PetscInt *column, PetscScalar *value)
{
  const bool exists = Ring(size, row, k, column, value);

  if (row == size - 1 && k == 1) *column = -1;
  return exists;
}

static bool NotANumber(PetscInt size, PetscInt row, PetscInt k, PetscInt *column, PetscScalar *value)
{
  const bool exists = Ring(size, row, k, column, value);

  if (row == size - 1 && k == 0) *value = NAN;
  return exists;
}

static bool Indefinite(PetscInt size, PetscInt row, PetscInt k, PetscInt *column, PetscScalar *value)
{
  *column = k == 0 ? row : RandomBelow(1, 5 * row + k, size);
  *value  = RandomScalar(2, 5 * row + k);
  return k < 5;
}

static bool Nothing(PETSC_UNUSED PetscInt size, PETSC_UNUSED PetscInt row, PETSC_UNUSED PetscInt k, PETSC_UNUSED PetscInt *column,
                    PETSC_UNUSED PetscScalar *value)
{
  return false;
}

static PetscErrorCode Solvable(void)
{
  const struct {
    const char *name;
    Filler     *fill;
    PetscInt    size, most_iterations;
    const char *view;
  } matrices[] = {
      {"diagonal", Diagonal, Sized(1000000, 2000), 1, "1 levels"},
      {"one row", Diagonal, 1, 1, "direct"},
      {"small", Ring, 50, 1, "direct"},
      {"negative and tiny", Negative, 500, 20, "direct"},
      {"star", Star, 700, 10, "levels"},
      {"badly split", Distant, 500, 40, "levels"},
  };
  System s;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(matrices); k++) {
    Describe("%s", matrices[k].name);
    PetscCall(CreateSystem(matrices[k].fill, matrices[k].size, KSPGMRES, &s));
    PetscCall(ExpectSolved(&s, matrices[k].most_iterations, NULL));
    ExpectView(s.pc, matrices[k].view);
    if (k == 0) ExpectNotInView(s.pc, "direct");
    PetscCall(SystemDestroy(&s));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Hopeless(void)
{
  Filler *const      fillers[] = {NoDiagonal, NotANumber, Indefinite, Nothing};
  KSPConvergedReason reason;
  System             s;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(fillers); k++) {
    Describe("matrix %" PetscInt_FMT, k);
    PetscCall(CreateSystem(fillers[k], 400, KSPGMRES, &s));
    PetscCall(KSPSetTolerances(s.ksp, 1e-8, 0, 1e10, 5));
    PetscCall(KSPSolve(s.ksp, s.b, s.x));
    PetscCall(KSPGetConvergedReason(s.ksp, &reason));
    Expect(k < 2 ? reason == KSP_DIVERGED_PC_FAILED : reason < 0);
    if (k < 2) ExpectView(s.pc, "set-up failed");
    else ExpectNotInView(s.pc, "set-up failed");
    PetscCall(SystemDestroy(&s));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Recovery(void)
{
  System s;

  PetscFunctionBeginUser;
  PetscCall(CreateSystem(Ring, 400, KSPCG, &s));
  PetscCall(ExpectSolved(&s, 20, NULL));
  PetscCall(MatShift(s.A, -2.001));
  PetscCall(PCSetErrorIfFailure(s.pc, PETSC_TRUE));
  ExpectError("zero on its diagonal", PCSetUp(s.pc));
  PetscCall(MatShift(s.A, 2.001));
  PetscCall(KSPSetOperators(s.ksp, s.A, s.A));
  PetscCall(ExpectSolved(&s, 20, NULL));
  PetscCall(PetscOptionsSetValue(NULL, "-m_pc_graftamg_threshold", "2"));
  ExpectError("must be from 0 to 1", PCSetFromOptions(s.pc));
  PetscCall(PetscOptionsClearValue(NULL, "-m_pc_graftamg_threshold"));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case hard_matrices_cases[] = {
    {"solvable", Solvable, INDEPENDENT | RESIDENT},
    {"hopeless", Hopeless, INDEPENDENT | RESIDENT},
    {"recovery", Recovery, INDEPENDENT | MIRRORED},
    {0},
};
