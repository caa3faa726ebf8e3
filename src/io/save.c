/* Writes matrices and vectors as Matrix Market. */
#include <graftio.h>
#include "sys/number.h"
#include "sys/output.h"

enum { LINE_LENGTH = 4 * GRAFT_NUMBER_LENGTH };

static const char *const field = PetscDefined(USE_COMPLEX) ? "complex" : "real";

typedef struct {
  Mat        A;
  PetscInt64 entries; /* on all ranks */
} SavedMatrix;

static PetscBool IsFirstRank(PetscObject object)
{
  PetscMPIInt rank = 0;

  (void)MPI_Comm_rank(PetscObjectComm(object), &rank);
  return rank == 0 ? PETSC_TRUE : PETSC_FALSE;
}

static inline char *FormatIndex(char text[], PetscInt index)
{
  text    = GraftFormatCount(text, (uint64_t)index + 1);
  *text++ = ' ';
  return text;
}

/* Adds a value to the line, which is filled up to end, and writes it. */
static inline PetscErrorCode FinishLine(GraftOutput *output, const char line[], char *end, PetscScalar value)
{
  end = GraftFormatReal(end, (double)PetscRealPart(value));
  if (PetscDefined(USE_COMPLEX)) {
    *end++ = ' ';
    end    = GraftFormatReal(end, (double)PetscImaginaryPart(value));
  }
  *end++ = '\n';
  return GraftOutputWrite(output, line, (size_t)(end - line));
}

static PetscErrorCode WriteMatrix(GraftOutput *output, void *context)
{
  const SavedMatrix *saved = context;
  char               line[LINE_LENGTH];
  PetscInt           height, width, first, end;

  PetscFunctionBegin;
  PetscCall(MatGetSize(saved->A, &height, &width));
  PetscCall(MatGetOwnershipRange(saved->A, &first, &end));
  (void)snprintf(line, sizeof(line),
                 "%%%%MatrixMarket matrix coordinate %s general\n%" PetscInt_FMT " %" PetscInt_FMT " %" PetscInt64_FMT "\n", field, height,
                 width, saved->entries);
  if (IsFirstRank((PetscObject)saved->A)) PetscCall(GraftOutputWrite(output, line, strlen(line)));
  for (PetscInt row = first; row < end; row++) {
    char              *afterRow = FormatIndex(line, row);
    const PetscInt    *columns;
    const PetscScalar *values;
    PetscInt           length;

    PetscCall(MatGetRow(saved->A, row, &length, &columns, &values));
    for (PetscInt k = 0; k < length; k++) PetscCall(FinishLine(output, line, FormatIndex(afterRow, columns[k]), values[k]));
    PetscCall(MatRestoreRow(saved->A, row, &length, &columns, &values));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftMatSave - Writes an assembled matrix as a Matrix Market file, gzipped if the name ends in .gz. Collective.

  Every stored entry is written, zeros too, and reads back as the same bits. The file does not depend on the number of ranks.
  If writing fails, all ranks get the error, and a file of that name is left as it was.
@*/
PetscErrorCode GraftMatSave(Mat A, const char path[])
{
  SavedMatrix    saved = {.A = A};
  MatInfo        info;
  PetscBool      assembled, onHost;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCheck(A && path, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The matrix and the path must not be NULL");
  PetscCall(MatAssembled(A, &assembled));
  PetscCheck(assembled, PetscObjectComm((PetscObject)A), PETSC_ERR_ARG_WRONGSTATE, "Cannot save a matrix that is not assembled");
  PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)A, &onHost, MATSEQAIJ, MATMPIAIJ, ""));
  if (!onHost) PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &saved.A));
  PetscCall(MatGetInfo(saved.A, MAT_GLOBAL_SUM, &info));
  saved.entries = (PetscInt64)info.nz_used;
  error         = GraftWriteFile((PetscObject)A, path, WriteMatrix, &saved);
  if (!onHost) PetscCall(MatDestroy(&saved.A));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteVector(GraftOutput *output, void *context)
{
  Vec                x = context;
  char               line[LINE_LENGTH];
  const PetscScalar *values;
  PetscInt           height, length;

  PetscFunctionBegin;
  PetscCall(VecGetSize(x, &height));
  PetscCall(VecGetLocalSize(x, &length));
  (void)snprintf(line, sizeof(line), "%%%%MatrixMarket matrix array %s general\n%" PetscInt_FMT " 1\n", field, height);
  if (IsFirstRank((PetscObject)x)) PetscCall(GraftOutputWrite(output, line, strlen(line)));
  PetscCall(VecGetArrayRead(x, &values));
  for (PetscInt i = 0; i < length; i++) PetscCall(FinishLine(output, line, line, values[i]));
  PetscCall(VecRestoreArrayRead(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftVecSave - Writes a vector as a Matrix Market array of one column, with the guarantees of GraftMatSave(). Collective.
@*/
PetscErrorCode GraftVecSave(Vec x, const char path[])
{
  PetscFunctionBegin;
  PetscCheck(x && path, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "The vector and the path must not be NULL");
  PetscCall(GraftWriteFile((PetscObject)x, path, WriteVector, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}
