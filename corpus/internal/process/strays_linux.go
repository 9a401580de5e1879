package process

import (
	"bytes"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// children inspects the processes in the group of a program that has ended. One is busy if
// it is running, or if it is a filter: its input is a pipe, other than the program's own.
func (p *Process) children() activity {
	group, found := p.cmd.Process.Pid, gone
	if syscall.Kill(-group, 0) != nil {
		return gone
	}
	for pid := range processes {
		stat, _ := os.ReadFile(procFile(pid, "stat"))
		// After the name, which is in brackets, come the state, the parent and the group.
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) < 3 || fields[2] != strconv.Itoa(group) || fields[0] == "Z" {
			continue
		}
		input, err := os.Stat(procFile(pid, "fd/0"))
		filter := err == nil && input.Mode()&os.ModeNamedPipe != 0 && !os.SameFile(input, p.input)
		if filter || fields[0] == "R" || fields[0] == "D" {
			return busy
		}
		found = idle
	}
	return found
}

// WatchStrays returns a function that kills every process which has started since, and whose environment
// has the NAME=VALUE pair mark. That reaches the daemons which left their program's process group.
func WatchStrays(mark string) (kill func()) {
	older := slices.Sorted(processes)
	return func() { killStrays(mark, older) }
}

func killStrays(mark string, older []int) {
	for pid := range processes {
		if _, isOlder := slices.BinarySearch(older, pid); isOlder {
			continue
		}
		if env, _ := os.ReadFile(procFile(pid, "environ")); bytes.Contains(env, []byte(mark+"\x00")) {
			_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended since.
		}
	}
}

// processes yields the id of every process.
func processes(yield func(int) bool) {
	items, _ := os.ReadDir("/proc")
	for _, item := range items {
		if pid, err := strconv.Atoi(item.Name()); err == nil && !yield(pid) {
			return
		}
	}
}

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }
