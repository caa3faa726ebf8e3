/* Checks and logging for gauge fields. */
#include "lattice/gauge/links.h"

GraftGaugeEvents graft_gauge_events;

PetscErrorCode GraftGaugeRegisterEvents(void)
{
  PetscFunctionBegin;
  PetscCall(PetscLogEventRegister("GraftGaugeSet", GRAFT_FIELD_CLASSID, &graft_gauge_events.set));
  PetscCall(PetscLogEventRegister("GraftGaugeTransf", GRAFT_FIELD_CLASSID, &graft_gauge_events.transform));
  PetscCall(PetscLogEventRegister("GraftGaugeMean", GRAFT_FIELD_CLASSID, &graft_gauge_events.average));
  PetscCall(PetscLogEventRegister("GraftPolyakov", GRAFT_FIELD_CLASSID, &graft_gauge_events.polyakov));
  PetscCall(PetscLogEventRegister("GraftLeaves", GRAFT_FIELD_CLASSID, &graft_gauge_events.leaves));
  PetscCall(PetscLogEventRegister("GraftRepresent", GRAFT_FIELD_CLASSID, &graft_gauge_events.represent));
  PetscCall(PetscLogEventRegister("GraftFermiForce", GRAFT_FIELD_CLASSID, &graft_gauge_events.fermion_force));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftLinksGetShape(GraftField links, const GraftFieldShape **shape)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(links, GRAFT_ALL, shape));
  PetscCheck(GraftKindIsLinks((*shape)->kind), PetscObjectComm((PetscObject)links), PETSC_ERR_ARG_WRONG,
             "The field must hold gauge links or fermion links");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftLogProducts(const GraftFieldShape *shape, PetscLogDouble products)
{
  PetscFunctionBegin;
  PetscCall(PetscLogFlops(8 * products * shape->arrays.length * shape->arrays.columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}
