package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/checksum"
	"github.com/icecore-dev/icecore/corpus/internal/modes"
	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/result"
	"github.com/icecore-dev/icecore/internal/scratch"
)

// maxHeldValue is the size of the largest value that a walker keeps in memory, and not on disk.
const maxHeldValue = 16 << 10

// Walker takes steps, and remembers them: a build takes a step on given bytes only once, however
// many paths lead there. It is safe for concurrent use, and must be closed.
type Walker struct {
	Today *Build

	corpus    *corpus.Corpus
	dir       string
	names     atomic.Int64
	installed atomic.Bool
	moves     sync.Map // From moveKey to *sharedMove.
}

type moveKey struct {
	build *Build
	step  Step
	file  string
}

type sharedMove struct {
	sync.Mutex
	taken bool
	// move is nil for an Open step that passed and changed nothing, which most are.
	move    *Move
	reading *keptReading
}

// keptReading is the reading of an Open step by today's build. A large value is in valueFile.
type keptReading struct {
	runner.Reading
	valueFile string
}

// Move is one step that was taken.
type Move struct {
	// File is what the step left. It lasts until the walker is closed.
	File    runner.Fixture
	Changed bool
	// Status is empty unless the step failed, and Failure then says how.
	Status  result.Status
	Failure string
	// Refusal is the code and site with which an Open step was refused.
	Refusal string
	// Unsupported says that the build's worker has no rewrite request.
	Unsupported bool
	// Installed says that the step is today's, since its command is the same program at every release.
	Installed bool

	reading *keptReading
}

// New returns a walker for the files of a corpus.
func New(c *corpus.Corpus, today *Build) (*Walker, error) {
	dir, err := scratch.New()
	return &Walker{Today: today, corpus: c, dir: dir}, err
}

// Close removes the files that the steps left.
func (w *Walker) Close() { scratch.Remove(w.dir) }

// Jobs returns how many steps today's build takes at a time.
func (w *Walker) Jobs() int { return w.Today.program.Reader.Jobs() }

// Settle makes sure that a build's worker, if it is running, gave no more answers than it was asked for.
func (w *Walker) Settle(ctx context.Context, b *Build) error {
	if b.program == nil {
		return nil
	}
	return runner.Settle(ctx, b.program.Reader)
}

// RoundtripIsInstalled reports whether some round trip of a release turned out to be [Move.Installed].
func (w *Walker) RoundtripIsInstalled() bool { return w.installed.Load() }

// NewFolder returns a path that does not exist yet, and is removed with the walker.
func (w *Walker) NewFolder() string {
	return filepath.Join(w.dir, strconv.FormatInt(w.names.Add(1), 10))
}

// identity is the same for two files that a program cannot tell apart.
func identity(f runner.Fixture) string {
	return fmt.Sprintf("%q %s %t %q %q", path.Base(f.Name), cmp.Or(f.SHA256, f.Path), f.Folder, f.EmptyFolders, f.Modes)
}

// remembered returns the move that is known for a step, or else takes it.
func (w *Walker) remembered(b *Build, s Step, f runner.Fixture, take func() (Move, error)) (Move, error) {
	found, _ := w.moves.LoadOrStore(moveKey{b, s, identity(f)}, new(sharedMove))
	shared := found.(*sharedMove)
	shared.Lock()
	defer shared.Unlock()
	if !shared.taken {
		m, err := take()
		if err != nil {
			return m, err
		}
		shared.taken, shared.reading = true, m.reading
		if s != Open || m.Changed || m.Status != "" {
			shared.move = &m
		}
	}
	if shared.move == nil {
		return Move{File: f, reading: shared.reading}, nil
	}
	m := *shared.move
	m.File.Name = f.Name
	return m, nil
}

// Take has a build take a step on a copy of a file. An error is not about the file, as when
// the build does not start.
func (w *Walker) Take(ctx context.Context, b *Build, s Step, f runner.Fixture) (Move, error) {
	return w.remembered(b, s, f, func() (Move, error) { return w.take(ctx, b, s, f) })
}

// Read has a build's decoder read a file, which is also its Open step. Only today's readings
// are remembered, since nothing else is compared twice.
func (w *Walker) Read(ctx context.Context, b *Build, f runner.Fixture) (runner.Reading, error) {
	if b != w.Today {
		m, reading, err := w.open(ctx, b, f)
		if err == nil {
			_, err = w.remembered(b, Open, f, func() (Move, error) { return m, nil })
		}
		return reading, err
	}
	m, err := w.Take(ctx, b, Open, f)
	if err != nil {
		return runner.Reading{}, err
	}
	reading := m.reading.Reading
	if m.reading.valueFile != "" {
		reading.Value, err = os.ReadFile(m.reading.valueFile)
	}
	return reading, err
}

func (w *Walker) take(ctx context.Context, b *Build, s Step, f runner.Fixture) (Move, error) {
	if s.IsEdit() {
		return w.edit(ctx, b, s, f)
	} else if s.Name == Roundtrip.Name {
		return w.rewrite(ctx, b, f)
	}
	m, reading, err := w.open(ctx, b, f)
	if err != nil || b != w.Today {
		return m, err
	}
	m.reading = &keptReading{Reading: reading}
	if len(reading.Value) > maxHeldValue {
		m.reading.Value, m.reading.valueFile = nil, w.NewFolder()
		err = os.WriteFile(m.reading.valueFile, reading.Value, 0o666)
	}
	return m, err
}

func (w *Walker) open(ctx context.Context, b *Build, f runner.Fixture) (m Move, reading runner.Reading, err error) {
	p, err := b.Program(ctx)
	if err != nil {
		return m, reading, err
	}
	m.File = f
	reading, err = p.Reader.Read(ctx, f, runner.ReadOptions{Changed: func(left runner.Fixture) (err error) {
		m.Changed = true
		m.File, err = keep(ctx, left, w.NewFolder())
		return err
	}})
	if _, gone := os.Lstat(m.File.Path); m.Changed && gone != nil {
		m.Status, m.Failure = result.Damaged, "it removed the file"
	}
	if err == nil && reading.Outcome != decoder.Readable {
		c := w.corpus.Case(f.Name)
		m.Status, m.Failure = c.Compare(runner.Reading{}, reading).Status, judge.Describe(reading.Observation)
		m.Refusal = judge.RefusalClass(reading.Observation)
	}
	return m, reading, err
}

func (w *Walker) rewrite(ctx context.Context, b *Build, f runner.Fixture) (m Move, err error) {
	p, err := b.Program(ctx)
	if err != nil {
		return m, err
	}
	err = runner.ErrNoRewrite
	if rewriter, ok := p.Reader.(runner.Rewriter); ok {
		m.Failure, err = rewriter.Rewrite(ctx, w.corpus.Settings.Roundtrip.Run, f, func(out runner.Fixture) (err error) {
			m.File, err = keep(ctx, out, w.NewFolder())
			m.Changed = identity(m.File) != identity(f)
			return err
		})
	}
	if err != nil && b != w.Today && p.IsInstalled != nil && p.IsInstalled(err) {
		m, err = w.Take(ctx, w.Today, Roundtrip, f)
		m.Installed = true
		w.installed.Store(true)
	} else if errors.Is(err, runner.ErrNoRewrite) && b != w.Today { // A release cannot be taught to rewrite.
		m.Failure, m.Unsupported, err = err.Error(), true, nil
	}
	if m.Failure != "" {
		m.Status = result.RoundtripFailed
	}
	return m, err
}

// failedEdit carries an edit's failure through [Program.Edit].
type failedEdit struct{ runner.EditResult }

func (e failedEdit) Error() string { return e.Failure }

func (w *Walker) edit(ctx context.Context, b *Build, s Step, f runner.Fixture) (m Move, err error) {
	p, err := b.Program(ctx)
	if err != nil {
		return m, err
	}
	changed := map[string]bool{} // By the path of the result, since a control run has its own.
	m.File, err = p.Edit(ctx, s.Name, w.NewFolder(), func(run *runner.Runner, dir string) (out runner.Fixture, err error) {
		res, err := run.Edit(ctx, w.corpus.Settings.Edits[s.Name], s.Seed, f, func(left runner.Fixture) (err error) {
			out, err = keep(ctx, left, filepath.Join(dir, "edited"))
			return err
		})
		if changed[out.Path] = res.Changed; err == nil && res.Failure != "" {
			err = failedEdit{res}
		}
		return out, err
	})
	failed, ok := errors.AsType[failedEdit](err)
	switch {
	case ok && failed.TimedOut:
		return Move{Status: result.TimedOut, Failure: failed.Failure}, nil
	case ok:
		return Move{Status: result.EditFailed, Failure: failed.Failure}, nil
	case err != nil:
		return m, fmt.Errorf("the edit %q could not be run with %s: %w", s.Name, b.describe(), err)
	}
	m.Changed = changed[m.File.Path]
	return m, nil
}

// keep moves a file that a runner is about to remove into a new folder, with all that lies beside it.
func keep(ctx context.Context, f runner.Fixture, dir string) (_ runner.Fixture, err error) {
	kept := runner.Fixture{Name: f.Name, Path: filepath.Join(dir, path.Base(f.Name)), Folder: f.Folder, Beside: true}
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return kept, err
	}
	switch { // Both places lie in the folder for temporary files.
	case f.Beside:
		err = os.Rename(filepath.Dir(f.Path), dir)
	case f.Data != nil:
		err = errors.Join(os.Mkdir(dir, 0o777), os.WriteFile(kept.Path, f.Data, 0o666))
	default:
		err = errors.Join(os.Mkdir(dir, 0o777), os.Rename(f.Path, kept.Path))
	}
	if err != nil {
		return kept, err
	}
	// A file that cannot be hashed, such as a symlink, is known by its path and shares no step.
	hashed := dir
	if items, err := os.ReadDir(dir); err == nil && len(items) == 1 {
		hashed = kept.Path
	}
	if sum, err := new(checksum.Hasher).Of(ctx, hashed); err == nil {
		kept.SHA256, kept.EmptyFolders = sum.SHA256, sum.EmptyFolders
		kept.Modes, _ = modes.Of(hashed) // The hasher has just read it all.
	}
	return kept, context.Cause(ctx)
}
