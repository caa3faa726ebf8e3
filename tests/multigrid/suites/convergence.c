/* With its defaults, multigrid solves each kind of problem in few iterations, whatever the size. */
#include <petscdmshell.h>
#include "multigrid.h"

static PetscErrorCode SolveProblem(const Problem *problem, PetscInt side, PetscInt most_iterations, PetscInt *iterations)
{
  System s;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(problem, side, &s));
  PetscCall(ExpectSolved(&s, most_iterations, iterations));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Load(const char source[], Mat *A)
{
  PetscFunctionBeginUser;
  Describe("%s", source);
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetType(*A, MATAIJ));
  PetscCall(GraftMatLoad(*A, source, GRAFT_VALUES_LAPLACIAN));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveSource(const char source[], PetscInt most_iterations)
{
  System s;
  Mat    A;

  PetscFunctionBeginUser;
  PetscCall(Load(source, &A));
  PetscCall(SystemCreate(A, KSPCG, &s));
  PetscCall(ExpectSolved(&s, most_iterations, NULL));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Poisson(void)
{
  static const char *const sources[] = {"poisson5:3",   "poisson5:30", "poisson7:9",   "poisson27:8",   "poisson5:100",
                                        "poisson5:300", "poisson7:40", "poisson27:32", "shuffled27:24", "block27:12"};

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < Sized(LENGTH(sources), 4); k++) PetscCall(SolveSource(sources[k], 20));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Kinds(void)
{
  static const struct {
    Problem  problem;
    PetscInt most_iterations;
  } kinds[] = {
      {{"anisotropy", .dimensions = 2, .weak = 1e-3}, 20},
      {{"pure Neumann", .dimensions = 2, .boundary = BOUNDARY_NEUMANN}, 20},
      {{"identity rows", .dimensions = 2, .boundary = BOUNDARY_IDENTITY_ROWS}, 20},
      {{"free elasticity", .dimensions = 2, .boundary = BOUNDARY_NEUMANN, .elasticity = true}, 25},
      {{"convection", .dimensions = 2, .wind = 0.5}, 25},
      /* The simulators stop here. */
      {{"elasticity in a plane", .dimensions = 2, .elasticity = true}, 25},
      {{"stretched elements", .dimensions = 2, .weak = 1e-3, .elements = true}, 30},
      {{"jumps in a plane", .dimensions = 2, .jump = 1e5}, 20},
      {{"strong planes", .dimensions = 3, .weak = 1e3}, 20},
      {{"strong lines", .dimensions = 3, .weak = 1e-3}, 20},
      {{"jumps", .dimensions = 3, .jump = 1e5}, 20},
      {{"jumps between elements", .dimensions = 3, .jump = 1e5, .elements = true}, 20},
      {{"pure Neumann in space", .dimensions = 3, .boundary = BOUNDARY_NEUMANN}, 20},
      {{"convection in space", .dimensions = 3, .wind = 1}, 20},
      {{"elasticity", .dimensions = 3, .elasticity = true}, 20},
      {{"elasticity with jumps", .dimensions = 3, .jump = 1e3, .elasticity = true}, 30},
  };

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < Sized(LENGTH(kinds), 5); k++) {
    const Problem *problem = &kinds[k].problem;
    const PetscInt side    = problem->dimensions == 2 ? Sized(100, 18) : 20;

    PetscCall(SolveProblem(problem, problem->elasticity ? 2 * side / 3 : side, kinds[k].most_iterations, NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Without them, the rotations are not represented. */
static PetscErrorCode RigidMotions(void)
{
  const Problem  problem = {"elasticity", .dimensions = 2, .elasticity = true};
  const PetscInt side    = Sized(80, 14);
  PetscInt       with, without, by_coordinates, first, end;
  PetscReal     *coordinates;
  System         s;

  PetscFunctionBeginUser;
  PetscCall(SolveProblem(&problem, side, 25, &with));
  PetscCall(SystemCreateProblem(&problem, side, &s));
  PetscCall(MatSetNearNullSpace(s.A, NULL));
  PetscCall(ExpectSolved(&s, 60, &without));
  Expect(with < without);
  PetscCall(MatGetOwnershipRange(s.A, &first, &end));
  PetscCall(PetscMalloc1(end - first, &coordinates));
  for (PetscInt row = first; row < end; row++) coordinates[row - first] = row % 2 ? row / 2 / side : row / 2 % side;
  PetscCall(PCReset(s.pc));
  PetscCall(PCSetCoordinates(s.pc, 2, (end - first) / 2, coordinates)); /* before there is a matrix */
  PetscCall(KSPSetOperators(s.ksp, s.A, s.A));
  PetscCall(ExpectSolved(&s, 25, &by_coordinates));
  ExpectCount(by_coordinates, with);
  PetscCall(PCSetCoordinates(s.pc, 2, (end - first) / 2, NULL)); /* as for stock GAMG, this takes them back */
  PetscCall(MatScale(s.A, 2));
  PetscCall(PCSetUp(s.pc));
  ExpectView(s.pc, "modes 2");
  PetscCall(PetscFree(coordinates));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Finite element programs attach the modes to their discretisation. */
static PetscErrorCode ModesOfField(void)
{
  MatNullSpace   rigid;
  PetscContainer field;
  System         s;
  DM             dm;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(&(Problem){"elasticity", .dimensions = 2, .elasticity = true}, 8, &s));
  PetscCall(MatSetNearNullSpace(s.A, NULL));
  PetscCall(MatGetNearNullSpace(s.stock, &rigid));
  PetscCall(PetscContainerCreate(PETSC_COMM_WORLD, &field));
  PetscCall(PetscObjectCompose((PetscObject)field, "nearnullspace", (PetscObject)rigid));
  PetscCall(DMShellCreate(PETSC_COMM_WORLD, &dm));
  PetscCall(DMAddField(dm, NULL, (PetscObject)field));
  PetscCall(MatSetDM(s.A, dm));
  PetscCall(PCSetUp(s.pc));
  ExpectView(s.pc, "modes 3");
  PetscCall(DMDestroy(&dm));
  PetscCall(PetscContainerDestroy(&field));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* After a scaling of the unknowns, the smooth mode is no longer constant. */
static PetscErrorCode OneMode(void)
{
  MatNullSpace space;
  PetscScalar *entries;
  PetscInt     first, end;
  System       s;
  Mat          A;
  Vec          mode;

  PetscFunctionBeginUser;
  PetscCall(AssembleProblem(&(Problem){"scaled", .dimensions = 2}, Sized(100, 20), &A));
  PetscCall(MatCreateVecs(A, &mode, NULL));
  PetscCall(VecGetOwnershipRange(mode, &first, &end));
  PetscCall(VecGetArrayWrite(mode, &entries));
  for (PetscInt row = first; row < end; row++) entries[row - first] = PetscExpReal(2 * RandomReal(1, row)) * (row % 3 ? 1 : -1);
  PetscCall(VecRestoreArrayWrite(mode, &entries));
  PetscCall(MatDiagonalScale(A, mode, mode));
  PetscCall(VecReciprocal(mode));
  PetscCall(VecNormalize(mode, NULL));
  PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_FALSE, 1, &mode, &space));
  PetscCall(MatSetNearNullSpace(A, space));
  PetscCall(SystemCreate(A, KSPCG, &s));
  PetscCall(ExpectSolved(&s, 20, NULL));
  PetscCall(SystemDestroy(&s));
  PetscCall(MatNullSpaceDestroy(&space));
  PetscCall(VecDestroy(&mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Public(void)
{
  PetscFunctionBeginUser;
  if (!HasData()) PetscFunctionReturn(SkipWithoutData());
  PetscCall(SolveSource(DataPath("matrices", "1138_bus.mtx"), 25));
  if (!setting.slow) PetscCall(SolveSource(DataPath("matrices", "ani4.mtx"), 40));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case convergence_cases[] = {
    {"poisson", Poisson, INDEPENDENT | RESIDENT},
    {"kinds", Kinds, INDEPENDENT | RESIDENT},
    {"rigid_motions", RigidMotions, INDEPENDENT | MIRRORED},
    {"modes_of_field", ModesOfField, INDEPENDENT | MIRRORED},
    {"one_mode", OneMode, INDEPENDENT | RESIDENT},
    {"public", Public, INDEPENDENT | MIRRORED},
    {0},
};
