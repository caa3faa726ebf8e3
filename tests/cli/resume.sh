#!/usr/bin/env bash
# graft gauge generate: a run that is stopped or killed resumes to the bits of one that is not, and a bad checkpoint is refused.
#   resume.sh FOLDER GRAFT DEVICE [MPIEXEC RANKS_FLAG RANKS]
set -euo pipefail
folder=$1 graft=$2 device=$3
launcher=("${@:4}")
rm -rf "$folder"
mkdir -p "$folder"
cd "$folder"
export OMPI_MCA_odls_base_sigkill_timeout=0

chain=(gauge generate -graft_device "$device" -colors 2 -extents "2,2,4,4" -beta 2.3 -algorithm hmc -thermalize 10 -json)
updates=40
parts=(-checkpoint run -resume -history parts.csv -o parts.cfg)

fail() {
  echo "$1" >&2
  cat err >&2
  exit 1
}

generate() { "${launcher[@]}" "$graft" "${chain[@]}" -updates "$updates" "$@" >out 2>err; }
averages() { sed 's/, "seconds".*//' out; }
refuses() {
  ! generate "${@:2}" || fail "${*:2} was not refused"
  grep -q "graft: .*$1" err || fail "the error does not say '$1'"
}

# interrupt SIGNAL LINES signals one rank of a run without end, once the checkpoint's state has that many lines.
interrupt() {
  rm -f pid
  # shellcheck disable=SC2016 # each rank's shell expands these
  "${launcher[@]}" sh -c 'echo $$ >>pid; exec "$@"' sh "$graft" "${chain[@]}" -updates 1000000 "${parts[@]}" -save_every 1 >out 2>err &
  local job=$!
  until [[ -s pid && -e run.state && $(wc -l <run.state) -ge $2 ]]; do
    kill -0 "$job" || fail "the run ended by itself"
    sleep 0.01
  done
  kill -s "$1" "$(tail -n 1 pid)"
  wait "$job" 2>/dev/null
}
lines() { wc -l <run.state; }

interrupt TERM 16 || fail "SIGTERM did not end the run cleanly"
grep -q '"finished": false' out || fail "a stopped run counts as finished"
# After a kill, these two might be of different saves.
cp run.state early.state
cp run early
for more in 1 2 5; do
  ! interrupt KILL $(($(lines) + more)) || fail "SIGKILL did not kill"
done
updates=$(($(lines) + 10))
generate -history whole.csv -o whole.cfg || fail "the whole run failed"
whole=$(averages)
[[ $whole == *'"plaquette": 0.'*'"plaquette_error"'*'"acceptance"'*'"exp_minus_dh"'* ]] || fail "keys are missing from $whole"

resumes_to_whole() {
  generate "${parts[@]}" || fail "$1: the run does not resume"
  [[ $(averages) == "$whole" ]] || fail "$1: $(averages) is not $whole"
  cmp whole.csv parts.csv
  cmp whole.cfg parts.cfg
}
resumes_to_whole "after signals"
((${#launcher[@]} == 0)) || exit 0

# What a kill leaves between the steps of a save.
cp run.state late.state
cp early.state run.state
refuses "does not belong" "${parts[@]}"
cp late.state run.state.new
resumes_to_whole "with new links and an old state"
cp early run
cp early.state run.state
cp late.state run.state.new
resumes_to_whole "with a new state and old links"

refuses "already there" -checkpoint run
refuses "with seed 1, but this one has seed 2" "${parts[@]}" -seed 2
head -c 400 late.state >run.state
refuses "cut or corrupt" "${parts[@]}"
sed '1s/1/2/' late.state >run.state
refuses "format version 2" "${parts[@]}"
refuses "needs -mass" -csw 1
