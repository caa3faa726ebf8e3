/* A Real that holds several sites, for the arithmetic of impls/lattice. The build says which: a vector of LANE_BYTES, of reals of
   LANE_REAL_BYTES. */
#pragma once

#include <graftsite.h>
#include "impls/cpu/cpu.h"

#if LANE_REAL_BYTES == 8
typedef double  Lane;
typedef int64_t LaneBits;
#else
typedef float   Lane;
typedef int32_t LaneBits;
#endif

typedef Lane     Lanes __attribute__((vector_size(LANE_BYTES)));
typedef LaneBits LaneNumbers __attribute__((vector_size(LANE_BYTES)));

/* Every width fuses, so all give the same bits. */
#if LANE_BYTES == 16
static inline Lanes FuseEach(Lanes a, Lanes b, Lanes c)
{
  for (int k = 0; k < LANE_BYTES / LANE_REAL_BYTES; k++) c[k] = _Generic((Lane)0, float : fmaf, double : fma)(a[k], b[k], c[k]);
  return c;
}
  #define GRAFT_MULTIPLY_ADD FuseEach
#else
  #include <immintrin.h>
  #if LANE_BYTES == 32
    #define GRAFT_MULTIPLY_ADD(a, b, c) _Generic((Lane)0, float : _mm256_fmadd_ps, double : _mm256_fmadd_pd)(a, b, c)
  #else
    #define GRAFT_MULTIPLY_ADD(a, b, c) _Generic((Lane)0, float : _mm512_fmadd_ps, double : _mm512_fmadd_pd)(a, b, c)
  #endif
#endif

#define GRAFT_REAL Lanes
#include "impls/lattice/complex.h"

/* A group of sites fills the lanes. In memory, where pairs (re, im) are adjacent, each of its two halves fills a vector. */
enum { LANES = LANE_BYTES / LANE_REAL_BYTES, HALF = LANES / 2, GROUPS = GRAFT_BLOCK_SITES / LANES };

typedef struct {
  Lane re, im;
} Pair;

enum { LINE_PAIRS = CACHE_LINE / sizeof(Pair), GROUP_LINES = (LANES + LINE_PAIRS - 1) / LINE_PAIRS };

/* The halves may lie anywhere, in blocks of full width. Each access can ask for the same number of some later sites. That spreads the
   requests evenly among the arithmetic, where a burst of them would stall or be dropped. */
typedef struct {
  Pair *halves[2];
  bool  asks_ahead;
  Pair *ahead[GROUP_LINES];
} Source;

/* Shuffles, as patterns for the 16 bytes from lane k on; to stay within those is cheapest. They leave the sites out of order, but always in
   the same one. */
#if LANE_REAL_BYTES == 8
  #define REAL_PARTS(k)      (k), LANES + (k)
  #define IMAGINARY_PARTS(k) (k) + 1, LANES + (k) + 1
  #define IN_ORDER(k)        (k), (k) + 1
  #define FIRST_PAIRS        REAL_PARTS
  #define SECOND_PAIRS       IMAGINARY_PARTS
#else
  #define REAL_PARTS(k)      (k), (k) + 2, LANES + (k), LANES + (k) + 2
  #define IMAGINARY_PARTS(k) REAL_PARTS((k) + 1)
  #define IN_ORDER(k)        (k), (k) + 1, (k) + 2, (k) + 3
  #define FIRST_PAIRS(k)     (k), LANES + (k), (k) + 1, LANES + (k) + 1
  #define SECOND_PAIRS(k)    FIRST_PAIRS((k) + 2)
#endif

#if LANE_BYTES == 16
  #define REPEAT(pattern) pattern(0)
#elif LANE_BYTES == 32
  #define REPEAT(pattern) pattern(0), pattern(LANES / 2)
#else
  #define REPEAT(pattern) pattern(0), pattern(LANES / 4), pattern(LANES / 2), pattern(3 * LANES / 4)
#endif

#if defined(__clang__)
  #define SHUFFLE(a, b, pattern) __builtin_shufflevector(a, b, REPEAT(pattern))
#else
  #define SHUFFLE(a, b, pattern) __builtin_shuffle(a, b, (LaneNumbers){REPEAT(pattern)})
#endif

typedef Lanes UnalignedLanes __attribute__((aligned(LANE_REAL_BYTES)));

GRAFT_INLINE UnalignedLanes *NumberAt(Pair *half, int k)
{
  return (UnalignedLanes *)(half + (ptrdiff_t)k * GRAFT_BLOCK_SITES);
}

GRAFT_INLINE void AskAhead(Source source, int k)
{
  for (int line = 0; line < GROUP_LINES && source.asks_ahead; line++) __builtin_prefetch(NumberAt(source.ahead[line], k), 0, 2);
}

GRAFT_INLINE Complex Load(Source source, int k)
{
  const Real first = *NumberAt(source.halves[0], k), second = *NumberAt(source.halves[1], k);

  AskAhead(source, k);
  return MakeComplex(SHUFFLE(first, second, REAL_PARTS), SHUFFLE(first, second, IMAGINARY_PARTS));
}

GRAFT_INLINE Complex LoadOnce(Source source, int k)
{
  return Load(source, k);
}

/* A real field is copied into pairs first. */
GRAFT_INLINE Real LoadRealOnce(Source source, int k)
{
  return Load(source, k).re;
}

GRAFT_INLINE void Store(Source source, int k, Complex value)
{
  AskAhead(source, k);
  *NumberAt(source.halves[0], k) = SHUFFLE(value.re, value.im, FIRST_PAIRS);
  *NumberAt(source.halves[1], k) = SHUFFLE(value.re, value.im, SECOND_PAIRS);
}

GRAFT_INLINE Real Broadcast(double value)
{
  return (Lane)value - (Real){0};
}
