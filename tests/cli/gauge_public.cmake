# graft gauge, on the configurations under GRAFT_TEST_DATA.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

skip_without_data()
skip_without_device()

set(ENV{PETSC_OPTIONS} "-graft_device ${DEVICE}")
set(data $ENV{GRAFT_TEST_DATA}/gauge)
graft(1 gauge info ${data}/julia_su4_4x4x4x4_bare.lime)
expect_one_line("-extents X,Y,Z,T")
graft(0 gauge info ${data}/julia_su4_4x4x4x4_bare.lime -extents 4,4,4,4 -json)
expect_json(colors EQUAL 4)
expect_between(0.344072574855 0.344072574857 plaquette)

graft(0 gauge pion ${data}/pg_su3_4x4x4x8_b5.7.hirep -mass 0.1 -csw 1 -json)
expect_between(9.35144680e-01 9.35144689e-01 correlator 0)
expect_between(2.10872273e-04 2.10872276e-04 correlator 4)
expect_between(4.81307259e-02 4.81307264e-02 correlator 7)
# For SU(3) the antisymmetric links are the conjugate ones, but for the boundary sign in this file, which cancels.
graft(0 gauge pion ${data}/pg_su3_4x4x4x8_b5.7.hirep -mass 0.1 -csw 1 -representation antisymmetric -graft_dirac_boundary_t periodic -json)
expect_between(2.10872273e-04 2.10872276e-04 correlator 4)

# A chain from that file begins with its plaquette.
graft(0 gauge generate -start ${data}/pg_su3_4x4x4x8_b5.7.hirep -beta 5.7 -algorithm hmc -trajectory_length 1e-8 -thermalize 0 -updates 1 -json)
expect_between(0.5499096 0.5499097 plaquette)

graft(0 gauge flow ${data}/milc_4x4x4x4_le.milc -step 0.01 -steps 50 -reference 0.01 -history flow.csv -o flowed -json)
expect_between(60.887951 60.887954 plaquette_action)
expect_between(26.390727 26.390728 clover_action)
expect_between(0.0013791 0.0013793 charge)
expect_between(0 0.5 t0)
file(STRINGS ${FOLDER}/flow.csv lines)
list(LENGTH lines count)
expect_match("${count} ${lines}" "^52 time,plaquette_action,.*;5e-1,60.88795")
graft(0 gauge flow flowed -step 0.01 -steps 0 -json)
expect_between(60.887 60.889 plaquette_action)

# HiRep's and openQCD's own files of the same links differ from ours in the rounding of the plaquette at most.
foreach(pair "hirep;openqcd;24" "openqcd;hirep;28")
  list(POP_FRONT pair from to header)
  graft(0 gauge convert ${data}/qcd1_8x8x8x8.${from} c -format ${to})
  file(READ ${FOLDER}/c ours OFFSET ${header} HEX)
  file(READ ${data}/qcd1_8x8x8x8.${to} theirs OFFSET ${header} HEX)
  if(NOT ours STREQUAL theirs)
    fail("The links differ from those in ${to}'s own file")
  endif()
endforeach()
