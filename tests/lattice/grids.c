/* Lattices, and ways to split them over the ranks at hand. */
#include "lattice.h"

/* The ranks go along mu, or half of them along mu and two along nu if that differs. */
static void AddSplit(Grids *grids, const PetscInt extents[], int mu, int nu)
{
  Grid *grid = &grids->at[grids->count++];

  for (int rho = 0; rho < GRAFT_DIRECTIONS; rho++) {
    grid->extents[rho] = extents[rho];
    grid->ranks[rho]   = 1;
  }
  grid->ranks[nu] = 2;
  grid->ranks[mu] = mu == nu ? setting.size : setting.size / 2;
}

Grids OneGrid(PetscInt x, PetscInt y, PetscInt z, PetscInt t)
{
  return (Grids){1, {{.extents = {x, y, z, t}}}};
}

Grids SplitGrids(PetscInt x, PetscInt y, PetscInt z, PetscInt t)
{
  const PetscInt extents[] = {x, y, z, t};
  Grids          grids     = {0};

  if (setting.size == 1) return OneGrid(x, y, z, t);
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    AddSplit(&grids, extents, mu, mu);
    for (int nu = 0; nu < mu && setting.size > 2 && setting.size % 2 == 0; nu++) AddSplit(&grids, extents, mu, nu);
  }
  return grids;
}

Grids AwkwardGrids(void)
{
  const struct {
    PetscInt extents[GRAFT_DIRECTIONS];
    int      mu, nu; /* the split; nu counts on four ranks only */
  } awkward[] = {
      {{1, 1, 1, 1}, 3, 3},  /* one site, its own neighbour */
      {{2, 2, 2, 2}, 1, 1},  /* up and down are one site; ranks have one slice or none */
      {{3, 5, 1, 2}, 1, 0},  /* odd extents, split unevenly */
      {{5, 3, 3, 3}, 0, 3},  /* more even sites than odd */
      {{1, 2, 7, 1}, 2, 2},  /* a plane */
      {{6, 2, 2, 6}, 0, 3},  /* part blocks; boxes of odd extents and odd origins */
      {{2, 2, 2, 10}, 3, 3}, /* uneven but bipartite, with interior sites */
  };
  Grids grids = {0};

  for (int i = 0; i < LENGTH(awkward); i++) {
    AddSplit(&grids, awkward[i].extents, awkward[i].mu, setting.size == 4 ? awkward[i].nu : awkward[i].mu);
  }
  return grids;
}

PetscErrorCode CreateLattice(const Grid *grid, GraftLattice *lattice)
{
  const PetscInt *extents = grid->extents;
  PetscInt        ranks[GRAFT_DIRECTIONS];

  PetscFunctionBeginUser;
  PetscCall(GraftLatticeCreate(PETSC_COMM_WORLD, lattice));
  PetscCall(GraftLatticeSetExtents(*lattice, GRAFT_DIRECTIONS, extents));
  if (grid->ranks[0]) PetscCall(GraftLatticeSetRanks(*lattice, GRAFT_DIRECTIONS, grid->ranks));
  PetscCall(GraftLatticeSetUp(*lattice));
  PetscCall(GraftLatticeGetRanks(*lattice, ranks));
  DescribeScene("%dx%dx%dx%d on %dx%dx%dx%d ranks", (int)extents[0], (int)extents[1], (int)extents[2], (int)extents[3], (int)ranks[0],
                (int)ranks[1], (int)ranks[2], (int)ranks[3]);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateWholeLattice(GraftLattice model, GraftLattice *lattice)
{
  PetscInt extents[GRAFT_DIRECTIONS];

  PetscFunctionBeginUser;
  PetscCall(GraftLatticeGetExtents(model, extents));
  PetscCall(GraftLatticeCreate(PETSC_COMM_SELF, lattice));
  PetscCall(GraftLatticeSetExtents(*lattice, GRAFT_DIRECTIONS, extents));
  PetscCall(GraftLatticeSetUp(*lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ForEachLattice(Grids grids, LatticeCheck *check)
{
  PetscFunctionBeginUser;
  for (int i = 0; i < grids.count; i++) {
    GraftLattice lattice;

    PetscCall(CreateLattice(&grids.at[i], &lattice));
    PetscCall(check(lattice));
    PetscCall(GraftLatticeDestroy(&lattice));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

bool IsBipartite(GraftLattice lattice)
{
  PetscInt extents[GRAFT_DIRECTIONS];

  PetscCallAbort(PETSC_COMM_SELF, GraftLatticeGetExtents(lattice, extents));
  return (extents[0] | extents[1] | extents[2] | extents[3]) % 2 == 0;
}
