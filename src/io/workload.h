/* Generated matrices, such as poisson27:128. A row depends on its number alone, so any rank can make any row. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <petscsys.h>

typedef struct GraftWorkload GraftWorkload;

/* A workload of one size. */
typedef struct {
  const GraftWorkload *workload;
  PetscInt             size, height, width;
} GraftGenerator;

struct GraftWorkload {
  const char *name;
  PetscInt (*pattern)(const GraftGenerator *, PetscInt row, PetscInt columns[]); /* returns how many it wrote; they may repeat */
  PetscInt (*draws)(const GraftGenerator *, PetscInt row);                       /* that count, or NULL if rowLength bounds it */
  int  rowLength;                                                                /* the longest, or with `draws` the mean */
  int  dimensions;                                                               /* of a grid; 0 for 2^size rows */
  int  unknowns;                                                                 /* at a grid point */
  int  rowsPerColumn;                                                            /* 0 for a square matrix */
  bool isStencil, hasCorners, isShuffled;                                        /* a stencil with corners is a box, not a star */
};

/* The workload that NAME or NAME:SIZE names, or NULL. */
const GraftWorkload *GraftWorkloadFind(const char source[]);

/* SplitMix64, whose state is a counter: a stream can be opened for any key. */
typedef enum { GRAFT_DRAW_COLUMNS, GRAFT_DRAW_COUNT, GRAFT_DRAW_SHUFFLE, GRAFT_DRAW_VALUES, GRAFT_DRAW_KINDS } GraftDrawKind;

static inline uint64_t GraftDraw(uint64_t *state)
{
  uint64_t bits = *state += 0x9e3779b97f4a7c15;

  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

static inline uint64_t GraftDrawBegin(GraftDrawKind kind, PetscInt key)
{
  uint64_t seed = (uint64_t)key * GRAFT_DRAW_KINDS + kind;

  return GraftDraw(&seed);
}

static inline PetscInt GraftDrawBelow(uint64_t *state, PetscInt limit)
{
  return (PetscInt)(GraftDraw(state) % (uint64_t)limit);
}

/* Uniform in (0, 1). */
static inline double GraftDrawFraction(uint64_t *state)
{
  return ((double)(int64_t)(GraftDraw(state) >> 12) + 0.5) * 0x1p-52;
}
