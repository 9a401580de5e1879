package release

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// tree describes what a folder holds or should hold, by relative paths with slashes.
type tree map[string]file

// file is a file, a symlink or a folder of a [tree].
type file struct {
	// source is where the content of a regular file lies. If it is empty, text is the content.
	source, text string
	// target is where a symlink points.
	target   string
	mode     fs.FileMode
	size     int64
	modified time.Time
	// access has the permissions of a folder, unless it is 0 for the usual ones.
	access fs.FileMode
}

const usualAccess = 0o755

func describe(name string) (file, error) {
	info, err := os.Lstat(name)
	switch {
	case err != nil:
		return file{}, err
	case info.Mode().IsRegular():
		return file{source: name, mode: info.Mode(), size: info.Size(), modified: info.ModTime()}, nil
	case info.IsDir() && info.Mode()&0o700 != 0o700: // Go's module cache has such folders.
		return file{mode: fs.ModeDir}, os.Chmod(name, usualAccess)
	case info.IsDir():
		return file{mode: fs.ModeDir, access: info.Mode().Perm()}, nil
	case info.Mode().Type() == fs.ModeSymlink:
		target, err := os.Readlink(name)
		return file{mode: fs.ModeSymlink, target: target}, err
	}
	return file{mode: info.Mode().Type()}, nil
}

func (f file) same(other file) bool {
	return f.mode == other.mode && f.target == other.target && f.size == other.size && f.modified.Equal(other.modified)
}

// scan returns all that lies below one of icecore's own folders, which need not exist.
func scan(dir string) (tree, error) {
	t := tree{}
	err := filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if err == nil && name != dir {
			t[filepath.ToSlash(name[len(dir)+1:])], err = describe(name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return t, err
}

// with returns the tree with another laid over it, and with the folders that this needs.
func (t tree) with(other tree) tree {
	all := maps.Clone(t)
	for name, f := range other {
		all[name] = f
		for dir := parent(name); dir != "." && !all[dir].mode.IsDir(); dir = parent(dir) {
			all[dir] = file{mode: fs.ModeDir}
		}
	}
	return all
}

func parent(name string) string { return filepath.ToSlash(filepath.Dir(name)) }

// sync makes a folder hold exactly the tree, and copies only the files that differ in size,
// time or mode. It keeps their times, so that a build tool finds nothing to do.
func (t tree) sync(dir string) error {
	found, err := scan(dir)
	if err = errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	// Children go first, so that no path leads through a symlink that a command left.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(found))) {
		if want, ok := t[name]; !ok || !want.same(found[name]) {
			if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
				return err
			}
			delete(found, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(t)) {
		if _, ok := found[name]; !ok {
			if err := t[name].create(filepath.Join(dir, name)); err != nil {
				return err
			}
		}
		if access := cmp.Or(t[name].access, usualAccess); t[name].mode.IsDir() && found[name].access != access {
			if err := os.Chmod(filepath.Join(dir, name), access); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f file) create(name string) error {
	switch {
	case f.mode.IsDir():
		return os.Mkdir(name, 0o777)
	case f.mode == fs.ModeSymlink:
		return os.Symlink(f.target, name)
	case !f.mode.IsRegular():
		return nil // A socket or a pipe belongs to a process that has ended.
	}
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(f.writeTo(out), out.Chmod(f.mode), out.Close(), os.Chtimes(name, time.Time{}, f.modified))
}

func (f file) writeTo(w io.Writer) error {
	if f.source == "" {
		_, err := io.WriteString(w, f.text)
		return err
	}
	in, err := os.Open(f.source)
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = io.Copy(w, in)
	return err
}

// digest returns a hash of the names, modes and sizes and, if asked, of the contents.
func (t tree) digest(contents bool) string {
	h := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(t)) {
		f := t[name]
		fmt.Fprintf(h, "%q %q %v %d\n", name, f.target, f.mode&(fs.ModeType|0o100), f.size)
		if contents && f.source+f.text != "" {
			fmt.Fprintln(h, f.writeTo(h)) // Copying the file reports such an error.
		}
	}
	return fmt.Sprintf("%x", h.Sum(nil))
}

// inside reports whether a path is a folder, or lies below it.
func inside(folder, name string) bool {
	below, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(below)
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
