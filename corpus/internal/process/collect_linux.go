package process

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// collect reads both outputs to their end, and reaps the program. It does so on one
// thread: waking one for each of the three costs a tenth of a small program's run.
func (p *Process) collect(ctx context.Context, outputs *[2]output) {
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	// After the outputs comes the program's pidfd, which tells of its end at once. Old kernels have none.
	watched := [3]unix.PollFd{2: {Fd: -1, Events: unix.POLLIN}}
	_ = p.cmd.Process.WithHandle(func(fd uintptr) { watched[2].Fd = int32(fd) })
	for i, o := range outputs {
		watched[i] = unix.PollFd{Fd: o.from.(pipe).fd, Events: unix.POLLIN}
	}
	var giveUp time.Time
	for (watched[0].Fd >= 0 || watched[1].Fd >= 0) && ctx.Err() == nil {
		if p.Ended() && time.Now().After(giveUp) {
			break
		} else if !p.Ended() && p.awaitsReaping() {
			p.reap()
			watched[2].Fd, giveUp = -1, time.Now().Add(drainTime)
		}
		ready, _ := unix.Poll(watched[:], pollMillis) // A signal only cuts the wait short.
		for i := range outputs {
			if ready > 0 && watched[i].Revents != 0 && !outputs[i].move(buffer[:]) {
				watched[i].Fd = -1
			}
		}
	}
	if !p.Ended() {
		p.reap()
	}
}

// awaitsReaping reports whether the program has ended, and does not wait for that.
func (p *Process) awaitsReaping() bool {
	var info unix.Siginfo
	err := unix.Waitid(unix.P_PID, p.cmd.Process.Pid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return err == nil && info.Signo != 0
}
