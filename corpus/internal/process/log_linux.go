package process

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

func (l *Log) follow() {
	for l.catchUp() {
		l.process.Stderr.(pipe).await(unix.POLLIN)
	}
}

// catchUp moves what waits in the pipe, and reports whether more may come.
func (l *Log) catchUp() bool {
	l.moving.Lock()
	defer l.moving.Unlock()
	buffer := buffers.Get().(*[64 << 10]byte) // as much as a pipe holds
	defer buffers.Put(buffer)
	n, err := l.process.Stderr.(pipe).file.Read(buffer[:])
	_, _ = l.ends.Write(buffer[:n]) // It goes to memory.
	return err == nil || errors.Is(err, syscall.EAGAIN)
}
