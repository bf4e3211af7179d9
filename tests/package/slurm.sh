#!/usr/bin/env bash
# A tune on Slurm survives tasks that are killed and requeued. Run by scripts/test-slurm.
# shellcheck source=tests/package/sandbox.sh
source "$(dirname "$0")/sandbox.sh"

(($$ == 1)) || fail "this changes the host name and the network, so run it through scripts/test-slurm"

# wait_until WHAT COMMAND...
wait_until() {
  local deadline=$((SECONDS + 400))
  until "${@:2}"; do
    if ((SECONDS > deadline)); then
      tail -n 20 ./*.log shared/*.shards/*.log
      fail "gave up waiting until $1"
    fi
    sleep 0.2
  done
}

node_is_idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
job_is() { [[ $(squeue --noheader --states=all --jobs="$1" --format=%T) == "$2" ]]; }
holds_trials() { [[ -e $1 && -n $(sqlite3 -readonly "$1" 'SELECT 1 FROM trials LIMIT 1') ]]; }

# holds_all_of WHOLE PART: merging the part would change nothing.
holds_all_of() {
  cp "$1" union.db
  clhone db merge "$2" --db union.db
  [[ $(sqlite3 union.db .dump) == "$(sqlite3 -readonly "$1" .dump)" ]]
}

start_slurm() {
  hostname localhost
  ip link set lo up
  # The resolver offers IPv4 only where there is an address besides 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
  mkdir state spool
  chmod 0755 .
  export SLURM_CONF=$sandbox/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$sandbox/munge.socket,cred_expire=10
StateSaveLocation=$sandbox/state
SlurmdSpoolDir=$sandbox/spool
SlurmctldPidFile=$sandbox/slurmctld.pid
SlurmdPidFile=$sandbox/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=sched_interval=1,batch_sched_delay=0
NodeName=localhost NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=localhost Default=YES
END
  mungekey --create --keyfile=munge.key
  munged --key-file="$sandbox/munge.key" --socket="$sandbox/munge.socket" --pid-file="$sandbox/munge.pid" \
    --seed-file="$sandbox/munge.seed" --log-file="$sandbox/munge.log"
  slurmctld -D >slurmctld.log 2>&1 &
  slurmd -D >slurmd.log 2>&1 &
  wait_until "the node is up" node_is_idle
}

start_slurm
mkdir shared node-local
clhone tune gemm:40x40x40 --trials 1 --db shared/cluster.db
problems=(gemm:64x64x64 gemm:16x256x256 gemm:256x16x128)
ids=$(SLURM_TMPDIR=$sandbox/node-local CLHONE_CHECKPOINT_SECONDS=1 \
  "$source_folder/scripts/slurm-tune" 3 shared/cluster.db "${problems[@]}" --budget 12s)
read -r array merge <<<"$ids"

# No warning, as when a node fails: the task is frozen before Slurm is told, so it never gets to publish again.
victim=shared/cluster.db.shards/$array-2
wait_until "task 2 has published a trial" holds_trials "$victim.db"
scancel --full --signal=STOP "${array}_2"
cp "$victim.db" before-kill.db
read -ra processes < <(scontrol listpids | awk 'NR > 1 { printf "%s ", $1 } END { print "" }')
scontrol requeue "${array}_2"
kill -KILL "${processes[@]}" 2>/dev/null || true

# With a warning, as when a job is preempted.
warned=shared/cluster.db.shards/$array-3
wait_until "task 3 has published a trial" holds_trials "$warned.db"
scontrol requeue "${array}_3"

wait_until "all jobs have ended" queue_is_empty
tail shared/*.shards/*.log
job_is "$merge" COMPLETED || fail "the merge did not complete"
grep -q '^Resuming from' "$victim.log" || fail "task 2 did not resume"
grep -q '^Resuming from' "$warned.log" || fail "task 3 did not resume"
leftovers=(node-local/*/)
[[ ${#leftovers[@]} == 1 && -d ${leftovers[0]} ]] || fail "only the killed task should leave files: ${leftovers[*]}"
if holds_all_of before-kill.db "$victim.db"; then fail "task 2 added nothing after it resumed"; fi

clhone db check --db shared/cluster.db
for part in before-kill.db shared/cluster.db.shards/"$array"-{1,2,3}.db; do
  holds_all_of shared/cluster.db "$part" || fail "the merge lacks trials of $part"
done
for problem in gemm:40x40x40 "${problems[@]}"; do
  [[ $(clhone query "$problem" --db shared/cluster.db --json) == *'"match": "exact"'* ]] || fail "$problem is not tuned"
done

scontrol shutdown
wait
echo "PASSED"
