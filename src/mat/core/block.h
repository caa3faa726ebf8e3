/* A sequential sparse matrix on a device, with what it keeps to be multiplied and transposed. Its pattern never changes. */
#pragma once

#include "impls/sweep_ops.h"
#include "sys/grouping.h"
#include "sys/scope.h"

/* What mat/sweep keeps with a block. */
typedef struct {
  PetscBool       is_planned;
  GraftSweepPlan *plan; /* NULL if the pattern does not suit the device */
  PetscBool       knows_repeats;
  PetscInt        repeats; /* rows with the columns of the one before */
  GraftScalar    *inverse; /* omega / (diagonal + shift), for these values: */
  PetscInt64      version;
  PetscReal       omega, shift;
  PetscInt        zeros; /* on that diagonal */
} GraftSweeps;

typedef struct _n_GraftBlock *GraftBlock;
struct _n_GraftBlock {
  GraftDevice    device;
  GraftCsr       csr;
  PetscBool      borrowed; /* the arrays are a host matrix's */
  PetscInt64     pattern;  /* equal numbers mean equal patterns */
  PetscInt64     version;  /* grows with each change of values */
  GraftSpmvPlan *plan;
  PetscBool      is_lean; /* the plan is to hold no copy */
  PetscBool      knows_diagonal;
  GraftInt      *diagonal; /* the entry at (r, r), or -1 */
  PetscInt       missing;  /* how many are -1 */
  GraftBlock     transpose;
  GraftInt      *transpose_order;
  PetscInt64     transpose_version;
  GraftSweeps    sweeps;
  PetscInt       references;
};

/* A variable that lets go of its block when it leaves scope. */
#define GraftAutoBlock __attribute__((cleanup(GraftBlockDestroy))) GraftBlock

/* Has no arrays yet. */
PetscErrorCode GraftBlockCreate(GraftDevice, PetscInt rows, PetscInt columns, GraftBlock *);
/* Without values, all entries are one. If allowed to, the cpu device uses the arrays in place. */
PetscErrorCode GraftBlockCreateFromHost(GraftDevice, const GraftCsr *, PetscBool may_borrow, GraftBlock *);
/* The values are left unset. Group e holds the coordinates that fall on entry e. */
PetscErrorCode GraftBlockCreateFromCoordinates(GraftDevice, PetscInt rows, PetscInt columns, const GraftCoordinates *, GraftBlock *,
                                               GraftGroups *);
/* The values are left unset. Entry e of the transpose is entry order[e] of the block. */
PetscErrorCode GraftBlockCreateTranspose(GraftBlock, GraftBlock *, GraftInt **order);
PetscErrorCode GraftBlockDuplicate(GraftBlock, PetscBool copy_values, GraftBlock *);
GraftBlock     GraftBlockReference(GraftBlock);
void           GraftBlockDestroy(GraftBlock *);

/* To be called after writing to the values. The functions below do so themselves. */
void           GraftBlockTouch(GraftBlock);
PetscErrorCode GraftBlockUploadValues(GraftBlock, const PetscScalar[]);
/* values = f(a, x, values); x is optional. */
PetscErrorCode GraftBlockMap(GraftBlock, GraftMap, PetscScalar a, const PetscScalar x[]);
/* values[e] = from[order[e]] */
PetscErrorCode GraftBlockGather(GraftBlock, const GraftInt order[], const PetscScalar from[]);
PetscErrorCode GraftBlockCombine(GraftBlock, GraftCombine, const GraftGroups *, const GraftValues *);

/* Does nothing if it has one. The block must have rows. */
PetscErrorCode GraftBlockMakePlan(GraftBlock);
/* z = A x + y; y may be z or NULL. */
PetscErrorCode GraftBlockMultiply(GraftBlock, const PetscScalar x[], const PetscScalar y[], PetscScalar z[]);
/* The stored transpose, brought up to date. It belongs to the block. */
PetscErrorCode GraftBlockGetTranspose(GraftBlock, GraftBlock *);
void           GraftBlockDropTranspose(GraftBlock);
PetscErrorCode GraftBlockFindDiagonal(GraftBlock);

static inline PetscErrorCode GraftScopeAdoptGroups(GraftScope *scope, const GraftGroups *groups)
{
  const PetscErrorCode first = GraftScopeAdopt(scope, groups->starts), second = GraftScopeAdopt(scope, groups->members);

  return first ? first : second;
}

/* A block whose rows and columns are renumbered by maps on the device, where given. A row mapped to -1 is left out. */
typedef struct {
  GraftBlock      block;
  const GraftInt *row_map, *column_map;
} GraftPiece;

/* The union of the patterns of two pieces, of which the second is optional. The groups count the first one's entries first. */
PetscErrorCode GraftBlockMerge(PetscInt rows, PetscInt columns, GraftPiece first, GraftPiece second, GraftBlock *, GraftGroups *);
