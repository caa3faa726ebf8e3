/* The options that hold for the whole run, and what the layers above register at start-up. */
#pragma once

#include <graftsys.h>
#include "impls/table.h"
#include "sys/compat.h"

typedef struct {
  PetscBool  takeover;
  PetscInt   min_size;
  PetscInt   min_level_size;
  PetscBool  view;
  PetscBool  synchronize;
  PetscBool  check_mirror;
  PetscBool  scatter;
  PetscBool  gpu_aware_mpi, gpu_aware_mpi_is_given;
  PetscBool  tile_extents_only;
  char       device[64];
  char       json_path[PETSC_MAX_PATH_LEN];
  GraftShare share;
} GraftSettings;

extern GraftSettings graft_settings;

bool GraftIsInitialized(void);

/* Whether takeover sends an object of this many global rows to the device. All ranks answer alike. */
PetscErrorCode GraftIsLargeEnough(MPI_Comm, PetscInt rows, PetscBool *);

PetscErrorCode GraftVecRegisterAll(void);
PetscErrorCode GraftScatterRegisterAll(void);
PetscErrorCode GraftMatRegisterAll(void);
PetscErrorCode GraftArrayRegisterAll(void);
PetscErrorCode GraftBatchRegisterAll(void);
PetscErrorCode GraftFieldRegisterAll(void);
PetscErrorCode GraftGaugeRegisterEvents(void);
PetscErrorCode GraftUpdateRegisterEvents(void);
PetscErrorCode GraftFlowRegisterClass(void);
PetscErrorCode GraftDiracRegisterAll(void);
PetscErrorCode GraftCGRegisterAll(void);
PetscErrorCode GraftSamplerRegisterAll(void);
PetscErrorCode GraftSolversRegisterAll(void);
PetscErrorCode GraftTileRegisterAll(void);
/* Frees what tiles keep between calls, before the devices stop. */
void GraftTilesStop(void);
