/* The sparse products of the spgemm suite, and the ways to form them. */
#pragma once

#include "bench.h"

enum { MOST_FACTORS = 3 };

/* A A; R P for a rectangular P; or R A P. R is P^T. Stock matrices and vectors, with the right answer. */
typedef struct {
  Mat A, P, R; /* NULL where they take no part */
  int count;
  Mat factors[MOST_FACTORS]; /* from left to right */
  Vec x, expected;           /* the factors applied to x, one at a time */
} Product;

PetscErrorCode ProductCreateSquare(const char source[], Product *product);
PetscErrorCode ProductCreateGalerkin(PetscInt side, Product *product);
PetscErrorCode ProductCountEntries(const Product *product, double *entries);
PetscErrorCode ProductDestroy(Product *product);

/* What one contender made of a product, in one of the two phases. */
typedef struct {
  Contender timing;
  double    entries, spare; /* `spare` of them may be zeros outside the pattern */
  double    bytes;          /* with the result: at the peak of a first product, or held for reuse */
  PetscBool correct;
  Failure   failure; /* a peer may fail, and then has no other figure */
} Outcome;

typedef enum { PHASE_FIRST, PHASE_REUSE, PHASE_COUNT } Phase;

PetscErrorCode ProductByPetsc(const Product *product, MatType type, Outcome outcomes[PHASE_COUNT]);
PetscErrorCode ProductByVendor(const Product *product, Outcome outcomes[PHASE_COUNT]);
PetscErrorCode ProductByHostPeer(const Product *product, const HostPeer *peer, Outcome outcomes[PHASE_COUNT]);
