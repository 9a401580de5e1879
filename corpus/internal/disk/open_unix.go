//go:build unix

package disk

import (
	"errors"
	"io"
	"io/fs"
	"syscall"
)

type file struct {
	fd   int
	name string
}

// Open opens a file for reading, unless it is a symlink.
func Open(name string) (io.ReadCloser, error) {
	fd, err := retry(func() (int, error) {
		return syscall.Open(name, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NOFOLLOW, 0)
	})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return &file{fd, name}, nil
}

func (f *file) Read(p []byte) (int, error) {
	n, err := retry(func() (int, error) { return syscall.Read(f.fd, p) })
	if err != nil {
		return 0, &fs.PathError{Op: "read", Path: f.name, Err: err}
	} else if n == 0 && len(p) > 0 {
		return 0, io.EOF
	}
	return n, nil
}

func (f *file) Close() error { return syscall.Close(f.fd) }

// retry repeats a call that a signal interrupted, as happens on network file systems.
func retry(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, syscall.EINTR) {
			return n, err
		}
	}
}
