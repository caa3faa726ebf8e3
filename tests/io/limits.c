/* Headers that promise more than their files hold, or than can be held. Each is refused within a second, in 1 GB of address space. */
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include "support.h"

#define BANNER  "%%MatrixMarket matrix "
#define GENERAL BANNER "coordinate real general\n"
#define NERSC   "BEGIN_HEADER\nDIMENSION_1 = 256\nDIMENSION_2 = 256\nDIMENSION_3 = 256\n"

enum { BILLION = 1000000000, MILC_MAGIC = 20103, LIME_MAGIC = 0x456789ab };

static struct {
  char   bytes[1 << 21];
  size_t length;
} file;
static double slowest;
static int    refused;

static void PutText(const char text[])
{
  file.length = (size_t)(stpcpy(file.bytes + file.length, text) - file.bytes);
}

static void PutRun(char byte, size_t count)
{
  memset(file.bytes + file.length, byte, count);
  file.length += count;
}

/* Big-endian. */
static void PutWord(int64_t word, int size)
{
  while (size--) file.bytes[file.length++] = (char)((uint64_t)word >> 8 * size);
}

static void PutLimeHeader(const char type[], int64_t size)
{
  PutWord(LIME_MAGIC, 4);
  PutWord(1 << 16, 4);
  PutWord(size, 8);
  PutText(type);
  PutRun(0, 128 - strlen(type));
}

static PetscErrorCode ExpectQuickRefusal(const char path[], PetscBool isGauge, const char cause[])
{
  const clock_t start = clock();
  GraftField    links;
  double        seconds;

  PetscFunctionBegin;
  if (isGauge) ExpectFailure(GraftGaugeLoad(PETSC_COMM_WORLD, path, NULL, GRAFT_DOUBLE, &links), cause);
  else PetscCall(ExpectRefusal(path, cause));
  seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
  /* The other ranks spin while they wait. */
  Expect(seconds < 1 || !IsFirstRank(), "It took %.1f s to say: %s", seconds, cause);
  slowest = PetscMax(slowest, seconds);
  refused++;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Tries the file as it is and gzipped, and empties it. */
static PetscErrorCode Offer(PetscBool isGauge, const char cause[])
{
  PetscFunctionBegin;
  PetscCall(WriteBytes("lie", file.bytes, file.length));
  PetscCall(ExpectQuickRefusal("lie", isGauge, cause));
  PetscCall(WriteGzipped("lie.gz", file.bytes, file.length));
  PetscCall(ExpectQuickRefusal("lie.gz", isGauge, isGauge ? "is gzipped" : cause));
  file.length = 0;
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestMarketLies(void)
{
  static const struct {
    const char *text, *cause;
  } lies[] = {
    {GENERAL "3 3 2000000000\n1 1 1\n", "ends after 1 of the 2000000000 entries"},
    {GENERAL "2000000000 2000000000 999999999999999999\n1 1 1\n", "ends after 1 of the 999999999999999999 entries"},
    {GENERAL "3 3 9999999999999999999\n", "is too large for the number of entries"},
    {BANNER "array real symmetric\n1000000000 1000000000\n1\n", "ends after 1 of the 500000000500000000 entries"},
    {BANNER "array real general\n4000000000 4000000000\n1\n", "the array is too large"},
#if !defined(PETSC_USE_64BIT_INDICES)
    {GENERAL "2147483647 1 0\n", "too large for this PETSc's 32-bit indices"},
#endif
  };

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lies); k++) {
    PutText(lies[k].text);
    PetscCall(Offer(PETSC_FALSE, lies[k].cause));
  }
  PutText(GENERAL);
  PutRun('%', 1 << 20);
  PutText("\n1 1 0\n");
  PetscCall(Offer(PETSC_FALSE, "line 2: longer than 1048576 bytes"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestBinaryLies(void)
{
  static const struct {
    int         indexSize;
    int64_t     header[4];
    const char *cause;
  } lies[] = {
      {4, {MAT_FILE_CLASSID, 2000000000, 3, 0}, "does not fit 0 real or complex entries"},
      {4, {MAT_FILE_CLASSID, 3, 3, 2000000000}, "does not fit 2000000000 real or complex entries"},
      {4, {MAT_FILE_CLASSID, BILLION, 1000, -1}, "does not fit 1000000000000 real or complex entries"},
      {4, {VEC_FILE_CLASSID, 2000000000}, "does not fit 2000000000 real or complex entries"},
      {8, {MAT_FILE_CLASSID, (INT64_C(1) << 56) - 1, 3, (INT64_C(1) << 56) - 1}, "does not fit 72057594037927935 real"},
      {8, {MAT_FILE_CLASSID, 3, 3, INT64_MAX}, "impossibly large"},
      {8, {MAT_FILE_CLASSID, INT64_C(1) << 32, INT64_C(1) << 32, -1}, "impossibly large"},
  };

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lies); k++) {
    for (int word = 0; word < 4; word++) PutWord(lies[k].header[word], lies[k].indexSize);
    PetscCall(Offer(PETSC_FALSE, lies[k].cause));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* These files are valid. The last has too many rows only for the ranks together. */
static PetscErrorCode TestEmptyRows(void)
{
  const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), rows = 1.2 * memory / (6 * sizeof(PetscInt));
  char         sizes[64];

  PetscFunctionBegin;
  PutText(GENERAL "2000000000 2000000000 1\n1 1 1\n");
  PetscCall(Offer(PETSC_FALSE, "with its 2000000000 rows, needs"));
  PutText(BANNER "array real general\n100000000 0\n");
  PetscCall(Offer(PETSC_FALSE, memory > 5e9 ? "the process is limited to 1.0 GB" : "needs"));
  PutWord(MAT_FILE_CLASSID, 4);
  PutWord(100000000, 4);
  PutWord(0, 4);
  PutWord(-1, 4);
  PetscCall(Offer(PETSC_FALSE, "with its 100000000 rows, needs"));
  if (rows >= (double)PETSC_MAX_INT) PetscFunctionReturn(PETSC_SUCCESS);
  (void)snprintf(sizes, sizeof(sizes), "%.0f 1 0\n", rows);
  PutText(GENERAL);
  PutText(sizes);
  PetscCall(Offer(PETSC_FALSE, "of memory on one machine"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestBinaryGaugeLies(void)
{
  enum { WORDS = 24, LITTLE_256 = 1 << 16 };
  static const struct {
    int32_t     header[WORDS];
    const char *cause;
  } lies[] = {
      {{3, 256, 256, 256, 256}, "its HiRep header promises SU(3) on 256x256x256x256"},
      {{16, 4096, 4096, 4096, 4096}, "in 4611686018427387932 bytes, but its size is 96"},
      {{16, 4096, 4096, 4096, 4097}, "impossible extents"},
      {{17, 1, 1, 1, 1}, "gives 17 colours"},
      {{LITTLE_256, LITTLE_256, LITTLE_256, LITTLE_256}, "its openQCD header promises SU(3) on 256x256x256x256"},
      {{MILC_MAGIC, 256, 256, 256, 256}, "its MILC header promises SU(3) on 256x256x256x256"},
      {{MILC_MAGIC, 256, 256, 256, 256, [21] = 1}, "in 1254130450528 bytes"}, /* with a list of sites */
      {{MILC_MAGIC, INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX}, "impossible extents"},
  };

  PetscFunctionBegin;
  for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(lies); k++) {
    for (int word = 0; word < WORDS; word++) PutWord(lies[k].header[word], 4);
    PetscCall(Offer(PETSC_TRUE, lies[k].cause));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestNerscLies(void)
{
  PetscFunctionBegin;
  PutText(NERSC "DIMENSION_4 = 256\nDATATYPE = 4D_SU3_GAUGE\nEND_HEADER\n");
  PetscCall(Offer(PETSC_TRUE, "its NERSC header promises SU(3) on 256x256x256x256"));
  PutText(NERSC "DIMENSION_4 = 256\nDATATYPE = 4D_SU99999999999_GAUGE\nEND_HEADER\n");
  PetscCall(Offer(PETSC_TRUE, "but 1 to 16 are supported"));
  PutText(NERSC "DIMENSION_4 = 2147483648\nEND_HEADER\n");
  PetscCall(Offer(PETSC_TRUE, "gives DIMENSION_4 as '2147483648'"));
  PutText(NERSC "DIMENSION_4 = 1");
  PutRun(' ', 100);
  PutText("6\nEND_HEADER\n");
  PetscCall(Offer(PETSC_TRUE, "  ...'"));
  PutText(NERSC "DIMENSION_4 = 1");
  PutRun(0, 1);
  PutText("6\nEND_HEADER\n");
  PetscCall(Offer(PETSC_TRUE, "gives DIMENSION_4 as '1?6'"));
  PutText(NERSC);
  PutRun('\n', 1 << 16);
  PutText("END_HEADER\n");
  PetscCall(Offer(PETSC_TRUE, "no line END_HEADER in its first 65536 bytes"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* The description has that many spaces after its start, and the links are missing. */
static PetscErrorCode OfferIldg(const char start[], size_t spaces, const char cause[])
{
  static const char end[] = "<field>su3gauge</field><precision>64</precision><ly>256</ly><lz>256</lz><lt>256</lt></ildgFormat>";
  const size_t      size  = strlen(start) + spaces + strlen(end);

  PetscFunctionBegin;
  PutLimeHeader("ildg-format", (int64_t)size);
  PutText(start);
  PutRun(' ', spaces);
  PutText(end);
  PutRun(0, -size % 8);
  PutLimeHeader("ildg-binary-data", 0);
  PetscCall(Offer(PETSC_TRUE, cause));
  PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode TestIldgLies(void)
{
  PetscFunctionBegin;
  PutLimeHeader("ildg-binary-data", INT64_C(1) << 40);
  PetscCall(Offer(PETSC_TRUE, "promises 1099511627776 bytes"));
  PutLimeHeader("ildg-format", -1);
  PetscCall(Offer(PETSC_TRUE, "promises 18446744073709551615 bytes"));
  PetscCall(OfferIldg("<ildgFormat><lx>256</lx>", 0, "takes 2473901162496 bytes, but the size of its links is 0"));
  PetscCall(OfferIldg("<ildgFormat><lx>256</lx>", 1 << 16, "has more than 65536 bytes of XML"));
  PetscCall(OfferIldg("<ildgFormat><lx>25<b>6</b></lx>", 0, "gives lx as '25<6'"));
  PetscCall(OfferIldg("<!DOCTYPE ildgFormat [<!ENTITY x \"256\">]><ildgFormat><lx>&x;</lx>", 0, "is not a plain XML element"));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/* Fails where the process is too large already, as it is under AddressSanitizer. */
static PetscBool CapAddressSpace(const struct rlimit *usual)
{
  const size_t margin = 1 << 27;
  void        *room;

  if (setrlimit(RLIMIT_AS, &(struct rlimit){BILLION, usual->rlim_max})) return PETSC_FALSE;
  room = mmap(NULL, margin, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room != MAP_FAILED && !munmap(room, margin)) return PETSC_TRUE;
  (void)setrlimit(RLIMIT_AS, usual);
  return PETSC_FALSE;
}

PetscErrorCode TestLimits(void)
{
  struct rlimit usual;
  int           isCapped;

  PetscFunctionBegin;
  Expect(!getrlimit(RLIMIT_AS, &usual), "Cannot read the limit on memory");
  isCapped = CapAddressSpace(&usual);
  PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &isCapped, 1, MPI_INT, MPI_LAND, PETSC_COMM_WORLD));
  PetscCall(TestMarketLies());
  PetscCall(TestBinaryLies());
  if (isCapped) PetscCall(TestEmptyRows());
  PetscCall(TestBinaryGaugeLies());
  PetscCall(TestNerscLies());
  PetscCall(TestIldgLies());
  Expect(!setrlimit(RLIMIT_AS, &usual), "Cannot restore the limit on memory");
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "%d files refused %s, the slowest in %.4f s\n", refused, isCapped ? "in 1 GB" : "with no cap",
                        slowest));
  PetscFunctionReturn(PETSC_SUCCESS);
}
