/* Stock operations that need help: those that use the array without asking for it, and those that make a matrix of the same type,
   which would be on the default device. */
#include "mat/dense/impl.h"
#include "mat/mat.h"
#include "sys/cleanup.h"

#define STOCK(A) (GraftDenseState(A)->stock->ops)

/* Makes a call while the host array of a sequential matrix is up to date. */
#define CallReadingHostArray(A, ...) \
  do { \
    PetscScalar *array_; \
    PetscCall(GraftDenseOpenOnHost(A, GRAFT_READ, &array_)); \
    const PetscErrorCode error_ = __VA_ARGS__; \
    PetscCall(GraftDenseCloseOnHost(A, GRAFT_READ)); \
    PetscCall(error_); \
  } while (0)

static PetscErrorCode Inherit(Mat from, Mat to)
{
  GraftDevice device = NULL;

  PetscFunctionBegin;
  PetscCall(GraftDenseGetDevice(from, &device));
  if (GraftIsDense(to)) PetscCall(GraftDenseSetDevice(to, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatLUFactor_DenseGraft(Mat A, IS rows, IS columns, const MatFactorInfo *info)
{
  PetscFunctionBegin;
  PetscCall(GraftDenseHoldFactors(A));
  PetscCall(STOCK(A).lufactor(A, rows, columns, info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCholeskyFactor_DenseGraft(Mat A, IS order, const MatFactorInfo *info)
{
  PetscFunctionBegin;
  PetscCall(GraftDenseHoldFactors(A));
  PetscCall(STOCK(A).choleskyfactor(A, order, info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatQRFactor_DenseGraft(Mat A, IS columns, const MatFactorInfo *info)
{
  PetscErrorCode (*factor)(Mat, IS, const MatFactorInfo *);

  PetscFunctionBegin;
  PetscCall(GraftDenseFindStock(A, "MatQRFactor", &factor));
  PetscCall(GraftDenseHoldFactors(A));
  PetscCall(factor(A, columns, info));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSOR_DenseGraft(Mat A, Vec b, PetscReal omega, MatSORType type, PetscReal shift, PetscInt sweeps,
                                        PetscInt local_sweeps, Vec x)
{
  PetscFunctionBegin;
  CallReadingHostArray(A, STOCK(A).sor(A, b, omega, type, shift, sweeps, local_sweeps, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreateSubMatrix_DenseGraft(Mat A, IS rows, IS columns, MatReuse reuse, Mat *sub)
{
  Mat local;

  PetscFunctionBegin;
  PetscCall(GraftDenseLocal(A, &local));
  CallReadingHostArray(local, STOCK(A).createsubmatrix(A, rows, columns, reuse, sub));
  if (reuse == MAT_INITIAL_MATRIX) PetscCall(Inherit(A, *sub));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreateSubMatrices_SeqDenseGraft(Mat A, PetscInt count, const IS rows[], const IS columns[], MatReuse reuse,
                                                         Mat *subs[])
{
  PetscFunctionBegin;
  CallReadingHostArray(A, STOCK(A).createsubmatrices(A, count, rows, columns, reuse, subs));
  for (PetscInt k = 0; k < count && reuse == MAT_INITIAL_MATRIX; k++) PetscCall(Inherit(A, (*subs)[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Stock code writes to the arrays of the submatrices without asking, so they are stock matrices. */
static PetscErrorCode MatCreateSubMatrices_MPIDenseGraft(Mat A, PetscInt count, const IS rows[], const IS columns[], MatReuse reuse,
                                                         Mat *subs[])
{
  GraftAutoMat stock = NULL;

  PetscFunctionBegin;
  for (PetscInt k = 0; k < count && reuse == MAT_REUSE_MATRIX; k++) {
    if (GraftIsDense((*subs)[k])) PetscCall(GraftDenseRevert((*subs)[k]));
  }
  PetscCall(MatConvert(A, MATDENSE, MAT_INITIAL_MATRIX, &stock));
  PetscCall(STOCK(A).createsubmatrices(stock, count, rows, columns, reuse, subs));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* In place, stock code would merge two MPI matrices without regard for our state. */
static PetscErrorCode MatTranspose_DenseGraft(Mat A, MatReuse reuse, Mat *B)
{
  const bool   replaces  = reuse == MAT_INPLACE_MATRIX && GraftDenseState(A)->is_mpi;
  GraftAutoMat transpose = NULL;

  PetscFunctionBegin;
  if (reuse != MAT_INITIAL_MATRIX && !replaces) PetscFunctionReturn(STOCK(A).transpose(A, reuse, B));
  PetscCall(STOCK(A).transpose(A, MAT_INITIAL_MATRIX, &transpose));
  PetscCall(Inherit(A, transpose));
  if (replaces) PetscCall(GraftMatReplace(A, &transpose));
  else *B = GraftTake(&transpose);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Newer versions of PETSc multiply by a range of columns. */
#define DEFINE_RANGE_METHODS(name) \
  static PetscErrorCode name##ColumnRange_DenseGraft(Mat A, Vec x, Vec z, PetscInt first, PetscInt end) \
  { \
    PetscErrorCode (*method)(Mat, Vec, Vec, PetscInt, PetscInt); \
    PetscFunctionBegin; \
    PetscCall(GraftDenseFindStock(A, #name "ColumnRange", &method)); \
    CallReadingHostArray(A, method(A, x, z, first, end)); \
    PetscFunctionReturn(PETSC_SUCCESS); \
  } \
  static PetscErrorCode name##AddColumnRange_DenseGraft(Mat A, Vec x, Vec y, Vec z, PetscInt first, PetscInt end) \
  { \
    PetscErrorCode (*method)(Mat, Vec, Vec, Vec, PetscInt, PetscInt); \
    PetscFunctionBegin; \
    PetscCall(GraftDenseFindStock(A, #name "AddColumnRange", &method)); \
    CallReadingHostArray(A, method(A, x, y, z, first, end)); \
    PetscFunctionReturn(PETSC_SUCCESS); \
  }
DEFINE_RANGE_METHODS(MatMult)
DEFINE_RANGE_METHODS(MatMultHermitianTranspose)

#define SetRangeMethod(A, name, present) GraftDenseSetMethod(A, #name "ColumnRange", name##ColumnRange_DenseGraft, present)

PetscErrorCode GraftDenseSetHostOps(Mat A, bool present)
{
  const bool is_mpi = GraftDenseState(A)->is_mpi;
  void (*has_ranges)(void);

  PetscFunctionBegin;
  GraftDenseSetOp(A, transpose, MatTranspose_DenseGraft, present);
  GraftDenseSetOp(A, createsubmatrix, MatCreateSubMatrix_DenseGraft, present);
  GraftDenseSetOp(A, createsubmatrices, is_mpi ? MatCreateSubMatrices_MPIDenseGraft : MatCreateSubMatrices_SeqDenseGraft, present);
  if (is_mpi) PetscFunctionReturn(PETSC_SUCCESS);
  GraftDenseSetOp(A, lufactor, MatLUFactor_DenseGraft, present);
  GraftDenseSetOp(A, choleskyfactor, MatCholeskyFactor_DenseGraft, present);
  GraftDenseSetOp(A, sor, MatSOR_DenseGraft, present);
  PetscCall(GraftDenseSetMethod(A, "MatQRFactor", MatQRFactor_DenseGraft, present));
  PetscCall(GraftDenseFindStock(A, "MatMultColumnRange", &has_ranges));
  if (!has_ranges) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(SetRangeMethod(A, MatMult, present));
  PetscCall(SetRangeMethod(A, MatMultAdd, present));
  PetscCall(SetRangeMethod(A, MatMultHermitianTranspose, present));
  PetscCall(SetRangeMethod(A, MatMultHermitianTransposeAdd, present));
  PetscFunctionReturn(PETSC_SUCCESS);
}
