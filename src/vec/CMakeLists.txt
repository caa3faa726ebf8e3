target_sources(graft PRIVATE access.c device.c index.c map.c reduce.c state.c view.c)
