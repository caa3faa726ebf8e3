/* Matrix Market: every field, symmetry and layout against values worked by hand, and each kind of bad file. */
#include "support.h"

#define BANNER  "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"

typedef struct {
  const char *text;
  PetscInt    height, width, stored;
  PetscReal   real[9], imaginary[9];
} Form;

static const Form forms[] = {
    {GENERAL "2 3 4\n2 3 4\n1 2 -1.5\n2 1 0\n1 1 2\n", 2, 3, 4, {2, -1.5, 0, 0, 0, 4}, {0}},
    {GENERAL "1 2 5\n1 2 1e16\n1 1 7\n1 2 1\n1 2 -1e16\n1 2 3\n", 1, 2, 2, {7, 3}, {0}}, /* summed in the file's order */
    {GENERAL "3 2 0\n", 3, 2, 0, {0}, {0}},
    {GENERAL "0 0 0\n", 0, 0, 0, {0}, {0}},
    {GENERAL "2.0e+00 2 1\n2.000000e+00 +1 .5D1 % a remark", 2, 2, 1, {0, 0, 5, 0}, {0}},
    {"\xef\xbb\xbf\r\n %matrixmarket MATRIX Coordinate Double General \r\n%\r\n\r\n1\t1\t1\r\n% c\r\n 1 1 3\r\n\r\n", 1, 1, 1, {3}, {0}},
    {BANNER "coordinate integer symmetric\n3 3 3\n1 1 1\n3 1 2\n3 2 3\n", 3, 3, 5, {1, 0, 2, 0, 0, 3, 2, 3, 0}, {0}},
    {BANNER "coordinate real symmetric\n2 2 1\n1 2 4\n", 2, 2, 2, {0, 4, 4, 0}, {0}},
    {BANNER "coordinate real hermitian\n2 2 1\n2 1 4\n", 2, 2, 2, {0, 4, 4, 0}, {0}},
    {BANNER "coordinate real skew-symmetric\n2 2 1\n2 1 4\n", 2, 2, 2, {0, -4, 4, 0}, {0}},
    {BANNER "coordinate pattern general\n2 2 2\n1 2\n2 2 9.5\n", 2, 2, 2, {0, 1, 0, 1}, {0}},
    {BANNER "coordinate pattern symmetric\n2 2 1\n2 1\n", 2, 2, 2, {0, 1, 1, 0}, {0}},
    {BANNER "array real general\n2 3\n1\n2\n0\n4\n5\n6\n", 2, 3, 5, {1, 0, 5, 2, 4, 6}, {0}},
    {BANNER "array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", 3, 3, 9, {1, 2, 3, 2, 4, 5, 3, 5, 6}, {0}},
    {BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, 6, {0, -1, -2, 1, 0, -3, 2, 3, 0}, {0}},
    {"%%MatrixMarket vector coordinate real general\n3 1\n2 8\n", 3, 1, 1, {0, 8, 0}, {0}},
    {BANNER "coordinate complex general\n1 2 1\n1 2 3 4\n", 1, 2, 1, {0, 3}, {0, 4}},
    {BANNER "coordinate complex symmetric\n2 2 1\n2 1 3 4\n", 2, 2, 2, {0, 3, 3, 0}, {0, 4, 4, 0}},
    {BANNER "coordinate complex skew-symmetric\n2 2 1\n2 1 3 4\n", 2, 2, 2, {0, -3, 3, 0}, {0, -4, 4, 0}},
    {BANNER "array complex hermitian\n2 2\n1 0\n3 4\n2 0\n", 2, 2, 4, {1, 3, 3, 2}, {0, -4, 4, 0}},
};

static const struct {
  const char *text, *cause;
} faults[] = {
    {"", "is empty"},
    {"1 1 1\n1 1 1\n", "line 1: no banner"},
    {BANNER "coordinate quaternion general\n", "line 1: expected real, integer, complex or pattern in the banner, found 'quaternion'"},
    {BANNER "array pattern general\n1 1\n", "line 1: an array cannot be a pattern"},
    {BANNER "array real general\r1 1\r1\r", "line 1: lines must end in LF"},
    {GENERAL "% only a comment\n", "ends before the line of sizes"},
    {GENERAL "2 2\n", "line 2: expected the number of entries"},
    {GENERAL "2 -2 0\n", "line 2: the number of columns is negative"},
    {GENERAL "99999999999999999999999 1 0\n", "line 2: 1e+23 is too large"},
    {GENERAL "2000000000 2000000000 900000000000\n1 1 1\n", "ends after 1 of the 900000000000 entries"},
    {BANNER "array real general\n2000000000 2000000000\n1\n", "ends after 1 of"},
    {GENERAL "2 2 1\n1 1 1\n\n2 2 1\n", "line 5: more entries than the 1"},
    {GENERAL "2 2 1\n0 1 1\n", "line 3: a row index of 0 is outside"},
    {GENERAL "2 2 1\n1 3 1\n", "line 3: a column index of 3 is outside"},
    {GENERAL "2 2 1\n1 4294967297 1\n", "line 3: a column index of 4294967297 is outside"},
    {GENERAL "2 2 1\n1 1.5 1\n", "line 3: expected a column index, found '1.5'"},
    {GENERAL "2 2 2\n1 1\n2 2 1\n", "line 3: expected a number"},
    {GENERAL "2 2 1\n1 1 0,5\n", "found '0,5'"},
    {GENERAL "2 2 1\n1 1 1e\n", "found '1e'"},
    {GENERAL "2 2 1\n1 1 0x10\n", "found '0x10'"},
    {GENERAL "2 2 1\n1 1 1e999\n", "within double precision, found '1e999'"},
    {GENERAL "2 2 1\n1 1 1 2\n", "line 3: expected the end of the line, found '2'"},
    {BANNER "coordinate real symmetric\n2 3 0\n", "line 2: a symmetric matrix must be square"},
    {BANNER "coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n", "line 4: a symmetric file stores one triangle"},
    {BANNER "coordinate real skew-symmetric\n2 2 1\n1 1 1\n", "line 3: the diagonal of a skew-symmetric"},
#if defined(PETSC_USE_COMPLEX)
    {BANNER "coordinate complex hermitian\n2 2 1\n1 1 1 1\n", "line 3: the diagonal of a hermitian"},
    {BANNER "coordinate complex general\n2 2 1\n1 1 1\n", "line 3: expected an imaginary part"},
#endif
#if !defined(PETSC_USE_64BIT_INDICES)
    {GENERAL "1 2147483654 1\n1 2147483654 1\n", "too large for this PETSc's 32-bit indices"},
#endif
};

static PetscErrorCode TestForm(const Form *form, MatType type)
{
  PetscScalar dense[PETSC_STATIC_ARRAY_LENGTH(form->real)];
  Mat         A;

  PetscFunctionBegin;
  PetscCall(WriteText("a.mtx", form->text));
  if (!PetscDefined(USE_COMPLEX) && strstr(form->text, "complex")) {
    PetscCall(ExpectRefusal("a.mtx", "has complex values, but this PETSc was built for real scalars"));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(dense); k++) {
    dense[k] = form->real[k];
#if defined(PETSC_USE_COMPLEX)
    dense[k] += PETSC_i * form->imaginary[k];
#endif
  }
  PetscCall(Load("a.mtx", type, &A));
  PetscCall(ExpectEntries(A, form->text, form->height, form->width, form->stored, dense));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Line numbers must stay right across refills of the buffer, and an error must reach all ranks from a late batch. */
static PetscErrorCode TestLongFiles(void)
{
  const int lines = 200000;
  char     *text, *end;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(8 * lines, &text));
  end = stpcpy(text, GENERAL "9 9 400000\n");
  for (int k = 0; k < lines; k++) end = stpcpy(end, "9 1 25\n");
  (void)stpcpy(end, "9 1 x\n");
  PetscCall(WriteText("a.mtx", text));
  PetscCall(ExpectRefusal("a.mtx", "line 200003: expected a number"));
  memset(text, 'x', 8 * (size_t)lines);
  PetscCall(WriteBytes("a.mtx", text, 8 * (size_t)lines));
  PetscCall(ExpectRefusal("a.mtx", "line 1: longer than"));
  PetscCall(PetscFree(text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Threads share the plain lines, and hand back wherever one is not. Each place of a 3 x 3 triangle sums the numbers of its lines. */
static PetscErrorCode TestOddLinesAmongPlain(void)
{
  const char *const odd[] = {"%d %d %d %% remark\n", "\n%d %d %d\n", "%d.0 +%d %d\n", "%% remark\n%d %d %d\n"};
  const int         lines = 250000, places[][2] = {{1, 1}, {2, 1}, {3, 2}, {3, 3}, {3, 1}};
  PetscScalar       dense[9] = {0};
  char             *text, *end;
  Mat               A;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(16 * lines, &text));
  end = text + sprintf(text, "%%%%MatrixMarket matrix coordinate real symmetric\n3 3 %d\n", lines);
  for (int k = 0; k < lines; k++) {
    const int row = places[k % 5][0], column = places[k % 5][1];

    end += sprintf(end, k % 50021 == 50020 ? odd[k / 50021] : "%d %d %d\r\n", row, column, k);
    dense[3 * (row - 1) + column - 1] += k;
    if (row != column) dense[3 * (column - 1) + row - 1] += k;
  }
  PetscCall(WriteText("a.mtx", text));
  PetscCall(Load("a.mtx", NULL, &A));
  PetscCall(ExpectEntries(A, "odd lines among plain ones", 3, 3, 8, dense));
  PetscCall(MatDestroy(&A));
  (void)sprintf(end - strlen("3 1 249999\r\n"), "1 3 249999\r\n");
  PetscCall(WriteText("a.mtx", text));
  PetscCall(ExpectRefusal("a.mtx", "line 250004: a symmetric file stores one triangle, but this entry and line 4 "));
  PetscCall(PetscFree(text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The last rank is given all the rows. */
static PetscErrorCode TestGivenLayout(void)
{
  const PetscScalar dense[] = {0, 0, 5, 0};
  PetscMPIInt       rank, size;
  PetscInt          local;
  Mat               A;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &size));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetSizes(A, rank == size - 1 ? 2 : 0, PETSC_DECIDE, PETSC_DETERMINE, 2));
  PetscCall(WriteText("a.mtx", GENERAL "3 2 0\n"));
  ExpectFailure(GraftMatLoad(A, "a.mtx", GRAFT_VALUES_RANDOM), "has 3 rows, but 2 are needed");
  PetscCall(WriteText("a.mtx", GENERAL "2 2 1\n2 1 5\n"));
  PetscCall(GraftMatLoad(A, "a.mtx", GRAFT_VALUES_RANDOM));
  PetscCall(MatGetLocalSize(A, &local, NULL));
  Expect(local == (rank == size - 1 ? 2 : 0), "The layout was not kept");
  PetscCall(ExpectEntries(A, "given layout", 2, 2, 1, dense));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestGivenBlocks(void)
{
  Mat A;

  PetscFunctionBegin;
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetBlockSize(A, 2));
  PetscCall(WriteText("a.mtx", GENERAL "3 2 0\n"));
  ExpectFailure(GraftMatLoad(A, "a.mtx", GRAFT_VALUES_RANDOM), "a.mtx: 3 rows do not make blocks of 2");
  PetscCall(WriteText("a.mtx", GENERAL "2 3 0\n"));
  ExpectFailure(GraftMatLoad(A, "a.mtx", GRAFT_VALUES_RANDOM), "a.mtx: 3 columns do not make blocks of 2");
  PetscCall(WriteText("a.mtx", GENERAL "4 2 0\n"));
  PetscCall(GraftMatLoad(A, "a.mtx", GRAFT_VALUES_RANDOM));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestVector(void)
{
  Vec         x;
  PetscScalar sum;

  PetscFunctionBegin;
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, PETSC_DECIDE, 4, &x));
  PetscCall(VecSet(x, 100));
  PetscCall(WriteText("x.mtx", GENERAL "4 2 0\n"));
  ExpectFailure(GraftVecLoad(x, "x.mtx"), "a vector has one column");
  PetscCall(WriteText("x.mtx", GENERAL "4 1 2\n1 1 1\n"));
  ExpectFailure(GraftVecLoad(x, "x.mtx"), "cut short");
  PetscCall(VecSum(x, &sum));
  Expect(sum == 400, "A failed load changed the vector");
  PetscCall(WriteText("x.mtx", GENERAL "4 1 2\n4 1 1\n2 1 2\n"));
  PetscCall(GraftVecLoad(x, "x.mtx"));
  PetscCall(VecSum(x, &sum));
  Expect(sum == 3, "Entries that a file leaves out are not zero");
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestMarket(void)
{
  const MatType types[] = {NULL, MATAIJGRAFT, MATGRAFT};

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(forms); k++) {
    for (size_t t = 0; t < PETSC_STATIC_ARRAY_LENGTH(types); t++) PetscCall(TestForm(&forms[k], types[t]));
  }
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(faults); k++) {
    PetscCall(WriteText("a.mtx", faults[k].text));
    PetscCall(ExpectRefusal("a.mtx", faults[k].cause));
  }
  PetscCall(ExpectRefusal("absent.mtx", "absent.mtx: cannot open"));
  PetscCall(ExpectRefusal(".", "cannot read"));
  PetscCall(TestLongFiles());
  PetscCall(TestOddLinesAmongPlain());
  PetscCall(TestGivenLayout());
  PetscCall(TestGivenBlocks());
  PetscCall(TestVector());
  PetscFunctionReturn(PETSC_SUCCESS);
}
