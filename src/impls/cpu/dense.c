/* Dense products by BLAS. C is cut into panels whose size depends on the shape alone, and each is one call on one thread. */
#include "impls/cpu/blas.h"
#include "impls/cpu/cpu.h"
#include "impls/gemm.h"

/* Large enough that BLAS spends little on packing the factors again for each. */
enum { PANEL_ROWS = 512, PANEL_COLUMNS = 256, LEAST_PANEL_WORK = 1 << 16 };

typedef struct {
  GraftGemm          gemm;
  const void *const *a, *const *b;
  void *const *c;
  size_t       panel_rows, down, across; /* the rows of a panel, and the panels of one C */
} PanelsJob;

static const char *Letter(GraftGemmForm form)
{
  if (form == GRAFT_GEMM_PLAIN) return "N";
  return form == GRAFT_GEMM_TRANSPOSE ? "T" : "C";
}

static void CallBlas(const GraftGemm *g, const Scalar *a, const Scalar *b, Scalar *c)
{
  const BlasInt m = (BlasInt)g->m, n = (BlasInt)g->n, k = (BlasInt)g->k, one = 1;
  const BlasInt lda = (BlasInt)g->lda, ldb = (BlasInt)g->ldb, ldc = (BlasInt)g->ldc;
  const Scalar  alpha = Narrow(g->alpha), beta = Narrow(g->beta);
  const bool    plain = g->form_a == GRAFT_GEMM_PLAIN;

  if (n == 1 && g->form_b == GRAFT_GEMM_PLAIN)
    BlasGemv(Letter(g->form_a), plain ? &m : &k, plain ? &k : &m, &alpha, a, &lda, b, &one, &beta, c, &one, 1);
  else BlasGemm(Letter(g->form_a), Letter(g->form_b), &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc, 1, 1);
}

static void MultiplyPanels(void *context, size_t first, size_t last)
{
  const PanelsJob *job = context;

  for (size_t panel = first; panel < last; panel++) {
    const size_t row    = panel % job->down * job->panel_rows;
    const size_t column = panel / job->down % job->across * PANEL_COLUMNS;
    const size_t item   = panel / job->down / job->across;
    GraftGemm    g      = job->gemm;

    g.m = GraftSmaller(job->panel_rows, g.m - row);
    g.n = GraftSmaller(PANEL_COLUMNS, g.n - column);
    CallBlas(&g, (const Scalar *)job->a[item] + row * (g.form_a == GRAFT_GEMM_PLAIN ? 1 : g.lda),
             (const Scalar *)job->b[item] + column * (g.form_b == GRAFT_GEMM_PLAIN ? g.ldb : 1),
             (Scalar *)job->c[item] + row + column * g.ldc);
  }
}

/* For the forms that BLAS has, and no size of zero. */
static void Multiply(const GraftGemm *g, size_t count, const void *const a[], const void *const b[], void *const c[])
{
  const size_t rows = PANEL_ROWS * (1 + LEAST_PANEL_WORK / PANEL_ROWS / (g->n * g->k));
  PanelsJob    job  = {*g, a, b, c, rows, GraftDivideUp(g->m, rows), GraftDivideUp(g->n, PANEL_COLUMNS)};

  GraftCpuRunBlas(MultiplyPanels, &job, count * job.down * job.across, count * g->m * g->k * (1 + g->n / 8));
}

typedef struct {
  size_t        rows;
  const Scalar *from;
  size_t        ld_from;
  Scalar       *to;
  size_t        ld_to;
} ConjugateJob;

static void ConjugateColumns(void *context, size_t first, size_t last)
{
  const ConjugateJob *job = context;

  for (size_t j = first; j < last; j++) {
    for (size_t i = 0; i < job->rows; i++) job->to[i + j * job->ld_to] = GraftConjugate(job->from[i + j * job->ld_from]);
  }
}

static void Conjugate(size_t rows, size_t columns, const Scalar *from, size_t ld_from, Scalar *to, size_t ld_to)
{
  GraftCpuRun(ConjugateColumns, &(ConjugateJob){rows, from, ld_from, to, ld_to}, columns, 2 * rows * columns);
}

/* Replaces a factor that is just conjugated with a plain copy. */
static void MakePlain(size_t rows, size_t columns, Scalar *copy, const void **factor, GraftGemmForm *form, size_t *ld)
{
  Conjugate(rows, columns, *factor, *ld, copy, rows);
  *factor = copy;
  *form   = GRAFT_GEMM_PLAIN;
  *ld     = rows;
}

static GraftStatus MultiplyConjugates(const GraftGemm *asked, size_t count, const void *const a[], const void *const b[], void *const c[])
{
  const bool      whole = GraftGemmPrefersConjugate(asked);
  const GraftGemm g     = whole ? GraftGemmConjugated(*asked) : *asked;
  const size_t    of_a  = g.form_a == GRAFT_GEMM_CONJUGATE ? g.m * g.k : 0;
  const size_t    of_b  = g.form_b == GRAFT_GEMM_CONJUGATE ? g.k * g.n : 0;
  Scalar         *copies;

  GraftTry(GraftCpuNew(of_a + of_b, &copies));
  for (size_t item = 0; item < count; item++) {
    const void *left = a[item], *right = b[item];
    GraftGemm   plain = g;

    if (of_a) MakePlain(g.m, g.k, copies, &left, &plain.form_a, &plain.lda);
    if (of_b) MakePlain(g.k, g.n, copies + of_a, &right, &plain.form_b, &plain.ldb);
    if (whole && Narrow(g.beta) != 0) Conjugate(g.m, g.n, c[item], g.ldc, c[item], g.ldc);
    Multiply(&plain, 1, &left, &right, &c[item]);
    if (whole) Conjugate(g.m, g.n, c[item], g.ldc, c[item], g.ldc);
  }
  GraftCpuRelease(copies);
  return GRAFT_OK;
}

/* BLAS libraries differ in what they read and write when there is nothing to sum. */
static void Scale(const GraftGemm *g, Scalar *c)
{
  const Scalar beta = Narrow(g->beta);

  if (beta == 1) return;
  for (size_t j = 0; j < g->n; j++) {
    for (size_t i = 0; i < g->m; i++) c[i + j * g->ldc] = beta == 0 ? 0 : beta * c[i + j * g->ldc];
  }
}

static GraftStatus GemmBatch(const GraftGemm *asked, size_t count, const void *const a[], const void *const b[], void *const c[])
{
  const GraftGemm g = sizeof(Scalar) == sizeof(Real) ? GraftGemmWithoutConjugates(*asked) : *asked;
  char            cause[256];

  if (!GraftGemmIsValid(&g, cause, sizeof(cause))) return GraftCpuFail(GRAFT_FAILED, "%s", cause);
  if (g.m == 0 || g.n == 0) return GRAFT_OK;
  if (g.k == 0 || Narrow(g.alpha) == 0) {
    for (size_t item = 0; item < count; item++) Scale(&g, c[item]);
    return GRAFT_OK;
  }
  if (g.form_a == GRAFT_GEMM_CONJUGATE || g.form_b == GRAFT_GEMM_CONJUGATE) return MultiplyConjugates(&g, count, a, b, c);
  Multiply(&g, count, a, b, c);
  return GRAFT_OK;
}

static GraftStatus Gemm(const GraftGemm *gemm, const void *a, const void *b, void *c)
{
  return GemmBatch(gemm, 1, &a, &b, &c);
}

const GraftDenseOps GRAFT_TYPED(graft_cpu_dense) = {.gemm = Gemm, .gemm_batch = GemmBatch, .describe = GraftDescribeBlas_CPU};
