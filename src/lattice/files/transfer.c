/* A file is an array of cells: the links of one site, or single links where sites share them. A rank walks through its own cells in
   the file's order, and moves them in batches, with one request for each run of adjacent cells. No rank waits for another meanwhile. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include "sys/agree.h"
#include "sys/batch_size.h"
#include "lattice/files/transfer.h"
#include <petscbt.h> /* only after petscsys.h, in newer versions */

enum { BATCH_BYTES = GRAFT_BATCH_SIZE(1 << 19, 20000), LIST_BATCH = GRAFT_BATCH_SIZE(4096, 4), LONG_PATH = 200 };

typedef struct {
  int64_t   position; /* in the file's array */
  GraftSite site;
  int       first; /* its first link, as an index into the format's directions */
} Cell;

typedef struct {
  const char                *path, *label;
  const GraftGaugeHeader    *header;
  const GraftGaugeFormatOps *format;
  const GraftBox            *box;
  bool                       is_loading, checks_unitarity;
  GraftFieldArrays           arrays;
  MPI_File                   file;
  GraftTransferResult       *result;

  int        cell_links;
  size_t     cell_bytes, count, capacity;
  Cell      *cells;
  GraftByte *bytes;
} Transfer;

static PetscErrorCode CheckCall(const Transfer *transfer, int code)
{
  char cause[MPI_MAX_ERROR_STRING] = "";
  int  length;

  PetscFunctionBegin;
  if (code == MPI_SUCCESS) PetscFunctionReturn(PETSC_SUCCESS);
  (void)MPI_Error_string(code, cause, &length);
  SETERRQ(PETSC_COMM_SELF, transfer->is_loading ? PETSC_ERR_FILE_READ : PETSC_ERR_FILE_WRITE, "%s: cannot %s: %s", transfer->label,
          transfer->is_loading ? "read" : "write", cause);
}

static PetscErrorCode MoveBytes(const Transfer *transfer, int64_t offset, size_t size, GraftByte bytes[])
{
  MPI_Status status;
  int        moved;

  PetscFunctionBegin;
  if (transfer->is_loading) PetscCall(CheckCall(transfer, MPI_File_read_at(transfer->file, offset, bytes, (int)size, MPI_BYTE, &status)));
  else PetscCall(CheckCall(transfer, MPI_File_write_at(transfer->file, offset, bytes, (int)size, MPI_BYTE, &status)));
  PetscCallMPI(MPI_Get_count(&status, MPI_BYTE, &moved));
  PetscCall(CheckCall(transfer, moved == (int)size ? MPI_SUCCESS : MPI_ERR_IO));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MoveBatch(const Transfer *transfer)
{
  const Cell  *cells = transfer->cells;
  const size_t size  = transfer->cell_bytes;

  PetscFunctionBegin;
  for (size_t first = 0, end = 1; first < transfer->count; end++) {
    if (end < transfer->count && cells[end].position == cells[end - 1].position + 1) continue;
    PetscCall(MoveBytes(transfer, transfer->header->start + cells[first].position * (int64_t)size, (end - first) * size,
                        transfer->bytes + first * size));
    first = end;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A fault waits until the checksum is known, which is the better evidence. */
static void Inspect(const Transfer *transfer, GraftSite site, int mu, const double link[])
{
  GraftTransferResult *result = transfer->result;
  const int            colors = transfer->header->colors;
  const char          *fault  = NULL;

  if (!GraftLinkIsFinite(colors, link)) fault = "is not finite";
  else if (transfer->checks_unitarity && !GraftLinkIsUnitary(colors, link)) fault = "is far from unitary";
  if (fault && !*result->fault) {
    (void)snprintf(result->fault, sizeof(result->fault), GRAFT_LINK_FORMAT " %s", GraftNameLink(transfer->box, site, mu), fault);
  }
  if (result->needs_double || transfer->header->precision == GRAFT_SINGLE) return;
  for (size_t k = 0; k < GraftLinkBytes(transfer->header) / sizeof(double); k++) result->needs_double |= link[k] != (float)link[k];
}

static void ConvertBatch(const Transfer *transfer)
{
  const GraftGaugeHeader *header     = transfer->header;
  const GraftFieldArrays  arrays     = transfer->arrays;
  const size_t            link_bytes = GraftLinkBytes(header);
  double                  link[GRAFT_MAX_LINK_REALS];

  for (size_t c = 0; c < transfer->count; c++) {
    const Cell *cell  = &transfer->cells[c];
    GraftByte  *bytes = transfer->bytes + c * transfer->cell_bytes;

    for (int k = 0; k < transfer->cell_links; k++) {
      const int mu = transfer->format->directions[cell->first + k];

      if (transfer->is_loading) {
        GraftLinkDecode(header, bytes + k * link_bytes, link);
        Inspect(transfer, cell->site, mu, link);
        GraftWrite(&arrays, cell->site, mu, GraftPartWhole(&arrays), link);
      } else {
        GraftRead(&arrays, cell->site, mu, GraftPartWhole(&arrays), link);
        GraftLinkEncode(header, link, bytes + k * link_bytes);
      }
    }
    if (header->has_checksum) {
      transfer->format->add_to_checksum(header, cell->position, bytes, transfer->cell_bytes, transfer->result->checksum);
    }
  }
}

static PetscErrorCode Flush(Transfer *transfer)
{
  PetscFunctionBegin;
  if (transfer->is_loading) PetscCall(MoveBatch(transfer));
  ConvertBatch(transfer);
  if (!transfer->is_loading) PetscCall(MoveBatch(transfer));
  transfer->count = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsInBox(const GraftBox *box, const int x[])
{
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    if (x[mu] < 0 || x[mu] >= box->extents[mu]) return false;
  }
  return true;
}

/* Does nothing if the site is another rank's. */
static PetscErrorCode AddCell(Transfer *transfer, int64_t position, const int x[], int first)
{
  PetscFunctionBegin;
  if (IsInBox(transfer->box, x)) transfer->cells[transfer->count++] = (Cell){position, GraftSiteAt(transfer->box, x), first};
  if (transfer->count == transfer->capacity) PetscCall(Flush(transfer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AddLinksAround(Transfer *transfer, int64_t odd_site, const int x[])
{
  const GraftBox *box = transfer->box;

  PetscFunctionBegin;
  for (int k = 0; k < GRAFT_DIRECTIONS; k++) {
    const int64_t position                = 2 * (odd_site * GRAFT_DIRECTIONS + k);
    const int     mu                      = transfer->format->directions[k];
    int           below[GRAFT_DIRECTIONS] = {x[0], x[1], x[2], x[3]};

    below[mu] = x[mu] == 0 && !GraftBoxIsSplit(box, mu) ? box->extents[mu] - 1 : x[mu] - 1;
    PetscCall(AddCell(transfer, position, x, k));
    PetscCall(AddCell(transfer, position + 1, below, k));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Where only odd sites are stored, some of a rank's links are with the sites one step past its box. */
static PetscErrorCode WalkInOrder(Transfer *transfer)
{
  const GraftBox *box                 = transfer->box;
  const int      *axes                = transfer->format->axes;
  const bool      only_odd            = transfer->format->has_odd_sites_only;
  int             x[GRAFT_DIRECTIONS] = {0}, carried;

  PetscFunctionBegin;
  do {
    int64_t position = 0;

    for (int k = 0; k < GRAFT_DIRECTIONS; k++) {
      const int mu = axes[k];

      position = position * box->global_extents[mu] + (box->origin[mu] + x[mu]) % box->global_extents[mu];
    }
    if (!only_odd) PetscCall(AddCell(transfer, position, x, 0));
    else if (GraftBoxParity(box, x) == GRAFT_ODD) PetscCall(AddLinksAround(transfer, position / 2, x));
    for (carried = GRAFT_DIRECTIONS - 1; carried >= 0; carried--) {
      const int mu = axes[carried];

      if (++x[mu] < box->extents[mu] + (only_odd && GraftBoxIsSplit(box, mu))) break;
      x[mu] = 0;
    }
  } while (carried >= 0);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The list has as many entries as there are sites. So if none is out of range and no rank meets a site twice, none is missing. */
static PetscErrorCode AddListedSite(Transfer *transfer, int64_t position, uint32_t number, PetscBT seen)
{
  const GraftBox *box  = transfer->box;
  uint32_t        rest = number;
  int             x[GRAFT_DIRECTIONS];

  PetscFunctionBegin;
  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    x[mu] = (int)(rest % box->global_extents[mu]) - box->origin[mu];
    rest /= box->global_extents[mu];
  }
  GraftCheckFile(rest == 0, transfer->label, "is corrupt: its list of sites has the number %" PRIu32 ", which is past the last", number);
  if (!IsInBox(box, x)) PetscFunctionReturn(PETSC_SUCCESS);
  GraftCheckFile(!PetscBTLookupSet(seen, GraftSiteLocalNumber(box, GraftSiteAt(box, x))), transfer->label,
                 "is corrupt: its list of sites has the number %" PRIu32 " twice", number);
  PetscCall(AddCell(transfer, position, x, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode WalkByList(Transfer *transfer, GraftScope *scope)
{
  const GraftGaugeHeader *header = transfer->header;
  const int64_t           volume = GraftGaugeVolume(header), width = sizeof(uint32_t);
  const size_t            length = PetscBTLength(GraftBoxCount(transfer->box, GRAFT_ALL));
  GraftByte               list[LIST_BATCH * sizeof(uint32_t)];
  PetscBT                 seen;

  PetscFunctionBegin;
  PetscCall(GraftScopeNewHost(scope, length, &seen));
  PetscCall(PetscMemzero(seen, length));
  for (int64_t position = 0; position < volume; position++) {
    const int64_t k = position % LIST_BATCH;

    if (k == 0) PetscCall(MoveBytes(transfer, header->site_list + position * width, PetscMin(volume - position, LIST_BATCH) * width, list));
    PetscCall(AddListedSite(transfer, position, GraftGet32(list + k * width, header->byte_order), seen));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MoveLinks(Transfer *transfer, GraftScope *scope)
{
  PetscFunctionBegin;
  if (transfer->header->site_list) PetscCall(WalkByList(transfer, scope));
  else PetscCall(WalkInOrder(transfer));
  PetscCall(Flush(transfer));
  if (!transfer->is_loading) PetscCall(CheckCall(transfer, MPI_File_sync(transfer->file)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Open MPI fails on a path of one letter and overflows a buffer on a long one, and ROMIO takes what precedes a colon for a driver. */
static bool SuitsMpi(const char path[])
{
  return strlen(path) > 1 && strlen(path) < LONG_PATH && !strchr(path, ':');
}

/* Each rank opens the file for itself, so that one which cannot leaves no other waiting. */
static PetscErrorCode Open(Transfer *transfer, int descriptor)
{
  const int mode = transfer->is_loading ? MPI_MODE_RDONLY : MPI_MODE_WRONLY;
  char      alias[32];

  PetscFunctionBegin;
  PetscCheck(descriptor >= 0, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "%s: not every rank can open it: %s", transfer->label, strerror(errno));
  (void)snprintf(alias, sizeof(alias), "/dev/fd/%d", descriptor);
  PetscCall(CheckCall(
      transfer, MPI_File_open(MPI_COMM_SELF, SuitsMpi(transfer->path) ? transfer->path : alias, mode, MPI_INFO_NULL, &transfer->file)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode OpenAndMove(Transfer *transfer, GraftScope *scope)
{
  const int      descriptor = open(transfer->path, (transfer->is_loading ? O_RDONLY : O_WRONLY) | O_CLOEXEC);
  PetscErrorCode error      = Open(transfer, descriptor);
  int            closing    = MPI_SUCCESS;

  PetscFunctionBegin;
  if (!error) {
    error   = MoveLinks(transfer, scope);
    closing = MPI_File_close(&transfer->file);
  }
  if (descriptor >= 0) (void)close(descriptor);
  PetscCall(error);
  PetscCall(CheckCall(transfer, closing));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TransferOwnPart(Transfer *transfer, GraftField links, GraftDevice device, GraftAccess use)
{
  const bool by_link = transfer->format->has_odd_sites_only;

  PetscFunctionBegin;
  GraftScopeBegin(scope, device, transfer->is_loading ? "GraftGaugeLoad" : "GraftGaugeSave");
  transfer->cell_links = by_link ? 1 : GRAFT_DIRECTIONS;
  transfer->cell_bytes = by_link ? GraftLinkBytes(transfer->header) : GraftGaugeSiteBytes(transfer->header);
  transfer->capacity   = BATCH_BYTES / transfer->cell_bytes;
  PetscCall(GraftScopeNewHost(&scope, transfer->capacity, &transfer->cells));
  PetscCall(GraftScopeNewHost(&scope, BATCH_BYTES, &transfer->bytes));
  PetscCall(GraftFieldOpen(&scope, links, GRAFT_ALL, use, &transfer->arrays));
  if (GraftBoxCount(transfer->box, GRAFT_ALL) > 0) PetscCall(OpenAndMove(transfer, &scope));
  PetscCall(GraftScopeEnd(&scope));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftGaugeTransfer(GraftField links, GraftAccess use, const char path[], const char label[], const GraftGaugeHeader *header,
                                  GraftTransferResult *result)
{
  MPI_Comm               comm     = PetscObjectComm((PetscObject)links);
  Transfer               transfer = {.path = path, .label = label, .header = header, .format = GraftGaugeOps(header), .result = result};
  const GraftFieldShape *shape;

  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(links, GRAFT_ALL, &shape));
  PetscCall(PetscMemzero(result, sizeof(*result)));
  transfer.box              = GraftLatticeBox(shape->lattice);
  transfer.is_loading       = use == GRAFT_WRITE;
  transfer.checks_unitarity = GraftGaugeVerifications(header) & GRAFT_VERIFY_UNITARITY;
  GraftCallAgreed(comm, TransferOwnPart(&transfer, links, shape->device, use));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, result->checksum, 2, MPI_UINT32_T, transfer.format->checksums_add ? MPI_SUM : MPI_BXOR, comm));
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &result->needs_double, 1, MPI_C_BOOL, MPI_LOR, comm));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftGaugeCreateOnHost(GraftLattice lattice, int colors, GraftPrecision precision, GraftField *links)
{
  const GraftFieldShape shape = {.lattice          = lattice,
                                 .kind             = GRAFT_FIELD_GAUGE,
                                 .colors           = colors,
                                 .dimension        = colors,
                                 .subset           = GRAFT_ALL,
                                 .arrays.precision = precision};

  return GraftFieldCreateWithShape(&shape, GRAFTCPU, links);
}

PetscErrorCode GraftGaugeGetShape(GraftField links, const GraftFieldShape **shape)
{
  PetscFunctionBegin;
  PetscCall(GraftFieldGetShape(links, GRAFT_ALL, shape));
  PetscCheck((*shape)->kind == GRAFT_FIELD_GAUGE, PetscObjectComm((PetscObject)links), PETSC_ERR_ARG_WRONG,
             "A gauge file goes with a field of the kind GRAFT_FIELD_GAUGE");
  PetscFunctionReturn(PETSC_SUCCESS);
}
