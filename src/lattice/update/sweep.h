/* What the gauge updates and the flow share. */
#pragma once

#include "impls/lattice/update_ops.h"
#include "lattice/gauge/links.h"
#include "lattice/streams.h"
#include "lattice/update/action.h"

typedef struct {
  PetscLogEvent force, drift, project, heat, momenta, flow;
} GraftUpdateEvents;

extern GraftUpdateEvents graft_update_events;

/* A seed for one update alone, which leaves all of the counter to its sites and draws. */
uint64_t GraftSeedOfUpdate(GraftDraw);

/* Fails unless the field holds SU(N) links in double precision, on all sites. */
PetscErrorCode GraftUpdateGetShape(GraftField links, const GraftFieldShape **);

/* Collective. Describes all links, but does not open them. It makes the work space if one is needed and *staples is NULL. */
PetscErrorCode GraftSweepBegin(GraftScope *, GraftField links, bool in_group, GraftField *staples, GraftLinkSweep *);

/* Collective. `deviation` becomes what projection into SU(N) would add to the links, and `largest` the size of its largest entry. */
PetscErrorCode GraftLinksMeasureDeviation(GraftField links, GraftField deviation, PetscReal *largest);

/* The numbers of a GraftForceJob. */
typedef struct {
  PetscReal carry, weight;
  bool      keeps, in_group;
} GraftForceUse;

/* Collective. `moved` may be NULL. */
PetscErrorCode GraftLinksApplyForce(GraftField links, GraftForceUse, GraftField algebra, GraftField moved, GraftField *staples);
