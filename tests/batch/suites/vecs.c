/* Batches of Vecs, against a loop of stock PETSc's operations on stock copies. */
#include "runner.h"

enum { SOURCES = 12, SLOTS = 6, VECTORS = SOURCES + SLOTS };

/* Vectors three apart have one length. The last slot names the same Vec as the third. */
typedef struct {
  Vec        ours[VECTORS], stock[VECTORS];
  GraftBatch batch;
  PetscInt   offset;
} Family;

static PetscErrorCode CreateStock(PetscInt length, PetscInt seed, Vec *v)
{
  PetscFunctionBeginUser;
  PetscCall(VecCreateMPI(PETSC_COMM_WORLD, PETSC_DECIDE, length, v));
  PetscCall(FillOnHost(*v, seed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With `mixed`, every other Vec of the batch is a stock one. */
static PetscErrorCode CreateFamily(bool mixed, Family *family)
{
  const PetscInt lengths[] = {1, 9001, 70};

  PetscFunctionBeginUser;
  *family = (Family){.offset = 0};
  for (PetscInt v = 0; v < VECTORS - 1; v++) {
    PetscCall(CreateStock(lengths[v % 3], v, &family->stock[v]));
    PetscCall(CreateStock(lengths[v % 3], v, &family->ours[v]));
    if (!mixed || v % 2) PetscCall(GraftVecSetDevice(family->ours[v], NULL));
  }
  family->ours[VECTORS - 1]  = family->ours[SOURCES + 2];
  family->stock[VECTORS - 1] = family->stock[SOURCES + 2];
  PetscCall(GraftBatchCreateFromVecs(PETSC_COMM_WORLD, &(GraftBatchVectors){SOURCES, family->ours, .stride = 1},
                                     &(GraftBatchVectors){SLOTS, family->ours + SOURCES, .stride = 1}, &family->batch));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyFamily(Family *family)
{
  PetscFunctionBeginUser;
  for (PetscInt v = 0; v < VECTORS - 1; v++) {
    PetscCall(VecDestroy(&family->ours[v]));
    PetscCall(VecDestroy(&family->stock[v]));
  }
  PetscCall(GraftBatchDestroy(&family->batch));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static Vec StockDestination(const Family *family, PetscInt k)
{
  return family->stock[SOURCES + (family->offset + k) % SLOTS];
}

static PetscErrorCode Update(Family *family)
{
  PetscScalar a[SOURCES];

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < SOURCES; k++) {
    a[k] = RandomScalar(99, k);
    PetscCall(VecAXPY(StockDestination(family, k), a[k], family->stock[k]));
  }
  PetscCall(GraftBatchAXPY(family->batch, a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectSame(Vec ours, Vec stock)
{
  const PetscScalar *found, *expected;
  PetscReal          norms[2];
  PetscInt           n;

  PetscFunctionBeginUser;
  PetscCall(VecNorm(ours, NORM_2, &norms[0])); /* a cached norm would show */
  PetscCall(VecNorm(stock, NORM_2, &norms[1]));
  ExpectClose(norms[0], norms[1]);
  PetscCall(VecGetLocalSize(ours, &n));
  PetscCall(VecGetArrayRead(ours, &found));
  PetscCall(VecGetArrayRead(stock, &expected));
  ExpectScalarsAt(HERE("entries"), n, found, expected, ROUNDING);
  PetscCall(VecRestoreArrayRead(ours, &found));
  PetscCall(VecRestoreArrayRead(stock, &expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UpdateAndCompare(Family *family)
{
  const NormType types[] = {NORM_1, NORM_2, NORM_INFINITY};
  PetscScalar    dots[SOURCES], dot;
  PetscReal      norms[SOURCES], norm;

  PetscFunctionBeginUser;
  for (PetscInt t = 0; t < LENGTH(types); t++) {
    PetscCall(GraftBatchNorm(family->batch, types[t], norms));
    for (PetscInt k = 0; k < SOURCES; k++) {
      PetscCall(VecNorm(family->stock[k], types[t], &norm));
      ExpectClose(norms[k], norm);
    }
  }
  PetscCall(Update(family));
  PetscCall(GraftBatchDot(family->batch, dots));
  for (PetscInt k = 0; k < SOURCES; k++) {
    PetscCall(VecDot(family->stock[k], StockDestination(family, k), &dot));
    ExpectClose(dots[k], dot);
  }
  for (PetscInt v = 0; v < VECTORS; v++) PetscCall(ExpectSame(family->ours[v], family->stock[v]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Ragged(void)
{
  Family family;

  PetscFunctionBeginUser;
  for (int mixed = 0; mixed < 2; mixed++) {
    PetscCall(CreateFamily(mixed, &family));
    PetscCall(UpdateAndCompare(&family));
    family.offset = 3;
    PetscCall(GraftBatchSetOffset(family.batch, family.offset));
    ExpectError("Lengths differ", GraftBatchSetOffset(family.batch, 1));
    PetscCall(UpdateAndCompare(&family));
    PetscCall(StartCounting());
    PetscCall(Update(&family));
    Expect((Counted(GRAFT_USAGE_HOST_FALLBACKS) > 0) == (mixed && setting.own_memory));
    if (!mixed) ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), setting.own_memory ? SOURCES * (PetscInt64)sizeof(PetscScalar) : 0);
    PetscCall(DestroyFamily(&family));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Moving(void)
{
  Family       family;
  Vec          spare, hidden;
  PetscScalar *array;

  PetscFunctionBeginUser;
  PetscCall(CreateFamily(false, &family));
  PetscCall(UpdateAndCompare(&family));

  Describe("a placed array");
  hidden = family.stock[SOURCES + 1];
  PetscCall(CreateStock(9001, 50, &spare));
  PetscCall(CreateStock(9001, 50, &family.stock[SOURCES + 1]));
  PetscCall(VecGetArray(spare, &array));
  PetscCall(VecPlaceArray(family.ours[SOURCES + 1], array));
  PetscCall(UpdateAndCompare(&family));
  PetscCall(VecResetArray(family.ours[SOURCES + 1]));
  PetscCall(VecRestoreArray(spare, &array));
  PetscCall(VecDestroy(&spare));
  PetscCall(VecDestroy(&family.stock[SOURCES + 1]));
  family.stock[SOURCES + 1] = hidden;
  PetscCall(UpdateAndCompare(&family));

  Describe("new values");
  PetscCall(VecSet(family.ours[1], 3));
  PetscCall(VecSet(family.stock[1], 3));
  PetscCall(VecCopy(family.stock[7], family.ours[4]));
  PetscCall(VecCopy(family.stock[7], family.stock[4]));
  PetscCall(UpdateAndCompare(&family));

  Describe("other devices");
  for (int back = 0; back < 2; back++) {
    for (PetscInt v = 0; v < VECTORS; v++) PetscCall(GraftVecSetDevice(family.ours[v], back ? NULL : GRAFTCPU));
    PetscCall(UpdateAndCompare(&family));
  }
  PetscCall(DestroyFamily(&family));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One component of a blocked Vec is added to another, and their dot product stays on the device. */
static PetscErrorCode Components(void)
{
  enum { BLOCK = 3, BLOCKS = 50 };
  Vec          ours, stock, result;
  GraftBatch   batch;
  PetscScalar *values, dot = 0, found;

  PetscFunctionBeginUser;
  PetscCall(CreateStock(BLOCK * BLOCKS * setting.size, 1, &ours));
  PetscCall(CreateStock(BLOCK * BLOCKS * setting.size, 1, &stock));
  PetscCall(CreateStock(setting.size, 1, &result));
  PetscCall(GraftVecSetDevice(ours, NULL));
  PetscCall(GraftVecSetDevice(result, NULL));
  PetscCall(GraftBatchCreateFromVecs(PETSC_COMM_WORLD, &(GraftBatchVectors){1, &ours, .stride = BLOCK},
                                     &(GraftBatchVectors){1, &ours, .start = 2, .stride = BLOCK}, &batch));
  PetscCall(GraftBatchAXPY(batch, (PetscScalar[]){2}));
  PetscCall(VecGetArray(stock, &values));
  for (PetscInt i = 0; i < BLOCK * BLOCKS; i += BLOCK) {
    values[i + 2] += 2 * values[i];
    dot += values[i] * PetscConj(values[i + 2]);
  }
  PetscCall(VecRestoreArray(stock, &values));
  PetscCall(ExpectSame(ours, stock));
  PetscCall(GraftVecGetDeviceArrayWrite(result, &values));
  PetscCall(GraftBatchDot(batch, values));
  PetscCall(GraftVecRestoreDeviceArrayWrite(result, &values));
  PetscCall(VecSum(result, &found));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &dot, 1, MPIU_SCALAR, MPIU_SUM, PETSC_COMM_WORLD));
  ExpectClose(found / setting.size, dot);
  PetscCall(GraftBatchDestroy(&batch));
  PetscCall(VecDestroy(&ours));
  PetscCall(VecDestroy(&stock));
  PetscCall(VecDestroy(&result));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Refusals(void)
{
  Family     family;
  GraftBatch batch;
  PetscReal  norm;

  PetscFunctionBeginUser;
  PetscCall(CreateFamily(false, &family));
  const GraftBatchVectors one = {1, family.ours, .stride = 1}, many = {1, family.ours + 1, .stride = 1};

  ExpectError("Lengths differ", GraftBatchCreateFromVecs(PETSC_COMM_WORLD, &one, &many, &batch));
  if (setting.size > 1) ExpectError("communicator", GraftBatchCreateFromVecs(PETSC_COMM_SELF, &one, &one, &batch));
  PetscCall(GraftBatchCreateFromVecs(PETSC_COMM_WORLD, &many, &many, &batch));
  ExpectError("Source 0 of the batch overlaps destination 0", GraftBatchAXPY(batch, (PetscScalar[]){1}));
  PetscCall(ExpectSame(family.ours[1], family.stock[1]));
  PetscCall(VecSet(family.ours[1], 1e200));
  PetscCall(GraftBatchNorm(batch, NORM_2, &norm));
  ExpectClose(norm / 1e200, sqrt(9001));
  PetscCall(GraftBatchDestroy(&batch));
  PetscCall(DestroyFamily(&family));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case vecs_cases[] = {
    {"ragged", Ragged, INDEPENDENT},
    {"moving", Moving, INDEPENDENT},
    {"components", Components, INDEPENDENT},
    {"refusals", Refusals, INDEPENDENT},
    {0},
};
