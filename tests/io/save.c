/* Saved matrices read back as the same bits, and a file is whole or left as it was. */
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include "support.h"

static const char workload[] = "rmat:14"; /* it has empty rows, and each rank's text fills several buffers */

static PetscErrorCode ExpectFileHolds(const char path[], Mat A)
{
  Mat loaded;

  PetscFunctionBegin;
  PetscCall(Load(path, NULL, &loaded));
  PetscCall(ExpectSameBits(loaded, A, path));
  PetscCall(MatDestroy(&loaded));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestRoundTrip(MatType type, const char path[])
{
  Mat A;

  PetscFunctionBegin;
  PetscCall(Load(workload, type, &A));
#if defined(PETSC_USE_COMPLEX)
  PetscCall(MatScale(A, 0.3 + 0.7 * PETSC_i));
#endif
  PetscCall(GraftMatSave(A, path));
  PetscCall(ExpectFileHolds(path, A));
  PetscCall(MatDestroy(&A));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only the checksum and length at the end are lost: all the text is still there. */
static PetscErrorCode TestCutGzip(const char path[])
{
  struct stat status;

  PetscFunctionBegin;
  if (IsFirstRank()) Expect(!stat(path, &status) && !truncate(path, status.st_size - 4), "Cannot cut %s", path);
  PetscCall(ExpectRefusal(path, "the gzip data is cut short"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* A limit on the size of files stands in for a full disk. */
static PetscErrorCode TestFailedWrite(Mat small, Mat large)
{
  struct rlimit usual, tight;
  glob_t        found;

  PetscFunctionBegin;
  PetscCall(GraftMatSave(small, "kept.mtx"));
  Expect(!getrlimit(RLIMIT_FSIZE, &usual) && signal(SIGXFSZ, SIG_IGN) != SIG_ERR, "Cannot get the limit");
  tight = (struct rlimit){.rlim_cur = 100000, .rlim_max = usual.rlim_max};
  Expect(!setrlimit(RLIMIT_FSIZE, &tight), "Cannot set the limit");
  ExpectFailure(GraftMatSave(large, "kept.mtx"), "kept.mtx: cannot write: File too large");
  Expect(!setrlimit(RLIMIT_FSIZE, &usual), "Cannot restore the limit");
  PetscCall(ExpectFileHolds("kept.mtx", small));
  Expect(!glob("kept.mtx*", 0, NULL, &found) && found.gl_pathc == 1, "A temporary file was left behind");
  globfree(&found);
  ExpectFailure(GraftMatSave(small, "absent/a.mtx"), "absent/a.mtx: cannot write");
  ExpectFailure(GraftMatSave(small, "."), "cannot write");
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestReplacement(Mat A)
{
  const mode_t mode = 0640;
  struct stat  status;

  PetscFunctionBegin;
  PetscCall(WriteText("target.mtx", "old"));
  if (IsFirstRank()) Expect(!chmod("target.mtx", mode) && !symlink("target.mtx", "link.mtx"), "Cannot make a link");
  PetscCall(GraftMatSave(A, "link.mtx"));
  PetscCall(ExpectFileHolds("target.mtx", A));
  Expect(!stat("target.mtx", &status) && (status.st_mode & ACCESSPERMS) == mode, "The permissions changed");
  PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode TestSave(void)
{
  Mat small, large;

  PetscFunctionBegin;
  PetscCall(TestRoundTrip(MATAIJ, "a.mtx"));
  PetscCall(TestRoundTrip(MATAIJGRAFT, "a.mtx"));
  PetscCall(TestRoundTrip(MATGRAFT, "a.mtx.gz"));
  PetscCall(TestCutGzip("a.mtx.gz"));
  PetscCall(Load("poisson5:1", NULL, &small));
  PetscCall(Load(workload, NULL, &large));
  PetscCall(TestFailedWrite(small, large));
  PetscCall(TestReplacement(small));
  PetscCall(MatDestroy(&small));
  PetscCall(MatDestroy(&large));
  PetscFunctionReturn(PETSC_SUCCESS);
}
