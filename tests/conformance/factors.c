#include "factors.h"
#include <string.h>

enum { SPARE_SLOTS = 40 };

void AddRow(Problem *problem, PetscInt entries, PetscInt length)
{
  problem->row[problem->rows++] = (Row){entries, length};
  problem->slots                = PetscMax(problem->slots, length + SPARE_SLOTS);
}

/* Most of its entries are sums of two products. A length up to the window's gives a row with a single entry. */
void AddRowOfLength(Problem *problem, PetscInt length)
{
  const PetscInt step = PetscMax(1, problem->window / 2), beyond = PetscMax(0, length - problem->window);

  AddRow(problem, length == 0 ? 0 : 1 + (beyond + step - 1) / step, problem->window + beyond);
}

static PetscInt RowOfA(const void *context, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  const Problem *problem = context;
  const Row      wanted  = problem->row[row % problem->rows];
  const PetscInt first   = RandomBelow(1, row, SPARE_SLOTS);

  for (PetscInt k = 0; columns && k < wanted.entries; k++) {
    columns[k] = first + k * (wanted.length - problem->window) / PetscMax(1, wanted.entries - 1);
    values[k]  = RandomScalar(2, (PetscInt64)row * problem->slots + k);
  }
  return wanted.entries;
}

/* Some values are zero, so that a product of -0 must come out with the same sign by every method. */
static PetscInt RowOfB(const void *context, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  const Problem *problem = context;

  for (PetscInt k = 0; columns && k < problem->window; k++) {
    columns[k] = problem->margin + (row + k) * problem->spacing + RandomBelow(3, row + k, problem->spacing);
    values[k]  = (row + k) % 29 == 0 ? 0 : RandomScalar(4, (PetscInt64)row * problem->window + k);
  }
  return problem->window;
}

/* The options hold for this product alone. */
PetscErrorCode MultiplyFactors(const Factors *factors, const char options[], Mat *C)
{
  PetscOptions database;

  PetscFunctionBeginUser;
  *C = NULL;
  PetscCall(PetscOptionsCreate(&database));
  PetscCall(PetscOptionsInsertString(database, options));
  PetscCall(PetscOptionsPush(database));
  const PetscErrorCode error = MatMatMult(factors->A, factors->B, MAT_INITIAL_MATRIX, PETSC_DEFAULT, C);

  PetscCall(PetscOptionsPop());
  PetscCall(PetscOptionsDestroy(&database));
  if (error) PetscCall(MatDestroy(C));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Checks the default product against stock PETSc's, and that the problem is the one we meant. */
PetscErrorCode RecordDefaultProduct(Factors *factors, PetscInt entries)
{
  MatInfo info;
  Mat     C;

  PetscFunctionBeginUser;
  PetscCall(MultiplyFactors(factors, "", &C));
  PetscCall(ListEntries(C, true, &factors->count, &factors->entries));
  RecordScalars(factors->count, factors->entries);
  PetscCall(MatGetInfo(C, MAT_GLOBAL_SUM, &info));
  ExpectCount((PetscInt)info.nz_used, entries);
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateFactors(const Problem *problem, Factors *factors)
{
  const PetscInt inner = problem->slots - problem->window + 1, copies = problem->repeats + 1;
  PetscInt       entries = 0;

  PetscFunctionBeginUser;
  PetscCall(CreateMatFromRows(copies * problem->rows, inner, RowOfA, problem, &factors->A));
  PetscCall(CreateMatFromRows(inner, problem->margin + problem->slots * problem->spacing, RowOfB, problem, &factors->B));
  for (PetscInt row = 0; row < problem->rows; row++) entries += problem->row[row].entries > 0 ? problem->row[row].length : 0;
  PetscCall(RecordDefaultProduct(factors, copies * entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DestroyFactors(Factors *factors)
{
  PetscFunctionBeginUser;
  PetscCall(MatDestroy(&factors->A));
  PetscCall(MatDestroy(&factors->B));
  PetscCall(PetscFree(factors->entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectDefaultBitsAndDestroy(const Factors *factors, Mat *C)
{
  PetscScalar *entries;
  PetscInt     count;

  PetscFunctionBeginUser;
  PetscCall(ListEntries(*C, true, &count, &entries));
  Expect(count == factors->count && (count == 0 || memcmp((void *)entries, (void *)factors->entries, count * sizeof(*entries)) == 0));
  PetscCall(PetscFree(entries));
  PetscCall(MatDestroy(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}
