#include <ctype.h>
#include "twins.h"

static PetscInt LowerBound(char letter)
{
  return letter % 5 - 2;
}

PetscErrorCode CreateExpected(GraftScalarType type, const char letters[], const Extents *extents, Twin *twin)
{
  PetscFunctionBeginUser;
  *twin = (Twin){.type = type, .count = 1};
  for (; isalpha(*letters); letters++) {
    twin->extents[twin->rank++] = extents->of[(int)*letters];
    twin->count *= (size_t)extents->of[(int)*letters];
  }
  PetscCall(PetscCalloc1(twin->count, &twin->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateTwin(GraftScalarType type, const char letters[], const Extents *extents, PetscInt seed, Twin *twin)
{
  PetscInt lower[GRAFT_TILE_MAX_RANK], upper[GRAFT_TILE_MAX_RANK];

  PetscFunctionBeginUser;
  PetscCall(CreateExpected(type, letters, extents, twin));
  for (PetscInt d = 0; d < twin->rank; d++) {
    lower[d] = LowerBound(letters[d]);
    upper[d] = lower[d] + twin->extents[d];
  }
  PetscCall(GraftTileCreate(setting.device, type, twin->rank, lower, upper, &twin->tile));
  if (seed != 0) PetscCall(FillTwin(twin, seed));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateResult(GraftScalarType type, const char letters[], const Extents *extents, GraftTileMode mode, Twin *twin)
{
  return mode == GRAFT_TILE_NEW ? CreateExpected(type, letters, extents, twin) : CreateTwin(type, letters, extents, 99, twin);
}

PetscErrorCode FillTwin(Twin *twin, PetscInt seed)
{
  void *array;

  PetscFunctionBeginUser;
  PetscCall(GraftTileGetArray(twin->tile, PETSC_MEMORY_ACCESS_WRITE, (void *)&array));
  for (size_t k = 0; k < twin->count; k++) {
    const int digits = (int)RandomBelow(seed, (PetscInt64)k, 81), real = digits % 9 - 4, imaginary = digits / 9 - 4;

    twin->values[k] = FactorFor(twin->type, real + imaginary * I);
    SetEntry(twin->type, array, k, twin->values[k]);
  }
  PetscCall(GraftTileRestoreArray(twin->tile, (void *)&array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode DestroyTwin(Twin *twin)
{
  PetscFunctionBeginUser;
  PetscCall(GraftTileDestroy(&twin->tile));
  PetscCall(PetscFree(twin->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static size_t Position(const Twin *twin, const char letters[], const Extents *at)
{
  size_t position = 0;

  for (PetscInt d = 0; d < twin->rank; d++) position = position * (size_t)twin->extents[d] + (size_t)at->of[(int)letters[d]];
  return position;
}

static double complex Value(const Twin *twin, const char letters[], const Extents *at)
{
  const double complex value = twin->values[Position(twin, letters, at)];

  return letters[twin->rank] == '*' ? conj(value) : value;
}

/* Steps through all values of the letters, as an odometer does. */
static bool Advance(const char letters[], const Extents *extents, Extents *at)
{
  for (; *letters; letters++) {
    if (++at->of[(int)*letters] < extents->of[(int)*letters]) return true;
    at->of[(int)*letters] = 0;
  }
  return false;
}

static void Collect(const Twin *twin, const char letters[], char all[], Extents *extents)
{
  for (PetscInt d = 0; d < twin->rank; d++) {
    if (!strchr(all, letters[d])) all[strlen(all)] = letters[d];
    extents->of[(int)letters[d]] = twin->extents[d];
  }
}

PetscErrorCode ContractValues(const char labels[], double complex a, const Twin *x, const Twin *y, GraftTileMode mode, Twin *w)
{
  const char     *of_y = y ? strchr(labels, ',') + 1 : NULL, *of_w = strchr(labels, '>') + 1;
  char            all[2 * GRAFT_TILE_MAX_RANK + 1] = "";
  Extents         extents = {{0}}, at = {{0}};
  double complex *sums;

  PetscFunctionBeginUser;
  Collect(x, labels, all, &extents);
  if (y) Collect(y, of_y, all, &extents);
  PetscCall(PetscCalloc1(w->count, &sums));
  for (bool more = x->count > 0 && (!y || y->count > 0); more; more = Advance(all, &extents, &at)) {
    sums[Position(w, of_w, &at)] += Value(x, labels, &at) * (y ? Value(y, of_y, &at) : 1);
  }
  for (size_t k = 0; k < w->count; k++) w->values[k] = a * sums[k] + (mode == GRAFT_TILE_ACCUMULATE ? w->values[k] : 0);
  PetscCall(PetscFree(sums));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectTwinAt(Place place, const Twin *twin)
{
  const void *array;
  PetscCount  count;

  PetscFunctionBeginUser;
  PetscCall(GraftTileGetSize(twin->tile, &count));
  PetscCheck((size_t)count == twin->count, PETSC_COMM_SELF, PETSC_ERR_PLIB, "%s has the wrong size", place.text);
  PetscCall(GraftTileGetArray(twin->tile, PETSC_MEMORY_ACCESS_READ, (void *)&array));
  for (size_t k = 0; k < twin->count; k++) {
    const double complex found = GetEntry(twin->type, array, k), expected = twin->values[k];

    if (found == expected) continue;
    Fail(place, "entry %zu is %g%+gi, not %g%+gi", k, creal(found), cimag(found), creal(expected), cimag(expected));
    break;
  }
  PetscCall(GraftTileRestoreArray(twin->tile, (void *)&array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectBounds(GraftTile tile, const char letters[], const Extents *extents)
{
  const PetscInt *lower, *upper;
  PetscInt        rank;

  PetscFunctionBeginUser;
  PetscCall(GraftTileGetShape(tile, &rank, &lower, &upper));
  ExpectCount(rank, (PetscInt64)strlen(letters));
  for (PetscInt d = 0; d < rank && letters[d]; d++) {
    ExpectCount(lower[d], LowerBound(letters[d]));
    ExpectCount(upper[d] - lower[d], extents->of[(int)letters[d]]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
