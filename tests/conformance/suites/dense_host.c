/* What a dense matrix leaves to stock code. Each operation finds the host copy outdated. */
#include "conformance.h"

enum { SIDE = 13 };

static MatType DenseType(void)
{
  return setting.stock ? MATDENSE : MATDENSEGRAFT;
}

static PetscErrorCode CreateDominant(Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateDense(SIDE, SIDE, 0, 1, A));
  PetscCall(MatShift(*A, 2 * SIDE));
  PetscCall(OutdateHostCopy(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Values(void)
{
  const PetscInt row = 3;
  Mat            A;
  Vec            x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateDominant(&A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(StartCounting());
  PetscCall(MatGetDiagonal(A, y));
  if (setting.own_memory && !setting.stock && LocalSize(SIDE) > 0) ExpectCount(Counted(GRAFT_USAGE_HOST_FALLBACKS), 1);
  RecordVec(y);
  PetscCall(OutdateHostCopy(A));
  PetscCall(MatSetValue(A, SIDE - 1, 2, 5, ADD_VALUES));
  PetscCall(Assemble(A));
  RecordDense(A);
  PetscCall(FillOnDevice(x, 2));
  PetscCall(MatDiagonalScale(A, y, x));
  RecordDense(A);
  PetscCall(MatZeroRows(A, 1, &row, 4, NULL, NULL));
  PetscCall(OutdateHostCopy(A));
  RecordMat(A);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DerivedMatrices(void)
{
  Mat      A, B, *list;
  IS       rows;
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(CreateDominant(&A));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, (end - first) / 2, first, 2, &rows));
  PetscCall(MatCreateSubMatrix(A, rows, rows, MAT_INITIAL_MATRIX, &B));
  RecordDense(B);
  PetscCall(MatDestroy(&B));
  PetscCall(ISDestroy(&rows));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, 4, 1, 3, &rows));
  for (int again = 0; again < 2; again++) {
    PetscCall(MatScale(A, 0.5));
    PetscCall(MatCreateSubMatrices(A, 1, &rows, &rows, again ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX, &list));
    RecordDense(list[0]);
    PetscCall(MatGetDiagonalBlock(A, &B));
    RecordDense(B);
  }
  PetscCall(MatDestroySubMatrices(1, &list));
  PetscCall(ISDestroy(&rows));
  PetscCall(MatDestroy(&A));
  PetscCall(CreateDense(7, 11, 0, 2, &A));
  PetscCall(MatTranspose(A, MAT_INITIAL_MATRIX, &B));
  RecordDense(B);
  PetscCall(MatTranspose(B, MAT_INPLACE_MATRIX, &B));
  RecordMat(B);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FactorInPlace(Mat A, MatFactorType type)
{
  MatFactorInfo info;

  PetscFunctionBeginUser;
  PetscCall(MatFactorInfoInitialize(&info));
  if (type == MAT_FACTOR_LU) PetscFunctionReturn(MatLUFactor(A, NULL, NULL, &info));
  PetscCall(type == MAT_FACTOR_QR ? MatQRFactor(A, NULL, &info) : MatCholeskyFactor(A, NULL, &info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Factors(void)
{
  const MatFactorType types[] = {MAT_FACTOR_LU, MAT_FACTOR_CHOLESKY, MAT_FACTOR_QR};
  Mat                 A, block;
  Vec                 x, b;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(types); k++) {
    PetscCall(CreateDominant(&A));
    PetscCall(MatGetDiagonalBlock(A, &block));
    PetscCall(MatCreateVecs(block, &x, &b));
    PetscCall(VecSet(b, 1));
    PetscCall(MatSOR(block, b, 1, SOR_FORWARD_SWEEP, 0, 2, 1, x));
    RecordVec(x);
    PetscCall(OutdateHostCopy(A));
    PetscCall(FactorInPlace(block, types[k]));
    PetscCall(MatSolve(block, b, x));
    RecordVec(x);
    PetscCall(MatSetUnfactored(block));
    OnDevice(MatScale(block, 2));
    RecordDense(A);
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The user's array is plain memory: results are in it at once, and changes to it count. */
static PetscErrorCode UsersArrays(void)
{
  enum { COLUMNS = 3, LDA = SIDE + 1, COUNT = COLUMNS * LDA };
  PetscScalar array[COUNT], placed[COUNT], *replacement;
  Mat         A;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < COUNT; k++) array[k] = placed[COUNT - 1 - k] = RandomScalar(1, k);
  PetscCall(MatCreateDense(PETSC_COMM_WORLD, LocalSize(SIDE), PETSC_DECIDE, SIDE, COLUMNS, array, &A));
  PetscCall(MatConvert(A, DenseType(), MAT_INPLACE_MATRIX, &A));
  PetscCall(MatDenseSetLDA(A, LDA));
  PetscCall(MatScale(A, 2));
  array[LDA] = 9;
  PetscCall(MatScale(A, 3));
  RecordScalars(COUNT, array);
  PetscCall(MatDensePlaceArray(A, placed));
  PetscCall(MatScale(A, 5));
  PetscCall(MatDenseResetArray(A));
  RecordScalars(COUNT, placed);
  PetscCall(MatConvert(A, MATDENSE, MAT_INPLACE_MATRIX, &A));
  PetscCall(MatScale(A, 7));
  RecordScalars(COUNT, array);
  PetscCall(MatDestroy(&A));
  PetscCall(CreateDense(SIDE, COLUMNS, 0, 2, &A));
  PetscCall(MatDensePlaceArray(A, placed));
  RecordDense(A);
  PetscCall(MatDenseResetArray(A));
  RecordDense(A);
  ExpectError(setting.stock ? "LDA" : "leading dimension", MatDenseSetLDA(A, LDA));
  PetscCall(PetscMalloc1(COUNT, &replacement));
  PetscCall(PetscArraycpy(replacement, array, COUNT));
  PetscCall(MatDenseReplaceArray(A, replacement));
  OnDevice(MatScale(A, 2));
  RecordDense(A);
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Conversions(void)
{
  const MatType types[] = {MATDENSE, MATAIJ, TestedMatType()};
  Mat           A, B, C;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(types); k++) {
    Describe("%s", types[k]);
    PetscCall(CreateDense(SIDE, 6, 2, 1, &A));
    PetscCall(MatConvert(A, types[k], MAT_INITIAL_MATRIX, &B));
    RecordMat(B);
    PetscCall(MatConvert(B, DenseType(), MAT_INITIAL_MATRIX, &C));
    PetscCall(MatScale(C, 2));
    RecordDense(C);
    PetscCall(MatConvert(B, DenseType(), MAT_REUSE_MATRIX, &C));
    RecordDense(C);
    PetscCall(MatConvert(A, types[k], MAT_INPLACE_MATRIX, &A));
    PetscCall(MatScale(A, 3));
    PetscCall(MatConvert(A, DenseType(), MAT_INPLACE_MATRIX, &A));
    ExpectMatDevice(A, setting.device);
    OnDevice(MatAXPY(A, 2, C, SAME_NONZERO_PATTERN));
    RecordDense(A);
    PetscCall(MatDestroy(&A));
    PetscCall(MatDestroy(&B));
    PetscCall(MatDestroy(&C));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The target is ours, but the type asked for is the stock one. PETSc's converter for sequential AIJ insists on a target of its own. */
static PetscErrorCode ReuseAsStockType(void)
{
  const Shape   shape   = {"sparse", .rows = SIDE, .columns = 6, .length = 2, .extra = 1};
  const MatType types[] = {MATAIJ, TestedMatType()};
  Mat           A, C;

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(types); k++) {
    Describe("%s", types[k]);
    PetscCall(CreateMatOfType(types[k], &shape, &A));
    PetscCall(CreateDense(SIDE, 6, 0, 1, &C));
    PetscCall(OutdateHostCopy(C));
    if (!setting.stock && setting.size == 1 && strcmp(types[k], MATAIJ) == 0) {
      ExpectError("Cannot reuse matrix of type", MatConvert(A, MATDENSE, MAT_REUSE_MATRIX, &C));
      PetscCall(MatConvert(A, DenseType(), MAT_REUSE_MATRIX, &C));
    } else PetscCall(MatConvert(A, MATDENSE, MAT_REUSE_MATRIX, &C));
    ExpectMatDevice(C, setting.device);
    OnDevice(MatScale(C, 2));
    RecordDense(C);
    PetscCall(MatDestroy(&C));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SaveAndLoad(void)
{
  char        path[PETSC_MAX_PATH_LEN];
  PetscViewer viewer;
  Mat         A, B;

  PetscFunctionBeginUser;
  PetscCall(MakeTemporaryFile(path));
  PetscCall(CreateDense(SIDE, 6, 2, 1, &A));
  PetscCall(CreateEmptyMat(MATDENSEGRAFT, SIDE, 6, &B));
  for (int reads = 0; reads < 2; reads++) {
    PetscCall(OpenFile(path, PETSCVIEWERBINARY, reads ? FILE_MODE_READ : FILE_MODE_WRITE, &viewer));
    PetscCall(reads ? MatLoad(B, viewer) : MatView(A, viewer));
    PetscCall(PetscViewerDestroy(&viewer));
  }
  if (setting.rank == 0) Expect(remove(path) == 0);
  ExpectSameDenseBits(A, B);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case dense_host_cases[] = {
    {"values", Values, EACH_LAYOUT},
    {"derived_matrices", DerivedMatrices, 0},
    {"factors", Factors, 0},
    {"users_arrays", UsersArrays, 0},
    {"conversions", Conversions, EACH_MATRIX | EACH_LAYOUT},
    {"reuse_as_stock_type", ReuseAsStockType, EACH_MATRIX | EACH_LAYOUT},
    {"save_and_load", SaveAndLoad, INDEPENDENT | EACH_LAYOUT},
    {0},
};
