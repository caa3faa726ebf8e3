// The scalar of a complex PETSc in device code. It is laid out, and passed, as C's double _Complex.
#pragma once

struct GraftScalar {
  GraftReal re, im;

  GraftScalar() = default;
  GRAFT_ANYWHERE constexpr GraftScalar(GraftReal real, GraftReal imaginary = 0) : re(real), im(imaginary) {}
};

GRAFT_INLINE GraftReal GraftRealPart(GraftScalar x)
{
  return x.re;
}

GRAFT_INLINE GraftReal GraftImaginaryPart(GraftScalar x)
{
  return x.im;
}

GRAFT_INLINE GraftScalar GraftConjugate(GraftScalar x)
{
  return {x.re, -x.im};
}

GRAFT_INLINE GraftReal GraftAbs(GraftScalar x)
{
  return hypot(x.re, x.im);
}

GRAFT_INLINE bool operator==(GraftScalar x, GraftScalar y)
{
  return x.re == y.re && x.im == y.im;
}

GRAFT_INLINE GraftScalar operator+(GraftScalar x, GraftScalar y)
{
  return {x.re + y.re, x.im + y.im};
}

GRAFT_INLINE GraftScalar operator*(GraftScalar x, GraftScalar y)
{
  return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

// Scaling first keeps the squares of y in range.
GRAFT_INLINE GraftScalar operator/(GraftScalar x, GraftScalar y)
{
  const GraftReal   scale   = fmax(fabs(y.re), fabs(y.im));
  const GraftScalar unit    = {y.re / scale, y.im / scale};
  const GraftScalar top     = GraftScalar(x.re / scale, x.im / scale) * GraftConjugate(unit);
  const GraftReal   squared = unit.re * unit.re + unit.im * unit.im;
  return {top.re / squared, top.im / squared};
}
