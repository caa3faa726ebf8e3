/* What a case computed with stock types, kept by each rank to compare with what Graft computes. */
#include "runner.h"

struct Record {
  Record      *next;
  PetscInt     count;
  PetscScalar *values;
};

static Record **cursor;

void BeginTranscript(Record **list)
{
  cursor = list;
}

void EndTranscript(void)
{
  if (*cursor) Fail(HERE("the case"), "recorded less than with stock types");
}

PetscErrorCode DestroyTranscript(Record **list)
{
  PetscFunctionBeginUser;
  while (*list) {
    Record *record = *list;

    *list = record->next;
    PetscCall(PetscFree(record->values));
    PetscCall(PetscFree(record));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RecordScalarsAt(Place place, PetscInt n, const PetscScalar values[], PetscReal tolerance)
{
  Record *record = *cursor;

  PetscFunctionBeginUser;
  if (setting.stock) {
    PetscCall(PetscNew(&record));
    PetscCall(PetscMalloc1(n, &record->values));
    PetscCall(PetscArraycpy(record->values, values, n));
    record->count = n;
    *cursor       = record;
  } else {
    PetscCheck(record, PETSC_COMM_SELF, PETSC_ERR_PLIB, "The case recorded more than with stock types");
    if (n == record->count) ExpectScalarsAt(place, n, values, record->values, tolerance);
    else Fail(place, "has %" PetscInt_FMT " values, not %" PetscInt_FMT, n, record->count);
  }
  cursor = &record->next;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RecordVecAt(Place place, Vec x, PetscReal tolerance)
{
  const PetscScalar *values;
  PetscInt           n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(x, &n));
  PetscCall(VecGetArrayRead(x, &values));
  PetscCall(RecordScalarsAt(place, n, values, tolerance));
  PetscCall(VecRestoreArrayRead(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ListEntries(Mat A, bool with_zeros, PetscInt *count, PetscScalar *list[])
{
  PetscSegBuffer triples;
  PetscScalar   *triple;
  PetscInt       first, end;

  PetscFunctionBeginUser;
  *count = 0;
  PetscCall(PetscSegBufferCreate(sizeof(PetscScalar), 1024, &triples));
  PetscCall(MatGetOwnershipRange(A, &first, &end));
  for (PetscInt row = first; row < end; row++) {
    const PetscScalar *values;
    const PetscInt    *columns;
    PetscInt           length;

    PetscCall(MatGetRow(A, row, &length, &columns, &values));
    for (PetscInt k = 0; k < length; k++) {
      if (!with_zeros && values[k] == 0) continue;
      PetscCall(PetscSegBufferGet(triples, 3, &triple));
      triple[0] = row;
      triple[1] = columns[k];
      triple[2] = values[k];
      *count += 3;
    }
    PetscCall(MatRestoreRow(A, row, &length, &columns, &values));
  }
  PetscCall(PetscSegBufferExtractAlloc(triples, list));
  PetscCall(PetscSegBufferDestroy(&triples));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The entries alone would not show an outdated copy on the device, or an outdated transpose. */
static PetscErrorCode RecordProducts(Place place, Mat A)
{
  Vec x, y;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(FillOnHost(x, 101));
  PetscCall(MatMult(A, x, y));
  PetscCall(RecordVecAt(place, y, ROUNDING));
  PetscCall(FillOnHost(y, 102));
  PetscCall(MatMultTranspose(A, y, x));
  PetscCall(RecordVecAt(place, x, ROUNDING));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RecordMatAt(Place place, Mat A, bool with_zeros)
{
  PetscBool    resident;
  PetscScalar *list;
  PetscInt     count;
  Mat          readable = A;

  PetscFunctionBeginUser;
  PetscCall(RecordProducts(place, A));
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &resident, MATSEQGRAFT, MATMPIGRAFT, ""));
  if (resident) PetscCall(MatConvert(A, MATAIJ, MAT_INITIAL_MATRIX, &readable));
  PetscCall(ListEntries(readable, with_zeros, &count, &list));
  PetscCall(RecordScalarsAt(place, count, list, ROUNDING));
  PetscCall(PetscFree(list));
  if (resident) PetscCall(MatDestroy(&readable));
  PetscFunctionReturn(PETSC_SUCCESS);
}
