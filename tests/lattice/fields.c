/* Between fields and plain arrays, by way of each rank's site-major array. */
#include "lattice.h"

const GraftPrecision precisions[2] = {GRAFT_DOUBLE, GRAFT_SINGLE};

double Tolerance(GraftPrecision precision)
{
  return precision == GRAFT_SINGLE ? 1e-5 : 1e-13;
}

const char *PrecisionName(GraftPrecision precision)
{
  return precision == GRAFT_SINGLE ? "single" : "double";
}

GraftDeviceType OtherDevice(void)
{
  return setting.own_memory ? GRAFTCPU : "sim32";
}

/* One rank's share of a field. */
typedef struct {
  GraftBox    box;
  GraftSubset subset;
  PetscInt    elements, length;
  PetscBool   is_complex;
  PetscCount  count;
  double     *reals;
} Share;

static PetscErrorCode CreateShare(GraftField field, Share *share)
{
  GraftLattice lattice;

  PetscFunctionBeginUser;
  PetscCall(GraftFieldGetLattice(field, &lattice));
  PetscCall(GraftLatticeGetBox(lattice, &share->box));
  PetscCall(GraftFieldGetSubset(field, &share->subset));
  PetscCall(GraftFieldGetElements(field, &share->elements, &share->length, &share->is_complex));
  PetscCall(GraftFieldGetArrayLength(field, GRAFT_ORDER_SITE_MAJOR, &share->count));
  PetscCall(PetscCalloc1(share->count + 1, &share->reals));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void MoveBox(const Plain *plain, const GraftBox *box, GraftSubset subset, bool is_complex, double reals[], bool to_plain)
{
  const int *extents = box->extents, volume = extents[0] * extents[1] * extents[2] * extents[3];

  for (int local = 0; local < volume; local++) {
    int x[GRAFT_DIRECTIONS];

    for (int mu = 0, rest = local; mu < GRAFT_DIRECTIONS; rest /= extents[mu++]) x[mu] = box->origin[mu] + rest % extents[mu];
    const int site  = PlainSite(plain, x);
    double   *pairs = (double *)PlainAt(plain, site, 0);

    if (!PlainIsIn(plain, site, subset)) continue;
    for (int k = 0; k < 2 * plain->elements * plain->length; k += is_complex ? 1 : 2, reals++) {
      if (to_plain) pairs[k] = *reals;
      else *reals = pairs[k];
    }
  }
}

void PlainToBox(const Plain *plain, const GraftBox *box, GraftSubset subset, bool is_complex, double reals[])
{
  MoveBox(plain, box, subset, is_complex, reals, false);
}

PetscErrorCode PlainFromBoxes(Plain *plain, const GraftBox *box, GraftSubset subset, bool is_complex, double reals[])
{
  PetscFunctionBeginUser;
  PetscCall(PetscArrayzero(plain->values, PlainCount(plain)));
  MoveBox(plain, box, subset, is_complex, reals, true);
  /* Unlike a sum, this keeps every bit. */
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, plain->values, 2 * PlainCount(plain), MPI_UINT64_T, MPI_BOR, PETSC_COMM_WORLD));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode CreateFieldOfKind(GraftLattice lattice, GraftFieldKind kind, PetscInt colors, PetscInt dimension, GraftPrecision precision,
                                 GraftField *field)
{
  PetscFunctionBeginUser;
  PetscCall(GraftFieldCreate(PetscObjectComm((PetscObject)lattice), field));
  PetscCall(GraftFieldSetLattice(*field, lattice));
  PetscCall(GraftFieldSetKind(*field, kind));
  PetscCall(GraftFieldSetColors(*field, colors, dimension));
  PetscCall(GraftFieldSetPrecision(*field, precision));
  PetscCall(GraftFieldSetUp(*field));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode WithMatrices(GraftLattice lattice, GraftFieldKind kind, int order, GraftPrecision precision, MatricesCheck *check)
{
  GraftField field;

  PetscFunctionBeginUser;
  Describe("kind %d, order %d, %s precision", kind, order, PrecisionName(precision));
  PetscCall(GraftFieldCreateOnLattice(lattice, kind, order, precision, &field));
  PetscCall(check(field, order, precision));
  PetscCall(GraftFieldDestroy(&field));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GatherField(GraftField field, Plain *plain)
{
  Share share;

  PetscFunctionBeginUser;
  PetscCall(CreateShare(field, &share));
  PetscCall(CreatePlain(share.box.global_extents, (int)share.elements, (int)share.length, plain));
  PetscCall(GraftFieldExport(field, GRAFT_ORDER_SITE_MAJOR, GRAFT_DOUBLE, share.reals));
  PetscCall(PlainFromBoxes(plain, &share.box, share.subset, share.is_complex, share.reals));
  PetscCall(PetscFree(share.reals));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ScatterField(const Plain *plain, GraftField field)
{
  Share share;

  PetscFunctionBeginUser;
  PetscCall(CreateShare(field, &share));
  PetscCheck(plain->elements * plain->length == share.elements * share.length, PETSC_COMM_SELF, PETSC_ERR_ARG_SIZ,
             "The array does not suit the field");
  PlainToBox(plain, &share.box, share.subset, share.is_complex, share.reals);
  PetscCall(GraftFieldImport(field, GRAFT_ORDER_SITE_MAJOR, GRAFT_DOUBLE, share.reals));
  PetscCall(PetscFree(share.reals));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode FillField(GraftField field, PetscInt seed, Plain *copy)
{
  Share share;
  Plain plain;

  PetscFunctionBeginUser;
  PetscCall(CreateShare(field, &share));
  PetscCall(CreatePlain(share.box.global_extents, (int)share.elements, (int)share.length, &plain));
  PlainSetRandom(&plain, seed, share.is_complex);
  PlainKeep(&plain, share.subset);
  PetscCall(PetscFree(share.reals));
  PetscCall(ScatterField(&plain, field));
  if (copy) *copy = plain;
  else PetscCall(DestroyPlain(&plain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode ExpectFieldAt(Place place, GraftField found, GraftSubset subset, const Plain *expected, double tolerance)
{
  Plain plain;

  PetscFunctionBeginUser;
  PetscCall(GatherField(found, &plain));
  if (setting.rank == 0) ExpectPlainAt(place, &plain, subset, expected, tolerance);
  PetscCall(DestroyPlain(&plain));
  PetscFunctionReturn(PETSC_SUCCESS);
}
