# How tests are declared. A test reports a skip by printing "GRAFT_SKIP". No exit status can mean one: PETSc exits with its error codes.

# graft_add_program(NAME SOURCE...) builds a program against the library, under build/tests.
function(graft_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE graft graft_flags m)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# graft_embed_library(PROGRAM) gives such a program the library's objects in place of the library, so that it can call hidden functions.
function(graft_embed_library program)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  get_target_property(dependencies graft LINK_LIBRARIES)
  list(REMOVE_ITEM libraries graft)
  set_property(TARGET ${program} PROPERTY LINK_LIBRARIES ${libraries} ${dependencies})
  target_sources(${program} PRIVATE $<TARGET_OBJECTS:graft> $<TARGET_OBJECTS:graft_cpu>)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  add_dependencies(${program} graft)
  # The devices' modules are sought beside the file that holds the library's code.
  file(CREATE_LINK ../lib/graft ${PROJECT_BINARY_DIR}/tests/graft SYMBOLIC)
endfunction()

# graft_add_kernels(TARGET DEVICE SOURCE) compiles a user's source, whatever its suffix, for a real GPU. The target needs no device runtime.
function(graft_add_kernels target device source)
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(GET source FILENAME name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include \"${source}\"\n")
  graft_device_sources(${target} ${device} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  if(device STREQUAL "hip" AND NOT GRAFT_HIP_PLATFORM STREQUAL "nvidia")
    target_link_libraries(${target} PRIVATE ${GRAFT_HIP_LIBRARY})
  endif()
endfunction()

# graft_add_test(NAME [RANKS N] [LABELS LABEL...] COMMAND ARGUMENT...) runs a command, under mpiexec if RANKS is above 1.
function(graft_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" RANKS "LABELS;COMMAND")
  if(test_RANKS GREATER 1)
    list(PREPEND test_COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${test_RANKS})
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  # Open MPI may run as root and on fewer cores than ranks, and starts quickest without probing for a network.
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_ess_singleton_isolated=1 OPENBLAS_NUM_THREADS=1 OMP_WAIT_POLICY=passive)
  # MPICH's waiting ranks are to give way too.
  list(APPEND environment MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=100)
  # Open MPI's processes would share a temporary folder, which one may remove while another is making it.
  string(MD5 digest ${PROJECT_BINARY_DIR}/${name})
  string(SUBSTRING ${digest} 0 12 digest)
  list(APPEND environment OMPI_MCA_orte_top_session_dir=/tmp/graft-test-${digest})
  set(seconds 300)
  if(GRAFT_SANITIZE)
    # MPI and PETSc keep memory until exit, so leaks are left to the tests that count allocations.
    list(APPEND environment ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1)
    set(seconds 1500)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS "${test_LABELS}" ENVIRONMENT "${environment}" TIMEOUT ${seconds}
    SKIP_REGULAR_EXPRESSION GRAFT_SKIP)
  # Waiting ranks spin, so on few cores such a test and its neighbour are done sooner one after the other.
  if(test_RANKS GREATER 2)
    set_tests_properties(${name} PROPERTIES PROCESSORS 2)
  endif()
endfunction()
