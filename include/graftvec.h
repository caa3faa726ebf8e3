/* Vectors on a device. Every function here also accepts stock vectors, alone or mixed with Graft's. */
#pragma once

#include <graftsys.h>
#include <petscvec.h>

#define VECGRAFT    "graft"
#define VECSEQGRAFT "seqgraft"
#define VECMPIGRAFT "mpigraft"

GRAFT_EXTERN PetscErrorCode GraftVecSetDevice(Vec, GraftDeviceType);
GRAFT_EXTERN PetscErrorCode GraftVecGetDevice(Vec, GraftDeviceType *);

/* The local entries in the device's memory, for kernels queued on the vector's stream. */
GRAFT_EXTERN PetscErrorCode GraftVecGetStream(Vec, void **stream);
GRAFT_EXTERN PetscErrorCode GraftVecGetDeviceArray(Vec, PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftVecRestoreDeviceArray(Vec, PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftVecGetDeviceArrayRead(Vec, const PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftVecRestoreDeviceArrayRead(Vec, const PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftVecGetDeviceArrayWrite(Vec, PetscScalar *array[]);
GRAFT_EXTERN PetscErrorCode GraftVecRestoreDeviceArrayWrite(Vec, PetscScalar *array[]);

/* Operations that PETSc has no name for. */
GRAFT_EXTERN PetscErrorCode GraftVecAdd(Vec y, Vec x);                                             /* y += x */
GRAFT_EXTERN PetscErrorCode GraftVecSubtract(Vec y, Vec x);                                        /* y -= x */
GRAFT_EXTERN PetscErrorCode GraftVecWAX(Vec w, PetscScalar a, Vec x);                              /* w = a x */
GRAFT_EXTERN PetscErrorCode GraftVecWAXPBY(Vec w, PetscScalar a, Vec x, PetscScalar b, Vec y);     /* w = a x + b y */
GRAFT_EXTERN PetscErrorCode GraftVecAXPBYPZ(Vec z, PetscScalar a, Vec x, PetscScalar b, Vec y);    /* z += a x + b y */
GRAFT_EXTERN PetscErrorCode GraftVecAXPYDot(Vec y, PetscScalar a, Vec x, Vec w, PetscScalar *dot); /* y += a x; VecDot(y, w) */
GRAFT_EXTERN PetscErrorCode GraftVecProduct(Vec x, PetscScalar *product);
GRAFT_EXTERN PetscErrorCode GraftVecAbsMin(Vec x, PetscInt *location, PetscReal *value);
GRAFT_EXTERN PetscErrorCode GraftVecAbsMax(Vec x, PetscInt *location, PetscReal *value);

/* A list of global indices into vectors of one layout, kept on the device. Indices may repeat, belong to any rank, or be
   negative, which skips the entry. In the operations, the local entries of y pair with this rank's indices. */
typedef struct _n_GraftIndex *GraftIndex;

GRAFT_EXTERN PetscErrorCode GraftIndexCreate(Vec x, IS, GraftIndex *);
GRAFT_EXTERN PetscErrorCode GraftIndexDestroy(GraftIndex *);
GRAFT_EXTERN PetscErrorCode GraftVecGetIndexed(Vec x, GraftIndex index, Vec y);                /* y[k] = x[index[k]] */
GRAFT_EXTERN PetscErrorCode GraftVecSetIndexed(Vec x, GraftIndex index, Vec y);                /* x[index[k]] = y[k] */
GRAFT_EXTERN PetscErrorCode GraftVecAddIndexed(Vec x, GraftIndex index, PetscScalar a, Vec y); /* x[index[k]] += a y[k] */
