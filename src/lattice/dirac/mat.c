/* A Dirac operator as a shell matrix, which acts on the device arrays of vectors in place. */
#include "lattice/dirac/dirac.h"
#include "sys/cleanup.h"
#include "sys/context.h"
#include "vec/vec.h"

typedef struct {
  GraftDirac     dirac;
  GraftDiracForm form;
  GraftSubset    subset;
} Shell;

static const char shell_key[] = "GraftDiracShell";

static PetscErrorCode DestroyShell(GraftContainerArgument argument)
{
  Shell *shell = GraftContainerContext(argument);

  PetscFunctionBegin;
  PetscCall(GraftDiracDestroy(&shell->dirac));
  PetscCall(PetscFree(shell));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt64 LocalLength(const GraftFieldShape *links, GraftSubset subset)
{
  const PetscInt64 sites = GraftBoxCount(GraftLatticeBox(links->lattice), subset);

  return sites * GRAFT_SPINS * links->arrays.columns * (PetscDefined(USE_COMPLEX) ? 1 : 2);
}

/* Kernels load a complex number at once, which a subvector at an odd offset of a real PETSc does not allow. */
static PetscErrorCode Align(GraftScope *scope, PetscInt length, PetscScalar *array, PetscScalar **aligned)
{
  PetscFunctionBegin;
  *aligned = array;
  if ((uintptr_t)array % sizeof(PetscComplex) != 0) PetscCall(GraftScopeNew(scope, length, aligned));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(Mat A, bool adjoint, Vec x, Vec y)
{
  GraftScopeBegin(scope, NULL, "MatMult");
  const GraftFieldShape *links;
  const PetscInt         length = x->map->n;
  PetscScalar           *from, *to, *aligned_from, *aligned_to;
  Shell                 *shell;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &shell));
  PetscCall(GraftDiracCheckForm(shell->dirac, shell->form, shell->subset));
  PetscCall(GraftDiracGetShape(shell->dirac, &links));
  PetscCheck(length == LocalLength(links, shell->subset) && y->map->n == length, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "A vector's local length does not fit the lattice and the links of the Dirac operator");
  GraftFieldArrays in = GraftSpinorShape(links, GRAFT_DOUBLE), out = in;
  GraftDiracForm   form = shell->form;

  if (adjoint && form != GRAFT_DIRAC_NORMAL) form = form == GRAFT_DIRAC_DIRECT ? GRAFT_DIRAC_ADJOINT : GRAFT_DIRAC_DIRECT;
  scope.device = links->device;
  PetscCall(GraftVecRead(&scope, x, &from));
  PetscCall(GraftVecWrite(&scope, y, &to));
  PetscCall(Align(&scope, length, from, &aligned_from));
  PetscCall(Align(&scope, length, to, &aligned_to));
  PetscCall(GraftCopy(scope.device, aligned_from, from, length));
  GraftFieldPoint(&in, shell->subset, aligned_from);
  GraftFieldPoint(&out, shell->subset, aligned_to);
  PetscCall(GraftDiracApplyArrays(shell->dirac, &scope, form, shell->subset, &in, &out));
  PetscCall(GraftCopy(scope.device, to, aligned_to, length));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatMult_Dirac(Mat A, Vec x, Vec y)
{
  return Multiply(A, false, x, y);
}

/* On a real PETSc the matrix acts on real and imaginary parts, so its transpose is the adjoint. */
static PetscErrorCode MatMultTranspose_Dirac(Mat A, Vec x, Vec y)
{
  GraftAutoVec conjugate = NULL;

  PetscFunctionBegin;
  if (!PetscDefined(USE_COMPLEX)) PetscFunctionReturn(Multiply(A, true, x, y));
  PetscCall(VecDuplicate(x, &conjugate));
  PetscCall(VecCopy(x, conjugate));
  PetscCall(VecConjugate(conjugate));
  PetscCall(Multiply(A, true, conjugate, y));
  PetscCall(VecConjugate(y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatCreateVecs_Dirac(Mat A, Vec *right, Vec *left)
{
  GraftAutoVec           first = NULL;
  const GraftFieldShape *links;
  PetscLayout            layout;
  Shell                 *shell;

  PetscFunctionBegin;
  PetscCall(MatShellGetContext(A, &shell));
  PetscCall(GraftDiracGetShape(shell->dirac, &links));
  PetscCall(MatGetLayouts(A, &layout, NULL));
  if (right) PetscCall(GraftVecCreate(layout, links->device, PETSC_TRUE, &first));
  if (left) PetscCall(GraftVecCreate(layout, links->device, PETSC_TRUE, left));
  if (right) *right = GraftTake(&first);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftDiracCreateMat - Creates a matrix that does what `GraftDiracApply()` does in double precision, for use with any `KSP`.

  Collective

  Note:
  Its vectors are laid out as those of `GraftFieldGetVec()`. It follows later changes to the operator.
@*/
PetscErrorCode GraftDiracCreateMat(GraftDirac dirac, GraftDiracForm form, GraftSubset subset, Mat *result)
{
  const GraftFieldShape *links;
  GraftAutoFree Shell   *shell = NULL;
  GraftAutoMat           A     = NULL;
  PetscInt64             total;

  PetscFunctionBegin;
  PetscCall(GraftDiracCheckForm(dirac, form, subset));
  GraftCheckPointer(result);
  PetscCall(GraftDiracGetShape(dirac, &links));
  MPI_Comm         comm  = PetscObjectComm((PetscObject)dirac);
  const PetscInt64 local = LocalLength(links, subset);

  PetscCallMPI(MPI_Allreduce(&local, &total, 1, MPIU_INT64, MPI_SUM, comm));
  PetscCheck(total <= GRAFT_INT_MAX, comm, PETSC_ERR_SUP, "The matrix would have %" PetscInt64_FMT " rows, which needs 64-bit indices",
             total);
  PetscCall(PetscNew(&shell));
  *shell = (Shell){dirac, form, subset};
  PetscCall(MatCreateShell(comm, (PetscInt)local, (PetscInt)local, (PetscInt)total, (PetscInt)total, shell, &A));
  PetscCall(GraftComposeContext((PetscObject)A, shell_key, shell, DestroyShell));
  shell = NULL;
  PetscCall(PetscObjectReference((PetscObject)dirac));
  PetscCall(MatShellSetVecType(A, VECGRAFT));
  PetscCall(MatShellSetOperation(A, MATOP_MULT, GraftShellOperation(MatMult_Dirac)));
  PetscCall(MatShellSetOperation(A, MATOP_MULT_TRANSPOSE, GraftShellOperation(MatMultTranspose_Dirac)));
  PetscCall(MatShellSetOperation(A, MATOP_CREATE_VECS, GraftShellOperation(MatCreateVecs_Dirac)));
  if (form == GRAFT_DIRAC_NORMAL) PetscCall(MatSetOption(A, MAT_HERMITIAN, PETSC_TRUE));
  *result = GraftTake(&A);
  PetscFunctionReturn(PETSC_SUCCESS);
}
