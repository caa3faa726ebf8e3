/* The options that hold for the whole run. */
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

/* Collective on PETSC_COMM_WORLD. Sets graft_settings afresh, from the options and from the cores that this rank may use. */
PetscErrorCode GraftSettingsRead(void);

/* Whether start-up has finished, and shut-down has not begun. */
bool GraftIsInitialized(void);
void GraftSetInitialized(bool);

/* Whether takeover sends an object of this many global rows to the device. All ranks answer alike. */
PetscErrorCode GraftIsLargeEnough(MPI_Comm, PetscInt rows, PetscBool *);
