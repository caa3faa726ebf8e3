/* The conformance suite: inputs and checks for vectors and matrices. runner.h says how a case works. */
#pragma once

#include "runner.h"

/* vectors.c: seeded inputs, which are the same on any number of ranks */
typedef enum { KIND_OURS, KIND_STOCK, KIND_CPU, KIND_OTHER_DEVICE, KIND_COUNT } Kind;

extern const char *const kind_names[KIND_COUNT];
extern const PetscInt    edge_lengths[7];

PetscInt        LocalSize(PetscInt global);
GraftDeviceType DeviceOfKind(Kind);
bool            TypeNamesMayMix(void);
PetscErrorCode  CreateEmptyVecOn(MPI_Comm, Kind, PetscInt local, Vec *);
PetscErrorCode  CreateEmptyVec(Kind, PetscInt local, Vec *);
PetscErrorCode  CreateVec(PetscInt global, PetscInt seed, Vec *);
PetscErrorCode  CreateGhostedVec(PetscInt global, Vec *);
PetscErrorCode  FillOnDevice(Vec, PetscInt seed);
PetscErrorCode  MoveToDevice(Vec);
PetscErrorCode  ReadOnHost(Vec);
PetscErrorCode  SetEntry(Vec, PetscInt global_index, PetscScalar);
PetscErrorCode  ExpectDeviceAt(Place, Vec, GraftDeviceType);
PetscErrorCode  ExpectSameBitsAt(Place, Vec, Vec);

#define ExpectDevice(x, device) PetscCall(ExpectDeviceAt(HERE("the device of " #x), x, device))
#define ExpectSameBits(x, y)    PetscCall(ExpectSameBitsAt(HERE(#x " and " #y), x, y))

/* matrices.c: a seeded pattern. Fields left at zero have no effect. */
typedef struct {
  const char *name;
  PetscInt    rows, columns;
  PetscInt    length, extra;           /* a row has `length` entries, and up to `extra` more */
  PetscInt    band;                    /* within this many columns around the diagonal */
  PetscInt    long_every, long_length; /* every so many rows, one of another length */
  PetscInt    empty_every;
  bool        diagonal; /* rows that have entries have the diagonal one */
  PetscInt    seed;
} Shape;

/* Gives the length of a row, and its entries unless `columns` is NULL. */
typedef PetscInt RowMaker(const void *context, PetscInt row, PetscInt columns[], PetscScalar values[]);

PetscInt       ShapeRow(const Shape *, PetscInt row, PetscInt columns[], PetscScalar values[]);
RowMaker       RowOfShape;
PetscErrorCode CreateEmptyMat(MatType, PetscInt rows, PetscInt columns, Mat *);
PetscErrorCode InsertShape(Mat, const Shape *, PetscScalar factor, InsertMode);
PetscErrorCode CreateMatOfType(MatType, const Shape *, Mat *);
PetscErrorCode CreateMat(const Shape *, Mat *);
PetscErrorCode SetRows(Mat, RowMaker *, const void *context, bool with_values);
PetscErrorCode CreateMatFromRows(PetscInt rows, PetscInt columns, RowMaker *, const void *context, Mat *);
PetscErrorCode InsertGrid(Mat, PetscInt side, PetscReal drift);
PetscErrorCode CreateGridMat(PetscInt side, PetscReal drift, Mat *);
PetscErrorCode ApplyRepeatedly(Mat);
PetscErrorCode CreateUsedMat(const Shape *, Mat *); /* already applied repeatedly */
PetscErrorCode ExpectMatDeviceAt(Place, Mat, GraftDeviceType);

#define ExpectMatDevice(A, device) PetscCall(ExpectMatDeviceAt(HERE("the device of " #A), A, device))

/* records.c */
PetscErrorCode RecordMatAt(Place, Mat, bool with_zeros);
/* Row, column and value for each local entry, in a list that the caller frees. */
PetscErrorCode ListEntries(Mat, bool with_zeros, PetscInt *count, PetscScalar *list[]);

#define RecordMat(A)              PetscCall(RecordMatAt(HERE(#A), A, true)) /* its entries, and products with vectors */
#define RecordMatIgnoringZeros(A) PetscCall(RecordMatAt(HERE(#A), A, false))

/* dense.c: seeded dense matrices, stock in the first run, whose columns are `gap` entries further apart than they need be */
PetscErrorCode CreateDense(PetscInt rows, PetscInt columns, PetscInt gap, PetscInt seed, Mat *);
PetscErrorCode OutdateHostCopy(Mat);
PetscErrorCode FillDenseWithNan(Mat);
PetscErrorCode RecordDenseAt(Place, Mat, PetscReal tolerance);
PetscErrorCode ExpectSameDenseBitsAt(Place, Mat, Mat);

#define RecordDense(A)            PetscCall(RecordDenseAt(HERE(#A), A, ROUNDING))
#define ExpectSameDenseBits(A, B) PetscCall(ExpectSameDenseBitsAt(HERE(#A " and " #B), A, B))

/* scatters.c: vectors whose values are in a given place, and the bytes that a scatter between them moves */
typedef enum { ON_DEVICE, ON_HOST, ON_BOTH, READ_BY_HOST, UNIFORM, WHEREABOUTS_COUNT } Whereabouts;

extern const char *const whereabouts_names[WHEREABOUTS_COUNT];

PetscErrorCode FillAt(Vec, Whereabouts, PetscInt seed);
void           ExpectMovedAt(Place, PetscInt to_host, PetscInt to_device);

/* Since StartCounting() there was no fallback, and exactly so many scalars moved. Stock code scatters on the cpu device. */
#define ExpectMoved(to_host, to_device) ExpectMovedAt(HERE("the bytes moved"), to_host, to_device)

/* solver.c */
PetscErrorCode CreateSolver(Mat, const char options[], PetscInt iterations, KSP *);
PetscErrorCode DestroySolver(KSP *);

/* temporary.c: an empty file with one name on all ranks, which the caller removes */

PetscErrorCode MakeTemporaryFile(char path[PETSC_MAX_PATH_LEN]);
PetscErrorCode OpenFile(const char path[], PetscViewerType, PetscFileMode, PetscViewer *);
