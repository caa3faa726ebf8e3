/* The vec suite: every streaming operation and reduction on long vectors, and the latency of a dot product on short ones. */
#include "vecops.h"

enum { GRAFT, VENDOR, STOCK, CONTENDERS };
enum { SHORT_LENGTH = 4096 };

typedef struct {
  const Operation *operation;
  Operands        *operands;
} Call;

static PetscErrorCode CallPetsc(void *context)
{
  const Call *call = context;

  return call->operation->apply(call->operands);
}

static PetscErrorCode CallVendor(void *context)
{
  const Call  *call = context;
  Operands    *o    = call->operands;
  PetscScalar *x, *w;
  PetscInt     n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(o->w, &n));
  PetscCall(GraftVecGetDeviceArray(o->in[0], &x));
  PetscCall(GraftVecGetDeviceArray(o->w, &w));
  VendorCall(bench.vendor->blas(call->operation->blas, n, alpha, x, w, o->results));
  PetscCall(GraftVecRestoreDeviceArray(o->w, &w));
  PetscCall(GraftVecRestoreDeviceArray(o->in[0], &x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateOperands(PetscInt length, Operands *ours, Operands *stock)
{
  PetscFunctionBeginUser;
  *ours  = (Operands){.stock = PETSC_FALSE};
  *stock = (Operands){.stock = PETSC_TRUE};
  PetscCall(CreateVector(VECGRAFT, length, &ours->w));
  PetscCall(CreateVector(VECSTANDARD, length, &stock->w));
  for (int k = 0; k < INPUTS; k++) {
    PetscCall(VecDuplicate(ours->w, &ours->in[k]));
    PetscCall(VecDuplicate(stock->w, &stock->in[k]));
    PetscCall(FillVector(stock->in[k], k + 1));
    if (k == INPUTS - 1) {
      PetscCall(VecScale(stock->in[k], 1.0 / (PetscReal)length));
      PetscCall(VecShift(stock->in[k], 1));
    }
    PetscCall(VecCopy(stock->in[k], ours->in[k]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyOperands(Operands *o)
{
  PetscFunctionBeginUser;
  PetscCall(VecDestroy(&o->w));
  for (int k = 0; k < INPUTS; k++) PetscCall(VecDestroy(&o->in[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Makes one call from the state in which every contender starts. */
static PetscErrorCode CallAfresh(const Contender *contender)
{
  const Call *call = contender->context;
  Operands   *o    = call->operands;

  PetscFunctionBeginUser;
  PetscCall(PetscArrayzero(o->results, INPUTS));
  PetscCall(VecCopy(o->in[2], o->w));
  if (call->operation->blas == BLAS_SWAP) PetscCall(VecCopy(o->in[1], o->in[0]));
  PetscCall(contender->run(contender->context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Check(const char subject[], const Contender *contender, const Operands *expected)
{
  const Call     *call    = contender->context;
  const Operands *o       = call->operands;
  PetscBool       correct = PETSC_TRUE;

  PetscFunctionBeginUser;
  PetscCall(CallAfresh(contender));
  if (call->operation->writes > 0) PetscCall(Agrees(o->w, expected->w, &correct));
  if (call->operation->writes > 1 && correct) PetscCall(Agrees(o->in[0], expected->in[0], &correct));
  for (int k = 0; k < INPUTS; k++) {
    /* Loose enough for a sum from left to right, and tight enough to show that one entry of 2^26 was left out. */
    if (!(PetscAbsScalar(o->results[k] - expected->results[k]) <= 1e-9 * PetscAbsScalar(expected->results[k]))) correct = PETSC_FALSE;
  }
  ReportCheck(subject, correct);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunRow(const Operation *operation, PetscInt length, Operands *ours, Operands *stock)
{
  const char  *vendor    = bench.vendor ? bench.vendor->blas_name : NULL;
  const double bytes     = (double)(operation->reads + operation->writes) * (double)length * sizeof(PetscScalar);
  Call         on_device = {operation, ours}, on_host = {operation, stock};
  Contender    contenders[CONTENDERS] = {
         [GRAFT]  = {.run = CallPetsc, .context = &on_device},
         [VENDOR] = {.run = vendor && operation->blas != BLAS_NONE ? CallVendor : NULL, .context = &on_device},
         [STOCK]  = {.run = CallPetsc, .context = &on_host},
  };

  PetscFunctionBeginUser;
  ReportBeginRow(operation->name);
  PetscCall(CallAfresh(&contenders[STOCK]));
  PetscCall(Check("graft", &contenders[GRAFT], stock));
  if (contenders[VENDOR].run) PetscCall(Check(vendor, &contenders[VENDOR], stock));
  if (!bench.stock) contenders[STOCK].run = NULL;
  PetscCall(Measure(CONTENDERS, contenders));
  ReportCount("length", (double)length);
  ReportTimes(contenders[GRAFT].seconds, vendor, contenders[VENDOR].seconds, contenders[STOCK].seconds, bytes, NULL);
  ReportSpeed(bytes, contenders[GRAFT].seconds);
  if (contenders[GRAFT].fell_back) ReportNote("graft", "fell back to the host");
  ReportEndRow();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunRows(const Operation list[], PetscInt length)
{
  Operands ours = {0}, stock = {0};

  PetscFunctionBeginUser;
  for (const Operation *operation = list; operation->name; operation++) {
    if (!IsSelected(operation->name)) continue;
    if (!ours.w) PetscCall(CreateOperands(length, &ours, &stock));
    PetscCall(RunRow(operation, length, &ours, &stock));
  }
  PetscCall(DestroyOperands(&ours));
  PetscCall(DestroyOperands(&stock));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode SuiteVec(void)
{
  const PetscInt lengths[SIZE_COUNT] = {1 << 26, 1 << 23, 1000};
  PetscInt       length              = lengths[bench.size];

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-length", &length, NULL));
  PetscCheck(length > 0, PETSC_COMM_WORLD, PETSC_ERR_USER_INPUT, "-length takes a positive number, not %" PetscInt_FMT, length);
  PetscCall(RunRows(operations, length));
  PetscCall(RunRows((const Operation[]){short_dot, {0}}, SHORT_LENGTH));
  PetscFunctionReturn(PETSC_SUCCESS);
}
