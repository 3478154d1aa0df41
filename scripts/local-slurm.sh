#!/usr/bin/env bash
# A private Slurm on loopback, for tests and for trying things: two nodes that each claim 8 CPUs and 2 GPUs.
#   eval "$(scripts/local-slurm.sh start [FOLDER])"
#   scripts/local-slurm.sh stop [FOLDER]
# Each folder has its own configuration, munge socket and ports, so several can run at once.
# LOCAL_SLURM_SETTINGS holds more lines for slurm.conf, such as MaxJobCount=4.
# It needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2.
set -euo pipefail

dir=$(realpath -m "${2:-/tmp/flowscope-slurm}")
nodes=(n1 n2)
PATH=/usr/sbin:/usr/bin:/sbin:/bin:$PATH
# Whatever cluster the caller's environment names, this is not it.
unset "${!SLURM_@}" "${!SCANCEL_@}" "${!SQUEUE_@}"
export SLURM_CONF=$dir/slurm.conf

fail() {
  echo "local-slurm: $*" >&2
  exit 1
}

pid_of() { cat "$dir/run/$1.pid" 2>/dev/null; }

# Process ids are reused, so the command line must name this folder too.
is_ours() { grep -qaF -- "$dir/" "/proc/$1/cmdline" 2>/dev/null; }

running() { is_ours "$(pid_of "$1" || echo none)"; }

within() {
  if [ -e "$dir/run/isolated" ]; then nsenter "--net=/proc/$(pid_of munged)/ns/net" "$@"; else "$@"; fi
}

wait_for() {
  local deadline=$((SECONDS + $1))
  shift
  until "$@"; do
    [ $SECONDS -lt $deadline ] || return 1
    sleep 0.05
  done
}

gone() { ! is_ours "$1"; }
queue_is_empty() { [ -z "$(within squeue --noheader)" ]; }
listening() { [ -n "$(within ss -Hltn "sport = :$1")" ]; }
nodes_are_idle() { [ "$(within sinfo --noheader --Node --format=%t | grep -cx idle)" = ${#nodes[@]} ]; }

stop() {
  [ -d "$dir/run" ] || return 0
  # Jobs would outlive their daemons.
  if running munged && running slurmctld; then
    within scancel --partition=local || true
    wait_for 30 queue_is_empty || true
  fi
  local name pid
  for name in "${nodes[@]}" slurmctld munged; do
    running "$name" || continue
    pid=$(pid_of "$name")
    kill "$pid"
    wait_for 10 gone "$pid" || kill -KILL "$pid"
  done
  rm -rf "$dir/run"
}

# Slurm listens on the address of the host's name, and resolves no name at all where 127.0.0.1 is the only address.
loopback_will_do() {
  [ "$(getent ahostsv4 "$(hostname)" | cut -d' ' -f1 | sort -u)" = 127.0.0.1 ] &&
    [ -n "$(ip -4 -oneline address show scope global)" ]
}

configure() {
  cat >"$SLURM_CONF" <<END
ClusterName=local
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$1
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$dir/run/munge.sock
StateSaveLocation=$dir/run/state
SlurmdSpoolDir=$dir/run/spool-%n
SlurmctldPidFile=$dir/run/slurmctld.pid
SlurmdPidFile=$dir/run/%n.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/%n.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
EnforcePartLimits=ALL
KillWait=10
MessageTimeout=60
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
PartitionName=local Nodes=ALL Default=YES MaxTime=INFINITE State=UP
GresTypes=gpu
${LOCAL_SLURM_SETTINGS:-}
END
  # Slurm hands out any device that it is told is a GPU, and numbers it by its name.
  ln -s /dev/null "$dir/run/gpu0"
  ln -s /dev/zero "$dir/run/gpu1"
  echo "Name=gpu File=$dir/run/gpu[0-1] Flags=nvidia_gpu_env" >"$dir/gres.conf"
  [ -e "$dir/run/isolated" ] || echo CommunicationParameters=NoCtldInAddrAny,NoInAddrAny >>"$SLURM_CONF"
  local node port=$1
  for node in "${nodes[@]}"; do
    mkdir "$dir/run/spool-$node"
    echo "NodeName=$node NodeHostname=localhost NodeAddr=127.0.0.1 Port=$((++port)) CPUs=8 RealMemory=16000 Gres=gpu:2"
  done >>"$SLURM_CONF"
}

start_munge() {
  (umask 077 && head -c 128 /dev/urandom >"$dir/run/munge.key")
  local tool munged=(munged "--key-file=$dir/run/munge.key" "--socket=$dir/run/munge.sock"
    "--pid-file=$dir/run/munged.pid" "--log-file=$dir/munged.log" "--seed-file=$dir/run/munge.seed")
  mkdir "$dir/run/bin"
  if loopback_will_do; then
    "${munged[@]}"
    return
  fi
  # Otherwise it gets a network of its own, which munged holds and which the commands enter.
  unshare --net sh -c 'ip link set lo up && ip address add 127.0.0.2/8 dev lo && exec "$@"' sh "${munged[@]}"
  touch "$dir/run/isolated"
  for tool in sbatch squeue scancel scontrol sinfo srun salloc sdiag; do
    printf '#!/bin/sh\nexec nsenter --net=/proc/%s/ns/net %s "$@"\n' "$(pid_of munged)" "$(command -v $tool)" \
      >"$dir/run/bin/$tool"
    chmod +x "$dir/run/bin/$tool"
  done
}

start() {
  [ "$(id -u)" = 0 ] || fail "It needs root."
  local tool node port
  for tool in slurmctld slurmd sbatch munged ss; do
    command -v $tool >/dev/null ||
      fail "$tool is missing. Install it: apt-get install slurmctld slurmd slurm-client munge iproute2"
  done
  stop
  mkdir -p "$dir/run/state"
  chmod 755 "$dir" "$dir/run"
  trap 'tail -n 5 "$dir"/*.log; stop' EXIT
  start_munge
  # Below the range from which the system hands out ports.
  until port=$((20000 + RANDOM % 4000 * 3)) &&
    [ -z "$(within ss -Hatn "sport >= :$port and sport <= :$((port + 2))")" ]; do :; done
  configure $port
  within slurmctld -c -f "$SLURM_CONF"
  # A node that misses the controller tries again only after a pause.
  wait_for 60 listening $port || fail "The controller did not start."
  for node in "${nodes[@]}"; do within slurmd -N "$node" -f "$SLURM_CONF"; done
  wait_for 60 nodes_are_idle || fail "The nodes did not come up."
  trap - EXIT
}

case ${1:-} in
start)
  running slurmctld || start >&2
  printf 'export SLURM_CONF=%q PATH=%q:"$PATH"\n' "$SLURM_CONF" "$dir/run/bin"
  ;;
stop) stop ;;
*) fail "Use: $0 start|stop [FOLDER]" ;;
esac
