/* A Krylov method makes its work vectors by duplicating the solution. If that is a ghosted, nested or user-array vector, the whole
   iteration would run on the host. So during a solve, device vectors stand in for the solution and the right-hand side. */
#include <petsc/private/kspimpl.h>
#include "mat/mat.h"
#include "solvers/null_space.h"
#include "solvers/solvers.h"
#include "sys/cleanup.h"
#include "sys/context.h"
#include "vec/vec.h"

typedef struct {
  PetscErrorCode (*setup)(KSP);
  PetscErrorCode (*solve)(KSP);
  bool works_on_host;
} StockMethods;

static const char stock_key[] = "GraftStockKSP";

/* Looks through a matrix, or the blocks of a nest, for one that is on a device and for one that is the user's own. */
static PetscErrorCode SurveyBlocks(Mat A, Mat *on_device, bool *has_users)
{
  PetscBool   is_nest, is_users;
  GraftDevice device;
  PetscInt    rows = 0, columns = 0;
  Mat       **blocks;

  PetscFunctionBegin;
  PetscCall(GraftMatDevice(A, &device));
  if (device) *on_device = A;
  PetscCall(PetscObjectTypeCompareAny((PetscObject)A, &is_users, MATSHELL, "python", ""));
  if (is_users) *has_users = true;
  PetscCall(PetscObjectTypeCompare((PetscObject)A, MATNEST, &is_nest));
  if (is_nest) PetscCall(MatNestGetSubMats(A, &rows, &columns, &blocks));
  for (PetscInt i = 0; i < rows; i++) {
    for (PetscInt j = 0; j < columns; j++) {
      if (blocks[i][j]) PetscCall(SurveyBlocks(blocks[i][j], on_device, has_users));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The operator or a block of it that is on a device, unless code of the user's may expect the user's kind of vector. A nest counts only
   with a field split, which takes plain and nested vectors alike. */
static PetscErrorCode GetDeviceOperator(KSP ksp, Mat *on_device, GraftDevice *device)
{
  PetscBool is_users = PETSC_FALSE, is_set = PETSC_FALSE, is_split;
  bool      has_users = false;
  Mat       A;

  PetscFunctionBegin;
  *device = NULL;
  if (ksp->pc) PetscCall(PCGetOperatorsSet(ksp->pc, &is_set, NULL));
  if (is_set) PetscCall(PetscObjectTypeCompareAny((PetscObject)ksp->pc, &is_users, PCSHELL, "python", ""));
  if (!is_set || is_users) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PCGetOperators(ksp->pc, &A, NULL));
  PetscCall(PetscObjectTypeCompare((PetscObject)ksp->pc, PCFIELDSPLIT, &is_split));
  *on_device = A;
  if (is_split) PetscCall(SurveyBlocks(A, on_device, &has_users));
  if (!has_users) PetscCall(GraftMatDevice(*on_device, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Making a vector is collective, and one rank alone may hold an array. A method without norms, such as a smoother, is spared the
   reduction: it goes by the type of the vector alone. */
static PetscErrorCode WhichNeedStandIns(KSP ksp, const Vec vectors[2], PetscMPIInt needed[2])
{
  const bool may_reduce = ksp->normtype != KSP_NORM_NONE;

  PetscFunctionBegin;
  for (int k = 0; k < 2; k++) needed[k] = vectors[k] && (may_reduce ? GraftVecIsHostBound(vectors[k]) : !GraftVecDevice(vectors[k]));
  if (may_reduce) PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, needed, 2, MPI_INT, MPI_LOR, PetscObjectComm((PetscObject)ksp)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateStandIn(Mat A, GraftDevice device, Vec v, Vec *stand_in)
{
  PetscFunctionBegin;
  PetscCall(GraftVecCreate(v->map, device, (PetscBool)GraftMatIsNamed(A), stand_in));
  PetscCall(PetscObjectListDuplicate(((PetscObject)v)->olist, &((PetscObject)*stand_in)->olist));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SolveWithNullSpaceOn(KSP ksp, PetscErrorCode (*solve)(KSP), GraftDevice device, PetscBool named)
{
  GraftMovedNullSpace moved = {0};
  MatNullSpace        space;
  Mat                 A;

  PetscFunctionBegin;
  PetscCall(PCGetOperators(ksp->pc, &A, NULL));
  PetscCall(ksp->transpose_solve ? MatGetTransposeNullSpace(A, &space) : MatGetNullSpace(A, &space));
  PetscCall(GraftNullSpaceMove(space, device, named, &moved));
  const PetscErrorCode error = solve(ksp);

  PetscCall(GraftNullSpaceRestore(&moved));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunWithStandIns(KSP ksp, PetscErrorCode (*method)(KSP), bool with_values)
{
  GraftAutoVec x_stand_in = NULL;
  GraftAutoVec b_stand_in = NULL;
  Vec          x = ksp->vec_sol, b = ksp->vec_rhs;
  PetscMPIInt  needed[2];
  GraftDevice  device;
  Mat          A;

  PetscFunctionBegin;
  PetscCall(GetDeviceOperator(ksp, &A, &device));
  if (!device) PetscFunctionReturn(method(ksp));
  PetscCall(WhichNeedStandIns(ksp, (Vec[]){x, b}, needed));
  if (needed[0]) PetscCall(CreateStandIn(A, device, x, &x_stand_in));
  if (needed[1]) PetscCall(CreateStandIn(A, device, b, &b_stand_in));
  if (with_values && b_stand_in) PetscCall(GraftVecCopy(b, b_stand_in));
  if (with_values && x_stand_in && (!ksp->guess_zero || ksp->reason < 0)) PetscCall(GraftVecCopy(x, x_stand_in));
  ksp->vec_sol               = x_stand_in ? x_stand_in : x;
  ksp->vec_rhs               = b_stand_in ? b_stand_in : b;
  const PetscErrorCode error = with_values ? SolveWithNullSpaceOn(ksp, method, device, (PetscBool)GraftMatIsNamed(A)) : method(ksp);

  if (x_stand_in) ksp->vec_sol = x;
  if (b_stand_in) ksp->vec_rhs = b;
  PetscCall(error);
  if (with_values && x_stand_in) PetscCall(GraftVecCopy(x_stand_in, x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The two methods that do their own arithmetic go on using arrays that they have restored, and so refuse all but native vectors.
   Ours behave alike while their arrays are held. The right-hand side, where they look, is a copy that claims to be native. */
static PetscErrorCode RunOnHeldArrays(KSP ksp, PetscErrorCode (*method)(KSP))
{
  GraftAutoVec copy = NULL;
  Vec          b    = ksp->vec_rhs;
  PetscScalar *array;

  PetscFunctionBegin;
  if (GraftVecDevice(b)) {
    PetscCall(VecDuplicate(b, &copy));
    PetscCall(VecCopy(b, copy));
    copy->petscnative = PETSC_TRUE;
  }
  for (PetscInt k = 0; k <= ksp->nwork; k++) PetscCall(VecGetArray(k < ksp->nwork ? ksp->work[k] : ksp->vec_sol, &array));
  if (copy) ksp->vec_rhs = copy;
  const PetscErrorCode error = method(ksp);

  for (PetscInt k = 0; k <= ksp->nwork; k++) PetscCall(VecRestoreArray(k < ksp->nwork ? ksp->work[k] : ksp->vec_sol, NULL));
  ksp->vec_rhs = b;
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode KSPSolve_Graft(KSP ksp)
{
  StockMethods *stock;

  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)ksp, stock_key, &stock));
  const PetscErrorCode error = stock->works_on_host ? RunOnHeldArrays(ksp, stock->solve) : RunWithStandIns(ksp, stock->solve, true);

  /* PETSc counts the solves that have not ended, and would refuse a third try. */
  if (error == PETSC_ERR_MEM) PetscCall(PCPostSolve(ksp->pc, ksp));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void InterceptSolve(KSP ksp, StockMethods *stock)
{
  if (ksp->ops->solve != KSPSolve_Graft) stock->solve = ksp->ops->solve;
  ksp->ops->solve = KSPSolve_Graft;
}

/* Some methods choose their solve function during set-up. */
static PetscErrorCode KSPSetUp_Graft(KSP ksp)
{
  StockMethods *stock;

  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)ksp, stock_key, &stock));
  if (stock->setup) PetscCall(stock->works_on_host ? stock->setup(ksp) : RunWithStandIns(ksp, stock->setup, false));
  InterceptSolve(ksp, stock);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateWrapped(KSP ksp, KSPType type, PetscErrorCode (*create)(KSP))
{
  StockMethods *stock;

  PetscFunctionBegin;
  PetscCall(create(ksp));
  PetscCall(GraftForgetTypeIfFailed((PetscObject)ksp, PetscNew(&stock)));
  PetscCall(GraftComposeContext((PetscObject)ksp, stock_key, stock, GraftFreeContext));
  stock->works_on_host = strcmp(type, KSPFBCGSR) == 0 || strcmp(type, KSPIBCGS) == 0;
  stock->setup         = ksp->ops->setup;
  ksp->ops->setup      = KSPSetUp_Graft;
  InterceptSolve(ksp, stock);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc does not tell a constructor which type it makes, so each has its own. */
// clang-format off
#define METHODS(X) \
  X(richardson) X(chebyshev) X(cg) X(groppcg) X(pipecg) X(pipecgrr) X(pipelcg) X(pipeprcg) X(pipecg2) X(cgne) X(nash) X(stcg) X(gltr) \
  X(fcg) X(pipefcg) X(gmres) X(pipefgmres) X(fgmres) X(lgmres) X(dgmres) X(pgmres) X(tcqmr) X(bcgs) X(ibcgs) X(qmrcgs) X(fbcgs) \
  X(fbcgsr) X(bcgsl) X(pipebcgs) X(cgs) X(tfqmr) X(cr) X(pipecr) X(lsqr) X(qcg) X(bicg) X(minres) X(symmlq) X(lcd) X(gcr) X(pipegcr) X(cgls)
// clang-format on

#define DEFINE_CONSTRUCTOR(name) \
  static PetscErrorCode (*create_##name)(KSP); \
  static PetscErrorCode KSPCreate_Graft_##name(KSP ksp) \
  { \
    return CreateWrapped(ksp, #name, create_##name); \
  }
METHODS(DEFINE_CONSTRUCTOR)

static PetscErrorCode CreateFusedCG(KSP ksp)
{
  PetscFunctionBegin;
  PetscCall(create_cg(ksp));
  PetscCall(GraftFuseCG(ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*MC
  KSPGRAFTCG - Conjugate gradients with fused kernels, for Hermitian definite matrices and preconditioners.

  Notes:
  It has the norm types, monitors, convergence tests and eigenvalue estimates of `KSPCG`, and the same iterates up to rounding.
  It fuses most with `PCJACOBI` or `PCNONE` on one rank. With vectors that are not Graft's, it runs as `KSPCG`.
  There is no trust region, objective target or single-reduction variant.
M*/
PetscErrorCode KSPCreate_GraftCG(KSP ksp)
{
  return CreateWrapped(ksp, KSPGRAFTCG, CreateFusedCG);
}

static PetscErrorCode Wrap(KSPType type, PetscErrorCode (**stock)(KSP), PetscErrorCode (*ours)(KSP))
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(KSPList, type, stock));
  if (*stock) PetscCall(KSPRegister(type, ours));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define WRAP(name) PetscCall(Wrap(#name, &create_##name, KSPCreate_Graft_##name));

PetscErrorCode GraftWrapKSPTypes(void)
{
  PetscFunctionBegin;
  METHODS(WRAP)
  PetscFunctionReturn(PETSC_SUCCESS);
}
