/* Configurations that other codes wrote, under GRAFT_TEST_DATA, against an independent reader's and solver's numbers. */
#include "files.h"

enum { SUM = GRAFT_VERIFY_CHECKSUM, PLAQUETTE = GRAFT_VERIFY_PLAQUETTE, TRACE = GRAFT_VERIFY_LINK_TRACE };

typedef struct {
  const char      *name;
  GraftGaugeFormat format;
  PetscInt         colors, extents[GRAFT_DIRECTIONS];
  double           plaquette, link_trace;
  unsigned         verified;
} Sample;

static const Sample samples[] = {
    {"milc_4x4x4x4_le.milc", GRAFTMILC, 3, {4, 4, 4, 4}, 0.594850158947, 0.6467587374, SUM},
    {"milc_4x4x4x4_f32.ildg", GRAFTILDG, 3, {4, 4, 4, 4}, 0.594850158947, 0.6467587374, SUM},
    {"weak_4x4x4x8_f64.ildg", GRAFTILDG, 3, {4, 4, 4, 8}, 0.994804132267, 0.3794493487, SUM},
    {"szin_4x4x4x4_2row_f32be.nersc", GRAFTNERSC, 3, {4, 4, 4, 4}, 0.038242289324, 0.4630322098, SUM | PLAQUETTE | TRACE},
    {"qcd1_8x8x8x8.openqcd", GRAFTOPENQCD, 3, {8, 8, 8, 8}, 0.001669681144, -0.0000221621, PLAQUETTE},
    {"qcd1_8x8x8x8.hirep", GRAFTHIREP, 3, {8, 8, 8, 8}, 0.001669681144, -0.0000221621, PLAQUETTE},
    {"julia_su4_4x4x4x4_bare.lime", GRAFTILDG, 4, {4, 4, 4, 4}, 0.344072574856, -0.0064187921, GRAFT_VERIFY_UNITARITY},
    {"pg_su3_4x4x4x8_b5.7.hirep", GRAFTHIREP, 3, {4, 4, 4, 8}, 0.549909675530, -0.0006719375, PLAQUETTE},
    {"pg_su2_4x4x4x8_b2.4_quat.hirep", GRAFTHIREP, 2, {4, 4, 4, 8}, 0.636472707416, 0.0071551702, PLAQUETTE},
};

/* Links that were floats are unitary only to that precision, which a rebuilt row shows. */
static PetscErrorCode CheckSurvival(const Sample *sample, GraftField links, GraftPrecision precision)
{
  Plain plain;

  PetscFunctionBegin;
  PetscCall(GatherField(links, &plain));
  for (const SavedForm *form = saved_forms; form < saved_forms + LENGTH(saved_forms); form++) {
    const bool rebuilds = form->options & GRAFT_SAVE_TWO_ROWS;

    if (!FormHolds(form, sample->colors, true) || (setting.slow && form->options)) continue;
    Describe("saved as %s with options %u", form->format, form->options);
    if (rebuilds && strstr(sample->name, "pg_su3")) { /* one slice of its links has the determinant -1 */
      ExpectError("direction t at (0, 0, 0, 0) is not in that group", GraftGaugeSave(links, scratch, form->format, form->options));
      continue;
    }
    PetscCall(GraftGaugeSave(links, scratch, form->format, form->options));
    PetscCall(ExpectScratch(NULL, &plain, rebuilds && precision == GRAFT_SINGLE ? 1e-5 : form->tolerance + rebuilds * 1e-11));
  }
  PetscCall(DestroyPlain(&plain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckSample(const Sample *sample)
{
  const PetscInt  *given = sample->verified == GRAFT_VERIFY_UNITARITY ? sample->extents : NULL;
  GraftGaugeFormat format;
  GraftPrecision   precision;
  PetscInt         colors, extents[GRAFT_DIRECTIONS];
  unsigned         verified;

  PetscFunctionBegin;
  DescribeScene("%s", sample->name);
  PetscCall(GraftGaugeQuery(PETSC_COMM_WORLD, DataPath("gauge", sample->name), given, &format, &colors, extents, &precision, &verified));
  ExpectName(format, sample->format);
  ExpectCount(colors, sample->colors);
  ExpectCount(verified, sample->verified);
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) ExpectCount(extents[mu], sample->extents[mu]);
  for (int p = 0; p < LENGTH(precisions); p++) {
    const bool is_double = precisions[p] == GRAFT_DOUBLE;
    GraftField links;
    PetscReal  plaquette, link_trace;

    PetscCall(GraftGaugeLoad(PETSC_COMM_WORLD, DataPath("gauge", sample->name), given, precisions[p], &links));
    PetscCall(GraftGaugePlaquette(links, &plaquette));
    PetscCall(GraftGaugeLinkTrace(links, &link_trace));
    ExpectNear(plaquette, sample->plaquette, is_double ? 1e-12 : 1e-7);
    ExpectNear(link_trace, sample->link_trace, is_double ? 1e-10 : 1e-7);
    if (is_double) PetscCall(CheckSurvival(sample, links, precision));
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Samples(void)
{
  PetscFunctionBegin;
  if (!HasData()) PetscFunctionReturn(SkipWithoutData());
  PetscCall(BeginScratch());
  for (int k = 0; k < LENGTH(samples); k++) PetscCall(CheckSample(&samples[k]));
  PetscCall(EndScratch());
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A plaquette would not notice directions that are exchanged along with their axes. */
static PetscErrorCode Twins(void)
{
  static const char *const twins[][2] = {{"milc_4x4x4x4_le.milc", "milc_4x4x4x4_f32.ildg"}, {"qcd1_8x8x8x8.hirep", "qcd1_8x8x8x8.openqcd"}};

  PetscFunctionBegin;
  if (!HasData()) PetscFunctionReturn(SkipWithoutData());
  for (int k = 0; k < LENGTH(twins); k++) {
    GraftField links;
    Plain      first;

    PetscCall(GraftGaugeLoad(PETSC_COMM_WORLD, DataPath("gauge", twins[k][0]), NULL, GRAFT_DOUBLE, &links));
    PetscCall(GatherField(links, &first));
    PetscCall(GraftGaugeSetUnit(links));
    PetscCall(GraftGaugeLoadInto(links, DataPath("gauge", twins[k][1])));
    ExpectField(links, GRAFT_ALL, &first, 0);
    PetscCall(DestroyPlain(&first));
    PetscCall(GraftFieldDestroy(&links));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case files_published_cases[] = {
    {"each gives its plaquette and link trace, and survives each format", Samples, INDEPENDENT},
    {"files of the same links agree", Twins, INDEPENDENT},
    {0},
};
