# Tests are named lattice.all.DEVICE.RANKS and labelled with their device. lattice.h says what a case can use.
graft_add_suites(graft-lattice-tests suites fields.c files.c grids.c operators.c options.c plain.c plain_dirac.c)
set_source_files_properties(plain.c plain_dirac.c PROPERTIES COMPILE_OPTIONS "-O2;-fcx-limited-range")
add_subdirectory(kernels)

foreach(device cpu sim32 sim64 cuda hip)
  foreach(ranks 1 2 3)
    graft_add_cases(lattice.all graft-lattice-tests ${device} ${ranks})
  endforeach()
  if(NOT device STREQUAL "sim32") # four ranks split two directions, which has nothing to do with the width of a wave
    graft_add_cases(lattice.all graft-lattice-tests ${device} 4)
  endif()
endforeach()
graft_add_test(lattice.threads LABELS cpu
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:graft-lattice-tests> -P ${CMAKE_CURRENT_SOURCE_DIR}/threads.cmake)

graft_add_cases(lattice.gpu_aware_mpi graft-lattice-tests sim32 2 -suite halos -graft_gpu_aware_mpi)

# Sixteen ranks split all four directions at once.
graft_add_cases(lattice.corners graft-lattice-tests cpu 16 -suite halos -case corners)
foreach(ranks 1 3)
  graft_add_cases(lattice.small_card graft-lattice-tests sim32 ${ranks} -suite small_card)
  set_property(TEST lattice.small_card.sim32.${ranks} APPEND PROPERTY ENVIRONMENT GRAFT_SIM_MEMORY_BYTES=1000000)
endforeach()

graft_add_program(graft-lattice-restart restart.c)
graft_add_test(lattice.restart RANKS 2 LABELS sim32
  COMMAND $<TARGET_FILE:graft-lattice-restart> -graft_device sim32 -graft_lattice_extents 5,2 -graft_lattice_view -graft_field_view)
