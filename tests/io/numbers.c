/* Numbers must be read as strtod() reads them, and written so that strtod() gets the same bits back. */
#include <locale.h>
#include <math.h>
#include <stdint.h>
#include "support.h"

enum { COUNT = 200000, LENGTH = 64 };

static const char *const awkward[] = {"0",
                                      "-0.0",
                                      "1e23",
                                      "9007199254740993",
                                      "9007199254740992.5",
                                      "0.1",
                                      "4.9e-324",
                                      "2e-324",
                                      "2.2250738585072011e-308",
                                      "1.7976931348623157e308",
                                      "18446744073709551617",
                                      "0.000000000000000000000000000000001",
                                      "1e-400",
                                      "0e99999999999",
                                      "inf",
                                      "-Infinity",
                                      "nan",
                                      "1.00000000000000011102230246251565404236316680908203126"};

static uint64_t Draw(uint64_t *state)
{
  *state ^= *state << 13;
  *state ^= *state >> 7;
  *state ^= *state << 17;
  return *state;
}

/* A third are any double at all. A third lie as near midway between two doubles as 19 digits can, where rounding twice goes wrong. */
static void Spell(int k, char text[LENGTH])
{
  uint64_t       state = 0x9e3779b97f4a7c15 * (uint64_t)(k + 1);
  const uint64_t bits  = Draw(&state);
  const double   usual = ldexp((double)(int64_t)bits, (int)(Draw(&state) % 160) - 140);
  double         any;

  memcpy(&any, &bits, sizeof(any));
  if ((size_t)k < PETSC_STATIC_ARRAY_LENGTH(awkward)) (void)snprintf(text, LENGTH, "%s", awkward[k]);
  else if (k % 3 == 0 && isfinite(any)) (void)snprintf(text, LENGTH, "%.17g", any);
  else if (k % 3 == 1) (void)snprintf(text, LENGTH, "%.18Le", ((long double)usual + nextafter(usual, 0)) / 2);
  else (void)snprintf(text, LENGTH, "%.*g", 1 + (int)(Draw(&state) % 22), usual);
}

static PetscErrorCode ExpectValue(int k, double value, const char stage[])
{
  char      text[LENGTH];
  double    wanted;
  PetscBool same;

  PetscFunctionBegin;
  Spell(k, text);
  wanted = strtod(text, NULL);
  PetscCall(PetscMemcmp(&value, &wanted, sizeof(value), &same));
  Expect(same, "%s was %s as %a, not %a", text, stage, value, wanted);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteSpellings(const char path[])
{
  char *text, *end;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1((size_t)(COUNT + 1) * LENGTH, &text));
  end = text + snprintf(text, LENGTH, "%%%%MatrixMarket matrix array real general\n%d 1\n", COUNT);
  for (int k = 0; k < COUNT && IsFirstRank(); k++) {
    Spell(k, end);
    end = stpcpy(end + strlen(end), "\n");
  }
  PetscCall(WriteText(path, text));
  PetscCall(PetscFree(text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSaved(const char path[])
{
  char  line[2 * LENGTH];
  FILE *file;
  int   k;

  PetscFunctionBegin;
  PetscCall(PetscFOpen(PETSC_COMM_SELF, path, "r", &file));
  for (k = -2; fgets(line, sizeof(line), file); k++) {
    if (k >= 0) PetscCall(ExpectValue(k, strtod(line, NULL), "written"));
  }
  PetscCall(PetscFClose(PETSC_COMM_SELF, file));
  Expect(k == COUNT, "%d numbers were written, not %d", k, COUNT);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestNumbers(void)
{
  const PetscScalar *values;
  PetscInt           first, end;
  Vec                x;

  PetscFunctionBegin;
  PetscCall(WriteSpellings("x.mtx"));
  PetscCall(VecCreate(PETSC_COMM_WORLD, &x));
  (void)setlocale(LC_NUMERIC, "de_DE.UTF-8"); /* where it is installed, the C library now wants decimal commas */
  PetscCall(GraftVecLoad(x, "x.mtx"));
  PetscCall(GraftVecSave(x, "y.mtx"));
  (void)setlocale(LC_NUMERIC, "C");

  PetscCall(VecGetOwnershipRange(x, &first, &end));
  PetscCall(VecGetArrayRead(x, &values));
  for (PetscInt i = first; i < end; i++) PetscCall(ExpectValue((int)i, PetscRealPart(values[i - first]), "read"));
  PetscCall(VecRestoreArrayRead(x, &values));
  PetscCall(VecDestroy(&x));
  if (IsFirstRank()) PetscCall(CheckSaved("y.mtx"));
  PetscFunctionReturn(PETSC_SUCCESS);
}
