/* The table of a device for Dirac operators. */
#pragma once

#include <graftsite.h>
#include "impls/table.h"

typedef enum {
  GRAFT_LINKS_COMPLEX,
  GRAFT_LINKS_REAL,
  GRAFT_LINKS_TWO_ROWS /* of SU(3) */
} GraftLinkForm;

typedef enum { GRAFT_SITES_WHOLE, GRAFT_SITES_INTERIOR, GRAFT_SITES_LISTED } GraftSiteChoice;

/* out = factors^-1 (hop_factor H in + (addend_factor + clover) addend), on some sites of a subset.
   A field whose `elements` is zero is absent. All have one precision.
   `addend` may be `out` if there is no clover term, and `in` may be if the two are used on different parities. */
typedef struct {
  GraftBox         box;
  GraftSubset      subset;
  GraftSiteChoice  choice;
  const int       *lists[2]; /* of each parity's indices, if listed */
  int              counts[2];
  int              dimension;
  GraftLinkForm    form;
  bool             adjoint;
  bool             antiperiodic[GRAFT_DIRECTIONS];
  double           hop_factor, addend_factor;
  GraftFieldArrays links, in, addend, clover, factors, out;
} GraftHopJob;

/* Makes the clover term from the sums of leaves. */
typedef struct {
  GraftBox         box;
  double           csw;
  GraftFieldArrays leaves, clover;
} GraftCloverJob;

GRAFT_INLINE int GraftFactorEntry(int order, int chirality, int row, int column)
{
  return (chirality * order * (order + 1) + row * (row + 1)) / 2 + column;
}

/* Factorises diagonal + clover on one parity. faults[k] is 1 if site k has a pivot too small to divide by, and otherwise 0. */
typedef struct {
  GraftBox         box;
  GraftSubset      parity;
  double           diagonal;
  GraftFieldArrays clover, factors;
  GraftScalar     *faults;
} GraftCloverFactorJob;

/* Keeps two rows of each link. errors[k] says how far site k's third rows are from those rebuilt. */
typedef struct {
  GraftBox         box;
  GraftFieldArrays links, rows;
  GraftScalar     *errors;
} GraftCompressJob;

typedef struct GraftDiracOps {
  GraftStatus (*hop_single)(const GraftHopJob *);
  GraftStatus (*hop_double)(const GraftHopJob *);
  GraftStatus (*make_clover)(const GraftCloverJob *);
  GraftStatus (*factor_clover)(const GraftCloverFactorJob *);
  GraftStatus (*compress_links)(const GraftCompressJob *);
} GraftDiracOps;
