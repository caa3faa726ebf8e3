/* The two copies of a tile, and what moves between them. */
#include "twins.h"

static const Extents extents = {{['i'] = 30, ['j'] = 7}};

static PetscErrorCode Queries(void)
{
  GraftScalarType type;
  GraftDeviceType device;
  Twin            x;

  PetscFunctionBeginUser;
  PetscCall(CreateTwin(GRAFT_COMPLEX_SINGLE, "ij", &extents, 0, &x));
  PetscCall(ExpectBounds(x.tile, "ij", &extents));
  PetscCall(GraftTileGetScalarType(x.tile, &type));
  PetscCall(GraftTileGetDevice(x.tile, &device));
  ExpectCount(type, GRAFT_COMPLEX_SINGLE);
  ExpectName(device, setting.device);
  ExpectView(x.tile, "(-2:28, -1:6), complex single");
  ExpectTwin(&x);
  PetscCall(DestroyTwin(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A prefetch moves the tile once, and whatever uses it next moves nothing more. */
static PetscErrorCode Prefetches(void)
{
  PetscFunctionBeginUser;
  ForScalarTypes (type) {
    Twin x;

    PetscCall(CreateTwin(type, "ij", &extents, 1, &x));
    const PetscInt64 bytes = setting.own_memory ? (PetscInt64)(x.count * EntryBytes(type)) : 0;

    PetscCall(StartCounting());
    for (int repeat = 0; repeat < 2; repeat++) PetscCall(GraftTilePrefetchToDevice(x.tile));
    ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), bytes);
    ExpectTwin(&x);
    PetscCall(GraftTileScale(3, x.tile, GRAFT_TILE_OVERWRITE, &x.tile));
    PetscCall(ContractValues("ij->ij", 3, &x, NULL, GRAFT_TILE_OVERWRITE, &x));
    ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_HOST), 0);
    for (int repeat = 0; repeat < 2; repeat++) PetscCall(GraftTilePrefetchToHost(x.tile));
    ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_HOST), bytes);
    ExpectTwin(&x);
    ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_HOST), bytes);
    ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), bytes);
    PetscCall(DestroyTwin(&x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The host changes a tile whose upload is still queued, and then one that the device has changed. */
static PetscErrorCode HostWrites(void)
{
  Twin    x, w;
  double *array;

  PetscFunctionBeginUser;
  PetscCall(CreateTwin(GRAFT_REAL_DOUBLE, "ij", &extents, 1, &x));
  PetscCall(CreateExpected(GRAFT_REAL_DOUBLE, "ij", &extents, &w));
  PetscCall(GraftTileClone(x.tile, &w.tile));
  PetscCall(ContractValues("ij->ij", 1, &x, NULL, GRAFT_TILE_NEW, &w));
  PetscCall(FillTwin(&x, 2));
  PetscCall(GraftTileGetArray(w.tile, PETSC_MEMORY_ACCESS_READ_WRITE, (void *)&array));
  array[5] += 100;
  w.values[5] += 100;
  PetscCall(GraftTileRestoreArray(w.tile, (void *)&array));
  Expect(!array);
  PetscCall(GraftTileScale(2, x.tile, GRAFT_TILE_ACCUMULATE, &w.tile));
  PetscCall(ContractValues("ij->ij", 2, &x, NULL, GRAFT_TILE_ACCUMULATE, &w));
  ExpectTwin(&w);
  PetscCall(DestroyTwin(&x));
  PetscCall(DestroyTwin(&w));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On the cpu device, a loop stands for the user's kernel. */
static PetscErrorCode DeviceArrays(void)
{
  const PetscMemoryAccessMode modes[] = {PETSC_MEMORY_ACCESS_READ, PETSC_MEMORY_ACCESS_READ_WRITE};
  Twin                        x, w;
  void                       *arrays[2], *stream;

  PetscFunctionBeginUser;
  PetscCall(CreateTwin(GRAFT_REAL_SINGLE, "ij", &extents, 1, &x));
  PetscCall(CreateTwin(GRAFT_REAL_DOUBLE, "ji", &extents, 2, &w));
  const GraftTile tiles[] = {x.tile, w.tile};

  PetscCall(GraftTileGetDeviceArrays(2, tiles, modes, arrays, &stream));
  Expect(arrays[0] && arrays[1]);
  for (size_t k = 0; k < w.count && !setting.own_memory; k++) {
    ((double *)arrays[1])[k] += ((const float *)arrays[0])[k];
    w.values[k] += x.values[k];
  }
  ExpectTwin(&x);
  ExpectError("held for writing", GraftTilePrefetchToHost(w.tile));
  ExpectError("held for reading", GraftTileSet(x.tile, 1));
  ExpectError("already held", GraftTileGetDeviceArrays(1, tiles, modes, arrays, &stream));
  PetscCall(GraftTileRestoreDeviceArrays(2, tiles, arrays));
  ExpectError("not held", GraftTileRestoreDeviceArrays(2, tiles, arrays));
  PetscCall(StartCounting());
  ExpectTwin(&w);
  ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_HOST), setting.own_memory ? (PetscInt64)(w.count * sizeof(double)) : 0);
  PetscCall(DestroyTwin(&x));
  PetscCall(DestroyTwin(&w));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On a card of 4,600,000 bytes, one tile of 2 MiB fits beside what the streams keep, but neither a second nor a temporary. */
static PetscErrorCode SmallCard(void)
{
  const Extents large = {{['i'] = 64, ['j'] = 64, ['k'] = 64}};
  GraftTile     fresh = NULL;
  Twin          x, w;

  PetscFunctionBeginUser;
  if (!getenv("GRAFT_SIM_MEMORY_BYTES")) PetscFunctionReturn(Skip("the card is not a small one"));
  PetscCall(CreateTwin(GRAFT_REAL_DOUBLE, "ijk", &large, 1, &x));
  PetscCall(CreateTwin(GRAFT_REAL_DOUBLE, "ijk", &large, 2, &w));
  ExpectError("out of device memory", GraftTileClone(x.tile, &fresh));
  ExpectError("out of device memory", GraftTileContract("ijk,ijk->ijk", 1, x.tile, x.tile, GRAFT_TILE_NEW, &fresh));
  ExpectError("out of device memory", GraftTileScale(2, x.tile, GRAFT_TILE_OVERWRITE, &w.tile));
  ExpectError("out of device memory", GraftTilePermute("ijk->ijk", 2, x.tile, GRAFT_TILE_OVERWRITE, &x.tile));
  Expect(!fresh);
  ExpectTwin(&x);
  PetscCall(DestroyTwin(&x));
  PetscCall(GraftTileScale(2, w.tile, GRAFT_TILE_OVERWRITE, &w.tile));
  PetscCall(ContractValues("ijk->ijk", 2, &w, NULL, GRAFT_TILE_OVERWRITE, &w));
  ExpectTwin(&w);
  PetscCall(DestroyTwin(&w));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case storage_cases[] = {
    {"queries", Queries, INDEPENDENT},
    {"prefetches", Prefetches, INDEPENDENT},
    {"host_writes", HostWrites, INDEPENDENT},
    {"device_arrays", DeviceArrays, INDEPENDENT},
    {"small_card", SmallCard, INDEPENDENT | ONLY_IF_ASKED},
    {0},
};
