/* A file format, seen as a header and then a sequence of entries. A reader runs on one rank, in a fixed amount of memory. */
#pragma once

#include "io/stream.h"

typedef struct {
  PetscInt    row, column;
  PetscScalar value;
} GraftEntry;

/* How the entries in the file imply those across the diagonal. */
typedef enum { GRAFT_GENERAL, GRAFT_SYMMETRIC, GRAFT_SKEW_SYMMETRIC, GRAFT_HERMITIAN } GraftSymmetry;

typedef struct {
  PetscInt64    height, width;
  PetscInt64    entries; /* as the file claims */
  GraftSymmetry symmetry;
  PetscBool     dense, isComplex;
} GraftHeader;

typedef struct {
  GraftStream stream;
  PetscBool   vector; /* if the file has a choice of objects, a vector is wanted */
  GraftHeader header;
  PetscInt64  done; /* entries so far */
  void       *data; /* the format's own, freed by the caller */
} GraftReader;

typedef struct {
  PetscErrorCode (*readHeader)(GraftReader *);
  PetscErrorCode (*readEntries)(GraftReader *, PetscInt count, GraftEntry[]);
  PetscErrorCode (*checkEnd)(GraftReader *);
  PetscErrorCode (*close)(GraftReader *); /* optional */
} GraftFormat;

extern const GraftFormat GraftMatrixMarket, GraftPetscBinary;

PetscBool GraftIsPetscBinary(const GraftStream *);

/* The header of a complex file never gets past a real PETSc, so no imaginary part is lost here. */
static inline PetscScalar GraftMakeScalar(double real, PETSC_UNUSED double imaginary)
{
#if defined(PETSC_USE_COMPLEX)
  return PetscCMPLX((PetscReal)real, (PetscReal)imaginary);
#else
  return (PetscScalar)real;
#endif
}
