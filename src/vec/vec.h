/* What other layers may do with a vector, ours or not. */
#pragma once

#include <graftvec.h>
#include <petsc/private/vecimpl.h>
#include "sys/buffer.h"
#include "sys/norm.h"

/* Fails unless it is a vector that has a type and a size. */
PetscErrorCode GraftVecCheck(Vec);
/* The device of one of our vectors, or NULL for any other. */
GraftDevice GraftVecDevice(Vec);

/* Lends the local entries to a scope, in its device's memory; a vector that is not on that device is copied in and out.
   A vector that serves twice is opened for reading first. */
PetscErrorCode GraftVecOpen(GraftScope *, Vec, GraftAccess, PetscScalar **);

#define GraftVecRead(scope, v, array)   GraftVecOpen(scope, v, GRAFT_READ, (PetscScalar **)(array))
#define GraftVecWrite(scope, v, array)  GraftVecOpen(scope, v, GRAFT_WRITE, array)
#define GraftVecUpdate(scope, v, array) GraftVecOpen(scope, v, GRAFT_UPDATE, array)

/* Collective. One of our vectors on a layout that is set up. It has the stock type's name unless `named`. */
PetscErrorCode GraftVecCreate(PetscLayout, GraftDevice, PetscBool named, Vec *);
/* Collective. A VECGRAFT vector whose entries are those of a buffer, from an offset on. */
PetscErrorCode GraftVecCreateOnBuffer(PetscLayout, GraftBuffer, PetscCount offset, Vec *);
/* The buffer that one of our vectors shows now, or NULL for any other. */
GraftBuffer GraftVecBuffer(Vec);
/* y = x with at most one transfer, whichever of them is ours. */
PetscErrorCode GraftVecCopy(Vec x, Vec y);
/* Whether device work on the vector needs transfers each time: it is not ours, or host code holds its array. */
PetscBool GraftVecIsHostBound(Vec);
