# graft run: what reaches the program, and what comes back.
include(${CMAKE_CURRENT_LIST_DIR}/support.cmake)

graft(7 run -- sh -c "exit 7")
expect_match("${out}${err}" "^$")
graft(0 run -- printenv PETSC_OPTIONS)
expect_match("${out}" "^-dll_append \"?/.*/libgraft\\.so\"? -graft\n$")
graft(0 run -- printf "%s|" -help "a b" --)
expect_match("${out}" "^-help\\|a b\\|--\\|$")
graft(0 run -help)
expect_match("${out}" "^Usage: graft run")

# Values reach PETSc as they were typed, and win over inherited ones.
set(ENV{PETSC_OPTIONS} "-graft_device cpu -text inherited")
foreach(text "two  words" "it's $HOME `id` \\ %s" "a\"b" "-1 -2")
  graft(0 run -text ${text} -- ${STOCK_PROGRAM})
  if(NOT out STREQUAL "sum 300\ntext ${text}\n")
    fail("The program did not get: ${text}")
  endif()
endforeach()
graft(0 run -- ${STOCK_PROGRAM})
expect_match("${out}" "text inherited")
graft(2 run -text "a \"b\" c" -- ${STOCK_PROGRAM})
expect_one_line("no way to quote")

graft(0 run -dll_append theirs.so -- printenv PETSC_OPTIONS)
expect_match("${out}" "-dll_prepend .*libgraft.* -dll_append theirs.so")

graft(2 run true)
expect_one_line("must follow --")
graft(2 run stray -- true)
expect_one_line("'stray' is neither")
graft(1 run -- ./absent)
expect_one_line("./absent: cannot run")

# Open MPI cannot start with this setting, and `graft run` must not try to.
set(ENV{OMPI_MCA_pml} none-such)
graft(0 run -- true)
