/* Products of a matrix with a vector. The method changes with the row lengths, and again once a matrix is applied repeatedly. */
#include "conformance.h"

enum { REPEATS = 4, WIDEST_TRANSPOSE = 100000 };

static const Shape degenerate[] = {
    {"0 by 0", .rows = 0, .columns = 0},
    {"1 by 0", .rows = 1, .columns = 0},
    {"0 by 5", .rows = 0, .columns = 5},
    {"no entries", .rows = 40, .columns = 50},
    {"1 by 1", .rows = 1, .columns = 1, .length = 1},
    {"empty rows", .rows = 65, .columns = 33, .length = 2, .extra = 3, .empty_every = 3},
    {"1 by 5000", .rows = 1, .columns = 5000, .length = 5000},
    {"5000 by 1", .rows = 5000, .columns = 1, .length = 1},
};

/* A row of over 128 entries is summed by a wave, and one of over 512 may be cut between tiles. */
static const Shape irregular[] = {
    {"rows near 128", .rows = 30, .columns = 700, .length = 126, .extra = 4, .band = 140},
    {"rows near 512", .rows = 12, .columns = 2000, .length = 510, .extra = 4, .band = 520},
    {"long rows among short", .rows = 300, .columns = 4500, .extra = 6, .long_every = 140, .long_length = 4400},
    {"cut rows in a run", .rows = 9, .columns = 4000, .length = 1400, .extra = 2000},
    {"tiles of empty rows", .rows = 5000, .columns = 50, .long_every = 2400, .long_length = 3},
};

/* Many short rows go into slices of 32, whose columns are offsets of one byte or two. */
static const Shape regular[] = {
    {"band", .rows = 1101, .columns = 1101, .length = 5, .band = 40},
    {"ragged band", .rows = 2003, .columns = 1900, .length = 9, .extra = 1, .band = 90, .empty_every = 41},
    {"uneven rows, which are sorted", .rows = 3001, .columns = 3001, .length = 4, .extra = 10, .band = 90},
    {"wide band", .rows = 700, .columns = 4000, .length = 6, .band = 3000},
    {"columns far apart", .rows = 417, .columns = 200000, .length = 2},
};

typedef struct {
  PetscErrorCode (*multiply)(Mat, Vec, Vec);
  PetscErrorCode (*multiply_add)(Mat, Vec, Vec, Vec);
} Direction;

static const Direction forward = {MatMult, MatMultAdd}, transposed = {MatMultTranspose, MatMultTransposeAdd};

/* The output starts as NaN or as 7, and must not matter. */
static PetscErrorCode CheckDirection(Mat A, Direction direction, Vec x, Vec y)
{
  Vec first, sum;

  PetscFunctionBeginUser;
  PetscCall(VecDuplicate(y, &first));
  PetscCall(VecDuplicate(y, &sum));
  PetscCall(FillOnDevice(x, 1));
  PetscCall(direction.multiply(A, x, first));
  RecordVec(first);
  for (int i = 1; i < REPEATS; i++) {
    PetscCall(VecSet(y, 7));
    if (i % 2) PetscCall(VecShift(y, NAN));
    OnDeviceWithHalo(direction.multiply(A, x, y));
    ExpectSameBits(y, first);
  }
  PetscCall(FillOnDevice(y, 2));
  OnDeviceWithHalo(direction.multiply_add(A, x, y, sum));
  OnDeviceWithHalo(direction.multiply_add(A, x, y, y));
  RecordVec(sum);
  ExpectSameBits(y, sum);
  PetscCall(VecDestroy(&first));
  PetscCall(VecDestroy(&sum));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckShape(const Shape *shape)
{
  const char *const rounds[] = {"as assembled", "with new values", "scaled"};
  Mat               A;
  Vec               x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(shape, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  for (PetscInt round = 0; round < LENGTH(rounds); round++) {
    Describe("%s, seed %" PetscInt_FMT ", %s", shape->name, shape->seed, rounds[round]);
    if (round == 1) PetscCall(InsertShape(A, shape, RandomScalar(9, 0), INSERT_VALUES));
    if (round == 2) PetscCall(MatScale(A, 3));
    PetscCall(CheckDirection(A, forward, x, y));
    if (shape->columns <= WIDEST_TRANSPOSE) PetscCall(CheckDirection(A, transposed, y, x));
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Degenerate(void)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(degenerate); i++) PetscCall(CheckShape(&degenerate[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Irregular(void)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(irregular); i++) PetscCall(CheckShape(&irregular[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Regular(void)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(regular); i++) PetscCall(CheckShape(&regular[i]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  PetscInt slope, gap; /* the columns from one row to the next, and from one diagonal to the next */
} Diagonals;

enum { DIAGONALS = 4, DIAGONAL_ROWS = 320 };

static PetscInt RowOfDiagonals(const void *context, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  const Diagonals *diagonals = context;
  PetscInt         length    = 0;

  for (PetscInt k = 0; k < DIAGONALS; k++) {
    if (row % 23 == k) continue;
    if (columns) columns[length] = row * diagonals->slope + k * diagonals->gap;
    if (columns) values[length] = RandomScalar(3, (PetscInt64)row * DIAGONALS + k);
    length++;
  }
  return length;
}

/* A row that skips a diagonal must wait for the rest of its slice, unless its next offset just fits one byte, or two. */
static PetscErrorCode SkippedDiagonals(void)
{
  const Diagonals cases[] = {{1, 240}, {1, 255}, {20, 65200}, {20, 65535}};

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(cases); i++) {
    Mat A;
    Vec x, y;

    Describe("gap %" PetscInt_FMT, cases[i].gap);
    PetscCall(
        CreateMatFromRows(DIAGONAL_ROWS, DIAGONAL_ROWS * cases[i].slope + (DIAGONALS - 1) * cases[i].gap, RowOfDiagonals, &cases[i], &A));
    PetscCall(MatCreateVecs(A, &x, &y));
    PetscCall(CheckDirection(A, forward, x, y));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&y));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { BAND_ROWS = 12800, BAND_LENGTH = 6 };

/* The first slice's rows are so far apart that, with offsets of one byte, each would wait for all those before it. */
static PetscInt RowOfScatteredBand(PETSC_UNUSED const void *context, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  for (PetscInt k = 0; columns && k < BAND_LENGTH; k++) {
    columns[k] = (row < 32 ? 300 * row : row) + k;
    values[k]  = RandomScalar(4, (PetscInt64)row * BAND_LENGTH + k);
  }
  return BAND_LENGTH;
}

/* One wide slice would keep the whole card waiting, so the matrix takes offsets of two bytes, though those of one need less memory. */
static PetscErrorCode NoWideSlice(void)
{
  const double bytes = (double)BAND_ROWS * BAND_LENGTH * (sizeof(PetscScalar) + 2);
  Mat          A;
  Vec          x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateMatFromRows(BAND_ROWS, BAND_ROWS + BAND_LENGTH, RowOfScatteredBand, NULL, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(FillOnHost(x, 1));
  PetscCall(MatMult(A, x, y));
  PetscCall(StartCounting());
  for (int i = 0; i < REPEATS; i++) PetscCall(MatMult(A, x, y));
  if (setting.own_memory && setting.size == 1) ExpectBetween(Counted(GRAFT_USAGE_DEVICE_BYTES), bytes, 1.04 * bytes);
  RecordVec(y);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RandomShapes(void)
{
  PetscFunctionBeginUser;
  for (PetscInt seed = 10; seed <= 60; seed += 10) {
    const Shape shape = {"random",
                         .rows        = 1 + RandomBelow(seed, 0, 700),
                         .columns     = 1 + RandomBelow(seed, 1, 900),
                         .length      = RandomBelow(seed, 2, 4),
                         .extra       = RandomBelow(seed, 3, 8),
                         .long_every  = RandomBelow(seed, 4, 2) * 150,
                         .long_length = RandomBelow(seed, 5, 900),
                         .seed        = seed};

    PetscCall(CheckShape(&shape));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Padding must not carry a NaN into rows that do not read it. */
static PetscErrorCode NanStaysInItsRows(void)
{
  const Shape *shape = &regular[1];
  Mat          A;
  Vec          x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(shape, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(FillOnHost(x, 1));
  for (PetscInt i = 0; i < shape->columns; i += 19) PetscCall(SetEntry(x, i, NAN));
  for (int i = 0; i < REPEATS; i++) {
    PetscCall(MatMult(A, x, y));
    RecordVec(y);
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* MatMult() does not itself mark its output as changed. */
static PetscErrorCode CachedNormIsDropped(void)
{
  PetscReal norm;
  Mat       A;
  Vec       x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(8, 0.5, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(FillOnHost(x, 1));
  for (int i = 0; i < 2; i++) {
    PetscCall(VecSet(y, 0));
    PetscCall(i ? MatMultTranspose(A, x, y) : MatMult(A, x, y));
    PetscCall(VecNorm(y, NORM_2, &norm));
    RecordScalar(norm);
    PetscCall(VecSet(y, 0));
    RecordVec(y);
  }
  PetscCall(MatGetDiagonal(A, y));
  PetscCall(VecNorm(y, NORM_2, &norm));
  RecordScalar(norm);
  PetscCall(MatMultHermitianTranspose(A, x, y));
  RecordVec(y);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyToKinds(Mat A, Kind x_kind, Kind y_kind)
{
  PetscInt rows, columns;
  Vec      x, y;

  PetscFunctionBeginUser;
  Describe("x %s, y %s", kind_names[x_kind], kind_names[y_kind]);
  PetscCall(MatGetLocalSize(A, &rows, &columns));
  PetscCall(CreateEmptyVec(x_kind, columns, &x));
  PetscCall(CreateEmptyVec(y_kind, rows, &y));
  PetscCall(FillOnDevice(x, 1));
  PetscCall(MatMult(A, x, y));
  PetscCall(MatMultTransposeAdd(A, y, x, x));
  PetscCall(MatMultAdd(A, x, y, y));
  RecordVec(y);
  PetscCall(MatMultTranspose(A, y, x));
  RecordVec(x);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MixedVectors(void)
{
  const Shape shape = {"small", .rows = 70, .columns = 50, .length = 2, .extra = 3};
  Mat         A;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&shape, &A));
  for (Kind other = KIND_STOCK; other < KIND_COUNT; other++) {
    PetscCall(ApplyToKinds(A, other, KIND_OURS));
    PetscCall(ApplyToKinds(A, KIND_OURS, other));
    PetscCall(ApplyToKinds(A, other, other));
  }
  PetscCall(MatConvert(A, MATBAIJ, MAT_INPLACE_MATRIX, &A));
  PetscCall(ApplyToKinds(A, KIND_OURS, KIND_OURS));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case spmv_cases[] = {
    {"degenerate", Degenerate, EACH_MATRIX},
    {"irregular", Irregular, EACH_MATRIX},
    {"regular", Regular, EACH_MATRIX},
    {"skipped_diagonals", SkippedDiagonals, RESIDENT},
    {"no_wide_slice", NoWideSlice, RESIDENT},
    {"random_shapes", RandomShapes, EACH_MATRIX | EACH_LAYOUT},
    {"nan_stays_in_its_rows", NanStaysInItsRows, EACH_MATRIX},
    {"cached_norm_is_dropped", CachedNormIsDropped, EACH_MATRIX},
    {"mixed_vectors", MixedVectors, EACH_MATRIX},
    {0},
};
