/* What each vector operation does to one entry, written once for the CPU and the GPUs.
   Callers pass a constant operation, so that each switch folds away. */
#pragma once

#include "impls/scalar.h"

/* w = f(a, b, c, x, y, z), in the order of the number of vectors read. */
typedef enum {
  GRAFT_MAP_FILL,
  GRAFT_MAP_COPY,
  GRAFT_MAP_SCALE,
  GRAFT_MAP_SHIFT,
  GRAFT_MAP_CONJUGATE,
  GRAFT_MAP_RECIPROCAL,
  GRAFT_MAP_ABS,
  GRAFT_MAP_SQRT_ABS,
  GRAFT_MAP_ADD,
  GRAFT_MAP_AXPY,
  GRAFT_MAP_AXPBY,
  GRAFT_MAP_MULTIPLY,
  GRAFT_MAP_DIVIDE,
  GRAFT_MAP_MIN,
  GRAFT_MAP_MAX,
  GRAFT_MAP_MAX_ABS,
  GRAFT_MAP_AXPBYPCZ,
  GRAFT_MAP_COUNT
} GraftMap;

GRAFT_INLINE int GraftMapInputs(GraftMap map)
{
  return (map >= GRAFT_MAP_COPY) + (map >= GRAFT_MAP_ADD) + (map >= GRAFT_MAP_AXPBYPCZ);
}

GRAFT_INLINE GraftReal GraftLarger(GraftReal x, GraftReal y)
{
  return x < y ? y : x;
}

GRAFT_INLINE GraftScalar GraftMapEntry(GraftMap map, GraftScalar a, GraftScalar b, GraftScalar c, GraftScalar x, GraftScalar y,
                                       GraftScalar z)
{
  const GraftScalar zero = 0, one = 1;

  switch (map) {
  case GRAFT_MAP_FILL:
    return a;
  case GRAFT_MAP_SCALE:
    return a * x;
  case GRAFT_MAP_SHIFT:
    return x + a;
  case GRAFT_MAP_CONJUGATE:
    return GraftConjugate(x);
  case GRAFT_MAP_RECIPROCAL:
    return x == zero ? x : one / x;
  case GRAFT_MAP_ABS:
    return GraftAbs(x);
  case GRAFT_MAP_SQRT_ABS:
    return sqrt(GraftAbs(x));
  case GRAFT_MAP_ADD:
    return x + y;
  case GRAFT_MAP_AXPY:
    return a * x + y;
  case GRAFT_MAP_AXPBY:
    return a * x + b * y;
  case GRAFT_MAP_MULTIPLY:
    return x * y;
  case GRAFT_MAP_DIVIDE: /* PETSc's versions differ in what they give for y = 0: it comes in a and b */
    return y == zero ? (x == zero ? b : a) : x / y;
  case GRAFT_MAP_MIN:
    return GraftRealPart(x) < GraftRealPart(y) ? GraftRealPart(x) : GraftRealPart(y);
  case GRAFT_MAP_MAX:
    return GraftLarger(GraftRealPart(x), GraftRealPart(y));
  case GRAFT_MAP_MAX_ABS:
    return GraftLarger(GraftAbs(x), GraftAbs(y));
  case GRAFT_MAP_AXPBYPCZ:
    return a * x + b * y + c * z;
  default:
    return x;
  }
}

/* Reductions to one scalar, in the order of the number of vectors read. All of them carry a NaN into the result. */
typedef enum {
  GRAFT_REDUCE_SUM,
  GRAFT_REDUCE_PRODUCT,
  GRAFT_REDUCE_SUM_ABS,
  GRAFT_REDUCE_SUM_SQUARES, /* of a x */
  GRAFT_REDUCE_MAX_ABS,
  GRAFT_REDUCE_DOT,
  GRAFT_REDUCE_TDOT,
  GRAFT_REDUCE_MAX_QUOTIENT,
  GRAFT_REDUCE_COUNT
} GraftReduction;

GRAFT_INLINE int GraftReductionInputs(GraftReduction reduction)
{
  return 1 + (reduction >= GRAFT_REDUCE_DOT);
}

GRAFT_INLINE GraftScalar GraftReductionStart(GraftReduction reduction)
{
  return reduction == GRAFT_REDUCE_PRODUCT ? 1 : 0;
}

/* |a x|^2, by parts: a complex product would make NaN of an infinite x. */
GRAFT_INLINE GraftReal GraftScaledSquare(GraftReal a, GraftScalar x)
{
  const GraftReal real = a * GraftRealPart(x);

  if (sizeof(GraftScalar) == sizeof(GraftReal)) return real * real;
  const GraftReal imaginary = a * GraftImaginaryPart(x);

  return real * real + imaginary * imaginary;
}

GRAFT_INLINE GraftScalar GraftReductionTerm(GraftReduction reduction, GraftReal a, GraftScalar x, GraftScalar y)
{
  const GraftScalar zero = 0;

  switch (reduction) {
  case GRAFT_REDUCE_SUM_ABS:
  case GRAFT_REDUCE_MAX_ABS:
    return GraftAbs(x);
  case GRAFT_REDUCE_SUM_SQUARES:
    return GraftScaledSquare(a, x);
  case GRAFT_REDUCE_DOT:
    return x * GraftConjugate(y);
  case GRAFT_REDUCE_TDOT:
    return x * y;
  case GRAFT_REDUCE_MAX_QUOTIENT:
    return GraftAbs(y == zero ? x : x / y);
  default:
    return x;
  }
}

GRAFT_INLINE GraftScalar GraftReductionCombine(GraftReduction reduction, GraftScalar p, GraftScalar q)
{
  switch (reduction) {
  case GRAFT_REDUCE_PRODUCT:
    return p * q;
  case GRAFT_REDUCE_MAX_ABS:
  case GRAFT_REDUCE_MAX_QUOTIENT:
    return (GraftRealPart(p) < GraftRealPart(q) || isnan(GraftRealPart(q))) ? q : p;
  default:
    return p + q;
  }
}

/* A search finds the first entry with the largest key. NaN is passed over. */
typedef enum { GRAFT_SEARCH_MAX, GRAFT_SEARCH_MIN, GRAFT_SEARCH_MAX_ABS, GRAFT_SEARCH_MIN_ABS, GRAFT_SEARCH_COUNT } GraftSearch;

typedef struct {
  GraftReal key;
  int64_t   position; /* -1 if there is no entry but NaN */
} GraftFound;

GRAFT_INLINE bool GraftSearchIsForMinimum(GraftSearch search)
{
  return search == GRAFT_SEARCH_MIN || search == GRAFT_SEARCH_MIN_ABS;
}

GRAFT_INLINE GraftReal GraftSearchKey(GraftSearch search, GraftScalar x)
{
  const GraftReal value = search >= GRAFT_SEARCH_MAX_ABS ? GraftAbs(x) : GraftRealPart(x);

  return GraftSearchIsForMinimum(search) ? -value : value;
}

GRAFT_INLINE GraftFound GraftSearchCombine(GraftFound p, GraftFound q)
{
  if (q.position < 0) return p;
  return (p.position < 0 || q.key > p.key || (q.key == p.key && q.position < p.position)) ? q : p;
}
