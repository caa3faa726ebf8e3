/* The lifecycle of a lattice. */
#include "field/lattice.h"

PetscClassId GRAFT_LATTICE_CLASSID;

/*@C
  GraftLatticeCreate - Makes a lattice. Give it extents, by `GraftLatticeSetExtents()` or by options, and call `GraftLatticeSetUp()`.

  Collective
@*/
PetscErrorCode GraftLatticeCreate(MPI_Comm comm, GraftLattice *lattice)
{
  PetscFunctionBegin;
  GraftCheckPointer(lattice);
  *lattice = NULL;
  GraftHeaderCreate(*lattice, GRAFT_LATTICE_CLASSID, "GraftLattice", "Periodic lattice", comm, GraftLatticeDestroy, GraftLatticeView);
  PetscCall(PetscObjectChangeTypeName((PetscObject)*lattice, "periodic"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeDestroy - Gives up a reference to a lattice. Its fields hold their own.

  Collective
@*/
PetscErrorCode GraftLatticeDestroy(GraftLattice *lattice)
{
  PetscFunctionBegin;
  GraftHeaderRelease(lattice, GRAFT_LATTICE_CLASSID);
  PetscCall(GraftLatticeDestroyLists(*lattice));
  PetscCall(PetscHeaderDestroy(lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Directions past those given get 1. */
static PetscErrorCode SetDirections(GraftLattice lattice, const char what[], PetscInt count, const PetscInt given[], bool may_decide,
                                    int values[GRAFT_DIRECTIONS])
{
  MPI_Comm comm = PetscObjectComm((PetscObject)lattice);

  PetscFunctionBegin;
  PetscCheck(!lattice->is_set_up, comm, PETSC_ERR_ARG_WRONGSTATE, "The %s of a lattice cannot change once it is set up", what);
  PetscCheck(count >= 1 && count <= GRAFT_DIRECTIONS, comm, PETSC_ERR_ARG_OUTOFRANGE,
             "A lattice has 1 to %d dimensions, but %s are given for %" PetscInt_FMT, GRAFT_DIRECTIONS, what, count);
  for (int mu = 0; mu < count; mu++) {
    const bool is_free = may_decide && (given[mu] == 0 || given[mu] == PETSC_DECIDE);

    PetscCheck(is_free || (given[mu] >= 1 && given[mu] <= GRAFT_MAX_SITES), comm, PETSC_ERR_ARG_OUTOFRANGE,
               "The %s of a lattice must be 1 to %d, but direction %c has %" PetscInt_FMT, what, GRAFT_MAX_SITES, GraftDirectionName(mu),
               given[mu]);
  }
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) values[mu] = mu < count ? (int)PetscMax(given[mu], 0) : 1;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeSetExtents - Sets the number of sites along x, y, z and t, or along the first of them. The others have one.

  Logically Collective
@*/
PetscErrorCode GraftLatticeSetExtents(GraftLattice lattice, PetscInt dimensions, const PetscInt extents[])
{
  PetscFunctionBegin;
  GraftCheckObject(lattice, GRAFT_LATTICE_CLASSID);
  GraftCheckPointer(extents);
  PetscCall(SetDirections(lattice, "extents", dimensions, extents, false, lattice->extents));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeSetRanks - Sets the number of ranks along x, y, z and t, or along the first of them. The others are not split.

  Logically Collective

  Note:
  An entry of 0 or `PETSC_DECIDE` is chosen at set-up, as all are by default. A split need not be even, and may leave ranks without sites.
@*/
PetscErrorCode GraftLatticeSetRanks(GraftLattice lattice, PetscInt dimensions, const PetscInt ranks[])
{
  PetscFunctionBegin;
  GraftCheckObject(lattice, GRAFT_LATTICE_CLASSID);
  GraftCheckPointer(ranks);
  PetscCall(SetDirections(lattice, "ranks", dimensions, ranks, true, lattice->ranks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeSetOptionsPrefix - Sets the prefix of a lattice's options.

  Logically Collective
@*/
PetscErrorCode GraftLatticeSetOptionsPrefix(GraftLattice lattice, const char prefix[])
{
  PetscFunctionBegin;
  GraftCheckObject(lattice, GRAFT_LATTICE_CLASSID);
  PetscCall(PetscObjectSetOptionsPrefix((PetscObject)lattice, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeSetFromOptions - Reads the options of a lattice, unless it is set up already.

  Collective

  Options Database Keys:
+ -graft_lattice_extents X,Y,Z,T - as `GraftLatticeSetExtents()`
. -graft_lattice_ranks X,Y,Z,T   - as `GraftLatticeSetRanks()`
- -graft_lattice_view            - views the lattice at set-up
@*/
PetscErrorCode GraftLatticeSetFromOptions(GraftLattice lattice)
{
  enum { ROOM = GRAFT_DIRECTIONS + 1 }; /* so that a list that is too long shows */
  PetscInt  extents[ROOM] = {0}, ranks[ROOM] = {0}, extent_count = ROOM, rank_count = ROOM;
  PetscBool has_extents, has_ranks;

  PetscFunctionBegin;
  GraftCheckObject(lattice, GRAFT_LATTICE_CLASSID);
  if (lattice->is_set_up) PetscFunctionReturn(PETSC_SUCCESS);
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    extents[mu] = lattice->extents[mu];
    ranks[mu]   = lattice->ranks[mu];
  }
  PetscObjectOptionsBegin((PetscObject)lattice);
  PetscCall(PetscOptionsIntArray("-graft_lattice_extents", "Sites along x, y, z and t", "GraftLatticeSetExtents", extents, &extent_count,
                                 &has_extents));
  PetscCall(PetscOptionsIntArray("-graft_lattice_ranks", "Ranks along x, y, z and t; 0 leaves the choice", "GraftLatticeSetRanks", ranks,
                                 &rank_count, &has_ranks));
  PetscOptionsEnd();
  if (has_extents) PetscCall(GraftLatticeSetExtents(lattice, extent_count, extents));
  if (has_ranks) PetscCall(GraftLatticeSetRanks(lattice, rank_count, ranks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeSetUp - Splits a lattice among its ranks. Setting up a field on it does so too.

  Collective

  Note:
  A rank may have at most 2^30 sites, and as many in its halo.
@*/
PetscErrorCode GraftLatticeSetUp(GraftLattice lattice)
{
  PetscFunctionBegin;
  GraftCheckObject(lattice, GRAFT_LATTICE_CLASSID);
  if (lattice->is_set_up) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftCheckSameOnRanks((PetscObject)lattice, GRAFT_DIRECTIONS, lattice->extents, "extents of a lattice"));
  PetscCall(GraftCheckSameOnRanks((PetscObject)lattice, GRAFT_DIRECTIONS, lattice->ranks, "process grid of a lattice"));
  PetscCheck(lattice->extents[0] > 0, PetscObjectComm((PetscObject)lattice), PETSC_ERR_ORDER,
             "A lattice has no extents: call GraftLatticeSetExtents(), or give -graft_lattice_extents");
  PetscCall(GraftLatticePartition(lattice));
  GraftLatticeFindRegions(lattice);
  lattice->is_set_up = PETSC_TRUE;
  PetscCall(PetscObjectViewFromOptions((PetscObject)lattice, NULL, "-graft_lattice_view"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeGetExtents - Gives the number of sites along each direction, or zeros if they are not set.
@*/
PetscErrorCode GraftLatticeGetExtents(GraftLattice lattice, PetscInt extents[GRAFT_DIRECTIONS])
{
  PetscFunctionBegin;
  GraftCheckObject(lattice, GRAFT_LATTICE_CLASSID);
  GraftCheckPointer(extents);
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) extents[mu] = lattice->extents[mu];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeGetRanks - Gives the number of ranks along each direction, or 0 where set-up has yet to choose. Ranks count x fastest.
@*/
PetscErrorCode GraftLatticeGetRanks(GraftLattice lattice, PetscInt ranks[GRAFT_DIRECTIONS])
{
  PetscFunctionBegin;
  GraftCheckObject(lattice, GRAFT_LATTICE_CLASSID);
  GraftCheckPointer(ranks);
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) ranks[mu] = lattice->ranks[mu];
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeGetBox - Gives this rank's part of a lattice that is set up. That of a rank without sites has an extent of 0.
@*/
PetscErrorCode GraftLatticeGetBox(GraftLattice lattice, GraftBox *box)
{
  PetscFunctionBegin;
  GraftCheckObject(lattice, GRAFT_LATTICE_CLASSID);
  GraftCheckPointer(box);
  PetscCheck(lattice->is_set_up, PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call GraftLatticeSetUp() before GraftLatticeGetBox()");
  *box = lattice->box;
  PetscFunctionReturn(PETSC_SUCCESS);
}

const GraftBox *GraftLatticeBox(GraftLattice lattice)
{
  return &lattice->box;
}

int GraftLatticeOccupiedRanks(GraftLattice lattice, int mu)
{
  return PetscMin(lattice->ranks[mu], lattice->extents[mu]);
}

PetscReal GraftLatticeVolume(GraftLattice lattice)
{
  const int *extents = lattice->extents;

  return (PetscReal)extents[0] * extents[1] * extents[2] * extents[3];
}

bool GraftLatticeIsBipartite(GraftLattice lattice)
{
  const int *extents = lattice->extents;

  return (extents[0] | extents[1] | extents[2] | extents[3]) % 2 == 0;
}

#define FOUR_FORMAT  "%d x %d x %d x %d"
#define FOUR(values) (values)[0], (values)[1], (values)[2], (values)[3]

PetscErrorCode GraftLatticeCheckMatch(GraftLattice a, GraftLattice b)
{
  PetscFunctionBegin;
  if (a == b) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftCheckSameComm((PetscObject)a, (PetscObject)b, "The fields' lattices"));
  PetscCheck(memcmp(a->extents, b->extents, sizeof(a->extents)) == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "The fields' lattices differ in their extents: " FOUR_FORMAT " and " FOUR_FORMAT, FOUR(a->extents), FOUR(b->extents));
  PetscCheck(memcmp(a->ranks, b->ranks, sizeof(a->ranks)) == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP,
             "The fields' lattices differ in their ranks: " FOUR_FORMAT " and " FOUR_FORMAT, FOUR(a->ranks), FOUR(b->ranks));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftLatticeView - Prints the extents and the process grid; with `PETSC_VIEWER_ASCII_INFO_DETAIL`, also each rank's box.

  Collective
@*/
PetscErrorCode GraftLatticeView(GraftLattice lattice, PetscViewer viewer)
{
  PetscViewerFormat format;
  PetscMPIInt       rank;

  PetscFunctionBegin;
  GraftCheckObject(lattice, GRAFT_LATTICE_CLASSID);
  PetscCall(GraftViewHeader((PetscObject)lattice, &viewer));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  extents: " FOUR_FORMAT "\n", FOUR(lattice->extents)));
  if (!lattice->is_set_up) PetscFunctionReturn(PetscViewerASCIIPrintf(viewer, "  not set up\n"));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  ranks: " FOUR_FORMAT "\n", FOUR(lattice->ranks)));
  PetscCall(PetscViewerGetFormat(viewer, &format));
  if (format != PETSC_VIEWER_ASCII_INFO_DETAIL) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm((PetscObject)lattice), &rank));
  PetscCall(PetscViewerASCIIPushSynchronized(viewer));
  PetscCall(PetscViewerASCIISynchronizedPrintf(viewer, "  [%d] " FOUR_FORMAT " sites from (%d, %d, %d, %d)\n", rank,
                                               FOUR(lattice->box.extents), FOUR(lattice->box.origin)));
  PetscCall(PetscViewerFlush(viewer));
  PetscCall(PetscViewerASCIIPopSynchronized(viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}
