/* The graft command: picks a subcommand, and answers requests for help and wrong usage. */
#include "command.h"

static const Command *const commands[] = {
    &infoCommand,
    &runCommand,
    &solveCommand,
    &multiplyCommand,
};

static const Command *FindCommand(const char name[])
{
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(commands); k++) {
    if (!strcmp(name, commands[k]->name)) return commands[k];
  }
  return NULL;
}

static void PrintHelp(const Command *command)
{
  if (command) {
    printf("Usage: graft %s %s\n\n%s.\n\n%s", command->name, command->synopsis, command->summary, command->help);
    if (!command->work) return;
    printf("  -graft_device NAME   auto, cpu, cuda or hip; auto takes a GPU if there is one\n"
           "  -graft_view          at exit, say what ran on the device and what did not\n"
           "  -json                print one JSON object, and nothing else, on standard output\n");
  } else {
    printf("Usage: graft COMMAND [ARGUMENTS]\n\nGPU vectors and matrices for the PETSc that you already have.\n\n");
    for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(commands); k++) printf("  %-10s %s\n", commands[k]->name, commands[k]->summary);
    printf("\n'graft COMMAND -help' says more.\n");
  }
  printf("\nPETSc's options are accepted too. Exit status: 0 done, 1 bad input or failure, 2 wrong usage, 3 not converged.\n");
}

/* PETSc stays out of this: it could take a misplaced matrix for the value of -log_view, and overwrite it. */
static Status Explain(const Command *command, const Arguments *arguments)
{
  if (!IsFirstRank()) return arguments->help ? STATUS_DONE : STATUS_USAGE;
  if (arguments->help) {
    PrintHelp(command);
    return STATUS_DONE;
  }
  if (command) Complain("%s; usage: graft %s %s", arguments->fault, command->name, command->synopsis);
  else Complain("%s; 'graft -help' lists the commands", arguments->fault);
  if (ReportBegin(arguments->json)) {
    ReportFailure(arguments->fault);
    (void)ReportEnd(true);
  }
  return STATUS_USAGE;
}

int main(int argc, char *argv[])
{
  const char    *name      = argc > 1 ? argv[1] : "";
  const Command *command   = FindCommand(strcmp(name, "--version") != 0 && strcmp(name, "-version") != 0 ? name : "info");
  Arguments      arguments = {.help = IsHelp(name) || !strcmp(name, "help")};
  Status         status;
  int            threading;

  if (command && command->takeOver) {
    if (argc < 3 || !IsHelp(argv[2])) return (int)command->takeOver(argc - 2, argv + 2);
    PrintHelp(command);
    return STATUS_DONE;
  }
  if (command) ParseArguments(command, argc, argv, &arguments);
  else if (arguments.help) command = argc > 2 ? FindCommand(argv[2]) : NULL;
  else (void)snprintf(arguments.fault, sizeof(arguments.fault), argc > 1 ? "unknown command '%s'" : "no command given%s", name);

  if (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS) {
    Complain("cannot start MPI");
    return STATUS_FAILED;
  }
  status = arguments.help || *arguments.fault ? Explain(command, &arguments) : RunUnderPetsc(command, &arguments);
  (void)MPI_Finalize();
  return (int)status;
}
