/* The product of Kokkos Kernels, with its default algorithm, on its default host back end. Old versions leave rows unsorted. */
#include "host/peer.h"

#include <KokkosKernels_Handle.hpp>
#include <KokkosSparse_spgemm.hpp>

#include <exception>
#include <string>

static_assert(std::is_same_v<PetscScalar, double> && std::is_same_v<PetscInt, int>, "the library holds its kernels for these types");
static_assert(std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>, "this peer runs on the host");

namespace
{
using Space = Kokkos::DefaultHostExecutionSpace;
template <typename T>
using Array = Kokkos::View<T *, Kokkos::LayoutLeft, Kokkos::Device<Space, Kokkos::HostSpace>>;

struct Operand {
  explicit Operand(const HostMatrix &host)
      : rows(host.rows), columns(host.columns), starts(host.starts, rows + 1), indices(host.indices, host.starts[rows]),
        values(host.values, host.starts[rows])
  {
  }

  int                 rows, columns;
  Array<const int>    starts, indices;
  Array<const double> values;
};

template <typename Work>
Failure Catch(Work work)
{
  static std::string cause;

  try {
    work();
  } catch (const std::exception &error) {
    cause = error.what();
    return cause.c_str();
  }
  return nullptr;
}
} // namespace

struct HostProduct {
  HostProduct(const HostMatrix &left, const HostMatrix &right) : a(left), b(right) {}

  void symbolic()
  {
    handle.create_spgemm_handle();
    starts = Array<int>("starts", a.rows + 1);
    KokkosSparse::Experimental::spgemm_symbolic(&handle, a.rows, b.rows, b.columns, a.starts, a.indices, false, b.starts, b.indices, false,
                                                starts);
    const size_t entries = handle.get_spgemm_handle()->get_c_nnz();

    indices = Array<int>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "indices"), entries);
    values  = Array<double>(Kokkos::view_alloc(Kokkos::WithoutInitializing, "values"), entries);
  }

  void numeric()
  {
    KokkosSparse::Experimental::spgemm_numeric(&handle, a.rows, b.rows, b.columns, a.starts, a.indices, a.values, false, b.starts,
                                               b.indices, b.values, false, starts, indices, values);
    Kokkos::fence();
  }

  KokkosKernels::Experimental::KokkosKernelsHandle<int, int, double, Space, Kokkos::HostSpace, Kokkos::HostSpace> handle;

  Operand       a, b;
  Array<int>    starts, indices;
  Array<double> values;
};

static Failure Start()
{
  return Catch([] { Kokkos::initialize(); });
}

static void Stop()
{
  Kokkos::finalize();
}

static Failure Create(const HostMatrix *A, const HostMatrix *B, HostMatrix *C, HostProduct **result)
{
  *result = nullptr;
  return Catch([=] {
    HostProduct *product = *result = new HostProduct(*A, *B);

    product->symbolic();
    product->numeric();
    *C = {A->rows, B->columns, product->starts.data(), product->indices.data(), product->values.data()};
  });
}

static Failure Refill(HostProduct *product)
{
  return Catch([=] { product->numeric(); });
}

static void Destroy(HostProduct *product)
{
  delete product;
}

const HostPeer peer_kokkos = {"kokkos", PETSC_FALSE, Start, Stop, Create, Refill, Destroy};
