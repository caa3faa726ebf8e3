/* The C library is the reference, but too slow for large files. So numbers are converted in extended precision, and the library is
   asked only about the few that fall too near the midpoint of two doubles to be sure of. */
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "sys/number.h"

enum { FINE_POWERS = 28, COARSE_POWERS = 12 };

static const long double fine[FINE_POWERS]     = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
                                                  1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
                                                  1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
static const long double coarse[COARSE_POWERS] = {1e0L,   1e28L,  1e56L,  1e84L,  1e112L, 1e140L,
                                                  1e168L, 1e196L, 1e224L, 1e252L, 1e280L, 1e308L};

/* digits * 10^exponent, perhaps with later digits dropped. */
typedef struct {
  uint64_t digits;
  int      exponent;
} Decimal;

/* The analysis below needs the x87's format or quadruple precision. */
static inline bool CanScale(int exponent)
{
  return (LDBL_MANT_DIG == 64 || LDBL_MANT_DIG == 113) && abs(exponent) < FINE_POWERS * COARSE_POWERS;
}

static inline long double Scale(long double x, int exponent)
{
  const long double power = fine[abs(exponent) % FINE_POWERS] * coarse[abs(exponent) / FINE_POWERS];

  return exponent < 0 ? x / power : x * power;
}

/* Finds the nearest double, or returns false. Dropping digits past the 19th errs by less than 1e-18, and each of four roundings by
   less than 6e-20. If both ends of that range round alike, so does the true value. */
static inline bool Round(Decimal decimal, double *value)
{
  const long double doubt = 1.5e-18L;
  long double       wide;

  if (!CanScale(decimal.exponent)) return false;
  wide   = Scale((long double)decimal.digits, decimal.exponent);
  *value = (double)(wide - doubt * wide);
  return *value == (double)(wide + doubt * wide);
}

static locale_t EnterCLocale(void)
{
  return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void LeaveCLocale(locale_t previous)
{
  const locale_t current = uselocale(previous);

  if (current != previous) freelocale(current);
}

static char *ParseWithLibrary(const char text[], double *value)
{
  const locale_t previous = EnterCLocale();
  char          *end;

  *value = strtod(text, &end);
  LeaveCLocale(previous);
  return end == text ? NULL : end;
}

/* Appends as many digits as fit, and counts the rest in the exponent. */
static inline char *ScanDigits(char *text, Decimal *decimal)
{
  const uint64_t full = 1000000000000000000; /* the least with 19 digits */

  for (; GraftIsDigit(*text) && decimal->digits < full; text++) decimal->digits = 10 * decimal->digits + (uint64_t)(*text - '0');
  for (; GraftIsDigit(*text); text++) decimal->exponent++;
  return text;
}

static inline char *ScanExponent(char *text, int *exponent)
{
  const int cap       = 10000000; /* more than a line's digits can make up for */
  int       magnitude = 0;
  char     *next;

  if (*text != 'e' && *text != 'E' && *text != 'd' && *text != 'D') return text;
  next = text + 1 + (text[1] == '-' || text[1] == '+');
  if (!GraftIsDigit(*next)) return text;
  for (; GraftIsDigit(*next); next++) {
    if (magnitude < cap) magnitude = 10 * magnitude + (*next - '0');
  }
  *exponent += text[1] == '-' ? -magnitude : magnitude;
  *text = 'e';
  return next;
}

char *GraftParseReal(char text[], double *value)
{
  char   *start   = text + (*text == '-' || *text == '+'), *end;
  Decimal decimal = {0};
  double  size;

  if (!GraftIsDigit(start[*start == '.'])) return *start > '9' ? ParseWithLibrary(text, value) : NULL; /* inf and nan */
  end = ScanDigits(start, &decimal);
  if (*end == '.') {
    char *fraction = end + 1;

    end = ScanDigits(fraction, &decimal);
    decimal.exponent -= (int)(end - fraction);
  }
  end = ScanExponent(end, &decimal.exponent);
  if (!decimal.exponent && decimal.digits < (uint64_t)1 << DBL_MANT_DIG) size = (double)(int64_t)decimal.digits;
  else if (!Round(decimal, &size)) ParseWithLibrary(start, &size);
  *value = copysign(size, *text == '-' ? -1 : 1);
  return isinf(size) ? NULL : end;
}

char *GraftFormatCount(char text[], uint64_t count)
{
  char  digits[GRAFT_NUMBER_LENGTH];
  char *end = digits + sizeof(digits), *first = end;

  do {
    *--first = (char)('0' + count % 10);
    count /= 10;
  } while (count);
  memcpy(text, first, (size_t)(end - first));
  return text + (end - first);
}

/* As 12.5 or 1.25e-3. The digits must not be zero. */
static char *FormatDecimal(char text[], Decimal decimal)
{
  char *end;
  int   length, point, exponent = decimal.exponent;

  for (; decimal.digits % 10 == 0; decimal.digits /= 10) exponent++;
  end    = GraftFormatCount(text + 1, decimal.digits);
  length = (int)(end - text) - 1;
  point  = length + exponent > 0 && exponent < 0 ? length + exponent : 1;
  for (int k = 0; k < point; k++) text[k] = text[k + 1];
  text[point] = '.';
  if (point == length) end--;
  exponent += length - point;
  if (!exponent) return end;
  *end++ = 'e';
  if (exponent < 0) *end++ = '-';
  return GraftFormatCount(end, (uint64_t)abs(exponent));
}

static char *FormatWithLibrary(char text[], double value)
{
  const locale_t previous = EnterCLocale();
  const int      length   = snprintf(text, GRAFT_NUMBER_LENGTH - 1, "%.*g", DBL_DECIMAL_DIG, value);

  LeaveCLocale(previous);
  return text + length;
}

char *GraftFormatReal(char text[], double value)
{
  const double size = fabs(value);
  int          leading;

  if (signbit(value)) *text++ = '-';
  if (!isfinite(size)) return FormatWithLibrary(text, size);
  if (size < 0x1p53 && size == (double)(int64_t)size) return GraftFormatCount(text, (uint64_t)size);

  /* Try the digits that a short decimal would have had, then as many as any double needs. */
  leading = (int)floor(log10(size));
  for (int length = DBL_DIG; length <= DBL_DECIMAL_DIG; length += DBL_DECIMAL_DIG - DBL_DIG) {
    Decimal decimal = {.exponent = leading + 1 - length};
    double  back;

    if (!CanScale(decimal.exponent)) break;
    decimal.digits = (uint64_t)llrintl(Scale(size, -decimal.exponent));
    if (Round(decimal, &back) && back == size) return FormatDecimal(text, decimal);
  }
  return FormatWithLibrary(text, size);
}

char *GraftFormatReals(char text[], int64_t count, const double values[], char separator)
{
  for (int64_t k = 0; k < count; k++) {
    if (k) *text++ = separator;
    text = GraftFormatReal(text, values[k]);
  }
  *text = '\0';
  return text;
}
