//go:build !linux

package process

import "io"

func (l *Log) follow() {
	_, _ = io.Copy(&l.ends, l.process.Stderr) // It ends when the program does.
}

// catchUp can do nothing here, where a read would wait for the program.
func (l *Log) catchUp() {}
