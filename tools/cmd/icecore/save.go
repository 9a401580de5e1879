package main

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/baseline"
	"github.com/icecore-dev/icecore/corpus/fault"
)

// saveOutside writes a file that the user named, unless a corpus or a baseline stores it.
func saveOutside(file string, data []byte) error {
	if err := cmp.Or(checkOutside(file), checkNoBaseline(file)); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o666)
}

// checkOutside refuses a file of a corpus: a slip of --out must not change a frozen byte.
func checkOutside(file string) error {
	target := behindLinks(file)
	for dir, ok := corpus.Around(filepath.Dir(target)); ok; dir, ok = corpus.Around(filepath.Join(dir, "..")) {
		if c, err := corpus.Open(dir); err == nil && c.Owns(target) {
			return fault.Invalid.Errorf("%s is part of the corpus %s; save the report elsewhere", file, c.Name)
		} else if abs, _ := filepath.Abs(dir); abs == filepath.Dir(abs) {
			break
		}
	}
	return nil
}

// checkNoBaseline refuses a baseline's settings and stored files.
func checkNoBaseline(file string) error {
	dir, name := filepath.Split(behindLinks(file))
	stored := []string{baseline.SettingsFile}
	if set, err := baseline.Open(cmp.Or(dir, "."), baseline.Options{}); err == nil {
		defer set.Close()
		stored = set.Files()
	}
	if slices.Contains(stored, name) {
		return fault.Invalid.Errorf("%s is part of a baseline; save the report elsewhere", file)
	}
	return nil
}

func behindLinks(file string) string {
	if real, err := filepath.EvalSymlinks(file); err == nil {
		return real
	}
	return file
}
