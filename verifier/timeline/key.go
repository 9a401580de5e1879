package timeline

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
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

// key names a build by the revision, the command, its environment and the program
// that it starts. Today's files that it may read are left to its [receipt].
func (b *builder) key(r revision, d manifest.Decoder) string {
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
		if seesCorpus(r, d) {
			fmt.Fprintln(h, b.corpus.Dir)
		}
	}
	return hex.EncodeToString(h.Sum(nil)[:12])
}

func buildText(d manifest.Decoder) string {
	return strings.Join(slices.Concat(d.Build, slices.Sorted(maps.Values(d.Env))), " ")
}

func seesCorpus(r revision, d manifest.Decoder) bool {
	return r.Commit == "" || strings.Contains(buildText(d), "{corpus}")
}

// receipt is kept with a build. It has the digest of each file outside the checkout
// that the build names, by its path. The digest is empty for a file that the build
// itself changed, such as a log, which is no input.
type receipt map[string]string

const receiptFile = "receipt.json"

// inputs returns those files as they are now.
func (b *builder) inputs(r revision, d manifest.Decoder) receipt {
	files := receipt{}
	if len(d.Build) == 0 {
		return files
	} else if seesCorpus(r, d) {
		b.hashFolder(files, b.corpus.Dir)
	}
	for _, word := range strings.FieldsFunc(strings.ReplaceAll(buildText(d), "{release}", r.name), separates) {
		if _, below, ok := strings.Cut(word, "{corpus}/"); ok {
			b.hashFolder(files, filepath.Join(b.corpus.Dir, below))
		} else if filepath.IsAbs(word) { // Only a file: such a folder may be a whole toolchain.
			files.add(word)
		} else if r.Commit == "" {
			files.add(filepath.Join(b.corpus.Dir, word))
		}
	}
	return files
}

// add adds a regular file. What cannot be read gives a build nothing either.
func (files receipt) add(name string) {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return
	}
	if f, err := os.Open(name); err == nil {
		defer f.Close()
		h := sha256.New()
		_, _ = io.Copy(h, f)
		files[name] = hex.EncodeToString(h.Sum(nil))
	}
}

// hashFolder adds a file, or those in a folder. It leaves out hidden ones, and what
// icecore writes in the corpus, so that a new fixture does not cost every build.
func (b *builder) hashFolder(files receipt, top string) {
	_ = filepath.WalkDir(top, func(name string, item fs.DirEntry, err error) error {
		inside, _ := filepath.Rel(b.corpus.Dir, name)
		_, area := b.corpus.Settings.Areas[filepath.ToSlash(inside)]
		own := area || slices.Contains([]string{manifest.EntriesDir, manifest.SettingsFile, "BUILD.bazel"}, inside)
		if err == nil && (name == top || !own && !strings.HasPrefix(item.Name(), ".")) {
			files.add(name)
		} else if err == nil && item.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}

// save writes the receipt of a build, given the files before and after it.
func (files receipt) save(dir string, after receipt) error {
	for name, digest := range after {
		if files[name] != digest {
			files[name] = ""
		}
	}
	data, err := json.Marshal(files)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, receiptFile), data, 0o666)
}

// match reports whether the files are those that the build in dir was made from.
func (files receipt) match(dir string) bool {
	var kept receipt
	if data, err := os.ReadFile(filepath.Join(dir, receiptFile)); err != nil || json.Unmarshal(data, &kept) != nil {
		return false
	}
	now := maps.Clone(files)
	for name, digest := range kept {
		if digest == "" {
			now[name] = ""
		}
	}
	return maps.Equal(now, kept)
}
