/* The Wilson flow of a gauge field, and what is measured along it. */
#pragma once

#include <graftgauge.h>

GRAFT_EXTERN PetscClassId GRAFT_FLOW_CLASSID;

/* Changes a field of links in place, by steps of a Runge-Kutta scheme of third order. */
typedef struct _p_GraftFlow *GraftFlow;

/* P is a plaquette, and F the traceless field strength of the clover. The energy densities are the actions over the number of sites. */
typedef struct {
  PetscReal time;
  PetscReal plaquette_action; /* 2 sum Re tr(1 - P) */
  PetscReal clover_action;    /* -sum tr F^2, over sites and planes */
  PetscReal plaquette_density, clover_density;
  PetscReal charge;
} GraftFlowMeasurement;

/* Called on every rank with each new measurement. */
typedef PetscErrorCode GraftFlowMonitor(GraftFlow, const GraftFlowMeasurement *, void *context);

GRAFT_EXTERN PetscErrorCode GraftFlowCreate(MPI_Comm, GraftFlow *);
GRAFT_EXTERN PetscErrorCode GraftFlowSetLinks(GraftFlow, GraftField links);
GRAFT_EXTERN PetscErrorCode GraftFlowSetStepSize(GraftFlow, PetscReal step_size);
GRAFT_EXTERN PetscErrorCode GraftFlowSetReference(GraftFlow, PetscReal reference);
GRAFT_EXTERN PetscErrorCode GraftFlowSetMonitor(GraftFlow, GraftFlowMonitor *, void *context);
GRAFT_EXTERN PetscErrorCode GraftFlowView(GraftFlow, PetscViewer);
GRAFT_EXTERN PetscErrorCode GraftFlowDestroy(GraftFlow *);

/* Both change the links. Only the second measures on the way. */
GRAFT_EXTERN PetscErrorCode GraftFlowAdvance(GraftFlow, PetscInt steps);
GRAFT_EXTERN PetscErrorCode GraftFlowRun(GraftFlow, PetscInt steps);
GRAFT_EXTERN PetscErrorCode GraftFlowMeasure(GraftFlow, GraftFlowMeasurement *);
GRAFT_EXTERN PetscErrorCode GraftFlowGetT0(GraftFlow, PetscReal *of_clover, PetscReal *of_plaquette);
GRAFT_EXTERN PetscErrorCode GraftFlowSaveHistory(GraftFlow, const char path[]);
