/* Where each workload has its entries. */
#include <math.h>
#include "io/workload.h"

enum { UNIFORM_DRAWS = 16, RMAT_DRAWS = 8, RAILS = 8, MOST_CONNECTIONS = 8, NEARBY = 32, MOST_UNKNOWNS_FITTED = 16 };

/* R-MAT's chances of the four quadrants, by row half and column half. */
static const double quadrant[2][2] = {{0.57, 0.19}, {0.19, 0.05}};

static PetscInt GridPattern(const GraftGenerator *generator, PetscInt row, PetscInt columns[])
{
  const GraftWorkload *workload = generator->workload;
  const PetscInt       n = generator->size, depth = workload->dimensions == 3 ? n : 1, unknowns = workload->unknowns;
  const PetscInt       point = row / unknowns, x = point % n, y = point / n % n, z = point / n / n;
  PetscInt             count = 0;

  for (PetscInt k = PetscMax(z - 1, 0); k <= PetscMin(z + 1, depth - 1); k++) {
    for (PetscInt j = PetscMax(y - 1, 0); j <= PetscMin(y + 1, n - 1); j++) {
      const PetscInt line = (k * n + j) * n, reach = workload->hasCorners ? 1 : 1 - (k != z) - (j != y);
      const PetscInt first = line + PetscMax(x - reach, 0), last = line + PetscMin(x + reach, n - 1);

      if (reach < 0) continue;
      for (PetscInt column = first * unknowns; column < (last + 1) * unknowns; column++) columns[count++] = column;
    }
  }
  return count;
}

/* Gives each point a random rank, and cuts each square and cube from its highest corner. That makes tetrahedra whose faces match.
   So two points are joined if one of them is the highest of the box that they span. */
static PetscInt MeshPattern(const GraftGenerator *generator, PetscInt row, PetscInt columns[])
{
  const PetscInt n = generator->size, around = GridPattern(generator, row, columns), strides[] = {1, n, n * n};
  const uint64_t own   = GraftDrawBegin(GRAFT_DRAW_COLUMNS, row);
  PetscInt       count = 0;

  for (PetscInt k = 0; k < around; k++) {
    const uint64_t highest    = PetscMax(own, GraftDrawBegin(GRAFT_DRAW_COLUMNS, columns[k]));
    PetscInt       corners[8] = {row}, found = 1;
    bool           isJoined = true;

    for (int d = 0; d < 3; d++) {
      const PetscInt step = (columns[k] / strides[d] % n - row / strides[d] % n) * strides[d];

      for (PetscInt c = 0; step != 0 && c < found; c++) corners[found + c] = corners[c] + step;
      if (step != 0) found *= 2;
    }
    for (PetscInt c = 1; isJoined && c < found - 1; c++) isJoined = GraftDrawBegin(GRAFT_DRAW_COLUMNS, corners[c]) < highest;
    if (isJoined) columns[count++] = columns[k];
  }
  return count;
}

static PetscInt UniformPattern(const GraftGenerator *generator, PetscInt row, PetscInt columns[])
{
  uint64_t stream = GraftDrawBegin(GRAFT_DRAW_COLUMNS, row);

  for (int k = 0; k < UNIFORM_DRAWS; k++) columns[k] = (PetscInt)(GraftDraw(&stream) & (uint64_t)(generator->width - 1));
  return UNIFORM_DRAWS;
}

/* How many of R-MAT's draws land in a row: a Poisson variate, found by counting arrivals. */
static PetscInt RmatDraws(const GraftGenerator *generator, PetscInt row)
{
  uint64_t stream = GraftDrawBegin(GRAFT_DRAW_COUNT, row);
  double   time   = (double)RMAT_DRAWS * (double)generator->height;
  PetscInt draws  = -1;

  for (PetscInt level = 0; level < generator->size; level++) {
    const double *half = quadrant[(row >> level) & 1];

    time *= half[0] + half[1];
  }
  do {
    time += log(GraftDrawFraction(&stream));
    draws++;
  } while (time > 0);
  return draws;
}

static PetscInt RmatPattern(const GraftGenerator *generator, PetscInt row, PetscInt columns[])
{
  const PetscInt draws  = RmatDraws(generator, row);
  uint64_t       stream = GraftDrawBegin(GRAFT_DRAW_COLUMNS, row);

  for (PetscInt k = 0; k < draws; k++) {
    columns[k] = 0;
    for (PetscInt level = 0; level < generator->size; level++) {
      const double *half = quadrant[(row >> level) & 1];

      columns[k] |= (PetscInt)(GraftDrawFraction(&stream) * (half[0] + half[1]) > half[0]) << level;
    }
  }
  return draws;
}

/* A column near `centre`, or now and then any. */
static PetscInt DrawNear(const GraftGenerator *generator, uint64_t *stream, PetscInt centre)
{
  const PetscInt first = PetscMax(centre - NEARBY, 0), end = PetscMin(centre, generator->width - NEARBY) + NEARBY;

  return GraftDrawBelow(stream, 16) == 0 ? GraftDrawBelow(stream, generator->width) : first + GraftDrawBelow(stream, end - first);
}

static bool IsRail(const GraftGenerator *generator, PetscInt row)
{
  return (row + 1) % PetscMax(generator->height / RAILS, 2 * NEARBY) == 0;
}

static PetscInt CircuitDraws(const GraftGenerator *generator, PetscInt row)
{
  uint64_t stream = GraftDrawBegin(GRAFT_DRAW_COUNT, row);

  return IsRail(generator, row) ? generator->width / 4 : 1 + GraftDrawBelow(&stream, MOST_CONNECTIONS);
}

static PetscInt CircuitPattern(const GraftGenerator *generator, PetscInt row, PetscInt columns[])
{
  const PetscInt draws  = CircuitDraws(generator, row);
  const bool     isRail = IsRail(generator, row);
  uint64_t       stream = GraftDrawBegin(GRAFT_DRAW_COLUMNS, row);

  for (PetscInt k = 0; k < draws - 1; k++) columns[k] = isRail ? 4 * k + GraftDrawBelow(&stream, 4) : DrawNear(generator, &stream, row);
  columns[draws - 1] = row;
  return draws;
}

static PetscInt LeastSquaresPattern(const GraftGenerator *generator, PetscInt row, PetscInt columns[])
{
  uint64_t       stream = GraftDrawBegin(GRAFT_DRAW_COLUMNS, row);
  const PetscInt draws  = 2 + GraftDrawBelow(&stream, MOST_UNKNOWNS_FITTED - 1);

  for (PetscInt k = 0; k < draws; k++) columns[k] = DrawNear(generator, &stream, row / generator->workload->rowsPerColumn);
  return draws;
}

static const GraftWorkload workloads[] = {
    {"poisson5", GridPattern, .rowLength = 5, .dimensions = 2, .unknowns = 1, .isStencil = true},
    {"poisson7", GridPattern, .rowLength = 7, .dimensions = 3, .unknowns = 1, .isStencil = true},
    {"poisson27", GridPattern, .rowLength = 27, .dimensions = 3, .unknowns = 1, .isStencil = true, .hasCorners = true},
    {"shuffled27", GridPattern, .rowLength = 27, .dimensions = 3, .unknowns = 1, .isStencil = true, .hasCorners = true, .isShuffled = true},
    {"block27", GridPattern, .rowLength = 81, .dimensions = 3, .unknowns = 3, .isStencil = true, .hasCorners = true},
    {"mesh", MeshPattern, .rowLength = 27, .dimensions = 3, .unknowns = 1, .hasCorners = true, .isShuffled = true},
    {"uniform", UniformPattern, .rowLength = UNIFORM_DRAWS},
    {"rmat", RmatPattern, RmatDraws, .rowLength = RMAT_DRAWS},
    {"circuit", CircuitPattern, CircuitDraws, .rowLength = MOST_CONNECTIONS / 2 + RAILS / 4},
    {"leastsquares", LeastSquaresPattern, .rowLength = MOST_UNKNOWNS_FITTED, .rowsPerColumn = 8},
};

const GraftWorkload *GraftWorkloadFind(const char source[])
{
  const size_t length = strcspn(source, ":");

  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(workloads); k++) {
    if (strlen(workloads[k].name) == length && !strncmp(source, workloads[k].name, length)) return &workloads[k];
  }
  return NULL;
}
