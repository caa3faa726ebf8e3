/* Wrappers of PETSc's star forests. A call that carries no ticket goes straight to the stock type. */
#include "sys/hashmap.h"
#include "vec/scatter/scatter.h"

GRAFT_HASH_MAP(HMapForest, PetscInt64, GraftForest *, PetscHash_UInt64, PetscHashEqual, NULL) // NOLINT: PETSc's own code

typedef struct {
  const char *name;
  PetscErrorCode (*create)(PetscSF);
  struct _PetscSFOps ops;
} StockType;

static StockType types[] = {
    {.name = PETSCSFBASIC},      {.name = PETSCSFNEIGHBOR}, {.name = PETSCSFALLGATHER},
    {.name = PETSCSFALLGATHERV}, {.name = PETSCSFGATHER},   {.name = PETSCSFGATHERV},
};

static PetscHMapForest forests;

static PetscInt64 KeyOf(const void *address, size_t offset)
{
  return (PetscInt64)((uintptr_t)address - offset);
}

static GraftForest *FindByMember(const void *address, size_t offset)
{
  GraftForest *forest = NULL;

  if (forests) (void)PetscHMapForestGet(forests, KeyOf(address, offset), &forest);
  return forest;
}

GraftForest *GraftForestFind(const void *sf)
{
  return FindByMember(sf, 0);
}

GraftForest *GraftForestOfSourceSlot(const void *slot)
{
  return FindByMember(slot, offsetof(struct _p_PetscSF, vscat.xdata));
}

GraftForest *GraftForestOfTargetSlot(const void *slot)
{
  return FindByMember(slot, offsetof(struct _p_PetscSF, vscat.ydata));
}

/* Stock code skips the local edges if the length of their buffer, which comes first, is zero. */
PetscErrorCode GraftForestBeginStock(const GraftForest *forest, const GraftForestCall *call, bool with_local_edges)
{
  PetscSF        sf     = forest->sf;
  const PetscInt length = sf->leafbuflen[0];

  if (!with_local_edges) sf->leafbuflen[0] = 0;
  const PetscErrorCode error = (call->reverse ? forest->stock->ReduceBegin : forest->stock->BcastBegin)(
      sf, call->unit, call->source_memory, call->source, call->target_memory, call->target, call->op);

  sf->leafbuflen[0] = length;
  return error;
}

PetscErrorCode GraftForestEndStock(const GraftForest *forest, const GraftForestCall *call)
{
  return (call->reverse ? forest->stock->ReduceEnd : forest->stock->BcastEnd)(forest->sf, call->unit, call->source, call->target, call->op);
}

/* The tickets name the whole forest, also when the call is to its local part. */
static PetscErrorCode Begin(PetscSF sf, const GraftForestCall *call)
{
  GraftForest *of_source = GraftForestOfSourceSlot(call->source), *of_target = GraftForestOfTargetSlot(call->target);
  GraftForest *whole = of_source ? of_source : of_target;

  if (!whole) return GraftForestBeginStock(GraftForestFind(sf), call, true);
  whole->flight =
      (GraftFlight){.call = *call, .source.vec = of_source ? whole->source : NULL, .target.vec = of_target ? whole->target : NULL};
  return GraftFlightBegin(GraftForestFind(sf), &whole->flight);
}

static PetscErrorCode End(PetscSF sf, const GraftForestCall *call)
{
  GraftForest *whole = GraftForestOfSourceSlot(call->source);

  PetscFunctionBegin;
  if (!whole) whole = GraftForestOfTargetSlot(call->target);
  if (!whole) PetscFunctionReturn(GraftForestEndStock(GraftForestFind(sf), call));
  PetscCheck(whole->flight.is_under_way, PETSC_COMM_SELF, PETSC_ERR_ORDER, "VecScatterEnd() follows a VecScatterBegin() that failed");
  PetscCall(GraftFlightEnd(GraftForestFind(sf), &whole->flight));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFBcastBegin_Graft(PetscSF sf, MPI_Datatype unit, PetscMemType root_memory, const void *roots,
                                              PetscMemType leaf_memory, void *leaves, MPI_Op op)
{
  return Begin(sf, &(GraftForestCall){false, unit, op, root_memory, leaf_memory, roots, leaves});
}

static PetscErrorCode PetscSFReduceBegin_Graft(PetscSF sf, MPI_Datatype unit, PetscMemType leaf_memory, const void *leaves,
                                               PetscMemType root_memory, void *roots, MPI_Op op)
{
  return Begin(sf, &(GraftForestCall){true, unit, op, leaf_memory, root_memory, leaves, roots});
}

static PetscErrorCode PetscSFBcastEnd_Graft(PetscSF sf, MPI_Datatype unit, const void *roots, void *leaves, MPI_Op op)
{
  return End(sf, &(GraftForestCall){.unit = unit, .op = op, .source = roots, .target = leaves});
}

static PetscErrorCode PetscSFReduceEnd_Graft(PetscSF sf, MPI_Datatype unit, const void *leaves, void *roots, MPI_Op op)
{
  return End(sf, &(GraftForestCall){.reverse = true, .unit = unit, .op = op, .source = leaves, .target = roots});
}

static PetscErrorCode KeepLocalEdges(PetscSF sf, PetscSF part)
{
  GraftScopeBegin(scope, NULL, "VecScatterBegin");
  const PetscInt    *leaves;
  const PetscSFNode *roots;
  PetscInt           root_count, edges, kept = 0, *kept_leaves;
  PetscSFNode       *kept_roots;
  PetscMPIInt        rank;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_rank(PetscObjectComm((PetscObject)sf), &rank));
  PetscCall(PetscSFGetGraph(sf, &root_count, &edges, &leaves, &roots));
  PetscCheck(roots || edges == 0, PETSC_COMM_SELF, PETSC_ERR_SUP, "PETSc has no local form of a scatter after VecScatterRemap()");
  PetscCall(GraftScopeNewHost(&scope, edges, &kept_leaves));
  PetscCall(GraftScopeNewHost(&scope, edges, &kept_roots));
  for (PetscInt edge = 0; edge < edges; edge++) {
    if (roots[edge].rank != rank) continue;
    kept_leaves[kept]  = leaves ? leaves[edge] : edge;
    kept_roots[kept++] = (PetscSFNode){.rank = 0, .index = roots[edge].index};
  }
  PetscCall(PetscSFSetType(part, PETSCSFBASIC));
  PetscCall(PetscSFSetGraph(part, root_count, kept, kept_leaves, PETSC_COPY_VALUES, kept_roots, PETSC_COPY_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The local part is made after the tickets are given. PETSc's takes its type from the options, and might not know them. */
static PetscErrorCode PetscSFCreateLocalSF_Graft(PetscSF sf, PetscSF *part)
{
  PetscFunctionBegin;
  PetscCall(PetscSFCreate(PETSC_COMM_SELF, part));
  const PetscErrorCode error = KeepLocalEdges(sf, *part);

  if (error) PetscCall(PetscSFDestroy(part));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFReset_Graft(PetscSF sf)
{
  GraftForest *forest = GraftForestFind(sf);

  PetscFunctionBegin;
  PetscCall(forest->stock->Reset(sf));
  PetscCall(GraftScatterPlanDestroy(&forest->plan));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PetscSFDestroy_Graft(PetscSF sf)
{
  GraftForest *forest = GraftForestFind(sf);

  PetscFunctionBegin;
  PetscCall(forest->stock->Destroy(sf));
  PetscCall(GraftScatterPlanDestroy(&forest->plan));
  PetscCall(PetscHMapForestDel(forests, KeyOf(sf, 0)));
  PetscCall(PetscFree(forest));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc names the type before it calls the constructor. */
static PetscErrorCode PetscSFCreate_Graft(PetscSF sf)
{
  StockType   *type = types;
  GraftForest *forest;

  PetscFunctionBegin;
  while (strcmp(type->name, ((PetscObject)sf)->type_name) != 0) type++;
  PetscCall(type->create(sf));
  type->ops = *sf->ops;
  GraftHashMapReserve(HMapForest, forests);
  PetscCall(PetscNew(&forest));
  *forest = (GraftForest){.sf = sf, .stock = &type->ops};
  PetscCall(PetscHMapForestSet(forests, KeyOf(sf, 0), forest));
  sf->ops->BcastBegin  = PetscSFBcastBegin_Graft;
  sf->ops->BcastEnd    = PetscSFBcastEnd_Graft;
  sf->ops->ReduceBegin = PetscSFReduceBegin_Graft;
  sf->ops->ReduceEnd   = PetscSFReduceEnd_Graft;
  sf->ops->Reset       = PetscSFReset_Graft;
  sf->ops->Destroy     = PetscSFDestroy_Graft;
  if (!sf->ops->CreateLocalSF) sf->ops->CreateLocalSF = PetscSFCreateLocalSF_Graft;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Forests that are still alive become stock ones, since another finalizer may yet destroy them. */
static PetscErrorCode GraftScatterFinalize(void)
{
  PetscHashIter place;

  PetscFunctionBegin;
  PetscHashIterBegin(forests, place);
  while (!PetscHashIterAtEnd(forests, place)) {
    GraftForest *forest;

    PetscHashIterGetVal(forests, place, forest);
    *forest->sf->ops = *forest->stock;
    PetscCall(GraftScatterPlanDestroy(&forest->plan));
    PetscCall(PetscFree(forest));
    PetscHashIterNext(forests, place);
  }
  PetscCall(PetscHMapForestDestroy(&forests));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftScatterRegisterAll(void)
{
  PetscFunctionBegin;
  if (!graft_settings.scatter) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(PetscSFInitializePackage());
  GraftHashMapCreate(HMapForest, forests);
  PetscCall(PetscRegisterFinalize(GraftScatterFinalize));
  for (StockType *type = types; type < types + PETSC_STATIC_ARRAY_LENGTH(types); type++) {
    PetscErrorCode (*create)(PetscSF);

    PetscCall(PetscFunctionListFind(PetscSFList, type->name, &create));
    if (!create || create == PetscSFCreate_Graft) continue;
    type->create = create;
    PetscCall(PetscSFRegister(type->name, PetscSFCreate_Graft));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}
