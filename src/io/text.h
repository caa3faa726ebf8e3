/* Words and numbers from a stream, line by line. The buffer is scanned in place, and only as far as its last newline. */
#pragma once

#include "sys/number.h"
#include "io/stream.h"

typedef struct {
  GraftStream *stream;
  char        *next;  /* in the current line */
  char        *limit; /* the end of the whole lines in the buffer */
  PetscInt64   line;
} GraftText;

/* Like PetscCheck(), with the file and the line before the message. */
#define GraftTextCheck(condition, text, ...) \
  do { \
    if (PetscUnlikely(!(condition))) PetscCall(GraftTextFail(text, __VA_ARGS__)); \
  } while (0)

PetscErrorCode GraftTextFail(const GraftText *, const char format[], ...) PETSC_ATTRIBUTE_FORMAT(2, 3);
PetscErrorCode GraftTextFailExpecting(GraftText *, const char expected[]);
PetscErrorCode GraftTextBegin(GraftText *, GraftStream *);
PetscErrorCode GraftTextSkipLine(GraftText *);
void           GraftTextReadWord(GraftText *, size_t size, char word[]);
PetscErrorCode GraftTextReadOddInteger(GraftText *, const char what[], PetscInt64 *);

/* Spaces, tabs and the carriage return of Windows. */
static inline bool GraftIsBlank(char c)
{
  return c == ' ' || c == '\t' || c == '\r';
}

static inline bool GraftEndsWord(char c)
{
  return GraftIsBlank(c) || c == '\n' || c == '%';
}

static inline bool GraftTextAtEnd(const GraftText *text)
{
  return text->next == text->limit;
}

static inline char *GraftSkipBlanks(char *next)
{
  while (GraftIsBlank(*next)) next++;
  return next;
}

static inline void GraftTextSkipBlanks(GraftText *text)
{
  text->next = GraftSkipBlanks(text->next);
}

/* Whether no more than a comment is left of the line. */
static inline bool GraftTextAtLineEnd(GraftText *text)
{
  GraftTextSkipBlanks(text);
  return *text->next == '\n' || *text->next == '%';
}

/* Returns the end of a word of digits alone. For any other word it returns NULL, and leaves the value as it is. */
static inline char *GraftParseDigits(char *first, PetscInt64 *value)
{
  const int safeDigits = 18;
  uint64_t  number     = 0;
  char     *end;

  for (end = first; GraftIsDigit(*end); end++) number = 10 * number + (uint64_t)(*end - '0');
  if (end == first || end - first > safeDigits || !GraftEndsWord(*end)) return NULL;
  *value = (PetscInt64)number;
  return end;
}

static inline PetscErrorCode GraftTextReadInteger(GraftText *text, const char what[], PetscInt64 *value)
{
  char *end;

  GraftTextSkipBlanks(text);
  end = GraftParseDigits(text->next, value);
  if (!end) return GraftTextReadOddInteger(text, what, value);
  text->next = end;
  return PETSC_SUCCESS;
}

static inline PetscErrorCode GraftTextReadReal(GraftText *text, const char what[], double *value)
{
  char *end;

  GraftTextSkipBlanks(text);
  end = GraftParseReal(text->next, value);
  if (!end || !GraftEndsWord(*end)) return GraftTextFailExpecting(text, what);
  text->next = end;
  return PETSC_SUCCESS;
}

/* Moves to the next line that is neither blank nor a comment, or to the end of the file. */
static inline PetscErrorCode GraftTextNextLine(GraftText *text)
{
  PetscFunctionBegin;
  do {
    if (*text->next == '\n' && text->next + 1 < text->limit) {
      text->next++;
      text->line++;
    } else PetscCall(GraftTextSkipLine(text));
  } while (!GraftTextAtEnd(text) && GraftTextAtLineEnd(text));
  PetscFunctionReturn(PETSC_SUCCESS);
}
