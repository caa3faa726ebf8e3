/* The lifecycle and the parameters of a Dirac operator. */
#include "lattice/dirac/dirac.h"
#include "lattice/gauge.h"

PetscClassId  graft_dirac_class;
PetscLogEvent graft_dirac_setup_event, graft_dirac_apply_event;

PetscErrorCode GraftDiracRegisterAll(void)
{
  PetscFunctionBegin;
  PetscCall(PetscClassIdRegister("Dirac Operator", &graft_dirac_class));
  PetscCall(PetscLogEventRegister("DiracSetUp", graft_dirac_class, &graft_dirac_setup_event));
  PetscCall(PetscLogEventRegister("DiracApply", graft_dirac_class, &graft_dirac_apply_event));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracCreate - Creates a Wilson operator of bare mass zero, antiperiodic in time. It needs links before it can be applied.

  Collective
@*/
PetscErrorCode GraftDiracCreate(MPI_Comm comm, GraftDirac *dirac)
{
  PetscFunctionBegin;
  GraftCheckPointer(dirac);
  GraftHeaderCreate(*dirac, graft_dirac_class, "GraftDirac", "Dirac operator", comm, GraftDiracDestroy, GraftDiracView);
  (*dirac)->boundaries[GRAFT_DIRECTIONS - 1] = GRAFT_ANTIPERIODIC;
  (*dirac)->link_reals                       = PETSC_DECIDE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracDestroy - Lets go of an operator. Matrices and solvers that use it keep it alive.

  Collective
@*/
PetscErrorCode GraftDiracDestroy(GraftDirac *dirac)
{
  PetscFunctionBegin;
  GraftHeaderRelease(dirac, graft_dirac_class);
  PetscCall(GraftDiracForget(*dirac, GRAFT_FORGET_ALL));
  PetscCall(GraftFieldDestroy(&(*dirac)->links));
  PetscCall(PetscHeaderDestroy(dirac));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracSetLinks - Gives the operator its links, which may be gauge links or fermion links, real or complex.

  Collective

  Note:
  The operator runs on their device, and follows later changes to them, on whichever ranks they are made.
@*/
PetscErrorCode GraftDiracSetLinks(GraftDirac dirac, GraftField links)
{
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  PetscCall(GraftLinksGetShape(links, &shape));
  PetscCall(GraftCheckSameComm((PetscObject)dirac, (PetscObject)links, "The Dirac operator and its links"));
  PetscCall(PetscObjectReference((PetscObject)links));
  PetscCall(GraftDiracForget(dirac, GRAFT_FORGET_ALL));
  PetscCall(GraftFieldDestroy(&dirac->links));
  dirac->links = links;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracGetLinks - Gives the operator's links, or NULL. They are not referenced.
@*/
PetscErrorCode GraftDiracGetLinks(GraftDirac dirac, GraftField *links)
{
  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  GraftCheckPointer(links);
  *links = dirac->links;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetParameter(GraftDirac dirac, const char name[], PetscReal value, PetscReal *parameter, GraftForgetting outdated)
{
  PetscFunctionBegin;
  PetscCheck(!PetscIsInfOrNanReal(value), PetscObjectComm((PetscObject)dirac), PETSC_ERR_ARG_OUTOFRANGE, "The %s is %g, but must be finite",
             name, (double)value);
  if (value != *parameter) PetscCall(GraftDiracForget(dirac, outdated));
  *parameter = value;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracSetMass - Sets the bare mass m. In terms of the hopping parameter, m = 1 / (2 kappa) - 4.

  Logically Collective
@*/
PetscErrorCode GraftDiracSetMass(GraftDirac dirac, PetscReal mass)
{
  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  PetscCall(SetParameter(dirac, "mass", mass, &dirac->mass, GRAFT_FORGET_FACTORS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracSetClover - Sets the coefficient csw of the clover term. Zero gives the Wilson operator.

  Logically Collective
@*/
PetscErrorCode GraftDiracSetClover(GraftDirac dirac, PetscReal csw)
{
  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  PetscCall(SetParameter(dirac, "clover coefficient", csw, &dirac->csw, GRAFT_FORGET_CLOVER));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracSetBoundary - Sets the fermions' boundary condition in one direction. The links are not altered.

  Logically Collective
@*/
PetscErrorCode GraftDiracSetBoundary(GraftDirac dirac, PetscInt mu, GraftBoundary boundary)
{
  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  PetscCheck(mu >= 0 && mu < GRAFT_DIRECTIONS, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The direction is %" PetscInt_FMT ", but must be from 0 to 3", mu);
  PetscCheck(boundary == GRAFT_PERIODIC || boundary == GRAFT_ANTIPERIODIC, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Unknown boundary condition %d", (int)boundary);
  dirac->boundaries[mu] = boundary;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracSetLinkReals - Says whether the operator reads whole links (18), or two rows of each SU(3) link (12).

  Logically Collective

  Note:
  Two rows are faster, but take a copy. With `PETSC_DECIDE`, the default, links are whole unless a copy in single precision is needed
  anyway and they are in SU(3).
@*/
PetscErrorCode GraftDiracSetLinkReals(GraftDirac dirac, PetscInt reals)
{
  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  PetscCheck(reals == 18 || reals == 12 || reals == PETSC_DECIDE, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "Links are kept as 18 or 12 reals, not %" PetscInt_FMT, reals);
  if (reals != dirac->link_reals) PetscCall(GraftDiracForget(dirac, GRAFT_FORGET_ALL));
  dirac->link_reals = reals;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracSetOptionsPrefix - Sets the prefix of the operator's options.

  Logically Collective
@*/
PetscErrorCode GraftDiracSetOptionsPrefix(GraftDirac dirac, const char prefix[])
{
  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  PetscCall(PetscObjectSetOptionsPrefix((PetscObject)dirac, prefix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const char *const boundary_names[] = {"periodic", "antiperiodic"};

/*@C
  GraftDiracSetFromOptions - Sets the operator's parameters from the options database.

  Collective

  Options Database Keys:
+ -graft_dirac_mass M - the bare mass
. -graft_dirac_csw C - the clover coefficient
. -graft_dirac_boundary_t periodic|antiperiodic - and likewise for x, y and z
. -graft_dirac_link_reals 18|12 - see `GraftDiracSetLinkReals()`
- -graft_dirac_view - views it in `GraftDiracSetUp()`
@*/
PetscErrorCode GraftDiracSetFromOptions(GraftDirac dirac)
{
  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  PetscReal mass = dirac->mass, csw = dirac->csw;
  PetscInt  reals = dirac->link_reals;

  PetscObjectOptionsBegin((PetscObject)dirac);
  PetscCall(PetscOptionsReal("-graft_dirac_mass", "Bare mass", "GraftDiracSetMass", mass, &mass, NULL));
  PetscCall(PetscOptionsReal("-graft_dirac_csw", "Clover coefficient", "GraftDiracSetClover", csw, &csw, NULL));
  PetscCall(PetscOptionsInt("-graft_dirac_link_reals", "Reals read of a link: 18 or 12", "GraftDiracSetLinkReals", reals, &reals, NULL));
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    PetscInt choice = dirac->boundaries[mu];
    char     option[32];

    PetscCall(PetscSNPrintf(option, sizeof(option), "-graft_dirac_boundary_%c", GraftDirectionName(mu)));
    PetscCall(
        PetscOptionsEList(option, "Boundary condition", "GraftDiracSetBoundary", boundary_names, 2, boundary_names[choice], &choice, NULL));
    dirac->boundaries[mu] = (GraftBoundary)choice;
  }
  PetscOptionsEnd();
  PetscCall(GraftDiracSetMass(dirac, mass));
  PetscCall(GraftDiracSetClover(dirac, csw));
  PetscCall(GraftDiracSetLinkReals(dirac, reals));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracSetUp - Prepares the operator for spinors of the links' precision. Otherwise its first use does.

  Collective
@*/
PetscErrorCode GraftDiracSetUp(GraftDirac dirac)
{
  const GraftFieldShape *links;
  GraftDiracTerms       *terms;

  PetscFunctionBegin;
  PetscCall(GraftDiracGetShape(dirac, &links));
  PetscCall(GraftDiracGetTerms(dirac, links->arrays.precision, &terms));
  PetscCall(PetscObjectViewFromOptions((PetscObject)dirac, NULL, "-graft_dirac_view"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ViewTerms(const GraftDiracTerms *terms, const char precision[], PetscViewer viewer)
{
  static const char *const forms[] = {"complex links", "real links", "two rows of each link"};

  PetscFunctionBegin;
  if (terms->links) PetscCall(PetscViewerASCIIPrintf(viewer, "  in %s precision it reads %s\n", precision, forms[terms->form]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracView - Describes an operator in ASCII; NULL means standard output.

  Collective
@*/
PetscErrorCode GraftDiracView(GraftDirac dirac, PetscViewer viewer)
{
  const GraftFieldShape *links;

  PetscFunctionBegin;
  GraftCheckObject(dirac, graft_dirac_class);
  PetscCall(GraftViewHeader((PetscObject)dirac, &viewer));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  %s operator, mass %g, csw %g\n", dirac->csw == 0 ? "Wilson" : "clover", (double)dirac->mass,
                                   (double)dirac->csw));
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    PetscCall(PetscViewerASCIIPrintf(viewer, "  %s in %c\n", boundary_names[dirac->boundaries[mu]], GraftDirectionName(mu)));
  }
  if (!dirac->links) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftDiracGetShape(dirac, &links));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  fermions of dimension %d, on %s\n", links->arrays.columns, links->device->name));
  PetscCall(ViewTerms(&dirac->in_double, "double", viewer));
  PetscCall(ViewTerms(&dirac->in_single, "single", viewer));
  PetscFunctionReturn(PETSC_SUCCESS);
}
