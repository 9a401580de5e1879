package runner

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	simd "github.com/segmentio/asm/base64"

	"github.com/icecore-dev/icecore/corpus/internal/process"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/scratch"
)

// graceTime is how long a worker gets to exit, once it has reason to.
const graceTime = time.Second

var (
	errLongLine = errors.New("line too long")
	errLineLost = errors.New("a worker's answer was lost")
)

// worker is one running decoder that speaks the worker protocol.
type worker struct {
	*process.Process
	temp     string
	mode     decoder.Mode
	requests *bufio.Writer
	answers  *bufio.Reader
	maxLine  int64
	stderr   *process.Log
	watchdog *watchdog
	// answered counts the exchanges so far, and slowest is the time of the longest.
	answered int
	slowest  time.Duration
}

type greeting struct {
	Protocol int          `json:"protocol"`
	Input    decoder.Mode `json:"input"`
}

func (r *Runner) startWorker(ctx context.Context) (*worker, error) {
	d := &r.config.Decoder
	temp, err := r.newWorkerTemp()
	if err != nil {
		return nil, err
	}
	command := r.command(d.Run)
	copy(command.Env, tempEnv(temp)) // The runner's own come first, so that the decoder's env can override them.
	p, err := process.Start(command)
	if err != nil {
		scratch.Remove(temp)
		return nil, err
	}
	w := &worker{
		Process:  p,
		temp:     temp,
		requests: bufio.NewWriterSize(p.Stdin, 64<<10),
		answers:  bufio.NewReaderSize(p.Stdout, 64<<10),
		maxLine:  d.MaxOutput.Value(),
		stderr:   p.KeepLog(),
		watchdog: newWatchdog(p.Close),
	}
	var line []byte
	inTime := w.watchdog.within(ctx, d.StartTimeout.Value(), func() { line, err = w.readLine() })
	var hello greeting
	var problem string
	switch {
	case !inTime:
		problem = withOutput(fmt.Sprintf("it sent no greeting within the start_timeout of %s; does it flush its output?", d.StartTimeout), w.stderr.Take())
	case errors.Is(err, errLongLine):
		problem = fmt.Sprintf("its first line is longer than the max_output of %s", d.MaxOutput)
	case err != nil:
		problem = w.describeEnd("before its greeting")
	case json.Unmarshal(line, &hello) != nil || hello.Protocol == 0:
		problem = strayLine(line, `the greeting {"protocol":1,"input":"bytes"}`)
	case hello.Protocol != decoder.Protocol:
		problem = fmt.Sprintf("it speaks protocol %d, and this icecore speaks %d", hello.Protocol, decoder.Protocol)
	case hello.Input != decoder.Bytes && hello.Input != decoder.Path:
		problem = fmt.Sprintf(`its greeting asks for the input %q, and not for "bytes" or "path"`, hello.Input)
	default:
		w.mode = hello.Input
		return w, nil
	}
	w.Close()
	return nil, fault.Undecided.Errorf("the worker `%s` does not start: %s", plain.Command(d.Run...), problem)
}

// ask sends one request to the worker in a slot, starting one if need be. A worker
// that fails is killed, and leaves the slot empty.
func (r *Runner) ask(ctx context.Context, in **worker, req *request) (o Observation, err error) {
	if *in != nil && (*in).Ended() {
		r.dismiss(ctx, in)
	}
	if *in == nil {
		if *in, err = r.startWorker(ctx); err != nil {
			return Observation{}, err
		}
	}
	w := *in
	var content io.ReadCloser
	switch f := req.in.fixture; {
	case w.mode == decoder.Path:
		_, _, err = req.paths()
	case f.Folder:
		err = fault.Invalid.Errorf(`%s is a folder, but the worker takes "bytes"; let it ask for "path", or freeze the files one by one with --each`, f.Name)
	case f.Data == nil:
		if content, err = f.open(); err == nil {
			defer content.Close()
		}
	}
	if err != nil {
		return Observation{}, err
	}
	w.stderr.Take() // It is about earlier fixtures.
	var line []byte
	start := time.Now()
	inTime := w.watchdog.within(ctx, r.config.Decoder.Timeout.Value(), func() {
		if err = w.send(req, content); err == nil {
			line, err = w.readLine()
		}
	})
	w.answered, w.slowest = w.answered+1, max(w.slowest, time.Since(start))
	switch {
	case !inTime:
		o = r.timedOut()
	case errors.Is(err, errLineLost):
		w.Close()
		*in = nil
		return Observation{}, err
	case errors.Is(err, errLongLine):
		o = r.flooded()
	case err != nil:
		o = crashed("%s", w.describeEnd("without an answer"))
	default:
		o = req.parse(line)
		// A second line would be taken for the answer to the next fixture.
		if extra, _ := w.answers.Peek(w.answers.Buffered()); o.Outcome != Crashed && len(bytes.TrimSpace(extra)) > 0 {
			o = crashed("%s", strayLine(extra, "the one answer to its request"))
		}
	}
	if o.Outcome == Crashed || o.Outcome == TimedOut {
		w.Close()
		*in = nil
	}
	return o, nil
}

// Close kills the worker, ends all reads and writes, and removes its temporary folder.
func (w *worker) Close() {
	w.watchdog.dismiss()
	w.Process.Close()
	scratch.Remove(w.temp)
}

// send writes a request. The content is nil unless the fixture must be streamed.
func (w *worker) send(req *request, content io.Reader) error {
	f := req.in.fixture
	// Bytes that are not UTF-8 are replaced, which is all that the error says.
	line, _ := jsontext.AppendQuote(append(w.requests.AvailableBuffer(), `{"name":`...), f.Name)
	if req.out != nil {
		line = append(line, `,"rewrite":true`...)
	}
	switch {
	case w.mode == decoder.Path:
		line, _ = jsontext.AppendQuote(append(line, `,"path":`...), req.in.path())
		if req.out != nil {
			line, _ = jsontext.AppendQuote(append(line, `,"out":`...), req.out.path())
		}
	case content == nil:
		line = append(line, `,"data":"`...)
		start, size := len(line), simd.StdEncoding.EncodedLen(len(f.Data))
		line = slices.Grow(line, size+len("\"}\n"))[:start+size]
		simd.StdEncoding.Encode(line[start:], f.Data)
		line = append(line, '"')
	default:
		_, _ = w.requests.Write(append(line, `,"data":"`...)) // Flush reports a failed write.
		encoder := base64.NewEncoder(base64.StdEncoding, w.requests)
		if _, err := io.Copy(encoder, content); err != nil {
			return err
		}
		_ = encoder.Close()
		line = []byte{'"'}
	}
	_, _ = w.requests.Write(append(line, "}\n"...))
	return w.requests.Flush()
}

// readLine returns the next line that is not blank. It is valid until the next read.
func (w *worker) readLine() ([]byte, error) {
	for {
		line, err := w.answers.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			line, err = w.readLongLine(line)
		}
		if int64(len(line)) > w.maxLine {
			return nil, errLongLine
		}
		if err != nil || len(bytes.TrimSpace(line)) > 0 {
			return line, err
		}
	}
}

// readLongLine returns the whole of a line whose start has filled the buffer.
func (w *worker) readLongLine(part []byte) ([]byte, error) {
	var long process.Spool
	defer long.Close()
	for err := bufio.ErrBufferFull; ; part, err = w.answers.ReadSlice('\n') {
		if _, _ = long.Write(part); long.Size() > w.maxLine {
			return nil, errLongLine
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		line, lost := long.Bytes()
		if lost != nil {
			return nil, fmt.Errorf("%w: %w", errLineLost, lost)
		}
		return line, err
	}
}

// describeEnd says how a worker ended, after its output has.
func (w *worker) describeEnd(when string) string {
	w.retire()
	return withOutput(fmt.Sprintf("the worker ended %s (%s)", when, w.State()), w.stderr.Take())
}

// retire ends the worker's input, and kills it unless it then exits. It accepts nil.
func (w *worker) retire() {
	if w == nil {
		return
	}
	_ = w.Stdin.Close() // It may be closed already.
	late := time.AfterFunc(graceTime, w.Close)
	w.State() // It waits for the end.
	w.stderr.Wait()
	late.Stop()
	w.Close()
}
