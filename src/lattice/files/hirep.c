/* HiRep: N, the extents in t, x, y and z, and the plaquette. Only the file's size tells how a site is stored. */
#include "lattice/files/format.h"

enum { EXTENTS_AT = 4, PLAQUETTE_AT = 20, HEADER_BYTES = 28, FOUR_FERMION_BYTES = 2 * sizeof(double) };

/* There is no magic number, but nothing else starts with a small big-endian number. */
static bool Recognize(const GraftByte signature[])
{
  const uint32_t colors = GraftGet32(signature, GRAFT_BIG_ENDIAN);

  return colors >= 1 && colors <= UINT8_MAX;
}

/* Tries matrices and, for SU(2), quaternions, each with and without the four-fermion fields. Ends with the usual form if none fits. */
static void FitSiteToSize(GraftGaugeHeader *header, int64_t size)
{
  for (int form = 3; form >= 0; form--) {
    header->coding      = header->colors == 2 && form < 2 ? GRAFT_LINK_QUATERNION : GRAFT_LINK_MATRIX;
    header->extra_bytes = form % 2 ? FOUR_FERMION_BYTES : 0;
    if (header->start + GraftGaugeDataBytes(header) == size) return;
  }
  if (header->start + GraftGaugeDataBytes(header) < size) header->coding = GRAFT_LINK_MATRIX;
}

static PetscErrorCode ReadHeader(const GraftGaugeSource *source, GraftGaugeHeader *header)
{
  GraftByte bytes[HEADER_BYTES];

  PetscFunctionBegin;
  PetscCall(GraftGaugeSourceRead(source, 0, sizeof(bytes), bytes));
  header->byte_order = GRAFT_BIG_ENDIAN;
  header->precision  = GRAFT_DOUBLE;
  header->start      = HEADER_BYTES;
  header->colors     = (int)GraftGet32(bytes, GRAFT_BIG_ENDIAN);
  header->plaquette  = (GraftRecorded){.is_present = true, .value = GraftGetDouble(bytes + PLAQUETTE_AT, GRAFT_BIG_ENDIAN)};
  GraftGaugeGetExtents(header, graft_hirep_format.axes, bytes + EXTENTS_AT);
  PetscCall(GraftGaugeCheckShape(source, header));
  FitSiteToSize(header, source->size);
  PetscCall(GraftGaugeCheckSize(source, header));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Compose(const GraftGaugeHeader *header, GraftGaugeMargin *before, PETSC_UNUSED GraftGaugeMargin *after)
{
  GraftPut32(before->bytes, header->byte_order, header->colors);
  GraftGaugePutExtents(header, graft_hirep_format.axes, before->bytes + EXTENTS_AT);
  GraftPutDouble(before->bytes + PLAQUETTE_AT, header->byte_order, header->plaquette.value);
  before->size = HEADER_BYTES;
}

const GraftGaugeFormatOps graft_hirep_format = {
    .title             = "HiRep",
    .axes              = {3, 0, 1, 2},
    .directions        = {3, 0, 1, 2},
    .recognize         = Recognize,
    .read_header       = ReadHeader,
    .has_double        = true,
    .has_quaternions   = true,
    .records_plaquette = true,
    .byte_order        = GRAFT_BIG_ENDIAN,
    .compose           = Compose,
};
