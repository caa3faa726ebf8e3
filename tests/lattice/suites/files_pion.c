/* Pion correlators at a bare mass of 0.1, on the configurations under GRAFT_TEST_DATA, against an independent solver's. */
#include "lattice.h"

typedef struct {
  const char *file;
  double      csw, correlator[8];
} Row;

static const Row unit = {NULL, 0, {8.14985671333e-01, 7.41913151583e-02, 4.45307086612e-02, 7.41913151583e-02}};

// clang-format off
static const Row rows[] = {
    {"milc_4x4x4x4_le.milc", 1, {9.15155428374e-01, 5.76611900901e-02, 1.76801742475e-02, 5.31732058314e-02}},
    {"milc_4x4x4x4_le.milc", 0, {8.70861095660e-01, 4.90056745344e-02, 1.28889084148e-02, 4.50336617464e-02}},
    {"pg_su3_4x4x4x8_b5.7.hirep", 0,
     {8.67314336563e-01, 4.02468728779e-02, 4.09301636782e-03, 4.94948605672e-04,
      1.11371237258e-04, 3.90476052116e-04, 3.66505690074e-03, 3.91801582036e-02}},
    {"pg_su3_4x4x4x8_b5.7.hirep", 1,
     {9.35144684140e-01, 4.90516366648e-02, 5.66961968203e-03, 7.85219894142e-04,
      2.10872274458e-04, 6.41845556652e-04, 5.26257733403e-03, 4.81307261423e-02}},
    {"pg_su2_4x4x4x8_b2.4_quat.hirep", 0,
     {5.67456344038e-01, 2.87221485928e-02, 2.87204583457e-03, 3.57719034436e-04,
      1.39744293243e-04, 4.99770282766e-04, 2.96814079294e-03, 2.71801866423e-02}},
    {"pg_su2_4x4x4x8_b2.4_quat.hirep", 1,
     {5.82973863113e-01, 3.17670589986e-02, 3.49863567533e-03, 4.92461725529e-04,
      2.12083711077e-04, 7.02986989382e-04, 3.68386626903e-03, 2.99970555649e-02}},
};
// clang-format on

/* Simulators are slow, and so are ranks that share cores or a GPU. */
static bool DoesEveryRow(void)
{
  return !setting.slow && setting.size <= (setting.own_memory ? 1 : 2);
}

static PetscErrorCode CheckRow(const Row *row, GraftField links)
{
  GraftDirac dirac;
  GraftCG    cg;
  PetscReal  correlator[LENGTH(row->correlator)] = {0};

  PetscFunctionBegin;
  PetscCall(GraftDiracCreate(PETSC_COMM_WORLD, &dirac));
  PetscCall(GraftDiracSetLinks(dirac, links));
  PetscCall(GraftDiracSetMass(dirac, 0.1));
  PetscCall(GraftDiracSetClover(dirac, row->csw));
  PetscCall(GraftCGCreate(PETSC_COMM_WORLD, &cg));
  PetscCall(GraftCGSetOperator(cg, dirac));
  PetscCall(GraftCGSetTolerances(cg, 1e-12, PETSC_DEFAULT));
  PetscCall(GraftPionCorrelator(cg, correlator));
  for (int t = 0; t < LENGTH(correlator); t++) ExpectNear(correlator[t], row->correlator[t], 1e-8 * row->correlator[t]);
  PetscCall(GraftCGDestroy(&cg));
  PetscCall(GraftDiracDestroy(&dirac));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckUnitLinks(GraftLattice lattice)
{
  GraftField links;

  PetscFunctionBegin;
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, 3, GRAFT_DOUBLE, &links));
  PetscCall(GraftGaugeSetUnit(links));
  PetscCall(CheckRow(&unit, links));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UnitLinks(void)
{
  if (!DoesEveryRow()) return Skip("too slow here");
  return ForEachLattice(OneGrid(4, 4, 4, 4), CheckUnitLinks);
}

static PetscErrorCode PublishedLinks(void)
{
  PetscFunctionBegin;
  if (!HasData()) PetscFunctionReturn(SkipWithoutData());
  for (int k = 0; k < (DoesEveryRow() ? LENGTH(rows) : 1); k++) {
    GraftField links;

    DescribeScene("%s, csw %g", rows[k].file, rows[k].csw);
    PetscCall(GraftGaugeLoad(PETSC_COMM_WORLD, DataPath("gauge", rows[k].file), NULL, GRAFT_DOUBLE, &links));
    PetscCall(CheckRow(&rows[k], links));
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case files_pion_cases[] = {
    {"on unit links", UnitLinks, INDEPENDENT},
    {"on published configurations", PublishedLinks, INDEPENDENT},
    {0},
};
