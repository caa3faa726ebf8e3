/* The inside of our vector: a stock sequential or MPI vector whose entries are a range of a GraftBuffer. */
#pragma once

#include "sys/buffer.h"
#include "vec/vec.h"

typedef struct {
  GraftBuffer buffer;
  PetscCount  offset;
} GraftRange;

typedef struct {
  GraftRange            range;
  GraftRange            unplaced; /* the vector's own entries, while it shows a placed array or another vector's */
  const struct _VecOps *stock;
  PetscBool             named; /* its type is seqgraft or mpigraft, not a stock name */
  GraftIndex            coo;
} Vec_Graft;

/* NULL unless the vector is ours, and after PetscFinalize(). */
Vec_Graft *GraftVecState(Vec);
/* Makes a stock sequential vector that has no array ours. */
PetscErrorCode GraftVecAdopt(Vec, GraftDevice);
/* Gives a vector of another type ours, with the entries of a buffer, whose reference it takes. They wait for another try if this fails. */
PetscErrorCode GraftVecRebuildAround(Vec, GraftBuffer);
/* Changes the device of one of our vectors, and of its own entries if it shows others. */
PetscErrorCode GraftVecMoveTo(Vec, GraftDevice);

/* The device for an operation: that of the first of our vectors in a list that ends with NULL, or else the CPU. */
PetscErrorCode GraftVecChooseDevice(const Vec[], GraftDevice *);
/* Fails unless y is a vector with the layout of x. */
PetscErrorCode GraftVecCheckMatch(Vec x, Vec y);

/* Each file fills in its own operations. */
void GraftVecSetAccessOps(struct _VecOps *);
void GraftVecSetScatterOps(struct _VecOps *);
void GraftVecSetViewOps(struct _VecOps *);
void GraftVecSetMapOps(struct _VecOps *);
void GraftVecSetReductionOps(struct _VecOps *);
void GraftVecSetCOOOps(struct _VecOps *);
