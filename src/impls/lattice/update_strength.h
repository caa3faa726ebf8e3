/* The site kernel that measures the field strength. */
#pragma once

#include "impls/lattice/path.h"
#include "impls/lattice/update_ops.h"

/* `mean` is that of the imaginary parts on the leaves' diagonal. */
GRAFT_INLINE Complex StrengthEntry(Matrix leaves, Real mean, int i, int j)
{
  const Complex difference = Subtract(GetEntry(leaves, i, j), GetEntry(Adjoint(leaves), i, j));

  return Scale(0.125, i == j ? MakeComplex(0, difference.im - 2 * mean) : difference);
}

/* Planes k and 5 - k are dual. For anti-Hermitian matrices, tr(F G) is minus the sum of F_ij G_ij^*. */
GRAFT_INLINE void StrengthTerms(const void *context, size_t item)
{
  const GraftFieldStrengthJob *job    = (const GraftFieldStrengthJob *)context;
  const GraftSite              site   = GraftSiteOf(&job->box, GRAFT_ALL, (int)item);
  const int                    n      = job->leaves.columns;
  Real                         action = 0, charge = 0;

  for (int plane = 0; plane < 3; plane++) {
    const Matrix leaves = MatrixAt(&job->leaves, site, plane), dual = MatrixAt(&job->leaves, site, 5 - plane);
    const Real   mean = Trace(n, leaves).im / n, dual_mean = Trace(n, dual).im / n;

    for (int i = 0; i < n; i++) {
      for (int j = 0; j <= i; j++) {
        const Complex f = StrengthEntry(leaves, mean, i, j), g = StrengthEntry(dual, dual_mean, i, j);
        const Real    copies = i == j ? 1 : 2;

        action += copies * (SquaredAbs(f) + SquaredAbs(g));
        charge += (plane == 1 ? copies : -copies) * Multiply(f, Conjugate(g)).re;
      }
    }
  }
  job->actions[GraftSiteLocalNumber(&job->box, site)] = action;
  job->charges[GraftSiteLocalNumber(&job->box, site)] = charge;
}
