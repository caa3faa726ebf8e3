# The cpu device. It is part of the library, and a target of its own only so that it can have its own flags.
# The files of one typed list are compiled as one, so their static names must differ.
graft_typed_sources(maps map.c)
graft_typed_sources(batches batch.c)
graft_typed_sources(typed index.c permute.c reduce.c)
graft_typed_sources(products dense.c)
add_library(graft_cpu OBJECT ${maps} ${products} ${batches} ${typed}
  blas_threads.c cg.c compress.c memory.c multigrid.c runtime.c sparse.c spmm.c spmv.c
  lattice/dirac.c lattice/fermion.c lattice/field.c lattice/gauge.c lattice/hop_double.c lattice/hop_single.c lattice/update.c
  product.c product_columns.c product_panels.c product_schedule.c product_values.c)
target_include_directories(graft_cpu PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(graft_cpu PRIVATE graft_flags Graft::petsc OpenMP::OpenMP_C)

# These let loops vectorise. None of them reorders arithmetic.
include(CheckCCompilerFlag)
check_c_compiler_flag(-fcx-fortran-rules GRAFT_HAVE_CX_FORTRAN_RULES)
target_compile_options(graft_cpu PRIVATE -fno-math-errno -fno-trapping-math $<$<BOOL:${GRAFT_HAVE_CX_FORTRAN_RULES}>:-fcx-fortran-rules>)

# A short inner loop that straddles two cache lines can lose a third of its speed.
check_c_compiler_flag(-falign-loops=64 GRAFT_HAVE_ALIGN_LOOPS)
target_compile_options(graft_cpu PRIVATE $<$<BOOL:${GRAFT_HAVE_ALIGN_LOOPS}>:-falign-loops=64>)

# Unrolling helps long loops, and hurts those over a sparse row.
set_source_files_properties(${maps} PROPERTIES COMPILE_OPTIONS -funroll-loops)

# The hopping term, for each size of a real and of a vector. Which vector to use is decided at run time.
set(lane_widths 16)
set(lane_options_32 -mavx2 -mfma)
set(lane_options_64 -mavx512f -mavx512dq)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  list(APPEND lane_widths 32 64)
  set(lane_options_16 -O1) # few processors need it, so it had better compile quickly
  target_compile_definitions(graft_cpu PRIVATE GRAFT_HAVE_WIDE_LANES)
endif()
foreach(width IN LISTS lane_widths)
  foreach(real 4 8)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/hop_lanes.${real}.${width}.c)
    file(CONFIGURE OUTPUT ${source} CONTENT "#define LANE_REAL_BYTES ${real}\n#define LANE_BYTES ${width}
#include \"impls/cpu/lattice/hop_lanes.c\" // NOLINT(bugprone-suspicious-include)\n")
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "${lane_options_${width}};$<$<BOOL:${GRAFT_QUICK_BUILD}>:-Og>")
    target_sources(graft_cpu PRIVATE ${source})
  endforeach()
endforeach()

target_sources(graft PRIVATE $<TARGET_OBJECTS:graft_cpu>)
target_link_libraries(graft PRIVATE ${GRAFT_BLAS_LIBRARIES})
