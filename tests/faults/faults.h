/* Allocations that fail. A scenario is a small program that creates objects, works on them and destroys them. Sweep() runs it once for
   each allocation that Graft makes in its steps, and refuses that one. The step must then fail with an error that names memory, or do
   without. It is repeated, and the scenario must end with the results of a run without a fault, having leaked nothing.

   On several ranks only the last one is refused, only arrays and device memory, and only in steps that promise to agree on an error. */
#pragma once

#include "runner.h"

typedef PetscErrorCode Scenario(void);

PetscErrorCode Sweep(Scenario *);

#define SWEEP(scenario) \
  static PetscErrorCode Sweep##scenario(void) \
  { \
    return Sweep(scenario); \
  }

/* A step of a scenario. `recovery` does what PETSc's own code needs before a call is repeated. */
#define Step(is_agreed, recovery, ...) \
  for (bool failed_ = true; failed_;) { \
    PetscCall(BeginStep(is_agreed)); \
    PetscCall(EndStep(HERE(#__VA_ARGS__), __VA_ARGS__, &failed_)); \
    if (failed_) PetscCall(recovery); \
  }
#define Try(...)       Step(false, PETSC_SUCCESS, __VA_ARGS__)
#define TryAgreed(...) Step(true, PETSC_SUCCESS, __VA_ARGS__)

PetscErrorCode BeginStep(bool is_agreed);
PetscErrorCode EndStep(Place, PetscErrorCode, bool *failed);

/* Adds to the results of a scenario. */
void KeepResult(double);

/* objects.c: small inputs, made in steps, and their results. Matrices are of TestedMatType(), and the five-point one has side^2 rows. */
PetscErrorCode CreateVec(PetscInt length, PetscInt seed, Vec *);
PetscErrorCode FillVec(Vec, PetscInt seed);
PetscErrorCode UnlockVecs(PetscInt count, const Vec[]);
PetscErrorCode CreateEmptyMat(PetscInt rows, PetscInt columns, Mat *);
PetscErrorCode CreateWorkload(const char name[], Mat *);
PetscErrorCode CreateLinks(PetscInt colors, GraftField *);
PetscErrorCode KeepVec(Vec);
PetscErrorCode KeepMat(Mat);
PetscErrorCode KeepField(GraftField);

/* Calls a function without faults: objects that other scenarios sweep need not be swept again. */
#define Plainly(...) \
  do { \
    SuspendFaults(true); \
    PetscCall(__VA_ARGS__); \
    SuspendFaults(false); \
  } while (0)

void SuspendFaults(bool);

/* A name for a file of this test's own. With the suffix "*" it matches no file of another test, which may run in the same folder. */
const char *ScratchFile(const char suffix[]);
