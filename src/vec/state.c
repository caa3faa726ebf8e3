/* The lifecycle of our vectors: construction on top of a stock vector, duplication, destruction and the names they go by. */
#include "sys/cleanup.h"
#include "sys/hashmap.h"
#include "vec/impl.h"

/* A Vec has no field for a subclass, and duplicates share what is composed with it. So the state is filed under `data`. */
GRAFT_HASH_MAP(HMapVecState, void *, Vec_Graft *, PetscHashPointer, PetscHashEqual, NULL) // NOLINT: PETSc's own code

typedef struct {
  PetscErrorCode (*create)(Vec);
  struct _VecOps ops;
  const char    *our_name;
} StockType;

static PetscHMapVecState states;
static StockType         sequential = {.our_name = VECSEQGRAFT}, parallel = {.our_name = VECMPIGRAFT};

/* Older PETSc rebuilds a seqgraft vector that is set to "graft". Its entries wait here between destructor and constructor. */
static struct {
  PetscObjectId owner;
  GraftRange    range;
} parked;

static PetscErrorCode VecDestroy_Graft(Vec);

Vec_Graft *GraftVecState(Vec v)
{
  Vec_Graft *state = NULL;

  if (states && v->ops->destroy == VecDestroy_Graft) (void)PetscHMapVecStateGet(states, v->data, &state);
  return state;
}

GraftDevice GraftVecDevice(Vec v)
{
  const Vec_Graft *state = GraftVecState(v);

  return state ? state->range.buffer->device : NULL;
}

static PetscErrorCode VecDestroy_Graft(Vec v)
{
  Vec_Graft *state = GraftVecState(v);

  PetscFunctionBegin;
  if (!state) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(GraftBufferDestroy(&parked.range.buffer));
  if (((PetscObject)v)->refct > 0 && state->named) {
    parked.owner = ((PetscObject)v)->id;
    parked.range = (GraftRange){GraftBufferReference(state->range.buffer), state->range.offset};
  }
  PetscCall(GraftBufferDestroy(&state->range.buffer));
  PetscCall(GraftBufferDestroy(&state->unplaced.buffer));
  PetscCall(GraftIndexDestroy(&state->coo));
  PetscCall(PetscHMapVecStateDel(states, v->data));
  *v->ops = *state->stock;
  PetscCall(PetscFree(state));
  PetscUseTypeMethod(v, destroy);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecSetFromOptions_Graft(Vec v, GraftOptionItems items)
{
  const Vec_Graft *state  = GraftVecState(v);
  GraftDevice      device = GraftVecDevice(v);

  PetscFunctionBegin;
  if (state->stock->setfromoptions) PetscCall(state->stock->setfromoptions(v, items));
  PetscCall(GraftDeviceGetFromOption((PetscObject)v, "-vec_graft_device", &device));
  PetscCall(GraftVecMoveTo(v, device));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecDuplicate_Graft(Vec, Vec *);

static PetscErrorCode VecDuplicateVecs_Graft(Vec v, PetscInt count, Vec *copies[])
{
  GraftAutoFree Vec *list  = NULL;
  PetscErrorCode     error = PETSC_SUCCESS;

  PetscFunctionBegin;
  PetscCheck(count > 0, PETSC_COMM_SELF, PETSC_ERR_ARG_OUTOFRANGE, "Cannot make %" PetscInt_FMT " duplicates", count);
  PetscCall(PetscCalloc1(count, &list));
  for (PetscInt k = 0; k < count && !error; k++) error = VecDuplicate(v, &list[k]);
  for (PetscInt k = 0; k < count && error; k++) PetscCall(VecDestroy(&list[k]));
  PetscCall(error);
  *copies = GraftTake(&list);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool HasParkedEntries(Vec v)
{
  return parked.range.buffer && parked.owner == ((PetscObject)v)->id;
}

/* Turns a stock vector without an array into ours. If memory runs out, it stays as it is. */
static PetscErrorCode Attach(Vec v, const StockType *type, GraftDevice device, PetscBool named)
{
  GraftAutoFree Vec_Graft *state = NULL;

  PetscFunctionBegin;
  GraftHashMapReserve(HMapVecState, states);
  PetscCall(PetscNew(&state));
  *state = (Vec_Graft){.stock = &type->ops, .named = named};
  if (HasParkedEntries(v)) {
    PetscCall(GraftBufferSetDevice(parked.range.buffer, device));
    state->range = (GraftRange){GraftTake(&parked.range.buffer), parked.range.offset};
    PetscCall(PetscObjectStateIncrease((PetscObject)v));
  } else PetscCall(GraftBufferCreate(device, v->map->n, &state->range.buffer));
  PetscCall(PetscHMapVecStateSet(states, v->data, GraftTake(&state)));
  v->petscnative         = PETSC_FALSE; /* or PETSc would not tell us when a read pointer is restored */
  v->ops->destroy        = VecDestroy_Graft;
  v->ops->duplicate      = VecDuplicate_Graft;
  v->ops->duplicatevecs  = VecDuplicateVecs_Graft;
  v->ops->setfromoptions = VecSetFromOptions_Graft;
  GraftVecSetAccessOps(v->ops);
  GraftVecSetScatterOps(v->ops);
  GraftVecSetViewOps(v->ops);
  GraftVecSetMapOps(v->ops);
  GraftVecSetReductionOps(v->ops);
  GraftVecSetCOOOps(v->ops);
  if (named) PetscCall(PetscObjectChangeTypeName((PetscObject)v, type->our_name));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftVecAdopt(Vec v, GraftDevice device)
{
  PetscFunctionBegin;
  if (!sequential.ops.destroy) sequential.ops = *v->ops; /* Construct() has not yet seen the stock operations */
  PetscCall(Attach(v, &sequential, device, PETSC_FALSE));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A stock vector without an array would crash its first user, but one without a type gives an error. */
static PetscErrorCode RemoveType(Vec v)
{
  PetscFunctionBegin;
  PetscUseTypeMethod(v, destroy);
  PetscCall(PetscMemzero(v->ops, sizeof(*v->ops)));
  PetscCall(PetscObjectChangeTypeName((PetscObject)v, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The stock constructor would allocate and touch a host array, so it is shown an empty layout. */
static PetscErrorCode Construct(Vec v, StockType *type, GraftDevice device, PetscBool named)
{
  PetscLayout    layout = v->map;
  PetscErrorCode error;

  PetscFunctionBegin;
  PetscCall(PetscLayoutSetUp(layout));
  struct _n_PetscLayout empty = *layout;

  empty.n = empty.N = empty.oldn = empty.oldN = 0;

  v->map = &empty;
  error  = type->create(v);
  v->map = layout;
  PetscCall(error);
  type->ops = *v->ops;
  error     = Attach(v, type, device, named);
  if (error) PetscCall(RemoveType(v));
  PetscCall(error);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftVecRebuildAround(Vec v, GraftBuffer buffer)
{
  PetscFunctionBegin;
  PetscCall(GraftBufferDestroy(&parked.range.buffer));
  parked.owner = ((PetscObject)v)->id;
  parked.range = (GraftRange){buffer, 0};
  PetscCall(VecSetType(v, VECGRAFT));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TypeFor(Vec v, StockType **type)
{
  PetscMPIInt size;

  PetscFunctionBegin;
  PetscCallMPI(MPI_Comm_size(PetscObjectComm((PetscObject)v), &size));
  *type = size == 1 ? &sequential : &parallel;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Without a type, the number of ranks decides. */
static PetscErrorCode CreateOnLayout(PetscLayout layout, StockType *type, GraftDevice device, PetscBool named, Vec *result)
{
  GraftAutoVec v = NULL;

  PetscFunctionBegin;
  PetscCall(VecCreate(layout->comm, &v));
  PetscCall(PetscLayoutReference(layout, &v->map));
  if (!type) PetscCall(TypeFor(v, &type));
  PetscCall(Construct(v, type, device, named));
  *result = GraftTake(&v);
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftVecCreate(PetscLayout layout, GraftDevice device, PetscBool named, Vec *v)
{
  return CreateOnLayout(layout, NULL, device, named, v);
}

static PetscErrorCode VecDuplicate_Graft(Vec v, Vec *copy)
{
  const Vec_Graft *state = GraftVecState(v);

  PetscFunctionBegin;
  PetscCall(CreateOnLayout(v->map, state->stock == &parallel.ops ? &parallel : &sequential, GraftVecDevice(v), state->named, copy));
  PetscCall(PetscObjectListDuplicate(((PetscObject)v)->olist, &((PetscObject)*copy)->olist));
  PetscCall(PetscFunctionListDuplicate(((PetscObject)v)->qlist, &((PetscObject)*copy)->qlist));
  (*copy)->ops->view          = v->ops->view; /* a DM sets these four */
  (*copy)->ops->load          = v->ops->load;
  (*copy)->ops->viewnative    = v->ops->viewnative;
  (*copy)->ops->loadnative    = v->ops->loadnative;
  (*copy)->stash.donotstash   = v->stash.donotstash;
  (*copy)->stash.ignorenegidx = v->stash.ignorenegidx;
  (*copy)->bstash.bs          = v->bstash.bs;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The object's own option comes first, then the device that its type names, then the one it was on, then the default. */
static PetscErrorCode CreateByName(Vec v, StockType *type, GraftDeviceType name, PetscBool named)
{
  GraftDevice device = NULL;

  PetscFunctionBegin;
  PetscCall(GraftDeviceGetFromOption((PetscObject)v, "-vec_graft_device", &device));
  if (!device && !name && HasParkedEntries(v)) device = parked.range.buffer->device;
  if (!device) PetscCall(GraftDeviceGet(name, &device));
  if (!type) PetscCall(TypeFor(v, &type));
  PetscCall(Construct(v, type, device, named));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TakeOver(Vec v, StockType *type)
{
  PetscBool large;

  PetscFunctionBegin;
  PetscCall(PetscLayoutSetUp(v->map));
  PetscCall(GraftIsLargeEnough(PetscObjectComm((PetscObject)v), v->map->N, &large));
  PetscCall(large ? CreateByName(v, type, NULL, PETSC_FALSE) : type->create(v));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The duplicate of a stock vector must be stock if it is about to get that vector's operations. Its shared layout gives it away. Others
   that share one, such as those of MatCreateVecs(), ask for the standard type. */
static PetscErrorCode VecCreate_TakenSeq(Vec v)
{
  if (GRAFT_DUPLICATE_OVERWRITES_OPS && v->map->refcnt > 0) return sequential.create(v);
  return TakeOver(v, &sequential);
}

static PetscErrorCode VecCreate_TakenStandard(Vec v)
{
  StockType *type;

  PetscFunctionBegin;
  PetscCall(TypeFor(v, &type));
  PetscCall(TakeOver(v, type));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecCreate_TakenMPI(Vec v)
{
  return TakeOver(v, &parallel);
}

static PetscErrorCode VecCreate_SeqGraft(Vec v)
{
  return CreateByName(v, &sequential, NULL, PETSC_TRUE);
}

static PetscErrorCode VecCreate_MPIGraft(Vec v)
{
  return CreateByName(v, &parallel, NULL, PETSC_TRUE);
}

static PetscErrorCode VecCreate_Graft(Vec v)
{
  return CreateByName(v, NULL, NULL, PETSC_TRUE);
}

static PetscErrorCode VecCreate_GraftCUDA(Vec v)
{
  return CreateByName(v, NULL, GRAFTCUDA, PETSC_TRUE);
}

static PetscErrorCode VecCreate_GraftHIP(Vec v)
{
  return CreateByName(v, NULL, GRAFTHIP, PETSC_TRUE);
}

static PetscErrorCode RegisterAlias(const char name[], PetscErrorCode (*create)(Vec))
{
  PetscErrorCode (*existing)(Vec);

  PetscFunctionBegin;
  PetscCall(PetscFunctionListFind(VecList, name, &existing));
  if (!existing) PetscCall(VecRegister(name, create));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GraftVecFinalize(void)
{
  PetscFunctionBegin;
  PetscCall(GraftBufferDestroy(&parked.range.buffer));
  PetscCall(PetscHMapVecStateDestroy(&states));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftVecRegisterAll(void)
{
  static const char *const cuda_names[] = {"cuda", "seqcuda", "mpicuda"};
  static const char *const hip_names[]  = {"hip", "seqhip", "mpihip"};

  PetscFunctionBegin;
  PetscCall(VecInitializePackage());
  GraftHashMapCreate(HMapVecState, states);
  PetscCall(PetscRegisterFinalize(GraftVecFinalize));
  PetscCall(PetscFunctionListFind(VecList, VECSEQ, &sequential.create));
  PetscCall(PetscFunctionListFind(VecList, VECMPI, &parallel.create));
  PetscCall(VecRegister(VECGRAFT, VecCreate_Graft));
  PetscCall(VecRegister(VECSEQGRAFT, VecCreate_SeqGraft));
  PetscCall(VecRegister(VECMPIGRAFT, VecCreate_MPIGraft));
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(cuda_names); k++) {
    PetscCall(RegisterAlias(cuda_names[k], VecCreate_GraftCUDA));
    PetscCall(RegisterAlias(hip_names[k], VecCreate_GraftHIP));
  }
  if (!graft_settings.takeover) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCall(VecRegister(VECSEQ, VecCreate_TakenSeq));
  PetscCall(VecRegister(VECMPI, VecCreate_TakenMPI));
  if (GRAFT_DUPLICATE_OVERWRITES_OPS) PetscCall(VecRegister(VECSTANDARD, VecCreate_TakenStandard));
  PetscFunctionReturn(PETSC_SUCCESS);
}
