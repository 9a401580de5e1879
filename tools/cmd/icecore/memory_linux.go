package main

import (
	"io/fs"
	"math"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
)

// memoryCap returns the lowest limit that the system puts on this process's memory, or math.MaxInt64.
func memoryCap() int64 {
	lowest := cgroupCap(os.DirFS("/"))
	for _, resource := range []int{syscall.RLIMIT_DATA, syscall.RLIMIT_AS} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			lowest = min(lowest, limit.Cur)
		}
	}
	return int64(lowest)
}

// cgroupCap returns the lowest memory limit of this process's cgroup and those above it.
func cgroupCap(root fs.FS) uint64 {
	lowest := uint64(math.MaxInt64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // Without it there is no limit.
	for line := range strings.Lines(string(groups)) {
		_, line, _ = strings.Cut(strings.TrimSpace(line), ":")
		controller, group, _ := strings.Cut(line, ":")
		file := map[string]string{"": "memory.max", "memory": "memory.limit_in_bytes"}[controller] // Versions 2 and 1.
		for ; file != "" && path.IsAbs(group); group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join("sys/fs/cgroup", controller, group, file))
			if limit, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64); err == nil {
				lowest = min(lowest, limit)
			}
			if group == "/" {
				break
			}
		}
	}
	return lowest
}
