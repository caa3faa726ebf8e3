/* Parses and prints the values in headers that are text. */
#include <time.h>
#include "sys/number.h"
#include "lattice/files/text.h"

static bool IsSpace(char c)
{
  return c == ' ' || (c >= '\t' && c <= '\r');
}

void GraftValueAppend(GraftHeaderValue *value, const char text[], size_t length)
{
  static const char ellipsis[] = "...";
  const size_t      room       = sizeof(value->text) - sizeof(ellipsis);
  size_t            used       = strlen(value->text);

  for (size_t k = 0; k < length && used <= room; k++) {
    if (IsSpace(text[k])) {
      if (used > 0 && used < room) value->text[used++] = ' ';
    } else if (used < room) value->text[used++] = GraftPrintable(text[k]);
    else used = (size_t)(stpcpy(value->text + used, ellipsis) - value->text);
  }
  value->text[used] = '\0';
}

void GraftValueTrim(GraftHeaderValue *value)
{
  for (size_t used = strlen(value->text); used > 0 && value->text[used - 1] == ' ';) value->text[--used] = '\0';
}

PetscErrorCode GraftValueCheck(const GraftGaugeSource *source, const GraftHeaderValue *value, bool is_valid)
{
  PetscFunctionBegin;
  GraftCheckFile(*value->text, source->path, "is corrupt: its header lacks %s", value->name);
  GraftCheckFile(is_valid, source->path, "is corrupt or not supported: its header gives %s as '%s'", value->name, value->text);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetWhole(const GraftGaugeSource *source, const GraftHeaderValue *value, int base, long long most, long long *number)
{
  char *end;

  PetscFunctionBegin;
  *number = strtoll(value->text, &end, base);
  PetscCall(GraftValueCheck(source, value, !*end && *number >= 0 && *number <= most));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftValueGetInteger(const GraftGaugeSource *source, const GraftHeaderValue *value, int *integer)
{
  long long number;

  PetscFunctionBegin;
  PetscCall(GetWhole(source, value, 10, INT_MAX, &number));
  *integer = (int)number;
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode GraftValueGetChecksum(const GraftGaugeSource *source, const GraftHeaderValue *value, uint32_t *checksum)
{
  long long number;

  PetscFunctionBegin;
  PetscCall(GetWhole(source, value, 16, UINT32_MAX, &number));
  *checksum = (uint32_t)number;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Writers drop trailing zeros, so 0.5 is taken to mean 0.5000 and not anything near it. */
static double LastDigit(const char text[])
{
  const double coarsest = 1e-4, finest = 1e-17;
  const char  *point = strchr(text, '.'), *exponent = strpbrk(text, "eEdD");
  const double decimals = point ? (double)strspn(point + 1, "0123456789") : 0;
  const double worth    = pow(10, (exponent ? (double)strtol(exponent + 1, NULL, 10) : 0) - decimals);

  return PetscClipInterval(worth, finest, coarsest);
}

bool GraftParseRecorded(const GraftHeaderValue *value, GraftRecorded *recorded)
{
  GraftHeaderValue copy = *value;
  const char      *end  = GraftParseReal(copy.text, &recorded->value);

  recorded->is_present = *value->text && end && !*end;
  recorded->last_digit = LastDigit(value->text);
  return recorded->is_present;
}

const char *GraftParseColors(const char text[], const char prefix[], int *colors)
{
  const size_t length = strlen(prefix);
  char        *end;
  long         number;

  if (strncasecmp(text, prefix, length) != 0 || !GraftIsDigit(text[length])) return NULL;
  number  = strtol(text + length, &end, 10);
  *colors = (int)PetscMin(number, INT_MAX);
  return end;
}

void GraftMarginPrint(GraftGaugeMargin *margin, const char format[], ...)
{
  char   *end = (char *)margin->bytes + margin->size;
  va_list arguments;

  va_start(arguments, format);
  (void)vsnprintf(end, sizeof(margin->bytes) - margin->size, format, arguments);
  va_end(arguments);
  margin->size += strlen(end);
}

void GraftMarginPrintReal(GraftGaugeMargin *margin, const char before[], double value, const char after[])
{
  char text[GRAFT_NUMBER_LENGTH + 1];

  *GraftFormatReal(text, value) = '\0';
  GraftMarginPrint(margin, "%s%s%s", before, text, after);
}

void GraftMarginPrintDate(GraftGaugeMargin *margin)
{
  const time_t now = time(NULL);
  struct tm    parts;
  char         text[32];

  GraftMarginPrint(margin, "%.24s UTC", asctime_r(gmtime_r(&now, &parts), text));
}
