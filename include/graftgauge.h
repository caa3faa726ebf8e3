/* Gauge fields: starts, transformations and measurements. */
#pragma once

#include <graftfield.h>
#include <petscmat.h>

/* For links and for gauge transformations. Random matrices are uniform over the group, by the seed and the global site alone. */
GRAFT_EXTERN PetscErrorCode GraftGaugeSetUnit(GraftField);
GRAFT_EXTERN PetscErrorCode GraftGaugeSetRandom(GraftField, PetscInt64 seed);
/* U_mu(x) becomes g(x) U_mu(x) g(x + mu)^+, and a spinor or colour vector psi(x) becomes g(x) psi(x). */
GRAFT_EXTERN PetscErrorCode GraftGaugeTransform(GraftField g, GraftField field);

/* Means over the lattice of a trace, divided by the order of the matrices. The links may be of any kind. */
GRAFT_EXTERN PetscErrorCode GraftGaugePlaquette(GraftField links, PetscReal *mean);
GRAFT_EXTERN PetscErrorCode GraftGaugeLinkTrace(GraftField links, PetscReal *mean);
GRAFT_EXTERN PetscErrorCode GraftGaugePolyakovLoop(GraftField links, PetscInt mu, PetscComplex *mean);

/* How fermions transform. The last two have two indices. The names are a list for PetscOptionsEnum(). */
typedef enum { GRAFT_FUNDAMENTAL, GRAFT_ADJOINT, GRAFT_SYMMETRIC, GRAFT_ANTISYMMETRIC } GraftRepresentation;
GRAFT_EXTERN const char *const GraftRepresentations[];

GRAFT_EXTERN PetscErrorCode GraftRepresentationGetDimension(GraftRepresentation, PetscInt colors, PetscInt *dimension);
/* Fermion links from gauge links: a new field with MAT_INITIAL_MATRIX, or new values for it with MAT_REUSE_MATRIX. */
GRAFT_EXTERN PetscErrorCode GraftGaugeRepresent(GraftField links, GraftRepresentation, MatReuse, GraftField *represented);

/* For Wilson's action, beta times the sum over plaquettes of 1 - Re tr P / N. */
GRAFT_EXTERN PetscErrorCode GraftGaugeHeatBath(GraftField links, PetscReal beta, PetscInt64 seed, PetscInt64 update);
GRAFT_EXTERN PetscErrorCode GraftGaugeOverrelax(GraftField links, PetscInt sweeps);
GRAFT_EXTERN PetscErrorCode GraftGaugeAddForce(GraftField links, PetscReal beta, GraftField momenta);
