/* The Wilson and clover Dirac operators, and solvers for them:

     D = 4 + m - H / 2 - csw / 2 sum_{mu < nu} gamma_mu gamma_nu F_munu
     (H psi)(x) = sum_mu (1 - gamma_mu) U_mu(x) psi(x + mu) + (1 + gamma_mu) U_mu(x - mu)^+ psi(x - mu)
*/
#pragma once

#include <graftgauge.h>
#include <petscksp.h>

/* An operator refers to its links, runs on their device, and follows later changes to them. */
typedef struct _p_GraftDirac *GraftDirac;

typedef enum { GRAFT_PERIODIC, GRAFT_ANTIPERIODIC } GraftBoundary;

GRAFT_EXTERN PetscErrorCode GraftDiracCreate(MPI_Comm, GraftDirac *);
GRAFT_EXTERN PetscErrorCode GraftDiracSetLinks(GraftDirac, GraftField links);
GRAFT_EXTERN PetscErrorCode GraftDiracSetMass(GraftDirac, PetscReal mass);
GRAFT_EXTERN PetscErrorCode GraftDiracSetClover(GraftDirac, PetscReal csw);
GRAFT_EXTERN PetscErrorCode GraftDiracSetBoundary(GraftDirac, PetscInt mu, GraftBoundary); /* by default antiperiodic in t alone */
GRAFT_EXTERN PetscErrorCode GraftDiracSetLinkReals(GraftDirac, PetscInt reals);            /* 18, 12 or PETSC_DECIDE */
GRAFT_EXTERN PetscErrorCode GraftDiracSetOptionsPrefix(GraftDirac, const char prefix[]);
GRAFT_EXTERN PetscErrorCode GraftDiracSetFromOptions(GraftDirac);
GRAFT_EXTERN PetscErrorCode GraftDiracSetUp(GraftDirac);
GRAFT_EXTERN PetscErrorCode GraftDiracGetLinks(GraftDirac, GraftField *);
GRAFT_EXTERN PetscErrorCode GraftDiracView(GraftDirac, PetscViewer);
GRAFT_EXTERN PetscErrorCode GraftDiracDestroy(GraftDirac *);

/* A spinor field of zeros that suits the operator. */
GRAFT_EXTERN PetscErrorCode GraftDiracCreateSpinor(GraftDirac, GraftPrecision, GraftSubset, GraftField *);

/* M, M^+ or M^+ M. On all sites M is D. On one parity p, with q the other, it is the Schur complement D_pp - D_pq D_qq^-1 D_qp.
   The operator works in the precision of the spinors that it is given. */
typedef enum { GRAFT_DIRAC_DIRECT, GRAFT_DIRAC_ADJOINT, GRAFT_DIRAC_NORMAL } GraftDiracForm;

GRAFT_EXTERN PetscErrorCode GraftDiracApply(GraftDirac, GraftDiracForm, GraftSubset, GraftField x, GraftField y);
GRAFT_EXTERN PetscErrorCode GraftDiracCreateMat(GraftDirac, GraftDiracForm, GraftSubset, Mat *);
/* y = H x or H^+ x, on the given sites of y. */
GRAFT_EXTERN PetscErrorCode GraftDiracHop(GraftDirac, GraftDiracForm, GraftSubset, GraftField x, GraftField y);

/* D x = b by way of one parity: reduce b, solve M x = reduced there, and reconstruct x on the other parity. */
GRAFT_EXTERN PetscErrorCode GraftDiracReduceSource(GraftDirac, GraftSubset parity, GraftField b, GraftField reduced);
GRAFT_EXTERN PetscErrorCode GraftDiracReconstruct(GraftDirac, GraftSubset parity, GraftField b, GraftField x);

/* Conjugate gradients that iterate in single precision and reach a true residual in the precision of the fields. */
typedef struct _p_GraftCG *GraftCG;

GRAFT_EXTERN PetscErrorCode GraftCGCreate(MPI_Comm, GraftCG *);
GRAFT_EXTERN PetscErrorCode GraftCGSetOperator(GraftCG, GraftDirac);
GRAFT_EXTERN PetscErrorCode GraftCGSetTolerances(GraftCG, PetscReal relative, PetscInt most_iterations);
GRAFT_EXTERN PetscErrorCode GraftCGSetPrecision(GraftCG, GraftPrecision of_iterations);
GRAFT_EXTERN PetscErrorCode GraftCGSetInitialGuessNonzero(GraftCG, PetscBool nonzero);
GRAFT_EXTERN PetscErrorCode GraftCGSetOptionsPrefix(GraftCG, const char prefix[]);
GRAFT_EXTERN PetscErrorCode GraftCGSetFromOptions(GraftCG);
GRAFT_EXTERN PetscErrorCode GraftCGView(GraftCG, PetscViewer);
GRAFT_EXTERN PetscErrorCode GraftCGDestroy(GraftCG *);

/* D x = b;  M^+ M x = b;  (M^+ M + shifts[k]) x[k] = b */
GRAFT_EXTERN PetscErrorCode GraftCGSolve(GraftCG, GraftField b, GraftField x);
GRAFT_EXTERN PetscErrorCode GraftCGSolveNormal(GraftCG, GraftSubset, GraftField b, GraftField x);
GRAFT_EXTERN PetscErrorCode GraftCGSolveShifted(GraftCG, GraftSubset, GraftField b, PetscInt count, const PetscReal shifts[],
                                                GraftField x[]);
/* Of the latest solve. The residual is the true one, relative to b. */
GRAFT_EXTERN PetscErrorCode GraftCGGetConvergedReason(GraftCG, KSPConvergedReason *);
GRAFT_EXTERN PetscErrorCode GraftCGGetIterationNumber(GraftCG, PetscInt *iterations);
GRAFT_EXTERN PetscErrorCode GraftCGGetResidualNorm(GraftCG, PetscReal *residual);

/* correlator[t], for each time slice, from a point source at the origin. */
GRAFT_EXTERN PetscErrorCode GraftPionCorrelator(GraftCG, PetscReal correlator[]);
