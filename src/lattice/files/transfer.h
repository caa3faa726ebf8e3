/* Moves a rank's links between a file and a field on the cpu device, by MPI-IO, through a buffer of fixed size. */
#pragma once

#include "field/field.h"
#include "lattice/files/format.h"

#define GRAFT_LINK_FORMAT "the link in direction %c at (%d, %d, %d, %d)"
#define GraftNameLink(box, site, mu) \
  GraftDirectionName(mu), (box)->origin[0] + (site).x[0], (box)->origin[1] + (site).x[1], (box)->origin[2] + (site).x[2], \
      (box)->origin[3] + (site).x[3]

/* What a transfer has learnt of the links. */
typedef struct {
  uint32_t checksum[2];
  bool     needs_double; /* some stored real is not a float */
  char     fault[128];   /* on this rank, the first link read that is not finite, or that should be unitary and is not */
} GraftTransferResult;

/* Collective. GRAFT_WRITE overwrites the field from the file, and GRAFT_READ writes it to a file that exists. Errors name the label. */
PetscErrorCode GraftGaugeTransfer(GraftField links, GraftAccess, const char path[], const char label[], const GraftGaugeHeader *,
                                  GraftTransferResult *);

/* Collective. A new field of links on the cpu device. */
PetscErrorCode GraftGaugeCreateOnHost(GraftLattice, int colors, GraftPrecision, GraftField *);
/* Fails unless the argument is a gauge field on all sites. */
PetscErrorCode GraftGaugeGetShape(GraftField links, const GraftFieldShape **);
