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

typedef struct Command Command;
struct Command {
  const char *name, *synopsis, *summary, *help; /* a name is all the words after graft */
  int         operands;
  const char *operandKind; /* such as "a matrix" */
  /* One of these: work on all ranks with PETSc running, be given the arguments before anything has started, or be a group of commands. */
  PetscErrorCode (*work)(const char *const operands[]);
  Status (*takeOver)(int count, char *arguments[]);
  const Command *const *members; /* ends with NULL */
};

extern const Command infoCommand, runCommand, solveCommand, multiplyCommand, gaugeCommand;
extern const Command gaugeInfoCommand, gaugeConvertCommand, gaugeFlowCommand, gaugeGenerateCommand, gaugePionCommand;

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
void           ParseArguments(const Command *, int first, int count, char *words[], Arguments *);
PetscErrorCode GetPathOption(const char name[], char path[PETSC_MAX_PATH_LEN]);
PetscErrorCode GetRealOption(const char name[], bool isRequired, PetscReal *);
PetscErrorCode GetIntegerOption(const char name[], bool isRequired, PetscInt64 least, PetscInt64 most, PetscInt64 *);
PetscErrorCode WarnOfUnusedOptions(void);

/* outputs.c: all are collective. */
int            OfFirstRank(int value);
bool           IsStream(const char path[]);
PetscErrorCode CheckWritable(const char path[]);
PetscErrorCode CheckGaugeWritable(const char path[]);
PetscErrorCode CheckDistinct(const char firstRole[], const char first[], const char secondRole[], const char second[]);
PetscErrorCode GetOutputOption(char path[PETSC_MAX_PATH_LEN]);
PetscErrorCode GetGaugeOutputOption(char path[PETSC_MAX_PATH_LEN]);

/* lifecycle.c */
Status RunUnderPetsc(const Command *, Arguments *);

/* messages.c: lines on standard error. Only the first rank gives notes and shows progress. */
void Complain(const char format[], ...) PETSC_ATTRIBUTE_FORMAT(1, 2);
void Note(const char format[], ...) PETSC_ATTRIBUTE_FORMAT(1, 2);
bool ProgressIsShown(void);
void ShowProgress(const char format[], ...) PETSC_ATTRIBUTE_FORMAT(1, 2);
void ClearProgress(void);
bool IsFirstRank(void);

/* pace.c: progress as "DONE of TOTAL, H:MM:SS left, DETAIL", a few times a second at most */
typedef struct {
  PetscInt64 first, total;
  double     started, shown;
} Pace;

Pace StartPace(PetscInt64 done, PetscInt64 total);
void ShowPace(Pace *, PetscInt64 done, const char format[], ...) PETSC_ATTRIBUTE_FORMAT(3, 4);

/* report.c: the result on standard output, as a table or as one JSON object. It is printed only by ReportEnd(). */
bool ReportBegin(bool json);
void ReportText(const char key[], const char text[]);
void ReportInteger(const char key[], PetscInt64);
void ReportReal(const char key[], double);
void ReportMeasurement(const char key[], double);
void ReportMeasurements(const char key[], PetscInt count, const PetscReal values[]);
void ReportSeconds(const char key[], double);
void ReportBoolean(const char key[], bool);
void ReportList(const char key[], PetscInt count, const char *const texts[]);
bool ReportIsJson(void);
bool ReportIsEmpty(void);
void ReportFailure(const char message[]);
bool ReportEnd(bool print);

/* gauge.c */
#define GAUGE_HELP      "A gauge file is in HiRep, NERSC, ILDG, MILC or openQCD format, which is told by its contents.\n"
#define FORMATS         "hirep|nersc|ildg|milc|openqcd"
#define REPRESENTATIONS "fundamental|adjoint|symmetric|antisymmetric"
#define EXTENTS_OPTION  "  -extents X,Y,Z,T     for a file that records none\n"

typedef struct {
  GraftField       links; /* in double precision */
  GraftGaugeFormat format;
  PetscInt         colors, extents[GRAFT_DIRECTIONS];
  GraftPrecision   precision; /* of the file */
  unsigned         verified;
} GaugeFile;

PetscErrorCode GetExtentsOption(PetscInt extents[GRAFT_DIRECTIONS], PetscBool *given);
PetscErrorCode GetFormatOption(bool isRequired, GraftGaugeFormat *);
PetscErrorCode GetRepresentationOption(GraftRepresentation *);
PetscErrorCode LoadGaugeFile(const char path[], GaugeFile *);
PetscErrorCode ReportLinks(const GaugeFile *);

/* matrix.c */
#define MATRIX_HELP \
  "A matrix is a Matrix Market or PETSc binary file, perhaps gzipped, or a workload: poisson5:N, poisson7:N, poisson27:N,\n" \
  "shuffled27:N, block27:N or mesh:N on a grid of side N; uniform:N, rmat:N, circuit:N or leastsquares:N with 2^N rows.\n"

PetscErrorCode LoadMatrix(const char source[], MatType, GraftWorkloadValues, Mat *);
PetscErrorCode ReportDevice(Mat);
PetscErrorCode ReportNonzeros(Mat);
PetscErrorCode ReadClock(Mat, double *seconds);
