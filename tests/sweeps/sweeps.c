#include "sweeps.h"

typedef struct {
  PetscCount   count;
  PetscInt    *rows, *columns;
  PetscScalar *values;
} Entries;

static void AddRow(const Grid *grid, PetscInt row, PetscInt total, Entries *entries)
{
  const PetscInt *extents = grid->extents;
  const PetscInt  width = 2 * grid->reach + 1, node = row / grid->components;
  const PetscInt  length = width * width * width * grid->components;

  for (PetscInt k = 0; k < length; k++) {
    const PetscInt offset = k / grid->components;
    const PetscInt x      = node % extents[0] + offset % width - grid->reach;
    const PetscInt y      = node / extents[0] % extents[1] + offset / width % width - grid->reach;
    const PetscInt z      = node / extents[0] / extents[1] + offset / width / width - grid->reach;

    if (x < 0 || y < 0 || z < 0 || x >= extents[0] || y >= extents[1] || z >= extents[2]) continue;
    const PetscInt   column = ((z * extents[1] + y) * extents[0] + x) * grid->components + k % grid->components;
    const PetscInt64 key    = grid->symmetric && column < row ? (PetscInt64)column * total + row : (PetscInt64)row * total + column;

    if (grid->has_gaps && column != row && RandomBelow(1, key, 3) == 0) continue;
    entries->rows[entries->count]     = row;
    entries->columns[entries->count]  = column;
    entries->values[entries->count++] = column == row ? (PetscReal)length + RandomReal(2, key) : 0.25 * RandomReal(2, key) - 0.75;
    if (column != row && !grid->symmetric) entries->values[entries->count - 1] += 0.1 * RandomScalar(3, key);
  }
}

static PetscErrorCode CreateGridMat(Grid grid, Mat *A)
{
  grid.reach           = PetscMax(grid.reach, 1);
  grid.components      = PetscMax(grid.components, 1);
  const PetscInt nodes = grid.extents[0] * grid.extents[1] * grid.extents[2], width = 2 * grid.reach + 1;
  const PetscInt owners = setting.size - setting.empty_rank, owner = PetscMin(setting.rank, owners), total = nodes * grid.components;
  const PetscInt first = nodes * owner / owners * grid.components, end = nodes * PetscMin(owner + 1, owners) / owners * grid.components;
  const PetscInt room    = (end - first) * width * width * width * grid.components;
  Entries        entries = {0};

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc3(room, &entries.rows, room, &entries.columns, room, &entries.values));
  for (PetscInt row = first; row < end; row++) AddRow(&grid, row, total, &entries);
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, end - first, end - first, total, total));
  PetscCall(MatSetBlockSize(*A, grid.components));
  PetscCall(MatSetType(*A, TestedMatType()));
  PetscCall(MatSetPreallocationCOO(*A, entries.count, entries.rows, entries.columns));
  PetscCall(MatSetBlockSize(*A, grid.components)); /* older PETSc has just made the parts of a parallel matrix without it */
  PetscCall(MatSetValuesCOO(*A, entries.values, INSERT_VALUES));
  PetscCall(PetscFree3(entries.rows, entries.columns, entries.values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SystemCreate(const Grid *grid, System *s)
{
  PetscScalar *array;
  PetscInt     first, end;

  PetscFunctionBeginUser;
  *s = (System){0};
  DescribeScene("%s", grid->name);
  PetscCall(CreateGridMat(*grid, &s->A));
  PetscCall(MatCreateVecs(s->A, &s->x, &s->b));
  PetscCall(VecGetOwnershipRange(s->b, &first, &end));
  PetscCall(VecGetArrayWrite(s->b, &array));
  for (PetscInt row = first; row < end; row++) array[row - first] = 10 * RandomScalar(4, row);
  PetscCall(VecRestoreArrayWrite(s->b, &array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SystemDestroy(System *s)
{
  PetscFunctionBeginUser;
  PetscCall(KSPDestroy(&s->ksp));
  PetscCall(VecDestroy(&s->x));
  PetscCall(VecDestroy(&s->b));
  PetscCall(MatDestroy(&s->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Solvers within read their options late, so none is removed: each solver gets a prefix of its own. */
PetscErrorCode SystemSetOptions(System *s, const char options[])
{
  static int solvers;
  char       prefix[32], text[1024] = "";

  PetscFunctionBeginUser;
  Describe("%s", options);
  PetscCall(PetscSNPrintf(prefix, sizeof(prefix), "s%d_", solvers++));
  for (const char *c = options; *c; c++) {
    PetscCall(PetscStrlcat(text, (char[]){*c, 0}, sizeof(text)));
    if (*c != '-' || (c > options && c[-1] != ' ')) continue;
    PetscCall(PetscStrlcat(text, prefix, sizeof(text)));
    if (setting.size == 1 && strncmp(c, "-sub_", 5) == 0) c += 4;
  }
  PetscCall(PetscOptionsInsertString(NULL, text));
  PetscCall(KSPDestroy(&s->ksp));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &s->ksp));
  PetscCall(KSPSetOptionsPrefix(s->ksp, prefix));
  PetscCall(KSPSetOperators(s->ksp, s->A, s->A));
  PetscCall(KSPSetTolerances(s->ksp, 1e-3, PETSC_DEFAULT, PETSC_DEFAULT, 20));
  PetscCall(KSPSetFromOptions(s->ksp));
  PetscCall(KSPGetPC(s->ksp, &s->pc));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SystemSetEntry(System *s, PetscInt row, PetscInt column, PetscScalar value)
{
  PetscFunctionBeginUser;
  PetscCall(MatSetOption(s->A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_FALSE));
  PetscCall(MatSetOption(s->A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  if (setting.rank == 0) PetscCall(MatSetValue(s->A, row, column, value, INSERT_VALUES));
  PetscCall(Assemble(s->A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectPlacementAt(Place place, Placement placement)
{
  PetscInt64 fallbacks;

  PetscFunctionBeginUser;
  if (setting.stock || !setting.own_memory) PetscFunctionReturn(PETSC_SUCCESS);
  fallbacks = Counted(GRAFT_USAGE_HOST_FALLBACKS);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &fallbacks, 1, MPIU_INT64, MPI_SUM, PETSC_COMM_WORLD));
  if (placement == ON_DEVICE) ExpectOnDeviceAt(place, true);
  else if (fallbacks == 0) Fail(place, "counted no fallback");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RecordSolve(System *s, Placement placement)
{
  KSPConvergedReason reason;
  PetscInt           iterations;

  PetscFunctionBeginUser;
  Placed(placement, PCApply(s->pc, s->b, s->x));
  RecordVec(s->x);
  Placed(placement, KSPSolve(s->ksp, s->b, s->x));
  PetscCall(KSPGetConvergedReason(s->ksp, &reason));
  PetscCall(KSPGetIterationNumber(s->ksp, &iterations));
  RecordScalar(reason);
  RecordScalar(iterations);
  RecordSolution(s->x);
  PetscFunctionReturn(PETSC_SUCCESS);
}
