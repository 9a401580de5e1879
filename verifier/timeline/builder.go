// Package timeline looks at a corpus across history: what each release's decoder
// does with it, at which commit a verdict stopped holding, and how two of its
// states differ.
//
// It proves nothing about provenance, and never touches the user's checkout. Other
// revisions are checked out and built in a cache.
package timeline

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/verifier/internal/buildcache"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// Builds says where decoders of other revisions come from. They are kept in
// $ICECORE_CACHE/builds, or else in icecore/builds in the user's cache folder.
type Builds struct {
	// Repo is a folder in the repository. The default is the corpus's.
	Repo string
	// Rebuild replaces the builds that the cache has.
	Rebuild bool
	// Log, if set, is told of each slow step.
	Log func(message string)
}

func (b Builds) logf(format string, args ...any) {
	if b.Log != nil {
		b.Log(fmt.Sprintf(format, args...))
	}
}

func cacheDir() (string, error) {
	if dir := os.Getenv("ICECORE_CACHE"); dir != "" {
		return filepath.Abs(filepath.Join(dir, "builds"))
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to keep builds in (%w); set ICECORE_CACHE", err)
	}
	return filepath.Join(dir, "icecore", "builds"), nil
}

// revision is a state of the decoder's source.
type revision struct {
	// name stands for {release}.
	name string
	// Release has the overrides. Its Commit is empty for a release from a package index.
	manifest.Release
}

// builder makes the decoders of one corpus at other revisions. It must be closed.
type builder struct {
	Builds
	corpus *corpus.Corpus
	// repo is nil if there is none.
	repo  *git.Repo
	cache buildcache.Cache
	// folder is where the corpus lies in a checkout.
	folder string
}

// open returns a builder. Without a repository, the error is [git.ErrNoRepository],
// and the builder serves releases from a package index.
func (b Builds) open(ctx context.Context, c *corpus.Corpus) (*builder, error) {
	dir, err := cacheDir()
	if err != nil {
		return nil, err
	}
	k := &builder{Builds: b, corpus: c, folder: "."}
	k.cache = buildcache.Cache{Dir: dir, Waiting: func() { b.logf("waiting for another icecore that holds the same build") }}
	k.cache.Prune()
	k.repo, k.folder, err = openRepo(ctx, c, b.Repo)
	return k, err
}

// openRepo opens the repository in dir, or else the corpus's. The folder is the
// corpus's in its own repository, or the top if it lies in none.
func openRepo(ctx context.Context, c *corpus.Corpus, dir string) (repo *git.Repo, folder string, err error) {
	folder = "."
	if repo, err = git.Open(ctx, c.Dir); err == nil && repo.Root != "" {
		folder, err = filepath.Rel(repo.Root, c.Dir)
	}
	if dir != "" {
		if repo != nil {
			repo.Close()
		}
		repo, err = git.OpenNamed(ctx, dir)
	} else if errors.Is(err, git.ErrNoRepository) {
		err = fault.Undecided.Errorf("%w; name the one that has its history with --repo", err)
	}
	return repo, filepath.ToSlash(folder), err
}

func (b *builder) close() {
	if b.repo != nil {
		b.repo.Close()
	}
}

// settings returns today's decoder, with a release's overrides.
func (b *builder) settings(r revision) manifest.Decoder {
	d := b.corpus.Settings.Decoder
	if r.Build != nil {
		d.Build = r.Build
	}
	if len(r.Run) > 0 {
		d.Run = r.Run
	}
	if r.Protocol != "" {
		d.Protocol = r.Protocol
	}
	return d
}

// checkVaries refuses a revision at which the commands would run today's decoder
// under another name.
func (b *builder) checkVaries(r revision) error {
	d := b.settings(r)
	words := slices.Concat(d.Build, d.Run, slices.Collect(maps.Values(d.Env)))
	names := func(placeholder string) bool { return strings.Contains(strings.Join(words, " "), placeholder) }
	switch {
	case len(r.Build)+len(r.Run) > 0 || names("{release}"):
		return nil
	case r.Commit == "":
		return fault.Refused.Errorf("%s has no commit to check out, and no command names {release}; use {release}, or give the release a build or a run of its own in %s", r.name, manifest.SettingsFile)
	case len(d.Build) > 0 || names("{src}") || slices.ContainsFunc(words, b.namesSource):
		return nil
	}
	return fault.Refused.Errorf("every revision would run the same decoder: [decoder] has no build, and its run names nothing that varies with the revision; "+
		"add a build, or use {src}, {release} or a relative path in %s", manifest.SettingsFile)
}

// namesSource reports whether a word holds a relative path, which leads into the checkout.
func (b *builder) namesSource(word string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(word, separates), func(name string) bool {
		_, err := os.Stat(filepath.Join(b.corpus.Dir, name))
		return !filepath.IsAbs(name) && name != "." && (err == nil || strings.HasPrefix(name, "../"))
	})
}

func separates(r rune) bool { return strings.ContainsRune(" \t\n'\"=:;,<>|&()", r) }

// unusable is the error of a revision whose decoder does not build or start. Any
// other would happen at every revision, or is no fault of the revision's.
type unusable struct{ error }

// with calls use with a revision's decoder, which is built unless the cache has it.
func (b *builder) with(ctx context.Context, r revision, use func(*runner.Runner) error) error {
	d := b.settings(r)
	inputs := b.inputs(r, d)
	config := func(dir string) runner.Config {
		config := runner.Config{Decoder: d, Corpus: b.corpus.Dir, Release: r.name, BuildDir: filepath.Join(dir, "out")}
		if r.Commit != "" {
			config.Src = filepath.Join(dir, "src")
			config.WorkDir = filepath.Join(config.Src, b.folder)
		}
		return config
	}
	current := func(dir string) bool { return !b.Rebuild && inputs.match(dir) }
	build, err := b.cache.Get(ctx, b.key(r, d), current, func(dir string) error {
		if err := b.build(ctx, r, config(dir)); err != nil {
			return err
		}
		return inputs.save(dir, b.inputs(r, d))
	})
	if err == nil {
		defer build.Close()
		built := config(build.Dir)
		built.Bin = runner.BinIn(built.BuildDir)
		run := runner.New(built)
		defer run.Close()
		if err = use(run); err != nil {
			err = &unusable{err}
		}
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (b *builder) build(ctx context.Context, r revision, config runner.Config) error {
	if r.Commit != "" {
		if err := b.repo.Checkout(ctx, r.Commit, config.Src); err != nil {
			return &unusable{err}
		}
		if err := git.MakeFolder(config.Src, b.folder); err != nil {
			return &unusable{err}
		}
	}
	config.Building = func([]string) { b.logf("building %s", r) }
	run := runner.New(config)
	defer run.Close()
	if err := run.Build(ctx); err != nil {
		// The folders are about to be removed, so their paths would only mislead.
		text := strings.ReplaceAll(err.Error(), config.BuildDir, "{dir}")
		if config.Src != "" {
			text = strings.ReplaceAll(text, config.Src, "{src}")
		}
		return &unusable{errors.New(text)}
	}
	return nil
}

func (r revision) String() string {
	if r.name == r.Commit {
		return git.Short(r.Commit)
	}
	return r.name
}
