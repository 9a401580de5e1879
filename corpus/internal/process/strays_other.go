//go:build !linux

package process

// KillStrays does nothing here: only Linux can list a process's environment.
func KillStrays(string) {}
