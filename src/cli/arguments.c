/* Separates a subcommand's operands from the options, which go to PETSc. */
#include <errno.h>
#include "command.h"

bool IsHelp(const char word[])
{
  return !strcmp(word, "-help") || !strcmp(word, "--help") || !strcmp(word, "-h");
}

/* As PETSc sees it: -1 and -inf are values. */
bool IsOption(const char word[])
{
  PetscBool valid = PETSC_FALSE;

  return !PetscOptionsValidKey(word, &valid) && valid;
}

/* PETSc has an option -history too, and would write its own log into the file. So it is given ours under another name. */
static char historyKey[] = "-graft_history";

static bool IsOwnHistory(const Command *command, const char word[])
{
  return !strcmp(word, "-history") && command->help && strstr(command->help, "  -history ");
}

/* A word after an option is its value, as in PETSc. The words for PETSc are gathered in place. */
void ParseArguments(const Command *command, int first, int count, char *words[], Arguments *arguments)
{
  const char *open     = NULL; /* an option that may take the next word as its value */
  const char *greedy   = NULL; /* the last option that took one */
  const char *surplus  = NULL; /* the first operand too many */
  int         operands = 0;

  *arguments = (Arguments){.count = 1, .words = words};
  for (int k = first; k < count; k++) {
    const bool option = IsOption(words[k]);
    char      *word   = words[k] + (option && words[k][1] == '-');

    if (IsHelp(word)) arguments->help = true;
    else if (!strcmp(word, "-json")) arguments->json = true;
    else if (option || open) {
      words[arguments->count++] = IsOwnHistory(command, word) ? historyKey : word;
      if (!option) greedy = open;
      open = option ? word : NULL;
      continue;
    } else if (operands < command->operands) arguments->operands[operands++] = word;
    else if (!surplus) surplus = word;
    open = NULL;
  }
  words[arguments->count] = NULL;

  if (surplus) (void)snprintf(arguments->fault, sizeof(arguments->fault), "unexpected argument '%s'", surplus);
  else if (operands < command->operands && greedy) {
    (void)snprintf(arguments->fault, sizeof(arguments->fault), "%s is missing (the word after %s is that option's value)",
                   command->operandKind, greedy);
  } else if (operands < command->operands)
    (void)snprintf(arguments->fault, sizeof(arguments->fault), "%s is missing", command->operandKind);
}

/* The path is empty if the option is not given. */
PetscErrorCode GetPathOption(const char name[], char path[PETSC_MAX_PATH_LEN])
{
  PetscBool given;

  PetscFunctionBegin;
  *path = '\0';
  PetscCall(PetscOptionsGetString(NULL, NULL, strcmp(name, "-history") == 0 ? historyKey : name, path, PETSC_MAX_PATH_LEN, &given));
  PetscCheck(!given || *path, PETSC_COMM_WORLD, ERROR_USAGE, "%s needs the name of a file", name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode GetOptionText(const char name[], bool isRequired, size_t size, char text[], PetscBool *given)
{
  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(NULL, NULL, name, text, size, given));
  PetscCheck(*given || !isRequired, PETSC_COMM_WORLD, ERROR_USAGE, "%s is missing", name);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The value stays as it is if the option is not given. */
PetscErrorCode GetRealOption(const char name[], bool isRequired, PetscReal *value)
{
  char      text[256] = "", *end;
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(GetOptionText(name, isRequired, sizeof(text), text, &given));
  if (!given) PetscFunctionReturn(PETSC_SUCCESS);
  *value = strtod(text, &end);
  PetscCheck(*text && !*end && isfinite(*value), PETSC_COMM_WORLD, ERROR_USAGE, "%s needs a number, not '%s'", name, text);
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Likewise. */
PetscErrorCode GetIntegerOption(const char name[], bool isRequired, PetscInt64 least, PetscInt64 most, PetscInt64 *value)
{
  char      text[256] = "", *end;
  PetscBool given;

  PetscFunctionBegin;
  PetscCall(GetOptionText(name, isRequired, sizeof(text), text, &given));
  if (!given) PetscFunctionReturn(PETSC_SUCCESS);
  errno  = 0;
  *value = strtoll(text, &end, 10);
  PetscCheck(*text && !*end && !errno && *value >= least && *value <= most, PETSC_COMM_WORLD, ERROR_USAGE,
             "%s needs a whole number from %" PetscInt64_FMT " to %" PetscInt64_FMT ", not '%s'", name, least, most, text);
  PetscFunctionReturn(PETSC_SUCCESS);
}

static bool IsReadAtExit(const char name[])
{
  static const char *const names[] = {"citations",   "get_total_flops", "graft_view",   "graft_view_json", "log_view",    "malloc_dump",
                                      "malloc_view", "memory_view",     "objects_dump", "options_left",    "options_view"};

  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(names); k++) {
    if (!strcmp(name, names[k])) return true;
  }
  return false;
}

PetscErrorCode WarnOfUnusedOptions(void)
{
  char   **names, **values;
  PetscInt count;

  PetscFunctionBegin;
  PetscCall(PetscOptionsLeftGet(NULL, &count, &names, &values));
  for (PetscInt k = 0; k < count; k++) {
    if (!IsReadAtExit(names[k])) Note("warning: the option -%s was not used", names[k]);
  }
  PetscCall(PetscOptionsLeftRestore(NULL, &count, &names, &values));
  PetscFunctionReturn(PETSC_SUCCESS);
}
