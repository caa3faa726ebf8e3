/* The inside of densegraft: a stock dense matrix whose array is a range of a GraftBuffer. An MPI matrix has a sequential one of ours
   as its local part.

   Nearly all stock code asks for the array with MatDenseGetArray() or its kin, which bring the host copy up to date. host.c wraps the
   operations that do not ask. */
#pragma once

#include <petsc/private/matimpl.h>
#include "mat/core/sparse.h"
#include "mat/dense/dense.h"
#include "sys/buffer.h"

typedef struct {
  PetscErrorCode (*create)(Mat);
  struct _MatOps    ops;
  PetscFunctionList methods;
} GraftStockDense;

/* The halo of a set of rows of a dense matrix, all columns at once. Its `ghosts.values` holds one row after another. */
typedef struct {
  GraftGhosts ghosts;
  GraftHalo   halo;
  PetscInt    width, lda;
} GraftRowExchange;

typedef struct {
  GraftBuffer buffer;
  PetscCount  offset;
} GraftDenseRange;

typedef struct {
  const GraftStockDense *stock;
  bool                   is_mpi;
  GraftDevice            device;   /* until there is a buffer */
  GraftRowExchange       exchange; /* for products with vectors */
  Vec                    column;   /* while it is lent */
  Mat                    submatrix, diagonal_block;
  /* Of a sequential matrix: */
  GraftDenseRange range, unplaced;
  bool            holds_factors; /* stock solves read them without asking, so the host array is held */
} Mat_DenseGraft;

static inline Mat_DenseGraft *GraftDenseState(Mat A)
{
  return A->spptr;
}

/* The local rows, by columns. */
typedef struct {
  PetscScalar *values;
  PetscInt     rows, columns, lda;
} GraftDenseArray;

/* From the first entry to the last. */
static inline PetscCount GraftDenseExtent(GraftDenseArray a)
{
  return a.rows > 0 && a.columns > 0 ? (PetscCount)a.lda * (a.columns - 1) + a.rows : 0;
}

static inline GraftDenseArray GraftDenseColumns(GraftDenseArray a, PetscInt first, PetscInt count)
{
  return (GraftDenseArray){a.values && count > 0 ? a.values + (size_t)first * (size_t)a.lda : NULL, a.rows, count, a.lda};
}

/* type.c */
PetscErrorCode GraftIsAnyDense(Mat, PetscBool *);
/* The sequential matrix that has the entries of one of ours. */
PetscErrorCode GraftDenseLocal(Mat, Mat *);
/* Gives a matrix that has sizes the type and device of one of ours. */
PetscErrorCode GraftDenseSetTypeLike(Mat, Mat model);
/* Makes one of ours stock, in place. */
PetscErrorCode GraftDenseRevert(Mat);
/* Composes a method in the place of the stock one, or puts that one back. */
PetscErrorCode GraftDenseOverride(Mat, const char name[], void (*method)(void), bool present);

#define GraftDenseSetMethod(A, name, method, present) GraftDenseOverride(A, name "_C", (void (*)(void))(method), present)
#define GraftDenseSetOp(A, slot, function, present)   ((A)->ops->slot = (present) ? (function) : GraftDenseState(A)->stock->ops.slot)
#define GraftDenseFindStock(A, name, method)          PetscFunctionListFind(GraftDenseState(A)->stock->methods, name "_C", method)

/* storage.c, for sequential matrices. The first two move the entries from the stock structure to a buffer, and back. */
PetscErrorCode GraftDenseTakeArray(Mat);
PetscErrorCode GraftDenseReturnArray(Mat);
/* Shows a range, with a reference of its own. */
PetscErrorCode GraftDenseShow(Mat, GraftDenseRange, PetscInt lda);
PetscErrorCode GraftDenseHoldFactors(Mat);
PetscErrorCode GraftDenseReleaseFactors(Mat);

/* access.c. The shape of any dense matrix, without values. */
PetscErrorCode GraftDenseDescribe(Mat, GraftDenseArray *);
PetscErrorCode GraftDenseCheckNotLent(Mat);
/* Tells PETSc that the entries of one of ours have changed, and so those of its local part. */
PetscErrorCode GraftDenseNoteWrite(Mat);
/* For sequential matrices of ours. Stock code may use the array without asking until it is closed. */
PetscErrorCode GraftDenseOpenOnHost(Mat, GraftAccess, PetscScalar **);
PetscErrorCode GraftDenseCloseOnHost(Mat, GraftAccess);
/* Lends the local rows of any dense matrix to a scope; one that is not on its device is copied in and out. */
PetscErrorCode GraftDenseOpen(GraftScope *, Mat, GraftAccess, GraftDenseArray *);

/* exchange.c. Collective. Makes the exchange serve some ghosts, or all rows of other ranks if this one `needs` any, of an array. */
PetscErrorCode GraftRowExchangeUpdate(GraftRowExchange *, GraftGhosts, GraftDenseArray);
PetscErrorCode GraftRowExchangeUpdateForAll(GraftRowExchange *, GraftDevice, PetscLayout, bool needs, GraftDenseArray);
PetscErrorCode GraftRowExchangeDestroy(GraftRowExchange *);

/* multiply.c. Collective. C = op(A) B or A B^T, for AB, AtB and ABt. `exchanged` is the layout of the rows of B, or for AtB of C. */
typedef struct {
  GraftDevice     device;
  MatProductType  type;
  PetscLayout     exchanged;
  GraftDenseArray a, b, c;
  bool            conjugate; /* A, in AtB with one column */
  bool            add;       /* to C */
} GraftDenseProduct;

PetscErrorCode GraftDenseMultiply(const GraftDenseProduct *, GraftRowExchange *);

/* sparse.c. Collective. C = A B or A^T B for a sparse A. */
typedef struct {
  GraftDevice           device;
  PetscInt64            patterns[2];
  struct GraftSpmmPlan *plans[2];
} GraftSpmmPlans;

PetscErrorCode GraftSparseMultiplyDense(GraftSparse, bool transpose, GraftDenseArray b, GraftDenseArray c, GraftSpmmPlans *,
                                        GraftRowExchange *);
void           GraftSpmmPlansDestroy(GraftSpmmPlans *);

/* product.c. Gives the result of a product its type and sizes, unless it is a dense matrix that has them. */
PetscErrorCode GraftDenseSetUpResult(Mat, PetscLayout rows, PetscLayout columns);
/* triple.c */
PetscErrorCode MatProductSymbolic_DenseTriple(Mat);

/* Each file puts its own operations in place, or the stock ones back. */
PetscErrorCode GraftDenseSetStorageOps(Mat, bool present);
PetscErrorCode GraftDenseSetAccessOps(Mat, bool present);
PetscErrorCode GraftDenseSetViewOps(Mat, bool present);
PetscErrorCode GraftDenseSetHostOps(Mat, bool present);
void           GraftDenseSetAlgebraOps(Mat, bool present);
void           GraftDenseSetMultiplyOps(Mat, bool present);

/* The first member of a stock sequential matrix is its array, in every version. */
static inline PetscScalar **GraftDenseStockArray(Mat A)
{
  return (PetscScalar **)A->data;
}
