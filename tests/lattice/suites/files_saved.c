/* Saving gauge files, and loading them again. */
#include "files.h"

static PetscErrorCode CheckTrips(GraftLattice lattice, PetscInt colors, const SavedForm *forms, int count)
{
  GraftField links, copy;
  Plain      plain;

  PetscFunctionBegin;
  PetscCall(CreateGroupLinks(lattice, colors, &links));
  PetscCall(GraftFieldDuplicate(links, &copy));
  PetscCall(GatherField(links, &plain));
  for (const SavedForm *form = forms; form < forms + count; form++) {
    const double tolerance = PetscMax(form->tolerance, colors == 2 ? 1e-14 : 0); /* quaternions rebuild a row */

    Describe("SU(%d) as %s with options %u", (int)colors, form->format, form->options);
    if (!FormHolds(form, colors, IsBipartite(lattice))) {
      ExpectError("format", GraftGaugeSave(links, scratch, form->format, form->options));
      continue;
    }
    PetscCall(GraftGaugeSave(links, scratch, form->format, form->options));
    PetscCall(GraftGaugeSetUnit(copy));
    PetscCall(GraftGaugeLoadInto(copy, scratch));
    ExpectField(copy, GRAFT_ALL, &plain, tolerance);
  }
  PetscCall(DestroyPlain(&plain));
  PetscCall(GraftFieldDestroy(&copy));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEachFormat(GraftLattice lattice)
{
  return CheckTrips(lattice, 3, saved_forms, PLAIN_FORMS);
}

static PetscErrorCode CheckEachGroup(GraftLattice lattice)
{
  static const PetscInt groups[] = {2, 3, 5, GRAFT_MAX_COLORS};

  PetscFunctionBegin;
  for (int k = 0; k < LENGTH(groups); k++) PetscCall(CheckTrips(lattice, groups[k], saved_forms, LENGTH(saved_forms)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Trips(void)
{
  PetscFunctionBegin;
  PetscCall(WithScratch(AwkwardGrids(), CheckEachFormat));
  PetscCall(WithScratch(SplitGrids(2, 4, 2, 6), CheckEachFormat));
  PetscCall(WithScratch(OneGrid(2, 2, 2, 2), CheckEachGroup));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadWithoutDate(void)
{
  const size_t date_length = 24;
  char        *zone;

  PetscFunctionBegin;
  PetscCall(ReadImage());
  zone = memmem(image.bytes, PetscMin(image.size, 1024), " UTC", 4);
  if (zone) memset(zone - date_length, 0, date_length);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first rank alone writes the same links from the cpu device. */
static PetscErrorCode CheckSameBytes(GraftLattice lattice)
{
  static Image expected;
  GraftLattice whole;
  GraftField   links, alone;

  PetscFunctionBegin;
  PetscCall(CreateGroupLinks(lattice, 3, &links));
  PetscCall(CreateWholeLattice(lattice, &whole));
  PetscCall(GraftFieldCreateOnLattice(whole, GRAFT_FIELD_GAUGE, 3, GRAFT_DOUBLE, &alone));
  PetscCall(GraftFieldSetType(alone, GRAFTCPU));
  PetscCall(GraftGaugeSetRandom(alone, 5));
  for (int k = 0; k < PLAIN_FORMS; k++) {
    Describe("%s", saved_forms[k].format);
    if (setting.rank == 0) PetscCall(GraftGaugeSave(alone, scratch, saved_forms[k].format, 0));
    PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
    PetscCall(ReadWithoutDate());
    expected = image;
    PetscCall(GraftGaugeSave(links, scratch, saved_forms[k].format, 0));
    PetscCall(ReadWithoutDate());
    Expect(image.size == expected.size && !memcmp(image.bytes, expected.bytes, image.size));
  }
  PetscCall(GraftFieldDestroy(&alone));
  PetscCall(GraftFieldDestroy(&links));
  PetscCall(GraftLatticeDestroy(&whole));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SameBytes(void)
{
  return WithScratch(SplitGrids(4, 2, 6, 4), CheckSameBytes);
}

/* HiRep and openQCD allow no more than 1e-12 in the plaquette, which is therefore of the widened links. */
static PetscErrorCode CheckSingleField(GraftLattice lattice)
{
  GraftField links, narrow;
  Plain      plain;

  PetscFunctionBegin;
  PetscCall(CreateGroupLinks(lattice, 3, &links));
  PetscCall(GraftFieldCreateLike(links, GRAFT_FIELD_GAUGE, GRAFT_SINGLE, GRAFT_ALL, &narrow));
  PetscCall(GraftGaugeSave(links, scratch, GRAFTHIREP, 0));
  PetscCall(GraftGaugeLoadInto(narrow, scratch));
  PetscCall(GatherField(narrow, &plain));
  ExpectField(links, GRAFT_ALL, &plain, 1e-7);
  for (const SavedForm *form = saved_forms; form < saved_forms + LENGTH(saved_forms); form++) {
    Describe("%s with options %u", form->format, form->options);
    PetscCall(GraftGaugeSave(narrow, scratch, form->format, form->options));
    PetscCall(ExpectScratch(NULL, &plain, form->options & GRAFT_SAVE_TWO_ROWS ? 3e-7 : 0));
  }
  PetscCall(DestroyPlain(&plain));
  PetscCall(GraftFieldDestroy(&narrow));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SingleField(void)
{
  return WithScratch(OneGrid(2, 4, 2, 4), CheckSingleField);
}

static PetscErrorCode CheckRefusals(GraftLattice lattice)
{
  const PetscInt last[GRAFT_DIRECTIONS] = {1, 1, 1, 3};
  GraftField     links, other;
  Plain          plain;

  PetscFunctionBegin;
  PetscCall(CreateGroupLinks(lattice, 2, &links));
  PetscCall(GatherField(links, &plain));
  PetscCall(GraftGaugeSave(links, scratch, "NERSC", 0));
  ExpectError("Unknown gauge format 'szin'", GraftGaugeSave(links, scratch, "szin", 0));
  ExpectError("Unknown options", GraftGaugeSave(links, scratch, GRAFTNERSC, 64));
  ExpectError("only SU(3), not SU(2)", GraftGaugeSave(links, scratch, GRAFTMILC, 0));
  ExpectError("no single precision", GraftGaugeSave(links, scratch, GRAFTHIREP, GRAFT_SAVE_SINGLE));
  ExpectError("no two-row form", GraftGaugeSave(links, scratch, GRAFTILDG, GRAFT_SAVE_TWO_ROWS));
  ExpectError("absent/file: cannot write", GraftGaugeSave(links, "absent/file", GRAFTILDG, 0));
  ExpectError("not a regular file", GraftGaugeSave(links, ".", GRAFTILDG, 0));
  PetscCall(GraftFieldSetValue(links, last, 7, 3));
  ExpectError("direction y at (1, 1, 1, 3) is not in that group", GraftGaugeSave(links, scratch, GRAFTHIREP, 0));
  PetscCall(GraftFieldSetValue(links, last, 7, INFINITY));
  ExpectError("direction y at (1, 1, 1, 3) is not finite", GraftGaugeSave(links, scratch, GRAFTILDG, 0));
  PetscCall(ExpectScratch(NULL, &plain, 0));

  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_SPINOR, 2, GRAFT_DOUBLE, &other));
  ExpectError("GRAFT_FIELD_GAUGE", GraftGaugeSave(other, scratch, GRAFTILDG, 0));
  ExpectError("GRAFT_FIELD_GAUGE", GraftGaugeLoadInto(other, scratch));
  PetscCall(GraftFieldDestroy(&other));
  PetscCall(GraftFieldCreateOnLattice(lattice, GRAFT_FIELD_GAUGE, 3, GRAFT_DOUBLE, &other));
  ExpectError("has 2 colours, but the field has 3", GraftGaugeLoadInto(other, scratch));
  PetscCall(GraftFieldDestroy(&other));
  ExpectError("has the extents 2x2x2x4, not 4x2x2x2",
              GraftGaugeLoad(PETSC_COMM_WORLD, scratch, (PetscInt[]){4, 2, 2, 2}, GRAFT_DOUBLE, &other));
  PetscCall(DestroyPlain(&plain));
  PetscCall(GraftFieldDestroy(&links));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Refusals(void)
{
  return WithScratch(OneGrid(2, 2, 2, 4), CheckRefusals);
}

const Case files_saved_cases[] = {
    {"links survive each format that holds them", Trips, INDEPENDENT},
    {"the bytes depend on neither the split nor the device", SameBytes, INDEPENDENT},
    {"a field in single precision", SingleField, INDEPENDENT},
    {"a refusal leaves the file as it was", Refusals, INDEPENDENT},
    {0},
};
