/* Conversion between numbers and text: correctly rounded, and the same in every locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { GRAFT_NUMBER_LENGTH = 32 }; /* room for any number that is written */

static inline bool GraftIsDigit(char c)
{
  return c >= '0' && c <= '9';
}

/* How a byte of a file appears in a message. */
static inline char GraftPrintable(char c)
{
  return (char)(c >= ' ' && c <= '~' ? c : '?');
}

/* Returns the end of the number that starts the text, or NULL if none does or it overflows. The text must hold a newline or a NUL.
   Besides C's decimal forms, it takes Fortran's exponent letter D, which it may rewrite. */
char *GraftParseReal(char text[], double *value);

/* These return the end of what they wrote, and add no NUL. A real reads back as the same bits. */
char *GraftFormatCount(char text[], uint64_t count);
char *GraftFormatReal(char text[], double value);
/* The same for a list, which does end with a NUL. */
char *GraftFormatReals(char text[], int64_t count, const double values[], char separator);
