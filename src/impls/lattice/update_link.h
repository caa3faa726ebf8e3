/* What a kernel has for work on one link: three matrices, which lie in registers if they are small and else in a field of staples. */
#pragma once

#include "impls/lattice/path.h"
#include "impls/lattice/update_ops.h"

/* The kernels are compiled for each of these. In the first two, the last row of a link is rebuilt from the others. */
typedef enum { LINKS_SU2, LINKS_SU3, LINKS_OF_ANY_ORDER, LINKS_OF_ORDER_3 } LinkForm;

enum { WORK_MATRICES = 3, SMALL_NUMBERS = GRAFT_SMALL_COLORS * GRAFT_SMALL_COLORS };

GRAFT_INLINE LinkForm FormOf(const GraftLinkSweep *sweep)
{
  if (sweep->links.columns == 3) return sweep->in_group ? LINKS_SU3 : LINKS_OF_ORDER_3;
  return sweep->links.columns == 2 && sweep->in_group ? LINKS_SU2 : LINKS_OF_ANY_ORDER;
}

GRAFT_INLINE bool RebuildsRow(LinkForm form)
{
  return form == LINKS_SU2 || form == LINKS_SU3;
}

/* A complex matrix of doubles, row by row. */
typedef struct {
  Complex *numbers;
  int      order, stride;
} Work;

GRAFT_INLINE Complex *At(Work matrix, int i, int j)
{
  return matrix.numbers + (unsigned)((i * matrix.order + j) * matrix.stride);
}

GRAFT_INLINE Work WorkInPlace(int order, GraftPlace place, int element)
{
  const Work matrix = {(Complex *)place.address + (unsigned)(element * order * order * place.stride), order, place.stride};

  return matrix;
}

GRAFT_INLINE Work WorkInField(int order, const GraftFieldArrays *field, GraftSite site, int element)
{
  return WorkInPlace(order, GraftLocate(field, site), element);
}

GRAFT_INLINE Work WorkInRegisters(int order, Complex numbers[])
{
  const Work matrix = {numbers, order, 1};

  return matrix;
}

typedef struct {
  LinkForm  form;
  int       order, mu;
  GraftSite site;
  bool      is_regular; /* the box is, and no neighbour lies in the halo */
  Work      stored, work[WORK_MATRICES];
} Link;

typedef struct {
  Complex of[WORK_MATRICES][SMALL_NUMBERS];
} Registers;

GRAFT_INLINE Work WorkOfLink(const GraftLinkSweep *sweep, const Link *link, int k, Registers *registers)
{
  if (link->form == LINKS_OF_ANY_ORDER) return WorkInField(link->order, &sweep->staples, link->site, k);
  return WorkInRegisters(link->order, registers->of[k]);
}

GRAFT_INLINE Link LinkAt(LinkForm form, const GraftLinkSweep *sweep, GraftSite site, int mu, Registers *registers)
{
  Link link;

  link.form       = form;
  link.order      = form == LINKS_OF_ANY_ORDER ? sweep->links.columns : 3 - (form == LINKS_SU2);
  link.mu         = mu;
  link.site       = site;
  link.is_regular = sweep->is_regular && GraftSiteIsInterior(&sweep->box, site);
  link.stored     = WorkInField(link.order, &sweep->links, site, mu);
  link.work[0]    = WorkOfLink(sweep, &link, 0, registers);
  link.work[1]    = WorkOfLink(sweep, &link, 1, registers);
  link.work[2]    = WorkOfLink(sweep, &link, 2, registers);
  return link;
}

GRAFT_INLINE void CopyRows(int rows, Work from, Work to)
{
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < to.order; j++) *At(to, i, j) = *At(from, i, j);
  }
}

GRAFT_INLINE void CopyWork(Work from, Work to)
{
  CopyRows(to.order, from, to);
}

/* For SU(2) and SU(3), in registers. */
GRAFT_INLINE void RebuildLastRow(Work m)
{
  if (m.order == 2) {
    *At(m, 1, 0) = Negate(Conjugate(*At(m, 0, 1)));
    *At(m, 1, 1) = Conjugate(*At(m, 0, 0));
    return;
  }
  for (int j = 0; j < 3; j++) *At(m, 2, j) = ThirdRow(At(m, 0, 0), At(m, 1, 0), j);
}

/* How a factor enters a product. */
typedef enum { PLAIN, ADJOINT } Sense;

GRAFT_INLINE Complex EntryOf(Work m, Sense sense, int i, int j)
{
  return sense == ADJOINT ? Conjugate(*At(m, j, i)) : *At(m, i, j);
}

GRAFT_INLINE Complex ProductEntry(Work a, Sense of_a, Work b, Sense of_b, int i, int j)
{
  Complex sum = Multiply(EntryOf(a, of_a, i, 0), EntryOf(b, of_b, 0, j));

  for (int k = 1; k < a.order; k++) sum = AddProduct(sum, EntryOf(a, of_a, i, k), EntryOf(b, of_b, k, j));
  return sum;
}

/* The first rows of a product, which must lie apart from its factors. */
GRAFT_INLINE void MultiplyRows(int rows, Work a, Sense of_a, Work b, Sense of_b, Work product)
{
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < a.order; j++) *At(product, i, j) = ProductEntry(a, of_a, b, of_b, i, j);
  }
}

/* The matrix [a, b; -b*, a*] of SU(2), or a multiple of one. */
typedef struct {
  Complex a, b;
} Rotation;

/* Zero becomes the unit matrix. */
GRAFT_INLINE Rotation Normalized(Rotation r, Real *norm)
{
  *norm                = sqrt(SquaredAbs(r.a) + SquaredAbs(r.b));
  const Real     scale = 1 / *norm;
  const Rotation unit = {MakeComplex(1, 0), Zero()}, scaled = {Scale(scale, r.a), Scale(scale, r.b)};

  return *norm < 1e-150 ? unit : scaled;
}

/* Multiplies rows i and j from the left. */
GRAFT_INLINE void RotateRows(Rotation r, int i, int j, Work m)
{
  for (int k = 0; k < m.order; k++) {
    const Complex upper = *At(m, i, k), lower = *At(m, j, k);

    *At(m, i, k) = AddProduct(Multiply(r.a, upper), r.b, lower);
    *At(m, j, k) = AddProduct(Multiply(Conjugate(r.a), lower), Negate(Conjugate(r.b)), upper);
  }
}

/* A kernel for one link. Its job begins with a sweep. */
typedef void LinkTask(const void *job, const Link *link);

/* Runs one on the sweep's links at a site, which take turns with the work space. */
#define GRAFT_ON_LINKS_OF_SITE(task, form, job, item) \
  do { \
    const GraftLinkSweep *sweep_ = (const GraftLinkSweep *)(job); \
    const GraftSite       site_  = GraftSiteOf(&sweep_->box, sweep_->subset, (int)(item)); \
\
    GRAFT_KEEP_LOOP \
    for (int k_ = 0; k_ < sweep_->directions; k_++) { \
      Registers  registers_; \
      const Link link_ = LinkAt(form, sweep_, site_, sweep_->first_mu + k_, &registers_); \
\
      task(job, &link_); \
    } \
  } while (0)
