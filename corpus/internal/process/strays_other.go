//go:build !linux

package process

// WatchStrays returns a function that does nothing here: only Linux can list a process's environment.
func WatchStrays(string) (kill func()) { return func() {} }

// children cannot inspect a process group here, so only open outputs are waited for.
func (*Process) children() activity { return gone }
