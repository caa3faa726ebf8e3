/* What the matrix types share, and what other layers may do with any of them. */
#pragma once

#include <graftmat.h>
#include "mat/mirrored/aij.h"

/* NULL for a matrix that is not ours, or that takeover leaves on the host. */
PetscErrorCode GraftMatDevice(Mat, GraftDevice *);
/* Collective. The device matrix, up to date; NULL in the same cases, and for a dense matrix. */
PetscErrorCode GraftMatGetSparse(Mat, GraftSparse *);
/* Collective. A device matrix of its own that equals any matrix. */
PetscErrorCode GraftSparseCreateFromMat(Mat, GraftDevice, GraftSparse *);
/* Whether it is one of our sparse matrices, and the user has not replaced its MatMult(). */
bool GraftMatMultipliesBySparse(Mat);
/* Whether its vectors have our type names. */
bool GraftMatIsNamed(Mat);
/* Collective. For a resident matrix, an equal AIJ matrix that it owns, counted as a fallback of that name; for any other, itself. */
PetscErrorCode GraftMatAsAIJ(Mat, const char name[], Mat *);

/* If rows and columns are split differently, the diagonal is spread over both blocks, and the host deals with it. */
static inline bool GraftMatHasSquareBlocks(Mat A)
{
  return GraftLayoutsAreSplitAlike(A->rmap, A->cmap);
}

/* Operations that several of the types share. */
PetscErrorCode MatCreateVecs_Graft(Mat, Vec *, Vec *);
PetscErrorCode MatConvertViaStock_Graft(Mat, MatType, MatReuse, Mat *);
PetscErrorCode MatSOR_Graft(Mat, Vec, PetscReal, MatSORType, PetscReal, PetscInt, PetscInt, Vec);
PetscErrorCode MatProductSetFromOptions_Graft(Mat);
/* Lets PETSc find that function for operands of mixed types, or no longer. */
PetscErrorCode GraftMatOfferProducts(Mat, bool present);
PetscErrorCode GraftMatSetDeviceFromOptions(Mat);
/* The sizes and block size of a layout, for a matrix that is to have its own local numbering. */
PetscErrorCode GraftLayoutCopy(PetscLayout from, PetscLayout *to);
/* Symmetry, null spaces and the options that PETSc keeps outside a type. */
PetscErrorCode GraftMatCopyProperties(Mat from, Mat to);
/* Puts an equal matrix of another type in the place of A, and destroys its handle. */
PetscErrorCode GraftMatReplace(Mat A, Mat *by);

/* Registers ROOT, seqROOT and mpiROOT. A PETSc that has the type keeps its own. */
PetscErrorCode GraftMatRegisterPair(MatType root, PetscErrorCode (*create_seq)(Mat), PetscErrorCode (*create_mpi)(Mat));

/* Makes PETSc's own ILU and ICC of our matrices work on their device. Such a factor has this type. */
#define GRAFT_FACTOR_TYPE "graftfactor"
PetscErrorCode GraftWrapFactors(void);
/* While any object is composed with a matrix under this name, its ILU shifts by MAT_SHIFT_NONZERO whatever it is told. */
#define GRAFT_NONZERO_SHIFT_KEY "GraftNonzeroShift"
PetscErrorCode GraftMatRestoreShift(Mat, MatFactorInfo *);

/* Makes the usage report name the BAIJ and SBAIJ matrices, which stay on the host. */
PetscErrorCode GraftWatchBlockedTypes(void);
