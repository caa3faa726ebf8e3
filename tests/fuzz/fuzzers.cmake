# The targets fuzz_matrix and fuzz_gauge, which only scripts/fuzz builds. clang compiles the readers and the layers under them with the
# sanitizers, and the readers alone for coverage. The rest of the library, kernels included, is linked as this build compiled it.
find_program(GRAFT_FUZZ_CLANG clang DOC "A clang with libFuzzer")
if(NOT GRAFT_FUZZ_CLANG)
  return()
endif()

set(readers "src/io/(binary|entries|load|market|plain|read|rows|stream|text)|src/sys/number|src/lattice/files/[a-z]+")
set(sanitized "/(${readers}|src/(field|lattice/gauge|sys)/[a-z_]+)\\.c")
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)

# graft_fuzz_objects(VARIABLE SOURCE...) compiles with clang, and gives the objects.
function(graft_fuzz_objects variable)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE name)
    string(MAKE_C_IDENTIFIER ${name} stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
    set(coverage "")
    if(name MATCHES "^(${readers})\\.c$")
      set(coverage -fsanitize=fuzzer-no-link)
    endif()
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS VERBATIM
      COMMAND ${GRAFT_FUZZ_CLANG} -std=gnu11 -O1 -g -ffp-contract=off ${sanitizers} ${coverage}
        -D_GNU_SOURCE -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
        "-D$<JOIN:$<TARGET_PROPERTY:graft,COMPILE_DEFINITIONS>,;-D>" "-I$<JOIN:$<TARGET_PROPERTY:graft,INCLUDE_DIRECTORIES>,;-I>"
        -MD -MF ${object}.d -c ${source} -o ${object})
    list(APPEND objects ${object})
  endforeach()
  set(${variable} ${objects} PARENT_SCOPE)
endfunction()

get_target_property(sources graft SOURCES)
list(FILTER sources INCLUDE REGEX "${sanitized}$")
graft_fuzz_objects(shared ${sources} harness.c)
add_custom_target(fuzz_objects DEPENDS ${shared})

find_package(EXPAT REQUIRED)
foreach(reader matrix gauge)
  set(program ${PROJECT_BINARY_DIR}/tests/libfuzzer_${reader})
  graft_fuzz_objects(own ${reader}.c ${reader}_mutator.c)
  add_custom_command(OUTPUT ${program} DEPENDS ${own} ${shared} graft COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${GRAFT_FUZZ_CLANG} ${sanitizers} -fsanitize=fuzzer -o ${program} ${own} ${shared}
      "$<FILTER:$<TARGET_OBJECTS:graft>,EXCLUDE,${sanitized}>" $<TARGET_OBJECTS:graft_cpu> -Wl,-rpath,${PETSC_LIBDIR}
      ${PETSC_LINK_LIBRARIES} ${MPI_C_LIBRARIES} ${OpenMP_C_LIBRARIES} ${GRAFT_BLAS_LIBRARIES} ${ZLIB_LIBRARIES} ${EXPAT_LIBRARIES})
  add_custom_target(fuzz_${reader} DEPENDS ${program})
  add_dependencies(fuzz_${reader} fuzz_objects fuzz_seeds)
endforeach()
