# Runs graft-bench and looks into its JSON.
cmake_minimum_required(VERSION 3.21)
separate_arguments(launcher NATIVE_COMMAND "${LAUNCHER}")

# Sets `status`, `output` and `errors`.
macro(run_bench)
  execute_process(COMMAND ${launcher} ${BENCH} ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
endmacro()

# expect(CONDITION...) takes what if() does.
function(expect)
  if(NOT (${ARGV}))
    message(FATAL_ERROR "Expected: ${ARGV}\nExit status ${status}\n${output}\n${errors}")
  endif()
endfunction()

# expect_member(PATTERN KEY...) matches the member of the output that the keys lead to. Booleans read ON and OFF.
function(expect_member pattern)
  string(JSON value GET "${output}" ${ARGN})
  if(NOT value MATCHES "^(${pattern})$")
    message(FATAL_ERROR "${ARGN} is '${value}', not '${pattern}'\n${output}")
  endif()
endfunction()

function(expect_rows suite count)
  string(JSON rows LENGTH "${output}" suites ${suite} rows)
  expect(${rows} EQUAL ${count})
endfunction()
