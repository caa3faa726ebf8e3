/* Terms with pseudofermions phi on the even sites. With a term's own twisted mass mu, and the next heavier one nu,

     S = phi^+ (A + nu^2) (A + mu^2)^-1 phi = |phi|^2 + (nu^2 - mu^2) phi^+ (A + mu^2)^-1 phi

   and the heaviest has S = phi^+ (A + mu^2)^-1 phi. Since Q = gamma_5 M is Hermitian, A + mu^2 = (Q - i mu) (Q + i mu). */
#include "impls/lattice/random.h"
#include "lattice/streams.h"
#include "lattice/update/flavors.h"

static bool IsRatio(const GraftFermionTerm *term)
{
  return term->number < term->flavors->parameters.splits;
}

static PetscReal OwnMass(const GraftFermionTerm *term)
{
  return term->number == 0 ? 0 : term->flavors->parameters.twisted_masses[term->number - 1];
}

static PetscReal NextMass(const GraftFermionTerm *term)
{
  return term->flavors->parameters.twisted_masses[term->number];
}

/* The factor of phi^+ (A + mu^2)^-1 phi */
static PetscReal Coefficient(const GraftFermionTerm *term)
{
  return IsRatio(term) ? PetscSqr(NextMass(term)) - PetscSqr(OwnMass(term)) : 1;
}

/* x = (A + mass^2)^-1 phi. It starts from zero, so that it depends on the links alone and a trajectory can be reversed. */
static PetscErrorCode Solve(const GraftFermionTerm *term, PetscReal mass, PetscReal tolerance, const char purpose[])
{
  GraftFlavors *flavors = term->flavors;
  GraftCG       cg      = flavors->cg;

  PetscFunctionBegin;
  PetscCall(GraftCGSetTolerances(cg, tolerance, PETSC_DEFAULT));
  PetscCall(GraftCGSolveWithShift(cg, GRAFT_EVEN, mass * mass, term->pseudofermions, flavors->x));
  flavors->iterations += cg->iterations;
  PetscCheck(cg->reason > 0, PetscObjectComm((PetscObject)cg), PETSC_ERR_NOT_CONVERGED,
             "The solve for the %s of the term '%s' did not converge: %s after %" PetscInt_FMT " iterations, with a residual of %.3e",
             purpose, term->action.name, KSPConvergedReasons[cg->reason], cg->iterations, (double)cg->residual);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* y = (Q + i mass) x */
static PetscErrorCode ApplyTwisted(GraftDirac dirac, PetscReal mass, GraftField x, GraftField y)
{
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  PetscCall(GraftDiracApply(dirac, GRAFT_DIRAC_DIRECT, GRAFT_EVEN, x, y));
  PetscCall(GraftFieldGetShape(y, GRAFT_EVEN, &shape));
  GraftScopeBegin(scope, shape->device, "GraftFermionRefresh");
  GraftChiralityJob job = {.box = *GraftLatticeBox(shape->lattice), .subset = GRAFT_EVEN};

  PetscCall(GraftFieldOpen(&scope, y, GRAFT_EVEN, GRAFT_UPDATE, &job.spinor));
  GraftCallDevice(scope.device, fermion->multiply_gamma5, &job);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(GraftFieldAXPY(y, GRAFT_EVEN, mass * PETSC_i, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The term's own stream gives each update a seed for GraftFieldSetRandom(). */
static PetscInt64 SeedOf(const GraftFermionTerm *term, GraftDraw draw)
{
  const GraftRandomPair pair = GraftRandomUniform((uint64_t)draw.seed, draw.update, GRAFT_STREAM_OF_PSEUDOFERMIONS + term->number, 0);

  return (PetscInt64)(pair.first * 0x1p31) << 32 | (PetscInt64)(pair.second * 0x1p32);
}

/* Noise eta of density exp(-|eta|^2) gives phi = (Q + i mu) eta. For a ratio, phi = (Q + i nu)^-1 (Q + i mu) eta, which is
   eta + i (mu - nu) (Q - i nu) (A + nu^2)^-1 eta. */
static PetscErrorCode Refresh(GraftAction action, GraftDraw draw, PetscReal *value)
{
  const GraftFermionTerm *term    = (GraftFermionTerm *)action;
  GraftFlavors           *flavors = term->flavors;
  GraftField              noise   = IsRatio(term) ? term->pseudofermions : flavors->x;
  PetscReal               norm;

  PetscFunctionBegin;
  PetscCall(GraftFlavorsFollowLinks(flavors));
  PetscCall(GraftFieldSetRandom(noise, GRAFT_EVEN, SeedOf(term, draw)));
  PetscCall(GraftFieldScale(noise, GRAFT_EVEN, M_SQRT1_2));
  PetscCall(GraftFieldNorm(noise, GRAFT_EVEN, NORM_2, &norm));
  *value = norm * norm;
  if (!IsRatio(term)) PetscFunctionReturn(ApplyTwisted(flavors->dirac, OwnMass(term), noise, term->pseudofermions));
  PetscCall(Solve(term, NextMass(term), flavors->parameters.action_tolerance, "pseudofermions"));
  PetscCall(ApplyTwisted(flavors->dirac, -NextMass(term), flavors->x, flavors->y));
  PetscCall(GraftFieldAXPY(term->pseudofermions, GRAFT_EVEN, (OwnMass(term) - NextMass(term)) * PETSC_i, flavors->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* phi^+ (A + mu^2)^-1 phi is taken as 2 Re phi^+ x - x^+ (A + mu^2) x, whose error is of the second order in the residual. */
static PetscErrorCode Evaluate(GraftAction action, PetscReal *value)
{
  const GraftFermionTerm *term    = (GraftFermionTerm *)action;
  GraftFlavors           *flavors = term->flavors;
  PetscComplex            overlap;
  PetscReal               of_x, of_product, of_phi = 0;

  PetscFunctionBegin;
  PetscCall(GraftFlavorsFollowLinks(flavors));
  PetscCall(Solve(term, OwnMass(term), flavors->parameters.action_tolerance, "action"));
  PetscCall(GraftDiracApply(flavors->dirac, GRAFT_DIRAC_DIRECT, GRAFT_EVEN, flavors->x, flavors->y));
  PetscCall(GraftFieldDot(flavors->x, GRAFT_EVEN, term->pseudofermions, &overlap));
  PetscCall(GraftFieldNorm(flavors->x, GRAFT_EVEN, NORM_2, &of_x));
  PetscCall(GraftFieldNorm(flavors->y, GRAFT_EVEN, NORM_2, &of_product));
  if (IsRatio(term)) PetscCall(GraftFieldNorm(term->pseudofermions, GRAFT_EVEN, NORM_2, &of_phi));
  *value =
      PetscSqr(of_phi) + Coefficient(term) * (2 * PetscRealPartComplex(overlap) - PetscSqr(of_product) - PetscSqr(OwnMass(term) * of_x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With y = M x, the change is -2 Re y^+ dM x. That is -2 Re y^+ dD x, once both are extended to the odd sites. */
static PetscErrorCode Kick(GraftAction action, PetscReal step, GraftField momenta)
{
  const GraftFermionTerm *term    = (GraftFermionTerm *)action;
  GraftFlavors           *flavors = term->flavors;

  PetscFunctionBegin;
  PetscCall(GraftFlavorsFollowLinks(flavors));
  PetscCall(Solve(term, OwnMass(term), flavors->parameters.force_tolerance, "force"));
  PetscCall(GraftDiracApply(flavors->dirac, GRAFT_DIRAC_DIRECT, GRAFT_EVEN, flavors->x, flavors->y));
  PetscCall(GraftDiracExtend(flavors->dirac, GRAFT_DIRAC_DIRECT, GRAFT_EVEN, flavors->x));
  PetscCall(GraftDiracExtend(flavors->dirac, GRAFT_DIRAC_ADJOINT, GRAFT_EVEN, flavors->y));
  PetscCall(GraftFlavorsKick(flavors, step * Coefficient(term), momenta));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const GraftActionOps graft_pseudofermion_ops = {.refresh = Refresh, .evaluate = Evaluate, .kick = Kick, .destroy = GraftFermionTermDestroy};
