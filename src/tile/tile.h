/* A tile, and what the operations on tiles share. */
#pragma once

#include <grafttile.h>
#include "array/entries.h"
#include "sys/class.h"
#include "sys/scope.h"
#include "tile/streams.h"

typedef struct {
  PetscInt rank;
  PetscInt lower[GRAFT_TILE_MAX_RANK], upper[GRAFT_TILE_MAX_RANK];
} GraftShape;

/* Only storage.c changes this. A tile that is valid nowhere is all zeros. */
typedef struct {
  void       *on_device;
  GraftPinned on_host; /* unused where the device's memory is the host's */
  bool        device_is_valid, host_is_valid;
  GraftStamp  write;                /* the latest, of the device's copy */
  uint64_t    reads[GRAFT_STREAMS]; /* the latest on each stream since then */
  int         last_stream;
} GraftStorage;

/* The arrays that the user has not yet restored. */
typedef struct {
  int  on_host, on_device;
  int  stream; /* of those on the device */
  bool for_writing;
} GraftHolds;

struct _p_GraftTile {
  PETSCHEADER(int);
  GraftDevice     device;
  GraftStreams    streams;
  GraftScalarType type;
  size_t          count;
  int             home; /* the stream of the operations that write it */
  GraftHolds      holds;
  struct {
    PetscInt read, write;
  } rounds; /* work space of batch.c */
  GraftStorage storage;
  GraftShape   shape;
};

typedef struct {
  PetscLogEvent map, reduce, permute, contract;
} GraftTileEvents;

extern GraftTileEvents graft_tile_events;

/* tile.c */
PetscErrorCode GraftTileCreateLike(GraftTile model, const GraftShape *, GraftTile *);

/* shape.c */
typedef struct {
  char text[48 * GRAFT_TILE_MAX_RANK];
} GraftShapeText;

static inline size_t GraftShapeExtent(const GraftShape *shape, PetscInt d)
{
  return (size_t)shape->upper[d] - (size_t)shape->lower[d];
}

/* As in "(0:4, 2:5)". */
GraftShapeText GraftShapeSpell(const GraftShape *);
/* Refuses a shape that is past the limits. */
PetscErrorCode GraftShapeCount(const GraftShape *, size_t *entries);
/* Whether two indices, or all of two shapes, have the same bounds or, if only those are compared, the same extents. */
bool GraftIndicesMatch(const GraftShape *, PetscInt, const GraftShape *, PetscInt);
bool GraftShapesMatch(const GraftShape *, const GraftShape *);
/* What two shapes that do not match differ in: "ranks", "extents" or "bounds". */
const char *GraftShapesDifference(const GraftShape *, const GraftShape *);

/* check.c */
/* Refuses what is no tile, is held in a way that rules out the access, or differs from the model in device or scalar type. */
PetscErrorCode GraftTileCheck(const char operation[], GraftTile, GraftAccess, GraftTile model);
/* The same for reading x and y, which is optional, and refuses shapes that do not match. */
PetscErrorCode GraftTileCheckOperands(const char operation[], GraftTile x, GraftTile y);
PetscErrorCode GraftTileCheckMode(GraftTileMode);
PetscErrorCode GraftTileCheckResult(const char operation[], GraftTile w, GraftTile model, const GraftShape *);

/* work.c: one operation on one stream. It makes the main stream current again, and destroys a new result that was not handed over, also
   when an error returns early. */
typedef struct {
  GraftScope   scope; /* for temporaries, which belong to the stream */
  GraftStreams streams;
  GraftStamp   stamp;
  GraftTile    fresh;
} GraftTileWork;

#define GraftTileWorkBegin(work, tile, operation) \
  GraftTileWork work __attribute__((cleanup(GraftTileWorkAbandon))) = {.scope   = {.device = (tile)->device, .name = (operation)}, \
                                                                       .streams = (tile)->streams}

PetscErrorCode GraftTileWorkStart(GraftTileWork *, int stream);
PetscErrorCode GraftTileWorkEnd(GraftTileWork *);
void           GraftTileWorkAbandon(GraftTileWork *);
/* The stream for an operation on x and y, which writes w. Any but x may be NULL. */
int GraftTileChooseStream(GraftTile x, GraftTile y, GraftTile w);

/* Starts an operation on x and y whose result, of some shape, is *w or a new tile. A mode that would add to zeros becomes overwriting. */
PetscErrorCode GraftTileWorkStartResult(GraftTileWork *, GraftTile x, GraftTile y, const GraftShape *, GraftTileMode *, const GraftTile *w,
                                        GraftTile *result);
/* Ends it, once the result is written, and hands that over. */
PetscErrorCode GraftTileWorkEndResult(GraftTileWork *, GraftTile result, GraftTile *w);

static inline GraftAccess GraftTileAccessFor(GraftTileMode mode)
{
  return mode == GRAFT_TILE_ACCUMULATE ? GRAFT_UPDATE : GRAFT_WRITE;
}

/* storage.c */
static inline bool GraftTileIsZero(GraftTile tile)
{
  return !tile->storage.device_is_valid && !tile->storage.host_is_valid;
}

static inline GraftEntries GraftTileEntries(GraftTile tile)
{
  return (GraftEntries){tile->device, tile->type, tile->count, tile->storage.on_device};
}

/* Readies storage.on_device for the operation, and orders that after the uses that it depends on. The values stay until GraftTileWritten(),
   so that a failure in between loses nothing. */
PetscErrorCode GraftTileOpen(GraftTileWork *, GraftTile, GraftAccess);
void           GraftTileWritten(GraftTile);
void           GraftTileSetToZero(GraftTile);
/* Waits until the host may use the array. */
PetscErrorCode GraftTileOpenOnHost(GraftTile, GraftAccess, void **array);
/* These start a transfer if the other copy alone is valid. */
PetscErrorCode GraftTileUpload(GraftTile);
PetscErrorCode GraftTileDownload(GraftTile);
PetscErrorCode GraftTileReleaseStorage(GraftTile);
