/* Errors, notes and progress, all on standard error. */
#include <sys/ioctl.h>
#include <unistd.h>
#include "command.h"

enum { LINE_LENGTH = 4096 };

static bool progressVisible;

bool IsFirstRank(void)
{
  int running = 0, rank = 0;

  (void)MPI_Initialized(&running);
  if (running) (void)MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

/* A file's name may hold newlines or a terminal's escape codes, and PETSc's messages may have several lines. */
static void PETSC_ATTRIBUTE_FORMAT(2, 0) FormatLine(char line[LINE_LENGTH], const char format[], va_list arguments)
{
  (void)vsnprintf(line, LINE_LENGTH, format, arguments);
  for (char *c = line; *c; c++) {
    if ((unsigned char)*c < ' ' || *c == '\x7f') *c = ' ';
  }
}

static void PETSC_ATTRIBUTE_FORMAT(1, 0) PrintLine(const char format[], va_list arguments)
{
  char line[LINE_LENGTH];

  FormatLine(line, format, arguments);
  ClearProgress();
  (void)fprintf(stderr, "graft: %s\n", line);
}

void Complain(const char format[], ...)
{
  va_list arguments;

  va_start(arguments, format);
  PrintLine(format, arguments);
  va_end(arguments);
}

void Note(const char format[], ...)
{
  va_list arguments;

  va_start(arguments, format);
  if (IsFirstRank()) PrintLine(format, arguments);
  va_end(arguments);
}

bool ProgressIsShown(void)
{
  const char *terminal = getenv("TERM");

  return IsFirstRank() && isatty(STDERR_FILENO) && !(terminal && !strcmp(terminal, "dumb"));
}

/* Replaces the line of progress. It is cut to the terminal's width, since a line that wraps cannot be erased. */
void ShowProgress(const char format[], ...)
{
  char           line[LINE_LENGTH];
  struct winsize window;
  va_list        arguments;

  if (!ProgressIsShown()) return;
  va_start(arguments, format);
  FormatLine(line, format, arguments);
  va_end(arguments);
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) || !window.ws_col) window.ws_col = 80;
  (void)fprintf(stderr, "\033[K%.*s\r", window.ws_col - 1, line);
  progressVisible = true;
}

void ClearProgress(void)
{
  if (progressVisible) (void)fputs("\033[K", stderr);
  progressVisible = false;
}
