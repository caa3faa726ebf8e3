/* graft multiply */
#include <strings.h>
#include "command.h"

typedef enum { ROWS, COLUMNS } Side;

typedef struct {
  const char    *name, *formula;
  MatProductType type;
  Side           sideOfA, sideOfB; /* the dimensions that must agree */
} Product;

static const Product products[] = {
    {"ab", "A B", MATPRODUCT_AB, COLUMNS, ROWS},
    {"atb", "A^T B", MATPRODUCT_AtB, ROWS, ROWS},
    {"abt", "A B^T", MATPRODUCT_ABt, COLUMNS, COLUMNS},
    {"ptap", "B^T A B", MATPRODUCT_PtAP, COLUMNS, ROWS},
};

static PetscErrorCode GetProduct(const Product **product)
{
  char name[64] = "ab";

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-product", name, sizeof(name), NULL));
  for (*product = products; *product < products + PETSC_STATIC_ARRAY_LENGTH(products); ++*product) {
    if (!strcasecmp(name, (*product)->name)) PetscFunctionReturn(PETSC_SUCCESS);
  }
  SETERRQ(PETSC_COMM_WORLD, ERROR_USAGE, "-product must be ab, atb, abt or ptap, not '%s'", name);
}

static PetscErrorCode CheckShapes(const Product *product, Mat A, Mat B)
{
  PetscInt a[2], b[2];

  PetscFunctionBegin;
  PetscCall(MatGetSize(A, &a[ROWS], &a[COLUMNS]));
  PetscCall(MatGetSize(B, &b[ROWS], &b[COLUMNS]));
  PetscCheck(a[product->sideOfA] == b[product->sideOfB] && (product->type != MATPRODUCT_PtAP || a[ROWS] == a[COLUMNS]), PETSC_COMM_WORLD,
             PETSC_ERR_ARG_SIZ, "cannot form %s: A is %" PetscInt_FMT " x %" PetscInt_FMT " and B is %" PetscInt_FMT " x %" PetscInt_FMT,
             product->formula, a[ROWS], a[COLUMNS], b[ROWS], b[COLUMNS]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Form(const Product *product, Mat A, Mat B, Mat *C)
{
  PetscFunctionBegin;
  PetscCall(MatProductCreate(A, B, NULL, C));
  PetscCall(MatProductSetType(*C, product->type));
  PetscCall(MatProductSetFromOptions(*C));
  PetscCall(MatProductSymbolic(*C));
  PetscCall(MatProductNumeric(*C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReportProduct(Mat C)
{
  PetscInt  rows, columns;
  PetscReal norm;

  PetscFunctionBegin;
  PetscCall(MatGetSize(C, &rows, &columns));
  PetscCall(MatNorm(C, NORM_FROBENIUS, &norm));
  ReportInteger("rows", rows);
  ReportInteger("columns", columns);
  PetscCall(ReportNonzeros(C));
  ReportReal("frobenius_norm", (double)norm);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(const char *const operands[])
{
  const bool     same    = !strcmp(operands[0], operands[1]);
  const Product *product = products;
  char           output[PETSC_MAX_PATH_LEN];
  Mat            A, B, C;
  double         start, end;

  PetscFunctionBegin;
  PetscCall(GetProduct(&product));
  PetscCall(GetOutputOption(output));
  PetscCall(LoadMatrix(operands[0], MATGRAFT, GRAFT_VALUES_RANDOM, &A));
  if (same) B = A;
  else PetscCall(LoadMatrix(operands[1], MATGRAFT, GRAFT_VALUES_RANDOM, &B));
  PetscCall(CheckShapes(product, A, B));

  ShowProgress("forming %s", product->formula);
  PetscCall(ReadClock(A, &start));
  PetscCall(Form(product, A, B, &C));
  PetscCall(ReadClock(A, &end));
  PetscCall(ReportDevice(A));
  PetscCall(ReportProduct(C));
  ReportSeconds("seconds", end - start);
  if (*output) {
    ShowProgress("writing %s", output);
    PetscCall(GraftMatSave(C, output));
  }
  PetscCall(MatDestroy(&C));
  if (!same) PetscCall(MatDestroy(&B));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Command multiplyCommand = {
    .name        = "multiply",
    .synopsis    = "A B [-product ab|atb|abt|ptap] [-o C.mtx] [OPTIONS]",
    .summary     = "Multiplies two sparse matrices",
    .help        = MATRIX_HELP "Entries that cancel stay in the pattern.\n\n"
                               "  -product KIND        ab: A B (the default); atb: A^T B; abt: A B^T; ptap: B^T A B\n"
                               "  -o FILE              write the product as Matrix Market, gzipped if FILE ends in .gz\n",
    .operands    = 2,
    .operandKind = "a matrix",
    .work        = Multiply,
};
