/* Permutations, with extents on both sides of every size of a box. */
#include "twins.h"

static PetscErrorCode Check(GraftScalarType type, const char labels[], const Extents *extents, double complex a, GraftTileMode mode)
{
  const char *of_w = strchr(labels, '>') + 1;
  Twin        x, w;

  PetscFunctionBeginUser;
  Describe("type %d, \"%s\", mode %d", (int)type, labels, (int)mode);
  PetscCall(CreateTwin(type, labels, extents, 1, &x));
  PetscCall(CreateResult(type, of_w, extents, mode, &w));
  PetscCall(GraftTilePermute(labels, FactorFor(type, a), x.tile, mode, &w.tile));
  PetscCall(ContractValues(labels, FactorFor(type, a), &x, NULL, mode, &w));
  PetscCall(ExpectBounds(w.tile, of_w, extents));
  ExpectTwin(&w);
  PetscCall(DestroyTwin(&x));
  PetscCall(DestroyTwin(&w));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Chosen(void)
{
  static const char *const cases[] = {"->",     "*->",    "iz->zi",   "l*->l",    "ij->ji",   "ij*->ji",
                                      "la->al", "al->la", "abl->bal", "ija->jia", "aij->jia", "ABCDEFGHIJKL->LKJIHGFEDCBA"};
  Extents                  extents = {{['a'] = 2, ['b'] = 3, ['i'] = 65, ['j'] = 97, ['l'] = 2100, ['z'] = 0}};

  PetscFunctionBeginUser;
  for (int letter = 'A'; letter <= 'L'; letter++) extents.of[letter] = 2;
  ForScalarTypes (type) {
    for (PetscInt k = 0; k < LENGTH(cases); k++) PetscCall(Check(type, cases[k], &extents, 1, GRAFT_TILE_NEW));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode Random(void)
{
  PetscFunctionBeginUser;
  for (PetscInt seed = 1; seed <= (setting.slow ? 120 : 600); seed++) {
    const int rank    = 2 + (int)RandomBelow(seed, 0, 7);
    char      from[9] = "", to[9] = "", labels[32];
    Extents   extents = {{0}};
    PetscInt  room    = setting.slow ? 20000 : 100000;

    for (int d = 0; d < rank; d++) {
      const int      other = (int)RandomBelow(seed, 10 + d, d + 1);
      const PetscInt most  = (PetscInt)(2 * pow(room, 1.0 / (rank - d)));

      from[d]             = (char)('a' + d);
      to[d]               = to[other];
      to[other]           = from[d];
      extents.of['a' + d] = 1 + RandomBelow(seed, 20 + d, PetscMin(most, room));
      room /= extents.of['a' + d];
    }
    DescribeScene("seed %" PetscInt_FMT, seed);
    PetscCall(PetscSNPrintf(labels, sizeof(labels), "%s%s->%s", from, seed % 5 ? "" : "*", to));
    PetscCall(Check((GraftScalarType)(seed % 4), labels, &extents, seed % 7 < 3 ? 1 : 2 - 3 * I, (GraftTileMode)(seed % 3)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode InPlace(void)
{
  PetscFunctionBeginUser;
  ForScalarTypes (type) {
    Twin x;

    PetscCall(CreateTwin(type, "ii", &(Extents){{['i'] = 70}}, 1, &x));
    for (GraftTileMode mode = GRAFT_TILE_OVERWRITE; mode <= GRAFT_TILE_ACCUMULATE; mode++) {
      PetscCall(GraftTilePermute(" i j * -> j i ", -2, x.tile, mode, &x.tile));
      PetscCall(ContractValues("ij*->ji", -2, &x, NULL, mode, &x));
      ExpectTwin(&x);
    }
    PetscCall(DestroyTwin(&x));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

const Case permutations_cases[] = {
    {"chosen", Chosen, INDEPENDENT}, {"random", Random, INDEPENDENT}, {"in_place", InPlace, INDEPENDENT}, {0}};
