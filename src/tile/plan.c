/* Maps a contraction to matrix products, moving as few entries as it can.

   The labels fall into groups by the tiles that have them, and each tile is a set of matrices: two groups are its rows and columns, and
   the labels of all three tiles count the matrices. A tile serves as it is if both groups are unbroken in memory, in the order that was
   chosen for them, and one is the fastest. Each group can take its order from either of its tiles, which makes eight arrangements. */
#include "tile/contract.h"

/* A group has the number of the one tile that lacks it. */
enum { GROUPS = TILE_ROLES, ARRANGEMENTS = 1 << GROUPS, IN_ALL = IN_X | IN_Y | IN_W };

typedef struct {
  const GraftLabels *labels;
  const size_t      *extents;
  size_t             strides[TILE_ROLES][MOST_LABELS];
  GraftLabelList     groups[GROUPS], shared;
} Layout;

static int Next(int role, int steps)
{
  return (role + steps) % TILE_ROLES;
}

/* The labels that just these tiles have, in the order of one of them. Those of extent 1 are of no account. */
static GraftLabelList Select(const Layout *layout, int tiles, int role)
{
  const GraftLabelList *all      = &layout->labels->tiles[role];
  GraftLabelList        selected = {0};

  for (int d = 0; d < all->count; d++) {
    const int label = all->of[d];

    if (layout->labels->of[label].tiles == tiles && layout->extents[label] > 1) selected.of[selected.count++] = label;
  }
  return selected;
}

static void Arrange(Layout *layout, int arrangement)
{
  for (int group = 0; group < GROUPS; group++) {
    layout->groups[group] = Select(layout, IN_ALL ^ 1 << group, Next(group, 1 + (arrangement >> group & 1)));
  }
}

static size_t Size(const Layout *layout, const GraftLabelList *group)
{
  size_t size = 1;

  for (int d = 0; d < group->count; d++) size *= layout->extents[group->of[d]];
  return size;
}

/* Of a group taken as one index of a tile, or 0 if it is broken there. */
static size_t Stride(const Layout *layout, int role, const GraftLabelList *group)
{
  const size_t *strides = layout->strides[role];

  for (int d = 1; d < group->count; d++) {
    if (strides[group->of[d - 1]] != strides[group->of[d]] * layout->extents[group->of[d]]) return 0;
  }
  return group->count > 0 ? strides[group->of[group->count - 1]] : 1;
}

static bool Serves(const Layout *layout, int role)
{
  const size_t first  = Stride(layout, role, &layout->groups[Next(role, 1)]);
  const size_t second = Stride(layout, role, &layout->groups[Next(role, 2)]);

  return PetscMin(first, second) == 1 && PetscMax(first, second) <= INT32_MAX;
}

/* Leaves the layout in the best arrangement, and marks the tiles that it has to stage. */
static void ChooseArrangement(Layout *layout, GraftRolePlan roles[])
{
  size_t least = SIZE_MAX;
  int    best  = 0;

  for (int arrangement = 0; arrangement < ARRANGEMENTS; arrangement++) {
    size_t moved = 0;

    Arrange(layout, arrangement);
    for (int role = 0; role < TILE_ROLES; role++) moved += roles[role].is_staged || Serves(layout, role) ? 0 : roles[role].entries;
    if (moved == 0) return;
    if (moved < least) best = arrangement;
    least = PetscMin(least, moved);
  }
  Arrange(layout, best);
  for (int role = 0; role < TILE_ROLES; role++) roles[role].is_staged |= !Serves(layout, role);
}

static void Append(GraftLabelList *list, const GraftLabelList *more)
{
  for (int d = 0; d < more->count; d++) list->of[list->count++] = more->of[d];
}

/* From here on the role's strides are those of its temporary. The group that has the tile's fastest label stays the faster one, which
   gives the permutation longer runs. */
static void Stage(Layout *layout, int role, GraftScalarType type, GraftPermutation *move)
{
  const GraftLabelList *own    = &layout->labels->tiles[role];
  GraftLabelList        staged = layout->shared;
  int                   faster = 1;

  if (own->count > 0 && !(layout->labels->of[own->of[own->count - 1]].tiles & 1 << Next(role, 2))) faster = 2;
  Append(&staged, &layout->groups[Next(role, 3 - faster)]);
  Append(&staged, &layout->groups[Next(role, faster)]);
  if (role == TILE_W) GraftPlanPermutation(&staged, own, layout->extents, type, move);
  else GraftPlanPermutation(own, &staged, layout->extents, type, move);
  (void)GraftGetStrides(&staged, layout->extents, layout->strides[role]);
}

/* Whether a matrix is stored by rows, and its leading dimension. A lone row or column that is contiguous counts as a stored column. */
static bool IsTransposed(const Layout *layout, int role, int row_group, int column_group, size_t *leading)
{
  const GraftLabelList *rows = &layout->groups[row_group], *columns = &layout->groups[column_group];
  const bool            transposed = Stride(layout, role, rows) != 1 || (columns->count > 0 && Stride(layout, role, columns) == 1);
  const GraftLabelList *fast = transposed ? columns : rows, *slow = transposed ? rows : columns;

  *leading = slow->count > 0 ? Stride(layout, role, slow) : Size(layout, fast);
  return transposed;
}

static GraftGemmForm Form(const Layout *layout, const GraftContractionPlan *plan, int role, bool transposed)
{
  const bool conjugate = layout->labels->conjugate[role] && !plan->roles[role].is_staged;

  return (GraftGemmForm)((transposed ? GRAFT_GEMM_TRANSPOSE : 0) | (conjugate ? GRAFT_GEMM_CONJUGATE : 0));
}

/* C is stored by columns, so A is the operand that has the faster labels of the result. */
static void DescribeGemm(const Layout *layout, GraftContractionPlan *plan)
{
  GraftGemm *gemm = &plan->gemm;

  plan->left     = IsTransposed(layout, TILE_W, TILE_Y, TILE_X, &gemm->ldc) ? TILE_Y : TILE_X;
  plan->right    = plan->left == TILE_X ? TILE_Y : TILE_X;
  const int rows = plan->right, columns = plan->left, summed = TILE_W;

  gemm->m      = Size(layout, &layout->groups[rows]);
  gemm->n      = Size(layout, &layout->groups[columns]);
  gemm->k      = Size(layout, &layout->groups[summed]);
  gemm->form_a = Form(layout, plan, plan->left, IsTransposed(layout, plan->left, rows, summed, &gemm->lda));
  gemm->form_b = Form(layout, plan, plan->right, IsTransposed(layout, plan->right, summed, columns, &gemm->ldb));
}

PetscErrorCode GraftPlanContraction(const GraftLabels *labels, const size_t extents[], GraftScalarType type, bool result_is_operand,
                                    GraftContractionPlan *plan)
{
  Layout layout;

  PetscFunctionBegin;
  layout.labels  = labels;
  layout.extents = extents;
  layout.shared  = Select(&layout, IN_ALL, TILE_W);
  plan->products = Size(&layout, &layout.shared);
  for (int role = 0; role < TILE_ROLES; role++) {
    plan->roles[role].entries   = GraftGetStrides(&labels->tiles[role], extents, layout.strides[role]);
    plan->roles[role].is_staged = role == TILE_W && result_is_operand;
  }
  ChooseArrangement(&layout, plan->roles);
  plan->is_entrywise = plan->products > 1 && layout.groups[TILE_X].count + layout.groups[TILE_Y].count + layout.groups[TILE_W].count == 0;
  for (int role = 0; role < TILE_ROLES; role++) {
    GraftRolePlan *tile = &plan->roles[role];

    /* A vector product can neither reorder, conjugate, scale nor accumulate. */
    if (plan->is_entrywise) tile->is_staged = role == TILE_W || labels->conjugate[role] || Stride(&layout, role, &layout.shared) != 1;
    if (tile->is_staged) Stage(&layout, role, type, &tile->move);
    tile->matrices.rank = 0;
    for (int d = layout.shared.count - 1; d >= 0; d--) {
      GraftWalkAppend(&tile->matrices, extents[layout.shared.of[d]], layout.strides[role][layout.shared.of[d]]);
    }
  }
  DescribeGemm(&layout, plan);
  PetscCheck(plan->is_entrywise || PetscMax(PetscMax(plan->gemm.m, plan->gemm.n), PetscMax(plan->gemm.k, plan->products)) <= INT32_MAX,
             PETSC_COMM_SELF, PETSC_ERR_SUP, "%s: \"%s\" is %zu products of %zu x %zu by %zu x %zu, but each number must be below 2^31",
             labels->operation, labels->text, plan->products, plan->gemm.m, plan->gemm.k, plan->gemm.k, plan->gemm.n);
  PetscFunctionReturn(PETSC_SUCCESS);
}
