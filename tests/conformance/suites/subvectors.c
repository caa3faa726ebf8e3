/* Parts of a vector: subvectors, local vectors, scatters and nests. */
#include "conformance.h"
#include <petscdmda.h>

enum { N = 1200 };

/* Every `step`th local entry from `offset` on, leaving out the last few. */
static PetscErrorCode CreatePart(Vec x, PetscInt offset, PetscInt step, IS *is)
{
  PetscInt first, end;

  PetscFunctionBeginUser;
  PetscCall(VecGetOwnershipRange(x, &first, &end));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, PetscMax(0, end - first - offset - 5) / step, first + offset, step, is));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Odd offsets break the alignment that wide loads want. The norm of the whole is cached beforehand. */
static PetscErrorCode Contiguous(void)
{
  PetscFunctionBeginUser;
  for (PetscInt offset = 0; offset < 4; offset++) {
    PetscScalar dot;
    PetscReal   norm;
    Vec         x, part, other;
    IS          is;

    Describe("offset %" PetscInt_FMT, offset);
    PetscCall(CreateVec(N, 1, &x));
    PetscCall(CreatePart(x, offset, 1, &is));
    PetscCall(VecNorm(x, NORM_2, &norm));
    OnDevice(VecGetSubVector(x, is, &part));
    ExpectDevice(part, setting.device);
    PetscCall(VecDuplicate(part, &other));
    PetscCall(FillOnDevice(other, 2));
    OnDevice(VecAXPY(part, 2, other));
    ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0);
    OnDevice(VecDot(part, other, &dot));
    OnDevice(VecRestoreSubVector(x, is, &part));
    Expect(!part);
    PetscCall(VecNorm(x, NORM_2, &norm));
    RecordScalar(dot);
    RecordScalar(norm);
    RecordVec(x);
    PetscCall(ISDestroy(&is));
    PetscCall(VecDestroy(&other));
    PetscCall(VecDestroy(&x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The whole starts, and the part is last written, on either side. */
static PetscErrorCode UpdatesReachTheWhole(void)
{
  PetscFunctionBeginUser;
  for (int variant = 0; variant < 12; variant++) {
    const PetscInt step = 1 + variant % 2, ending = variant / 4;
    Vec            x, part;
    IS             is;

    Describe("variant %d", variant);
    PetscCall(CreateVec(N, 1, &x));
    if (variant & 2) PetscCall(FillOnHost(x, 1));
    PetscCall(CreatePart(x, 3, step, &is));
    PetscCall(VecGetSubVector(x, is, &part));
    if (ending == 0) PetscCall(VecScale(part, 3));
    if (ending == 1) PetscCall(SetEntry(part, 2, 7));
    if (ending == 2) PetscCall(VecSet(part, 5));
    PetscCall(VecRestoreSubVector(x, is, &part));
    RecordVec(x);
    PetscCall(VecScale(x, 2));
    RecordVec(x);
    PetscCall(ISDestroy(&is));
    PetscCall(VecDestroy(&x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc's HDF5 reader gives a vector a new array if it can. A part that took one would no longer be of the whole. */
static PetscErrorCode ReplacedArray(void)
{
  PetscFunctionBeginUser;
  for (PetscInt step = 1; step <= 2; step++) {
    PetscScalar *replacement;
    Vec          x, part;
    IS           is;

    Describe("step %" PetscInt_FMT, step);
    PetscCall(CreateVec(N, 1, &x));
    PetscCall(CreatePart(x, 3, step, &is));
    PetscCall(VecGetSubVector(x, is, &part));
    if (step == 1) {
      ExpectError("replacearray", VecReplaceArray(part, NULL));
    } else {
      PetscCall(PetscCalloc1(N, &replacement));
      PetscCall(VecReplaceArray(part, replacement));
    }
    PetscCall(VecShift(part, 2));
    PetscCall(VecRestoreSubVector(x, is, &part));
    RecordVec(x);
    PetscCall(ISDestroy(&is));
    PetscCall(VecDestroy(&x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* As a field split does, and also with a whole that is locked for reading. */
static PetscErrorCode TwoPartsAtOnce(void)
{
  PetscInt first, end;
  Vec      x, parts[2];
  IS       halves[2];

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  PetscCall(VecGetOwnershipRange(x, &first, &end));
  for (int h = 0; h < 2; h++) {
    PetscCall(ISCreateStride(PETSC_COMM_WORLD, (end - first) / 2, first + h * (end - first) / 2, 1, &halves[h]));
    PetscCall(VecGetSubVector(x, halves[h], &parts[h]));
  }
  PetscCall(VecAXPY(parts[0], 2, parts[1]));
  PetscCall(SetEntry(parts[1], 1, 7));
  for (int h = 0; h < 2; h++) PetscCall(VecRestoreSubVector(x, halves[h], &parts[h]));
  PetscCall(VecScale(x, 2));
  PetscCall(VecLockReadPush(x));
  PetscCall(VecGetSubVector(x, halves[1], &parts[1]));
  RecordVec(parts[1]);
  PetscCall(VecRestoreSubVector(x, halves[1], &parts[1]));
  PetscCall(VecLockReadPop(x));
  RecordVec(x);
  for (int h = 0; h < 2; h++) PetscCall(ISDestroy(&halves[h]));
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UseLocalVectors(Kind whole_kind, bool stock_local)
{
  const bool native = whole_kind == KIND_OURS && !stock_local;
  PetscReal  norm;
  Vec        x, y, local[2];

  PetscFunctionBeginUser;
  Describe("whole %s, local %s", kind_names[whole_kind], stock_local ? "stock" : "ours");
  PetscCall(CreateEmptyVec(whole_kind, LocalSize(N), &x));
  PetscCall(CreateEmptyVec(whole_kind, LocalSize(N), &y));
  PetscCall(FillOnDevice(x, 1));
  PetscCall(FillOnDevice(y, 2));
  PetscCall(VecNorm(y, NORM_2, &norm));
  for (int i = 0; i < 2; i++) {
    if (stock_local) PetscCall(VecCreateSeqWithArray(PETSC_COMM_SELF, 1, LocalSize(N), NULL, &local[i]));
    else PetscCall(VecCreateSeq(PETSC_COMM_SELF, LocalSize(N), &local[i]));
    if (!stock_local && !setting.stock && !setting.takeover) PetscCall(VecSetType(local[i], VECSEQGRAFT));
  }
  for (int pass = 0; pass < 2; pass++) {
    Watch(native, false, VecGetLocalVectorRead(x, local[0]));
    Watch(native, false, VecGetLocalVector(y, local[1]));
    Watch(native, false, VecAXPY(local[1], 2, local[0]));
    PetscCall(VecNorm(local[1], NORM_2, &norm));
    RecordScalar(norm);
    if (pass == 1) PetscCall(SetEntry(local[1], 0, 7));
    Watch(native, false, VecRestoreLocalVector(y, local[1]));
    Watch(native, false, VecRestoreLocalVectorRead(x, local[0]));
    PetscCall(VecNorm(y, NORM_2, &norm));
    RecordScalar(norm);
  }
  RecordVec(x);
  RecordVec(y);
  for (int i = 0; i < 2; i++) PetscCall(VecDestroy(&local[i]));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode LocalVectors(void)
{
  PetscFunctionBeginUser;
  for (Kind kind = KIND_OURS; kind < KIND_COUNT; kind++) PetscCall(UseLocalVectors(kind, false));
  PetscCall(UseLocalVectors(KIND_OURS, true));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Scatters(void)
{
  const InsertMode modes[] = {INSERT_VALUES, ADD_VALUES};
  VecScatter       scatter;
  PetscInt         first, end;
  Vec              x, y;
  IS               from, to;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  PetscCall(CreateVec(N / 2, 2, &y));
  PetscCall(VecGetOwnershipRange(y, &first, &end));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, (end - first) / 2, N - 1 - first, -1, &from));
  PetscCall(ISCreateStride(PETSC_COMM_WORLD, (end - first) / 2, first, 2, &to));
  PetscCall(VecScatterCreate(x, from, y, to, &scatter));
  for (PetscInt m = 0; m < LENGTH(modes); m++) {
    PetscCall(Scatter(scatter, x, y, modes[m], SCATTER_FORWARD));
    PetscCall(VecScale(y, 2));
    PetscCall(Scatter(scatter, y, x, modes[m], SCATTER_REVERSE));
    PetscCall(VecScale(x, 2));
    OnDevice(VecScale(x, 2));
    OnDevice(VecScale(y, 2));
  }
  RecordVec(x);
  RecordVec(y);
  PetscCall(VecScatterDestroy(&scatter));
  PetscCall(ISDestroy(&from));
  PetscCall(ISDestroy(&to));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GridVectors(void)
{
  DM  grid;
  Vec global, local;

  PetscFunctionBeginUser;
  PetscCall(DMDACreate2d(PETSC_COMM_WORLD, DM_BOUNDARY_PERIODIC, DM_BOUNDARY_NONE, DMDA_STENCIL_BOX, 12, 9, PETSC_DECIDE, PETSC_DECIDE, 2,
                         1, NULL, NULL, &grid));
  if (!setting.stock && !setting.takeover) PetscCall(DMSetVecType(grid, VECGRAFT));
  PetscCall(DMSetUp(grid));
  PetscCall(DMCreateGlobalVector(grid, &global));
  PetscCall(DMCreateLocalVector(grid, &local));
  ExpectDevice(global, setting.device);
  ExpectDevice(local, setting.device);
  PetscCall(FillOnDevice(global, 1));
  PetscCall(DMGlobalToLocal(grid, global, INSERT_VALUES, local));
  PetscCall(VecScale(local, 2));
  PetscCall(DMLocalToGlobal(grid, local, ADD_VALUES, global));
  PetscCall(VecScale(global, 2));
  RecordVec(local);
  RecordVec(global);
  PetscCall(VecDestroy(&global));
  PetscCall(VecDestroy(&local));
  PetscCall(DMDestroy(&grid));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Nest(void)
{
  PetscScalar dot;
  Vec         parts[2], nest, copy;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &parts[0]));
  PetscCall(CreateVec(65, 2, &parts[1]));
  PetscCall(VecCreateNest(PETSC_COMM_WORLD, 2, NULL, parts, &nest));
  PetscCall(VecDuplicate(nest, &copy));
  OnDevice(VecCopy(nest, copy));
  OnDevice(VecAXPY(nest, 2, copy));
  OnDevice(VecDot(nest, copy, &dot));
  RecordScalar(dot);
  for (int i = 0; i < 2; i++) {
    RecordVec(parts[i]);
    PetscCall(VecDestroy(&parts[i]));
  }
  PetscCall(VecDestroy(&nest));
  PetscCall(VecDestroy(&copy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case subvectors_cases[] = {
    {"contiguous", Contiguous, EACH_LAYOUT},
    {"updates_reach_the_whole", UpdatesReachTheWhole, EACH_LAYOUT},
    {"replaced_array", ReplacedArray, 0},
    {"two_parts_at_once", TwoPartsAtOnce, 0},
    {"local_vectors", LocalVectors, EACH_LAYOUT},
    {"scatters", Scatters, EACH_LAYOUT},
    {"grid_vectors", GridVectors, 0},
    {"nest", Nest, 0},
    {0},
};
