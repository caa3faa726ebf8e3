#include <sys/resource.h>
#include <unistd.h>
#include "io/rows.h"

static PetscErrorCode CountRowsOnMachine(GraftRows *rows)
{
  MPI_Comm machine;

  PetscFunctionBegin;
  rows->onMachine = rows->layout->n;
  PetscCallMPI(MPI_Comm_split_type(rows->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &rows->onMachine, 1, MPIU_INT64, MPI_SUM, machine));
  PetscCallMPI(MPI_Comm_free(&machine));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective. Splits the rows among the ranks, or checks that they fit the layout given. */
PetscErrorCode GraftRowsSetSizes(GraftRows *rows, PetscInt height, PetscInt width)
{
  PetscFunctionBegin;
  rows->width = width;
  if (!rows->layout) {
    PetscCheck(height % rows->blockSize == 0, rows->comm, PETSC_ERR_ARG_SIZ,
               "%s: %" PetscInt_FMT " rows do not make blocks of %" PetscInt_FMT, rows->source, height, rows->blockSize);
    PetscCall(PetscLayoutCreateFromSizes(rows->comm, PETSC_DECIDE, height, rows->blockSize, &rows->layout));
  }
  PetscCheck(rows->layout->N == height, rows->comm, PETSC_ERR_ARG_SIZ, "%s: has %" PetscInt_FMT " rows, but %" PetscInt_FMT " are needed",
             rows->source, height, rows->layout->N);
  PetscCall(CountRowsOnMachine(rows));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As ulimit -v and -d set it. */
static double BytesAllowed(void)
{
  struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY}, data = space;

  (void)getrlimit(RLIMIT_AS, &space);
  (void)getrlimit(RLIMIT_DATA, &data);
  return (double)PetscMin(space.rlim_cur, data.rlim_cur);
}

/* Refuses rows and a number of local entries that cannot be held. With overcommitted memory, trying would get the process killed.
   Rows take memory even if they are empty, so three numbers in a header can ask for all there is. */
PetscErrorCode GraftRowsCheckRoom(const GraftRows *rows, PetscInt64 entries)
{
  const double copies = 2, gigabyte = 1e9;        /* these rows, and the matrix made from them */
  const double perRow     = 6 * sizeof(PetscInt); /* offsets, and AIJ's counts */
  const double forEntries = copies * (double)entries * (sizeof(PetscInt) + sizeof(PetscScalar));
  const double onRank = forEntries + perRow * (double)rows->layout->n, onMachine = forEntries + perRow * (double)rows->onMachine;
  const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), allowed = BytesAllowed();

  PetscFunctionBegin;
  PetscCheck(entries < PETSC_MAX_INT, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "%s: %" PetscInt64_FMT " entries on one rank are too many for this PETSc's %zu-bit indices", rows->source, entries,
             8 * sizeof(PetscInt));
  PetscCheck(memory <= 0 || onMachine <= memory, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "%s: with its %" PetscInt_FMT " rows, needs %.1f GB of memory on one machine, which has %.1f GB", rows->source,
             rows->layout->N, onMachine / gigabyte, memory / gigabyte);
  PetscCheck(onRank <= allowed, PETSC_COMM_SELF, PETSC_ERR_SUP,
             "%s: with its %" PetscInt_FMT " rows, needs %.1f GB of memory on one rank; the process is limited to %.1f GB", rows->source,
             rows->layout->N, onRank / gigabyte, allowed / gigabyte);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Makes room for the local entries. The offsets start as zeros. */
PetscErrorCode GraftRowsAllocate(GraftRows *rows, PetscInt64 entries)
{
  PetscFunctionBegin;
  PetscCall(GraftRowsCheckRoom(rows, entries));
  PetscCall(PetscCalloc1((size_t)rows->layout->n + 1, &rows->offsets));
  PetscCall(PetscMalloc1(entries + 1, &rows->columns));
  PetscCall(PetscMalloc1(entries + 1, &rows->values));
  GraftPreferHugePages(rows->columns, (size_t)entries * sizeof(PetscInt));
  GraftPreferHugePages(rows->values, (size_t)entries * sizeof(PetscScalar));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftRowsDestroy(GraftRows *rows)
{
  PetscFunctionBegin;
  PetscCall(PetscLayoutDestroy(&rows->layout));
  PetscCall(PetscFree(rows->offsets));
  PetscCall(PetscFree(rows->columns));
  PetscCall(PetscFree(rows->values));
  PetscFunctionReturn(PETSC_SUCCESS);
}
