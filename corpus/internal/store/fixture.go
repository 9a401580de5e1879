package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/internal/pin"
	"github.com/icecore-dev/icecore/corpus/internal/tomlfile"
	"github.com/icecore-dev/icecore/corpus/internal/value"
	"github.com/icecore-dev/icecore/corpus/manifest"
)

// The parts of the staging folder.
const (
	// mirror is laid out like the corpus.
	mirror = "mirror"
	// replacements holds the new content of files that are no fixture's.
	replacements = "files"
	// spare is a second link to a staged file, which a rename uses up.
	spare = "spare"
)

func staged(name string) string { return path.Join(Staging, mirror, name) }

// Record is a fixture's entry file, and its snapshot if it has one.
type Record struct {
	Fixture  string
	Entry    []byte
	Snapshot *value.Value
}

// Freeze publishes a new fixture. Its bytes are copied from source, unless that
// is the fixture's own place, and must still have the pin p.
func (s *Store) Freeze(ctx context.Context, r Record, source string, p pin.Pin) error {
	return s.explain(s.freeze(ctx, r, source, p))
}

func (s *Store) freeze(ctx context.Context, r Record, source string, p pin.Pin) error {
	files := filesOf(r.Fixture, p)
	if source == filepath.Join(s.dir, r.Fixture) {
		files = nil
	} else {
		for i, from := range p.Paths(source) {
			if err := s.stageCopy(ctx, files[i], from); err != nil {
				return err
			}
		}
		source = filepath.Join(s.dir, staged(r.Fixture))
	}
	if now, err := s.hasher.Of(ctx, source); err != nil {
		return err
	} else if now.SHA256 != p.SHA256 {
		return fault.Refused.Errorf("%s changed while it was being frozen; run the command again", r.Fixture)
	}
	if err := s.stageRecord(r, false); err != nil {
		return err
	}
	for _, name := range files {
		if err := s.link(name); err != nil {
			return err
		}
	}
	if err := s.publishSnapshots(r.Fixture); err != nil {
		return err
	}
	if err := s.link(manifest.EntryFile(r.Fixture)); err != nil {
		return err
	}
	return s.root.Remove(staged(manifest.EntryFile(r.Fixture)))
}

// Update replaces a fixture's entry and snapshot.
func (s *Store) Update(ctx context.Context, r Record) error {
	err := s.stageRecord(r, true)
	if err == nil {
		err = s.relink(manifest.EntryFile(r.Fixture))
	}
	if err == nil {
		err = s.recover(ctx)
	}
	return s.explain(err)
}

// Retire replaces a fixture's entry by a retired one, and deletes its snapshot and
// its files, which p lists. A nil p says that the files are gone already.
func (s *Store) Retire(ctx context.Context, r Record, p *pin.Pin) error {
	if p != nil {
		for _, name := range filesOf(r.Fixture, *p) {
			if err := s.root.MkdirAll(path.Dir(staged(name)), 0o777); err != nil {
				return s.explain(err)
			}
			if err := s.root.Link(name, staged(name)); err != nil {
				return s.explain(err)
			}
		}
	}
	return s.Update(ctx, r)
}

func filesOf(fixture string, p pin.Pin) []string {
	if !p.Folder {
		return []string{fixture}
	}
	names := make([]string, len(p.Files))
	for i, file := range p.Files {
		names[i] = fixture + "/" + file
	}
	return names
}

func (s *Store) stageCopy(ctx context.Context, name, from string) error {
	src, err := os.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := s.create(path.Join(mirror, name))
	if err != nil {
		return err
	}
	for err == nil { // In pieces, so that Ctrl-C is heard.
		if _, err = io.CopyN(dst, src, 32<<20); err == nil {
			err = ctx.Err()
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return errors.Join(err, dst.Close())
}

// stageRecord stages the entry last: where it parses, all else is staged in full.
func (s *Store) stageRecord(r Record, sync bool) error {
	if v := r.Snapshot; v != nil {
		name := manifest.SnapshotFiles(r.Fixture)[1]
		if v.JSON {
			name = manifest.SnapshotFiles(r.Fixture)[0]
		}
		if err := s.stage(path.Join(mirror, name), v.Snapshot(), sync); err != nil {
			return err
		}
	}
	return s.stage(path.Join(mirror, manifest.EntryFile(r.Fixture)), r.Entry, sync)
}

// link publishes a staged file under a name that must be free.
func (s *Store) link(name string) error {
	if err := s.makeParents(name); err != nil {
		return err
	}
	return s.root.Link(staged(name), name)
}

// relink publishes a staged file over whatever has its name.
func (s *Store) relink(name string) error {
	const spare = Staging + "/" + spare
	if err := s.link(name); !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := s.remove(spare); err != nil {
		return err
	}
	if err := s.root.Link(staged(name), spare); err != nil {
		return err
	}
	return s.root.Rename(spare, name)
}

func (s *Store) remove(name string) error {
	if err := s.root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// publishSnapshots leaves the fixture with exactly the snapshot that is staged.
func (s *Store) publishSnapshots(fixture string) error {
	for _, name := range manifest.SnapshotFiles(fixture) {
		_, err := s.root.Lstat(staged(name))
		if err == nil {
			err = s.relink(name)
		} else if errors.Is(err, fs.ErrNotExist) {
			err = s.remove(name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ours reports whether a file of the corpus is one with its staged twin.
func (s *Store) ours(name string) bool {
	a, errA := s.root.Lstat(name)
	b, errB := s.root.Lstat(staged(name))
	return errA == nil && errB == nil && a.Mode().IsRegular() && os.SameFile(a, b)
}

// recover settles each staged entry, and removes the staging folder.
func (s *Store) recover(ctx context.Context) error {
	if _, err := s.root.Lstat(Staging); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if NoSymlinks(s.dir, staged(manifest.EntriesDir)) == nil {
		err := fs.WalkDir(os.DirFS(filepath.Join(s.dir, staged(""))), manifest.EntriesDir, func(name string, item fs.DirEntry, err error) error {
			if fixture, ok := manifest.FixtureOf(name); ok && err == nil && item.Type().IsRegular() {
				return errors.Join(s.settle(ctx, fixture), ctx.Err())
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	s.staged = false
	// Its .gitignore goes last, so that a kill leaves nothing for `git add` to take.
	if NoSymlinks(s.dir, Staging) == nil {
		for _, name := range []string{mirror, replacements, spare} {
			_ = s.root.RemoveAll(path.Join(Staging, name)) // The next call reports what stays.
		}
	}
	return s.root.RemoveAll(Staging)
}

// settle finishes the change of a fixture whose entry was published, and undoes
// that of one whose entry was not. It can be repeated.
func (s *Store) settle(ctx context.Context, fixture string) error {
	name := manifest.EntryFile(fixture)
	f, err := s.root.Open(staged(name))
	if err != nil {
		return err
	}
	data, err := io.ReadAll(io.LimitReader(f, tomlfile.MaxSize+1))
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	entry, parseErr := manifest.ParseEntry(name, data, "")
	_, statErr := s.root.Lstat(name)
	switch {
	case parseErr != nil: // The writer died while it staged the entry.
	case errors.Join(NoSymlinks(s.dir, name), NoSymlinks(s.dir, fixture), NoSymlinks(s.dir, staged(fixture))) != nil:
		// No writer makes these. Through one, a user's file would pass for its own twin.
	case s.ours(name):
		if err = s.publishSnapshots(fixture); err == nil && entry.Retired != "" {
			err = s.withdraw(ctx, fixture, entry)
		}
	case errors.Is(statErr, fs.ErrNotExist) && entry.Retired == "":
		err = s.withdraw(ctx, fixture, entry)
	}
	if err != nil {
		return err
	}
	return s.root.Remove(staged(name))
}

// withdraw deletes the files of a fixture that are one with staged ones, unless
// someone has written to them since.
func (s *Store) withdraw(ctx context.Context, fixture string, entry *manifest.Entry) error {
	snapshots := manifest.SnapshotFiles(fixture)
	names := snapshots[:]
	p, err := s.hasher.Of(context.WithoutCancel(ctx), filepath.Join(s.dir, staged(fixture)))
	if err == nil && p.SHA256 == entry.SHA256 {
		names = append(names, filesOf(fixture, p)...)
	}
	for _, name := range names {
		if s.ours(name) {
			if err := s.root.Remove(name); err != nil {
				return err
			}
		}
	}
	if !p.Folder {
		return nil
	}
	var folders []string
	_ = fs.WalkDir(s.root.FS(), fixture, func(name string, item fs.DirEntry, err error) error {
		if err == nil && item.IsDir() {
			folders = append(folders, name)
		}
		return nil
	})
	for _, name := range slices.Backward(folders) {
		_ = s.root.Remove(name) // One that still holds a file stays.
	}
	return nil
}
