/* The streams of impls/lattice/random.h, in one list so that no two uses of a seed share one. Stream 0 is GraftFieldSetRandom()'s.
   The numbers are fixed: a chain that is resumed from a checkpoint must draw what it would have drawn. */
#pragma once

enum {
  GRAFT_STREAM_OF_LINKS           = 1,
  GRAFT_STREAM_OF_TRANSFORMATIONS = 2,
  GRAFT_STREAM_OF_SEEDS           = 3,
  GRAFT_STREAM_OF_MOMENTA         = 4,
  GRAFT_STREAM_OF_HEAT_BATH       = 5, /* the first of one for each direction */
  GRAFT_STREAM_OF_METROPOLIS      = 32,
  GRAFT_STREAM_OF_PSEUDOFERMIONS  = 64 /* the first of one for each term */
};
