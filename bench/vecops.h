/* The operations of the vec suite. */
#pragma once

#include "bench.h"

enum { INPUTS = 4 };

/* Operations change or reduce w, and read the inputs. The last input is close to one, so that its product is finite. */
typedef struct {
  PetscBool   stock;
  Vec         w, in[INPUTS];
  PetscScalar results[INPUTS];
} Operands;

typedef struct {
  const char *name;
  PetscErrorCode (*apply)(Operands *);
  int           reads, writes; /* whole vectors */
  BlasOperation blas;
} Operation;

/* The list ends with an operation that has no name. */
extern const Operation   operations[];
extern const Operation   short_dot;
extern const PetscScalar alpha;
