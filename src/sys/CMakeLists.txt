target_sources(graft PRIVATE agree.c buffer.c foreign.c halo.c initialize.c memory.c message.c output.c registry.c replacement.c report.c
  route.c scope.c usage.c)

# PETSc closes a plugin at exit, when OpenMP's threads and objects that the program leaked may still point into it.
target_link_options(graft PRIVATE LINKER:-z,nodelete)
