/* Many cycles of creating a problem, solving it and destroying it hold memory flat. */
#include "allocator.h"
#include "faults.h"

#include <malloc.h>

typedef struct {
  MatType matrix;
  KSPType method;
  PCType  preconditioner;
} Solver;

static const Solver solvers[] = {
    {MATGRAFT, KSPGRAFTCG, PCGRAFTAMG},
    {MATAIJGRAFT, KSPGRAFTCG, PCJACOBI},
    {MATGRAFT, KSPGMRES, PCBJACOBI},
    {MATAIJGRAFT, KSPCG, PCSOR},
};

typedef struct {
  PetscInt64 ledger, device, heap;
} Usage;

static bool RefusesNothing(PETSC_UNUSED MemoryKind kind, PETSC_UNUSED size_t bytes)
{
  return false;
}

static PetscErrorCode Cycle(const Solver *solver)
{
  Mat A;
  Vec x, b;
  KSP ksp;
  PC  pc;

  PetscFunctionBegin;
  PetscCall(MatCreate(PETSC_COMM_WORLD, &A));
  PetscCall(MatSetType(A, solver->matrix));
  PetscCall(GraftMatLoad(A, "poisson5:3", GRAFT_VALUES_LAPLACIAN));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(VecSet(b, 1));
  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, A, A));
  PetscCall(KSPSetType(ksp, solver->method));
  PetscCall(KSPSetTolerances(ksp, 1e-2, 0, PETSC_DEFAULT, 20));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCSetType(pc, solver->preconditioner));
  PetscCall(PCSetFromOptions(pc));
  PetscCall(KSPSolve(ksp, b, x));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The heap holds what the ledger misses: the containers of the C++ code, and MPI's objects. */
static PetscErrorCode Measure(Usage *usage)
{
  PetscFunctionBegin;
  PetscCall(GraftDeviceSynchronize(NULL));
  PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &usage->device));
  usage->ledger = LedgerBytes();
  usage->heap   = 0;
#if __GLIBC_PREREQ(2, 33)
  usage->heap = (PetscInt64)(mallinfo2().uordblks + mallinfo2().hblkhd);
#endif
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode RunCycles(PetscInt most, bool is_timed, PetscInt *done)
{
  const double deadline = MPI_Wtime() + 15;

  PetscFunctionBegin;
  for (*done = 0; *done < most && !(is_timed && MPI_Wtime() > deadline); *done += LENGTH(solvers)) {
    for (PetscInt k = 0; k < LENGTH(solvers); k++) PetscCall(Cycle(&solvers[k]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Unless -cycles is given, a real card stops after some seconds, as each cycle waits for it many times. */
static PetscErrorCode Flat(void)
{
  /* A simulated card's ring of pinned buffers is allocated as it first turns, and a real card's driver has a heap of its own. */
  const PetscInt64 ring = setting.simulated ? 3 << 17 : 0, noise = setting.own_memory && !setting.simulated ? 8 << 20 : 1 << 16;
  PetscInt         cycles = 10000, done;
  PetscBool        is_given;
  Usage            before, after;

  PetscFunctionBegin;
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-cycles", &cycles, &is_given));
  PetscCall(PetscOptionsSetValue(NULL, "-pc_graftamg_coarse_rows", "4"));
  PetscCall(GraftDeviceSynchronize(NULL));
  PetscCall(OpenLedger(RefusesNothing));
  PetscCall(RunCycles(5 * LENGTH(solvers), false, &done));
  PetscCall(Measure(&before));
  PetscCall(RunCycles(cycles, !is_given && setting.own_memory && !setting.simulated && setting.size == 1, &done));
  PetscCall(Measure(&after));
  PetscCall(CloseLedger());
  PetscCall(PetscPrintf(PETSC_COMM_WORLD,
                        "  after %" PetscInt_FMT " cycles, the growth in bytes is %" PetscInt64_FMT " in the ledger, %" PetscInt64_FMT
                        " on the device and %" PetscInt64_FMT " on the heap\n",
                        done, after.ledger - before.ledger, after.device - before.device, after.heap - before.heap));
  ExpectCount(after.device, before.device);
  Expect(after.ledger <= before.ledger + ring + 1024); /* for a hash table that changes size */
  Expect(after.heap <= before.heap + ring + noise);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case cycles_cases[] = {
    {"flat", Flat, INDEPENDENT | ONLY_NAMED | ONLY_IF_ASKED},
    {0},
};
