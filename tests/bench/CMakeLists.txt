# graft-bench at tiny sizes: its checks and its output, never its times.
function(graft_add_bench_test name script)
  graft_add_test(bench.${name} LABELS bench
    COMMAND ${CMAKE_COMMAND} -DBENCH=$<TARGET_FILE:graft-bench> ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
endfunction()

get_property(gpu_devices GLOBAL PROPERTY GRAFT_GPU_DEVICES)
get_property(host_peers TARGET graft-bench PROPERTY HOST_PEERS)
list(JOIN host_peers , host_peers)
foreach(device cpu ${gpu_devices})
  graft_add_bench_test(suites.${device} suites -DDEVICE=${device} -DHOST_PEERS=${host_peers})
endforeach()
graft_add_bench_test(suites.cpu.2 suites -DDEVICE=cpu "-DLAUNCHER=${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2")
graft_add_bench_test(options options)
