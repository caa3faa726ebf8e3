/* The graft command: picks a subcommand, and answers requests for help and wrong usage. */
#include <signal.h>
#include "command.h"

static const Command *const commands[] = {&infoCommand, &runCommand, &solveCommand, &multiplyCommand, &gaugeCommand, NULL};

static const Command allCommands = {
    .name = "", .summary = "GPU vectors and matrices for the PETSc that you already have", .members = commands};

static const char *LastWord(const char name[])
{
  const char *space = strrchr(name, ' ');

  return space ? space + 1 : name;
}

/* Follows the words for as long as they name members of groups, and counts them. */
static const Command *FindCommand(const Command *group, char *const words[], int *used)
{
  for (const Command *const *member = group->members; *words && member && *member; member++) {
    if (strcmp(*words, LastWord((*member)->name)) != 0) continue;
    ++*used;
    return FindCommand(*member, words + 1, used);
  }
  return group;
}

static const char *SpaceAfter(const Command *group)
{
  return *group->name ? " " : "";
}

static void PrintUsage(const Command *command)
{
  if (!command->members) {
    printf("Usage: graft %s %s\n\n%s.\n\n%s", command->name, command->synopsis, command->summary, command->help);
    if (!command->work) return;
    printf("  -graft_device NAME   auto, cpu, cuda or hip; auto takes a GPU if there is one\n"
           "  -graft_view          at exit, say what ran on the device and what did not\n"
           "  -json                print one JSON object, and nothing else, on standard output\n");
  } else {
    printf("Usage: graft %s%sCOMMAND [ARGUMENTS]\n\n%s.\n\n", command->name, SpaceAfter(command), command->summary);
    for (const Command *const *member = command->members; *member; member++) {
      printf("  %-10s %s\n", LastWord((*member)->name), (*member)->summary);
    }
    printf("\n'graft %s%sCOMMAND -help' says more.\n", command->name, SpaceAfter(command));
  }
  printf("\nPETSc's options are accepted too. Exit status: 0 done, 1 bad input or failure, 2 wrong usage, 3 not converged.\n");
}

static Status PrintHelp(const Command *command)
{
  PrintUsage(command);
  if (!fflush(stdout) && !ferror(stdout)) return STATUS_DONE;
  Complain("cannot write to standard output");
  return STATUS_FAILED;
}

/* The words, which end with NULL, are those that follow the group's name. */
static void ParseForGroup(char *const words[], Arguments *arguments)
{
  (void)snprintf(arguments->fault, sizeof(arguments->fault), *words ? "unknown command '%s'" : "no command given", *words);
  arguments->help |= *words && IsHelp(*words);
  for (; *words; words++) arguments->json |= !strcmp(*words, "-json") || !strcmp(*words, "--json");
}

/* PETSc stays out of this: it could take a misplaced matrix for the value of -log_view, and overwrite it. */
static Status Explain(const Command *command, const Arguments *arguments)
{
  if (!IsFirstRank()) return arguments->help ? STATUS_DONE : STATUS_USAGE;
  if (arguments->help) return PrintHelp(command);
  if (!command->members) Complain("%s; usage: graft %s %s", arguments->fault, command->name, command->synopsis);
  else Complain("%s; 'graft %s%s-help' lists the commands", arguments->fault, command->name, SpaceAfter(command));
  if (ReportBegin(arguments->json)) {
    ReportFailure(arguments->fault);
    (void)ReportEnd(true);
  }
  return STATUS_USAGE;
}

int main(int argc, char *argv[])
{
  const char    *name        = argc > 1 ? argv[1] : "";
  const bool     asksVersion = !strcmp(name, "--version") || !strcmp(name, "-version");
  const bool     isPlainHelp = !strcmp(name, "help");
  Arguments      arguments   = {.help = IsHelp(name) || isPlainHelp};
  int            used        = 1 + (asksVersion || arguments.help); /* the words before the command's own */
  const Command *command     = asksVersion ? &infoCommand : FindCommand(&allCommands, argv + used, &used);
  int            threading;
  Status         status;

  /* Manual pages and completion are made from `graft help`, so it must be quick, and work where MPI cannot start. */
  if (isPlainHelp || (command->takeOver && argc > used && IsHelp(argv[used]))) return (int)PrintHelp(command);
  if (command->takeOver && !arguments.help) return (int)command->takeOver(argc - used, argv + used);
  if (command->members) ParseForGroup(argv + used, &arguments);
  else if (!arguments.help) ParseArguments(command, used, argc, argv, &arguments);

  (void)signal(SIGXFSZ, SIG_IGN); /* a limit on the size of files, MPI's included, then gives an error, as a full disk does */
  if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS) {
    Complain("cannot start MPI");
    return STATUS_FAILED;
  }
  status = arguments.help || *arguments.fault ? Explain(command, &arguments) : RunUnderPetsc(command, &arguments);
  (void)MPI_Finalize();
  return (int)status;
}
