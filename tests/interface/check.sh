#!/usr/bin/env bash
# Compares the public interface of a build with interface.txt, so that nothing leaves it or joins it unnoticed.
#   check.sh BUILD_DIR [--update]
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C
build=$1
# shellcheck source=tests/install/common.sh
. "$(dirname "$0")/../install/common.sh"
list=$tests/interface/interface.txt
PATH=$build/bin:$PATH

label() {
  sed "s/^/$* /"
}

# PETSc finds the plugin's entry by its name, so no header declares it.
declared_symbols() {
  echo PetscDLLibraryRegister_graft
  # What is left of a declaration is a type and a name, and then other names after commas.
  sed -n '/^GRAFT_EXTERN/s/[([;].*//p' "$source_dir"/include/*.h | tr , '\n' | sed 's/.*[ *]//'
}

list_symbols() {
  nm -D --defined-only "$build/lib/libgraft.so" | cut -d' ' -f3 | sort >exported
  declared_symbols | sort | diff - exported >&2 || fail "include/ declares (<) other symbols than the library exports (>)"
  label symbol <exported
}

# What graftsite.h offers to kernels is compiled into them. Its last part is private.
list_inline_functions() {
  sed -nE '/^\/\* The rest is/q; s/^(GRAFT_INLINE [^(]* |#define )(Graft[A-Za-z]+)\(.*/\2/p' "$source_dir/include/graftsite.h" | label inline
}

# options_read GREP_ARGUMENT... prints the options that sources name.
options_read() {
  grep -rhoE '"-[a-z][a-z0-9_%]*"' "$@" | tr -d '"' | sort -u
}

list_library_options() {
  options_read --exclude-dir=cli "$source_dir/src" | grep graft | sed 's/%./*/' | label option library
}

options_in_help() {
  sed -nE 's/^Usage://p; s/^  (-[a-z0-9_]+(, -[a-z0-9_]+)*).*/ \1/p' | grep -oE '[[ ]-[a-z0-9_]+' | cut -c2- || true
}

# list_command WORD... lists a subcommand, and those below it.
list_command() {
  local help member
  help=$(graft help "$@")
  echo command graft "$@"
  options_in_help <<<"$help" | label option graft "$@"
  while read -r member; do
    list_command "$@" "$member"
  done < <(sed -nE 's/^  ([a-z]+) .*/\1/p' <<<"$help")
}

# The options are taken from the help. It must name each that the programs read, and no other; PETSc's own are left aside.
list_commands() {
  local not_ours='^-(h|help|version|(ksp|pc|dll|options)_.*)$'
  {
    list_command
    graft-bench -help | options_in_help | label option graft-bench
    graft-bench -help | sed -nE 's/^  ([a-z]+) .*/command graft-bench \1/p'
  } >commands
  awk '$1 == "option" { print $NF }' commands | grep -vE "$not_ours" | sort -u >documented
  comm -23 <(options_read "$source_dir/src/cli" "$source_dir/bench" | grep -vE "$not_ours|^-graft") documented >odd
  comm -13 <(options_read "$source_dir/src" "$source_dir/bench") documented >>odd
  [[ ! -s odd ]] || fail "these options are read but in no help, or the reverse: $(xargs <odd)"
  cat commands
}

# A PETSc that was built for a GPU has some of our aliases itself.
list_types() {
  "$build/tests/list_types" >types
  grep '^type' types
  sed -n 's/^stock/type/p' types | grep -xFf "$list" || true
}

keys() {
  grep -oE '"[a-z0-9_]+": ' | tr -d '": '
}

# keys_of SUBCOMMAND ARGUMENT...
keys_of() {
  local words
  read -ra words <<<"$1"
  graft "${words[@]}" "${@:2}" -graft_device cpu -json >json 2>log || fail "graft $*: $(cat log)"
  keys <json | label key graft "$1"
}

list_command_keys() {
  local ensemble=(-colors 2 -extents "2,2,2,2" -beta 2 -thermalize 1 -updates 1)
  keys_of info
  keys_of solve poisson5:2 -graft_view_json usage.json
  sed 's/\("fallbacks": \).*/\1/' usage.json | keys | label key -graft_view_json
  keys_of multiply poisson5:2 poisson5:2
  keys_of "gauge generate" "${ensemble[@]}" -algorithm hmc -start hot -o links
  keys_of "gauge info" links
  keys_of "gauge convert" links converted -format ildg
  keys_of "gauge pion" links -mass 1
  keys_of "gauge flow" links -step 0.01 -steps 4 -reference 1e-4
  { graft solve -json 2>/dev/null || true; } | keys | label key graft
}

# Peers differ from build to build, so their keys are left out. Memory is told only of a GPU.
# A suite's keys are on its own line and those of its rows.
list_bench_keys() {
  graft-bench -graft_device sim64 -size tiny -samples 1 -no_peers -stock -json >json
  awk '
    /^"[a-z]+": \{"rows"/ { split($0, parts, "\""); suite = parts[2] " "; sub(/^"[a-z]+"/, "") }
    /^"correct"/ { suite = "" }
    {
      while (match($0, /"[a-z0-9_]+": /)) {
        print "key graft-bench " suite substr($0, RSTART + 1, RLENGTH - 4)
        $0 = substr($0, RSTART + RLENGTH)
      }
    }' json
}

{
  list_symbols
  list_inline_functions
  list_library_options
  list_commands
  list_types
  list_command_keys
  list_bench_keys
} >found
grep -vE ' sim(32|64)$' found | sort -u >current

changes=$(diff "$list" current | sed -n 's/^</gone:/p; s/^>/new: /p') || true
[[ -n $changes ]] || exit 0
echo "$changes"
if [[ ${2:-} == --update ]]; then
  cp current "$list"
else
  fail "the interface has changed. Nothing may go within a major version. If this is meant: cmake --build $build --target update_interface"
fi
