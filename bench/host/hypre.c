/* The product of hypre's sequential matrices, which BoomerAMG's products are made of. It leaves rows unsorted, and has no reuse. */
#include "host/peer.h"

#include <_hypre_parcsr_mv.h>

#if defined(HYPRE_USING_GPU)
  #error "This peer runs on the host"
#endif
_Static_assert(_Generic((HYPRE_Int)0, PetscInt : 1, default : 0) && _Generic((HYPRE_Complex)0, PetscScalar : 1, default : 0),
               "hypre must have PETSc's number types");

static Failure Start(void)
{
  return HYPRE_Init() ? "it did not start" : NULL;
}

static void Stop(void)
{
  (void)HYPRE_Finalize();
}

static hypre_CSRMatrix Borrow(const HostMatrix *host)
{
  hypre_CSRMatrix matrix = {0};

  hypre_CSRMatrixNumRows(&matrix)        = host->rows;
  hypre_CSRMatrixNumRownnz(&matrix)      = host->rows;
  hypre_CSRMatrixNumCols(&matrix)        = host->columns;
  hypre_CSRMatrixNumNonzeros(&matrix)    = host->starts[host->rows];
  hypre_CSRMatrixI(&matrix)              = (HYPRE_Int *)host->starts;
  hypre_CSRMatrixJ(&matrix)              = (HYPRE_Int *)host->indices;
  hypre_CSRMatrixData(&matrix)           = (HYPRE_Complex *)host->values;
  hypre_CSRMatrixMemoryLocation(&matrix) = HYPRE_MEMORY_HOST;
  return matrix;
}

static Failure Create(const HostMatrix *A, const HostMatrix *B, HostMatrix *C, HostProduct **product)
{
  hypre_CSRMatrix  left = Borrow(A), right = Borrow(B);
  hypre_CSRMatrix *result = hypre_CSRMatrixMultiply(&left, &right);

  *product = (HostProduct *)result;
  if (!result) return "it gave no result";
  *C = (HostMatrix){A->rows, B->columns, hypre_CSRMatrixI(result), hypre_CSRMatrixJ(result), hypre_CSRMatrixData(result)};
  return NULL;
}

static void Destroy(HostProduct *product)
{
  (void)hypre_CSRMatrixDestroy((hypre_CSRMatrix *)product);
}

const HostPeer peer_hypre = {
    .name = "hypre", .adds_diagonal = PETSC_TRUE, .start = Start, .stop = Stop, .create = Create, .destroy = Destroy};
