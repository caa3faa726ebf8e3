/* Makes the rows of a workload: its pattern, perhaps renumbered, with values. */
#include <math.h>
#include "io/rows.h"
#include "io/workload.h"

enum { SHUFFLE_WINDOW = 4096 };

/* A renumbering of the rows from `first` on. */
typedef struct {
  PetscInt first, *to, *from;
} Shuffling;

/* Whether the source is NAME:SIZE for a known name. Anything else is a path. */
PetscBool GraftIsWorkload(const char source[])
{
  return strchr(source, ':') && GraftWorkloadFind(source) ? PETSC_TRUE : PETSC_FALSE;
}

static PetscErrorCode ParseWorkload(const GraftRows *rows, GraftGenerator *generator)
{
  const GraftWorkload *workload = GraftWorkloadFind(rows->source);
  const char          *digits   = strchr(rows->source, ':') + 1;
  const double         size     = digits[strspn(digits, "0123456789")] ? 0 : strtod(digits, NULL);
  const double         height   = workload->dimensions ? workload->unknowns * pow(size, workload->dimensions) : exp2(size);

  PetscFunctionBegin;
  PetscCheck(size >= 1, rows->comm, PETSC_ERR_ARG_WRONG, "%s: the size must be a positive whole number, as in %s:16", rows->source,
             workload->name);
  PetscCheck(height < PetscMin((double)PETSC_MAX_INT, 0x1p48), rows->comm, PETSC_ERR_SUP,
             "%s: %.3g rows are too many for this PETSc's %zu-bit indices", rows->source, height, 8 * sizeof(PetscInt));
  *generator       = (GraftGenerator){.workload = workload, .size = (PetscInt)size, .height = (PetscInt)llround(height)};
  generator->width = workload->rowsPerColumn ? PetscMax(generator->height / workload->rowsPerColumn, 1) : generator->height;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Shuffles the windows that hold the local rows or their neighbours. */
static PetscErrorCode Shuffle(const GraftGenerator *generator, PetscLayout layout, Shuffling *shuffling)
{
  const PetscInt64 n = generator->size, reach = n * n + n + 1 + SHUFFLE_WINDOW;
  const PetscInt64 first = PetscMax(layout->rstart - reach, 0) / SHUFFLE_WINDOW * SHUFFLE_WINDOW;
  const PetscInt64 end   = PetscMin(((layout->rend + reach) / SHUFFLE_WINDOW + 1) * SHUFFLE_WINDOW, generator->height);

  PetscFunctionBegin;
  shuffling->first = (PetscInt)first;
  PetscCall(PetscMalloc2(end - first, &shuffling->to, end - first, &shuffling->from));
  for (PetscInt64 start = first; start < end; start += SHUFFLE_WINDOW) {
    const PetscInt length = (PetscInt)PetscMin(SHUFFLE_WINDOW, end - start);
    PetscInt      *window = shuffling->to + (start - first);
    uint64_t       stream = GraftDrawBegin(GRAFT_DRAW_SHUFFLE, (PetscInt)start);

    for (PetscInt k = 0; k < length; k++) {
      const PetscInt other = GraftDrawBelow(&stream, k + 1);

      if (other != k) window[k] = window[other];
      window[other] = (PetscInt)start + k;
    }
    for (PetscInt k = 0; k < length; k++) shuffling->from[window[k] - first] = (PetscInt)start + k;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AllocateRows(GraftRows *rows, const GraftGenerator *generator)
{
  const GraftWorkload *workload = generator->workload;
  PetscInt64           entries  = (PetscInt64)rows->layout->n * workload->rowLength;

  PetscFunctionBegin;
  if (workload->draws) {
    PetscCall(GraftRowsCheckRoom(rows, entries));
    entries = 0;
    for (PetscInt row = rows->layout->rstart; row < rows->layout->rend; row++) entries += workload->draws(generator, row);
  }
  if (!workload->dimensions) entries += rows->layout->n; /* a random graph may gain a diagonal */
  PetscCall(GraftRowsAllocate(rows, entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt DrawColumns(const GraftGenerator *generator, const Shuffling *shuffling, PetscInt row, PetscInt columns[])
{
  const GraftWorkload *workload = generator->workload;
  const PetscInt       count = workload->pattern(generator, workload->isShuffled ? shuffling->from[row - shuffling->first] : row, columns);

  for (PetscInt k = 0; workload->isShuffled && k < count; k++) columns[k] = shuffling->to[columns[k] - shuffling->first];
  return count;
}

static void DrawValues(PetscInt row, PetscInt count, PetscScalar values[])
{
  uint64_t stream = GraftDrawBegin(GRAFT_DRAW_VALUES, row);

  for (PetscInt k = 0; k < count; k++) values[k] = 2 * GraftDrawFraction(&stream) - 1;
}

/* A stencil's boundary makes it definite; a graph has none, so its diagonal dominates strictly. */
static void SetLaplacian(const GraftWorkload *workload, PetscInt row, PetscInt count, const PetscInt columns[], PetscScalar values[])
{
  const PetscReal diagonal = (PetscReal)(workload->isStencil ? workload->rowLength - 1 : count);

  for (PetscInt k = 0; k < count; k++) values[k] = columns[k] == row ? diagonal : -1;
}

static PetscErrorCode FillRows(GraftRows *rows, const GraftGenerator *generator, GraftWorkloadValues kind)
{
  const GraftWorkload *workload    = generator->workload;
  const bool           isLaplacian = kind == GRAFT_VALUES_LAPLACIAN && generator->width == generator->height;
  Shuffling            shuffling   = {0};

  PetscFunctionBegin;
  PetscCall(AllocateRows(rows, generator));
  if (workload->isShuffled) PetscCall(Shuffle(generator, rows->layout, &shuffling));
  for (PetscInt i = 0; i < rows->layout->n; i++) {
    const PetscInt row     = rows->layout->rstart + i;
    PetscInt      *columns = rows->columns + rows->offsets[i];
    PetscScalar   *values  = rows->values + rows->offsets[i];
    PetscInt       count   = DrawColumns(generator, &shuffling, row, columns);

    if (!workload->dimensions && isLaplacian) columns[count++] = row;
    if ((!workload->dimensions || workload->isShuffled) && count) PetscCall(PetscSortRemoveDupsInt(&count, columns));
    if (isLaplacian) SetLaplacian(workload, row, count, columns, values);
    else DrawValues(row, count, values);
    rows->offsets[i + 1] = rows->offsets[i] + count;
  }
  PetscCall(PetscFree2(shuffling.to, shuffling.from));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective. The source must pass GraftIsWorkload(). */
PetscErrorCode GraftRowsGenerate(GraftRows *rows, GraftWorkloadValues kind)
{
  GraftGenerator generator;

  PetscFunctionBegin;
  PetscCall(ParseWorkload(rows, &generator));
  PetscCall(GraftRowsSetSizes(rows, generator.height, generator.width));
  GraftCallAgreed(rows->comm, FillRows(rows, &generator, kind));
  if (generator.workload->dimensions && kind == GRAFT_VALUES_LAPLACIAN) rows->traits = (GraftTraits){PETSC_TRUE, PETSC_TRUE, PETSC_TRUE};
  PetscFunctionReturn(PETSC_SUCCESS);
}
