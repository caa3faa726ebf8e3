target_sources(graft PRIVATE initialize.c petsc_build.c)

# PETSc closes a plugin at exit, when OpenMP's threads and objects that the program leaked may still point into it.
target_link_options(graft PRIVATE LINKER:-z,nodelete)
