/* The ways in which a device forms A B: every size of row, every option, and the work space that it takes.

   Row r of B holds a window of consecutive slots from r on, and each slot stands for one column. So a row of A that picks overlapping
   windows gives a row of C of exactly the length that we want. */
#include "conformance.h"
#include <string.h>

enum { MOST_ROWS = 80, SPARE_SLOTS = 40 };

typedef struct {
  PetscInt entries, length; /* in A, and in C */
} Row;

typedef struct {
  PetscInt window, spacing; /* the length of B's rows, and the columns from one slot to the next */
  PetscInt margin;          /* the empty columns on the left */
  PetscInt rows, slots;
  Row      row[MOST_ROWS];
} Problem;

static void AddRow(Problem *problem, PetscInt entries, PetscInt length)
{
  problem->row[problem->rows++] = (Row){entries, length};
  problem->slots                = PetscMax(problem->slots, length + SPARE_SLOTS);
}

/* Most of its entries are sums of two products. A length up to the window's gives a row with a single entry. */
static void AddRowOfLength(Problem *problem, PetscInt length)
{
  const PetscInt step = PetscMax(1, problem->window / 2), beyond = PetscMax(0, length - problem->window);

  AddRow(problem, length == 0 ? 0 : 1 + (beyond + step - 1) / step, problem->window + beyond);
}

static PetscInt RowOfA(const void *context, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  const Problem *problem = context;
  const Row      wanted  = problem->row[row];
  const PetscInt first   = RandomBelow(1, row, SPARE_SLOTS);

  for (PetscInt k = 0; columns && k < wanted.entries; k++) {
    columns[k] = first + k * (wanted.length - problem->window) / PetscMax(1, wanted.entries - 1);
    values[k]  = RandomScalar(2, (PetscInt64)row * problem->slots + k);
  }
  return wanted.entries;
}

static PetscInt RowOfB(const void *context, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  const Problem *problem = context;

  for (PetscInt k = 0; columns && k < problem->window; k++) {
    columns[k] = problem->margin + (row + k) * problem->spacing + RandomBelow(3, row + k, problem->spacing);
    values[k]  = RandomScalar(4, (PetscInt64)row * problem->window + k);
  }
  return problem->window;
}

typedef struct {
  Mat          A, B;
  PetscInt     count;
  PetscScalar *entries; /* of the product with the default options */
} Factors;

/* The options hold for this product alone. */
static PetscErrorCode Multiply(const Factors *factors, const char options[], Mat *C)
{
  PetscOptions database;

  PetscFunctionBeginUser;
  *C = NULL;
  PetscCall(PetscOptionsCreate(&database));
  PetscCall(PetscOptionsInsertString(database, options));
  PetscCall(PetscOptionsPush(database));
  const PetscErrorCode error = MatMatMult(factors->A, factors->B, MAT_INITIAL_MATRIX, PETSC_DEFAULT, C);

  PetscCall(PetscOptionsPop());
  PetscCall(PetscOptionsDestroy(&database));
  if (error) PetscCall(MatDestroy(C));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Checks the default product against stock PETSc's, and that the problem is the one we meant. */
static PetscErrorCode RecordDefaultProduct(Factors *factors, PetscInt entries)
{
  MatInfo info;
  Mat     C;

  PetscFunctionBeginUser;
  PetscCall(Multiply(factors, "", &C));
  PetscCall(ListEntries(C, true, &factors->count, &factors->entries));
  RecordScalars(factors->count, factors->entries);
  PetscCall(MatGetInfo(C, MAT_GLOBAL_SUM, &info));
  ExpectCount((PetscInt)info.nz_used, entries);
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateFactors(const Problem *problem, Factors *factors)
{
  const PetscInt inner   = problem->slots - problem->window + 1;
  PetscInt       entries = 0;

  PetscFunctionBeginUser;
  PetscCall(CreateMatFromRows(problem->rows, inner, RowOfA, problem, &factors->A));
  PetscCall(CreateMatFromRows(inner, problem->margin + problem->slots * problem->spacing, RowOfB, problem, &factors->B));
  for (PetscInt row = 0; row < problem->rows; row++) entries += problem->row[row].entries > 0 ? problem->row[row].length : 0;
  PetscCall(RecordDefaultProduct(factors, entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyFactors(Factors *factors)
{
  PetscFunctionBeginUser;
  PetscCall(MatDestroy(&factors->A));
  PetscCall(MatDestroy(&factors->B));
  PetscCall(PetscFree(factors->entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectDefaultBitsAndDestroy(const Factors *factors, Mat *C)
{
  PetscScalar *entries;
  PetscInt     count;

  PetscFunctionBeginUser;
  PetscCall(ListEntries(*C, true, &count, &entries));
  Expect(count == factors->count && (count == 0 || memcmp((void *)entries, (void *)factors->entries, count * sizeof(*entries)) == 0));
  PetscCall(PetscFree(entries));
  PetscCall(MatDestroy(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *const probings[] = {"linear", "quadratic", "double"}, *const countings[] = {"exact", "bound", "estimate"};

/* By default, a GPU lists the terms of products as small as these. */
static const char by_rows[] = "-matproduct_graft_listed_terms 0";

static PetscErrorCode CheckAllOptions(const Problem *problem)
{
  Factors factors;
  char    options[128];
  Mat     C;

  PetscFunctionBeginUser;
  Describe("window %" PetscInt_FMT ", spacing %" PetscInt_FMT, problem->window, problem->spacing);
  PetscCall(CreateFactors(problem, &factors));
  for (PetscInt k = 0; !setting.stock && k < LENGTH(probings) * LENGTH(countings); k++) {
    PetscCall(PetscSNPrintf(options, sizeof(options), "%s -matproduct_graft_probing %s -matproduct_graft_counting %s", by_rows,
                            probings[k % LENGTH(probings)], countings[k / LENGTH(probings)]));
    Describe("window %" PetscInt_FMT ", spacing %" PetscInt_FMT ", %s", problem->window, problem->spacing, options);
    PetscCall(Multiply(&factors, options, &C));
    PetscCall(ExpectDefaultBitsAndDestroy(&factors, &C));
  }
  PetscCall(DestroyFactors(&factors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On a GPU the window sets the lanes that a row gets, and the length its table. The lengths fill each table, or just overflow it. */
static PetscErrorCode ShortRows(void)
{
  const PetscInt windows[] = {2, 4, 7, 13, 32, 45}, spacings[] = {1, 16000, 3, 64, 1, 1000};

  PetscFunctionBeginUser;
  for (PetscInt w = 0; w < LENGTH(windows); w++) {
    Problem problem = {.window = windows[w], .spacing = spacings[w]};

    AddRowOfLength(&problem, 0);
    AddRowOfLength(&problem, 1);
    for (PetscInt capacity = 8; capacity <= 512; capacity *= 2) {
      AddRowOfLength(&problem, capacity);
      AddRowOfLength(&problem, capacity + 1);
    }
    PetscCall(CheckAllOptions(&problem));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A GPU collects a long row in a bitmap or a hash table, in shared or global memory, and sums it in segments of about 2048 entries.
     spacing 1:    a shared bitmap over all columns
     spacing 200:  a shared bitmap over the span of the shortest row, shared tables for the next, and a global bitmap for the longest
     spacing 3000: shared tables, and a global table for the longest
   The small window gives A more entries in a row than a block has threads. */
static PetscErrorCode LongRows(void)
{
  const PetscInt windows[] = {5, 24, 24}, spacings[] = {1, 200, 3000}, lengths[] = {600, 2048, 0, 2049, 1, 4500};

  PetscFunctionBeginUser;
  for (PetscInt w = 0; w < LENGTH(windows); w++) {
    Problem problem = {.window = windows[w], .spacing = spacings[w]};

    for (PetscInt k = 0; k < LENGTH(lengths); k++) AddRowOfLength(&problem, lengths[k]);
    PetscCall(CheckAllOptions(&problem));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A row of B is itself longer than a segment. */
static PetscErrorCode LongWindows(void)
{
  Problem problem = {.window = 2500, .spacing = 2};

  PetscFunctionBeginUser;
  AddRow(&problem, 1, 2500);
  AddRow(&problem, 2, 2501);
  AddRow(&problem, 3, 2530);
  PetscCall(CheckAllOptions(&problem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One thread of a GPU merges up to 8 rows of B, with less effort for up to 5, into a row of up to 64 entries. It writes in chunks. */
static PetscErrorCode MergedRows(void)
{
  const PetscInt windows[] = {1, 3, 8, 12, 32};

  PetscFunctionBeginUser;
  for (PetscInt w = 0; w < LENGTH(windows); w++) {
    Problem problem = {.window = windows[w], .spacing = 9};

    for (PetscInt row = 0; row < MOST_ROWS; row++) {
      const PetscInt entries = 2 + RandomBelow(5, row, row < MOST_ROWS / 2 ? 4 : 8), fewest = windows[w] + entries - 1;

      AddRow(&problem, entries, row % 3 == 0 ? entries * windows[w] : fewest + RandomBelow(6, row, entries * windows[w] - fewest + 1));
    }
    PetscCall(CheckAllOptions(&problem));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A GPU takes runs of columns as tiles, if B is used often enough. They are 16 wide, or 8 where B has over 2^19 columns. */
static PetscErrorCode TiledRows(void)
{
  const PetscInt margins[] = {9000, 600000};

  PetscFunctionBeginUser;
  for (PetscInt m = 0; m < LENGTH(margins); m++) {
    Problem problem = {.window = 11, .spacing = 1, .margin = margins[m]};

    AddRowOfLength(&problem, 0);
    AddRowOfLength(&problem, 1);
    AddRow(&problem, 2, 15);
    while (problem.rows < MOST_ROWS - 2) AddRow(&problem, 60, 70 + RandomBelow(5, problem.rows, 200));
    AddRow(&problem, 400, 410);
    AddRow(&problem, 300, 310);
    PetscCall(CheckAllOptions(&problem));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Blocks share a row of A that has over 2048 entries. With over 8192, each segment of C lists the entries that reach it. */
static PetscErrorCode CrowdedRows(void)
{
  Problem problem = {.window = 3, .spacing = 7};

  PetscFunctionBeginUser;
  AddRow(&problem, 8200, 8202);
  AddRow(&problem, 2, 4);
  AddRow(&problem, 2100, 4500);
  AddRow(&problem, 8300, 12000);
  PetscCall(CheckAllOptions(&problem));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A GPU's rare short rows go along with the many of a larger capacity, whether those are listed or are most rows. */
static PetscErrorCode RareRows(void)
{
  PetscFunctionBeginUser;
  for (PetscInt common = 52; common <= 72; common += 20) {
    Problem problem = {.window = 6, .spacing = 17};

    AddRow(&problem, 9, 14);
    AddRow(&problem, 3, 12);
    AddRow(&problem, 12, 30);
    while (problem.rows < 3 + common) AddRow(&problem, 20, 65 + RandomBelow(5, problem.rows, 50));
    while (problem.rows < MOST_ROWS) AddRow(&problem, problem.rows % 2 * 40, 150);
    PetscCall(CheckAllOptions(&problem));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* All rows have as many products, and all but three the fewest columns. Those come last, past the runs of 8 that are sampled. */
static PetscErrorCode LowEstimates(void)
{
  static const struct {
    PetscInt window, entries, lengths[3];
  } cases[] = {
      {8, 10, {30, 31, 32}},    /* too little room, in a table that is large enough */
      {4, 8, {12, 31, 32}},     /* too little room for a merged row */
      {8, 9, {17, 32, 64}},     /* a table that is over its capacity, just full, and much too small */
      {40, 16, {65, 513, 640}}, /* short rows that prove to be long */
      {510, 4, {700, 800, 900}} /* too little room for long rows */
  };

  PetscFunctionBeginUser;
  for (PetscInt c = 0; c < LENGTH(cases); c++) {
    const PetscInt ordinary = cases[c].window > 100 ? 16 : 68;
    Problem        problem  = {.window = cases[c].window, .spacing = 5};

    while (problem.rows < ordinary) AddRow(&problem, cases[c].entries, cases[c].window + cases[c].entries - 1);
    for (int k = 0; k < 3; k++) AddRow(&problem, cases[c].entries, cases[c].lengths[k]);
    PetscCall(CheckAllOptions(&problem));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetBytes(Mat A, PetscInt64 *bytes)
{
  MatInfo  info;
  PetscInt rows;

  PetscFunctionBeginUser;
  PetscCall(MatGetInfo(A, MAT_LOCAL, &info));
  PetscCall(MatGetLocalSize(A, &rows, NULL));
  *bytes = (PetscInt64)(info.nz_used * (sizeof(PetscScalar) + sizeof(PetscInt))) + (rows + 1) * (PetscInt64)sizeof(PetscInt);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On several ranks the local factors are copies, which are no part of the work space. */
static PetscErrorCode ExpectWorkSpace(Mat C, PetscInt64 most)
{
  PetscInt64 result;

  PetscFunctionBeginUser;
  PetscCall(GetBytes(C, &result));
  if (setting.own_memory && setting.size == 1) ExpectBetween(Counted(GRAFT_USAGE_PEAK_DEVICE_BYTES) - result, 0, most);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt64 LargestNumberIn(const char text[])
{
  PetscInt64 largest = 0;

  for (; *text; text++) largest = PetscMax(largest, strtoll(text, NULL, 10));
  return largest;
}

/* From no work space up, gives the product what each error asks for. */
static PetscErrorCode CheckTightestCap(const Factors *factors, const char counting[])
{
  PetscInt64 cap = 0;
  char       options[128];
  Mat        C = NULL;

  PetscFunctionBeginUser;
  while (!C) {
    PetscCall(PetscSNPrintf(options, sizeof(options), "-matproduct_graft_counting %s -matproduct_graft_work_bytes %" PetscInt64_FMT,
                            counting, cap));
    Describe("%s", options);
    PetscCall(StartCounting());
    SilenceErrors();
    const PetscErrorCode error = Multiply(factors, options, &C);
    const PetscInt64     asked = LargestNumberIn(LastError());

    ReportErrors();
    if (!error) break;
    PetscCheck(error == PETSC_ERR_MEM && asked > cap, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "No larger cap is named: %s", LastError());
    ExpectCount(Counted(GRAFT_USAGE_DEVICE_BYTES), 0);
    cap = asked;
  }
  Expect(cap > 0);
  PetscCall(ExpectWorkSpace(C, cap));
  PetscCall(ExpectDefaultBitsAndDestroy(factors, &C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Room for every product would take many times the result. The wide problem also needs tables in global memory. */
static PetscErrorCode WorkSpace(void)
{
  Problem    problems[] = {{.window = 30, .spacing = 20}, {.window = 24, .spacing = 200}};
  PetscInt64 left, result;
  Factors    factors;
  Mat        C;

  PetscFunctionBeginUser;
  while (problems[0].rows < MOST_ROWS) AddRow(&problems[0], 30, 59);
  while (problems[1].rows < 3) AddRowOfLength(&problems[1], 4500);
  for (PetscInt p = 0; p < LENGTH(problems); p++) {
    Describe("problem %" PetscInt_FMT, p);
    PetscCall(CreateFactors(&problems[p], &factors));
    for (PetscInt c = 0; !setting.stock && c < LENGTH(countings); c++) PetscCall(CheckTightestCap(&factors, countings[c]));
    Describe("problem %" PetscInt_FMT " without a cap", p);
    PetscCall(StartCounting());
    PetscCall(Multiply(&factors, by_rows, &C));
    PetscCall(GetBytes(factors.A, &left));
    PetscCall(GetBytes(C, &result));
    PetscCall(ExpectWorkSpace(C, left + result));
    PetscCall(MatDestroy(&C));
    PetscCall(DestroyFactors(&factors));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyAndCountKept(const Factors *factors, const char options[], Mat *C, PetscInt64 *kept)
{
  PetscInt64 result;

  PetscFunctionBeginUser;
  Describe("%s", options);
  PetscCall(StartCounting());
  PetscCall(Multiply(factors, options, C));
  PetscCall(GetBytes(*C, &result));
  *kept = Counted(GRAFT_USAGE_DEVICE_BYTES) - result;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A list takes two indices a term, and the starts of its entries and blocks. It is kept only within the limit, and for values. */
static PetscErrorCode ListedTerms(void)
{
  Problem          problem = {.window = 4, .spacing = 3};
  const PetscInt   entries = 700, length = 703, terms = entries * problem.window, blocks = 4;
  const PetscInt64 list    = (2 * terms + (length + 1) + (blocks + 1)) * (PetscInt64)sizeof(PetscInt);
  const bool       counted = setting.own_memory && setting.size == 1;
  PetscInt64       kept;
  Factors          factors;
  char             options[64];
  Mat              C;

  PetscFunctionBeginUser;
  AddRow(&problem, entries, length);
  PetscCall(CreateFactors(&problem, &factors));
  for (PetscInt most = terms - 1; most <= terms && !setting.stock; most++) {
    PetscCall(PetscSNPrintf(options, sizeof(options), "-matproduct_graft_listed_terms %" PetscInt_FMT, most));
    PetscCall(MultiplyAndCountKept(&factors, options, &C, &kept));
    if (counted) ExpectBetween(kept, most == terms ? list : 0, most == terms ? list : list / 10);
    PetscCall(ExpectDefaultBitsAndDestroy(&factors, &C));
  }
  PetscCall(MultiplyAndCountKept(&factors, "-matproduct_graft_pattern_only", &C, &kept));
  if (counted) ExpectBetween(kept, 0, list / 10);
  PetscCall(MatDestroy(&C));
  PetscCall(DestroyFactors(&factors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each entry has more terms than a block forms at once. */
static PetscErrorCode LongSums(void)
{
  const Shape wide = {"wide", .rows = 3, .columns = 2500, .length = 2500}, tall = {"tall", .rows = 2500, .columns = 2, .length = 2};
  Factors     factors;
  Mat         C;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&wide, &factors.A));
  PetscCall(CreateMat(&tall, &factors.B));
  PetscCall(RecordDefaultProduct(&factors, 6));
  if (!setting.stock) {
    PetscCall(Multiply(&factors, by_rows, &C));
    PetscCall(ExpectDefaultBitsAndDestroy(&factors, &C));
  }
  PetscCall(DestroyFactors(&factors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BadOptions(void)
{
  Factors factors;
  Mat     C;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(4, 0, &factors.A));
  factors.B = factors.A;
  ExpectError("cubic", Multiply(&factors, "-matproduct_graft_probing cubic", &C));
  ExpectError("guess", Multiply(&factors, "-matproduct_graft_counting guess", &C));
  ExpectError("negative", Multiply(&factors, "-matproduct_graft_work_bytes -1", &C));
  ExpectError("negative", Multiply(&factors, "-matproduct_graft_listed_terms -1", &C));
  PetscCall(MatDestroy(&factors.A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Both matrix types run the same kernels, so one is enough. */
const Case spgemm_cases[] = {
    {"short_rows", ShortRows, RESIDENT},
    {"long_rows", LongRows, RESIDENT},
    {"long_windows", LongWindows, RESIDENT},
    {"merged_rows", MergedRows, RESIDENT},
    {"tiled_rows", TiledRows, RESIDENT},
    {"crowded_rows", CrowdedRows, RESIDENT},
    {"rare_rows", RareRows, RESIDENT},
    {"low_estimates", LowEstimates, RESIDENT},
    {"work_space", WorkSpace, RESIDENT},
    {"listed_terms", ListedTerms, RESIDENT},
    {"long_sums", LongSums, RESIDENT},
    {"bad_options", BadOptions, RESIDENT | INDEPENDENT},
    {0},
};
