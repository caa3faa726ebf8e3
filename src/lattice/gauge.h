/* What operators and their solvers need of the folder gauge. */
#pragma once

#include <graftgauge.h>
#include "field/field.h"

/* Fails unless the argument holds links of any kind, on all sites. */
PetscErrorCode GraftLinksGetShape(GraftField, const GraftFieldShape **);

/* Collective. Fills a field of six complex matrices a site, of the links' order and in either precision, with Q_munu: the sum of the four
   plaquettes of a plane that begin and end at the site. The links may be of any of the three kinds. */
PetscErrorCode GraftGaugeCloverLeaves(GraftField links, GraftField leaves);
/* Collective. The largest size of all ranks' real terms on the scope's device, or NaN if one of them is. */
PetscErrorCode GraftFindLargestTerm(const GraftScope *, MPI_Comm, size_t count, const PetscScalar terms[], PetscReal *largest);
/* Collective. sums[t] += the sum of |x|^2 over global time slice t, for any field of all sites. */
PetscErrorCode GraftFieldAddSliceNorms(GraftField x, PetscReal sums[]);
