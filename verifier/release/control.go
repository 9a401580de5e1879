package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/remedy"
	"github.com/icecore-dev/icecore/internal/result"
)

// This file is the third rule: a control run proves that a command uses the release.

var (
	// ErrNotReached marks the error of a command that is not proved to use the release.
	ErrNotReached = errors.New("the command does not use the release")
	// ErrUnversioned also marks it if that is the decoder, and it names nothing of the project, as an
	// installed program does not. Such a decoder has no version at any release.
	ErrUnversioned = errors.New("the decoder has no version at any release")
)

// notReached is an error that has both marks or only the first, and does not repeat their texts.
type notReached struct {
	error
	unversioned bool
}

func (e notReached) Unwrap() error { return e.error }

func (e notReached) Is(mark error) bool {
	return mark == ErrNotReached || mark == ErrUnversioned && e.unversioned
}

// refusal returns the error that says what was observed of a command, and how to fix it.
func (b *Build) refusal(c Command, observed, fix string) notReached {
	doubt := result.Doubtf("at the release %s, %s (`%s`) %s", b.Release, c.Name, plain.Command(c.Run...), observed)
	return notReached{error: doubt.With(remedy.Do(fix))}
}

func (b *Build) spoiledFolder() string { return filepath.Join(b.lease.Place, "spoiled") }

// layOut starts to write the files for a control run, so that the real run can take place meanwhile.
// The caller must wait for that to end.
func (b *Build) layOut(files tree) (wait func() error) {
	var writing errgroup.Group
	writing.Go(func() error { return files.sync(b.spoiledFolder()) })
	return writing.Wait
}

// whileSpoiled calls use while the files of [Build.layOut] lie in the release's place, where its build may have recorded their paths.
func (b *Build) whileSpoiled(ctx context.Context, laidOut func() error, use func()) error {
	spoiled, aside := b.spoiledFolder(), filepath.Join(b.lease.Place, "aside")
	b.endWorkers(ctx)
	if err := laidOut(); err != nil {
		return err
	}
	if err := os.Rename(b.work(), aside); err != nil {
		return err
	}
	err := os.Rename(spoiled, b.work())
	if err == nil {
		use()
		err = os.Rename(b.work(), spoiled)
	}
	if err = errors.Join(err, os.Rename(aside, b.work())); err != nil {
		b.lease.Finished = false
	}
	return err
}

// needsControlBuild reports whether a build could work without the release's sources. One that names
// the release's files cannot, unless some stay intact. One that is given the version, or that the user stated, is trusted.
func (b *Build) needsControlBuild(own tree, intact map[string]bool) bool {
	if !b.hasFiles() || mentions(b.withEnv(b.decoder.Build), "{release}") || len(b.Build) > 0 {
		return false
	}
	namesOwnFiles := slices.Contains(b.decoder.Build, "{src}") || slices.ContainsFunc(b.namedByBuild(), func(name string) bool {
		return own["src/"+name] != file{} && b.scripts["src/"+name] == file{}
	})
	return !namesOwnFiles || intact != nil
}

// controlBuild runs the build on spoiled sources, and reports whether it worked. If so, control runs
// get what it made, so that a {bin} which is really today's program does not pass for the release's.
func (b *Build) controlBuild(ctx context.Context, spoiled tree) (worked bool, err error) {
	failure := b.whileSpoiled(ctx, b.layOut(spoiled), func() {
		if err = b.makeWorkDir(); err != nil || b.runToEnd(ctx, b.decoder.Build, b.builder.folder) != nil {
			return
		}
		var made tree
		worked = true
		if made, err = scan(b.work()); err == nil {
			maps.DeleteFunc(made, func(name string, f file) bool { return f.same(spoiled[name]) })
			err = tree{}.with(made).sync(filepath.Join(b.lease.Dir, controlFolder))
		}
	})
	return worked, cmp.Or(err, failure, context.Cause(ctx))
}

// controlRun is the control run of one command. It must be closed, whether it ran or not.
type controlRun struct {
	build   *Build
	laidOut func() error
}

func (b *Build) prepareControl(c Command) controlRun {
	return controlRun{b, b.layOut(b.spoil(b.built, c, b.divideFor(c).intact).with(b.controlBuilt).with(b.todaysScripts(c)))}
}

// run calls use with a runner that finds the release unusable, and today's scripts intact.
func (r controlRun) run(ctx context.Context, use func(*runner.Runner)) error {
	return r.build.whileSpoiled(ctx, r.laidOut, func() {
		run := runner.New(r.build.controlConfig())
		defer run.Close()
		use(run)
	})
}

func (r controlRun) close() { _ = r.laidOut() } // Only a run needs the files.

// needsName is the control run of a command that finds the release by its version, as `npx mytool@{release}` or
// /opt/mytool-1.9 in the release's own table does. It reports whether the command fails with a version that does
// not exist. Another result is not enough, since the version may be only a label.
func (b *Build) needsName(ctx context.Context, c Command, works func(*runner.Runner) bool) bool {
	const absent = "0.0.0-control"
	config, version := b.config(), strings.TrimPrefix(b.Name, "v")
	config.Release = absent
	if strings.Contains(version, ".") {
		config.Decoder.Run, config.Decoder.Env = slices.Clone(config.Decoder.Run), maps.Clone(config.Decoder.Env)
		for i, word := range b.Run {
			config.Decoder.Run[i] = strings.ReplaceAll(word, version, absent)
		}
		for name := range b.Env {
			config.Decoder.Env[name] = strings.ReplaceAll(config.Decoder.Env[name], version, absent)
		}
	}
	changed := fmt.Sprint(config.Decoder) != fmt.Sprint(b.config().Decoder)
	if !changed && !mentions(b.withEnv(c.Run), "{release}") {
		return false
	}
	b.endWorkers(ctx) // A command that failed on a worker's lock would seem to need the version.
	if b.restore(c) != nil {
		return false
	}
	run := runner.New(config)
	defer run.Close()
	return !works(run)
}

// runResult is what one run of a command gave.
type runResult struct {
	// outcome says whether it worked, and value identifies the rest.
	outcome, value string
	// showsSpoiled says that it contains the text of a spoiled file.
	showsSpoiled bool
}

// verdict is what a control run showed.
type verdict int

const (
	reached verdict = iota
	sameResult
	resultVaries
)

// compare says whether the control run's result differs from the real one because of the release.
// If only their values differ, further real runs must show that the value does not vary anyway.
func compare(real, control runResult, again func() (runResult, error)) (verdict, error) {
	if real.outcome != control.outcome {
		return reached, nil
	} else if real.value == control.value {
		return sameResult, nil
	}
	for i := 0; i < 3 && !control.showsSpoiled; i++ {
		if next, err := again(); err != nil || next != real {
			return resultVaries, err
		}
	}
	return reached, nil
}
