/* Each form of the Dirac operator against the plain one. */
#include "operators.h"

/* The reduced source is b_p - D_pq D_qq^-1 b_q. For b = D x, that is M x_p, and x_p and b give back the rest of x. */
static PetscErrorCode CheckReduction(const Operator *op, GraftSubset parity, GraftPrecision precision)
{
  const double tolerance = Tolerance(op->model.two_rows && op->model.single_links ? GRAFT_SINGLE : precision);
  GraftField   b, reduced, x;
  Plain        solution, work;

  PetscFunctionBeginUser;
  DescribeOperator(op, "reduce and reconstruct", GRAFT_DIRAC_DIRECT, parity, precision);
  PetscCall(CreateSource(op, precision, GRAFT_ALL, 3, &b, &solution));
  PetscCall(CreateSource(op, precision, GRAFT_ALL, 4, &x, &work));
  PetscCall(CreateSource(op, precision, parity == GRAFT_ODD ? parity : GRAFT_ALL, 5, &reduced, NULL));
  for (int site = 0; site < work.sites; site++) {
    if (PlainIsIn(&work, site, parity)) PetscCall(PetscArraycpy(PlainAt(&work, site, 0), PlainAt(&solution, site, 0), work.length));
  }
  PetscCall(ScatterField(&work, x));
  PetscCall(PlainApply(&op->plain, GRAFT_DIRAC_DIRECT, GRAFT_ALL, &solution, &work));
  PetscCall(ScatterField(&work, b));

  PetscCall(GraftDiracReduceSource(op->dirac, parity, b, reduced));
  PetscCall(GraftDiracReconstruct(op->dirac, parity, b, x));
  ExpectField(x, GRAFT_ALL, &solution, tolerance);
  ExpectField(b, GRAFT_ALL, &work, tolerance);
  PetscCall(PlainApply(&op->plain, GRAFT_DIRAC_DIRECT, parity, &solution, &work));
  ExpectField(reduced, parity, &work, tolerance);
  PetscCall(GraftFieldDestroy(&b));
  PetscCall(GraftFieldDestroy(&x));
  PetscCall(GraftFieldDestroy(&reduced));
  PetscCall(DestroyPlain(&solution));
  PetscCall(DestroyPlain(&work));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEverything(GraftLattice lattice, Model model)
{
  Operator op;

  PetscFunctionBeginUser;
  PetscCall(CreateOperator(lattice, model, &op));
  for (int p = 0; p < LENGTH(precisions); p++) {
    for (GraftSubset subset = GRAFT_EVEN; subset <= GRAFT_ALL; subset++) {
      for (GraftDiracForm form = GRAFT_DIRAC_DIRECT; form <= GRAFT_DIRAC_NORMAL; form++) {
        PetscCall(CheckApply(&op, form, subset, precisions[p]));
        if (form != GRAFT_DIRAC_NORMAL) PetscCall(CheckHop(&op, form, subset, precisions[p]));
      }
      if (subset != GRAFT_ALL) PetscCall(CheckReduction(&op, subset, precisions[p]));
    }
  }
  PetscCall(DestroyOperator(&op));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* D, and the Schur complement's normal form, which runs every other kernel. They trade precisions from turn to turn. */
static PetscErrorCode CheckBriefly(GraftLattice lattice, Model model, int turn)
{
  Operator op;

  PetscFunctionBeginUser;
  PetscCall(CreateOperator(lattice, model, &op));
  PetscCall(CheckApply(&op, GRAFT_DIRAC_DIRECT, GRAFT_ALL, precisions[turn % 2]));
  PetscCall(CheckApply(&op, GRAFT_DIRAC_NORMAL, IsBipartite(lattice) ? (GraftSubset)(turn / 2 % 2) : GRAFT_ALL, precisions[1 - turn % 2]));
  PetscCall(DestroyOperator(&op));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckForms(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  PetscCall(CheckEverything(lattice, (Model){GRAFT_FIELD_GAUGE, 3, .mass = 0.1, .twists = TWIST_T}));
  PetscCall(CheckEverything(lattice, (Model){GRAFT_FIELD_GAUGE, 3, .mass = -0.3, .csw = 1.2, .twists = TWIST_T}));
  PetscCall(
      CheckEverything(lattice, (Model){GRAFT_FIELD_GAUGE, 3, .mass = 0.2, .csw = -0.7, .twists = TWIST_X | TWIST_T, .two_rows = true}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Forms(void)
{
  return ForEachLattice(OneGrid(4, 2, 2, 6), CheckForms);
}

static PetscErrorCode CheckDimensions(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  for (int n = 1; n <= 5; n++) {
    for (int turn = 0; turn < 4; turn++) {
      const GraftFieldKind kind = turn < 2 ? GRAFT_FIELD_FERMION_LINKS : GRAFT_FIELD_REAL_FERMION_LINKS;

      PetscCall(CheckBriefly(lattice, (Model){kind, n, .mass = 0.3, .twists = TWIST_Y, .single_links = turn % 2}, turn));
      PetscCall(CheckBriefly(lattice, (Model){kind, n, .csw = 0.9, .twists = TWIST_T, .single_links = n % 2}, turn));
    }
  }
  PetscCall(CheckBriefly(lattice, (Model){GRAFT_FIELD_GAUGE, 3, .csw = 1, .two_rows = true, .single_links = true}, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckLargeDimensions(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  PetscCall(CheckBriefly(lattice, (Model){GRAFT_FIELD_REAL_FERMION_LINKS, 8, .mass = 0.1, .csw = 1, .twists = TWIST_T}, 0));
  PetscCall(CheckBriefly(lattice, (Model){GRAFT_FIELD_GAUGE, GRAFT_MAX_COLORS, .mass = 0.1, .csw = 1, .twists = TWIST_T}, 3));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Dimensions(void)
{
  PetscFunctionBeginUser;
  PetscCall(ForEachLattice(OneGrid(2, 2, 4, 6), CheckDimensions));
  PetscCall(ForEachLattice(OneGrid(2, 2, 2, 4), CheckLargeDimensions));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A sign belongs to the lattice's boundary and not to a rank's. */
static PetscErrorCode CheckBoundaries(GraftLattice lattice)
{
  static const unsigned twists[] = {0, TWIST_X, TWIST_Y, TWIST_Z, TWIST_T, TWIST_X | TWIST_Y | TWIST_Z | TWIST_T};

  PetscFunctionBeginUser;
  for (int i = 0; i < LENGTH(twists); i++) {
    PetscCall(CheckBriefly(lattice, (Model){GRAFT_FIELD_GAUGE, 3, .mass = 0.1, .twists = twists[i], .two_rows = i % 3 == 2}, i));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Boundaries(void)
{
  return ForEachLattice(OneGrid(4, 4, 4, 4), CheckBoundaries);
}

static PetscErrorCode CheckShape(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  PetscCall(CheckBriefly(lattice, (Model){GRAFT_FIELD_GAUGE, 3, .mass = 0.1, .twists = TWIST_X | TWIST_Z, .two_rows = true}, 0));
  PetscCall(CheckBriefly(lattice, (Model){GRAFT_FIELD_GAUGE, 2, .csw = 1, .twists = TWIST_Y | TWIST_T}, 3));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckAwkwardShape(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  PetscCall(CheckShape(lattice));
  PetscCall(CheckBriefly(lattice, (Model){GRAFT_FIELD_REAL_FERMION_LINKS, 5, .csw = 1, .twists = TWIST_T}, 1));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Awkward(void)
{
  return ForEachLattice(AwkwardGrids(), CheckAwkwardShape);
}

static PetscErrorCode Splits(void)
{
  return ForEachLattice(SplitGrids(6, 4, 4, 4), CheckShape);
}

/* Rows of x that fill whole vector registers and whole waves, and enough sites for threads and for an interior. */
static PetscErrorCode LongRows(void)
{
  PetscFunctionBeginUser;
  PetscCall(ForEachLattice(OneGrid(64, 2, 2, 2), CheckShape));
  PetscCall(ForEachLattice(OneGrid(16, 4, 2, 4), CheckShape));
  PetscCall(ForEachLattice(OneGrid(24, 2, 6, 2), CheckShape));
  if (!setting.slow) PetscCall(ForEachLattice(OneGrid(8, 8, 8, 12), CheckShape));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case dirac_cases[] = {
    {"forms", Forms, INDEPENDENT},
    {"dimensions", Dimensions, INDEPENDENT},
    {"boundaries", Boundaries, INDEPENDENT},
    {"awkward", Awkward, INDEPENDENT},
    {"splits", Splits, INDEPENDENT},
    {"long_rows", LongRows, INDEPENDENT},
    {0},
};
