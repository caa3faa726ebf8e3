/* Files from the wild, against the C library's reading of them, and the forms in which one matrix may arrive. */
#include <glob.h>
#include "support.h"

static PetscErrorCode ForEach(const char folder[], const char pattern[], PetscErrorCode (*test)(const char path[]))
{
  char   full[PETSC_MAX_PATH_LEN];
  glob_t found;

  PetscFunctionBegin;
  PetscCall(PetscSNPrintf(full, sizeof(full), "%s/%s", folder, pattern));
  Expect(!glob(full, 0, NULL, &found), "No file matches %s", full);
  for (size_t k = 0; k < found.gl_pathc; k++) PetscCall(test(found.gl_pathv[k]));
  globfree(&found);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestSame(const char path[])
{
  const PetscScalar dense[] = {4, -0.5, 0, -0.5, 3, 2, 0, 2, 5};
  Mat               A;

  PetscFunctionBegin;
  PetscCall(Load(path, MATGRAFT, &A));
  PetscCall(ExpectEntries(A, path, 3, 3, 7, dense));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestRefused(const char path[])
{
  return ExpectRefusal(path, strstr(path, "empty.mtx") ? "is empty" : ".mtx: line ");
}

static PetscErrorCode AddEntry(Mat A, const char banner[], char line[])
{
  const PetscInt row = (PetscInt)strtol(line, &line, 10) - 1, column = (PetscInt)strtol(line, &line, 10) - 1;
  PetscScalar    value = strstr(banner, "pattern") ? 1 : strtod(line, &line);

  PetscFunctionBegin;
#if defined(PETSC_USE_COMPLEX)
  if (strstr(banner, "complex")) value += PETSC_i * strtod(line, NULL);
#endif
  PetscCall(MatSetValues(A, 1, &row, 1, &column, &value, ADD_VALUES));
  if (strstr(banner, "skew")) value = -value;
  if (strstr(banner, "hermitian")) value = PetscConj(value);
  if (row != column && !strstr(banner, "general")) PetscCall(MatSetValues(A, 1, &column, 1, &row, &value, ADD_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The plainest reader of a tidy coordinate file. */
static PetscErrorCode ReadPlainly(FILE *file, const char banner[], Mat *A)
{
  const PetscInt usualRow = 160;
  char           line[1024];

  PetscFunctionBegin;
  *A = NULL;
  while (fgets(line, sizeof(line), file)) {
    if (*line == '%' || *line == '\n') continue;
    if (*A) PetscCall(AddEntry(*A, banner, line));
    else {
      char          *next;
      const PetscInt height = (PetscInt)strtol(line, &next, 10), width = (PetscInt)strtol(next, NULL, 10);

      PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, height, width, PetscMin(usualRow, width), NULL, A));
      PetscCall(MatSetOption(*A, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    }
  }
  PetscCall(MatAssemblyBegin(*A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(*A, MAT_FINAL_ASSEMBLY));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestMatrix(const char path[])
{
  char  banner[256];
  FILE *file;
  Mat   A, plain;

  PetscFunctionBegin;
  PetscCall(PetscFOpen(PETSC_COMM_SELF, path, "r", &file));
  Expect(fgets(banner, sizeof(banner), file), "Cannot read %s", path);
  if (!PetscDefined(USE_COMPLEX) && strstr(banner, "complex")) PetscCall(ExpectRefusal(path, "has complex values"));
  else if (strstr(banner, "coordinate")) {
    PetscCall(Load(path, NULL, &A));
    PetscCall(ReadPlainly(file, banner, &plain));
    PetscCall(ExpectSameBits(A, plain, path));
    PetscCall(MatDestroy(&plain));
    PetscCall(MatDestroy(&A));
  }
  PetscCall(PetscFClose(PETSC_COMM_SELF, file));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Both are the 12 x 12 Hermitian matrices of PETSc's own tests, from builds of two kinds, and have a vector after them. */
static PetscErrorCode TestOtherBuild(const char path[])
{
  Mat       A, adjoint;
  Vec       b;
  MatInfo   info;
  PetscBool same;

  PetscFunctionBegin;
  if (!PetscDefined(USE_COMPLEX) && strstr(path, "hpd-complex")) {
    PetscCall(ExpectRefusal(path, "has complex values"));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  PetscCall(Load(path, NULL, &A));
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  PetscCall(MatHermitianTranspose(A, MAT_INITIAL_MATRIX, &adjoint));
  PetscCall(MatEqual(A, adjoint, &same));
  Expect(same && info.nz_used == 46, "%s should be Hermitian, with 46 entries", path);
  PetscCall(MatCreateVecs(A, NULL, &b));
  PetscCall(GraftVecLoad(b, path));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&adjoint));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestPublicData(const char folder[])
{
  PetscFunctionBegin;
  PetscCall(ForEach(folder, "mtx-forms/same/*", TestSame));
  PetscCall(ForEach(folder, "mtx-forms/refuse/*", TestRefused));
  PetscCall(ForEach(folder, "matrices/*.mtx", TestMatrix));
  PetscCall(ForEach(folder, "matrices/*-float64.petsc", TestOtherBuild));
  PetscFunctionReturn(PETSC_SUCCESS);
}
