/* The site kernels that prepare a Dirac operator. They compute in double precision. */
#pragma once

#include <float.h>
#include "impls/lattice/dirac_ops.h"
#include "impls/lattice/entry.h"

/* An entry of F = (Q - Q^+) / 8 in one plane. */
GRAFT_INLINE Complex FieldStrength(const GraftFieldArrays *leaves, GraftPlace place, int plane, int row, int column)
{
  const int     n = leaves->columns, first = plane * n * n;
  const Complex q = GetNumber(leaves, place, first + row * n + column), mirrored = GetNumber(leaves, place, first + column * n + row);

  return Scale(0.125, Subtract(q, Conjugate(mirrored)));
}

/* In the chiral basis the blocks are sum_k sigma_k H_k, with H_k = -i csw / 2 (B_k -+ E_k), B = (F_yz, -F_xz, F_xy) and E_k = F_kt. */
GRAFT_INLINE void MakeClover(const void *context, size_t item)
{
  enum { XY, XZ, XT, YZ, YT, ZT, PLANES };
  const GraftCloverJob *job    = (const GraftCloverJob *)context;
  const GraftSite       site   = GraftSiteOf(&job->box, GRAFT_ALL, (int)item);
  const GraftPlace      leaves = GraftLocate(&job->leaves, site), clover = GraftLocate(&job->clover, site);
  const int             n = job->clover.columns;

  for (int k = 0; k < n * n; k++) {
    Complex f[PLANES];

    for (int plane = 0; plane < PLANES; plane++) {
      f[plane] = Scale(-job->csw / 2, TimesI(FieldStrength(&job->leaves, leaves, plane, k / n, k % n)));
    }
    for (int chirality = 0; chirality < 2; chirality++) {
      const Real    sign = chirality == 0 ? -1 : 1;
      const Complex x = AddScaled(f[YZ], sign, f[XT]), y = AddScaled(Negate(f[XZ]), sign, f[YT]);

      SetNumber(&job->clover, clover, 2 * chirality * n * n + k, AddScaled(f[XY], sign, f[ZT]));
      SetNumber(&job->clover, clover, (2 * chirality + 1) * n * n + k, Subtract(x, TimesI(y)));
    }
  }
}

/* Entry (i, j), with j <= i, of a block of the clover term. */
GRAFT_INLINE Complex BlockEntry(const GraftFieldArrays *clover, GraftPlace place, int chirality, int i, int j)
{
  const int n = clover->columns, a = 2 * chirality * n * n, b = a + n * n;

  if (i < n) return GetNumber(clover, place, a + i * n + j);
  if (j < n) return Conjugate(GetNumber(clover, place, b + j * n + i - n));
  return Negate(GetNumber(clover, place, a + (i - n) * n + j - n));
}

/* Fills row i of a triangle, and says whether anything of its pivot is left after cancellation. */
GRAFT_INLINE bool FactorRow(const GraftCloverFactorJob *job, GraftPlace clover, GraftPlace place, int chirality, int i)
{
  const GraftFieldArrays *factors = &job->factors;
  const int               order   = 2 * job->clover.columns;
  const Real              own     = BlockEntry(&job->clover, clover, chirality, i, i).re;
  Real                    pivot = job->diagonal + own, size = fabs(job->diagonal) + fabs(own);

  for (int j = 0; j < i; j++) {
    const Real divisor = GetNumber(factors, place, GraftFactorEntry(order, chirality, j, j)).re;
    Complex    rest    = BlockEntry(&job->clover, clover, chirality, i, j);

    for (int k = 0; k < j; k++) {
      const Complex mine   = GetNumber(factors, place, GraftFactorEntry(order, chirality, i, k));
      const Complex theirs = GetNumber(factors, place, GraftFactorEntry(order, chirality, j, k));

      rest = AddScaled(rest, -GetNumber(factors, place, GraftFactorEntry(order, chirality, k, k)).re, Multiply(mine, Conjugate(theirs)));
    }
    SetNumber(factors, place, GraftFactorEntry(order, chirality, i, j), Scale(1 / divisor, rest));
    pivot -= SquaredAbs(rest) / divisor;
    size += SquaredAbs(rest) / fabs(divisor);
  }
  SetNumber(factors, place, GraftFactorEntry(order, chirality, i, i), MakeComplex(pivot, 0));
  return fabs(pivot) > order * size * (factors->precision == GRAFT_SINGLE ? FLT_EPSILON : DBL_EPSILON);
}

GRAFT_INLINE void FactorClover(const void *context, size_t item)
{
  const GraftCloverFactorJob *job    = (const GraftCloverFactorJob *)context;
  const GraftSite             site   = GraftSiteOf(&job->box, job->parity, (int)item);
  const GraftPlace            clover = GraftLocate(&job->clover, site), factors = GraftLocate(&job->factors, site);
  bool                        sound = true;

  for (int chirality = 0; chirality < 2; chirality++) {
    for (int i = 0; i < 2 * job->clover.columns; i++) sound &= FactorRow(job, clover, factors, chirality, i);
  }
  job->faults[item] = sound ? 0 : 1;
}

GRAFT_INLINE void CompressLinks(const void *context, size_t item)
{
  const GraftCompressJob *job   = (const GraftCompressJob *)context;
  const GraftSite         site  = GraftSiteOf(&job->box, GRAFT_ALL, (int)item);
  const GraftPlace        links = GraftLocate(&job->links, site), kept = GraftLocate(&job->rows, site);
  Real                    error = 0;

  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    Complex rows[3][3];

    for (int k = 0; k < 9; k++) rows[k / 3][k % 3] = GetNumber(&job->links, links, 9 * mu + k);
    for (int k = 0; k < 6; k++) SetNumber(&job->rows, kept, 6 * mu + k, rows[k / 3][k % 3]);
    for (int column = 0; column < 3; column++) error += SquaredAbs(Subtract(rows[2][column], ThirdRow(rows[0], rows[1], column)));
  }
  job->errors[item] = sqrt(error);
}
