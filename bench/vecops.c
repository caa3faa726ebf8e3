/* Each operation of the vec suite. Where PETSc has no name for one, stock vectors get the nearest calls that it has. */
#include "vecops.h"

/* No number of repeats with these factors leads to zeros or to overflow. */
const PetscScalar        alpha = -1.000001;
static const PetscScalar beta  = 0.5;

static PetscErrorCode Norm(Operands *o, NormType type)
{
  PetscScalar *array;
  PetscReal    norm;

  PetscFunctionBeginUser;
  /* PETSc remembers a norm until the vector may have changed. */
  PetscCall(o->stock ? VecGetArray(o->w, &array) : GraftVecGetDeviceArray(o->w, &array));
  PetscCall(o->stock ? VecRestoreArray(o->w, &array) : GraftVecRestoreDeviceArray(o->w, &array));
  PetscCall(VecNorm(o->w, type, &norm));
  o->results[0] = norm;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Search(Operands *o, PetscErrorCode (*search)(Vec, PetscInt *, PetscReal *))
{
  PetscInt  location;
  PetscReal value;

  PetscFunctionBeginUser;
  PetscCall(search(o->w, &location, &value));
  o->results[0] = value;
  o->results[1] = (PetscReal)location;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Set(Operands *o)
{
  return VecSet(o->w, alpha);
}

static PetscErrorCode Copy(Operands *o)
{
  return VecCopy(o->in[0], o->w);
}

static PetscErrorCode Scale(Operands *o)
{
  return VecScale(o->w, alpha);
}

static PetscErrorCode Shift(Operands *o)
{
  return VecShift(o->w, alpha);
}

static PetscErrorCode Reciprocal(Operands *o)
{
  return VecReciprocal(o->w);
}

static PetscErrorCode Abs(Operands *o)
{
  return VecAbs(o->w);
}

static PetscErrorCode Wax(Operands *o)
{
  return o->stock ? VecAXPBY(o->w, alpha, 0, o->in[0]) : GraftVecWAX(o->w, alpha, o->in[0]);
}

static PetscErrorCode Add(Operands *o)
{
  return o->stock ? VecAXPY(o->w, 1, o->in[0]) : GraftVecAdd(o->w, o->in[0]);
}

static PetscErrorCode Axpy(Operands *o)
{
  return VecAXPY(o->w, alpha, o->in[0]);
}

static PetscErrorCode Aypx(Operands *o)
{
  return VecAYPX(o->w, beta, o->in[0]);
}

static PetscErrorCode Axpby(Operands *o)
{
  return VecAXPBY(o->w, alpha, beta, o->in[0]);
}

static PetscErrorCode Waxpy(Operands *o)
{
  return VecWAXPY(o->w, alpha, o->in[0], o->in[1]);
}

static PetscErrorCode Waxpby(Operands *o)
{
  return o->stock ? VecAXPBYPCZ(o->w, alpha, beta, 0, o->in[0], o->in[1]) : GraftVecWAXPBY(o->w, alpha, o->in[0], beta, o->in[1]);
}

static PetscErrorCode Axpbypcz(Operands *o)
{
  return VecAXPBYPCZ(o->w, alpha, beta, -beta, o->in[0], o->in[1]);
}

static PetscErrorCode PointwiseMult(Operands *o)
{
  return VecPointwiseMult(o->w, o->in[0], o->in[1]);
}

static PetscErrorCode PointwiseDivide(Operands *o)
{
  return VecPointwiseDivide(o->w, o->in[0], o->in[1]);
}

static PetscErrorCode PointwiseMin(Operands *o)
{
  return VecPointwiseMin(o->w, o->in[0], o->in[1]);
}

static PetscErrorCode PointwiseMax(Operands *o)
{
  return VecPointwiseMax(o->w, o->in[0], o->in[1]);
}

static PetscErrorCode PointwiseMaxAbs(Operands *o)
{
  return VecPointwiseMaxAbs(o->w, o->in[0], o->in[1]);
}

static PetscErrorCode Maxpy(Operands *o)
{
  const PetscScalar factors[INPUTS] = {alpha, beta, -alpha, 1};

  return VecMAXPY(o->w, INPUTS, factors, o->in);
}

static PetscErrorCode Sum(Operands *o)
{
  return VecSum(o->w, o->results);
}

static PetscErrorCode Product(Operands *o)
{
  Vec                x = o->in[INPUTS - 1];
  const PetscScalar *entries;
  PetscScalar        product = 1;
  PetscInt           n;

  PetscFunctionBeginUser;
  if (!o->stock) PetscFunctionReturn(GraftVecProduct(x, o->results));
  PetscCall(VecGetLocalSize(x, &n));
  PetscCall(VecGetArrayRead(x, &entries));
  for (PetscInt i = 0; i < n; i++) product *= entries[i];
  PetscCall(VecRestoreArrayRead(x, &entries));
  PetscCallMPI(MPI_Allreduce(&product, o->results, 1, MPIU_SCALAR, MPI_PROD, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Norm1(Operands *o)
{
  return Norm(o, NORM_1);
}

static PetscErrorCode Norm2(Operands *o)
{
  return Norm(o, NORM_2);
}

static PetscErrorCode NormInfinity(Operands *o)
{
  return Norm(o, NORM_INFINITY);
}

static PetscErrorCode Min(Operands *o)
{
  return Search(o, VecMin);
}

static PetscErrorCode Max(Operands *o)
{
  return Search(o, VecMax);
}

static PetscErrorCode AbsMin(Operands *o)
{
  PetscFunctionBeginUser;
  if (o->stock) PetscCall(VecAbs(o->w));
  PetscCall(Search(o, o->stock ? VecMin : GraftVecAbsMin));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AbsMax(Operands *o)
{
  PetscFunctionBeginUser;
  if (o->stock) PetscCall(VecAbs(o->w));
  PetscCall(Search(o, o->stock ? VecMax : GraftVecAbsMax));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Dot(Operands *o)
{
  return VecDot(o->w, o->in[0], o->results);
}

static PetscErrorCode Mdot(Operands *o)
{
  return VecMDot(o->w, INPUTS, o->in, o->results);
}

static PetscErrorCode MaxQuotient(Operands *o)
{
  PetscReal quotient;

  PetscFunctionBeginUser;
  PetscCall(VecMaxPointwiseDivide(o->w, o->in[0], &quotient));
  o->results[0] = quotient;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AxpyDot(Operands *o)
{
  PetscFunctionBeginUser;
  if (!o->stock) PetscFunctionReturn(GraftVecAXPYDot(o->w, alpha, o->in[0], o->in[1], o->results));
  PetscCall(VecAXPY(o->w, alpha, o->in[0]));
  PetscCall(VecDot(o->w, o->in[1], o->results));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Swap(Operands *o)
{
  return VecSwap(o->w, o->in[0]);
}

const Operation operations[] = {
    {"set", Set, 0, 1, BLAS_NONE},
    {"copy", Copy, 1, 1, BLAS_COPY},
    {"scale", Scale, 1, 1, BLAS_SCALE},
    {"shift", Shift, 1, 1, BLAS_NONE},
    {"reciprocal", Reciprocal, 1, 1, BLAS_NONE},
    {"abs", Abs, 1, 1, BLAS_NONE},
    {"wax", Wax, 1, 1, BLAS_NONE},
    {"add", Add, 2, 1, BLAS_NONE},
    {"axpy", Axpy, 2, 1, BLAS_AXPY},
    {"aypx", Aypx, 2, 1, BLAS_NONE},
    {"axpby", Axpby, 2, 1, BLAS_NONE},
    {"waxpy", Waxpy, 2, 1, BLAS_NONE},
    {"waxpby", Waxpby, 2, 1, BLAS_NONE},
    {"axpbypcz", Axpbypcz, 3, 1, BLAS_NONE},
    {"pointwise_mult", PointwiseMult, 2, 1, BLAS_NONE},
    {"pointwise_divide", PointwiseDivide, 2, 1, BLAS_NONE},
    {"pointwise_min", PointwiseMin, 2, 1, BLAS_NONE},
    {"pointwise_max", PointwiseMax, 2, 1, BLAS_NONE},
    {"pointwise_max_abs", PointwiseMaxAbs, 2, 1, BLAS_NONE},
    {"maxpy", Maxpy, INPUTS + 1, 1, BLAS_NONE},
    {"sum", Sum, 1, 0, BLAS_NONE},
    {"product", Product, 1, 0, BLAS_NONE},
    {"norm_1", Norm1, 1, 0, BLAS_NONE},
    {"norm_2", Norm2, 1, 0, BLAS_NORM},
    {"norm_infinity", NormInfinity, 1, 0, BLAS_NONE},
    {"min", Min, 1, 0, BLAS_NONE},
    {"max", Max, 1, 0, BLAS_NONE},
    {"abs_min", AbsMin, 1, 0, BLAS_NONE},
    {"abs_max", AbsMax, 1, 0, BLAS_NONE},
    {"dot", Dot, 2, 0, BLAS_DOT},
    {"mdot", Mdot, INPUTS + 1, 0, BLAS_NONE},
    {"max_quotient", MaxQuotient, 2, 0, BLAS_NONE},
    {"axpy_dot", AxpyDot, 3, 1, BLAS_NONE},
    {"swap", Swap, 2, 2, BLAS_SWAP}, /* last, since it changes an input */
    {0},
};

const Operation short_dot = {"dot_4096", Dot, 2, 0, BLAS_DOT};
