/* Contractions, alone and in batches. */
#include "twins.h"

static const Extents sizes = {{['a'] = 3, ['b'] = 4, ['c'] = 5, ['d'] = 2, ['i'] = 7, ['j'] = 6, ['k'] = 9, ['u'] = 1, ['z'] = 0}};

/* `temporary` is optional, and gives the device memory that the call took beside its tiles. */
static PetscErrorCode Check(GraftScalarType type, const char labels[], const Extents *extents, GraftTileMode mode, PetscInt64 *temporary)
{
  const double complex a    = FactorFor(type, 2 - 3 * I);
  const char          *of_w = strchr(labels, '>') + 1;
  PetscInt64           now, peak;
  Twin                 x, y, w;

  PetscFunctionBeginUser;
  Describe("type %d, \"%s\", mode %d", (int)type, labels, (int)mode);
  PetscCall(CreateTwin(type, labels, extents, 1, &x));
  PetscCall(CreateTwin(type, strchr(labels, ',') + 1, extents, 2, &y));
  PetscCall(CreateResult(type, of_w, extents, mode, &w));
  PetscCall(GraftResetPeakUsage());
  PetscCall(GraftTileContract(labels, a, x.tile, y.tile, mode, &w.tile));
  PetscCall(GraftGetUsage(GRAFT_USAGE_DEVICE_BYTES, &now));
  PetscCall(GraftGetUsage(GRAFT_USAGE_PEAK_DEVICE_BYTES, &peak));
  if (temporary) *temporary = peak - now;
  PetscCall(ContractValues(labels, a, &x, &y, mode, &w));
  PetscCall(ExpectBounds(w.tile, of_w, extents));
  ExpectTwin(&w);
  PetscCall(DestroyTwin(&x));
  PetscCall(DestroyTwin(&y));
  PetscCall(DestroyTwin(&w));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Chosen(void)
{
  static const char *const cases[] = {
      "ik,kj->ij", "ki*,kj->ij", "ik*,jk*->ji", "ki,jk->ij", "ik,k->i",     "k*,ki->i",        "i,j*->ji",        "ij*,ij->",
      "ij,ji->",   ",->",        "*,ij->ji",    "ij,ij->ij", "ij*,ji->ji",  "aik,akj->aij",    "iak,kaj->jai",    "ika,kja->ija",
      "ia,a->ia",  "ai,ai->a",   "iz,zj->ij",   "zk,kj->zj", "iuk,kj->jiu", "abij,ijcd->abcd", "aibj,cjdi*->dacb"};

  PetscFunctionBeginUser;
  ForScalarTypes (type) {
    for (PetscInt k = 0; k < LENGTH(cases); k++) {
      for (GraftTileMode mode = GRAFT_TILE_NEW; mode <= GRAFT_TILE_ACCUMULATE; mode++) PetscCall(Check(type, cases[k], &sizes, mode, NULL));
    }
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The temporaries show which tiles were permuted. */
static PetscErrorCode LeastMovement(void)
{
  static const struct {
    const char *labels;
    PetscInt64  moved;
  } cases[]             = {{"abij,ijcd->abcd", 0}, {"ijab,cdij->cdab", 0}, {"aui,ic->cau", 0},  {"aij,jic->ac", 64},
                           {"jic,aij->ac", 64},    {"abi,ic->bac", 64},    {"acb,ci->abi", 64}, {"abi,ik->bak", 128}};
  const Extents extents = {{['a'] = 2, ['b'] = 8, ['c'] = 4, ['d'] = 3, ['i'] = 8, ['j'] = 4, ['k'] = 16, ['u'] = 1}};
  PetscInt64    bytes;

  PetscFunctionBeginUser;
  if (!setting.simulated) PetscFunctionReturn(Skip("only a simulated device is sure to take no work space for GEMM"));
  for (PetscInt k = 0; k < LENGTH(cases); k++) {
    PetscCall(Check(GRAFT_REAL_DOUBLE, cases[k].labels, &extents, GRAFT_TILE_NEW, &bytes));
    ExpectCount(bytes, cases[k].moved * (PetscInt64)sizeof(double));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static void Insert(char letters[], char letter, PetscInt seed, PetscInt64 draw)
{
  const size_t length = strlen(letters), place = (size_t)RandomBelow(seed, draw, (PetscInt)length + 1);

  letters[length] = letters[place];
  letters[place]  = letter;
}

static PetscErrorCode Random(void)
{
  PetscFunctionBeginUser;
  for (PetscInt seed = 1; seed <= (setting.slow ? 240 : 2000); seed++) {
    const int count          = 1 + (int)RandomBelow(seed, 0, 8);
    char      letters[3][10] = {""}, labels[40];
    Extents   extents        = {{0}};

    for (int k = 0; k < count; k++) {
      const PetscInt lacking = RandomBelow(seed, 10 + k, 7) / 2; /* 3 for a label of all three tiles */

      extents.of['a' + k] = 1 + RandomBelow(seed, 20 + k, count < 4 ? 40 / count : 4);
      for (int tile = 0; tile < 3; tile++) {
        if (tile != lacking) Insert(letters[tile], (char)('a' + k), seed, 30 + 3 * k + tile);
      }
    }
    DescribeScene("seed %" PetscInt_FMT, seed);
    PetscCall(PetscSNPrintf(labels, sizeof(labels), "%s%s,%s%s->%s", letters[0], seed % 5 < 2 ? "*" : "", letters[1],
                            seed % 7 < 3 ? "*" : "", letters[2]));
    PetscCall(Check((GraftScalarType)(seed % 4), labels, &extents, (GraftTileMode)(seed % 3), NULL));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* More tiles than one launch of a permutation takes, of two shapes in turn. Each shape is one call on the device. */
static PetscErrorCode CheckIndependent(GraftScalarType type, const char labels[], GraftTileMode mode)
{
  enum { COUNT = 140 };
  Twin      x[COUNT], y, w[COUNT];
  GraftTile xs[COUNT], ys[COUNT], ws[COUNT];
  Extents   extents = sizes;

  PetscFunctionBeginUser;
  Describe("type %d, \"%s\", mode %d", (int)type, labels, (int)mode);
  PetscCall(CreateTwin(type, strchr(labels, ',') + 1, &extents, 1, &y));
  for (int k = 0; k < COUNT; k++) {
    extents.of['i'] = 2 + k % 2;
    PetscCall(CreateTwin(type, labels, &extents, 2 + k, &x[k]));
    PetscCall(CreateResult(type, strchr(labels, '>') + 1, &extents, mode, &w[k]));
    xs[k] = x[k].tile;
    ys[k] = y.tile;
    ws[k] = w[k].tile;
  }
  PetscCall(StartCounting());
  PetscCall(GraftTileContractBatch(labels, -2, COUNT, xs, ys, mode, ws));
  ExpectCount(Counted(GRAFT_USAGE_DEVICE_CALLS), 2);
  for (int k = 0; k < COUNT; k++) {
    w[k].tile = ws[k];
    PetscCall(ContractValues(labels, -2, &x[k], &y, mode, &w[k]));
    ExpectTwin(&w[k]);
    PetscCall(DestroyTwin(&x[k]));
    PetscCall(DestroyTwin(&w[k]));
  }
  PetscCall(DestroyTwin(&y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Batches(void)
{
  PetscFunctionBeginUser;
  ForScalarTypes (type) {
    PetscCall(CheckIndependent(type, "ik,kj->ij", (GraftTileMode)(type % 3)));
    PetscCall(CheckIndependent(type, "ikd*,kjd->jid", (GraftTileMode)((type + 1) % 3)));
  }
  PetscCall(GraftTileContractBatch("ik,kj->ij", 1, 0, NULL, NULL, GRAFT_TILE_NEW, NULL));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Results repeat, are their own operands, and are earlier and later ones' operands. The last two tiles are only read. */
static PetscErrorCode CheckDependent(GraftScalarType type, GraftTileMode mode, PetscInt seed)
{
  enum { TILES = 6, COUNT = 6 };
  Twin      pool[TILES];
  GraftTile x[COUNT], y[COUNT], w[COUNT];

  PetscFunctionBeginUser;
  Describe("type %d, mode %d, seed %" PetscInt_FMT, (int)type, (int)mode, seed);
  for (int k = 0; k < TILES; k++) PetscCall(CreateTwin(type, "dd", &sizes, k == 0 ? 0 : 10 * seed + k, &pool[k]));
  for (int k = 0; k < COUNT; k++) {
    Twin *changing = &pool[RandomBelow(seed, k, TILES)], *fixed = &pool[TILES - 1 - k % 2];
    Twin *first = seed % 2 ? changing : fixed, *second = seed % 2 ? fixed : changing,
         *result = &pool[RandomBelow(seed, COUNT + k, TILES - 2)];

    x[k] = first->tile;
    y[k] = second->tile;
    w[k] = result->tile;
    PetscCall(ContractValues("ik,kj->ij", 1, first, second, mode, result));
  }
  PetscCall(GraftTileContractBatch("ik,kj->ij", 1, COUNT, x, y, mode, w));
  for (int k = 0; k < TILES; k++) {
    ExpectTwin(&pool[k]);
    PetscCall(DestroyTwin(&pool[k]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode DependentBatches(void)
{
  PetscFunctionBeginUser;
  ForScalarTypes (type) {
    for (PetscInt seed = 1; seed <= 16; seed++)
      PetscCall(CheckDependent(type, seed <= 8 ? GRAFT_TILE_OVERWRITE : GRAFT_TILE_ACCUMULATE, seed));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case contractions_cases[] = {
    {"chosen", Chosen, INDEPENDENT},   {"least_movement", LeastMovement, INDEPENDENT},       {"random", Random, INDEPENDENT},
    {"batches", Batches, INDEPENDENT}, {"dependent_batches", DependentBatches, INDEPENDENT}, {0},
};
