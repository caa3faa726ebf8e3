# faults.h says how allocations are refused. Those of a real card cannot be, and on sim64 most are served from spare blocks.
graft_add_suites(graft-fault-tests suites allocator.c objects.c sweep.c)
target_link_libraries(graft-fault-tests PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(graft-fault-tests PRIVATE ${PROJECT_SOURCE_DIR}/src)

set(forced -graft_min_level_size 0)
graft_add_cases(faults.memory graft-fault-tests cpu 1)
graft_add_cases(faults.memory graft-fault-tests cpu 2)
graft_add_cases(faults.memory graft-fault-tests sim32 1 ${forced})
graft_add_cases(faults.by_rows graft-fault-tests sim32 1 -suite products -matproduct_graft_listed_terms 0)
graft_add_cases(faults.takeover graft-fault-tests cpu 1 -graft -graft_min_size 0)
graft_add_cases(faults.one_rank graft-fault-tests sim32 3 -suite one_rank)

foreach(device cpu cuda hip)
  graft_add_cases(faults.cycles graft-fault-tests ${device} 1 -suite cycles)
endforeach()
graft_add_cases(faults.cycles graft-fault-tests cpu 2 -suite cycles -cycles 400)
graft_add_cases(faults.cycles graft-fault-tests sim64 1 -suite cycles -cycles 200 ${forced})
# The C library counts the freed blocks in its cache as used, and takes thousands of cycles to fill it.
get_property(cycles DIRECTORY PROPERTY TESTS)
list(FILTER cycles INCLUDE REGEX "^faults\\.cycles\\.")
set_property(TEST ${cycles} APPEND PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)

graft_add_program(graft-restart-linked restart.c)
target_compile_definitions(graft-restart-linked PRIVATE LINKED)
add_executable(graft-restart-plain restart.c)
target_link_libraries(graft-restart-plain PRIVATE Graft::petsc graft_flags m)
set_target_properties(graft-restart-plain PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(small -graft_min_size 0 -pc_graftamg_coarse_rows 8)
graft_add_test(faults.restart.linked.sim32.1 LABELS sim32 COMMAND $<TARGET_FILE:graft-restart-linked> -graft_device sim32 ${small})
graft_add_test(faults.restart.plugin.sim64.2 RANKS 2 LABELS sim64
  COMMAND $<TARGET_FILE:graft-restart-plain> -dll_append $<TARGET_LINKER_FILE:graft> -graft_device sim64 ${small})

add_library(graft_preload MODULE preload.c)
target_link_libraries(graft_preload PRIVATE graft_flags ${CMAKE_DL_LIBS})
set_target_properties(graft_preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(script disk shortage)
  graft_add_test(faults.${script} LABELS cli cpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${CMAKE_CURRENT_BINARY_DIR}/${script}
    $<TARGET_FILE:graft_cli> $<TARGET_FILE:graft_preload> ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG})
endforeach()
