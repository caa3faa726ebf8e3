# The sources that are compiled once for each GPU device, relative to this folder.
set(GRAFT_GPU_RUNTIME_SOURCES memory.cpp runtime.cpp staging.cpp streams.cpp)

# The kernels that are also compiled once for each scalar type.
set(GRAFT_GPU_TYPED_SOURCES dense/gemm.cpp dense/plain.cpp index.cpp map.cpp permute.cpp reduce.cpp
  batch/tally.cpp batch/update.cpp)

# The other kernels, and module.cpp.
set(GRAFT_GPU_SOURCES
  cg.cpp compress.cpp csr.cpp module.cpp multigrid.cpp
  lattice/dirac.cpp lattice/fermion.cpp lattice/field.cpp lattice/gauge.cpp lattice/hop_double.cpp lattice/hop_single.cpp
  lattice/update.cpp
  product/bins.cpp product/column_tiles.cpp product/long_columns.cpp product/long_values.cpp product/merge.cpp
  product/merge_order.cpp product/pattern.cpp product/plan.cpp product/rows.cpp product/segments.cpp product/short_columns.cpp
  product/short_values.cpp product/terms.cpp
  spmm/spmm.cpp spmv/plan.cpp spmv/slices.cpp spmv/tiles.cpp
  sweep/factor.cpp sweep/plan.cpp sweep/solve.cpp)
