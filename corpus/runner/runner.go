// Package runner builds a decoder and observes what it does with a fixture.
//
// It speaks both protocols, exec and worker, and can call a Go function in their
// place. A decoder only ever gets a pipe or a private copy, never the file itself.
// The package judges nothing, and knows no entries.
package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/icecore-dev/icecore/corpus/internal/process"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/parallel"
	"github.com/icecore-dev/icecore/internal/plain"
	"github.com/icecore-dev/icecore/internal/scratch"
)

// Config says which decoder to run, and where.
type Config struct {
	// Decoder has its defaults filled in, as [manifest.ParseSettings] leaves it.
	Decoder manifest.Decoder
	// Corpus is the absolute path for {corpus}.
	Corpus string
	// WorkDir is where commands start. The default is Corpus.
	WorkDir string
	// Src is the path for {src}. The default is the root of the repository around WorkDir.
	Src string
	// Today is the path for {today}. The default is Src, or else Corpus.
	Today string
	// Environment, unless it is nil, has all the NAME=VALUE pairs that commands inherit.
	Environment []string
	// Release is the name for {release}.
	Release string
	// BuildDir is the folder for {dir}, which is kept. The default is a temporary one.
	BuildDir string
	// Bin is a program that is already built. It is {bin}, and no build runs.
	Bin string
	// Func, if set, is called in place of the decoder's program. It gets a file as
	// Data, and a folder as Path.
	Func decoder.Func
	// FuncMode, if it is [decoder.Path], gives Func a file as Path too.
	FuncMode decoder.Mode
	// OutputIsLog makes [Runner.Command] keep only the two ends of a long standard output.
	OutputIsLog bool
	// Building, if set, is called before the build command runs.
	Building func(command []string)

	// tempIn, if set, takes the place of the system's temporary folder.
	tempIn string
}

// Runner runs one decoder. It is safe for concurrent use, and must be closed.
type Runner struct {
	config  Config
	crashes crashes
	slots   *slots

	prepared, built   once
	scratch, buildDir string
	copies            atomic.Int64
	mark              string    // A variable by which Close finds the decoder's daemons.
	marked            sync.Once // It sets killStrays before the first command gets the mark.
	killStrays        func()
	names             []string // Each placeholder, and then what it stands for.
	scrub             *strings.Replacer
	env               []string

	spelled once // It checks the placeholders of run.
	opening opening
	// leftOver is an answer that a worker gave to no request.
	leftOver atomic.Pointer[string]
	// roomy runs the same program with more temporary space, once that was needed.
	roomy     *Runner
	roomyOnce sync.Once
}

// once keeps the result of work that must not be done twice.
type once struct {
	sync.Once
	err error
}

func (o *once) do(work func() error) error {
	o.Do(func() { o.err = work() })
	return o.err
}

// New returns a runner. Nothing is built or started until it is needed.
func New(config Config) *Runner {
	config.WorkDir = cmp.Or(config.WorkDir, config.Corpus)
	return &Runner{
		config:  config,
		crashes: newCrashes(config.Decoder.CrashPatterns),
		slots:   newSlots(cmp.Or(config.Decoder.Jobs, parallel.Cores)),
	}
}

// Jobs returns how many decoders run at a time.
func (r *Runner) Jobs() int { return len(r.slots.all) }

// Close stops all that the runner started, and removes its temporary files. No
// other call may be under way.
func (r *Runner) Close() {
	var stopping sync.WaitGroup
	for _, s := range r.slots.all {
		stopping.Go(s.first.retire)
		stopping.Go(s.second.retire)
	}
	clear(r.slots.all)
	stopping.Wait()
	if r.roomy != nil {
		r.roomy.Close()
	}
	if r.killStrays != nil {
		r.killStrays()
	}
	if r.scratch != "" {
		scratch.Remove(r.scratch)
	}
}

// prepare makes the scratch folder, and sets the placeholders and the environment.
func (r *Runner) prepare() error {
	c := &r.config
	if c.Decoder.Timeout == "" {
		return fault.Invalid.Errorf("the runner's Config.Decoder is incomplete; take it from manifest.ParseSettings")
	}
	temp, err := scratch.In(c.tempIn)
	if err != nil {
		return err
	}
	r.scratch, r.mark = temp, "ICECORE_RUN_"+rand.Text()+"=1"
	dir := cmp.Or(c.BuildDir, filepath.Join(temp, "build"))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	r.buildDir = dir
	bin := cmp.Or(c.Bin, BinIn(dir))
	r.names = []string{"{bin}", bin, "{dir}", dir, "{corpus}", c.Corpus, "{release}", c.Release}
	c.Src = cmp.Or(c.Src, RepositoryRoot(c.WorkDir))
	r.names = append(r.names, "{today}", cmp.Or(c.Today, c.Src, c.Corpus))
	if c.Src != "" {
		r.names = append(r.names, "{src}", c.Src)
	}
	r.scrub = strings.NewReplacer(bin, "{bin}", dir, "{dir}", temp, "{tmp}", c.Corpus+string(filepath.Separator), "{corpus}/")
	r.env = tempEnv(temp)
	for _, name := range slices.Sorted(maps.Keys(c.Decoder.Env)) {
		names := r.names
		if name == "PATH" {
			names = append(slices.Clip(names), "$PATH", c.inheritedPath(), "${PATH}", c.inheritedPath())
		}
		r.env = append(r.env, name+"="+strings.NewReplacer(names...).Replace(c.Decoder.Env[name]))
	}
	if c.Src == "" && strings.Contains(fmt.Sprint(c.Decoder.Build, c.Decoder.Run, c.Decoder.Env), "{src}") {
		return fault.Undecided.Errorf("{src} is unknown, since %s is not in a git repository; run icecore from the project's root folder", c.WorkDir)
	}
	return nil
}

func (c *Config) inheritedPath() string {
	if c.Environment == nil {
		return os.Getenv("PATH")
	}
	return process.Getenv(c.Environment, "PATH")
}

// ready prepares the runner, and builds the decoder if its program is needed.
func (r *Runner) ready(ctx context.Context, needsProgram bool) error {
	if needsProgram {
		return r.Build(ctx)
	}
	return r.prepared.do(r.prepare)
}

// BinIn returns the path for {bin} that goes with a folder for {dir}.
func BinIn(dir string) string {
	if runtime.GOOS == "windows" {
		return filepath.Join(dir, "decoder.exe")
	}
	return filepath.Join(dir, "decoder")
}

// RepositoryRoot finds the root without git. In a source archive, which has no
// .git, it is the current folder if that contains dir.
func RepositoryRoot(dir string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, ".git")); err == nil {
			return at
		}
		if at == filepath.Dir(at) {
			break
		}
	}
	cwd, _ := os.Getwd()
	if below, err := filepath.Rel(cwd, dir); err == nil && filepath.IsLocal(below) {
		return cwd
	}
	return ""
}

// command fills in the placeholders, in one pass, so that a path stays a path.
func (r *Runner) command(args []string, more ...string) process.Command {
	fill := strings.NewReplacer(slices.Concat(more, r.names)...)
	r.marked.Do(func() { r.killStrays = process.WatchStrays(r.mark) })
	c := process.Command{Dir: r.config.WorkDir, Env: append(slices.Clip(r.env), r.mark), Inherited: r.config.Environment}
	for _, arg := range args {
		c.Args = append(c.Args, fill.Replace(arg))
	}
	return c
}

// Build runs the build command, if there is one and it has not run yet.
func (r *Runner) Build(ctx context.Context) error {
	return r.built.do(func() error {
		build := r.config.Decoder.Build
		if err := r.prepared.do(r.prepare); err != nil || len(build) == 0 || r.config.Bin != "" {
			return err
		}
		if r.config.Building != nil {
			r.config.Building(build)
		}
		if err := r.Prepare(ctx, build); err != nil {
			return fault.Undecided.Errorf("the decoder does not build: %w", err)
		}
		return nil
	})
}

// Prepare runs a command that builds or installs, with the decoder's placeholders and
// environment, and without a time limit. An error quotes the end of what it printed.
func (r *Runner) Prepare(ctx context.Context, args []string) error {
	if err := r.prepared.do(r.prepare); err != nil {
		return err
	}
	command := r.command(args)
	command.Env = r.env // It lacks the mark, so that Close leaves a build tool's daemon running.
	return finish(ctx, command, args, false)
}

// LookPath returns the program that a command's first word stands for in an environment, or "".
func LookPath(name string, env []string) string { return process.LookPath(name, env) }

func finish(ctx context.Context, command process.Command, shown []string, writesFiles bool) error {
	exit, err := process.Run(ctx, command, nil, process.Limits{Output: 256 << 20, WritesFiles: writesFiles, Log: true})
	switch {
	case err != nil:
		return fault.Undecided.Errorf("%w", err)
	case exit.Flooded:
		return fmt.Errorf("`%s` printed more than 256 MiB", plain.Command(shown...))
	case exit.Code != 0:
		return errors.New(withOutput(fmt.Sprintf("`%s` ended with %s", plain.Command(shown...), exit.State), slices.Concat(exit.Stdout, exit.Stderr)))
	}
	return nil
}
