/* The public matrices and gauge configurations under GRAFT_TEST_DATA. */
#include "runner.h"
#include <stdlib.h>

bool HasData(void)
{
  const char *root = getenv("GRAFT_TEST_DATA");

  return root && root[0];
}

PetscErrorCode SkipWithoutData(void)
{
  return Skip("GRAFT_TEST_DATA is not set");
}

const char *DataPath(const char folder[], const char name[])
{
  static char path[PETSC_MAX_PATH_LEN];
  const char *root = getenv("GRAFT_TEST_DATA");

  (void)snprintf(path, sizeof(path), "%s/%s/%s", root ? root : "", folder, name);
  return path;
}
