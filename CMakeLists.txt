cmake_minimum_required(VERSION 3.21)

file(STRINGS include/graftsys.h version_lines REGEX "define GRAFT_VERSION_")
string(REGEX MATCHALL "[0-9]+" version_parts "${version_lines}")
list(JOIN version_parts . version)
project(Graft VERSION ${version} DESCRIPTION "GPU vectors and matrices for the PETSc that you already have" LANGUAGES C CXX)

option(GRAFT_TESTS "Build the tests, the examples and the simulated devices" ${PROJECT_IS_TOP_LEVEL})
option(GRAFT_WERROR "Treat warnings in the source as errors" OFF)
option(GRAFT_SANITIZE "Build the host code and the simulated devices with AddressSanitizer" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)

include(GraftPetsc)
include(GraftDevices)
find_package(OpenMP REQUIRED COMPONENTS C)

if(GRAFT_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=address;-fno-omit-frame-pointer;-g1>")
  add_link_options(-fsanitize=address)
endif()

# Warnings for all of our code. No contraction into fused multiply-adds: the bits of a result must not depend on the compiler.
add_library(graft_flags INTERFACE)
target_compile_options(graft_flags INTERFACE
  $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra -Wshadow -ffp-contract=off $<$<BOOL:${GRAFT_WERROR}>:-Werror>>)
target_compile_definitions(graft_flags INTERFACE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

add_library(graft SHARED)
add_library(Graft::graft ALIAS graft)
set_target_properties(graft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(graft PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(graft PUBLIC Graft::petsc PRIVATE $<BUILD_INTERFACE:graft_flags> OpenMP::OpenMP_C ${CMAKE_DL_LIBS} m)
target_link_options(graft PRIVATE LINKER:--no-undefined)

foreach(folder impls impls/cpu sys vec mat solvers io cli)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(bench)
include(GraftInstall)

if(GRAFT_TESTS)
  enable_testing()
  include(GraftTesting)
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
