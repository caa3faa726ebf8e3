/* Thin wrappers that keep PETSc's own solvers on the device. */
#pragma once

#include <petscksp.h>
#include "sys/compat.h"

PetscErrorCode GraftWrapKSPTypes(void);
PetscErrorCode GraftWrapPCTypes(void);
PetscErrorCode GraftWrapDMDA(void);
