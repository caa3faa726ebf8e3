# Each example checks its own result, on the best device present.
foreach(example named_types coo_assembly)
  graft_add_program(${example} ${example}.c)
  foreach(ranks 1 2)
    graft_add_test(example.${example}.${ranks} RANKS ${ranks} LABELS example COMMAND $<TARGET_FILE:${example}>)
  endforeach()
endforeach()

# This one links PETSc alone.
add_executable(unmodified unmodified.c)
target_link_libraries(unmodified PRIVATE Graft::petsc graft_flags)
set_target_properties(unmodified PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
graft_add_test(example.unmodified LABELS example
  COMMAND ${PROJECT_BINARY_DIR}/bin/graft run -graft_view -- $<TARGET_FILE:unmodified> -n 200 -ksp_type cg -pc_type jacobi)

get_property(devices GLOBAL PROPERTY GRAFT_GPU_DEVICES)
list(FILTER devices INCLUDE REGEX "cuda|hip")
foreach(device IN LISTS devices)
  graft_add_program(own_kernel_${device} own_kernel.c)
  graft_device_sources(own_kernel_${device} ${device} own_kernel.cu)
  target_compile_definitions(own_kernel_${device} PRIVATE KERNEL_DEVICE="${device}")
  if(device STREQUAL "hip" AND NOT GRAFT_HIP_PLATFORM STREQUAL "nvidia")
    target_link_libraries(own_kernel_hip PRIVATE ${GRAFT_HIP_LIBRARY})
  endif()
  graft_add_test(example.own_kernel.${device} LABELS example ${device} COMMAND $<TARGET_FILE:own_kernel_${device}>)
endforeach()
