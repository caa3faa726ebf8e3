/* Tells a file's format from its first bytes, and has the first rank read its header for all. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include "sys/agree.h"
#include "lattice/files/format.h"

static const GraftGaugeFormat names[] = {GRAFTNERSC, GRAFTILDG, GRAFTMILC, GRAFTHIREP, GRAFTOPENQCD};
/* Those with a magic number come first. */
static const GraftGaugeFormatOps *const formats[] = {&graft_nersc_format, &graft_ildg_format, &graft_milc_format, &graft_hirep_format,
                                                     &graft_openqcd_format};

enum { FORMATS = PETSC_STATIC_ARRAY_LENGTH(formats) };

#define CheckRead(condition, code, path, cause) PetscCheck(condition, PETSC_COMM_SELF, code, "%s: cannot read: %s", path, cause)

const GraftGaugeFormatOps *GraftGaugeOps(const GraftGaugeHeader *header)
{
  return formats[header->format];
}

PetscErrorCode GraftGaugeFindFormat(GraftGaugeFormat name, int *format)
{
  PetscFunctionBegin;
  for (*format = 0; *format < FORMATS; ++*format) {
    if (!strcasecmp(name, names[*format])) PetscFunctionReturn(PETSC_SUCCESS);
  }
  SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_UNKNOWN_TYPE, "Unknown gauge format '%s'; GraftGaugeGetFormats() lists them", name);
}

int64_t GraftGaugeVolume(const GraftGaugeHeader *header)
{
  return (int64_t)header->extents[0] * header->extents[1] * header->extents[2] * header->extents[3];
}

size_t GraftGaugeSiteBytes(const GraftGaugeHeader *header)
{
  return GRAFT_DIRECTIONS * GraftLinkBytes(header) + header->extra_bytes;
}

int64_t GraftGaugeDataBytes(const GraftGaugeHeader *header)
{
  return GraftGaugeVolume(header) * (int64_t)GraftGaugeSiteBytes(header);
}

/* A checksum of zero vouches for nothing: a file that was never filled in has one that matches. */
unsigned GraftGaugeVerifications(const GraftGaugeHeader *header)
{
  const bool is_vouched_for = header->checksum[0] || header->checksum[1] || header->plaquette.is_present;

  return (header->has_checksum ? GRAFT_VERIFY_CHECKSUM : 0) | (header->plaquette.is_present ? GRAFT_VERIFY_PLAQUETTE : 0) |
         (header->link_trace.is_present ? GRAFT_VERIFY_LINK_TRACE : 0) | (is_vouched_for ? 0 : GRAFT_VERIFY_UNITARITY);
}

PetscErrorCode GraftGaugeSourceRead(const GraftGaugeSource *source, int64_t offset, size_t size, void *bytes)
{
  ssize_t count;

  PetscFunctionBegin;
  count = pread(source->descriptor, bytes, size, offset);
  CheckRead(count >= 0, PETSC_ERR_FILE_READ, source->path, strerror(errno));
  GraftCheckFile((size_t)count == size, source->path, "is cut short: it ends within a header, after %" PRId64 " bytes", source->size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftGaugeCheckShape(const GraftGaugeSource *source, const GraftGaugeHeader *header)
{
  const double most_sites = 0x1p48;
  const char  *title      = GraftGaugeOps(header)->title;
  double       sites      = 1;

  PetscFunctionBegin;
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) sites *= PetscMax(header->extents[mu], 0);
  GraftCheckFile(sites >= 1 && sites <= most_sites, source->path,
                 "is corrupt: its %s header gives the impossible extents " GRAFT_EXTENTS_FORMAT, title, GraftEachExtent(header->extents));
  GraftCheckFile(header->colors >= 1 && header->colors <= GRAFT_MAX_COLORS, source->path,
                 "its %s header gives %d colours, but 1 to %d are supported", title, header->colors, GRAFT_MAX_COLORS);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A file that lacks a whole number of sites could have been cut there, but more likely has the wrong extents. */
static const char *DiagnoseSize(int64_t found, int64_t promised, int64_t site_bytes)
{
  if (found > promised) return "is mislabelled, or has bytes left over";
  return found > 0 && found % site_bytes == 0 ? "is mislabelled or cut short" : "is cut short";
}

PetscErrorCode GraftGaugeCheckSize(const GraftGaugeSource *source, const GraftGaugeHeader *header)
{
  const int64_t found = source->size - header->start, promised = GraftGaugeDataBytes(header);

  PetscFunctionBegin;
  GraftCheckFile(found == promised, source->path,
                 "%s: its %s header promises SU(%d) on " GRAFT_EXTENTS_FORMAT " in %" PRId64 " bytes, but its size is %" PRId64,
                 DiagnoseSize(found, promised, (int64_t)GraftGaugeSiteBytes(header)), GraftGaugeOps(header)->title, header->colors,
                 GraftEachExtent(header->extents), header->start + promised, source->size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Identify(GraftGaugeSource *source, GraftGaugeHeader *header)
{
  GraftByte   signature[GRAFT_SIGNATURE_BYTES] = {0};
  struct stat status;

  PetscFunctionBegin;
  CheckRead(!fstat(source->descriptor, &status), PETSC_ERR_FILE_READ, source->path, strerror(errno));
  CheckRead(S_ISREG(status.st_mode), PETSC_ERR_FILE_READ, source->path,
            S_ISDIR(status.st_mode) ? strerror(EISDIR) : "it is not a regular file");
  source->size = status.st_size;
  GraftCheckFile(source->size > 0, source->path, "is empty");
  PetscCall(GraftGaugeSourceRead(source, 0, (size_t)PetscMin(source->size, GRAFT_SIGNATURE_BYTES), signature));
  GraftCheckFile(memcmp(signature, "\x1f\x8b\x08", 3) != 0, source->path, "is gzipped; unpack it first");
  while (header->format < FORMATS && !formats[header->format]->recognize(signature)) header->format++;
  GraftCheckFile(header->format < FORMATS, source->path, "is not a gauge file in HiRep, NERSC, ILDG, MILC or openQCD format");
  PetscCall(GraftGaugeOps(header)->read_header(source, header));
  GraftCheckFile(!source->given_extents || !memcmp(source->given_extents, header->extents, sizeof(header->extents)), source->path,
                 "has the extents " GRAFT_EXTENTS_FORMAT ", not " GRAFT_EXTENTS_FORMAT, GraftEachExtent(header->extents),
                 GraftEachExtent(source->given_extents));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadOnFirstRank(const char path[], const PetscInt given_extents[], GraftGaugeHeader *header)
{
  int              extents[GRAFT_DIRECTIONS];
  GraftGaugeSource source = {.path = path, .given_extents = given_extents ? extents : NULL};
  PetscErrorCode   error;

  PetscFunctionBegin;
  for (int mu = 0; given_extents && mu < GRAFT_DIRECTIONS; mu++) {
    extents[mu] = (int)given_extents[mu];
    PetscCheck(extents[mu] >= 1 && extents[mu] == given_extents[mu], PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
               "An extent must be from 1 to %d, not %" PetscInt_FMT, INT_MAX, given_extents[mu]);
  }
  source.descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a named pipe would wait for a writer */
  CheckRead(source.descriptor >= 0, PETSC_ERR_FILE_OPEN, path, strerror(errno));
  error = Identify(&source, header);
  (void)close(source.descriptor);
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftGaugeReadHeader(MPI_Comm comm, const char path[], const PetscInt given_extents[], GraftGaugeHeader *header)
{
  PetscMPIInt rank;

  PetscFunctionBegin;
  GraftCheckPointer(path);
  PetscCall(PetscMemzero(header, sizeof(*header)));
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  GraftCallAgreed(comm, rank == 0 ? ReadOnFirstRank(path, given_extents, header) : PETSC_SUCCESS);
  PetscCallMPI(MPI_Bcast(header, (PetscMPIInt)sizeof(*header), MPI_BYTE, 0, comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeGetFormats - Gives the names of the formats of gauge files. The list belongs to Graft.

  Not Collective
@*/
PetscErrorCode GraftGaugeGetFormats(PetscInt *count, const GraftGaugeFormat *list[])
{
  PetscFunctionBegin;
  GraftCheckPointer(count);
  GraftCheckPointer(list);
  *count = FORMATS;
  *list  = names;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeQuery - Says what a gauge file holds, from its header and its size. It reads no links.

  Collective

  Note:
  The given extents are as for `GraftGaugeLoad()`. Any result may be NULL. There are four extents, for x, y, z and t. `verified` gets the
  GRAFT_VERIFY_ bits of what loading the file would verify.
@*/
PetscErrorCode GraftGaugeQuery(MPI_Comm comm, const char path[], const PetscInt given_extents[], GraftGaugeFormat *format, PetscInt *colors,
                               PetscInt extents[], GraftPrecision *precision, unsigned *verified)
{
  GraftGaugeHeader header;

  PetscFunctionBegin;
  PetscCall(GraftGaugeReadHeader(comm, path, given_extents, &header));
  if (format) *format = names[header.format];
  if (colors) *colors = header.colors;
  for (int mu = 0; extents && mu < GRAFT_DIRECTIONS; mu++) extents[mu] = header.extents[mu];
  if (precision) *precision = header.precision;
  if (verified) *verified = GraftGaugeVerifications(&header);
  PetscFunctionReturn(PETSC_SUCCESS);
}
