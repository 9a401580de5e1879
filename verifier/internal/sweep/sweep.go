// Package sweep deletes the folders in which other people's builds have run.
//
// It is not for anything in a corpus or in the user's checkout.
package sweep

import (
	"io/fs"
	"os"
	"path/filepath"
)

// Remove deletes a folder, even where a build left read-only folders in it.
func Remove(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(name string, item fs.DirEntry, err error) error {
		if err == nil && item.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir) // There is nothing to do about what still stays.
}
