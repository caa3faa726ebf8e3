/* The inside of GraftSampler. An update depends on the settings, the links and the history alone, so those make a checkpoint. */
#pragma once

#include <graftsampler.h>
#include <stdatomic.h>
#include "sys/class.h"
#include "lattice/update/fermions.h"

enum { GRAFT_MOST_STEPS = 1000000, GRAFT_MOST_SCALES = 3, GRAFT_HISTORIES = GRAFT_HISTORY_STEPS + 1 };

typedef struct {
  GraftAlgorithm algorithm;
  PetscReal      beta;
  PetscInt64     seed;
  PetscInt       thermalization, overrelaxations;

  GraftIntegrator integrator;
  PetscReal       length;
  PetscInt        steps; /* or PETSC_DECIDE */
  PetscInt        heavy_substeps, gauge_substeps;

  bool                   has_fermions;
  GraftFermionParameters fermions;
} GraftChainSettings;

/* The terms that are integrated with one step size. */
typedef struct {
  PetscInt    substeps; /* for each drift of the scale above */
  int         count;
  GraftAction terms[GRAFT_MOST_FERMION_TERMS];
} GraftTimeScale;

/* From the coarsest scale to the finest. */
typedef struct {
  int            count;
  GraftTimeScale scales[GRAFT_MOST_SCALES];
  GraftField     momenta, start; /* the links before the trajectory */
} GraftDynamics;

struct _p_GraftSampler {
  PETSCHEADER(int);
  GraftChainSettings settings;
  GraftField         links;
  bool               is_set_up;
  GraftDynamics      dynamics;

  PetscInt   updates, capacity;
  PetscReal *history[GRAFT_HISTORIES];
  bool       has_moved;             /* the links have had an update that an error has kept out of the history, */
  PetscReal  move[GRAFT_HISTORIES]; /* and this is its record */

  GraftSamplerMonitor *monitor;
  void                *context;
  PetscBool            prints_updates;
  atomic_bool          must_stop; /* on this rank; a signal handler may set it */
};

extern PetscClassId      graft_sampler_class;
extern PetscLogEvent     graft_sampler_update_event, graft_sampler_save_event;
extern const char *const graft_algorithm_names[2], *const graft_integrator_names[2];

/* sampler.c */
PetscErrorCode GraftSamplerAgreeToStop(GraftSampler, bool *stops);
/* Collective. Measures the links and adds to the history, if they have moved. */
PetscErrorCode GraftSamplerRecordMove(GraftSampler);

/* start.c: removes a boundary's sign that keeps links out of SU(N). If they are outside for another reason, it fails and leaves them. */
PetscErrorCode GraftLinksAdmit(GraftField links);

/* history.c */
enum { GRAFT_LINE_LENGTH = 512 };

PetscErrorCode GraftSamplerRecord(GraftSampler, const PetscReal record[GRAFT_HISTORIES]);

/* dynamics.c */
PetscErrorCode GraftDynamicsCreate(GraftSampler);
PetscErrorCode GraftDynamicsDestroy(GraftDynamics *);

/* integrator.c: moves the links and momenta through a time, which may be negative. With NULL it cannot be stopped. */
PetscErrorCode GraftSamplerIntegrate(GraftSampler, PetscReal time, PetscInt steps, bool *stopped);

/* hmc.c: fills in all of the record but the plaquette. If it fails or is stopped, the links are as they were. */
PetscErrorCode GraftSamplerTrajectory(GraftSampler, PetscReal record[GRAFT_HISTORIES], bool *stopped);

/* tuning.c: both are for the next update. */
bool     GraftSamplerSkipsMetropolis(GraftSampler);
PetscInt GraftSamplerChooseSteps(GraftSampler);

/* state.c: the run state's file. It names its links by their checksum. */
typedef struct {
  char    *text; /* all of it; the caller frees it, also after an error */
  char    *next; /* the first line after the checksum */
  uint64_t links_checksum;
} GraftRunState;

PetscErrorCode GraftRunStateWrite(GraftSampler, uint64_t links_checksum, const char path[]);
/* Verifies the version, and that the file is whole. */
PetscErrorCode GraftRunStateRead(MPI_Comm, const char path[], GraftRunState *);
/* Local. Verifies the settings, and gives the history to a sampler that has none. */
PetscErrorCode GraftRunStateApply(GraftRunState *, const char path[], GraftSampler);

enum { GRAFT_SETTINGS_LENGTH = 4 * GRAFT_LINE_LENGTH };

/* One line, "name value", for each setting that bears on the chain. */
void GraftFormatSettings(const GraftChainSettings *, char text[GRAFT_SETTINGS_LENGTH]);
