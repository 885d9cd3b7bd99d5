# shellcheck shell=bash
# Sourced by the benchmarks that watch a running process. They read /proc, and so need Linux.

# Repeats a command until it succeeds, every $pause seconds.
wait_until() {
    local deadline=$((SECONDS + 200))
    until "$@"; do
        if ((SECONDS >= deadline)); then
            echo "Gave up waiting for: $*" >&2
            exit 1
        fi
        sleep "${pause:-0.02}"
    done
}

microseconds() { echo "${EPOCHREALTIME/./}"; }

# Each of these takes the id of a process.
peak_mb() { awk '/VmHWM/ { printf "%.1f", $2 / 1024 }' "/proc/$1/status"; }
# With the threads that have ended.
processor_ms() { awk -v hz="$(getconf CLK_TCK)" '{ printf "%d", 1000 * ($14 + $15) / hz }' "/proc/$1/stat"; }
