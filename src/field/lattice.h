/* The inside of a lattice: its split among ranks, and the regions of a rank's halo. */
#pragma once

#include "field/field.h"
#include "sys/class.h"

/* Of a rank, of its halo, and along a direction. */
enum { GRAFT_MAX_SITES = 1 << 30 };

/* A face, edge or corner of the halo. What this rank sends for another's region of the same offset has the same size. */
typedef struct {
  int         offset[GRAFT_DIRECTIONS]; /* -1, 0 or 1 */
  int         start, slots;             /* in a parity's halo */
  PetscMPIInt source, destination;      /* the ranks at that offset, and at the opposite one */
} GraftRegion;

/* Lists in one device's memory, each made when first needed. */
typedef struct GraftSiteLists GraftSiteLists;
struct GraftSiteLists {
  GraftDevice     device;
  int            *boundary[2], boundary_counts[2];
  int            *sent;
  GraftSiteLists *next;
};

struct _p_GraftLattice {
  PETSCHEADER(int);
  PetscBool       is_set_up;
  int             extents[GRAFT_DIRECTIONS]; /* zeros until they are set */
  int             ranks[GRAFT_DIRECTIONS];   /* zero where set-up is to choose */
  GraftBox        box;
  GraftRegion     regions[GRAFT_REGIONS];          /* faces first */
  int             region_counts[2], halo_slots[2]; /* by reach; the slots of one parity */
  GraftSiteLists *lists;
};

/* All ranks answer alike, also those without sites. */
static inline bool GraftLatticeIsSplit(GraftLattice lattice)
{
  bool is_split = false;

  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) is_split |= GraftLatticeOccupiedRanks(lattice, mu) > 1;
  return is_split;
}

/* Completes the process grid and finds this rank's box, without communication. It changes nothing if it fails. */
PetscErrorCode GraftLatticePartition(GraftLattice);
void           GraftLatticeFindRegions(GraftLattice);
/* For each slot of the even and then the odd halo, with corners: the site that this rank sends, as a GRAFT_ARRAY_LISTED has it. */
PetscErrorCode GraftLatticeGetSentSites(GraftLattice, GraftDevice, const int *sites[]);
PetscErrorCode GraftLatticeDestroyLists(GraftLattice);

enum { GRAFT_MOST_COMPARED = 8 };

/* Collective. Fails unless all ranks give the same values: at most GRAFT_MOST_COMPARED, none of them negative. */
PetscErrorCode GraftCheckSameOnRanks(PetscObject, int count, const int values[], const char what[]);
