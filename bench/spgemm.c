/* The spgemm suite: sparse products of resident matrices, from nothing ("first") and into a known pattern ("reuse").
   "extra" is device memory beyond the result as CSR: the peak during a first product, and what is kept for reuse. */
#include "product.h"

enum { GRAFT, VENDOR, STOCK, CONTENDERS };
enum { WORKLOADS = 7 };

static const char *const workloads[SIZE_COUNT][WORKLOADS] = {
    {"poisson5:2048", "poisson7:160", "poisson27:100", "shuffled27:100", "block27:40", "uniform:20", "rmat:17"},
    {"poisson5:400", "poisson7:48", "poisson27:28", "shuffled27:28", "block27:10", "uniform:14", "rmat:12"},
    {"poisson5:8", "poisson7:4", "poisson27:4", "shuffled27:4", "block27:2", "uniform:6", "rmat:6"},
};
static const PetscInt    galerkin_sides[SIZE_COUNT] = {100, 40, 7};
static const char *const phases[PHASE_COUNT]        = {"first", "reuse"};

typedef struct {
  GeometricMean speedups[PHASE_COUNT], seconds[PHASE_COUNT];
} Means;

/* A peer's count serves if there is one. */
static PetscErrorCode ExpectEntries(const Product *product, Outcome outcomes[CONTENDERS][PHASE_COUNT], double *entries)
{
  PetscFunctionBeginUser;
  *entries = fmin(outcomes[STOCK][PHASE_FIRST].entries, outcomes[VENDOR][PHASE_FIRST].entries);
  if (isnan(*entries)) PetscCall(ProductCountEntries(product, entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InputBytes(const Product *product, double *bytes)
{
  const Mat inputs[] = {product->A, product->P};
  PetscInt  rows;
  double    entries;

  PetscFunctionBeginUser;
  *bytes = 0;
  for (int k = 0; k < 2 && inputs[k]; k++) {
    PetscCall(MatGetSize(inputs[k], &rows, NULL));
    PetscCall(CountEntries(inputs[k], &entries));
    *bytes += CsrBytes((double)rows, entries);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void ReportOutcome(const char subject[], const Outcome *outcome, double entries)
{
  if (outcome->failure) ReportNote(subject, outcome->failure);
  else if (outcome->timing.run) ReportCheck(subject, outcome->correct && outcome->entries == entries ? PETSC_TRUE : PETSC_FALSE);
  if (outcome->timing.fell_back) ReportNote(subject, "fell back to the host");
}

static PetscErrorCode ReportRows(const char name[], const Product *product, Outcome outcomes[CONTENDERS][PHASE_COUNT], Means *means)
{
  const char *vendor = bench.vendor ? bench.vendor->sparse_name : NULL;
  PetscInt    rows;
  double      entries, input_bytes, result_bytes;

  PetscFunctionBeginUser;
  PetscCall(ExpectEntries(product, outcomes, &entries));
  PetscCall(InputBytes(product, &input_bytes));
  PetscCall(VecGetSize(product->expected, &rows));
  result_bytes = CsrBytes((double)rows, entries);
  for (Phase phase = 0; phase < PHASE_COUNT; phase++) {
    const Outcome *ours = &outcomes[GRAFT][phase], *theirs = &outcomes[VENDOR][phase], *stock = &outcomes[STOCK][phase];
    const double   written = phase == PHASE_FIRST ? result_bytes : entries * sizeof(PetscScalar);

    ReportBeginRow(name);
    ReportText("phase", phases[phase]);
    ReportCount("entries", entries);
    ReportTimes(ours->timing.seconds, vendor, theirs->timing.seconds, stock->timing.seconds, input_bytes + written,
                &means->speedups[phase]);
    ReportBytes("inputs", input_bytes);
    ReportBytes("result", result_bytes);
    ReportBytes("extra", ours->bytes - result_bytes);
    if (vendor) ReportBytes("peer_extra", theirs->bytes - result_bytes);
    ReportOutcome("graft", ours, entries);
    ReportOutcome(vendor, theirs, entries);
    ReportOutcome("stock", stock, entries);
    ReportEndRow();
    means->seconds[phase].logarithms += log(ours->timing.seconds);
    means->seconds[phase].count++;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Destroys the product. */
static PetscErrorCode RunProduct(const char name[], Product *product, Means *means)
{
  const Outcome absent                            = {.timing.seconds = NAN, .entries = NAN, .bytes = NAN};
  Outcome       outcomes[CONTENDERS][PHASE_COUNT] = {{absent, absent}, {absent, absent}, {absent, absent}};
  PetscMPIInt   ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  PetscCall(ProductByPetsc(product, MATGRAFT, outcomes[GRAFT]));
  if (bench.vendor) PetscCall(ProductByVendor(product, outcomes[VENDOR]));
  /* On several ranks, only a stock product can tell how many entries are right. */
  if (bench.stock || ranks > 1) PetscCall(ProductByPetsc(product, MATAIJ, outcomes[STOCK]));
  PetscCall(ReportRows(name, product, outcomes, means));
  PetscCall(ProductDestroy(product));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SuiteSpgemm(void)
{
  const PetscInt given   = bench.matrices.count;
  Means          squares = {0}, galerkin = {0};
  Product        product;
  char           name[64];

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < (given ? given : WORKLOADS); k++) {
    const char *source = given ? bench.matrices.names[k] : workloads[bench.size][k];

    if (!IsSelected(source)) continue;
    PetscCall(ProductCreateSquare(source, &product));
    PetscCall(RunProduct(source, &product, &squares));
  }
  PetscCall(PetscSNPrintf(name, sizeof(name), "ptap:%" PetscInt_FMT, galerkin_sides[bench.size]));
  if (!given && IsSelected(name)) {
    PetscCall(ProductCreateGalerkin(galerkin_sides[bench.size], &product));
    PetscCall(RunProduct(name, &product, &galerkin));
  }
  /* The means are those of A A alone. */
  ReportMean("first_seconds", squares.seconds[PHASE_FIRST]);
  ReportMean("first_speedup", squares.speedups[PHASE_FIRST]);
  ReportMean("reuse_seconds", squares.seconds[PHASE_REUSE]);
  ReportMean("reuse_speedup", squares.speedups[PHASE_REUSE]);
  PetscFunctionReturn(PETSC_SUCCESS);
}
