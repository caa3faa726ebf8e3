/* Sparse matrices on a device. */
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

GRAFT_EXTERN PetscErrorCode GraftMatSetDevice(Mat, GraftDeviceType);
GRAFT_EXTERN PetscErrorCode GraftMatGetDevice(Mat, GraftDeviceType *);
