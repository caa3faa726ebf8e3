/* The measurements that a flow has made since it was given its links. */
#include "sys/number.h"
#include "sys/output.h"
#include "lattice/flow/flow.h"

PetscErrorCode GraftFlowRecord(GraftFlow flow, const GraftFlowMeasurement *measurement)
{
  PetscFunctionBegin;
  if (flow->measurements == flow->capacity) {
    const size_t capacity = 2 * flow->capacity + 16;

    PetscCall(GraftResize(capacity * sizeof(*flow->history), &flow->history));
    flow->capacity = capacity;
  }
  flow->history[flow->measurements++] = *measurement;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* So that 7 steps of 0.01 are written with one digit, not 17. */
static double RoundTime(double time)
{
  const double rounded = round(time * 1e9) / 1e9;

  return fabs(rounded - time) <= 4 * PETSC_MACHINE_EPSILON * time ? rounded : time;
}

static PetscErrorCode WriteRows(GraftOutput *output, void *context)
{
  static const char titles[] = "time,plaquette_action,clover_action,plaquette_density,clover_density,charge\n";
  GraftFlow         flow     = context;
  PetscMPIInt       rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm((PetscObject)flow), &rank));
  if (rank != 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftOutputWrite(output, titles, strlen(titles)));
  for (size_t k = 0; k < flow->measurements; k++) {
    const GraftFlowMeasurement *m = &flow->history[k];
    const double row[] = {RoundTime(m->time), m->plaquette_action, m->clover_action, m->plaquette_density, m->clover_density, m->charge};
    char         line[PETSC_STATIC_ARRAY_LENGTH(row) * (GRAFT_NUMBER_LENGTH + 1)];
    char        *end = GraftFormatReals(line, PETSC_STATIC_ARRAY_LENGTH(row), row, ',');

    *end++ = '\n';
    PetscCall(GraftOutputWrite(output, line, (size_t)(end - line)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowSaveHistory - Writes the measurements as CSV, with a line of titles. The file is whole or left as it was.

  Collective
@*/
PetscErrorCode GraftFlowSaveHistory(GraftFlow flow, const char path[])
{
  PetscFunctionBegin;
  PetscCall(GraftFlowCheckReady(flow));
  GraftCheckPointer(path);
  PetscCall(GraftWriteFile((PetscObject)flow, path, WriteRows, flow));
  PetscFunctionReturn(PETSC_SUCCESS);
}
