/* A tile beside the values that it should have, which plain loops work out. Values and factors are small integers, so every device must
   match exactly, in any precision and order of summation. */
#pragma once

#include <string.h>
#include "entries.h"

typedef struct {
  GraftTile       tile;
  GraftScalarType type;
  PetscInt        rank, extents[GRAFT_TILE_MAX_RANK];
  size_t          count;
  double complex *values;
} Twin;

/* The extent of each letter. Its lower bound depends on the letter, and is negative for some. */
typedef struct {
  PetscInt of[128];
} Extents;

#define ForScalarTypes(type) for (GraftScalarType type = GRAFT_REAL_SINGLE; (type) <= GRAFT_COMPLEX_DOUBLE; (type)++)

static inline bool IsComplex(GraftScalarType type)
{
  return type >= GRAFT_COMPLEX_SINGLE;
}

/* Without its imaginary part for a real type. */
static inline double complex FactorFor(GraftScalarType type, double complex a)
{
  return IsComplex(type) ? a : creal(a);
}

/* The letters end at the first character that is none. A twin without a tile, all zeros, awaits a new result. */
PetscErrorCode CreateExpected(GraftScalarType, const char letters[], const Extents *, Twin *);
/* Seed 0 leaves the tile as it was created. */
PetscErrorCode CreateTwin(GraftScalarType, const char letters[], const Extents *, PetscInt seed, Twin *);
/* The twin of a result: without a tile if that is to be new. */
PetscErrorCode CreateResult(GraftScalarType, const char letters[], const Extents *, GraftTileMode, Twin *);
PetscErrorCode FillTwin(Twin *, PetscInt seed);
PetscErrorCode DestroyTwin(Twin *);

/* Does to the values what a contraction would, or without y a permutation. */
PetscErrorCode ContractValues(const char labels[], double complex a, const Twin *x, const Twin *y, GraftTileMode, Twin *w);

PetscErrorCode ExpectTwinAt(Place, const Twin *);
#define ExpectTwin(twin) PetscCall(ExpectTwinAt(HERE(#twin), twin))
/* The tile has the bounds that the letters stand for. */
PetscErrorCode ExpectBounds(GraftTile, const char letters[], const Extents *);
