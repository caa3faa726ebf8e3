/* The spgemm suite: sparse products of resident matrices, from nothing ("first") and into a known pattern ("reuse").
   "extra" is device memory beyond the result as CSR: the peak during a first product, and what is kept for reuse. */
#include "product.h"

enum { GRAFT, VENDOR, STOCK, HOST_PEERS, CONTENDERS = HOST_PEERS + MOST_HOST_PEERS };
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
  const Mat inputs[] = {product->A ? product->A : product->R, product->P};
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
  const double surplus = outcome->entries - entries;

  if (outcome->failure) ReportNote(subject, outcome->failure);
  else if (outcome->timing.run)
    ReportCheck(subject, outcome->correct && surplus >= 0 && surplus <= outcome->spare ? PETSC_TRUE : PETSC_FALSE);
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
    for (int k = 0; k < bench.host_peer_count; k++) ReportTime(bench.host_peers[k]->name, outcomes[HOST_PEERS + k][phase].timing.seconds);
    ReportBytes("inputs", input_bytes);
    ReportBytes("result", result_bytes);
    ReportBytes("extra", ours->bytes - result_bytes);
    if (vendor) ReportBytes("peer_extra", theirs->bytes - result_bytes);
    ReportOutcome("graft", ours, entries);
    ReportOutcome(vendor, theirs, entries);
    ReportOutcome("stock", stock, entries);
    for (int k = 0; k < bench.host_peer_count; k++) ReportOutcome(bench.host_peers[k]->name, &outcomes[HOST_PEERS + k][phase], entries);
    ReportEndRow();
    means->seconds[phase].logarithms += log(ours->timing.seconds);
    means->seconds[phase].count++;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Destroys the product. */
static PetscErrorCode RunProduct(const char name[], Product *product, Means *means)
{
  const Outcome absent = {.timing.seconds = NAN, .entries = NAN, .bytes = NAN};
  Outcome       outcomes[CONTENDERS][PHASE_COUNT];
  PetscMPIInt   ranks;

  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
  for (int k = 0; k < CONTENDERS; k++) outcomes[k][PHASE_FIRST] = outcomes[k][PHASE_REUSE] = absent;
  PetscCall(ProductByPetsc(product, MATGRAFT, outcomes[GRAFT]));
  if (bench.vendor) PetscCall(ProductByVendor(product, outcomes[VENDOR]));
  /* On several ranks, only a stock product can tell how many entries are right. */
  if (bench.stock || ranks > 1) PetscCall(ProductByPetsc(product, MATAIJ, outcomes[STOCK]));
  for (int k = 0; k < bench.host_peer_count; k++) PetscCall(ProductByHostPeer(product, bench.host_peers[k], outcomes[HOST_PEERS + k]));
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
  for (int k = 0; k < bench.host_peer_count; k++) VendorCall(bench.host_peers[k]->start());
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
  for (int k = 0; k < bench.host_peer_count; k++) bench.host_peers[k]->stop();
  /* The means are those of A A alone. */
  ReportMean("first_seconds", squares.seconds[PHASE_FIRST]);
  ReportMean("first_speedup", squares.speedups[PHASE_FIRST]);
  ReportMean("reuse_seconds", squares.seconds[PHASE_REUSE]);
  ReportMean("reuse_speedup", squares.speedups[PHASE_REUSE]);
  PetscFunctionReturn(PETSC_SUCCESS);
}
