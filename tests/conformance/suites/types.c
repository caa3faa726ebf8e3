/* Choosing types and devices, by call and by option. */
#include "conformance.h"
#include <string.h>

enum { N = 66 };

static const Shape shape = {"small", .rows = N, .columns = N, .length = 2, .extra = 2};

static const char *ByRanks(const char sequential[], const char parallel[])
{
  return setting.size == 1 ? sequential : parallel;
}

static PetscErrorCode Devices(void)
{
  const GraftDeviceType *names;
  GraftDeviceType        chosen;
  const char            *detail, *version;
  char                   expected[32];
  PetscInt               count, listed = 0;
  PetscBool              usable;

  PetscFunctionBeginUser;
  PetscCall(GraftInitialize()); /* a second time */
  PetscCall(GraftGetVersion(&version));
  PetscCall(PetscSNPrintf(expected, sizeof(expected), "%d.%d.%d", GRAFT_VERSION_MAJOR, GRAFT_VERSION_MINOR, GRAFT_VERSION_PATCH));
  ExpectName(version, expected);
  PetscCall(GraftDeviceGetDefault(&chosen));
  ExpectName(chosen, setting.device);
  PetscCall(GraftDeviceGetTypes(&count, &names));
  for (PetscInt i = 0; i < count; i++) {
    Describe("%s", names[i]);
    PetscCall(GraftDeviceQuery(names[i], &usable, &detail));
    Expect(detail && detail[0]);
    if (!usable) ExpectError(names[i], GraftDeviceSynchronize(names[i]));
    listed += !strcmp(names[i], GRAFTCPU) + !strcmp(names[i], GRAFTCUDA) + !strcmp(names[i], GRAFTHIP);
  }
  ExpectCount(listed, 3);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecChangesDevice(void)
{
  const Kind route[] = {KIND_OTHER_DEVICE, KIND_CPU, KIND_OURS, KIND_OURS};
  Vec        x, copy;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  for (PetscInt i = 0; i < LENGTH(route); i++) {
    if (!setting.stock) ExpectError("abacus", GraftVecSetDevice(x, "abacus"));
    if (!setting.stock) PetscCall(GraftVecSetDevice(x, route[i] == KIND_OURS ? NULL : DeviceOfKind(route[i])));
    PetscCall(VecDuplicate(x, &copy));
    ExpectDevice(x, DeviceOfKind(route[i]));
    ExpectDevice(copy, DeviceOfKind(route[i]));
    PetscCall(VecShift(x, 1));
    PetscCall(VecDestroy(&copy));
  }
  RecordVec(x);
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PlacedVecChangesDevice(void)
{
  const Kind kinds[] = {KIND_OURS, KIND_STOCK};

  PetscFunctionBeginUser;
  for (PetscInt k = 0; k < LENGTH(kinds); k++) {
    const bool  is_stock  = kinds[k] == KIND_STOCK;
    const Kind  ends_as   = is_stock ? KIND_STOCK : KIND_OTHER_DEVICE;
    PetscScalar placed[N] = {0};
    Vec         x;

    PetscCall(CreateEmptyVec(kinds[k], LocalSize(N), &x));
    PetscCall(VecSet(x, 3));
    PetscCall(VecPlaceArray(x, placed));
    if (!setting.stock && is_stock) ExpectError("VecResetArray", GraftVecSetDevice(x, NULL));
    if (!setting.stock && !is_stock) PetscCall(GraftVecSetDevice(x, DeviceOfKind(ends_as)));
    PetscCall(VecShift(x, 1));
    PetscCall(VecResetArray(x));
    ExpectDevice(x, DeviceOfKind(ends_as));
    RecordScalars(LocalSize(N), placed);
    RecordVec(x);
    PetscCall(VecDestroy(&x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode MatChangesDevice(void)
{
  const Kind route[] = {KIND_OTHER_DEVICE, KIND_CPU, KIND_OURS};
  Mat        A, derived[2];

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&shape, &A));
  for (PetscInt i = 0; i < LENGTH(route); i++) {
    Describe("to %s", kind_names[route[i]]);
    PetscCall(MatScale(A, 2));
    if (!setting.stock) ExpectError("abacus", GraftMatSetDevice(A, "abacus"));
    if (!setting.stock) PetscCall(GraftMatSetDevice(A, DeviceOfKind(route[i])));
    PetscCall(MatDuplicate(A, MAT_COPY_VALUES, &derived[0]));
    PetscCall(MatTranspose(A, MAT_INITIAL_MATRIX, &derived[1]));
    ExpectMatDevice(A, DeviceOfKind(route[i]));
    ExpectMatDevice(derived[0], DeviceOfKind(route[i]));
    ExpectMatDevice(derived[1], DeviceOfKind(route[i]));
    RecordMat(A);
    PetscCall(MatDestroy(&derived[0]));
    PetscCall(MatDestroy(&derived[1]));
  }
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode VecChangesType(void)
{
  VecType type;
  Vec     x;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(N, 1, &x));
  if (!setting.stock) PetscCall(VecSetType(x, VECGRAFT));
  PetscCall(VecGetType(x, &type));
  ExpectName(type, ByRanks(VECSEQGRAFT, VECMPIGRAFT));
  RecordVec(x);
  for (int i = 0; i < 2; i++) {
    PetscCall(VecSetType(x, i && !setting.stock ? VECGRAFT : ByRanks(VECSEQ, VECMPI)));
    ExpectDevice(x, i ? setting.device : NULL);
    PetscCall(FillOnHost(x, 2));
    PetscCall(VecScale(x, 2));
    RecordVec(x);
  }
  PetscCall(VecDestroy(&x));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* With the options under the prefix "mine_", makes a vector and a matrix. */
static PetscErrorCode CreateFromOptions(const char vec_type[], const char mat_type[], const char device[], Vec *x, Mat *A)
{
  PetscFunctionBeginUser;
  Describe("-vec_type %s -mat_type %s", vec_type, mat_type);
  PetscCall(PetscOptionsSetValue(NULL, "-mine_vec_type", vec_type));
  PetscCall(PetscOptionsSetValue(NULL, "-mine_mat_type", mat_type));
  PetscCall(device ? PetscOptionsSetValue(NULL, "-mine_vec_graft_device", device) : PetscOptionsClearValue(NULL, "-mine_vec_graft_device"));
  PetscCall(device ? PetscOptionsSetValue(NULL, "-mine_mat_graft_device", device) : PetscOptionsClearValue(NULL, "-mine_mat_graft_device"));
  PetscCall(VecCreate(PETSC_COMM_WORLD, x));
  PetscCall(VecSetOptionsPrefix(*x, "mine_"));
  PetscCall(VecSetSizes(*x, PETSC_DECIDE, N));
  PetscCall(MatCreate(PETSC_COMM_WORLD, A));
  PetscCall(MatSetOptionsPrefix(*A, "mine_"));
  PetscCall(MatSetSizes(*A, PETSC_DECIDE, PETSC_DECIDE, N, N));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckAndDestroy(Vec *x, Mat *A, GraftDeviceType device)
{
  PetscScalar sum;
  Vec         y;

  PetscFunctionBeginUser;
  PetscCall(MatSetUp(*A));
  PetscCall(Assemble(*A));
  PetscCall(MatShift(*A, 3));
  ExpectDevice(*x, device);
  ExpectMatDevice(*A, device);
  PetscCall(VecSet(*x, 2));
  PetscCall(VecDuplicate(*x, &y));
  PetscCall(MatMult(*A, *x, y));
  PetscCall(VecSum(y, &sum));
  ExpectClose(sum, 6 * N);
  PetscCall(VecDestroy(x));
  PetscCall(VecDestroy(&y));
  PetscCall(MatDestroy(A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Prefixes(void)
{
  const GraftDeviceType other = DeviceOfKind(KIND_OTHER_DEVICE);
  Mat                   A;
  Vec                   x, plain;

  PetscFunctionBeginUser;
  PetscCall(CreateFromOptions(VECGRAFT, TestedMatType(), other, &x, &A));
  PetscCall(VecSetFromOptions(x));
  PetscCall(MatSetFromOptions(A));
  PetscCall(CheckAndDestroy(&x, &A, other));
  PetscCall(CreateVec(N, 1, &plain));
  PetscCall(VecSetFromOptions(plain));
  ExpectDevice(plain, setting.device);
  PetscCall(VecDestroy(&plain));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The vendors' type names choose their device. If it is absent, that is the error, and another type still works. */
static PetscErrorCode Aliases(void)
{
  const char *const aliases[][2] = {{GRAFTCUDA, "aijcusparse"}, {GRAFTHIP, "aijhipsparse"}};

  PetscFunctionBeginUser;
  if (PetscDefined(HAVE_CUDA) || PetscDefined(HAVE_HIP)) PetscFunctionReturn(Skip("this PETSc has GPU types of its own"));
  for (PetscInt i = 0; i < LENGTH(aliases); i++) {
    const GraftDeviceType device = aliases[i][0];
    PetscBool             usable;
    const char           *detail;
    Mat                   A;
    Vec                   x;

    PetscCall(GraftDeviceQuery(device, &usable, &detail));
    PetscCall(CreateFromOptions(device, aliases[i][1], NULL, &x, &A));
    if (usable) {
      PetscCall(VecSetFromOptions(x));
      PetscCall(MatSetFromOptions(A));
    } else {
      ExpectError(detail, VecSetType(x, device));
      ExpectError(detail, MatSetType(A, aliases[i][1]));
      PetscCall(VecSetType(x, VECGRAFT));
      PetscCall(MatSetType(A, MATAIJGRAFT));
    }
    PetscCall(CheckAndDestroy(&x, &A, usable ? device : setting.device));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ProductsWithStock(void)
{
  Mat A, B, C;

  PetscFunctionBeginUser;
  PetscCall(CreateMat(&shape, &A));
  PetscCall(CreateMatOfType(MATAIJ, &shape, &B));
  ExpectMatDevice(B, NULL);
  for (int order = 0; order < 2; order++) {
    PetscCall(MatMatMult(order ? B : A, order ? A : B, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
    RecordMat(C);
    PetscCall(MatDestroy(&C));
  }
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case types_cases[] = {
    {"devices", Devices, INDEPENDENT},
    {"vec_changes_device", VecChangesDevice, 0},
    {"placed_vec_changes_device", PlacedVecChangesDevice, 0},
    {"mat_changes_device", MatChangesDevice, EACH_MATRIX},
    {"vec_changes_type", VecChangesType, ONLY_NAMED},
    {"prefixes", Prefixes, INDEPENDENT | EACH_MATRIX},
    {"aliases", Aliases, INDEPENDENT},
    {"products_with_stock", ProductsWithStock, EACH_MATRIX | ONLY_NAMED},
    {0},
};
