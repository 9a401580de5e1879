// Package folders finds the folders that a file marks as a corpus or a baseline.
//
// It reads no such file.
package folders

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
)

// BaselineFile marks a baseline, as [manifest.SettingsFile] does a corpus.
const BaselineFile = "baseline.toml"

// Find returns the folders at or below dir that hold marker, in order, spelled as dir is.
// It never looks inside one of those, a corpus, a dot-folder, a symlink or another repository.
func Find(dir, marker string) ([]string, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fault.Invalid.Errorf("%s is no folder", dir)
	}
	return find(filepath.Clean(dir), marker)
}

func find(dir, marker string) ([]string, error) {
	if Has(dir, marker) {
		return []string{dir}, nil
	} else if Has(dir, manifest.SettingsFile) {
		return nil, nil
	}
	items, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var found []string
	for _, item := range items {
		below := filepath.Join(dir, item.Name())
		if !item.IsDir() || strings.HasPrefix(item.Name(), ".") || Has(below, ".git") {
			continue
		}
		more, err := find(below, marker)
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// Has reports whether dir holds anything under name.
func Has(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
