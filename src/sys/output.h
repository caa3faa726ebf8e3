/* A file that all ranks write, one after another, and that appears whole or not at all. */
#pragma once

#include "sys/compat.h"

typedef struct GraftOutput GraftOutput;

/* Writes this rank's part. It must not communicate. */
typedef PetscErrorCode GraftWriter(GraftOutput *, void *context);

/* Collective on the object. The file is gzipped if its name ends in .gz. */
PetscErrorCode GraftWriteFile(PetscObject, const char path[], GraftWriter *, void *context);
/* The same for a file that this rank writes alone. */
PetscErrorCode GraftWriteOwnFile(const char path[], GraftWriter *, void *context);
/* For a line or so at a time, and never more than a MiB. */
PetscErrorCode GraftOutputWrite(GraftOutput *, const char text[], size_t length);
