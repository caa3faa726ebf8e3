/* The flow as an object: its life and its settings. */
#include "lattice/flow/flow.h"

PetscClassId GRAFT_FLOW_CLASSID;

PetscErrorCode GraftFlowRegisterClass(void)
{
  return PetscClassIdRegister("Graft Flow", &GRAFT_FLOW_CLASSID);
}

/*@C
  GraftFlowCreate - Makes a Wilson flow with a step size of 0.01.

  Collective
@*/
PetscErrorCode GraftFlowCreate(MPI_Comm comm, GraftFlow *flow)
{
  PetscFunctionBegin;
  GraftCheckPointer(flow);
  GraftHeaderCreate(*flow, GRAFT_FLOW_CLASSID, "GraftFlow", "Wilson flow", comm, GraftFlowDestroy, GraftFlowView);
  (*flow)->step_size = 0.01;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyFields(GraftFlowFields *fields)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldDestroy(&fields->links));
  PetscCall(GraftFieldDestroy(&fields->stages[0]));
  PetscCall(GraftFieldDestroy(&fields->stages[1]));
  PetscCall(GraftFieldDestroy(&fields->exponent));
  PetscCall(GraftFieldDestroy(&fields->staples));
  PetscCall(GraftFieldDestroy(&fields->leaves));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowDestroy - Gives up a reference to a flow.

  Collective
@*/
PetscErrorCode GraftFlowDestroy(GraftFlow *flow)
{
  PetscFunctionBegin;
  GraftHeaderRelease(flow, GRAFT_FLOW_CLASSID);
  PetscCall(DestroyFields(&(*flow)->fields));
  PetscCall(PetscFree((*flow)->history));
  PetscCall(PetscHeaderDestroy(flow));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateWorkFields(GraftField links, GraftFlowFields *fields, bool *in_group)
{
  PetscReal deviation;

  PetscFunctionBegin;
  PetscCall(GraftFieldDuplicate(links, &fields->stages[0]));
  PetscCall(GraftFieldDuplicate(links, &fields->stages[1]));
  PetscCall(GraftFieldCreateLike(links, GRAFT_FIELD_ALGEBRA, GRAFT_DOUBLE, GRAFT_ALL, &fields->exponent));
  PetscCall(GraftLinksMeasureDeviation(links, fields->stages[0], &deviation));
  *in_group = deviation < 1e-12; /* links that were stored in single precision are not */
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowSetLinks - Starts the flow at time 0 from SU(N) links in double precision.

  Collective

  Note:
  The flow keeps a reference to the field and changes it in place, so give it a copy of links that you still need. Call this again if
  anything else changes them.
@*/
PetscErrorCode GraftFlowSetLinks(GraftFlow flow, GraftField links)
{
  const GraftFieldShape *shape;
  GraftFlowFields        fields   = {.links = links};
  bool                   in_group = false;

  PetscFunctionBegin;
  GraftCheckObject(flow, GRAFT_FLOW_CLASSID);
  PetscCall(GraftUpdateGetShape(links, &shape));
  PetscCall(GraftCheckSameComm((PetscObject)flow, (PetscObject)links, "The flow and its links"));
  PetscCall(PetscObjectReference((PetscObject)links));
  const PetscErrorCode error = CreateWorkFields(links, &fields, &in_group);

  PetscCall(DestroyFields(error ? &fields : &flow->fields));
  PetscCall(error);
  flow->fields       = fields;
  flow->in_group     = in_group;
  flow->origin       = 0;
  flow->steps        = 0;
  flow->is_measured  = false;
  flow->measurements = 0;
  flow->t0_of_clover = flow->t0_of_plaquette = NAN;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFlowCheckReady(GraftFlow flow)
{
  PetscFunctionBegin;
  GraftCheckObject(flow, GRAFT_FLOW_CLASSID);
  PetscCheck(flow->fields.links, PetscObjectComm((PetscObject)flow), PETSC_ERR_ORDER, "Call GraftFlowSetLinks() first");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckPositive(GraftFlow flow, const char name[], PetscReal value)
{
  PetscFunctionBegin;
  GraftCheckObject(flow, GRAFT_FLOW_CLASSID);
  PetscCheck(value > 0 && isfinite(value), PetscObjectComm((PetscObject)flow), PETSC_ERR_ARG_OUTOFRANGE,
             "The flow's %s must be positive and finite, not %g", name, (double)value);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowSetStepSize - Sets the flow time that each further step covers.

  Logically Collective
@*/
PetscErrorCode GraftFlowSetStepSize(GraftFlow flow, PetscReal step_size)
{
  PetscFunctionBegin;
  PetscCall(CheckPositive(flow, "step size", step_size));
  flow->origin    = GraftFlowTime(flow);
  flow->steps     = 0;
  flow->step_size = step_size;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowSetReference - Sets the value of t^2 E that defines t0, before the flow is run.

  Logically Collective

  Note:
  The default is 0.1125 (N^2 - 1) / N, which is 0.3 for SU(3).
@*/
PetscErrorCode GraftFlowSetReference(GraftFlow flow, PetscReal reference)
{
  PetscFunctionBegin;
  PetscCall(CheckPositive(flow, "reference value", reference));
  flow->reference = reference;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowSetMonitor - Sets a function that every rank calls with each new measurement, or none for NULL.

  Logically Collective
@*/
PetscErrorCode GraftFlowSetMonitor(GraftFlow flow, GraftFlowMonitor *monitor, void *context)
{
  PetscFunctionBegin;
  GraftCheckObject(flow, GRAFT_FLOW_CLASSID);
  flow->monitor = monitor;
  flow->context = context;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFlowView - Prints the step size and the time reached.

  Collective
@*/
PetscErrorCode GraftFlowView(GraftFlow flow, PetscViewer viewer)
{
  PetscFunctionBegin;
  GraftCheckObject(flow, GRAFT_FLOW_CLASSID);
  PetscCall(GraftViewHeader((PetscObject)flow, &viewer));
  PetscCall(PetscViewerASCIIPrintf(viewer, "  step size %g, at time %g\n", (double)flow->step_size, (double)GraftFlowTime(flow)));
  PetscFunctionReturn(PETSC_SUCCESS);
}
