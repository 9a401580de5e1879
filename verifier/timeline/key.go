package timeline

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec" //nolint:depguard // It looks a program up, and starts none.
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
)

// toolVariable matches the variables by which build tools are commonly steered. The
// whole environment would not do: some of it changes with every shell and CI job.
var toolVariable = regexp.MustCompile(`^(?i:PATH)=|^(CC|CXX|AR|LD|CPATH|SDKROOT|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|CLASSPATH|MACOSX_DEPLOYMENT_TARGET|` +
	`\w*(FLAGS|LIBRARY_PATH|INCLUDE_PATH)|GO[A-Z0-9]*|(CGO_|CARGO_|RUST|CMAKE_|PKG_CONFIG|NODE_|PYTHON|DOTNET_|MAVEN_|GRADLE_)\w*)=`)

// key names a build by all that is known to affect it: the revision, the command,
// its environment, the program that it starts, and today's files that it may read.
func (b *builder) key(r revision, d manifest.Decoder) (string, error) {
	h := sha256.New()
	fmt.Fprintf(h, "1 %s/%s %q %q %q %q %q\n", runtime.GOOS, runtime.GOARCH, r.name, r.Commit, r.Package, b.folder, d.Build)
	if len(d.Build) > 0 {
		inherited := slices.DeleteFunc(os.Environ(), func(v string) bool { return !toolVariable.MatchString(v) })
		slices.Sort(inherited)
		fmt.Fprintf(h, "%q %q\n", d.Env, inherited)
		// A relative path leads into the checkout, which the commit stands for.
		if tool, err := exec.LookPath(d.Build[0]); err == nil && filepath.IsAbs(tool) {
			if info, err := os.Stat(tool); err == nil {
				fmt.Fprintln(h, tool, info.Size(), info.ModTime().UnixNano())
			}
		}
		for _, input := range b.inputs(r, d) {
			if err := b.hashFiles(h, input); err != nil {
				return "", err
			}
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:12]), nil
}

// inputs returns the files and folders outside the checkout that a build names.
func (b *builder) inputs(r revision, d manifest.Decoder) (paths []string) {
	text := strings.Join(slices.Concat(d.Build, slices.Sorted(maps.Values(d.Env))), " ")
	if r.Commit == "" || strings.Contains(text, "{corpus}") {
		paths = append(paths, b.corpus.Dir)
	}
	for _, word := range strings.FieldsFunc(strings.ReplaceAll(text, "{release}", r.name), separates) {
		if _, below, ok := strings.Cut(word, "{corpus}/"); ok {
			paths = append(paths, filepath.Join(b.corpus.Dir, below))
			continue
		}
		if !filepath.IsAbs(word) && r.Commit == "" {
			word = filepath.Join(b.corpus.Dir, word)
		}
		// Only a file: such a folder may be a whole toolchain, or a place for output.
		if info, err := os.Stat(word); err == nil && filepath.IsAbs(word) && info.Mode().IsRegular() {
			paths = append(paths, word)
		}
	}
	return paths
}

// hashFiles hashes a file, or those in a folder. It leaves out dot-folders, and what
// icecore writes in the corpus, so that a new fixture does not cost every build.
func (b *builder) hashFiles(h io.Writer, top string) error {
	err := filepath.WalkDir(top, func(name string, item fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		inside, _ := filepath.Rel(b.corpus.Dir, name)
		inside = filepath.ToSlash(inside)
		if item.IsDir() {
			if _, area := b.corpus.Settings.Areas[inside]; name != top && (area || inside == manifest.EntriesDir || strings.HasPrefix(item.Name(), ".")) {
				return fs.SkipDir
			}
			return nil
		}
		if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() ||
			inside == manifest.SettingsFile || inside == "BUILD.bazel" || strings.HasPrefix(inside, ".") && !strings.Contains(inside, "/") {
			return nil //nolint:nilerr // A dangling symlink gives a build nothing.
		}
		data, err := os.ReadFile(name)
		fmt.Fprintf(h, "%q %x\n", name, sha256.Sum256(data))
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
