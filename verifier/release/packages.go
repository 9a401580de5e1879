package release

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/internal/fault"
)

// installer returns the command that installs a release. A commit has none, and neither has
// another package than that of [packages] if it comes with commands of its own.
func (b *Builder) installer(r Release) []string {
	p := b.corpus.Settings.Packages
	if len(r.Install) > 0 || r.Package == "" || p == nil {
		return r.Install
	}
	if len(r.Build)+len(r.Run) > 0 && r.Package != strings.ReplaceAll(p.URL, "{release}", r.Name) {
		return nil
	}
	return p.Install
}

func (b *Builder) lockNames(r Release) []string {
	if p := b.corpus.Settings.Packages; p != nil && len(b.installer(r)) > 0 {
		return p.Lock
	}
	return nil
}

// storedLocks returns the lock files that the corpus keeps for a release.
func (b *Builder) storedLocks(r Release) (map[string][]byte, error) {
	return readFiles(b.lockNames(r), func(name string) string { return b.corpus.Abs(manifest.LockedFile(r.Name, name)) })
}

// Locks returns a package's lock files as its install left them, by their names in [packages].
func (b *Build) Locks() map[string][]byte { return b.record.Locks }

// readFiles returns the contents of those files that exist.
func readFiles(names []string, place func(name string) string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, name := range names {
		if info, err := os.Stat(place(name)); err == nil && info.Size() > manifest.MaxLockSize {
			return nil, fault.Refused.Errorf("the lock file %s is larger than the limit of %d MiB; take it out of lock in [packages]",
				name, manifest.MaxLockSize>>20)
		} else if data, err := os.ReadFile(place(name)); err == nil {
			files[name] = data
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

// installPackage installs a package into an empty folder, after putting its lock files back.
func (b *Build) installPackage(ctx context.Context) error {
	start := tree{"src": {mode: fs.ModeDir}}.with(b.builder.ownVenv())
	if mentions(b.withEnv(b.install), "{corpus}") {
		start = start.with(b.builder.corpusFiles(b.Release, nil))
	}
	for name := range b.locks {
		stored, err := describe(resolved(b.builder.corpus.Abs(manifest.LockedFile(b.Name, name))))
		if err != nil {
			return err
		}
		stored.mode |= 0o200
		start = start.with(tree{"src/" + name: stored})
	}
	if err := start.sync(b.work()); err != nil {
		return err
	}
	b.builder.logf("installing %s", b.Package)
	if err := b.runToEnd(ctx, b.install, "."); err != nil {
		return fmt.Errorf("the package does not install: %w", err)
	}
	names := b.builder.lockNames(b.Release)
	left, err := readFiles(names, func(name string) string { return filepath.Join(b.src(), name) })
	for _, name := range names {
		if given, stored := b.locks[name]; stored && !bytes.Equal(given, left[name]) {
			return fmt.Errorf("installing it changed its stored %s, so it is not the program that was recorded; "+
				"give [packages] an install that keeps to the lock files, such as "+
				`install = ["sh", "-c", "if test -f package-lock.json; then npm ci; else npm install NAME@{release}; fi"]`, name)
		} else if left[name] == nil {
			b.builder.warnf("lock in [packages] names %s, but installing %s did not write it", name, b.Release)
		}
	}
	b.record.Locks = left
	return err
}
