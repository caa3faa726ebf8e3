/* Matrices made from others: conversions, duplicates, blocks, submatrices and files. */
#include "conformance.h"
#include <string.h>
#include <unistd.h>

static const Shape shape = {"small", .rows = 66, .columns = 90, .length = 1, .extra = 4, .empty_every = 7};

static PetscErrorCode ExpectType(Mat A, MatType root)
{
  char    expected[64];
  MatType type;

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(expected, sizeof(expected), "%s%s", setting.size == 1 ? "seq" : "mpi", root));
  PetscCall(MatGetType(A, &type));
  ExpectName(type, expected);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ConvertBetween(MatType from, MatType to)
{
  Mat A, B;

  PetscFunctionBeginUser;
  Describe("%s to %s", from, to);
  if (setting.stock) from = to = MATAIJ;
  PetscCall(CreateMatOfType(from, &shape, &A));
  PetscCall(MatConvert(A, to, MAT_INITIAL_MATRIX, &B));
  PetscCall(ExpectType(A, from));
  PetscCall(MatScale(A, 3));
  RecordMat(B);
  PetscCall(MatConvert(A, to, MAT_REUSE_MATRIX, &B));
  RecordMat(B);
  PetscCall(MatConvert(A, to, MAT_INPLACE_MATRIX, &A));
  PetscCall(InsertShape(A, &shape, 1, ADD_VALUES));
  RecordMat(A);
  /* A mirrored matrix is an AIJ matrix already, so PETSc leaves its type. */
  if (strcmp(from, MATAIJGRAFT) != 0 || strcmp(to, MATAIJ) != 0) {
    PetscCall(ExpectType(A, to));
    PetscCall(ExpectType(B, to));
    ExpectMatDevice(A, strcmp(to, MATAIJ) != 0 || setting.takeover ? setting.device : NULL);
  }
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BetweenSparseTypes(void)
{
  const MatType types[] = {MATAIJ, MATAIJGRAFT, MATGRAFT};

  PetscFunctionBeginUser;
  for (PetscInt from = 0; from < LENGTH(types); from++) {
    for (PetscInt to = 0; to < LENGTH(types); to++) PetscCall(ConvertBetween(types[from], types[to]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ThroughOtherTypes(void)
{
  const MatType types[] = {MATDENSE, MATBAIJ};

  PetscFunctionBeginUser;
  for (PetscInt t = 0; t < LENGTH(types); t++) {
    Mat A, other, back;

    Describe("%s", types[t]);
    PetscCall(CreateMat(&shape, &A));
    PetscCall(MatConvert(A, types[t], MAT_INITIAL_MATRIX, &other));
    PetscCall(MatConvert(other, TestedMatType(), MAT_INITIAL_MATRIX, &back));
    ExpectMatDevice(back, setting.device);
    RecordMatIgnoringZeros(back);
    PetscCall(MatDestroy(&A));
    PetscCall(MatDestroy(&other));
    PetscCall(MatDestroy(&back));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Duplicate(void)
{
  const MatDuplicateOption options[] = {MAT_COPY_VALUES, MAT_DO_NOT_COPY_VALUES, MAT_SHARE_NONZERO_PATTERN};

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(options); i++) {
    PetscBool equal;
    Mat       A, B;

    Describe("option %d", (int)options[i]);
    PetscCall(CreateMat(&shape, &A));
    PetscCall(ApplyRepeatedly(A));
    OnDeviceIfResident(MatDuplicate(A, options[i], &B));
    PetscCall(ExpectType(B, TestedMatType()));
    ExpectMatDevice(B, setting.device);
    PetscCall(MatEqual(A, B, &equal));
    RecordScalar(equal);
    PetscCall(MatScale(A, 3));
    RecordMat(B);
    PetscCall(InsertShape(B, &shape, 0.5, ADD_VALUES));
    RecordMat(A);
    if (options[i] != MAT_SHARE_NONZERO_PATTERN) PetscCall(MatDestroy(&A));
    RecordMat(B);
    PetscCall(MatDestroy(&B));
    PetscCall(MatDestroy(&A));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DiagonalBlock(void)
{
  Mat A, block;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(9, 0.5, &A));
  for (int pass = 0; pass < 3; pass++) {
    Describe("pass %d", pass);
    OnDevice(MatGetDiagonalBlock(A, &block));
    if (setting.resident) ExpectMatDevice(block, setting.device);
    RecordMat(block);
    PetscCall(pass ? InsertGrid(A, 9, 0.25) : MatScale(A, 3));
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Submatrices(void)
{
  PetscInt first, end;
  Mat      A, part = NULL, *local = NULL;
  IS       alternate, overlapping;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(9, 0.5, &A));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, (end - first) / 2, first, 2, &alternate));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, 20, 15 * setting.rank, 1, &overlapping));
  PetscCall(MatIncreaseOverlap(A, 1, &overlapping, 1));
  PetscCall(ISSort(overlapping));
  for (MatReuse reuse = MAT_INITIAL_MATRIX; reuse <= MAT_REUSE_MATRIX; reuse++) {
    PetscCall(MatCreateSubMatrix(A, alternate, alternate, reuse, &part));
    ExpectMatDevice(part, setting.device);
    RecordMat(part);
    PetscCall(MatCreateSubMatrices(A, 1, &overlapping, &overlapping, reuse, &local));
    RecordMat(local[0]);
    PetscCall(MatScale(A, 3));
  }
  PetscCall(MatDestroySubMatrices(1, &local));
  PetscCall(MatDestroy(&part));
  PetscCall(ISDestroy(&alternate));
  PetscCall(ISDestroy(&overlapping));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SaveAndLoad(void)
{
  char        path[PETSC_MAX_PATH_LEN];
  PetscViewer viewer;
  Mat         A;
  Vec         x;

  PetscFunctionBeginUser;
  PetscCall(MakeTemporaryFile(path));
  PetscCall(CreateMat(&shape, &A));
  PetscCall(MatScale(A, 3));
  PetscCall(CreateVec(65, 1, &x));
  PetscCall(OpenFile(path, PETSCVIEWERBINARY, FILE_MODE_WRITE, &viewer));
  PetscCall(MatView(A, viewer));
  PetscCall(VecView(x, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscCall(MatDestroy(&A));

  PetscCall(OpenFile(path, PETSCVIEWERBINARY, FILE_MODE_READ, &viewer));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetType(A, TestedMatType()));
  PetscCall(MatLoad(A, viewer));
  PetscCall(FillOnDevice(x, 2));
  PetscCall(VecLoad(x, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscCall(ExpectType(A, TestedMatType()));
  ExpectMatDevice(A, setting.device);
  RecordMat(A);
  PetscCall(VecScale(x, 2));
  RecordVec(x);
  if (setting.rank == 0) Expect(unlink(path) == 0);
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The rows read as stock PETSc prints them. */
static PetscErrorCode ViewAsText(void)
{
  char        path[PETSC_MAX_PATH_LEN], line[1024];
  PetscViewer viewer;
  Mat         A;

  PetscFunctionBeginUser;
  PetscCall(MakeTemporaryFile(path));
  PetscCall(CreateMat(&shape, &A));
  PetscCall(MatScale(A, 2));
  PetscCall(OpenFile(path, PETSCVIEWERASCII, FILE_MODE_WRITE, &viewer));
  PetscCall(MatView(A, viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  PetscCall(MatDestroy(&A));
  if (setting.rank == 0) {
    FILE    *file = fopen(path, "r");
    PetscInt rows = 0;

    PetscCheck(file, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "Cannot read %s", path);
    while (fgets(line, sizeof(line), file)) {
      const char *text = line + strspn(line, " ");
      PetscInt    sum  = 0;

      if (strncmp(text, "row ", 4) != 0) continue;
      for (const char *c = text; *c; c++) sum += (PetscInt)(c - text) * *c;
      RecordScalar(sum);
      rows++;
    }
    ExpectCount(rows, shape.rows);
    Expect(fclose(file) == 0 && unlink(path) == 0);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case convert_cases[] = {
    {"between_sparse_types", BetweenSparseTypes, EACH_LAYOUT},
    {"through_other_types", ThroughOtherTypes, EACH_MATRIX},
    {"duplicate", Duplicate, EACH_MATRIX | EACH_LAYOUT},
    {"diagonal_block", DiagonalBlock, EACH_MATRIX | EACH_LAYOUT},
    {"submatrices", Submatrices, EACH_MATRIX},
    {"save_and_load", SaveAndLoad, EACH_MATRIX},
    {"view_as_text", ViewAsText, EACH_MATRIX},
    {0},
};
