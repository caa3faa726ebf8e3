/* Hybrid Monte Carlo: fresh momenta, a trajectory, and the Metropolis test. */
#include "impls/lattice/random.h"
#include "lattice/streams.h"
#include "lattice/update/sampler.h"

/* A stable integration changes the energy by far less than this for each momentum, even from a cold start. */
static const PetscReal unstable_change = 0.05;

/* With a draw, the momenta and the auxiliary fields are first made anew. */
static PetscErrorCode MeasureEnergy(const GraftDynamics *dynamics, const GraftDraw *draw, PetscReal *energy)
{
  PetscComplex squares;

  PetscFunctionBegin;
  if (draw) PetscCall(GraftMomentaRefresh(dynamics->momenta, *draw));
  PetscCall(GraftFieldDot(dynamics->momenta, GRAFT_ALL, dynamics->momenta, &squares));
  *energy = PetscRealPartComplex(squares) / 2;
  for (int level = 0; level < dynamics->count; level++) {
    for (int k = 0; k < dynamics->scales[level].count; k++) {
      GraftAction term = dynamics->scales[level].terms[k];
      PetscReal   value;

      PetscCall(draw ? term->ops->refresh(term, *draw, &value) : term->ops->evaluate(term, &value));
      *energy += value;
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Begin(GraftSampler sampler, PetscReal *energy)
{
  const GraftDraw draw = {sampler->settings.seed, sampler->updates};

  PetscFunctionBegin;
  PetscCall(GraftLinksProject(sampler->links));
  PetscCall(MeasureEnergy(&sampler->dynamics, &draw, energy));
  PetscCheck(isfinite(*energy), PetscObjectComm((PetscObject)sampler), PETSC_ERR_FP, "The energy at the start of the trajectory is %g",
             *energy);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool Accepts(GraftSampler sampler, const GraftFieldShape *shape, PetscReal change)
{
  const PetscReal momenta = GraftLatticeVolume(shape->lattice) * GRAFT_DIRECTIONS * (shape->colors * shape->colors - 1);

  if (GraftSamplerSkipsMetropolis(sampler)) return change < unstable_change * momenta;
  return GraftRandomUniform((uint64_t)sampler->settings.seed, sampler->updates, GRAFT_STREAM_OF_METROPOLIS, 0).first < exp(-change);
}

static PetscErrorCode Propose(GraftSampler sampler, PetscReal record[GRAFT_HISTORIES], bool *stopped)
{
  const PetscInt         steps = GraftSamplerChooseSteps(sampler);
  const GraftFieldShape *shape;
  PetscReal              before, after;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(sampler->links, GRAFT_ALL, &shape));
  PetscCall(Begin(sampler, &before));
  PetscCall(GraftSamplerIntegrate(sampler, sampler->settings.length, steps, stopped));
  if (*stopped) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MeasureEnergy(&sampler->dynamics, NULL, &after));
  record[GRAFT_HISTORY_STEPS]    = (PetscReal)steps;
  record[GRAFT_HISTORY_DELTA_H]  = isfinite(after - before) ? after - before : PETSC_MAX_REAL;
  record[GRAFT_HISTORY_ACCEPTED] = Accepts(sampler, shape, record[GRAFT_HISTORY_DELTA_H]);
  /* The first rank decides, in case the ranks' sums or exponentials differ in the last bit. */
  PetscCallMPI(MPI_Bcast(record, GRAFT_HISTORIES, MPIU_REAL, 0, PetscObjectComm((PetscObject)sampler)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSamplerTrajectory(GraftSampler sampler, PetscReal record[GRAFT_HISTORIES], bool *stopped)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(GraftFieldCopy(sampler->links, GRAFT_ALL, sampler->dynamics.start));
  error = Propose(sampler, record, stopped);
  if (error || *stopped || record[GRAFT_HISTORY_ACCEPTED] == 0) {
    PetscCall(GraftFieldCopy(sampler->dynamics.start, GRAFT_ALL, sampler->links));
  }
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GoAndReturn(GraftSampler sampler, PetscReal *link_error, PetscReal *energy_error)
{
  const PetscInt steps      = GraftSamplerChooseSteps(sampler);
  GraftAutoField difference = NULL;
  PetscReal      before, after;

  PetscFunctionBegin;
  PetscCall(Begin(sampler, &before));
  PetscCall(GraftFieldDuplicate(sampler->links, &difference));
  PetscCall(GraftFieldCopy(sampler->links, GRAFT_ALL, difference));
  PetscCall(GraftSamplerIntegrate(sampler, sampler->settings.length, steps, NULL));
  PetscCall(GraftSamplerIntegrate(sampler, -sampler->settings.length, steps, NULL));
  PetscCall(MeasureEnergy(&sampler->dynamics, NULL, &after));
  PetscCall(GraftFieldAXPY(difference, GRAFT_ALL, -1, sampler->links));
  PetscCall(GraftFieldNorm(difference, GRAFT_ALL, NORM_INFINITY, link_error));
  *energy_error = fabs(after - before);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerCheckReversibility - Integrates the next trajectory forwards and back, and says how far from its start that ends.

  Collective

  Note:
  It gives the largest change in an entry of a link, and the size of the change in energy. The links and the chain stay as they are.
@*/
PetscErrorCode GraftSamplerCheckReversibility(GraftSampler sampler, PetscReal *link_error, PetscReal *energy_error)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  GraftCheckPointer(link_error);
  GraftCheckPointer(energy_error);
  PetscCall(GraftSamplerSetUp(sampler));
  PetscCheck(sampler->settings.algorithm == GRAFT_HMC, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE, "The heat bath has no trajectories");
  PetscCall(GraftFieldCopy(sampler->links, GRAFT_ALL, sampler->dynamics.start));
  error = GoAndReturn(sampler, link_error, energy_error);
  PetscCall(GraftFieldCopy(sampler->dynamics.start, GRAFT_ALL, sampler->links));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
