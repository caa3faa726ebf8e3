/* Counts of what ran where, for GraftGetUsage() and the report at exit. */
#pragma once

#include "sys/settings.h"

typedef struct {
  PetscLogEvent to_device, to_host, halo;
} GraftEvents;

extern GraftEvents graft_events;

void GraftCount(GraftUsageCounter, size_t amount);
/* Work that a device object did on the host, under the name of the PETSc function. */
void GraftCountFallback(const char name[]);
/* The same, named after whichever PETSc function is asking for a host array. */
void GraftCountHostAccess(void);

/* Bytes, already counted, that went into the host copies of products. */
void       GraftCountProductDownload(PetscInt64);
PetscInt64 GraftGetProductDownloads(void);

PetscErrorCode GraftUsageStart(void);
/* Collective on PETSC_COMM_WORLD. Does what -graft_view and -graft_view_json ask. */
PetscErrorCode GraftUsageReport(void);

/* This rank's fallbacks. The last slot takes all names that find no room. */
enum { GRAFT_FALLBACK_SLOTS = 64 };

typedef struct {
  char       name[56];
  PetscInt64 count;
} GraftFallback;

const GraftFallback *GraftGetFallbacks(void);
void                 GraftFallbacksAdd(GraftFallback slots[], const char name[], PetscInt64 count);
