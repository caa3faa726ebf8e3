#include <dlfcn.h>
#include "startup/petsc_build.h"

static void DescribeBuild(char text[], size_t size, int major, int minor, bool is_complex, size_t index_bytes, bool is_debug)
{
  (void)snprintf(text, size, "%d.%d (%s, %zu-bit indices, %s)", major, minor, is_complex ? "complex" : "real", 8 * index_bytes,
                 is_debug ? "debug" : "optimised");
}

static void DescribeOurBuild(char text[], size_t size)
{
  DescribeBuild(text, size, PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PetscDefined(USE_COMPLEX), sizeof(PetscInt), PetscDefined(USE_DEBUG));
}

/* Python keeps the symbols of its PETSc local. If that is another build, the loader gives us a second PETSc, which nobody has started
   and which cannot even report an error. */
bool GraftIsOurPetscRunning(void)
{
  char built[64];

  if (PETSC_COMM_WORLD != MPI_COMM_NULL) return true;
  DescribeOurBuild(built, sizeof(built));
  (void)fprintf(stderr, "Graft was built for PETSc %s, but this program has loaded another: build Graft against that one\n", built);
  return false;
}

/* We reach into PETSc's structures, whose layout depends on its version and configuration. */
PetscErrorCode GraftCheckPetscBuild(void)
{
  const bool    has_stack = dlsym(RTLD_DEFAULT, "petscstack") != NULL;
  const bool    is_debug  = PetscDefined(HAVE_THREADSAFETY) ? PetscDefined(USE_DEBUG) : has_stack;
  PetscInt64    major = 0, minor = 0; /* room for either size of PetscInt */
  PetscDataType scalar;
  PetscBool     found;
  size_t        index_bytes;
  char          built[64], running[64];

  PetscFunctionBegin;
  PetscCall(PetscGetVersionNumber((PetscInt *)&major, (PetscInt *)&minor, NULL, NULL));
  PetscCall(PetscDataTypeFromString("scalar", &scalar, &found));
  PetscCall(PetscDataTypeGetSize(PETSC_INT, &index_bytes));
  DescribeBuild(running, sizeof(running), (int)major, (int)minor, scalar == PETSC_COMPLEX, index_bytes, is_debug);
  DescribeOurBuild(built, sizeof(built));
  PetscCheck(strcmp(built, running) == 0, PETSC_COMM_SELF, PETSC_ERR_LIB,
             "Graft was built for PETSc %s, but this program uses PETSc %s: build Graft against that one", built, running);
  PetscFunctionReturn(PETSC_SUCCESS);
}
