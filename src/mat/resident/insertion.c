/* Filling a resident matrix: by MatSetValues() through the host copy, and by COO and from CSR arrays on the device. */
#include "mat/mirrored/mirror.h"
#include "mat/resident/resident.h"
#include "sys/agree.h"

/* One entry given to MatSetValues() while there is no host copy. */
typedef struct {
  PetscInt    row, column;
  PetscScalar value;
} DeferredEntry;

/* Collective. An empty host copy, or the present one, for a call that gives the matrix a new pattern. */
static PetscErrorCode BeginAnew(Mat A, Mat *host)
{
  Mat_Graft *a = GraftResidentOf(A);

  PetscFunctionBegin;
  if (a->sparse) PetscCall(GraftResidentDropHost(A));
  GraftSparseDestroy(&a->sparse);
  if (!a->host) {
    PetscCall(MatCreate(PetscObjectComm((PetscObject)A), &a->host));
    PetscCall(GraftResidentShareProperties(A));
    PetscCall(MatSetType(a->host, GraftHasMPIType(A) ? MATMPIAIJGRAFT : MATSEQAIJGRAFT));
    a->host->structure_only = A->structure_only;
  }
  PetscCall(GraftResidentShareProperties(A));
  a->is_staging = PETSC_TRUE;
  A->assembled = A->was_assembled = PETSC_FALSE;
  *host                           = a->host;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Some of those calls leave the host copy assembled. */
static PetscErrorCode EndAnew(Mat A)
{
  Mat host = GraftResidentOf(A)->host;

  PetscFunctionBegin;
  PetscCall(PetscLayoutReference(host->rmap, &A->rmap));
  PetscCall(PetscLayoutReference(host->cmap, &A->cmap));
  A->preallocated = PETSC_TRUE;
  PetscCall(GraftResidentReplayOptions(A));
  if (host->assembled) PetscCall(GraftResidentTakeHost(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

#define FILL_ANEW(A, function, ...) \
  do { \
    Mat host_; \
    PetscFunctionBegin; \
    PetscCall(BeginAnew(A, &host_)); \
    PetscCall(function(host_, ##__VA_ARGS__)); \
    PetscCall(EndAnew(A)); \
    PetscFunctionReturn(PETSC_SUCCESS); \
  } while (0)

static PetscErrorCode MatSetUp_Graft(Mat A)
{
  FILL_ANEW(A, MatSetUp);
}

static PetscErrorCode MatLoad_Graft(Mat A, PetscViewer viewer)
{
  FILL_ANEW(A, MatLoad, viewer);
}

/* These three options are one setting, which a preallocation also makes. */
static void ForgetNewEntryOptions(Mat A)
{
  *GraftResidentOption(A, MAT_NEW_NONZERO_LOCATIONS)      = PETSC_BOOL3_UNKNOWN;
  *GraftResidentOption(A, MAT_NEW_NONZERO_LOCATION_ERR)   = PETSC_BOOL3_UNKNOWN;
  *GraftResidentOption(A, MAT_NEW_NONZERO_ALLOCATION_ERR) = PETSC_BOOL3_UNKNOWN;
}

static PetscErrorCode MatSeqAIJSetPreallocation_Graft(Mat A, PetscInt per_row, const PetscInt counts[])
{
  if (per_row >= 0 || counts) ForgetNewEntryOptions(A);
  FILL_ANEW(A, MatSeqAIJSetPreallocation, per_row, counts);
}

static PetscErrorCode MatMPIAIJSetPreallocation_Graft(Mat A, PetscInt per_row, const PetscInt counts[], PetscInt off_per_row,
                                                      const PetscInt off_counts[])
{
  if (per_row >= 0 || counts) ForgetNewEntryOptions(A);
  FILL_ANEW(A, MatMPIAIJSetPreallocation, per_row, counts, off_per_row, off_counts);
}

/* Stock code would refuse these on some ranks alone, and leave the others in its assembly. */
static PetscErrorCode CheckRows(Mat A, const PetscInt starts[], const PetscInt columns[])
{
  PetscFunctionBegin;
  for (PetscInt row = 0; starts && row < A->rmap->n; row++) {
    PetscCheck(starts[row + 1] >= starts[row], PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "Row %" PetscInt_FMT " has length %" PetscInt_FMT,
               A->rmap->rstart + row, starts[row + 1] - starts[row]);
  }
  for (PetscInt e = 0; starts && columns && e < starts[A->rmap->n] - starts[0]; e++) {
    PetscCheck(columns[e] < A->cmap->N, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE,
               "Entry %" PetscInt_FMT " has column index %" PetscInt_FMT ", out of range for size %" PetscInt_FMT, e, columns[e],
               A->cmap->N);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Stock code sorts the rows. */
static PetscErrorCode SetRowsOnHost(Mat A, const PetscInt starts[], const PetscInt columns[], const PetscScalar values[])
{
  ForgetNewEntryOptions(A);
  FILL_ANEW(A, (GraftHasMPIType(A) ? MatMPIAIJSetPreallocationCSR : MatSeqAIJSetPreallocationCSR), starts, columns, values);
}

static PetscErrorCode MatAIJSetPreallocationCSR_Graft(Mat A, const PetscInt starts[], const PetscInt columns[], const PetscScalar values[])
{
  GraftAutoSparse sparse = NULL;
  GraftDevice     device;
  bool            out_of_order;

  PetscFunctionBegin;
  PetscCall(PetscLayoutSetUp(A->rmap));
  PetscCall(PetscLayoutSetUp(A->cmap));
  GraftCsr host = {.rows = A->rmap->n, .columns = A->cmap->N, .starts = (GraftInt *)starts, .indices = (GraftInt *)columns};

  PetscCall(GraftOnAnyRank(A->rmap->comm, !GraftRowsAreInOrder(&host), &out_of_order));
  if (out_of_order) GraftCallAgreed(A->rmap->comm, CheckRows(A, starts, columns));
  if (out_of_order) PetscFunctionReturn(SetRowsOnHost(A, starts, columns, values));
  host.entries = starts[host.rows];
  host.values  = A->structure_only ? NULL : (GraftScalar *)values;
  PetscCall(GraftResidentGetDevice(A, &device));
  PetscCall(GraftSparseCreateFromRows(device, A->rmap, A->cmap, &host, &sparse));
  if (!values && !A->structure_only) PetscCall(GraftSparseMap(sparse, GRAFT_MAP_FILL, 0, NULL));
  PetscCall(GraftResidentSetSparse(A, sparse));
  PetscCall(MatAssemblyBegin(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(A, MAT_FINAL_ASSEMBLY));
  PetscCall(MatSetOption(A, MAT_NEW_NONZERO_LOCATION_ERR, PETSC_TRUE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatResetPreallocation_Graft(Mat A)
{
  Mat_Graft *a = GraftResidentOf(A);
  Mat        host;

  PetscFunctionBegin;
  PetscCall(GraftResidentGetHost(A, NULL, &host));
  PetscCall(MatResetPreallocation(host));
  ForgetNewEntryOptions(A);
  a->is_staging = PETSC_TRUE;
  A->assembled = A->was_assembled = PETSC_FALSE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Defer(Mat A, PetscInt m, const PetscInt rows[], PetscInt n, const PetscInt columns[], const PetscScalar values[])
{
  Mat_Graft     *a       = GraftResidentOf(A);
  const bool     by_rows = *GraftResidentOption(A, MAT_ROW_ORIENTED) != PETSC_BOOL3_FALSE;
  DeferredEntry *entry;

  PetscFunctionBegin;
  for (PetscInt i = 0; i < m; i++) {
    PetscCheck(rows[i] < A->rmap->N, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "Row %" PetscInt_FMT " is out of range", rows[i]);
  }
  for (PetscInt j = 0; j < n; j++) {
    PetscCheck(columns[j] < A->cmap->N, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "Column %" PetscInt_FMT " is out of range", columns[j]);
  }
  if (!a->deferred) PetscCall(PetscSegBufferCreate(sizeof(DeferredEntry), 1024, &a->deferred));
  PetscCall(PetscSegBufferGet(a->deferred, (size_t)m * (size_t)n, &entry));
  for (PetscInt i = 0; i < m; i++) {
    for (PetscInt j = 0; j < n; j++) *entry++ = (DeferredEntry){rows[i], columns[j], values ? values[by_rows ? i * n + j : j * m + i] : 0};
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InsertDeferred(Mat A)
{
  Mat_Graft       *a = GraftResidentOf(A);
  GraftSegmentSize count;
  DeferredEntry   *entries;

  PetscFunctionBegin;
  if (!a->deferred) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSegBufferGetSize(a->deferred, &count));
  PetscCall(PetscSegBufferExtractInPlace(a->deferred, &entries));
  for (const DeferredEntry *entry = entries; entry < entries + count; entry++) {
    PetscCall(MatSetValue(a->host, entry->row, entry->column, entry->value, A->insertmode));
  }
  PetscCall(PetscSegBufferDestroy(&a->deferred));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective only if there is no host copy yet. */
static PetscErrorCode BeginStaging(Mat A)
{
  Mat host;

  PetscFunctionBegin;
  PetscCall(GraftResidentGetHost(A, NULL, &host));
  GraftResidentOf(A)->is_staging = PETSC_TRUE;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetValues_Graft(Mat A, PetscInt m, const PetscInt rows[], PetscInt n, const PetscInt columns[],
                                         const PetscScalar values[], InsertMode mode)
{
  Mat_Graft *a = GraftResidentOf(A);

  PetscFunctionBegin;
  if (!a->host && !a->sparse) PetscCall(MatSetUp(A));
  if (!a->host && A->rmap->size > 1) PetscFunctionReturn(Defer(A, m, rows, n, columns, values));
  if (!a->is_staging) PetscCall(BeginStaging(A));
  PetscCall(MatSetValues(a->host, m, rows, n, columns, values, mode));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetValuesRow_Graft(Mat A, PetscInt row, const PetscScalar values[])
{
  Mat_Graft      *a = GraftResidentOf(A);
  const PetscInt *columns;
  PetscInt        length;
  Mat             rows;

  PetscFunctionBegin;
  if (a->host || A->rmap->size == 1) {
    if (!a->is_staging) PetscCall(BeginStaging(A));
    PetscFunctionReturn(MatSetValuesRow(a->host, row, values));
  }
  PetscCall(GraftResidentGetLocalRows(A, "MatSetValuesRow", &rows));
  PetscCall(MatGetRow(rows, row - A->rmap->rstart, &length, &columns, NULL));
  PetscCall(Defer(A, 1, &row, length, columns, values));
  PetscCall(MatRestoreRow(rows, row - A->rmap->rstart, &length, &columns, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatAssemblyBegin_Graft(Mat A, MatAssemblyType type)
{
  Mat_Graft *a = GraftResidentOf(A);
  bool       has_entries;

  PetscFunctionBegin;
  if (!a->host && !a->sparse) PetscCall(MatSetUp(A));
  PetscCall(GraftOnAnyRank(PetscObjectComm((PetscObject)A), a->is_staging || a->deferred, &has_entries));
  if (!has_entries) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(BeginStaging(A));
  PetscCall(InsertDeferred(A));
  PetscCall(MatAssemblyBegin(a->host, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatAssemblyEnd_Graft(Mat A, MatAssemblyType type)
{
  Mat_Graft *a = GraftResidentOf(A);

  PetscFunctionBegin;
  if (!a->is_staging) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(MatAssemblyEnd(a->host, type));
  if (type == MAT_FINAL_ASSEMBLY) PetscCall(GraftResidentTakeHost(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Both copies are zeroed, so that inserting afterwards downloads nothing. */
static PetscErrorCode MatZeroEntries_Graft(Mat A)
{
  Mat_Graft *a = GraftResidentOf(A);

  PetscFunctionBegin;
  if (a->host) PetscCall(MatZeroEntries(a->host));
  if (!a->sparse || a->is_staging) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftSparseMap(a->sparse, GRAFT_MAP_FILL, 0, NULL));
  if (a->host) PetscCall(GraftMirrorSetSparse(a->host, a->sparse));
  PetscCall(GraftResidentSetSparse(A, a->sparse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Options about insertion are kept for whichever host copy comes; PETSc itself keeps those about symmetry. */
static PetscErrorCode MatSetOption_Graft(Mat A, MatOption option, PetscBool value)
{
  Mat host = GraftResidentOf(A)->host;

  PetscFunctionBegin;
  switch (option) {
  case MAT_NEW_NONZERO_LOCATIONS:
  case MAT_NEW_NONZERO_LOCATION_ERR:
  case MAT_NEW_NONZERO_ALLOCATION_ERR:
    ForgetNewEntryOptions(A);
    break;
  case MAT_ROW_ORIENTED:
  case MAT_KEEP_NONZERO_PATTERN:
  case MAT_IGNORE_ZERO_ENTRIES:
  case MAT_IGNORE_OFF_PROC_ENTRIES:
  case MAT_UNUSED_NONZERO_LOCATION_ERR:
  case MAT_USE_INODES:
    break;
  default:
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  *GraftResidentOption(A, option) = PetscBoolToBool3(value);
  if (host && host->preallocated) PetscCall(MatSetOption(host, option, value));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetPreallocationCOO_Graft(Mat A, PetscCount count, PetscInt rows[], PetscInt columns[])
{
  const PetscBool   local_only = (PetscBool)(*GraftResidentOption(A, MAT_IGNORE_OFF_PROC_ENTRIES) == PETSC_BOOL3_TRUE);
  Mat_Graft        *a          = GraftResidentOf(A);
  GraftAutoSparse   sparse     = NULL;
  GraftAutoAssembly assembly   = NULL;
  GraftDevice       device;

  PetscFunctionBegin;
  PetscCall(GraftResidentGetDevice(A, &device));
  PetscCall(GraftAssemblyCreate(device, A->rmap, A->cmap, count, rows, columns, local_only, &assembly, &sparse));
  PetscCall(GraftResidentSetSparse(A, sparse));
  GraftAssemblyDestroy(&a->coo);
  a->coo = GraftAssemblyReference(assembly);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc takes NULL for zeros. */
static PetscErrorCode ImportValues(GraftScope *scope, PetscInt count, const PetscScalar values[], const PetscScalar *on_device[])
{
  PetscFunctionBegin;
  if (values) PetscFunctionReturn(GraftScopeRead(scope, values, count, on_device));
  PetscCall(GraftScopeNew(scope, count, on_device));
  PetscCall(GraftDeviceFill(scope->device, (PetscScalar *)*on_device, count, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatSetValuesCOO_Graft(Mat A, const PetscScalar values[], InsertMode mode)
{
  Mat_Graft *a = GraftResidentOf(A);
  GraftScopeBegin(scope, a->device, "MatSetValuesCOO");
  const PetscScalar *on_device;

  PetscFunctionBegin;
  PetscCheck(a->coo && a->sparse && a->coo->pattern == GraftSparsePattern(a->sparse), PetscObjectComm((PetscObject)A), PETSC_ERR_ORDER,
             "Call MatSetPreallocationCOO() before MatSetValuesCOO(), and again after the pattern or the device has changed");
  PetscCheck(!a->is_staging && !a->deferred, PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "Assemble the matrix between MatSetValues() and MatSetValuesCOO()");
  GraftCallAgreed(A->rmap->comm, ImportValues(&scope, a->coo->route.count, values, &on_device));
  PetscCall(GraftAssemblyApply(a->coo, on_device, mode, a->sparse));
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(GraftResidentSetSparse(A, a->sparse));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftResidentSetInsertionOps(Mat A, bool present)
{
  PetscObject object = (PetscObject)A;
  const bool  mpi = present && GraftHasMPIType(A), seq = present && !mpi;

  PetscFunctionBegin;
  A->ops->setup         = MatSetUp_Graft;
  A->ops->load          = MatLoad_Graft;
  A->ops->setvalues     = MatSetValues_Graft;
  A->ops->setvaluesrow  = MatSetValuesRow_Graft;
  A->ops->assemblybegin = MatAssemblyBegin_Graft;
  A->ops->assemblyend   = MatAssemblyEnd_Graft;
  A->ops->zeroentries   = MatZeroEntries_Graft;
  A->ops->setoption     = MatSetOption_Graft;
  PetscCall(PetscObjectComposeFunction(object, "MatSeqAIJSetPreallocation_C", seq ? MatSeqAIJSetPreallocation_Graft : NULL));
  PetscCall(PetscObjectComposeFunction(object, "MatSeqAIJSetPreallocationCSR_C", seq ? MatAIJSetPreallocationCSR_Graft : NULL));
  PetscCall(PetscObjectComposeFunction(object, "MatMPIAIJSetPreallocation_C", mpi ? MatMPIAIJSetPreallocation_Graft : NULL));
  PetscCall(PetscObjectComposeFunction(object, "MatMPIAIJSetPreallocationCSR_C", mpi ? MatAIJSetPreallocationCSR_Graft : NULL));
  PetscCall(PetscObjectComposeFunction(object, "MatResetPreallocation_C", present ? MatResetPreallocation_Graft : NULL));
  PetscCall(PetscObjectComposeFunction(object, "MatSetPreallocationCOO_C", present ? MatSetPreallocationCOO_Graft : NULL));
  PetscCall(PetscObjectComposeFunction(object, "MatSetValuesCOO_C", present ? MatSetValuesCOO_Graft : NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}
