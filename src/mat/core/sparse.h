/* A row-distributed sparse matrix on a device: what both matrix types compute with.

   Its pattern never changes: an operation that may alter it takes the handle's address, and puts a new matrix there on all ranks.
   Unless marked local, every function is collective. */
#pragma once

#include <petscmat.h>
#include "mat/core/block.h"
#include "sys/route.h"

static inline bool GraftLayoutOwns(PetscLayout layout, PetscInt index)
{
  return index >= layout->rstart && index < layout->rend;
}

/* Local, but all ranks answer alike. */
static inline bool GraftLayoutsAreSplitAlike(PetscLayout first, PetscLayout second)
{
  return first->size == second->size && memcmp(first->range, second->range, ((size_t)first->size + 1) * sizeof(PetscInt)) == 0;
}

/* The columns of the off-diagonal block, which are other ranks' and ascend. Some may have no entry. */
typedef struct _n_GraftGhosts *GraftGhosts;
struct _n_GraftGhosts {
  PetscInt  count, *columns;
  GraftHalo halo;
  PetscInt  references;
};

#define GraftAutoGhosts __attribute__((cleanup(GraftGhostsDestroy))) GraftGhosts

/* Takes columns in any order and with repeats, and leaves out those that this rank owns. */
PetscErrorCode GraftGhostsCreate(GraftDevice, PetscLayout, PetscInt count, const PetscInt columns[], GraftGhosts *);
GraftGhosts    GraftGhostsReference(GraftGhosts);
void           GraftGhostsDestroy(GraftGhosts *);
/* Local. Where each of some columns stands among the ghosts, or -1. The two arrays may be one. */
PetscErrorCode GraftGhostsLocate(GraftGhosts, PetscInt count, const PetscInt columns[], PetscInt positions[]);

enum { GRAFT_DIAGONAL, GRAFT_OFF_DIAGONAL };

typedef struct _n_GraftSparse *GraftSparse;
struct _n_GraftSparse {
  GraftDevice device;
  MPI_Comm    comm;
  PetscLayout rows, columns;
  int         parts; /* on one rank there is no off-diagonal block, and there are no ghosts */
  GraftBlock  blocks[2];
  GraftGhosts ghosts;
  PetscInt    references;
};

#define GraftAutoSparse __attribute__((cleanup(GraftSparseDestroy))) GraftSparse

/* Local. Takes references to its parts. */
PetscErrorCode GraftSparseCreate(PetscLayout rows, PetscLayout columns, GraftBlock diagonal, GraftBlock off_diagonal, GraftGhosts,
                                 GraftSparse *);
PetscErrorCode GraftSparseDuplicate(GraftSparse, PetscBool copy_values, GraftSparse *);
GraftSparse    GraftSparseReference(GraftSparse);
void           GraftSparseDestroy(GraftSparse *);
void           GraftSparseReplace(GraftSparse *handle, GraftSparse);

/* For a rank's rows on the host, with global columns. The first is local, and says whether they ascend, are distinct and in range.
   The second needs that on all ranks; without values, all entries are one. */
bool           GraftRowsAreInOrder(const GraftCsr *);
PetscErrorCode GraftSparseCreateFromRows(GraftDevice, PetscLayout rows, PetscLayout columns, const GraftCsr *, GraftSparse *);

/* The ghosts of a matrix and some more columns; and, local, its off-diagonal block renumbered for those. */
PetscErrorCode GraftGhostsUnite(GraftSparse, PetscInt count, const PetscInt columns[], GraftGhosts *);
PetscErrorCode GraftSparseOffDiagonalPiece(GraftScope *, GraftSparse, GraftGhosts, GraftPiece *);

/* Local. A number that grows whenever this rank's values change. */
PetscInt64 GraftSparseVersion(GraftSparse);
/* Local. A number that is equal for a matrix and its duplicates, and differs for any other pattern. */
PetscInt64     GraftSparsePattern(GraftSparse);
PetscErrorCode GraftSparseCountEntries(GraftSparse, PetscInt64 *);

/* The entries of a vector that the columns of each block refer to. They hold until the matrix is next multiplied. */
PetscErrorCode GraftSparseFetchColumns(GraftSparse, const PetscScalar x[], const PetscScalar *columns[2]);

/* Local. Takes the memory that the first product with a vector would, for callers that must agree on errors. */
PetscErrorCode GraftSparseMakePlans(GraftSparse);
/* z = A x + y, or the same with the transpose. y may be z or NULL. */
PetscErrorCode GraftSparseMultiply(GraftSparse, bool transpose, Vec x, Vec y, Vec z);
PetscErrorCode GraftSparseMultiplyArrays(GraftSparse, bool transpose, const PetscScalar x[], const PetscScalar y[], PetscScalar z[]);

/* Local. Applies GraftBlockMap() to both blocks; x is optional and has the same pattern. */
PetscErrorCode GraftSparseMap(GraftSparse, GraftMap, PetscScalar factor, GraftSparse x);
PetscErrorCode GraftSparseDiagonalScale(GraftSparse, Vec left, Vec right);
PetscErrorCode GraftSparseNorm(GraftSparse, NormType, PetscReal *);
PetscErrorCode GraftSparseAXPY(GraftSparse *, PetscScalar a, GraftSparse x, MatStructure);

/* These need the diagonal to lie in the diagonal block. The first is local. */
PetscErrorCode GraftSparseGetDiagonal(GraftSparse, Vec);
/* Adds a to the diagonal in some local rows, which ascend, or in all if `rows` is NULL. */
PetscErrorCode GraftSparseAddToDiagonal(GraftSparse *, PetscInt count, const PetscInt rows[], PetscScalar a);

typedef enum { GRAFT_REMOVE_ROWS, GRAFT_ZERO_ROWS, GRAFT_ZERO_ROWS_AND_COLUMNS } GraftZeroing;

/* As MatZeroRows() and MatZeroRowsColumns(). */
PetscErrorCode GraftSparseZeroRows(GraftSparse *, GraftZeroing, PetscInt count, const PetscInt rows[], PetscScalar diagonal, Vec x, Vec b);

/* How a list of values, one for each of some coordinates, reaches the entries of a matrix. */
typedef struct _n_GraftAssembly *GraftAssembly;
struct _n_GraftAssembly {
  GraftRoute  route;
  GraftGroups groups[2];
  PetscInt64  pattern;
  PetscInt    references;
};

#define GraftAutoAssembly __attribute__((cleanup(GraftAssemblyDestroy))) GraftAssembly

/* Coordinates are global and on the host; negative ones are skipped. The new matrix holds zeros. */
PetscErrorCode GraftAssemblyCreate(GraftDevice, PetscLayout rows, PetscLayout columns, PetscCount, const PetscInt i[], const PetscInt j[],
                                   PetscBool local_only, GraftAssembly *, GraftSparse *);
GraftAssembly  GraftAssemblyReference(GraftAssembly);
void           GraftAssemblyDestroy(GraftAssembly *);
/* The values are on the device. */
PetscErrorCode GraftAssemblyApply(GraftAssembly, const PetscScalar values[], InsertMode, GraftSparse);

/* How the values of a matrix reach its transpose. */
typedef struct {
  GraftDevice   device;
  PetscInt64    patterns[2]; /* of the matrix and of the transpose */
  GraftInt     *order;
  GraftAssembly off_diagonal;
} GraftTransposition;

/* Makes the pattern of the transpose. On failure the transposition is left for its destructor. */
PetscErrorCode GraftTranspositionCreate(GraftSparse, GraftTransposition *, GraftSparse *transpose);
PetscErrorCode GraftTranspositionApply(const GraftTransposition *, GraftSparse, GraftSparse transpose);
void           GraftTranspositionDestroy(GraftTransposition *);
