package corpus

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
)

// Find returns the corpus folders at or below dir, in order, spelled as dir is. It
// never looks inside a corpus, a dot-folder, a symlink or another repository.
func Find(dir string) ([]string, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fault.Invalid.Errorf("%s is no folder", dir)
	}
	return find(filepath.Clean(dir))
}

func find(dir string) ([]string, error) {
	if has(dir, manifest.SettingsFile) {
		return []string{dir}, nil
	}
	items, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, item := range items {
		below := filepath.Join(dir, item.Name())
		if !item.IsDir() || strings.HasPrefix(item.Name(), ".") || has(below, ".git") {
			continue
		}
		more, err := find(below)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// Around returns the nearest corpus folder at or above a path, which need not
// exist. The result is relative if the path is.
func Around(path string) (dir string, ok bool) {
	for dir = filepath.Clean(path); !has(dir, manifest.SettingsFile); dir = filepath.Join(dir, "..") {
		if abs, err := filepath.Abs(dir); err != nil || abs == filepath.Dir(abs) || has(dir, ".git") {
			return "", false
		}
	}
	return dir, true
}

func has(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
