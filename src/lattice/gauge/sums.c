/* Sums and maxima of real terms that lie on a device. */
#include <float.h>
#include "lattice/gauge/links.h"
#include "vec/vec.h"

PetscErrorCode GraftSumTerms(const GraftScope *scope, size_t count, const PetscScalar terms[], PetscReal *sum)
{
  PetscScalar total;

  PetscFunctionBegin;
  GraftCallDevice(scope->device, vector->reduce, GRAFT_REDUCE_SUM, count, 1, terms, NULL, &total);
  *sum = PetscRealPart(total);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftFindLargestTerm(const GraftScope *scope, MPI_Comm comm, size_t count, const PetscScalar terms[], PetscReal *largest)
{
  PetscScalar found;

  PetscFunctionBegin;
  GraftCallDevice(scope->device, vector->reduce, GRAFT_REDUCE_MAX_ABS, count, 1, terms, NULL, &found);
  *largest = PetscRealPart(found);
  PetscCall(GraftMaxOverRanks(comm, largest));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Moves from each term to its part the nearest multiple of the last place of `shift`. */
static PetscErrorCode SplitTerms(const GraftScope *scope, size_t count, PetscReal shift, PetscScalar terms[], PetscScalar parts[])
{
  const GraftMapOperands up = {.a = shift, .x = terms}, down = {.a = -shift, .x = parts}, rest = {.a = -1, .x = parts, .y = terms};

  PetscFunctionBegin;
  GraftCallDevice(scope->device, vector->map, GRAFT_MAP_SHIFT, count, &up, parts);
  GraftCallDevice(scope->device, vector->map, GRAFT_MAP_SHIFT, count, &down, parts);
  GraftCallDevice(scope->device, vector->map, GRAFT_MAP_AXPY, count, &rest, terms);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Terms are cut into parts with so few bits that any sum of them is exact, and its order cannot matter (Demmel and Nguyen, 2013). */
PetscErrorCode GraftSumOverSites(GraftScope *scope, GraftLattice lattice, PetscScalar terms[], PetscReal *sum)
{
  enum { LEVELS = 3 }; /* which keep 54 bits of the largest term on up to 2^33 sites */
  MPI_Comm        comm   = PetscObjectComm((PetscObject)lattice);
  const PetscReal volume = GraftLatticeVolume(lattice);
  const size_t    count  = GraftBoxCount(GraftLatticeBox(lattice), GRAFT_ALL);
  PetscReal       bound, sums[LEVELS] = {0};
  PetscScalar    *parts;

  PetscFunctionBegin;
  PetscCall(GraftFindLargestTerm(scope, comm, count, terms, &bound));
  if (bound == 0 || isnan(bound) || bound > DBL_MAX / (16 * volume)) {
    PetscCall(GraftSumTerms(scope, count, terms, &sums[0]));
  } else {
    GraftCallAgreed(comm, GraftScopeNew(scope, count, &parts));
    for (int level = 0; level < LEVELS; level++) {
      int exponent;

      (void)frexp(2 * volume * bound, &exponent);
      PetscCall(SplitTerms(scope, count, ldexp(1.5, exponent), terms, parts));
      PetscCall(GraftSumTerms(scope, count, parts, &sums[level]));
      bound = ldexp(1, exponent - DBL_MANT_DIG);
    }
  }
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums, LEVELS, MPIU_REAL, MPI_SUM, comm));
  *sum = sums[0] + (sums[1] + sums[2]);
  PetscFunctionReturn(PETSC_SUCCESS);
}
