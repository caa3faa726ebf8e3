/* Runs a subcommand between PETSc's start and end, and turns an error on any rank into one line and one exit status. */
#include <time.h>
#include "command.h"

/* How long a rank that has failed waits for the others, before it concludes that they are waiting for it. */
static const double patience = 3, patiencePerRank = 0.25, mostPatience = 10;

static char message[2048]; /* of the latest error */

static PetscErrorCode KeepMessage(PETSC_UNUSED MPI_Comm comm, PETSC_UNUSED int line, const char *function, PETSC_UNUSED const char *file,
                                  PetscErrorCode code, PetscErrorType type, const char *text, PETSC_UNUSED void *context)
{
  if (type == PETSC_ERROR_INITIAL && text) {
    /* PETSc 3.18 gives the failures of PetscMallocAlign() and PetscReallocAlign() the wrong code. */
    const bool lacksMemory    = code == PETSC_ERR_MEM || (function && strcasestr(function, "allocAlign"));
    const bool causeIsMissing = lacksMemory && !strcasestr(text, "out of"); /* PETSc gives only a size, or a place */

    (void)snprintf(message, sizeof(message), "%s%s", causeIsMissing ? "out of memory: " : "", text);
  }
  return code;
}

static Status StatusOf(PetscErrorCode error)
{
  if (error == ERROR_USAGE) return STATUS_USAGE;
  return error == ERROR_NOT_CONVERGED ? STATUS_NOT_CONVERGED : STATUS_FAILED;
}

static void WaitOrAbort(MPI_Request *request, int rank)
{
  const struct timespec pause    = {.tv_nsec = 1000000};
  const double          deadline = MPI_Wtime() + PetscMin(patience + patiencePerRank * rank, mostPatience);
  int                   arrived  = 0;

  while (MPI_Test(request, &arrived, MPI_STATUS_IGNORE) == MPI_SUCCESS && !arrived && MPI_Wtime() < deadline) (void)nanosleep(&pause, NULL);
  if (arrived) return;
  Complain("rank %d: %s", rank, message);
  (void)MPI_Abort(MPI_COMM_WORLD, STATUS_FAILED);
}

/* Gives all ranks the status and the message of the lowest that failed, or ends the job if some never get here. */
static Status Agree(MPI_Comm comm, PetscErrorCode error)
{
  MPI_Request request;
  int         rank, size, culprit, status = StatusOf(error);

  (void)MPI_Comm_rank(comm, &rank);
  (void)MPI_Comm_size(comm, &size);
  if (error && !*message) (void)snprintf(message, sizeof(message), "PETSc failed with error %d", (int)error);
  culprit = error ? rank : size;
  (void)MPI_Iallreduce(MPI_IN_PLACE, &culprit, 1, MPI_INT, MPI_MIN, comm, &request);
  if (error) WaitOrAbort(&request, rank);
  (void)MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (culprit == size) return STATUS_DONE;
  (void)MPI_Bcast(&status, 1, MPI_INT, culprit, comm);
  (void)MPI_Bcast(message, (int)sizeof(message), MPI_CHAR, culprit, comm);
  return (Status)status;
}

static PetscErrorCode Work(const Command *command, Arguments *arguments)
{
  PetscBool listed;

  PetscCall(PetscPushErrorHandler(KeepMessage, NULL));
  PetscCall(PetscInitialize(&arguments->count, &arguments->words, NULL, NULL));
  PetscCall(PetscPopSignalHandler()); /* it would have every rank comment at length on the end of the job */
  PetscCall(PetscOptionsHasName(NULL, NULL, "-options_left", &listed));
  if (!listed) PetscCall(PetscOptionsSetValue(NULL, "-options_left", "0"));
  PetscCall(GraftInitialize());
  PetscCall(command->work(arguments->operands));
  return PETSC_SUCCESS;
}

static PetscErrorCode Finish(void)
{
  PetscCall(WarnOfUnusedOptions());
  PetscCall(PetscFinalize());
  return PETSC_SUCCESS;
}

/* MPI is running. After a failure PETSc is left as it is: the ranks may differ in what objects they have. */
Status RunUnderPetsc(const Command *command, Arguments *arguments)
{
  MPI_Comm comm; /* apart from any on which a rank may be stuck */
  Status   status;

  if (!ReportBegin(arguments->json)) {
    Complain("cannot write to standard output");
    (void)MPI_Abort(MPI_COMM_WORLD, STATUS_FAILED);
  }
  (void)MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  status = Agree(comm, Work(command, arguments));
  ClearProgress();
  if (status == STATUS_DONE || status == STATUS_NOT_CONVERGED) {
    const Status ending = Agree(comm, Finish());

    if (ending != STATUS_DONE) status = ending;
  }
  (void)MPI_Comm_free(&comm);

  if (status == STATUS_FAILED || status == STATUS_USAGE || ReportIsEmpty()) ReportFailure(message);
  if (!ReportEnd(IsFirstRank()) && status == STATUS_DONE) {
    Complain("cannot write to standard output");
    return STATUS_FAILED;
  }
  /* Under MPICH, which turns off buffering, PETSc meets that failure first, and does not say what it was writing. */
  if (status != STATUS_DONE) Note("%s%s", message, ferror(stdout) ? " (cannot write to standard output)" : "");
  return status;
}
