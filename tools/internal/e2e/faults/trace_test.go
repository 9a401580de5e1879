//go:build e2e && linux

package faults

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// syscallInfo is the kernel's struct ptrace_syscall_info.
type syscallInfo struct {
	op uint8
	_  [23]byte
	// number is the call's number on entry, and its result on exit.
	number int64
	args   [6]uint64
	_      [8]byte
}

// target says which arguments of a system call name what it changes. A call on an
// open file has no path.
type target struct{ fd, path int }

const noPath = -1

// changes are all the calls with which Go's os package changes a file.
var changes = map[int64]target{
	unix.SYS_OPENAT: {0, 1}, unix.SYS_MKDIRAT: {0, 1}, unix.SYS_UNLINKAT: {0, 1}, unix.SYS_SYMLINKAT: {1, 2},
	unix.SYS_LINKAT: {2, 3}, unix.SYS_RENAMEAT: {2, 3}, unix.SYS_RENAMEAT2: {2, 3},
	unix.SYS_FCHMODAT: {0, 1}, unix.SYS_FCHMODAT2: {0, 1}, unix.SYS_FCHMOD: {0, noPath},
	unix.SYS_WRITE: {0, noPath}, unix.SYS_PWRITE64: {0, noPath}, unix.SYS_FTRUNCATE: {0, noPath},
	unix.SYS_COPY_FILE_RANGE: {2, noPath}, unix.SYS_SPLICE: {2, noPath}, unix.SYS_SENDFILE: {0, noPath},
}

// changed returns the file that a thread's call is about to change, if any.
func changed(thread int, call *syscallInfo) string {
	at, ok := changes[call.number]
	if !ok || call.number == unix.SYS_OPENAT && call.args[2]&(unix.O_CREAT|unix.O_TRUNC) == 0 {
		return ""
	}
	link := fmt.Sprintf("/proc/%d/fd/%d", thread, int32(call.args[at.fd]))
	if int32(call.args[at.fd]) == unix.AT_FDCWD {
		link = fmt.Sprintf("/proc/%d/cwd", thread)
	}
	file, _ := os.Readlink(link)
	if at.path == noPath {
		return file
	}
	var name []byte
	for word := make([]byte, 8); bytes.IndexByte(name, 0) < 0; name = append(name, word...) {
		if n, _ := unix.PtracePeekData(thread, uintptr(call.args[at.path])+uintptr(len(name)), word); n < len(word) {
			word[n] = 0
		}
	}
	if name, _, _ = bytes.Cut(name, []byte{0}); filepath.IsAbs(string(name)) {
		return string(name)
	}
	return filepath.Join(file, string(name))
}

// signalAfter runs icecore, and sends it a signal right after the first step at
// which when says so. A step is a system call, of any thread, that changed something
// in the corpus folder. It returns how icecore ended.
func (p *project) signalAfter(signal syscall.Signal, args []string, when func(file string) bool) unix.WaitStatus {
	runtime.LockOSThread() // A tracer is a thread.
	defer runtime.UnlockOSThread()
	cmd := p.command(program(), args...)
	cmd.Cancel, cmd.SysProcAttr = nil, &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	require.NoError(p.t, cmd.Start())
	pid := cmd.Process.Pid
	defer func() { require.NoError(p.t, cmd.Process.Release()) }()

	pending, traced, sent := map[int]string{}, false, false
	for {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-pid, &status, unix.WALL, nil)
		if err == unix.EINTR {
			continue
		}
		require.NoError(p.t, err)
		if !status.Stopped() {
			if thread == pid {
				return status
			}
			continue
		}
		if !traced {
			require.NoError(p.t, unix.PtraceSetOptions(pid, unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL))
			traced = true
		}
		deliver := status.StopSignal()
		switch deliver {
		case unix.SIGTRAP, unix.SIGSTOP: // Tracing itself causes these.
			deliver = 0
		case unix.SIGTRAP | 0x80:
			deliver = 0
			var call syscallInfo
			_, _, _ = unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
			file, inside := strings.CutPrefix(pending[thread]+"/", p.path("c")+"/")
			if call.op == unix.PTRACE_SYSCALL_INFO_ENTRY {
				pending[thread] = changed(thread, &call)
			} else if call.op == unix.PTRACE_SYSCALL_INFO_EXIT && call.number >= 0 && inside && !sent && when(filepath.Clean(file)) {
				require.NoError(p.t, unix.Kill(pid, signal))
				sent = true
			}
		}
		_ = unix.PtraceSyscall(thread, int(deliver)) // The thread may be dead by now.
	}
}
