/* Fills matrices and vectors of any type, through PETSc's public calls. */
#include "io/rows.h"

/* If the user has given the object a size, the source must fit it. */
static PetscErrorCode AdoptLayout(GraftRows *rows, PetscLayout layout)
{
  PetscFunctionBegin;
  PetscCall(PetscLayoutGetBlockSize(layout, &rows->blockSize));
  if (layout->n < 0 && layout->N < 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscLayoutSetUp(layout));
  PetscCall(PetscLayoutReference(layout, &rows->layout));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LoadMatrix(Mat A, GraftRows *rows, GraftWorkloadValues values)
{
  PetscLayout rowLayout, columnLayout;
  MatType     type;
  PetscInt    columnBlock;
  PetscBool   assembled;

  PetscFunctionBegin;
  PetscCall(MatGetType(A, &type));
  if (!type) PetscCall(MatSetType(A, MATAIJ));
  PetscCall(MatGetLayouts(A, &rowLayout, &columnLayout));
  PetscCall(AdoptLayout(rows, rowLayout));
  if (GraftIsWorkload(rows->source)) PetscCall(GraftRowsGenerate(rows, values));
  else PetscCall(GraftRowsRead(rows));
  PetscCheck(columnLayout->N < 0 || columnLayout->N == rows->width, rows->comm, PETSC_ERR_ARG_SIZ,
             "%s: has %" PetscInt_FMT " columns, but %" PetscInt_FMT " are needed", rows->source, rows->width, columnLayout->N);
  PetscCall(PetscLayoutGetBlockSize(columnLayout, &columnBlock));
  PetscCheck(rows->width % columnBlock == 0, rows->comm, PETSC_ERR_ARG_SIZ,
             "%s: %" PetscInt_FMT " columns do not make blocks of %" PetscInt_FMT, rows->source, rows->width, columnBlock);

  PetscCall(MatSetSizes(A, rows->layout->n, columnLayout->n, rows->layout->N, rows->width));
  PetscCall(MatSeqAIJSetPreallocationCSR(A, rows->offsets, rows->columns, rows->values));
  PetscCall(MatMPIAIJSetPreallocationCSR(A, rows->offsets, rows->columns, rows->values));
  PetscCall(MatAssembled(A, &assembled));
  PetscCheck(assembled, rows->comm, PETSC_ERR_SUP, "Cannot load into a matrix of type %s: use aij, graft or aijgraft, and convert it",
             type);

  if (rows->traits.symmetric) PetscCall(MatSetOption(A, MAT_SYMMETRIC, PETSC_TRUE));
  if (rows->traits.hermitian) PetscCall(MatSetOption(A, MAT_HERMITIAN, PETSC_TRUE));
  if (rows->traits.definite) PetscCall(MatSetOption(A, MAT_SPD, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftMatLoad - Fills a matrix from a file or a generated workload. Collective.

  A is new, and of an AIJ or Graft type; with no type it becomes AIJ. It takes its sizes from the source unless it has some.
  The source is a Matrix Market or PETSc binary file, either of them perhaps gzipped, or a workload such as "poisson27:128".
  The matrix does not depend on the number of ranks. Bad input gives the same error on all ranks and leaves A ready for another try.
@*/
PetscErrorCode GraftMatLoad(Mat A, const char source[], GraftWorkloadValues values)
{
  GraftRows      rows = {.source = source};
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCheck(A && source, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The matrix and its source must not be NULL");
  PetscCall(PetscObjectGetComm((PetscObject)A, &rows.comm));
  error = LoadMatrix(A, &rows, values);
  PetscCall(GraftRowsDestroy(&rows));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LoadVector(Vec x, GraftRows *rows)
{
  PetscLayout  layout;
  VecType      type;
  PetscScalar *values;

  PetscFunctionBegin;
  PetscCall(VecGetLayout(x, &layout));
  PetscCall(AdoptLayout(rows, layout));
  PetscCall(GraftRowsRead(rows));
  if (layout->N < 0) PetscCall(VecSetSizes(x, rows->layout->n, rows->layout->N));
  PetscCall(VecGetType(x, &type));
  if (!type) PetscCall(VecSetType(x, VECSTANDARD));
  PetscCall(VecGetArrayWrite(x, &values));
  for (PetscInt i = 0; i < rows->layout->n; i++) values[i] = rows->offsets[i] < rows->offsets[i + 1] ? rows->values[rows->offsets[i]] : 0;
  PetscCall(VecRestoreArrayWrite(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecLoad - Fills a vector from a Matrix Market file of one column, or from a PETSc binary file. Collective.

  The vector takes its size from the file unless it has one; with no type it becomes standard. If a binary file holds a matrix and
  then a vector, the vector is read. Bad input gives the same error on all ranks and leaves the vector as it was.
@*/
PetscErrorCode GraftVecLoad(Vec x, const char path[])
{
  GraftRows      rows = {.source = path, .vector = PETSC_TRUE};
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCheck(x && path, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The vector and the path must not be NULL");
  PetscCall(PetscObjectGetComm((PetscObject)x, &rows.comm));
  error = LoadVector(x, &rows);
  PetscCall(GraftRowsDestroy(&rows));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
