#!/bin/sh
# An emulated processor is some thirty times slower than a real one, while its timers tick at the real rate. QEMU also
# forgets its address translations at each switch between processes. Untuned, a guest spends half its time on these.

# Every service inherits this from systemd. Go's runtime would otherwise wake up every 20 microseconds.
echo 10000000 >/proc/1/timerslack_ns

# Longer time slices. The kernel keeps these settings in debugfs, which systemd mounts only later.
mkdir -p /run/debugfs
mount -t debugfs debugfs /run/debugfs
echo 120000000 >/run/debugfs/sched/latency_ns
echo 30000000 >/run/debugfs/sched/min_granularity_ns
echo 30000000 >/run/debugfs/sched/wakeup_granularity_ns
umount /run/debugfs

# For the kubelet and the container runtime: no threads that spin or signal each other, and fewer garbage collections.
systemctl set-environment GOMAXPROCS=1 GOGC=300 GODEBUG=asyncpreemptoff=1
