/* GraftSampler: what it records of each update. */
#include "sys/number.h"
#include "sys/output.h"
#include "lattice/update/sampler.h"

PetscErrorCode GraftSamplerRecord(GraftSampler sampler, const PetscReal record[GRAFT_HISTORIES])
{
  PetscFunctionBegin;
  if (sampler->updates == sampler->capacity) {
    const PetscInt capacity = (PetscInt)PetscMin(2 * (PetscInt64)sampler->capacity + 64, INT_MAX);

    for (int k = 0; k < GRAFT_HISTORIES; k++) PetscCall(GraftResize((size_t)capacity * sizeof(PetscReal), &sampler->history[k]));
    sampler->capacity = capacity;
  }
  for (int k = 0; k < GRAFT_HISTORIES; k++) sampler->history[k][sampler->updates] = record[k];
  sampler->updates++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerGetHistory - Gives the number of updates so far, thermalisation included, and one quantity for each. Either may be NULL.

  Not Collective

  Note:
  The array is the sampler's, and lasts until the next update. The plaquette is measured after the Metropolis test. For the heat bath
  the change in energy and the steps are 0, and every update counts as accepted.
@*/
PetscErrorCode GraftSamplerGetHistory(GraftSampler sampler, GraftHistory quantity, PetscInt *updates, const PetscReal *values[])
{
  PetscFunctionBegin;
  GraftCheckObject(sampler, graft_sampler_class);
  PetscCheck((unsigned)quantity < GRAFT_HISTORIES, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "Unknown history %d", (int)quantity);
  if (updates) *updates = sampler->updates;
  if (values) *values = sampler->history[quantity];
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteRows(GraftOutput *output, void *context)
{
  GraftSampler sampler = context;
  const bool   is_hmc  = sampler->settings.algorithm == GRAFT_HMC;
  const char  *titles  = is_hmc ? "update,thermalized,plaquette,delta_h,accepted,md_steps\n" : "update,thermalized,plaquette\n";
  PetscMPIInt  rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm((PetscObject)sampler), &rank));
  if (rank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftOutputWrite(output, titles, strlen(titles)));
  for (PetscInt update = 0; update < sampler->updates; update++) {
    PetscReal row[2 + GRAFT_HISTORIES] = {(PetscReal)update + 1, update >= sampler->settings.thermalization};
    char      line[GRAFT_LINE_LENGTH], *end;

    for (int k = 0; k < GRAFT_HISTORIES; k++) row[2 + k] = sampler->history[k][update];
    end    = GraftFormatReals(line, 2 + (is_hmc ? GRAFT_HISTORIES : 1), row, ',');
    *end++ = '\n';
    PetscCall(GraftOutputWrite(output, line, (size_t)(end - line)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftSamplerSaveHistory - Writes the history as CSV, with a line of titles and a row for each update. The file is whole or left as it was.

  Collective
@*/
PetscErrorCode GraftSamplerSaveHistory(GraftSampler sampler, const char path[])
{
  PetscFunctionBegin;
  GraftCheckObject(sampler, graft_sampler_class);
  GraftCheckPointer(path);
  PetscCall(GraftWriteFile((PetscObject)sampler, path, WriteRows, sampler));
  PetscFunctionReturn(PETSC_SUCCESS);
}
