package release

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/icecore-dev/icecore/corpus/checksum"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/corpus/writer"
	"github.com/icecore-dev/icecore/decoder"
	"github.com/icecore-dev/icecore/internal/fault"
	"github.com/icecore-dev/icecore/internal/scratch"
)

// Command is a command that runs at a release.
type Command struct {
	// Name is what a message calls it, such as `the edit "append"`.
	Name string
	// Run has its placeholders. With the name, it identifies the command.
	Run []string
	// atTop starts it at the top of the checkout, and not in the corpus's folder.
	atTop bool
	// stated says that the user gave it for this one release.
	stated bool
}

func (c Command) folder(b *Builder) string {
	if c.atTop {
		return "."
	}
	return b.Folder()
}

// proved returns what a command's control run concluded, if it is done or there is nothing to control:
// a release without files is whatever the command that the user gave for it runs.
func (b *Build) proved(c Command) (done bool, err error) {
	conclusion, done := b.builder.proofs.Load(b.proofKey(c))
	err, _ = conclusion.(error)
	return done || c.stated && !b.hasFiles(), err
}

func (b *Build) conclude(ctx context.Context, c Command, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	b.builder.proofs.Store(b.proofKey(c), err)
	return err
}

func (b *Build) proofKey(c Command) string { return fmt.Sprintf("%s %q %q", b.key, c.Name, c.Run) }

// Producer runs a command with a runner, and returns the files that it made below dir.
type Producer func(run *runner.Runner, dir string) ([]runner.Fixture, error)

// Produce runs a command that makes files, such as a writer or an edit. The command has the release
// to itself, and finds it as the build left it. The first time that it works, produce is called
// again with other folders, and the error is [ErrNotReached] unless the files depend on the release.
func (b *Build) Produce(ctx context.Context, c Command, dir string, produce Producer) ([]runner.Fixture, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	done, err := b.proved(c)
	if err == nil && !done {
		err = cmp.Or(b.checkMoved(ctx, c), b.watch(ctx))
	}
	if err != nil {
		return nil, err
	}
	var control controlRun
	if !done {
		control = b.prepareControl(c)
		defer control.close()
	}
	files, err := b.produce(ctx, c, dir, produce)
	if trapped := b.askShims(c); trapped != nil && !done {
		err = b.conclude(ctx, c, trapped)
	} else if err != nil {
		err = b.withAdvice(c, err)
	} else if !done {
		err = b.proveProducer(ctx, c, control, files, produce)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return files, nil
}

func (b *Build) produce(ctx context.Context, c Command, dir string, produce Producer) ([]runner.Fixture, error) {
	b.endWorkers(ctx) // One may hold a lock that the command needs, or leave a file when it ends.
	if err := b.restore(c); err != nil {
		return nil, err
	}
	return produce(b.runner(), dir)
}

func (b *Build) proveProducer(ctx context.Context, c Command, control controlRun, files []runner.Fixture, produce Producer) error {
	if err := b.askPython(ctx, c); err != nil {
		return b.conclude(ctx, c, err)
	}
	top, err := scratch.New()
	if err != nil {
		return err
	}
	defer scratch.Remove(top)
	runs := 0
	newFolder := func() string {
		runs++
		dir := filepath.Join(top, strconv.Itoa(runs))
		_ = os.Mkdir(dir, 0o777) // The command fails if it needs the folder.
		return dir
	}
	var spoiled []runner.Fixture
	var failure error
	if err := control.run(ctx, func(run *runner.Runner) { spoiled, failure = produce(run, newFolder()) }); err != nil {
		return err
	} else if failure != nil {
		return b.conclude(ctx, c, nil)
	}
	v, err := compare(b.resultOfFiles(ctx, files), b.resultOfFiles(ctx, spoiled), func() (runResult, error) {
		next, err := b.produce(ctx, c, newFolder(), produce)
		return b.resultOfFiles(ctx, next), err
	})
	if err != nil {
		return err
	}
	if v != reached && !b.needsName(ctx, c, func(run *runner.Runner) bool {
		_, err := produce(run, newFolder())
		return err == nil
	}) {
		return b.conclude(ctx, c, b.refuse(c, v))
	}
	return b.conclude(ctx, c, nil)
}

// resultOfFiles identifies files by their values, since their bytes may vary anyway. The bytes
// count for a file that has no value: the release's decoder does not read it, or values are ignored.
func (b *Build) resultOfFiles(ctx context.Context, files []runner.Fixture) (all runResult) {
	ready := b.prepareToRead() == nil
	outcomes, values := sha256.New(), sha256.New()
	for _, f := range files {
		var reading runner.Reading
		if ready {
			reading, _ = b.run.Read(ctx, f, runner.ReadOptions{})
		}
		one, start := b.resultOf(reading), startOf(f)
		if reading.Outcome != decoder.Readable || b.decoder.Values == manifest.ValuesIgnore {
			one.value = hash(ctx, f)
		}
		if strings.TrimSpace(string(start)) == strings.TrimSpace(spoiledText) {
			one.outcome = "a copy of a spoiled file"
		}
		fmt.Fprintln(outcomes, one.outcome)
		fmt.Fprintln(values, one.value)
		all.showsSpoiled = all.showsSpoiled || showsSpoiled(start)
	}
	all.outcome, all.value = string(outcomes.Sum(nil)), string(values.Sum(nil))
	return all
}

// startOf returns the first bytes of a file. A folder has none.
func startOf(f runner.Fixture) []byte {
	in, err := os.Open(f.Path)
	if f.Data != nil || err != nil {
		return f.Data
	}
	defer in.Close()
	start, _ := io.ReadAll(io.LimitReader(in, maxHashed))
	return start
}

// hash returns the hash of a fixture's bytes as they are now, or "" if they cannot be read.
func hash(ctx context.Context, f runner.Fixture) string {
	if f.Data != nil {
		return fmt.Sprintf("%x", sha256.Sum256(f.Data))
	}
	digest, _ := checksum.Hex(ctx, f.Path)
	return digest
}

// Write is [Build.Produce] for a writer. Its files lie below dir, which must be empty or absent.
// The error is [fault.Refused] if the writer ran, and is at fault. A command that is recorded
// once starts at the top of the checkout. Call [Build.Tidy] before another build reads the files.
func (b *Build) Write(ctx context.Context, job writer.Job, dir string) (files []writer.File, err error) {
	job.Release = b.Name
	c := Command{Name: job.String(), Run: job.Writer.Run, atTop: job.Name == "", stated: job.Name == ""}
	_, err = b.Produce(ctx, c, dir, func(run *runner.Runner, below string) (fixtures []runner.Fixture, err error) {
		if err := run.Build(ctx); err != nil {
			return nil, err
		}
		config := run.Built()
		config.WorkDir = filepath.Join(config.Src, c.folder(b.builder))
		job.Runner = runner.New(config)
		defer job.Runner.Close()
		written, err := job.Run(ctx, below)
		if below == dir {
			files = written
		}
		for _, f := range written {
			fixtures = append(fixtures, f.Fixture)
		}
		return fixtures, err
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}

// Tidy removes what writers left in the release, so that a file which only points there does not pass for complete.
func (b *Build) Tidy() error { return b.share(func(*runner.Runner) error { return nil }) }

// Write builds a release, and calls [Build.Write] and [Build.Tidy]. For a command that is recorded once, the
// decoder's build runs only if the command could use what it makes.
func (b *Builder) Write(ctx context.Context, r Release, job writer.Job, dir string) ([]writer.File, error) {
	p := recipe{decoder: b.decoder(r)}
	if mentions(job.Writer.Run, "{bin}") && len(p.decoder.Build) == 0 && job.Name == "" {
		return nil, fault.Invalid.Errorf("the command has {bin}, but neither [decoder] nor the release %q has a build", r.Name)
	}
	compile := job.Name != "" || len(b.installer(r)) > 0 || mentions(p.withEnv(job.Writer.Run), "{bin}", "{dir}")
	build, err := b.build(ctx, r, compile)
	if err != nil {
		return nil, fmt.Errorf("at the release %s: %w", r.Name, err)
	}
	defer build.Close()
	files, err := build.Write(ctx, job, dir)
	if err != nil {
		return nil, err
	}
	return files, build.Tidy()
}

// Varying returns the names of those files of a first run that a writer cannot be relied on to write again.
func (b *Builder) Varying(first, second []writer.File) map[string]bool {
	return writer.Varying(first, second, b.cache.placePrefix())
}
