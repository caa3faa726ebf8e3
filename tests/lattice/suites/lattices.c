/* Lattices: how they are split, their options and viewer, and what they refuse. */
#include "lattice.h"

static PetscErrorCode CheckBoxesTile(GraftLattice lattice)
{
  GraftBox box;
  Plain    owners;

  PetscFunctionBeginUser;
  PetscCall(GraftLatticeGetBox(lattice, &box));
  PetscCall(CreatePlain(box.global_extents, 1, 1, &owners));
  for (GraftSubset parity = GRAFT_EVEN; parity <= GRAFT_ODD; parity++) {
    for (int k = 0; k < box.sites[parity]; k++) {
      const int site = (int)GraftSiteGlobalNumber(&box, GraftSiteOf(&box, parity, k));

      Expect(PlainIsIn(&owners, site, parity));
      owners.values[site] += 1;
    }
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, owners.values, 2 * owners.sites, MPI_DOUBLE, MPI_SUM, PETSC_COMM_WORLD));
  for (int site = 0; site < owners.sites; site++) ExpectNear(owners.values[site], 1, 0);
  PetscCall(DestroyPlain(&owners));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Boxes(void)
{
  PetscFunctionBeginUser;
  PetscCall(ForEachLattice(AwkwardGrids(), CheckBoxesTile));
  PetscCall(ForEachLattice(SplitGrids(3, 5, 2, 7), CheckBoxesTile));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChosenGrids(void)
{
  const struct {
    int      size;
    PetscInt extents[GRAFT_DIRECTIONS], asked[GRAFT_DIRECTIONS], chosen[GRAFT_DIRECTIONS];
  } rows[] = {
      {1, {4, 4, 4, 4}, {0}, {1, 1, 1, 1}},
      {2, {4, 4, 4, 4}, {0}, {1, 1, 1, 2}}, /* t comes first */
      {2, {4, 4, 4, 3}, {0}, {1, 1, 2, 1}}, /* the smallest box */
      {2, {8, 4, 4, 4}, {0}, {2, 1, 1, 1}}, /* the smallest surface */
      {2, {4, 4, 4, 4}, {0, PETSC_DECIDE, 1, 1}, {1, 2, 1, 1}},
      {2, {1, 1, 1, 1}, {0}, {1, 1, 1, 2}},
      {3, {4, 6, 4, 4}, {0}, {1, 3, 1, 1}},
      {4, {8, 8, 8, 8}, {0}, {1, 1, 1, 4}},
      {4, {6, 6, 6, 6}, {0}, {1, 1, 2, 2}},
      {4, {8, 4, 4, 4}, {0, 0, 0, 2}, {2, 1, 1, 2}},
      {4, {12, 6, 1, 1}, {0}, {4, 1, 1, 1}},
  };

  PetscFunctionBeginUser;
  for (int i = 0; i < LENGTH(rows); i++) {
    GraftLattice lattice;
    PetscInt     ranks[GRAFT_DIRECTIONS];

    if (rows[i].size != setting.size) continue;
    Describe("row %d", i);
    PetscCall(GraftLatticeCreate(PETSC_COMM_WORLD, &lattice));
    PetscCall(GraftLatticeSetExtents(lattice, GRAFT_DIRECTIONS, rows[i].extents));
    PetscCall(GraftLatticeSetRanks(lattice, GRAFT_DIRECTIONS, rows[i].asked));
    PetscCall(GraftLatticeSetUp(lattice));
    PetscCall(GraftLatticeGetRanks(lattice, ranks));
    for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) ExpectCount(ranks[mu], rows[i].chosen[mu]);
    PetscCall(GraftLatticeDestroy(&lattice));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Options(void)
{
  GraftLattice lattice;
  PetscInt     extents[GRAFT_DIRECTIONS], ranks[GRAFT_DIRECTIONS];

  PetscFunctionBeginUser;
  PetscCall(GraftLatticeCreate(PETSC_COMM_WORLD, &lattice));
  PetscCall(GraftLatticeSetOptionsPrefix(lattice, "plane_"));
  PetscCall(UseOptions((PetscObject)lattice, "-plane_graft_lattice_extents 2,2,2,2,2"));
  ExpectError("1 to 4 dimensions", GraftLatticeSetFromOptions(lattice));
  PetscCall(UseOptions((PetscObject)lattice, "-plane_graft_lattice_extents 12,5 -plane_graft_lattice_ranks 1,0 -graft_lattice_extents 9"));
  PetscCall(GraftLatticeSetFromOptions(lattice));
  PetscCall(UseOptions((PetscObject)lattice, NULL));
  ExpectView(lattice, "not set up");
  PetscCall(GraftLatticeSetUp(lattice));
  PetscCall(GraftLatticeGetExtents(lattice, extents));
  PetscCall(GraftLatticeGetRanks(lattice, ranks));
  Expect(extents[0] == 12 && extents[1] == 5 && extents[2] == 1 && extents[3] == 1);
  Expect(ranks[0] == 1 && ranks[1] == setting.size && ranks[2] == 1 && ranks[3] == 1);
  ExpectView(lattice, "(plane_)");
  ExpectView(lattice, "extents: 12 x 5 x 1 x 1");
  PetscCall(ExpectViewAt(HERE("lattice"), (PetscObject)lattice, PETSC_VIEWER_ASCII_INFO_DETAIL, "sites from (0, 0, 0, 0)", true));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Refusals(void)
{
  const PetscInt most = 1 << 30, size = setting.size;
  GraftLattice   lattice;
  GraftBox       box;

  PetscFunctionBeginUser;
  PetscCall(GraftLatticeCreate(PETSC_COMM_WORLD, &lattice));
  ExpectError("is NULL", GraftLatticeSetUp(NULL));
  ExpectError("no extents", GraftLatticeSetUp(lattice));
  ExpectError("GraftLatticeSetUp", GraftLatticeGetBox(lattice, &box));
  ExpectError("1 to 4 dimensions", GraftLatticeSetExtents(lattice, 0, (PetscInt[]){4}));
  ExpectError("direction y has 0", GraftLatticeSetExtents(lattice, 2, (PetscInt[]){4, 0}));
  ExpectError("direction x has -7", GraftLatticeSetRanks(lattice, 1, (PetscInt[]){-7}));
  PetscCall(GraftLatticeSetExtents(lattice, 4, (PetscInt[]){most, most, most, most}));
  ExpectError("the limit is 1073741824", GraftLatticeSetUp(lattice));
  if (size > 1) {
    PetscCall(GraftLatticeSetExtents(lattice, 1, (PetscInt[]){4 + setting.rank}));
    ExpectError("ranks differ", GraftLatticeSetUp(lattice));
    PetscCall(GraftLatticeSetExtents(lattice, 2, (PetscInt[]){most, size}));
    PetscCall(GraftLatticeSetRanks(lattice, 2, (PetscInt[]){1, size}));
    ExpectError("in its halo", GraftLatticeSetUp(lattice));
  }
  PetscCall(GraftLatticeSetExtents(lattice, 1, (PetscInt[]){most}));
  PetscCall(GraftLatticeSetRanks(lattice, 2, (PetscInt[]){size + 1, 0}));
  ExpectError("cannot be made of", GraftLatticeSetUp(lattice));
  PetscCall(GraftLatticeSetRanks(lattice, 1, &size));
  PetscCall(GraftLatticeSetUp(lattice));
  PetscCall(GraftLatticeGetBox(lattice, &box));
  ExpectBetween(GraftBoxCount(&box, GRAFT_ALL), most / size, most / size + 1);
  ExpectError("once it is set up", GraftLatticeSetExtents(lattice, 1, (PetscInt[]){4}));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case lattices_cases[] = {
    {"boxes", Boxes, INDEPENDENT},
    {"chosen_grids", ChosenGrids, INDEPENDENT},
    {"options", Options, INDEPENDENT},
    {"refusals", Refusals, INDEPENDENT},
    {0},
};
