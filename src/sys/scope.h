/* One operation on a device. A scope lends it arrays and takes them back at the end, also when an error returns early:

     GraftScopeBegin(scope, device, "VecAXPY");
     PetscCall(GraftVecRead(&scope, x, &from));
     ...
     PetscCall(GraftScopeEnd(&scope));
*/
#pragma once

#include "sys/device.h"

typedef enum { GRAFT_READ = 1, GRAFT_WRITE = 2, GRAFT_UPDATE = GRAFT_READ | GRAFT_WRITE } GraftAccess;

typedef struct GraftLoan GraftLoan;
struct GraftLoan {
  PetscErrorCode (*settle)(GraftDevice, GraftLoan *, PetscBool completed); /* optional */
  void       *lender;
  void       *array;
  GraftAccess access;
  PetscBool   temporary; /* the array is device memory to release after settling */

  const struct GraftForeignKind *kind; /* these two are for foreign.c */
  PetscCount                     count;
};

enum { GRAFT_SCOPE_LOANS = 6 };

typedef struct {
  GraftDevice device;
  const char *name;
  PetscInt    count;
  GraftLoan   first[GRAFT_SCOPE_LOANS], *more;
} GraftScope;

/* An initialiser would clear the loans, which takes a tenth as long as a short dot product. */
#define GraftScopeBegin(scope, on_device, operation) \
  GraftScope scope __attribute__((cleanup(GraftScopeLeave))); \
  GraftScopeEnter(&(scope), on_device, operation)

static inline void GraftScopeEnter(GraftScope *scope, GraftDevice device, const char name[])
{
  scope->device = device;
  scope->name   = name;
  scope->count  = 0;
  scope->more   = NULL;
}

/* Settles the loans and counts the call. */
PetscErrorCode GraftScopeEnd(GraftScope *);
void           GraftScopeAbandon(GraftScope *);

static inline void GraftScopeLeave(GraftScope *scope)
{
  if (scope->count > 0) GraftScopeAbandon(scope);
}

/* Adds an empty loan, to be filled in before the next is added. */
PetscErrorCode GraftScopeLend(GraftScope *, GraftLoan **);

/* Device memory that lasts until the scope ends: fresh, or a copy of a host array. */
PetscErrorCode GraftScopeAllocate(GraftScope *, size_t bytes, void *address);
#define GraftScopeNew(scope, count, array) GraftScopeAllocate(scope, (size_t)(count) * sizeof(**(array)), (void *)(array))

/* An array that the user gave, which is in host or device memory, as the device can read it. */
PetscErrorCode GraftScopeImport(GraftScope *, const void *from, size_t bytes, void *address);
#define GraftScopeRead(scope, from, count, array) GraftScopeImport(scope, from, (size_t)(count) * sizeof(*(from)), (void *)(array))

/* Takes over device memory that a table slot allocated, even if it fails. */
PetscErrorCode GraftScopeAdopt(GraftScope *, void *memory);

/* Host memory that lasts until the scope ends. */
PetscErrorCode GraftScopeAllocateHost(GraftScope *, size_t bytes, void *address);
#define GraftScopeNewHost(scope, count, array) GraftScopeAllocateHost(scope, (size_t)(count) * sizeof(**(array)), (void *)(array))
