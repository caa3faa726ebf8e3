# With no options, graft solve converges on each of the public matrices that is real, square and not singular.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

skip_without_data()

foreach(name 1138_bus.mtx adder_dcop_05.mtx ani4.mtx bayer10.mtx bcsstk13.mtx bcsstk16_converted.mtx fullrsa.mtx
    plskz362_converted.mtx rdb200.petsc spd-real-int64-float64.petsc west0067_converted.mtx)
  graft(0 solve $ENV{GRAFT_TEST_DATA}/matrices/${name} -json)
  expect_solved()
endforeach()

graft(1 solve $ENV{GRAFT_TEST_DATA}/mtx-forms/refuse/claims-huge-count.mtx)
expect_one_line("line 3: the file is cut short")
