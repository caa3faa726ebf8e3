/* Expectations, and the outcome of the running case. */
#include "running.h"
#include <stdarg.h>
#include <string.h>

enum { MOST_REPORTS = 8, SECONDS_TO_WAIT = 20, SCALAR_BYTES = 64 * sizeof(PetscScalar) };

static struct {
  const char *title;
  char        scene[256], input[256];
  int         failures;
  bool        skipped;
} running;

static struct {
  bool silent;
  char message[1024];
} errors;

/* Apart from PETSc's, on which a rank may be stuck after another's error. */
static MPI_Comm   outcomes;
static PetscInt64 counted_from[GRAFT_USAGE_PEAK_DEVICE_BYTES + 1];

void DescribeScene(const char format[], ...)
{
  va_list arguments;

  va_start(arguments, format);
  (void)vsnprintf(running.scene, sizeof(running.scene), format, arguments);
  va_end(arguments);
  running.input[0] = '\0';
}

void Describe(const char format[], ...)
{
  va_list arguments;

  va_start(arguments, format);
  (void)vsnprintf(running.input, sizeof(running.input), format, arguments);
  va_end(arguments);
}

void Fail(Place place, const char format[], ...)
{
  char    text[1200];
  va_list arguments;

  if (running.failures++ >= MOST_REPORTS) return;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof(text), format, arguments);
  va_end(arguments);
  printf("FAILED %s [%s%s%s] on rank %d: %s:%d: %s: %s\n", running.title, running.scene, running.scene[0] ? "; " : "", running.input,
         setting.rank, place.file, place.line, place.text, text);
  (void)fflush(stdout);
}

PetscErrorCode Skip(const char reason[])
{
  running.skipped = true;
  return setting.stock ? PETSC_SUCCESS : PetscPrintf(PETSC_COMM_WORLD, "  skipped: %s\n", reason);
}

static bool Agree(PetscScalar found, PetscScalar expected, PetscReal tolerance)
{
  if (found == expected) return true;
  if (PetscIsInfOrNanScalar(expected)) return PetscIsNanScalar(expected) && PetscIsNanScalar(found);
  return PetscAbsScalar(found - expected) <= tolerance * PetscMax(1, PetscAbsScalar(expected));
}

void ExpectScalarsAt(Place place, PetscInt n, const PetscScalar found[], const PetscScalar expected[], PetscReal tolerance)
{
  for (PetscInt i = 0; i < n; i++) {
    if (Agree(found[i], expected[i], tolerance)) continue;
    Fail(place, "value %" PetscInt_FMT " of %" PetscInt_FMT " is %.17g%+gi, not %.17g%+gi", i, n, (double)PetscRealPart(found[i]),
         (double)PetscImaginaryPart(found[i]), (double)PetscRealPart(expected[i]), (double)PetscImaginaryPart(expected[i]));
    return;
  }
}

void ExpectBetweenAt(Place place, PetscInt64 found, PetscInt64 least, PetscInt64 most)
{
  if (setting.stock || (least <= found && found <= most)) return;
  Fail(place, "is %" PetscInt64_FMT ", not from %" PetscInt64_FMT " to %" PetscInt64_FMT, found, least, most);
}

void ExpectNearAt(Place place, double complex found, double complex expected, double tolerance)
{
  if (cabs(found - expected) <= tolerance) return;
  Fail(place, "is %.17g%+.17gi, not %.17g%+.17gi", creal(found), cimag(found), creal(expected), cimag(expected));
}

void ExpectNameAt(Place place, const char found[], const char expected[])
{
  if (!found) found = "none";
  if (!expected) expected = "none";
  if (!setting.stock && strcmp(found, expected) != 0) Fail(place, "is %s, not %s", found, expected);
}

/* PETSc's own handler ends the job on all ranks but the first. */
static PetscErrorCode NoteError(MPI_Comm comm, int line, const char function[], const char file[], PetscErrorCode code, PetscErrorType type,
                                const char message[], void *context)
{
  (void)comm;
  (void)context;
  if (type == PETSC_ERROR_INITIAL) (void)snprintf(errors.message, sizeof(errors.message), "%s", message ? message : "");
  if (errors.silent) return code;
  if (type == PETSC_ERROR_INITIAL) Fail((Place){file, line, function}, "error %d: %s", (int)code, errors.message);
  else printf("    from %s:%d: %s\n", file, line, function);
  return code;
}

void SilenceErrors(void)
{
  errors.silent     = true;
  errors.message[0] = '\0';
}

void ReportErrors(void)
{
  errors.silent = false;
}

const char *LastError(void)
{
  return errors.message;
}

PetscErrorCode ExpectErrorAt(Place place, PetscErrorCode code, const char words[])
{
  int named = strstr(errors.message, words) != NULL;

  PetscFunctionBeginUser;
  ReportErrors();
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &named, 1, MPI_INT, MPI_LOR, PETSC_COMM_WORLD));
  if (!code) Fail(place, "succeeded");
  else if (!words[0]) Fail(place, "is given no words to look for in: %s", errors.message);
  else if (!named) Fail(place, "the error does not say \"%s\": %s", words, errors.message);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StartCounting(void)
{
  PetscFunctionBeginUser;
  if (setting.stock) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftResetPeakUsage());
  for (PetscInt c = 0; c < LENGTH(counted_from); c++) PetscCall(GraftGetUsage((GraftUsageCounter)c, &counted_from[c]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* How far a counter has moved since StartCounting(). */
PetscInt64 Counted(GraftUsageCounter counter)
{
  PetscInt64 now = 0;

  if (!setting.stock) PetscCallAbort(PETSC_COMM_SELF, GraftGetUsage(counter, &now));
  return now - counted_from[counter];
}

void ExpectOnDeviceAt(Place place, bool halo)
{
  const PetscInt64 bytes = Counted(GRAFT_USAGE_BYTES_TO_HOST);

  if (Counted(GRAFT_USAGE_HOST_FALLBACKS) > 0) Fail(place, "fell back to the host");
  else if (bytes > SCALAR_BYTES && !(halo && setting.size > 1 && !setting.gpu_aware_mpi))
    Fail(place, "downloaded %" PetscInt64_FMT " bytes", bytes);
}

PetscErrorCode StartChecks(void)
{
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_dup(PETSC_COMM_WORLD, &outcomes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode StopChecks(void)
{
  PetscFunctionBeginUser;
  PetscCallMPI(MPI_Comm_free(&outcomes));
  PetscFunctionReturn(PETSC_SUCCESS);
}

void BeginCase(const char title[])
{
  memset(&running, 0, sizeof(running));
  running.title = title;
  PetscCallAbort(PETSC_COMM_SELF, PetscPushErrorHandler(NoteError, NULL));
}

/* After an error on some ranks only, the others may never arrive: then the job ends. */
PetscErrorCode EndCase(PetscErrorCode returned, Outcome *outcome)
{
  const double deadline = MPI_Wtime() + SECONDS_TO_WAIT;
  int          worst = running.skipped ? SKIPPED : PASSED, arrived = 0;
  MPI_Request  request;

  PetscFunctionBeginUser;
  PetscCall(PetscPopErrorHandler());
  if (returned || running.failures) worst = FAILED;
  (void)fflush(stdout);
  PetscCallMPI(MPI_Iallreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, outcomes, &request));
  while (!arrived) {
    PetscCallMPI(MPI_Test(&request, &arrived, MPI_STATUS_IGNORE));
    if (returned && MPI_Wtime() > deadline) PetscCallMPI(MPI_Abort(PETSC_COMM_WORLD, 1));
  }
  *outcome = (Outcome)worst;
  PetscFunctionReturn(PETSC_SUCCESS);
}
