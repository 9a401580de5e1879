//go:build unix && !linux

package process

import "syscall"

// dieWithParent does nothing here: only Linux ties a process to its parent.
func dieWithParent(*syscall.SysProcAttr) {}
