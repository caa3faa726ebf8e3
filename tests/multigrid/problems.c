#include "problems.h"

enum { MOST_CORNERS = 8, MOST_UNKNOWNS = 3 * MOST_CORNERS };

typedef struct {
  const Problem *problem;
  PetscInt       side, nodes, components;
  PetscInt       strides[3];
} Grid;

static PetscInt Coordinate(const Grid *grid, PetscInt node, int axis)
{
  return node / grid->strides[axis] % grid->side;
}

static PetscReal Coefficient(const Grid *grid, PetscInt node)
{
  uint32_t box = 0;

  for (int axis = 0; axis < grid->problem->dimensions; axis++) box = 4 * box + (uint32_t)(4 * Coordinate(grid, node, axis) / grid->side);
  return grid->problem->jump > 0 && (box * 2654435761U) >> 20 & 1 ? grid->problem->jump : 1;
}

static PetscReal Diffusion(const Problem *problem, int axis)
{
  return axis > 0 && problem->weak > 0 ? problem->weak : 1;
}

static bool IsIdentityRow(const Grid *grid, PetscInt node)
{
  bool on_boundary = false;

  for (int axis = 0; axis < grid->problem->dimensions; axis++) on_boundary |= Coordinate(grid, node, axis) % (grid->side - 1) == 0;
  return on_boundary && grid->problem->boundary == BOUNDARY_IDENTITY_ROWS;
}

static PetscErrorCode AddDifferences(const Grid *grid, PetscInt node, Mat A)
{
  const Problem  *problem = grid->problem;
  const PetscReal own     = Coefficient(grid, node);

  PetscFunctionBeginUser;
  if (IsIdentityRow(grid, node)) PetscFunctionReturn(MatSetValue(A, node, node, 1, ADD_VALUES));
  for (int k = 0; k < 2 * problem->dimensions; k++) {
    const int       axis = k / 2, step = k % 2 ? 1 : -1;
    const PetscInt  position = Coordinate(grid, node, axis) + step, other = node + step * grid->strides[axis];
    const bool      inside = position >= 0 && position < grid->side;
    const PetscReal theirs = inside ? Coefficient(grid, other) : own;
    const PetscReal weight = Diffusion(problem, axis) * 2 * own * theirs / (own + theirs) + (step < 0 ? problem->wind / (axis + 1) : 0);

    if (inside || problem->boundary != BOUNDARY_NEUMANN) PetscCall(MatSetValue(A, node, node, weight, ADD_VALUES));
    if (inside) PetscCall(MatSetValue(A, node, other, -weight, ADD_VALUES));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The integral over a unit cell of the derivative along i of one corner's shape function, times that along j of another's. */
static PetscReal Integral(int dimensions, int corner, int i, int other, int j)
{
  PetscReal product = 1;

  for (int axis = 0; axis < dimensions; axis++) {
    const int slope = corner >> axis & 1 ? 1 : -1, other_slope = other >> axis & 1 ? 1 : -1;

    if (axis == i && axis == j) product *= slope * other_slope;
    else if (axis == i || axis == j) product *= 0.5 * (axis == i ? slope : other_slope);
    else product *= slope == other_slope ? 1.0 / 3 : 1.0 / 6;
  }
  return product;
}

static PetscReal Stiffness(const Problem *problem, int corner, int i, int other, int j)
{
  const int       d      = problem->dimensions;
  const PetscReal lambda = 1.5;
  PetscReal       sum    = problem->elasticity ? lambda * Integral(d, corner, i, other, j) + Integral(d, corner, j, other, i) : 0;

  for (int axis = 0; i == j && axis < d; axis++) sum += Diffusion(problem, axis) * Integral(d, corner, axis, other, axis);
  return sum;
}

/* The cell whose lowest corner is the node. */
static PetscErrorCode AddElement(const Grid *grid, PetscInt node, Mat A)
{
  const int   d = grid->problem->dimensions, c = (int)grid->components, count = c << d;
  PetscInt    rows[MOST_UNKNOWNS];
  bool        clamped[MOST_UNKNOWNS];
  PetscScalar values[MOST_UNKNOWNS * MOST_UNKNOWNS];

  PetscFunctionBeginUser;
  for (int axis = 0; axis < d; axis++) {
    if (Coordinate(grid, node, axis) == grid->side - 1) PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (int k = 0; k < count; k++) {
    PetscInt corner = node;

    for (int axis = 0; axis < d; axis++) corner += (k / c >> axis & 1) * grid->strides[axis];
    rows[k]    = corner * c + k % c;
    clamped[k] = grid->problem->boundary != BOUNDARY_NEUMANN && Coordinate(grid, corner, 0) == 0;
  }
  for (int k = 0; k < count * count; k++) {
    const int row = k / count, column = k % count;

    values[k] = Coefficient(grid, node) * Stiffness(grid->problem, row / c, row % c, column / c, column % c);
    if (row != column && (clamped[row] || clamped[column])) values[k] = 0;
  }
  PetscCall(MatSetValues(A, count, rows, count, rows, values, ADD_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AttachSpaces(const Grid *grid, Mat A)
{
  MatNullSpace space = NULL;
  PetscScalar *entries;
  PetscInt     first, end;
  Vec          positions;

  PetscFunctionBeginUser;
  if (grid->problem->elasticity) {
    PetscCall(MatCreateVecs(A, &positions, NULL));
    PetscCall(VecGetOwnershipRange(positions, &first, &end));
    PetscCall(VecGetArrayWrite(positions, &entries));
    for (PetscInt row = first; row < end; row++)
      entries[row - first] = Coordinate(grid, row / grid->components, (int)(row % grid->components));
    PetscCall(VecRestoreArrayWrite(positions, &entries));
    PetscCall(MatNullSpaceCreateRigidBody(positions, &space));
    PetscCall(VecDestroy(&positions));
    PetscCall(MatSetNearNullSpace(A, space));
  } else PetscCall(MatNullSpaceCreate(PETSC_COMM_WORLD, PETSC_TRUE, 0, NULL, &space));
  if (grid->problem->boundary == BOUNDARY_NEUMANN) PetscCall(MatSetNullSpace(A, space));
  PetscCall(MatNullSpaceDestroy(&space));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode AssembleProblem(const Problem *problem, PetscInt side, Mat *A)
{
  const bool     by_elements = problem->elements || problem->elasticity;
  const PetscInt c = problem->elasticity ? problem->dimensions : 1, room = by_elements ? 27 * c : 7;
  const PetscInt plane = side * side, nodes = problem->dimensions > 2 ? plane * side : plane;
  const Grid     grid = {problem, side, nodes, c, {1, side, problem->dimensions > 2 ? plane : 0}};
  PetscInt       first, end;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, PETSC_DECIDE, PETSC_DECIDE, grid.nodes * c, grid.nodes * c));
  PetscCall(MatSetBlockSize(*A, c));
  PetscCall(MatSetType(*A, MATAIJ));
  PetscCall(MatSeqAIJSetPreallocation(*A, room, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*A, room, NULL, room, NULL));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  for (PetscInt node = first / c; node < end / c; node++)
    PetscCall(by_elements ? AddElement(&grid, node, *A) : AddDifferences(&grid, node, *A));
  PetscCall(Assemble(*A));
  PetscCall(AttachSpaces(&grid, *A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateSource(Mat A, Vec *b)
{
  MatNullSpace space;
  PetscScalar *entries;
  PetscInt     first, end, size;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, NULL, b));
  PetscCall(VecGetSize(*b, &size));
  PetscCall(VecGetOwnershipRange(*b, &first, &end));
  PetscCall(VecGetArrayWrite(*b, &entries));
  for (PetscInt row = first; row < end; row++) entries[row - first] = 1 + (PetscReal)row / size + PetscSinReal((PetscReal)row * row);
  PetscCall(VecRestoreArrayWrite(*b, &entries));
  PetscCall(MatGetNullSpace(A, &space));
  if (space) PetscCall(MatNullSpaceRemove(space, *b));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TrueResidual(Mat A, Vec b, Vec x, PetscReal *relative)
{
  PetscReal scale;
  Vec       residual;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(b, &residual));
  PetscCall(MatResidual(A, b, x, residual));
  PetscCall(VecNorm(residual, NORM_2, relative));
  PetscCall(VecNorm(b, NORM_2, &scale));
  PetscCall(VecDestroy(&residual));
  *relative /= scale;
  PetscFunctionReturn(PETSC_SUCCESS);
}
