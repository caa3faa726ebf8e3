/* The constructors of our solvers, and thin wrappers that keep PETSc's own on the device. */
#pragma once

#include <graftksp.h>
#include "sys/compat.h"

PetscErrorCode GraftWrapKSPTypes(void);
PetscErrorCode GraftWrapPCTypes(void);
PetscErrorCode GraftWrapPBJacobi(void);
PetscErrorCode GraftWrapDMDA(void);

PetscErrorCode PCCreate_GraftAMG(PC);
PetscErrorCode KSPCreate_GraftCG(KSP);
/* Turns a new stock CG into graftcg. */
PetscErrorCode GraftFuseCG(KSP);

/* Passes on the outcome of a preconditioner's set-up. After an error, its next use sets it up from the start. */
PetscErrorCode GraftPCRedoIfFailed(PC, PetscErrorCode);
