// Command corpustest runs a frozen_corpus_test.
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/icecore-dev/icecore/corpus"
	"github.com/icecore-dev/icecore/corpus/fault"
	"github.com/icecore-dev/icecore/corpus/report"
	"github.com/icecore-dev/icecore/tools/internal/spec"
	"github.com/icecore-dev/icecore/tools/internal/targets"
)

// maxDepartures is how many of a BUILD file's faults a failure lists.
const maxDepartures = 10

func main() { os.Exit(spec.Test(check, os.Stdout)) }

func check(ctx context.Context, s *spec.Spec, stage *spec.Stage) (*report.Report, error) {
	if err := checkBuildFile(s, stage.Dir); err != nil {
		return nil, err
	}
	c, err := corpus.Open(stage.Dir)
	if err != nil {
		return nil, err
	}
	c.Name = s.Name()
	var opts corpus.CheckOptions
	if needsDecoder(ctx, c) {
		c.Settings.Roundtrip = nil // It shows no feature, and each fixture's own test does it.
		if opts.Runner, err = stage.Runner(c.RunnerConfig()); err != nil {
			return nil, err
		}
		defer opts.Runner.Close()
	}
	return c.Check(ctx, opts)
}

// needsDecoder reports whether the policy asks for a feature that no entry covers.
func needsDecoder(ctx context.Context, c *corpus.Corpus) bool {
	if len(c.Settings.Policy.RequireFeatures) == 0 {
		return false
	}
	items, err := c.Entries(ctx)
	if err != nil {
		return true // The check names each bad entry.
	}
	covered := map[string]bool{}
	for _, item := range items {
		for _, feature := range item.Entry.Covers {
			covered[feature] = covered[feature] || item.Entry.Retired == ""
		}
	}
	return slices.ContainsFunc(c.Settings.Policy.RequireFeatures, func(feature string) bool { return !covered[feature] })
}

func checkBuildFile(s *spec.Spec, dir string) error {
	c, err := targets.OpenCorpus(os.DirFS(dir), s.Package)
	if errors.Is(err, fs.ErrNotExist) {
		return fault.Invalid.Errorf("%q has no corpus.toml; restore it, or if the corpus is gone, run `bazel run //:gazelle`", s.Name())
	} else if err != nil {
		return err
	}
	if i := slices.IndexFunc(s.Subpackages, c.Hides); i >= 0 {
		return c.HiddenError(s.Subpackages[i])
	}
	want, err := c.Targets()
	if err != nil {
		return err
	}
	name := "BUILD.bazel"
	if !slices.Contains(s.Files, name) {
		name = "BUILD"
	}
	file, err := rule.LoadFile(filepath.Join(dir, name), s.Package)
	if err != nil {
		return err
	}
	lines := targets.Departures(file, want)
	if len(lines) == 0 {
		return nil
	}
	if more := len(lines) - maxDepartures; more > 0 {
		lines = append(lines[:maxDepartures], fmt.Sprintf("and %d more", more))
	}
	return fault.Refused.Errorf("%s is out of date:\n  %s\nto update it, run: bazel run //:gazelle", path.Join(s.Package, name), strings.Join(lines, "\n  "))
}
