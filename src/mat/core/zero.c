/* Zeroing rows and columns, for Dirichlet conditions. */
#include "mat/core/sparse.h"
#include "sys/agree.h"
#include "sys/cleanup.h"
#include "vec/vec.h"

/* This rank's rows that any rank has named. */
typedef struct {
  GraftDevice     device;
  PetscInt        count, *list; /* ascending */
  const GraftInt *list_on_device;
  PetscScalar    *mask; /* on the device: one in those rows, zero elsewhere */
} Selection;

GRAFT_DEFINE_AUTO(GraftRoute, GraftRouteDestroy)

static PetscErrorCode ListOwnRows(GraftScope *scope, GraftSparse a, PetscInt count, const PetscInt rows[], Selection *selection)
{
  GraftAuto(GraftRoute) route = {0};

  PetscFunctionBegin;
  PetscCall(GraftRouteCreate(a->device, a->rows, count, rows, PETSC_FALSE, "row", &route));
  const PetscInt arrivals = GraftRouteArrivals(&route);

  PetscCall(GraftRouteLocalize(scope, &route, a->rows, rows, &selection->list));
  for (PetscInt k = 0; k < arrivals; k++) {
    if (selection->list[k] >= 0) selection->list[selection->count++] = selection->list[k];
  }
  PetscCall(PetscSortRemoveDupsInt(&selection->count, selection->list));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckArguments(GraftSparse a, PetscInt count, const PetscInt rows[], Vec x, Vec b)
{
  PetscFunctionBegin;
  PetscCheck(!x || !b || (x->map->n == a->columns->n && b->map->n == a->rows->n), PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The vectors have %" PetscInt_FMT " and %" PetscInt_FMT " local entries, but the matrix has %" PetscInt_FMT " local rows",
             x->map->n, b->map->n, a->rows->n);
  for (PetscInt k = 0; k < count; k++) {
    PetscCheck(rows[k] >= 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "Row %" PetscInt_FMT " is out of range", rows[k]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateMask(GraftScope *scope, GraftSparse a, Selection *selection)
{
  PetscScalar *ones;

  PetscFunctionBegin;
  PetscCall(GraftScopeRead(scope, selection->list, selection->count, &selection->list_on_device));
  PetscCall(GraftScopeNew(scope, selection->count, &ones));
  PetscCall(GraftScopeNew(scope, a->rows->n, &selection->mask));
  PetscCall(GraftDeviceFill(a->device, ones, selection->count, 1));
  PetscCall(GraftDeviceFill(a->device, selection->mask, a->rows->n, 0));
  GraftCallDevice(a->device, index->scatter, selection->count, selection->list_on_device, false, ones, selection->mask);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* to[r] = a from[r] in the selected rows. */
static PetscErrorCode CopySelected(const Selection *selection, PetscScalar a, Vec from, Vec to)
{
  GraftScopeBegin(scope, selection->device, "MatZeroRows");
  const PetscScalar *source;
  PetscScalar       *target, *packed;

  PetscFunctionBegin;
  PetscCall(GraftScopeNew(&scope, selection->count, &packed));
  PetscCall(GraftVecRead(&scope, from, &source));
  PetscCall(GraftVecUpdate(&scope, to, &target));
  GraftCallDevice(scope.device, index->gather, selection->count, selection->list_on_device, source, packed);
  GraftCallDevice(scope.device, vector->map, GRAFT_MAP_SCALE, (size_t)selection->count, &(GraftMapOperands){.a = a, .x = packed}, packed);
  GraftCallDevice(scope.device, index->scatter, selection->count, selection->list_on_device, false, packed, target);
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PrepareToMove(GraftScope *scope, GraftSparse a, const Selection *selection, Vec x, Vec knowns, Vec b,
                                    PetscScalar *arrays[2])
{
  PetscFunctionBegin;
  PetscCall(CopySelected(selection, -1, x, knowns));
  PetscCall(GraftVecRead(scope, knowns, &arrays[0]));
  PetscCall(GraftVecUpdate(scope, b, &arrays[1]));
  PetscCall(GraftSparseMakePlans(a));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* b -= A x, counting only the selected entries of x. */
static PetscErrorCode MoveKnownsToRight(GraftSparse a, const Selection *selection, Vec x, Vec b)
{
  GraftAutoVec knowns = NULL;
  GraftScopeBegin(scope, a->device, "MatZeroRowsColumns");
  PetscScalar *arrays[2] = {NULL, NULL};

  PetscFunctionBegin;
  PetscCall(GraftVecCreate(a->columns, a->device, PETSC_TRUE, &knowns));
  GraftCallAgreed(a->comm, PrepareToMove(&scope, a, selection, x, knowns, b, arrays));
  PetscCall(GraftSparseMultiplyArrays(a, false, arrays[0], arrays[1], arrays[1]));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Clear(GraftSparse a, const Selection *selection, bool columns_too)
{
  const PetscScalar *column_masks[2] = {NULL, NULL};

  PetscFunctionBegin;
  if (columns_too) PetscCall(GraftSparseFetchColumns(a, selection->mask, column_masks));
  for (int part = 0; part < a->parts; part++) {
    GraftCallDevice(a->device, sparse->clear, &a->blocks[part]->csr, selection->mask, column_masks[part]);
    GraftBlockTouch(a->blocks[part]);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WithoutRows(GraftScope *scope, GraftBlock block, const Selection *selection, GraftBlock *rest)
{
  GraftPiece  piece = {.block = block};
  GraftGroups groups;
  PetscInt   *row_map;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(scope, block->csr.rows, &row_map));
  for (PetscInt row = 0; row < block->csr.rows; row++) row_map[row] = row;
  for (PetscInt k = 0; k < selection->count; k++) row_map[selection->list[k]] = -1;
  PetscCall(GraftScopeRead(scope, row_map, block->csr.rows, &piece.row_map));
  PetscCall(GraftBlockMerge(block->csr.rows, block->csr.columns, piece, (GraftPiece){0}, rest, &groups));
  PetscCall(GraftScopeAdoptGroups(scope, &groups));
  PetscCall(GraftBlockGather(*rest, groups.members, block->csr.values));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Remove(GraftScope *scope, GraftSparse *handle, const Selection *selection)
{
  GraftSparse     a            = *handle;
  GraftAutoBlock  diagonal     = NULL;
  GraftAutoBlock  off_diagonal = NULL;
  GraftAutoSparse rest         = NULL;

  PetscFunctionBegin;
  GraftCallAgreed(a->comm, WithoutRows(scope, a->blocks[GRAFT_DIAGONAL], selection, &diagonal));
  if (a->ghosts) GraftCallAgreed(a->comm, WithoutRows(scope, a->blocks[GRAFT_OFF_DIAGONAL], selection, &off_diagonal));
  PetscCall(GraftSparseCreate(a->rows, a->columns, diagonal, off_diagonal, a->ghosts, &rest));
  GraftSparseReplace(handle, rest);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftSparseZeroRows(GraftSparse *handle, GraftZeroing zeroing, PetscInt count, const PetscInt rows[], PetscScalar diagonal,
                                   Vec x, Vec b)
{
  GraftSparse a = *handle;
  GraftScopeBegin(scope, a->device, "MatZeroRows");
  Selection selection = {.device = a->device};

  PetscFunctionBegin;
  GraftCallAgreed(a->comm, CheckArguments(a, count, rows, x, b));
  PetscCall(ListOwnRows(&scope, a, count, rows, &selection));
  GraftCallAgreed(a->comm, CreateMask(&scope, a, &selection));
  if (x && b && zeroing == GRAFT_ZERO_ROWS_AND_COLUMNS) PetscCall(MoveKnownsToRight(a, &selection, x, b));
  /* Nothing is allocated between moving the knowns and clearing their columns, so a second try does not move them again. */
  if (zeroing == GRAFT_REMOVE_ROWS) PetscCall(Remove(&scope, handle, &selection));
  else PetscCall(Clear(a, &selection, zeroing == GRAFT_ZERO_ROWS_AND_COLUMNS));
  if (x && b) GraftCallAgreed((*handle)->comm, CopySelected(&selection, diagonal, x, b));
  if (diagonal != 0) PetscCall(GraftSparseAddToDiagonal(handle, selection.count, selection.list, diagonal));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}
