/* The steps of a fermion force that follow its solve, and the term for the determinant of the odd diagonal block. */
#include "lattice/gauge/links.h"
#include "lattice/update/flavors.h"

/* Gives the scope its device. */
static PetscErrorCode BeginJob(const GraftFlavors *flavors, GraftScope *scope, GraftFermionJob *job)
{
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  PetscCall(GraftDiracGetShape(flavors->dirac, &shape));
  scope->device = shape->device;
  *job          = (GraftFermionJob){.box = *GraftLatticeBox(shape->lattice), .csw = flavors->parameters.csw};
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) job->antiperiodic[mu] = flavors->parameters.boundaries[mu] == GRAFT_ANTIPERIODIC;
  PetscCall(GraftFieldOpen(scope, flavors->represented, GRAFT_ALL, GRAFT_READ, &job->links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ContractSpinors(GraftFlavors *flavors)
{
  GraftScopeBegin(scope, NULL, "GraftFermionForce");
  GraftFermionJob job;

  PetscFunctionBegin;
  PetscCall(BeginJob(flavors, &scope, &job));
  PetscCall(GraftFieldOpenWithHalo(&scope, flavors->x, &job.x));
  PetscCall(GraftFieldOpenWithHalo(&scope, flavors->y, &job.y));
  PetscCall(GraftFieldOpen(&scope, flavors->loops, GRAFT_ALL, GRAFT_WRITE, &job.loops));
  GraftCallDevice(scope.device, fermion->hop_loops, &job);
  if (flavors->weights) {
    PetscCall(GraftFieldOpen(&scope, flavors->weights, GRAFT_ALL, GRAFT_WRITE, &job.weights));
    GraftCallDevice(scope.device, fermion->spinor_weights, &job);
  }
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(PetscLogFlops((flavors->weights ? 384.0 : 256.0) * job.links.length * GraftBoxCount(&job.box, GRAFT_ALL)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddCloverLoops(GraftFlavors *flavors)
{
  enum { PRODUCTS_OF_SITE = 24 * 11 };
  GraftScopeBegin(scope, NULL, "GraftFermionForce");
  const GraftFieldShape *shape;
  GraftFermionJob        job;

  PetscFunctionBegin;
  PetscCall(BeginJob(flavors, &scope, &job));
  PetscCall(GraftFieldOpenWithHalo(&scope, flavors->represented, &job.links));
  PetscCall(GraftFieldOpenWithHalo(&scope, flavors->weights, &job.weights));
  PetscCall(GraftFieldOpen(&scope, flavors->loops, GRAFT_ALL, GRAFT_UPDATE, &job.loops));
  GraftCallDevice(scope.device, fermion->add_clover_loops, &job);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(GraftDiracGetShape(flavors->dirac, &shape));
  PetscCall(GraftLogProducts(shape, (PetscLogDouble)PRODUCTS_OF_SITE * GraftBoxCount(&job.box, GRAFT_ALL)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The loops hold the share of the hopping term. */
static PetscErrorCode FinishKick(GraftFlavors *flavors, PetscReal step, GraftField momenta)
{
  const GraftFieldShape *links, *shape;
  MPI_Comm               comm = PetscObjectComm((PetscObject)flavors->links);

  PetscFunctionBegin;
  PetscCall(GraftDiracGetShape(flavors->dirac, &links));
  PetscCall(GraftFieldGetShape(momenta, GRAFT_ALL, &shape));
  PetscCall(GraftCheckTogether(links, shape));
  PetscCheck(shape->kind == GRAFT_FIELD_ALGEBRA && shape->colors == links->colors, comm, PETSC_ERR_ARG_INCOMP,
             "The momenta must be algebra vectors of SU(%d)", links->colors);
  if (flavors->weights) PetscCall(AddCloverLoops(flavors));
  GraftScopeBegin(scope, shape->device, "GraftFermionForce");
  GraftLoopsJob job = {.box = *GraftLatticeBox(shape->lattice), .step = step};

  GraftCallAgreed(comm, GraftScopeRead(&scope, &flavors->generators, 1, &job.generators));
  PetscCall(GraftFieldOpen(&scope, flavors->loops, GRAFT_ALL, GRAFT_READ, &job.loops));
  PetscCall(GraftFieldOpen(&scope, momenta, GRAFT_ALL, GRAFT_UPDATE, &job.momenta));
  GraftCallDevice(scope.device, fermion->kick, &job);
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFlavorsKick(GraftFlavors *flavors, PetscReal step, GraftField momenta)
{
  PetscFunctionBegin;
  PetscCall(PetscLogEventBegin(graft_gauge_events.fermion_force, momenta, 0, 0, 0));
  PetscCall(ContractSpinors(flavors));
  PetscCall(FinishKick(flavors, step, momenta));
  PetscCall(PetscLogEventEnd(graft_gauge_events.fermion_force, momenta, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* They are the operator's own, which its solves use too. */
static PetscErrorCode GetOddFactors(GraftFlavors *flavors, GraftField *factors)
{
  GraftDiracTerms *terms;

  PetscFunctionBegin;
  PetscCall(GraftFlavorsFollowLinks(flavors));
  PetscCall(GraftDiracGetTerms(flavors->dirac, GRAFT_DOUBLE, &terms));
  PetscCall(GraftDiracGetFactors(flavors->dirac, GRAFT_DOUBLE, GRAFT_ODD, factors));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* -log det(D_oo)^2 */
static PetscErrorCode EvaluateDeterminant(GraftAction action, PetscReal *value)
{
  GraftFlavors *flavors = ((GraftFermionTerm *)action)->flavors;
  GraftScopeBegin(scope, NULL, "GraftFermionDeterminant");
  GraftFermionJob job;
  GraftLattice    lattice;
  GraftField      factors;

  PetscFunctionBegin;
  PetscCall(GetOddFactors(flavors, &factors));
  PetscCall(GraftFieldGetLattice(factors, &lattice));
  PetscCall(BeginJob(flavors, &scope, &job));
  GraftCallAgreed(PetscObjectComm((PetscObject)lattice), GraftScopeNew(&scope, GraftBoxCount(&job.box, GRAFT_ALL), &job.terms));
  PetscCall(GraftFieldOpen(&scope, factors, GRAFT_ODD, GRAFT_READ, &job.factors));
  GraftCallDevice(scope.device, fermion->determinant_terms, &job);
  PetscCall(GraftSumOverSites(&scope, lattice, job.terms, value));
  *value *= -2;
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RefreshDeterminant(GraftAction action, PETSC_UNUSED GraftDraw draw, PetscReal *value)
{
  return EvaluateDeterminant(action, value);
}

static PetscErrorCode KickByDeterminant(GraftAction action, PetscReal step, GraftField momenta)
{
  GraftFlavors *flavors = ((GraftFermionTerm *)action)->flavors;
  GraftScopeBegin(scope, NULL, "GraftFermionForce");
  GraftFermionJob job;
  GraftField      factors;

  PetscFunctionBegin;
  PetscCall(GetOddFactors(flavors, &factors));
  PetscCall(PetscLogEventBegin(graft_gauge_events.fermion_force, momenta, 0, 0, 0));
  PetscCall(BeginJob(flavors, &scope, &job));
  PetscCall(GraftFieldOpen(&scope, factors, GRAFT_ODD, GRAFT_READ, &job.factors));
  PetscCall(GraftFieldOpen(&scope, flavors->weights, GRAFT_ALL, GRAFT_WRITE, &job.weights));
  GraftCallDevice(scope.device, fermion->determinant_weights, &job);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(GraftFieldSet(flavors->loops, GRAFT_ALL, 0));
  PetscCall(FinishKick(flavors, step, momenta));
  PetscCall(PetscLogEventEnd(graft_gauge_events.fermion_force, momenta, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const GraftActionOps graft_determinant_ops = {
    .refresh = RefreshDeterminant, .evaluate = EvaluateDeterminant, .kick = KickByDeterminant, .destroy = GraftFermionTermDestroy};
