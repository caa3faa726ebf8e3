/* Timing. Every contender queues a batch of calls between two waits for the device. Contenders take turns, so that a busy
   machine slows all of them alike. */
#include "bench.h"

enum { MOST_CONTENDERS = 2 + MOST_SPMV_ALGORITHMS, LONGEST_BATCH = 2000 };

/* A slow row gets fewer samples, unless -samples is given. */
static const double row_seconds = 1.5;

typedef struct {
  double batch_seconds;
  int    samples;
} Schedule;

/* On a GPU, a long batch hides the cost of the wait. On the host, most short batches escape interruption. */
static Schedule ChooseSchedule(void)
{
  if (bench.size == SIZE_TINY) return (Schedule){0, 1};
  return strcmp(bench.device, GRAFTCPU) != 0 ? (Schedule){0.01, 9} : (Schedule){0.0005, 31};
}

/* The time once the devices of all ranks are idle. */
PetscErrorCode Now(double *seconds)
{
  PetscFunctionBeginUser;
  PetscCall(GraftDeviceSynchronize(bench.device));
  PetscCallMPI(MPI_Barrier(PETSC_COMM_WORLD));
  *seconds = MPI_Wtime();
  PetscFunctionReturn(PETSC_SUCCESS);
}

static int CompareNumbers(const void *left, const void *right)
{
  const double p = *(const double *)left, q = *(const double *)right;

  return (p > q) - (p < q);
}

/* Sorts the values. */
double Median(int count, double values[])
{
  qsort(values, (size_t)count, sizeof(*values), CompareNumbers);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* All ranks get the same time for a call, and so go on to make the same choices. */
static PetscErrorCode TimeBatch(Contender *contender, int calls, double *seconds)
{
  PetscInt64 fallbacks_before, fallbacks_after;
  double     start, end;

  PetscFunctionBeginUser;
  PetscCall(GraftGetUsage(GRAFT_USAGE_HOST_FALLBACKS, &fallbacks_before));
  PetscCall(Now(&start));
  for (int call = 0; call < calls; call++) PetscCall(contender->run(contender->context));
  PetscCall(Now(&end));
  PetscCall(GraftGetUsage(GRAFT_USAGE_HOST_FALLBACKS, &fallbacks_after));
  contender->fell_back = fallbacks_after > fallbacks_before ? PETSC_TRUE : PETSC_FALSE;
  *seconds             = (end - start) / calls;
  PetscCallMPI(MPI_Bcast(seconds, 1, MPI_DOUBLE, 0, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Warms a contender up, and finds how many calls fill a batch. */
static PetscErrorCode WarmUp(Contender *contender, int *calls, double *seconds)
{
  const double batch_seconds = ChooseSchedule().batch_seconds;

  PetscFunctionBeginUser;
  *calls = 1;
  for (int round = 0; round < 3; round++) {
    PetscCall(TimeBatch(contender, *calls, seconds));
    if (batch_seconds == 0 || *seconds > row_seconds / 3) break;
    *calls = (int)PetscMin(ceil(batch_seconds / *seconds), LONGEST_BATCH);
    if (round > 0 && *calls == 1) break;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode Measure(int count, Contender contenders[])
{
  double times[MOST_CONTENDERS][MOST_SAMPLES], round_seconds = 0;
  int    calls[MOST_CONTENDERS], samples                     = (int)bench.samples;

  PetscFunctionBeginUser;
  PetscCheck(count <= MOST_CONTENDERS, PETSC_COMM_SELF, PETSC_ERR_PLIB, "%d contenders are too many", count);
  for (int k = 0; k < count; k++) {
    double seconds;

    if (!contenders[k].run) continue;
    PetscCall(WarmUp(&contenders[k], &calls[k], &seconds));
    round_seconds += calls[k] * seconds;
  }
  if (!samples) samples = (int)fmin(ceil(row_seconds / round_seconds), ChooseSchedule().samples);
  for (int sample = 0; sample < samples; sample++) {
    for (int k = 0; k < count; k++) {
      if (contenders[k].run) PetscCall(TimeBatch(&contenders[k], calls[k], &times[k][sample]));
    }
  }
  for (int k = 0; k < count; k++) contenders[k].seconds = contenders[k].run ? Median(samples, times[k]) : NAN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

typedef struct {
  Vec from, to;
} Copy;

static PetscErrorCode CopyByGraft(void *context)
{
  const Copy *copy = context;

  return VecCopy(copy->from, copy->to);
}

static PetscErrorCode CopyByVendor(void *context)
{
  const Copy  *copy = context;
  PetscScalar *from, *to;
  PetscInt     n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(copy->from, &n));
  PetscCall(GraftVecGetDeviceArray(copy->from, &from));
  PetscCall(GraftVecGetDeviceArrayWrite(copy->to, &to));
  VendorCall(bench.vendor->blas(BLAS_COPY, n, 0, from, to, NULL));
  PetscCall(GraftVecRestoreDeviceArrayWrite(copy->to, &to));
  PetscCall(GraftVecRestoreDeviceArray(copy->from, &from));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The speed of the faster of Graft's copy and the vendor's, on vectors that no cache holds. */
PetscErrorCode MeasureBandwidth(void)
{
  const PetscInt lengths[SIZE_COUNT] = {1 << 26, 1 << 23, 1 << 10};
  Copy           copy;
  Contender      contenders[] = {{.run = CopyByGraft, .context = &copy}, {.run = bench.vendor ? CopyByVendor : NULL, .context = &copy}};
  PetscScalar   *array;

  PetscFunctionBeginUser;
  PetscCall(CreateVector(VECGRAFT, lengths[bench.size], &copy.from));
  PetscCall(VecDuplicate(copy.from, &copy.to));
  PetscCall(VecSet(copy.from, PETSC_PI));
  /* After this the vector cannot be known to be constant, so a copy has to read it. */
  PetscCall(GraftVecGetDeviceArray(copy.from, &array));
  PetscCall(GraftVecRestoreDeviceArray(copy.from, &array));
  PetscCall(Measure(2, contenders));
  bench.bandwidth = 2.0 * sizeof(PetscScalar) * (double)lengths[bench.size] / fmin(contenders[0].seconds, contenders[1].seconds);
  PetscCall(VecDestroy(&copy.from));
  PetscCall(VecDestroy(&copy.to));
  PetscFunctionReturn(PETSC_SUCCESS);
}
