// Package process is the one place that starts a manifest's programs.
//
// A program gets a fixed time zone and locale, a limit on its time and output, and
// takes all that it started with it when it ends. The package knows no protocol.
package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// drainTime is how long an output may stay open after the program's end. Only a
// daemon that left the program's process group can keep it so.
const drainTime = 2 * time.Second

// fixedEnv keeps a decoder's output from depending on who runs it.
var fixedEnv = []string{"TZ=UTC", "LC_ALL=C.UTF-8", "LANG=C.UTF-8", "LANGUAGE="}

// hookEnv is what a git hook inherits. With it, a git command in another checkout
// would act on the user's.
var hookEnv = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_NAMESPACE",
}

func fromHook(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains(hookEnv, name)
}

// Command is a program to start.
type Command struct {
	Args []string
	Dir  string
	// Env holds NAME=VALUE pairs that override the inherited and the fixed ones.
	Env []string
}

// Process is a running program, with a pipe to each of its standard streams.
type Process struct {
	Stdin          io.WriteCloser
	Stdout, Stderr io.ReadCloser

	cmd    *exec.Cmd
	kill   func()
	exited chan struct{}
}

// Start starts the program. The caller must close it.
func Start(c Command) (*Process, error) {
	p, err := spawn(c, logPipe)
	if err == nil {
		p.Stdout = blocking(p.Stdout)
		go p.reap()
	}
	return p, err
}

// spawn starts the program. The caller must reap it.
func spawn(c Command, stderrPipe func() (ours io.ReadCloser, theirs *os.File, err error)) (*Process, error) {
	p := &Process{cmd: exec.Command(c.Args[0], c.Args[1:]...), exited: make(chan struct{})}
	p.cmd.Dir = c.Dir
	p.cmd.Env = slices.Concat(slices.DeleteFunc(p.cmd.Environ(), fromHook), fixedEnv, c.Env)
	var stdin, stdout, stderr *os.File
	var errs [3]error
	p.Stdin, stdin, errs[0] = inputPipe()
	p.Stdout, stdout, errs[1] = outputPipe()
	p.Stderr, stderr, errs[2] = stderrPipe()
	defer closeAll(stdin, stdout, stderr)
	err := errors.Join(errs[:]...)
	if err == nil {
		p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = stdin, stdout, stderr
		var kill func()
		kill, err = startGroup(p.cmd)
		p.kill = sync.OnceFunc(kill)
	}
	if err != nil {
		p.closePipes()
		if cause := errors.Unwrap(err); cause != nil {
			err = cause
		}
		return nil, fmt.Errorf("cannot start %q in %s: %w", c.Args[0], c.Dir, err)
	}
	return p, nil
}

// reap waits for the program's end, and kills what it left in its group.
func (p *Process) reap() {
	_ = p.cmd.Wait() // ProcessState has the result.
	p.kill()
	close(p.exited)
}

// Ended reports whether the program is known to have ended.
func (p *Process) Ended() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// State waits for the program's end, and returns how it ended.
func (p *Process) State() *os.ProcessState {
	<-p.exited
	return p.cmd.ProcessState
}

// Close kills the program and its children, and ends all reads and writes.
func (p *Process) Close() {
	p.kill()
	p.closePipes()
	<-p.exited
}

func (p *Process) closePipes() { closeAll(p.Stdin, p.Stdout, p.Stderr) }

func closeAll(files ...io.Closer) {
	for _, f := range files {
		if f != nil {
			_ = f.Close() // Closing twice is harmless.
		}
	}
}
