target_sources(graft PRIVATE agree.c load.c rows.c workload.c)
