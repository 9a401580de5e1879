package release

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/edit"
	"github.com/icecore-dev/icecore/corpus/judge"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/parallel"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/result"
	"github.com/icecore-dev/icecore/internal/scratch"
)

// Reader returns the release's decoder. It gives no reading until [Build.ProveDecoder] has
// passed, for which it uses the first file that it gets. No result comes from the cache.
func (b *Build) Reader() runner.Rewriter { return reader{b} }

type reader struct{ *Build }

const decoderName = "the decoder"

func (r reader) Jobs() int { return cmp.Or(r.decoder.Jobs, parallel.Cores) }

func (r reader) SharesProcesses() bool { return r.decoder.Protocol == manifest.Worker }

func (r reader) Settle(ctx context.Context) error {
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.run == nil {
		return nil
	}
	return r.run.Settle(ctx)
}

func (r reader) Read(ctx context.Context, f runner.Fixture, opts runner.ReadOptions) (reading runner.Reading, err error) {
	if crash, err := r.proveDecoder(ctx, f); err != nil || crash.Outcome != "" {
		return crash, err
	}
	err = r.share(func(run *runner.Runner) (err error) {
		reading, err = run.Read(ctx, f, opts)
		return err
	})
	return reading, err
}

func (r reader) Rewrite(ctx context.Context, args []string, f runner.Fixture, use func(runner.Fixture) error) (failure string, err error) {
	if len(args) == 0 {
		var crash runner.Reading
		if crash, err = r.proveDecoder(ctx, f); crash.Outcome != "" {
			failure = string(crash.Outcome) + ": " + crash.Message
		}
	} else {
		failure, err = r.proveRewrite(ctx, args, f)
	}
	if err != nil || failure != "" {
		return failure, err
	}
	dir, err := scratch.New()
	if err != nil {
		return "", err
	}
	defer scratch.Remove(dir)
	// The result is copied, since use may read it with this build, and must not hold the lock meanwhile.
	var files []runner.Fixture
	err = r.share(func(run *runner.Runner) (err error) {
		files, err = rewrite(ctx, run, args, f, dir)
		return err
	})
	if failed, ok := errors.AsType[rewriteFailure](err); ok {
		return string(failed), nil
	} else if err != nil {
		return "", err
	}
	return "", use(files[0])
}

// share calls use with the runner, at a time when no writer runs and the files hold nothing that one left.
func (b *Build) share(use func(*runner.Runner) error) error {
	for {
		b.mu.RLock()
		if b.readyToRead {
			defer b.mu.RUnlock()
			return use(b.run)
		}
		b.mu.RUnlock()
		b.mu.Lock()
		err := b.prepareToRead()
		b.mu.Unlock()
		if err != nil {
			return err
		}
	}
}

func (b *Build) prepareToRead() (err error) {
	if !b.readyToRead {
		err = b.restore(Command{})
		b.runner()
		b.readyToRead = err == nil
	}
	return err
}

// ProveDecoder runs the decoder's control run on a file, unless that is done. The error is
// [ErrNotReached], and perhaps [ErrUnversioned], if the decoder does not use the release. If the
// decoder crashes on the file, nothing is decided, and the next read tries again.
func (b *Build) ProveDecoder(ctx context.Context, f runner.Fixture) error {
	_, err := b.proveDecoder(ctx, f)
	return err
}

// proveDecoder returns a reading only if the decoder crashed or timed out before it was proved.
func (b *Build) proveDecoder(ctx context.Context, f runner.Fixture) (crash runner.Reading, err error) {
	c := Command{Name: decoderName, Run: b.decoder.Run, stated: len(b.Run)+len(b.Build) > 0}
	if done, err := b.proved(c); done {
		return crash, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if done, err := b.proved(c); done {
		return crash, err
	}
	if err := b.checkMoved(ctx, c); err != nil {
		return crash, b.conclude(ctx, c, err)
	}
	real, v, err := b.tryDecoder(ctx, c, f)
	if trapped := b.askShims(c); trapped != nil {
		return crash, b.conclude(ctx, c, notReached{trapped, b.NamesNothing(c.Run)})
	} else if err != nil || real.Outcome != decoder.Readable && v != reached {
		b.builder.warnf("%s", b.adviceOnVariables(fmt.Sprint(real.Message, err)))
	}
	lacksModules := len(b.buildWords()) == 0 && exists(filepath.Join(b.builder.root, "node_modules"))
	if real.Outcome == runner.Crashed && lacksModules {
		b.builder.warnf("a release has no node_modules; if it needs them, " +
			`add build = ["npm", "ci", "--prefix", "{src}"] to [decoder]`)
	}
	if err != nil || b.failedByItself(c, real) {
		return real, err
	}
	// Today's script may refuse a file before it loads the release, so a readable one gets a turn.
	if v != reached && real.Outcome == decoder.Refused {
		if other, ok := b.readableFixture(ctx); ok {
			if _, v, err = b.tryDecoder(ctx, c, other); err != nil {
				return crash, err
			}
		}
	}
	if v == reached {
		return crash, b.conclude(ctx, c, b.askPython(ctx, c))
	}
	if real.Outcome == runner.Crashed && b.hasFiles() {
		if edit.NoSecret(real) != nil {
			real.Message = "its message may hold a secret"
		}
		doubt := result.Doubtf("at the release %s, the decoder (`%s`) crashed with and without its files: %s",
			b.Release, plain.Command(c.Run...), real.Message)
		return crash, b.conclude(ctx, c, notReached{error: b.withAdvice(c, doubt)})
	}
	refusal := b.refuse(c, v)
	refusal.unversioned = b.NamesNothing(c.Run)
	return crash, b.conclude(ctx, c, refusal)
}

// failedByItself reports whether a reading is a crash or a time-out, which can pass for nothing and needs no
// control run. It does need one if a file of today's may be what failed, or if the release has nothing to run.
func (b *Build) failedByItself(c Command, r runner.Reading) bool {
	mayRun := b.hasFiles() || mentions(b.withEnv(c.Run), "{release}") || mentions(b.buildWords(), "{release}") ||
		len(b.Env) > 0
	return (r.Outcome == runner.Crashed || r.Outcome == runner.TimedOut) && mayRun && len(b.standIns(c)) == 0
}

func (b *Build) tryDecoder(ctx context.Context, c Command, f runner.Fixture) (real runner.Reading, v verdict, err error) {
	prepared := b.prepareControl(c)
	defer prepared.close()
	if err := cmp.Or(b.watch(ctx), b.restore(c)); err != nil {
		return real, v, err
	}
	if real, err = b.runner().Read(ctx, f, runner.ReadOptions{}); err != nil || b.failedByItself(c, real) {
		return real, resultVaries, err
	}
	var control runner.Reading // It has no outcome if the decoder does not start.
	err = prepared.run(ctx, func(run *runner.Runner) { control, _ = run.Read(ctx, f, runner.ReadOptions{}) })
	if err = cmp.Or(err, context.Cause(ctx)); err != nil {
		return real, v, err
	}
	v, err = compare(b.resultOf(real), b.resultOf(control), func() (runResult, error) {
		next, err := b.runner().Read(ctx, f, runner.ReadOptions{Alone: true})
		return b.resultOf(next), err
	})
	if err == nil && v != reached && b.needsName(ctx, c, func(run *runner.Runner) bool {
		control, _ = run.Read(ctx, f, runner.ReadOptions{})
		return control.Outcome == real.Outcome
	}) {
		v = reached
	}
	return real, v, err
}

func (b *Build) resultOf(r runner.Reading) runResult {
	value := judge.ValueOf(b.builder.corpus.Rules(), r).ValueSHA256
	return runResult{string(r.Outcome), value + r.Code + r.Message, showsSpoiled(r.Value) || showsSpoiled([]byte(r.Message))}
}

func showsSpoiled(text []byte) bool { return bytes.Contains(text, []byte("icecore spoiled this file")) }

// readableFixture returns a fixture that is expected to be readable, if possible one of this release.
func (b *Build) readableFixture(ctx context.Context) (runner.Fixture, bool) {
	items, _ := b.builder.corpus.Entries(ctx) // Without one, the refusal stands.
	items = slices.DeleteFunc(items, func(i corpus.Item) bool { return i.Entry.Outcome != decoder.Readable || i.Entry.Retired != "" })
	if len(items) == 0 {
		return runner.Fixture{}, false
	}
	own := slices.IndexFunc(items, func(i corpus.Item) bool { return i.Entry.Release == b.Name })
	f, err := b.builder.corpus.Fixture(ctx, items[max(own, 0)])
	return f, err == nil
}

// NamesNothing reports whether a command names no file of the project. A script in the corpus
// counts as one only if the release has a build or an install, which the script is then meant to use.
func (b *Build) NamesNothing(command []string) bool {
	words := b.withEnv(command)
	// A PATH in env may be meant for another command. It counts only if today's program is on it.
	stated := b.decoder.Env["PATH"]
	today := strings.NewReplacer("{src}", b.builder.root, "{corpus}", b.builder.corpus.Dir).Replace(stated)
	onPath := runner.LookPath(command[0], []string{"PATH=" + today}) != ""
	if !onPath && !mentions([]string{stated}, "{dir}", "{release}", "{today}") {
		words = slices.DeleteFunc(words, func(word string) bool { return word == stated })
	}
	paths := b.builder.namedPaths(command, b.builder.Folder())
	return !mentions(words, "{src}", "{bin}", "{dir}", "{release}") && !b.seesToday(command) &&
		(!mentions(words, "{corpus}") || len(b.buildWords()) == 0) &&
		!slices.ContainsFunc(paths, func(name string) bool { return exists(filepath.Join(b.src(), name)) && name != b.builder.Folder() })
}

// rewriteFailure is the error of a round trip whose command failed.
type rewriteFailure string

func (f rewriteFailure) Error() string { return string(f) }

// proveRewrite runs the control run of a round trip's command, unless that is done.
func (b *Build) proveRewrite(ctx context.Context, args []string, f runner.Fixture) (failure string, err error) {
	c := Command{Name: "run in [roundtrip]", Run: args}
	if done, err := b.proved(c); done {
		return "", err
	}
	dir, err := scratch.New()
	if err != nil {
		return "", err
	}
	defer scratch.Remove(dir)
	_, err = b.Produce(ctx, c, dir, func(run *runner.Runner, dir string) ([]runner.Fixture, error) {
		return rewrite(ctx, run, args, f, dir)
	})
	if failed, ok := errors.AsType[rewriteFailure](err); ok {
		return string(failed), nil
	}
	return "", err
}

// rewrite runs a round trip, and returns a copy of its one result, which lies below dir.
func rewrite(ctx context.Context, run *runner.Runner, args []string, f runner.Fixture, dir string) (files []runner.Fixture, err error) {
	failure, err := run.Rewrite(ctx, args, f, func(written runner.Fixture) (err error) {
		if written.Data == nil {
			kept := filepath.Join(dir, "rewritten")
			err = errors.Join(os.MkdirAll(dir, fs.ModePerm), os.Rename(written.Path, kept))
			written.Path = kept
		}
		files = append(files, written)
		return err
	})
	if failure != "" {
		return nil, rewriteFailure(failure)
	}
	return files, err
}
