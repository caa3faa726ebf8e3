/* Reads Matrix Market. It forgives departures from the specification that leave no doubt about the matrix, and refuses the rest. */
#include <strings.h>
#include "io/plain.h"

typedef enum { FIELD_REAL, FIELD_COMPLEX, FIELD_PATTERN } Field;

typedef struct {
  GraftText  text;
  Field      field;
  PetscBool  oneIndex;           /* the object is a vector, so no column is given */
  PetscInt64 row, column;        /* in an array, the place of the next value */
  PetscInt64 firstInTriangle[2]; /* the line of the first entry below the diagonal, and above it */
  PetscInt64 carefulUntil;       /* lines before this one are not tried as plain again */
} Market;

typedef struct {
  const char *word;
  int         meaning;
} Keyword;

static const Keyword objects[]    = {{"matrix", PETSC_FALSE}, {"vector", PETSC_TRUE}, {NULL, 0}};
static const Keyword layouts[]    = {{"coordinate", PETSC_FALSE}, {"array", PETSC_TRUE}, {NULL, 0}};
static const Keyword fields[]     = {{"real", FIELD_REAL},
                                     {"double", FIELD_REAL},
                                     {"float", FIELD_REAL},
                                     {"integer", FIELD_REAL},
                                     {"unsigned-integer", FIELD_REAL},
                                     {"complex", FIELD_COMPLEX},
                                     {"pattern", FIELD_PATTERN},
                                     {NULL, 0}};
static const Keyword symmetries[] = {{"general", GRAFT_GENERAL},
                                     {"symmetric", GRAFT_SYMMETRIC},
                                     {"skew-symmetric", GRAFT_SKEW_SYMMETRIC},
                                     {"hermitian", GRAFT_HERMITIAN},
                                     {NULL, 0}};

static PetscErrorCode ReadKeyword(GraftText *text, const Keyword keywords[], const char expected[], int *meaning)
{
  char *start = text->next, word[32];

  PetscFunctionBegin;
  GraftTextReadWord(text, sizeof(word), word);
  while (keywords->word && strcasecmp(word, keywords->word) != 0) keywords++;
  *meaning = keywords->meaning;
  if (!keywords->word) {
    text->next = start;
    PetscCall(GraftTextFailExpecting(text, expected));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode FinishLine(GraftText *text)
{
  if (!GraftTextAtLineEnd(text)) return GraftTextFailExpecting(text, "the end of the line");
  return PETSC_SUCCESS;
}

static PetscErrorCode ReadBanner(Market *market, GraftHeader *header)
{
  GraftText *text     = &market->text;
  char       word[32] = "";
  int        oneIndex, dense, field, symmetry;

  PetscFunctionBegin;
  while (!GraftTextAtEnd(text)) {
    GraftTextSkipBlanks(text);
    if (*text->next != '\n') break;
    PetscCall(GraftTextSkipLine(text));
  }
  PetscCheck(!GraftTextAtEnd(text), PETSC_COMM_SELF, PETSC_ERR_FILE_UNEXPECTED, "%s: the file is empty", text->stream->path);
  if (*text->next == '%') {
    while (*text->next == '%') text->next++;
    GraftTextReadWord(text, sizeof(word), word);
  }
  GraftTextCheck(!strcasecmp(word, "MatrixMarket"), text,
                 "no banner such as '%%%%MatrixMarket matrix coordinate real general', and not a PETSc binary matrix or vector");
  PetscCall(ReadKeyword(text, objects, "matrix or vector in the banner", &oneIndex));
  PetscCall(ReadKeyword(text, layouts, "coordinate or array in the banner", &dense));
  PetscCall(ReadKeyword(text, fields, "real, integer, complex or pattern in the banner", &field));
  PetscCall(ReadKeyword(text, symmetries, "general, symmetric, skew-symmetric or hermitian in the banner", &symmetry));
  PetscCall(FinishLine(text));
  GraftTextCheck(!dense || field != FIELD_PATTERN, text, "an array cannot be a pattern");

  market->oneIndex  = (PetscBool)oneIndex;
  market->field     = (Field)field;
  header->dense     = (PetscBool)dense;
  header->isComplex = field == FIELD_COMPLEX ? PETSC_TRUE : PETSC_FALSE;
  header->symmetry  = (GraftSymmetry)symmetry;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadSize(GraftText *text, const char what[], PetscInt64 *size)
{
  PetscFunctionBegin;
  PetscCall(GraftTextReadInteger(text, what, size));
  GraftTextCheck(*size >= 0, text, "%s is negative: %" PetscInt64_FMT, what, *size);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* An array goes down each column in turn: all of it, or from the diagonal, or from below a diagonal of zeros. */
static PetscInt64 FirstRowInArray(GraftSymmetry symmetry, PetscInt64 column)
{
  return symmetry == GRAFT_GENERAL ? 0 : column + (symmetry == GRAFT_SKEW_SYMMETRIC);
}

static PetscErrorCode ReadSizes(Market *market, GraftHeader *header)
{
  GraftText *text = &market->text;

  PetscFunctionBegin;
  PetscCall(GraftTextNextLine(text));
  GraftTextCheck(!GraftTextAtEnd(text), text, "the file ends before the line of sizes");
  header->width = 1;
  PetscCall(ReadSize(text, "the number of rows", &header->height));
  if (!market->oneIndex) PetscCall(ReadSize(text, "the number of columns", &header->width));
  if (!header->dense) PetscCall(ReadSize(text, "the number of entries", &header->entries));
  PetscCall(FinishLine(text));
  GraftTextCheck(header->symmetry == GRAFT_GENERAL || header->height == header->width, text,
                 "a %s matrix must be square, but this is %" PetscInt64_FMT " x %" PetscInt64_FMT, symmetries[header->symmetry].word,
                 header->height, header->width);
  if (header->dense) {
    const PetscInt64 longest = header->height - FirstRowInArray(header->symmetry, 0);

    GraftTextCheck((double)header->height * (double)header->width < 0x1p62, text, "the array is too large to count its entries");
    header->entries = header->symmetry == GRAFT_GENERAL ? header->height * header->width : longest * (longest + 1) / 2;
    market->row     = FirstRowInArray(header->symmetry, 0);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode ReadHeader_Market(GraftReader *reader)
{
  Market *market;

  PetscFunctionBegin;
  PetscCall(PetscNew(&market));
  reader->data = market;
  PetscCall(GraftTextBegin(&market->text, &reader->stream));
  PetscCall(ReadBanner(market, &reader->header));
  PetscCall(ReadSizes(market, &reader->header));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscErrorCode ReadIndex(GraftText *text, const char what[], PetscInt64 size, PetscInt *index)
{
  PetscInt64 number;

  PetscFunctionBegin;
  PetscCall(GraftTextReadInteger(text, what, &number));
  GraftTextCheck(number >= 1 && number <= size, text, "%s of %" PetscInt64_FMT " is outside the range 1 to %" PetscInt64_FMT "%s", what,
                 number, size, number ? "" : " (Matrix Market indices are one-based, not zero-based)");
  *index = (PetscInt)(number - 1);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static inline PetscErrorCode ReadPlace(Market *market, const GraftHeader *header, GraftEntry *entry)
{
  PetscFunctionBegin;
  entry->row    = (PetscInt)market->row;
  entry->column = (PetscInt)market->column;
  if (!header->dense) {
    PetscCall(ReadIndex(&market->text, "a row index", header->height, &entry->row));
    if (!market->oneIndex) PetscCall(ReadIndex(&market->text, "a column index", header->width, &entry->column));
  } else if (++market->row == header->height) {
    market->column++;
    market->row = FirstRowInArray(header->symmetry, market->column);
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Some pattern files have a column of values all the same. It is ignored. */
static inline PetscErrorCode ReadValue(Market *market, PetscScalar *value)
{
  GraftText *text = &market->text;
  double     real = 1, imaginary = 0, ignored;

  PetscFunctionBegin;
  if (market->field != FIELD_PATTERN) PetscCall(GraftTextReadReal(text, "a number within double precision", &real));
  else if (!GraftTextAtLineEnd(text)) PetscCall(GraftTextReadReal(text, "the end of the line", &ignored));
  if (market->field == FIELD_COMPLEX) PetscCall(GraftTextReadReal(text, "an imaginary part", &imaginary));
  *value = GraftMakeScalar(real, imaginary);
  PetscCall(FinishLine(text));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Either triangle may be the stored one. With both, mirroring would double the values. */
static inline PetscErrorCode CheckSymmetry(Market *market, GraftSymmetry symmetry, const GraftEntry *entry)
{
  const GraftText *text  = &market->text;
  const int        above = entry->column > entry->row;

  PetscFunctionBegin;
  if (entry->row == entry->column) {
    GraftTextCheck(symmetry != GRAFT_SKEW_SYMMETRIC || entry->value == 0, text, "the diagonal of a skew-symmetric matrix must be zero");
    GraftTextCheck(symmetry != GRAFT_HERMITIAN || PetscImaginaryPart(entry->value) == 0, text,
                   "the diagonal of a hermitian matrix must be real");
    PetscFunctionReturn(PETSC_SUCCESS);
  }
  GraftTextCheck(!market->firstInTriangle[!above], text,
                 "a %s file stores one triangle, but this entry and line %" PetscInt64_FMT
                 " use both triangles; if all entries are listed, write 'general' in the banner",
                 symmetries[symmetry].word, market->firstInTriangle[!above]);
  if (!market->firstInTriangle[above]) market->firstInTriangle[above] = text->line;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscInt ReadPlainLines(Market *market, const GraftHeader *header, PetscInt most, GraftEntry entries[])
{
  if (header->dense || market->oneIndex || market->text.line < market->carefulUntil) return 0;
  const bool           isGeneral = header->symmetry == GRAFT_GENERAL;
  const GraftPlainLine plain     = {.height          = header->height,
                                    .width           = header->width,
                                    .reals           = (market->field != FIELD_PATTERN) + (market->field == FIELD_COMPLEX),
                                    .below           = isGeneral || market->firstInTriangle[0],
                                    .onDiagonal      = header->symmetry != GRAFT_SKEW_SYMMETRIC,
                                    .above           = isGeneral || market->firstInTriangle[1],
                                    .hasRealDiagonal = header->symmetry == GRAFT_HERMITIAN};
  PetscInt             passed;
  const PetscInt       count = GraftReadPlainLines(&market->text, &plain, most, entries, &passed);

  market->carefulUntil = market->text.line + passed;
  return count;
}

static PetscErrorCode ReadEntries_Market(GraftReader *reader, PetscInt count, GraftEntry entries[])
{
  const GraftHeader *header = &reader->header;
  Market            *market = reader->data;
  GraftText         *text   = &market->text;

  PetscFunctionBegin;
  for (PetscInt k = 0; k < count; k++) {
    k += ReadPlainLines(market, header, count - k, entries + k);
    if (k == count) break;
    PetscCall(GraftTextNextLine(text));
    GraftTextCheck(!GraftTextAtEnd(text), text,
                   "the file is cut short: it ends after %" PetscInt64_FMT " of the %" PetscInt64_FMT " entries that its header declares",
                   reader->done + k, header->entries);
    PetscCall(ReadPlace(market, header, &entries[k]));
    PetscCall(ReadValue(market, &entries[k].value));
    if (header->symmetry != GRAFT_GENERAL) PetscCall(CheckSymmetry(market, header->symmetry, &entries[k]));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode CheckEnd_Market(GraftReader *reader)
{
  Market *market = reader->data;

  PetscFunctionBegin;
  PetscCall(GraftTextNextLine(&market->text));
  GraftTextCheck(GraftTextAtEnd(&market->text), &market->text, "more entries than the %" PetscInt64_FMT " that the header declares",
                 reader->header.entries);
  PetscFunctionReturn(PETSC_SUCCESS);
}

const GraftFormat GraftMatrixMarket = {.readHeader = ReadHeader_Market, .readEntries = ReadEntries_Market, .checkEnd = CheckEnd_Market};
