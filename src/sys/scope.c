#include "sys/scope.h"
#include "sys/usage.h"

enum { LOANS_PER_GROWTH = 32 };

static GraftLoan *LoanAt(GraftScope *scope, PetscInt k)
{
  return k < GRAFT_SCOPE_LOANS ? &scope->first[k] : &scope->more[k - GRAFT_SCOPE_LOANS];
}

PetscErrorCode GraftScopeLend(GraftScope *scope, GraftLoan **loan)
{
  const PetscInt extra = scope->count - GRAFT_SCOPE_LOANS;

  PetscFunctionBegin;
  if (extra >= 0 && extra % LOANS_PER_GROWTH == 0) {
    GraftLoan *grown = realloc(scope->more, (size_t)(extra + LOANS_PER_GROWTH) * sizeof(GraftLoan));

    PetscCheck(grown, PETSC_COMM_SELF, PETSC_ERR_MEM, "Out of host memory in %s", scope->name);
    scope->more = grown;
  }
  *loan  = LoanAt(scope, scope->count++);
  **loan = (GraftLoan){0};
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Settles every loan, even after one fails, and returns the first error. */
static PetscErrorCode Settle(GraftScope *scope, PetscBool completed)
{
  PetscErrorCode first_error = PETSC_SUCCESS;

  while (scope->count > 0) {
    GraftLoan           *loan  = LoanAt(scope, --scope->count);
    const PetscErrorCode error = loan->settle ? loan->settle(scope->device, loan, completed) : PETSC_SUCCESS;

    if (loan->temporary) GraftFree(scope->device, &loan->array);
    if (!first_error) first_error = error;
  }
  if (scope->more) free(scope->more);
  scope->more = NULL;
  return first_error;
}

void GraftScopeAbandon(GraftScope *scope)
{
  (void)Settle(scope, PETSC_FALSE);
}

PetscErrorCode GraftScopeEnd(GraftScope *scope)
{
  PetscFunctionBegin;
  PetscCall(Settle(scope, PETSC_TRUE));
  GraftCount(GRAFT_USAGE_DEVICE_CALLS, 1);
  if (graft_settings.synchronize) GraftCallDevice(scope->device, runtime->wait, );
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftScopeAdopt(GraftScope *scope, void *memory)
{
  GraftLoan *loan;

  PetscFunctionBegin;
  const PetscErrorCode error = GraftScopeLend(scope, &loan);

  if (error) GraftFree(scope->device, &memory);
  PetscCall(error);
  *loan = (GraftLoan){.array = memory, .temporary = PETSC_TRUE};
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftScopeAllocate(GraftScope *scope, size_t bytes, void *address)
{
  GraftLoan *loan;

  PetscFunctionBegin;
  PetscCall(GraftScopeLend(scope, &loan));
  loan->temporary = PETSC_TRUE;
  PetscCall(GraftDeviceAllocate(scope->device, bytes, (void *)&loan->array));
  memcpy(address, (void *)&loan->array, sizeof(loan->array));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftScopeImport(GraftScope *scope, const void *from, size_t bytes, void *address)
{
  void *copy;

  PetscFunctionBegin;
  PetscCheck(from || bytes == 0, PETSC_COMM_SELF, PETSC_ERR_ARG_NULL, "%s was given a NULL array", scope->name);
  if (bytes > 0 && !scope->device->ops->runtime->is_device_memory(from)) {
    PetscCall(GraftScopeAllocate(scope, bytes, (void *)&copy));
    PetscCall(GraftDeviceUpload(scope->device, copy, from, bytes));
    from = copy;
  }
  memcpy(address, (void *)&from, sizeof(from));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FreeHostArray(PETSC_UNUSED GraftDevice device, GraftLoan *loan, PETSC_UNUSED PetscBool completed)
{
  return PetscFree(loan->array);
}

PetscErrorCode GraftScopeAllocateHost(GraftScope *scope, size_t bytes, void *address)
{
  GraftLoan *loan;

  PetscFunctionBegin;
  PetscCall(GraftScopeLend(scope, &loan));
  loan->settle = FreeHostArray;
  PetscCall(PetscMalloc1(bytes, (char **)&loan->array));
  memcpy(address, (void *)&loan->array, sizeof(loan->array));
  PetscFunctionReturn(PETSC_SUCCESS);
}
