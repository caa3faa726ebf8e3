/* Indexed gather, set and add, and the assembly of vectors. */
#include "conformance.h"

enum { X_SEED = 1, Y_SEED = 2 };

/* Each rank's indices into a vector of `length` entries. Any rank can work out any other's. */
typedef struct {
  PetscInt length, count;
  PetscInt range; /* the indices lie below this, or are negative */
} List;

static const List lists[] = {{1, 0, 1}, {1, 1, 1}, {65, 33, 65}, {63, 700, 63}, {4097, 3000, 4097}, {300, 2500, 2}};

static PetscInt CountOn(const List *list, PetscMPIInt rank)
{
  return setting.empty_rank && rank == setting.size - 1 ? 0 : list->count + (list->count > 1 ? rank : 0);
}

static PetscInt IndexOn(const List *list, PetscMPIInt rank, PetscInt k)
{
  return k % 11 == 7 ? -1 - k % 3 : RandomBelow(10 + rank, k, list->range);
}

static PetscErrorCode GetIndices(const List *list, PetscInt *indices[])
{
  PetscFunctionBeginUser;
  Describe("%" PetscInt_FMT " indices below %" PetscInt_FMT, list->count, list->range);
  PetscCall(PetscMalloc1(CountOn(list, setting.rank), indices));
  for (PetscInt k = 0; k < CountOn(list, setting.rank); k++) (*indices)[k] = IndexOn(list, setting.rank, k);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The index outlives the IS that it was made from. */
static PetscErrorCode CreateIndex(const List *list, Vec x, GraftIndex *index)
{
  PetscInt *indices;
  IS        is;

  PetscFunctionBeginUser;
  PetscCall(GetIndices(list, &indices));
  PetscCall(ISCreateGeneral(PETSC_COMM_WORLD, CountOn(list, setting.rank), indices, PETSC_OWN_POINTER, &is));
  PetscCall(GraftIndexCreate(x, is, index));
  PetscCall(ISDestroy(&is));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckGather(const List *list, Vec y)
{
  const PetscScalar *found;
  PetscScalar       *expected;
  PetscInt           first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(y, &first, &end));
  PetscCall(PetscMalloc1(end - first, &expected));
  for (PetscInt k = 0; k < end - first; k++) {
    const PetscInt i = IndexOn(list, setting.rank, k);

    expected[k] = i < 0 ? RandomScalar(Y_SEED, first + k) : RandomScalar(X_SEED, i);
  }
  PetscCall(VecGetArrayRead(y, &found));
  ExpectScalarsAt(HERE("the gathered y"), end - first, found, expected, 0);
  PetscCall(VecRestoreArrayRead(y, &found));
  PetscCall(PetscFree(expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The owner's entries come first, then those of the other ranks in order. */
static PetscErrorCode CheckScatter(const List *list, Vec x, Vec y, InsertMode mode, PetscScalar a)
{
  const PetscScalar *found;
  const PetscInt    *offsets;
  PetscScalar       *expected;
  PetscInt           first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(x, &first, &end));
  PetscCall(VecGetOwnershipRanges(y, &offsets));
  PetscCall(PetscMalloc1(end - first, &expected));
  for (PetscInt i = first; i < end; i++) expected[i - first] = RandomScalar(X_SEED, i);
  for (PetscMPIInt turn = -1; turn < setting.size; turn++) {
    const PetscMPIInt rank = turn < 0 ? setting.rank : turn;

    for (PetscInt k = 0; turn != setting.rank && k < CountOn(list, rank); k++) {
      const PetscInt    i     = IndexOn(list, rank, k);
      const PetscScalar value = RandomScalar(Y_SEED, offsets[rank] + k);

      if (first <= i && i < end) expected[i - first] = mode == ADD_VALUES ? expected[i - first] + a * value : value;
    }
  }
  PetscCall(VecGetArrayRead(x, &found));
  ExpectScalarsAt(HERE(mode == ADD_VALUES ? "x after adding" : "x after setting"), end - first, found, expected, ROUNDING);
  PetscCall(VecRestoreArrayRead(x, &found));
  PetscCall(PetscFree(expected));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The index is made from a vector of the kind `model`, and used with another of the same layout. */
static PetscErrorCode CheckList(const List *list, Kind model, Kind x_kind, Kind y_kind)
{
  const bool        native = model == KIND_OURS && x_kind == KIND_OURS && y_kind == KIND_OURS;
  const PetscScalar a      = RandomScalar(9, 0);
  GraftIndex        index;
  Vec               x, y;

  PetscFunctionBeginUser;
  PetscCall(CreateEmptyVec(model, LocalSize(list->length), &x));
  PetscCall(CreateIndex(list, x, &index));
  PetscCall(VecDestroy(&x));
  if (!native) Describe("index %s, x %s, y %s", kind_names[model], kind_names[x_kind], kind_names[y_kind]);
  PetscCall(CreateEmptyVec(x_kind, LocalSize(list->length), &x));
  PetscCall(CreateEmptyVec(y_kind, CountOn(list, setting.rank), &y));
  PetscCall(FillOnDevice(x, X_SEED));
  PetscCall(FillOnDevice(y, Y_SEED));
  Watch(native, true, GraftVecGetIndexed(x, index, y));
  PetscCall(CheckGather(list, y));

  PetscCall(FillOnDevice(y, Y_SEED));
  Watch(native, true, GraftVecSetIndexed(x, index, y));
  PetscCall(CheckScatter(list, x, y, INSERT_VALUES, 1));

  PetscCall(FillOnDevice(x, X_SEED));
  Watch(native, true, GraftVecAddIndexed(x, index, a, y));
  if (native && setting.size == 1) ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0);
  PetscCall(CheckScatter(list, x, y, ADD_VALUES, a));
  PetscCall(GraftIndexDestroy(&index));
  Expect(!index);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Lists(void)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(lists); i++) PetscCall(CheckList(&lists[i], KIND_OURS, KIND_OURS, KIND_OURS));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Mixed(void)
{
  const List list = {65, 100, 65};

  PetscFunctionBeginUser;
  for (Kind other = KIND_STOCK; other < KIND_COUNT; other++) {
    PetscCall(CheckList(&list, KIND_OURS, KIND_OURS, other));
    PetscCall(CheckList(&list, KIND_OURS, other, KIND_OURS));
    PetscCall(CheckList(&list, other, KIND_OURS, KIND_OURS));
    PetscCall(CheckList(&list, other, other, other));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode BadInput(void)
{
  const List list  = {60, 20, 60};
  GraftIndex index = NULL;
  Vec        x, y, wrong;
  IS         is;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(list.length, X_SEED, &x));
  PetscCall(CreateVec(300, 3, &wrong));
  PetscCall(CreateEmptyVec(KIND_OURS, CountOn(&list, setting.rank), &y));
  PetscCall(FillOnDevice(y, Y_SEED));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, 1, setting.rank == setting.size - 1 ? 777 : 0, 1, &is));
  ExpectError("777", GraftIndexCreate(x, is, &index));
  PetscCall(GraftIndexDestroy(&index));
  PetscCall(CreateIndex(&list, x, &index));
  ExpectError("entries to pair", GraftVecGetIndexed(x, index, wrong));
  ExpectError("made for vectors of length 60", GraftVecSetIndexed(wrong, index, y));
  ExpectError("entries to pair", GraftVecAddIndexed(x, index, 1, wrong));
  PetscCall(GraftVecGetIndexed(x, index, y));
  PetscCall(CheckGather(&list, y));
  PetscCall(GraftIndexDestroy(&index));
  PetscCall(ISDestroy(&is));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscCall(VecDestroy(&wrong));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode AssembleByCoo(Vec x, const List *list)
{
  const PetscScalar *values;
  PetscInt          *indices;
  Vec                y;

  PetscFunctionBeginUser;
  PetscCall(GetIndices(list, &indices));
  PetscCall(VecSetPreallocationCOO(x, CountOn(list, setting.rank), indices));
  PetscCall(PetscFree(indices));
  PetscCall(CreateEmptyVec(KIND_OURS, CountOn(list, setting.rank), &y));
  PetscCall(FillOnHost(y, Y_SEED));
  PetscCall(VecGetArrayRead(y, &values));
  OnDeviceWithHalo(VecSetValuesCOO(x, values, ADD_VALUES));
  RecordVec(x);
  OnDeviceWithHalo(VecSetValuesCOO(x, values, INSERT_VALUES));
  RecordVec(x);
  PetscCall(VecRestoreArrayRead(y, &values));

  PetscCall(setting.stock ? VecGetArrayRead(y, &values) : GraftVecGetDeviceArrayRead(y, &values));
  OnDeviceWithHalo(VecSetValuesCOO(x, values, ADD_VALUES));
  PetscCall(setting.stock ? VecRestoreArrayRead(y, &values) : GraftVecRestoreDeviceArrayRead(y, &values));
  RecordVec(x);
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A second list of coordinates replaces the first. */
static PetscErrorCode Coo(void)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(lists); i++) {
    const List second = {lists[i].length, 40, lists[i].length};
    Vec        x;

    PetscCall(CreateVec(lists[i].length, X_SEED, &x));
    PetscCall(VecSetOption(x, VEC_IGNORE_NEGATIVE_INDICES, PETSC_TRUE));
    PetscCall(AssembleByCoo(x, &lists[i]));
    PetscCall(AssembleByCoo(x, &second));
    PetscCall(VecDestroy(&x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A parallel duplicate keeps the options of the stash. */
static PetscErrorCode SetValues(void)
{
  const List  list = {66, 100, 66};
  PetscScalar value;
  PetscInt    first;
  Vec         model, x;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(list.length, X_SEED, &model));
  if (setting.size > 1) PetscCall(VecSetOption(model, VEC_IGNORE_NEGATIVE_INDICES, PETSC_TRUE));
  PetscCall(VecDuplicate(model, &x));
  if (setting.size == 1) PetscCall(VecSetOption(x, VEC_IGNORE_NEGATIVE_INDICES, PETSC_TRUE));
  PetscCall(VecCopy(model, x));
  for (PetscInt k = 0; k < list.count; k++) PetscCall(VecSetValue(x, IndexOn(&list, setting.rank, k), RandomScalar(Y_SEED, k), ADD_VALUES));
  PetscCall(VecAssemblyBegin(x));
  PetscCall(VecAssemblyEnd(x));
  PetscCall(VecAXPY(x, 2, model));
  PetscCall(VecGetOwnershipRange(x, &first, NULL));
  PetscCall(VecGetValues(x, 1, &first, &value));
  RecordScalar(value);
  RecordVec(x);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&model));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case indexed_cases[] = {
    {"lists", Lists, INDEPENDENT | EACH_LAYOUT},
    {"mixed", Mixed, INDEPENDENT},
    {"bad_input", BadInput, INDEPENDENT},
    {"coo", Coo, EACH_LAYOUT},
    {"set_values", SetValues, 0},
    {0},
};
