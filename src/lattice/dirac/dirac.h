/* The inside of a Dirac operator. */
#pragma once

#include <graftdirac.h>
#include "field/field.h"
#include "impls/lattice/dirac_ops.h"
#include "sys/class.h"

/* What the operator keeps for spinors of one precision. Each part is made when first needed. */
typedef struct {
  GraftField    links; /* the user's own, unless they had to be converted */
  GraftLinkForm form;
  GraftExchange link_exchange, spinor_exchange;
  void         *link_halo[2];
  GraftField    clover, factors[2];
  GraftField    work;
} GraftDiracTerms;

struct _p_GraftDirac {
  PETSCHEADER(int);
  GraftField    links;
  PetscReal     mass, csw;
  GraftBoundary boundaries[GRAFT_DIRECTIONS];
  PetscInt      link_reals;

  GraftDevice     device;  /* of the links when the terms were made, */
  PetscInt64      version; /* and their version */
  GraftDiracTerms in_single, in_double;
};

extern PetscClassId  graft_dirac_class;
extern PetscLogEvent graft_dirac_setup_event, graft_dirac_apply_event;

/* terms.c */
PetscErrorCode GraftDiracGetShape(GraftDirac, const GraftFieldShape **of_links);
/* Collective. The terms, up to date with the links; and then the factors of one parity, or NULL without a clover term. */
PetscErrorCode GraftDiracGetTerms(GraftDirac, GraftPrecision, GraftDiracTerms **);
PetscErrorCode GraftDiracGetFactors(GraftDirac, GraftPrecision, GraftSubset parity, GraftField *);

/* Each forgets what those before it do, and more. */
typedef enum { GRAFT_FORGET_FACTORS, GRAFT_FORGET_CLOVER, GRAFT_FORGET_LINKS, GRAFT_FORGET_ALL } GraftForgetting;

PetscErrorCode GraftDiracForget(GraftDirac, GraftForgetting);

/* apply.c */
PetscErrorCode GraftDiracCheckForm(GraftDirac, GraftDiracForm, GraftSubset);
PetscErrorCode GraftDiracCheckSpinor(const GraftFieldShape *links, GraftField, GraftSubset, GraftPrecision *);
/* Collective. GraftDiracApply() on the arrays of two spinors. */
PetscErrorCode GraftDiracApplyArrays(GraftDirac, GraftScope *, GraftDiracForm, GraftSubset, const GraftFieldArrays *x,
                                     const GraftFieldArrays *y);
/* Collective. From x on one parity, fills in the other so that D x, or D^+ x, vanishes there. */
PetscErrorCode GraftDiracExtend(GraftDirac, GraftDiracForm, GraftSubset parity, GraftField x);

/* A spinor without pointers. */
static inline GraftFieldArrays GraftSpinorShape(const GraftFieldShape *links, GraftPrecision precision)
{
  const int n = links->arrays.columns, *sites = links->arrays.sites;

  return (GraftFieldArrays){
      .sites = {sites[0], sites[1]}, .elements = 1, .length = GRAFT_SPINS * n, .columns = n, .is_complex = true, .precision = precision};
}
