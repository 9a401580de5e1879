package process

import (
	"bytes"
	"context"
	"io"
	"sync"
	"time"
)

// Limits bound one run of a program. A zero Timeout means none.
type Limits struct {
	Timeout time.Duration
	// Output bounds standard output and standard error, each.
	Output int64
}

// Exit is how a run ended.
type Exit struct {
	// Code is the exit code, or -1 after a signal. State spells out either.
	Code  int
	State string
	// Stdout is whole. Stderr lacks its middle if it was long.
	Stdout, Stderr []byte
	// TimedOut and Flooded say which limit the program was killed for.
	TimedOut, Flooded bool
}

// Run runs the program to its end, with stdin, which may be nil, as its input. An
// error means that it did not start, or that ctx ended.
func Run(ctx context.Context, c Command, stdin io.Reader, limits Limits) (Exit, error) {
	p, err := Start(c)
	if err != nil {
		return Exit{}, err
	}
	var feeding, reading sync.WaitGroup
	feeding.Go(func() {
		if stdin != nil {
			_, _ = io.Copy(p.Stdin, stdin) // A program need not read all of its input.
		}
		closeAll(p.Stdin)
	})
	var stdout bytes.Buffer
	var stderr Ends
	flooded := make(chan struct{}, 2)
	collect := func(dst io.Writer, src io.Reader) {
		if n, _ := io.CopyBuffer(dst, io.LimitReader(src, limits.Output+1), make([]byte, 4<<10)); n > limits.Output {
			flooded <- struct{}{}
			p.kill()
		}
	}
	reading.Go(func() { collect(&stdout, p.Stdout) })
	reading.Go(func() { collect(&stderr, p.Stderr) })

	var exit Exit
	var timeout <-chan time.Time
	if limits.Timeout > 0 {
		timeout = time.After(limits.Timeout)
	}
	select {
	case <-p.exited:
	case <-ctx.Done():
		p.Close()
	case <-timeout:
		exit.TimedOut = true
		p.kill()
	}
	state := p.State()
	giveUp := time.AfterFunc(drainTime, p.closePipes)
	reading.Wait()
	giveUp.Stop()
	p.Close()
	feeding.Wait()
	exit.Code, exit.State, exit.Flooded = state.ExitCode(), state.String(), len(flooded) > 0
	exit.Stdout, exit.Stderr = stdout.Bytes(), stderr.Take()
	return exit, context.Cause(ctx)
}

// endSize is how much Ends keeps of each end.
const endSize = 32 << 10

// Ends is a writer that keeps the start and the end of what it gets: a message
// comes first, and a trace comes last. It is safe for concurrent use.
type Ends struct {
	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (e *Ends) Write(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.kept = append(e.kept, p...); len(e.kept) > 3*endSize {
		e.kept, e.cut = append(e.kept[:endSize], e.kept[len(e.kept)-endSize:]...), true
	}
	return len(p), nil
}

// Take returns what was kept, and forgets it.
func (e *Ends) Take() []byte {
	e.mu.Lock()
	defer e.mu.Unlock()
	kept := e.kept
	if e.cut {
		kept = bytes.Join([][]byte{kept[:endSize], kept[endSize:]}, []byte("\n…\n"))
	}
	e.kept, e.cut = nil, false
	return kept
}
