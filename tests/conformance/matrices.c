/* Seeded matrices of the type under test. */
#include "conformance.h"

static PetscInt RowLength(const Shape *shape, PetscInt row)
{
  if (shape->long_every && row % shape->long_every == shape->long_every / 2) return shape->long_length;
  if (shape->empty_every && row % shape->empty_every == 1) return 0;
  return shape->length + RandomBelow(shape->seed + 1, row, shape->extra + 1);
}

/* Gives the length of a row, and its entries if asked. The band is cut into as many parts, each with one entry, so they ascend. */
PetscInt ShapeRow(const Shape *shape, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  const PetscInt   length = PetscMin(RowLength(shape, row), shape->columns);
  const PetscInt64 width  = shape->band ? PetscMin(PetscMax(shape->band, length), shape->columns) : shape->columns;
  const PetscInt64 centre = (PetscInt64)row * shape->columns / shape->rows;
  const PetscInt64 left   = PetscMax(0, PetscMin(centre - width / 2, shape->columns - width));

  for (PetscInt k = 0; columns && k < length; k++) {
    const PetscInt   from = (PetscInt)(left + width * k / length), to = (PetscInt)(left + width * (k + 1) / length);
    const PetscInt64 position = (PetscInt64)row * shape->columns + k;

    columns[k] = shape->diagonal && from <= row && row < to ? row : from + RandomBelow(shape->seed + 2, position, to - from);
    values[k]  = RandomScalar(shape->seed + 3, position);
  }
  return length;
}

PetscInt RowOfShape(const void *shape, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  return ShapeRow(shape, row, columns, values);
}

/* The matrix has a type and sizes, and is not preallocated. */
PetscErrorCode CreateEmptyMat(MatType type, PetscInt rows, PetscInt columns, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, LocalSize(rows), LocalSize(columns), rows, columns));
  PetscCall(MatSetType(*A, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode InsertShape(Mat A, const Shape *shape, PetscScalar factor, InsertMode mode)
{
  PetscScalar *values;
  PetscInt    *columns, first, end;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc2(shape->columns, &columns, shape->columns, &values));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt length = ShapeRow(shape, row, columns, values);

    for (PetscInt k = 0; k < length; k++) values[k] *= factor;
    PetscCall(MatSetValues(A, 1, &row, length, columns, values, mode));
  }
  PetscCall(PetscFree2(columns, values));
  PetscCall(Assemble(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Preallocate(Mat A, PetscInt row_length)
{
  PetscFunctionBeginUser;
  PetscCall(MatSeqAIJSetPreallocation(A, row_length, NULL));
  PetscCall(MatMPIAIJSetPreallocation(A, row_length, NULL, row_length, NULL));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateMatOfType(MatType type, const Shape *shape, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(type, shape->rows, shape->columns, A));
  PetscCall(Preallocate(*A, PetscMax(shape->length + shape->extra, shape->long_length)));
  PetscCall(InsertShape(*A, shape, 1, INSERT_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateMat(const Shape *shape, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateMatOfType(TestedMatType(), shape, A));
  ExpectMatDevice(*A, setting.device);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* By the CSR calls. The matrix has its sizes. */
PetscErrorCode SetRows(Mat A, RowMaker *make, const void *context, bool with_values)
{
  PetscInt     rows, end, *starts, *columns;
  PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  PetscCallMPI(MPI_Scan(&rows, &end, 1, MPIU_INT, MPI_SUM, PETSC_COMM_WORLD));
  PetscCall(PetscCalloc1(rows + 1, &starts));
  for (PetscInt r = 0; r < rows; r++) starts[r + 1] = starts[r] + make(context, end - rows + r, NULL, NULL);
  PetscCall(PetscMalloc2(starts[rows] + 1, &columns, starts[rows] + 1, &values));
  for (PetscInt r = 0; r < rows; r++) make(context, end - rows + r, columns + starts[r], values + starts[r]);
  PetscErrorCode error = MatSeqAIJSetPreallocationCSR(A, starts, columns, with_values ? values : NULL);

  if (!error) error = MatMPIAIJSetPreallocationCSR(A, starts, columns, with_values ? values : NULL);
  PetscCall(PetscFree(starts));
  PetscCall(PetscFree2(columns, values));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateMatFromRows(PetscInt rows, PetscInt columns, RowMaker *make, const void *context, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(TestedMatType(), rows, columns, A));
  PetscCall(SetRows(*A, make, context, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Diffusion on a square grid, with a diagonal that varies. Without drift it is symmetric and positive definite. */
PetscErrorCode InsertGrid(Mat A, PetscInt side, PetscReal drift)
{
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscInt    x = row % side, y = row / side;
    const PetscInt    columns[] = {y > 0 ? row - side : -1, x > 0 ? row - 1 : -1, row, x < side - 1 ? row + 1 : -1,
                                y < side - 1 ? row + side : -1};
    const PetscScalar values[]  = {-1, -1 - drift, 4 + PetscAbsScalar(RandomScalar(7, row)) / 4, -1 + drift, -1};

    PetscCall(MatSetValues(A, 1, &row, LENGTH(columns), columns, values, INSERT_VALUES));
  }
  PetscCall(Assemble(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateGridMat(PetscInt side, PetscReal drift, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(TestedMatType(), side * side, side * side, A));
  PetscCall(Preallocate(*A, 5));
  PetscCall(InsertGrid(*A, side, drift));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Makes the matrix build all that it keeps for repeated products, which a later change must then bring up to date. */
PetscErrorCode ApplyRepeatedly(Mat A)
{
  Vec x, y;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(FillOnHost(x, 103));
  for (int i = 0; i < 3; i++) {
    PetscCall(MatMult(A, x, y));
    PetscCall(MatMultTranspose(A, y, x));
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateUsedMat(const Shape *shape, Mat *A)
{
  PetscFunctionBeginUser;
  Describe("%s", shape->name);
  PetscCall(CreateMat(shape, A));
  PetscCall(ApplyRepeatedly(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The vectors that a matrix makes belong on its device too. */
PetscErrorCode ExpectMatDeviceAt(Place place, Mat A, GraftDeviceType expected)
{
  GraftDeviceType device;
  Vec             x, y;

  PetscFunctionBeginUser;
  if (setting.stock) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftMatGetDevice(A, &device));
  ExpectNameAt(place, device, expected);
  if (!expected) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(ExpectDeviceAt(place, x, expected));
  PetscCall(ExpectDeviceAt(place, y, expected));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}
