/* A list of destinations with repeats, arranged so that contributions combine in the order of the list, without atomics. */
#pragma once

#include "sys/device.h"

typedef struct {
  GraftGroups groups;
  GraftInt   *targets; /* where each group goes */
} GraftGrouping;

/* `destinations` is on the device; those outside [0, size) are left out. */
static inline PetscErrorCode GraftGroupingCreate(GraftDevice device, PetscInt count, const GraftInt destinations[], PetscInt size,
                                                 GraftGrouping *grouping)
{
  GraftCsr row = {.rows = 1, .columns = size};

  PetscFunctionBegin;
  GraftCallDevice(device, sparse->compress, &(GraftCoordinates){.count = count, .columns = destinations}, &row, &grouping->groups);
  GraftFree(device, &row.starts);
  grouping->targets = row.indices;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline void GraftGroupsDestroy(GraftDevice device, GraftGroups *groups)
{
  GraftFree(device, &groups->starts);
  GraftFree(device, &groups->members);
  groups->count = 0;
}

static inline void GraftGroupingDestroy(GraftDevice device, GraftGrouping *grouping)
{
  GraftGroupsDestroy(device, &grouping->groups);
  GraftFree(device, &grouping->targets);
}
