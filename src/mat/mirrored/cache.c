/* Keeps the device copy of a mirrored matrix equal to the host's, moving only values when the pattern has not changed. */
#include "mat/mirrored/mirror.h"
#include "sys/agree.h"
#include "sys/context.h"

static const char mirror_key[] = "GraftMirror";

static PetscErrorCode MirrorDestroy(GraftContainerArgument argument)
{
  GraftMirror *mirror = GraftContainerContext(argument);

  GraftSparseDestroy(&mirror->sparse);
  return PetscFree(mirror);
}

PetscErrorCode GraftMirrorGet(Mat A, GraftMirror **mirror)
{
  PetscFunctionBegin;
  PetscCall(GraftQueryContext((PetscObject)A, mirror_key, mirror));
  if (*mirror) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscNew(mirror));
  PetscCall(GraftComposeContext((PetscObject)A, mirror_key, *mirror, MirrorDestroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorDiscard(Mat A)
{
  return PetscObjectCompose((PetscObject)A, mirror_key, NULL);
}

static GraftDeviceType DeviceOfTypeName(MatType type)
{
  if (strstr(type, "cusparse")) return GRAFTCUDA;
  return strstr(type, "hipsparse") ? GRAFTHIP : NULL;
}

/* The state of a matrix that goes to a device, with that device chosen; NULL for one that stays on the host. */
static PetscErrorCode GetIfOnDevice(Mat A, GraftMirror **result)
{
  const bool   is_named = GraftMirrorIsNamed(A);
  PetscBool    wanted   = (PetscBool)is_named;
  GraftMirror *mirror;

  PetscFunctionBegin;
  *result = NULL;
  if (!wanted) PetscCall(GraftIsLargeEnough(A->rmap->comm, A->rmap->N, &wanted));
  if (!wanted) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftMirrorGet(A, &mirror));
  if (mirror->stays_on_host && !is_named) PetscFunctionReturn(PETSC_SUCCESS);
  if (!mirror->device) PetscCall(GraftDeviceGet(DeviceOfTypeName(((PetscObject)A)->type_name), &mirror->device));
  *result = mirror;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorGetDevice(Mat A, GraftDevice *device)
{
  GraftMirror *mirror;

  PetscFunctionBegin;
  *device = NULL;
  PetscCall(GetIfOnDevice(A, &mirror));
  if (mirror) *device = mirror->device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorSetDevice(Mat A, GraftDevice device)
{
  GraftMirror *mirror;

  PetscFunctionBegin;
  PetscCall(GraftMirrorGet(A, &mirror));
  if (mirror->device != device) GraftSparseDestroy(&mirror->sparse);
  mirror->device = device;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorPlaceBlocks(Mat A)
{
  GraftAIJParts parts;
  GraftMirror  *mirror;
  PetscBool     large;

  PetscFunctionBegin;
  if (!graft_settings.takeover || A->rmap->size == 1) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftIsLargeEnough(A->rmap->comm, A->rmap->N, &large));
  PetscCall(GraftAIJGetParts(A, &parts));
  for (int part = 0; part < parts.parts; part++) {
    PetscCall(GraftMirrorGet(parts.blocks[part], &mirror));
    mirror->stays_on_host = (PetscBool)(!large || part == GRAFT_OFF_DIAGONAL);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static GraftStamp StampOf(Mat block)
{
  return (GraftStamp){((PetscObject)block)->id, ((PetscObject)block)->state, block->nonzerostate, block->cmap->n};
}

static PetscErrorCode Restamp(Mat A, GraftMirror *mirror)
{
  GraftAIJParts parts;

  PetscFunctionBegin;
  PetscCall(GraftAIJGetParts(A, &parts));
  for (int part = 0; part < parts.parts; part++) mirror->stamps[part] = StampOf(parts.blocks[part]);
  mirror->owner   = A;
  mirror->state   = ((PetscObject)A)->state;
  mirror->version = GraftSparseVersion(mirror->sparse);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* All ranks answer alike, because PETSc changes the state of a matrix only in collective calls. */
static bool WasTouchedAsAWhole(Mat A, const GraftMirror *mirror)
{
  return !mirror->sparse || mirror->owner != A || mirror->state != ((PetscObject)A)->state;
}

static bool WasTouchedInABlock(const GraftAIJParts *parts, const GraftMirror *mirror)
{
  for (int part = 0; part < parts->parts; part++) {
    const GraftStamp now = StampOf(parts->blocks[part]);

    if (now.id != mirror->stamps[part].id || now.state != mirror->stamps[part].state) return true;
  }
  return false;
}

/* A cache that came from the device may list ghosts without entries, which the host's list lacks. */
static bool HasAllGhosts(GraftGhosts cached, PetscInt count, const PetscInt ghosts[])
{
  PetscInt found = 0;

  for (PetscInt k = 0; k < cached->count && found < count; k++) found += cached->columns[k] == ghosts[found];
  return found == count;
}

static PetscErrorCode HasNewPattern(const GraftAIJParts *parts, const GraftMirror *mirror, bool *changed)
{
  PetscFunctionBegin;
  *changed = !mirror->sparse;
  for (int part = 0; part < parts->parts && !*changed; part++) {
    const GraftStamp now = StampOf(parts->blocks[part]), then = mirror->stamps[part];
    GraftBlock       cached = mirror->sparse->blocks[part];
    GraftCsr         host;

    PetscCall(GraftAIJGetCsr(parts, part, &host));
    *changed = now.id != then.id || now.nonzero_state != then.nonzero_state || now.columns != then.columns;
    *changed = *changed || host.entries != cached->csr.entries;
    if (cached->borrowed) *changed = *changed || host.starts != cached->csr.starts || host.indices != cached->csr.indices;
    if (part == GRAFT_OFF_DIAGONAL) *changed = *changed || !HasAllGhosts(mirror->sparse->ghosts, now.columns, parts->ghosts);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Refresh(Mat A, const GraftAIJParts *parts, GraftMirror *mirror)
{
  const bool collective = parts->parts == 1 || WasTouchedAsAWhole(A, mirror);
  bool       new_pattern;

  PetscFunctionBegin;
  PetscCall(HasNewPattern(parts, mirror, &new_pattern));
  PetscCheck(collective || !new_pattern, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The pattern of a block of a parallel matrix has changed: assemble the whole matrix before using it");
  if (collective && parts->parts > 1) PetscCall(GraftOnAnyRank(A->rmap->comm, new_pattern, &new_pattern));
  if (new_pattern) {
    GraftSparseDestroy(&mirror->sparse);
    PetscCall(GraftAIJUpload(A, mirror->device, (PetscBool)!mirror->must_own, &mirror->sparse));
  }
  for (int part = 0; part < parts->parts && !new_pattern; part++) {
    GraftCsr host;

    PetscCall(GraftAIJGetCsr(parts, part, &host));
    PetscCall(GraftBlockUploadValues(mirror->sparse->blocks[part], host.values));
  }
  PetscCall(Restamp(A, mirror));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CompareArray(GraftScope *scope, const void *on_device, const void *on_host, size_t bytes, const char what[])
{
  char *copy;

  PetscFunctionBegin;
  if (!on_host || bytes == 0) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftScopeNewHost(scope, bytes, &copy));
  GraftCallDevice(scope->device, runtime->download, copy, on_device, bytes);
  PetscCheck(memcmp(copy, on_host, bytes) == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_WRONGSTATE,
             "The %s of a matrix changed without PETSc being told: call PetscObjectStateIncrease() after writing to its arrays", what);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Compare(const GraftAIJParts *parts, GraftSparse sparse)
{
  GraftScopeBegin(scope, sparse->device, "-graft_check_mirror");

  PetscFunctionBegin;
  for (int part = 0; part < parts->parts; part++) {
    const GraftCsr *cached  = &sparse->blocks[part]->csr;
    const size_t    entries = (size_t)cached->entries;
    GraftCsr        host;

    PetscCall(GraftAIJGetCsr(parts, part, &host));
    PetscCall(CompareArray(&scope, cached->starts, host.starts, ((size_t)host.rows + 1) * sizeof(GraftInt), "rows"));
    if (host.columns == cached->columns)
      PetscCall(CompareArray(&scope, cached->indices, host.indices, entries * sizeof(GraftInt), "columns"));
    PetscCall(CompareArray(&scope, cached->values, host.values, entries * sizeof(GraftScalar), "values"));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorUpdate(Mat A, GraftMirror *mirror)
{
  GraftAIJParts parts;

  PetscFunctionBegin;
  PetscCall(GraftAIJGetParts(A, &parts));
  if (WasTouchedAsAWhole(A, mirror) || WasTouchedInABlock(&parts, mirror)) PetscCall(Refresh(A, &parts, mirror));
  if (graft_settings.check_mirror && mirror->version == GraftSparseVersion(mirror->sparse)) PetscCall(Compare(&parts, mirror->sparse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorGetSparse(Mat A, GraftSparse *sparse)
{
  GraftMirror *mirror;

  PetscFunctionBegin;
  *sparse = NULL;
  PetscCall(GetIfOnDevice(A, &mirror));
  if (!mirror) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftMirrorUpdate(A, mirror));
  *sparse = mirror->sparse;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorHasPatternOf(Mat A, GraftSparse sparse, bool *has_pattern)
{
  GraftMirror  *mirror;
  GraftAIJParts parts;
  bool          differs = true;

  PetscFunctionBegin;
  PetscCall(GraftMirrorGet(A, &mirror));
  if (A->assembled && mirror->sparse == sparse) {
    PetscCall(GraftAIJGetParts(A, &parts));
    PetscCall(HasNewPattern(&parts, mirror, &differs));
  }
  PetscCall(GraftOnAnyRank(A->rmap->comm, differs, &differs));
  *has_pattern = !differs;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorExpectStateIncrease(Mat A)
{
  GraftMirror *mirror;

  PetscFunctionBegin;
  PetscCall(GraftMirrorGet(A, &mirror));
  mirror->state++;
  if (!GraftHasMPIType(A)) mirror->stamps[GRAFT_DIAGONAL].state++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorPeek(Mat A, GraftSparse *sparse)
{
  GraftMirror  *mirror;
  GraftAIJParts parts;

  PetscFunctionBegin;
  *sparse = NULL;
  PetscCall(GraftQueryContext((PetscObject)A, mirror_key, &mirror));
  if (!mirror || WasTouchedAsAWhole(A, mirror)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftAIJGetParts(A, &parts));
  if (!WasTouchedInABlock(&parts, mirror)) *sparse = mirror->sparse;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorSetSparse(Mat A, GraftSparse sparse)
{
  GraftMirror *mirror;

  PetscFunctionBegin;
  PetscCall(GraftMirrorGet(A, &mirror));
  GraftSparseReplace(&mirror->sparse, sparse);
  mirror->device = sparse->device;
  PetscCall(Restamp(A, mirror));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorNoteDeviceChange(Mat A)
{
  GraftMirror *mirror;

  PetscFunctionBegin;
  PetscCall(GraftMirrorGet(A, &mirror));
  const PetscInt64 version = mirror->version;

  PetscCall(PetscObjectStateIncrease((PetscObject)A));
  PetscCall(Restamp(A, mirror));
  mirror->version = version;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftMirrorDownload(Mat A)
{
  GraftMirror *mirror;

  PetscFunctionBegin;
  PetscCall(GraftMirrorGet(A, &mirror));
  if (!mirror->sparse || mirror->version == GraftSparseVersion(mirror->sparse)) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftAIJDownloadValues(mirror->sparse, A));
  PetscCall(Restamp(A, mirror));
  PetscFunctionReturn(PETSC_SUCCESS);
}
