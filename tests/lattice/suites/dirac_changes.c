/* The Dirac operator keeps what it derives from its links and parameters. All of that must follow a change, and nothing else may. */
#include "operators.h"

/* Between them, these use everything that is kept, in both precisions. */
static PetscErrorCode CheckCurrent(Operator *op, const char after[])
{
  PetscFunctionBeginUser;
  DescribeScene("after %s", after);
  PetscCall(GatherLinks(op));
  PetscCall(CheckApply(op, GRAFT_DIRAC_DIRECT, GRAFT_EVEN, GRAFT_DOUBLE));
  PetscCall(CheckApply(op, GRAFT_DIRAC_DIRECT, GRAFT_ODD, GRAFT_SINGLE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChangeByOptions(Operator *op)
{
  PetscFunctionBeginUser;
  PetscCall(GraftDiracSetOptionsPrefix(op->dirac, "light_"));
  PetscCall(UseOptions((PetscObject)op->dirac, "-graft_dirac_mass 5 -light_graft_dirac_mass 0.3 -light_graft_dirac_csw 0.7"));
  PetscCall(GraftDiracSetFromOptions(op->dirac));
  PetscCall(UseOptions((PetscObject)op->dirac, NULL));
  op->plain.mass = 0.3;
  op->plain.csw  = 0.7;
  PetscCall(CheckCurrent(op, "options with a prefix"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckParameters(GraftLattice lattice)
{
  static const struct {
    const char *name;
    double      mass, csw;
  } changes[] = {{"a new mass", 0.4, 0},   {"adding a clover term", 0.4, 1},          {"a new mass, with clover", -0.2, 1},
                 {"a new csw", -0.2, 1.5}, {"making the diagonal negative", -9, 1.5}, {"dropping the clover term", -9, 0}};
  Operator op;

  PetscFunctionBeginUser;
  PetscCall(CreateOperator(lattice, (Model){GRAFT_FIELD_GAUGE, 3, .mass = 0.1, .twists = TWIST_T}, &op));
  PetscCall(CheckCurrent(&op, "set-up"));
  for (int i = 0; i < LENGTH(changes); i++) {
    if (op.plain.mass != changes[i].mass) PetscCall(GraftDiracSetMass(op.dirac, op.plain.mass = changes[i].mass));
    if (op.plain.csw != changes[i].csw) PetscCall(GraftDiracSetClover(op.dirac, op.plain.csw = changes[i].csw));
    PetscCall(CheckCurrent(&op, changes[i].name));
  }
  op.plain.antiperiodic[1] = true;
  PetscCall(GraftDiracSetBoundary(op.dirac, 1, GRAFT_ANTIPERIODIC));
  PetscCall(CheckCurrent(&op, "a new boundary"));
  PetscCall(GraftDiracSetLinkReals(op.dirac, 12));
  PetscCall(CheckCurrent(&op, "going to 12 reals"));
  PetscCall(GraftDiracSetLinkReals(op.dirac, 18));
  PetscCall(CheckCurrent(&op, "going back to 18"));
  PetscCall(ChangeByOptions(&op));
  PetscCall(DestroyOperator(&op));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Parameters(void)
{
  return ForEachLattice(OneGrid(2, 2, 4, 4), CheckParameters);
}

/* A centre element keeps a link in SU(3). Only the rank that owns the last site sees any value change. */
static PetscErrorCode TurnLastLink(const Operator *op)
{
  const int      *extents = op->plain_links.extents;
  const PetscInt  x[]     = {extents[0] - 1, extents[1] - 1, extents[2] - 1, extents[3] - 1};
  double complex *link    = PlainAt(&op->plain_links, op->plain_links.sites - 1, 3);

  PetscFunctionBeginUser;
  for (int k = 0; k < 9; k++) PetscCall(GraftFieldSetValue(op->links, x, 3 * 9 + k, cexp(2 * I * PETSC_PI / 3) * link[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The other ranks do not touch the field at all. */
static PetscErrorCode ImportOnFirstRank(GraftField from, GraftField to)
{
  PetscCount count;
  double    *reals;

  PetscFunctionBeginUser;
  if (setting.rank > 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftFieldGetArrayLength(from, GRAFT_ORDER_SITE_MAJOR, &count));
  PetscCall(PetscMalloc1(count, &reals));
  PetscCall(GraftFieldExport(from, GRAFT_ORDER_SITE_MAJOR, GRAFT_DOUBLE, reals));
  PetscCall(GraftFieldImport(to, GRAFT_ORDER_SITE_MAJOR, GRAFT_DOUBLE, reals));
  PetscCall(PetscFree(reals));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChangeLinks(Operator *op)
{
  GraftField other;
  Vec        from, to;

  PetscFunctionBeginUser;
  PetscCall(CheckCurrent(op, "set-up"));
  PetscCall(GraftGaugeSetRandom(op->links, 21));
  PetscCall(CheckCurrent(op, "new random links"));
  PetscCall(TurnLastLink(op));
  PetscCall(CheckCurrent(op, "a change to one link"));

  PetscCall(GraftFieldDuplicate(op->links, &other));
  PetscCall(GraftGaugeSetRandom(other, 22));
  PetscCall(GraftFieldGetVec(other, GRAFT_ODD, &from));
  PetscCall(GraftFieldGetVec(op->links, GRAFT_ODD, &to));
  PetscCall(VecCopy(from, to));
  PetscCall(GraftFieldRestoreVec(other, GRAFT_ODD, &from));
  PetscCall(GraftFieldRestoreVec(op->links, GRAFT_ODD, &to));
  PetscCall(CheckCurrent(op, "a change through a Vec"));
  PetscCall(ImportOnFirstRank(other, op->links));
  PetscCall(CheckCurrent(op, "a change by one rank alone"));

  PetscCall(GraftFieldSetType(op->links, OtherDevice()));
  PetscCall(CheckCurrent(op, "moving the links to another device"));
  PetscCall(GraftDiracSetLinks(op->dirac, other));
  PetscCall(GraftFieldDestroy(&op->links));
  PetscCall(GraftDiracGetLinks(op->dirac, &op->links));
  Expect(op->links == other);
  PetscCall(CheckCurrent(op, "setting other links"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Links of another dimension, on another lattice. */
static PetscErrorCode ReplaceLinks(Operator *op)
{
  const Grids  grids = OneGrid(4, 2, 2, 6);
  GraftLattice lattice;

  PetscFunctionBeginUser;
  PetscCall(CreateLattice(&grids.at[0], &lattice));
  PetscCall(GraftFieldDestroy(&op->links));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, op->model.two_rows ? 3 : 2, GRAFT_DOUBLE, &op->links));
  PetscCall(GraftLatticeDestroy(&lattice));
  PetscCall(GraftGaugeSetRandom(op->links, 23));
  PetscCall(GraftDiracSetLinks(op->dirac, op->links));
  PetscCall(CheckCurrent(op, "setting links of another shape"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckLinks(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  for (int i = 0; i < 2; i++) {
    Operator op;

    PetscCall(CreateOperator(lattice, (Model){GRAFT_FIELD_GAUGE, 3, .mass = 0.1, .csw = i, .twists = TWIST_T, .two_rows = i}, &op));
    PetscCall(ChangeLinks(&op));
    PetscCall(ReplaceLinks(&op));
    PetscCall(DestroyOperator(&op));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Links(void)
{
  return ForEachLattice(OneGrid(2, 2, 4, 4), CheckLinks);
}

/* Each file that is loaded brings a lattice of its own. */
static PetscErrorCode NextConfiguration(void)
{
  const Grids grids = OneGrid(2, 2, 2, 4);
  GraftField  b = NULL, x = NULL;
  GraftCG     cg;
  Plain       source, solution, product;

  PetscFunctionBeginUser;
  PetscCall(GraftCGCreate(PETSC_COMM_WORLD, &cg));
  for (int i = 0; i < 2; i++) {
    GraftLattice lattice;
    Operator     op;

    PetscCall(CreateLattice(&grids.at[0], &lattice));
    PetscCall(CreateOperator(lattice, (Model){GRAFT_FIELD_GAUGE, 2, .mass = 8 + i, .twists = TWIST_T}, &op));
    if (!b) PetscCall(CreateSource(&op, GRAFT_DOUBLE, GRAFT_ALL, 1, &b, &source));
    if (!x) PetscCall(GraftFieldDuplicate(b, &x));
    PetscCall(GraftCGSetOperator(cg, op.dirac));
    PetscCall(GraftCGSolve(cg, b, x));
    PetscCall(GatherField(x, &solution));
    PetscCall(ClonePlain(&solution, &product));
    PetscCall(PlainApply(&op.plain, GRAFT_DIRAC_DIRECT, GRAFT_ALL, &solution, &product));
    ExpectPlain(&product, GRAFT_ALL, &source, 1e-8);
    PetscCall(DestroyPlain(&solution));
    PetscCall(DestroyPlain(&product));
    PetscCall(DestroyOperator(&op));
    PetscCall(GraftLatticeDestroy(&lattice));
  }
  PetscCall(DestroyPlain(&source));
  PetscCall(GraftFieldDestroy(&b));
  PetscCall(GraftFieldDestroy(&x));
  PetscCall(GraftCGDestroy(&cg));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* FNV-1a */
static uint64_t Digest(const Plain *plain)
{
  const unsigned char *bytes  = (const unsigned char *)plain->values;
  uint64_t             digest = 0xcbf29ce484222325U;

  for (size_t i = 0; i < PlainCount(plain) * sizeof(*plain->values); i++) digest = (digest ^ bytes[i]) * 0x100000001b3U;
  return digest;
}

/* threads.cmake compares the printed digests between processes. */
static PetscErrorCode CheckSameBits(GraftLattice lattice)
{
  PetscFunctionBeginUser;
  for (int i = 0; i < 4; i++) {
    const GraftSubset subset = i % 2 ? GRAFT_ALL : GRAFT_EVEN;
    GraftField        x, y;
    Operator          op;
    Plain             first, again;

    PetscCall(CreateOperator(lattice, (Model){GRAFT_FIELD_GAUGE, 3, .mass = 0.1, .csw = i == 0 || i == 3, .twists = TWIST_T}, &op));
    DescribeOperator(&op, "repeat", GRAFT_DIRAC_NORMAL, subset, precisions[i / 2]);
    PetscCall(CreateSource(&op, precisions[i / 2], subset, 1, &x, NULL));
    PetscCall(GraftFieldDuplicate(x, &y));
    PetscCall(GraftDiracApply(op.dirac, GRAFT_DIRAC_NORMAL, subset, x, y));
    PetscCall(GatherField(y, &first));
    for (int round = 0; round < (setting.slow ? 1 : 4); round++) {
      if (round % 2 == 0) PetscCall(ScatterField(&op.plain_links, op.links));
      PetscCall(GraftFieldSet(y, subset, round));
      PetscCall(GraftDiracApply(op.dirac, GRAFT_DIRAC_NORMAL, subset, x, y));
      PetscCall(GatherField(y, &again));
      Expect(memcmp(first.values, again.values, PlainCount(&first) * sizeof(*first.values)) == 0);
      PetscCall(DestroyPlain(&again));
    }
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "  digest %016llx\n", (unsigned long long)Digest(&first)));
    PetscCall(DestroyPlain(&first));
    PetscCall(GraftFieldDestroy(&x));
    PetscCall(GraftFieldDestroy(&y));
    PetscCall(DestroyOperator(&op));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SameBits(void)
{
  return ForEachLattice(setting.slow ? OneGrid(4, 2, 2, 4) : OneGrid(8, 6, 6, 10), CheckSameBits);
}

const Case dirac_changes_cases[] = {
    {"parameters", Parameters, INDEPENDENT},
    {"links", Links, INDEPENDENT},
    {"next_configuration", NextConfiguration, INDEPENDENT},
    {"same_bits", SameBits, INDEPENDENT},
    {0},
};
