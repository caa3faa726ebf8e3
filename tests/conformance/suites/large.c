/* Arrays of over 2^31 bytes, and over 2^31 multiplications. The values are small integers, so every sum is exact. */
#include "conformance.h"

static const PetscInt past_31_bits = (PetscInt)(((PetscInt64)1 << 31) / sizeof(PetscScalar)) + 33;

static PetscErrorCode LongVector(void)
{
  const PetscInt n = past_31_bits;
  PetscScalar    sum, dots[2];
  PetscReal      value;
  PetscInt       where;
  Vec            x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyVec(KIND_OURS, LocalSize(n), &x));
  PetscCall(VecDuplicate(x, &y));
  PetscCall(VecShift(x, 1));
  PetscCall(SetEntry(x, n - 1, 3));
  PetscCall(VecCopy(x, y));
  PetscCall(VecAXPY(y, 1, x));
  PetscCall(VecMAXPY(y, 2, (PetscScalar[]){1, -2}, (Vec[]){x, x}));
  PetscCall(VecSum(y, &sum));
  ExpectClose(sum - n, 2);
  PetscCall(VecMDot(x, 2, (Vec[]){x, y}, dots));
  ExpectClose(dots[1] - n, 8);
  PetscCall(VecDot(x, y, &sum));
  ExpectClose(sum - n, 8);
  PetscCall(VecNorm(y, NORM_1, &value));
  ExpectClose(value - (PetscReal)n, 2);
  PetscCall(VecNorm(y, NORM_2, &value));
  ExpectClose(value, PetscSqrtReal((PetscReal)n + 8));
  PetscCall(VecMax(y, &where, &value));
  ExpectCount(where, n - 1);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Row r holds r + 1, or ones, in `length` columns, from column r on or else the last ones. */
static PetscErrorCode CreateBand(PetscInt rows, PetscInt columns, PetscInt length, bool ones, Mat *A)
{
  PetscScalar *values;
  PetscInt    *indices, first, end;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyMat(TestedMatType(), rows, columns, A));
  PetscCall(MatSeqAIJSetPreallocation(*A, length, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*A, length, NULL, length, NULL));
  PetscCall(MatGetOwnershipRange(*A, &first, &end));
  PetscCall(PetscMalloc2(length, &indices, length, &values));
  for (PetscInt row = first; row < end; row++) {
    for (PetscInt k = 0; k < length; k++) {
      indices[k] = PetscMin(row, columns - length) + k;
      values[k]  = ones ? 1 : row + 1;
    }
    PetscCall(MatSetValues(*A, 1, &row, length, indices, values, INSERT_VALUES));
  }
  PetscCall(PetscFree2(indices, values));
  PetscCall(Assemble(*A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ManyEntries(void)
{
  const PetscInt length = 64, rows = past_31_bits / length + 1;
  PetscScalar    sum;
  Mat            A;
  Vec            x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateBand(rows, rows, length, false, &A));
  PetscCall(MatCreateVecs(A, &x, &y));
  PetscCall(VecSet(x, 1));
  for (int i = 0; i < 4; i++) {
    PetscCall(MatMult(A, x, y));
    PetscCall(VecSum(y, &sum));
    ExpectClose(sum - (PetscReal)length * (PetscReal)rows * (PetscReal)(rows + 1) / 2, 0);
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OnesSquared(void)
{
  const PetscReal n = 1291;
  PetscReal       norm;
  Mat             A, C;

  PetscFunctionBeginUser;
  PetscCall(CreateBand((PetscInt)n, (PetscInt)n, (PetscInt)n, true, &A));
  PetscCall(MatMatMult(A, A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(MatAXPY(C, -n, A, DIFFERENT_NONZERO_PATTERN));
  PetscCall(MatNorm(C, NORM_INFINITY, &norm));
  ExpectClose(norm, 0);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The true count is 46341 squared. */
static PetscErrorCode ResultTooLarge(void)
{
  PetscReal norm;
  Mat       A, C = NULL;

  PetscFunctionBeginUser;
  if (PetscDefined(USE_64BIT_INDICES)) PetscFunctionReturn(Skip("the result fits 64-bit indices"));
  PetscCall(CreateBand(46341, 1, 1, true, &A));
  ExpectError("2147488281", MatMatTransposeMult(A, A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(MatDestroy(&C));
  PetscCall(MatTransposeMatMult(A, A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(MatNorm(C, NORM_INFINITY, &norm));
  ExpectClose(norm, 46341);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case large_cases[] = {
    {"long_vector", LongVector, ONLY_IF_ASKED | INDEPENDENT},
    {"many_entries", ManyEntries, ONLY_IF_ASKED | INDEPENDENT | RESIDENT},
    {"ones_squared", OnesSquared, ONLY_IF_ASKED | INDEPENDENT | EACH_MATRIX},
    {"result_too_large", ResultTooLarge, ONLY_IF_ASKED | INDEPENDENT | RESIDENT},
    {0},
};
