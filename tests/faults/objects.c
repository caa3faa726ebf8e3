/* The inputs of scenarios, and their results. */
#include "faults.h"

PetscErrorCode FillVec(Vec x, PetscInt seed)
{
  PetscScalar *values;
  PetscInt     first, end;

  PetscFunctionBegin;
  PetscCall(VecGetOwnershipRange(x, &first, &end));
  Try(VecGetArrayWrite(x, &values));
  for (PetscInt i = first; i < end; i++) values[i - first] = RandomScalar(seed, i);
  PetscCall(VecRestoreArrayWrite(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateVec(PetscInt length, PetscInt seed, Vec *x)
{
  PetscFunctionBegin;
  PetscCall(VecCreate(PETSC_COMM_WORLD, x));
  PetscCall(VecSetSizes(*x, PETSC_DECIDE, length));
  Try(VecSetType(*x, setting.takeover ? VECSTANDARD : VECGRAFT));
  PetscCall(FillVec(*x, seed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc locks the inputs of a call, and leaves them so when it fails. */
PetscErrorCode UnlockVecs(PetscInt count, const Vec vectors[])
{
  PetscFunctionBegin;
  for (PetscInt k = 0; k < count; k++) {
#if PETSC_VERSION_GE(3, 19, 0) || defined(PETSC_USE_DEBUG)
    PetscInt locks;

    PetscCall(VecLockGet(vectors[k], &locks));
    if (locks < 0) PetscCall(VecLockWriteSet(vectors[k], PETSC_FALSE));
    for (; locks > 0; locks--) PetscCall(VecLockReadPop(vectors[k]));
#else
    (void)vectors;
#endif
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateEmptyMat(PetscInt rows, PetscInt columns, Mat *A)
{
  PetscFunctionBegin;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetSizes(*A, PETSC_DECIDE, PETSC_DECIDE, rows, columns));
  Try(MatSetType(*A, TestedMatType()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateWorkload(const char name[], Mat *A)
{
  PetscFunctionBegin;
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetType(*A, TestedMatType()));
  PetscCall(GraftMatLoad(*A, name, GRAFT_VALUES_LAPLACIAN));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateLinks(PetscInt colors, GraftField *links)
{
  GraftLattice lattice = NULL;

  PetscFunctionBegin;
  Try(GraftLatticeCreate(PETSC_COMM_WORLD, &lattice));
  PetscCall(GraftLatticeSetExtents(lattice, 4, (PetscInt[]){2, 2, 2, 2 * setting.size}));
  TryAgreed(GraftLatticeSetUp(lattice));
  TryAgreed(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, colors, GRAFT_DOUBLE, links));
  Try(GraftGaugeSetRandom(*links, 1));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A weighted sum stands for the entries. */
static void KeepScalars(PetscInt count, const PetscScalar values[])
{
  PetscScalar sum = 0;

  for (PetscInt k = 0; k < count; k++) sum += RandomScalar(0, k) * values[k];
  KeepResult(PetscRealPart(sum));
}

/* Results are read through copies, which leaves the objects where they are. */
PetscErrorCode KeepVec(Vec x)
{
  const PetscScalar *values;
  PetscInt           length;
  Vec                copy;

  PetscFunctionBegin;
  PetscCall(VecDuplicate(x, &copy));
  PetscCall(VecCopy(x, copy));
  PetscCall(VecGetLocalSize(copy, &length));
  PetscCall(VecGetArrayRead(copy, &values));
  KeepScalars(length, values);
  PetscCall(VecRestoreArrayRead(copy, &values));
  PetscCall(VecDestroy(&copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KeepMat(Mat A)
{
  Vec x, y;

  PetscFunctionBegin;
  PetscCall(MatCreateVecs(A, &x, &y));
  Plainly(FillVec(x, 0));
  PetscCall(MatMult(A, x, y));
  PetscCall(KeepVec(y));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode KeepField(GraftField field)
{
  PetscCount count;
  double    *reals, sum = 0;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetArrayLength(field, GRAFT_ORDER_SITE_MAJOR, &count));
  PetscCall(PetscMalloc1(count, &reals));
  PetscCall(GraftFieldExport(field, GRAFT_ORDER_SITE_MAJOR, GRAFT_DOUBLE, reals));
  for (PetscCount k = 0; k < count; k++) sum += RandomReal(0, k) * reals[k];
  KeepResult(sum);
  PetscCall(PetscFree(reals));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const char *ScratchFile(const char suffix[])
{
  static char path[128];

  (void)snprintf(path, sizeof(path), "faults.%s.%d.%s.%s", setting.device, setting.size, setting.takeover ? "takeover" : "named", suffix);
  return path;
}
