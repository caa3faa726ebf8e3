/* Refuses, before any long work, an output that could plainly not be written after it or that would destroy another file of the command.
   The first rank looks, since it is the one that makes files. */
#include <errno.h>
#include <libgen.h>
#include <sys/stat.h>
#include <unistd.h>
#include "command.h"

int OfFirstRank(int value)
{
  (void)MPI_Bcast(&value, 1, MPI_INT, 0, PETSC_COMM_WORLD);
  return value;
}

static const char *FolderOf(const char path[], char room[PETSC_MAX_PATH_LEN])
{
  (void)snprintf(room, PETSC_MAX_PATH_LEN, "%s", path);
  return dirname(room);
}

/* A pipe or a device, which is written to and not replaced. */
bool IsStream(const char path[])
{
  struct stat status;

  return OfFirstRank(IsFirstRank() && !stat(path, &status) && !S_ISREG(status.st_mode));
}

/* An errno, or 0. */
static int FindObstacle(const char path[])
{
  char        room[PETSC_MAX_PATH_LEN];
  struct stat status;

  if (!*path) return ENOENT;
  if (path[strlen(path) - 1] == '/' || (!stat(path, &status) && S_ISDIR(status.st_mode))) return EISDIR;
  if (!access(path, W_OK)) return 0;
  if (errno == ENOENT && !access(FolderOf(path, room), W_OK)) return 0;
  return errno;
}

PetscErrorCode CheckWritable(const char path[])
{
  const int cause = OfFirstRank(IsFirstRank() ? FindObstacle(path) : 0);

  PetscFunctionBegin;
  PetscCheck(!cause, PETSC_COMM_WORLD, PETSC_ERR_FILE_WRITE, "%s: cannot write: %s", path, strerror(cause));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CheckGaugeWritable(const char path[])
{
  PetscFunctionBegin;
  PetscCall(CheckWritable(path));
  PetscCheck(!IsStream(path), PETSC_COMM_WORLD, PETSC_ERR_FILE_WRITE, "%s: cannot write: it is not a regular file", path);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool ExistAsOne(const char first[], const char second[])
{
  struct stat one, other;

  return !stat(first, &one) && !stat(second, &other) && one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

static const char *LastName(const char path[])
{
  const char *slash = strrchr(path, '/');

  return slash ? slash + 1 : path;
}

static bool AreOneFile(const char first[], const char second[])
{
  char rooms[2][PETSC_MAX_PATH_LEN];

  if (ExistAsOne(first, second)) return true;
  return !strcmp(LastName(first), LastName(second)) && ExistAsOne(FolderOf(first, rooms[0]), FolderOf(second, rooms[1]));
}

/* The files need not exist yet. An empty path is none. */
PetscErrorCode CheckDistinct(const char firstRole[], const char first[], const char secondRole[], const char second[])
{
  const bool clash = OfFirstRank(IsFirstRank() && *first && *second && AreOneFile(first, second));

  PetscFunctionBegin;
  PetscCheck(!clash, PETSC_COMM_WORLD, ERROR_USAGE, "%s and %s must be different files, but both are %s", firstRole, secondRole, first);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetOutputOption(char path[PETSC_MAX_PATH_LEN])
{
  PetscFunctionBegin;
  PetscCall(GetPathOption("-o", path));
  if (*path) PetscCall(CheckWritable(path));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GetGaugeOutputOption(char path[PETSC_MAX_PATH_LEN])
{
  PetscFunctionBegin;
  PetscCall(GetPathOption("-o", path));
  if (*path) PetscCall(CheckGaugeWritable(path));
  PetscFunctionReturn(PETSC_SUCCESS);
}
