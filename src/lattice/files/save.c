/* All ranks write their links into a temporary file. The first then adds the header, with the checksum, and renames it. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include "sys/agree.h"
#include "sys/replacement.h"
#include "lattice/files/transfer.h"

typedef struct {
  const char      *path;
  GraftGaugeHeader header;
  GraftField       links; /* on the cpu device: the user's, or the copy */
  GraftField       copy;

  /* On the first rank. */
  GraftReplacement replacement;
  int              descriptor;
} Save;

#define CheckHolds(condition, save, format, ...) \
  PetscCheck(condition, PETSC_COMM_SELF, PETSC_ERR_ARG_INCOMP, "%s: the %s format " format, (save)->path, \
             GraftGaugeOps(&(save)->header)->title, ##__VA_ARGS__)

static PetscErrorCode Plan(Save *save, const GraftFieldShape *shape, GraftGaugeFormat name, unsigned options)
{
  GraftGaugeHeader          *header  = &save->header;
  const int                 *extents = GraftLatticeBox(shape->lattice)->global_extents;
  const GraftGaugeFormatOps *format;

  PetscFunctionBegin;
  PetscCheck(!(options & ~(GRAFT_SAVE_SINGLE | GRAFT_SAVE_TWO_ROWS)), PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "Unknown options %u",
             options);
  PetscCall(GraftGaugeFindFormat(name, &header->format));
  format = GraftGaugeOps(header);
  CheckHolds(!format->is_su3_only || shape->colors == 3, save, "holds only SU(3), not SU(%d)", shape->colors);
  CheckHolds(!format->has_odd_sites_only || GraftLatticeIsBipartite(shape->lattice), save,
             "holds only even extents, not " GRAFT_EXTENTS_FORMAT, GraftEachExtent(extents));
  CheckHolds(format->has_single || !(options & GRAFT_SAVE_SINGLE), save, "has no single precision");
  if (options & GRAFT_SAVE_TWO_ROWS) {
    CheckHolds(format->has_two_rows && (shape->colors == 2 || shape->colors == 3), save, "has no two-row form for SU(%d)", shape->colors);
    header->coding = GRAFT_LINK_SHORT;
  }
  if (format->has_quaternions && shape->colors == 2) header->coding = GRAFT_LINK_QUATERNION;
  header->colors       = shape->colors;
  header->precision    = format->has_double && !(options & GRAFT_SAVE_SINGLE) ? GRAFT_DOUBLE : GRAFT_SINGLE;
  header->byte_order   = format->byte_order;
  header->has_checksum = format->add_to_checksum != NULL;
  PetscCall(PetscArraycpy(header->extents, extents, GRAFT_DIRECTIONS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Makes a link what a reader will get, and says whether that is still the same link but for rounding. */
static bool Survives(const GraftGaugeHeader *header, double link[])
{
  const double tolerance = 1e-4;
  GraftByte    bytes[GRAFT_MAX_LINK_REALS * sizeof(double)];
  double       read[GRAFT_MAX_LINK_REALS];
  bool         is_same = true;

  GraftLinkEncode(header, link, bytes);
  GraftLinkDecode(header, bytes, read);
  for (int k = 0; k < 2 * header->colors * header->colors; k++) {
    is_same &= fabs(read[k] - link[k]) <= tolerance;
    link[k] = read[k];
  }
  return is_same || header->coding == GRAFT_LINK_MATRIX;
}

/* Refuses links that could not be read back. With `rounds`, the field becomes what will be read. */
static PetscErrorCode Screen(const Save *save, bool rounds)
{
  const GraftFieldShape *shape;
  const GraftBox        *box;
  GraftFieldArrays       arrays;
  double                 link[GRAFT_MAX_LINK_REALS];

  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(save->links, GRAFT_ALL, &shape));
  box = GraftLatticeBox(shape->lattice);
  GraftScopeBegin(scope, shape->device, "GraftGaugeSave");
  PetscCall(GraftFieldOpen(&scope, save->links, GRAFT_ALL, rounds ? GRAFT_UPDATE : GRAFT_READ, &arrays));
  for (int k = 0; k < GraftBoxCount(box, GRAFT_ALL); k++) {
    const GraftSite site = GraftSiteOf(box, GRAFT_ALL, k);

    for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
      GraftRead(&arrays, site, mu, GraftPartWhole(&arrays), link);
      PetscCheck(GraftLinkIsFinite(shape->colors, link), PETSC_COMM_SELF, PETSC_ERR_FP,
                 "%s: not written: " GRAFT_LINK_FORMAT " is not finite", save->path, GraftNameLink(box, site, mu));
      if (!rounds) continue;
      CheckHolds(Survives(&save->header, link), save, "shortens links of SU(%d), but " GRAFT_LINK_FORMAT " is not in that group",
                 shape->colors, GraftNameLink(box, site, mu));
      GraftWrite(&arrays, site, mu, GraftPartWhole(&arrays), link);
    }
  }
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* What a header records is measured on the links as they will be read: on the host, in double precision, after any loss. */
static PetscErrorCode Prepare(Save *save, const GraftFieldShape *shape)
{
  GraftGaugeHeader *header   = &save->header;
  const bool        measures = GraftGaugeOps(header)->records_plaquette;
  const bool        rounds   = header->coding != GRAFT_LINK_MATRIX || (measures && header->precision < shape->arrays.precision);
  const bool        widens   = measures && shape->arrays.precision == GRAFT_SINGLE;
  PetscReal         plaquette, link_trace;

  PetscFunctionBegin;
  if (rounds || widens || strcmp(shape->device->name, GRAFTCPU) != 0) {
    PetscCall(GraftGaugeCreateOnHost(shape->lattice, shape->colors, widens ? GRAFT_DOUBLE : shape->arrays.precision, &save->copy));
    PetscCall(GraftFieldCopy(save->links, GRAFT_ALL, save->copy));
    save->links = save->copy;
  }
  GraftCallAgreed(PetscObjectComm((PetscObject)save->links), Screen(save, rounds));
  if (!measures) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftGaugePlaquette(save->links, &plaquette));
  PetscCall(GraftGaugeLinkTrace(save->links, &link_trace));
  header->plaquette  = (GraftRecorded){.is_present = true, .value = plaquette};
  header->link_trace = (GraftRecorded){.is_present = true, .value = link_trace};
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Space is reserved where the file system can do so. A full disk then shows early, and with its cause, which MPI-IO does not give. */
static PetscErrorCode CreateFile(Save *save)
{
  GraftGaugeMargin before = {0}, after = {0};
  struct stat      status;
  const bool       exists = !stat(save->path, &status);

  PetscFunctionBegin;
  PetscCheck(!exists || S_ISREG(status.st_mode), PETSC_COMM_SELF, PETSC_ERR_FILE_WRITE, "%s: cannot write: it is not a regular file",
             save->path);
  PetscCall(GraftReplacementCreate(&save->replacement, save->path, exists ? &status : NULL, &save->descriptor));
  GraftGaugeOps(&save->header)->compose(&save->header, &before, &after);
  save->header.start = (int64_t)before.size;
  if (fallocate(save->descriptor, 0, 0, save->header.start + GraftGaugeDataBytes(&save->header) + (int64_t)after.size)) {
    GraftCheckWrite(errno != ENOSPC && errno != EDQUOT && errno != EFBIG, save->path, errno);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WriteMargin(const Save *save, const GraftGaugeMargin *margin, int64_t offset)
{
  const ssize_t count = pwrite(save->descriptor, margin->bytes, margin->size, offset);

  PetscFunctionBegin;
  GraftCheckWrite(count == (ssize_t)margin->size, save->path, count < 0 ? errno : ENOSPC);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FinishFile(Save *save)
{
  GraftGaugeMargin before = {0}, after = {0};

  PetscFunctionBegin;
  GraftGaugeOps(&save->header)->compose(&save->header, &before, &after);
  PetscCall(WriteMargin(save, &before, 0));
  PetscCall(WriteMargin(save, &after, save->header.start + GraftGaugeDataBytes(&save->header)));
  GraftCheckWrite(!fsync(save->descriptor), save->path, errno);
  PetscCall(GraftReplacementCommit(&save->replacement, save->path));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Write(Save *save, const GraftFieldShape *shape)
{
  MPI_Comm            comm = PetscObjectComm((PetscObject)save->links);
  char                temporary[sizeof(save->replacement.temporary)];
  GraftTransferResult result;
  PetscMPIInt         rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(comm, &rank));
  PetscCall(Prepare(save, shape));
  GraftCallAgreed(comm, rank == 0 ? CreateFile(save) : PETSC_SUCCESS);
  PetscCall(PetscArraycpy(temporary, save->replacement.temporary, sizeof(temporary)));
  PetscCallMPI(MPI_Bcast(temporary, (PetscMPIInt)sizeof(temporary), MPI_CHAR, 0, comm));
  PetscCallMPI(MPI_Bcast(&save->header.start, 1, MPI_INT64_T, 0, comm));
  PetscCall(GraftGaugeTransfer(save->links, GRAFT_READ, temporary, save->path, &save->header, &result));
  PetscCall(PetscArraycpy(save->header.checksum, result.checksum, 2));
  GraftCallAgreed(comm, rank == 0 ? FinishFile(save) : PETSC_SUCCESS);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugeSave - Writes a field of links as a file that the format's own code can read.

  Collective

  Notes:
  With no options the file has whole matrices in double precision, but for MILC's floats and HiRep's quaternions for SU(2). NERSC and ILDG
  files take `GRAFT_SAVE_SINGLE`, and NERSC files `GRAFT_SAVE_TWO_ROWS`.

  Apart from a date, the bytes do not depend on the ranks or the device. If the format cannot hold the field, or writing fails, all ranks
  get the error, and a file of that name is left as it was.
@*/
PetscErrorCode GraftGaugeSave(GraftField links, const char path[], GraftGaugeFormat format, unsigned options)
{
  Save                   save = {.path = path, .links = links, .descriptor = -1};
  const GraftFieldShape *shape;
  PetscErrorCode         error;

  PetscFunctionBegin;
  PetscCall(GraftGaugeGetShape(links, &shape));
  GraftCheckPointer(path);
  GraftCheckPointer(format);
  GraftCallAgreed(PetscObjectComm((PetscObject)links), Plan(&save, shape, format, options));
  error = Write(&save, shape);
  if (save.descriptor >= 0) (void)close(save.descriptor);
  GraftReplacementDiscard(&save.replacement);
  PetscCall(GraftFieldDestroy(&save.copy));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}
