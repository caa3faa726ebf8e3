/* graft info */
#include "command.h"

static PetscErrorCode ReportBuild(void)
{
  const char *version;
  char        petsc[64];
  PetscInt    major, minor, patch;

  PetscFunctionBegin;
  PetscCall(GraftGetVersion(&version));
  PetscCall(PetscGetVersionNumber(&major, &minor, &patch, NULL));
  PetscCall(PetscSNPrintf(petsc, sizeof(petsc), "%" PetscInt_FMT ".%" PetscInt_FMT ".%" PetscInt_FMT, major, minor, patch));
  ReportText("version", version);
  ReportText("petsc", petsc);
  ReportText("scalars", PetscDefined(USE_COMPLEX) ? "complex" : "real");
  ReportInteger("real_bits", 8 * sizeof(PetscReal));
  ReportInteger("index_bits", 8 * sizeof(PetscInt));
  ReportBoolean("debug", PetscDefined(USE_DEBUG));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReportDevices(void)
{
  const GraftDeviceType *types;
  GraftDeviceType        chosen, *usable;
  PetscInt               count, found = 0;

  PetscFunctionBegin;
  PetscCall(GraftDeviceGetTypes(&count, &types));
  PetscCall(PetscMalloc1(count, &usable));
  for (PetscInt k = 0; k < count; k++) {
    const char *description;
    char        line[1024];
    PetscBool   available;

    PetscCall(GraftDeviceQuery(types[k], &available, &description));
    PetscCall(PetscSNPrintf(line, sizeof(line), "%s%s", available ? "" : "unavailable: ", description));
    ReportText(types[k], line);
    if (available) usable[found++] = types[k];
  }
  ReportList("devices", found, usable);
  PetscCall(PetscFree(usable));
  PetscCall(GraftDeviceGetDefault(&chosen));
  ReportText("default_device", chosen);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Info(PETSC_UNUSED const char *const operands[])
{
  PetscFunctionBegin;
  PetscCall(ReportBuild());
  PetscCall(ReportDevices());
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Command infoCommand = {
    .name     = "info",
    .synopsis = "[-json]",
    .summary  = "Shows the versions, the PETSc build, and each device or why it is unavailable",
    .help     = "",
    .work     = Info,
};
