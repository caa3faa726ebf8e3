/* The bytes of a file, gzipped or not, on one rank. */
#pragma once

#include <zlib.h>
#include "sys/batch_size.h"
#include "sys/compat.h"

enum { GRAFT_STREAM_CAPACITY = GRAFT_BATCH_SIZE(1 << 20, 128) };

typedef struct {
  const char *path;
  gzFile      file;
  char       *buffer, *next, *end; /* the unread bytes run from next to end, where there is room for one more */
  PetscBool   exhausted;           /* the buffer has all that is left of the file */
} GraftStream;

PetscErrorCode GraftStreamOpen(GraftStream *, const char path[]);
PetscErrorCode GraftStreamRefill(GraftStream *);
PetscErrorCode GraftStreamSeek(GraftStream *, PetscInt64 offset);
PetscErrorCode GraftStreamVerify(GraftStream *);
PetscErrorCode GraftStreamClose(GraftStream *);
