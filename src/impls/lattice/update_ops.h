/* The table of a device for changing gauge links. All fields hold doubles. */
#pragma once

#include <graftsite.h>
#include "impls/table.h"

/* A thread keeps matrices up to this order in registers. */
enum { GRAFT_SMALL_COLORS = 3 };

/* The links that a job works on. Every job begins with this. */
typedef struct {
  GraftBox         box;
  GraftSubset      subset;
  int              first_mu, directions;
  bool             is_regular; /* the extents are even, and all blocks of sites are full */
  GraftFieldArrays links;
  GraftFieldArrays staples;  /* work space, unless the order is small and the links are in the group */
  bool             in_group; /* the links are in SU(N) to rounding, so their last rows need not be read */
} GraftLinkSweep;

/* X = carry X + weight Re tr(i T_a O), where O sums the six plaquettes that begin with a link. The links come with their halo.
   Old values of X are not read for a carry of 0. If there is a field `moved`, it becomes exp(i X) U. */
typedef struct {
  GraftLinkSweep   sweep;
  GraftFieldArrays algebra, moved;
  double           carry, weight;
  bool             keeps; /* whether the new X is needed afterwards */
} GraftForceJob;

/* U = exp(i step P) U */
typedef struct {
  GraftLinkSweep   sweep;
  GraftFieldArrays momenta;
  double           step;
} GraftDriftJob;

/* For one direction and parity, with the halo. The weight of a link is exp(coupling Re tr O). */
typedef struct {
  GraftLinkSweep sweep;
  bool           overrelaxes;
  double         coupling;
  uint64_t       seed;
  uint32_t       stream;
} GraftHeatJob;

/* Each real becomes a normal draw. */
typedef struct {
  GraftBox         box;
  GraftFieldArrays momenta;
  uint64_t         seed;
  uint32_t         stream;
} GraftMomentaJob;

/* From the clover leaves, with F the traceless part of (Q - Q^+) / 8, and for the site with local number k:
   actions[k] = -sum tr F^2, and charges[k] = tr(F_xy F_zt - F_xz F_yt + F_xt F_yz). */
typedef struct {
  GraftBox         box;
  GraftFieldArrays leaves;
  GraftScalar     *actions, *charges;
} GraftFieldStrengthJob;

typedef struct GraftUpdateOps {
  GraftStatus (*force)(const GraftForceJob *);
  GraftStatus (*drift)(const GraftDriftJob *);
  GraftStatus (*project)(const GraftLinkSweep *);
  GraftStatus (*heat)(const GraftHeatJob *);
  GraftStatus (*draw_momenta)(const GraftMomentaJob *);
  GraftStatus (*strength_terms)(const GraftFieldStrengthJob *);
} GraftUpdateOps;
