/* Model problems on a square or cubic grid, as stock AIJ matrices whose rows are split evenly. */
#pragma once

#include "runner.h"

typedef enum {
  BOUNDARY_REMOVED,       /* Dirichlet nodes are not among the unknowns */
  BOUNDARY_IDENTITY_ROWS, /* they are, and the other rows still refer to them */
  BOUNDARY_NEUMANN
} Boundary;

/* Fields left at zero give Poisson's equation by finite differences. */
typedef struct {
  const char *name;
  int         dimensions;
  Boundary    boundary;
  PetscReal   weak;       /* the diffusion along every axis but x */
  PetscReal   jump;       /* the coefficient in a scattered half of 4^dimensions boxes */
  PetscReal   wind;       /* the cell Peclet number of an upwind convection */
  bool        elements;   /* linear elements, clamped on one side unless the boundary is Neumann */
  bool        elasticity; /* by elements, with the rigid motions as the near-null space */
} Problem;

/* A Neumann problem gets its null space. */
PetscErrorCode AssembleProblem(const Problem *, PetscInt side, Mat *);
/* A right-hand side in the range of the matrix, with smooth and rough parts. */
PetscErrorCode CreateSource(Mat, Vec *);
/* |b - A x| / |b| */
PetscErrorCode TrueResidual(Mat, Vec b, Vec x, PetscReal *);
