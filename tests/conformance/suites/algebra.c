/* Operations that read or change a whole matrix. Each change comes after repeated products, whose layouts it must refresh. */
#include "conformance.h"

static const Shape full_diagonal = {"with a diagonal", .rows = 800, .columns = 800, .length = 4, .band = 60, .diagonal = true};
static const Shape holes = {"with holes in the diagonal", .rows = 70, .columns = 70, .length = 2, .extra = 3, .empty_every = 6, .seed = 10};
static const Shape wide  = {"wide", .rows = 40, .columns = 900, .extra = 4, .long_every = 25, .long_length = 600, .seed = 20};

static const Shape *const shapes[] = {&full_diagonal, &holes, &wide};

static PetscErrorCode NormsAndDiagonal(void)
{
  const NormType types[] = {NORM_1, NORM_FROBENIUS, NORM_INFINITY};

  PetscFunctionBeginUser;
  for (PetscInt s = 0; s < LENGTH(shapes); s++) {
    PetscReal norm;
    Mat       A;
    Vec       diagonal;

    Describe("%s", shapes[s]->name);
    PetscCall(CreateMat(shapes[s], &A));
    for (PetscInt t = 0; t < LENGTH(types); t++) {
      OnDeviceIfResident(MatNorm(A, types[t], &norm));
      RecordScalar(norm);
    }
    PetscCall(MatCreateVecs(A, NULL, &diagonal));
    PetscCall(FillOnDevice(diagonal, 1));
    if (shapes[s] != &wide) OnDevice(MatGetDiagonal(A, diagonal));
    RecordVec(diagonal);
    PetscCall(MatGetRowSum(A, diagonal));
    RecordVec(diagonal);
    PetscCall(VecDestroy(&diagonal));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Scale(void)
{
  PetscFunctionBeginUser;
  for (PetscInt s = 0; s < LENGTH(shapes); s++) {
    Mat A;
    Vec left, right;

    PetscCall(CreateUsedMat(shapes[s], &A));
    PetscCall(MatCreateVecs(A, &right, &left));
    PetscCall(FillOnDevice(left, 1));
    PetscCall(FillOnDevice(right, 2));
    OnDeviceIfResident(MatScale(A, RandomScalar(9, 0)));
    RecordMat(A);
    OnDeviceIfResident(MatDiagonalScale(A, left, right));
    RecordMat(A);
    OnDeviceIfResident(MatDiagonalScale(A, left, NULL));
    OnDeviceIfResident(MatDiagonalScale(A, NULL, right));
    RecordMat(A);
    OnDeviceIfResident(MatZeroEntries(A));
    RecordMat(A);
    PetscCall(VecDestroy(&left));
    PetscCall(VecDestroy(&right));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChangeDiagonal(void)
{
  PetscFunctionBeginUser;
  for (PetscInt s = 0; s < 2; s++) {
    Mat A;
    Vec diagonal;

    PetscCall(CreateUsedMat(shapes[s], &A));
    Watch(setting.resident && shapes[s]->diagonal, true, MatShift(A, RandomScalar(9, 0)));
    RecordMat(A);
    PetscCall(MatCreateVecs(A, NULL, &diagonal));
    PetscCall(FillOnDevice(diagonal, 1));
    PetscCall(MatDiagonalSet(A, diagonal, INSERT_VALUES));
    PetscCall(MatDiagonalSet(A, diagonal, ADD_VALUES));
    RecordMat(A);
    PetscCall(MatGetDiagonal(A, diagonal));
    RecordVec(diagonal);
    PetscCall(VecDestroy(&diagonal));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MixedVectors(void)
{
  PetscFunctionBeginUser;
  for (Kind kind = KIND_STOCK; kind < KIND_COUNT; kind++) {
    Mat A;
    Vec x;

    Describe("%s", kind_names[kind]);
    PetscCall(CreateGridMat(7, 0.5, &A));
    PetscCall(CreateEmptyVec(kind, LocalSize(49), &x));
    PetscCall(MatGetDiagonal(A, x));
    RecordVec(x);
    PetscCall(MatDiagonalScale(A, x, x));
    RecordMat(A);
    PetscCall(VecDestroy(&x));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Sums(void)
{
  const PetscScalar a     = RandomScalar(9, 0);
  Shape             other = holes;
  Mat               A, same, different;

  PetscFunctionBeginUser;
  other.seed = 30;
  PetscCall(CreateUsedMat(&holes, &A));
  PetscCall(CreateMat(&holes, &same));
  PetscCall(CreateMat(&other, &different));
  OnDeviceIfResident(MatAXPY(A, a, same, SAME_NONZERO_PATTERN));
  RecordMat(A);
  PetscCall(MatAXPY(A, a, A, SAME_NONZERO_PATTERN));
  PetscCall(MatAYPX(A, a, same, UNKNOWN_NONZERO_PATTERN));
  RecordMat(A);
  PetscCall(MatCopy(same, A, SAME_NONZERO_PATTERN));
  RecordMat(A);
  PetscCall(MatAXPY(A, a, different, DIFFERENT_NONZERO_PATTERN));
  ExpectMatDevice(A, setting.device);
  RecordMat(A);
  PetscCall(MatAXPY(A, a, same, SUBSET_NONZERO_PATTERN));
  RecordMat(A);
  PetscCall(MatCopy(different, A, DIFFERENT_NONZERO_PATTERN));
  RecordMatIgnoringZeros(A);
  RecordMat(same);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&same));
  PetscCall(MatDestroy(&different));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SumsWithOtherTypes(void)
{
  const MatType types[] = {MATAIJ, MATAIJGRAFT, MATGRAFT};

  PetscFunctionBeginUser;
  for (PetscInt t = 0; t < LENGTH(types); t++) {
    Mat A, B;

    Describe("with %s on another device", types[t]);
    PetscCall(CreateMat(&holes, &A));
    PetscCall(CreateMatOfType(setting.stock ? MATAIJ : types[t], &holes, &B));
    if (!setting.stock && t > 0) PetscCall(GraftMatSetDevice(B, DeviceOfKind(KIND_OTHER_DEVICE)));
    PetscCall(MatAXPY(A, 2, B, SAME_NONZERO_PATTERN));
    PetscCall(MatAXPY(B, 2, A, SAME_NONZERO_PATTERN));
    RecordMat(B);
    PetscCall(MatCopy(A, B, SAME_NONZERO_PATTERN));
    PetscCall(MatScale(B, 2));
    PetscCall(MatCopy(B, A, SAME_NONZERO_PATTERN));
    RecordMat(A);
    PetscCall(MatDestroy(&A));
    PetscCall(MatDestroy(&B));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each rank names some rows, mostly of other ranks. The first lists none when there are several. */
static PetscErrorCode ZeroRows(void)
{
  const PetscInt rows[] = {0, 799, 266 + setting.rank, 400, 31, 32}, count = setting.rank == 0 && setting.size > 1 ? 0 : LENGTH(rows);

  PetscFunctionBeginUser;
  for (int variant = 0; variant < 4; variant++) {
    const PetscScalar diagonal = variant & 1 ? 2.5 : 0;
    Mat               A;
    Vec               x, b;

    PetscCall(CreateUsedMat(&full_diagonal, &A));
    Describe("variant %d", variant);
    PetscCall(MatCreateVecs(A, &x, &b));
    PetscCall(FillOnDevice(x, 1));
    PetscCall(FillOnDevice(b, 2));
    if (variant == 1) PetscCall(MatSetOption(A, MAT_KEEP_NONZERO_PATTERN, PETSC_TRUE));
    OnDeviceIfResident(
        (variant & 2 ? MatZeroRowsColumns : MatZeroRows)(A, count, rows, diagonal, variant & 1 ? x : NULL, variant & 1 ? b : NULL));
    RecordMatIgnoringZeros(A);
    RecordVec(b);
    RecordVec(x);
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The empty row comes last: stock PETSc 3.18 writes to freed memory after it. */
static PetscErrorCode ZeroRowWithoutDiagonal(void)
{
  Mat A;

  PetscFunctionBeginUser;
  PetscCall(CreateUsedMat(&holes, &A));
  PetscCall(MatZeroRows(A, 2, (PetscInt[]){68, 1}, 2.5, NULL, NULL));
  RecordMatIgnoringZeros(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In place, PETSc moves one matrix's insides into another's header. */
static PetscErrorCode Transpose(void)
{
  PetscFunctionBeginUser;
  for (PetscInt s = 1; s < LENGTH(shapes); s++) {
    Mat A, T;

    PetscCall(CreateUsedMat(shapes[s], &A));
    OnDeviceIfResident(MatTranspose(A, MAT_INITIAL_MATRIX, &T));
    ExpectMatDevice(T, setting.device);
    RecordMat(T);
    PetscCall(MatScale(A, 3));
    OnDeviceIfResident(MatTranspose(A, MAT_REUSE_MATRIX, &T));
    PetscCall(MatDestroy(&A));
    RecordMat(T);
    PetscCall(MatTranspose(T, MAT_INPLACE_MATRIX, &T));
    ExpectMatDevice(T, setting.device);
    RecordMat(T);
    PetscCall(MatHermitianTranspose(T, MAT_INITIAL_MATRIX, &A));
    RecordMat(A);
    PetscCall(MatDestroy(&A));
    PetscCall(MatDestroy(&T));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BadInput(void)
{
  const PetscInt past_the_end = setting.rank == setting.size - 1 ? 777 : 0;
  Mat            A, B;
  Vec            wrong;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&holes, &A));
  PetscCall(CreateMat(&wide, &B));
  PetscCall(CreateVec(30, 1, &wrong));
  if (!setting.stock) {
    ExpectError("diagonal", MatGetDiagonal(A, wrong));
    ExpectError("left scaling vector", MatDiagonalScale(A, wrong, NULL));
    ExpectError("right scaling vector", MatDiagonalScale(A, NULL, wrong));
    ExpectError("size", MatAXPY(A, 2, B, DIFFERENT_NONZERO_PATTERN));
    ExpectError("not NORM_2", MatNorm(A, NORM_2, &(PetscReal){0}));
    ExpectError("777", MatZeroRows(A, 1, &past_the_end, 0, NULL, NULL));
  }
  RecordMat(A);
  PetscCall(VecDestroy(&wrong));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case algebra_cases[] = {
    {"norms_and_diagonal", NormsAndDiagonal, EACH_MATRIX | EACH_LAYOUT},
    {"scale", Scale, EACH_MATRIX | EACH_LAYOUT},
    {"change_diagonal", ChangeDiagonal, EACH_MATRIX | EACH_LAYOUT},
    {"mixed_vectors", MixedVectors, EACH_MATRIX},
    {"sums", Sums, EACH_MATRIX | EACH_LAYOUT},
    {"sums_with_other_types", SumsWithOtherTypes, EACH_MATRIX},
    {"zero_rows", ZeroRows, EACH_MATRIX | EACH_LAYOUT},
    {"zero_row_without_diagonal", ZeroRowWithoutDiagonal, EACH_MATRIX},
    {"transpose", Transpose, EACH_MATRIX | EACH_LAYOUT},
    {"bad_input", BadInput, RESIDENT},
    {0},
};
