/* Our products behind PETSc's MatProduct. */
#pragma once

#include "mat/mat.h"

/* The operands of a product, ending with NULL. */
typedef struct {
  Mat list[4];
} GraftOperands;

static inline GraftOperands GraftOperandsOf(Mat C)
{
  return (GraftOperands){{C->product->A, C->product->B, C->product->type == MATPRODUCT_ABC ? C->product->C : NULL, NULL}};
}

/* matproduct.c. The device of the first operand that has one, a resident operand coming before a mirrored one; or NULL. */
PetscErrorCode GraftProductDevice(Mat C, GraftDevice *);
PetscErrorCode MatProductSymbolic_Graft(Mat C);

/* result.c. Makes a device matrix the content of C, which first gets a type if it has none. */
PetscErrorCode GraftProductDeliver(Mat C, GraftSparse);
