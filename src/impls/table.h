/* What a device provides: typed tables of operations on raw arrays. Every slot is required, unless its comment says otherwise.

   Arrays are in the device's memory unless a comment says otherwise. Work is queued in order on the current stream; a slot waits,
   for that stream, only when it returns a value to the host. Every count may be zero, and an array of no entries may be NULL.
   The bits of a result depend on the input alone: not on timing, alignment or the number of threads. */
#pragma once

#include "impls/operations.h"

#if defined(__cplusplus)
extern "C" {
#endif

typedef enum { GRAFT_OK, GRAFT_OUT_OF_MEMORY, GRAFT_FAILED } GraftStatus;

/* Returns a failure to the caller. */
#define GraftTry(...) \
  do { \
    const GraftStatus status_ = __VA_ARGS__; \
    if (status_ != GRAFT_OK) return status_; \
  } while (0)

/* This process's share of its node. */
typedef struct {
  int rank;    /* among the ranks on the node; it picks the card */
  int threads; /* host threads that it can run without oversubscribing cores */
} GraftShare;

/* Stream 0 is the main one, and the others are side streams. Work on two streams runs in any order, or at once, unless an event orders
   it. The main stream is current between operations: code that selects another selects it again before it returns, also after a failure.

   Every slot works on any stream. Allocating and releasing count as writes to the memory on the current stream: another stream may use
   new memory only after following an event recorded since, and the stream that releases must have followed all uses on others. */
enum { GRAFT_MAIN_STREAM, GRAFT_STREAMS = 9 };

/* A place in the work of one stream. It may be NULL on a device that queues nothing. */
typedef struct GraftOpaqueEvent *GraftStreamEvent;

typedef struct {
  /* Whether the device can be used; `detail` names the hardware, or says why not. Creates no context. */
  bool (*probe)(char detail[], size_t size);
  /* Comes before any slot below. After stop(), which frees what the device kept for itself, it may start again. */
  GraftStatus (*start)(GraftShare share);
  void (*stop)(void);
  /* The cause of the latest failure, in a line. For exhausted memory it gives the bytes asked for. */
  const char *(*last_error)(void);

  /* Zero bytes give NULL. Memory may be released while queued work still uses it, and releasing NULL does nothing. */
  GraftStatus (*allocate)(size_t bytes, void **memory);
  void (*release)(void *memory);
  /* Host memory that kernels can address. Releasing it waits for all streams. */
  GraftStatus (*allocate_pinned)(size_t bytes, void **memory);
  void (*release_pinned)(void *memory);
  /* On a GPU, device memory that other processes can map, as MPI may need and a pool's is not. Releasing it waits for all streams. */
  GraftStatus (*allocate_exported)(size_t bytes, void **memory);
  void (*release_exported)(void *memory);
  /* The bytes held through allocate(), now and at most. */
  void (*memory_in_use)(size_t *now, size_t *peak);
  /* Makes the peak what is held now. */
  void (*reset_peak)(void);
  /* Whether a pointer from anywhere, also from the user's own allocator, is in the device's memory. */
  bool (*is_device_memory)(const void *pointer);

  /* For any host memory, which is no longer needed, or holds the data, on return. */
  GraftStatus (*upload)(void *to, const void *from, size_t bytes);
  GraftStatus (*download)(void *to, const void *from, size_t bytes);
  /* Queued. Either side may be pinned memory. */
  GraftStatus (*copy)(void *to, const void *from, size_t bytes);
  GraftStatus (*set_bytes)(void *to, int value, size_t bytes);

  /* wait_for_mark() waits for the work queued before the latest mark(), on its stream, and wait() for all work on all streams. */
  GraftStatus (*mark)(void);
  GraftStatus (*wait_for_mark)(void);
  GraftStatus (*wait)(void);
  /* The vendor's handle of the current stream, or NULL. */
  void *(*stream)(void);

  /* Makes a stream current, and orders nothing. It can fail only at the first use of a side stream, and then changes nothing. */
  GraftStatus (*use_stream)(int stream);
  /* An event that was never recorded has been reached. One may be recorded again or destroyed at any time, which does not affect the
     streams that already follow it. Destroying NULL does nothing. */
  GraftStatus (*create_event)(GraftStreamEvent *event);
  void (*destroy_event)(GraftStreamEvent event);
  /* Puts the event after the work queued so far on the current stream. */
  GraftStatus (*record_event)(GraftStreamEvent event);
  /* Later work on the current stream starts once the event is reached. The host does not wait. */
  GraftStatus (*follow_event)(GraftStreamEvent event);
  /* The host waits until the event is reached. Work that it has seen finish needs no following. */
  GraftStatus (*wait_for_event)(GraftStreamEvent event);
} GraftRuntimeOps;

/* The output of a map may be one of its inputs. Inputs past GraftMapInputs() are not read. */
typedef struct {
  GraftNumber a, b, c;
  const void *x, *y, *z;
} GraftMapOperands;

/* There is one table of vector operations, and one of index operations, for each GraftScalarType: the type of the arrays. A factor is
   rounded to that type. On a GPU, complex numbers are aligned to 8 bytes in either precision.

   Results, lists of vectors and lists of factors are on the host. Their numbers are real or complex as the arrays' are, but always in
   double precision, in which reductions also work. */
typedef struct {
  GraftStatus (*map)(GraftMap map, size_t n, const GraftMapOperands *operands, void *w);
  GraftStatus (*swap)(size_t n, void *x, void *y);
  /* y += a[0] x[0] + ... + a[count - 1] x[count - 1] */
  GraftStatus (*maxpy)(size_t n, int count, const void *a, const void *const x[], void *y);
  /* x += a p, then p = b p + c r: the step of conjugate gradients. The arrays are distinct. */
  GraftStatus (*advance)(size_t n, GraftNumber a, GraftNumber b, GraftNumber c, const void *r, void *p, void *x);
  GraftStatus (*reduce)(GraftReduction reduction, size_t n, double a, const void *x, const void *y, void *result);
  /* results[j] = the sum of x y[j], with y[j] conjugated if asked */
  GraftStatus (*mdot)(bool conjugate, size_t n, const void *x, int count, const void *const y[], void *results);
  /* y += a x, then the sum of y conj(w); w may be x or y */
  GraftStatus (*axpy_dot)(size_t n, GraftNumber a, const void *x, void *y, const void *w, void *result);
  GraftStatus (*search)(GraftSearch search, size_t n, const void *x, GraftFound *found);
} GraftVectorOps;

/* Entries of a list, grouped by where they go. Group g holds members[starts[g]] to members[starts[g + 1] - 1], ascending. */
typedef struct {
  GraftInt  count;
  GraftInt *starts;
  GraftInt *members;
} GraftGroups;

/* A list of values in two pieces: entry k is head[k] if k < split, and otherwise tail[k - split]. */
typedef struct {
  const void *head, *tail;
  GraftInt    split;
} GraftValues;

typedef enum {
  GRAFT_COMBINE_SUM, /* out = the sum of the group, taken in order */
  GRAFT_COMBINE_ADD, /* out += a times that sum */
  GRAFT_COMBINE_LAST /* out = the last of the group */
} GraftCombine;

typedef struct {
  /* y[k] = x[index[k]], skipping negative indices */
  GraftStatus (*gather)(GraftInt n, const GraftInt *index, const void *x, void *y);
  /* y[index[k]] = x[k], or += if asked, skipping negative indices; the others are distinct */
  GraftStatus (*scatter)(GraftInt n, const GraftInt *index, bool add, const void *x, void *y);
  /* index[k] = map[index[k]] */
  GraftStatus (*renumber)(GraftInt n, const GraftInt *map, GraftInt *index);
  /* Group g goes to out[targets[g]], or to out[g] without targets. */
  GraftStatus (*combine)(GraftCombine how, const GraftGroups *groups, GraftNumber a, const GraftValues *values, const GraftInt *targets,
                         void *out);
} GraftIndexOps;

/* How a factor enters a dense product. The values are bit flags, and conjugating real numbers does nothing. */
typedef enum { GRAFT_GEMM_PLAIN, GRAFT_GEMM_TRANSPOSE, GRAFT_GEMM_CONJUGATE, GRAFT_GEMM_ADJOINT } GraftGemmForm;

/* C = alpha form_a(A) form_b(B) + beta C, where C is m by n and form_a(A) is m by k. Entry (i, j) of A as stored is a[i + j lda].

   A leading dimension is at least the number of rows stored. A call fails if it is not, or if one or a size exceeds INT32_MAX.
   With beta = 0, C is not read. With alpha = 0 or k = 0, A and B are not read. C overlaps neither. */
typedef struct {
  GraftGemmForm form_a, form_b;
  size_t        m, n, k;
  size_t        lda, ldb, ldc;
  GraftNumber   alpha, beta;
} GraftGemm;

/* There is one table for each GraftScalarType, and it sums in that type. The same call gives the same bits on every run and stream,
   but rounding may depend on the leading dimensions, on alignment and on the size of the batch. No slot waits. */
typedef struct {
  /* With n = 1 it is the product of a matrix and a vector, and as fast as that. */
  GraftStatus (*gemm)(const GraftGemm *gemm, const void *a, const void *b, void *c);
  /* The lists are on the host, and no longer needed on return. Factors may repeat, but no C overlaps another matrix of the batch. */
  GraftStatus (*gemm_batch)(const GraftGemm *gemm, size_t count, const void *const a[], const void *const b[], void *const c[]);
  /* Says in a line what computes the products, for -info. */
  const char *(*describe)(void);
} GraftDenseOps;

/* Compressed rows. The columns of a row ascend and do not repeat. `starts` always has rows + 1 entries. */
typedef struct {
  GraftInt     rows, columns, entries;
  GraftInt    *starts;
  GraftInt    *indices;
  GraftScalar *values;
} GraftCsr;

/* Coordinates in any order, with repeats. Those with a negative row, or a column outside [first_column, first_column + the
   matrix's columns), are left out. Without rows, all are in row 0. */
typedef struct {
  GraftInt        count;
  const GraftInt *rows, *columns;
  GraftInt        first_column;
} GraftCoordinates;

/* Each row of `whole` is that of `left` and then that of `right`; either may have fewer rows. The columns must come out ascending. */
typedef struct {
  GraftCsr        left, right, whole;
  const GraftInt *left_columns; /* optional: their new numbers */
  GraftInt        first_right_column;
  bool            with_pattern; /* or else only values are written */
} GraftJoin;

/* What a device keeps to multiply by one pattern. */
typedef struct GraftSpmvPlan GraftSpmvPlan;

typedef struct {
  /* Given the rows and columns of `a`, sets its entries and allocates its starts and indices, and the arrays of `groups`:
     group e holds the coordinates that fall on entry e. On failure nothing stays allocated. */
  GraftStatus (*compress)(const GraftCoordinates *coordinates, GraftCsr *a, GraftGroups *groups);
  /* Writes the starts and indices of the transpose `t`. order[e] = the entry of `a` that is entry e of `t` */
  GraftStatus (*transpose)(const GraftCsr *a, const GraftCsr *t, GraftInt *order);
  /* rows[e] = the row of entry e */
  GraftStatus (*expand_rows)(const GraftCsr *a, GraftInt *rows);
  /* positions[r] = the entry at (r, r), or -1. `missing`, on the host and optional, counts those with r < columns that lack one. */
  GraftStatus (*find_diagonal)(const GraftCsr *a, GraftInt *positions, GraftInt *missing);
  /* a[r][c] = a[r][c] left[r] right[c]; either may be NULL */
  GraftStatus (*scale)(const GraftCsr *a, const GraftScalar *left, const GraftScalar *right);
  /* a[r][c] = 0 where row_mask[r] or column_mask[c] is not zero; either may be NULL */
  GraftStatus (*clear)(const GraftCsr *a, const GraftScalar *row_mask, const GraftScalar *column_mask);
  /* sums[r] += the sum of |a[r][c]| */
  GraftStatus (*add_row_norms)(const GraftCsr *a, GraftScalar *sums);
  GraftStatus (*join)(const GraftJoin *job);
  /* Replaces the lengths of n rows by their n + 1 starts. The total is on the host. */
  GraftStatus (*sum_lengths)(GraftInt n, GraftInt *starts, GraftInt *total);

  /* Unless it is to be lean, a plan may come to hold a copy of the matrix. */
  GraftStatus (*create_plan)(const GraftCsr *a, bool lean, GraftSpmvPlan **plan);
  void (*destroy_plan)(GraftSpmvPlan *plan);
  /* z = A x + y. y may be z, or NULL for zero. `version` differs from the last call's whenever the values do. */
  GraftStatus (*multiply)(GraftSpmvPlan *plan, const GraftCsr *a, int64_t version, const GraftScalar *x, const GraftScalar *y,
                          GraftScalar *z);
} GraftSparseOps;

/* Where a hash table looks next when a slot is taken. */
typedef enum { GRAFT_PROBE_LINEAR, GRAFT_PROBE_QUADRATIC, GRAFT_PROBE_DOUBLE } GraftProbing;

/* How the rows of a product get their room. */
typedef enum {
  GRAFT_COUNT_EXACT,   /* one pass counts the columns of each row, and a second writes them */
  GRAFT_COUNT_BOUND,   /* one pass writes them into work space with room for every product, which is then compacted */
  GRAFT_COUNT_ESTIMATE /* the same with room estimated from a sample of rows; a row that finds too little is done again */
} GraftCounting;

/* None of these changes a bit of the result. */
typedef struct {
  GraftProbing  probing;
  GraftCounting counting;
  /* A cap on the memory held at any time beside the matrices, or SIZE_MAX. Rows for which it leaves no room are counted exactly.
     If even that does not fit, the error gives the bytes needed. */
  size_t work_bytes;
  size_t listed_terms; /* up to this many, a GPU may keep a list of the terms that each entry sums */
} GraftProductOptions;

enum { GRAFT_LISTED_TERMS = 1 << 23 }; /* the default */

typedef struct {
  int64_t entries;  /* of the result */
  int64_t products; /* of two scalars */
} GraftProductSize;

/* What a device keeps to compute the values of one product. */
typedef struct GraftProductPlan GraftProductPlan;

/* C = A B. Each entry sums its products in the order of A's row. Entries that cancel stay. */
typedef struct {
  /* Sets the sizes of C and allocates its starts and indices; reads no values. On failure nothing stays allocated, and neither does
     it if size->entries exceeds GRAFT_INT_MAX, which is for the caller to report. */
  GraftStatus (*symbolic)(const GraftCsr *a, const GraftCsr *b, const GraftProductOptions *options, GraftCsr *c, GraftProductSize *size,
                          GraftProductPlan **plan);
  /* Overwrites the values of C, given matrices with the plan's patterns. It neither allocates nor waits. */
  GraftStatus (*numeric)(GraftProductPlan *plan, const GraftCsr *a, const GraftCsr *b, const GraftCsr *c);
  void (*destroy_plan)(GraftProductPlan *plan);
} GraftProductOps;

typedef struct {
  bool host_memory;  /* its memory is the host's, so host arrays serve in place */
  bool poison_stale; /* a test device: outdated copies of an array are to be filled with NaN */

  const GraftRuntimeOps *runtime;
  const GraftVectorOps  *vector, *vector_of[GRAFT_SCALAR_TYPES]; /* for PetscScalar, and for each GraftScalarType */
  const GraftIndexOps   *index, *index_of[GRAFT_SCALAR_TYPES];
  const GraftDenseOps   *dense, *dense_of[GRAFT_SCALAR_TYPES];
  const GraftSparseOps  *sparse;
  const GraftProductOps *product;

  const struct GraftMultigridOps *multigrid;                      /* see impls/multigrid */
  const struct GraftCGOps        *cg;                             /* see impls/cg.h */
  const struct GraftBatchOps     *batch_of[GRAFT_SCALAR_TYPES];   /* see impls/batch_ops.h */
  const struct GraftSweepOps     *sweep;                          /* see impls/sweep_ops.h; NULL with host memory */
  const struct GraftPermuteOps   *permute_of[GRAFT_SCALAR_TYPES]; /* see impls/permutation.h */

  /* For lattices; see impls/lattice. */
  const struct GraftDiracOps  *dirac;
  const struct GraftFieldOps  *field;
  const struct GraftGaugeOps  *gauge;
  const struct GraftUpdateOps *update;

  const struct GraftFermionOps *fermion; /* impls/lattice/fermion_ops.h */
  const struct GraftSpmmOps    *spmm;    /* impls/spmm.h */
} GraftDeviceOps;

/* The cpu device is part of the library. Any other is a module, lib/graft/NAME.so, that exports only GraftDeviceModule(). */
const GraftDeviceOps                                        *GraftDeviceCPU(void);
__attribute__((visibility("default"))) const GraftDeviceOps *GraftDeviceModule(void);

#if defined(__cplusplus)
}
#endif
