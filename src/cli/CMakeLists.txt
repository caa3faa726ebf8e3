add_executable(graft_cli arguments.c gauge.c gauge_convert.c gauge_flow.c gauge_generate.c gauge_info.c gauge_pion.c generate_plan.c
  generate_report.c info.c lifecycle.c main.c matrix.c messages.c method.c multiply.c outputs.c pace.c report.c run.c solve.c)
target_link_libraries(graft_cli PRIVATE graft graft_flags ${CMAKE_DL_LIBS} m)
set_target_properties(graft_cli PROPERTIES OUTPUT_NAME graft BUILD_RPATH_USE_ORIGIN ON)
