/* The Polyakov loop. Each rank multiplies its own piece of every line, and the ranks along a line then join their pieces in a tree. */
#include "lattice/gauge/links.h"

/* The ranks that hold pieces of the same lines, in their order along them. A rank without sites gets MPI_COMM_NULL. */
static PetscErrorCode GroupRanks(GraftLattice lattice, int mu, MPI_Comm *along)
{
  const GraftBox *box = GraftLatticeBox(lattice);
  int             start[GRAFT_DIRECTIONS];

  PetscFunctionBegin;
  for (int nu = 0; nu < GRAFT_DIRECTIONS; nu++) start[nu] = nu == mu ? 0 : box->origin[nu];
  const PetscMPIInt first = GraftBoxCount(box, GRAFT_ALL) > 0 ? GraftLatticeOwner(lattice, start) : MPI_UNDEFINED;

  PetscCallMPI(MPI_Comm_split(PetscObjectComm((PetscObject)lattice), first, box->origin[mu], along));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static size_t RealsOfLines(const GraftLinesJob *job)
{
  return 2 * (size_t)job->lines * job->links.length;
}

/* Sends the products to a rank, or receives factors from it. They are counted in matrices, which cannot overflow. */
static PetscErrorCode Transfer(const GraftLinesJob *job, bool send, double on_host[], PetscMPIInt rank, MPI_Comm along)
{
  MPI_Datatype matrix;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Type_contiguous(2 * job->links.length, MPI_DOUBLE, &matrix));
  PetscCallMPI(MPI_Type_commit(&matrix));
  if (send) PetscCallMPI(MPI_Send(on_host, job->lines, matrix, rank, 0, along));
  else PetscCallMPI(MPI_Recv(on_host, job->lines, matrix, rank, 0, along, MPI_STATUS_IGNORE));
  PetscCallMPI(MPI_Type_free(&matrix));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The first rank along the lines ends with their whole products. Each of the others sends once. */
static PetscErrorCode JoinPieces(GraftScope *scope, GraftLinesJob *job, MPI_Comm along)
{
  const size_t reals = RealsOfLines(job);
  PetscMPIInt  rank, size, gap;
  double      *on_host;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(along, &rank));
  PetscCallMPI(MPI_Comm_size(along, &size));
  PetscCall(GraftScopeNewHost(scope, reals, &on_host));
  for (gap = 1; !(rank & gap) && gap < size; gap *= 2) {
    if (rank + gap >= size) continue;
    PetscCall(Transfer(job, false, on_host, rank + gap, along));
    PetscCall(GraftUpload(scope->device, job->factors, on_host, reals));
    GraftCallDevice(scope->device, gauge->join_lines, job);
  }
  if (rank > 0) {
    PetscCall(GraftDownload(scope->device, on_host, job->products, reals));
    PetscCall(Transfer(job, true, on_host, rank - gap, along));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AllocateLines(GraftScope *scope, GraftLinesJob *job)
{
  PetscFunctionBegin;
  PetscCall(GraftScopeNew(scope, RealsOfLines(job), &job->products));
  if (GraftBoxIsSplit(&job->box, job->mu)) PetscCall(GraftScopeNew(scope, RealsOfLines(job), &job->factors));
  if (job->box.origin[job->mu] == 0) PetscCall(GraftScopeNew(scope, 2 * (size_t)job->lines, &job->terms));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Leaves the sums alone on a rank that does not hold the start of its lines. */
static PetscErrorCode SumLines(GraftField links, const GraftFieldShape *shape, int mu, MPI_Comm along, PetscReal sums[2])
{
  GraftLinesJob job   = {.box = *GraftLatticeBox(shape->lattice), .mu = mu};
  const int     sites = GraftBoxCount(&job.box, GRAFT_ALL);

  PetscFunctionBegin;
  job.lines = sites > 0 ? sites / job.box.extents[mu] : 0;
  GraftScopeBegin(scope, shape->device, "GraftGaugePolyakovLoop");
  PetscCall(GraftFieldOpen(&scope, links, GRAFT_ALL, GRAFT_READ, &job.links));
  GraftCallAgreed(PetscObjectComm((PetscObject)links), AllocateLines(&scope, &job));
  if (sites == 0) PetscFunctionReturn(GraftScopeEnd(&scope));
  GraftCallDevice(scope.device, gauge->multiply_lines, &job);
  if (GraftBoxIsSplit(&job.box, mu)) PetscCall(JoinPieces(&scope, &job, along));
  if (job.box.origin[mu] == 0) {
    GraftCallDevice(scope.device, gauge->trace_lines, &job);
    PetscCall(GraftSumTerms(&scope, job.lines, job.terms, &sums[0]));
    PetscCall(GraftSumTerms(&scope, job.lines, job.terms + job.lines, &sums[1]));
  }
  PetscCall(GraftScopeEnd(&scope));
  PetscCall(GraftLogProducts(shape, sites));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/*@C
  GraftGaugePolyakovLoop - Gives the mean of tr L / n over all lines L that wind once around the lattice.

  Collective

  Note:
  L is the product of the links of order n in direction `mu`, which is 0 to 3 for x, y, z and t. It has no sign for a fermion's boundary.
@*/
PetscErrorCode GraftGaugePolyakovLoop(GraftField links, PetscInt mu, PetscComplex *mean)
{
  const GraftFieldShape *shape;
  PetscReal              sums[2] = {0, 0};
  MPI_Comm               along   = MPI_COMM_NULL;

  PetscFunctionBegin;
  PetscCall(GraftLinksGetShape(links, &shape));
  GraftCheckPointer(mean);
  MPI_Comm        comm = PetscObjectComm((PetscObject)links);
  const GraftBox *box  = GraftLatticeBox(shape->lattice);

  PetscCheck(mu >= 0 && mu < GRAFT_DIRECTIONS, comm, PETSC_ERR_ARG_OUTOFRANGE, "The direction is %" PetscInt_FMT ", but must be 0 to 3",
             mu);
  PetscCall(PetscLogEventBegin(graft_gauge_events.polyakov, links, 0, 0, 0));
  if (GraftLatticeOccupiedRanks(shape->lattice, (int)mu) > 1) PetscCall(GroupRanks(shape->lattice, (int)mu, &along));
  const PetscErrorCode error = SumLines(links, shape, (int)mu, along, sums);

  if (along != MPI_COMM_NULL) PetscCallMPI(MPI_Comm_free(&along));
  PetscCall(error);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPIU_REAL, MPI_SUM, comm));
  const PetscReal entries = GraftLatticeVolume(shape->lattice) / box->global_extents[mu] * shape->arrays.columns;

  *mean = PetscCMPLX(sums[0] / entries, sums[1] / entries);
  PetscCall(PetscLogEventEnd(graft_gauge_events.polyakov, links, 0, 0, 0));
  PetscFunctionReturn(PETSC_SUCCESS);
}
