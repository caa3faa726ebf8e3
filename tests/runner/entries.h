/* Host arrays of any of the four scalar types. A real type drops the imaginary part. */
#pragma once

#include "runner.h"

static inline size_t EntryBytes(GraftScalarType type)
{
  static const size_t bytes[] = {sizeof(float), sizeof(double), sizeof(float complex), sizeof(double complex)};

  return bytes[type];
}

static inline double complex GetEntry(GraftScalarType type, const void *array, size_t k)
{
  if (type == GRAFT_REAL_SINGLE) return ((const float *)array)[k];
  if (type == GRAFT_REAL_DOUBLE) return ((const double *)array)[k];
  if (type == GRAFT_COMPLEX_SINGLE) return ((const float complex *)array)[k];
  return ((const double complex *)array)[k];
}

static inline void SetEntry(GraftScalarType type, void *array, size_t k, double complex value)
{
  if (type == GRAFT_REAL_SINGLE) ((float *)array)[k] = (float)creal(value);
  else if (type == GRAFT_REAL_DOUBLE) ((double *)array)[k] = creal(value);
  else if (type == GRAFT_COMPLEX_SINGLE) ((float complex *)array)[k] = (float complex)value;
  else ((double complex *)array)[k] = value;
}
