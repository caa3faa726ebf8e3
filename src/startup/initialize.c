/* Start-up and shut-down, by a call or as a plugin. */
#include "startup/petsc_build.h"
#include "sys/device.h"
#include "sys/usage.h"

/* The layers below define these, and nothing else calls them. */
PetscErrorCode GraftVecRegisterAll(void);
PetscErrorCode GraftScatterRegisterAll(void);
PetscErrorCode GraftMatRegisterAll(void);
PetscErrorCode GraftArrayRegisterAll(void);
PetscErrorCode GraftBatchRegisterAll(void);
PetscErrorCode GraftFieldRegisterAll(void);
PetscErrorCode GraftGaugeRegisterEvents(void);
PetscErrorCode GraftUpdateRegisterEvents(void);
PetscErrorCode GraftFlowRegisterClass(void);
PetscErrorCode GraftDiracRegisterAll(void);
PetscErrorCode GraftCGRegisterAll(void);
PetscErrorCode GraftSamplerRegisterAll(void);
PetscErrorCode GraftSolversRegisterAll(void);
PetscErrorCode GraftTileRegisterAll(void);
/* Frees what tiles keep between calls, before the devices stop. */
void GraftTilesStop(void);

static PetscErrorCode RegisterAll(void)
{
  PetscFunctionBegin;
  PetscCall(GraftVecRegisterAll());
  PetscCall(GraftScatterRegisterAll());
  PetscCall(GraftMatRegisterAll());
  PetscCall(GraftArrayRegisterAll());
  PetscCall(GraftBatchRegisterAll());
  PetscCall(GraftFieldRegisterAll());
  PetscCall(GraftGaugeRegisterEvents());
  PetscCall(GraftUpdateRegisterEvents());
  PetscCall(GraftFlowRegisterClass());
  PetscCall(GraftDiracRegisterAll());
  PetscCall(GraftCGRegisterAll());
  PetscCall(GraftTileRegisterAll());
  PetscCall(GraftSamplerRegisterAll());
  PetscCall(GraftSolversRegisterAll());
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GraftFinalize(void)
{
  PetscFunctionBegin;
  GraftSetInitialized(false);
  const PetscErrorCode error = GraftUsageReport();

  GraftTilesStop();
  GraftDevicesStop();
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What -dll_append calls, shortly before PetscInitialize() returns. */
GRAFT_EXTERN PetscErrorCode PetscDLLibraryRegister_graft(void);

PetscErrorCode PetscDLLibraryRegister_graft(void)
{
  if (!GraftIsOurPetscRunning()) return PETSC_ERR_LIB;
  PetscFunctionBegin;
  if (GraftIsInitialized()) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftCheckPetscBuild());
  PetscCall(GraftSettingsRead());
  PetscCall(GraftDeviceCheckDefault());
  PetscCall(GraftUsageStart());
  PetscCall(RegisterAll());
  PetscCall(PetscRegisterFinalize(GraftFinalize));
  GraftSetInitialized(true);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftInitialize - Reads Graft's options and registers its types. Call it after `PetscInitialize()`; further calls do nothing.

  Collective on `PETSC_COMM_WORLD`

  Note:
  A device named by `-graft_device` that cannot be used is an error. No GPU context is created until an object needs it.
@*/
PetscErrorCode GraftInitialize(void)
{
  PetscBool petsc_is_running;

  PetscFunctionBegin;
  PetscCall(PetscInitialized(&petsc_is_running));
  PetscCheck(petsc_is_running, PETSC_COMM_SELF, PETSC_ERR_ORDER, "Call PetscInitialize() before GraftInitialize()");
  PetscCall(PetscDLLibraryRegister_graft());
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define TEXT_OF(number)                   #number
#define VERSION_TEXT(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

/*@C
  GraftGetVersion - Gives the version of the library in use, as in "0.1.0".
@*/
PetscErrorCode GraftGetVersion(const char *version[])
{
  PetscFunctionBegin;
  GraftCheckPointer(version);
  *version = VERSION_TEXT(GRAFT_VERSION_MAJOR, GRAFT_VERSION_MINOR, GRAFT_VERSION_PATCH);
  PetscFunctionReturn(PETSC_SUCCESS);
}
