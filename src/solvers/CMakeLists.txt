target_sources(graft PRIVATE dmda.c ksp.c pc.c register.c)
