/* Lattices, and the fields that live on them. Kernels reach a field through graftsite.h. */
#pragma once

#include <graftsite.h>
#include <graftvec.h>
#include <petscviewer.h>

GRAFT_EXTERN PetscClassId GRAFT_LATTICE_CLASSID, GRAFT_FIELD_CLASSID;

/* A periodic grid of up to four dimensions, split over ranks. */
typedef struct _p_GraftLattice *GraftLattice;

GRAFT_EXTERN PetscErrorCode GraftLatticeCreate(MPI_Comm, GraftLattice *);
GRAFT_EXTERN PetscErrorCode GraftLatticeSetExtents(GraftLattice, PetscInt dimensions, const PetscInt extents[]);
GRAFT_EXTERN PetscErrorCode GraftLatticeSetRanks(GraftLattice, PetscInt dimensions, const PetscInt ranks[]);
GRAFT_EXTERN PetscErrorCode GraftLatticeSetOptionsPrefix(GraftLattice, const char prefix[]);
GRAFT_EXTERN PetscErrorCode GraftLatticeSetFromOptions(GraftLattice);
GRAFT_EXTERN PetscErrorCode GraftLatticeSetUp(GraftLattice);
GRAFT_EXTERN PetscErrorCode GraftLatticeGetExtents(GraftLattice, PetscInt extents[GRAFT_DIRECTIONS]);
GRAFT_EXTERN PetscErrorCode GraftLatticeGetRanks(GraftLattice, PetscInt ranks[GRAFT_DIRECTIONS]);
GRAFT_EXTERN PetscErrorCode GraftLatticeGetBox(GraftLattice, GraftBox *);
GRAFT_EXTERN PetscErrorCode GraftLatticeView(GraftLattice, PetscViewer);
GRAFT_EXTERN PetscErrorCode GraftLatticeDestroy(GraftLattice *);

/* What a site holds, for N colours and fermions of dimension D. Matrices go row by row. Planes go xy, xz, xt, yz, yt, zt. */
typedef enum {
  GRAFT_FIELD_SCALAR,             /* 1 real */
  GRAFT_FIELD_COLOR_VECTOR,       /* D complex */
  GRAFT_FIELD_SPINOR,             /* 4 spin components of D complex, as one element */
  GRAFT_FIELD_GAUGE,              /* 4 links, complex N x N */
  GRAFT_FIELD_FERMION_LINKS,      /* 4 links, complex D x D */
  GRAFT_FIELD_REAL_FERMION_LINKS, /* 4 links, real D x D */
  GRAFT_FIELD_ALGEBRA,            /* 4 vectors of N^2 - 1 reals */
  GRAFT_FIELD_TRANSFORMATION,     /* 1 complex N x N */
  GRAFT_FIELD_STAPLES,            /* 3 complex N x N */
  GRAFT_FIELD_CLOVER,             /* 4 complex D x D: A and B of [A, B; B^+, -A], for the upper two spins and then the lower */
  GRAFT_FIELD_CLOVER_FACTORS,     /* 2 lower triangles of order 2D, complex: L of L diag(d) L^+, with d on the diagonal */
  GRAFT_FIELD_CLOVER_FORCE,       /* 6 complex D x D, one for each plane */
  GRAFT_FIELD_USER                /* as GraftFieldSetElements() says */
} GraftFieldKind;

typedef struct _p_GraftField *GraftField;
/* A device's name, or one given to GraftFieldRegister(). */
typedef const char *GraftFieldType;

GRAFT_EXTERN PetscErrorCode GraftFieldCreate(MPI_Comm, GraftField *);
GRAFT_EXTERN PetscErrorCode GraftFieldSetLattice(GraftField, GraftLattice);
GRAFT_EXTERN PetscErrorCode GraftFieldSetKind(GraftField, GraftFieldKind);
GRAFT_EXTERN PetscErrorCode GraftFieldSetElements(GraftField, PetscInt elements, PetscInt length, PetscBool is_complex);
GRAFT_EXTERN PetscErrorCode GraftFieldSetColors(GraftField, PetscInt colors, PetscInt fermion_dimension);
GRAFT_EXTERN PetscErrorCode GraftFieldSetPrecision(GraftField, GraftPrecision);
GRAFT_EXTERN PetscErrorCode GraftFieldSetSubset(GraftField, GraftSubset);
GRAFT_EXTERN PetscErrorCode GraftFieldSetType(GraftField, GraftFieldType);
GRAFT_EXTERN PetscErrorCode GraftFieldSetOptionsPrefix(GraftField, const char prefix[]);
GRAFT_EXTERN PetscErrorCode GraftFieldSetFromOptions(GraftField);
GRAFT_EXTERN PetscErrorCode GraftFieldSetUp(GraftField);
GRAFT_EXTERN PetscErrorCode GraftFieldView(GraftField, PetscViewer);
GRAFT_EXTERN PetscErrorCode GraftFieldDestroy(GraftField *);

/* New fields of zeros, set up. The first is on the default device; the others have the lattice, colours and type of their model. */
GRAFT_EXTERN PetscErrorCode GraftFieldCreateOnLattice(GraftLattice, GraftFieldKind, PetscInt colors, GraftPrecision, GraftField *);
GRAFT_EXTERN PetscErrorCode GraftFieldCreateLike(GraftField model, GraftFieldKind, GraftPrecision, GraftSubset, GraftField *);
GRAFT_EXTERN PetscErrorCode GraftFieldDuplicate(GraftField model, GraftField *);

GRAFT_EXTERN PetscErrorCode GraftFieldGetLattice(GraftField, GraftLattice *);
GRAFT_EXTERN PetscErrorCode GraftFieldGetKind(GraftField, GraftFieldKind *);
GRAFT_EXTERN PetscErrorCode GraftFieldGetElements(GraftField, PetscInt *elements, PetscInt *length, PetscBool *is_complex);
GRAFT_EXTERN PetscErrorCode GraftFieldGetColors(GraftField, PetscInt *colors, PetscInt *fermion_dimension);
GRAFT_EXTERN PetscErrorCode GraftFieldGetPrecision(GraftField, GraftPrecision *);
GRAFT_EXTERN PetscErrorCode GraftFieldGetSubset(GraftField, GraftSubset *);
GRAFT_EXTERN PetscErrorCode GraftFieldGetType(GraftField, GraftFieldType *);
GRAFT_EXTERN PetscErrorCode GraftFieldGetDevice(GraftField, GraftDeviceType *);

/* What an outside type may supply; each may be NULL. Later versions add members at the end only. */
typedef struct {
  PetscErrorCode (*setup)(GraftField); /* once the memory is there */
  PetscErrorCode (*setfromoptions)(GraftField);
  PetscErrorCode (*view)(GraftField, PetscViewer);
  PetscErrorCode (*destroy)(GraftField); /* also on a change of type */
  /* These replace the library's, for a field that is their first argument. The first also serves GraftFieldAXPY(). */
  PetscErrorCode (*axpby)(GraftField y, GraftSubset, PetscComplex a, PetscComplex b, GraftField x);
  PetscErrorCode (*dot)(GraftField x, GraftSubset, GraftField y, PetscComplex *dot);
} GraftFieldMethods;

GRAFT_EXTERN PetscErrorCode GraftFieldRegister(const char name[], PetscErrorCode (*create)(GraftField));
/* For such a constructor. `size` is sizeof(GraftFieldMethods). */
GRAFT_EXTERN PetscErrorCode GraftFieldSetImplementation(GraftField, GraftDeviceType, const GraftFieldMethods *, size_t size, void *context);
GRAFT_EXTERN PetscErrorCode GraftFieldGetContext(GraftField, void *address);

/* The memory, for kernels queued on the device's stream. */
GRAFT_EXTERN PetscErrorCode GraftFieldGetArrays(GraftField, GraftFieldArrays *);
GRAFT_EXTERN PetscErrorCode GraftFieldRestoreArrays(GraftField, GraftFieldArrays *);
GRAFT_EXTERN PetscErrorCode GraftFieldGetArraysRead(GraftField, GraftFieldArrays *);
GRAFT_EXTERN PetscErrorCode GraftFieldRestoreArraysRead(GraftField, GraftFieldArrays *);
/* Brings the halo up to date. Work that is queued between the two overlaps the exchange. */
GRAFT_EXTERN PetscErrorCode GraftFieldHaloBegin(GraftField);
GRAFT_EXTERN PetscErrorCode GraftFieldHaloEnd(GraftField);

/* The same memory as a vector. */
GRAFT_EXTERN PetscErrorCode GraftFieldGetVec(GraftField, GraftSubset, Vec *);
GRAFT_EXTERN PetscErrorCode GraftFieldRestoreVec(GraftField, GraftSubset, Vec *);

/* Arrays of a rank's sites, in host or device memory. */
typedef enum {
  GRAFT_ORDER_SITE_MAJOR, /* site after site, x fastest */
  GRAFT_ORDER_STRIDED     /* even sites and then odd, each in whole blocks of 32, in which one real of all sites is adjacent */
} GraftFieldOrder;

GRAFT_EXTERN PetscErrorCode GraftFieldGetArrayLength(GraftField, GraftFieldOrder, PetscCount *reals);
GRAFT_EXTERN PetscErrorCode GraftFieldImport(GraftField, GraftFieldOrder, GraftPrecision, const void *array);
GRAFT_EXTERN PetscErrorCode GraftFieldExport(GraftField, GraftFieldOrder, GraftPrecision, void *array);

/* y = x, across precisions and devices. */
GRAFT_EXTERN PetscErrorCode GraftFieldCopy(GraftField x, GraftSubset, GraftField y);
/* y(s) = x(s + steps mu) */
GRAFT_EXTERN PetscErrorCode GraftFieldShift(GraftField x, PetscInt mu, PetscInt steps, GraftField y);
/* Each real is drawn from the normal distribution of variance 1, by the seed and the global site alone. */
GRAFT_EXTERN PetscErrorCode GraftFieldSetRandom(GraftField, GraftSubset, PetscInt64 seed);
/* One number of the site at some global coordinates, counted through its elements. */
GRAFT_EXTERN PetscErrorCode GraftFieldSetValue(GraftField, const PetscInt x[GRAFT_DIRECTIONS], PetscInt number, PetscComplex value);
GRAFT_EXTERN PetscErrorCode GraftFieldGetValue(GraftField, const PetscInt x[GRAFT_DIRECTIONS], PetscInt number, PetscComplex *value);

/* Linear algebra on some sites. Sums are taken in double precision. */
GRAFT_EXTERN PetscErrorCode GraftFieldSet(GraftField y, GraftSubset, PetscComplex a);
GRAFT_EXTERN PetscErrorCode GraftFieldScale(GraftField y, GraftSubset, PetscComplex a);
GRAFT_EXTERN PetscErrorCode GraftFieldAXPY(GraftField y, GraftSubset, PetscComplex a, GraftField x);                  /* y += a x */
GRAFT_EXTERN PetscErrorCode GraftFieldAXPBY(GraftField y, GraftSubset, PetscComplex a, PetscComplex b, GraftField x); /* y = a x + b y */
GRAFT_EXTERN PetscErrorCode GraftFieldDot(GraftField x, GraftSubset, GraftField y, PetscComplex *dot);                /* y^+ x */
GRAFT_EXTERN PetscErrorCode GraftFieldNorm(GraftField x, GraftSubset, NormType, PetscReal *norm);
GRAFT_EXTERN PetscErrorCode GraftFieldSum(GraftField x, GraftSubset, PetscComplex *sum);
