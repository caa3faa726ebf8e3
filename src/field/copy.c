/* Copies and shifts. The order of a field's numbers depends on neither precision nor device, so a copy is flat. */
#include "field/impl.h"

typedef struct {
  GraftScope    *scope;
  GraftPrecision precision;
  char          *reals;
} Flat;

static PetscErrorCode Convert(GraftDevice device, size_t count, const void *from, GraftPrecision of_from, void *to, GraftPrecision of_to)
{
  PetscFunctionBegin;
  if (of_from == of_to) PetscCall(GraftDeviceCopy(device, to, from, count * of_to));
  else if (of_to == GRAFT_SINGLE) GraftCallDevice(device, field->to_single, count, from, to);
  else GraftCallDevice(device, field->to_double, count, from, to);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Pieces go through the host, and change precision where they arrive. */
static PetscErrorCode CopyBetweenDevices(size_t count, Flat from, Flat to)
{
  GraftDevice  source = from.scope->device, target = to.scope->device;
  const size_t most    = PetscMin(count, (size_t)GRAFT_STAGING_BYTES / from.precision);
  const bool   convert = from.precision != to.precision;
  char        *on_host = NULL, *on_target = NULL;

  PetscFunctionBegin;
  if (!source->ops->host_memory) PetscCall(GraftScopeNewHost(from.scope, most * from.precision, &on_host));
  if (convert) PetscCall(GraftScopeNew(to.scope, most * from.precision, &on_target));
  for (size_t first = 0; first < count; first += most) {
    const size_t reals = PetscMin(most, count - first), bytes = reals * from.precision;
    const char  *piece = from.reals + first * from.precision;
    char        *place = to.reals + first * to.precision;

    if (on_host) PetscCall(GraftDeviceDownload(source, on_host, piece, bytes));
    PetscCall(GraftDeviceUpload(target, convert ? on_target : place, on_host ? on_host : piece, bytes));
    if (convert) PetscCall(Convert(target, reals, on_target, from.precision, place, to.precision));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenFlat(GraftScope *scope, GraftField field, GraftSubset subset, GraftAccess access, size_t *count, Flat *flat)
{
  GraftFieldArrays arrays;

  PetscFunctionBegin;
  PetscCall(GraftFieldOpen(scope, field, subset, access, &arrays));
  *flat = (Flat){scope, arrays.precision, GraftFieldFlat(&arrays, subset, count)};
  *count <<= arrays.is_complex;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldCopy - Sets some sites of y to those of x. The fields must agree in lattice and elements, but not in precision or device.

  Logically Collective
@*/
PetscErrorCode GraftFieldCopy(GraftField x, GraftSubset subset, GraftField y)
{
  size_t count = 0;
  Flat   from = {0}, to = {0};

  PetscFunctionBegin;
  PetscCall(GraftFieldCheckAlike(x, y, subset));
  if (x == y) PetscFunctionReturn(PETSC_SUCCESS);
  GraftScopeBegin(source, x->shape.device, "GraftFieldCopy");
  GraftScopeBegin(target, y->shape.device, "GraftFieldCopy");
  const bool is_local = source.device == target.device;

  PetscCall(PetscLogEventBegin(graft_field_events.copy, x, y, 0, 0));
  PetscCall(OpenFlat(is_local ? &target : &source, x, subset, GRAFT_READ, &count, &from));
  PetscCall(OpenFlat(&target, y, subset, GRAFT_WRITE, &count, &to));
  if (is_local) {
    PetscCall(Convert(target.device, count, from.reals, from.precision, to.reals, to.precision));
  } else {
    PetscCall(CopyBetweenDevices(count, from, to));
    PetscCall(GraftScopeEnd(&source));
  }
  PetscCall(GraftScopeEnd(&target));
  PetscCall(PetscLogEventEnd(graft_field_events.copy, x, y, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A shift that the kernel can do at once. */
static PetscErrorCode ShiftOnce(GraftField x, int mu, int steps, GraftField y)
{
  GraftLattice lattice = x->shape.lattice;
  GraftScopeBegin(scope, y->shape.device, "GraftFieldShift");
  GraftShiftJob job = {.box = lattice->box, .mu = mu, .steps = steps};

  PetscFunctionBegin;
  if (GraftLatticeOccupiedRanks(lattice, mu) > 1) PetscCall(GraftFieldOpenWithHalo(&scope, x, &job.x));
  else PetscCall(GraftFieldOpen(&scope, x, GRAFT_ALL, GRAFT_READ, &job.x));
  PetscCall(GraftFieldOpen(&scope, y, GRAFT_ALL, GRAFT_WRITE, &job.y));
  GraftCallDevice(scope.device, field->shift, &job);
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ShiftRepeatedly(GraftField x, int mu, int steps, int times, GraftField y, GraftField spare)
{
  PetscFunctionBegin;
  for (int pass = 0; pass < times; pass++) {
    const bool is_in_place = pass > 0 || x == y;

    if (is_in_place) PetscCall(GraftFieldCopy(y, GRAFT_ALL, spare));
    PetscCall(ShiftOnce(is_in_place ? spare : x, mu, steps, y));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftFieldShift - Sets y(s) to x(s + steps mu) on all sites, around the periodic lattice. y may be x, and steps may be negative.

  Collective

  Note:
  Along a direction that is split among ranks, each step of the shorter way round exchanges a halo.
@*/
PetscErrorCode GraftFieldShift(GraftField x, PetscInt mu, PetscInt steps, GraftField y)
{
  GraftAutoField spare = NULL;

  PetscFunctionBegin;
  PetscCall(GraftFieldCheckMatch(x, y, GRAFT_ALL));
  PetscCheck(mu >= 0 && mu < GRAFT_DIRECTIONS, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
             "The direction must be 0 to %d, not %" PetscInt_FMT, GRAFT_DIRECTIONS - 1, mu);
  const int extent   = x->shape.lattice->extents[mu];
  const int forward  = (int)((steps % extent + extent) % extent);
  const int shortest = forward <= extent / 2 ? forward : forward - extent;
  const int times    = GraftLatticeOccupiedRanks(x->shape.lattice, (int)mu) > 1 ? abs(shortest) : 1;

  if (shortest == 0) PetscFunctionReturn(GraftFieldCopy(x, GRAFT_ALL, y));
  if (x == y || times > 1) PetscCall(GraftFieldDuplicate(y, &spare));
  PetscCall(PetscLogEventBegin(graft_field_events.shift, x, y, 0, 0));
  const PetscErrorCode error = ShiftRepeatedly(x, (int)mu, shortest / times, times, y, spare);

  PetscCall(PetscLogEventEnd(graft_field_events.shift, x, y, 0, 0));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
