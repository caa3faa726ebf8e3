#include <float.h>
#include "entries.h"
#include "mirror.h"

Tested tested;

PetscErrorCode ForEachType(PetscErrorCode (*check)(void))
{
  static const Tested types[] = {
      {GRAFT_REAL_SINGLE, false, true, sizeof(float), FLT_EPSILON},
      {GRAFT_REAL_DOUBLE, false, false, sizeof(double), DBL_EPSILON},
      {GRAFT_COMPLEX_SINGLE, true, true, sizeof(float complex), FLT_EPSILON},
      {GRAFT_COMPLEX_DOUBLE, true, false, sizeof(double complex), DBL_EPSILON},
  };

  PetscFunctionBeginUser;
  for (PetscInt t = 0; t < LENGTH(types); t++) {
    tested = types[t];
    DescribeScene("%s %s", tested.is_complex ? "complex" : "real", tested.is_single ? "single" : "double");
    PetscCall(check());
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static double RoundReal(double x)
{
  return tested.is_single ? (float)x : x;
}

Number Round(Number z)
{
  return PetscCMPLX(RoundReal(creal(z)), tested.is_complex ? RoundReal(cimag(z)) : 0);
}

Number Times(Number y, Number z)
{
  return Round(PetscCMPLX(RoundReal(creal(y) * creal(z)) - RoundReal(cimag(y) * cimag(z)),
                          RoundReal(creal(y) * cimag(z)) + RoundReal(cimag(y) * creal(z))));
}

Number RandomNumber(PetscInt seed, PetscInt64 position)
{
  return Round(PetscCMPLX(RandomReal(seed, 2 * position), RandomReal(seed, 2 * position + 1)));
}

void Store(void *raw, PetscCount k, Number z)
{
  SetEntry(tested.type, raw, (size_t)k, z);
}

Number Load(const void *raw, PetscCount k)
{
  return GetEntry(tested.type, raw, (size_t)k);
}

PetscErrorCode MirrorCreate(PetscCount length, PetscInt seed, Mirror *mirror)
{
  PetscFunctionBeginUser;
  mirror->length = length;
  PetscCall(GraftArrayCreate(NULL, tested.type, length, &mirror->array));
  PetscCall(GraftArrayGetPointer(mirror->array, (void **)&mirror->pointer));
  PetscCall(PetscMalloc1(length, &mirror->values));
  for (PetscCount k = 0; k < length; k++) mirror->values[k] = RandomNumber(seed, k);
  PetscCall(MirrorUpload(mirror));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MirrorDestroy(Mirror *mirror)
{
  PetscFunctionBeginUser;
  PetscCall(GraftArrayDestroy(&mirror->array));
  PetscCall(PetscFree(mirror->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode MirrorUpload(const Mirror *mirror)
{
  Number *raw;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(mirror->length, &raw));
  for (PetscCount k = 0; k < mirror->length; k++) Store(raw, k, mirror->values[k]);
  PetscCall(GraftArraySetValues(mirror->array, 0, mirror->length, raw));
  PetscCall(PetscFree(raw));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void *MirrorAt(const Mirror *mirror, PetscCount position)
{
  return mirror->pointer + (size_t)position * tested.size;
}

PetscErrorCode ExpectMirroredAt(Place place, const Mirror *mirror, double tolerance)
{
  Number *raw;

  PetscFunctionBeginUser;
  PetscCall(PetscMalloc1(mirror->length, &raw));
  PetscCall(GraftArrayGetValues(mirror->array, 0, mirror->length, raw));
  for (PetscCount k = 0; k < mirror->length; k++) {
    const Number found = Load(raw, k), expected = mirror->values[k];

    if (found == expected || cabs(found - expected) <= tolerance * tested.epsilon * fmax(1, cabs(expected))) continue;
    Fail(place, "entry %td is %.17g%+.17gi, not %.17g%+.17gi", k, creal(found), cimag(found), creal(expected), cimag(expected));
    break;
  }
  PetscCall(PetscFree(raw));
  PetscFunctionReturn(PETSC_SUCCESS);
}
