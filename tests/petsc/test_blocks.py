"""The reading of test blocks, and the choice of cases."""

import unittest

from blocks import Case, FormatError, read_cases
from installation import is_met
from selection import broadest_first, select


def cases_of(block: str, path: str = "mat/ex1.c") -> list[Case]:
    return read_cases(path, f"int main(void);\n/*TEST\n{block}\nTEST*/\n")


def names(cases: list[Case]) -> list[str]:
    return [case.name for case in cases]


class Blocks(unittest.TestCase):
    def test_source_without_blocks(self) -> None:
        self.assertEqual(read_cases("mat/ex1.c", "int main(void);"), [])

    def test_fortran_comment(self) -> None:
        (case,) = read_cases("mat/ex1f.F90", "end\n!/*TEST\n!\n!   test:\n!      nsize: 2\n!      requires: !single\n!\n!TEST*/\n")
        self.assertEqual((case.name, case.ranks, case.requires), ("mat/ex1f_1", 2, ("!single",)))

    def test_defaults(self) -> None:
        (case,) = cases_of("  test:")
        self.assertEqual((case.name, case.ranks, case.args, case.disabled), ("mat/ex1_1", 1, "", False))

    def test_comments_continuations_and_repeated_keys(self) -> None:
        (case,) = cases_of("""
          # about the test
          test:
            nsize : 3 # ranks
            args: -a 1 \\
                  -view ascii::info
            #args: -unused
            args: -b> ex1.tmp 2>&1""")
        self.assertEqual((case.ranks, case.args), (3, "-a 1 -view ascii::info -b"))

    def test_set_is_inherited(self) -> None:
        first, second, third = cases_of("""
          testset:
            suffix: set
            nsize: 2
            args: -a
            requires: hypre
            test:
              suffix: own
              nsize: 4
              args: -b
              requires: !complex
            test:
              args: -c
            filter: sort
          test:
            suffix: alone""")
        self.assertEqual((first.name, first.ranks, first.args, first.requires), ("mat/ex1_set_own", 4, "-a -b", ("hypre", "!complex")))
        self.assertEqual((second.name, second.ranks, second.args, second.filter), ("mat/ex1_set+a", 2, "-a -c", "sort"))
        self.assertEqual((third.name, third.ranks, third.args, third.filter), ("mat/ex1_alone", 1, "", ""))

    def test_loops_multiply(self) -> None:
        cases = cases_of("""
          test:
            nsize: {{1 2}separate output}
            args: -shift {{-1 0}} -fixed -keep {{-1 0}shared output}""")
        self.assertEqual(len(set(names(cases))), 8)
        self.assertEqual((cases[6].name, cases[6].ranks), ("mat/ex1_1+nsize=2,shift=0,keep=-1", 2))
        self.assertEqual(cases[6].args, "-shift 0 -fixed -keep -1")

    def test_build_applies_to_every_test(self) -> None:
        (case,) = cases_of("""
          build:
            requires: double
            depends: helper.c
            TODO: broken
          test:
            requires: mumps""")
        self.assertEqual((case.requires, case.program.depends, case.disabled), (("double", "mumps"), ("helper.c",), True))

    def test_surroundings(self) -> None:
        (case,) = cases_of("""
          test:
            env: A=1
            command: ${exec} -h
            localrunfiles: options data/in
            filter: Error: grep -o "PETSC ERROR: x" """)
        self.assertEqual((case.env, case.command, case.files), ("A=1", "${exec} -h", ("options", "data/in")))
        self.assertEqual((case.filter, case.expects_error), ('grep -o "PETSC ERROR: x"', True))

    def test_variables_are_left_to_the_shell(self) -> None:
        (case,) = cases_of("  test:\n    args: -f ${wPETSC_DIR}/int@PETSC_INDEX_SIZE@")
        self.assertEqual(case.args, "-f ${wPETSC_DIR}/int$PETSC_INDEX_SIZE")

    def test_bad_blocks_are_refused(self) -> None:
        for block in ("  test:\n    arguments: -a", "  args: -a", "  test:\n    nsize: two", "  test:\n    -a"):
            with self.subTest(block), self.assertRaises(FormatError):
                cases_of(block)


class Choice(unittest.TestCase):
    def setUp(self) -> None:
        self.cases = cases_of("  test:\n    nsize: {{1 2 3}}\n  test:\n    suffix: 2") + cases_of("  test:", "mat/ex10.c")

    def test_requirements(self) -> None:
        macros = {"PETSC_HAVE_HYPRE": "1", "PETSC_USE_REAL_DOUBLE": "1", "PETSC_USE_LOG": "1", "PETSC_SIZEOF_INT": "4"}
        for requirement in ("hypre", "double", "!single", "!complex", "defined(PETSC_USE_LOG)", "!defined(PETSC_USE_DEBUG)", "int32"):
            self.assertTrue(is_met(requirement, macros), requirement)
        for requirement in ("cuda", "!hypre", "complex", "!double", "defined(PETSC_USE_DEBUG)", "int64"):
            self.assertFalse(is_met(requirement, macros), requirement)

    def test_patterns(self) -> None:
        for pattern, count in (("mat/ex1", 4), ("mat/ex1_1", 3), ("mat/ex1_1+nsize=2", 1), ("mat/*", 5)):
            self.assertEqual(len(select(self.cases, [pattern])), count, pattern)
        with self.assertRaisesRegex(ValueError, "mat/ex2"):
            select(self.cases, ["mat/ex1", "mat/ex2"])

    def test_order(self) -> None:
        ordered = broadest_first(self.cases)
        self.assertCountEqual(ordered, self.cases)
        self.assertEqual(len({case.program for case in ordered[:2]}), 2)
        self.assertEqual(len({case.test for case in ordered[:3]}), 3)
