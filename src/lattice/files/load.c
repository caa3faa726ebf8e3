/* Loads links into a new field on the host, and verifies them against all that the file records before anyone sees them. */
#include "sys/agree.h"
#include "lattice/files/transfer.h"

typedef struct {
  const char      *path;
  GraftGaugeHeader header;
} Load;

GRAFT_DEFINE_AUTO(GraftLattice, GraftLatticeDestroy)

static PetscErrorCode VerifyBytes(const Load *load, const GraftTransferResult *result)
{
  const uint32_t *recorded = load->header.checksum, *found = result->checksum;
  const int       k = recorded[0] == found[0]; /* the first word that differs, if one does */

  PetscFunctionBegin;
  GraftCheckFile(recorded[k] == found[k], load->path,
                 "is corrupt: its header records the checksum %08" PRIx32 ", but its links give %08" PRIx32, recorded[k], found[k]);
  GraftCheckFile(!*result->fault, load->path, "is corrupt%s: %s", load->header.has_checksum ? "" : " or mislabelled", result->fault);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* How far the writer's arithmetic may be from ours. Codes that work in single precision may still store doubles and print many digits,
   and a short link is rebuilt only as well as it was unitary. */
static double ArithmeticError(const GraftGaugeHeader *header, const GraftRecorded *recorded, bool needs_double)
{
  if (recorded->last_digit > 0 && !needs_double) return 1e-6;
  return header->coding == GRAFT_LINK_SHORT ? 1e-7 : 1e-11;
}

static PetscErrorCode VerifyValue(const Load *load, GraftField links, const GraftTransferResult *result, const char name[],
                                  const GraftRecorded *recorded, PetscErrorCode (*measure)(GraftField, PetscReal *))
{
  const double tolerance = recorded->last_digit + ArithmeticError(&load->header, recorded, result->needs_double);
  PetscReal    found;

  PetscFunctionBegin;
  if (!recorded->is_present) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(measure(links, &found));
  PetscCheck(fabs(found - recorded->value) <= tolerance, PetscObjectComm((PetscObject)links), PETSC_ERR_FILE_UNEXPECTED,
             "%s: is %s: its header records the %s %.12g, but its links give %.12g", load->path,
             load->header.has_checksum ? "mislabelled" : "corrupt or mislabelled", name, recorded->value, (double)found);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gives a new field on the device, in no less than the given precision and no less than the file's. */
static PetscErrorCode ReadAndVerify(const Load *load, GraftLattice lattice, GraftPrecision precision, GraftDeviceType device,
                                    GraftField *verified)
{
  const GraftGaugeHeader *header = &load->header;
  GraftAutoField          links  = NULL;
  GraftTransferResult     result;

  PetscFunctionBegin;
  PetscCall(GraftGaugeCreateOnHost(lattice, header->colors, PetscMax(precision, header->precision), &links));
  PetscCall(GraftGaugeTransfer(links, GRAFT_WRITE, load->path, load->path, header, &result));
  GraftCallAgreed(PetscObjectComm((PetscObject)lattice), VerifyBytes(load, &result));
  PetscCall(GraftFieldSetType(links, device));
  PetscCall(VerifyValue(load, links, &result, "plaquette", &header->plaquette, GraftGaugePlaquette));
  PetscCall(VerifyValue(load, links, &result, "link trace", &header->link_trace, GraftGaugeLinkTrace));
  *verified = GraftTake(&links);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode SetUpLattice(const Load *load, GraftLattice lattice)
{
  const PetscInt extents[] = {GraftEachExtent(load->header.extents)};

  PetscFunctionBegin;
  PetscCall(GraftLatticeSetExtents(lattice, GRAFT_DIRECTIONS, extents));
  PetscCall(GraftLatticeSetFromOptions(lattice));
  PetscCall(GraftLatticeSetUp(lattice));
  PetscCheck(!memcmp(GraftLatticeBox(lattice)->global_extents, load->header.extents, sizeof(load->header.extents)),
             PetscObjectComm((PetscObject)lattice), PETSC_ERR_ARG_INCOMP,
             "%s: has the extents " GRAFT_EXTENTS_FORMAT ", but an option asks for others", load->path,
             GraftEachExtent(load->header.extents));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeLoad - Makes a field of links from a HiRep, NERSC, ILDG, MILC or openQCD file, which is told by its contents.

  Collective

  Note:
  The field and its new lattice follow the options for the device and the split. The given extents, for x, y, z and t, are needed
  only for a file that records none; otherwise they are NULL, or must agree. Checksums, plaquettes and link traces are verified.
  A bad file gives the same error on all ranks, and a NULL field.
@*/
PetscErrorCode GraftGaugeLoad(MPI_Comm comm, const char path[], const PetscInt given_extents[], GraftPrecision precision, GraftField *links)
{
  Load load                       = {.path = path};
  GraftAuto(GraftLattice) lattice = NULL;
  GraftAutoField  loaded          = NULL;
  GraftAutoField  result          = NULL;
  GraftDeviceType device;

  PetscFunctionBegin;
  GraftCheckPointer(links);
  *links = NULL;
  PetscCall(GraftCheckPrecision(precision));
  PetscCall(GraftGaugeReadHeader(comm, path, given_extents, &load.header));
  PetscCall(GraftDeviceGetDefault(&device));
  PetscCall(GraftLatticeCreate(comm, &lattice));
  PetscCall(SetUpLattice(&load, lattice));
  PetscCall(ReadAndVerify(&load, lattice, precision, device, &loaded));
  if (precision < load.header.precision) {
    PetscCall(GraftFieldCreateLike(loaded, GRAFT_FIELD_GAUGE, precision, GRAFT_ALL, &result));
    PetscCall(GraftFieldCopy(loaded, GRAFT_ALL, result));
  } else {
    result = GraftTake(&loaded);
  }
  PetscCall(GraftFieldSetFromOptions(result));
  *links = GraftTake(&result);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeLoadInto - Like `GraftGaugeLoad()`, for a field that is set up, with any split, device and precision.

  Collective

  Note:
  The file must have the field's extents and colours. The links pass through a second field, so a bad file leaves this one as it was.
@*/
PetscErrorCode GraftGaugeLoadInto(GraftField links, const char path[])
{
  Load                   load = {.path = path};
  const GraftFieldShape *shape;
  PetscInt               extents[GRAFT_DIRECTIONS];
  GraftAutoField         loaded = NULL;

  PetscFunctionBegin;
  PetscCall(GraftGaugeGetShape(links, &shape));
  PetscCall(GraftLatticeGetExtents(shape->lattice, extents));
  PetscCall(GraftGaugeReadHeader(PetscObjectComm((PetscObject)links), path, extents, &load.header));
  PetscCheck(load.header.colors == shape->colors, PetscObjectComm((PetscObject)links), PETSC_ERR_ARG_INCOMP,
             "%s: has %d colours, but the field has %d", path, load.header.colors, shape->colors);
  PetscCall(ReadAndVerify(&load, shape->lattice, GRAFT_SINGLE, shape->device->name, &loaded));
  PetscCall(GraftFieldCopy(loaded, GRAFT_ALL, links));
  PetscFunctionReturn(PETSC_SUCCESS);
}
