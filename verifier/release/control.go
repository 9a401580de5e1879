package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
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

// controlBuild runs a build on spoiled sources, unless it names some of them. If that works, control runs
// get what it made, so that a {bin} which is really today's program does not pass for the release's.
func (b *Build) controlBuild(ctx context.Context, own, source tree) (err error) {
	intact := b.intactForBuild()
	namesSpoiled := slices.ContainsFunc(b.builder.namedPaths(b.decoder.Build, b.builder.Folder()), func(name string) bool {
		name = "src/" + name
		return own[name] != file{} && b.scripts[name] == file{} && !intact[name] && (intact == nil || !outsideLibrary(name))
	})
	if namesSpoiled || !b.hasFiles() || mentions(b.withEnv(b.decoder.Build), "{release}") || len(b.Build) > 0 ||
		slices.Contains(b.decoder.Build, "{src}") {
		return nil
	}
	spoiled := b.spoil(source, Command{}, intact)
	failure := b.whileSpoiled(ctx, b.layOut(spoiled), func() {
		if err = b.makeWorkDir(); err != nil || b.runToEnd(ctx, b.decoder.Build, b.builder.folder) != nil {
			return
		}
		var made tree
		if made, err = scan(b.work()); err == nil {
			maps.DeleteFunc(made, func(name string, f file) bool { return f.same(spoiled[name]) })
			err = tree{}.with(made).sync(filepath.Join(b.lease.Dir, controlFolder))
		}
	})
	return cmp.Or(err, failure, context.Cause(ctx))
}

// controlRun is the control run of one command. It must be closed, whether it ran or not.
type controlRun struct {
	build   *Build
	laidOut func() error
}

func (b *Build) prepareControl(c Command) controlRun {
	return controlRun{b, b.layOut(b.spoil(b.built, c, b.intactFor(c)).with(b.controlBuilt).with(b.todaysScripts(c)))}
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
func (b *Build) needsName(c Command, works func(*runner.Runner) bool) bool {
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
	if !changed && !mentions(b.withEnv(c.Run), "{release}") || b.restore(c) != nil {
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

// adviceOnHelpers is for a command that failed. It says how to bring along what a script of today's imports.
func (b *Build) adviceOnHelpers(c Command) string {
	copied := b.standIns(c)
	if len(copied) == 0 {
		return ""
	}
	name := strings.TrimPrefix(copied[0], "src/")
	helpers := strings.TrimSuffix(name, path.Base(name)) + "helper" + path.Ext(name)
	return fmt.Sprintf("the release lacks %s, so today's ran in its place; if that needs more of today's files, "+
		"list them in [decoder], as in overlay = [%q]", name, helpers)
}

// refuse returns the error for a command that its control run did not prove.
func (b *Build) refuse(c Command, v verdict) notReached {
	observed := "gave the same result when icecore made the release's own files unusable, so it does not use them"
	if v == resultVaries {
		observed = "still worked when icecore made the release's own files unusable, and its result varies from run to run, " +
			"so nothing shows that it uses them"
	}
	fix := `name the release's program, as in run = ["{src}/bin/mytool", ...] or run = ["{bin}", ...] after a build, ` +
		`or find it with env = { PATH = "{src}/bin:$PATH" } in [decoder]`
	copied, script := b.standIns(c), b.intactScript(c)
	switch words := b.withEnv(c.Run); {
	case !b.hasFiles():
		fix = "the release has no files to run; add [packages], use {release}, or give it its own run in [releases]"
	case b.seesToday(c.Run):
		fix = "it names the working tree; write {src} there, and list today's scripts in [decoder], as in " +
			`overlay = ["tools/dump.py"]`
	case script != "":
		observed = "still worked when icecore made the release's library unusable, so it may use an installed copy"
		fix = `name the place of the release's library in [decoder], as in env = { R_LIBS = "{dir}" } after a build that puts it there; ` +
			fmt.Sprintf(`or, if the command needs no other code of the project, add self_contained = [%q]`, script)
	case len(copied) == 0 && len(b.libraryAdvice()) > 0:
		fix = "if it is meant to load the release's library, add env = { " + strings.Join(b.libraryAdvice(), ", ") + " } to [decoder]; else " + fix
	case len(copied) > 0:
		fix = fmt.Sprintf("the release lacks %s, so today's ran in its place; if only later releases can run it, "+
			`name the first in the command's table, as in since = "v2.0"`, strings.TrimPrefix(copied[0], "src/"))
		if c.Name == decoderName {
			fix = fmt.Sprintf("the release lacks %s, so today's ran in its place; name the release's own decoder "+
				"with run = [...] in [releases.%q]", strings.TrimPrefix(copied[0], "src/"), b.Name)
		}
	case mentions(words, "{bin}") && len(b.controlBuilt) > 0:
		fix = `build makes {bin} without the release's sources; let it use them, as in build = ["make", "-C", "{src}", "OUT={bin}"]`
	}
	doubt := result.Doubtf("at the release %s, %s (`%s`) %s", b.Release, c.Name, plain.Command(c.Run...), observed)
	return notReached{error: doubt.With(remedy.Do(fix))}
}
