//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a process group of its own, and returns what kills that.
func startGroup(cmd *exec.Cmd) (kill func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	return func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // The group may be gone.
		_ = cmd.Process.Kill()                              // The program may have left it.
	}, cmd.Start()
}
