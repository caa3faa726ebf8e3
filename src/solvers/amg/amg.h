/* Smoothed aggregation on device matrices. Unless marked local, every function is collective, and one that fails leaves what it has
   made for GraftHierarchyClear(). */
#pragma once

#include "impls/multigrid/ops.h"
#include "mat/product/product.h"
#include "sys/agree.h"

enum { GRAFT_MOST_LEVELS = 25, GRAFT_HIGHEST_DEGREE = 6, GRAFT_LARGEST_DENSE = 1024 };

typedef struct {
  PetscReal threshold;
  PetscInt  degree;
  PetscInt  coarse_rows; /* the most that are solved directly */
  PetscInt  rank_rows;   /* a coarse level is gathered until its ranks have this many */
  PetscBool reuse;
} GraftMultigridOptions;

/* The vectors that coarse levels must represent, one after the other on the device. Unless they are given, each is one in one component of
   every node. */
typedef struct {
  PetscInt     block_size, count;
  bool         are_given;
  PetscScalar *values;
} GraftModes;

/* What is quickly known of a spectrum: a bound, and the estimate of a few Lanczos steps. */
typedef struct {
  PetscReal bound, early;
} GraftSpectrumSigns;

typedef struct {
  GraftSparse a;
  PetscMPIInt stride; /* only every so many ranks have rows */
  GraftModes  modes;
  PetscInt64  strong_entries;

  PetscScalar       *inverse; /* of the diagonal */
  PetscReal          skew;    /* from 0 for a Hermitian matrix to 1/2 for pure upwinding */
  PetscReal          largest; /* an upper estimate of the spectrum of its product with the matrix */
  GraftSpectrumSigns signs;
  PetscInt           degree;
  PetscReal          weights[GRAFT_HIGHEST_DEGREE];
  PetscScalar       *work, *b, *x; /* the finest level has only the first */

  /* To and from the next level, and the plans that form its matrix. A P keeps only its pattern. */
  GraftSparse         prolongator, restrictor, partial;
  GraftProduct        inner, outer;
  GraftProductOptions products;

  GraftSparse direct; /* on the last level, if that is small: minus the inverse */
} GraftLevel;

typedef struct {
  GraftDevice           device;
  GraftMultigridOptions options;
  PetscInt              count;
  GraftLevel            levels[GRAFT_MOST_LEVELS];
  PetscInt64            pattern; /* of the finest matrix */
  PetscScalar          *sizes;   /* of its diagonal when the levels were built, if they are for reuse */
  const char           *failure; /* why multigrid cannot handle the matrix, or NULL */
} GraftHierarchy;

/* hierarchy.c. The first starts from a cleared hierarchy that has its device and the finest modes.
   The second says whether the old levels could serve the new values. */
PetscErrorCode GraftHierarchyBuild(GraftHierarchy *, GraftSparse);
PetscErrorCode GraftHierarchyRefresh(GraftHierarchy *, GraftSparse, bool *done);
void           GraftHierarchyClear(GraftHierarchy *);

/* smoother.c. `sizes` is as GraftDiagonalJob says. The level's `largest` is not finite if the matrix is not, or lacks a diagonal. */
PetscErrorCode GraftLevelSetUpSmoother(GraftLevel *, PetscInt degree, bool finest, PetscScalar sizes[]);

/* graph.c. The matrix that smooths the tentative prolongator; and, local, the aggregate of each node, in the scope's memory. */
PetscErrorCode GraftLevelFilter(const GraftLevel *, PetscReal threshold, GraftSparse *filtered);
PetscErrorCode GraftLevelCountStrong(const GraftLevel *, PetscReal threshold, PetscInt64 *);
PetscErrorCode GraftLevelAggregate(GraftScope *, const GraftLevel *, PetscReal threshold, GraftSparse filtered, GraftInt **aggregates,
                                   PetscInt *count);

/* transfer.c. Makes the prolongator and restrictor, and the next level's modes and stride. If coarsening does not pay, it makes none. */
PetscErrorCode GraftLevelCoarsen(GraftLevel *, const GraftMultigridOptions *, GraftLevel *next);

/* Local. Allocates and fills a tentative prolongator, of which the rows and columns are set. */
PetscErrorCode GraftTentativeFill(GraftDevice, GraftTentativeJob *, GraftCsr *);

/* view.c */
PetscErrorCode GraftHierarchyView(const GraftHierarchy *, PetscViewer);

/* coarsest.c */
PetscErrorCode GraftLevelInvert(GraftLevel *, const PetscScalar sizes[]);

/* cycle.c. x = one V-cycle on b, from zero. */
PetscErrorCode GraftHierarchyCycle(const GraftHierarchy *, bool transpose, const PetscScalar b[], PetscScalar x[]);

/* Lumping weak entries onto the diagonal preserves one mode. With more, the prolongator is smoothed by the whole matrix. */
static inline bool GraftLevelIsScalar(const GraftLevel *level)
{
  return level->modes.block_size == 1 && level->modes.count == 1;
}

static inline void GraftSparseGetBlocks(GraftSparse a, GraftCsr blocks[2])
{
  for (int part = 0; part < 2; part++) blocks[part] = part < a->parts ? a->blocks[part]->csr : (GraftCsr){0};
}
