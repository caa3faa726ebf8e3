/* Vector operations that work entry by entry. */
#include "conformance.h"

typedef struct {
  Vec         w, x, y;
  PetscScalar a, b, c;
  bool        native; /* all three are on the device under test */
  bool        nan;    /* w starts as NaN */
} Operands;

static PetscErrorCode CreateOperands(PetscInt n, Kind w, Kind x, Kind y, Operands *o)
{
  PetscFunctionBeginUser;
  Describe("length %" PetscInt_FMT "; w %s, x %s, y %s", n, kind_names[w], kind_names[x], kind_names[y]);
  *o        = (Operands){.a = RandomScalar(9, 0), .b = RandomScalar(9, 1), .c = RandomScalar(9, 2)};
  o->native = w == KIND_OURS && x == KIND_OURS && y == KIND_OURS;
  PetscCall(CreateEmptyVec(w, LocalSize(n), &o->w));
  PetscCall(CreateEmptyVec(x, LocalSize(n), &o->x));
  PetscCall(CreateEmptyVec(y, LocalSize(n), &o->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DestroyOperands(Operands *o)
{
  PetscFunctionBeginUser;
  PetscCall(VecDestroy(&o->w));
  PetscCall(VecDestroy(&o->x));
  PetscCall(VecDestroy(&o->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Zeros stand where quotients have a special case: x / 0, 0 / 0 and 1 / 0. */
static PetscErrorCode Refill(const Operands *o)
{
  const Vec vectors[] = {o->w, o->x, o->y};

  PetscFunctionBeginUser;
  for (PetscInt v = 0; v < LENGTH(vectors); v++) {
    PetscCall(FillOnHost(vectors[v], v));
    PetscCall(SetEntry(vectors[v], 5, 0));
    PetscCall(SetEntry(vectors[v], 6 + v, 0));
    if (o->nan && v == 0) PetscCall(SetEntry(o->w, 0, NAN));
    PetscCall(MoveToDevice(vectors[v]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Runs one operation on fresh operands, and records all three. */
#define Step(...) \
  do { \
    PetscCall(Refill(o)); \
    Watch(o->native, false, __VA_ARGS__); \
    PetscCall(RecordVecAt(HERE("w after " #__VA_ARGS__), o->w, ROUNDING)); \
    PetscCall(RecordVecAt(HERE("x after " #__VA_ARGS__), o->x, ROUNDING)); \
    PetscCall(RecordVecAt(HERE("y after " #__VA_ARGS__), o->y, ROUNDING)); \
  } while (0)

/* w = a x + b y, added to w if asked: the oracle for the operations that PETSc lacks. */
static PetscErrorCode Combine(const Operands *o, PetscScalar a, PetscScalar b, bool add)
{
  const PetscScalar *x, *y;
  PetscScalar       *w;
  PetscInt           n;

  PetscFunctionBeginUser;
  PetscCall(VecGetLocalSize(o->w, &n));
  PetscCall(VecGetArray(o->w, &w));
  PetscCall(VecGetArrayRead(o->x, &x));
  PetscCall(VecGetArrayRead(o->y, &y));
  for (PetscInt i = 0; i < n; i++) w[i] = a * x[i] + b * y[i] + (add ? w[i] : 0);
  PetscCall(VecRestoreArrayRead(o->y, &y));
  PetscCall(VecRestoreArrayRead(o->x, &x));
  PetscCall(VecRestoreArray(o->w, &w));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyUnary(const Operands *o)
{
  PetscFunctionBeginUser;
  Step(VecZeroEntries(o->w));
  Step(VecConjugate(o->w));
  Step(VecReciprocal(o->w));
  Step(VecAbs(o->w));
  Step(VecSqrtAbs(o->w));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc wants distinct vectors in these. */
static PetscErrorCode ApplyScaled(const Operands *o)
{
  PetscFunctionBeginUser;
  Step(VecSet(o->w, o->a));
  Step(VecScale(o->w, o->a));
  Step(VecShift(o->w, o->a));
  Step(VecSwap(o->w, o->x));
  Step(VecAXPY(o->w, o->a, o->x));
  Step(VecAYPX(o->w, o->a, o->x));
  Step(VecAXPBY(o->w, o->a, o->b, o->x));
  Step(VecWAXPY(o->w, o->a, o->x, o->y));
  Step(VecAXPBYPCZ(o->w, o->a, o->b, o->c, o->x, o->y));
  Step(VecMAXPY(o->w, 2, (PetscScalar[]){o->a, o->b}, (Vec[]){o->x, o->y}));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyPointwise(const Operands *o)
{
  PetscFunctionBeginUser;
  Step(VecCopy(o->x, o->w));
  Step(VecPointwiseMult(o->w, o->x, o->y));
  Step(VecPointwiseDivide(o->w, o->x, o->y));
  Step(VecPointwiseMin(o->w, o->x, o->y));
  Step(VecPointwiseMax(o->w, o->x, o->y));
  Step(VecPointwiseMaxAbs(o->w, o->x, o->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ApplyGraftsOwn(const Operands *o)
{
  PetscFunctionBeginUser;
  Step(setting.stock ? Combine(o, 1, 0, true) : GraftVecAdd(o->w, o->x));
  Step(setting.stock ? Combine(o, -1, 0, true) : GraftVecSubtract(o->w, o->x));
  Step(setting.stock ? Combine(o, o->a, 0, false) : GraftVecWAX(o->w, o->a, o->x));
  Step(setting.stock ? Combine(o, o->a, o->b, false) : GraftVecWAXPBY(o->w, o->a, o->x, o->b, o->y));
  Step(setting.stock ? Combine(o, o->a, o->b, true) : GraftVecAXPBYPZ(o->w, o->a, o->x, o->b, o->y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Each of two threads gets enough for the cpu device to prefetch. */
static PetscErrorCode LongVectors(void)
{
  Operands o;

  PetscFunctionBeginUser;
  if (setting.own_memory || setting.size > 1) PetscFunctionReturn(Skip("it is for the cpu device on one rank"));
  PetscCall(CreateOperands((1 << 20) + 77, KIND_OURS, KIND_OURS, KIND_OURS, &o));
  PetscCall(Refill(&o));
  PetscCall(VecAXPBYPCZ(o.w, o.a, o.b, 3, o.x, o.y));
  PetscCall(VecPointwiseMult(o.x, o.w, o.y));
  PetscCall(VecScale(o.x, o.a));
  RecordVec(o.x);
  PetscCall(DestroyOperands(&o));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Lengths(void)
{
  PetscFunctionBeginUser;
  for (PetscInt i = 0; i < LENGTH(edge_lengths); i++) {
    Operands o;

    PetscCall(CreateOperands(edge_lengths[i], KIND_OURS, KIND_OURS, KIND_OURS, &o));
    PetscCall(ApplyUnary(&o));
    PetscCall(ApplyScaled(&o));
    PetscCall(ApplyPointwise(&o));
    PetscCall(ApplyGraftsOwn(&o));
    PetscCall(DestroyOperands(&o));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Factors of 0, 1 and -1 take short cuts. */
static PetscErrorCode SpecialFactors(void)
{
  const PetscScalar factors[] = {0, 1, -1, 0.375};
  Operands          o;

  PetscFunctionBeginUser;
  PetscCall(CreateOperands(33, KIND_OURS, KIND_OURS, KIND_OURS, &o));
  for (PetscInt i = 0; i < 16; i++) {
    o.a = factors[i % 4];
    o.b = factors[i / 4];
    o.c = factors[(i + i / 4) % 4];
    Describe("factors %g, %g, %g", (double)PetscRealPart(o.a), (double)PetscRealPart(o.b), (double)PetscRealPart(o.c));
    PetscCall(ApplyScaled(&o));
    PetscCall(ApplyGraftsOwn(&o));
  }
  PetscCall(DestroyOperands(&o));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An output whose factor is zero is not read. */
static PetscErrorCode OverwriteNan(void)
{
  Operands operands, *o = &operands;

  PetscFunctionBeginUser;
  PetscCall(CreateOperands(33, KIND_OURS, KIND_OURS, KIND_OURS, o));
  o->nan = true;
  Step(VecScale(o->w, 0));
  Step(VecAYPX(o->w, 0, o->x));
  Step(VecAXPBY(o->w, o->a, 0, o->x));
  Step(VecAXPBYPCZ(o->w, o->a, o->b, 0, o->x, o->y));
  Step(VecWAXPY(o->w, o->a, o->x, o->y));
  PetscCall(ApplyPointwise(o));
  PetscCall(ApplyGraftsOwn(o));
  PetscCall(DestroyOperands(o));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Aliased(void)
{
  const char *const names[] = {"w is x", "w is y", "x is y", "all the same"};
  Operands          distinct;

  PetscFunctionBeginUser;
  PetscCall(CreateOperands(65, KIND_OURS, KIND_OURS, KIND_OURS, &distinct));
  for (PetscInt i = 0; i < LENGTH(names); i++) {
    Operands o = distinct;

    Describe("%s", names[i]);
    if (i == 0 || i == 3) o.x = o.w;
    if (i == 1) o.y = o.w;
    if (i >= 2) o.y = o.x;
    PetscCall(ApplyPointwise(&o));
    PetscCall(ApplyGraftsOwn(&o));
  }
  PetscCall(DestroyOperands(&distinct));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Every placing of ours among the vectors of one other kind. */
static PetscErrorCode Mixed(void)
{
  PetscFunctionBeginUser;
  for (Kind other = KIND_STOCK; other < KIND_COUNT; other++) {
    for (int places = 1; places < 8; places++) {
      Operands o;

      PetscCall(CreateOperands(33, places & 1 ? other : KIND_OURS, places & 2 ? other : KIND_OURS, places & 4 ? other : KIND_OURS, &o));
      PetscCall(ApplyGraftsOwn(&o));
      if (other != KIND_STOCK || TypeNamesMayMix()) {
        PetscCall(ApplyScaled(&o));
        PetscCall(ApplyPointwise(&o));
      }
      PetscCall(DestroyOperands(&o));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Vectors are taken in groups of eight. */
static PetscErrorCode ManyVectors(void)
{
  const PetscInt counts[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 16, 17, 35};
  PetscScalar    factors[35];
  Vec            x[35], y;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(517, 99, &y));
  for (PetscInt j = 0; j < LENGTH(x); j++) {
    factors[j] = j == 4 ? 0 : RandomScalar(98, j);
    PetscCall(CreateVec(517, j, &x[j]));
  }
  for (PetscInt i = 0; i < LENGTH(counts); i++) {
    Describe("%" PetscInt_FMT " vectors", counts[i]);
    OnDevice(VecMAXPY(y, counts[i], factors, x));
    RecordVec(y);
  }
  for (PetscInt j = 0; j < LENGTH(x); j++) PetscCall(VecDestroy(&x[j]));
  PetscCall(VecDestroy(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode UnequalLengths(void)
{
  PetscScalar dot;
  Vec         x, longer;

  PetscFunctionBeginUser;
  PetscCall(CreateVec(33, 1, &x));
  PetscCall(CreateVec(66, 2, &longer));
  if (!setting.stock) {
    ExpectError("lengths differ", GraftVecAdd(x, longer));
    ExpectError("lengths differ", GraftVecSubtract(longer, x));
    ExpectError("lengths differ", GraftVecWAX(x, 2, longer));
    ExpectError("lengths differ", GraftVecWAXPBY(x, 2, x, 3, longer));
    ExpectError("lengths differ", GraftVecAXPBYPZ(longer, 2, longer, 3, x));
    ExpectError("lengths differ", GraftVecAXPYDot(x, 2, x, longer, &dot));
  }
  PetscCall(VecScale(x, 2));
  PetscCall(VecScale(longer, 2));
  RecordVec(x);
  RecordVec(longer);
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&longer));
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case maps_cases[] = {
    {"lengths", Lengths, EACH_LAYOUT},
    {"long_vectors", LongVectors, 0},
    {"special_factors", SpecialFactors, 0},
    {"overwrite_nan", OverwriteNan, 0},
    {"aliased", Aliased, 0},
    {"mixed", Mixed, 0},
    {"many_vectors", ManyVectors, 0},
    {"unequal_lengths", UnequalLengths, 0},
    {0},
};
