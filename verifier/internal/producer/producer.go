// Package producer runs the command that writes a recorded fixture, in a fresh
// checkout of its release. It freezes and judges nothing.
package producer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/corpus/runner"
	"github.com/icecore-dev/icecore/verifier/internal/git"
)

// Job is one fixture to write.
type Job struct {
	Corpus  *corpus.Corpus
	Fixture string
	Command []string
	// Repo holds the release. It is not needed for one that has no commit.
	Repo    *git.Repo
	Name    string
	Release manifest.Release
}

// Mentions reports whether a command has a placeholder.
func Mentions(command []string, placeholder string) bool {
	return slices.ContainsFunc(command, func(arg string) bool { return strings.Contains(arg, placeholder) })
}

// Run runs the job below the folder scratch, which it makes, and returns where the
// fixture lies. The error is [fault.Refused] if the command ran and wrote none.
func (j Job) Run(ctx context.Context, scratch string) (string, error) {
	src, build := filepath.Join(scratch, "src"), filepath.Join(scratch, "build")
	out := filepath.Join(scratch, "out", path.Base(j.Fixture))
	for _, dir := range []string{src, build, filepath.Dir(out)} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return "", err
		}
	}
	if j.Release.Commit != "" {
		if err := j.Repo.Checkout(ctx, j.Release.Commit, src); err != nil {
			return "", err
		}
	}
	if Mentions(j.Command, "{bin}") {
		if err := j.build(ctx, src, build); err != nil {
			return "", err
		}
	}
	fill := strings.NewReplacer("{out}", out, "{src}", src, "{dir}", build, "{bin}", runner.BinIn(build), "{corpus}", j.Corpus.Dir, "{release}", j.Name)
	args := make([]string, len(j.Command))
	for i, arg := range j.Command {
		args[i] = fill.Replace(arg)
	}
	if err := runner.Exec(ctx, src, args); ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if err != nil {
		// A program that does not start has a code of its own, and keeps it.
		return "", fault.Of(errors.Join(err, fault.Refused.Errorf("failed"))).Errorf("at the release %s: %w", j.Name, err)
	}
	if _, err := os.Lstat(out); err != nil {
		return "", fault.Refused.Errorf("at the release %s, `%s` wrote nothing to {out}", j.Name, report.Command(j.Command...))
	}
	return out, nil
}

// RunTwice is Run, and reports whether a second run wrote the same. That has another
// folder and another second, so that neither a path nor the time passes for a constant.
func (j Job) RunTwice(ctx context.Context, scratch string) (out string, same bool, err error) {
	if out, err = j.Run(ctx, filepath.Join(scratch, "first")); err != nil {
		return "", false, err
	}
	time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second + 20*time.Millisecond)))
	again, err := j.Run(ctx, filepath.Join(scratch, "second"))
	if err != nil {
		return "", false, err
	}
	// What has no pin is refused, with the reason, when it is frozen.
	first, _ := corpus.Pin(ctx, out)
	second, _ := corpus.Pin(ctx, again)
	return out, first == second, ctx.Err()
}

// build makes the release's own decoder, with today's build command or the release's.
func (j Job) build(ctx context.Context, src, dir string) error {
	config := j.Corpus.RunnerConfig()
	config.Src, config.WorkDir, config.BuildDir, config.Release = src, src, dir, j.Name
	if len(j.Release.Build) > 0 {
		config.Decoder.Build = j.Release.Build
	}
	if len(config.Decoder.Build) == 0 {
		return fault.Invalid.Errorf("the command has {bin}, but neither [decoder] nor the release %q has a build", j.Name)
	}
	if j.Repo != nil && j.Repo.Root != "" {
		if below, err := filepath.Rel(j.Repo.Root, j.Corpus.Dir); err == nil && filepath.IsLocal(below) {
			config.WorkDir = filepath.Join(src, below)
			if err := git.MakeFolder(src, below); err != nil {
				return fmt.Errorf("at the release %s, %w", j.Name, err)
			}
		}
	}
	run := runner.New(config)
	defer run.Close()
	if err := run.Build(ctx); err != nil {
		return fmt.Errorf("at the release %s, %w", j.Name, err)
	}
	return nil
}
