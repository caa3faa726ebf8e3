/* Batches: a table for each GraftScalarType, and what its kernels and their callers share. The arrays are in the device's memory.

   Source k is paired with slot (offset + k) mod slots of the list of destinations. Vectors are cut into pieces of at most `span` entries,
   which are the units of work whether the vectors are few and long or many and short. Pieces depend on no offset. */
#pragma once

#include "impls/table.h"

/* So that the sum of two counts is still an int. */
enum { GRAFT_MOST_BATCH_VECTORS = 1 << 29 };

typedef struct {
  int    sources, slots, offset;
  void **x, **y; /* the first entry of each source, and of each slot */
  size_t x_stride, y_stride;
  bool   is_aligned; /* every address is a multiple of the size of an entry */
} GraftBatchOperands;

typedef struct {
  size_t first;
  int    length;
  int    begin, end; /* of a source: `begin` is its number. Of a destination: the range of the members that name it. */
} GraftBatchPiece;

typedef struct {
  size_t           count, entries; /* of all pieces */
  int              span;           /* a power of two */
  GraftBatchPiece *list;
} GraftBatchPieces;

/* The distinct destinations. They share no entry with each other or with a source. */
typedef struct {
  GraftBatchPieces pieces;
  int             *members;      /* slots, ascending for each destination; if none repeats, NULL stands for 0, 1, 2, ... */
  int              most_members; /* of one destination */
} GraftBatchTargets;

typedef enum {
  GRAFT_BATCH_DOT,
  GRAFT_BATCH_TDOT,
  GRAFT_BATCH_NORM_1,
  GRAFT_BATCH_NORM_2,
  GRAFT_BATCH_NORM_MAX,
  GRAFT_BATCH_REDUCTIONS
} GraftBatchReduction;

GRAFT_INLINE bool GraftBatchReadsBoth(GraftBatchReduction which)
{
  return which == GRAFT_BATCH_DOT || which == GRAFT_BATCH_TDOT;
}

/* A reduction under way, which starts as zeros. Ranks combine it part by part: by their maximum for that norm, and otherwise by their sum.
     a dot product   the real and the imaginary part
     the 1-norm      the sum
     the 2-norm      the squares of middling, of huge and of tiny numbers, the last two scaled into range: one pass is safe for any input
     the maximum     the largest number, and 1 if there was a NaN */
typedef struct {
  double part[3];
} GraftTally;

#define GRAFT_SCALE_OF_HUGE 0x1p-544
#define GRAFT_SCALE_OF_TINY 0x1p600

GRAFT_INLINE double GraftTallyNorm(GraftBatchReduction which, GraftTally tally)
{
  if (which == GRAFT_BATCH_NORM_MAX && tally.part[1] > 0) return NAN;
  if (which != GRAFT_BATCH_NORM_2 || isnan(tally.part[0])) return tally.part[0];
  return hypot(hypot(sqrt(tally.part[0]), sqrt(tally.part[1]) / GRAFT_SCALE_OF_HUGE), sqrt(tally.part[2]) / GRAFT_SCALE_OF_TINY);
}

/* The pieces of the sources, in order, and the work space to reduce them. */
typedef struct {
  GraftBatchPieces pieces;
  size_t          *starts;      /* the first piece of each source, and the number of pieces */
  size_t           most_pieces; /* of one source */
  GraftTally      *partials;    /* one for each piece */
} GraftBatchTerms;

typedef struct GraftBatchOps {
  int update_span, reduce_span; /* the longest pieces that the slots take */

  /* y += a[k] x[k] for each source in turn, but for those with a[k] = 0 */
  GraftStatus (*axpy)(const GraftBatchOperands *operands, const GraftBatchTargets *targets, const void *a);
  /* Stores a number for each source, of the arrays' type or for a norm of their precision; or else its GraftTally. */
  GraftStatus (*reduce)(GraftBatchReduction which, const GraftBatchOperands *operands, const GraftBatchTerms *terms, bool as_tallies,
                        void *results);
} GraftBatchOps;

GRAFT_INLINE int GraftBatchSlot(const GraftBatchOperands *operands, int source)
{
  return (operands->offset + source) % operands->slots;
}

GRAFT_INLINE int GraftBatchMember(const GraftBatchTargets *targets, int position)
{
  return targets->members ? targets->members[position] : position;
}

/* The sources of a destination, in batch order, come from going round its members again and again. This is the turn at which that starts:
   the number of its members below the offset. */
GRAFT_INLINE int GraftBatchFirstTurn(const GraftBatchOperands *operands, const GraftBatchTargets *targets, GraftBatchPiece piece)
{
  int low = piece.begin, high = operands->offset > 0 ? piece.end : low;

  while (low < high) {
    const int middle = (low + high) / 2;

    if (GraftBatchMember(targets, middle) < operands->offset) low = middle + 1;
    else high = middle;
  }
  return low - piece.begin;
}

/* The source at a turn, or -1 after the last. */
GRAFT_INLINE int GraftBatchSource(const GraftBatchOperands *operands, const GraftBatchTargets *targets, GraftBatchPiece piece, int turn)
{
  const int     members = piece.end - piece.begin, round = members == 1 ? turn : turn / members;
  const int     slot   = GraftBatchMember(targets, piece.begin + turn - round * members);
  const int64_t source = (int64_t)round * operands->slots + slot - operands->offset;

  return source < operands->sources ? (int)source : -1;
}
