/* The lifecycle of a distributed matrix, and its product with a vector. */
#include "mat/core/sparse.h"
#include "sys/agree.h"
#include "vec/vec.h"

static PetscErrorCode ListGhosts(PetscLayout layout, PetscInt count, const PetscInt columns[], GraftGhosts ghosts)
{
  PetscFunctionBegin;
  PetscCall(PetscMalloc1(count, &ghosts->columns));
  for (PetscInt k = 0; k < count; k++) {
    if (!GraftLayoutOwns(layout, columns[k])) ghosts->columns[ghosts->count++] = columns[k];
  }
  PetscCall(PetscSortRemoveDupsInt(&ghosts->count, ghosts->columns));
  if (ghosts->count < count) PetscCall(GraftResize((size_t)(ghosts->count + 1) * sizeof(PetscInt), &ghosts->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftGhostsCreate(GraftDevice device, PetscLayout layout, PetscInt count, const PetscInt columns[], GraftGhosts *result)
{
  GraftAutoGhosts ghosts = NULL;

  PetscFunctionBegin;
  PetscCall(PetscNew(&ghosts));
  ghosts->references = 1;
  GraftCallAgreed(layout->comm, ListGhosts(layout, count, columns, ghosts));
  PetscCall(GraftHaloCreate(device, layout, ghosts->count, ghosts->columns, &ghosts->halo));
  *result = GraftGhostsReference(ghosts);
  PetscFunctionReturn(PETSC_SUCCESS);
}

GraftGhosts GraftGhostsReference(GraftGhosts ghosts)
{
  if (ghosts) ghosts->references++;
  return ghosts;
}

void GraftGhostsDestroy(GraftGhosts *handle)
{
  GraftGhosts ghosts = *handle;

  *handle = NULL;
  if (!ghosts || --ghosts->references > 0) return;
  (void)GraftHaloDestroy(&ghosts->halo);
  (void)PetscFree(ghosts->columns);
  (void)PetscFree(ghosts);
}

PetscErrorCode GraftGhostsLocate(GraftGhosts ghosts, PetscInt count, const PetscInt columns[], PetscInt positions[])
{
  PetscFunctionBegin;
  for (PetscInt k = 0; k < count; k++) {
    PetscCall(PetscFindInt(columns[k], ghosts->count, ghosts->columns, &positions[k]));
    positions[k] = PetscMax(positions[k], -1);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftGhostsUnite(GraftSparse a, PetscInt count, const PetscInt columns[], GraftGhosts *united)
{
  GraftScopeBegin(scope, a->device, "GraftGhostsUnite");
  const PetscInt own = a->ghosts->count;
  PetscInt      *all;

  PetscFunctionBegin;
  GraftCallAgreed(a->comm, GraftScopeNewHost(&scope, (size_t)own + (size_t)count, &all));
  for (PetscInt k = 0; k < own + count; k++) all[k] = k < own ? a->ghosts->columns[k] : columns[k - own];
  PetscCall(GraftGhostsCreate(a->device, a->columns, own + count, all, united));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSparseOffDiagonalPiece(GraftScope *scope, GraftSparse a, GraftGhosts united, GraftPiece *piece)
{
  PetscInt *positions;

  PetscFunctionBegin;
  *piece = (GraftPiece){.block = a->blocks[GRAFT_OFF_DIAGONAL]};
  PetscCall(GraftScopeNewHost(scope, a->ghosts->count, &positions));
  PetscCall(GraftGhostsLocate(united, a->ghosts->count, a->ghosts->columns, positions));
  PetscCall(GraftScopeRead(scope, positions, a->ghosts->count, &piece->column_map));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSparseCreate(PetscLayout rows, PetscLayout columns, GraftBlock diagonal, GraftBlock off_diagonal, GraftGhosts ghosts,
                                 GraftSparse *a)
{
  PetscFunctionBegin;
  PetscCall(PetscNew(a));
  **a = (struct _n_GraftSparse){
      .device     = diagonal->device,
      .comm       = rows->comm,
      .parts      = off_diagonal ? 2 : 1,
      .blocks     = {GraftBlockReference(diagonal), GraftBlockReference(off_diagonal)},
      .ghosts     = GraftGhostsReference(ghosts),
      .references = 1,
  };
  PetscCall(PetscLayoutReference(rows, &(*a)->rows));
  PetscCall(PetscLayoutReference(columns, &(*a)->columns));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSparseDuplicate(GraftSparse a, PetscBool copy_values, GraftSparse *copy)
{
  GraftAutoBlock diagonal     = NULL;
  GraftAutoBlock off_diagonal = NULL;

  PetscFunctionBegin;
  PetscCall(GraftBlockDuplicate(a->blocks[GRAFT_DIAGONAL], copy_values, &diagonal));
  if (a->parts > 1) PetscCall(GraftBlockDuplicate(a->blocks[GRAFT_OFF_DIAGONAL], copy_values, &off_diagonal));
  PetscCall(GraftSparseCreate(a->rows, a->columns, diagonal, off_diagonal, a->ghosts, copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

GraftSparse GraftSparseReference(GraftSparse a)
{
  if (a) a->references++;
  return a;
}

void GraftSparseDestroy(GraftSparse *handle)
{
  GraftSparse a = *handle;

  *handle = NULL;
  if (!a || --a->references > 0) return;
  for (int part = 0; part < a->parts; part++) GraftBlockDestroy(&a->blocks[part]);
  GraftGhostsDestroy(&a->ghosts);
  (void)PetscLayoutDestroy(&a->rows);
  (void)PetscLayoutDestroy(&a->columns);
  (void)PetscFree(a);
}

void GraftSparseReplace(GraftSparse *handle, GraftSparse a)
{
  GraftSparse old = *handle;

  *handle = GraftSparseReference(a); /* first, as the two may be one */
  GraftSparseDestroy(&old);
}

PetscInt64 GraftSparseVersion(GraftSparse a)
{
  return PetscMax(a->blocks[0]->version, a->blocks[a->parts - 1]->version);
}

/* Numbers come from one counter, and a changed pattern has a newer block. */
PetscInt64 GraftSparsePattern(GraftSparse a)
{
  return PetscMax(a->blocks[0]->pattern, a->blocks[a->parts - 1]->pattern);
}

PetscErrorCode GraftSparseCountEntries(GraftSparse a, PetscInt64 *entries)
{
  PetscFunctionBegin;
  *entries = 0;
  for (int part = 0; part < a->parts; part++) *entries += a->blocks[part]->csr.entries;
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, entries, 1, MPIU_INT64, MPI_SUM, a->comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSparseFetchColumns(GraftSparse a, const PetscScalar x[], const PetscScalar *columns[2])
{
  PetscFunctionBegin;
  columns[GRAFT_DIAGONAL] = x;
  if (!a->ghosts) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftHaloFetchBegin(a->ghosts->halo, x));
  PetscCall(GraftHaloFetchEnd(a->ghosts->halo));
  columns[GRAFT_OFF_DIAGONAL] = a->ghosts->halo->ghosts.values;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSparseMakePlans(GraftSparse a)
{
  PetscFunctionBegin;
  for (int part = 0; part < a->parts && a->rows->n > 0; part++) {
    if (part == GRAFT_DIAGONAL || a->blocks[part]->csr.entries > 0) PetscCall(GraftBlockMakePlan(a->blocks[part]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Multiply(GraftSparse a, const PetscScalar x[], const PetscScalar y[], PetscScalar z[])
{
  PetscFunctionBegin;
  if (a->ghosts) PetscCall(GraftHaloFetchBegin(a->ghosts->halo, x));
  PetscCall(GraftBlockMultiply(a->blocks[GRAFT_DIAGONAL], x, y, z));
  if (!a->ghosts) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftHaloFetchEnd(a->ghosts->halo));
  PetscCall(GraftBlockMultiply(a->blocks[GRAFT_OFF_DIAGONAL], a->ghosts->halo->ghosts.values, z, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Stored transposes make this a sum by rows, whose order is fixed. */
static PetscErrorCode MultiplyTranspose(GraftSparse a, const PetscScalar x[], const PetscScalar y[], PetscScalar z[])
{
  GraftBlock transposes[2] = {NULL, NULL};

  PetscFunctionBegin;
  for (int part = 0; part < a->parts; part++) PetscCall(GraftBlockGetTranspose(a->blocks[part], &transposes[part]));
  if (a->ghosts) {
    PetscCall(GraftBlockMultiply(transposes[GRAFT_OFF_DIAGONAL], x, NULL, a->ghosts->halo->ghosts.values));
    PetscCall(GraftHaloReturnBegin(a->ghosts->halo));
  }
  PetscCall(GraftBlockMultiply(transposes[GRAFT_DIAGONAL], x, y, z));
  if (a->ghosts) PetscCall(GraftHaloReturnEnd(a->ghosts->halo, z));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSparseMultiplyArrays(GraftSparse a, bool transpose, const PetscScalar x[], const PetscScalar y[], PetscScalar z[])
{
  return transpose ? MultiplyTranspose(a, x, y, z) : Multiply(a, x, y, z);
}

PetscErrorCode GraftSparseMultiply(GraftSparse a, bool transpose, Vec x, Vec y, Vec z)
{
  GraftScopeBegin(scope, a->device, transpose ? "MatMultTranspose" : "MatMult");
  const PetscScalar *factor, *addend = NULL;
  PetscScalar       *result;

  PetscFunctionBegin;
  PetscCall(GraftVecRead(&scope, x, &factor));
  if (y && y != z) PetscCall(GraftVecRead(&scope, y, &addend));
  PetscCall(GraftVecOpen(&scope, z, y == z ? GRAFT_UPDATE : GRAFT_WRITE, &result));
  if (y == z) addend = result;
  PetscCall(GraftSparseMultiplyArrays(a, transpose, factor, addend, result));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}
