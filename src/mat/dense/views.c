/* Columns, submatrices and the diagonal block. Each shows a range of the matrix's buffer, so nothing is copied. */
#include "mat/dense/impl.h"
#include "sys/cleanup.h"
#include "vec/vec.h"

/* The range that starts at a local row and a column. One of no entries may start anywhere. */
static PetscErrorCode RangeAt(Mat A, PetscInt row, PetscInt column, bool is_empty, GraftDenseRange *range, PetscInt *lda)
{
  Mat local;

  PetscFunctionBegin;
  PetscCall(GraftDenseLocal(A, &local));
  PetscCall(MatDenseGetLDA(local, lda));
  *range = GraftDenseState(local)->range;
  PetscCheck(range->buffer, PETSC_COMM_SELF, PETSC_ERR_ORDER, "The matrix has no array yet: call MatSetUp() first");
  if (!is_empty) range->offset += (PetscCount)*lda * column + row;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseGetColumnVec_DenseGraft(Mat A, PetscInt column, Vec *v)
{
  GraftDenseRange range = {0};
  PetscInt        lda   = 0;

  PetscFunctionBegin;
  PetscCall(GraftDenseCheckNotLent(A));
  PetscCall(RangeAt(A, 0, column, A->rmap->n == 0, &range, &lda));
  PetscCall(GraftVecCreateOnBuffer(A->rmap, range.buffer, range.offset, v));
  PetscCall(PetscObjectStateIncrease((PetscObject)*v)); /* a new vector may be known to hold zeros */
  GraftDenseState(A)->column = *v;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseGetColumnVecRead_DenseGraft(Mat A, PetscInt column, Vec *v)
{
  PetscFunctionBegin;
  PetscCall(MatDenseGetColumnVec_DenseGraft(A, column, v));
  PetscCall(VecLockReadPush(*v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RestoreColumn(Mat A, GraftAccess access, Vec *v)
{
  Mat_DenseGraft *state = GraftDenseState(A);

  PetscFunctionBegin;
  PetscCheck(state->column, PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call MatDenseGetColumnVec() first");
  PetscCall(access == GRAFT_READ ? VecLockReadPop(state->column) : GraftDenseNoteWrite(A));
  PetscCall(VecDestroy(&state->column));
  if (v) *v = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseRestoreColumnVec_DenseGraft(Mat A, PETSC_UNUSED PetscInt column, Vec *v)
{
  return RestoreColumn(A, GRAFT_UPDATE, v);
}

static PetscErrorCode MatDenseRestoreColumnVecRead_DenseGraft(Mat A, PETSC_UNUSED PetscInt column, Vec *v)
{
  return RestoreColumn(A, GRAFT_READ, v);
}

static PetscInt CountOwned(PetscLayout layout, PetscInt first, PetscInt end)
{
  return PetscMax(PetscMin(end, layout->rend) - PetscMax(first, layout->rstart), 0);
}

static PetscErrorCode MatDenseGetSubMatrix_DenseGraft(Mat A, PetscInt first_row, PetscInt end_row, PetscInt first_column,
                                                      PetscInt end_column, Mat *sub)
{
  const PetscInt  first = PetscMax(first_row, A->rmap->rstart), rows = CountOwned(A->rmap, first_row, end_row);
  const PetscInt  columns = GRAFT_SUBMATRIX_KEEPS_COLUMNS ? CountOwned(A->cmap, first_column, end_column) : PETSC_DECIDE;
  GraftDenseRange range   = {0};
  PetscInt        lda     = 0;
  GraftAutoMat    view    = NULL;
  Mat             local;

  PetscFunctionBegin;
  PetscCall(GraftDenseCheckNotLent(A));
  PetscCall(RangeAt(A, first - A->rmap->rstart, first_column, rows == 0 || first_column == end_column, &range, &lda));
  PetscCall(MatCreate(PetscObjectComm((PetscObject)A), &view));
  PetscCall(MatSetSizes(view, rows, columns, end_row - first_row, end_column - first_column));
  PetscCall(GraftDenseSetTypeLike(view, A));
  PetscCall(MatSetUp(view));
  PetscCall(GraftDenseLocal(view, &local));
  PetscCall(GraftDenseShow(local, range, lda));
  *sub = GraftDenseState(A)->submatrix = GraftTake(&view);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatDenseRestoreSubMatrix_DenseGraft(Mat A, Mat *sub)
{
  Mat_DenseGraft *state = GraftDenseState(A);

  PetscFunctionBegin;
  PetscCheck(state->submatrix && *sub == state->submatrix, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "The matrix did not come from MatDenseGetSubMatrix()");
  PetscCall(MatDestroy(&state->submatrix));
  PetscCall(GraftDenseNoteWrite(A));
  *sub = NULL;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatGetDiagonalBlock_DenseGraft(Mat A, Mat *block)
{
  Mat_DenseGraft *state = GraftDenseState(A);
  const PetscInt  rows = A->rmap->n, columns = A->cmap->n;
  GraftDenseRange range = {0};
  PetscInt        lda   = 0;
  Mat             local;

  PetscFunctionBegin;
  PetscCall(RangeAt(A, 0, A->cmap->rstart, rows == 0 || columns == 0, &range, &lda));
  if (!state->diagonal_block) {
    GraftAutoMat view = NULL;

    PetscCall(GraftDenseLocal(A, &local));
    PetscCall(MatCreate(PETSC_COMM_SELF, &view));
    PetscCall(MatSetSizes(view, rows, columns, rows, columns));
    PetscCall(GraftDenseSetTypeLike(view, local));
    state->diagonal_block = GraftTake(&view);
  }
  PetscCall(GraftDenseShow(state->diagonal_block, range, lda));
  *block = state->diagonal_block;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDenseSetViewOps(Mat A, bool present)
{
  PetscFunctionBegin;
  if (GraftDenseState(A)->is_mpi) GraftDenseSetOp(A, getdiagonalblock, MatGetDiagonalBlock_DenseGraft, present);
  PetscCall(GraftDenseSetMethod(A, "MatDenseGetColumnVec", MatDenseGetColumnVec_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseGetColumnVecRead", MatDenseGetColumnVecRead_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseGetColumnVecWrite", MatDenseGetColumnVec_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseRestoreColumnVec", MatDenseRestoreColumnVec_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseRestoreColumnVecRead", MatDenseRestoreColumnVecRead_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseRestoreColumnVecWrite", MatDenseRestoreColumnVec_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseGetSubMatrix", MatDenseGetSubMatrix_DenseGraft, present));
  PetscCall(GraftDenseSetMethod(A, "MatDenseRestoreSubMatrix", MatDenseRestoreSubMatrix_DenseGraft, present));
  PetscFunctionReturn(PETSC_SUCCESS);
}
