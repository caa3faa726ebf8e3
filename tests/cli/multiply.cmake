# graft multiply, against products worked by hand.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)
set(ENV{PETSC_OPTIONS} "-graft_device cpu")

function(expect_product kind first second)
  graft(0 multiply ${first} ${second} -product ${kind} -o c.mtx -json)
  read_matrix(c.mtx)
  expect_match("${lines}" "^${ARGN}$")
  set(out "${out}" PARENT_SCOPE)
endfunction()

write_matrix(a.mtx "array real general" "2 2" 1 0 2 3)       # [1 2; 0 3]
write_matrix(b.mtx "array real general" "2 3" 2 -1 0 0 4 0) # [2 0 4; -1 0 0]

expect_product(ab a.mtx b.mtx "2 3 3" "1 1 0" "1 3 4" "2 1 -3") # the first entry cancels, and stays
expect_json(rows EQUAL 2)
expect_json(columns EQUAL 3)
expect_json(nonzeros EQUAL 3)
expect_json(frobenius_norm EQUAL 5)
expect_json(seconds GREATER_EQUAL 0)
expect_product(atb a.mtx b.mtx "2 3 4" "1 1 2" "1 3 4" "2 1 1" "2 3 8")
expect_product(abt b.mtx b.mtx "2 2 4" "1 1 20" "1 2 -2" "2 1 -2" "2 2 1")
expect_product(ptap a.mtx b.mtx "3 3 4" "1 1 3" "1 3 8" "3 1 0" "3 3 16")

graft(1 multiply b.mtx a.mtx)
expect_one_line("A is 2 x 3 and B is 2 x 2")

write_matrix(nan.mtx "array real general" "1 1" nan)
graft(0 multiply nan.mtx nan.mtx -json)
expect_match("${out}" "\"frobenius_norm\": null")

# A file that the shell has opened as standard output is added to, not replaced.
if(RANKS EQUAL 1)
  file(WRITE ${FOLDER}/log "earlier\n")
  set(launcher sh -c "\"$@\" >>log" sh)
  graft(0 multiply a.mtx a.mtx -o /dev/stdout)
  file(READ ${FOLDER}/log log)
  expect_match("${log}" "^earlier\n%%MatrixMarket.*\nnonzeros +3\n")
endif()
