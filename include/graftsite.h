/* How a kernel reaches the sites of a lattice and the numbers of a field. It needs no PETSc, and compiles as C, C++, CUDA and HIP.

   This header alone knows the layout. Even and odd sites lie apart, each in the order x fastest, t slowest. They go in blocks of 32, the
   last one narrower, and within a block one number of all sites is adjacent. A number is a real or a pair (re, im). Halos lie apart
   again, site by site. */
#pragma once

#include <graftnumber.h>
#include <math.h>

/* Directions are x, y, z, t. A lattice of fewer dimensions has extent 1 in the last ones. */
enum { GRAFT_DIRECTIONS = 4, GRAFT_SPINS = 4, GRAFT_MAX_COLORS = 16, GRAFT_BLOCK_SITES = 32, GRAFT_REGIONS = 81 };

/* A site is even if the sum of its global coordinates is. */
typedef enum { GRAFT_EVEN, GRAFT_ODD, GRAFT_ALL } GraftSubset;

/* One rank's part of a lattice. Its halo has the sites up to one step beyond it in each direction that is split among ranks. */
typedef struct {
  int extents[GRAFT_DIRECTIONS], origin[GRAFT_DIRECTIONS], global_extents[GRAFT_DIRECTIONS];
  int sites[2];                   /* of each parity */
  int halo_starts[GRAFT_REGIONS]; /* where each face, edge and corner begins in a parity's halo */
} GraftBox;

typedef struct {
  int  x[GRAFT_DIRECTIONS]; /* from the box's origin */
  int  parity, index;
  bool in_halo;
} GraftSite;

/* Whether several ranks share a direction. */
GRAFT_INLINE bool GraftBoxIsSplit(const GraftBox *box, int mu)
{
  return box->extents[mu] < box->global_extents[mu];
}

/* The sites of a subset, without the halo. */
GRAFT_INLINE int GraftBoxCount(const GraftBox *box, GraftSubset subset)
{
  return (subset != GRAFT_ODD ? box->sites[0] : 0) + (subset != GRAFT_EVEN ? box->sites[1] : 0);
}

/* GRAFT_EVEN or GRAFT_ODD, for coordinates from the box's origin. */
GRAFT_INLINE int GraftBoxParity(const GraftBox *box, const int x[GRAFT_DIRECTIONS])
{
  return (x[0] + x[1] + x[2] + x[3] + (box->origin[0] ^ box->origin[1] ^ box->origin[2] ^ box->origin[3])) & 1;
}

/* The site at coordinates from the box's origin, in the box or its halo. Sites 2k and 2k + 1 of the plain order differ in parity, so each
   is number k of its own. */
GRAFT_INLINE GraftSite GraftSiteAt(const GraftBox *box, const int x[GRAFT_DIRECTIONS])
{
  GraftSite site   = {{x[0], x[1], x[2], x[3]}, GraftBoxParity(box, x), 0, false};
  unsigned  number = 0, region = 0;

  for (int mu = GRAFT_DIRECTIONS - 1; mu >= 0; mu--) {
    number = number * box->extents[mu] + x[mu];
    site.in_halo |= (unsigned)x[mu] >= (unsigned)box->extents[mu];
  }
  site.index = (int)(number / 2);
  if (!site.in_halo) return site;
  number = 0;
  for (int mu = GRAFT_DIRECTIONS - 1; mu >= 0; mu--) {
    const int side = (x[mu] >= 0) + (x[mu] >= box->extents[mu]);

    region = 3 * region + side;
    if (side == 1) number = number * box->extents[mu] + x[mu];
  }
  site.index = box->halo_starts[region] + (int)(number / 2);
  return site;
}

/* Site k of a subset, for k below GraftBoxCount(). Of all sites, the even ones come first. */
GRAFT_INLINE GraftSite GraftSiteOf(const GraftBox *box, GraftSubset subset, int k)
{
  const bool past_even = subset == GRAFT_ALL && k >= box->sites[0];
  GraftSite  site      = {{0, 0, 0, 0}, subset == GRAFT_ODD || past_even, past_even ? k - box->sites[0] : k, false};
  unsigned   rest      = 2U * site.index;

  for (int mu = 0; mu < GRAFT_DIRECTIONS - 1; mu++) {
    site.x[mu] = (int)(rest % box->extents[mu]);
    rest /= box->extents[mu];
  }
  site.x[GRAFT_DIRECTIONS - 1] = (int)rest;
  bool carry                   = GraftBoxParity(box, site.x) != site.parity;

  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    site.x[mu] += carry;
    carry = site.x[mu] == box->extents[mu];
    if (carry) site.x[mu] = 0;
  }
  return site;
}

/* One step up (+1) or down (-1). Steps may be chained, so long as they end in the box or its halo. */
GRAFT_INLINE GraftSite GraftSiteNeighbor(const GraftBox *box, GraftSite site, int mu, int step)
{
  for (int nu = 0; nu < GRAFT_DIRECTIONS; nu++) {
    const int last = box->extents[nu] - 1;

    if (nu != mu) continue;
    if (!GraftBoxIsSplit(box, nu) && site.x[nu] == (step > 0 ? last : 0)) site.x[nu] = step > 0 ? 0 : last;
    else site.x[nu] += step;
  }
  return GraftSiteAt(box, site.x);
}

/* Whether all sites around this one are in the box, so that work on it need not wait for a halo. */
GRAFT_INLINE bool GraftSiteIsInterior(const GraftBox *box, GraftSite site)
{
  bool interior = true;

  for (int mu = 0; mu < GRAFT_DIRECTIONS; mu++) {
    interior &= !GraftBoxIsSplit(box, mu) || (site.x[mu] > 0 && site.x[mu] < box->extents[mu] - 1);
  }
  return interior;
}

/* The position of one of the box's sites in the plain order, x fastest: within the box, and within the whole lattice. */
GRAFT_INLINE int GraftSiteLocalNumber(const GraftBox *box, GraftSite site)
{
  return site.x[0] + box->extents[0] * (site.x[1] + box->extents[1] * (site.x[2] + box->extents[2] * site.x[3]));
}

GRAFT_INLINE int64_t GraftSiteGlobalNumber(const GraftBox *box, GraftSite site)
{
  int64_t number = 0;

  for (int mu = GRAFT_DIRECTIONS - 1; mu >= 0; mu--) number = number * box->global_extents[mu] + box->origin[mu] + site.x[mu];
  return number;
}

/* A field's memory on its device. Pass it to a kernel by value. */
typedef struct {
  void          *owned[2], *halo[2]; /* by parity; NULL where there is none */
  int            sites[2];
  int            elements; /* of a site */
  int            length;   /* the numbers of an element */
  int            columns;  /* the numbers of a matrix row, or of one spin component */
  bool           is_complex;
  GraftPrecision precision;
} GraftFieldArrays;

/* The size of one stored number. */
GRAFT_INLINE int GraftNumberBytes(const GraftFieldArrays *field)
{
  return (int)field->precision << field->is_complex;
}

/* Number k of a site, counted through all its elements, lies k times `stride` numbers past `address`. */
typedef struct {
  void *address;
  int   stride;
} GraftPlace;

/* Where a site's numbers are, for code that does its own loads. */
GRAFT_INLINE GraftPlace GraftLocate(const GraftFieldArrays *field, GraftSite site)
{
  const int     first   = site.in_halo ? site.index : site.index & -GRAFT_BLOCK_SITES;
  const int     left    = (site.parity ? field->sites[1] : field->sites[0]) - first;
  const int     numbers = field->elements * field->length;
  const int64_t offset  = ((int64_t)first * numbers + (site.index - first)) * GraftNumberBytes(field);
  char         *owned   = (char *)(site.parity ? field->owned[1] : field->owned[0]);
  char         *halo    = (char *)(site.parity ? field->halo[1] : field->halo[0]);
  GraftPlace    place   = {(site.in_halo ? halo : owned) + offset, left < GRAFT_BLOCK_SITES ? left : (int)GRAFT_BLOCK_SITES};

  if (site.in_halo) place.stride = 1;
  return place;
}

/* Some consecutive reals of an element. With a constant count, a GPU keeps the values in registers. */
typedef struct {
  int first, count;
} GraftPart;

/* Any run of reals. */
GRAFT_INLINE GraftPart GraftPartReals(int first, int count)
{
  const GraftPart part = {first, count};

  return part;
}

/* All of an element. */
GRAFT_INLINE GraftPart GraftPartWhole(const GraftFieldArrays *field)
{
  return GraftPartReals(0, field->length << field->is_complex);
}

/* One spin component of a spinor, or one row of a matrix. */
GRAFT_INLINE GraftPart GraftPartRow(const GraftFieldArrays *field, int row)
{
  return GraftPartReals((row * field->columns) << field->is_complex, field->columns << field->is_complex);
}

/* One entry of a matrix, or one colour of one spin component. */
GRAFT_INLINE GraftPart GraftPartEntry(const GraftFieldArrays *field, int row, int column)
{
  return GraftPartReals((row * field->columns + column) << field->is_complex, 1 << field->is_complex);
}

/* The accessors. `values` is an array of float or of double, whatever the field's precision, with a complex number as (re, im).
   What is written to a halo site stays on this rank. Sums made by GraftAtomicAdd() depend on timing in their last bits. */
#define GraftRead(field, site, element, part, values)         GRAFT_MOVE(GRAFT_MOVE_READ, field, site, element, part, values)
#define GraftReadAdd(field, site, element, part, values)      GRAFT_MOVE(GRAFT_MOVE_READ_ADD, field, site, element, part, values)
#define GraftReadSubtract(field, site, element, part, values) GRAFT_MOVE(GRAFT_MOVE_READ_SUBTRACT, field, site, element, part, values)
#define GraftWrite(field, site, element, part, values)        GRAFT_MOVE(GRAFT_MOVE_WRITE, field, site, element, part, values)
#define GraftWriteAdd(field, site, element, part, values)     GRAFT_MOVE(GRAFT_MOVE_WRITE_ADD, field, site, element, part, values)
#define GraftAtomicAdd(field, site, element, part, values)    GRAFT_MOVE(GRAFT_MOVE_ATOMIC_ADD, field, site, element, part, values)

/* U_mu(x), which leads up from a site, and U_mu(x - mu), which joins it to the site below. Neither is conjugated. */
#define GraftReadLinkUp(links, site, mu, part, values)        GraftRead(links, site, mu, part, values)
#define GraftReadLinkDown(links, box, site, mu, part, values) GraftRead(links, GraftSiteNeighbor(box, site, mu, -1), mu, part, values)

/* An entry of a gamma matrix, as (re, im). The basis is chiral: in blocks of two spins, gamma_mu = [0, e_mu; e_mu^+, 0] with
   e_k = -i sigma_k and e_t = 1. For mu = 4 it gives gamma_5 = gamma_x gamma_y gamma_z gamma_t = diag(1, 1, -1, -1). */
GRAFT_INLINE void GraftGamma(int mu, int row, int column, double value[2])
{
  const double block_sign = row < 2 ? 1 : -1, spin_sign = row % 2 == 0 ? 1 : -1;

  value[0] = value[1] = 0;
  if (mu == 0 && column == 3 - row) value[1] = -block_sign;
  if (mu == 1 && column == 3 - row) value[0] = -block_sign * spin_sign;
  if (mu == 2 && column == (row ^ 2)) value[1] = -block_sign * spin_sign;
  if (mu == 3 && column == (row ^ 2)) value[0] = 1;
  if (mu == 4 && column == row) value[0] = block_sign;
}

/* An entry of generator a of SU(N), as (re, im). They are Hermitian, with tr(T_a T_b) = delta_ab / 2, and begin with half the matrices
   of Pauli and Gell-Mann: for each j from 1, a symmetric and an antisymmetric one for each i below j, and then a diagonal one. */
GRAFT_INLINE void GraftGenerator(int a, int row, int column, double value[2])
{
  int j = 1;

  while ((j + 1) * (j + 1) - 1 <= a) j++;
  const int within = a - (j * j - 1), i = within / 2;

  value[0] = value[1] = 0;
  if (i == j) {
    if (row == column && row <= j) value[0] = (row < j ? 1 : -j) / sqrt(2.0 * j * (j + 1));
  } else if ((row == i && column == j) || (row == j && column == i)) {
    value[within % 2] = within % 2 == 1 && row == i ? -0.5 : 0.5;
  }
}

/* The rest is how the accessors work. */

typedef enum {
  GRAFT_MOVE_READ,
  GRAFT_MOVE_READ_ADD,
  GRAFT_MOVE_READ_SUBTRACT,
  GRAFT_MOVE_WRITE,
  GRAFT_MOVE_WRITE_ADD,
  GRAFT_MOVE_ATOMIC_ADD
} GraftMove;

#if defined(__cplusplus)
GRAFT_INLINE GraftPrecision GraftPrecisionOf(const float *)
{
  return GRAFT_SINGLE;
}

GRAFT_INLINE GraftPrecision GraftPrecisionOf(const double *)
{
  return GRAFT_DOUBLE;
}
#else
  #define GraftPrecisionOf(values) _Generic(*(values), float : GRAFT_SINGLE, double : GRAFT_DOUBLE)
#endif

#define GRAFT_MOVE(move, field, site, element, part, values) \
  GraftMovePart(move, field, site, element, part, (void *)(values), GraftPrecisionOf(values))

#if defined(__HIP__)
  #include <hip/hip_runtime.h>
#endif
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  #define GRAFT_ADD_ATOMICALLY(Real, place, term) atomicAdd(place, (Real)(term))
#else
  #define GRAFT_ADD_ATOMICALLY(Real, place, term) \
    do { \
      Real old_, sum_; \
      __atomic_load(place, &old_, __ATOMIC_RELAXED); \
      do sum_ = old_ + (Real)(term); \
      while (!__atomic_compare_exchange(place, &old_, &sum_, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)); \
    } while (0)
#endif

GRAFT_INLINE double GraftLoadReal(const void *reals, GraftPrecision precision, int k)
{
  return precision == GRAFT_SINGLE ? ((const float *)reals)[k] : ((const double *)reals)[k];
}

GRAFT_INLINE void GraftStoreReal(void *reals, GraftPrecision precision, int k, double value)
{
  if (precision == GRAFT_SINGLE) ((float *)reals)[k] = (float)value;
  else ((double *)reals)[k] = value;
}

GRAFT_INLINE void GraftMoveReal(GraftMove move, void *stored, GraftPrecision of_stored, int at, void *values, GraftPrecision of_values,
                                int k)
{
  const double given = move == GRAFT_MOVE_READ ? 0 : GraftLoadReal(values, of_values, k);
  const double held  = move == GRAFT_MOVE_WRITE || move == GRAFT_MOVE_ATOMIC_ADD ? 0 : GraftLoadReal(stored, of_stored, at);

  if (move == GRAFT_MOVE_READ) GraftStoreReal(values, of_values, k, held);
  else if (move == GRAFT_MOVE_READ_ADD) GraftStoreReal(values, of_values, k, given + held);
  else if (move == GRAFT_MOVE_READ_SUBTRACT) GraftStoreReal(values, of_values, k, given - held);
  else if (move == GRAFT_MOVE_WRITE) GraftStoreReal(stored, of_stored, at, given);
  else if (move == GRAFT_MOVE_WRITE_ADD) GraftStoreReal(stored, of_stored, at, held + given);
  else if (of_stored == GRAFT_SINGLE) GRAFT_ADD_ATOMICALLY(float, (float *)stored + at, given);
  else GRAFT_ADD_ATOMICALLY(double, (double *)stored + at, given);
}

GRAFT_INLINE void GraftMovePart(GraftMove move, const GraftFieldArrays *field, GraftSite site, int element, GraftPart part, void *values,
                                GraftPrecision of_values)
{
  const GraftPlace place = GraftLocate(field, site);
  const int        pair = field->is_complex, first = ((element * field->length) << pair) + part.first;

  for (int k = 0; k < part.count; k++) {
    const int real = first + k, at = (real & ~pair) * place.stride + (real & pair);

    if (field->precision == GRAFT_SINGLE) GraftMoveReal(move, place.address, GRAFT_SINGLE, at, values, of_values, k);
    else GraftMoveReal(move, place.address, GRAFT_DOUBLE, at, values, of_values, k);
  }
}
