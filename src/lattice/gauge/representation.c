/* Representations of SU(N). All but the fundamental one act on a space of N x N matrices, which is given by an orthonormal basis. */
#include "lattice/gauge/representation.h"
#include "lattice/gauge/links.h"
#include "sys/cleanup.h"

const char *const GraftRepresentations[] = {"fundamental", "adjoint", "symmetric", "antisymmetric", "GraftRepresentation", "GRAFT_", NULL};

/*@C
  GraftRepresentationGetDimension - Gives the dimension of a representation of SU(N): N, N^2 - 1, N (N + 1) / 2 or N (N - 1) / 2.

  Not Collective

  Note:
  It is an error if that is 0, or more than `GRAFT_MAX_COLORS`.
@*/
PetscErrorCode GraftRepresentationGetDimension(GraftRepresentation representation, PetscInt colors, PetscInt *dimension)
{
  PetscFunctionBegin;
  GraftCheckPointer(dimension);
  PetscCheck((unsigned)representation <= GRAFT_ANTISYMMETRIC, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "Unknown representation %d",
             (int)representation);
  PetscCall(GraftCheckColors("number of colours", colors));
  const int n            = (int)colors;
  const int dimensions[] = {n, n * n - 1, n * (n + 1) / 2, n * (n - 1) / 2};
  const int found        = dimensions[representation];

  PetscCheck(found >= 1 && found <= GRAFT_MAX_COLORS, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The %s representation of SU(%d) has dimension %d, but that of fermions must be from 1 to %d",
             GraftRepresentations[representation], n, found, GRAFT_MAX_COLORS);
  *dimension = found;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscComplex ValueOf(const GraftSparseEntry *entry)
{
  return entry->re + entry->im * PETSC_i;
}

static PetscComplex GeneratorEntry(int a, int row, int column)
{
  double value[2];

  GraftGenerator(a, row, column, value);
  return value[0] + value[1] * PETSC_i;
}

static void BeginMatrix(GraftSparseMatrices *list)
{
  list->count++;
  list->starts[list->count] = list->starts[list->count - 1];
}

/* What cancellation has left of a zero is dropped. */
static void AddEntry(GraftSparseMatrices *list, int row, int column, PetscComplex value)
{
  if (PetscAbsComplex(value) < 100 * PETSC_MACHINE_EPSILON) return;
  list->entries[list->starts[list->count]++] =
      (GraftSparseEntry){row, column, PetscRealPartComplex(value), PetscImaginaryPartComplex(value)};
}

static void ListGenerators(int colors, PetscReal factor, GraftSparseMatrices *list)
{
  for (int a = 0; a < colors * colors - 1; a++) {
    BeginMatrix(list);
    for (int k = 0; k < colors * colors; k++) AddEntry(list, k / colors, k % colors, factor * GeneratorEntry(a, k / colors, k % colors));
  }
}

static void ListBasis(GraftRepresentation representation, int colors, GraftSparseMatrices *basis)
{
  const bool is_symmetric = representation == GRAFT_SYMMETRIC;

  *basis = (GraftSparseMatrices){0};
  if (representation == GRAFT_ADJOINT) {
    ListGenerators(colors, M_SQRT2, basis);
    return;
  }
  for (int j = 0; j < colors; j++) {
    for (int i = 0; i < j + is_symmetric; i++) {
      BeginMatrix(basis);
      AddEntry(basis, i, j, i == j ? 1 : M_SQRT1_2);
      if (i != j) AddEntry(basis, j, i, is_symmetric ? M_SQRT1_2 : -M_SQRT1_2);
    }
  }
}

/* Generator a takes e to T e + e T^T, or in the adjoint representation to T e - e T. */
static PetscComplex RepresentedGenerator(const GraftSparseMatrices *basis, bool is_adjoint, int a, int row, int column)
{
  PetscComplex sum = 0;

  for (int p = basis->starts[row]; p < basis->starts[row + 1]; p++) {
    for (int q = basis->starts[column]; q < basis->starts[column + 1]; q++) {
      const GraftSparseEntry *to = &basis->entries[p], *from = &basis->entries[q];
      const PetscComplex      weight = PetscConjComplex(ValueOf(to)) * ValueOf(from), second = GeneratorEntry(a, to->column, from->column);

      if (to->column == from->column) sum += weight * GeneratorEntry(a, to->row, from->row);
      if (to->row == from->row) sum += weight * (is_adjoint ? -PetscConjComplex(second) : second);
    }
  }
  return sum;
}

PetscErrorCode GraftRepresentationGetGenerators(GraftRepresentation representation, int colors, GraftSparseMatrices *generators)
{
  GraftSparseMatrices basis;
  PetscInt            dimension;

  PetscFunctionBegin;
  PetscCall(GraftRepresentationGetDimension(representation, colors, &dimension));
  *generators = (GraftSparseMatrices){0};
  if (representation == GRAFT_FUNDAMENTAL) {
    ListGenerators(colors, 1, generators);
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  ListBasis(representation, colors, &basis);
  for (int a = 0; a < colors * colors - 1; a++) {
    BeginMatrix(generators);
    for (int i = 0; i < dimension; i++) {
      for (int j = 0; j < dimension; j++) {
        AddEntry(generators, i, j, RepresentedGenerator(&basis, representation == GRAFT_ADJOINT, a, i, j));
      }
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Represent(GraftField links, const GraftFieldShape *shape, GraftRepresentation representation, GraftField represented)
{
  GraftSparseMatrices basis;
  GraftScopeBegin(scope, shape->device, "GraftGaugeRepresent");
  GraftRepresentJob job = {.box = *GraftLatticeBox(shape->lattice), .is_adjoint = representation == GRAFT_ADJOINT};

  PetscFunctionBegin;
  ListBasis(representation, shape->colors, &basis);
  const PetscLogDouble entries = basis.starts[basis.count];

  GraftCallAgreed(PetscObjectComm((PetscObject)links), GraftScopeRead(&scope, &basis, 1, &job.basis));
  PetscCall(PetscLogEventBegin(graft_gauge_events.represent, links, represented, 0, 0));
  PetscCall(GraftFieldOpen(&scope, links, GRAFT_ALL, GRAFT_READ, &job.links));
  PetscCall(GraftFieldOpen(&scope, represented, GRAFT_ALL, GRAFT_WRITE, &job.represented));
  GraftCallDevice(scope.device, fermion->represent, &job);
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(PetscLogFlops(20 * entries * entries * GRAFT_DIRECTIONS * GraftBoxCount(&job.box, GRAFT_ALL)));
  PetscCall(PetscLogEventEnd(graft_gauge_events.represent, links, represented, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeRepresent - Makes fermion links from gauge links, for `GraftDiracSetLinks()`.

  Collective

  Notes:
  With `MAT_INITIAL_MATRIX` it creates a field in the links' precision, which is real for the adjoint representation. With
  `MAT_REUSE_MATRIX` it renews such a field, as is needed after each change to the links.

  Adjoint links are 2 tr(T_a U T_b U^+). The two-index ones act on the normalised tensors e_i e_j +- e_j e_i, in the order of j and then of
  i, which goes up to j.
@*/
PetscErrorCode GraftGaugeRepresent(GraftField links, GraftRepresentation representation, MatReuse reuse, GraftField *represented)
{
  GraftAutoField         created = NULL;
  const GraftFieldShape *shape, *found;
  GraftFieldType         type;
  PetscInt               dimension;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(links, GRAFT_ALL, &shape));
  GraftCheckPointer(represented);
  MPI_Comm        comm   = PetscObjectComm((PetscObject)links);
  GraftFieldShape wanted = *shape;

  PetscCheck(shape->kind == GRAFT_FIELD_GAUGE, comm, PETSC_ERR_ARG_WRONG, "Only gauge links can be represented");
  PetscCheck(reuse == MAT_INITIAL_MATRIX || reuse == MAT_REUSE_MATRIX, comm, PETSC_ERR_ARG_OUTOFRANGE,
             "Links are represented with MAT_INITIAL_MATRIX or MAT_REUSE_MATRIX");
  PetscCall(GraftRepresentationGetDimension(representation, shape->colors, &dimension));
  wanted.kind      = representation == GRAFT_ADJOINT ? GRAFT_FIELD_REAL_FERMION_LINKS : GRAFT_FIELD_FERMION_LINKS;
  wanted.dimension = (int)dimension;
  PetscCall(GraftFieldGetType(links, &type));
  if (reuse == MAT_INITIAL_MATRIX) PetscCall(GraftFieldCreateWithShape(&wanted, type, &created));
  GraftField target = created ? created : *represented;

  PetscCall(GraftFieldGetShape(target, GRAFT_ALL, &found));
  PetscCall(GraftCheckTogether(shape, found));
  PetscCheck(found->kind == wanted.kind && found->dimension == wanted.dimension, comm, PETSC_ERR_ARG_INCOMP,
             "The %s representation of SU(%d) needs a field of %s fermion links of dimension %d", GraftRepresentations[representation],
             shape->colors, representation == GRAFT_ADJOINT ? "real" : "complex", wanted.dimension);
  if (representation == GRAFT_FUNDAMENTAL) PetscCall(GraftFieldCopy(links, GRAFT_ALL, target));
  else PetscCall(Represent(links, shape, representation, target));
  if (created) *represented = GraftTake(&created);
  PetscFunctionReturn(PETSC_SUCCESS);
}
