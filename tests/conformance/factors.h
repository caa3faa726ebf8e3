/* Factors whose product has rows of chosen lengths.

   Row r of B holds a window of consecutive slots from r on, and each slot stands for one column. So a row of A that picks overlapping
   windows gives a row of C of exactly the length that we want. */
#pragma once

#include "conformance.h"

enum { MOST_ROWS = 80 };

typedef struct {
  PetscInt entries, length; /* in A, and in C */
} Row;

typedef struct {
  PetscInt window, spacing; /* the length of B's rows, and the columns from one slot to the next */
  PetscInt margin;          /* the empty columns on the left */
  PetscInt repeats;         /* how often the rows of A come again */
  PetscInt rows, slots;
  Row      row[MOST_ROWS];
} Problem;

typedef struct {
  Mat          A, B;
  PetscInt     count;
  PetscScalar *entries; /* of the product with the default options */
} Factors;

void           AddRow(Problem *problem, PetscInt entries, PetscInt length);
void           AddRowOfLength(Problem *problem, PetscInt length);
PetscErrorCode MultiplyFactors(const Factors *factors, const char options[], Mat *C);
PetscErrorCode RecordDefaultProduct(Factors *factors, PetscInt entries);
PetscErrorCode CreateFactors(const Problem *problem, Factors *factors);
PetscErrorCode DestroyFactors(Factors *factors);
PetscErrorCode ExpectDefaultBitsAndDestroy(const Factors *factors, Mat *C);
