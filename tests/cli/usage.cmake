# Help, wrong usage, errors, warnings and the form of the JSON.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

graft(0 --help)
expect_match("${out}" "^Usage: graft COMMAND.*info.*run.*solve.*multiply")
graft(0 solve -h)
expect_match("${out}" "^Usage: graft solve MATRIX.*-rhs.*not converged.\n$")
graft(2 frobnicate)
expect_one_line("unknown command 'frobnicate'")
graft(2 solve poisson5:2 poisson5:3)
expect_one_line("unexpected argument 'poisson5:3'")
graft(2 solve poisson5:2 -o)
expect_one_line("-o needs the name of a file")
graft(2 multiply poisson5:2 poisson5:2 -product ba -json)
expect_json(error MATCHES "-product must be")

# A matrix taken for an option's value must not be overwritten.
write_matrix(a.mtx "array real general" "1 1" 2)
graft(2 solve -log_view a.mtx)
expect_one_line("the word after -log_view")
read_matrix(a.mtx)
expect_match("${lines}" "^1 1;2$")

graft(0 info -json -graft_device cpu)
expect_json(version STREQUAL ${VERSION})
expect_json(petsc MATCHES "^3\\.[0-9]+\\.[0-9]+$")
expect_json(devices MATCHES "\"cpu\"")
graft(1 solve a.mtx -graft_device abacus)
expect_one_line("abacus")
graft(1 solve a.mtx -graft_device cpu -ksp_type guesswork)
expect_one_line("guesswork")
graft(1 solve a.mtx -o absent/x.mtx)
expect_one_line("absent/x.mtx: cannot write")

# PETSc's own output stays out of the JSON, and only an option that nothing read is warned of.
graft(0 solve -json a.mtx -graft_device cpu -ksp_monitor -log_view -ksp_tpye cg)
expect_solved()
expect_match("${err}" "KSP Residual norm")
string(REGEX MATCHALL "warning: the option [^ ]*" warnings "${err}")
expect_match("${warnings}" "^warning: the option -ksp_tpye$")

string(ASCII 255 notUnicode)
graft(1 solve "a \"b\"\\\tü\n${notUnicode}%s.mtx" -json -graft_device cpu)
expect_one_line("cannot open")
string(JSON error GET "${out}" error)
string(FIND "${error}" "a \"b\"\\\tü\n�%s.mtx: cannot open" place)
expect_match("${place}" "^0$")

# One rank fails while the other waits for it.
if(RANKS GREATER 1)
  set(launcher ${MPIEXEC} ${RANKS_FLAG} 1 ${GRAFT} solve poisson5:4 -graft_device cpu : ${RANKS_FLAG} 1)
  graft(1 solve poisson5:4 -graft_device cpu -ksp_rtol guesswork)
  expect_one_line("rank 1: .*guesswork")
endif()
