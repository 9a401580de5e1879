package release

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/scratch"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// unusable is the error of a release that does not build.
type unusable struct{ error }

func (u unusable) Unwrap() error { return u.error }

// IsUnusable reports whether an error is about one release alone, which cannot be
// fetched or built. Any other error would happen at every release.
func IsUnusable(err error) bool { return errors.As(err, new(unusable)) }

// Build is a release that is ready to run. No command runs in it except through its methods,
// which are safe for concurrent use. It must be closed.
type Build struct {
	recipe
	builder *Builder
	key     string
	lease   *lease
	record  record
	// built is what the build left, and controlBuilt what it makes from spoiled sources.
	built, controlBuilt tree
	// users counts the calls of [Builder.Build] that returned this build and are not closed yet.
	users int

	// mu is shared by reads, and held alone by whatever changes the files or the fields below.
	mu  sync.RWMutex
	run *runner.Runner
	// readyToRead says that no writer or edit has run since the files were restored.
	readyToRead bool
	// python says that the release's commands get the hook of [Build.hookPython].
	python bool
}

// Build returns a release's build, which is made unless it is open already or the cache has it.
func (b *Builder) Build(ctx context.Context, r Release) (*Build, error) { return b.build(ctx, r, true) }

func (b *Builder) build(ctx context.Context, r Release, compile bool) (*Build, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	builds, err := b.openCache()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(b.checkPresent(ctx, r), b.checkComplete(ctx, r)); err != nil {
		return nil, cmp.Or(context.Cause(ctx), error(unusable{fault.Undecided.Errorf("%w", err)}))
	}
	p, err := b.recipeOf(ctx, r, compile)
	if err != nil {
		return nil, err
	}
	key := b.key(&p, builds)
	if b.open[key] == nil {
		build := &Build{recipe: p, builder: b, key: key}
		if err := build.open(ctx, builds); err != nil {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		b.open[key] = build
	}
	b.open[key].users++
	return b.open[key], nil
}

func (b *Build) open(ctx context.Context, builds cache) (err error) {
	if b.lease, err = builds.Lease(b.key); err != nil {
		return err
	}
	reusable := b.builder.made[b.key] == b.lease.Dir || !b.builder.Rebuild && !b.seesToday(slices.Concat(b.install, b.decoder.Build))
	if !b.lease.Finished || !reusable || !b.load(b.lease.Dir) {
		if err = b.lease.Reset(); err == nil {
			if err = b.make(ctx); err != nil {
				err = unusable{fault.Undecided.Errorf("%s", b.withAdvice(Command{}, err))}
			} else if !b.load(b.lease.Dir) {
				err = errors.New("the build changed while it was copied into the cache; let it wait for all that it starts")
			}
		}
		if b.lease.Finished = err == nil; err != nil {
			b.lease.Close()
			return err
		}
		b.builder.made[b.key] = b.lease.Dir
	}
	b.reportCopies(b.record.Spares)
	if err = cmp.Or(b.writeShims(), b.lendServe()); err != nil {
		b.lease.Close()
	}
	return err
}

// Close stops the release's programs, and lets other processes use the build.
func (b *Build) Close() {
	b.builder.mu.Lock()
	defer b.builder.mu.Unlock()
	if b.users--; b.users == 0 {
		if b.run != nil {
			b.run.Close()
		}
		if len(b.record.Checkout) > 0 { // The folder then has a whole copy of most files.
			scratch.Remove(b.spoiledFolder())
		}
		b.lease.Close()
		delete(b.builder.open, b.key)
	}
}

// Files returns a folder with the release's checkout or install, as its build left it. It is only for reading.
func (b *Build) Files() string { return filepath.Join(b.lease.Dir, builtFolder, "src") }

// work returns the folder in which the release is built and run.
func (b *Build) work() string { return filepath.Join(b.lease.Place, "work") }

func (b *Build) src() string { return filepath.Join(b.work(), "src") }

func (b *Build) makeWorkDir() error { return git.MakeFolder(b.src(), b.builder.folder) }

// config says how every command of the release is started, except in a control run.
func (b *Build) config() runner.Config {
	config := b.controlConfig()
	b.addLibraries(config.Decoder.Env, notInControl...)
	return config
}

// controlConfig is [Build.config] without the search paths in [notInControl].
func (b *Build) controlConfig() runner.Config {
	out := filepath.Join(b.work(), "out")
	config := runner.Config{
		Decoder: b.decoder, Release: b.Name, Today: b.builder.root,
		Src: b.src(), WorkDir: filepath.Join(b.src(), b.builder.folder),
		Corpus:   filepath.Join(b.src(), b.builder.corpusCopy(b.Release)),
		BuildDir: out, Bin: runner.BinIn(out), Environment: slices.Concat(b.tools, inherited(accessVariables)),
	}
	search := slices.Concat([]string{b.shimFolder(), b.pythonShimFolder()}, b.builder.searchPath())
	config.Environment = append(config.Environment, "PATH="+joinList(search))
	if b.inGoPath {
		config.Environment = append(config.Environment, ownGoPath(b.work())...)
	}
	env := maps.Clone(b.decoder.Env)
	b.addLibraries(env, "RUBYLIB")
	if b.python {
		env["PYTHONPATH"] = joinList(append([]string{b.hookFolder()}, filepath.SplitList(env["PYTHONPATH"])...))
	}
	config.Decoder.Env = env
	return config
}

// runner returns the runner of the release's commands. The caller holds mu alone.
func (b *Build) runner() *runner.Runner {
	if b.run == nil {
		b.run = runner.New(b.config())
	}
	return b.run
}

// endWorkers lets go of the release's files. The runner remembers a worker's fault for [reader.Settle].
func (b *Build) endWorkers(ctx context.Context) {
	if b.run != nil {
		_ = runner.Settle(ctx, b.run)
	}
}

// restore puts the files back as the build left them, with today's scripts for the decoder and one more command.
func (b *Build) restore(c Command) error {
	files := b.built.with(b.todaysScripts(c))
	b.readyToRead = false
	return errors.Join(files.sync(b.work()), b.hookPython(files, false))
}

// todaysScripts returns the files that the release gets after its build, so that editing one costs no build.
func (b *Build) todaysScripts(c Command) tree {
	folder, spares := b.builder.Folder(), b.sparesFor(c)
	b.reportCopies(slices.Sorted(maps.Keys(spares)))
	// A script that stands in for one in the corpus folder brings the files beside it, which it may import.
	for name := range maps.Clone(spares) {
		if _, ok := cutFolder(name, path.Join("src", folder)); ok && len(b.install) == 0 && !b.has(folder) {
			maps.Copy(spares, b.builder.todaysFiles(folder, folder))
			break
		}
	}
	maps.DeleteFunc(spares, func(name string, _ file) bool { return b.built[name] != file{} })
	maps.Copy(spares, b.builder.corpusFiles(b.Release, b.wordsFor(c)))
	return spares
}

// wordsFor returns the words of the decoder, the round trip and one more command.
func (b *Build) wordsFor(c Command) []string {
	words := slices.Concat(b.decoder.Run, c.Run)
	if trip := b.builder.corpus.Settings.Roundtrip; trip != nil {
		words = append(words, trip.Run...)
	}
	return words
}

// namedBy returns the paths in the checkout that a command's words may stand for.
func (b *Build) namedBy(c Command) []string { return b.builder.namedPaths(c.Run, c.folder(b.builder)) }

func (b *Build) namedByBuild() []string { return b.namedBy(Command{Run: b.decoder.Build}) }

// sparesFor returns today's files that the decoder, the round trip or one more command names, and that the release lacks.
func (b *Build) sparesFor(c Command) tree {
	paths := b.builder.namedPaths(b.wordsFor(Command{}), b.builder.Folder())
	for _, name := range b.builder.namedPaths(b.withEnv(nil), b.builder.Folder()) {
		if slices.Contains(b.builder.today, name) { // A folder in a variable would bring today's library.
			paths = append(paths, name)
		}
	}
	return b.builder.lackingFiles(append(paths, b.namedBy(c)...), b.has)
}

// standIns returns the paths of today's files that a command gets because the release lacks them.
func (b *Build) standIns(c Command) []string {
	own := b.builder.lackingFiles(b.namedBy(c), b.has)
	all := slices.Concat(b.record.Spares, slices.Sorted(maps.Keys(own)))
	return slices.DeleteFunc(all, func(name string) bool { return b.overlay[name] != file{} })
}

// has reports whether the build left a file at a path of the checkout, or a folder that is not empty.
func (b *Build) has(name string) bool {
	name = path.Join("src", name)
	for at := name; at != "src"; at = parent(at) {
		if f, ok := b.built[at]; ok && !f.mode.IsDir() { // What lies beyond a symlink is not known.
			return true
		}
	}
	for other := range b.built {
		if strings.HasPrefix(other, name+"/") {
			return true
		}
	}
	return false
}

func (b *Build) reportCopies(names []string) {
	if len(names) > 0 {
		list := strings.ReplaceAll(" "+strings.Join(names, ", "), " src/", " ")
		b.builder.warnf("copied from today to the releases that lack them:%s", plain.Clip(list, 300))
	}
}
