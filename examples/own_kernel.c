static const char help[] = "Runs a kernel of its own on a vector's memory, in order with Graft's work and with no copy.\n\n";

#include <graft.h>

// In own_kernel.cu. It returns the vendor's error code.
int QueueCube(size_t n, double *x, void *stream);

static PetscErrorCode Cube(Vec x)
{
  PetscScalar *array;
  PetscInt     n;
  void        *stream;
  int          error;

  PetscFunctionBeginUser;
  PetscCheck(sizeof(PetscReal) == sizeof(double), PETSC_COMM_SELF, PETSC_ERR_SUP, "The kernel is for double precision");
  PetscCall(VecGetLocalSize(x, &n));
  PetscCall(GraftVecGetStream(x, &stream));
  PetscCall(GraftVecGetDeviceArray(x, &array));
  error = QueueCube(n * sizeof(PetscScalar) / sizeof(double), (double *)array, stream);
  PetscCall(GraftVecRestoreDeviceArray(x, &array));
  PetscCheck(!error, PETSC_COMM_SELF, PETSC_ERR_LIB, "The launch failed with error %d", error);
  PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
  const PetscInt n = 1000000;
  const char    *detail;
  PetscBool      usable;
  PetscScalar    sum;
  Vec            x;

  PetscCall(PetscInitialize(&argc, &argv, NULL, help));
  PetscCall(GraftInitialize());
  // The build sets KERNEL_DEVICE to the device that it compiled the kernel for.
  PetscCall(GraftDeviceQuery(KERNEL_DEVICE, &usable, &detail));
  if (!usable) {
    PetscCall(PetscPrintf(PETSC_COMM_WORLD, "GRAFT_SKIP: cannot use %s: %s\n", KERNEL_DEVICE, detail));
    PetscCall(PetscFinalize());
    return 1;
  }

  PetscCall(VecCreate(PETSC_COMM_WORLD, &x));
  PetscCall(VecSetSizes(x, PETSC_DECIDE, n));
  PetscCall(VecSetType(x, VECGRAFT));
  PetscCall(GraftVecSetDevice(x, KERNEL_DEVICE));
  PetscCall(VecSet(x, 2));
  PetscCall(Cube(x));
  PetscCall(VecSum(x, &sum));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "The cubes sum to %.0f\n", (double)PetscRealPart(sum)));
  PetscCheck(sum == 8 * n, PETSC_COMM_WORLD, PETSC_ERR_LIB, "The sum is wrong");

  PetscCall(VecDestroy(&x));
  PetscCall(PetscFinalize());
  return 0;
}
