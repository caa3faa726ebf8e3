/* Reads a file into rows. The first rank parses it a batch at a time, and every rank keeps its own part of each batch.
   So the file need only be visible to that rank, and no rank holds more than its rows. */
#include "io/entries.h"

enum { BATCH = GRAFT_BATCH_SIZE(1 << 16, 8) };

typedef struct {
  GraftReader        reader; /* other ranks have just the header */
  const GraftFormat *format; /* NULL on other ranks */
  GraftEntry        *batch;
  GraftEntries       kept;
} Reading;

static PetscErrorCode CheckHeader(const GraftHeader *header, const GraftRows *rows)
{
  PetscFunctionBegin;
  PetscCheck(!header->isComplex || PetscDefined(USE_COMPLEX), PETSC_COMM_SELF, PETSC_ERR_SUP,
             "%s: has complex values, but this PETSc was built for real scalars", rows->source);
  PetscCheck(PetscMax(header->height, header->width) < PETSC_MAX_INT, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "%s: %" PetscInt64_FMT " x %" PetscInt64_FMT " is too large for this PETSc's %zu-bit indices", rows->source, header->height,
             header->width, 8 * sizeof(PetscInt));
  PetscCheck(!rows->vector || header->width == 1, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "%s: is %" PetscInt64_FMT " x %" PetscInt64_FMT ", but a vector has one column", rows->source, header->height, header->width);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Open(Reading *reading, const GraftRows *rows)
{
  GraftReader *reader = &reading->reader;
  PetscMPIInt  rank;

  PetscFunctionBegin;
  PetscCall(PetscCalloc1(BATCH, &reading->batch));
  PetscCallMPI(MPI_Comm_rank(rows->comm, &rank));
  if (rank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  reader->vector = rows->vector;
  PetscCall(GraftStreamOpen(&reader->stream, rows->source));
  reading->format = GraftIsPetscBinary(&reader->stream) ? &GraftPetscBinary : &GraftMatrixMarket;
  PetscCall(reading->format->readHeader(reader));
  PetscCall(CheckHeader(&reader->header, rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadBatch(Reading *reading, PetscInt count)
{
  GraftReader *reader = &reading->reader;

  PetscFunctionBegin;
  if (reading->format) PetscCall(reading->format->readEntries(reader, count, reading->batch));
  reader->done += count;
  if (reading->format && reader->done == reader->header.entries) PetscCall(reading->format->checkEnd(reader));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Read(Reading *reading, GraftRows *rows)
{
  GraftHeader *header = &reading->reader.header;

  PetscFunctionBegin;
  GraftCallAgreed(rows->comm, Open(reading, rows));
  PetscCallMPI(MPI_Bcast(header, (PetscMPIInt)sizeof(*header), MPI_BYTE, 0, rows->comm));
  PetscCall(GraftRowsSetSizes(rows, (PetscInt)header->height, (PetscInt)header->width));
  do {
    const PetscInt count = (PetscInt)PetscMin(BATCH, header->entries - reading->reader.done);

    GraftCallAgreed(rows->comm, ReadBatch(reading, count));
    PetscCallMPI(MPI_Bcast(reading->batch, (PetscMPIInt)(count * sizeof(GraftEntry)), MPI_BYTE, 0, rows->comm));
    GraftCallAgreed(rows->comm, GraftEntriesKeep(&reading->kept, rows, header, count, reading->batch));
  } while (reading->reader.done < header->entries);
  GraftCallAgreed(rows->comm, GraftEntriesToRows(&reading->kept, header->symmetry, rows));

  if (header->symmetry == GRAFT_SYMMETRIC || header->symmetry == GRAFT_HERMITIAN) {
    rows->traits.symmetric = header->symmetry == GRAFT_SYMMETRIC || !header->isComplex ? PETSC_TRUE : PETSC_FALSE;
    rows->traits.hermitian = header->symmetry == GRAFT_HERMITIAN || !header->isComplex ? PETSC_TRUE : PETSC_FALSE;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective. The source is a path. */
PetscErrorCode GraftRowsRead(GraftRows *rows)
{
  Reading        reading = {0};
  PetscErrorCode error;

  PetscFunctionBegin;
  error = Read(&reading, rows);
  if (reading.reader.data && reading.format->close) PetscCall(reading.format->close(&reading.reader));
  PetscCall(PetscFree(reading.reader.data));
  PetscCall(GraftStreamClose(&reading.reader.stream));
  PetscCall(PetscFree(reading.batch));
  PetscCall(GraftEntriesDestroy(&reading.kept));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
