/* Matrices on a device. */
#pragma once

#include <graftvec.h>
#include <petscmat.h>

/* Resident: the matrix lives on the device. */
#define MATGRAFT    "graft"
#define MATSEQGRAFT "seqgraft"
#define MATMPIGRAFT "mpigraft"

/* Mirrored: a stock AIJ matrix with a copy on the device. */
#define MATAIJGRAFT    "aijgraft"
#define MATSEQAIJGRAFT "seqaijgraft"
#define MATMPIAIJGRAFT "mpiaijgraft"

/* Dense: a stock dense matrix whose array moves between host and device as it is needed. */
#define MATDENSEGRAFT    "densegraft"
#define MATSEQDENSEGRAFT "seqdensegraft"
#define MATMPIDENSEGRAFT "mpidensegraft"

GRAFT_EXTERN PetscErrorCode GraftMatSetDevice(Mat, GraftDeviceType);
GRAFT_EXTERN PetscErrorCode GraftMatGetDevice(Mat, GraftDeviceType *);

/* The local rows of a dense matrix in the device's memory, by columns that are MatDenseGetLDA() apart. */
GRAFT_EXTERN PetscErrorCode GraftMatDenseGetDeviceArray(Mat, PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftMatDenseRestoreDeviceArray(Mat, PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftMatDenseGetDeviceArrayRead(Mat, const PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftMatDenseRestoreDeviceArrayRead(Mat, const PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftMatDenseGetDeviceArrayWrite(Mat, PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftMatDenseRestoreDeviceArrayWrite(Mat, PetscScalar *array[]);
