package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }

// KillStrays kills every process whose environment has the NAME=VALUE pair mark.
// That reaches the daemons which left their program's process group.
func KillStrays(mark string) {
	items, _ := os.ReadDir("/proc")
	for _, item := range items {
		if pid, err := strconv.Atoi(item.Name()); err == nil {
			if env, _ := os.ReadFile("/proc/" + item.Name() + "/environ"); bytes.Contains(env, []byte(mark+"\x00")) {
				_ = syscall.Kill(pid, syscall.SIGKILL) // It may have ended since.
			}
		}
	}
}
