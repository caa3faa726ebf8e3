/* Whether the PETSc that a program has loaded is the one that Graft was built for. */
#pragma once

#include <stdbool.h>
#include "sys/compat.h"

/* Calls nothing of PETSc's. If the answer is no, it says why on standard error. */
bool GraftIsOurPetscRunning(void);
/* Fails if the version, the scalars, the indices or debugging differ. */
PetscErrorCode GraftCheckPetscBuild(void);
