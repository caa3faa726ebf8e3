# Finds PETSc, under PETSC_DIR and PETSC_ARCH or else by pkg-config, and MPI. Graft::petsc brings in both.
find_package(PkgConfig REQUIRED)

foreach(variable PETSC_DIR PETSC_ARCH)
  if(NOT DEFINED ${variable})
    set(${variable} "$ENV{${variable}}")
  endif()
endforeach()
if(PETSC_DIR)
  set(ENV{PKG_CONFIG_PATH} "${PETSC_DIR}/${PETSC_ARCH}/lib/pkgconfig:${PETSC_DIR}/lib/pkgconfig:$ENV{PKG_CONFIG_PATH}")
endif()
pkg_search_module(PETSC REQUIRED IMPORTED_TARGET GLOBAL PETSc>=3.18 petsc>=3.18)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C)

add_library(Graft::petsc INTERFACE IMPORTED GLOBAL)
target_link_libraries(Graft::petsc INTERFACE PkgConfig::PETSC MPI::MPI_C)
target_compile_definitions(Graft::petsc INTERFACE $<$<NOT:$<COMPILE_LANGUAGE:C>>:OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX>)
