// Package gazelle is a Gazelle extension that writes the Bazel targets of each
// corpus and baseline. Add it to the languages of a gazelle_binary.
//
// It adds, updates and removes only its own targets and attributes, and keeps
// every language from writing inside an area. It never hashes a fixture, and
// never changes a pin that a BUILD file already has.
package gazelle

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/language"
	"github.com/bazelbuild/bazel-gazelle/rule"

	"github.com/icecore-dev/icecore/corpus/baseline"
	"github.com/icecore-dev/icecore/corpus/manifest"
	"github.com/icecore-dev/icecore/tools/internal/targets"
)

const name = "icecore"

type extension struct {
	language.BaseLang
	// fail ends the run. Gazelle gives an extension no other way to fail it.
	fail func(error)
}

// NewLanguage returns the extension.
func NewLanguage() language.Language {
	return &extension{fail: func(err error) {
		fmt.Fprintln(os.Stderr, "gazelle: icecore:", err) //nolint:forbidigo // see extension.fail
		os.Exit(1)                                        //nolint:forbidigo // see extension.fail
	}}
}

func (*extension) Name() string { return name }

func (*extension) Kinds() map[string]rule.KindInfo {
	kinds := map[string]rule.KindInfo{}
	for kind := range targets.Managed {
		kinds[kind] = rule.KindInfo{}
	}
	return kinds
}

func (*extension) ApparentLoads(apparentName func(module string) string) []rule.LoadInfo {
	repo := apparentName(name)
	if repo == "" {
		repo = name
	}
	return []rule.LoadInfo{{Name: "@" + repo + "//tools/rules:defs.bzl", Symbols: slices.Sorted(maps.Keys(targets.Managed))}}
}

// place is what a folder knows of the corpus at or above it.
type place struct {
	corpus *targets.Corpus
	frozen bool // the folder lies in an area or among the entries
}

func (e *extension) Configure(c *config.Config, rel string, _ *rule.File) {
	above, _ := c.Exts[name].(place)
	dir := filepath.Join(c.RepoRoot, rel)
	if above.corpus != nil {
		folder := strings.TrimPrefix(rel, above.corpus.Package+"/")
		// Any BUILD file counts, even one that Gazelle could not parse or was told not to read.
		if above.corpus.Hides(folder) && (isFile(dir, "BUILD") || isFile(dir, "BUILD.bazel")) {
			e.fail(above.corpus.HiddenError(folder))
		}
		above.frozen = above.frozen || above.corpus.Holds(folder)
	}
	switch {
	case above.frozen:
		// A fixture may look like source code, or like a corpus.
		c.Langs = []string{name}
		c.Exts[name] = above
	case isFile(dir, manifest.SettingsFile):
		corpus, err := targets.OpenCorpus(os.DirFS(dir), rel)
		if err != nil {
			e.fail(err)
			return
		}
		c.Exts[name] = place{corpus: corpus}
	}
}

func (e *extension) GenerateRules(args language.GenerateArgs) language.GenerateResult {
	here, _ := args.Config.Exts[name].(place)
	if here.frozen {
		return language.GenerateResult{}
	}
	var want []targets.Target
	if here.corpus != nil && here.corpus.Package == args.Rel {
		var err error
		if want, err = here.corpus.Targets(); err != nil {
			e.fail(err)
			return language.GenerateResult{}
		}
	}
	if isFile(args.Dir, baseline.SettingsFile) {
		tests, err := targets.Baseline(args.Dir, args.Rel)
		if err != nil {
			e.fail(err)
			return language.GenerateResult{}
		}
		want = append(want, tests...)
	}
	result, err := update(args, want)
	if err != nil {
		e.fail(err)
	}
	return result
}

func isFile(dir, name string) bool {
	info, err := os.Stat(filepath.Join(dir, name))
	return err == nil && !info.IsDir()
}
