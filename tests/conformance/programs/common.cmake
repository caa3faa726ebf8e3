# For checks that run whole programs, which know nothing of Graft. They are scripts for `cmake -P`, given PROGRAM, LIBRARY, DEVICE,
# RANKS, MPIEXEC and NUMPROC_FLAG, the conformance program as PROBE, and a folder of their own as SCRATCH.
file(REMOVE_RECURSE ${SCRATCH})
file(MAKE_DIRECTORY ${SCRATCH})
set(report ${SCRATCH}/report.json)
set(plugin -dll_append ${LIBRARY} -graft_device ${DEVICE} -graft_view_json ${report})
set(takeover ${plugin} -graft -graft_min_size 0)
if(RANKS GREATER 1)
  set(launcher ${MPIEXEC} ${NUMPROC_FLAG} ${RANKS})
endif()

execute_process(COMMAND ${PROBE} -graft_device ${DEVICE} -case devices OUTPUT_VARIABLE probed)
if(probed MATCHES "GRAFT_SKIP")
  set(skip "${probed}")
endif()

# run(OPTION...) runs the program, which must succeed. It sets `output`, and `json` if there is a report.
function(run)
  file(REMOVE ${report})
  execute_process(COMMAND ${launcher} ${PROGRAM} ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  list(JOIN ARGN " " options)
  if(NOT status EQUAL 0)
    string(REGEX REPLACE "Configure options[^\n]*" "" errors "${errors}")
    message(SEND_ERROR "${options}: exit status ${status}\n${output}${errors}")
  endif()
  set(json "{}")
  if(EXISTS ${report})
    file(READ ${report} json)
  endif()
  set(options "${options}" PARENT_SCOPE)
  set(output "${output}" PARENT_SCOPE)
  set(json "${json}" PARENT_SCOPE)
endfunction()

# expect(TEXT TEST VALUE), with one of if()'s tests.
function(expect found test value)
  if(NOT found ${test} "${value}")
    message(SEND_ERROR "${options}: expected ${test} \"${value}\", found:\n${found}")
  endif()
endfunction()

function(expect_key key test value)
  string(JSON found ERROR_VARIABLE ignored GET "${json}" ${key})
  string(APPEND options ", key ${key}")
  expect("${found}" ${test} "${value}")
endfunction()

# expect_as_stock(OPTION...) expects the output in `stock`, with work done on the device.
macro(expect_as_stock)
  run(${ARGN})
  expect("${output}" STREQUAL "${stock}")
  expect_key(device STREQUAL ${DEVICE})
  expect_key(device_calls GREATER 0)
endmacro()
