/* Properties of the cycle and of its levels. */
#include "multigrid.h"

static const Problem plane = {"Poisson", .dimensions = 2}, windy = {"convection", .dimensions = 2, .wind = 1},
                     elastic = {"elasticity", .dimensions = 2, .elasticity = true};

/* u . B v = v . B^T u, and for a symmetric matrix also v . B u. */
static PetscErrorCode CheckTranspose(const Problem *problem)
{
  PetscScalar forward, backward;
  System      s;
  Vec         u;

  PetscFunctionBeginUser;
  PetscCall(SystemCreateProblem(problem, 16, &s));
  PetscCall(VecDuplicate(s.b, &u));
  PetscCall(FillOnHost(u, 1));
  PetscCall(VecSet(s.x, NAN));
  PetscCall(PCApply(s.pc, s.b, s.x));
  PetscCall(VecTDot(u, s.x, &forward));
  for (int way = 0; way < (problem->wind > 0 ? 1 : 2); way++) {
    PetscCall((way == 0 ? PCApplyTranspose : PCApply)(s.pc, u, s.x));
    PetscCall(VecTDot(s.b, s.x, &backward));
    ExpectNear(backward, forward, 1e-10 * PetscAbsScalar(forward));
  }
  PetscCall(VecDestroy(&u));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Transpose(void)
{
  PetscFunctionBeginUser;
  PetscCall(CheckTranspose(&plane));
  PetscCall(CheckTranspose(&windy));
  PetscCall(CheckTranspose(&elastic));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* On this grid all weights tie. */
static PetscErrorCode Repeatable(void)
{
  char      views[2][VIEW_SIZE];
  System    s[2];
  PetscBool equal;

  PetscFunctionBeginUser;
  for (int k = 0; k < 2; k++) {
    PetscCall(SystemCreateProblem(&plane, Sized(400, 30), &s[k]));
    PetscCall(PCApply(s[k].pc, s[k].b, s[k].x));
    PetscCall(ViewToText((PetscObject)s[k].pc, PETSC_VIEWER_DEFAULT, views[k]));
  }
  PetscCall(VecEqual(s[0].x, s[1].x, &equal));
  Expect(equal);
  ExpectName(views[1], views[0]);
  ExpectView(s[0].pc, "operator complexity 1.");
  for (int k = 0; k < 2; k++) PetscCall(SystemDestroy(&s[k]));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only the coarsest level, of at most four rows here, may reach the host. */
static PetscErrorCode StaysOnDevice(void)
{
  char   text[VIEW_SIZE];
  System s;

  PetscFunctionBeginUser;
  if (setting.size > 1) PetscFunctionReturn(Skip("halos pass through the host"));
  PetscCall(PetscOptionsSetValue(NULL, "-m_pc_graftamg_coarse_rows", "4"));
  PetscCall(SystemCreateProblem(&plane, Sized(100, 24), &s));
  PetscCall(PetscOptionsClearValue(NULL, "-m_pc_graftamg_coarse_rows"));
  PetscCall(StartCounting());
  PetscCall(KSPSolve(s.ksp, s.b, s.x));
  PetscCall(ViewToText((PetscObject)s.pc, PETSC_VIEWER_DEFAULT, text));
  ExpectBetween(Counted(GRAFT_USAGE_BYTES_TO_HOST), 0, 512);
  ExpectCount(Counted(GRAFT_USAGE_HOST_FALLBACKS), 0);
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckMemory(const Problem *problem, PetscInt side, const char reuse[], PetscReal most)
{
  PetscInt64 bytes[2], total;
  PetscInt   rows;
  MatInfo    info;
  System     s;

  PetscFunctionBeginUser;
  PetscCall(PetscOptionsSetValue(NULL, "-m_pc_graftamg_reuse", reuse));
  PetscCall(SystemCreateProblem(problem, side, &s));
  PetscCall(PetscOptionsClearValue(NULL, "-m_pc_graftamg_reuse"));
  for (int k = 0; k < 3; k++) PetscCall(MatMult(s.A, s.b, s.x)); /* the matrix makes its own copy for products */
  PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &bytes[0]));
  for (int k = 0; k < 3; k++) PetscCall(PCApply(s.pc, s.b, s.x));
  PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &bytes[1]));
  total = bytes[1] - bytes[0];
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPIU_INT64, MPI_SUM, PETSC_COMM_WORLD));
  PetscCall(MatGetInfo(s.stock, MAT_GLOBAL_SUM, &info));
  PetscCall(MatGetSize(s.stock, &rows, NULL));
  ExpectBetween(total, 1, (PetscInt64)(most * (info.nz_used * (sizeof(PetscScalar) + sizeof(PetscInt)) + rows * sizeof(PetscInt))));
  PetscCall(SystemDestroy(&s));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Cubes of these sizes, cut into slabs, would be mostly halo. */
static PetscErrorCode Memory(void)
{
  static const Problem  problems[] = {{"5-point", .dimensions = 2},
                                      {"7-point", .dimensions = 3},
                                      {"27-point", .dimensions = 3, .elements = true},
                                      {"elasticity", .dimensions = 3, .elasticity = true}};
  static const PetscInt sides[]    = {300, 64, 32, 24};

  PetscFunctionBeginUser;
  if (!setting.own_memory) PetscFunctionReturn(Skip("the cpu device does not count its memory"));
  if (setting.slow && setting.size > 1) PetscFunctionReturn(Skip("it takes too long"));
  for (PetscInt k = 0; k < (setting.size > 1 ? 1 : Sized(LENGTH(problems), 1)); k++) {
    PetscCall(CheckMemory(&problems[k], Sized(sides[k], 60), "false", 2));
    PetscCall(CheckMemory(&problems[k], Sized(sides[k], 60), "true", 3.5));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Gathering changes where rows are, and hardly how well they work. */
static PetscErrorCode Gathering(void)
{
  static const char *const limits[] = {"0", "1000000"};
  PetscInt                 iterations[2];
  char                     spread[32];
  System                   s;

  PetscFunctionBeginUser;
  if (setting.size == 1) PetscFunctionReturn(Skip("it needs several ranks"));
  PetscCall(PetscSNPrintf(spread, sizeof(spread), " %d  direct", setting.size));
  for (int k = 0; k < 2; k++) {
    PetscCall(PetscOptionsSetValue(NULL, "-m_pc_graftamg_rank_rows", limits[k]));
    PetscCall(SystemCreateProblem(&elastic, Sized(60, 16), &s));
    PetscCall(ExpectSolved(&s, 25, &iterations[k]));
    ExpectView(s.pc, k == 0 ? spread : " 1  direct");
    PetscCall(SystemDestroy(&s));
  }
  PetscCall(PetscOptionsClearValue(NULL, "-m_pc_graftamg_rank_rows"));
  ExpectBetween(iterations[0], iterations[1] - 3, iterations[1] + 3);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case cycle_cases[] = {
    {"transpose", Transpose, INDEPENDENT | RESIDENT},
    {"repeatable", Repeatable, INDEPENDENT | RESIDENT},
    {"stays_on_device", StaysOnDevice, INDEPENDENT | EACH_MATRIX},
    {"memory", Memory, INDEPENDENT | RESIDENT},
    {"gathering", Gathering, INDEPENDENT | RESIDENT},
    {0},
};
