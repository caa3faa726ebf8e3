/* Products of sparse matrices. Stock PETSc, which lacks some kinds in parallel, builds each from transposes and A B. */
#include "conformance.h"

enum { MOST_OPERANDS = 3 };

static const MatProductType kinds[] = {MATPRODUCT_AB, MATPRODUCT_AtB, MATPRODUCT_ABt, MATPRODUCT_PtAP, MATPRODUCT_RARt, MATPRODUCT_ABC};

static PetscErrorCode MultiplyStock(MatProductType kind, Mat operands[], Mat *C)
{
  Mat A = operands[0], B = operands[1], T, left = A, middle = B, right = NULL, first;

  PetscFunctionBeginUser;
  PetscCall(MatTranspose(kind == MATPRODUCT_AtB ? A : B, MAT_INITIAL_MATRIX, &T));
  if (kind == MATPRODUCT_AtB) left = T;
  if (kind == MATPRODUCT_ABt) middle = T;
  if (kind == MATPRODUCT_ABC) right = operands[2];
  if (kind == MATPRODUCT_PtAP || kind == MATPRODUCT_RARt) {
    left   = kind == MATPRODUCT_PtAP ? T : B;
    middle = A;
    right  = kind == MATPRODUCT_PtAP ? B : T;
  }
  PetscCall(MatDestroy(C));
  PetscCall(MatMatMult(left, middle, MAT_INITIAL_MATRIX, PETSC_DEFAULT, right ? &first : C));
  if (right) {
    PetscCall(MatMatMult(first, right, MAT_INITIAL_MATRIX, PETSC_DEFAULT, C));
    PetscCall(MatDestroy(&first));
  }
  PetscCall(MatDestroy(&T));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Reuses C if it exists. */
static PetscErrorCode Multiply(MatProductType kind, Mat operands[], Mat *C)
{
  PetscFunctionBeginUser;
  if (setting.stock) PetscFunctionReturn(MultiplyStock(kind, operands, C));
  if (!*C) {
    PetscCall(MatProductCreate(operands[0], operands[1], kind == MATPRODUCT_ABC ? operands[2] : NULL, C));
    PetscCall(MatProductSetType(*C, kind));
    PetscCall(MatProductSetFromOptions(*C));
    PetscCall(MatProductSymbolic(*C));
  }
  PetscCall(MatProductNumeric(*C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Without types, the operands are of the type under test, and so must the result be. A resident one never visits the host. */
static PetscErrorCode CheckProduct(MatProductType kind, const Shape shapes[], const MatType types[])
{
  const int  count  = kind == MATPRODUCT_ABC ? 3 : 2;
  const bool native = setting.resident && !types;
  Mat        operands[MOST_OPERANDS], C = NULL;

  PetscFunctionBeginUser;
  Describe("%s of %s %s and %s %s", MatProductTypes[kind], types ? types[0] : "", shapes[0].name, types ? types[1] : "", shapes[1].name);
  for (int i = 0; i < count; i++)
    PetscCall(CreateMatOfType(types && !setting.stock ? types[i] : TestedMatType(), &shapes[i], &operands[i]));
  Watch(native, true, Multiply(kind, operands, &C));
  if (!types) ExpectMatDevice(C, setting.device);
  RecordMat(C);
  for (int i = 0; i < count; i++) PetscCall(InsertShape(operands[i], &shapes[i], RandomScalar(9, i), INSERT_VALUES));
  Watch(native, true, Multiply(kind, operands, &C));
  if (native) ExpectBetween(Counted(GRAFT_USAGE_DEVICE_BYTES), INT32_MIN, 0);
  for (int i = 0; i < count; i++) PetscCall(MatDestroy(&operands[i]));
  RecordMat(C);
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckRandomProduct(MatProductType kind, PetscInt seed, const MatType types[])
{
  const PetscInt l = 3 + RandomBelow(seed, 0, 90), m = 3 + RandomBelow(seed, 1, 90), n = 3 + RandomBelow(seed, 2, 90);
  const bool     square = kind == MATPRODUCT_PtAP || kind == MATPRODUCT_RARt, turned = kind == MATPRODUCT_ABt || kind == MATPRODUCT_RARt;
  const Shape    shapes[] = {
         {"random", .rows = square || kind == MATPRODUCT_AtB ? m : l, .columns = kind == MATPRODUCT_AtB ? l : m, .extra = 5,
          .seed = seed + 10},
         {"random", .rows = turned ? n : m, .columns = turned ? m : n, .extra = 3, .long_every = 40, .long_length = 35, .seed = seed + 20},
         {"random", .rows = n, .columns = l, .length = 1, .extra = 1, .seed = seed + 30},
  };

  return CheckProduct(kind, shapes, types);
}

static PetscErrorCode Kinds(void)
{
  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(kinds); k++) PetscCall(CheckRandomProduct(kinds[k], 100 * k, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each pair of unlike types meets in three kinds. */
static PetscErrorCode MixedTypes(void)
{
  const MatType all[] = {MATAIJ, MATAIJGRAFT, MATGRAFT};

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(kinds); k++) {
    for (PetscInt t = 0; t < 3; t++) {
      const MatType types[] = {all[t], all[(t + 1 + k % 2) % 3], all[(t + k) % 3]};

      PetscCall(CheckRandomProduct(kinds[k], 100 * (k + t), types));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode EdgeShapes(void)
{
  const Shape pairs[][2] = {
      {{"2 by 3", .rows = 2, .columns = 3, .length = 3}, {"3 by 70", .rows = 3, .columns = 70, .length = 70}},
      {{"70 by 3", .rows = 70, .columns = 3, .length = 3}, {"3 by 2", .rows = 3, .columns = 2, .length = 2}},
      {{"no entries", .rows = 5, .columns = 9}, {"9 by 4", .rows = 9, .columns = 4, .length = 2}},
      {{"5 by 9", .rows = 5, .columns = 9, .length = 2}, {"no entries", .rows = 9, .columns = 4}},
      {{"one a row", .rows = 40, .columns = 30, .length = 1}, {"mixed rows", .rows = 30, .columns = 300, .extra = 70}},
      {{"3 by 40", .rows = 3, .columns = 40, .length = 30}, {"rows past any table", .rows = 40, .columns = 20000, .length = 400}},
  };

  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(pairs); i++) PetscCall(CheckProduct(MATPRODUCT_AB, pairs[i], NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On a GPU, each segment of such a row lists the rows of B that reach it: short ones by a search, and long ones without. */
static PetscErrorCode CrowdedRows(void)
{
  const Shape pair[] = {
      {"crowded rows", .rows = 2, .columns = 9000, .length = 8500},
      {"a few long rows", .rows = 9000, .columns = 60000, .length = 3, .band = 200, .long_every = 2500, .long_length = 2100},
  };

  return CheckProduct(MATPRODUCT_AB, pair, NULL);
}

/* Rows of the result grow through every size class: with columns close together, which collide, and far apart. */
static PetscErrorCode RowSizes(void)
{
  const Shape left = {"rows of 0 to 70", .rows = 40, .columns = 80, .extra = 70};

  PetscFunctionBeginUser;
  for (PetscInt length = 1; length <= 125; length *= 5) {
    const Shape close = {"close columns", .rows = 80, .columns = 3 * length, .length = length, .seed = 10};
    const Shape apart = {"far columns", .rows = 80, .columns = 70000, .extra = length, .seed = 20};

    PetscCall(CheckProduct(MATPRODUCT_AB, (Shape[]){left, close}, NULL));
    PetscCall(CheckProduct(MATPRODUCT_AB, (Shape[]){left, apart}, NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateFromEntries(PetscInt m, PetscInt n, PetscInt count, PetscInt rows[], PetscInt columns[],
                                        const PetscScalar values[], Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(TestedMatType(), m, n, A));
  PetscCall(MatSetPreallocationCOO(*A, setting.rank == 0 ? count : 0, rows, columns));
  PetscCall(MatSetValuesCOO(*A, values, INSERT_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TimesOwnTranspose(Mat *A, PetscInt entries)
{
  MatInfo info;
  Mat     C = NULL;

  PetscFunctionBeginUser;
  PetscCall(Multiply(MATPRODUCT_ABt, (Mat[]){*A, *A}, &C));
  PetscCall(MatGetInfo(C, MAT_GLOBAL_SUM, &info));
  ExpectCount((PetscInt)info.nz_used, entries);
  RecordMat(C);
  PetscCall(MatDestroy(A));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FewEntries(void)
{
  Mat A;

  PetscFunctionBeginUser;
  Describe("three entries in one column");
  PetscCall(CreateFromEntries(2523, 13716, 3, (PetscInt[]){0, 1200, 2522}, (PetscInt[]){9000, 9000, 9000}, (PetscScalar[]){1, 2, 3}, &A));
  PetscCall(TimesOwnTranspose(&A, 9));
  Describe("entries that cancel");
  PetscCall(CreateFromEntries(2, 2, 4, (PetscInt[]){0, 0, 1, 1}, (PetscInt[]){0, 1, 0, 1}, (PetscScalar[]){1, 1, 1, -1}, &A));
  PetscCall(TimesOwnTranspose(&A, 4));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's short forms, with one matrix as both operands, and a product as the operand of another. */
static PetscErrorCode ShortForms(void)
{
  Mat A, C[3];

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(6, 0.5, &A));
  for (MatReuse reuse = MAT_INITIAL_MATRIX; reuse <= MAT_REUSE_MATRIX; reuse++) {
    PetscCall(MatMatMult(A, A, reuse, PETSC_DEFAULT, &C[0]));
    PetscCall(MatTransposeMatMult(A, C[0], reuse, PETSC_DEFAULT, &C[1]));
    PetscCall(MatPtAP(C[0], A, reuse, PETSC_DEFAULT, &C[2]));
    for (PetscInt i = 0; i < LENGTH(C); i++) RecordMat(C[i]);
    PetscCall(MatScale(A, 0.25));
  }
  for (PetscInt i = 0; i < LENGTH(C); i++) PetscCall(MatDestroy(&C[i]));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UnequalShapes(void)
{
  Mat A, C = NULL;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&(Shape){"2 by 3", .rows = 2, .columns = 3, .length = 3}, &A));
  ExpectError("2x3", MatMatMult(A, A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(MatDestroy(&C));
  PetscCall(TimesOwnTranspose(&A, 4));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's numeric phase ends with an assembly, at which this option takes effect. Inodes would keep SOR on the host. */
static PetscErrorCode OptionBetweenPhases(void)
{
  PetscInt *inode_sizes = NULL;
  Mat       A, C, block;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&(Shape){"full", .rows = 12, .columns = 12, .length = 12}, &A));
  PetscCall(MatProductCreate(A, A, NULL, &C));
  PetscCall(MatProductSetType(C, MATPRODUCT_AB));
  PetscCall(MatProductSetFromOptions(C));
  PetscCall(MatProductSymbolic(C));
  PetscCall(MatSetOption(C, MAT_USE_INODES, PETSC_FALSE));
  PetscCall(MatProductNumeric(C));
  PetscCall(MatGetDiagonalBlock(C, &block));
  PetscCall(MatInodeGetInodeSizes(block, NULL, &inode_sizes, NULL));
  Expect(!inode_sizes);
  RecordMat(C);
  PetscCall(MatDestroy(&C));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case product_cases[] = {
    {"kinds", Kinds, EACH_MATRIX | EACH_LAYOUT},
    {"mixed_types", MixedTypes, ONLY_NAMED},
    {"edge_shapes", EdgeShapes, EACH_MATRIX},
    {"row_sizes", RowSizes, EACH_MATRIX},
    {"crowded_rows", CrowdedRows, RESIDENT},
    {"few_entries", FewEntries, EACH_MATRIX},
    {"short_forms", ShortForms, EACH_MATRIX},
    {"unequal_shapes", UnequalShapes, EACH_MATRIX},
    {"option_between_phases", OptionBetweenPhases, MIRRORED},
    {0},
};
