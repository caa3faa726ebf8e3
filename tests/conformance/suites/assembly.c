/* Matrices assembled by MatSetValues() and its kin, and from CSR arrays. */
#include "conformance.h"
#include <petscdmda.h>

static const Shape first_shape  = {"first", .rows = 90, .columns = 120, .length = 1, .extra = 5, .empty_every = 7};
static const Shape second_shape = {"second", .rows = 90, .columns = 120, .length = 2, .extra = 2, .seed = 10};

static PetscErrorCode WithoutPreallocation(void)
{
  MatInfo info;
  Mat     A;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(TestedMatType(), first_shape.rows, first_shape.columns, &A));
  PetscCall(MatSetUp(A));
  PetscCall(InsertShape(A, &first_shape, 1, INSERT_VALUES));
  ExpectMatDevice(A, setting.device);
  PetscCall(StartCounting());
  RecordMat(A);
  if (!setting.stock) Expect(Counted(GRAFT_USAGE_DEVICE_CALLS) > 0);
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  RecordScalar(info.nz_used);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Assembly starts from the values that the device has changed, and may add entries. */
static PetscErrorCode Reassembly(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&first_shape, &A));
  PetscCall(ApplyRepeatedly(A));
  PetscCall(MatScale(A, 3));
  PetscCall(InsertShape(A, &first_shape, 0.5, ADD_VALUES));
  RecordMat(A);
  PetscCall(MatScale(A, 0.5));
  PetscCall(InsertShape(A, &second_shape, 1, ADD_VALUES));
  RecordMat(A);
  PetscCall(MatScale(A, 2));
  PetscCall(InsertShape(A, &first_shape, 1, INSERT_VALUES));
  RecordMat(A);
  PetscCall(MatZeroEntries(A));
  PetscCall(InsertShape(A, &second_shape, 1, ADD_VALUES));
  PetscCall(Assemble(A));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Every rank adds anywhere; negative indices are skipped; a flush lets the mode change. */
static PetscErrorCode OtherRanksRows(void)
{
  const PetscInt n = 60, corner = n - 1;
  PetscScalar    value;
  Mat            A;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&(Shape){"nearly empty", .rows = n, .columns = n, .length = 1}, &A));
  for (int pass = 0; pass < 2; pass++) {
    PetscCall(MatSetOption(A, MAT_ROW_ORIENTED, pass ? PETSC_FALSE : PETSC_TRUE));
    for (PetscInt k = 0; k < 200; k += 4) {
      PetscInt    indices[4];
      PetscScalar values[4];

      for (PetscInt i = 0; i < 4; i++) {
        indices[i] = RandomBelow(setting.rank, k + i, n + 3) - 3;
        values[i]  = RandomScalar(5 + pass, k + i);
      }
      PetscCall(MatSetValues(A, 2, indices, 2, indices + 2, values, ADD_VALUES));
    }
    PetscCall(MatAssemblyBegin(A, MAT_FLUSH_ASSEMBLY));
    PetscCall(MatAssemblyEnd(A, MAT_FLUSH_ASSEMBLY));
    PetscCall(MatSetValue(A, corner, 0, 7 + pass, INSERT_VALUES));
    PetscCall(Assemble(A));
    RecordMat(A);
  }
  PetscCall(MatScale(A, 2));
  if (setting.rank == setting.size - 1) {
    PetscCall(MatGetValue(A, corner, 0, &value));
    RecordScalar(value);
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LocalAndBlocked(void)
{
  const PetscInt         blocks = 18, chosen[] = {2, 0};
  const PetscInt         numbering[] = {(5 * setting.rank + 7) % blocks, setting.rank, blocks - 1};
  PetscScalar            values[16];
  ISLocalToGlobalMapping map;
  Mat                    A;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(values); i++) values[i] = RandomScalar(setting.rank, i);
  PetscCall(CreateEmptyMat(TestedMatType(), 2 * blocks, 2 * blocks, &A));
  PetscCall(MatXAIJSetPreallocation(A, 2, NULL, NULL, NULL, NULL));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, 2, LENGTH(numbering), numbering, PETSC_COPY_VALUES, &map));
  PetscCall(MatSetLocalToGlobalMapping(A, map, map));
  PetscCall(MatSetValuesBlocked(A, 2, numbering, 2, numbering + 1, values, ADD_VALUES));
  PetscCall(MatSetValuesBlockedLocal(A, 2, chosen, 2, chosen, values, ADD_VALUES));
  PetscCall(MatSetValuesLocal(A, 2, (PetscInt[]){5, 1}, 3, (PetscInt[]){0, 3, 4}, values, ADD_VALUES));
  PetscCall(Assemble(A));
  RecordMat(A);
  PetscCall(MatZeroRowsLocal(A, 1, (PetscInt[]){2}, 0, NULL, NULL));
  RecordMatIgnoringZeros(A);
  PetscCall(ISLocalToGlobalMappingDestroy(&map));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Stencil(void)
{
  DMDALocalInfo box;
  DM            grid;
  Mat           A;

  PetscFunctionBeginUser;
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_PERIODIC, DMDA_STENCIL_STAR, 9, 6, PETSC_DECIDE, PETSC_DECIDE,
                         2, 1, NULL, NULL, &grid));
  PetscCall(DMSetMatType(grid, TestedMatType()));
  PetscCall(DMSetUp(grid));
  PetscCall(DMCreateMatrix(grid, &A));
  ExpectMatDevice(A, setting.device);
  PetscCall(DMDAGetLocalInfo(grid, &box));
  for (PetscInt j = box.ys; j < box.ys + box.ym; j++) {
    for (PetscInt i = box.xs; i < box.xs + box.xm; i++) {
      const MatStencil row = {.i = i, .j = j, .c = 1}, columns[] = {{.i = i - 1, .j = j}, {.i = i, .j = j + 1, .c = 1}};
      PetscScalar      values[8];

      for (PetscInt k = 0; k < LENGTH(values); k++) values[k] = RandomScalar(k, j * box.mx + i);
      PetscCall(MatSetValuesStencil(A, 1, &row, 2, columns, values, ADD_VALUES));
      PetscCall(MatSetValuesBlockedStencil(A, 1, &row, 2, columns, values, ADD_VALUES));
    }
  }
  PetscCall(Assemble(A));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscCall(DMDestroy(&grid));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On one rank PETSc fills this matrix through AIJ's private structure. It is symmetric, and must still say so when converted. */
static PetscErrorCode Line(void)
{
  DMDALocalInfo box;
  DM            line;
  Mat           A, B;
  MatType       type;
  PetscBool     equal;

  PetscFunctionBeginUser;
  PetscCall(DMDACreate1d(PETSC_COMM_WORLD, DM_BOUNDARY_NONE, 17, 1, 1, NULL, &line));
  PetscCall(DMSetMatType(line, TestedMatType()));
  PetscCall(DMSetUp(line));
  PetscCall(DMCreateMatrix(line, &A));
  ExpectMatDevice(A, setting.device);
  PetscCall(MatGetType(A, &type));
  if (setting.resident && !setting.stock) ExpectName(type, setting.size > 1 ? MATMPIGRAFT : MATSEQGRAFT);
  PetscCall(DMDAGetLocalInfo(line, &box));
  for (PetscInt i = box.xs; i < PetscMin(box.xs + box.xm, box.mx - 1); i++) {
    const MatStencil  ends[]   = {{.i = i}, {.i = i + 1}};
    const PetscScalar values[] = {i + 2, -1, -1, 1};

    PetscCall(MatSetValuesStencil(A, 2, ends, 2, ends, values, ADD_VALUES));
  }
  PetscCall(Assemble(A));
  RecordMat(A);
  PetscCall(MatSetOption(A, MAT_SYMMETRIC, PETSC_TRUE));
  PetscCall(MatConvert(A, MATSBAIJ, MAT_INITIAL_MATRIX, &B));
  PetscCall(MatMultEqual(A, B, 2, &equal));
  Expect(equal);
  PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&A));
  PetscCall(DMDestroy(&line));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only one rank has rows that descend, or repeat a column. */
static PetscInt RowOutOfOrder(const void *repeats, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  const PetscInt length = ShapeRow(&first_shape, row, columns, values);

  if (!columns || length < 2 || setting.rank != setting.size - 1) return length;
  const PetscInt smallest = columns[0];

  columns[0] = columns[1];
  if (!*(const bool *)repeats) columns[1] = smallest;
  return length;
}

static PetscErrorCode FromCsr(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(TestedMatType(), first_shape.rows, first_shape.columns, &A));
  PetscCall(SetRows(A, RowOfShape, &first_shape, true));
  ExpectMatDevice(A, setting.device);
  RecordMat(A);
  Describe("a second pattern, without values");
  PetscCall(SetRows(A, RowOfShape, &second_shape, false));
  RecordMat(A);
  PetscCall(InsertShape(A, &second_shape, 1, ADD_VALUES));
  RecordMat(A);
  for (int repeats = 0; repeats < 2; repeats++) {
    Describe("columns that %s", repeats ? "repeat" : "descend");
    PetscCall(SetRows(A, RowOutOfOrder, &(bool){repeats}, true));
    RecordMat(A);
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* CSR arrays fix the pattern, until the next preallocation. */
static PetscErrorCode AfterCsr(void)
{
  const Shape diagonal = {"diagonal", .rows = 81, .columns = 81, .length = 1, .diagonal = true};
  PetscInt    first;
  Mat         A;

  PetscFunctionBeginUser;
  PetscCall(CreateMatFromRows(diagonal.rows, diagonal.columns, RowOfShape, &diagonal, &A));
  PetscCall(MatGetOwnershipRange(A, &first, NULL));
  PetscCall(InsertShape(A, &diagonal, 2, INSERT_VALUES));
  ExpectError("nonzero", MatSetValue(A, first, first + 1, 1, INSERT_VALUES));
  PetscCall(Assemble(A));
  RecordMat(A);
  PetscCall(MatSeqAIJSetPreallocation(A, 5, NULL));
  PetscCall(MatMPIAIJSetPreallocation(A, 5, NULL, 5, NULL));
  PetscCall(InsertGrid(A, 9, 0.5));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FixedPattern(void)
{
  PetscInt first;
  Mat      A;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(9, 0.5, &A));
  PetscCall(ApplyRepeatedly(A));
  PetscCall(MatGetOwnershipRange(A, &first, NULL));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
  PetscCall(MatSetValue(A, first, first + 4, 1, INSERT_VALUES));
  PetscCall(Assemble(A));
  RecordMat(A);
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_TRUE));
  ExpectError("nonzero", MatSetValue(A, first, first + 4, 1, INSERT_VALUES));
  PetscCall(InsertGrid(A, 9, 0.25));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case assembly_cases[] = {
    {"without_preallocation", WithoutPreallocation, EACH_MATRIX | EACH_LAYOUT},
    {"reassembly", Reassembly, EACH_MATRIX | EACH_LAYOUT},
    {"other_ranks_rows", OtherRanksRows, EACH_MATRIX | EACH_LAYOUT},
    {"local_and_blocked", LocalAndBlocked, EACH_MATRIX},
    {"stencil", Stencil, EACH_MATRIX},
    {"line", Line, EACH_MATRIX},
    {"from_csr", FromCsr, EACH_MATRIX | EACH_LAYOUT},
    {"after_csr", AfterCsr, EACH_MATRIX},
    {"fixed_pattern", FixedPattern, EACH_MATRIX},
    {0},
};
