/* What the multigrid cases share. Residuals are always computed by the stock matrix of the problem. */
#pragma once

#include "problems.h"

typedef struct {
  Mat stock, A; /* the second has the tested type */
  Vec b, x;
  KSP ksp;
  PC  pc;
} System;

/* Some size, or a smaller one where the device is slow. */
static inline PetscInt Sized(PetscInt usual, PetscInt small)
{
  return setting.slow ? small : usual;
}

/* Takes over the stock matrix. The solver is multigrid under the Krylov method, to 1e-8, and reads options with the prefix "m_". */
PetscErrorCode SystemCreate(Mat stock, KSPType, System *);
PetscErrorCode SystemCreateProblem(const Problem *, PetscInt side, System *);
PetscErrorCode SystemDestroy(System *);
/* Expects the true residual to reach the tolerance within so many iterations. */
PetscErrorCode ExpectSolved(System *, PetscInt most_iterations, PetscInt *iterations);
