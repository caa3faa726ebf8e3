# Gauge updates, fermion forces and Markov chains. Tests are named simulation.all.DEVICE.RANKS and labelled with their device.
# Cases may use what ../lattice/lattice.h declares, and the library's own headers under src/lattice/update.
set(support ../lattice/fields.c ../lattice/grids.c ../lattice/options.c ../lattice/plain.c ../lattice/plain_dirac.c)
graft_add_suites(graft-simulation-tests suites ${support})
target_include_directories(graft-simulation-tests PRIVATE ../lattice)
graft_embed_library(graft-simulation-tests)
set_source_files_properties(../lattice/plain.c PROPERTIES COMPILE_OPTIONS "-O2;-fcx-limited-range")

foreach(device cpu sim32 sim64 cuda hip)
  graft_add_cases(simulation.all graft-simulation-tests ${device} 1)
endforeach()
foreach(device cpu sim64 cuda hip)
  graft_add_cases(simulation.all graft-simulation-tests ${device} 2)
endforeach()
