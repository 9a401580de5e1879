//go:build !linux

package process

import (
	"io"
	"os"
)

// newPipe returns our end of a pipe, which writes or else reads, and the program's.
func newPipe(writes bool) (ours io.ReadWriteCloser, theirs *os.File, err error) {
	r, w, err := os.Pipe()
	if writes {
		return w, r, err
	}
	return r, w, err
}

// blocking leaves a pipe to the runtime's poller here.
func blocking(r io.ReadCloser) io.ReadCloser { return r }
