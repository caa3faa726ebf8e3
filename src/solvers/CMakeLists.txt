target_sources(graft PRIVATE ksp.c pc.c register.c)
