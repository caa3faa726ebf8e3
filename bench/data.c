/* Inputs, and the comparison of results. */
#include "bench.h"

PetscErrorCode CreateVector(VecType type, PetscInt length, Vec *x)
{
  PetscFunctionBeginUser;
  PetscCall(VecCreate(PETSC_COMM_WORLD, x));
  PetscCall(VecSetSizes(*x, PETSC_DECIDE, length));
  PetscCall(VecSetType(*x, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Magnitudes lie between 1/2 and 3/2, and a quarter of the signs are negative. So quotients and sums are well conditioned. */
static inline double Scatter(uint64_t key)
{
  const uint64_t odd = 0x9e3779b97f4a7c15, mixed = key * odd, bits = (mixed ^ (mixed >> 32)) * odd;
  const double   signs[] = {1, 1, 1, -1};

  return signs[bits >> 62] * (0.5 + (double)(int64_t)(bits << 2 >> 12) * 0x1p-52);
}

/* Many times quicker than VecSetRandom(), and the same on any number of ranks. */
PetscErrorCode FillVector(Vec x, int seed)
{
  PetscScalar *entries;
  PetscInt     first, last;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(x, &first, &last));
  PetscCall(VecGetArrayWrite(x, &entries));
  for (PetscInt i = first; i < last; i++) {
    const uint64_t key = ((uint64_t)seed << 48) + 2 * (uint64_t)i;

    entries[i - first] = Scatter(key);
#if defined(PETSC_USE_COMPLEX)
    entries[i - first] += PETSC_i * Scatter(key + 1);
#endif
  }
  PetscCall(VecRestoreArrayWrite(x, &entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Makes an entry that is not written afterwards stand out. */
PetscErrorCode Poison(Vec x)
{
  return VecSet(x, 1e100);
}

/* Whether every entry is as expected, to rounding at the scale of the largest. It is worked out on the host, and NaN never agrees. */
PetscErrorCode Agrees(Vec result, Vec expected, PetscBool *agrees)
{
  const PetscScalar *p, *q;
  PetscReal          largest[] = {0, 0}; /* difference, and expected entry */
  PetscInt           n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(expected, &n));
  PetscCall(VecGetArrayRead(result, &p));
  PetscCall(VecGetArrayRead(expected, &q));
  for (PetscInt i = 0; i < n; i++) {
    const PetscReal difference = PetscAbsScalar(p[i] - q[i]), size = PetscAbsScalar(q[i]);

    if (!(difference <= largest[0])) largest[0] = isnan(difference) ? INFINITY : difference;
    if (size > largest[1]) largest[1] = size;
  }
  PetscCall(VecRestoreArrayRead(expected, &q));
  PetscCall(VecRestoreArrayRead(result, &p));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, largest, 2, MPIU_REAL, MPI_MAX, PETSC_COMM_WORLD));
  *agrees = isfinite(largest[0]) && largest[0] <= 1e-11 * largest[1] ? PETSC_TRUE : PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode LoadStockMatrix(const char source[], GraftWorkloadValues values, Mat *A)
{
  PetscFunctionBeginUser;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetType(*A, MATAIJ));
  PetscCall(GraftMatLoad(*A, source, values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CountEntries(Mat A, double *entries)
{
  MatInfo info;

  PetscFunctionBeginUser;
  PetscCall(MatGetInfo(A, MAT_GLOBAL_SUM, &info));
  *entries = info.nz_used;
  PetscFunctionReturn(PETSC_SUCCESS);
}

double CsrBytes(double rows, double entries)
{
  return (rows + 1) * sizeof(PetscInt) + entries * (sizeof(PetscInt) + sizeof(PetscScalar));
}

PetscErrorCode GetHostMatrix(Mat stock, HostMatrix *host)
{
  PetscBool done;

  PetscFunctionBeginUser;
  PetscCall(MatGetSize(stock, NULL, &host->columns));
  PetscCall(MatGetRowIJ(stock, 0, PETSC_FALSE, PETSC_FALSE, &host->rows, &host->starts, &host->indices, &done));
  PetscCall(MatSeqAIJGetArrayRead(stock, &host->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode RestoreHostMatrix(Mat stock, HostMatrix *host)
{
  PetscBool done;

  PetscFunctionBeginUser;
  PetscCall(MatSeqAIJRestoreArrayRead(stock, &host->values));
  PetscCall(MatRestoreRowIJ(stock, 0, PETSC_FALSE, PETSC_FALSE, &host->rows, &host->starts, &host->indices, &done));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode VendorUpload(Mat stock, VendorMatrix **A)
{
  HostMatrix host;

  PetscFunctionBeginUser;
  PetscCall(GetHostMatrix(stock, &host));
  VendorCall(bench.vendor->upload(&host, A));
  PetscCall(RestoreHostMatrix(stock, &host));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* x and y are Graft's vectors. */
PetscErrorCode VendorMultiply(VendorSpmv *spmv, Vec x, Vec y)
{
  const PetscScalar *input;
  PetscScalar       *output;

  PetscFunctionBeginUser;
  PetscCall(GraftVecGetDeviceArrayRead(x, &input));
  PetscCall(GraftVecGetDeviceArray(y, &output));
  VendorCall(bench.vendor->multiply(spmv, input, output));
  PetscCall(GraftVecRestoreDeviceArray(y, &output));
  PetscCall(GraftVecRestoreDeviceArrayRead(x, &input));
  PetscFunctionReturn(PETSC_SUCCESS);
}
