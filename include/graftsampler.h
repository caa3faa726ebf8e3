/* Markov chains of SU(N) gauge configurations, and averages over them. */
#pragma once

#include <graftgauge.h>

/* Updates a field of links in place. The settings are fixed by GraftSamplerSetUp(), which the first update calls. */
typedef struct _p_GraftSampler *GraftSampler;

typedef enum { GRAFT_HEAT_BATH, GRAFT_HMC } GraftAlgorithm;
typedef enum { GRAFT_LEAPFROG, GRAFT_OMELYAN } GraftIntegrator;

GRAFT_EXTERN PetscErrorCode GraftSamplerCreate(MPI_Comm, GraftSampler *);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetLinks(GraftSampler, GraftField links);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetBeta(GraftSampler, PetscReal beta);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetFermions(GraftSampler, GraftRepresentation, PetscReal mass, PetscReal csw);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetHasenbusch(GraftSampler, PetscInt count, const PetscReal twisted_masses[]);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetAlgorithm(GraftSampler, GraftAlgorithm);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetOverrelaxation(GraftSampler, PetscInt sweeps);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetTrajectory(GraftSampler, PetscReal length, PetscInt steps);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetIntegrator(GraftSampler, GraftIntegrator, PetscInt heavy_substeps, PetscInt gauge_substeps);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetThermalization(GraftSampler, PetscInt updates);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetSeed(GraftSampler, PetscInt64 seed);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetOptionsPrefix(GraftSampler, const char prefix[]);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetFromOptions(GraftSampler);
GRAFT_EXTERN PetscErrorCode GraftSamplerSetUp(GraftSampler);
GRAFT_EXTERN PetscErrorCode GraftSamplerView(GraftSampler, PetscViewer);
GRAFT_EXTERN PetscErrorCode GraftSamplerDestroy(GraftSampler *);

/* Called after each update, with the number that the chain has had. */
typedef PetscErrorCode GraftSamplerMonitor(GraftSampler, PetscInt updates, void *context);

GRAFT_EXTERN PetscErrorCode GraftSamplerSetMonitor(GraftSampler, GraftSamplerMonitor *, void *context);
GRAFT_EXTERN PetscErrorCode GraftSamplerRun(GraftSampler, PetscInt updates);
GRAFT_EXTERN void           GraftSamplerStop(GraftSampler);
GRAFT_EXTERN PetscErrorCode GraftSamplerGetSolverIterations(GraftSampler, PetscInt64 *iterations);
GRAFT_EXTERN PetscErrorCode GraftSamplerCheckReversibility(GraftSampler, PetscReal *link_error, PetscReal *energy_error);

/* What is recorded of each update. Later versions add to the end. */
typedef enum { GRAFT_HISTORY_PLAQUETTE, GRAFT_HISTORY_DELTA_H, GRAFT_HISTORY_ACCEPTED, GRAFT_HISTORY_STEPS } GraftHistory;

GRAFT_EXTERN PetscErrorCode GraftSamplerGetHistory(GraftSampler, GraftHistory, PetscInt *updates, const PetscReal *values[]);
GRAFT_EXTERN PetscErrorCode GraftSamplerSaveHistory(GraftSampler, const char path[]);

/* A checkpoint is a gauge file, with the run state beside it in PATH.state. */
GRAFT_EXTERN PetscErrorCode GraftSamplerSave(GraftSampler, const char path[]);
GRAFT_EXTERN PetscErrorCode GraftSamplerLoad(GraftSampler, const char path[]);

/* The mean of successive measurements, with an error that allows for their autocorrelation. */
GRAFT_EXTERN PetscErrorCode GraftSeriesMean(PetscInt count, const PetscReal values[], PetscReal *mean, PetscReal *error, PetscReal *tau,
                                            PetscBool *is_reliable);
