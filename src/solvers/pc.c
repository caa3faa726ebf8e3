/* Preconditioners that would fetch a vector for nothing, or that cannot read a resident or a densegraft matrix. */
#include <petsc/private/pcimpl.h>
#include "mat/dense/dense.h"
#include "mat/mat.h"
#include "solvers/solvers.h"
#include "sys/cleanup.h"
#include "sys/context.h"
#include "sys/usage.h"

typedef struct {
  PetscErrorCode (*setup)(PC);
  PetscErrorCode (*apply)(PC, Vec, Vec);
  PetscErrorCode (*matapply)(PC, Mat, Mat);
  PetscErrorCode (*wrapper)(PC); /* of the set-up */
  PetscBool skip_repair;         /* in Jacobi's next application */
} StockMethods;

static const char stock_key[] = "GraftStockPC";

/* PETSc notes the matrix's state before a set-up, and would take one that failed for done. */
PetscErrorCode GraftPCRedoIfFailed(PC pc, PetscErrorCode error)
{
  if (error) GraftPCForgetMatrixState(pc);
  return error;
}

static PetscErrorCode PCSetUp_Graft(PC pc)
{
  StockMethods *stock;

  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)pc, stock_key, &stock));
  PetscCall(GraftPCRedoIfFailed(pc, stock->wrapper(pc)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateWrapped(PC pc, PetscErrorCode (*create)(PC), PetscErrorCode (*setup)(PC))
{
  StockMethods *stock;

  PetscFunctionBegin;
  PetscCall(create(pc));
  PetscCall(GraftForgetTypeIfFailed((PetscObject)pc, PetscNew(&stock)));
  PetscCall(GraftComposeContext((PetscObject)pc, stock_key, stock, GraftFreeContext));
  *stock         = (StockMethods){.setup = pc->ops->setup, .apply = pc->ops->apply, .matapply = pc->ops->matapply, .wrapper = setup};
  pc->ops->setup = PCSetUp_Graft;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Jacobi looks for zeros in its diagonal on the host. That is needless if the device finds none. */
static PetscErrorCode IsRepairNeedless(PC pc, PetscBool *needless)
{
  GraftDevice  device;
  PCJacobiType type;
  PetscBool    repairs;
  PetscReal    smallest;
  GraftAutoVec diagonal = NULL;

  PetscFunctionBegin;
  PetscCall(GraftMatDevice(pc->pmat, &device));
  PetscCall(PCJacobiGetType(pc, &type));
  PetscCall(PCJacobiGetFixDiagonal(pc, &repairs));
  *needless = PETSC_FALSE;
  if (!repairs || !device || type != PC_JACOBI_DIAGONAL || pc->pmat->spd == PETSC_BOOL3_TRUE) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatCreateVecs(pc->pmat, NULL, &diagonal));
  PetscCall(MatGetDiagonal(pc->pmat, diagonal));
  PetscCall(GraftVecAbsMin(diagonal, NULL, &smallest));
  *needless = (PetscBool)(smallest > 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* After an error. Without its lock the diagonal, which is the first member of Jacobi's data, could be neither computed nor destroyed. */
static PetscErrorCode RelockDiagonal(PETSC_UNUSED PC pc)
{
  PetscFunctionBegin;
#if GRAFT_JACOBI_LOCKS_DIAGONAL
  Vec      diagonal = *(Vec *)pc->data;
  PetscInt locks    = 1;

  if (diagonal) PetscCall(VecLockGet(diagonal, &locks));
  if (locks == 0) PetscCall(VecLockReadPush(diagonal));
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* These two surround a call of Jacobi's that may compute the diagonal. The second passes on its outcome. */
static PetscErrorCode SuspendRepair(PC pc, const StockMethods *stock)
{
  return stock->skip_repair ? PCJacobiSetFixDiagonal(pc, PETSC_FALSE) : PETSC_SUCCESS;
}

static PetscErrorCode ResumeRepair(PC pc, const StockMethods *stock, PetscErrorCode error)
{
  PetscFunctionBegin;
  if (stock->skip_repair) PetscCall(PCJacobiSetFixDiagonal(pc, PETSC_TRUE));
  if (error) PetscCall(RelockDiagonal(pc));
  PetscFunctionReturn(error);
}

static PetscErrorCode PCSetUp_GraftJacobi(PC pc)
{
  StockMethods *stock;

  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)pc, stock_key, &stock));
  PetscCall(IsRepairNeedless(pc, &stock->skip_repair));
  PetscCall(SuspendRepair(pc, stock));
  PetscCall(ResumeRepair(pc, stock, stock->setup(pc)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first application finishes the set-up. */
static PetscErrorCode PCApply_GraftJacobi(PC pc, Vec x, Vec y)
{
  StockMethods *stock;

  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)pc, stock_key, &stock));
  PetscCall(SuspendRepair(pc, stock));
  PetscCall(ResumeRepair(pc, stock, GraftPCRedoIfFailed(pc, stock->apply(pc, x, y))));
  stock->skip_repair = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode (*create_jacobi)(PC);

static PetscErrorCode PCCreate_Graft_jacobi(PC pc)
{
  PetscFunctionBegin;
  PetscCall(CreateWrapped(pc, create_jacobi, PCSetUp_GraftJacobi));
  pc->ops->apply = PCApply_GraftJacobi;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PCILU takes a matrix of any name but stock AIJ's for a block matrix, and replaces MAT_SHIFT_NONZERO. Our factors are told otherwise. */
static PetscErrorCode PCSetUp_GraftFactor(PC pc)
{
  PetscObject        P = (PetscObject)pc->pmat, mark;
  StockMethods      *stock;
  MatFactorShiftType shift;

  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)pc, stock_key, &stock));
  PetscCall(PCFactorGetShiftType(pc, &shift));
  if (shift != MAT_SHIFT_NONZERO || !GraftMatIsNamed(pc->pmat)) PetscFunctionReturn(stock->setup(pc));
  PetscCall(PetscObjectQuery((PetscObject)pc, stock_key, &mark));
  PetscCall(PetscObjectCompose(P, GRAFT_NONZERO_SHIFT_KEY, mark));
  const PetscErrorCode error = stock->setup(pc);

  PetscCall(PetscObjectCompose(P, GRAFT_NONZERO_SHIFT_KEY, NULL));
  PetscCall(PCFactorSetShiftType(pc, shift));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* These read AIJ's own structures, so they are set up with the host copy, which shares the device matrix. */
static PetscErrorCode PCSetUp_GraftOnAIJ(PC pc)
{
  Mat           A = pc->mat, P = pc->pmat, host_a, host_p;
  StockMethods *stock;

  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)pc, stock_key, &stock));
  PetscCall(GraftMatAsAIJ(P, "PCSetUp", &host_p));
  host_a                     = A == P ? host_p : A;
  pc->mat                    = host_a;
  pc->pmat                   = host_p;
  const PetscErrorCode error = stock->setup(pc);

  if (pc->mat == host_a) pc->mat = A;
  if (pc->pmat == host_p) pc->pmat = P;
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define AIJ_ONLY(X) X(gamg) X(hmg) X(ml) X(hypre) X(spai) X(tfs) X(cp) X(hpddm)

#define DEFINE_CONSTRUCTOR(name) \
  static PetscErrorCode (*create_##name)(PC); \
  static PetscErrorCode PCCreate_Graft_##name(PC pc) \
  { \
    return CreateWrapped(pc, create_##name, PCSetUp_GraftOnAIJ); \
  }
AIJ_ONLY(DEFINE_CONSTRUCTOR)

/* PETSc's sparse factors solve only for dense matrices that have a stock name. Ours take any, a column at a time. */
static PetscErrorCode PCMatApply_GraftFactor(PC pc, Mat X, Mat Y)
{
  GraftAutoMat  stock_x = NULL;
  GraftAutoMat  stock_y = NULL;
  Mat           F;
  PetscBool     is_ours;
  StockMethods *stock;

  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)pc, stock_key, &stock));
  PetscCall(PCFactorGetMatrix(pc, &F));
  PetscCall(PetscObjectTypeCompare((PetscObject)F, GRAFT_FACTOR_TYPE, &is_ours));
  if (is_ours || (!GraftIsDense(X) && !GraftIsDense(Y))) PetscFunctionReturn(stock->matapply(pc, X, Y));
  GraftCountFallback("PCMatApply");
  PetscCall(MatConvert(X, MATDENSE, MAT_INITIAL_MATRIX, &stock_x));
  PetscCall(MatDuplicate(stock_x, MAT_DO_NOT_COPY_VALUES, &stock_y));
  PetscCall(stock->matapply(pc, stock_x, stock_y));
  PetscCall(GraftDenseCopy(stock_y, Y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define FACTORS(X) X(lu) X(ilu) X(cholesky) X(icc)

#define DEFINE_FACTOR_CONSTRUCTOR(name) \
  static PetscErrorCode (*create_##name)(PC); \
  static PetscErrorCode PCCreate_Graft_##name(PC pc) \
  { \
    PetscFunctionBegin; \
    PetscCall(CreateWrapped(pc, create_##name, PCSetUp_GraftFactor)); \
    pc->ops->matapply = PCMatApply_GraftFactor; \
    PetscFunctionReturn(PETSC_SUCCESS); \
  }
FACTORS(DEFINE_FACTOR_CONSTRUCTOR)

static PetscErrorCode Wrap(PCType type, PetscErrorCode (**stock)(PC), PetscErrorCode (*ours)(PC))
{
  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(PCList, type, stock));
  if (*stock) PetscCall(PCRegister(type, ours));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define WRAP(name) PetscCall(Wrap(#name, &create_##name, PCCreate_Graft_##name));

PetscErrorCode GraftWrapPCTypes(void)
{
  PetscFunctionBegin;
  WRAP(jacobi)
  AIJ_ONLY(WRAP)
  FACTORS(WRAP)
  PetscFunctionReturn(PETSC_SUCCESS);
}
