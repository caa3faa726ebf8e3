/* What surrounds a product's kernels: reuse and its traffic, pattern-only matrices, block sizes, and stock multigrid. */
#include "conformance.h"

enum { SIDE = 12, N = SIDE * SIDE, SCALAR = sizeof(PetscScalar) };

static const Shape sparser = {"sparser", .rows = N, .columns = N, .length = 1, .extra = 3, .empty_every = 7, .seed = 10};

static PetscErrorCode CountEntries(Mat A, MatInfoType type, PetscInt64 *entries)
{
  MatInfo info;

  PetscFunctionBeginUser;
  PetscCall(MatGetInfo(A, type, &info));
  *entries = (PetscInt64)info.nz_used;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A rank exchanges one line of the grid with each neighbour. A mirrored matrix also moves its own values. */
static PetscErrorCode OnlyValuesMove(void)
{
  const PetscInt64 neighbours = (setting.rank > 0) + (setting.rank < setting.size - 1), halo = neighbours * 5 * SIDE * SCALAR;
  PetscInt64       up = 0, down = 0;
  Mat              A, C;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.5, &A));
  PetscCall(MatMatMult(A, A, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(MatScale(A, 3));
  if (!setting.resident && setting.own_memory) {
    PetscCall(CountEntries(A, MAT_LOCAL, &up));
    PetscCall(CountEntries(C, MAT_LOCAL, &down));
  }
  PetscCall(StartCounting());
  PetscCall(MatMatMult(A, A, MAT_REUSE_MATRIX, PETSC_DEFAULT, &C));
  ExpectCount(Counted(GRAFT_USAGE_PEAK_DEVICE_BYTES), 0);
  ExpectCount(Counted(GRAFT_USAGE_HOST_FALLBACKS), 0);
  ExpectBetween(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), up * SCALAR, up * SCALAR + halo);
  ExpectBetween(Counted(GRAFT_USAGE_BYTES_TO_HOST), down * SCALAR, down * SCALAR + halo);
  RecordMat(C);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A triple product keeps its transpose and its partial result too. */
static PetscErrorCode TripleAllocatesNothing(void)
{
  Mat A, P, C;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.5, &A));
  PetscCall(CreateMat(&(Shape){"P", .rows = N, .columns = 30, .length = 2, .band = 8}, &P));
  PetscCall(MatPtAP(A, P, MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(MatScale(P, 2));
  PetscCall(StartCounting());
  PetscCall(MatPtAP(A, P, MAT_REUSE_MATRIX, PETSC_DEFAULT, &C));
  ExpectCount(Counted(GRAFT_USAGE_PEAK_DEVICE_BYTES), 0);
  if (setting.resident && setting.size == 1) ExpectCount(Counted(GRAFT_USAGE_BYTES_TO_DEVICE) + Counted(GRAFT_USAGE_BYTES_TO_HOST), 0);
  RecordMat(C);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&P));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only the halo of x goes up: two lines of the grid from each neighbour. */
static PetscErrorCode ExpectNoUpload(Mat C)
{
  Vec x, y;

  PetscFunctionBeginUser;
  PetscCall(MatCreateVecs(C, &x, &y));
  PetscCall(FillOnDevice(x, 1));
  PetscCall(StartCounting());
  PetscCall(MatMult(C, x, y));
  ExpectBetween(Counted(GRAFT_USAGE_BYTES_TO_DEVICE), 0, setting.size > 1 ? 4 * SIDE * SCALAR : 0);
  RecordVec(y);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode StartProduct(Mat A, Mat B, Mat *C)
{
  PetscFunctionBeginUser;
  PetscCall(MatProductCreate(A, B, NULL, C));
  PetscCall(MatProductSetType(*C, MATPRODUCT_AB));
  PetscCall(MatProductSetFromOptions(*C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ResultStaysOnDevice(void)
{
  Mat A, C, D;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.5, &A));
  PetscCall(StartProduct(A, A, &D));
  PetscCall(MatProductSymbolic(D));
  for (MatReuse reuse = MAT_INITIAL_MATRIX; reuse <= MAT_REUSE_MATRIX; reuse++) {
    PetscCall(MatMatMult(A, A, reuse, PETSC_DEFAULT, &C));
    PetscCall(ExpectNoUpload(C));
    PetscCall(MatProductNumeric(D));
    PetscCall(ExpectNoUpload(D));
    PetscCall(MatScale(A, 2));
  }
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&C));
  PetscCall(MatDestroy(&D));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Stock PETSc cannot reuse a product after a pattern has changed, so it starts again. */
static PetscErrorCode Again(Mat A, Mat P, Mat *AP, Mat *PtAP)
{
  const MatReuse reuse = *AP && !setting.stock ? MAT_REUSE_MATRIX : MAT_INITIAL_MATRIX;

  PetscFunctionBeginUser;
  if (setting.stock) PetscCall(MatDestroy(AP));
  if (setting.stock) PetscCall(MatDestroy(PtAP));
  PetscCall(MatMatMult(A, P, reuse, PETSC_DEFAULT, AP));
  PetscCall(MatPtAP(A, P, reuse, PETSC_DEFAULT, PtAP));
  RecordMat(*AP);
  RecordMat(*PtAP);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ChangedPatterns(void)
{
  Mat A, P, AP = NULL, PtAP = NULL;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.5, &A));
  PetscCall(CreateMat(&(Shape){"P", .rows = N, .columns = 30, .length = 1, .band = 4}, &P));
  PetscCall(Again(A, P, &AP, &PtAP));
  Describe("more entries in A");
  PetscCall(InsertShape(A, &sparser, 1, ADD_VALUES));
  PetscCall(Again(A, P, &AP, &PtAP));
  Describe("one more entry in P, on one rank");
  if (setting.rank == 0) PetscCall(MatSetValue(P, N - 1, 0, 2, INSERT_VALUES));
  PetscCall(Assemble(P));
  PetscCall(Again(A, P, &AP, &PtAP));
  Describe("fewer entries in A");
  PetscCall(MatZeroRows(A, 2, (PetscInt[]){3, N - 4}, 0, NULL, NULL));
  PetscCall(Again(A, P, &AP, &PtAP));
  Describe("other values, and more entries, in the results");
  PetscCall(MatScale(AP, 2));
  PetscCall(MatSetOption(PtAP, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
  PetscCall(InsertShape(PtAP, &(Shape){"more", .rows = 30, .columns = 30, .length = 9}, 1, ADD_VALUES));
  PetscCall(Again(A, P, &AP, &PtAP));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&P));
  PetscCall(MatDestroy(&AP));
  PetscCall(MatDestroy(&PtAP));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt RowOfOnes(const void *shape, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  const PetscInt length = ShapeRow(shape, row, columns, values);

  for (PetscInt k = 0; columns && k < length; k++) values[k] = 1;
  return length;
}

/* Stock PETSc multiplies by explicit ones. We are given other values, which must not count. */
static PetscErrorCode CreatePattern(MatType type, Mat *A)
{
  PetscFunctionBeginUser;
  if (setting.stock) PetscFunctionReturn(CreateMatFromRows(N, N, RowOfOnes, &sparser, A));
  PetscCall(CreateEmptyMat(type, N, N, A));
  PetscCall(MatSetOption(*A, MAT_STRUCTURE_ONLY, PETSC_TRUE));
  PetscCall(MatSeqAIJSetPreallocation(*A, 4, NULL));
  PetscCall(MatMPIAIJSetPreallocation(*A, 4, NULL, 4, NULL));
  PetscCall(InsertShape(*A, &sparser, 1, INSERT_VALUES));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PatternOnlyOperands(void)
{
  PetscReal norm;
  Mat       A, patterns[2], C;
  Vec       largest;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.5, &A));
  PetscCall(CreatePattern(MATAIJ, &patterns[0]));
  PetscCall(CreatePattern(TestedMatType(), &patterns[1]));
  Mat pairs[][2] = {{A, patterns[0]}, {patterns[0], A}, {A, patterns[1]}, {patterns[1], patterns[1]}, {patterns[0], patterns[1]}};

  for (PetscInt p = 0; p < LENGTH(pairs); p++) {
    Describe("pair %" PetscInt_FMT, p);
    for (MatReuse reuse = MAT_INITIAL_MATRIX; reuse <= MAT_REUSE_MATRIX; reuse++) {
      PetscCall(MatMatMult(pairs[p][0], pairs[p][1], reuse, PETSC_DEFAULT, &C));
      RecordMat(C);
    }
    PetscCall(MatDestroy(&C));
  }
  if (setting.resident) {
    Describe("the host copy of a resident pattern has values too");
    PetscCall(MatScale(patterns[1], 2));
    PetscCall(MatCreateVecs(patterns[1], NULL, &largest));
    PetscCall(MatGetRowMaxAbs(patterns[1], largest, NULL));
    PetscCall(VecNorm(largest, NORM_INFINITY, &norm));
    ExpectClose(norm, 2);
    PetscCall(VecDestroy(&largest));
  }
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&patterns[0]));
  PetscCall(MatDestroy(&patterns[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The pattern is stock PETSc's, and each value one. */
static PetscErrorCode RecordAsOnes(Mat C)
{
  PetscScalar *entries;
  PetscInt     count;

  PetscFunctionBeginUser;
  PetscCall(ListEntries(C, true, &count, &entries));
  for (PetscInt k = 2; setting.stock && k < count; k += 3) entries[k] = 1;
  RecordScalars(count, entries);
  PetscCall(PetscFree(entries));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode PatternOnlyProduct(void)
{
  static const char option[] = "-pattern_matproduct_graft_pattern_only";
  Mat               A, B, C;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.5, &A));
  PetscCall(CreateMat(&sparser, &B));
  PetscCall(PetscOptionsSetValue(NULL, option, NULL));
  for (int by_prefix = 0; by_prefix < 2; by_prefix++) {
    PetscCall(StartProduct(A, B, &C));
    if (by_prefix) PetscCall(MatSetOptionsPrefix(C, "pattern_"));
    else if (!setting.stock) PetscCall(MatSetOption(C, MAT_STRUCTURE_ONLY, PETSC_TRUE));
    PetscCall(MatProductSymbolic(C));
    for (int pass = 0; pass < 2; pass++) {
      PetscCall(MatProductNumeric(C));
      PetscCall(RecordAsOnes(C));
      PetscCall(MatScale(C, 2));
    }
    PetscCall(MatDestroy(&C));
  }
  PetscCall(PetscOptionsClearValue(NULL, option));
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&B));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The square of a shift by one has nothing on its diagonal. */
static PetscInt RowOfShift(PETSC_UNUSED const void *context, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  if (columns) columns[0] = (row + 1) % N;
  if (columns) values[0] = 1;
  return 1;
}

static PetscErrorCode ForcedDiagonal(void)
{
  PetscInt64 entries;
  PetscReal  norm;
  Mat        A, C;

  PetscFunctionBeginUser;
  PetscCall(CreateMatFromRows(N, N, RowOfShift, NULL, &A));
  PetscCall(StartProduct(A, A, &C));
  PetscCall(MatSetOption(C, MAT_FORCE_DIAGONAL_ENTRIES, PETSC_TRUE));
  PetscCall(MatProductSymbolic(C));
  for (int pass = 0; pass < 2; pass++) {
    PetscCall(MatProductNumeric(C));
    PetscCall(CountEntries(C, MAT_GLOBAL_SUM, &entries));
    ExpectCount(entries, 2 * (PetscInt64)N);
    PetscCall(MatShift(C, 2));
    PetscCall(MatNorm(C, NORM_INFINITY, &norm));
    ExpectClose(norm, 3);
  }
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The same product matrix serves for a second try. */
static PetscErrorCode SymbolicAfterFailure(void)
{
  static const char option[] = "-matproduct_graft_work_bytes";
  Mat               A, C;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0.5, &A));
  PetscCall(StartProduct(A, A, &C));
  PetscCall(PetscOptionsSetValue(NULL, option, "1"));
  if (!setting.stock) ExpectError("bytes", MatProductSymbolic(C));
  PetscCall(PetscOptionsClearValue(NULL, option));
  PetscCall(MatProductSymbolic(C));
  PetscCall(MatProductNumeric(C));
  RecordMat(C);
  PetscCall(MatDestroy(&A));
  PetscCall(MatDestroy(&C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ExpectBlockSizesAndDestroy(Mat *C, PetscInt rows, PetscInt columns)
{
  PetscInt found[2];

  PetscFunctionBeginUser;
  PetscCall(MatGetBlockSizes(*C, &found[0], &found[1]));
  ExpectCount(found[0], rows);
  ExpectCount(found[1], columns);
  PetscCall(MatDestroy(C));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The operands get their block sizes after they have reached the device. */
static PetscErrorCode BlockSizes(void)
{
  const PetscInt n = 12 * setting.size;
  Mat            M[2], C;

  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    PetscCall(MatCreate(PETSC_COMM_WORLD, &M[k]));
    PetscCall(MatSetSizes(M[k], 12, 12, n, n));
    PetscCall(MatSetType(M[k], TestedMatType()));
    PetscCall(SetRows(M[k], RowOfOnes, &(Shape){"ones", .rows = n, .columns = n, .length = 3}, true));
    PetscCall(ApplyRepeatedly(M[k]));
    PetscCall(MatSetBlockSizes(M[k], 2, k == 0 ? 2 : 3));
  }
  PetscCall(MatMatMult(M[0], M[1], MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(ExpectBlockSizesAndDestroy(&C, 2, 3));
  PetscCall(MatTransposeMatMult(M[1], M[0], MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(ExpectBlockSizesAndDestroy(&C, 3, 2));
  PetscCall(MatMatTransposeMult(M[1], M[1], MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(ExpectBlockSizesAndDestroy(&C, 2, 2));
  PetscCall(MatPtAP(M[0], M[1], MAT_INITIAL_MATRIX, PETSC_DEFAULT, &C));
  PetscCall(ExpectBlockSizesAndDestroy(&C, 3, 3));
  PetscCall(MatDestroy(&M[0]));
  PetscCall(MatDestroy(&M[1]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt RowOfAggregation(const void *context, PetscInt row, PetscInt columns[], PetscScalar values[])
{
  (void)context;
  if (columns) columns[0] = row / 2;
  if (columns) values[0] = 1;
  return 1;
}

static PetscErrorCode CreateMultigrid(Mat A, const char method[], const char more[], KSP *ksp)
{
  char      options[512];
  PetscBool is_geometric;
  PC        pc;
  Mat       P;

  PetscFunctionBeginUser;
  PetscCall(PetscSNPrintf(options, sizeof(options),
                          "-ksp_type cg -ksp_rtol 1e-4 -mg_levels_ksp_type richardson -mg_levels_ksp_richardson_scale 0.7 "
                          "-mg_levels_ksp_max_it 1 -mg_levels_pc_type jacobi -mg_coarse_pc_type jacobi %s %s",
                          method, more));
  PetscCall(CreateSolver(A, options, 50, ksp));
  PetscCall(KSPGetPC(*ksp, &pc));
  PetscCall(PetscObjectTypeCompare((PetscObject)pc, PCMG, &is_geometric));
  for (PetscInt level = 2, rows = N; is_geometric && level > 0; level--, rows /= 2) {
    PetscCall(CreateMatFromRows(rows, rows / 2, RowOfAggregation, NULL, &P));
    PetscCall(PCMGSetInterpolation(pc, level, P));
    PetscCall(MatDestroy(&P));
  }
  PetscCall(KSPSetUp(*ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only our products know the option that fills them with ones. */
static PetscErrorCode ExpectOurCoarseOperators(Mat A, const char method[])
{
  PetscInt64 entries;
  PetscReal  norm;
  PetscInt   levels;
  KSP        ksp, smoother;
  PC         pc;

  PetscFunctionBeginUser;
  PetscCall(CreateMultigrid(A, method, "-matproduct_graft_pattern_only", &ksp));
  PetscCall(KSPGetPC(ksp, &pc));
  PetscCall(PCMGGetLevels(pc, &levels));
  Expect(levels > 1);
  for (PetscInt level = 0; level < levels - 1; level++) {
    Mat coarse;

    PetscCall(PCMGGetSmoother(pc, level, &smoother));
    PetscCall(KSPGetOperators(smoother, NULL, &coarse));
    PetscCall(CountEntries(coarse, MAT_GLOBAL_SUM, &entries));
    PetscCall(MatNorm(coarse, NORM_FROBENIUS, &norm));
    ExpectClose(norm * norm, (PetscReal)entries);
  }
  PetscCall(DestroySolver(&ksp));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The second solve sets the levels up again. */
static PetscErrorCode Multigrid(void)
{
  static const char *const methods[] = {"-pc_type gamg -pc_gamg_coarse_eq_limit 10 -pc_gamg_reuse_interpolation true",
                                        "-pc_type mg -pc_mg_levels 3 -pc_mg_galerkin both"};
  PetscInt                 iterations;
  KSP                      ksp;
  Mat                      A;
  Vec                      x, b;

  PetscFunctionBeginUser;
  PetscCall(CreateGridMat(SIDE, 0, &A));
  PetscCall(MatCreateVecs(A, &x, &b));
  PetscCall(FillOnHost(b, 1));
  for (PetscInt m = 0; m < LENGTH(methods); m++) {
    PetscCall(CreateMultigrid(A, methods[m], "", &ksp));
    for (int solve = 0; solve < 2; solve++) {
      PetscCall(KSPSolve(ksp, b, x));
      PetscCall(KSPGetIterationNumber(ksp, &iterations));
      Expect(iterations > 1 && iterations < 50);
      RecordScalar(iterations);
      RecordSolution(x);
      PetscCall(MatShift(A, 0.125));
    }
    PetscCall(DestroySolver(&ksp));
    if (!setting.stock) PetscCall(ExpectOurCoarseOperators(A, methods[m]));
  }
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case reuse_cases[] = {
    {"only_values_move", OnlyValuesMove, EACH_MATRIX},
    {"triple_allocates_nothing", TripleAllocatesNothing, EACH_MATRIX},
    {"result_stays_on_device", ResultStaysOnDevice, EACH_MATRIX},
    {"changed_patterns", ChangedPatterns, EACH_MATRIX | EACH_LAYOUT},
    {"pattern_only_operands", PatternOnlyOperands, EACH_MATRIX},
    {"pattern_only_product", PatternOnlyProduct, EACH_MATRIX},
    {"symbolic_after_failure", SymbolicAfterFailure, EACH_MATRIX},
    {"forced_diagonal", ForcedDiagonal, EACH_MATRIX | INDEPENDENT},
    {"block_sizes", BlockSizes, EACH_MATRIX | INDEPENDENT},
    {"multigrid", Multigrid, EACH_MATRIX},
    {0},
};
