/* What a subcommand is, and what it may use. The command is a client of Graft's public interface alone. */
#pragma once

#include <graft.h>
#include <stdbool.h>

#if !defined(PETSC_SUCCESS) && PETSC_VERSION_LT(3, 19, 0)
  #define PETSC_SUCCESS 0
#endif

typedef enum { STATUS_DONE, STATUS_FAILED, STATUS_USAGE, STATUS_NOT_CONVERGED } Status;

/* An error raised with one of these codes gives the matching exit status. Any other gives STATUS_FAILED. */
#define ERROR_USAGE         PETSC_ERR_USER_INPUT
#define ERROR_NOT_CONVERGED PETSC_ERR_NOT_CONVERGED

enum { MAX_OPERANDS = 2 };

typedef struct {
  const char *name, *synopsis, *summary, *help;
  int         operands;
  /* One of these: work on all ranks with PETSc running, or be given the arguments before anything has started. */
  PetscErrorCode (*work)(const char *const operands[]);
  Status (*takeOver)(int count, char *arguments[]);
} Command;

extern const Command infoCommand, runCommand, solveCommand, multiplyCommand;

/* arguments.c */
typedef struct {
  const char *operands[MAX_OPERANDS];
  bool        json, help;
  char        fault[512]; /* what is wrong with them, or empty */
  int         count;      /* of the words for PETSc, which start with the program's name */
  char      **words;
} Arguments;

bool           IsHelp(const char word[]);
bool           IsOption(const char word[]);
void           ParseArguments(const Command *, int count, char *words[], Arguments *);
PetscErrorCode GetPathOption(const char name[], char path[PETSC_MAX_PATH_LEN]);
PetscErrorCode GetOutputOption(char path[PETSC_MAX_PATH_LEN]);
PetscErrorCode WarnOfUnusedOptions(void);

/* lifecycle.c */
Status RunUnderPetsc(const Command *, Arguments *);

/* messages.c: lines on standard error. Only the first rank gives notes and shows progress. */
void Complain(const char format[], ...) PETSC_ATTRIBUTE_FORMAT(1, 2);
void Note(const char format[], ...) PETSC_ATTRIBUTE_FORMAT(1, 2);
bool ProgressIsShown(void);
void ShowProgress(const char format[], ...) PETSC_ATTRIBUTE_FORMAT(1, 2);
void ClearProgress(void);
bool IsFirstRank(void);

/* report.c: the result on standard output, as a table or as one JSON object. It is printed only by ReportEnd(). */
bool ReportBegin(bool json);
void ReportText(const char key[], const char text[]);
void ReportInteger(const char key[], PetscInt64);
void ReportReal(const char key[], double);
void ReportSeconds(const char key[], double);
void ReportBoolean(const char key[], bool);
void ReportList(const char key[], PetscInt count, const char *const texts[]);
bool ReportIsEmpty(void);
void ReportFailure(const char message[]);
bool ReportEnd(bool print);

/* matrix.c */
#define MATRIX_HELP \
  "A matrix is a Matrix Market or PETSc binary file, perhaps gzipped, or a workload: poisson5:N, poisson7:N, poisson27:N,\n" \
  "shuffled27:N or block27:N on a grid of side N; uniform:N or rmat:N with 2^N rows.\n"

PetscErrorCode LoadMatrix(const char source[], MatType, GraftWorkloadValues, Mat *);
PetscErrorCode ReportDevice(Mat);
PetscErrorCode ReportNonzeros(Mat);
PetscErrorCode ReadClock(Mat, double *seconds);
