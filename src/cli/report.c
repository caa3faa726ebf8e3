/* Gathers the result in memory, so that a failure halfway leaves no part of it on standard output. */
#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <unistd.h>
#include "command.h"

enum { USUAL_DIGITS = 6, MEASURED_DIGITS = 12 }; /* measurements get compared with other codes' */

static struct {
  bool   json;
  FILE  *destination, *body;
  char  *text;
  size_t length;
} report;

/* For JSON, whatever else writes to standard output, such as -ksp_monitor, is diverted to standard error. */
bool ReportBegin(bool json)
{
  report.json        = json;
  report.destination = json ? fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w") : stdout;
  report.body        = open_memstream(&report.text, &report.length);
  return report.destination && report.body && (!json || dup2(STDERR_FILENO, STDOUT_FILENO) >= 0);
}

static void PETSC_ATTRIBUTE_FORMAT(1, 2) Append(const char format[], ...)
{
  va_list arguments;

  va_start(arguments, format);
  (void)vfprintf(report.body, format, arguments);
  va_end(arguments);
}

/* The length of the well-formed UTF-8 character that starts the text, or 0. */
static int CharacterLength(const unsigned char text[])
{
  static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
  int                   length  = 2;
  unsigned              code;

  if (text[0] < 0x80) return 1;
  if (text[0] < 0xc0 || text[0] >= 0xf8) return 0;
  length += (text[0] >= 0xe0) + (text[0] >= 0xf0);
  code = text[0] & (0x7fU >> length);
  for (int k = 1; k < length; k++) {
    if ((text[k] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[k] & 0x3f);
  }
  return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

static void AppendText(const char text[])
{
  if (!report.json) {
    Append("%s", text);
    return;
  }
  Append("\"");
  for (const unsigned char *c = (const unsigned char *)text; *c;) {
    const int length = CharacterLength(c);

    if (!length) Append("\\ufffd");
    else if (*c == '"' || *c == '\\') Append("\\%c", *c);
    else if (*c < ' ') Append("\\u%04x", *c);
    else Append("%.*s", length, (const char *)c);
    c += PetscMax(length, 1);
  }
  Append("\"");
}

static void AppendKey(const char key[])
{
  if (!ReportIsEmpty()) Append(report.json ? ", " : "\n");
  Append(report.json ? "\"%s\": " : "%-15s ", key);
}

void ReportText(const char key[], const char text[])
{
  AppendKey(key);
  AppendText(text);
}

void ReportInteger(const char key[], PetscInt64 value)
{
  AppendKey(key);
  Append("%" PetscInt64_FMT, value);
}

/* JSON has no NaN or infinity. */
static void AppendReal(double value, int digitsInTable)
{
  if (report.json && !isfinite(value)) Append("null");
  else Append("%.*g", report.json ? DBL_DECIMAL_DIG : digitsInTable, value);
}

void ReportReal(const char key[], double value)
{
  AppendKey(key);
  AppendReal(value, USUAL_DIGITS);
}

void ReportMeasurement(const char key[], double value)
{
  AppendKey(key);
  AppendReal(value, MEASURED_DIGITS);
}

void ReportMeasurements(const char key[], PetscInt count, const PetscReal values[])
{
  AppendKey(key);
  if (report.json) Append("[");
  for (PetscInt k = 0; k < count; k++) {
    if (k) Append(", ");
    AppendReal((double)values[k], MEASURED_DIGITS);
  }
  if (report.json) Append("]");
}

void ReportSeconds(const char key[], double seconds)
{
  AppendKey(key);
  Append("%.6f", seconds);
}

void ReportBoolean(const char key[], bool value)
{
  AppendKey(key);
  Append(value ? "true" : "false");
}

void ReportList(const char key[], PetscInt count, const char *const texts[])
{
  AppendKey(key);
  if (report.json) Append("[");
  for (PetscInt k = 0; k < count; k++) {
    if (k) Append(", ");
    AppendText(texts[k]);
  }
  if (report.json) Append("]");
}

bool ReportIsJson(void)
{
  return report.json;
}

bool ReportIsEmpty(void)
{
  return ftell(report.body) == 0;
}

/* Drops what has been gathered. A program that reads the JSON still gets an object. */
void ReportFailure(const char message[])
{
  (void)fseek(report.body, 0, SEEK_SET);
  if (report.json) ReportText("error", message);
}

/* Returns whether all was written. */
bool ReportEnd(bool print)
{
  bool written = !fclose(report.body);

  if (written && print && report.length) {
    written = fprintf(report.destination, report.json ? "{%.*s}\n" : "%.*s\n", (int)report.length, report.text) >= 0;
  }
  free(report.text);
  return !fflush(report.destination) && written;
}
