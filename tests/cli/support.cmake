# What the tests of the command share. They are run with cmake -P, in an empty FOLDER, given GRAFT, RANKS, MPIEXEC and its RANKS_FLAG.
cmake_minimum_required(VERSION 3.21)

file(REMOVE_RECURSE ${FOLDER})
file(MAKE_DIRECTORY ${FOLDER})
unset(ENV{PETSC_OPTIONS})
set(ENV{OMPI_MCA_odls_base_sigkill_timeout} 0) # Open MPI would linger after each non-zero exit
if(RANKS GREATER 1)
  set(launcher ${MPIEXEC} ${RANKS_FLAG} ${RANKS})
endif()

function(fail why)
  message(FATAL_ERROR "${why}\ncommand: ${command}\nstandard output:\n${out}\nstandard error:\n${err}")
endfunction()

# graft(STATUS ARGUMENT...) runs the command, checks its exit status, and sets out and err.
function(graft status)
  set(command ${launcher} ${GRAFT} ${ARGN})
  execute_process(COMMAND ${command} WORKING_DIRECTORY ${FOLDER} RESULT_VARIABLE result OUTPUT_VARIABLE out ERROR_VARIABLE err)
  if(NOT result STREQUAL status)
    fail("Exit status ${result}, not ${status}")
  endif()
  if("-json" IN_LIST ARGN AND NOT out MATCHES "^{[^\n]*}\n$")
    fail("Standard output is not one JSON object")
  endif()
  foreach(name command out err)
    set(${name} "${${name}}" PARENT_SCOPE)
  endforeach()
endfunction()

function(expect_match text pattern)
  if(NOT text MATCHES "${pattern}")
    fail("'${text}' does not match '${pattern}'")
  endif()
endfunction()

# Standard error has one line from the command. A launcher may add its own.
function(expect_one_line pattern)
  string(REGEX MATCHALL "graft: |PETSC ERROR" starts "${err}")
  if(NOT starts STREQUAL "graft: " OR (NOT launcher AND NOT err MATCHES "^[^\n]*\n$"))
    fail("Standard error is not one line")
  endif()
  expect_match("${err}" "graft: [^\n]*${pattern}")
endfunction()

# expect_json(KEY COMPARISON VALUE) takes a comparison of if(). Booleans read as ON and OFF.
function(expect_json key comparison wanted)
  string(JSON value GET "${out}" ${key})
  if(NOT "${value}" ${comparison} "${wanted}")
    fail("${key} is ${value}, which is not ${comparison} ${wanted}")
  endif()
endfunction()

# expect_between(LEAST MOST KEY [INDEX])
function(expect_between least most)
  expect_json("${ARGN}" GREATER ${least})
  expect_json("${ARGN}" LESS ${most})
endfunction()

# These are macros, so that they return from the test.
macro(skip_without_device)
  graft(0 info -json)
  string(JSON usable GET "${out}" devices)
  if(NOT usable MATCHES "\"${DEVICE}\"")
    message("GRAFT_SKIP: no ${DEVICE} device")
    return()
  endif()
endmacro()

macro(skip_without_data)
  if(NOT IS_DIRECTORY "$ENV{GRAFT_TEST_DATA}")
    message("GRAFT_SKIP: GRAFT_TEST_DATA is not set")
    return()
  endif()
endmacro()

function(expect_solved)
  expect_json(converged STREQUAL ON)
  expect_json(residual LESS_EQUAL 1e-8)
endfunction()

# write_matrix(NAME KIND LINE...), where KIND is the end of the banner.
function(write_matrix name kind)
  list(JOIN ARGN "\n" lines)
  file(WRITE ${FOLDER}/${name} "%%MatrixMarket matrix ${kind}\n${lines}\n")
endfunction()

# Sets lines to those of a file after its banner. Imaginary parts of zero are dropped, so that tests also suit a complex PETSc.
function(read_matrix name)
  file(STRINGS ${FOLDER}/${name} lines)
  list(POP_FRONT lines banner sizes)
  if(banner MATCHES complex)
    list(TRANSFORM lines REPLACE " -?0$" "")
  endif()
  set(lines ${sizes} ${lines} PARENT_SCOPE)
endfunction()
