/* What the files of this folder share. */
#pragma once

#include "impls/lattice/gauge_ops.h"
#include "lattice/gauge.h"
#include "sys/agree.h"
#include "sys/check.h"

typedef struct {
  PetscLogEvent set, transform, average, polyakov, leaves, represent, fermion_force;
} GraftGaugeEvents;

extern GraftGaugeEvents graft_gauge_events;

static inline bool GraftKindIsLinks(GraftFieldKind kind)
{
  return kind == GRAFT_FIELD_GAUGE || kind == GRAFT_FIELD_FERMION_LINKS || kind == GRAFT_FIELD_REAL_FERMION_LINKS;
}

/* Counts some products of complex matrices, as large as the field's. */
PetscErrorCode GraftLogProducts(const GraftFieldShape *, PetscLogDouble products);

/* Local. The sum of real terms on the scope's device. */
PetscErrorCode GraftSumTerms(const GraftScope *, size_t count, const PetscScalar terms[], PetscReal *sum);
/* Collective. The same for a term at each site, with bits that do not depend on how the lattice is split. It overwrites the terms. */
PetscErrorCode GraftSumOverSites(GraftScope *, GraftLattice, PetscScalar terms[], PetscReal *sum);
