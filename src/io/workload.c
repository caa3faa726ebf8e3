/* Generated matrices, such as poisson27:128. A row depends on its number alone, so any rank can make any row. */
#include <math.h>
#include <stdint.h>
#include "io/rows.h"

enum { SHUFFLE_WINDOW = 4096, UNIFORM_DRAWS = 16, RMAT_DRAWS = 8 };

/* R-MAT's chances of the four quadrants, by row half and column half. */
static const double quadrant[2][2] = {{0.57, 0.19}, {0.19, 0.05}};

typedef struct Generator Generator;

typedef struct {
  const char *name;
  PetscInt (*pattern)(const Generator *, PetscInt row, PetscInt columns[]); /* returns how many columns it wrote */
  int       rowLength;                                                      /* the longest for a grid, else the mean */
  int       dimensions;                                                     /* of a grid; 0 for a random graph of 2^size rows */
  int       unknowns;                                                       /* at a grid point */
  PetscBool corners;                                                        /* the stencil is a box, not a star */
} Workload;

struct Generator {
  const Workload *workload;
  PetscInt        size, height;
  PetscInt        firstShuffled, *toShuffled, *fromShuffled; /* the renumbering, from firstShuffled on */
};

/* SplitMix64, whose state is a counter: a stream can be opened for any key. */
typedef enum { STREAM_COLUMNS, STREAM_COUNT, STREAM_SHUFFLE, STREAM_VALUES, STREAM_KINDS } StreamKind;

static inline uint64_t Draw(uint64_t *state)
{
  uint64_t bits = *state += 0x9e3779b97f4a7c15;

  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

static inline uint64_t OpenStream(StreamKind kind, PetscInt key)
{
  uint64_t seed = (uint64_t)key * STREAM_KINDS + kind;

  return Draw(&seed);
}

/* Uniform in (0, 1). */
static inline double DrawFraction(uint64_t *state)
{
  return ((double)(int64_t)(Draw(state) >> 12) + 0.5) * 0x1p-52;
}

static PetscInt GridPattern(const Generator *generator, PetscInt row, PetscInt columns[])
{
  const Workload *workload = generator->workload;
  const PetscInt  n = generator->size, depth = workload->dimensions == 3 ? n : 1, unknowns = workload->unknowns;
  const PetscInt  point = row / unknowns, x = point % n, y = point / n % n, z = point / n / n;
  PetscInt        count = 0;

  for (PetscInt k = PetscMax(z - 1, 0); k <= PetscMin(z + 1, depth - 1); k++) {
    for (PetscInt j = PetscMax(y - 1, 0); j <= PetscMin(y + 1, n - 1); j++) {
      const PetscInt line = (k * n + j) * n, reach = workload->corners ? 1 : 1 - (k != z) - (j != y);
      const PetscInt first = line + PetscMax(x - reach, 0), last = line + PetscMin(x + reach, n - 1);

      if (reach < 0) continue;
      for (PetscInt column = first * unknowns; column < (last + 1) * unknowns; column++) columns[count++] = column;
    }
  }
  return count;
}

static PetscInt ShuffledPattern(const Generator *generator, PetscInt row, PetscInt columns[])
{
  const PetscInt count = GridPattern(generator, generator->fromShuffled[row - generator->firstShuffled], columns);

  for (PetscInt k = 0; k < count; k++) columns[k] = generator->toShuffled[columns[k] - generator->firstShuffled];
  return count;
}

static PetscInt UniformPattern(const Generator *generator, PetscInt row, PetscInt columns[])
{
  uint64_t stream = OpenStream(STREAM_COLUMNS, row);

  for (int k = 0; k < UNIFORM_DRAWS; k++) columns[k] = (PetscInt)(Draw(&stream) & (uint64_t)(generator->height - 1));
  return UNIFORM_DRAWS;
}

/* How many of R-MAT's draws land in a row: a Poisson variate, found by counting arrivals. */
static PetscInt RmatDraws(const Generator *generator, PetscInt row)
{
  uint64_t stream = OpenStream(STREAM_COUNT, row);
  double   time   = (double)RMAT_DRAWS * (double)generator->height;
  PetscInt draws  = -1;

  for (PetscInt level = 0; level < generator->size; level++) {
    const double *half = quadrant[(row >> level) & 1];

    time *= half[0] + half[1];
  }
  do {
    time += log(DrawFraction(&stream));
    draws++;
  } while (time > 0);
  return draws;
}

static PetscInt RmatPattern(const Generator *generator, PetscInt row, PetscInt columns[])
{
  const PetscInt draws  = RmatDraws(generator, row);
  uint64_t       stream = OpenStream(STREAM_COLUMNS, row);

  for (PetscInt k = 0; k < draws; k++) {
    columns[k] = 0;
    for (PetscInt level = 0; level < generator->size; level++) {
      const double *half = quadrant[(row >> level) & 1];

      columns[k] |= (PetscInt)(DrawFraction(&stream) * (half[0] + half[1]) > half[0]) << level;
    }
  }
  return draws;
}

static const Workload workloads[] = {
    {"poisson5", GridPattern, 5, 2, 1, PETSC_FALSE},      {"poisson7", GridPattern, 7, 3, 1, PETSC_FALSE},
    {"poisson27", GridPattern, 27, 3, 1, PETSC_TRUE},     {"shuffled27", ShuffledPattern, 27, 3, 1, PETSC_TRUE},
    {"block27", GridPattern, 81, 3, 3, PETSC_TRUE},       {"uniform", UniformPattern, UNIFORM_DRAWS, 0, 1, PETSC_FALSE},
    {"rmat", RmatPattern, RMAT_DRAWS, 0, 1, PETSC_FALSE},
};

static const Workload *FindWorkload(const char source[])
{
  const size_t length = strcspn(source, ":");

  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(workloads); k++) {
    if (strlen(workloads[k].name) == length && !strncmp(source, workloads[k].name, length)) return &workloads[k];
  }
  return NULL;
}

/* Whether the source is NAME:SIZE for a known name. Anything else is a path. */
PetscBool GraftIsWorkload(const char source[])
{
  return strchr(source, ':') && FindWorkload(source) ? PETSC_TRUE : PETSC_FALSE;
}

static PetscErrorCode ParseWorkload(const GraftRows *rows, Generator *generator)
{
  const Workload *workload = FindWorkload(rows->source);
  const char     *digits   = strchr(rows->source, ':') + 1;
  const double    size     = digits[strspn(digits, "0123456789")] ? 0 : strtod(digits, NULL);
  const double    height   = workload->dimensions ? workload->unknowns * pow(size, workload->dimensions) : exp2(size);

  PetscFunctionBegin;
  PetscCheck(size >= 1, rows->comm, PETSC_ERR_ARG_WRONG, "%s: the size must be a positive whole number, as in %s:16", rows->source,
             workload->name);
  PetscCheck(height < PetscMin((double)PETSC_MAX_INT, 0x1p48), rows->comm, PETSC_ERR_SUP,
             "%s: %.3g rows are too many for this PETSc's %zu-bit indices", rows->source, height, 8 * sizeof(PetscInt));
  *generator = (Generator){.workload = workload, .size = (PetscInt)size, .height = (PetscInt)llround(height)};
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Shuffles the windows that hold the local rows or their neighbours. */
static PetscErrorCode Shuffle(Generator *generator, PetscLayout layout)
{
  const PetscInt64 n = generator->size, reach = n * n + n + 1 + SHUFFLE_WINDOW;
  const PetscInt64 first = PetscMax(layout->rstart - reach, 0) / SHUFFLE_WINDOW * SHUFFLE_WINDOW;
  const PetscInt64 end   = PetscMin(((layout->rend + reach) / SHUFFLE_WINDOW + 1) * SHUFFLE_WINDOW, generator->height);

  PetscFunctionBegin;
  generator->firstShuffled = (PetscInt)first;
  PetscCall(PetscMalloc2(end - first, &generator->toShuffled, end - first, &generator->fromShuffled));
  for (PetscInt64 start = first; start < end; start += SHUFFLE_WINDOW) {
    const PetscInt length = (PetscInt)PetscMin(SHUFFLE_WINDOW, end - start);
    PetscInt      *window = generator->toShuffled + (start - first);
    uint64_t       stream = OpenStream(STREAM_SHUFFLE, (PetscInt)start);

    for (PetscInt k = 0; k < length; k++) {
      const PetscInt other = (PetscInt)(Draw(&stream) % (uint64_t)(k + 1));

      if (other != k) window[k] = window[other];
      window[other] = (PetscInt)start + k;
    }
    for (PetscInt k = 0; k < length; k++) generator->fromShuffled[window[k] - first] = (PetscInt)start + k;
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AllocateRows(GraftRows *rows, const Generator *generator)
{
  const Workload *workload = generator->workload;
  PetscInt64      entries  = (PetscInt64)rows->layout->n * workload->rowLength;

  PetscFunctionBegin;
  if (workload->pattern == RmatPattern) {
    PetscCall(GraftRowsCheckRoom(rows, entries));
    entries = 0;
    for (PetscInt row = rows->layout->rstart; row < rows->layout->rend; row++) entries += RmatDraws(generator, row);
  }
  if (!workload->dimensions) entries += rows->layout->n; /* a random graph may gain a diagonal */
  PetscCall(GraftRowsAllocate(rows, entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FillRows(GraftRows *rows, Generator *generator, GraftWorkloadValues kind)
{
  const Workload *workload = generator->workload;

  PetscFunctionBegin;
  PetscCall(AllocateRows(rows, generator));
  if (workload->pattern == ShuffledPattern) PetscCall(Shuffle(generator, rows->layout));
  for (PetscInt i = 0; i < rows->layout->n; i++) {
    const PetscInt row     = rows->layout->rstart + i;
    PetscInt      *columns = rows->columns + rows->offsets[i];
    PetscScalar   *values  = rows->values + rows->offsets[i];
    PetscInt       count   = workload->pattern(generator, row, columns);

    if (!workload->dimensions && kind == GRAFT_VALUES_LAPLACIAN) columns[count++] = row;
    if (workload->pattern != GridPattern && count) PetscCall(PetscSortRemoveDupsInt(&count, columns));
    if (kind == GRAFT_VALUES_LAPLACIAN) {
      /* A grid's boundary makes it definite; a graph has none, so its diagonal dominates strictly. */
      const PetscReal diagonal = (PetscReal)(workload->dimensions ? workload->rowLength - 1 : count);

      for (PetscInt k = 0; k < count; k++) values[k] = columns[k] == row ? diagonal : -1;
    } else {
      uint64_t stream = OpenStream(STREAM_VALUES, row);

      for (PetscInt k = 0; k < count; k++) values[k] = 2 * DrawFraction(&stream) - 1;
    }
    rows->offsets[i + 1] = rows->offsets[i] + count;
  }
  PetscCall(PetscFree2(generator->toShuffled, generator->fromShuffled));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Collective. The source must pass GraftIsWorkload(). */
PetscErrorCode GraftRowsGenerate(GraftRows *rows, GraftWorkloadValues kind)
{
  Generator generator;

  PetscFunctionBegin;
  PetscCall(ParseWorkload(rows, &generator));
  PetscCall(GraftRowsSetSizes(rows, generator.height, generator.height));
  GraftCallAgreed(rows->comm, FillRows(rows, &generator, kind));
  if (generator.workload->dimensions && kind == GRAFT_VALUES_LAPLACIAN) rows->traits = (GraftTraits){PETSC_TRUE, PETSC_TRUE, PETSC_TRUE};
  PetscFunctionReturn(PETSC_SUCCESS);
}
