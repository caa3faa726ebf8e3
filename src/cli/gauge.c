/* graft gauge: its subcommands, and what they share. */
#include "command.h"

/* PETSc's own parser of lists would take 4-8 for a range, and 4x4 for 4. */
static bool ParseExtents(const char *text, PetscInt extents[GRAFT_DIRECTIONS])
{
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    char      *end;
    const long extent = strtol(text, &end, 10);

    if (extent < 1 || extent > INT_MAX || *end != (mu + 1 < GRAFT_DIRECTIONS ? ',' : '\0')) return false;
    extents[mu] = (PetscInt)extent;
    text        = end + 1;
  }
  return true;
}

PetscErrorCode GetExtentsOption(PetscInt extents[GRAFT_DIRECTIONS], PetscBool *given)
{
  char text[256] = "";

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-extents", text, sizeof(text), given));
  PetscCheck(!*given || ParseExtents(text, extents), PETSC_COMM_WORLD, ERROR_USAGE,
             "-extents needs four positive whole numbers, as in 8,8,8,16, not '%s'", text);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The format stays as it is if the option is not given. */
PetscErrorCode GetFormatOption(bool isRequired, GraftGaugeFormat *format)
{
  char                    name[64] = "";
  const GraftGaugeFormat *formats;
  PetscInt                count;
  PetscBool               isGiven;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-format", name, sizeof(name), &isGiven));
  if (!isGiven && !isRequired) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCheck(*name, PETSC_COMM_WORLD, ERROR_USAGE, "-format " FORMATS " is missing");
  PetscCall(GraftGaugeGetFormats(&count, &formats));
  for (PetscInt k = 0; k < count; k++) {
    *format = formats[k];
    if (!strcasecmp(name, *format)) PetscFunctionReturn(PETSC_SUCCESS);
  }
  SETERRQ(PETSC_COMM_WORLD, ERROR_USAGE, "-format must be one of " FORMATS ", not '%s'", name);
}

PetscErrorCode GetRepresentationOption(GraftRepresentation *representation)
{
  char      name[64] = "";
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(NULL, NULL, "-representation", name, sizeof(name), &given));
  for (*representation = GRAFT_FUNDAMENTAL; *representation <= GRAFT_ANTISYMMETRIC; ++*representation) {
    if (!given || !strcasecmp(name, GraftRepresentations[*representation])) PetscFunctionReturn(PETSC_SUCCESS);
  }
  SETERRQ(PETSC_COMM_WORLD, ERROR_USAGE, "-representation must be one of " REPRESENTATIONS ", not '%s'", name);
}

PetscErrorCode LoadGaugeFile(const char path[], GaugeFile *file)
{
  PetscInt  extents[GRAFT_DIRECTIONS];
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(GetExtentsOption(extents, &given));
  PetscCall(GraftGaugeQuery(PETSC_COMM_WORLD, path, given ? extents : NULL, &file->format, &file->colors, file->extents, &file->precision,
                            &file->verified));
  ShowProgress("loading %s", path);
  PetscCall(GraftGaugeLoad(PETSC_COMM_WORLD, path, file->extents, GRAFT_DOUBLE, &file->links));
  ClearProgress();
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ReportLinks(const GaugeFile *file)
{
  PetscReal       extents[GRAFT_DIRECTIONS], plaquette;
  GraftDeviceType device;

  PetscFunctionBegin;
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) extents[mu] = (PetscReal)file->extents[mu];
  PetscCall(GraftFieldGetDevice(file->links, &device));
  PetscCall(GraftGaugePlaquette(file->links, &plaquette));
  ReportText("device", device);
  ReportInteger("colors", file->colors);
  ReportMeasurements("extents", GRAFT_DIRECTIONS, extents);
  ReportMeasurement("plaquette", (double)plaquette);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static const Command *const members[] = {&gaugeInfoCommand,     &gaugeConvertCommand, &gaugePionCommand,
                                         &gaugeGenerateCommand, &gaugeFlowCommand,    NULL};

const Command gaugeCommand = {
    .name    = "gauge",
    .summary = "Generates, verifies, converts and measures lattice gauge configurations",
    .members = members,
};
