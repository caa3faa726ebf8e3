/* A matrix from compressed rows on the host that are in order already, and so need no sorting. */
#include "mat/core/sparse.h"
#include "sys/agree.h"

bool GraftRowsAreInOrder(const GraftCsr *host)
{
  bool in_order = host->starts && host->starts[0] == 0;

  for (PetscInt row = 0; in_order && row < host->rows; row++) {
    const PetscInt first = host->starts[row], end = host->starts[row + 1];

    if (end == first) continue;
    in_order = end > first && host->indices && host->indices[first] >= 0 && host->indices[end - 1] < host->columns;
    for (PetscInt e = first + 1; in_order && e < end; e++) in_order = host->indices[e - 1] < host->indices[e];
  }
  return in_order;
}

static int PartOf(PetscLayout columns, PetscInt column)
{
  return GraftLayoutOwns(columns, column) ? GRAFT_DIAGONAL : GRAFT_OFF_DIAGONAL;
}

/* The off-diagonal block keeps its global columns. */
static PetscErrorCode Split(GraftScope *scope, const GraftCsr *all, PetscLayout columns, GraftCsr parts[2])
{
  PetscInt counts[2] = {0, 0};

  PetscFunctionBegin;
  for (PetscInt e = 0; e < all->entries; e++) counts[PartOf(columns, all->indices[e])]++;
  for (int part = 0; part < 2; part++) {
    parts[part] = (GraftCsr){.rows = all->rows, .columns = columns->n};
    PetscCall(GraftScopeNewHost(scope, (size_t)all->rows + 1, &parts[part].starts));
    PetscCall(GraftScopeNewHost(scope, counts[part], &parts[part].indices));
    if (all->values) PetscCall(GraftScopeNewHost(scope, counts[part], &parts[part].values));
    parts[part].starts[0] = 0;
  }
  for (PetscInt row = 0; row < all->rows; row++) {
    for (PetscInt e = all->starts[row]; e < all->starts[row + 1]; e++) {
      const int part = PartOf(columns, all->indices[e]);
      GraftCsr *to   = &parts[part];

      if (all->values) to->values[to->entries] = all->values[e];
      to->indices[to->entries++] = all->indices[e] - (part == GRAFT_DIAGONAL ? columns->rstart : 0);
    }
    for (int part = 0; part < 2; part++) parts[part].starts[row + 1] = parts[part].entries;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSparseCreateFromRows(GraftDevice device, PetscLayout rows, PetscLayout columns, const GraftCsr *host, GraftSparse *a)
{
  GraftScopeBegin(scope, device, "MatSetPreallocationCSR");
  GraftAutoBlock  diagonal     = NULL;
  GraftAutoBlock  off_diagonal = NULL;
  GraftAutoGhosts ghosts       = NULL;
  GraftCsr        parts[2] = {*host}, *outside = &parts[GRAFT_OFF_DIAGONAL];

  PetscFunctionBegin;
  if (rows->size > 1) {
    GraftCallAgreed(rows->comm, Split(&scope, host, columns, parts));
    PetscCall(GraftGhostsCreate(device, columns, outside->entries, outside->indices, &ghosts));
    PetscCall(GraftGhostsLocate(ghosts, outside->entries, outside->indices, outside->indices));
    outside->columns = ghosts->count;
    GraftCallAgreed(rows->comm, GraftBlockCreateFromHost(device, outside, PETSC_FALSE, &off_diagonal));
  }
  GraftCallAgreed(rows->comm, GraftBlockCreateFromHost(device, &parts[GRAFT_DIAGONAL], PETSC_FALSE, &diagonal));
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(GraftSparseCreate(rows, columns, diagonal, off_diagonal, ghosts, a));
  PetscFunctionReturn(PETSC_SUCCESS);
}
