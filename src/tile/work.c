/* What every operation on tiles does first and last: choosing a stream, entering and leaving it, and handing over its result. */
#include "tile/tile.h"

PetscErrorCode GraftTileWorkStart(GraftTileWork *work, int stream)
{
  PetscFunctionBegin;
  GraftCallDevice(work->scope.device, runtime->use_stream, stream);
  work->stamp = GraftStreamsNow(work->streams, stream);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void LeaveStream(GraftTileWork *work)
{
  const int stream = work->stamp.stream;

  if (stream == GRAFT_NO_STREAM) return;
  /* A transfer has advanced its stream already. */
  if (GraftStreamsNow(work->streams, stream).number == work->stamp.number) GraftStreamsAdvance(work->streams, stream);
  (void)work->scope.device->ops->runtime->use_stream(GRAFT_MAIN_STREAM);
  work->stamp.stream = GRAFT_NO_STREAM;
}

PetscErrorCode GraftTileWorkEnd(GraftTileWork *work)
{
  PetscFunctionBegin;
  PetscCall(GraftScopeEnd(&work->scope));
  LeaveStream(work);
  PetscFunctionReturn(PETSC_SUCCESS);
}

void GraftTileWorkAbandon(GraftTileWork *work)
{
  if (work->scope.count > 0) {
    (void)work->scope.device->ops->runtime->use_stream(work->stamp.stream); /* a failure may have left another current */
    GraftScopeAbandon(&work->scope);
  }
  LeaveStream(work);
  if (work->fresh) (void)GraftTileDestroy(&work->fresh);
}

/* The stream whose latest kernel wrote the tile, if there is one. */
static int StreamToContinue(GraftTile tile)
{
  if (!tile || tile->storage.write.stream < GRAFT_FIRST_KERNEL_STREAM) return GRAFT_NO_STREAM;
  const GraftStamp write = tile->storage.write;

  return GraftStreamsNow(tile->streams, write.stream).number == write.number + 1 ? write.stream : GRAFT_NO_STREAM;
}

/* A tile is always written on the same stream, so repeated updates need no events. That stream is the one that has just made an operand,
   which keeps a chain together, or else the next in turn, which spreads independent tiles. */
int GraftTileChooseStream(GraftTile x, GraftTile y, GraftTile w)
{
  int stream = w ? w->home : x->home;

  if (stream == GRAFT_NO_STREAM) stream = StreamToContinue(x);
  if (stream == GRAFT_NO_STREAM) stream = StreamToContinue(y);
  if (stream == GRAFT_NO_STREAM) stream = GraftStreamsTakeTurn(x->streams);
  if (w) w->home = stream;
  return stream;
}

PetscErrorCode GraftTileWorkStartResult(GraftTileWork *work, GraftTile x, GraftTile y, const GraftShape *shape, GraftTileMode *mode,
                                        const GraftTile *w, GraftTile *result)
{
  PetscFunctionBegin;
  GraftCheckPointer(w);
  PetscCall(GraftTileCheckMode(*mode));
  if (*mode == GRAFT_TILE_NEW) PetscCall(GraftTileCreateLike(x, shape, &work->fresh));
  else PetscCall(GraftTileCheckResult(work->scope.name, *w, x, shape));
  *result = work->fresh ? work->fresh : *w;
  if (GraftTileIsZero(*result)) *mode = GRAFT_TILE_OVERWRITE;
  PetscCall(GraftTileWorkStart(work, GraftTileChooseStream(x, y, *result)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftTileWorkEndResult(GraftTileWork *work, GraftTile result, GraftTile *w)
{
  PetscFunctionBegin;
  GraftTileWritten(result);
  PetscCall(GraftTileWorkEnd(work));
  work->fresh = NULL;
  *w          = result;
  PetscFunctionReturn(PETSC_SUCCESS);
}
