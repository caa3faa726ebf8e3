/* The Wilson flow. */
#include "lattice.h"

typedef struct {
  const char *file;
  int         steps;
  double      plaquette_action, clover_action, charge, tolerance;
} Row;

/* From an independent program. The last two agree with openQCD's log. The first has links in single precision, which are not in SU(3). */
static const Row rows[] = {
    {"milc_4x4x4x4_le.milc", 50, 60.88795259, 26.39072734, 0.0013792, 2e-8},
    {"qcd1_8x8x8x8.openqcd", 0, 147209.7955, 8273.978384, -0.1365444, 1e-9},
    {"qcd1_8x8x8x8.openqcd", 20, 92933.70492, 11225.12799, 0.4207979, 1e-9},
};

static PetscErrorCode CreateFlow(GraftField links, GraftFlow *flow)
{
  PetscFunctionBegin;
  PetscCall(GraftFlowCreate(PETSC_COMM_WORLD, flow));
  PetscCall(GraftFlowSetLinks(*flow, links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PublishedLinks(void)
{
  PetscFunctionBegin;
  if (!HasData()) PetscFunctionReturn(SkipWithoutData());
  for (int k = 0; k < LENGTH(rows) - setting.slow; k++) {
    GraftField           links;
    GraftFlow            flow;
    GraftFlowMeasurement found;

    DescribeScene("%s, %d steps", rows[k].file, rows[k].steps);
    PetscCall(GraftGaugeLoad(PETSC_COMM_WORLD, DataPath("gauge", rows[k].file), NULL, GRAFT_DOUBLE, &links));
    PetscCall(CreateFlow(links, &flow));
    PetscCall(GraftFlowAdvance(flow, rows[k].steps));
    PetscCall(GraftFlowMeasure(flow, &found));
    ExpectNear(found.plaquette_action, rows[k].plaquette_action, rows[k].tolerance * rows[k].plaquette_action);
    ExpectNear(found.clover_action, rows[k].clover_action, rows[k].tolerance * rows[k].clover_action);
    ExpectNear(found.charge, rows[k].charge, 1e-7);
    PetscCall(GraftFlowDestroy(&flow));
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The flow of SU(2) links in a corner of larger matrices stays there. */
static PetscErrorCode FlowEmbedded(GraftLattice lattice, const Plain *small, int n, GraftFlowMeasurement *found)
{
  GraftField links;
  GraftFlow  flow;
  Plain      large;

  PetscFunctionBegin;
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, n, GRAFT_DOUBLE, &links));
  PetscCall(GraftGaugeSetUnit(links));
  PetscCall(GatherField(links, &large));
  for (int k = 0; k < PlainCount(small); k++) large.values[k / 4 * n * n + (n - 2 + k / 2 % 2) * n + n - 2 + k % 2] = small->values[k];
  PetscCall(ScatterField(&large, links));
  PetscCall(CreateFlow(links, &flow));
  PetscCall(GraftFlowSetStepSize(flow, 0.05));
  OnDeviceWithHalo(GraftFlowAdvance(flow, 2));
  OnDeviceWithHalo(GraftFlowMeasure(flow, found));
  PetscCall(GraftFlowDestroy(&flow));
  PetscCall(DestroyPlain(&large));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEmbeddings(GraftLattice lattice)
{
  GraftFlowMeasurement expected, found;
  GraftField           links;
  Plain                small;

  PetscFunctionBegin;
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, 2, GRAFT_DOUBLE, &links));
  PetscCall(GraftGaugeSetRandom(links, 1));
  PetscCall(GatherField(links, &small));
  PetscCall(FlowEmbedded(lattice, &small, 2, &expected));
  for (int colors = 3; colors <= 5; colors += 2) {
    PetscCall(FlowEmbedded(lattice, &small, colors, &found));
    ExpectNear(found.plaquette_density, expected.plaquette_density, 1e-12);
    ExpectNear(found.clover_density, expected.clover_density, 1e-12);
    ExpectNear(found.charge, expected.charge, 1e-12);
  }
  PetscCall(DestroyPlain(&small));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Embeddings(void)
{
  return ForEachLattice(SplitGrids(3, 4, 5, 3), CheckEmbeddings);
}

enum { STEPS = 4 };

typedef struct {
  int                  count;
  GraftFlowMeasurement at[STEPS + 1];
} Record;

static PetscErrorCode Keep(PETSC_UNUSED GraftFlow flow, const GraftFlowMeasurement *measurement, void *context)
{
  Record *record = context;

  if (record->count <= STEPS) record->at[record->count] = *measurement;
  record->count++;
  return PETSC_SUCCESS;
}

static double ScaledEnergy(const GraftFlowMeasurement *m)
{
  return m->time * m->time * m->clover_density;
}

static PetscErrorCode CheckScale(GraftLattice lattice)
{
  Record     record = {0};
  GraftField links;
  GraftFlow  flow;
  PetscReal  t0, plaquette_t0;

  PetscFunctionBegin;
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, 3, GRAFT_DOUBLE, &links));
  PetscCall(GraftGaugeSetRandom(links, 1));
  PetscCall(GraftFlowCreate(PETSC_COMM_WORLD, &flow));
  ExpectError("GraftFlowSetLinks", GraftFlowRun(flow, 1));
  ExpectError("must be positive", GraftFlowSetStepSize(flow, 0));
  PetscCall(GraftFlowSetLinks(flow, links));
  ExpectError("must not be negative", GraftFlowRun(flow, -1));
  PetscCall(GraftFlowSetMonitor(flow, Keep, &record));
  PetscCall(GraftFlowRun(flow, 1));
  PetscCall(GraftFlowSetStepSize(flow, 0.02));
  PetscCall(GraftFlowRun(flow, STEPS - 1));
  PetscCall(GraftFlowGetT0(flow, &t0, NULL));
  Expect(isnan(t0));
  ExpectCount(record.count, STEPS + 1);
  ExpectView(flow, "at time 0.07");

  PetscCall(GraftGaugeSetRandom(links, 1));
  PetscCall(GraftFlowSetLinks(flow, links));
  PetscCall(GraftFlowSetMonitor(flow, NULL, NULL));
  PetscCall(GraftFlowSetReference(flow, 0.75 * ScaledEnergy(&record.at[2]) + 0.25 * ScaledEnergy(&record.at[3])));
  PetscCall(GraftFlowSetStepSize(flow, 0.01));
  PetscCall(GraftFlowRun(flow, 1));
  PetscCall(GraftFlowSetStepSize(flow, 0.02));
  PetscCall(GraftFlowRun(flow, STEPS - 1));
  PetscCall(GraftFlowGetT0(flow, &t0, &plaquette_t0));
  ExpectNear(t0, 0.035, 1e-12);
  Expect(plaquette_t0 < t0);
  PetscCall(GraftFlowDestroy(&flow));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Scale(void)
{
  return ForEachLattice(OneGrid(4, 3, 3, 4), CheckScale);
}

const Case flow_cases[] = {
    {"on published configurations", PublishedLinks, INDEPENDENT},
    {"SU(2) flows alike within larger groups", Embeddings, INDEPENDENT},
    {"the monitor and t0", Scale, INDEPENDENT},
    {0},
};
