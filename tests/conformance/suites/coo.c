/* Matrices assembled from coordinates, which come unsorted, repeated, negative and for other ranks' rows. */
#include "conformance.h"

typedef struct {
  PetscInt rows, columns, count, seed;
} Cloud;

static const Cloud clouds[] = {{5, 7, 0, 0}, {1, 1, 40, 0}, {90, 120, 700, 0}, {3000, 40, 100, 0}, {1, 3000, 8193, 0}};

/* With an empty rank, a different one has no coordinates. */
static PetscInt Count(const Cloud *cloud)
{
  return setting.empty_rank && setting.rank == setting.size - 1 ? 0 : cloud->count;
}

static PetscErrorCode GetCoordinates(const Cloud *cloud, PetscInt *rows[], PetscInt *columns[])
{
  PetscFunctionBeginUser;
  Describe("%" PetscInt_FMT " in %" PetscInt_FMT " by %" PetscInt_FMT, cloud->count, cloud->rows, cloud->columns);
  PetscCall(PetscMalloc2(cloud->count, rows, cloud->count, columns));
  for (PetscInt k = 0; k < cloud->count; k++) {
    (*rows)[k]    = k % 29 == 3 ? -1 : RandomBelow(cloud->seed + 10 + setting.rank, k, cloud->rows);
    (*columns)[k] = k % 31 == 5 ? -2 : RandomBelow(cloud->seed + 20 + setting.rank, k, cloud->columns);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetPattern(Mat A, const Cloud *cloud)
{
  PetscInt *rows, *columns;

  PetscFunctionBeginUser;
  PetscCall(GetCoordinates(cloud, &rows, &columns));
  PetscCall(MatSetPreallocationCOO(A, Count(cloud), rows, columns));
  PetscCall(PetscFree2(rows, columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The values are overwritten as soon as the call returns. */
static PetscErrorCode SetValues(Mat A, const Cloud *cloud, PetscInt seed, InsertMode mode, bool from_device)
{
  const PetscScalar *values;
  Vec                source;

  PetscFunctionBeginUser;
  from_device = from_device && !setting.stock;
  PetscCall(CreateEmptyVec(KIND_OURS, Count(cloud), &source));
  PetscCall(FillOnHost(source, seed));
  PetscCall(from_device ? GraftVecGetDeviceArrayRead(source, &values) : VecGetArrayRead(source, &values));
  OnDeviceIfResident(MatSetValuesCOO(A, values, mode));
  if (from_device && setting.resident && setting.size == 1) ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0);
  PetscCall(from_device ? GraftVecRestoreDeviceArrayRead(source, &values) : VecRestoreArrayRead(source, &values));
  PetscCall(FillOnHost(source, seed + 1));
  PetscCall(VecDestroy(&source));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateFromCloud(const Cloud *cloud, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(TestedMatType(), cloud->rows, cloud->columns, A));
  PetscCall(SetPattern(*A, cloud));
  ExpectMatDevice(*A, setting.device);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckCloud(const Cloud *cloud, bool from_device)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateFromCloud(cloud, &A));
  PetscCall(SetValues(A, cloud, 1, ADD_VALUES, from_device));
  RecordMat(A);
  PetscCall(SetValues(A, cloud, 2, INSERT_VALUES, from_device));
  PetscCall(SetValues(A, cloud, 3, ADD_VALUES, from_device));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Clouds(void)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(clouds); i++) PetscCall(CheckCloud(&clouds[i], false));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ValuesOnDevice(void)
{
  return CheckCloud(&clouds[2], true);
}

/* The ghost columns change, while a parallel matrix's count of pattern changes may repeat. */
static PetscErrorCode NewPattern(void)
{
  Cloud cloud = {90, 120, 50, 0};
  Mat   A;

  PetscFunctionBeginUser;
  PetscCall(CreateFromCloud(&cloud, &A));
  for (int i = 0; i < 3; i++) {
    PetscCall(SetValues(A, &cloud, 1, ADD_VALUES, false));
    RecordMat(A);
    cloud.seed += 100;
    PetscCall(SetPattern(A, &cloud));
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The map from coordinates to entries outlasts other changes to the values. */
static PetscErrorCode AmongOtherChanges(void)
{
  const Cloud cloud = {60, 60, 300, 0};
  PetscInt   *rows, *columns;
  Mat         A;

  PetscFunctionBeginUser;
  PetscCall(CreateFromCloud(&cloud, &A));
  PetscCall(SetValues(A, &cloud, 1, INSERT_VALUES, false));
  PetscCall(ApplyRepeatedly(A));
  PetscCall(MatScale(A, 2));
  PetscCall(GetCoordinates(&cloud, &rows, &columns));
  PetscCall(MatSetValue(A, rows[0], columns[0], 7, ADD_VALUES));
  PetscCall(PetscFree2(rows, columns));
  PetscCall(Assemble(A));
  PetscCall(SetValues(A, &cloud, 2, ADD_VALUES, false));
  RecordMat(A);
  PetscCall(MatZeroEntries(A));
  PetscCall(SetValues(A, &cloud, 3, ADD_VALUES, false));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LocalNumbering(void)
{
  const Cloud            cloud = {20, 20, 90, 0};
  ISLocalToGlobalMapping map;
  PetscInt              *rows, *columns, numbering[20];
  Mat                    A;

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(numbering); i++) numbering[i] = (7 * i + 11 * setting.rank) % 60;
  PetscCall(CreateEmptyMat(TestedMatType(), 60, 60, &A));
  PetscCall(ISLocalToGlobalMappingCreate(PETSC_COMM_WORLD, 1, LENGTH(numbering), numbering, PETSC_COPY_VALUES, &map));
  PetscCall(MatSetLocalToGlobalMapping(A, map, map));
  PetscCall(GetCoordinates(&cloud, &rows, &columns));
  PetscCall(MatSetPreallocationCOOLocal(A, cloud.count, rows, columns));
  PetscCall(PetscFree2(rows, columns));
  PetscCall(SetValues(A, &cloud, 1, INSERT_VALUES, false));
  RecordMat(A);
  PetscCall(ISLocalToGlobalMappingDestroy(&map));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only the last rank's input is bad, and all ranks hear of it. */
static PetscErrorCode BadInput(void)
{
  const Cloud *cloud = &clouds[2];
  PetscInt     good = 0, bad = setting.rank == setting.size - 1 ? 777 : 0;
  Mat          A;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(TestedMatType(), cloud->rows, cloud->columns, &A));
  if (!setting.stock) {
    ExpectError("777", MatSetPreallocationCOO(A, 1, (PetscInt[]){bad}, (PetscInt[]){good}));
    ExpectError("777", MatSetPreallocationCOO(A, 1, (PetscInt[]){good}, (PetscInt[]){bad}));
    ExpectError("SetPreallocation", MatSetValuesCOO(A, (PetscScalar[]){1}, INSERT_VALUES));
  }
  PetscCall(SetPattern(A, cloud));
  PetscCall(SetValues(A, cloud, 1, INSERT_VALUES, false));
  if (!setting.stock) ExpectError("777", MatSetPreallocationCOO(A, 1, (PetscInt[]){good}, (PetscInt[]){bad}));
  RecordMat(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#if defined(PETSC_USE_64BIT_INDICES)
static PetscErrorCode ColumnPast32Bits(void)
{
  const PetscInt  far = ((PetscInt)1 << 31) + 5;
  const PetscInt *columns;
  PetscInt        length;
  Mat             A, B;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_SELF, &A));
  PetscCall(MatSetSizes(A, 1, far + 1, 1, far + 1));
  PetscCall(MatSetType(A, MATGRAFT));
  PetscCall(MatSetPreallocationCOO(A, 2, (PetscInt[]){0, 0}, (PetscInt[]){far, 5}));
  PetscCall(MatSetValuesCOO(A, (PetscScalar[]){1, 2}, INSERT_VALUES));
  PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &B));
  PetscCall(MatGetRow(B, 0, &length, &columns, NULL));
  Expect(length == 2 && columns[0] == 5 && columns[1] == far);
  PetscCall(MatRestoreRow(B, 0, &length, &columns, NULL));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}
#endif

const Case coo_cases[] = {
    {"clouds", Clouds, EACH_MATRIX | EACH_LAYOUT},
    {"values_on_device", ValuesOnDevice, RESIDENT | EACH_LAYOUT},
    {"new_pattern", NewPattern, EACH_MATRIX},
    {"among_other_changes", AmongOtherChanges, EACH_MATRIX},
    {"local_numbering", LocalNumbering, EACH_MATRIX},
    {"bad_input", BadInput, RESIDENT},
#if defined(PETSC_USE_64BIT_INDICES)
    {"column_past_32_bits", ColumnPast32Bits, RESIDENT | INDEPENDENT},
#endif
    {0},
};
