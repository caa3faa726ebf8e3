/* Gauge configurations in the files of other lattice codes. */
#pragma once

#include <graftgauge.h>

/* The name of a format, in any case. */
typedef const char *GraftGaugeFormat;
#define GRAFTHIREP   "hirep"
#define GRAFTNERSC   "nersc"
#define GRAFTILDG    "ildg"
#define GRAFTMILC    "milc"
#define GRAFTOPENQCD "openqcd"

/* Bits that say what loading a file verifies. */
enum { GRAFT_VERIFY_CHECKSUM = 1, GRAFT_VERIFY_PLAQUETTE = 2, GRAFT_VERIFY_LINK_TRACE = 4, GRAFT_VERIFY_UNITARITY = 8 };

/* Bits that ask for a smaller file: one in single precision, and one without the last row of each link. */
enum { GRAFT_SAVE_SINGLE = 1, GRAFT_SAVE_TWO_ROWS = 2 };

GRAFT_EXTERN PetscErrorCode GraftGaugeGetFormats(PetscInt *count, const GraftGaugeFormat *[]);
GRAFT_EXTERN PetscErrorCode GraftGaugeQuery(MPI_Comm, const char path[], const PetscInt given_extents[], GraftGaugeFormat *,
                                            PetscInt *colors, PetscInt extents[], GraftPrecision *, unsigned *verified);
GRAFT_EXTERN PetscErrorCode GraftGaugeLoad(MPI_Comm, const char path[], const PetscInt given_extents[], GraftPrecision, GraftField *links);
GRAFT_EXTERN PetscErrorCode GraftGaugeLoadInto(GraftField links, const char path[]);
GRAFT_EXTERN PetscErrorCode GraftGaugeSave(GraftField links, const char path[], GraftGaugeFormat, unsigned options);
