/* The first rank writes a temporary file beside the target, with the others' text as it arrives, and renames it at the end. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <petsc/private/petscimpl.h>
#include "sys/agree.h"
#include "sys/output.h"
#include "sys/replacement.h"

enum { CAPACITY = 1 << 20 };

struct GraftOutput {
  MPI_Comm    comm;
  PetscMPIInt rank, size, tag;
  const char *path;
  char       *buffer;
  size_t      used;

  /* On the first rank. */
  GraftReplacement replacement; /* none is made for a pipe or a device */
  int              descriptor;
  gzFile           file;
  int              failure; /* the errno of the first write that failed; later text is dropped, so that no rank waits */
};

/* /dev/stdout may lead to a regular file, which the shell has opened and which must not be replaced. */
static bool IsStandardOutput(const struct stat *file)
{
  struct stat status;

  return !fstat(STDOUT_FILENO, &status) && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

static PetscErrorCode Open(GraftOutput *output)
{
  struct stat status;
  PetscBool   gzipped;

  PetscFunctionBegin;
  PetscCall(PetscMalloc1(CAPACITY, &output->buffer));
  if (output->rank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (stat(output->path, &status)) PetscCall(GraftReplacementCreate(&output->replacement, output->path, NULL, &output->descriptor));
  else if (IsStandardOutput(&status)) output->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  else if (S_ISREG(status.st_mode)) PetscCall(GraftReplacementCreate(&output->replacement, output->path, &status, &output->descriptor));
  else output->descriptor = open(output->path, O_WRONLY | O_CLOEXEC);
  GraftCheckWrite(output->descriptor >= 0, output->path, errno);
  PetscCall(PetscStrendswith(output->path, ".gz", &gzipped));
  output->file = gzdopen(output->descriptor, gzipped ? "wb1" : "wbT");
  GraftCheckWrite(output->file, output->path, ENOMEM);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void NoteFailure(GraftOutput *output)
{
  if (!output->failure) output->failure = errno ? errno : EIO;
}

/* An empty message ends a rank's part. Sends are synchronous, so that text does not pile up on the first rank. */
static PetscErrorCode Flush(GraftOutput *output)
{
  PetscFunctionBegin;
  if (output->rank != 0) PetscCallMPI(MPI_Ssend(output->buffer, (PetscMPIInt)output->used, MPI_CHAR, 0, output->tag, output->comm));
  else if (!output->failure && gzfwrite(output->buffer, 1, output->used, output->file) != output->used) NoteFailure(output);
  output->used = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftOutputWrite(GraftOutput *output, const char text[], size_t length)
{
  PetscFunctionBegin;
  PetscCheck(length <= CAPACITY, PETSC_COMM_SELF, PETSC_ERR_PLIB, "%zu bytes are too many for one write", length);
  if (output->used + length > CAPACITY) PetscCall(Flush(output));
  memcpy(output->buffer + output->used, text, length);
  output->used += length;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteOtherRanks(GraftOutput *output)
{
  PetscFunctionBegin;
  for (PetscMPIInt rank = 1; rank < output->size;) {
    MPI_Status  status;
    PetscMPIInt length;

    PetscCallMPI(MPI_Recv(output->buffer, CAPACITY, MPI_CHAR, rank, output->tag, output->comm, &status));
    PetscCallMPI(MPI_Get_count(&status, MPI_CHAR, &length));
    output->used = (size_t)length;
    if (length) PetscCall(Flush(output));
    else rank++;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rank whose writer fails still takes its turn. */
static PetscErrorCode WriteParts(GraftOutput *output, GraftWriter *writer, void *context)
{
  PetscErrorCode error;

  PetscFunctionBegin;
  error = writer(output, context);
  if (output->used) PetscCall(Flush(output));
  if (output->rank == 0) PetscCall(WriteOtherRanks(output));
  else PetscCall(Flush(output));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Close(GraftOutput *output)
{
  if (output->file) {
    if (gzclose(output->file) != Z_OK) NoteFailure(output); /* which closes the descriptor too */
  } else if (output->descriptor >= 0 && close(output->descriptor)) NoteFailure(output);
  output->file       = NULL;
  output->descriptor = -1;
}

static PetscErrorCode Commit(GraftOutput *output)
{
  PetscFunctionBegin;
  if (output->rank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  if (gzflush(output->file, Z_FINISH) != Z_OK || (*output->replacement.temporary && fsync(output->descriptor))) NoteFailure(output);
  Close(output);
  GraftCheckWrite(!output->failure, output->path, output->failure);
  PetscCall(GraftReplacementCommit(&output->replacement, output->path));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Write(GraftOutput *output, GraftWriter *writer, void *context)
{
  PetscFunctionBegin;
  GraftCallAgreed(output->comm, Open(output));
  GraftCallAgreed(output->comm, WriteParts(output, writer, context));
  GraftCallAgreed(output->comm, Commit(output));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteOn(MPI_Comm comm, PetscMPIInt tag, const char path[], GraftWriter *writer, void *context)
{
  GraftOutput    output = {.comm = comm, .tag = tag, .path = path, .descriptor = -1};
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &output.rank));
  PetscCallMPI(MPI_Comm_size(comm, &output.size));
  error = Write(&output, writer, context);
  Close(&output);
  GraftReplacementDiscard(&output.replacement);
  PetscCall(PetscFree(output.buffer));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftWriteFile(PetscObject object, const char path[], GraftWriter *writer, void *context)
{
  PetscMPIInt tag;

  PetscFunctionBegin;
  PetscCall(PetscObjectGetNewTag(object, &tag));
  PetscCall(WriteOn(PetscObjectComm(object), tag, path, writer, context));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftWriteOwnFile(const char path[], GraftWriter *writer, void *context)
{
  return WriteOn(PETSC_COMM_SELF, 0, path, writer, context);
}
