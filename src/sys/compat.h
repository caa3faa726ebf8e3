/* Everything that differs between the supported versions of PETSc. */
#pragma once

#include <petscsys.h>

#if PETSC_VERSION_LT(3, 19, 0)
  #define PETSC_SUCCESS 0
#endif

#if PETSC_VERSION_LT(3, 23, 0)
typedef PetscOptionItems *GraftOptionItems;
#else
typedef PetscOptionItems GraftOptionItems;
#endif

/* The type in which a PetscSF counts its ranks. */
#if PETSC_VERSION_LT(3, 22, 0)
typedef PetscInt GraftRankCount;
#else
typedef PetscMPIInt      GraftRankCount;
#endif

/* What VecPointwiseDivide() makes of 0 / 0. */
#define GRAFT_ZERO_BY_ZERO (PETSC_VERSION_LT(3, 26, 0) ? 0 : 1)

/* Destructors of contexts once took the context, and now take its address. */
#if PETSC_VERSION_LT(3, 23, 0)
  #define GraftContainerSetDestroy       PetscContainerSetUserDestroy
  #define GraftContainerContext(address) (address)
typedef void *GraftContainerArgument;
#else
  #define GraftContainerSetDestroy       PetscContainerSetCtxDestroy
  #define GraftContainerContext(address) (*(void **)(address))
  #if PETSC_VERSION_LT(3, 25, 0)
typedef void           **GraftContainerArgument;
  #else
typedef void *GraftContainerArgument;
  #endif
#endif

/* Without its own VecMAXPBY(), a vector type gets one made of its other operations. */
#if PETSC_VERSION_LT(3, 20, 0)
  #define GraftVecClearMAXPBY(ops) (void)(ops)
#else
  #define GraftVecClearMAXPBY(ops) ((ops)->maxpby = NULL)
#endif

#if PETSC_VERSION_LT(3, 22, 0)
typedef size_t GraftSegmentSize;
#else
typedef PetscCount       GraftSegmentSize;
#endif

/* Whether stock code duplicates a sequential vector by making a "seq" on the same layout, and then overwriting its operations. */
#define GRAFT_DUPLICATE_OVERWRITES_OPS PETSC_VERSION_GE(3, 22, 0)

/* Whether each column of a dense submatrix stays with the rank that owns it, rather than being shared out anew. */
#define GRAFT_SUBMATRIX_KEEPS_COLUMNS PETSC_VERSION_GE(3, 24, 0)

/* Matrix operations that not every version has, or has alike. */
#define GRAFT_HAVE_MISSING_DIAGONAL PETSC_VERSION_LT(3, 25, 0)

/* The destructor of a product's data went the way of the containers', but later. */
#if PETSC_VERSION_LT(3, 25, 0)
  #define GraftProductContext(address) (address)
#else
  #define GraftProductContext(address) (*(void **)(address))
#endif

/* A function as MatShellSetOperation() takes it. */
#if PETSC_VERSION_LT(3, 24, 0)
  #define GraftShellOperation(function) ((void (*)(void))(function))
#else
  #define GraftShellOperation(function) ((PetscErrorCodeFn *)(void (*)(void))(function))
#endif

/* Whether CG is to count negative curvature as convergence. */
#if PETSC_VERSION_LT(3, 19, 0)
  #define GraftKSPSeeksNegativeCurvature(ksp) false
#else
  #define GraftKSPSeeksNegativeCurvature(ksp) ((ksp)->converged_neg_curve)
#endif

/* A preconditioner could once scale the whole system. */
#if PETSC_VERSION_LT(3, 26, 0)
  #define GraftPCGetDiagonalScale(pc, is_scaled) PCGetDiagonalScale(pc, is_scaled)
#else
  #define GraftPCGetDiagonalScale(pc, is_scaled) (*(is_scaled) = PETSC_FALSE, PETSC_SUCCESS)
#endif

/* Makes a preconditioner's next set-up find a new pattern in its matrix. */
#if PETSC_VERSION_LT(3, 26, 0)
  #define GraftPCForgetMatrixState(pc) ((pc)->matstate = (pc)->matnonzerostate = -1)
#else
  #define GraftPCForgetMatrixState(pc) ((pc)->matstate.state = (pc)->matstate.nonzerostate = -1)
#endif

/* Whether Jacobi is known to keep its diagonal locked, except while it computes it. */
#define GRAFT_JACOBI_LOCKS_DIAGONAL PETSC_VERSION_GE(3, 25, 0)

/* When memory runs out, PETSc 3.18 gives the caller's line as the error code, and its function as the message. */
static inline PetscErrorCode GraftNameExhaustion(PetscErrorCode error, int line, const char function[], const char file[])
{
  if ((int)error != line) return error;
  PetscFunctionBegin; /* for PetscError() to pop */
  return PetscError(PETSC_COMM_SELF, line, function, file, PETSC_ERR_MEM, PETSC_ERROR_INITIAL, "Out of host memory in %s", function);
}

/* PetscNew(), PetscMalloc1() and their kin expand to this. */
#define PetscMallocA(...) GraftNameExhaustion(PetscMallocA(__VA_ARGS__), __LINE__, PETSC_FUNCTION_NAME, __FILE__)

/* PetscRealloc(), but a failure keeps the array. `address` is that of its pointer. */
static inline PetscErrorCode GraftResize(size_t bytes, void *address)
{
  void *array;

  memcpy((void *)&array, address, sizeof(array));
  const PetscErrorCode error = GraftNameExhaustion(PetscRealloc(bytes, &array), __LINE__, PETSC_FUNCTION_NAME, __FILE__);

  if (array || !error) memcpy(address, (void *)&array, sizeof(array));
  return error;
}
