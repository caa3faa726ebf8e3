/* The lattice tests: inputs, and plain arithmetic to compare with. runner.h says how a case works.

   Stock PETSc has no lattices, so every case is INDEPENDENT. A file suites/NAME.c ends with
   `const Case NAME_cases[] = {{"title", Function, INDEPENDENT}, ..., {0}};` and has a line in suites.h. */
#pragma once

#include "runner.h"

/* grids.c: lattices for the number of ranks at hand */
enum { MOST_GRIDS = 24 };

typedef struct {
  PetscInt extents[GRAFT_DIRECTIONS];
  PetscInt ranks[GRAFT_DIRECTIONS]; /* all 0 leaves the split to Graft */
} Grid;

typedef struct {
  int  count;
  Grid at[MOST_GRIDS];
} Grids;

typedef PetscErrorCode LatticeCheck(GraftLattice);

/* As Graft splits it. */
Grids OneGrid(PetscInt x, PetscInt y, PetscInt z, PetscInt t);
/* Split in each direction, and on four ranks in each two at once. */
Grids SplitGrids(PetscInt x, PetscInt y, PetscInt z, PetscInt t);
/* Small ones with odd extents, extents of 1 and 2, part blocks, uneven splits and ranks without sites. Some are bipartite. */
Grids AwkwardGrids(void);

/* Names the lattice in any failure that follows. */
PetscErrorCode CreateLattice(const Grid *, GraftLattice *);
PetscErrorCode ForEachLattice(Grids, LatticeCheck *);
bool           IsBipartite(GraftLattice);
/* Of the same extents, on this rank alone. */
PetscErrorCode CreateWholeLattice(GraftLattice model, GraftLattice *);

/* plain.c: the whole of a field, on every rank, site after site with x fastest. It uses nothing of Graft's. */
typedef struct {
  int             extents[GRAFT_DIRECTIONS], sites;
  int             elements, length; /* of a site, and the numbers of an element */
  double complex *values;
} Plain;

/* Of zeros. */
PetscErrorCode CreatePlain(const int extents[GRAFT_DIRECTIONS], int elements, int length, Plain *);
/* With the same values. */
PetscErrorCode ClonePlain(const Plain *, Plain *);
PetscErrorCode DestroyPlain(Plain *);

double complex *PlainAt(const Plain *, int site, int element);
int             PlainCount(const Plain *); /* of all numbers */
void            PlainCoordinates(const Plain *, int site, int x[GRAFT_DIRECTIONS]);
int             PlainSite(const Plain *, const int x[GRAFT_DIRECTIONS]); /* coordinates wrap around */
int             PlainNeighbor(const Plain *, int site, int mu, int steps);
bool            PlainIsIn(const Plain *, int site, GraftSubset);
GraftSubset     OtherParity(GraftSubset);

/* Parts lie between -1 and 1, and single precision holds them exactly. */
void           PlainSetRandom(Plain *, PetscInt seed, bool is_complex);
void           PlainKeep(Plain *, GraftSubset);                                          /* the other sites become 0 */
void           PlainAXPBY(Plain *y, double complex a, double complex b, const Plain *x); /* y = a x + b y */
double complex PlainDot(const Plain *x, const Plain *y);                                 /* y^+ x */
double         PlainNorm(const Plain *);

enum { MOST_ENTRIES = GRAFT_MAX_COLORS * GRAFT_MAX_COLORS };

/* Matrices of order n, row by row. product = a b, where either may be taken as its adjoint; it must not overlap them. */
void MultiplyMatrices(int n, const double complex a[], bool adjoint_a, const double complex b[], bool adjoint_b, double complex product[]);

double complex PlainTrace(int n, const double complex matrix[]);

/* The tolerance is relative to the larger of 1 and the largest expected value. */
void ExpectPlainAt(Place, const Plain *found, GraftSubset, const Plain *expected, double tolerance);

#define ExpectPlain(found, subset, expected, tolerance) ExpectPlainAt(HERE(#found), found, subset, expected, tolerance)

/* plain_dirac.c: the Dirac operator, as its definition reads */
typedef struct {
  const Plain *links;
  double       mass, csw;
  bool         antiperiodic[GRAFT_DIRECTIONS];
} PlainDirac;

/* gamma_x, gamma_y, gamma_z, gamma_t and gamma_5 */
extern const double complex plain_gamma[GRAFT_DIRECTIONS + 1][GRAFT_SPINS][GRAFT_SPINS];

/* As GraftDiracHop() and GraftDiracApply(). y must exist and differ from x. Its other sites become 0. */
PetscErrorCode PlainHop(const PlainDirac *, GraftDiracForm, GraftSubset, const Plain *x, Plain *y);
PetscErrorCode PlainApply(const PlainDirac *, GraftDiracForm, GraftSubset, const Plain *x, Plain *y);
/* x becomes D_pp^-1 x on the given sites, and 0 on the others. */
PetscErrorCode PlainSolveDiagonal(const PlainDirac *, GraftSubset, Plain *x);

/* fields.c: between fields and plain arrays. All are collective. */
extern const GraftPrecision precisions[2];

/* For results of a few hundred operations. */
double          Tolerance(GraftPrecision);
const char     *PrecisionName(GraftPrecision);
GraftDeviceType OtherDevice(void);

/* Between an array and those of each rank's sites that are in the subset, in the plain order. The other sites become 0. */
void           PlainToBox(const Plain *, const GraftBox *, GraftSubset, bool is_complex, double reals[]);
PetscErrorCode PlainFromBoxes(Plain *, const GraftBox *, GraftSubset, bool is_complex, double reals[]);

PetscErrorCode CreateFieldOfKind(GraftLattice, GraftFieldKind, PetscInt colors, PetscInt fermion_dimension, GraftPrecision, GraftField *);

/* Runs a check on a new field of matrices. */
typedef PetscErrorCode MatricesCheck(GraftField, int order, GraftPrecision);
PetscErrorCode         WithMatrices(GraftLattice, GraftFieldKind, int order, GraftPrecision, MatricesCheck *);

/* A new array of the field's values, with 0 at sites that it does not hold. */
PetscErrorCode GatherField(GraftField, Plain *);
PetscErrorCode ScatterField(const Plain *, GraftField);
/* As PlainSetRandom(). Unless `copy` is NULL it becomes a new array, as from GatherField(). */
PetscErrorCode FillField(GraftField, PetscInt seed, Plain *copy);
PetscErrorCode ExpectFieldAt(Place, GraftField found, GraftSubset, const Plain *expected, double tolerance);

#define ExpectField(found, subset, expected, tolerance) PetscCall(ExpectFieldAt(HERE(#found), found, subset, expected, tolerance))

/* options.c */

/* Gives one object at a time options of its own, until they are NULL. */
PetscErrorCode UseOptions(PetscObject, const char text[]);
