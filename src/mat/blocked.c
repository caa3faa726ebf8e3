/* BAIJ and SBAIJ stay on the host. Their assemblies are counted, so that the usage report can say so. */
#include "mat/mat.h"
#include "sys/usage.h"

typedef struct {
  PetscErrorCode (*create)(Mat);
  PetscErrorCode (*assemblyend)(Mat, MatAssemblyType);
} StockType;

static StockType baij, sbaij;

static PetscErrorCode MatAssemblyEnd_WatchedBAIJ(Mat A, MatAssemblyType type)
{
  if (type == MAT_FINAL_ASSEMBLY) GraftCountFallback("BAIJ matrix on the host");
  return baij.assemblyend(A, type);
}

static PetscErrorCode MatAssemblyEnd_WatchedSBAIJ(Mat A, MatAssemblyType type)
{
  if (type == MAT_FINAL_ASSEMBLY) GraftCountFallback("SBAIJ matrix on the host");
  return sbaij.assemblyend(A, type);
}

static PetscErrorCode CreateWatched(Mat A, StockType *stock, PetscErrorCode (*assemblyend)(Mat, MatAssemblyType))
{
  PetscFunctionBegin;
  PetscCall(stock->create(A));
  stock->assemblyend  = A->ops->assemblyend;
  A->ops->assemblyend = assemblyend;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreate_WatchedBAIJ(Mat A)
{
  return CreateWatched(A, &baij, MatAssemblyEnd_WatchedBAIJ);
}

static PetscErrorCode MatCreate_WatchedSBAIJ(Mat A)
{
  return CreateWatched(A, &sbaij, MatAssemblyEnd_WatchedSBAIJ);
}

/* The parallel types are made of sequential blocks. */
PetscErrorCode GraftWatchBlockedTypes(void)
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(MatList, MATSEQBAIJ, &baij.create));
  PetscCall(PetscFunctionListFind(MatList, MATSEQSBAIJ, &sbaij.create));
  PetscCall(MatRegister(MATSEQBAIJ, MatCreate_WatchedBAIJ));
  PetscCall(MatRegister(MATSEQSBAIJ, MatCreate_WatchedSBAIJ));
  PetscFunctionReturn(PETSC_SUCCESS);
}
