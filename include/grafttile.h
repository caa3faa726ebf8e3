/* Dense tensor tiles. Calls are queued on several streams, and give what they would give if each finished before the next began. */
#pragma once

#include <graftnumber.h>
#include <graftsys.h>
#include <petscdevicetypes.h>
#include <petscviewer.h>

#define GRAFT_TILE_MAX_RANK 12

GRAFT_EXTERN PetscClassId GRAFT_TILE_CLASSID;

/* Index d runs from lower[d] to upper[d] - 1, and the last index is the fastest in memory. A tile belongs to one process. */
typedef struct _p_GraftTile *GraftTile;

/* A tile of zeros. Without lower bounds, indices start at 0. */
GRAFT_EXTERN PetscErrorCode GraftTileCreate(GraftDeviceType, GraftScalarType, PetscInt rank, const PetscInt lower[], const PetscInt upper[],
                                            GraftTile *);
GRAFT_EXTERN PetscErrorCode GraftTileClone(GraftTile, GraftTile *);
GRAFT_EXTERN PetscErrorCode GraftTileGetShape(GraftTile, PetscInt *rank, const PetscInt *lower[], const PetscInt *upper[]);
GRAFT_EXTERN PetscErrorCode GraftTileGetSize(GraftTile, PetscCount *entries);
GRAFT_EXTERN PetscErrorCode GraftTileGetScalarType(GraftTile, GraftScalarType *);
GRAFT_EXTERN PetscErrorCode GraftTileGetDevice(GraftTile, GraftDeviceType *);
GRAFT_EXTERN PetscErrorCode GraftTileView(GraftTile, PetscViewer);
GRAFT_EXTERN PetscErrorCode GraftTileDestroy(GraftTile *);

/* Whether all operations compare extents only, and ignore bounds (-graft_tile_extents_only). */
GRAFT_EXTERN PetscErrorCode GraftTileSetExtentsOnly(PetscBool extents_only);
GRAFT_EXTERN PetscErrorCode GraftTileGetExtentsOnly(PetscBool *extents_only);

/* The entries on the host. `address` is that of a pointer to the tile's scalar type. */
GRAFT_EXTERN PetscErrorCode GraftTileGetArray(GraftTile, PetscMemoryAccessMode, void *address);
GRAFT_EXTERN PetscErrorCode GraftTileRestoreArray(GraftTile, void *address);
/* The entries of some tiles on their device, for kernels that are queued on `stream` before the arrays are restored. */
GRAFT_EXTERN PetscErrorCode GraftTileGetDeviceArrays(PetscInt count, const GraftTile[], const PetscMemoryAccessMode[], void *arrays[],
                                                     void **stream);
GRAFT_EXTERN PetscErrorCode GraftTileRestoreDeviceArrays(PetscInt count, const GraftTile[], void *arrays[]);
/* These start a transfer, if one is needed, and do not wait for it. */
GRAFT_EXTERN PetscErrorCode GraftTilePrefetchToDevice(GraftTile);
GRAFT_EXTERN PetscErrorCode GraftTilePrefetchToHost(GraftTile);

/* What becomes of the tile w that takes a result. Unless it is new, it may be one of the operands. */
typedef enum { GRAFT_TILE_NEW, GRAFT_TILE_OVERWRITE, GRAFT_TILE_ACCUMULATE } GraftTileMode;

/* Every entry a; a x; a x + b y; a x - b y; and x y entry by entry. */
GRAFT_EXTERN PetscErrorCode GraftTileSet(GraftTile w, PetscComplex a);
GRAFT_EXTERN PetscErrorCode GraftTileScale(PetscComplex a, GraftTile x, GraftTileMode, GraftTile *w);
GRAFT_EXTERN PetscErrorCode GraftTileAdd(PetscComplex a, GraftTile x, PetscComplex b, GraftTile y, GraftTileMode, GraftTile *w);
GRAFT_EXTERN PetscErrorCode GraftTileSubtract(PetscComplex a, GraftTile x, PetscComplex b, GraftTile y, GraftTileMode, GraftTile *w);
GRAFT_EXTERN PetscErrorCode GraftTileHadamard(GraftTile x, GraftTile y, GraftTileMode, GraftTile *w);

/* Labels are letters, one an index, as in "ijk->kij" and "abij,ijcd->abcd". A star after those of an operand conjugates it, so that
   "ki*,kj->ij" is a x^H y. */
GRAFT_EXTERN PetscErrorCode GraftTilePermute(const char labels[], PetscComplex a, GraftTile x, GraftTileMode, GraftTile *w);
GRAFT_EXTERN PetscErrorCode GraftTileContract(const char labels[], PetscComplex a, GraftTile x, GraftTile y, GraftTileMode, GraftTile *w);
/* GraftTileContract() for k = 0 to count - 1. Independent contractions of equal extents go as one batched GEMM. */
GRAFT_EXTERN PetscErrorCode GraftTileContractBatch(const char labels[], PetscComplex a, PetscInt count, const GraftTile x[],
                                                   const GraftTile y[], GraftTileMode, GraftTile w[]);

/* Reductions work in double precision, and wait for their tiles. Minima and maxima compare real parts. */
GRAFT_EXTERN PetscErrorCode GraftTileSquaredNorm(GraftTile x, PetscReal *result);
GRAFT_EXTERN PetscErrorCode GraftTileDot(GraftTile x, GraftTile y, PetscComplex *result); /* the sum of x conj(y) */
GRAFT_EXTERN PetscErrorCode GraftTileSum(GraftTile x, PetscComplex *result);
GRAFT_EXTERN PetscErrorCode GraftTileProduct(GraftTile x, PetscComplex *result);
GRAFT_EXTERN PetscErrorCode GraftTileMin(GraftTile x, PetscReal *result);
GRAFT_EXTERN PetscErrorCode GraftTileMax(GraftTile x, PetscReal *result);
GRAFT_EXTERN PetscErrorCode GraftTileAbsMin(GraftTile x, PetscReal *result);
GRAFT_EXTERN PetscErrorCode GraftTileAbsMax(GraftTile x, PetscReal *result);
