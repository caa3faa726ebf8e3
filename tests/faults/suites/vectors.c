/* Vectors: their lifecycle, arithmetic, views and indexed operations. */
#include "faults.h"

enum { N = 12, MANY = 9 };

static PetscErrorCode UnlockOperands(Vec y, const Vec many[])
{
  PetscFunctionBegin;
  PetscCall(UnlockVecs(1, &y));
  PetscCall(UnlockVecs(MANY, many));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Arithmetic(void)
{
  PetscScalar dots[MANY];
  PetscReal   norm;
  PetscInt    place;
  Vec         x, y = NULL, *many = NULL;

  PetscFunctionBegin;
  PetscCall(CreateVec(N, 1, &x));
  Try(VecDuplicate(x, &y));
  Try(VecDuplicateVecs(x, MANY, &many));
  for (PetscInt k = 0; k < MANY; k++) PetscCall(FillVec(many[k], 2 + k));
  Try(VecSet(y, 2));
  Step(false, UnlockVecs(1, &x), VecAXPY(y, 3, x));
  Step(false, UnlockOperands(y, many), VecMDot(y, MANY, many, dots));
  for (PetscInt k = 0; k < MANY; k++) PetscCall(FillVec(many[k], 2 + k));
  Step(false, UnlockVecs(MANY, many), VecMAXPY(y, MANY, dots, many));
  Try(VecSwap(x, y));
  Step(false, UnlockVecs(1, &x), VecNorm(x, NORM_2, &norm));
  Step(false, UnlockVecs(1, &x), VecMax(x, &place, &norm));
  KeepResult(norm);
  PetscCall(KeepVec(x));
  PetscCall(KeepVec(y));
  PetscCall(VecDestroyVecs(MANY, &many));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A vector around the user's array stays on the host, and is copied in and out. */
static PetscErrorCode WithHostVectors(void)
{
  PetscScalar entries[N] = {1, 2, 3}, placed[N] = {4, 5, 6};
  PetscInt    local;
  Vec         x, host;

  PetscFunctionBegin;
  Plainly(CreateVec(N, 1, &x));
  PetscCall(VecGetLocalSize(x, &local));
  PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, local, N, entries, &host));
  Try(GraftVecAdd(x, host));
  Try(GraftVecWAXPBY(host, 2, x, 3, host));
  Try(VecPlaceArray(x, placed));
  Try(VecScale(x, 2));
  PetscCall(KeepVec(x));
  Try(VecResetArray(x));
  if (!setting.takeover) Try(GraftVecSetDevice(host, NULL));
  Try(GraftVecSetDevice(x, GRAFTCPU));
  PetscCall(KeepVec(x));
  PetscCall(KeepVec(host));
  PetscCall(VecDestroy(&host));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Subvectors(void)
{
  PetscInt first;
  Vec      x;

  PetscFunctionBegin;
  Plainly(CreateVec(N, 1, &x));
  PetscCall(VecGetOwnershipRange(x, &first, NULL));
  for (PetscInt stride = 1; stride <= 2; stride++) {
    Vec part;
    IS  is;

    PetscCall(ISCreateStride(PETSC_COMM_WORLD, 2, first + 1, stride, &is));
    Try(VecGetSubVector(x, is, &part));
    Try(VecScale(part, 2));
    Try(VecRestoreSubVector(x, is, &part));
    PetscCall(ISDestroy(&is));
  }
  PetscCall(KeepVec(x));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Indexed(void)
{
  const PetscInt    indices[] = {0, N - 1, 3, 3, N - 2};
  const PetscScalar values[]  = {1, 2, 3, 4, 5};
  GraftIndex        index     = NULL;
  Vec               x, y;
  IS                is;

  PetscFunctionBegin;
  Plainly(CreateVec(N, 1, &x));
  Plainly(CreateVec(LENGTH(indices) * setting.size, 2, &y));
  PetscCall(ISCreateGeneral(PETSC_COMM_WORLD, LENGTH(indices), indices, PETSC_USE_POINTER, &is));
  TryAgreed(GraftIndexCreate(x, is, &index));
  Try(GraftVecAddIndexed(x, index, 2, y));
  Try(GraftVecGetIndexed(x, index, y));
  Try(GraftVecSetIndexed(x, index, y));
  TryAgreed(VecSetPreallocationCOO(x, LENGTH(indices), indices));
  Try(VecSetValuesCOO(x, values, ADD_VALUES));
  PetscCall(KeepVec(x));
  PetscCall(KeepVec(y));
  PetscCall(GraftIndexDestroy(&index));
  PetscCall(ISDestroy(&is));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With a stock vector on one side, the entries cross between host and device. */
static PetscErrorCode Scatters(void)
{
  const PetscInt indices[] = {0, N - 1, 3, 3, N - 2};
  PetscScalar    entries[LENGTH(indices)];
  VecScatter     scatter;
  Vec            v[3];
  IS             is;

  PetscFunctionBegin;
  Plainly(CreateVec(N, 1, &v[0]));
  Plainly(CreateVec(LENGTH(indices) * setting.size, 2, &v[1]));
  PetscCall(VecCreateMPIWithArray(PETSC_COMM_WORLD, 1, LENGTH(indices), PETSC_DECIDE, entries, &v[2]));
  for (int k = 0; k < 2; k++) PetscCall(VecScale(v[k], 2));
  PetscCall(ISCreateGeneral(PETSC_COMM_WORLD, LENGTH(indices), indices, PETSC_USE_POINTER, &is));
  Try(VecScatterCreate(v[0], is, v[1], NULL, &scatter));
  for (int k = 1; k < 3; k++) {
    Step(false, UnlockVecs(3, v), Scatter(scatter, v[0], v[k], INSERT_VALUES, SCATTER_FORWARD));
    Step(false, UnlockVecs(3, v), Scatter(scatter, v[k], v[0], ADD_VALUES, SCATTER_REVERSE));
  }
  PetscCall(VecScatterDestroy(&scatter));
  PetscCall(ISDestroy(&is));
  for (int k = 0; k < 3; k++) PetscCall(KeepVec(v[k]));
  for (int k = 0; k < 3; k++) PetscCall(VecDestroy(&v[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

SWEEP(Arithmetic)
SWEEP(WithHostVectors)
SWEEP(Subvectors)
SWEEP(Indexed)
SWEEP(Scatters)

const Case vectors_cases[] = {
    {"arithmetic", SweepArithmetic, INDEPENDENT}, {"host_vectors", SweepWithHostVectors, INDEPENDENT},
    {"subvectors", SweepSubvectors, INDEPENDENT}, {"indexed", SweepIndexed, INDEPENDENT},
    {"scatters", SweepScatters, INDEPENDENT},     {0},
};
