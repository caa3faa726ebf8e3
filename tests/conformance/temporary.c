/* Files for the cases that save and load. */
#include "conformance.h"
#include <stdlib.h>
#include <unistd.h>

PetscErrorCode MakeTemporaryFile(char path[PETSC_MAX_PATH_LEN])
{
  const char *folder = getenv("TMPDIR");

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(path, PETSC_MAX_PATH_LEN, "%s/graft-XXXXXX", folder ? folder : "/tmp"));
  if (setting.rank == 0) PetscCheck(close(mkstemp(path)) == 0, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "Cannot create %s", path);
  PetscCallMPI(MPI_Bcast(path, PETSC_MAX_PATH_LEN, MPI_CHAR, 0, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode OpenFile(const char path[], PetscViewerType type, PetscFileMode mode, PetscViewer *viewer)
{
  PetscFunctionBeginUser;
  PetscCall(PetscViewerCreate(PETSC_COMM_WORLD, viewer));
  PetscCall(PetscViewerSetType(*viewer, type));
  PetscCall(PetscViewerBinarySetSkipInfo(*viewer, PETSC_TRUE));
  PetscCall(PetscViewerFileSetMode(*viewer, mode));
  PetscCall(PetscViewerFileSetName(*viewer, path));
  PetscFunctionReturn(PETSC_SUCCESS);
}
