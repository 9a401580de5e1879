package release

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/internal/scratch"
)

// The cache keeps these for each build.
const (
	// builtFolder is a copy of {src} and {dir} as the build left them. No command runs in it.
	builtFolder = "built"
	// controlFolder has the files that the build makes even from spoiled sources.
	controlFolder = "control"
	recordFile    = "build.json"
)

// record describes a finished build.
type record struct {
	// Digest is that of the names and sizes in [builtFolder], so that damage to the cache is noticed.
	Digest string
	// Todays are the paths of today's files among them, and Spares those that filled a gap.
	Todays, Spares []string
	// SparesDigest is that of the contents of Spares.
	SparesDigest string
	Locks        map[string][]byte
	// Checkout is the result of [installableCheckout], without today's files and those that the build changed.
	Checkout []string
	// Libraries is the result of [libraryPaths].
	Libraries map[string][]string
}

// load reads a build from the cache, and reports whether it is whole and has today's spares and lock files.
func (b *Build) load(dir string) bool {
	data, _ := os.ReadFile(filepath.Join(dir, recordFile))
	built, errBuilt := scan(filepath.Join(dir, builtFolder))
	control, errControl := scan(filepath.Join(dir, controlFolder))
	b.record, b.built, b.controlBuilt = record{}, built, control
	if errors.Join(json.Unmarshal(data, &b.record), errBuilt, errControl) != nil {
		return false
	}
	for name, stored := range b.locks {
		if !slices.Equal(stored, b.record.Locks[name]) {
			return false
		}
	}
	return b.record.Digest == built.digest(false)+control.digest(false) && b.record.SparesDigest == b.sparesDigest(built)
}

// sparesDigest identifies today's spares, without those that the release has or makes itself.
func (b *Build) sparesDigest(built tree) string {
	used := maps.Clone(b.spares)
	maps.DeleteFunc(used, func(name string, _ file) bool {
		return built[name] != file{} && !slices.Contains(b.record.Spares, name)
	})
	return used.digest(true)
}

// sources is what a build starts from: the release's own files, today's, and both together.
type sources struct{ own, todays, all tree }

// make checks a release out or installs it, gives it today's scripts, builds it, and keeps a copy.
func (b *Build) make(ctx context.Context) error {
	from, err := b.layOutSources(ctx)
	if err == nil && len(b.decoder.Build) > 0 {
		b.builder.logf("building %s", b.Release)
		err = b.protectPrograms(from.all, func() (err error) {
			if from, err = b.prepareBuild(ctx, from); err != nil {
				return err
			}
			return b.compile(ctx, from.all)
		})
	}
	if err != nil {
		return err
	}
	return b.keep(from.all, from.todays)
}

func (b *Build) layOutSources(ctx context.Context) (s sources, err error) {
	b.record = record{}
	if err := b.fetch(ctx); err != nil {
		return s, err
	}
	if s.own, err = scan(b.work()); err != nil {
		return s, err
	}
	s.todays = maps.Clone(b.spares)
	maps.DeleteFunc(s.todays, func(name string, _ file) bool { return s.own[name] != file{} })
	b.record.Spares = slices.Sorted(maps.Keys(s.todays))
	maps.Copy(s.todays, b.scripts)
	b.record.Todays = slices.Sorted(maps.Keys(s.todays))
	s.all = s.own.with(s.todays).with(tree{"out": {mode: fs.ModeDir}})
	if len(b.install) == 0 {
		b.record.Checkout = slices.DeleteFunc(installableCheckout(s.own), func(name string) bool { return s.todays[name] != file{} })
	}
	return s, errors.Join(s.all.sync(b.work()), b.makeWorkDir())
}

// prepareBuild writes the Python hook and runs any control build. It returns the sources for the real build.
func (b *Build) prepareBuild(ctx context.Context, from sources) (sources, error) {
	intact := b.divideForBuild().intact
	if err := b.hookPython(from.all, true); err != nil || !b.needsControlBuild(from.own, intact) {
		return from, err
	}
	worked, err := b.controlBuild(ctx, b.spoil(from.all, Command{}, intact))
	if err != nil || intact == nil {
		return from, err
	}
	// An intact build script may have installed spoiled files outside the release. The real build
	// replaces those only if its sources are newer, so the release is checked out again.
	if worked {
		time.Sleep(time.Second) // CMake treats times that are less than a second apart as equal.
	}
	scratch.Remove(b.work())
	return b.layOutSources(ctx)
}

func (b *Build) compile(ctx context.Context, source tree) error {
	b.record.Libraries = libraryPaths(source, source)
	if err := b.runToEnd(ctx, b.decoder.Build, b.builder.folder); err != nil {
		return fmt.Errorf("the decoder does not build: %w", err)
	}
	return nil
}

func (b *Build) fetch(ctx context.Context) error {
	switch {
	case len(b.install) > 0:
		if err := b.hookPython(b.scripts, true); err != nil {
			return err
		}
		return b.installPackage(ctx)
	case b.Package != "":
		return os.MkdirAll(b.src(), 0o777)
	}
	return b.builder.Repo.Checkout(ctx, b.Commit, b.src())
}

// keep copies the build into the cache.
func (b *Build) keep(source, todays tree) error {
	built, errBuilt := scan(b.work())
	control, errControl := scan(filepath.Join(b.lease.Dir, controlFolder))
	maps.DeleteFunc(built, func(_ string, f file) bool { return f.mode&fs.ModeType&^(fs.ModeDir|fs.ModeSymlink) != 0 })
	// A file of today's that the build replaced is the release's own.
	replaced := func(name string) bool { return !built[name].same(todays[name]) }
	b.record.Todays, b.record.Spares = slices.DeleteFunc(b.record.Todays, replaced), slices.DeleteFunc(b.record.Spares, replaced)
	b.record.Checkout = slices.DeleteFunc(b.record.Checkout, func(name string) bool { return !built[name].same(source[name]) })
	b.record.SparesDigest, b.record.Libraries = b.sparesDigest(built), libraryPaths(source, built)
	b.record.Digest = built.digest(false) + control.digest(false)
	data, err := json.Marshal(b.record)
	return errors.Join(errBuilt, errControl, err, built.sync(filepath.Join(b.lease.Dir, builtFolder)),
		os.WriteFile(filepath.Join(b.lease.Dir, recordFile), data, 0o666))
}

// runToEnd runs install or build in a folder of the checkout, with no time limit.
func (b *Build) runToEnd(ctx context.Context, command []string, folder string) error {
	config := b.config()
	config.WorkDir = filepath.Join(config.Src, folder)
	run := runner.New(config)
	defer run.Close()
	before := b.builder.installedPackages()
	err := run.Prepare(ctx, command)
	for environment, packages := range b.builder.installedPackages() {
		if packages != before[environment] {
			return fmt.Errorf("it changed the packages in %s, which is your own environment; "+
				"install today's version there again, and let it install into the release, as in "+
				`build = ["uv", "pip", "install", "--target", "{dir}", "{src}"] and env = { PYTHONPATH = "{dir}" }`,
				environment)
		}
	}
	if err == nil {
		return nil
	}
	// The folders are about to be removed, so their paths would only mislead.
	tidy := strings.NewReplacer(config.BuildDir, "{dir}", config.Corpus, "{corpus}", config.Src, "{src}")
	return fmt.Errorf("%s\n%s", tidy.Replace(err.Error()), isolationAdvice)
}

const isolationAdvice = `if it needs a variable or a script of today's, add pass_env = ["NAME"] or overlay = ["path"] to [decoder]`
