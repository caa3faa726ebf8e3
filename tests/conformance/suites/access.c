/* The host and device copies of a vector: whoever reads sees the latest values, and nothing moves without need. */
#include "conformance.h"
#include <petsc/private/petscimpl.h>

enum { N = 600 };

static PetscInt64 BytesToMove(void)
{
  return setting.own_memory ? LocalSize(N) * (PetscInt64)sizeof(PetscScalar) : 0;
}

static PetscErrorCode FreshVectorIsZero(void)
{
  PetscReal norm;
  Vec       x, fresh[3];

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  PetscCall(CreateEmptyVec(KIND_OURS, LocalSize(N), &fresh[0]));
  PetscCall(CreateEmptyVec(KIND_OURS, LocalSize(N), &fresh[1]));
  PetscCall(VecDuplicate(x, &fresh[2]));
  RecordVec(fresh[0]);
  PetscCall(VecAXPY(fresh[1], 2, x));
  RecordVec(fresh[1]);
  PetscCall(VecAXPY(x, 2, fresh[2]));
  PetscCall(VecNorm(fresh[2], NORM_1, &norm));
  RecordScalar(norm);
  RecordVec(x);
  for (PetscInt i = 0; i < LENGTH(fresh); i++) PetscCall(VecDestroy(&fresh[i]));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CopiesMoveOnce(void)
{
  PetscScalar dot;
  Vec         x;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyVec(KIND_OURS, LocalSize(N), &x));
  PetscCall(StartCounting());
  PetscCall(FillOnHost(x, 1));
  PetscCall(VecDot(x, x, &dot));
  PetscCall(VecScale(x, 2));
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), BytesToMove());
  ExpectBetween(Counted(GRAFT_USAGE_DEVICE_CALLS), 2, 4);

  PetscCall(StartCounting());
  for (int i = 0; i < 2; i++) PetscCall(ReadOnHost(x));
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_HOST), BytesToMove());
  PetscCall(VecScale(x, 2));
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0);

  PetscCall(FillOnHost(x, 2));
  PetscCall(StartCounting());
  PetscCall(VecSet(x, 3));
  PetscCall(VecScale(x, 2));
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0);
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PCHYPRE zeroes a vector, takes a write pointer, and reads through it. */
static PetscErrorCode WritePointerAfterSet(void)
{
  PetscScalar *values;
  Vec          x;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  for (int constant = 0; constant < 2; constant++) {
    PetscCall(FillOnDevice(x, 1));
    PetscCall(VecSet(x, constant));
    PetscCall(VecGetArrayWrite(x, &values));
    RecordScalars(LocalSize(N), values);
    values[0] = 7;
    PetscCall(VecRestoreArrayWrite(x, &values));
    PetscCall(VecScale(x, 2));
    RecordVec(x);
  }
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As `a = x.array` does in petsc4py. */
static PetscErrorCode HeldPointers(void)
{
  const PetscScalar *watched;
  PetscScalar       *held, dot;
  Vec                x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  PetscCall(CreateVec(N, 2, &y));
  PetscCall(VecGetArray(x, &held));
  PetscCall(VecGetArrayRead(y, &watched));
  for (int i = 0; i < 2; i++) {
    PetscCall(VecAXPY(x, 2, y));
    RecordScalars(LocalSize(N), held);
    held[i] = 7;
    PetscCall(VecDot(x, y, &dot));
    RecordScalar(dot);
    RecordVec(x); /* an inner pair of get and restore */
    held[2] += 1;
    PetscCall(VecSwap(x, y));
    RecordScalars(LocalSize(N), watched);
    PetscCall(VecSet(x, i));
    RecordScalars(LocalSize(N), held);
  }
  held[3] = 9;
  PetscCall(VecRestoreArrayRead(y, &watched));
  PetscCall(VecRestoreArray(x, &held));
  PetscCall(VecAXPY(x, 2, y));
  OnDevice(VecAXPY(x, 2, y));
  OnDevice(VecAXPY(y, 2, x));
  RecordVec(y);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PlacedArray(void)
{
  PetscScalar placed[N], *replacement;
  Vec         x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  PetscCall(CreateVec(N, 2, &y));
  for (PetscInt i = 0; i < N; i++) placed[i] = RandomScalar(3, i);
  PetscCall(VecPlaceArray(x, placed));
  PetscCall(VecAXPY(x, 2, y));
  PetscCall(VecResetArray(x));
  RecordScalars(LocalSize(N), placed);
  PetscCall(VecAXPY(y, 2, x));
  RecordVec(x);
  RecordVec(y);

  PetscCall(PetscMalloc1(N, &replacement));
  PetscCall(PetscArraycpy(replacement, placed, N));
  PetscCall(VecScale(x, 2));
  PetscCall(VecReplaceArray(x, replacement));
  PetscCall(VecAXPY(x, 2, y));
  RecordVec(x);
  PetscCall(VecDestroy(&x));

  Describe("a vector that has no array yet");
  PetscCall(VecDuplicate(y, &x));
  PetscCall(VecPlaceArray(x, placed));
  PetscCall(VecCopy(y, x));
  PetscCall(VecResetArray(x));
  RecordScalars(LocalSize(N), placed);
  RecordVec(x);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A PETSc without a device cannot pack from device memory. */
static PetscErrorCode MemTypeIsHost(void)
{
  const PetscScalar *read;
  PetscScalar       *values;
  PetscMemType       type;
  Vec                x;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  PetscCall(VecGetArrayReadAndMemType(x, &read, &type));
  Expect(type == PETSC_MEMTYPE_HOST);
  RecordScalars(LocalSize(N), read);
  PetscCall(VecRestoreArrayReadAndMemType(x, &read));
  PetscCall(VecScale(x, 2));
  PetscCall(VecGetArrayAndMemType(x, &values, &type));
  Expect(type == PETSC_MEMTYPE_HOST);
  values[0] = 7;
  PetscCall(VecRestoreArrayAndMemType(x, &values));
  PetscCall(VecScale(x, 2));
  RecordVec(x);
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A write through the device pointer outdates the host copy and any cached norm. A read outdates nothing. */
static PetscErrorCode DeviceArray(void)
{
  const PetscScalar *read;
  PetscScalar       *values, *overwritten;
  PetscObjectState   before, after;
  void              *stream, *device_stream;
  Vec                x;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyVec(KIND_OURS, LocalSize(N), &x));
  PetscCall(GraftVecGetStream(x, &stream));
  PetscCall(GraftDeviceGetStream(NULL, &device_stream));
  Expect(stream == device_stream);
  PetscCall(FillOnHost(x, 1));
  PetscCall(StartCounting());
  PetscCall(GraftVecGetDeviceArrayRead(x, &read));
  Expect(read);
  PetscCall(GraftVecRestoreDeviceArrayRead(x, &read));
  PetscCall(ReadOnHost(x));
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), BytesToMove());
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_HOST), 0);

  PetscCall(PetscObjectStateGet((PetscObject)x, &before));
  PetscCall(GraftVecGetDeviceArray(x, &values));
  PetscCall(GraftVecRestoreDeviceArray(x, &values));
  PetscCall(PetscObjectStateGet((PetscObject)x, &after));
  Expect(after > before);
  PetscCall(ReadOnHost(x));
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_HOST), BytesToMove());

  PetscCall(FillOnHost(x, 2));
  PetscCall(StartCounting());
  PetscCall(PetscObjectStateGet((PetscObject)x, &before));
  PetscCall(GraftVecGetDeviceArrayWrite(x, &overwritten));
  PetscCall(GraftVecRestoreDeviceArrayWrite(x, &overwritten));
  PetscCall(PetscObjectStateGet((PetscObject)x, &after));
  Expect(after > before);
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0);
  PetscCall(GraftDeviceSynchronize(NULL));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int own_views;

static PetscErrorCode CountView(Vec x, PetscViewer viewer)
{
  (void)x;
  (void)viewer;
  own_views++;
  return PETSC_SUCCESS;
}

/* A DM gives its vectors composed objects and a way to view them, which duplicates must keep. */
static PetscErrorCode Duplicates(void)
{
  PetscObject composed;
  PetscViewer viewer;
  Vec         x, *copies;
  IS          tag;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  PetscCall(VecSetBlockSize(x, 2));
  PetscCall(ISCreateStride(PETSC_COMM_SELF, 1, 0, 1, &tag));
  PetscCall(PetscObjectCompose((PetscObject)x, "tag", (PetscObject)tag));
  PetscCall(VecSetOperation(x, VECOP_VIEW, (void (*)(void))CountView));
  PetscCall(PetscViewerASCIIOpen(PETSC_COMM_WORLD, "/dev/null", &viewer));
  PetscCall(VecDuplicateVecs(x, 3, &copies));
  for (PetscInt i = 0; i < 3; i++) {
    PetscInt block;

    ExpectDevice(copies[i], setting.device);
    OnDevice(VecAXPY(copies[i], i + 1, x));
    PetscCall(VecGetBlockSize(copies[i], &block));
    RecordScalar(block);
    PetscCall(PetscObjectQuery((PetscObject)copies[i], "tag", &composed));
    RecordScalar(composed == (PetscObject)tag);
  }
  PetscCall(VecDestroy(&x));
  own_views = 0;
  PetscCall(VecView(copies[1], viewer));
  RecordScalar(own_views);
  PetscCall(PetscViewerDestroy(&viewer));
  for (PetscInt i = 0; i < 3; i++) RecordVec(copies[i]);
  PetscCall(VecDestroyVecs(3, &copies));
  PetscCall(ISDestroy(&tag));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What Graft leaves to PETSc works on the host copy. */
static PetscErrorCode StockOperations(void)
{
  PetscBool equal;
  PetscReal norm;
  Vec       x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  PetscCall(CreateVec(N, 1, &y));
  PetscCall(VecEqual(x, y, &equal));
  Expect(equal);
  PetscCall(VecScale(x, 2));
  PetscCall(VecExp(x));
  PetscCall(VecAXPY(x, 2, y));
  PetscCall(VecSetBlockSize(x, 2));
  PetscCall(VecStrideScale(x, 1, 3));
  PetscCall(VecAXPY(x, 2, y));
  PetscCall(VecStrideNorm(x, 0, NORM_2, &norm));
  RecordScalar(norm);
  RecordVec(x);
  PetscCall(VecSetRandom(y, NULL));
  PetscCall(VecScale(y, 2));
  RecordVec(y);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A seeded walk through the states of two vectors. */
static PetscErrorCode RandomWalk(void)
{
  Vec v[2];

  PetscFunctionBeginUser;
  PetscCall(CreateVec(40, 1, &v[0]));
  PetscCall(CreateVec(40, 2, &v[1]));
  for (PetscInt step = 0; step < 400; step++) {
    const PetscInt which = RandomBelow(3, step, 2), action = RandomBelow(4, step, 9);
    Vec            x = v[which], y = v[1 - which];
    PetscReal      norm;

    Describe("step %" PetscInt_FMT, step);
    if (action == 0) PetscCall(VecSet(x, step % 2));
    if (action == 1) PetscCall(FillOnHost(x, step));
    if (action == 2) PetscCall(SetEntry(x, step % 40, 3));
    if (action == 3) PetscCall(VecAXPBY(x, 0.5, -0.5, y));
    if (action == 4) PetscCall(VecCopy(y, x));
    if (action == 5) PetscCall(VecSwap(x, y));
    if (action == 6) PetscCall(MoveToDevice(x));
    if (action == 7) RecordVec(x);
    if (action == 8) {
      PetscCall(VecNorm(x, NORM_2, &norm));
      RecordScalar(norm);
    }
  }
  PetscCall(VecDestroy(&v[0]));
  PetscCall(VecDestroy(&v[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case access_cases[] = {
    {"fresh_vector_is_zero", FreshVectorIsZero, EACH_LAYOUT},
    {"copies_move_once", CopiesMoveOnce, INDEPENDENT},
    {"write_pointer_after_set", WritePointerAfterSet, 0},
    {"held_pointers", HeldPointers, 0},
    {"placed_array", PlacedArray, EACH_LAYOUT},
    {"mem_type_is_host", MemTypeIsHost, 0},
    {"device_array", DeviceArray, INDEPENDENT},
    {"duplicates", Duplicates, 0},
    {"stock_operations", StockOperations, 0},
    {"random_walk", RandomWalk, 0},
    {0},
};
