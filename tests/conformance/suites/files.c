/* Public matrices from the folder `matrices` under GRAFT_TEST_DATA: each is applied, and multiplied by itself or its transpose. */
#include "conformance.h"
#include <glob.h>
#include <string.h>

enum { MOST_SLOW_ENTRIES = 5000 };

/* A real PETSc cannot hold a complex matrix: then there is none. The entries are scaled to suit the records' tolerance. */
static PetscErrorCode Load(const char path[], Mat *A)
{
  PetscErrorCode failed;
  PetscReal      norm;

  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetType(*A, TestedMatType()));
  SilenceErrors();
  failed = GraftMatLoad(*A, path, GRAFT_VALUES_RANDOM);
  if (failed) {
    PetscCall(ExpectErrorAt(HERE("loading"), failed, "complex"));
    PetscCall(MatDestroy(A));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  ReportErrors();
  PetscCall(MatNorm(*A, NORM_INFINITY, &norm));
  PetscCall(MatScale(*A, 10 / norm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckFile(const char path[], PetscInt *checked)
{
  MatInfo  info;
  PetscInt rows, columns;
  Mat      A, C;

  PetscFunctionBeginUser;
  Describe("%s", strrchr(path, '/') + 1);
  PetscCall(Load(path, &A));
  if (!A) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  PetscCall(MatGetSize(A, &rows, &columns));
  if (!setting.slow || info.nz_used <= MOST_SLOW_ENTRIES) {
    PetscCall(ApplyRepeatedly(A));
    RecordMat(A);
    PetscCall((rows == columns ? MatMatMult : MatTransposeMatMult)(A, A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
    RecordMat(C);
    PetscCall(MatDestroy(&C));
    ++*checked;
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Matrices(void)
{
  PetscInt checked = 0;
  glob_t   found;

  PetscFunctionBeginUser;
  if (!HasData()) PetscFunctionReturn(SkipWithoutData());
  if (glob(DataPath("matrices", "*.{mtx,petsc}"), GLOB_BRACE, NULL, &found) != 0) {
    PetscFunctionReturn(Skip("GRAFT_TEST_DATA holds no matrices"));
  }
  for (size_t i = 0; i < found.gl_pathc; i++) PetscCall(CheckFile(found.gl_pathv[i], &checked));
  globfree(&found);
  Expect(checked > 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case files_cases[] = {
    {"matrices", Matrices, EACH_MATRIX | ONLY_NAMED},
    {0},
};
