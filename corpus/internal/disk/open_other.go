//go:build !unix

package disk

import (
	"io"
	"os"
)

// Open opens a file for reading.
func Open(name string) (io.ReadCloser, error) { return os.Open(name) }
