/* What other layers may do with lattices and fields. */
#pragma once

#include <graftfield.h>
#include "sys/buffer.h"
#include "sys/cleanup.h"

/* Local. Both hold once the lattice is set up. The list, of indices within a parity, has the sites that are not interior, and is on the
   device; it belongs to the lattice. */
const GraftBox *GraftLatticeBox(GraftLattice);
PetscErrorCode  GraftLatticeGetBoundary(GraftLattice, GraftDevice, GraftSubset parity, int *count, const int *sites[]);
/* The sites of all ranks, as a real, since they may overflow an integer. */
PetscReal GraftLatticeVolume(GraftLattice);
/* Whether every neighbour of a site has the other parity, which needs even extents. */
bool GraftLatticeIsBipartite(GraftLattice);
/* The ranks along a direction that have sites. They come before those that have none. */
int GraftLatticeOccupiedRanks(GraftLattice, int mu);
/* The rank that has a site. Coordinates may lie up to one step outside the lattice. */
PetscMPIInt GraftLatticeOwner(GraftLattice, const int x[GRAFT_DIRECTIONS]);
/* Fails unless both have the same extents, split alike over the same ranks. */
PetscErrorCode GraftLatticeCheckMatch(GraftLattice, GraftLattice);

PetscErrorCode GraftCheckPrecision(GraftPrecision);
PetscErrorCode GraftCheckSubset(GraftSubset);
/* For a number of colours or a fermion dimension; `what` names it in the message. */
PetscErrorCode GraftCheckColors(const char what[], PetscInt);
/* `both` names the two objects in the message. */
PetscErrorCode GraftCheckSameComm(PetscObject, PetscObject, const char both[]);

static inline char GraftDirectionName(int mu)
{
  return "xyzt"[mu];
}

static inline const char *GraftPrecisionName(GraftPrecision precision)
{
  return precision == GRAFT_SINGLE ? "single" : "double";
}

/* What a field is. It stays the same once the field is set up, but for the device. */
typedef struct {
  GraftLattice     lattice;
  GraftDevice      device;
  GraftFieldKind   kind;
  int              colors, dimension;
  GraftSubset      subset; /* the sites that it holds */
  GraftFieldArrays arrays; /* without pointers */
} GraftFieldShape;

/* Collective. A field of zeros, set up, on the shape's device if it has one. Only the user's kind takes its elements from the shape. */
PetscErrorCode GraftFieldCreateWithShape(const GraftFieldShape *, GraftFieldType, GraftField *);

GRAFT_DEFINE_AUTO(GraftField, GraftFieldDestroy)
#define GraftAutoField GraftAuto(GraftField)

/* Fails unless the argument is a field that is set up and holds those sites. */
PetscErrorCode GraftFieldGetShape(GraftField, GraftSubset, const GraftFieldShape **);
/* Fails unless the fields are on like lattices, and on one device. */
PetscErrorCode GraftCheckTogether(const GraftFieldShape *, const GraftFieldShape *);
/* Fails, naming what differs, unless both hold those sites and agree in lattice, device, precision and elements. */
PetscErrorCode GraftFieldCheckMatch(GraftField x, GraftField y, GraftSubset);
/* A number that grows whenever the values may have changed on this rank, also through a Vec. */
PetscInt64 GraftFieldVersion(GraftField);

/* Lends a field to a scope on its own device. GRAFT_WRITE promises to overwrite the given sites. */
PetscErrorCode GraftFieldOpen(GraftScope *, GraftField, GraftSubset, GraftAccess, GraftFieldArrays *);
/* Collective. For reading, with the whole halo up to date. */
PetscErrorCode GraftFieldOpenWithHalo(GraftScope *, GraftField, GraftFieldArrays *);

/* Some sites as one flat array, in which the odd follow the even. */
static inline void *GraftFieldFlat(const GraftFieldArrays *arrays, GraftSubset subset, size_t *numbers)
{
  const size_t even = subset != GRAFT_ODD ? arrays->sites[0] : 0, odd = subset != GRAFT_EVEN ? arrays->sites[1] : 0;

  *numbers = (even + odd) * arrays->elements * arrays->length;
  return arrays->owned[even == 0];
}

/* The reverse: points arrays without pointers at such a flat array. */
static inline void GraftFieldPoint(GraftFieldArrays *arrays, GraftSubset subset, void *flat)
{
  const size_t even = subset != GRAFT_ODD ? arrays->sites[0] : 0;

  arrays->owned[0] = subset != GRAFT_ODD ? flat : NULL;
  arrays->owned[1] =
      subset != GRAFT_EVEN && flat ? (char *)flat + even * arrays->elements * arrays->length * GraftNumberBytes(arrays) : NULL;
}

/* A halo, and the traffic that fills it, for any arrays of one shape. Only packed sites cross to the host, and work that is queued
   between Begin and End overlaps the exchange. On a lattice that is not split it does nothing. All but Destroy are collective. */
typedef struct _n_GraftExchange *GraftExchange;

typedef enum { GRAFT_REACH_FACES, GRAFT_REACH_CORNERS } GraftReach;

PetscErrorCode GraftExchangeCreate(GraftLattice, GraftDevice, const GraftFieldArrays *shape, GraftReach, GraftExchange *);
/* Sends the given sites of `arrays`, and points its halo at where the others' will arrive. One parity needs a bipartite lattice. */
PetscErrorCode GraftExchangeBegin(GraftExchange, GraftSubset, GraftFieldArrays *arrays);
PetscErrorCode GraftExchangeEnd(GraftExchange);
PetscErrorCode GraftExchangeDestroy(GraftExchange *);
