package release

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// recipe is all that a release's build is given.
type recipe struct {
	Release
	// decoder is today's, with the release's own keys, and with pass_env merged into env.
	decoder manifest.Decoder
	// install is empty for a commit, and for a package that only its own commands can reach.
	install []string
	// tools are the inherited variables that a build may depend on.
	tools []string
	// scripts are today's files that replace the release's, among them those of overlay. spares fill its gaps.
	scripts, overlay, spares tree
	// inGoPath says that scripts has the link of [Builder.goPathLink].
	inGoPath bool
	// locks are the lock files that the corpus keeps for the release.
	locks map[string][]byte
}

// recipeOf returns what a release is built from. Without compile, it is only checked out or installed.
func (b *Builder) recipeOf(ctx context.Context, r Release, compile bool) (p recipe, err error) {
	if b.today == nil {
		names, err := b.listToday(ctx)
		if err != nil {
			return p, err
		}
		b.today, b.links = append([]string{}, names...), b.linkedPrograms()
		b.findServe()
	}
	p = recipe{Release: r, decoder: b.decoder(r), install: b.installer(r), tools: b.toolEnvironment()}
	if p.decoder.Env = b.statedEnvironment(p.decoder); !compile {
		p.decoder.Build = nil
	}
	if p.overlay, err = b.overlayFiles(p.decoder.Overlay); err != nil {
		return p, err
	}
	p.scripts = maps.Clone(p.overlay)
	if link := b.goPathLink(); link != "" && runtime.GOOS != "windows" && // There, making a link needs a privilege.
		(!b.commitHas(ctx, r, "go.mod") || p.decoder.Env["GO111MODULE"] != "" || mentions(b.allCommands(&p), "GO111MODULE")) {
		p.scripts[link] = file{mode: fs.ModeSymlink, target: strings.Repeat("../", depth(link)) + "src"}
		p.inGoPath = true
	}
	if len(p.buildWords()) > 0 {
		maps.Copy(p.scripts, b.ownVenv())
	}
	if mentions(p.buildWords(), "{corpus}") {
		maps.Copy(p.scripts, b.corpusFiles(r, p.buildWords()))
	}
	p.spares = b.lackingFiles(b.namedPaths(p.decoder.Build, b.Folder()), func(name string) bool { return b.commitHas(ctx, r, name) })
	p.locks, err = b.storedLocks(r)
	return p, err
}

func (b *Builder) commitHas(ctx context.Context, r Release, name string) bool {
	if r.Commit == "" {
		return false
	}
	entry, _ := b.Repo.Lookup(ctx, r.Commit, name) // The checkout reports an error.
	return entry.Type != git.Absent
}

// decoder returns today's decoder settings, with a release's own keys in their place.
func (b *Builder) decoder(r Release) manifest.Decoder {
	d := b.corpus.Settings.Decoder
	if r.Build != nil {
		d.Build = r.Build
	}
	if len(r.Run) > 0 {
		d.Run = r.Run
	}
	if r.Env != nil {
		d.Env = r.Env
	}
	d.Protocol = cmp.Or(r.Protocol, d.Protocol)
	return d
}

// hasFiles reports whether the release is checked out or installed.
func (p *recipe) hasFiles() bool { return p.Package == "" || len(p.install) > 0 }

// withEnv returns the words of a command, and the values of the variables that it is given.
func (p *recipe) withEnv(command []string) []string {
	return slices.Concat(command, slices.Sorted(maps.Values(p.decoder.Env)))
}

// buildWords returns the words of install and build with their variables, or none if there is no such command.
func (p *recipe) buildWords() []string {
	if commands := slices.Concat(p.install, p.decoder.Build); len(commands) > 0 {
		return p.withEnv(commands)
	}
	return nil
}

// key names a build by what it is given, and by its place on disk. The spares and the lock files
// may also be what it makes, so [Build.load] compares those.
func (b *Builder) key(p *recipe, c cache) string {
	h := sha256.New()
	fmt.Fprintf(h, "6 %s/%s %q %q %q\n", runtime.GOOS, runtime.GOARCH, c.Dir, c.Elsewhere, b.folder)
	fmt.Fprintf(h, "%q %q %q %q %q\n", p.Name, p.Commit, p.Package, p.install, p.decoder.Build)
	fmt.Fprintln(h, p.scripts.digest(true), b.lockNames(p.Release))
	if len(p.buildWords()) > 0 {
		fmt.Fprintf(h, "%q %q %q %s %s\n", p.tools, p.decoder.Env, p.decoder.SelfContained,
			p.outsideFiles(p.install), p.outsideFiles(p.decoder.Build))
	}
	return fmt.Sprintf("%x", h.Sum(nil)[:12])
}

// seesToday reports whether a command leads into the working tree, where anything may have changed.
func (b *Build) seesToday(command []string) bool {
	return len(command) > 0 && mentions(b.withEnv(command), "{today}") || slices.ContainsFunc(command, func(word string) bool {
		return filepath.IsAbs(word) && b.builder.inWorkingTree(word) && !inVirtualEnvironment(filepath.Dir(word))
	})
}

// maxHashed is the size above which hashing a file, such as an interpreter, would take longer than a cached run.
const maxHashed = 1 << 20

// outsideFiles returns a hash of a command's installed program, and of its arguments that are absolute paths of files.
func (p *recipe) outsideFiles(command []string) string {
	var digests []string
	for i, word := range command {
		if i == 0 {
			word = runner.LookPath(word, p.tools)
		}
		if info, err := os.Stat(word); err == nil && filepath.IsAbs(word) && info.Mode().IsRegular() {
			digests = append(digests, tree{resolved(word): {source: word, size: info.Size()}}.digest(info.Size() <= maxHashed))
		}
	}
	return strings.Join(digests, " ")
}
