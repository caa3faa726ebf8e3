/* On one rank, a one-dimensional DMDA fills any matrix that answers AIJ's preallocation through AIJ's private structure.
   So it is given a mirrored matrix in place of a resident one, and that is converted afterwards. */
#include <petsc/private/dmimpl.h>
#include <petscdmda.h>
#include "mat/mat.h"
#include "solvers/solvers.h"

static PetscErrorCode (*create_dmda)(DM);
static PetscErrorCode (*create_matrix)(DM, Mat *);
static PetscErrorCode (*create_mirrored)(Mat);
static bool was_substituted;

static PetscErrorCode MatCreate_Substitute(Mat A)
{
  was_substituted = true;
  return create_mirrored(A);
}

static PetscErrorCode DMCreateMatrix_GraftDA(DM dm, Mat *A)
{
  PetscErrorCode (*create_resident)(Mat);
  PetscMPIInt size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)dm), &size));
  if (dm->dim != 1 || size > 1) PetscFunctionReturn(create_matrix(dm, A));
  PetscCall(PetscFunctionListFind(MatList, MATSEQGRAFT, &create_resident));
  PetscCall(MatRegister(MATSEQGRAFT, MatCreate_Substitute));
  was_substituted            = false;
  const PetscErrorCode error = create_matrix(dm, A);

  PetscCall(MatRegister(MATSEQGRAFT, create_resident));
  PetscCall(error);
  if (was_substituted && GraftMatIsNamed(*A) && (*A)->assembled) PetscCall(MatConvert(*A, MATGRAFT, MAT_INPLACE_MATRIX, A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DMCreate_GraftDA(DM dm)
{
  PetscFunctionBegin;
  PetscCall(create_dmda(dm));
  create_matrix         = dm->ops->creatematrix;
  dm->ops->creatematrix = DMCreateMatrix_GraftDA;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftWrapDMDA(void)
{
  PetscFunctionBegin;
  PetscCall(DMInitializePackage());
  PetscCall(PetscFunctionListFind(MatList, MATSEQAIJGRAFT, &create_mirrored));
  PetscCall(PetscFunctionListFind(DMList, DMDA, &create_dmda));
  PetscCall(DMRegister(DMDA, DMCreate_GraftDA));
  PetscFunctionReturn(PETSC_SUCCESS);
}
