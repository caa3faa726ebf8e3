/* The ways in which a device forms A B: every size of row, every option, and the work space that it takes. */
#include "factors.h"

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
    PetscCall(MultiplyFactors(&factors, options, &C));
    PetscCall(ExpectDefaultBitsAndDestroy(&factors, &C));
  }
  PetscCall(DestroyFactors(&factors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On a GPU the window sets the lanes that a row gets, and the length its table. The lengths fill each table, or just overflow it. */
static PetscErrorCode ShortRows(void)
{
  const PetscInt windows[] = {2, 4, 7, 9, 13, 18, 32, 45}, spacings[] = {1, 16000, 3, 11, 64, 40, 1, 1000};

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

/* A row of B is itself longer than a segment. In the last row, some segments are reached by only one. */
static PetscErrorCode LongWindows(void)
{
  Problem problem = {.window = 2500, .spacing = 2};

  PetscFunctionBeginUser;
  AddRow(&problem, 1, 2500);
  AddRow(&problem, 2, 2501);
  AddRow(&problem, 3, 2530);
  AddRow(&problem, 3, 7400);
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

/* A GPU sorts uneven merged rows in windows of 256, whether they are listed or are most rows. The last window is not full.
   The second problem fills a simulated card, so its merges run alone. */
static PetscErrorCode UnevenRows(void)
{
  PetscFunctionBeginUser;
  for (PetscInt period = 3; period <= 9; period += 6) {
    Problem problem = {.window = 8, .spacing = 5, .repeats = 10 * period - 1};

    for (PetscInt row = 0; row < MOST_ROWS; row++) {
      const PetscInt entries = row % period == 0 ? row % 2 : 2 + RandomBelow(5, row, 7);

      AddRow(&problem, entries, row % 4 == 1 ? entries * problem.window : problem.window + entries - 1);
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
    const PetscErrorCode error = MultiplyFactors(factors, options, &C);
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

static PetscErrorCode CheckSpaceWithoutCap(const Factors *factors)
{
  PetscInt64 left, result;
  Mat        C;

  PetscFunctionBeginUser;
  PetscCall(StartCounting());
  PetscCall(MultiplyFactors(factors, by_rows, &C));
  PetscCall(GetBytes(factors->A, &left));
  PetscCall(GetBytes(C, &result));
  PetscCall(ExpectWorkSpace(C, left + result));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Room for every product would take many times the result. The wide problem also needs tables in global memory. */
static PetscErrorCode WorkSpace(void)
{
  Problem problems[] = {{.window = 30, .spacing = 20}, {.window = 24, .spacing = 200}};
  Factors factors;

  PetscFunctionBeginUser;
  while (problems[0].rows < MOST_ROWS) AddRow(&problems[0], 30, 59);
  while (problems[1].rows < 3) AddRowOfLength(&problems[1], 4500);
  for (PetscInt p = 0; p < LENGTH(problems); p++) {
    Describe("problem %" PetscInt_FMT, p);
    PetscCall(CreateFactors(&problems[p], &factors));
    for (PetscInt c = 0; !setting.stock && c < LENGTH(countings); c++) PetscCall(CheckTightestCap(&factors, countings[c]));
    Describe("problem %" PetscInt_FMT " without a cap", p);
    PetscCall(CheckSpaceWithoutCap(&factors));
    PetscCall(DestroyFactors(&factors));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

enum { SPREAD_LENGTH = 8, SPREAD_GAP = 125000, SPREAD_SHIFTS = 70 };

static PetscInt SpreadRow(const void *context, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  (void)context;
  for (PetscInt k = 0; columns && k < SPREAD_LENGTH; k++) {
    columns[k] = k * SPREAD_GAP + row % SPREAD_SHIFTS;
    values[k]  = RandomScalar(6, row * SPREAD_LENGTH + k);
  }
  return SPREAD_LENGTH;
}

/* On a GPU, crowded rows and others with very many terms hold bitmaps at the same time, though their result is small. */
static PetscErrorCode SharedWorkSpace(void)
{
  const Shape left = {"long and crowded", .rows = 16, .columns = 10000, .length = 1000, .long_every = 2, .long_length = 10000};
  Factors     factors;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&left, &factors.A));
  PetscCall(CreateMatFromRows(left.columns, SPREAD_LENGTH * SPREAD_GAP, SpreadRow, NULL, &factors.B));
  PetscCall(RecordDefaultProduct(&factors, left.rows * SPREAD_LENGTH * SPREAD_SHIFTS));
  PetscCall(CheckSpaceWithoutCap(&factors));
  PetscCall(DestroyFactors(&factors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MultiplyAndCountKept(const Factors *factors, const char options[], Mat *C, PetscInt64 *kept)
{
  PetscInt64 result;

  PetscFunctionBeginUser;
  Describe("%s", options);
  PetscCall(StartCounting());
  PetscCall(MultiplyFactors(factors, options, C));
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
    PetscCall(MultiplyFactors(&factors, by_rows, &C));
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
  ExpectError("cubic", MultiplyFactors(&factors, "-matproduct_graft_probing cubic", &C));
  ExpectError("guess", MultiplyFactors(&factors, "-matproduct_graft_counting guess", &C));
  ExpectError("negative", MultiplyFactors(&factors, "-matproduct_graft_work_bytes -1", &C));
  ExpectError("negative", MultiplyFactors(&factors, "-matproduct_graft_listed_terms -1", &C));
  PetscCall(MatDestroy(&factors.A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Both matrix types run the same kernels, so one is enough. */
const Case spgemm_cases[] = {
    {"short_rows", ShortRows, RESIDENT},
    {"long_rows", LongRows, RESIDENT},
    {"long_windows", LongWindows, RESIDENT},
    {"merged_rows", MergedRows, RESIDENT},
    {"uneven_rows", UnevenRows, RESIDENT},
    {"tiled_rows", TiledRows, RESIDENT},
    {"crowded_rows", CrowdedRows, RESIDENT},
    {"rare_rows", RareRows, RESIDENT},
    {"low_estimates", LowEstimates, RESIDENT},
    {"work_space", WorkSpace, RESIDENT},
    {"shared_work_space", SharedWorkSpace, RESIDENT},
    {"listed_terms", ListedTerms, RESIDENT},
    {"long_sums", LongSums, RESIDENT},
    {"bad_options", BadOptions, RESIDENT | INDEPENDENT},
    {0},
};
