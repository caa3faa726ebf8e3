target_sources(graft PRIVATE agree.c buffer.c foreign.c halo.c memory.c message.c norm.c number.c output.c registry.c replacement.c
  report.c route.c scope.c settings.c usage.c)
