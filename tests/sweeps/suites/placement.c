/* Where the pattern alone sends the work, without -graft_min_level_size. */
#include "sweeps.h"

static PetscErrorCode Apply(const Grid *grid, Placement placement)
{
  const char *const options[] = {"-pc_type ilu", "-pc_type sor"};
  System            s;

  PetscFunctionBeginUser;
  PetscCall(SystemCreate(grid, &s));
  for (PetscInt k = 0; k < LENGTH(options); k++) {
    PetscCall(SystemSetOptions(&s, options[k]));
    Placed(placement, PCApply(s.pc, s.b, s.x));
    RecordVec(s.x);
  }
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Chain(void)
{
  return Apply(&(Grid){"chain", .extents = {2000, 1, 1}}, ON_HOST);
}

/* Its levels take several blocks each, which on a real GPU wait for each other. */
static PetscErrorCode Wide(void)
{
  const PetscInt side = setting.slow ? 26 : 48;

  return Apply(&(Grid){"cube", .extents = {side, side, side}}, ON_DEVICE);
}

const Case placement_cases[] = {
    {"chain", Chain, EACH_MATRIX | ONLY_IF_ASKED},
    {"wide", Wide, MIRRORED | ONLY_IF_ASKED},
    {0},
};
