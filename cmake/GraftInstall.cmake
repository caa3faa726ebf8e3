# The installed tree can be moved: its parts find each other by relative paths. PETSc and MPI are named by absolute paths, as the
# library works only with the ones that it was built for.
include(CMakePackageConfigHelpers)

# GNUInstallDirs would choose by the system, and by a prefix that `cmake --install` may replace.
if(NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib)
endif()
include(GNUInstallDirs)
set(documents_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/graft) # CMAKE_INSTALL_DOCDIR may be a parent project's

get_property(modules GLOBAL PROPERTY GRAFT_INSTALLED_MODULES)
set(programs graft_cli graft-bench)
file(RELATIVE_PATH lib_from_bin ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(graft ${modules} ${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET ${programs} PROPERTY INSTALL_RPATH $ORIGIN/${lib_from_bin} ${CMAKE_INSTALL_RPATH})

install(TARGETS graft EXPORT GraftTargets LIBRARY INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ${modules} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/graft)
install(TARGETS ${programs} RUNTIME)
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE README.md CONTRIBUTING.md DESTINATION ${documents_folder})
install(DIRECTORY docs examples DESTINATION ${documents_folder})

# All that is installed, for a build without the tests.
add_custom_target(graft_product ALL)
add_dependencies(graft_product graft ${modules} ${programs})

# A program that cannot run where it is built has no manual page.
if(NOT CMAKE_CROSSCOMPILING)
  foreach(program IN LISTS programs)
    string(REPLACE _cli "" name ${program})
    set(page ${PROJECT_BINARY_DIR}/${name}.1)
    set(script ${PROJECT_SOURCE_DIR}/packaging/manual.sh)
    add_custom_command(OUTPUT ${page} COMMAND sh ${script} $<TARGET_FILE:${program}> ${PROJECT_VERSION} ${page}
      DEPENDS ${program} ${script} VERBATIM)
    target_sources(graft_product PRIVATE ${page})
    install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
  endforeach()
endif()

find_package(Python3 3.9 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  file(GLOB_RECURSE documented CONFIGURE_DEPENDS include/*.h src/*.c)
  set(page ${PROJECT_BINARY_DIR}/reference.md)
  set(script ${PROJECT_SOURCE_DIR}/packaging/reference.py)
  add_custom_command(OUTPUT ${page} COMMAND ${Python3_EXECUTABLE} -B ${script} ${PROJECT_SOURCE_DIR} ${page}
    DEPENDS ${documented} ${script} VERBATIM)
  target_sources(graft_product PRIVATE ${page})
  install(FILES ${page} DESTINATION ${documents_folder}/docs)
endif()

foreach(file bash-completion/completions/graft bash-completion/completions/graft-bench zsh/site-functions/_graft)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET file FILENAME name)
  install(FILES packaging/completion.sh DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name})
endforeach()

set(dependency_includes ${PETSC_INCLUDE_DIRS} ${MPI_C_INCLUDE_DIRS})
set(dependency_libraries ${PETSC_LINK_LIBRARIES} ${MPI_C_LIBRARIES})
list(REMOVE_DUPLICATES dependency_includes)
list(REMOVE_ITEM dependency_includes ${CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES})

list(TRANSFORM dependency_includes PREPEND -I OUTPUT_VARIABLE pc_cflags)
set(pc_libs "")
foreach(library IN LISTS dependency_libraries)
  cmake_path(GET library PARENT_PATH folder)
  if(IS_ABSOLUTE ${library})
    list(APPEND pc_libs ${library})
    if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
      list(APPEND pc_libs -Wl,-rpath,${folder})
    endif()
  else()
    list(APPEND pc_libs -l${library})
  endif()
endforeach()
foreach(flags pc_cflags pc_libs)
  list(TRANSFORM ${flags} REPLACE "[ '\"]" "\\\\\\0")
  list(JOIN ${flags} " " ${flags})
endforeach()
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pc_prefix)
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})

set(package ${PROJECT_BINARY_DIR}/package)
configure_file(cmake/graft.pc.in ${package}/graft.pc @ONLY)
configure_file(cmake/GraftConfig.cmake.in ${package}/GraftConfig.cmake @ONLY)
write_basic_package_version_file(${package}/GraftConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${package}/graft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES ${package}/GraftConfig.cmake ${package}/GraftConfigVersion.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Graft)
install(EXPORT GraftTargets NAMESPACE Graft:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Graft)
