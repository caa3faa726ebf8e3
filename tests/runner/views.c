/* What objects print to a viewer. */
#include "runner.h"
#include <string.h>

PetscErrorCode ViewToText(PetscObject object, PetscViewerFormat format, char text[VIEW_SIZE])
{
  FILE       *file = fmemopen(memset(text, 0, VIEW_SIZE), VIEW_SIZE - 1, "w");
  PetscViewer viewer;

  PetscFunctionBeginUser;
  PetscCheck(file, PETSC_COMM_SELF, PETSC_ERR_MEM, "Cannot write to memory");
  PetscCall(PetscViewerASCIIOpenWithFILE(PetscObjectComm(object), file, &viewer));
  PetscCall(PetscViewerPushFormat(viewer, format));
  PetscCall(PetscObjectView(object, viewer));
  PetscCall(PetscViewerPopFormat(viewer));
  PetscCall(PetscViewerDestroy(&viewer));
  (void)fclose(file);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectViewAt(Place place, PetscObject object, PetscViewerFormat format, const char words[], bool present)
{
  char text[VIEW_SIZE];

  PetscFunctionBeginUser;
  PetscCall(ViewToText(object, format, text));
  if (setting.rank > 0 || (strstr(text, words) != NULL) == present) PetscFunctionReturn(PETSC_SUCCESS);
  Fail(place, "%s \"%s\" in its view:\n%s", present ? "lacks" : "has", words, text);
  PetscFunctionReturn(PETSC_SUCCESS);
}
