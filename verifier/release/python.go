package release

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/internal/plain"
)

// This file is the fourth rule: Python is asked. A release's own script can import today's installed
// library, which no control run shows. So each Python that a command starts loads a hook.

//go:embed sitecustomize.py
var pythonHook []byte

func (b *Build) hookFolder() string { return filepath.Join(b.lease.Place, "hook") }

// noticePython reports whether these files, earlier ones or the commands have any Python.
func (b *Build) noticePython(files tree) bool {
	for name := range files {
		b.python = b.python || path.Ext(name) == ".py"
	}
	b.python = b.python || namedPython(b.builder.allCommands(&b.recipe)) != "" || mentions(b.install, "pip")
	return b.python
}

func (b *Build) pythonShimFolder() string { return filepath.Join(b.hookFolder(), "python") }

// pythonFile is where a shim writes the path of the interpreter that it starts.
func (b *Build) pythonFile() string { return filepath.Join(b.hookFolder(), "interpreter") }

// pythonShim puts the hook back where a script has replaced PYTHONPATH. It takes its own folder off PATH,
// since a launcher such as pyenv's would otherwise start the shim again.
const pythonShim = `hook=%s shims=%s python=%s
echo "$python" >%s
case $PYTHONPATH: in "$hook":*) ;; *) export PYTHONPATH="$hook${PYTHONPATH:+:$PYTHONPATH}" ;; esac
case $PATH in *"$shims":*) PATH=${PATH%%%%"$shims":*}${PATH#*"$shims":} ;; esac
exec "$python" "$@"`

// pythonShims returns a script for each name under which PATH has an interpreter.
func (b *Build) pythonShims() map[string]string {
	shims := map[string]string{}
	if !b.noticePython(b.built) {
		return nil
	}
	for _, dir := range b.builder.searchPath() {
		names, _ := fs.Glob(os.DirFS(dir), "py*") // The pattern is valid.
		for _, name := range names {
			if python := runner.LookPath(name, b.tools); python != "" && namedPython([]string{name}) != "" {
				shims[name] = fmt.Sprintf(pythonShim, plain.Command(b.hookFolder()), plain.Command(b.pythonShimFolder()),
					plain.Command(python), plain.Command(b.pythonFile()))
			}
		}
	}
	return shims
}

// hookPython writes the hook and its settings, if there is any Python.
func (b *Build) hookPython(files tree, building bool) error {
	if !b.noticePython(files) {
		return nil
	}
	var mixed, started, version string
	if b.Name != b.Commit {
		version = strings.TrimLeftFunc(b.Name, func(r rune) bool { return !unicode.IsDigit(r) })
	}
	if mentions(b.builder.allCommands(&b.recipe), "{today}") {
		mixed = "mixed"
	}
	if building {
		started = strconv.FormatInt(time.Now().Unix()-1, 10)
	}
	settings := append([]string{b.work(), b.builder.root, mixed, started, version}, pythonRoots(files)...)
	data := []byte(strings.Join(settings, "\x00"))
	return errors.Join(os.MkdirAll(b.hookFolder(), 0o777),
		os.WriteFile(filepath.Join(b.hookFolder(), "sitecustomize.py"), pythonHook, 0o666),
		os.WriteFile(filepath.Join(b.hookFolder(), "settings.txt"), data, 0o666))
}

// allCommands returns the words of every command that may run at a release.
func (b *Builder) allCommands(p *recipe) []string {
	words := p.withEnv(slices.Concat(p.install, p.decoder.Build, p.decoder.Run))
	for _, w := range b.corpus.Settings.Writers {
		words = append(words, w.Run...)
	}
	return words
}

// pythonRoots returns the folders that hold a release's top-level packages and modules, the likeliest first:
// what its build made, and then its source from the top down.
func pythonRoots(files tree) []string {
	has := func(dir, name string) bool { return files[path.Join(dir, name)] != file{} }
	projects, roots := []string{"src"}, []string{}
	var installed []string
	for name := range files {
		switch dir := parent(name); path.Base(name) {
		case "__init__.py":
			roots = append(roots, parent(dir))
		case fallbackFile:
			installed = append(installed, dir)
		case "pyproject.toml", "setup.py", "setup.cfg":
			projects = append(projects, dir)
		}
	}
	for _, dir := range projects {
		roots = append(roots, dir, dir+"/src", dir+"/lib", dir+"/python")
	}
	slices.SortFunc(roots, func(a, b string) int {
		return cmp.Or(cmp.Compare(a[0], b[0]), depth(a)-depth(b), cmp.Compare(a, b))
	})
	roots = slices.DeleteFunc(slices.Compact(roots), func(root string) bool {
		for dir := root; dir != "." && dir != "src" && dir != "out"; dir = parent(dir) {
			if has(dir, "__init__.py") {
				return true
			}
		}
		// The folder with os.py is an interpreter's standard library.
		return !files[root].mode.IsDir() || outsideLibrary(root) || has(root, "os.py")
	})
	return append(installed, roots...)
}

// namedPython returns the word of a command that is a Python interpreter, or "".
func namedPython(command []string) string {
	for _, word := range splitWords(command) {
		name := strings.TrimRight(strings.TrimSuffix(filepath.Base(word), ".exe"), "0123456789.")
		if (name == "python" || name == "pypy") && !strings.Contains(word, " ") {
			return word
		}
	}
	return ""
}

// watch prepares [Build.askPython] and [Build.askShims], which look for the files that it removes.
func (b *Build) watch(ctx context.Context) error {
	b.endWorkers(ctx)
	return errors.Join(os.RemoveAll(filepath.Join(b.hookFolder(), "loaded")), os.RemoveAll(b.pythonFile()), os.RemoveAll(b.trapFile()))
}

// askPython is for a command whose Python did not load the hook, as `python -I` does not. It
// returns an error if that interpreter takes any of the release's packages from elsewhere.
func (b *Build) askPython(ctx context.Context, c Command) error {
	started, _ := os.ReadFile(b.pythonFile())
	python := cmp.Or(strings.TrimSpace(string(started)), namedPython(c.Run))
	if !b.python || python == "" || exists(filepath.Join(b.hookFolder(), "loaded")) {
		return nil
	}
	out, _ := b.runner().Command(ctx, []string{python, "-E", filepath.Join(b.hookFolder(), "sitecustomize.py")})
	found := strings.TrimSpace(string(out.Stdout))
	if found == "" {
		return nil
	}
	return b.refusal(c, "starts a Python that ignores or replaces icecore's PYTHONPATH, and that imports "+found+", outside the release",
		`leave out -I, -E and -S, and set the path in [decoder], as in env = { PYTHONPATH = "{src}/src" }`)
}
