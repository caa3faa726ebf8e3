/* The exchange of entries between the ranks that own them and ranks that use them as ghosts.

   At most the packed entries cross to the host, so plain MPI is enough. Work queued between a Begin and its End overlaps the exchange. */
#pragma once

#include <petscis.h>
#include "sys/grouping.h"

/* One side of the exchange: entries starts[p] to starts[p + 1] - 1 belong to the traffic with ranks[p]. */
typedef struct {
  PetscInt     count;
  PetscMPIInt  peers, *ranks;
  PetscInt    *starts;
  PetscScalar *message, *values; /* the first is as message.h says, and the second on the device */
} GraftHaloSide;

typedef struct _n_GraftHalo *GraftHalo;
struct _n_GraftHalo {
  MPI_Comm      comm;
  PetscMPIInt   tag;
  GraftDevice   device;
  PetscInt      owned;
  GraftHaloSide ghosts;       /* the entries of other ranks that this one uses */
  GraftHaloSide shared;       /* this rank's entries that others use, once for each use, in the order of their ranks */
  GraftInt     *shared_index; /* on the device: which entries those are */
  GraftGrouping returning;    /* of shared_index, made when first needed */
  MPI_Request  *requests;
};

/* Collective. The ghosts are global indices, in the order of their owners. On failure the halo is left for its destructor. */
PetscErrorCode GraftHaloCreate(GraftDevice, PetscLayout, PetscInt count, const PetscInt ghosts[], GraftHalo *);
/* Collective. A halo in which each entry of another stands for a run of entries. Negative indices are not packed. To add what
   returns, set `owned`. */
PetscErrorCode GraftHaloCreateExpanded(GraftHalo, const PetscInt shared_lengths[], const PetscInt ghost_lengths[],
                                       const PetscInt shared_index[], GraftHalo *);
PetscErrorCode GraftHaloDestroy(GraftHalo *);

/* From the owners' device arrays to ghosts.values. */
PetscErrorCode GraftHaloFetchBegin(GraftHalo, const PetscScalar owned[]);
PetscErrorCode GraftHaloFetchEnd(GraftHalo);
/* From ghosts.values to shared.values, and, given `owned`, on into that by addition. */
PetscErrorCode GraftHaloReturnBegin(GraftHalo);
PetscErrorCode GraftHaloReturnEnd(GraftHalo, PetscScalar owned[]);
/* Local. Takes the memory that the first such addition would. */
PetscErrorCode GraftHaloPrepareReturn(GraftHalo);

/* The same movements for host arrays of integers, for set-up. */
PetscErrorCode GraftHaloFetchIntegers(GraftHalo, const PetscInt shared[], PetscInt ghosts[]);
PetscErrorCode GraftHaloReturnIntegers(GraftHalo, const PetscInt ghosts[], PetscInt shared[]);
