/* The C library is the reference, but too slow for large files. Numbers of up to 19 digits and of moderate size take a short cut. */
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "io/number.h"

/* With a significand of 64 bits, these many digits and these powers of ten are exact. */
enum { EXACT_DIGITS = 19, EXACT_POWER = 27, LONG_ENOUGH = LDBL_MANT_DIG == 64 || LDBL_MANT_DIG == 113 };

static const long double powers[EXACT_POWER + 1] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,  1e7L,  1e8L,  1e9L,
                                                    1e10L, 1e11L, 1e12L, 1e13L, 1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L,
                                                    1e20L, 1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};

static inline long double Scale(long double x, int exponent)
{
  return exponent < 0 ? x / powers[-exponent] : x * powers[exponent];
}

/* Rounds digits * 10^exponent to a double, or returns false. Rounding twice can only err if the first lands midway between doubles. */
static inline bool Compose(uint64_t digits, int exponent, double *value)
{
  long double wide, reflected;

  if (!LONG_ENOUGH || abs(exponent) > EXACT_POWER) return false;
  wide      = Scale((long double)digits, exponent);
  *value    = (double)wide;
  reflected = wide + (wide - *value); /* from midway, this is the other double */
  return wide == *value || reflected != (double)reflected;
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

/* Appends digits to a number. Leading zeros are not counted. */
static inline char *ScanDigits(char *text, uint64_t *digits, long *count)
{
  uint64_t    number = *digits;
  const char *first;

  if (!*count) {
    while (*text == '0') text++;
  }
  for (first = text; GraftIsDigit(*text); text++) number = 10 * number + (uint64_t)(*text - '0');
  *digits = number;
  *count += text - first;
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
  char    *start    = text + (*text == '-' || *text == '+'), *end;
  uint64_t digits   = 0;
  long     count    = 0;
  int      exponent = 0;

  if (!GraftIsDigit(start[*start == '.'])) return *start > '9' ? ParseWithLibrary(text, value) : NULL; /* inf and nan */
  end = ScanDigits(start, &digits, &count);
  if (*end == '.') {
    char *fraction = end + 1;

    end      = ScanDigits(fraction, &digits, &count);
    exponent = (int)(fraction - end);
  }
  end = ScanExponent(end, &exponent);
  if (!exponent && count <= DBL_DIG) *value = (double)(int64_t)digits;
  else if (count > EXACT_DIGITS || !Compose(digits, exponent, value)) ParseWithLibrary(start, value);
  *value = copysign(*value, *text == '-' ? -1 : 1);
  return isinf(*value) ? NULL : end;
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

/* Writes digits * 10^exponent, much as %g would. */
static char *FormatDecimal(char text[], uint64_t digits, int exponent)
{
  char *end;
  int   length, point;

  for (; digits % 10 == 0; digits /= 10) exponent++;
  end    = GraftFormatCount(text + 1, digits);
  length = (int)(end - text) - 1;
  point  = length + exponent > 0 && exponent < 0 ? length + exponent : 1;
  memmove(text, text + 1, (size_t)point);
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
  for (int length = DBL_DIG; length <= DBL_DECIMAL_DIG; length++) {
    const int exponent = leading + 1 - length;
    uint64_t  digits;
    double    back;

    if (abs(exponent) > EXACT_POWER) break;
    digits = (uint64_t)llrintl(Scale(size, -exponent));
    if (Compose(digits, exponent, &back) && back == size) return FormatDecimal(text, digits, exponent);
  }
  return FormatWithLibrary(text, size);
}
