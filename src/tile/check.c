/* The checks of arguments that the operations on tiles share. */
#include "tile/tile.h"

PetscErrorCode GraftTileCheck(const char operation[], GraftTile tile, GraftAccess access, GraftTile model)
{
  PetscFunctionBegin;
  GraftCheckObject(tile, GRAFT_TILE_CLASSID);
  PetscCheck(tile->holds.on_host + tile->holds.on_device == 0 || (access == GRAFT_READ && !tile->holds.for_writing), PETSC_COMM_SELF,
             PETSC_ERR_ARG_WRONGSTATE, "%s: the array of a tile is held for %s; restore it first", operation,
             tile->holds.for_writing ? "writing" : "reading");
  PetscCheck(tile->device == model->device, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP, "%s: the tiles are on different devices, %s and %s",
             operation, model->device->name, tile->device->name);
  PetscCheck(tile->type == model->type, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP, "%s: the tiles have different scalar types, %s and %s",
             operation, GraftScalarTypeName(model->type), GraftScalarTypeName(tile->type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftTileCheckOperands(const char operation[], GraftTile x, GraftTile y)
{
  PetscFunctionBegin;
  PetscCall(GraftTileCheck(operation, x, GRAFT_READ, x));
  if (!y) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftTileCheck(operation, y, GRAFT_READ, x));
  PetscCheck(GraftShapesMatch(&x->shape, &y->shape), PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ, "%s: the %s of %s and %s differ", operation,
             GraftShapesDifference(&x->shape, &y->shape), GraftShapeSpell(&x->shape).text, GraftShapeSpell(&y->shape).text);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftTileCheckMode(GraftTileMode mode)
{
  PetscFunctionBegin;
  PetscCheck((unsigned)mode <= GRAFT_TILE_ACCUMULATE, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "%d is not a GraftTileMode", (int)mode);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftTileCheckResult(const char operation[], GraftTile w, GraftTile model, const GraftShape *shape)
{
  PetscFunctionBegin;
  PetscCall(GraftTileCheck(operation, w, GRAFT_WRITE, model));
  PetscCheck(GraftShapesMatch(shape, &w->shape), PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ, "%s: the %s of the result %s and its tile %s differ",
             operation, GraftShapesDifference(shape, &w->shape), GraftShapeSpell(shape).text, GraftShapeSpell(&w->shape).text);
  PetscFunctionReturn(PETSC_SUCCESS);
}
