/* The inside of a field. */
#pragma once

#include "field/lattice.h"
#include "impls/lattice/field_ops.h"

/* Of a site. Offsets within a block of sites then fit an int. */
enum { GRAFT_MAX_SITE_REALS = 1 << 24 };

typedef enum { GRAFT_HALO_IDLE, GRAFT_HALO_KEPT, GRAFT_HALO_MOVING } GraftHaloState;

struct _p_GraftField {
  PETSCHEADER(GraftFieldMethods);
  void           *context; /* of an outside type */
  GraftFieldShape shape;
  GraftBuffer     buffer;           /* there once the field is set up */
  PetscInt        readers, writers; /* arrays that the user has got */
  GraftExchange   exchange;
  GraftHaloState  halo_state;   /* between GraftFieldHaloBegin() and GraftFieldHaloEnd(), whether sites are on their way */
  PetscInt64      halo_version; /* of the values that were sent last */
  Vec             vectors[GRAFT_ALL + 1];
  PetscInt        vector_loans[GRAFT_ALL + 1];
};

typedef struct {
  PetscLogEvent set_up, import, export, copy, shift, set_random, map, reduce;
} GraftFieldEvents;

extern GraftFieldEvents graft_field_events;

/* For options and messages. The lists are in the form that PetscOptionsEnum() takes. */
extern const char *const graft_field_kinds[], *const graft_subsets[];

static inline bool GraftSubsetHolds(GraftSubset whole, GraftSubset part)
{
  return whole == GRAFT_ALL || whole == part;
}

static inline size_t GraftSiteBytes(const GraftFieldArrays *arrays)
{
  return (size_t)GraftSiteReals(arrays) * arrays->precision;
}

/* Host arrays cross to a device in pieces of about this size. */
enum { GRAFT_STAGING_BYTES = 32 << 20 };

PetscErrorCode GraftFieldCheckSetUp(GraftField);
PetscErrorCode GraftFieldCheckHolds(GraftField, GraftSubset);
/* Sets the elements of shape.arrays from the kind and the colours. */
void GraftFieldFindElements(GraftFieldShape *);
/* As GraftFieldCheckMatch(), but devices and precisions may differ. */
PetscErrorCode GraftFieldCheckAlike(GraftField x, GraftField y, GraftSubset);
/* Collective. Puts the values, if there are any yet, on a device. If that fails they stay where they were. */
PetscErrorCode GraftFieldMove(GraftField, GraftDevice);
/* Ends an outside type, which leaves that of the device. */
PetscErrorCode GraftFieldDropImplementation(GraftField);
PetscErrorCode GraftFieldDropVector(GraftField, GraftSubset);

/* An exchange that has room for some parities only. */
PetscErrorCode GraftExchangeCreateOnSubset(GraftLattice, GraftDevice, const GraftFieldArrays *shape, GraftReach, GraftSubset,
                                           GraftExchange *);
void           GraftExchangePoint(GraftExchange, GraftFieldArrays *);
