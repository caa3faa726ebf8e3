/* Represented links, against the characters and the group law. */
#include "lattice.h"

static double complex Character(GraftRepresentation representation, int n, const double complex u[])
{
  const double complex trace = PlainTrace(n, u);
  double complex       square[MOST_ENTRIES];

  MultiplyMatrices(n, u, false, u, false, square);
  if (representation == GRAFT_FUNDAMENTAL) return trace;
  if (representation == GRAFT_ADJOINT) return trace * conj(trace) - 1;
  return (trace * trace + (representation == GRAFT_SYMMETRIC ? 1 : -1) * PlainTrace(n, square)) / 2;
}

/* The third link of each site becomes the first times the inverse of the second. */
static void CloseTriangles(int n, Plain *links)
{
  for (int site = 0; site < links->sites; site++) {
    MultiplyMatrices(n, PlainAt(links, site, 0), false, PlainAt(links, site, 1), true, PlainAt(links, site, 2));
  }
}

static PetscErrorCode CheckRepresentation(GraftLattice lattice, GraftRepresentation representation, int colors)
{
  GraftField links, represented;
  Plain      plain, images;
  PetscInt   dimension;
  PetscBool  is_complex;

  PetscFunctionBegin;
  Describe("%s of SU(%d)", GraftRepresentations[representation], colors);
  PetscCall(GraftRepresentationGetDimension(representation, colors, &dimension));
  PetscCall(CreateFieldOfKind(lattice, GRAFT_FIELD_GAUGE, colors, colors, GRAFT_DOUBLE, &links));
  PetscCall(GraftGaugeSetRandom(links, 3));
  PetscCall(GraftGaugeRepresent(links, representation, MAT_INITIAL_MATRIX, &represented));
  PetscCall(GraftFieldGetElements(represented, NULL, NULL, &is_complex));
  Expect(is_complex == (representation != GRAFT_ADJOINT));
  PetscCall(GatherField(links, &plain));
  CloseTriangles(colors, &plain);
  PetscCall(ScatterField(&plain, links));
  OnDevice(GraftGaugeRepresent(links, representation, MAT_REUSE_MATRIX, &represented));
  PetscCall(GatherField(represented, &images));
  for (int k = 0; k < GRAFT_DIRECTIONS * plain.sites; k++) {
    const int site = k / GRAFT_DIRECTIONS, mu = k % GRAFT_DIRECTIONS;

    ExpectNear(PlainTrace((int)dimension, PlainAt(&images, site, mu)), Character(representation, colors, PlainAt(&plain, site, mu)), 1e-13);
  }
  CloseTriangles((int)dimension, &images);
  ExpectField(represented, GRAFT_ALL, &images, 1e-13);
  PetscCall(DestroyPlain(&images));
  PetscCall(DestroyPlain(&plain));
  PetscCall(GraftFieldDestroy(&represented));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEachRepresentation(GraftLattice lattice)
{
  const int most_colors[] = {[GRAFT_FUNDAMENTAL] = 3, [GRAFT_ADJOINT] = 4, [GRAFT_SYMMETRIC] = 5, [GRAFT_ANTISYMMETRIC] = 6};

  PetscFunctionBegin;
  for (GraftRepresentation representation = GRAFT_FUNDAMENTAL; representation <= GRAFT_ANTISYMMETRIC; representation++) {
    for (int colors = 2; colors <= most_colors[representation]; colors++) PetscCall(CheckRepresentation(lattice, representation, colors));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GroupLaw(void)
{
  return ForEachLattice(OneGrid(3, 1, 2, 2), CheckEachRepresentation);
}

static PetscErrorCode CheckRefusals(GraftLattice lattice)
{
  GraftField links, represented, other;
  PetscInt   dimension;

  PetscFunctionBegin;
  ExpectError("adjoint representation of SU(5) has dimension 24", GraftRepresentationGetDimension(GRAFT_ADJOINT, 5, &dimension));
  ExpectError("has dimension 0", GraftRepresentationGetDimension(GRAFT_ANTISYMMETRIC, 1, &dimension));
  ExpectError("Unknown representation", GraftRepresentationGetDimension((GraftRepresentation)4, 2, &dimension));
  PetscCall(CreateFieldOfKind(lattice, GRAFT_FIELD_GAUGE, 2, 2, GRAFT_DOUBLE, &links));
  PetscCall(GraftGaugeRepresent(links, GRAFT_ADJOINT, MAT_INITIAL_MATRIX, &represented));
  ExpectError("complex fermion links of dimension 3", GraftGaugeRepresent(links, GRAFT_SYMMETRIC, MAT_REUSE_MATRIX, &represented));
  ExpectError("Only gauge links", GraftGaugeRepresent(represented, GRAFT_ADJOINT, MAT_INITIAL_MATRIX, &other));
  PetscCall(GraftFieldDestroy(&represented));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Refusals(void)
{
  return ForEachLattice(OneGrid(2, 2, 2, 2), CheckRefusals);
}

const Case representations_cases[] = {
    {"characters and the group law", GroupLaw, INDEPENDENT},
    {"refusals", Refusals, INDEPENDENT},
    {0},
};
