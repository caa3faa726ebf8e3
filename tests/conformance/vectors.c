/* Seeded vectors of each kind. */
#include "conformance.h"
#include <string.h>

const char *const kind_names[KIND_COUNT] = {"ours", "stock", "cpu", "another device"};
const PetscInt    edge_lengths[7]        = {0, 1, 31, 33, 63, 65, 4097};

/* The empty rank, if there is one, is the last but one. */
PetscInt LocalSize(PetscInt global)
{
  PetscInt owners = setting.size, place = setting.rank;

  if (setting.empty_rank) {
    if (setting.rank == setting.size - 2) return 0;
    owners--;
    place = PetscMin(place, owners - 1);
  }
  return global / owners + (place < global % owners);
}

GraftDeviceType DeviceOfKind(Kind kind)
{
  switch (kind) {
  case KIND_OURS:
    return setting.device;
  case KIND_CPU:
    return GRAFTCPU;
  case KIND_OTHER_DEVICE:
    return strcmp(setting.device, "sim32") == 0 ? "sim64" : "sim32";
  default:
    return NULL;
  }
}

/* A debugging PETSc refuses vector operations on two type names. */
bool TypeNamesMayMix(void)
{
  return setting.takeover || !PetscDefined(USE_DEBUG);
}

/* Takeover leaves alone a vector that is made for an array of the user's. */
static PetscErrorCode CreateStockVec(MPI_Comm comm, PetscInt local, Vec *x)
{
  PetscScalar *array;

  PetscFunctionBeginUser;
  if (setting.size == 1 || comm == PETSC_COMM_SELF) PetscCall(VecCreateSeqWithArray(comm, 1, local, NULL, x));
  else PetscCall(VecCreateMPIWithArray(comm, 1, local, PETSC_DECIDE, NULL, x));
  PetscCall(PetscCalloc1(local + 1, &array));
  PetscCall(VecReplaceArray(*x, array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Nothing has been written to the vector. */
PetscErrorCode CreateEmptyVecOn(MPI_Comm comm, Kind kind, PetscInt local, Vec *x)
{
  PetscFunctionBeginUser;
  if (kind == KIND_STOCK) {
    PetscCall(CreateStockVec(comm, local, x));
  } else {
    PetscCall(VecCreate(comm, x));
    PetscCall(VecSetSizes(*x, local, PETSC_DETERMINE));
    PetscCall(VecSetType(*x, setting.stock || setting.takeover ? VECSTANDARD : VECGRAFT));
    if (!setting.stock && kind != KIND_OURS) PetscCall(GraftVecSetDevice(*x, DeviceOfKind(kind)));
  }
  ExpectDevice(*x, DeviceOfKind(kind));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateEmptyVec(Kind kind, PetscInt local, Vec *x)
{
  return CreateEmptyVecOn(PETSC_COMM_WORLD, kind, local, x);
}

PetscErrorCode CreateVec(PetscInt global, PetscInt seed, Vec *x)
{
  PetscFunctionBeginUser;
  PetscCall(CreateEmptyVec(KIND_OURS, LocalSize(global), x));
  PetscCall(FillOnDevice(*x, seed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each rank has one ghost, at an end of the vector. */
PetscErrorCode CreateGhostedVec(PetscInt global, Vec *x)
{
  return VecCreateGhost(PETSC_COMM_WORLD, LocalSize(global), global, 1, (PetscInt[]){setting.rank ? 0 : global - 1}, x);
}

/* Leaves no valid copy on the host, so that any later use there shows as a download. */
PetscErrorCode MoveToDevice(Vec x)
{
  PetscScalar *values;

  PetscFunctionBeginUser;
  if (setting.stock) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftVecGetDeviceArray(x, &values));
  PetscCall(GraftVecRestoreDeviceArray(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReadOnHost(Vec x)
{
  const PetscScalar *values;

  PetscFunctionBeginUser;
  PetscCall(VecGetArrayRead(x, &values));
  PetscCall(VecRestoreArrayRead(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FillOnDevice(Vec x, PetscInt seed)
{
  PetscFunctionBeginUser;
  PetscCall(FillOnHost(x, seed));
  PetscCall(MoveToDevice(x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SetEntry(Vec x, PetscInt global_index, PetscScalar value)
{
  PetscScalar *values;
  PetscInt     first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(x, &first, &end));
  PetscCall(VecGetArray(x, &values));
  if (first <= global_index && global_index < end) values[global_index - first] = value;
  PetscCall(VecRestoreArray(x, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectDeviceAt(Place place, Vec x, GraftDeviceType expected)
{
  GraftDeviceType device;

  PetscFunctionBeginUser;
  if (setting.stock) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftVecGetDevice(x, &device));
  ExpectNameAt(place, device, expected);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectSameBitsAt(Place place, Vec x, Vec y)
{
  const PetscScalar *first, *second;
  PetscInt           n;
  PetscBool          same;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(x, &n));
  PetscCall(VecGetArrayRead(x, &first));
  PetscCall(VecGetArrayRead(y, &second));
  PetscCall(PetscArraycmp(first, second, n, &same));
  if (!same && !setting.stock) Fail(place, "differ in their bits");
  PetscCall(VecRestoreArrayRead(y, &second));
  PetscCall(VecRestoreArrayRead(x, &first));
  PetscFunctionReturn(PETSC_SUCCESS);
}
