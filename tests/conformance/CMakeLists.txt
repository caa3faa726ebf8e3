# Tests are named conformance.SUITE.DEVICE.RANKS and labelled with their device. ../runner/runner.h says how a case works.
option(GRAFT_LARGE_TESTS "Also test arrays of over 2^31 bytes, which needs about 16 GB of memory" OFF)

graft_add_suites(graft-conformance suites records.c vectors.c matrices.c factors.c dense.c scatters.c solver.c temporary.c)

find_file(GRAFT_EX19 ex19.c PATHS ${PETSC_PREFIX} PATH_SUFFIXES share/petsc/examples/src/snes/tutorials NO_DEFAULT_PATH
  DOC "The source of PETSc's SNES tutorial ex19")
if(GRAFT_EX19)
  add_executable(ex19 ${GRAFT_EX19})
  target_link_libraries(ex19 PRIVATE Graft::petsc m)
  set_target_properties(ex19 PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests EXPORT_COMPILE_COMMANDS OFF)
  set(ex19 $<TARGET_FILE:ex19>)
endif()

graft_add_program(other-petsc programs/other_petsc.c)
graft_add_test(conformance.other_petsc LABELS cpu COMMAND $<TARGET_FILE:other-petsc>)

# These two take `device` and `ranks` from the caller.
function(add_cases name)
  graft_add_cases(conformance.${name} graft-conformance ${device} ${ranks} ${ARGN})
endfunction()

function(add_script name program)
  graft_add_test(conformance.${name}.${device}.${ranks} LABELS ${device}
    COMMAND ${CMAKE_COMMAND} -DPROGRAM=${program} -DLIBRARY=$<TARGET_LINKER_FILE:graft> -DPROBE=$<TARGET_FILE:graft-conformance>
      -DDEVICE=${device} -DRANKS=${ranks} -DMPIEXEC=${MPIEXEC_EXECUTABLE} -DNUMPROC_FLAG=${MPIEXEC_NUMPROC_FLAG}
      -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${name}.${device}.${ranks} -P ${CMAKE_CURRENT_SOURCE_DIR}/programs/${name}.cmake)
endfunction()

list(REMOVE_ITEM suites takeover large exhaustion)
foreach(device cpu sim32 sim64 cuda hip)
  foreach(ranks 1 2 3)
    foreach(suite IN LISTS suites)
      add_cases(${suite} -suite ${suite})
    endforeach()
    add_cases(takeover -graft -graft_min_size 0) # every suite
    add_cases(threshold -suite takeover -graft -graft_min_size 50)
    if(device MATCHES "sim")
      add_cases(exhaustion -suite exhaustion)
      set_property(TEST conformance.exhaustion.${device}.${ranks} APPEND PROPERTY ENVIRONMENT GRAFT_SIM_MEMORY_BYTES=1000000)
    endif()
  endforeach()

  foreach(ranks 1 2)
    add_cases(checked -suite assembly,mirror -graft_check_mirror -graft_synchronize)
    add_script(plugin $<TARGET_FILE:unmodified>)
    add_script(ex19 "${ex19}")
  endforeach()

  if(device MATCHES "sim64|cuda|hip")
    set(ranks 2)
    add_cases(scatter_off -suite ghosts -case switch -graft_scatter false)
  endif()

  if(device STREQUAL "sim32") # any MPI can reach a simulated card's memory
    set(ranks 3)
    add_cases(gpu_aware_mpi -suite spmv,indexed,reuse -graft_gpu_aware_mpi)
  endif()

  if(device MATCHES "sim32|cuda|hip")
    foreach(ranks 1 3) # products of the suites' sizes would otherwise all list their terms
      add_cases(by_rows -suite product,reuse -matproduct_graft_listed_terms 0)
    endforeach()
    set(ranks 16)
    add_cases(memory -suite memory -case small_problem)
  endif()

  if(GRAFT_LARGE_TESTS AND NOT device MATCHES "sim")
    set(ranks 1)
    add_cases(large -suite large)
    set_tests_properties(conformance.large.${device}.1 PROPERTIES LABELS "${device};large" RUN_SERIAL ON TIMEOUT 900)
  endif()
endforeach()
