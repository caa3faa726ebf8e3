/* Fields: their kinds, options, memory and changes of type, and what they refuse. */
#include "lattice.h"

static const Grid small = {.extents = {4, 2, 2, 6}};

static PetscErrorCode CreateUnfinished(GraftLattice lattice, GraftField *field)
{
  PetscFunctionBeginUser;
  PetscCall(GraftFieldCreate(PETSC_COMM_WORLD, field));
  PetscCall(GraftFieldSetLattice(*field, lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectZeros(GraftField field)
{
  Plain values;

  PetscFunctionBeginUser;
  PetscCall(GatherField(field, &values));
  ExpectNear(PlainNorm(&values), 0, 0);
  PetscCall(DestroyPlain(&values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Kinds(void)
{
  /* Elements, their length and whether they are complex, in the order of the kinds, for the adjoint of SU(2). */
  const int    expected[][3] = {{1, 1, 0}, {1, 3, 1}, {1, 12, 1}, {4, 4, 1},  {4, 9, 1}, {4, 9, 0}, {4, 3, 0},
                                {1, 4, 1}, {3, 4, 1}, {4, 9, 1},  {2, 21, 1}, {6, 9, 1}, {5, 7, 0}};
  GraftLattice lattice;
  GraftField   model;

  PetscFunctionBeginUser;
  PetscCall(CreateLattice(&(Grid){.extents = {2, 1, 1, 3}}, &lattice));
  PetscCall(CreateUnfinished(lattice, &model));
  PetscCall(GraftLatticeDestroy(&lattice)); /* the field keeps it */
  PetscCall(GraftFieldSetElements(model, 5, 7, PETSC_FALSE));
  PetscCall(GraftFieldSetColors(model, 2, 3));
  PetscCall(GraftFieldSetUp(model));
  for (GraftFieldKind kind = 0; kind <= GRAFT_FIELD_USER; kind++) {
    GraftField     field;
    PetscInt       elements, length;
    PetscBool      is_complex;
    GraftFieldKind found;

    Describe("kind %d", kind);
    PetscCall(GraftFieldCreateLike(model, kind, GRAFT_SINGLE, GRAFT_ALL, &field));
    PetscCall(GraftFieldGetElements(field, &elements, &length, &is_complex));
    PetscCall(GraftFieldGetKind(field, &found));
    Expect(found == kind);
    Expect(elements == expected[kind][0] && length == expected[kind][1] && (int)is_complex == expected[kind][2]);
    PetscCall(ExpectZeros(field));
    PetscCall(PetscObjectDestroy((PetscObject *)&field));
  }
  PetscCall(GraftFieldDestroy(&model));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Options(void)
{
  GraftLattice lattice;
  GraftField   field, copy;

  PetscFunctionBeginUser;
  PetscCall(CreateLattice(&small, &lattice));
  PetscCall(CreateUnfinished(lattice, &field));
  PetscCall(GraftFieldSetOptionsPrefix(field, "psi_"));
  PetscCall(UseOptions((PetscObject)field, "-psi_graft_field_kind spinor -psi_graft_field_colors 5 -psi_graft_field_precision single "
                                           "-psi_graft_field_subset odd -psi_graft_field_type cpu -graft_field_colors 2"));
  PetscCall(GraftFieldSetFromOptions(field));
  ExpectView(field, "colours: 5, fermion dimension: 5");
  PetscCall(UseOptions((PetscObject)field, "-psi_graft_field_fermion_dimension 10"));
  PetscCall(GraftFieldSetFromOptions(field));
  PetscCall(UseOptions((PetscObject)field, NULL));
  PetscCall(GraftFieldSetUp(field));
  PetscCall(GraftFieldDuplicate(field, &copy));
  ExpectView(copy, "kind: spinor, on odd sites");
  ExpectView(copy, "1 x 40 complex numbers in single precision");
  ExpectView(copy, "device: cpu");
  ExpectView(copy, "extents: 4 x 2 x 2 x 6");
  PetscCall(GraftFieldDestroy(&copy));
  PetscCall(GraftFieldDestroy(&field));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckTypeChanges(GraftLattice lattice)
{
  const GraftFieldType types[] = {GRAFTCPU, setting.device, GRAFTCPU, NULL};
  GraftField           field;
  GraftFieldType       type;
  GraftFieldArrays     arrays;
  Plain                values;

  PetscFunctionBeginUser;
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_ALGEBRA, 2, GRAFT_SINGLE, &field));
  for (int i = 0; i < LENGTH(types); i++) {
    PetscCall(FillField(field, i, &values));
    PetscCall(GraftFieldHaloBegin(field));
    PetscCall(GraftFieldHaloEnd(field));
    ExpectError("abacus", GraftFieldSetType(field, "abacus"));
    PetscCall(GraftFieldSetType(field, types[i]));
    PetscCall(GraftFieldGetType(field, &type));
    ExpectName(type, types[i] ? types[i] : setting.device);
    ExpectField(field, GRAFT_ALL, &values, 0);
    PetscCall(DestroyPlain(&values));
  }
  PetscCall(GraftFieldGetArraysRead(field, &arrays));
  if (setting.own_memory) ExpectError("arrays are out", GraftFieldSetType(field, GRAFTCPU));
  PetscCall(GraftFieldRestoreArraysRead(field, &arrays));
  PetscCall(GraftFieldDestroy(&field));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TypeChanges(void)
{
  return ForEachLattice(OneGrid(3, 1, 1, 3), CheckTypeChanges);
}

static PetscErrorCode CheckMemory(GraftLattice lattice)
{
  const PetscInt64 site_bytes = sizeof(double[4][3][2]);
  PetscInt64       with_halo  = 1, before, after;
  GraftBox         box;
  GraftField       model, field;

  PetscFunctionBeginUser;
  PetscCall(GraftLatticeGetBox(lattice, &box));
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) with_halo *= box.extents[mu] + 2 * GraftBoxIsSplit(&box, mu);
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_SCALAR, 3, GRAFT_DOUBLE, &model));
  for (GraftSubset subset = GRAFT_ODD; subset <= GRAFT_ALL; subset++) {
    const PetscInt64 data = GraftBoxCount(&box, subset) * site_bytes, all = with_halo * site_bytes / (subset == GRAFT_ALL ? 1 : 2);

    PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &before));
    PetscCall(GraftFieldCreateLike(model, GRAFT_FIELD_SPINOR, GRAFT_DOUBLE, subset, &field));
    PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &after));
    ExpectBetween(after - before, data, data + data / 10);
    PetscCall(GraftFieldHaloBegin(field));
    PetscCall(GraftFieldHaloEnd(field));
    PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &after));
    ExpectBetween(after - before, all, all + all / 10);
    PetscCall(GraftFieldDestroy(&field));
  }
  PetscCall(GraftFieldDestroy(&model));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Memory(void)
{
  return setting.own_memory ? ForEachLattice(OneGrid(6, 6, 2, 6), CheckMemory) : Skip("the cpu device does not count its memory");
}

static PetscErrorCode Refusals(void)
{
  GraftLattice     lattice;
  GraftField       field, other;
  GraftFieldArrays arrays;

  PetscFunctionBeginUser;
  PetscCall(CreateLattice(&small, &lattice));
  PetscCall(GraftFieldCreate(PETSC_COMM_WORLD, &field));
  ExpectError("GraftFieldSetLattice", GraftFieldSetUp(field));
  ExpectError("wrong kind of object", GraftFieldSetLattice(field, (GraftLattice)field));
  PetscCall(GraftFieldSetLattice(field, lattice));
  ExpectError("not set up", GraftFieldGetArrays(field, &arrays));
  ExpectError("not set up", GraftFieldDuplicate(field, &other));
  ExpectError("1 to 16, not 17", GraftFieldSetColors(field, GRAFT_MAX_COLORS + 1, 3));
  ExpectError("fermion dimension", GraftFieldSetColors(field, 3, 0));
  ExpectError("Unknown kind", GraftFieldSetKind(field, GRAFT_FIELD_USER + 1));
  ExpectError("Precision 2", GraftFieldSetPrecision(field, 2));
  ExpectError("Subset 3", GraftFieldSetSubset(field, 3));
  ExpectError("1 to 16777216 reals", GraftFieldSetElements(field, 1 << 16, 1 << 16, PETSC_FALSE));
  ExpectError("1 to 16777216 reals", GraftFieldSetElements(field, 1, (1 << 23) + 1, PETSC_TRUE));
  ExpectError("GraftFieldSetElements", GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_USER, 3, GRAFT_DOUBLE, &other));
  Expect(!other);
  PetscCall(GraftFieldSetColors(field, 1 + setting.rank % 2, PETSC_DECIDE));
  if (setting.size > 1) ExpectError("ranks differ", GraftFieldSetUp(field));
  PetscCall(GraftFieldSetColors(field, GRAFT_MAX_COLORS, PETSC_DECIDE));
  PetscCall(GraftFieldSetUp(field));
  ExpectError("once it is set up", GraftFieldSetPrecision(field, GRAFT_SINGLE));
  ExpectError("were not got", GraftFieldRestoreArrays(field, &arrays));
  ExpectError("GraftFieldHaloBegin", GraftFieldHaloEnd(field));
  PetscCall(GraftFieldHaloBegin(field));
  ExpectError("GraftFieldHaloEnd", GraftFieldHaloBegin(field));
  PetscCall(GraftFieldDestroy(&field)); /* with its halo on the way */
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first rank asks for 2^55 bytes, and the others for none. */
static PetscErrorCode TooLarge(void)
{
  GraftLattice lattice;
  GraftField   field;

  PetscFunctionBeginUser;
#if defined(__SANITIZE_ADDRESS__)
  if (!setting.own_memory) PetscFunctionReturn(Skip("the sanitizer ends a program that asks for so much"));
#endif
  PetscCall(CreateLattice(&(Grid){{1 << 10, 1 << 10, 1 << 8, 1}, {1, 1, 1, setting.size}}, &lattice));
  PetscCall(CreateUnfinished(lattice, &field));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscCall(GraftFieldSetElements(field, 1, 1 << 24, PETSC_FALSE));
  ExpectError("36028797018963968 bytes", GraftFieldSetUp(field));
  PetscCall(CreateLattice(&small, &lattice));
  PetscCall(GraftFieldSetLattice(field, lattice));
  PetscCall(GraftFieldSetKind(field, GRAFT_FIELD_SCALAR));
  PetscCall(GraftFieldSetUp(field));
  PetscCall(ExpectZeros(field));
  PetscCall(GraftFieldDestroy(&field));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case lifecycle_cases[] = {
    {"kinds", Kinds, INDEPENDENT},
    {"options", Options, INDEPENDENT},
    {"type_changes", TypeChanges, INDEPENDENT},
    {"memory", Memory, INDEPENDENT},
    {"refusals", Refusals, INDEPENDENT},
    {"too_large", TooLarge, INDEPENDENT},
    {0},
};
