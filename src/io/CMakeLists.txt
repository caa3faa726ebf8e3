find_package(ZLIB REQUIRED)
target_sources(graft PRIVATE binary.c entries.c load.c market.c patterns.c plain.c read.c rows.c save.c stream.c text.c workload.c)
target_link_libraries(graft PRIVATE $<BUILD_INTERFACE:ZLIB::ZLIB>)
