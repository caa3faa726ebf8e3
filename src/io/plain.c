#include "io/plain.h"
#include "sys/settings.h"

enum { MOST_PIECES = 16, SMALLEST_PIECE = GRAFT_BATCH_SIZE(1 << 14, 32) };

/* Whole lines, for one thread. */
typedef struct {
  char    *next, *end;
  PetscInt first, lines, parsed; /* the first is among the lines of all pieces */
} Piece;

static PetscInt CountLines(const Piece *piece)
{
  PetscInt lines = 0;

  for (const char *next = piece->next; next < piece->end; lines++) next = (char *)memchr(next, '\n', (size_t)(piece->end - next)) + 1;
  return lines;
}

static inline bool IsAllowed(const GraftPlainLine *plain, const GraftEntry *entry)
{
  if (entry->row != entry->column) return entry->row > entry->column ? plain->below : plain->above;
  return plain->onDiagonal && !(plain->hasRealDiagonal && PetscImaginaryPart(entry->value) != 0);
}

/* These three give the end of what they have parsed, or NULL. */
static inline char *ParseIndex(char *next, PetscInt64 size, PetscInt *index)
{
  PetscInt64 number = 0;

  next = GraftParseDigits(GraftSkipBlanks(next), &number);
  if (number < 1 || number > size) return NULL;
  *index = (PetscInt)(number - 1);
  return next;
}

static inline char *ParseReal(char *next, double *value)
{
  next = GraftParseReal(GraftSkipBlanks(next), value);
  return next && GraftEndsWord(*next) ? next : NULL;
}

static inline char *ParseLine(char *next, const GraftPlainLine *plain, GraftEntry *entry)
{
  double parts[2] = {1, 0};

  next = ParseIndex(next, plain->height, &entry->row);
  if (next) next = ParseIndex(next, plain->width, &entry->column);
  for (int k = 0; next && k < plain->reals; k++) next = ParseReal(next, &parts[k]);
  if (!next) return NULL;
  entry->value = GraftMakeScalar(parts[0], parts[1]);
  next         = GraftSkipBlanks(next);
  return IsAllowed(plain, entry) && *next == '\n' ? next + 1 : NULL;
}

static void ParsePiece(Piece *piece, const GraftPlainLine *plain, GraftEntry entries[])
{
  char    *next   = piece->next;
  PetscInt parsed = 0;

  for (char *end; parsed < piece->lines && (end = ParseLine(next, plain, &entries[piece->first + parsed])); parsed++) next = end;
  piece->next   = next;
  piece->parsed = parsed;
}

static int Cut(char *first, char *end, Piece pieces[])
{
  const ptrdiff_t bytes = end - first;
  const int       count = (int)PetscMax(PetscMin(PetscMin(graft_settings.share.threads, MOST_PIECES), bytes / SMALLEST_PIECE), 1);

  for (int p = 0; p < count; p++) {
    char *last = first + bytes * (p + 1) / count - 1;

    pieces[p] = (Piece){.next = p > 0 ? pieces[p - 1].end : first, .end = (char *)memchr(last, '\n', (size_t)(end - last)) + 1};
  }
  return count;
}

static void NumberLines(int count, Piece pieces[], PetscInt most)
{
  for (int p = 0; p < count; p++) {
    pieces[p].first = p > 0 ? pieces[p - 1].first + pieces[p - 1].lines : 0;
    pieces[p].lines = PetscMin(pieces[p].lines, most - pieces[p].first);
  }
}

PetscInt GraftReadPlainLines(GraftText *text, const GraftPlainLine *plain, PetscInt most, GraftEntry entries[], PetscInt *passed)
{
  Piece    pieces[MOST_PIECES];
  PetscInt parsed = 0;

  *passed = 0;
  if (*text->next != '\n' || text->next + 1 == text->limit) return 0;
  const int count = Cut(text->next + 1, text->limit, pieces);

#pragma omp parallel num_threads(graft_settings.share.threads) if (count > 1)
  {
#pragma omp for schedule(static, 1)
    for (int p = 0; p < count; p++) pieces[p].lines = CountLines(&pieces[p]);
#pragma omp single
    NumberLines(count, pieces, most);
#pragma omp for schedule(static, 1) nowait
    for (int p = 0; p < count; p++) ParsePiece(&pieces[p], plain, entries);
  }
  for (int p = 0; p < count && pieces[p].first == parsed; p++) {
    if (pieces[p].parsed > 0) text->next = pieces[p].next - 1;
    parsed += pieces[p].parsed;
  }
  text->line += parsed;
  *passed = pieces[count - 1].first + pieces[count - 1].lines - parsed;
  return parsed;
}
