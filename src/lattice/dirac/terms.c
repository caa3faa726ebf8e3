/* What a Dirac operator derives from its links: copies, halos, the clover term and its factors. A part that fails is not kept. */
#include "lattice/dirac/dirac.h"
#include "lattice/gauge.h"
#include "sys/agree.h"

/* How far a third row may be from the one rebuilt. Files in single precision meet both. */
static const PetscReal allowed_error   = 1e-5; /* if the user asked for two rows */
static const PetscReal unnoticed_error = 2e-6; /* if not */

PetscErrorCode GraftDiracGetShape(GraftDirac dirac, const GraftFieldShape **of_links)
{
  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  PetscCheck(dirac->links, PETSC_COMM_SELF, PETSC_ERR_ORDER, "The Dirac operator has no links: call GraftDiracSetLinks()");
  PetscCall(GraftFieldGetShape(dirac->links, GRAFT_ALL, of_links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ForgetTerms(GraftDiracTerms *terms, GraftForgetting what)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldDestroy(&terms->factors[GRAFT_EVEN]));
  PetscCall(GraftFieldDestroy(&terms->factors[GRAFT_ODD]));
  if (what >= GRAFT_FORGET_CLOVER) PetscCall(GraftFieldDestroy(&terms->clover));
  if (what >= GRAFT_FORGET_LINKS) PetscCall(GraftFieldDestroy(&terms->links));
  if (what < GRAFT_FORGET_ALL) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftExchangeDestroy(&terms->link_exchange));
  PetscCall(GraftExchangeDestroy(&terms->spinor_exchange));
  PetscCall(GraftFieldDestroy(&terms->work));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDiracForget(GraftDirac dirac, GraftForgetting what)
{
  PetscFunctionBegin;
  PetscCall(ForgetTerms(&dirac->in_single, what));
  PetscCall(ForgetTerms(&dirac->in_double, what));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A field for fermions of the links' order. The user's kind stands for two rows of each link. */
static PetscErrorCode CreateField(GraftDirac dirac, GraftFieldKind kind, GraftPrecision precision, GraftSubset subset, GraftField *field)
{
  const GraftFieldShape *links;
  GraftFieldType         type;

  PetscFunctionBegin;
  PetscCall(GraftDiracGetShape(dirac, &links));
  PetscCall(GraftFieldGetType(dirac->links, &type));
  GraftFieldShape shape = *links;

  shape.kind      = kind;
  shape.dimension = links->arrays.columns;
  shape.subset    = subset;
  shape.arrays    = (GraftFieldArrays){.elements = GRAFT_DIRECTIONS, .length = 6, .is_complex = true, .precision = precision};
  PetscCall(GraftFieldCreateWithShape(&shape, type, field));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracCreateSpinor - Creates a spinor field of zeros with the lattice, the fermion dimension and the type of the operator's links.

  Collective
@*/
PetscErrorCode GraftDiracCreateSpinor(GraftDirac dirac, GraftPrecision precision, GraftSubset subset, GraftField *spinor)
{
  PetscFunctionBegin;
  GraftCheckPointer(spinor);
  PetscCall(CreateField(dirac, GRAFT_FIELD_SPINOR, precision, subset, spinor));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KeepTwoRows(GraftDirac dirac, const GraftFieldShape *links, GraftField rows, PetscReal *error)
{
  GraftScopeBegin(scope, dirac->device, "GraftDiracSetUp");
  GraftCompressJob job   = {.box = *GraftLatticeBox(links->lattice)};
  const int        sites = GraftBoxCount(&job.box, GRAFT_ALL);

  PetscFunctionBegin;
  GraftCallAgreed(PetscObjectComm((PetscObject)dirac), GraftScopeNew(&scope, sites, &job.errors));
  PetscCall(GraftFieldOpen(&scope, dirac->links, GRAFT_ALL, GRAFT_READ, &job.links));
  PetscCall(GraftFieldOpen(&scope, rows, GRAFT_ALL, GRAFT_WRITE, &job.rows));
  GraftCallDevice(scope.device, dirac->compress_links, &job);
  PetscCall(GraftFindLargestTerm(&scope, PetscObjectComm((PetscObject)dirac), sites, job.errors, error));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Leaves `rows` NULL if the links are to stay whole. */
static PetscErrorCode Compress(GraftDirac dirac, const GraftFieldShape *links, GraftPrecision precision, GraftField *rows)
{
  MPI_Comm   comm       = PetscObjectComm((PetscObject)dirac);
  const bool demanded   = dirac->link_reals == 12;
  const bool possible   = links->arrays.columns == 3 && links->arrays.is_complex;
  const bool at_no_cost = dirac->link_reals == PETSC_DECIDE && precision < links->arrays.precision;
  PetscReal  error;

  PetscFunctionBegin;
  PetscCheck(possible || !demanded, comm, PETSC_ERR_ARG_INCOMP, "Only SU(3) links can be kept as 12 reals, but these are %s of order %d",
             links->arrays.is_complex ? "complex" : "real", links->arrays.columns);
  if (!possible || !(demanded || at_no_cost)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(CreateField(dirac, GRAFT_FIELD_USER, precision, GRAFT_ALL, rows));
  PetscCall(KeepTwoRows(dirac, links, *rows, &error));
  if (error <= (demanded ? allowed_error : unnoticed_error)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(!demanded, comm, PETSC_ERR_ARG_INCOMP, "Only SU(3) links can be kept as 12 reals, but a third row is off by %g",
             (double)error);
  PetscCall(GraftFieldDestroy(rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FetchLinkHalo(GraftDirac dirac, GraftLattice lattice, GraftField links, GraftDiracTerms *terms)
{
  GraftScopeBegin(scope, dirac->device, "GraftDiracSetUp");
  GraftFieldArrays arrays;

  PetscFunctionBegin;
  PetscCall(GraftFieldOpen(&scope, links, GRAFT_ALL, GRAFT_READ, &arrays));
  if (!terms->link_exchange) PetscCall(GraftExchangeCreate(lattice, scope.device, &arrays, GRAFT_REACH_FACES, &terms->link_exchange));
  PetscCall(GraftExchangeBegin(terms->link_exchange, GRAFT_ALL, &arrays));
  PetscCall(GraftExchangeEnd(terms->link_exchange));
  PetscCall(PetscArraycpy(terms->link_halo, arrays.halo, 2));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MakeLinks(GraftDirac dirac, const GraftFieldShape *shape, GraftPrecision precision, GraftDiracTerms *terms)
{
  GraftAutoField links = NULL;
  GraftLinkForm  form  = shape->arrays.is_complex ? GRAFT_LINKS_COMPLEX : GRAFT_LINKS_REAL;

  PetscFunctionBegin;
  PetscCall(Compress(dirac, shape, precision, &links));
  if (links) {
    form = GRAFT_LINKS_TWO_ROWS;
  } else if (precision == shape->arrays.precision) {
    PetscCall(PetscObjectReference((PetscObject)dirac->links));
    links = dirac->links;
  } else {
    PetscCall(GraftFieldCreateLike(dirac->links, shape->kind, precision, GRAFT_ALL, &links));
    PetscCall(GraftFieldCopy(dirac->links, GRAFT_ALL, links));
  }
  if (form != terms->form) PetscCall(GraftExchangeDestroy(&terms->link_exchange));
  terms->form = form;
  PetscCall(FetchLinkHalo(dirac, shape->lattice, links, terms));
  terms->links = GraftTake(&links);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MakeClover(GraftDirac dirac, const GraftFieldShape *links, GraftPrecision precision, GraftField *made)
{
  GraftAutoField leaves = NULL;
  GraftAutoField clover = NULL;
  GraftScopeBegin(scope, dirac->device, "GraftDiracSetUp");
  GraftCloverJob job = {.box = *GraftLatticeBox(links->lattice), .csw = dirac->csw};

  PetscFunctionBegin;
  PetscCall(CreateField(dirac, GRAFT_FIELD_CLOVER, precision, GRAFT_ALL, &clover));
  PetscCall(CreateField(dirac, GRAFT_FIELD_CLOVER_FORCE, precision, GRAFT_ALL, &leaves));
  PetscCall(GraftGaugeCloverLeaves(dirac->links, leaves));
  PetscCall(GraftFieldOpen(&scope, leaves, GRAFT_ALL, GRAFT_READ, &job.leaves));
  PetscCall(GraftFieldOpen(&scope, clover, GRAFT_ALL, GRAFT_WRITE, &job.clover));
  GraftCallDevice(scope.device, dirac->make_clover, &job);
  PetscCall(GraftScopeEnd(&scope));
  *made = GraftTake(&clover);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The lattice keeps these lists. Making them now lets all ranks learn of a lack of memory. */
static PetscErrorCode ListBoundary(GraftLattice lattice, GraftDevice device)
{
  const int *sites;
  int        count;

  PetscFunctionBegin;
  PetscCall(GraftLatticeGetBoundary(lattice, device, GRAFT_EVEN, &count, &sites));
  PetscCall(GraftLatticeGetBoundary(lattice, device, GRAFT_ODD, &count, &sites));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Complete(GraftDirac dirac, const GraftFieldShape *links, GraftPrecision precision, GraftDiracTerms *terms)
{
  const GraftFieldArrays spinor = GraftSpinorShape(links, precision);

  PetscFunctionBegin;
  if (!terms->spinor_exchange) {
    GraftCallAgreed(PetscObjectComm((PetscObject)dirac), ListBoundary(links->lattice, dirac->device));
    PetscCall(GraftExchangeCreate(links->lattice, dirac->device, &spinor, GRAFT_REACH_FACES, &terms->spinor_exchange));
  }
  if (!terms->links) PetscCall(MakeLinks(dirac, links, precision, terms));
  if (!terms->clover && dirac->csw != 0) PetscCall(MakeClover(dirac, links, precision, &terms->clover));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* One rank alone may have written to the links, but all take part in making the terms anew. */
static PetscErrorCode ForgetOutdated(GraftDirac dirac, const GraftFieldShape *links)
{
  const PetscInt64 version = GraftFieldVersion(dirac->links);
  bool             changed = version != dirac->version;

  PetscFunctionBegin;
  PetscCall(GraftOnAnyRank(PetscObjectComm((PetscObject)dirac), changed, &changed));
  if (links->device != dirac->device) PetscCall(GraftDiracForget(dirac, GRAFT_FORGET_ALL));
  else if (changed) PetscCall(GraftDiracForget(dirac, GRAFT_FORGET_LINKS));
  dirac->device  = links->device;
  dirac->version = version;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDiracGetTerms(GraftDirac dirac, GraftPrecision precision, GraftDiracTerms **terms)
{
  const GraftFieldShape *links;

  PetscFunctionBegin;
  PetscCall(GraftDiracGetShape(dirac, &links));
  PetscCall(ForgetOutdated(dirac, links));
  *terms = precision == GRAFT_SINGLE ? &dirac->in_single : &dirac->in_double;
  if ((*terms)->links && ((*terms)->clover || dirac->csw == 0)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscLogEventBegin(graft_dirac_setup_event, dirac, 0, 0, 0));
  const PetscErrorCode error = Complete(dirac, links, precision, *terms);

  PetscCall(PetscLogEventEnd(graft_dirac_setup_event, dirac, 0, 0, 0));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Factor(GraftDirac dirac, GraftField clover, GraftSubset parity, GraftField factors, PetscReal *fault)
{
  GraftScopeBegin(scope, dirac->device, "GraftDiracSetUp");
  const GraftFieldShape *links;

  PetscFunctionBegin;
  PetscCall(GraftDiracGetShape(dirac, &links));
  GraftCloverFactorJob job   = {.box = *GraftLatticeBox(links->lattice), .parity = parity, .diagonal = 4 + dirac->mass};
  const int            sites = GraftBoxCount(&job.box, parity);

  GraftCallAgreed(PetscObjectComm((PetscObject)dirac), GraftScopeNew(&scope, sites, &job.faults));
  PetscCall(GraftFieldOpen(&scope, clover, parity, GRAFT_READ, &job.clover));
  PetscCall(GraftFieldOpen(&scope, factors, parity, GRAFT_WRITE, &job.factors));
  GraftCallDevice(scope.device, dirac->factor_clover, &job);
  PetscCall(GraftFindLargestTerm(&scope, PetscObjectComm((PetscObject)dirac), sites, job.faults, fault));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftDiracGetFactors(GraftDirac dirac, GraftPrecision precision, GraftSubset parity, GraftField *factors)
{
  GraftDiracTerms *terms = precision == GRAFT_SINGLE ? &dirac->in_single : &dirac->in_double;
  GraftAutoField   made  = NULL;
  PetscReal        fault = dirac->mass == -4;

  PetscFunctionBegin;
  *factors = terms->factors[parity];
  if (*factors) PetscFunctionReturn(PETSC_SUCCESS);
  if (terms->clover) {
    PetscCall(CreateField(dirac, GRAFT_FIELD_CLOVER_FACTORS, precision, parity, &made));
    PetscCall(Factor(dirac, terms->clover, parity, made, &fault));
  }
  PetscCheck(fault == 0, PetscObjectComm((PetscObject)dirac), PETSC_ERR_MAT_LU_ZRPVT,
             "With mass %g and csw %g the operator's diagonal is singular, or its links are not finite: it has no even-odd form",
             (double)dirac->mass, (double)dirac->csw);
  *factors = terms->factors[parity] = GraftTake(&made);
  PetscFunctionReturn(PETSC_SUCCESS);
}
