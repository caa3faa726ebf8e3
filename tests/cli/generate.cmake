# graft gauge generate and flow: old checkpoints, files that must not be lost, and options that must not be ignored.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

set(ENV{PETSC_OPTIONS} "-graft_device cpu")
set(small gauge generate -colors 2 -extents 2,2,2,2 -beta 2.3 -thermalize 2)

# The files of checkpoints/ are of format version 1, which every release must read. Never write them anew.
# resume_old(NAME LAST_ROW OPTION...) goes on for one update from the four of that checkpoint.
function(resume_old name last_row)
  file(COPY ${CMAKE_CURRENT_LIST_DIR}/checkpoints/${name} ${CMAKE_CURRENT_LIST_DIR}/checkpoints/${name}.state
    DESTINATION ${FOLDER} NO_SOURCE_PERMISSIONS)
  graft(0 ${small} -updates 3 -resume ${name} -history ${name}.csv ${ARGN})
  file(STRINGS ${FOLDER}/${name}.csv rows)
  expect_match("${rows}" ";4,1,${last_row};5,1,[^;]+$")
endfunction()

resume_old(heatbath 6.8408859273795219e-1 -algorithm heatbath -seed 5000000000 -graft_sampler_overrelax 3)
resume_old(clover 3.8256647547016948e-1,-5.5898359409411569e-2,1,1 -algorithm hmc -trajectory_length 0.5 -mass 0.1 -csw 1.25 -representation adjoint
  -graft_sampler_hasenbusch 0.5,1 -graft_sampler_integrator omelyan -graft_sampler_heavy_substeps 1 -graft_sampler_gauge_substeps 2
  -graft_sampler_action_rtol 1e-11 -graft_sampler_force_rtol 1e-10)

graft(0 gauge flow heatbath -step 0.01 -steps 20 -history flow.csv)
file(STRINGS ${FOLDER}/flow.csv rows)
expect_match("${err}|${rows}" "^\\|time,plaquette_action,[^;]*;0,.*;7e-2,.*;2e-1,[^;]+$")

# These runs would outlast the test, were they not refused at once.
set(endless ${small} -algorithm heatbath -updates 1000000000)
file(MAKE_DIRECTORY ${FOLDER}/folder)
graft(1 ${endless} -history folder)
expect_one_line("folder: cannot write: Is a directory")
graft(2 ${endless} -checkpoint run -history folder/../run)
expect_one_line("-history and -checkpoint must be different files")
if(RANKS GREATER 1)
  return()
endif()
graft(1 ${endless} -o absent/)
expect_one_line("absent/: cannot write")
graft(1 ${endless} -o /dev/null)
expect_one_line("not a regular file")
graft(2 ${endless} -checkpoint run -o run.state)
expect_one_line("-o and the checkpoint's state must be different files")
file(CREATE_LINK heatbath ${FOLDER}/link SYMBOLIC)
graft(2 ${endless} -start heatbath -history link)
expect_one_line("-start and -history must be different files")
graft(2 gauge flow heatbath -step 0.01 -steps 1 -history ./heatbath)
expect_one_line("-history and the input must be different files")
graft(2 gauge flow heatbath -step 0.01 -steps 1 -history out -o out)
expect_one_line("-history and -o must be different files")

graft(2 ${endless} -graft_sampler_thermalize 100)
expect_one_line("takes -thermalize, not -graft_sampler_thermalize")
graft(0 ${small} -updates 0 -algorithm heatbath -graft_sampler_integrator leapfrog)
expect_one_line("-graft_sampler_integrator was not used")
graft(0 ${small} -updates 0 -algorithm hmc -graft_sampler_overrelax 1 -graft_sampler_gauge_substeps 3 -graft_sampler_max_it 5)
foreach(option overrelax gauge_substeps max_it)
  expect_match("${err}" "-graft_sampler_${option} was not used")
endforeach()
graft(0 ${small} -updates 0 -algorithm heatbath -start heatbath)
expect_one_line("give a new -seed")

# Standard output is a pipe here, and gets each row once.
graft(0 ${small} -updates 2 -algorithm heatbath -history /dev/stdout -save_every 1 -o numbered)
expect_match("${out}" "^update,thermalized,plaquette\n1,0,[^\n]+\n2,0,[^\n]+\n3,1,[^\n]+\n4,1,[^\n]+\ndevice")

graft(2 gauge flow heatbath -step 0.01 -steps 1.5)
expect_one_line("-steps needs a whole number")
graft(0 gauge flow heatbath -step 0.4 -steps 10)
expect_one_line("the action rose at t = .*lower -step")

# The tutorial's script, on multiples of cosh m (t - 2) with m = log 2.
file(WRITE ${FOLDER}/a.csv "t,correlator\n0,2.125\n1,1.25\n2,1\n3,1.25\n")
file(WRITE ${FOLDER}/b.csv "t,correlator\n0,4.25\n1,2.5\n2,2\n3,2.5\n")
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../../examples/effective_mass.sh plot.svg a.csv b.csv WORKING_DIRECTORY ${FOLDER}
  OUTPUT_VARIABLE out)
file(READ ${FOLDER}/plot.svg plot)
expect_match("${out}${plot}" "^t,mass,error\n1,0.6931,0.0000\n2,0.6931,0.0000\n<svg.*<circle.*</svg>")

# A key that is wider than its column still stands apart from its value.
graft(0 ${small} -updates 4 -algorithm hmc)
expect_match("${out}" "\nexp_minus_dh_error [0-9]")
