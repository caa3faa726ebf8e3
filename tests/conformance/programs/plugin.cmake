# Loading the library into examples/unmodified.c, and what it reports at exit.
cmake_minimum_required(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/common.cmake)
if(skip)
  message("${skip}")
  return()
endif()

set(problem -n 24 -ksp_type cg -ksp_rtol 1e-2)
run(${problem} -pc_type jacobi)
set(stock "${output}")
expect("${stock}" MATCHES "iterations")

# Loaded and not asked for, or asked for on a small problem, Graft leaves the work to PETSc.
foreach(request "" -graft)
  run(${problem} -pc_type jacobi ${plugin} ${request})
  expect("${output}" STREQUAL "${stock}")
  expect_key(device_calls EQUAL 0)
  expect_key(peak_device_bytes EQUAL 0)
endforeach()

# The ways to load it, by any of its file names.
file(REAL_PATH ${LIBRARY} versioned)
expect_as_stock(${problem} -pc_type jacobi -dll_prepend ${versioned} -graft_device ${DEVICE} -graft_view_json ${report} -mat_type graft)
set(ENV{PETSC_OPTIONS} "-dll_append \"${LIBRARY}\" -mat_type aijgraft")
expect_as_stock(${problem} -pc_type jacobi -graft_device ${DEVICE} -graft_view_json ${report} -graft_check_mirror -graft_synchronize)
unset(ENV{PETSC_OPTIONS})

# The counts are summed over the ranks: all 2784 values of the matrix go up, at 4 bytes each or more.
expect_as_stock(${problem} -pc_type jacobi ${takeover})
if(DEVICE STREQUAL "cpu")
  expect_key(bytes_to_device EQUAL 0)
  expect_key(bytes_to_host EQUAL 0)
else()
  expect_key(bytes_to_device GREATER 22272)
  expect_key(peak_device_bytes GREATER 22272)
endif()

# SOR runs on the host. The report names it, and its counts add up.
run(${problem} -pc_type sor ${takeover} -graft_view -log_view)
expect_key(fallbacks MATCHES "SOR")
expect("${output}" MATCHES "MatSOR.*MatSOR")
string(JSON names ERROR_VARIABLE ignored LENGTH "${json}" fallbacks)
set(total 0)
while(names GREATER 0)
  math(EXPR names "${names} - 1")
  string(JSON name MEMBER "${json}" fallbacks ${names})
  string(JSON count GET "${json}" fallbacks "${name}")
  math(EXPR total "${total} + ${count}")
endwhile()
expect_key(host_fallbacks EQUAL ${total})
if(NOT DEVICE STREQUAL "cpu")
  expect_key(bytes_to_host GREATER 4608)
  expect("${output}" MATCHES "GraftToDevice +[1-9]")
  expect("${output}" MATCHES "GraftToHost +[1-9]")
endif()

foreach(type baij sbaij)
  run(${problem} -pc_type jacobi ${takeover} -mat_type ${type} -mat_ignore_lower_triangular -graft_view)
  string(TOLOWER "${output}" output)
  expect("${output}" MATCHES "baij")
endforeach()

execute_process(COMMAND ${PROGRAM} -dll_append ${LIBRARY} -graft_device abacus -mat_type graft
  RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE errors)
set(options "-graft_device abacus")
expect("${status}" MATCHES "^[1-9]")
expect("${errors}" MATCHES "ERROR: [^-\n][^\n]*abacus")

# The bits do not depend on the number of threads.
if(DEVICE STREQUAL "cpu")
  foreach(threads 1 2 3)
    set(ENV{OMP_NUM_THREADS} ${threads})
    run(-n 500 -ksp_type gmres -pc_type jacobi ${takeover} -ksp_view_solution binary:${SCRATCH}/solution)
    file(SHA256 ${SCRATCH}/solution digest_${threads})
    expect(${digest_${threads}} STREQUAL ${digest_1})
  endforeach()
endif()
