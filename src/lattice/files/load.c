/* Loads links into a new field on the host, and verifies them against all that the file records before anyone sees them. */
#include "sys/agree.h"
#include "lattice/files/transfer.h"

typedef struct {
  const char      *path;
  GraftGaugeHeader header;
  GraftLattice     lattice; /* if it had to be made */
  GraftField       loaded, converted;
} Load;

static PetscErrorCode VerifyBytes(const Load *load, const GraftTransferResult *result)
{
  const uint32_t *recorded = load->header.checksum, *found = result->checksum;
  const int       k = recorded[0] == found[0];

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

static PetscErrorCode VerifyValue(const Load *load, const GraftTransferResult *result, const char name[], const GraftRecorded *recorded,
                                  PetscErrorCode (*measure)(GraftField, PetscReal *))
{
  const double tolerance = recorded->last_digit + ArithmeticError(&load->header, recorded, result->needs_double);
  PetscReal    found;

  PetscFunctionBegin;
  if (!recorded->is_present) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(measure(load->loaded, &found));
  PetscCheck(fabs(found - recorded->value) <= tolerance, PetscObjectComm((PetscObject)load->loaded), PETSC_ERR_FILE_UNEXPECTED,
             "%s: is %s: its header records the %s %.12g, but its links give %.12g", load->path,
             load->header.has_checksum ? "mislabelled" : "corrupt or mislabelled", name, recorded->value, (double)found);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Leaves load->loaded on the device, in no less than the given precision and no less than the file's. */
static PetscErrorCode ReadAndVerify(Load *load, GraftLattice lattice, GraftPrecision precision, GraftDeviceType device)
{
  const GraftGaugeHeader *header = &load->header;
  GraftTransferResult     result;

  PetscFunctionBegin;
  PetscCall(GraftGaugeCreateOnHost(lattice, header->colors, PetscMax(precision, header->precision), &load->loaded));
  PetscCall(GraftGaugeTransfer(load->loaded, GRAFT_WRITE, load->path, load->path, header, &result));
  GraftCallAgreed(PetscObjectComm((PetscObject)lattice), VerifyBytes(load, &result));
  PetscCall(GraftFieldSetType(load->loaded, device));
  PetscCall(VerifyValue(load, &result, "plaquette", &header->plaquette, GraftGaugePlaquette));
  PetscCall(VerifyValue(load, &result, "link trace", &header->link_trace, GraftGaugeLinkTrace));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyLoad(Load *load)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldDestroy(&load->loaded));
  PetscCall(GraftFieldDestroy(&load->converted));
  PetscCall(GraftLatticeDestroy(&load->lattice));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CreateLattice(Load *load, MPI_Comm comm)
{
  const PetscInt extents[] = {GraftEachExtent(load->header.extents)};

  PetscFunctionBegin;
  PetscCall(GraftLatticeCreate(comm, &load->lattice));
  PetscCall(GraftLatticeSetExtents(load->lattice, GRAFT_DIRECTIONS, extents));
  PetscCall(GraftLatticeSetFromOptions(load->lattice));
  PetscCall(GraftLatticeSetUp(load->lattice));
  PetscCheck(!memcmp(GraftLatticeBox(load->lattice)->global_extents, load->header.extents, sizeof(load->header.extents)), comm,
             PETSC_ERR_ARG_INCOMP, "%s: has the extents " GRAFT_EXTENTS_FORMAT ", but an option asks for others", load->path,
             GraftEachExtent(load->header.extents));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LoadNew(Load *load, MPI_Comm comm, GraftPrecision precision, GraftField *links)
{
  GraftField     *result = precision < load->header.precision ? &load->converted : &load->loaded;
  GraftDeviceType device;

  PetscFunctionBegin;
  PetscCall(GraftDeviceGetDefault(&device));
  PetscCall(CreateLattice(load, comm));
  PetscCall(ReadAndVerify(load, load->lattice, precision, device));
  if (result == &load->converted) {
    PetscCall(GraftFieldCreateLike(load->loaded, GRAFT_FIELD_GAUGE, precision, GRAFT_ALL, &load->converted));
    PetscCall(GraftFieldCopy(load->loaded, GRAFT_ALL, load->converted));
  }
  PetscCall(GraftFieldSetFromOptions(*result));
  *links  = *result;
  *result = NULL;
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
  Load           load = {.path = path};
  PetscErrorCode error;

  PetscFunctionBegin;
  GraftCheckPointer(links);
  *links = NULL;
  PetscCall(GraftCheckPrecision(precision));
  PetscCall(GraftGaugeReadHeader(comm, path, given_extents, &load.header));
  error = LoadNew(&load, comm, precision, links);
  PetscCall(DestroyLoad(&load));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LoadInto(Load *load, GraftField links, const GraftFieldShape *shape)
{
  PetscFunctionBegin;
  PetscCheck(load->header.colors == shape->colors, PetscObjectComm((PetscObject)links), PETSC_ERR_ARG_INCOMP,
             "%s: has %d colours, but the field has %d", load->path, load->header.colors, shape->colors);
  PetscCall(ReadAndVerify(load, shape->lattice, GRAFT_SINGLE, shape->device->name));
  PetscCall(GraftFieldCopy(load->loaded, GRAFT_ALL, links));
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
  PetscErrorCode         error;

  PetscFunctionBegin;
  PetscCall(GraftGaugeGetShape(links, &shape));
  PetscCall(GraftLatticeGetExtents(shape->lattice, extents));
  PetscCall(GraftGaugeReadHeader(PetscObjectComm((PetscObject)links), path, extents, &load.header));
  error = LoadInto(&load, links, shape);
  PetscCall(DestroyLoad(&load));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
