/* The resident matrix: one that lives on the device.

   While it is assembled, its device matrix is valid. For MatSetValues() and for operations that it lacks it keeps a hidden mirrored
   matrix, the host copy, whose cache is that same device matrix. A host copy always has the right pattern, but its values may lag. */
#pragma once

#include "mat/mat.h"

typedef struct {
  GraftDevice        device; /* NULL until chosen */
  GraftSparse        sparse;
  GraftAssembly      coo;
  GraftTransposition transposition; /* by which this matrix was made */
  Mat                diagonal_block;

  Mat            host;
  PetscBool      is_staging; /* the host copy is being written to on this rank */
  PetscSegBuffer deferred;   /* entries that came when there was no host copy, which only a collective call can make */
  Mat            local_rows; /* this rank's rows on the host, for reading */
  PetscInt64     local_rows_version;
  PetscBool3     options[MAT_OPTION_MAX - MAT_OPTION_MIN];
} Mat_Graft;

static inline Mat_Graft *GraftResidentOf(Mat A)
{
  return (Mat_Graft *)A->data;
}

static inline PetscBool3 *GraftResidentOption(Mat A, MatOption option)
{
  return &GraftResidentOf(A)->options[option - MAT_OPTION_MIN];
}

/* type.c */
bool           GraftIsResident(Mat);
PetscErrorCode GraftResidentGetDevice(Mat, GraftDevice *);
PetscErrorCode GraftResidentSetDevice(Mat, GraftDevice);
PetscErrorCode GraftResidentGetSparse(Mat, GraftSparse *);
/* Collective. Makes a device matrix the assembled content. Call it also after changing values of the present one. */
PetscErrorCode GraftResidentSetSparse(Mat, GraftSparse);
PetscErrorCode GraftResidentCreate(PetscLayout rows, PetscLayout columns, bool mpi, GraftSparse, Mat *);
PetscErrorCode GraftResidentRegister(void);

/* algebra.c. Collective. Copies the values of a device matrix, enlarging the pattern if it must. */
PetscErrorCode GraftResidentAssign(Mat, GraftSparse, MatStructure);

/* host.c. All but the last are collective. */
/* The host copy, up to date. A name counts it as a fallback. */
PetscErrorCode GraftResidentGetHost(Mat, const char name[], Mat *);
/* Makes the host copy, which is assembled and has changed, the content. */
PetscErrorCode GraftResidentTakeHost(Mat);
PetscErrorCode GraftResidentDropHost(Mat);
PetscErrorCode GraftResidentReplayOptions(Mat);
/* Gives the host copy the layouts and properties of the matrix. */
PetscErrorCode GraftResidentShareProperties(Mat);
/* An AIJ matrix whose row 0 is this rank's first. */
PetscErrorCode GraftResidentGetLocalRows(Mat, const char name[], Mat *);

/* Calls a PETSc function on the host copy and returns. The second form is for functions that change the matrix. */
#define GRAFT_ON_HOST(A, function, ...) \
  do { \
    Mat host_; \
    PetscCall(GraftResidentGetHost(A, #function, &host_)); \
    PetscCall(function(host_, ##__VA_ARGS__)); \
    PetscFunctionReturn(PETSC_SUCCESS); \
  } while (0)

#define GRAFT_CHANGE_ON_HOST(A, function, ...) \
  do { \
    Mat host_; \
    PetscCall(GraftResidentGetHost(A, #function, &host_)); \
    PetscCall(function(host_, ##__VA_ARGS__)); \
    PetscCall(PetscObjectStateIncrease((PetscObject)host_)); \
    PetscCall(GraftResidentTakeHost(A)); \
    PetscFunctionReturn(PETSC_SUCCESS); \
  } while (0)

/* Each file fills in its own operations. Those that compose functions remove them again unless `present`. */
PetscErrorCode GraftResidentSetInsertionOps(Mat, bool present);
PetscErrorCode GraftResidentSetForwardedOps(Mat, bool present);
void           GraftResidentSetDeviceOps(struct _MatOps *);
PetscErrorCode GraftResidentRegisterFactors(void);

/* factor.c. Lets a package's own factor take a resident matrix, and keeps the shift that PCILU replaces for our type names. */
PetscErrorCode GraftInterceptFactor(Mat);

PetscErrorCode MatMult_Graft(Mat, Vec, Vec);
