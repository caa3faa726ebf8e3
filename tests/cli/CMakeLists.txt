add_executable(stock_program stock_program.c)
target_link_libraries(stock_program PRIVATE Graft::petsc graft_flags)
set_target_properties(stock_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# add_command_test(SCRIPT RANKS [DEVICE]). The script starts the ranks itself, so that it can check the exit status.
function(add_command_test script ranks)
  string(JOIN . name cli ${script} ${ARGN} ${ranks})
  graft_add_test(${name} LABELS cli ${ARGN} COMMAND ${CMAKE_COMMAND}
    -DGRAFT=$<TARGET_FILE:graft_cli> -DSTOCK_PROGRAM=$<TARGET_FILE:stock_program> -DVERSION=${PROJECT_VERSION}
    -DMPIEXEC=${MPIEXEC_EXECUTABLE} -DRANKS_FLAG=${MPIEXEC_NUMPROC_FLAG} -DRANKS=${ranks} -DDEVICE=${ARGN}
    -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
endfunction()

add_command_test(run 1)
foreach(ranks 1 2 3)
  add_command_test(solve ${ranks})
  add_command_test(multiply ${ranks})
  add_command_test(public ${ranks})
endforeach()

get_property(gpu_devices GLOBAL PROPERTY GRAFT_GPU_DEVICES)
foreach(ranks 1 2)
  add_command_test(usage ${ranks})
  add_command_test(generate ${ranks})
  foreach(device cpu ${gpu_devices})
    add_command_test(device ${ranks} ${device})
    add_command_test(gauge ${ranks} ${device})
    add_command_test(gauge_public ${ranks} ${device})
  endforeach()
endforeach()

set(resume ${CMAKE_CURRENT_SOURCE_DIR}/resume.sh)
graft_add_test(cli.resume.cpu.1 LABELS cli cpu COMMAND ${resume} ${CMAKE_CURRENT_BINARY_DIR}/resume.1 $<TARGET_FILE:graft_cli> cpu)
graft_add_test(cli.resume.cpu.2 LABELS cli cpu
  COMMAND ${resume} ${CMAKE_CURRENT_BINARY_DIR}/resume.2 $<TARGET_FILE:graft_cli> cpu ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2)
