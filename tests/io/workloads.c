/* Generated matrices have the sizes that their definitions give, on any number of ranks. */
#include "support.h"

static const struct {
  const char *source;
  PetscInt    rows, fewest, most;
} workloads[] = {
    {"poisson5:7", 49, 217, 217},            /* 5 n^2 - 4 n */
    {"poisson7:5", 125, 725, 725},           /* 7 n^3 - 6 n^2 */
    {"poisson27:5", 125, 2197, 2197},        /* (3 n - 2)^3 */
    {"shuffled27:20", 8000, 195112, 195112}, /* likewise, over two windows */
    {"block27:3", 81, 3087, 3087},           /* 9 (3 n - 2)^3 */
    {"uniform:10", 1024, 16000, 16384},      /* 16 draws a row, less repeats */
    {"rmat:10", 1024, 6000, 8192},           /* 8 draws a row, less many repeats */
    {"mesh:2", 8, 44, 46},                   /* a cube's 12 edges and 6 diagonals, and perhaps a long one */
    {"mesh:17", 4913, 58769, 66961},         /* 3 n^2 (n - 1) edges, 3 n (n - 1)^2 diagonals, and up to (n - 1)^3 long ones */
    {"circuit:1", 2, 2, 4},
    {"circuit:10", 1024, 6000, 6800}, /* 4.5 draws a row and 8 rows of 256 */
    {"leastsquares:1", 2, 2, 2},
    {"leastsquares:10", 1024, 8000, 9300}, /* 9 draws a row, less repeats */
};

static PetscErrorCode TestWorkload(size_t k)
{
  Mat      A, whole;
  MatInfo  info;
  PetscInt rows;

  PetscFunctionBegin;
  PetscCall(Load(workloads[k].source, NULL, &A));
  PetscCall(MatGetSize(A, &rows, NULL));
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  Expect(rows == workloads[k].rows && info.nz_used >= (double)workloads[k].fewest && info.nz_used <= (double)workloads[k].most,
         "%s has %" PetscInt_FMT " rows and %g entries", workloads[k].source, rows, info.nz_used);
  PetscCall(MatCreate(PETSC_COMM_SELF, &whole));
  PetscCall(GraftMatLoad(whole, workloads[k].source, GRAFT_VALUES_RANDOM));
  PetscCall(ExpectSameBits(A, whole, workloads[k].source));
  PetscCall(MatDestroy(&whole));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* If two cubes cut the square between them differently, some point would not be joined to one that is joined to it. */
static PetscErrorCode TestMeshIsSymmetric(void)
{
  PetscBool symmetric;
  Mat       A, T;

  PetscFunctionBegin;
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(GraftMatLoad(A, "mesh:17", GRAFT_VALUES_LAPLACIAN));
  PetscCall(MatTranspose(A, MAT_INITIAL_MATRIX, &T));
  PetscCall(MatEqual(A, T, &symmetric));
  Expect(symmetric, "the mesh is not symmetric");
  PetscCall(MatDestroy(&T));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestWorkloads(void)
{
  const PetscScalar laplacian[] = {4, -1, -1, 0, -1, 4, 0, -1, -1, 0, 4, -1, 0, -1, -1, 4};
  Mat               A;

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(workloads); k++) PetscCall(TestWorkload(k));
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(GraftMatLoad(A, "poisson5:2", GRAFT_VALUES_LAPLACIAN));
  PetscCall(ExpectEntries(A, "poisson5:2", 4, 4, 12, laplacian));
  PetscCall(MatDestroy(&A));
  PetscCall(TestMeshIsSymmetric());
  PetscCall(ExpectRefusal("poisson7:0", "positive whole number"));
  PetscCall(ExpectRefusal("poisson7:ten", "positive whole number"));
  PetscCall(ExpectRefusal("uniform:90", "too many"));
  PetscFunctionReturn(PETSC_SUCCESS);
}
