package process

import (
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// blockingPipe is our end of a pipe that waits in the read itself. That spares each short
// answer a poll and its timer, which are a thirtieth of a fast worker's check.
type blockingPipe struct{ *os.File }

// blocking turns a reading pipe into such a one, unless there is no /proc to wake it by.
func blocking(r io.ReadCloser) io.ReadCloser {
	p := r.(pipe)
	if unix.Access(procPath(uintptr(p.fd)), unix.W_OK) != nil || unix.SetNonblock(int(p.fd), false) != nil {
		return p
	}
	return blockingPipe{p.file}
}

func procPath(fd uintptr) string { return "/proc/self/fd/" + strconv.Itoa(int(fd)) }

// Close also ends a read that is under way, which then gives a space. Closing alone would
// not, as long as a daemon that the program started holds the other end.
func (p blockingPipe) Close() error {
	raw, _ := p.SyscallConn() // Only a nil file has none.
	waker := -1
	_ = raw.Control(func(fd uintptr) { // It does nothing if the pipe is closed already.
		waker, _ = unix.Open(procPath(fd), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	})
	err := p.File.Close()
	if waker >= 0 {
		_, _ = unix.Write(waker, []byte(" ")) // If it fails, no read waits.
		_ = unix.Close(waker)
	}
	return err
}
